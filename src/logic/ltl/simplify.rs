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
        let mut opening = Opening {
            net,
            levels: vec![vec![net.initial_state()]],
            work_left: Opening::WORK,
            looks_left: Opening::WORK,
        };
        let formula = tidy(opening.settled(&tidy(self.0.clone()), 0));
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

/// The states that runs can be in after 0, 1, 2 … steps, for as long as those are few.
struct Opening<'a> {
    net: &'a Net,
    levels: Vec<Vec<Vec<u64>>>,
    work_left: usize,
    /// For the operators that are looked at, some of them many times.
    looks_left: usize,
}

impl Opening<'_> {
    /// Counted in places that are copied and transitions that are tested.
    const WORK: usize = 1 << 21;

    fn level(&mut self, steps: usize) -> Option<&[Vec<u64>]> {
        while self.levels.len() <= steps {
            let mut next = Vec::new();
            for state in self.levels.last()? {
                self.work_left = self
                    .work_left
                    .checked_sub(2 * self.net.transition_count() + 1)?;
                let mut enabled = (self.net.transitions())
                    .filter(|&one| self.net.enables(one, state))
                    .peekable();
                next.extend(enabled.peek().is_none().then(|| state.clone()));
                for transition in enabled {
                    self.work_left = self.work_left.saturating_sub(state.len() + 64);
                    let mut after = (self.work_left > 0).then(|| state.clone())?;
                    self.net.step(transition, &mut after).ok()?;
                    next.push(after);
                }
            }
            next.sort_unstable();
            next.dedup();
            self.levels.push(next);
        }
        Some(&self.levels[steps])
    }

    /// The value of a predicate after so many `steps`, if it is known to be the same on all runs.
    fn value(&mut self, predicate: &Formula, steps: usize) -> Option<bool> {
        let net = self.net;
        let looks = self.level(steps)?.len() * predicate.size();
        self.looks_left = self.looks_left.checked_sub(looks)?;
        let level = &self.levels[steps];
        let first = predicate.holds(net, &level[0]);
        level[1..]
            .iter()
            .all(|state| predicate.holds(net, state) == first)
            .then_some(first)
    }

    /// A formula with the same value as `formula` after so many `steps` of any run.
    fn settled(&mut self, formula: &Formula, steps: usize) -> Formula {
        let Some(left) = self.looks_left.checked_sub(64 + 4 * formula.size()) else {
            return formula.clone();
        };
        self.looks_left = left;
        formula.substitute(&mut |part| match part.node() {
            _ if !part.is_temporal() => self.value(part, steps).map(Formula::constant),
            Node::Linear(Modality::Next, operands) => {
                let later = part.descend(|| self.settled(&operands[0], steps + 1));
                Some(
                    match later.as_constant().is_some() || self.is_pending(&later, steps) {
                        true => later,
                        false => Modality::Next.of([later]),
                    },
                )
            }
            Node::Linear(modality, operands) => {
                let (first, last) = part.descend(|| self.operands(*modality, operands, steps));
                let is_over = last.as_constant() == Some(modality.ends_on())
                    || first == Some(!modality.ends_on());
                Some(if is_over { last } else { part.clone() })
            }
            _ => None,
        })
    }

    /// The value of the left operand, which `F` and `G` only imply, and the right one.
    fn operands(
        &mut self,
        modality: Modality,
        operands: &[Formula],
        steps: usize,
    ) -> (Option<bool>, Formula) {
        match operands {
            [first, last] => (
                self.settled(first, steps).as_constant(),
                self.settled(last, steps),
            ),
            _ => (Some(modality.ends_on()), self.settled(&operands[0], steps)),
        }
    }

    /// Whether the formula has the same value after so many `steps` as after one more.
    fn is_pending(&mut self, formula: &Formula, steps: usize) -> bool {
        formula.descend(|| match formula.node() {
            Node::Not(_) | Node::And(_) | Node::Or(_) => formula
                .node()
                .children()
                .all(|part| self.is_pending(part, steps)),
            Node::Linear(modality, operands) if *modality != Modality::Next => {
                let (first, last) = self.operands(*modality, operands, steps);
                first == Some(modality.ends_on()) && last.as_constant() == Some(!modality.ends_on())
            }
            _ => false,
        })
    }
}

impl Modality {
    /// The value of the last operand that decides the operator at once.
    fn ends_on(self) -> bool {
        !matches!(self, Self::Globally | Self::Release)
    }
}
