//! The approximated unfolding of Baldan, Corradini and König.
//!
//! A step that applies still applies after any other, so the result does not depend on their order.
//! Each round therefore finds the new coverable matches, and then folds for as long as it can or,
//! if it cannot, unfolds them all.

mod concurrency;
mod cover;
mod fold;
mod merge;
mod refine;

use std::ops::ControlFlow;

pub(super) use cover::{Cover, Multiset, includes, multiset};
use foldhash::{HashMap, HashSet};
pub(super) use refine::{Refinement, Witness};

use super::System;
use super::matching::Host;
use super::skeleton::{Few, Skeleton};
use crate::base::{Meter, Stop};
use crate::net::{Net, NetBuilder};
use crate::{PlaceId, Result};

/// The effort that a match is first given. It grows each round, so that none waits forever.
const FIRST_EFFORT: usize = 32;

/// A rule, and the places that its left edges go to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Occurrence {
    pub(super) rule: u32,
    pub(super) inputs: Few,
}

#[derive(Clone, Debug)]
pub(super) struct Transition {
    pub(super) occurrence: Occurrence,
    pub(super) outputs: Few,
}

/// A Petri graph by numbers. The edges of its graph are its places, the oldest first.
#[derive(Clone, Debug)]
pub(super) struct Unfolding {
    pub(super) system: System,
    pub(super) graph: Skeleton,
    pub(super) tokens: Vec<u64>,
    /// By edge of the initial graph, its place.
    pub(super) initial_places: Vec<u32>,
    pub(super) transitions: Vec<Transition>,
    node_depths: Vec<usize>,
    place_depths: Vec<usize>,
    /// By node, a bit for each founder of a [`Refinement`] that it descends from. Nodes merge only
    /// if these agree.
    lineages: Vec<u64>,
}

impl Unfolding {
    /// The initial graph, with a token on each edge.
    pub(super) fn start(system: &System, initial: usize) -> Result<Self> {
        let graph = system.start(initial)?.clone();
        Ok(Self {
            system: system.clone(),
            tokens: vec![1; graph.edges.len()],
            initial_places: (0..graph.edges.len() as u32).collect(),
            transitions: Vec::new(),
            node_depths: vec![0; graph.node_count],
            place_depths: vec![0; graph.edges.len()],
            lineages: vec![0; graph.node_count],
            graph,
        })
    }

    /// Unfolds exactly up to `depth`. More than `most_transitions` count as [`Stop::States`].
    pub(super) fn complete(
        mut self,
        depth: usize,
        most_transitions: usize,
        meter: &Meter,
    ) -> Result<Self> {
        // Coverable matches that have no transition yet.
        let mut pending = Vec::new();
        let mut effort = FIRST_EFFORT;
        loop {
            // Each round's tables are dropped with its account.
            let round = Meter::new(&meter.remaining());
            round.report("transitions", self.transitions.len() as u64);
            round.charge(self.bytes() + size_of_val(&pending[..]))?;
            self.add_new_matches(&mut pending, effort, &round)?;
            if !self.fold_all(&mut pending, depth, &round)? {
                if pending.is_empty() {
                    self.transitions
                        .sort_by_key(|transition| transition.occurrence.rule);
                    return Ok(self);
                }
                if self.transitions.len() + pending.len() > most_transitions {
                    return Err(Stop::States.into());
                }
                pending
                    .drain(..)
                    .try_for_each(|found| self.unfold(found, &round))?;
            }
            meter.count("transitions", self.transitions.len() as u64)?;
            meter.poll()?;
            effort += 4;
        }
    }

    /// Folds for as long as the known matches allow, and tells whether they did.
    fn fold_all(
        &mut self,
        pending: &mut Vec<Occurrence>,
        depth: usize,
        meter: &Meter,
    ) -> Result<bool, Stop> {
        let places = self.tokens.len();
        loop {
            let merges = fold::folds(self, pending, depth, meter)?;
            if merges.is_empty() {
                return Ok(self.tokens.len() < places);
            }
            merge::merge(self, pending, &merges, meter)?;
            meter.free(merges);
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.transitions[..])
            + size_of_val(&self.graph.edges[..])
            + 16 * self.tokens.len()
    }

    /// By occurrence, the position of its transition.
    pub(super) fn index(&self) -> HashMap<Occurrence, u32> {
        let occurrences = self
            .transitions
            .iter()
            .map(|transition| transition.occurrence.clone());
        occurrences.zip(0..).collect()
    }

    /// Adds coverable matches that are neither pending nor have a transition, if there are any.
    fn add_new_matches(
        &self,
        pending: &mut Vec<Occurrence>,
        effort: usize,
        meter: &Meter,
    ) -> Result<()> {
        let mut cover = Cover::new(self, meter)?;
        let occurrences = self
            .transitions
            .iter()
            .map(|transition| &transition.occurrence)
            .chain(&*pending);
        let known: HashSet<(u32, &[u32])> = occurrences
            .map(|known| (known.rule, &known.inputs[..]))
            .collect();
        let host = Host::new(&self.graph);
        let mut open = Vec::new();
        for (rule, number) in self.system.rules().iter().zip(0..) {
            let _ = host.visit_matches(&rule.needs, meter, &cover.concurrency, |found| {
                if !known.contains(&(number, found.edges)) {
                    meter.push(
                        &mut open,
                        Occurrence {
                            rule: number,
                            inputs: found.edges.into(),
                        },
                    )?;
                }
                Ok(ControlFlow::Continue(()))
            })?;
        }
        meter.charge(open.len() * size_of::<Multiset>())?;
        let targets: Vec<Multiset> = open.iter().map(|found| multiset(&found.inputs)).collect();
        let covered = cover.some_of(&targets, effort, usize::MAX)?;
        meter.reserve(pending, covered.len())?;
        pending.extend(covered.into_iter().map(|position| open[position].clone()));
        Ok(())
    }

    fn unfold(&mut self, occurrence: Occurrence, meter: &Meter) -> Result<(), Stop> {
        let rule = &self.system.rules()[occurrence.rule as usize];
        meter.spend(1 + rule.makes.edges.len())?;
        let mut images = vec![0; rule.left().nodes().len()];
        let mut depth = 0;
        for (edge, &place) in rule.left().edges().zip(&occurrence.inputs) {
            depth = depth.max(self.place_depths[place as usize] + 1);
            for (node, &image) in edge.nodes().zip(&self.graph.edges[place as usize].nodes) {
                images[node] = image;
            }
        }
        let lineage = (images.iter()).fold(0, |all, &node| all | self.lineages[node as usize]);
        let images = self.graph.add_fresh_nodes(&images, &rule.makes);
        self.node_depths.resize(self.graph.node_count, depth);
        self.lineages.resize(self.graph.node_count, lineage);
        let mut outputs = Few::new();
        for edge in &rule.makes.edges {
            outputs.push(u32::try_from(self.tokens.len()).map_err(|_| Stop::Memory)?);
            meter.push(&mut self.graph.edges, edge.mapped(&images))?;
            meter.push(&mut self.tokens, 0)?;
            meter.push(&mut self.place_depths, depth)?;
        }
        meter.push(
            &mut self.transitions,
            Transition {
                occurrence,
                outputs,
            },
        )
    }

    /// The net, in which a place is called after its label and a transition after its rule.
    pub(super) fn net(&self) -> Result<Net> {
        let mut builder = NetBuilder::new();
        builder.name(self.system.name());
        for (place, (edge, &tokens)) in self.graph.edges.iter().zip(&self.tokens).enumerate() {
            let label = &self.system.labels()[edge.label as usize];
            builder.place(&format!("{label}_{place}"), tokens);
        }
        // The numbers go on from the places', since a rule may be called like a label.
        for (
            number,
            Transition {
                occurrence,
                outputs,
            },
        ) in (self.tokens.len()..).zip(&self.transitions)
        {
            let rule = self.system.rules()[occurrence.rule as usize].name();
            let transition = builder.transition(&format!("{rule}_{number}"));
            for &place in &occurrence.inputs {
                builder.input(PlaceId::new(place as usize), transition, 1);
            }
            for &place in outputs {
                builder.output(transition, PlaceId::new(place as usize), 1);
            }
        }
        builder.build()
    }
}
