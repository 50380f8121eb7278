//! Search across processes. Here each "process" is a thread, with sockets on the loopback address.
#![cfg(feature = "cluster")]

mod agreement;
mod checkpoints;
mod command;
mod failures;

use std::net::TcpListener;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use placet::Result;
use placet::cluster::Cluster;
use placet::explore::Model;

/// Free ports, below those that the system hands out by itself.
fn addresses(count: usize) -> Vec<String> {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || 12_000 + (std::process::id() % 20 * 1000 + TAKEN.fetch_add(1, Relaxed)) % 20_000;
    let all = std::iter::repeat_with(next).map(|port| format!("127.0.0.1:{port}"));
    all.filter(|address| TcpListener::bind(address).is_ok())
        .take(count)
        .collect()
}

/// What `call` gives in each of so many processes, which it gets with their numbers.
pub(crate) fn together<T: Send>(
    processes: usize,
    call: impl Fn(Cluster, usize) -> T + Sync,
) -> Vec<T> {
    let (addresses, call) = (&addresses(processes), &call);
    std::thread::scope(|scope| {
        let start =
            |process| scope.spawn(move || call(Cluster::new(addresses, process).unwrap(), process));
        let threads = Vec::from_iter((0..processes).map(start));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

/// Three counters that each go from 0 to `top`, which outgrows their slots several times.
struct Counters<F = fn(&[u64]) -> Result<()>> {
    top: u64,
    expansions: AtomicU64,
    on_expansion: F,
}

impl Counters {
    fn new(top: u64) -> Self {
        Counters::with(top, |_| Ok(()))
    }
}

impl<F: Fn(&[u64]) -> Result<()> + Sync> Counters<F> {
    fn with(top: u64, on_expansion: F) -> Self {
        Self {
            top,
            expansions: AtomicU64::new(0),
            on_expansion,
        }
    }
}

impl<F: Fn(&[u64]) -> Result<()> + Sync> Model for Counters<F> {
    fn slot_count(&self) -> usize {
        3
    }

    fn group_count(&self) -> usize {
        3
    }

    fn initial_state(&self) -> Result<Vec<u64>> {
        Ok(vec![0; 3])
    }

    fn successors(
        &self,
        counter: usize,
        state: &[u64],
        emit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        if counter == 0 {
            self.expansions.fetch_add(1, Relaxed);
            (self.on_expansion)(state)?;
        }
        let mut next = state.to_vec();
        next[counter] += 1;
        Ok(if next[counter] > self.top {
            ControlFlow::Continue(())
        } else {
            emit(&next)
        })
    }
}
