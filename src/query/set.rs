//! Sets of values, and the account of their memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Value;
use super::value::Type;
use crate::base::{Budget, Meter, Stop};
use crate::graph::StateId;
use crate::{Error, PlaceId, Result, TransitionId};

/// Distinct values of one type, in ascending order. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Set(Arc<Elements>);

#[derive(Debug)]
enum Elements {
    /// Consecutive numbers or ids, so that the set of all states takes no room.
    Range {
        of: Type,
        first: i64,
        len: usize,
    },
    Listed {
        list: List,
        depth: u8,
    },
}

impl Set {
    /// Bounds the recursion that compares, prints and drops sets of sets.
    const MAX_DEPTH: u8 = 4;

    pub(super) fn range(of: Type, first: i64, len: usize) -> Self {
        Self(Arc::new(Elements::Range { of, first, len }))
    }

    /// A set of the net's own nodes, which is too small to count against a budget.
    pub(super) fn constant(elements: Vec<Value>) -> Result<Value> {
        Heap::default().set(elements, &Meter::new(&Budget::new()))
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        match &*self.0 {
            Elements::Range { len, .. } => *len,
            Elements::Listed { list, .. } => list.values.len(),
        }
    }

    /// Whether there is no element.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `position` in ascending order.
    #[inline]
    pub fn get(&self, position: usize) -> Option<Value> {
        match *self.0 {
            Elements::Listed { ref list, .. } => list.values.get(position).cloned(),
            Elements::Range { len, .. } if position >= len => None,
            Elements::Range { of, first, .. } => Some(match of {
                Type::State => Value::State(StateId::new(position)),
                Type::Edge => Value::Edge(position),
                Type::Place => Value::Place(PlaceId::new(position)),
                Type::Transition => Value::Transition(TransitionId::new(position)),
                _ => Value::Integer(first + position as i64),
            }),
        }
    }

    /// The elements in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Value> + '_ {
        (0..).map_while(|position| self.get(position))
    }

    /// Whether `value` is an element.
    pub fn contains(&self, value: &Value) -> bool {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if self.get(middle).as_ref() < Some(value) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        self.get(low).as_ref() == Some(value)
    }

    /// Refuses `value` unless it is of the elements' type.
    pub(super) fn admits(&self, value: &Value) -> Result<()> {
        match self.get(0).map(|first| first.type_of()) {
            Some(held) if held != value.type_of() => Err(Error::invalid(format!(
                "{} cannot be in one set with {held}",
                value.type_of()
            ))),
            _ => Ok(()),
        }
    }

    fn depth(&self) -> u8 {
        match *self.0 {
            Elements::Range { .. } => 1,
            Elements::Listed { depth, .. } => depth,
        }
    }
}

/// The bytes in the sets of one session. Sets outlive calls, so a call's meter cannot count them.
#[derive(Clone, Debug, Default)]
pub(super) struct Heap(Arc<AtomicUsize>);

impl Heap {
    pub(super) fn list(&self) -> List {
        List {
            values: Vec::new(),
            heap: self.clone(),
        }
    }

    pub(super) fn set(
        &self,
        values: impl IntoIterator<Item = Value>,
        meter: &Meter,
    ) -> Result<Value> {
        let mut list = self.list();
        for value in values {
            list.push(value, meter)?;
        }
        list.into_set()
    }
}

/// The elements of a set as they are gathered.
#[derive(Debug)]
pub(super) struct List {
    values: Vec<Value>,
    heap: Heap,
}

impl List {
    pub(super) fn push(&mut self, value: Value, meter: &Meter) -> Result<(), Stop> {
        meter.tick()?;
        if self.values.len() == self.values.capacity() {
            let more = (self.values.len() / 2).max(4);
            let bytes = more * size_of::<Value>();
            let within =
                (self.heap.0.load(Ordering::Relaxed) + bytes) as u64 <= meter.memory_left();
            if !within || self.values.try_reserve_exact(more).is_err() {
                return Err(Stop::Memory);
            }
            self.heap.0.fetch_add(bytes, Ordering::Relaxed);
        }
        self.values.push(value);
        Ok(())
    }

    pub(super) fn into_set(mut self) -> Result<Value> {
        self.values.sort_unstable();
        self.values.dedup();
        let inner_depth = |value: &Value| match value {
            Value::Set(set) => set.depth(),
            _ => 0,
        };
        let depth = 1 + self.values.iter().map(inner_depth).max().unwrap_or(0);
        if depth > Set::MAX_DEPTH {
            let message = format!("sets are nested more than {} deep", Set::MAX_DEPTH);
            return Err(Error::too_large(message));
        }
        // Sorting puts two different types at the two ends.
        let last = self.values.last().cloned();
        let set = Set(Arc::new(Elements::Listed { list: self, depth }));
        last.map_or(Ok(()), |last| set.admits(&last))?;
        Ok(Value::Set(set))
    }
}

impl Drop for List {
    fn drop(&mut self) {
        let bytes = self.values.capacity() * size_of::<Value>();
        self.heap.0.fetch_sub(bytes, Ordering::Relaxed);
    }
}
