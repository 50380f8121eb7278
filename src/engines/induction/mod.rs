//! Proves a marking out of reach by finding clauses that every firing keeps.

mod cube;
mod frames;
mod markings;
mod search;

pub(crate) use search::{Conclusion, Induction};

use super::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::base::Meter;
use crate::logic::{Answer, Technique};
use crate::net::Trace;
use crate::structure::size_of_net;
use crate::{Error, Result};

pub(crate) const ROW: Row = Row {
    name: "induction",
    summary: "Build an invariant from clauses, by property-directed reachability",
    accepts: |net, property| property.as_reachability(net).map(drop).ok_or_else(refusal),
    start: |task| {
        Box::new(InductionRun {
            task,
            position: 0,
            search: None,
        })
    },
    count: None,
    plans: &[Plan::new(Scope::EachReduced, 3)],
};

/// On a larger net one step can take longer than many slices.
const MOST_NODES_AND_ARCS: usize = 400_000;

fn refusal() -> Error {
    Error::unsupported("this engine answers questions of reachability only")
}

/// Takes the properties one after another.
struct InductionRun {
    task: Task,
    position: usize,
    search: Option<Induction>,
}

impl InductionRun {
    fn pursue(&mut self, meter: &Meter) -> Result<Option<Answer>> {
        let (net, rest) = (&self.task.net, &self.task.properties[self.position..]);
        let question = rest[0].as_reachability(net).ok_or_else(refusal)?;
        if meter.has_slices() && size_of_net(net) > MOST_NODES_AND_ARCS {
            return Err(Error::unsupported(
                "the net is too large for induction to take turns",
            ));
        }
        let search = match &mut self.search {
            Some(search) => search,
            none => {
                let share = meter.part(meter.share(1.0 / rest.len() as f64, 1.0));
                none.insert(Induction::new(net, &question.goal, &share)?)
            }
        };
        Ok(search.advance(meter)?.map(|conclusion| match conclusion {
            Conclusion::Closed(_) => question.absent(Technique::INDUCTION),
            Conclusion::Reached(steps) => {
                Answer::decided(question.verdict_if_found, Technique::INDUCTION)
                    .with_witness(Trace::new(steps))
            }
        }))
    }
}

impl Run for InductionRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        while self.position < self.task.properties.len() {
            let Some(outcome) = self.pursue(meter).transpose() else {
                return Ok(Flow::Paused);
            };
            sink.report(self.position, outcome.unwrap_or_else(Answer::unknown));
            (self.position, self.search) = (self.position + 1, None);
        }
        Ok(Flow::Finished)
    }
}
