//! What a coverability graph can say about reachability.
//!
//! Every reachable marking agrees with some state outside its ω places, and every state agrees with
//! reachable markings that have as many tokens in those places as one likes.

use super::{Edge, Graph, StateId};
use crate::base::Meter;
use crate::logic::{Answer, Formula, Node, Reachability, Technique};
use crate::net::OMEGA;
use crate::{ErrorKind, Result, TransitionId};

/// The markings that a state is taken to stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reading {
    /// ω is any number.
    Any,
    /// ω is any number that is large enough.
    Large,
}

/// Kleene's disjunction.
fn any(values: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut all = Some(false);
    for value in values {
        match value {
            Some(true) => return value,
            Some(false) => {}
            None => all = None,
        }
    }
    all
}

fn not(value: Option<bool>) -> Option<bool> {
    value.map(|value| !value)
}

impl Graph {
    pub(super) fn coverable(
        &self,
        question: &Reachability,
        technique: Technique,
        meter: &Meter,
    ) -> Result<Option<Answer>> {
        let (mut absent, size) = (self.is_complete(), question.goal.size());
        for state in self.states() {
            let edges = match self.is_expanded(state) {
                true => self.targets(state).len(),
                false => self.net.transition_count(),
            };
            meter.spend(size + edges)?;
            if self.value(&question.goal, state, Reading::Large) == Some(true)
                && let Some(path) = self.path_to_any(&|other| other == state, meter)?
            {
                return self.reach(question, &path, technique, meter).map(Some);
            }
            absent = absent && self.value(&question.goal, state, Reading::Any) == Some(false);
        }
        Ok(absent.then(|| question.absent(technique)))
    }

    /// Pumps ever more tokens until the goal holds, or the witness is too long to give.
    fn reach(
        &self,
        question: &Reachability,
        path: &[Edge],
        technique: Technique,
        meter: &Meter,
    ) -> Result<Answer> {
        for floor in std::iter::once(0).chain((0..u64::BITS).map(|bits| 1 << bits)) {
            let steps = match self.pumped_steps(path, floor, meter) {
                Err(error) if error.kind() == ErrorKind::TooLarge => break,
                steps => steps?,
            };
            if question
                .goal
                .holds(&self.net, &self.net.replay_arcs(&steps)?)
            {
                return question.found(&self.net, steps, technique);
            }
        }
        Ok(Answer::decided(question.verdict_if_found, technique))
    }

    /// The predicate's value, if it is the same in all the markings that the state stands for.
    fn value(&self, predicate: &Formula, state: StateId, reading: Reading) -> Option<bool> {
        let value = |part: &Formula| part.descend(|| self.value(part, state, reading));
        let enabled = |transition: TransitionId| {
            not(any(self.net.effects(transition).iter().map(|effect| {
                let tokens = self.tokens(state, effect.place);
                let open = tokens == OMEGA && effect.at_least > 0 && reading == Reading::Any;
                (!open).then_some(tokens < effect.at_least)
            })))
        };
        match predicate.node() {
            Node::Constant(value) => Some(*value),
            Node::AtMost(sum, bound) => {
                let (mut finite, mut rises, mut falls) = (0, false, false);
                for &(place, weight) in sum.terms() {
                    match self.tokens(state, place) {
                        OMEGA if weight > 0 => rises = true,
                        OMEGA => falls = true,
                        tokens => finite += i128::from(weight) * i128::from(tokens),
                    }
                }
                let at_zero = finite <= *bound;
                match (rises, falls) {
                    (false, false) => Some(at_zero),
                    (true, true) => None,
                    _ => (reading == Reading::Large || at_zero == falls).then_some(falls),
                }
            }
            Node::Enabled(transitions) => any(transitions.iter().copied().map(enabled)),
            Node::Deadlock if self.is_expanded(state) => {
                let fired = self.successors(state).filter_map(|edge| edge.transition);
                not(any(fired.map(enabled)))
            }
            Node::Deadlock => not(any(self.net.transitions().map(enabled))),
            Node::Not(inner) => not(value(inner)),
            Node::And(parts) => not(any(parts.iter().map(value).map(not))),
            Node::Or(parts) => any(parts.iter().map(value)),
            _ => unreachable!("only valid predicates are evaluated"),
        }
    }
}
