//! Searches that head for one marking, and leave most of the state space unseen.

mod ctl;
mod cursor;
mod distance;
mod habit;
mod nearest;
mod progress;
mod pull;
mod roles;
mod scout;
mod stubborn;

pub(crate) use distance::prospect;
pub(crate) use progress::Progress;
pub(crate) use scout::Scout;
pub(crate) use stubborn::Stubborn;

use super::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Formula, Property, Question, Technique};
use crate::net::Net;
use crate::{Error, Result};
use ctl::LocalSearch;
use nearest::NearestFirst;
use roles::Roles;

pub(crate) const ROW: Row = Row {
    name: "guided",
    summary: "Head for the goal with stubborn sets, and check CTL on the fly",
    accepts: |_, property| match property.question() {
        Question::Holds(_) | Question::OneSafe => Ok(()),
        _ => Err(not_a_formula()),
    },
    start: |task| {
        Box::new(GuidedRun {
            task,
            position: 0,
            current: None,
        })
    },
    count: None,
    plans: &[
        Plan::new(Scope::EachOriginal, 20).only(|net, property| property.is_branching(net)),
        Plan::new(Scope::EachReduced, 3).only(shrinks_well),
        Plan::new(Scope::EachReduced, 3).only(|net, property| !property.is_branching(net)),
    ],
};

/// Whether it is CTL that does not count steps, which lets reductions fuse transitions.
fn shrinks_well(net: &Net, property: &Property) -> bool {
    let is_blind =
        matches!(property.question(), Question::Holds(formula) if !formula.counts_steps());
    is_blind && property.is_branching(net)
}

fn not_a_formula() -> Error {
    Error::unsupported("this engine only looks for one marking or one path")
}

/// Decides formulas by searches that head for one marking or one path.
///
/// For reachability and invariance it fires only stubborn sets, which skips orders of firing that
/// cannot matter, and expands first the markings that look nearest to the goal. Other CTL formulas
/// are checked on the fly, which often decides them on nets that are far too large to list.
/// Witnesses need not be shortest.
///
/// ```
/// use placet::logic::{Formula, Property, Verdict};
/// use placet::{explore::GuidedSearch, formats::Reader, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 100).read_file("examples/nets/philosophers.pn", &budget)?;
/// let fed = Formula::parse("AF philosopher_eating0", &net)?;
/// let answers = GuidedSearch::new(&net).check(&[Property::holds(fed)], &budget);
/// assert_eq!(answers[0].verdict(), &Verdict::False);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GuidedSearch {
    net: Net,
}

impl GuidedSearch {
    /// The engine for `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// One answer for each property. Each gets its own search, and an equal share of the time.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        ROW.check_alone(&self.net, properties, budget, ROW.start)
    }
}

/// The search for one property, which has a meter of its own.
trait Pursuit: Send {
    /// The answer, unless the slice ends first.
    fn advance(&mut self) -> Result<Option<Answer>>;

    /// A formula with the same verdict, if parts of the given one were decided since the last call.
    fn take_residue(&mut self) -> Option<Formula> {
        None
    }
}

/// Takes the properties one after another.
struct GuidedRun {
    task: Task,
    position: usize,
    current: Option<Box<dyn Pursuit>>,
}

impl GuidedRun {
    fn pursue(&mut self, meter: &Meter) -> Result<Option<Answer>> {
        if let Some(pursuit) = &mut self.current {
            return pursuit.advance();
        }
        let (net, rest) = (&self.task.net, &self.task.properties[self.position..]);
        let meter = meter.part(meter.share(1.0 / rest.len() as f64, 1.0));
        let roles = Roles::shared(net, &self.task.knowledge, &meter)?;
        let pursuit: Box<dyn Pursuit> = match (rest[0].as_reachability(net), rest[0].question()) {
            (Some(search), _) => Box::new(NearestFirst::new(net, search, roles, meter)?),
            (None, Question::Holds(formula)) => {
                Box::new(LocalSearch::new(&self.task, formula, roles, meter)?)
            }
            _ => return Err(not_a_formula()),
        };
        self.current.insert(pursuit).advance()
    }
}

impl Run for GuidedRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        while self.position < self.task.properties.len() {
            let Some(outcome) = self.pursue(meter).transpose() else {
                if let Some(residue) = self.current.as_mut().and_then(|run| run.take_residue()) {
                    let name = self.task.properties[self.position].name();
                    let simpler = Property::holds(residue).named(name);
                    sink.reword(self.position, simpler, Technique::LOCAL_SEARCH);
                }
                return Ok(Flow::Paused);
            };
            sink.report(self.position, outcome.unwrap_or_else(Answer::unknown));
            (self.position, self.current) = (self.position + 1, None);
        }
        Ok(Flow::Finished)
    }
}
