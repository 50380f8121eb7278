//! The workers of one process: starting them on timely, and what they do in step with all others.

use std::cell::RefCell;
use std::net::TcpStream;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::allocator::TcpBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::dataflow::operators::Inspect;
use timely::dataflow::operators::vec::{Broadcast, ToStream};
use timely::worker::Worker;

use super::Cluster;
use super::alarm::Alarm;
use super::link::Link;
use crate::base::{Meter, Stop};
use crate::{Error, Result};

/// How long an idle worker sleeps before it looks at its budget again.
const NAP: Duration = Duration::from_millis(20);
/// How long the workers get to stop together once a budget has ended: as a rule, and with a checkpoint.
const PATIENCE: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(120)];

/// Runs `job` on each thread of this process, and gives the result of the caller's.
pub(super) fn run<T>(
    cluster: &Cluster,
    streams: Vec<Option<TcpStream>>,
    alarm: &Arc<Alarm>,
    meter: &Meter,
    job: impl Fn(&mut Peer) -> T + Sync,
) -> Result<T> {
    let work = |builder: TcpBuilder, meter: &Meter| {
        let allocator = Allocator::Tcp(builder.build());
        let mut peer = Peer {
            worker: Worker::new(Default::default(), allocator, Some(Instant::now())),
            cluster,
            alarm,
            meter,
            stopped: None,
        };
        // timely takes a worker that is dropped in a panic as a reason to panic in its own threads.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| job(&mut peer)));
        if outcome.is_err() {
            peer.blame(Error::internal("a thread panicked"));
        }
        for dataflow in peer.worker.installed_dataflows() {
            peer.worker.drop_dataflow(dataflow);
        }
        outcome
    };
    let outcome = thread::scope(|scope| -> Result<_> {
        // Workers wait for each other as they start, so none starts before all have a thread.
        let (mut starters, mut helpers) = (Vec::new(), Vec::new());
        for _ in 1..cluster.threads {
            let ((starter, start), meter, work) = (mpsc::channel(), meter.worker(), &work);
            let help = move || {
                start
                    .recv()
                    .map_or(Ok(()), |builder| work(builder, &meter).map(drop))
            };
            helpers.push(thread::Builder::new().spawn_scoped(scope, help)?);
            starters.push(starter);
        }
        let link = |(process, stream): (usize, Option<TcpStream>)| {
            stream.map(|stream| Link::new(Arc::new(stream), cluster.hosts.name(process), alarm))
        };
        let (mut hooks, threads) = (Hooks::default(), cluster.threads);
        hooks.refill.limit = Some(0);
        let (mut builders, traffic) = initialize_networking_from_sockets(
            ProcessBuilder::new_typed_vector(threads, hooks.refill.clone(), None),
            streams.into_iter().enumerate().map(link).collect(),
            cluster.hosts.own,
            threads,
            hooks,
        )?;
        for (starter, builder) in starters.iter().zip(builders.split_off(1)) {
            starter
                .send(builder)
                .map_err(|_| Error::internal("a thread ended early"))?;
        }
        let own = work(builders.remove(0), meter);
        let helped = Vec::from_iter(helpers.into_iter().map(|helper| helper.join()?));
        drop(traffic);
        Ok(helped.into_iter().collect::<thread::Result<()>>().and(own))
    })?;
    Ok(outcome.unwrap_or_else(|cause| panic::resume_unwind(cause)))
}

/// One worker. All of them build the same dataflows in the same order, one at a time.
pub(super) struct Peer<'a> {
    pub(super) worker: Worker,
    cluster: &'a Cluster,
    pub(super) alarm: &'a Alarm,
    pub(super) meter: &'a Meter,
    /// Why the budget has ended, and since when.
    stopped: Option<(Stop, Instant)>,
}

impl Peer<'_> {
    /// The end of the time, or a cancellation. The workers stop for those together.
    pub(super) fn stop(&self) -> Option<Stop> {
        self.stopped.map(|(stop, _)| stop)
    }

    /// Ends all processes for a failure of this one. Gives the failure that came first.
    pub(super) fn blame(&self, error: Error) -> Error {
        let hosts = &self.cluster.hosts;
        let message = format!("{}: {error}", hosts.name(hosts.own));
        self.alarm.raise(Error::new(error.kind(), message))
    }

    /// Fails on an alarm or any stop, for long work that has nothing to save.
    pub(super) fn check(&self) -> Result<()> {
        self.alarm.check()?;
        Ok(self.meter.poll()?)
    }

    /// Lets timely work. If neither it nor the caller is `busy`, the thread sleeps until a message.
    pub(super) fn step(&mut self, is_busy: bool) -> Result<()> {
        self.alarm.check()?;
        match self.meter.poll() {
            Ok(()) => {}
            Err(Stop::Memory) => return Err(Stop::Memory.into()),
            Err(stop) => {
                let (_, since) = self.stopped.get_or_insert((stop, Instant::now()));
                if since.elapsed() > PATIENCE[usize::from(self.cluster.checkpoints.is_some())] {
                    return Err(stop.into());
                }
            }
        }
        (self.worker).step_or_park(Some(if is_busy { Duration::ZERO } else { NAP }));
        Ok(())
    }

    /// Gives each worker what all of them pass, in the order of the workers.
    pub(super) fn gather<T: Serialize + DeserializeOwned>(&mut self, own: &T) -> Result<Vec<T>> {
        let garbled = |error: serde_json::Error| Error::internal(error.to_string());
        let texts = self.gather_texts(serde_json::to_string(own).map_err(garbled)?)?;
        let read = |text: String| serde_json::from_str(&text).map_err(garbled);
        texts.into_iter().map(read).collect()
    }

    fn gather_texts(&mut self, own: String) -> Result<Vec<String>> {
        let texts = Rc::new(RefCell::new(vec![String::new(); self.worker.peers()]));
        let (own, heard) = ([(self.worker.index(), own)], Rc::clone(&texts));
        self.worker.dataflow::<u64, _, _>(|scope| {
            let all = own.to_stream(scope).broadcast();
            all.inspect(move |(worker, text)| heard.borrow_mut()[*worker].clone_from(text));
        });
        while self.worker.has_dataflows() {
            self.step(false)?;
        }
        Ok(texts.take())
    }
}
