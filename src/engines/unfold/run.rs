//! The engines that build one prefix or one merged process, and then put every question to it.

use super::merged::{Merging, Method};
use super::sat::Questions;
use super::unfolder::Unfolding;
use super::{Solver, Unfolder};
use crate::base::Meter;
use crate::engines::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::logic::{Answer, Property, Question, Technique};
use crate::net::{Net, Trace};
use crate::structure::size_of_net;
use crate::{Error, Result};

pub(crate) const ROW: Row = Row {
    name: "unfolding",
    summary: "A SAT question on a complete prefix of a 1-safe net",
    accepts,
    start: |task| {
        let unfolder = Unfolder::new(&task.net).loops_as_reads(true);
        Box::new(UnfoldingRun::new(task, unfolder))
    },
    count: None,
    plans: &[Plan::new(Scope::Reduced, 1)],
};

pub(crate) const MERGED: Row = Row {
    name: "merged",
    summary: "A SAT question on a merged process of a 1-safe net, built directly if need be",
    accepts,
    start: |task| {
        let unfolder = Unfolder::new(&task.net).loops_as_reads(true);
        Box::new(UnfoldingRun {
            technique: Technique::MERGED_PROCESS,
            ..UnfoldingRun::new(task, unfolder)
        })
    },
    count: None,
    plans: &[Plan::new(Scope::Reduced, 1).only(|net, _| size_of_net(net) <= LARGEST_MERGED)],
};

/// In nodes and arcs. Each event of a direct construction costs a SAT call on the whole process.
const LARGEST_MERGED: usize = 30_000;

/// Arcs that it cannot handle are refused only by the run, since a reduction may remove them.
fn accepts(net: &Net, property: &Property) -> Result<()> {
    let by_events = matches!(
        property.question(),
        Question::Bound(_) | Question::QuasiLive | Question::StablePlace | Question::OneSafe
    );
    if by_events || property.as_reachability(net).is_some() {
        return Ok(());
    }
    Err(Error::unsupported(
        "unfolding decides which markings are reachable, not liveness or nested temporal operators",
    ))
}

pub(super) struct UnfoldingRun {
    properties: Vec<Property>,
    technique: Technique,
    stage: Stage,
}

enum Stage {
    Waiting(Unfolder),
    Building(Box<Unfolding>),
    Merging(Box<Merging>),
    Asking(Box<Solver>, Questions),
}

impl UnfoldingRun {
    pub(super) fn new(task: Task, unfolder: Unfolder) -> Self {
        Self {
            properties: task.properties,
            technique: Technique::UNFOLDING,
            stage: Stage::Waiting(unfolder),
        }
    }

    fn advance_stages(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        loop {
            match &mut self.stage {
                Stage::Waiting(unfolder) => {
                    // The rest is for the solver, which can find a witness in an unfinished prefix.
                    let share = meter.part(meter.share(2.0 / 3.0, 0.5));
                    // Among other engines, a large prefix is left to the one that only unfolds.
                    let method = match sink.has_other_engines() {
                        true => Method::SmallPrefix,
                        false => Method::InTurns,
                    };
                    self.stage = match self.technique {
                        Technique::UNFOLDING => Stage::Building(Box::new(unfolder.start(share)?)),
                        _ => Stage::Merging(Box::new(Merging::new(unfolder, method, share)?)),
                    };
                }
                Stage::Merging(merging) => {
                    let Some(process) = merging.advance()? else {
                        return Ok(Flow::Paused);
                    };
                    let questions = Questions::new(std::mem::take(&mut self.properties));
                    self.stage = Stage::Asking(Box::new(process.solver()), questions);
                    meter.charge(process.nodes().bytes())?;
                }
                Stage::Building(unfolding) => {
                    let Some(prefix) = unfolding.advance()? else {
                        return Ok(Flow::Paused);
                    };
                    let questions = Questions::new(std::mem::take(&mut self.properties));
                    self.stage = Stage::Asking(Box::new(prefix.solver()), questions);
                    meter.charge(prefix.bytes())?;
                }
                Stage::Asking(solver, questions) => {
                    return Ok(questions.advance(solver, sink, meter));
                }
            }
        }
    }
}

impl Run for UnfoldingRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        meter.poll()?;
        self.advance_stages(sink, meter).inspect_err(|error| {
            // The refusal of a net that is not 1-safe answers that one question.
            let Some(steps) = error.trace().filter(|_| error.place().is_some()) else {
                return;
            };
            for (position, property) in self.properties.iter().enumerate() {
                if *property.question() == Question::OneSafe {
                    let witness = Trace::new(steps.to_vec());
                    sink.report(
                        position,
                        Answer::decided(false, self.technique).with_witness(witness),
                    );
                }
            }
        })
    }
}
