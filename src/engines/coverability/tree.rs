use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::accelerate;
use crate::base::{Meter, Stop};
use crate::graph::{Graph, GraphBuilder, GraphKind, StateId};
use crate::net::{Net, OMEGA};

/// Grows strictly from a marking to any other that covers it.
pub(super) type Weight = u128;

pub(super) fn weight(marking: &[u64]) -> Weight {
    let of_place = |&tokens: &u64| {
        if tokens == OMEGA {
            1 << 95
        } else {
            Weight::from(tokens)
        }
    };
    marking.iter().map(of_place).sum()
}

struct Node {
    weight: Weight,
    hash: u64,
    parent: Option<StateId>,
    /// The nearest ancestor that weighs less.
    lighter: Option<StateId>,
}

/// The markings found so far, each with the one that it was first reached from.
pub(super) struct Tree {
    pub(super) builder: GraphBuilder,
    nodes: Vec<Node>,
    index: HashTable<StateId>,
}

fn hash(marking: &[u64]) -> u64 {
    FixedState::default().hash_one(marking)
}

impl Tree {
    pub(super) fn new(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        let mut tree = Self {
            builder: GraphBuilder::new(net, GraphKind::Coverability),
            nodes: Vec::new(),
            index: HashTable::new(),
        };
        tree.add(net.initial_marking(), None, meter)?;
        Ok(tree)
    }

    pub(super) fn graph(&self) -> &Graph {
        self.builder.graph()
    }

    fn find(&self, marking: &[u64]) -> Option<StateId> {
        let (graph, hash) = (self.graph(), hash(marking));
        let same = |&state: &StateId| {
            let mut places = graph.net().places().zip(marking);
            places.all(|(place, &tokens)| graph.tokens(state, place) == tokens)
        };
        self.index.find(hash, same).copied()
    }

    /// The state of a successor of `parent`, if it has one as it is or once ω is added to it.
    pub(super) fn find_or_accelerate(
        &self,
        marking: &mut [u64],
        parent: StateId,
        meter: &Meter,
    ) -> Result<Option<StateId>, Stop> {
        meter.spend(1 + marking.len() / 8)?;
        if let Some(known) = self.find(marking) {
            return Ok(Some(known));
        }
        let before = weight(marking);
        let (mut now, mut next) = (before, Some(parent));
        while let Some(ancestor) = self.nearest_lighter(next, now) {
            meter.tick()?;
            if accelerate(self.graph(), ancestor, marking) {
                now = weight(marking);
            }
            next = self.nodes[ancestor.index()].parent;
        }
        Ok((now > before).then(|| self.find(marking)).flatten())
    }

    /// The first of `state` and its ancestors that weighs less than `limit`.
    fn nearest_lighter(&self, state: Option<StateId>, limit: Weight) -> Option<StateId> {
        std::iter::successors(state, |it| self.nodes[it.index()].lighter)
            .find(|it| self.nodes[it.index()].weight < limit)
    }

    pub(super) fn add(
        &mut self,
        marking: &[u64],
        parent: Option<StateId>,
        meter: &Meter,
    ) -> Result<StateId, Stop> {
        /// What the index takes for an entry at most, which is while it doubles.
        const ENTRY_BYTES: usize = 18;
        if parent.is_some() {
            meter.count("states", self.nodes.len() as u64 + 1)?;
        }
        let (weight, hash) = (weight(marking), hash(marking));
        let lighter = self.nearest_lighter(parent, weight);
        meter.charge(ENTRY_BYTES)?;
        meter.push(
            &mut self.nodes,
            Node {
                weight,
                hash,
                parent,
                lighter,
            },
        )?;
        let rehash = |state: &StateId| self.nodes[state.index()].hash;
        self.index
            .try_reserve(1, rehash)
            .map_err(|_| Stop::Memory)?;
        let state = self.builder.add_state(marking, meter)?;
        self.index.insert_unique(hash, state, rehash);
        Ok(state)
    }
}
