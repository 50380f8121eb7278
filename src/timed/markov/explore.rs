//! Building a net's Markov chain, breadth first.

use super::classes::{Class, Classes};
use super::endless;
use crate::base::{Lists, Meter, Table};
use crate::logic::Formula;
use crate::net::Net;
use crate::solve::chain::{Chain, Edge};
use crate::timed::graph::{BATCH_WORDS, with_stepper};
use crate::timed::growth::describe_state;
use crate::timed::stepper::{Halt, Step, Stepper};
use crate::{Error, ErrorKind, Result, TransitionId};

/// The chain is first asked whether it is endless at this size, and then at each fourfold.
const FIRST_CHECK: usize = 256;

/// One state of the net at a time. Moving to another costs what the two have marked.
pub(super) struct Cursor {
    /// The tokens of each place, and then the values of the variables.
    pub(super) state: Vec<u64>,
    pub(super) marked: Vec<(usize, u64)>,
}

impl Cursor {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            state: vec![0; net.place_count() + net.initial_values().len()],
            marked: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn read(&mut self, stepper: &impl Stepper, words: &[u64]) {
        self.marked
            .drain(..)
            .for_each(|(place, _)| self.state[place] = 0);
        self.marked.extend(stepper.marked(words));
        self.marked
            .iter()
            .for_each(|&(place, tokens)| self.state[place] = tokens);
        let values = self.state[stepper.model().net.place_count()..].iter_mut();
        values
            .zip(stepper.values(words))
            .for_each(|(slot, value)| *slot = value.cast_unsigned());
    }
}

/// Puts a cursor at the state of a node.
type ReadNode = dyn Fn(usize, &mut Cursor);

/// A chain whose nodes are the states of a net.
pub(super) struct Explored {
    pub(super) chain: Chain,
    pub(super) classes: Vec<Class>,
    /// The nodes that satisfy the goal. Their edges are left out.
    pub(super) goals: Vec<u32>,
    /// By node, the one from which it was found.
    parents: Vec<u32>,
    pub(super) read: Box<ReadNode>,
    bytes: u64,
}

impl Explored {
    pub(super) fn new(net: &Net, goal: Option<&Formula>, meter: &Meter) -> Result<Self> {
        let explored = with_stepper(
            net,
            true,
            &meter.remaining(),
            |layout, meter| search(layout, net, goal, meter),
            |sparse, meter| search(sparse, net, goal, meter),
        )?;
        meter.adopt(explored.bytes)?;
        Ok(explored)
    }

    pub(super) fn trace_to(&self, node: u32) -> Vec<TransitionId> {
        trace(&self.chain, &self.classes, &self.parents, node)
    }
}

/// The ancestors of `node`, the nearest first, each with the transition that leads on.
fn way_back(
    chain: &Chain,
    classes: &[Class],
    parents: &[u32],
    node: u32,
) -> impl Iterator<Item = (u32, TransitionId)> {
    let nodes = std::iter::successors(Some(node), |&node| Some(parents[node as usize]));
    nodes.take_while(|&node| node > 0).map_while(|node| {
        let parent = parents[node as usize];
        let edge = chain.edges[parent as usize]
            .iter()
            .find(|edge| edge.target == node)?;
        Some((parent, classes[edge.class as usize].transition))
    })
}

fn trace(chain: &Chain, classes: &[Class], parents: &[u32], node: u32) -> Vec<TransitionId> {
    let mut steps = Vec::from_iter(way_back(chain, classes, parents, node).map(|step| step.1));
    steps.reverse();
    steps
}

struct Search<'a, S> {
    stepper: S,
    net: &'a Net,
    goal: Option<&'a Formula>,
    meter: &'a Meter,
    table: Table<u64>,
    classes: Classes<'a>,
    chain: Chain,
    goals: Vec<u32>,
    parents: Vec<u32>,
    cursor: Cursor,
}

/// The successors of some consecutive states, which are looked up together.
#[derive(Default)]
struct Batch {
    /// All of one length, as nothing is in progress.
    states: Vec<u64>,
    hashes: Vec<u32>,
    classes: Vec<u32>,
    degrees: Vec<usize>,
    steps: Vec<Step>,
    values: Vec<i64>,
}

fn search(
    mut stepper: impl Stepper,
    net: &Net,
    goal: Option<&Formula>,
    meter: &Meter,
) -> Result<Explored, Halt> {
    let (classes, initial) = (Classes::new(net, meter)?, stepper.initial(meter)?);
    let mut search = Search {
        stepper,
        net,
        goal,
        meter,
        table: Table::of_states(),
        classes,
        chain: Chain::default(),
        goals: Vec::new(),
        parents: vec![0],
        cursor: Cursor::new(net),
    };
    search.table.insert(&initial, meter)?;
    search.run(initial.len()).map_err(|halt| match halt {
        Halt::Failed(error) => search.explained(error).into(),
        narrow => narrow,
    })?;
    let Search {
        stepper,
        table,
        classes,
        mut chain,
        goals,
        parents,
        ..
    } = search;
    let records: Lists<u64> = table.into_records(meter);
    chain.rates = classes.rates;
    Ok(Explored {
        chain,
        classes: classes.list,
        goals,
        parents,
        read: Box::new(move |node: usize, cursor: &mut Cursor| {
            cursor.read(&stepper, &records[node])
        }),
        bytes: meter.memory_used(),
    })
}

impl<S: Stepper> Search<'_, S> {
    /// The state whose successors are made next.
    fn current(&self) -> usize {
        self.chain.is_instant.len()
    }

    fn run(&mut self, width: usize) -> Result<(), Halt> {
        let (mut batch, mut next_check, meter) = (Batch::default(), FIRST_CHECK, self.meter);
        while self.current() < self.table.len() {
            while self.current() < self.table.len() && batch.states.len() < BATCH_WORDS {
                self.expand(&mut batch)?;
            }
            meter.spend(batch.states.len() / 4)?;
            self.table.warm(&batch.hashes);
            let mut successors = batch
                .states
                .chunks_exact(width)
                .zip(batch.hashes.drain(..).zip(batch.classes.drain(..)));
            for degree in batch.degrees.drain(..) {
                let source = self.chain.edges.len() as u32;
                meter.charge(size_of::<usize>())?;
                self.chain.edges.push_with(|edges| {
                    meter.reserve(edges, degree)?;
                    for (state, (hash, class)) in successors.by_ref().take(degree) {
                        let (target, is_new) = self.table.insert_uniform(state, hash, meter)?;
                        if is_new {
                            meter.push(&mut self.parents, source)?;
                        }
                        edges.push(Edge { target, class });
                    }
                    Ok::<(), crate::base::Stop>(())
                })?;
            }
            drop(successors);
            batch.states.clear();
            // A goal may yet cut the growth off.
            if self.table.len() >= next_check && self.goal.is_none() {
                next_check = 4 * self.table.len();
                self.refuse_endless()?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, batch: &mut Batch) -> Result<(), Halt> {
        let (node, first, meter) = (self.current() as u32, batch.classes.len(), self.meter);
        let state = self.table.get(node);
        if self.classes.need_marking || self.goal.is_some() {
            self.cursor.read(&self.stepper, state);
        }
        meter.spend(1 + self.goal.map_or(0, Formula::size))?;
        batch.steps.clear();
        match self.goal {
            Some(goal) if goal.holds(self.net, &self.cursor.state) => {
                meter.push(&mut self.goals, node)?
            }
            _ => self.stepper.add_steps(state, &mut batch.steps),
        }
        let (marking, mut is_instant) = (&self.cursor.state[..self.net.place_count()], false);
        for is_tie in [false, true] {
            for &step in &batch.steps {
                let Step::Start(rank) = step else { continue };
                let transition = self.stepper.model().rules[rank].id;
                is_instant = self.classes.is_immediate(transition);
                let class = match is_tie {
                    false => self.classes.of(transition, marking, meter)?,
                    true => Some(self.classes.of_tie(transition, meter)?),
                };
                let Some(class) = class else { continue };
                let start = batch.states.len();
                meter.reserve(&mut batch.states, state.len())?;
                self.stepper
                    .successor(state, step, &mut batch.states, &mut batch.values, meter)?;
                batch.hashes.push(Table::hash(&batch.states[start..]));
                batch.classes.push(class);
            }
            if !is_instant || batch.classes.len() > first {
                break;
            }
        }
        batch.degrees.push(batch.classes.len() - first);
        Ok(meter.push(&mut self.chain.is_instant, is_instant)?)
    }

    fn state(&self, node: u32) -> Cursor {
        let mut cursor = Cursor::new(self.net);
        cursor.read(&self.stepper, self.table.get(node));
        cursor
    }

    fn refuse_endless(&self) -> Result<()> {
        let (last, classes) = (self.table.len() as u32 - 1, &self.classes.list);
        let ancestors = way_back(&self.chain, classes, &self.parents, last);
        let ancestors = ancestors.map(|(node, transition)| (self.state(node).state, transition));
        endless::prove(self.net, &self.state(last).state, ancestors, self.meter)?
            .map_or(Ok(()), Err)
    }

    /// Adds to a stop what was growing, and to a fault in the net the way to it.
    fn explained(&self, error: Error) -> Error {
        if let ErrorKind::Stopped(_) = error.kind() {
            let last = self.state(self.table.len() as u32 - 1);
            let values = self.net.values_of(&last.state);
            return match describe_state(self.net, last.marked.iter().copied(), values) {
                Some(hint) => error.with_advice(&hint),
                None => error,
            };
        }
        // An endless chain has no one state that is at fault.
        if error.kind() == ErrorKind::Unsupported {
            return error;
        }
        error.with_trace(trace(
            &self.chain,
            &self.classes.list,
            &self.parents,
            self.current() as u32,
        ))
    }
}
