//! What properties need a reduction to keep, and their wording for the smaller net.

use super::draft::tests;
use super::steps::Steps;
use crate::logic::{Formula, Ltl, Modality, Node, Property, Question, Sum};
use crate::net::Net;
use crate::{PlaceId, TransitionId};

/// Formulas may always name this many transitions, counting repeats, and still be reworded.
const MOST_NAMED: usize = 10_000;

/// Beyond the reachable values of the visible places, which are always kept.
#[derive(Default)]
pub(super) struct Needs {
    pub(super) visible: Vec<bool>,
    /// Which values of the visible places a dead marking can have.
    pub(super) deadlocks: bool,
    /// Whether all transitions are live, or all can fire.
    pub(super) transitions: bool,
    /// In which orders the visible places change, on runs that are as long as they can be.
    pub(super) runs: bool,
    /// Which choices are open when, up to steps that change nothing visible.
    pub(super) branching: bool,
    /// Every single step.
    pub(super) steps: bool,
    /// Every place, with no formula to reword.
    pub(super) places: bool,
}

impl Needs {
    pub(super) fn of(net: &Net, properties: &[Property]) -> Self {
        let mut needs = Self {
            visible: vec![false; net.place_count()],
            ..Self::default()
        };
        let mut named = Vec::new();
        for property in properties {
            match property.question() {
                Question::Holds(formula) => match property.as_reachability(net) {
                    Some(search) if only_seeks_deadlock(&search.goal, true) => {
                        search.goal.for_each_node(&mut |node| match node {
                            Node::Deadlock => needs.deadlocks = true,
                            _ => needs.note(node, &mut named),
                        });
                    }
                    _ if formula.as_constant().is_some() => {}
                    search => {
                        needs.branching |= search.is_none();
                        formula.for_each_node(&mut |node| needs.note(node, &mut named));
                    }
                },
                // With deadlocks, the rules keep each run up to steps that change nothing visible.
                Question::Ltl(formula) => {
                    (needs.deadlocks, needs.runs) = (true, true);
                    formula
                        .0
                        .for_each_node(&mut |node| needs.note(node, &mut named));
                }
                Question::Bound(sum) => needs.see(sum),
                Question::Live => needs.transitions = true,
                Question::QuasiLive => (needs.transitions, needs.steps) = (true, true),
                Question::OneSafe | Question::StablePlace | Question::Reversible => {
                    (needs.places, needs.steps) = (true, true)
                }
                Question::Faulty(_) => {}
            }
        }
        // Saying with tokens when each is enabled would make the formulas larger than the net.
        needs.steps |= named.len() > MOST_NAMED.max(net.transition_count());
        // Where steps are kept so are transitions, and their places need not be watched.
        for transition in named.into_iter().filter(|_| !needs.steps) {
            let tested = net
                .effects(transition)
                .iter()
                .filter(|effect| tests(effect));
            tested.for_each(|effect| needs.visible[effect.place.index()] = true);
        }
        needs.branching |= needs.steps;
        needs.deadlocks |= needs.branching || needs.transitions;
        if needs.places {
            needs.visible.fill(true);
        }
        needs
    }

    /// Whether all that counts is which markings are reachable, and which of them are dead.
    pub(super) fn is_about_markings(&self) -> bool {
        !(self.runs || self.branching || self.transitions)
    }

    fn note(&mut self, node: &Node, named: &mut Vec<TransitionId>) {
        match node {
            Node::AtMost(sum, _) => self.see(sum),
            Node::Enabled(transitions) => named.extend(transitions),
            Node::Deadlock | Node::Next(..) | Node::Linear(Modality::Next, _) | Node::Fires(_) => {
                self.steps = true
            }
            Node::Constant(_)
            | Node::Not(_)
            | Node::And(_)
            | Node::Or(_)
            | Node::Finally(..)
            | Node::Globally(..)
            | Node::Until(..)
            | Node::Linear(..)
            | Node::TooLarge => {}
        }
    }

    fn see(&mut self, sum: &Sum) {
        sum.terms()
            .iter()
            .for_each(|(place, _)| self.visible[place.index()] = true);
    }
}

/// Whether no part of the predicate needs a marking not to be dead for the `wanted` value.
fn only_seeks_deadlock(predicate: &Formula, wanted: bool) -> bool {
    predicate.descend(|| match predicate.node() {
        Node::Deadlock => wanted,
        Node::Not(inner) => only_seeks_deadlock(inner, !wanted),
        node => node
            .children()
            .all(|part| only_seeks_deadlock(part, wanted)),
    })
}

pub(super) struct Outcome {
    pub(super) net: Net,
    pub(super) needs: Needs,
    pub(super) is_never_dead: bool,
    pub(super) steps: Steps,
    /// For each visible place of the given net: its tokens, as those of a place plus a constant.
    pub(super) places: Vec<(Option<PlaceId>, i128)>,
    /// Where steps are kept: for each given transition that can fire, one that is enabled with it.
    pub(super) transitions: Vec<Option<TransitionId>>,
    pub(super) has_dead_transition: bool,
}

impl Outcome {
    /// The property for the smaller net, and what to add to its value if it is a bound.
    pub(super) fn translate(&self, net: &Net, property: &Property) -> (Property, i128) {
        let constant = |value| Question::Holds(Formula::constant(value));
        let (question, offset) = match property.question() {
            Question::Holds(formula) => (Question::Holds(self.formula(net, formula)), 0),
            Question::Ltl(formula) => (Question::Ltl(Ltl(self.formula(net, &formula.0))), 0),
            Question::Bound(sum) => {
                let (sum, offset) = self.sum(sum);
                (Question::Bound(sum), offset)
            }
            Question::Live | Question::QuasiLive if self.has_dead_transition => {
                (constant(false), 0)
            }
            same @ (Question::Live
            | Question::QuasiLive
            | Question::OneSafe
            | Question::StablePlace
            | Question::Reversible
            | Question::Faulty(_)) => (same.clone(), 0),
        };
        (Property::new(property.name(), question), offset)
    }

    fn formula(&self, net: &Net, formula: &Formula) -> Formula {
        formula.substitute(&mut |part| match part.node() {
            Node::AtMost(sum, bound) => {
                let (sum, offset) = self.sum(sum);
                Some(sum.at_most_wide(bound - offset))
            }
            Node::Enabled(named) if self.needs.steps => {
                let left = named.iter().filter_map(|one| self.transitions[one.index()]);
                Some(Formula::some_enabled(left))
            }
            Node::Deadlock if self.is_never_dead => Some(Formula::constant(false)),
            Node::Enabled(named) => {
                Some(self.formula(net, &Formula::enabling(net, named.iter().copied())))
            }
            _ => None,
        })
    }

    fn sum(&self, sum: &Sum) -> (Sum, i128) {
        let terms = || {
            sum.terms()
                .iter()
                .map(|&(place, weight)| (self.places[place.index()], weight))
        };
        let kept = terms().filter_map(|((place, _), weight)| Some((place?, weight)));
        let offset = terms().map(|((_, constant), weight)| constant * i128::from(weight));
        (Sum::new(kept), offset.sum())
    }
}
