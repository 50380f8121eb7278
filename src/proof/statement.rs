//! What has to be shown for a verdict.

use super::run::holds;
use crate::base::{Meter, stack};
use crate::logic::{Formula, Node, Paths, Property, Question, Sum};
use crate::net::{Aspect, Net};
use crate::{Count, Error, Result};

#[derive(Clone, Debug)]
pub(crate) enum Part {
    /// Some reachable marking satisfies the goal.
    Reach(Formula),
    /// None does.
    Never(Formula),
    /// A CTL formula has this value, as one run may show.
    Path(Formula, bool),
    /// A fair run breaks this LTL formula.
    Counterexample(Formula),
    Unbounded(Sum),
    /// All of these earlier parts hold.
    All(Vec<usize>),
    Any(Vec<usize>),
}

/// Parts, of which the last says that the verdict is right. Certificates refer to them by number,
/// so their order belongs to the file format.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub(crate) parts: Vec<Part>,
}

impl Statement {
    /// That `property` has this verdict and, if it is a bound, this value.
    pub(crate) fn of(
        net: &Net,
        property: &Property,
        verdict: bool,
        value: Option<&Count>,
        meter: &Meter,
    ) -> Result<Self> {
        let is_heeded = |aspect: &Aspect| matches!(aspect, Aspect::Guards | Aspect::Priorities);
        if let Some(aspect) = net.aspects().iter().find(|aspect| !is_heeded(aspect)) {
            let message = format!("certificates do not cover a net with {aspect}");
            return Err(Error::unsupported(message));
        }
        let fires = || (net.transitions()).map(|transition| Formula::enabled([transition]).ef());
        let tokens = |place| Sum::of([place]);
        let only = |part| Ok(Self { parts: vec![part] });
        let worded = Property::worded_for(std::slice::from_ref(property), net);
        let formula = match (worded[0].question(), value) {
            (Question::Holds(formula), _) => formula.clone(),
            (Question::OneSafe, _) => {
                Formula::all(net.places().map(|place| tokens(place).at_most(1))).ag()
            }
            (Question::QuasiLive, _) => Formula::all(fires()),
            (Question::StablePlace, _) => Formula::any(
                (net.places().zip(net.initial_marking()))
                    .map(|(place, start)| tokens(place).equals(start.cast_signed()).ag()),
            ),
            (Question::Bound(sum), Some(value)) if verdict => {
                let value = super::exact(i128::try_from(&value.0).ok())?;
                sum.clone().at_most_wide(value).ag() & (!sum.clone().at_most_wide(value - 1)).ef()
            }
            (Question::Bound(sum), None) if !verdict => return only(Part::Unbounded(sum.clone())),
            (Question::Ltl(formula), _) if !verdict => {
                return only(Part::Counterexample(formula.0.clone()));
            }
            // Liveness implies this, so whatever refutes this refutes liveness.
            (Question::Live, _) if !verdict && net.transition_count() > 0 => {
                Formula::all([!Formula::deadlock().ef()].into_iter().chain(fires()))
            }
            _ => {
                return Err(Error::unsupported(
                    "neither a run nor an invariant can show this verdict",
                ));
            }
        };
        let mut statement = Self { parts: Vec::new() };
        statement.add(net, &formula, verdict, meter)?;
        Ok(statement)
    }

    fn add(&mut self, net: &Net, formula: &Formula, value: bool, meter: &Meter) -> Result<usize> {
        meter.tick()?;
        let mut add = |inner, value| stack::try_deeper(|| self.add(net, inner, value, meter));
        let search = |goal: Formula, is_found| match is_found {
            true => Part::Reach(goal),
            false => Part::Never(goal),
        };
        let part = match formula.node() {
            _ if !formula.is_temporal() => {
                match holds(net, formula, value, &net.initial_state(), None, meter)? {
                    true => Part::All(Vec::new()),
                    false => Part::Any(Vec::new()),
                }
            }
            Node::Not(inner) => return add(inner, !value),
            Node::And(operands) | Node::Or(operands) => {
                let parts = operands.iter().map(|operand| add(operand, value));
                let parts = parts.collect::<Result<_>>()?;
                match matches!(formula.node(), Node::And(_)) == value {
                    true => Part::All(parts),
                    false => Part::Any(parts),
                }
            }
            Node::Finally(Paths::Some, goal) if !goal.is_temporal() => search(goal.clone(), value),
            Node::Globally(Paths::All, condition) if !condition.is_temporal() => {
                search(condition.complement(), !value)
            }
            _ => Part::Path(formula.clone(), value),
        };
        meter.push(&mut self.parts, part)?;
        Ok(self.parts.len() - 1)
    }

    /// Which parts hold, if those do that are `shown`.
    pub(crate) fn values(&self, shown: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut values: Vec<bool> = Vec::with_capacity(self.parts.len());
        for (number, part) in self.parts.iter().enumerate() {
            values.push(match part {
                Part::All(parts) => parts.iter().all(|&part| values[part]),
                Part::Any(parts) => parts.iter().any(|&part| values[part]),
                _ => shown(number),
            });
        }
        values
    }

    pub(crate) fn follows_from(&self, shown: impl Fn(usize) -> bool) -> bool {
        self.values(shown).last() == Some(&true)
    }
}
