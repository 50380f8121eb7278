//! The graph as running queries see it.

use foldhash::HashMap;

use super::Value;
use super::operator::Operator;
use super::set::Heap;
use super::value::Type;
use crate::base::{Meter, Stop};
use crate::graph::{Components, Graph, StateId};
use crate::logic::Formula;
use crate::{Error, Result};

/// What a session keeps from one query to the next, so that a loop can ask for it cheaply.
#[derive(Debug, Default)]
pub(super) struct Memory {
    heap: Heap,
    components: Option<Components>,
    depths: Option<Vec<u32>>,
    sets: HashMap<Kept, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kept {
    Deadlocks,
    Components,
    Component(usize),
    Terminal,
    Home,
}

pub(super) struct Context<'a> {
    pub(super) graph: &'a Graph,
    pub(super) meter: &'a Meter,
    memory: &'a mut Memory,
    scratch: Vec<StateId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

const UNREACHED: u32 = u32::MAX;

impl<'a> Context<'a> {
    pub(super) fn new(graph: &'a Graph, memory: &'a mut Memory, meter: &'a Meter) -> Self {
        Self {
            graph,
            meter,
            memory,
            scratch: Vec::new(),
        }
    }

    pub(super) fn heap(&self) -> &Heap {
        &self.memory.heap
    }

    pub(super) fn set(&self, values: impl IntoIterator<Item = Value>) -> Result<Value> {
        self.heap().set(values, self.meter)
    }

    pub(super) fn states(&self, states: impl IntoIterator<Item = StateId>) -> Result<Value> {
        self.set(states.into_iter().map(Value::State))
    }

    /// The far end of each edge that leaves or enters a state.
    pub(super) fn neighbours(&self, state: StateId, direction: Direction) -> Result<&'a [StateId]> {
        if direction == Direction::Forward {
            return Ok(self.graph.targets(state));
        }
        self.graph.index_predecessors(self.meter)?;
        Ok(self.graph.sources(state))
    }

    pub(super) fn count_neighbours(
        &mut self,
        state: StateId,
        direction: Direction,
    ) -> Result<Value> {
        let ends = self.neighbours(state, direction)?;
        // Ends that fall on different bits differ, which spares most states the sorting.
        let mut bits = [0u64; 16];
        let mut repeated = 0;
        for end in ends {
            let (word, bit) = (&mut bits[end.index() / 64 % 16], 1 << (end.index() % 64));
            repeated |= *word & bit;
            *word |= bit;
        }
        if repeated == 0 {
            return Ok(Value::count(ends.len()));
        }
        self.meter.spend(ends.len())?;
        ends.clone_into(&mut self.scratch);
        self.scratch.sort_unstable();
        self.scratch.dedup();
        Ok(Value::count(self.scratch.len()))
    }

    /// The fewest edges between `root` and each state.
    fn distances(&self, root: StateId, direction: Direction) -> Result<Vec<u32>> {
        let meter = self.meter;
        let mut distances = meter.filled(self.graph.state_count(), UNREACHED)?;
        let (mut queue, mut done) = (meter.filled(1, root)?, 0);
        distances[root.index()] = 0;
        meter.spend(distances.len() / 16)?;
        while let Some(&state) = queue.get(done) {
            done += 1;
            for &next in self.neighbours(state, direction)? {
                meter.tick()?;
                if distances[next.index()] == UNREACHED {
                    distances[next.index()] = distances[state.index()] + 1;
                    meter.push(&mut queue, next)?;
                }
            }
        }
        meter.free(queue);
        Ok(distances)
    }

    pub(super) fn closure(&self, root: StateId, direction: Direction) -> Result<Value> {
        let distances = self.distances(root, direction)?;
        let set = self.states(
            self.graph
                .states()
                .filter(|state| distances[state.index()] != UNREACHED),
        );
        self.meter.free(distances);
        set
    }

    pub(super) fn distance(&self, from: StateId, to: StateId) -> Result<Value> {
        let distances = self.distances(from, Direction::Forward)?;
        let distance = edges_or_omega(distances[to.index()]);
        self.meter.free(distances);
        Ok(distance)
    }

    pub(super) fn depth(&mut self, state: StateId) -> Result<Value> {
        let depths = match self.memory.depths.take() {
            Some(depths) => depths,
            None => self.distances(self.graph.initial(), Direction::Forward)?,
        };
        Ok(edges_or_omega(
            self.memory.depths.insert(depths)[state.index()],
        ))
    }

    pub(super) fn components(&mut self) -> Result<&Components> {
        Ok(match &mut self.memory.components {
            Some(components) => components,
            empty => empty.insert(self.graph.find_components(self.meter)?),
        })
    }

    pub(super) fn kept(&mut self, which: Kept) -> Result<Value> {
        if let Some(set) = self.memory.sets.get(&which) {
            return Ok(set.clone());
        }
        let (heap, meter) = (self.heap().clone(), self.meter);
        let members = |components: &Components, number| {
            heap.set(
                components.states(number).iter().copied().map(Value::State),
                meter,
            )
        };
        let set = match which {
            Kept::Deadlocks => self.states(self.graph.deadlocks())?,
            Kept::Component(number) => members(self.components()?, number)?,
            Kept::Home => {
                let components = self.components()?;
                let terminal: Vec<usize> = components.terminal().take(2).collect();
                match terminal[..] {
                    [only] => members(components, only)?,
                    _ => self.set([])?,
                }
            }
            Kept::Components | Kept::Terminal => {
                let (components, mut sets) = (self.components()?, heap.list());
                let mut add =
                    |number| Ok::<_, Error>(sets.push(members(components, number)?, meter)?);
                match which {
                    Kept::Terminal => components.terminal().try_for_each(&mut add)?,
                    _ => (0..components.count()).try_for_each(&mut add)?,
                }
                sets.into_set()?
            }
        };
        self.memory.sets.try_reserve(1).map_err(|_| Stop::Memory)?;
        self.memory.sets.insert(which, set.clone());
        Ok(set)
    }

    pub(super) fn satisfying(&self, formula: &Formula) -> Result<Value> {
        self.states(self.graph.satisfying(formula, &self.meter.remaining())?)
    }

    /// `name[index]`, which spells a name as it does in a `.pn` file.
    pub(super) fn indexed(&self, name: &str, index: i64) -> Result<Value> {
        let (net, name) = (self.graph.net(), format!("{name}{index}"));
        (net.find_place(&name).map(Value::Place))
            .or_else(|| net.find_transition(&name).map(Value::Transition))
            .ok_or_else(|| Error::invalid(format!("the net has no place or transition `{name}`")))
    }

    /// The value in `state` of the net's variable at `position`.
    pub(super) fn variable(&self, position: usize, index: i64, state: StateId) -> Result<Value> {
        let variable = &self.graph.net().variables()[position];
        let slot = usize::try_from(index)
            .ok()
            .and_then(|index| variable.slots().nth(index));
        let slot = slot.ok_or_else(|| Error::invalid(format!("index {index} is out of range")))?;
        let value = self
            .graph
            .values(state)
            .get(slot)
            .copied()
            .map(Value::Integer);
        value.ok_or_else(|| Error::invalid("this graph was built without the net's variables"))
    }

    /// `node(state)`: the tokens in places, or whether one of some transitions is enabled.
    #[inline]
    pub(super) fn apply(&self, node: &Value, state: StateId) -> Result<Value> {
        match node {
            Value::Place(place) => Ok(Value::tokens(self.graph.tokens(state, *place))),
            Value::Transition(transition) => {
                Ok(Value::Truth(self.graph.enables(state, &[*transition])))
            }
            Value::Set(set) => self.apply_all(set, state),
            other => Err(not_applicable(other.type_of())),
        }
    }

    fn apply_all(&self, nodes: &super::Set, state: StateId) -> Result<Value> {
        self.meter.spend(nodes.len())?;
        let mut total = Value::Integer(0);
        for node in nodes.iter() {
            total = match self.apply(&node, state)? {
                Value::Truth(true) => return Ok(Value::Truth(true)),
                disabled @ Value::Truth(false) => disabled,
                tokens => Operator::Plus.apply(&total, &tokens, self.heap(), self.meter)?,
            };
        }
        Ok(total)
    }
}

fn edges_or_omega(distance: u32) -> Value {
    if distance == UNREACHED {
        Value::Omega
    } else {
        Value::Integer(distance.into())
    }
}

#[cold]
pub(super) fn not_applicable(found: Type) -> Error {
    Error::invalid(format!(
        "{found} cannot be applied to a state; places, transitions and sets of them can"
    ))
}
