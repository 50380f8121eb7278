//! Simpler properties with the same verdict on one net.

use super::tableau::Tableau;
use super::{Ltl, Modality};
use crate::base::Meter;
use crate::logic::{Formula, Node, Property};
use crate::net::Net;

impl Ltl {
    /// A property for a valid formula, which the runs of `net` satisfy just if they satisfy the
    /// formula. Unless a lasso is wanted, an invariant becomes a question of reachability, which
    /// every engine can work on.
    pub(crate) fn simplest(&self, net: &Net, wants_lasso: bool, meter: &Meter) -> Property {
        let tidy = |formula: Formula| {
            let simpler = Tableau::new(&formula, false, &meter.scoped()).simplified(&formula);
            let is_better = |simpler: &Formula| {
                simpler.size() <= 2 * formula.size() && simpler.validate(net).is_ok()
            };
            simpler.ok().filter(is_better).unwrap_or(formula)
        };
        let initial = net.initial_state();
        let formula = tidy(at_start(&tidy(self.0.clone()), net, &initial));
        match formula.node() {
            Node::Constant(value) if *value || !wants_lasso => Property::holds(formula),
            _ if wants_lasso => Property::ltl(Self(formula)),
            Node::Linear(Modality::Globally, operands) if !operands[0].is_temporal() => {
                Property::invariant(operands[0].clone())
            }
            _ => Property::ltl(Self(formula)),
        }
    }
}

/// The formula without the parts that the `initial` state settles.
fn at_start(formula: &Formula, net: &Net, initial: &[u64]) -> Formula {
    formula.substitute(&mut |part| {
        let (modality, operands) = match part.node() {
            _ if !part.is_temporal() => return Some(Formula::constant(part.holds(net, initial))),
            Node::Linear(Modality::Next, _) => return Some(part.clone()),
            Node::Linear(modality, operands) => (modality, operands),
            _ => return None,
        };
        let now = |operand: &Formula| operand.descend(|| at_start(operand, net, initial));
        let settling = !matches!(modality, Modality::Globally | Modality::Release);
        let last = now(&operands[operands.len() - 1]);
        let is_over = last.as_constant() == Some(settling)
            || operands.len() == 2 && now(&operands[0]).as_constant() == Some(!settling);
        Some(if is_over { last } else { part.clone() })
    })
}
