//! The markings found so far, each with the one that it was first reached from.

use super::marking::{Entry, accelerate, fire};
use crate::base::{Marked, Markings, Meter, Stop};
use crate::net::{Net, OMEGA, Triggers};
use crate::{Result, TransitionId};

/// Grows strictly from a marking to any other that covers it.
pub(super) type Weight = u128;

pub(super) fn weight(marking: &[Entry]) -> Weight {
    let of_place = |&(_, tokens): &Entry| match tokens {
        OMEGA => 1 << 95,
        _ => Weight::from(tokens),
    };
    marking.iter().map(of_place).sum()
}

struct Node {
    weight: Weight,
    parent: Option<u32>,
    /// The nearest ancestor that weighs less.
    lighter: Option<u32>,
}

pub(super) struct Tree {
    net: Net,
    triggers: Triggers,
    markings: Markings,
    nodes: Vec<Node>,
    /// The state that is being expanded, and its marking, also with an entry for every place.
    current: u32,
    marking: Vec<Entry>,
    tokens: Vec<u64>,
    /// The last marking that [`Self::fire`] made, and at first the initial one.
    pub(super) next: Vec<Entry>,
}

/// What firing a transition comes to.
pub(super) enum Successor {
    Disabled,
    Known(u32),
    /// It is in [`Tree::next`].
    New,
}

impl Tree {
    pub(super) fn new(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        let initial = net.initial_marking().iter().copied().enumerate();
        let mut tree = Self {
            net: net.clone(),
            triggers: Triggers::new(net, meter)?,
            markings: Markings::of_states(net.place_count()),
            nodes: Vec::new(),
            current: 0,
            marking: Vec::new(),
            tokens: meter.filled(net.place_count(), 0)?,
            next: initial.filter(|&(_, tokens)| tokens > 0).collect(),
        };
        tree.keep_next(meter)?;
        Ok(tree)
    }

    pub(super) fn len(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(super) fn marked(&self, state: u32) -> Marked<'_> {
        self.markings.marked(state)
    }

    /// Makes `state` the one that is being expanded, and lists the transitions that it may enable.
    pub(super) fn go_to(
        &mut self,
        state: u32,
        candidates: &mut Vec<TransitionId>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        for (place, _) in self.marking.drain(..) {
            self.tokens[place] = 0;
        }
        self.current = state;
        self.marking.extend(self.markings.marked(state));
        for &(place, tokens) in &self.marking {
            self.tokens[place] = tokens;
        }
        let marked = self.marking.iter().map(|&(place, _)| place);
        self.triggers.candidates(marked, candidates);
        meter.spend(1 + self.marking.len() / 4 + candidates.len())
    }

    /// Fires a transition. A successor that is not known as it is gets ω where it gains on an
    /// ancestor.
    pub(super) fn fire(&mut self, transition: TransitionId, meter: &Meter) -> Result<Successor> {
        if !self.net.allows(transition, &self.tokens) {
            return Ok(Successor::Disabled);
        }
        fire(&self.net, transition, &self.marking, &mut self.next)?;
        meter.spend(1 + self.next.len() / 4)?;
        if let Some(known) = self.markings.find_marked(&self.next) {
            return Ok(Successor::Known(known));
        }
        let before = weight(&self.next);
        let (mut now, mut next) = (before, Some(self.current));
        while let Some(ancestor) = self.nearest_lighter(next, now) {
            meter.tick()?;
            if accelerate(self.markings.marked(ancestor), &mut self.next) {
                now = weight(&self.next);
            }
            next = self.nodes[ancestor as usize].parent;
        }
        let known = (now > before).then(|| self.markings.find_marked(&self.next));
        Ok(known.flatten().map_or(Successor::New, Successor::Known))
    }

    /// The first of `state` and its ancestors that weighs less than `limit`.
    fn nearest_lighter(&self, state: Option<u32>, limit: Weight) -> Option<u32> {
        std::iter::successors(state, |&state| self.nodes[state as usize].lighter)
            .find(|&state| self.nodes[state as usize].weight < limit)
    }

    /// Makes a state of [`Self::next`], which is new.
    pub(super) fn keep_next(&mut self, meter: &Meter) -> Result<u32, Stop> {
        let (state, _) = self.markings.insert_marked(&self.next, meter)?;
        let (weight, parent) = (weight(&self.next), (state > 0).then_some(self.current));
        let node = Node {
            weight,
            parent,
            lighter: self.nearest_lighter(parent, weight),
        };
        meter.push(&mut self.nodes, node)?;
        Ok(state)
    }
}
