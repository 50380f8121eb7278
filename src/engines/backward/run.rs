//! The backward engine's row of the table, and its run.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::base::Meter;
use crate::base::Stop;
use crate::counters::{CounterMachine, Safety, SafetyReport, Verification};
use crate::engines::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::logic::{Answer, Formula, Property, Question, Reason, Technique};
use crate::net::Net;
use crate::{Error, ErrorKind, Result, TransitionId};

const TECHNIQUE: Technique = Technique::BACKWARD_REACHABILITY;
/// The turns that a property gets before the next one does. Most are settled by then, and so never
/// hold their tables side by side.
const TURNS_AT_A_TIME: usize = 12;

pub(crate) const ROW: Row = Row {
    name: "backward",
    summary: "Search backwards from the goal, also on unbounded nets",
    accepts,
    start,
    count: None,
    plans: &[Plan::new(Scope::EachReduced, 1)],
};

fn accepts(net: &Net, property: &Property) -> Result<()> {
    let is_known = matches!(property.question(), Question::QuasiLive | Question::OneSafe);
    if is_known || property.as_reachability(net).is_some() {
        return Ok(());
    }
    Err(Error::unsupported(
        "the backward engine answers questions of reachability only",
    ))
}

fn start(task: Task) -> Box<dyn Run> {
    let inquiry = |(position, property)| Inquiry {
        position,
        property,
        unfired: None,
        verification: None,
    };
    Box::new(BackwardRun {
        open: (0..).zip(task.properties).map(inquiry).collect(),
        net: task.net,
        turns: 0,
    })
}

struct BackwardRun {
    net: Net,
    /// The first is having its turns.
    open: VecDeque<Inquiry>,
    turns: usize,
}

/// The work on one property.
struct Inquiry {
    position: usize,
    property: Property,
    /// For quasi-liveness, the transitions that no run has fired yet. The last is being tried.
    unfired: Option<Vec<TransitionId>>,
    /// With the meter that its machine is charged to.
    verification: Option<(Verification, Meter)>,
}

impl Run for BackwardRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        while let Some(inquiry) = self.open.front_mut() {
            meter.poll()?;
            let position = inquiry.position;
            let turn = sink
                .is_open(position)
                .then(|| inquiry.take_turn(&self.net, meter));
            match turn.map(Result::transpose) {
                Some(None) if self.turns < TURNS_AT_A_TIME => self.turns += 1,
                Some(None) => {
                    self.open.rotate_left(1);
                    self.turns = 0;
                }
                ended => {
                    self.open.pop_front();
                    self.turns = 0;
                    if let Some(answer) = ended.flatten() {
                        sink.report(position, answer.unwrap_or_else(Answer::unknown));
                    }
                }
            }
            if meter.slice_is_over() && !self.open.is_empty() {
                return Ok(Flow::Paused);
            }
        }
        Ok(Flow::Finished)
    }
}

impl Inquiry {
    fn take_turn(&mut self, net: &Net, meter: &Meter) -> Result<Option<Answer>, Reason> {
        let Some((verification, _)) = &mut self.verification else {
            let Some(goal) = self.next_goal(net) else {
                return Ok(Some(Answer::decided(true, TECHNIQUE)));
            };
            self.verification = begin(net, &goal, meter)?;
            return Ok(None);
        };
        let Some(report) = verification.advance(meter)? else {
            return Ok(None);
        };
        self.verification = None;
        self.conclude(net, &report)
    }

    /// What has to be reached next, unless every transition has fired.
    fn next_goal(&mut self, net: &Net) -> Option<Formula> {
        if let Some(question) = self.property.as_reachability(net) {
            return Some(question.goal);
        }
        let unfired = self
            .unfired
            .get_or_insert_with(|| net.transitions().collect());
        unfired.last().map(|&last| Formula::enabled([last]))
    }

    fn conclude(&mut self, net: &Net, report: &SafetyReport) -> Result<Option<Answer>, Reason> {
        if let Safety::Unknown(reason) = report.verdict() {
            return Err(reason.clone());
        }
        let steps = report.witness().map(|run| {
            let rules = run.rules().iter().copied();
            rules.map(TransitionId::new).collect::<Vec<_>>()
        });
        Ok(match (self.property.as_reachability(net), steps) {
            (Some(question), Some(steps)) => Some(question.found(net, steps, TECHNIQUE)?),
            (Some(question), None) => Some(question.absent(TECHNIQUE)),
            (None, None) => Some(Answer::decided(false, TECHNIQUE)),
            (None, Some(steps)) => {
                let unfired = self.unfired.get_or_insert_default();
                let tried = unfired.pop();
                let is_enabled =
                    |marking: &[u64]| tried.is_some_and(|tried| net.is_enabled(tried, marking));
                let mut fired = net.witness(steps, is_enabled)?.steps().to_vec();
                fired.sort_unstable();
                unfired.retain(|transition| fired.binary_search(transition).is_err());
                None
            }
        })
    }
}

/// Starts the search for `goal`, unless the slice is too short to build its machine.
fn begin(net: &Net, goal: &Formula, meter: &Meter) -> Result<Option<(Verification, Meter)>> {
    let machine = match CounterMachine::from_net(net, goal, &[], &meter.within_slice()) {
        Err(error) if error.kind() == ErrorKind::Stopped(Stop::Time) => {
            return Ok(meter.poll().map(|()| None)?);
        }
        machine => machine?,
    };
    let account = meter.scoped();
    account.charge(machine.bytes())?;
    Ok(Some((
        Verification::start(Arc::new(machine), &account)?,
        account,
    )))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::Sum;
    use crate::net::NetBuilder;

    /// Each slice is over at once, so a run that started afresh would never end.
    #[test]
    fn pauses_lose_no_work() {
        let mut builder = NetBuilder::new();
        let (fuel, spent) = (builder.place("fuel", 3000), builder.place("spent", 0));
        let burn = builder.transition("burn");
        builder.input(fuel, burn, 1).output(burn, spent, 1);
        let reach = |tokens| Property::reachable(Sum::of([spent]).at_least(tokens));
        let properties = [reach(3000), reach(3001), Property::quasi_live()];
        let (answers, pauses) = ROW.check_haltingly(&builder.build().unwrap(), &properties);
        let verdicts = answers.iter().map(|answer| answer.verdict().to_bool());
        assert_eq!(Vec::from_iter(verdicts), [true, false, true].map(Some));
        assert!(pauses > 20);
    }
}
