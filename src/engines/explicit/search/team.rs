use crate::base::Meter;

/// Runs `work` on the caller's thread and up to `threads - 1` others, and gives their results.
pub(super) fn run<T: Send>(
    threads: usize,
    meter: &Meter,
    work: impl Fn(&Meter) -> T + Sync,
) -> Vec<T> {
    if threads == 1 {
        return vec![work(meter)];
    }
    std::thread::scope(|scope| {
        let spawn = |_| {
            let (meter, work) = (meter.worker(), &work);
            // Work is shared out on demand, so a thread that the system refuses costs only time.
            std::thread::Builder::new()
                .spawn_scoped(scope, move || work(&meter))
                .ok()
        };
        let others: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut results = vec![work(meter)];
        for other in others {
            results.push(
                other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    })
}
