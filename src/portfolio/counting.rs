//! Counting a state space, by turns among the engines that can.

use std::time::{Duration, Instant};

use super::Checker;
use crate::base::{Meter, SliceTimes, Stop};
use crate::engines::{Counting, Engine, Scope, Task};
use crate::logic::{Outcome, Summary};
use crate::{Error, ErrorKind, Result};

/// Enough states to show nearly any pump, and to finish a small net.
const GLANCE: u64 = 200_000;
const SLICE: Duration = Duration::from_millis(40);

struct Counter {
    engine: Engine,
    count: Box<dyn Counting>,
    meter: Meter,
    spent: Duration,
    weight: u32,
}

pub(super) fn is_unbounded(checker: &Checker, meter: &Meter) -> bool {
    let task = Task::new(&checker.net, Vec::new());
    let seen = glance(checker, &task, meter, 1.0);
    matches!(
        seen,
        Some(Ok((
            Summary {
                outcome: Outcome::Unbounded(_),
                ..
            },
            _
        )))
    )
}

/// Counts a few states, if an engine is good at that.
fn glance(
    checker: &Checker,
    task: &Task,
    meter: &Meter,
    share: f64,
) -> Option<Result<(Summary, Engine)>> {
    let (engine, start) = checker.rows().find_map(|(engine, row)| {
        let glances = row.plans.iter().any(|plan| plan.scope == Scope::Glance);
        Some((engine, row.count.filter(|_| glances)?))
    })?;
    let budget = super::opening::glance(meter, share, GLANCE);
    let counted = start(task.clone()).finish(&Meter::new(&budget));
    Some(counted.map(|summary| (summary, engine)))
}

/// The summary, and the engine that gave it.
pub(super) fn count(checker: &Checker, task: Task, meter: &Meter) -> Result<(Summary, Engine)> {
    let mut best = glance(checker, &task, meter, 0.1).transpose()?;
    let start = |engine: Engine| {
        let row = engine.row().for_net(&task.net)?;
        Some(Counter {
            engine,
            count: row.count?(task.clone()),
            meter: Meter::new(&meter.remaining()),
            spent: Duration::ZERO,
            weight: row.plans.iter().map(|plan| plan.weight).max()?,
        })
    };
    let mut counters: Vec<Counter> = checker.engines.iter().copied().filter_map(start).collect();
    // Those that ran out of memory beside another get one more try with all of it.
    let mut starved = Vec::new();
    let mut failure = Error::unsupported("none of the chosen engines counts states");
    while best
        .as_ref()
        .is_none_or(|(summary, _)| matches!(summary.outcome, Outcome::Stopped(_)))
    {
        counters.extend(
            counters
                .is_empty()
                .then(|| starved.pop().and_then(start))
                .flatten(),
        );
        counters.sort_by_key(|counter| std::cmp::Reverse(counter.spent / counter.weight));
        let Some(mut counter) = counters.pop() else {
            break;
        };
        let stop = match counter.take_turn(!counters.is_empty(), meter) {
            Ok(None) => {
                counters.push(counter);
                continue;
            }
            Ok(Some(summary)) => keep_better(&mut best, summary, counter.engine),
            Err(error) => match (error.kind(), &mut best) {
                (ErrorKind::Stopped(stop), Some((summary, _))) => {
                    summary.outcome = Outcome::Stopped(stop);
                    Some(stop)
                }
                (ErrorKind::Stopped(_) | ErrorKind::Unsupported, _) => {
                    failure = error;
                    None
                }
                _ => return Err(error),
            },
        };
        if stop == Some(Stop::Memory)
            && counters
                .iter()
                .any(|other| other.meter.memory_used() > meter.memory_left() / 4)
        {
            starved.push(counter.engine);
        }
    }
    best.ok_or(failure)
}

impl Counter {
    fn take_turn(&mut self, has_rival: bool, host: &Meter) -> Result<Option<Summary>> {
        let start = Instant::now();
        let times = SliceTimes {
            end: start + SLICE,
            last_call: start + self.spent.max(10 * SLICE),
        };
        self.meter.begin_slice(has_rival.then_some(times), host);
        let outcome = self.count.advance(&self.meter);
        self.spent += start.elapsed();
        outcome
    }
}

/// Keeps the larger of two partial counts, with the later reason, which it also gives.
fn keep_better(
    best: &mut Option<(Summary, Engine)>,
    summary: Summary,
    engine: Engine,
) -> Option<Stop> {
    let stop = match summary.outcome {
        Outcome::Stopped(stop) => Some(stop),
        _ => None,
    };
    match best {
        Some((old, _)) if stop.is_some() && old.states > summary.states => {
            old.outcome = summary.outcome
        }
        _ => *best = Some((summary, engine)),
    }
    stop
}
