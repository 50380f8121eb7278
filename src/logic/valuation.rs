//! The value of a predicate in one state or in up to 64 at once, however they are kept.

use super::{Formula, Node, Sum};
use crate::net::{Model, Net};
use crate::{Error, PlaceId, Result, TransitionId};

/// What the atoms of a formula ask of a state.
pub(crate) trait Valuation {
    fn tokens(&mut self, place: PlaceId) -> i128;
    /// The value at this position among those of the variables.
    fn value(&mut self, slot: usize) -> i64;
    /// Whether one of `transitions`, which are sorted, is enabled.
    fn enables(&mut self, transitions: &[TransitionId]) -> bool;
    fn is_dead(&mut self) -> bool;
}

/// The same for up to 64 states, with a bit for each. An answer holds those of the states `among`
/// that satisfy the atom.
pub(crate) trait Valuations {
    fn at_most(&mut self, sum: &Sum, bound: i128, among: u64) -> u64;
    fn enabling(&mut self, transitions: &[TransitionId], among: u64) -> u64;
    fn dead(&mut self, among: u64) -> u64;
}

impl<V: Valuation> Valuations for V {
    #[inline]
    fn at_most(&mut self, sum: &Sum, bound: i128, _: u64) -> u64 {
        (sum.value_in(self) <= bound).into()
    }

    fn enabling(&mut self, transitions: &[TransitionId], _: u64) -> u64 {
        self.enables(transitions).into()
    }

    fn dead(&mut self, _: u64) -> u64 {
        self.is_dead().into()
    }
}

impl Sum {
    #[inline]
    pub(crate) fn value_in(&self, state: &mut impl Valuation) -> i128 {
        let mut total = 0;
        for &(place, weight) in self.terms() {
            total += i128::from(weight) * state.tokens(place);
        }
        for &(slot, weight) in self.variable_terms() {
            total += i128::from(weight) * i128::from(state.value(slot));
        }
        total
    }

    /// [`Self::value_in`] a state of a host's model, for a sum over its [`Net::stand_in`].
    #[cfg(feature = "cluster")]
    pub(crate) fn value_in_model(&self, model: &dyn Model, state: &[u64]) -> Result<i128> {
        HostState::ask(model, state, |asked| self.value_in(asked))
    }
}

impl Formula {
    /// The value of a formula that is known to be valid and not temporal.
    pub(crate) fn holds_in(&self, state: &mut impl Valuation) -> bool {
        self.satisfying(1, state) == 1
    }

    /// Those of the states `among`, which are not none, in which such a formula holds. An operand
    /// is asked only about the states that those before it left open.
    pub(crate) fn satisfying(&self, among: u64, states: &mut impl Valuations) -> u64 {
        self.descend(|| match self.node() {
            Node::Constant(value) => among * u64::from(*value),
            Node::AtMost(sum, bound) => states.at_most(sum, *bound, among),
            Node::Enabled(transitions) => states.enabling(transitions, among),
            Node::Deadlock => states.dead(among),
            Node::Not(inner) => among & !inner.satisfying(among, states),
            node @ (Node::And(parts) | Node::Or(parts)) => {
                let flip = if let Node::Or(_) = node { u64::MAX } else { 0 };
                let mut open = among;
                for part in parts.iter() {
                    open &= part.satisfying(open, states) ^ flip;
                    if open == 0 {
                        break;
                    }
                }
                among & (open ^ flip)
            }
            _ => unreachable!("only valid predicates are evaluated"),
        })
    }

    /// [`Self::holds_in`] a marking, followed by the values of any variables.
    pub(crate) fn holds(&self, net: &Net, state: &[u64]) -> bool {
        self.holds_in(&mut NetState { net, state })
    }

    /// [`Self::holds_in`] a state of a host's model, for a formula over its [`Net::stand_in`].
    pub(crate) fn holds_in_model(&self, model: &dyn Model, state: &[u64]) -> Result<bool> {
        HostState::ask(model, state, |asked| self.holds_in(asked))
    }

    /// The state is the initial one.
    pub(crate) fn initial(net: &Net) -> Self {
        let places = net.places().zip(net.initial_marking());
        let tokens = places.map(|(place, tokens)| Sum::of([place]).equals(tokens.cast_signed()));
        let values = net.initial_values().iter().enumerate();
        Self::all(tokens.chain(values.map(|(slot, &value)| Sum::variable(slot).equals(value))))
    }
}

struct NetState<'a> {
    net: &'a Net,
    state: &'a [u64],
}

impl Valuation for NetState<'_> {
    #[inline]
    fn tokens(&mut self, place: PlaceId) -> i128 {
        self.state[place.index()].into()
    }

    fn value(&mut self, slot: usize) -> i64 {
        self.net.values_of(self.state)[slot]
    }

    fn enables(&mut self, transitions: &[TransitionId]) -> bool {
        (transitions.iter()).any(|&transition| self.net.enables(transition, self.state))
    }

    fn is_dead(&mut self) -> bool {
        !(self.net.transitions()).any(|transition| self.net.enables(transition, self.state))
    }
}

struct HostState<'a> {
    model: &'a dyn Model,
    state: &'a [u64],
    /// What the first call that failed gave.
    failure: Option<Error>,
}

impl<'a> HostState<'a> {
    fn ask<T>(
        model: &'a dyn Model,
        state: &'a [u64],
        question: impl FnOnce(&mut Self) -> T,
    ) -> Result<T> {
        let mut asked = Self {
            model,
            state,
            failure: None,
        };
        let answer = question(&mut asked);
        asked.failure.map_or(Ok(answer), Err)
    }

    fn noting(&mut self, outcome: Result<bool>) -> bool {
        outcome.unwrap_or_else(|error| {
            self.failure.get_or_insert(error);
            false
        })
    }

    fn has_step(&mut self, group: usize) -> bool {
        self.noting(crate::net::next_state::has_step(
            self.model, group, self.state,
        ))
    }
}

impl Valuation for HostState<'_> {
    fn tokens(&mut self, place: PlaceId) -> i128 {
        match place.index().checked_sub(self.state.len()) {
            Some(label) => self.noting(self.model.label(label, self.state)).into(),
            None => self.state[place.index()].cast_signed().into(),
        }
    }

    fn value(&mut self, _: usize) -> i64 {
        unreachable!("a stand-in has no variables")
    }

    fn enables(&mut self, groups: &[TransitionId]) -> bool {
        groups.iter().any(|group| self.has_step(group.index()))
    }

    fn is_dead(&mut self) -> bool {
        !(0..self.model.group_count()).any(|group| self.has_step(group))
    }
}
