//! Threads that help with a call, and end with it.

use std::sync::{Mutex, PoisonError};

use super::Meter;

/// Runs `work` on the caller's thread and up to `threads - 1` others, and gives their results.
pub(crate) fn run<T: Send>(
    threads: usize,
    meter: &Meter,
    work: impl Fn(&Meter) -> T + Sync,
) -> Vec<T> {
    let (own, mut others) = beside(threads - 1, meter, &work, || work(meter));
    others.insert(0, own);
    others
}

/// Gives each of `parts` to `work`, on as many threads as there are parts.
pub(crate) fn share<P>(
    parts: impl ExactSizeIterator<Item = P> + Send,
    meter: &Meter,
    work: impl Fn(P) + Sync,
) {
    let (threads, parts) = (parts.len().max(1), Mutex::new(parts));
    let next = || parts.lock().unwrap_or_else(PoisonError::into_inner).next();
    run(threads, meter, |_| std::iter::from_fn(next).for_each(&work));
}

/// Runs `lead` on the caller's thread, and `help` on up to `helpers` others.
pub(crate) fn beside<L, H: Send>(
    helpers: usize,
    meter: &Meter,
    help: impl Fn(&Meter) -> H + Sync,
    lead: impl FnOnce() -> L,
) -> (L, Vec<H>) {
    if helpers == 0 {
        return (lead(), Vec::new());
    }
    std::thread::scope(|scope| {
        let spawn = |_| {
            let (meter, help) = (meter.worker(), &help);
            // Work is shared out on demand, so a thread that the system refuses costs only time.
            let thread = std::thread::Builder::new().spawn_scoped(scope, move || help(&meter));
            thread.ok()
        };
        let threads: Vec<_> = (0..helpers).filter_map(spawn).collect();
        let own = lead();
        let joined = threads.into_iter().map(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        (own, joined.collect())
    })
}
