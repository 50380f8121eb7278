//! What one run is enough to tell about a formula.

use foldhash::HashMap;

use crate::base::Meter;
use crate::logic::{Ending, Formula, Ltl, Node, Paths};
use crate::{Result, TransitionId};

/// A run, with the values of some predicates in its first `markings` markings.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    pub(super) values: &'a HashMap<Formula, Vec<bool>>,
    pub(super) markings: usize,
    pub(super) end: Ending,
}

impl Path<'_> {
    /// `formula` without the outermost operators whose value in the first marking is shown.
    pub(super) fn simplify(self, formula: &Formula) -> Formula {
        formula.substitute(&mut |part| match part.node() {
            Node::Not(_) | Node::And(_) | Node::Or(_) if part.is_temporal() => None,
            _ => Some(
                [true, false]
                    .into_iter()
                    .find(|&value| self.sure(part, value)[0])
                    .map_or_else(|| part.clone(), Formula::constant),
            ),
        })
    }

    /// Whether the run, whose firings are `steps`, breaks `formula` however it goes on.
    pub(super) fn refutes(
        self,
        formula: &Ltl,
        steps: &[TransitionId],
        meter: &Meter,
    ) -> Result<bool> {
        let mut predicates = |predicate: &Formula, value| Ok(self.sure(predicate, value));
        let steps = &steps[..self.markings - 1];
        match self.end {
            // An open run passes for a counterexample unless it makes the formula true by itself.
            Ending::Open => {
                Ok(!(!formula.clone()).is_refuted_by(steps, self.end, &mut predicates, meter)?)
            }
            _ => formula.is_refuted_by(steps, self.end, &mut predicates, meter),
        }
    }

    /// The markings in which a formula of CTL is sure to have `value`.
    pub(super) fn sure(self, formula: &Formula, value: bool) -> Vec<bool> {
        let everywhere = |value| vec![value; self.markings];
        let join = |mut first: Vec<bool>, second: Vec<bool>, needs_both: bool| {
            for (kept, other) in first.iter_mut().zip(second) {
                *kept = if needs_both {
                    *kept && other
                } else {
                    *kept || other
                };
            }
            first
        };
        formula.descend(|| match formula.node() {
            &Node::Constant(constant) => everywhere(constant == value),
            _ if let Some(along) = self.values.get(formula) => along[..self.markings]
                .iter()
                .map(|&holds| holds == value)
                .collect(),
            Node::Not(inner) => self.sure(inner, !value),
            Node::And(parts) | Node::Or(parts) => {
                let needs_all = matches!(formula.node(), Node::And(_)) == value;
                parts.iter().fold(everywhere(needs_all), |all, part| {
                    join(all, self.sure(part, value), needs_all)
                })
            }
            Node::Next(paths, inner) => {
                let is_about_all = (*paths == Paths::All) == value;
                let mut along = if is_about_all {
                    everywhere(false)
                } else {
                    self.sure(inner, value)
                };
                along.push(match self.end {
                    Ending::Loop(start) => along[start + 1],
                    Ending::Dead => is_about_all,
                    Ending::Open => false,
                });
                along.split_off(1)
            }
            Node::Finally(paths, inner) | Node::Globally(paths, inner) => {
                let (inner, is_about_all) =
                    (self.sure(inner, value), (*paths == Paths::All) == value);
                match matches!(formula.node(), Node::Finally(..)) == value {
                    true => self.until(&everywhere(true), inner, false, is_about_all),
                    false => self.until(&inner, everywhere(false), true, is_about_all),
                }
            }
            Node::Until(paths, hold, goal) => {
                let (hold, goal) = (self.sure(hold, value), self.sure(goal, value));
                match value {
                    true => self.until(&hold, goal, false, *paths == Paths::All),
                    false => self.until(
                        &goal,
                        join(hold, goal.clone(), true),
                        true,
                        *paths == Paths::Some,
                    ),
                }
            }
            _ => everywhere(false),
        })
    }

    /// Where `hold` is sure to last until `goal`, or, if `may_last` allows it, to the end of time.
    fn until(
        self,
        hold: &[bool],
        mut goal: Vec<bool>,
        may_last: bool,
        is_about_all: bool,
    ) -> Vec<bool> {
        let last = self.markings - 1;
        goal[last] |= hold[last] && may_last && self.end == Ending::Dead;
        // Of all paths, one run shows only what is settled where they start.
        if is_about_all {
            return goal;
        }
        let sweep = |goal: &mut [bool]| {
            (0..last)
                .rev()
                .for_each(|at| goal[at] |= hold[at] && goal[at + 1])
        };
        sweep(&mut goal);
        if let Ending::Loop(start) = self.end {
            goal[last] |= goal[start] || may_last && hold[start..].iter().all(|&holds| holds);
            sweep(&mut goal);
        }
        goal
    }
}
