//! What a net's transitions ask of a state, in parts that each read few slots.

use foldhash::HashMap;

use crate::PlaceId;
use crate::base::expr::{Footprint, Guard};
use crate::net::{Effect, Net};

#[derive(Clone, Debug)]
pub(super) enum Condition {
    /// The place holds at least, and at most, so many tokens.
    Tokens(PlaceId, u64, u64),
    Values(Guard),
}

impl Condition {
    pub(super) fn text(&self, net: &Net) -> String {
        match *self {
            Self::Tokens(place, least, u64::MAX) => format!("{} >= {least}", net.place_name(place)),
            Self::Tokens(place, least, most) => {
                format!("{least} <= {} <= {most}", net.place_name(place))
            }
            Self::Values(ref guard) => net.interpretation().variables.guard_text(guard),
        }
    }

    /// A guard with a fault counts as true, so that a search tries the step and meets the fault.
    pub(super) fn holds(&self, net: &Net, state: &[u64]) -> bool {
        match self {
            Self::Tokens(place, least, most) => (least..=most).contains(&&state[place.index()]),
            Self::Values(guard) => {
                let variables = &net.interpretation().variables;
                variables.evaluate(guard, net.values_of(state)) != Ok(0)
            }
        }
    }

    pub(super) fn reads(&self, net: &Net) -> Vec<usize> {
        match self {
            Self::Tokens(place, ..) => vec![place.index()],
            Self::Values(guard) => {
                let mut footprint = Footprint::default();
                (net.interpretation().variables).note_reads(guard, &mut footprint);
                let slots = Footprint::slots(footprint.reads).into_iter();
                slots.map(|slot| net.place_count() + slot).collect()
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Conditions {
    /// No two are equal.
    pub(super) all: Vec<Condition>,
    pub(super) by_transition: Vec<Vec<usize>>,
}

impl Conditions {
    pub(super) fn new(net: &Net) -> Self {
        let (mut all, mut known, parts) = (Vec::new(), HashMap::default(), net.interpretation());
        let mut number = |condition: Condition| {
            let key = (
                matches!(condition, Condition::Values(_)),
                condition.text(net),
            );
            *known.entry(key).or_insert_with(|| {
                all.push(condition);
                all.len() - 1
            })
        };
        let by_transition = net.transitions().map(|transition| {
            let tests = net
                .effects(transition)
                .iter()
                .filter(|effect| effect.is_test());
            let guard = parts.guards.get(&transition).into_iter();
            let conjuncts = guard.flat_map(|guard| parts.variables.conjuncts(guard));
            let mut numbers: Vec<usize> = tests
                .map(|test| Condition::Tokens(test.place, test.at_least, test.at_most))
                .chain(conjuncts.map(Condition::Values))
                .map(&mut number)
                .collect();
            numbers.sort_unstable();
            numbers.dedup();
            numbers
        });
        let by_transition = by_transition.collect();
        Self { all, by_transition }
    }
}

impl Effect {
    /// Whether some counts of tokens disable the transition.
    pub(crate) fn is_test(&self) -> bool {
        self.at_least > 0 || self.at_most < u64::MAX
    }
}
