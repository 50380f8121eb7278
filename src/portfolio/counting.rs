//! Counting a state space, by turns among the engines that can.

use std::time::{Duration, Instant};

use super::Checker;
use crate::base::{Meter, SliceTimes, Stop};
use crate::engines::{Counting, Engine, Headway, Scope, Task};
use crate::logic::{Outcome, Summary};
use crate::{Error, ErrorKind, Result};

/// Enough states to show nearly any pump, and to finish a small net.
const GLANCE: u64 = 200_000;
const SLICE: Duration = Duration::from_millis(40);
/// A list is no use once a diagram has so many times its states. It goes on slowly, to find a pump.
const HOPELESS: f64 = 256.0;
/// A list with so many states, and more than any diagram has, is the better bet.
const AHEAD: f64 = 1e6;

struct Counter {
    engine: Engine,
    count: Box<dyn Counting>,
    meter: Meter,
    spent: Duration,
    weight: f64,
    /// The seconds of its turns, each divided by the weight that it had then.
    served: f64,
}

/// A count that is under way.
pub(super) struct Counters {
    task: Task,
    running: Vec<Counter>,
    /// Those that ran out of memory beside another get one more try with all of it.
    starved: Vec<Engine>,
    best: Option<(Summary, Engine)>,
    failure: Error,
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
    Counters::new(checker, task, meter)?.finish(meter)
}

impl Counters {
    pub(super) fn new(checker: &Checker, task: Task, meter: &Meter) -> Result<Self> {
        let start = |&engine: &Engine| Counter::new(engine, &task, meter);
        Ok(Self {
            best: glance(checker, &task, meter, 0.1).transpose()?,
            running: checker.engines.iter().filter_map(start).collect(),
            task,
            starved: Vec::new(),
            failure: Error::unsupported("none of the chosen engines counts states"),
        })
    }

    pub(super) fn is_decided(&self) -> bool {
        let best = self.best.as_ref();
        best.is_some_and(|(summary, _)| !matches!(summary.outcome, Outcome::Stopped(_)))
    }

    /// Some place can hold at least so many tokens.
    pub(super) fn most_seen_in_a_place(&self) -> u64 {
        self.best.as_ref().map_or(0, |best| best.0.max_in_place)
    }

    pub(super) fn finish(mut self, meter: &Meter) -> Result<(Summary, Engine)> {
        self.run(None, meter)?;
        self.best.ok_or(self.failure)
    }

    /// Gives turns until the count is decided, no engine is left, or it is time to `pause`.
    pub(super) fn run(&mut self, pause: Option<Instant>, meter: &Meter) -> Result<()> {
        while !self.is_decided() && pause.is_none_or(|pause| Instant::now() < pause) {
            if self.running.is_empty() {
                let starved = self.starved.pop();
                (self.running)
                    .extend(starved.and_then(|engine| Counter::new(engine, &self.task, meter)));
            }
            (self.running).sort_by(|one, other| other.served.total_cmp(&one.served));
            let Some(mut counter) = self.running.pop() else {
                break;
            };
            let (before, has_rival) = (counter.spent, !self.running.is_empty() || pause.is_some());
            let Some(ending) = counter.take_turn(has_rival, meter).transpose() else {
                let weight = counter.weight * self.favour(counter.count.headway());
                counter.served += (counter.spent - before).as_secs_f64() / weight;
                self.running.push(counter);
                continue;
            };
            let is_large = |other: &Counter| other.meter.memory_used() > meter.memory_left() / 4;
            if self.note(ending, counter.engine)? == Some(Stop::Memory)
                && self.running.iter().any(is_large)
            {
                self.starved.push(counter.engine);
            }
        }
        Ok(())
    }

    /// What multiplies the weight of a count, given how far its rivals have come.
    fn favour(&self, own: Headway) -> f64 {
        let found = self
            .running
            .iter()
            .find_map(|rival| match rival.count.headway() {
                Headway::Found(states) => Some(states),
                _ => None,
            });
        match (own, found) {
            (Headway::Listed(listed), Some(found)) if found > HOPELESS * listed => 0.1,
            (Headway::Listed(listed), Some(found)) if listed > found.max(AHEAD) => 8.0,
            (Headway::AllOrNothing, _) => 0.3,
            _ => 1.0,
        }
    }

    /// Takes note of how an engine ended, and gives what stopped it.
    fn note(&mut self, ending: Result<Summary>, engine: Engine) -> Result<Option<Stop>> {
        let error = match ending {
            Ok(summary) => return Ok(keep_better(&mut self.best, summary, engine)),
            Err(error) => error,
        };
        match (error.kind(), &mut self.best) {
            (ErrorKind::Stopped(stop), Some((summary, _))) => {
                summary.outcome = Outcome::Stopped(stop);
                return Ok(Some(stop));
            }
            (ErrorKind::Unsupported, _) if self.failure.kind() != ErrorKind::Unsupported => {}
            (ErrorKind::Stopped(_) | ErrorKind::Unsupported, _) => self.failure = error,
            _ => return Err(error),
        }
        Ok(None)
    }
}

impl Counter {
    fn new(engine: Engine, task: &Task, meter: &Meter) -> Option<Self> {
        let row = engine.row().for_net(&task.net)?;
        Some(Self {
            engine,
            count: row.count?(task.clone()),
            meter: Meter::new(&meter.remaining()),
            spent: Duration::ZERO,
            weight: row.plans.iter().map(|plan| plan.weight).max()?.into(),
            served: 0.0,
        })
    }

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
