//! Following paths from decision to decision.

use dashu_ratio::RBig;

use super::{DecisionGraph, Path, TokenTime};
use crate::base::{Lists, Meter, Stop};
use crate::net::Net;
use crate::timed::stepper::Halt;
use crate::{Error, PlaceId, TransitionId};

/// An edge of a timed graph: what starts, and its weight or else its ticks.
pub(super) type Label = (Option<TransitionId>, u64);

/// A timed graph, stored or made on demand, some of whose states become nodes.
pub(super) trait Walk {
    type State: Clone + PartialEq;

    /// Replaces `labels` by those of the edges that leave `state`.
    fn labels(&mut self, state: &Self::State, labels: &mut Vec<Label>);
    /// Whether `state` is sure to have several edges. Every path may end in one with thousands,
    /// which must not be listed each time.
    fn is_known_to_branch(&self, state: &Self::State) -> bool;
    /// Moves along the edge at `position`, which has `label`.
    fn follow(
        &mut self,
        state: &mut Self::State,
        position: usize,
        label: Label,
        meter: &Meter,
    ) -> Result<(), Halt>;
    /// The marked places, in ascending order, with their tokens.
    fn marked(&self, state: &Self::State) -> impl Iterator<Item = (usize, u64)>;
    /// A total order in which the initial state comes first.
    fn precedes(&self, state: &Self::State, other: &Self::State) -> bool;
    /// The state's node, which is the next number if it had none.
    fn make_node(&mut self, state: &Self::State, meter: &Meter) -> Result<usize, Stop>;
    fn node(&self, number: usize) -> Option<Self::State>;
}

pub(super) struct Compressor<'a, W: Walk> {
    pub(super) walk: W,
    /// Where the walk has got to.
    pub(super) state: W::State,
    pub(super) graph: DecisionGraph,
    meter: &'a Meter,
    labels: Vec<Label>,
    ticks: u128,
    firings: Vec<TransitionId>,
    /// By place, along the path so far.
    token_time: Vec<u128>,
    /// The places for which that is not 0.
    timed_places: Vec<u32>,
    marking: Vec<(PlaceId, u64)>,
}

impl<'a, W: Walk> Compressor<'a, W> {
    pub(super) fn new(
        walk: W,
        initial: W::State,
        net: &Net,
        tick: &RBig,
        meter: &'a Meter,
    ) -> Self {
        let graph = DecisionGraph {
            net: net.clone(),
            tick: tick.clone(),
            markings: Lists::default(),
            starts: vec![0],
            paths: Vec::new(),
            firings: Lists::default(),
            token_times: Lists::default(),
        };
        Self {
            walk,
            state: initial,
            graph,
            meter,
            labels: Vec::new(),
            ticks: 0,
            firings: Vec::new(),
            token_time: vec![0; net.place_count()],
            timed_places: Vec::new(),
            marking: Vec::new(),
        }
    }

    pub(super) fn run(&mut self) -> Result<(), Halt> {
        self.walk.make_node(&self.state, self.meter)?;
        let mut choices = Vec::new();
        while let Some(node) = self.walk.node(self.graph.starts.len() - 1) {
            self.marking.clear();
            let marked = self.walk.marked(&node);
            marked.for_each(|(place, tokens)| self.marking.push((PlaceId::new(place), tokens)));
            self.meter.spend(self.marking.len() / 4)?;
            self.graph
                .markings
                .try_push_slice(&self.marking, self.meter)?;
            self.walk.labels(&node, &mut choices);
            let total = choices.iter().map(|&label| u128::from(weight(label))).sum();
            for (position, &label) in choices.iter().enumerate() {
                self.trace_path(&node, position, label)?;
                self.add_path(weight(label), total)?;
            }
            self.meter
                .push(&mut self.graph.starts, self.graph.paths.len())?;
        }
        Ok(())
    }

    /// Walks from `node` along one of its edges to the next node.
    fn trace_path(&mut self, node: &W::State, position: usize, label: Label) -> Result<(), Halt> {
        self.set_out(node, position, label)?;
        // Brent's method finds a cycle without remembering the path.
        let (mut landmark, mut length) = (None, 0u64);
        while let Some(only) = self.only_label() {
            if landmark.as_ref() == Some(&self.state) {
                let first = self.first_on_cycle()?;
                self.set_out(node, position, label)?;
                while let Some(only) = self.only_label().filter(|_| self.state != first) {
                    self.pass(0, only)?;
                }
                break;
            }
            length += 1;
            if length >= 16 && length.is_power_of_two() {
                landmark = Some(self.state.clone());
                self.check_length(length)?;
            }
            self.pass(0, only)?;
        }
        Ok(())
    }

    /// The states of one path count against the limit, or an endless one would escape it.
    fn check_length(&self, length: u64) -> Result<(), Stop> {
        // A cycle is found within four times the states that lead to it and round it.
        match length / 4 > self.meter.state_limit().max(16) {
            true => Err(Stop::States),
            false => Ok(()),
        }
    }

    fn set_out(&mut self, node: &W::State, position: usize, label: Label) -> Result<(), Halt> {
        self.state.clone_from(node);
        self.ticks = 0;
        self.firings.clear();
        for place in self.timed_places.drain(..) {
            self.token_time[place as usize] = 0;
        }
        self.pass(position, label)
    }

    fn only_label(&mut self) -> Option<Label> {
        if self.walk.is_known_to_branch(&self.state) {
            return None;
        }
        self.walk.labels(&self.state, &mut self.labels);
        self.labels
            .first()
            .copied()
            .filter(|_| self.labels.len() == 1)
    }

    /// The same state wherever the cycle was entered.
    fn first_on_cycle(&mut self) -> Result<W::State, Halt> {
        let (entry, mut first) = (self.state.clone(), self.state.clone());
        while let Some(only) = self.only_label() {
            self.meter.spend(4)?;
            self.walk.follow(&mut self.state, 0, only, self.meter)?;
            if self.state == entry {
                break;
            }
            if self.walk.precedes(&self.state, &first) {
                first.clone_from(&self.state);
            }
        }
        Ok(first)
    }

    fn pass(&mut self, position: usize, label: Label) -> Result<(), Halt> {
        self.meter.spend(2)?;
        if let (None, ticks @ 1..) = label {
            self.ticks += u128::from(ticks);
            let (mut overflows, mut marked) = (false, 0);
            self.walk.marked(&self.state).for_each(|(place, tokens)| {
                let sum = &mut self.token_time[place];
                if *sum == 0 {
                    self.timed_places.push(place as u32);
                }
                let (more, wraps) = sum.overflowing_add(u128::from(tokens) * u128::from(ticks));
                (*sum, overflows, marked) = (more, overflows | wraps, marked + 1);
            });
            if overflows {
                let message = "the tokens of a place times their time need more than 128 bits";
                return Err(Error::overflow(message).into());
            }
            self.meter.spend(marked / 4)?;
        }
        self.walk
            .follow(&mut self.state, position, label, self.meter)?;
        Ok(label.0.map_or(Ok(()), |started| {
            self.meter.push(&mut self.firings, started)
        })?)
    }

    fn add_path(&mut self, weight: u64, total: u128) -> Result<(), Stop> {
        let target = self.walk.make_node(&self.state, self.meter)? as u32;
        let (graph, meter) = (&mut self.graph, self.meter);
        let source = graph.starts.len() as u32 - 1;
        meter.push(
            &mut graph.paths,
            Path {
                source,
                target,
                weight,
                total,
                ticks: self.ticks,
            },
        )?;
        graph
            .firings
            .try_push(self.firings.iter().copied(), meter)?;
        self.timed_places.sort_unstable();
        let spent = self.timed_places.iter().map(|&place| TokenTime {
            place: PlaceId::new(place as usize),
            amount: self.token_time[place as usize],
        });
        graph.token_times.try_push(spent, meter)
    }

    /// The starts from the initial state to where the walk has got to.
    pub(super) fn trace(&self) -> Vec<TransitionId> {
        let mut parts = vec![&self.firings[..]];
        let mut node = self.graph.starts.len() as u32 - 1;
        // The first path to a node is the one that found it, and comes from an earlier node.
        let mut found_by = vec![0; node as usize + 1];
        for (index, path) in self
            .graph
            .paths
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, path)| path.target <= node)
        {
            found_by[path.target as usize] = index;
        }
        while node > 0 {
            let index = found_by[node as usize];
            parts.push(&self.graph.firings[index]);
            node = self.graph.paths[index].source;
        }
        parts.reverse();
        parts.concat()
    }
}

fn weight((started, amount): Label) -> u64 {
    if started.is_some() { amount.max(1) } else { 1 }
}
