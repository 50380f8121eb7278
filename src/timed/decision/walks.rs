//! The two sources of a decision graph: a stored timed graph, and the net itself.

use foldhash::HashSet;

use super::DecisionGraph;
use super::compress::{Compressor, Label, Walk};
use crate::base::{Meter, Stop, Table};
use crate::graph::{Graph, StateId};
use crate::timed::graph::label;
use crate::timed::growth::describe;
use crate::timed::stepper::{Halt, Step, Stepper};
use crate::{Error, ErrorKind, Fraction, Result};

const NO_NODE: u32 = u32::MAX;
/// A state with more edges than this is remembered, since listing them costs more than finding it.
const WIDE: usize = 64;

pub(super) fn build_from(graph: &Graph, meter: &Meter) -> Result<DecisionGraph> {
    let Some(details) = graph.timed_details() else {
        return Err(Error::invalid(
            "a decision graph is made from a timed graph",
        ));
    };
    if !graph.is_complete() {
        return Err(Error::invalid(
            "the timed graph is partial, so it has no decision graph",
        ));
    }
    let numbers = meter.filled(graph.state_count(), NO_NODE)?;
    let walk = Stored {
        graph,
        amounts: &details.amounts,
        numbers,
        nodes: Vec::new(),
    };
    let mut compressor =
        Compressor::new(walk, graph.initial(), graph.net(), &details.tick.0, meter);
    compressor.run().map_err(Halt::into_error)?;
    Ok(compressor.graph)
}

struct Stored<'a> {
    graph: &'a Graph,
    amounts: &'a [u64],
    /// By state.
    numbers: Vec<u32>,
    nodes: Vec<StateId>,
}

impl Walk for Stored<'_> {
    type State = StateId;

    fn labels(&mut self, state: &StateId, labels: &mut Vec<Label>) {
        labels.clear();
        labels.extend(
            self.graph
                .successors(*state)
                .map(|edge| (edge.transition, self.amounts[edge.index])),
        );
    }

    fn follow(
        &mut self,
        state: &mut StateId,
        position: usize,
        _: Label,
        _: &Meter,
    ) -> Result<(), Halt> {
        *state = self.graph.targets(*state)[position];
        Ok(())
    }

    fn is_known_to_branch(&self, state: &StateId) -> bool {
        self.graph.targets(*state).len() > 1
    }

    fn marked(&self, state: &StateId) -> impl Iterator<Item = (usize, u64)> {
        self.graph.marked(*state)
    }

    fn precedes(&self, state: &StateId, other: &StateId) -> bool {
        state < other
    }

    fn make_node(&mut self, state: &StateId, meter: &Meter) -> Result<usize, Stop> {
        let number = &mut self.numbers[state.index()];
        if *number == NO_NODE {
            *number = self.nodes.len() as u32;
            meter.push(&mut self.nodes, *state)?;
            meter.report("decisions", self.nodes.len() as u64);
        }
        Ok(*number as usize)
    }

    fn node(&self, number: usize) -> Option<StateId> {
        self.nodes.get(number).copied()
    }
}

pub(in crate::timed) fn build_directly(
    mut stepper: impl Stepper,
    meter: &Meter,
) -> Result<DecisionGraph, Halt> {
    let initial = stepper.initial(meter)?;
    let (net, tick) = (stepper.model().net.clone(), stepper.model().tick.clone());
    let walk = Direct {
        stepper,
        nodes: Table::of_states(),
        wide: HashSet::default(),
        steps: Vec::new(),
        next: Vec::new(),
        values: Vec::new(),
    };
    let mut compressor = Compressor::new(walk, initial, &net, &tick, meter);
    let error = match compressor.run() {
        Ok(()) => return Ok(compressor.graph),
        Err(Halt::Failed(error)) => error,
        Err(narrow) => return Err(narrow),
    };
    let ErrorKind::Stopped(_) = error.kind() else {
        return Err(error.with_trace(compressor.trace()).into());
    };
    let (last, stepper) = (&compressor.state, &compressor.walk.stepper);
    let firings = stepper
        .firings(last)
        .map(|firings| (stepper.model().rules[firings.rank].id, firings.count));
    let (marked, values) = (stepper.marked(last), Vec::from_iter(stepper.values(last)));
    let hint = describe(&net, marked, &values, firings, Some(&Fraction(tick)));
    Err(Error::new(
        error.kind(),
        format!("{error}; {}", hint.unwrap_or_default()),
    )
    .into())
}

struct Direct<S> {
    stepper: S,
    nodes: Table<u64>,
    wide: HashSet<Vec<u64>>,
    steps: Vec<Step>,
    next: Vec<u64>,
    values: Vec<i64>,
}

impl<S: Stepper> Walk for Direct<S> {
    type State = Vec<u64>;

    fn labels(&mut self, state: &Vec<u64>, labels: &mut Vec<Label>) {
        self.steps.clear();
        self.stepper.add_steps(state, &mut self.steps);
        if self.steps.len() > WIDE {
            self.wide.insert(state.clone());
        }
        labels.clear();
        labels.extend(
            self.steps
                .iter()
                .map(|&step| label(self.stepper.model(), step)),
        );
    }

    fn follow(
        &mut self,
        state: &mut Vec<u64>,
        _: usize,
        label: Label,
        meter: &Meter,
    ) -> Result<(), Halt> {
        let step = match label {
            (Some(started), _) => Step::Start(self.stepper.model().ranks[started.index()]),
            (None, ticks) => Step::Wait(ticks),
        };
        self.next.clear();
        self.stepper
            .successor(state, step, &mut self.next, &mut self.values, meter)?;
        std::mem::swap(state, &mut self.next);
        Ok(())
    }

    fn is_known_to_branch(&self, state: &Vec<u64>) -> bool {
        self.wide.contains(state)
    }

    fn marked(&self, state: &Vec<u64>) -> impl Iterator<Item = (usize, u64)> {
        self.stepper.marked(state)
    }

    fn precedes(&self, state: &Vec<u64>, other: &Vec<u64>) -> bool {
        let initial = self.nodes.get(0);
        (state != initial, state) < (other != initial, other)
    }

    fn make_node(&mut self, state: &Vec<u64>, meter: &Meter) -> Result<usize, Stop> {
        Ok(self.nodes.insert(state, meter)?.0 as usize)
    }

    fn node(&self, number: usize) -> Option<Vec<u64>> {
        (number < self.nodes.len()).then(|| self.nodes.get(number as u32).to_vec())
    }
}
