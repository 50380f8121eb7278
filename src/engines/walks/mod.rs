//! Random walks, which find deep witnesses in no memory and prove nothing absent.

mod survey;
mod walk;

pub(crate) use survey::Survey;

use super::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::base::{Budget, Meter, Stop};
use crate::logic::{Answer, Property, Question, Reachability, Technique};
use crate::net::{Net, Trace};
use crate::{Error, Result};
use walk::{Walk, any_length};

pub(crate) const ROW: Row = Row {
    name: "walks",
    summary: "Look for witnesses along random runs",
    accepts: |net, property| match Target::of(net, property) {
        Some(_) => Ok(()),
        None => Err(Error::unsupported("this engine only looks for one marking")),
    },
    start: |task| Box::new(WalksRun::new(task, 0)),
    count: None,
    plans: &[Plan::new(Scope::Reduced, 2)],
};

/// Steps in all, when the budget has no limit on time or states.
const DEFAULT_STEPS: u64 = 10_000_000;

/// Looks for witnesses along random runs. What it does not find stays unknown.
///
/// The budget's state limit counts steps. With no limit on them or on time, it takes ten million.
///
/// ```
/// use placet::{explore::Walker, formats::Reader, logic::Property, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
/// let answers = Walker::new(&net).seed(7).check(&[Property::deadlock()], &budget);
/// assert!(net.is_dead(&net.replay(answers[0].witness().unwrap().steps())?));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Walker {
    net: Net,
    seed: u64,
}

impl Walker {
    /// The engine for `net`, with seed 0.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            seed: 0,
        }
    }

    /// Chooses other runs.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// One answer for each property: reachability, invariance, quasi-liveness and stable places.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        ROW.check_alone(&self.net, properties, budget, |task| {
            Box::new(WalksRun::new(task, self.seed))
        })
    }
}

/// What would decide a property.
enum Target {
    Marking(Reachability),
    EveryTransitionFired,
    EveryPlaceChanged,
}

impl Target {
    fn of(net: &Net, property: &Property) -> Option<Self> {
        match property.question() {
            Question::QuasiLive => Some(Self::EveryTransitionFired),
            Question::StablePlace => Some(Self::EveryPlaceChanged),
            _ => property.as_reachability(net).map(Self::Marking),
        }
    }

    fn decided_by(&self, net: &Net, walk: &Walk, meter: &Meter) -> Result<Option<Answer>, Stop> {
        let decided = |holds| Answer::decided(holds, Technique::RANDOM_WALKS);
        Ok(match self {
            Self::Marking(search) => {
                meter.spend(search.goal.size() / 4)?;
                let found = || {
                    decided(search.verdict_if_found).with_witness(Trace::new(walk.steps.clone()))
                };
                search.goal.holds(net, &walk.marking).then(found)
            }
            Self::EveryTransitionFired => (walk.never_enabled == 0).then(|| decided(true)),
            Self::EveryPlaceChanged => (walk.never_changed == 0).then(|| decided(false)),
        })
    }
}

struct WalksRun {
    net: Net,
    /// Each target, after the position of its property.
    open: Vec<(usize, Target)>,
    walk: Walk,
    random: fastrand::Rng,
    taken: u64,
}

impl WalksRun {
    fn new(task: Task, seed: u64) -> Self {
        let target = |(position, property)| Some((position, Target::of(&task.net, property)?));
        Self {
            open: task
                .properties
                .iter()
                .enumerate()
                .filter_map(target)
                .collect(),
            walk: Walk::new(&task.net),
            random: fastrand::Rng::with_seed(seed),
            taken: 0,
            net: task.net,
        }
    }

    fn walk_once(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<(), Stop> {
        let Self {
            net,
            open,
            walk,
            random,
            taken,
        } = self;
        let is_limited = meter.time_left().is_some() || meter.state_limit() != u64::MAX;
        walk.restart(net, meter)?;
        let length = any_length(*taken, random);
        // Most walks mind one property only, which is cheaper and lets it steer.
        let focus = (random.u8(..4) > 0).then(|| random.usize(..open.len()));
        let (guided, eager) = (random.bool(), random.bool());
        for _ in 0..length {
            *taken += 1;
            meter.count("steps", *taken)?;
            if !is_limited && *taken > DEFAULT_STEPS {
                return Err(Stop::States);
            }
            for at in focus.map_or(0..open.len(), |at| at..at + 1) {
                if let Some(answer) = open[at].1.decided_by(net, walk, meter)? {
                    sink.report(open.swap_remove(at).0, answer);
                    return Ok(());
                }
            }
            let goal = match focus.map(|at| &open[at].1) {
                Some(Target::Marking(search)) if guided => Some(&search.goal),
                _ => None,
            };
            if !walk.step(net, goal, eager, random, meter)? {
                break;
            }
        }
        Ok(())
    }
}

impl Run for WalksRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        self.open.retain(|&(position, _)| sink.is_open(position));
        while !self.open.is_empty() {
            if meter.slice_is_over() {
                return Ok(Flow::Paused);
            }
            self.walk_once(sink, meter)?;
        }
        Ok(Flow::Finished)
    }
}
