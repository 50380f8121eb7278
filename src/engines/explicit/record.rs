//! Keeping the graph.

use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::driver::{Exploration, Goal};
use super::search::{Batch, Observer};
use super::{Explorer, Order};
use crate::base::{Budget, Meter, Stop};
use crate::graph::{Graph, GraphBuilder, GraphKind, StateId};
use crate::logic::{Outcome, Summary};
use crate::net::Net;
use crate::{Result, TransitionId};

struct Recording {
    builder: GraphBuilder,
    /// The search's number for each expanded state, when the two orders differ.
    numbers: Vec<u32>,
    marking: Vec<u64>,
}

struct Recorder {
    net: Net,
    /// Whether states are expanded in the order that they are found, so that numbers can stay.
    in_order: bool,
    recording: Mutex<Recording>,
}

impl Recording {
    fn new(net: &Net) -> Self {
        let builder = GraphBuilder::new(net, GraphKind::Reachability);
        Self {
            builder,
            numbers: Vec::new(),
            marking: net.initial_marking().to_vec(),
        }
    }

    fn add_state(&mut self, batch: &Batch, entry: &[u64], meter: &Meter) -> Result<(), Stop> {
        meter.count("states", self.builder.graph().state_count() as u64 + 1)?;
        batch.layout().unpack(entry, &mut self.marking);
        self.builder.add_state(&self.marking, meter).map(drop)
    }
}

impl Recorder {
    fn lock(&self) -> MutexGuard<'_, Recording> {
        self.recording
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Recorder {
    fn observe(&self, batch: &Batch, meter: &Meter) -> Result<ControlFlow<()>, Stop> {
        let mut recording = self.lock();
        let number = |number: u64| u32::try_from(number).map_err(|_| Stop::States);
        for (entry, moves, first) in batch.expansions() {
            if !self.in_order {
                meter.push(&mut recording.numbers, number(batch.number(entry))?)?;
            }
            if !self.in_order || batch.number(entry) == 0 {
                recording.add_state(batch, entry, meter)?;
            }
            for (step, &target) in moves.iter().zip(&batch.targets[first..]) {
                let transition = TransitionId::new(step.transition as usize);
                if self.in_order && target == recording.builder.graph().state_count() as u64 {
                    meter.count("states", target + 1)?;
                    let source = StateId::new(recording.builder.graph().expanded_count());
                    recording.builder.add_successor(source, transition, meter)?;
                }
                let target = number(target)?;
                recording.builder.add_edge(
                    Some(transition),
                    StateId::new(target as usize),
                    meter,
                )?;
            }
            recording.builder.close_state(meter)?;
        }
        Ok(ControlFlow::Continue(()))
    }

    fn restart(&self) {
        *self.lock() = Recording::new(&self.net);
    }
}

/// A graph that is being built.
pub(super) struct GraphExploration {
    exploration: Exploration,
    recorder: Recorder,
}

impl GraphExploration {
    pub(super) fn new(explorer: &Explorer) -> Self {
        Self {
            exploration: Exploration::new(explorer, Goal::Graph),
            recorder: Recorder {
                net: explorer.net.clone(),
                in_order: explorer.threads == 1 && explorer.order == Order::BreadthFirst,
                recording: Mutex::new(Recording::new(&explorer.net)),
            },
        }
    }

    /// Builds until the slice ends, or else hands the graph over.
    pub(super) fn advance(&mut self, meter: &Meter) -> Result<Option<(Graph, Summary)>> {
        let Some(summary) = self.exploration.advance(&self.recorder, meter)? else {
            return Ok(None);
        };
        let net = &self.recorder.net;
        let Recording {
            mut builder,
            numbers,
            ..
        } = std::mem::replace(&mut *self.recorder.lock(), Recording::new(net));
        let unlimited = Meter::unlimited();
        if builder.graph().state_count() == 0 {
            builder.add_state(net.initial_marking(), &unlimited)?;
        }
        if !self.recorder.in_order {
            builder.renumber(&numbers, &unlimited)?;
        }
        let stop = match summary.outcome {
            Outcome::Stopped(stop) => Some(stop),
            _ => None,
        };
        Ok(Some((builder.finish(stop), summary)))
    }
}

impl Explorer {
    /// Keeps every state and edge. The graph is partial unless the summary's outcome is complete.
    ///
    /// States are numbered in the order that they are expanded.
    pub fn graph(&self, budget: &Budget) -> Result<(Graph, Summary)> {
        let (mut building, meter) = (GraphExploration::new(self), Meter::new(budget));
        loop {
            if let Some(built) = building.advance(&meter)? {
                return Ok(built);
            }
        }
    }
}
