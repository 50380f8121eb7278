//! Decision diagrams for a model that only says which slots each group reads and writes.
//!
//! Saturation learns the relations as it goes: it projects a set on the slots that a group reads,
//! and asks the model about each combination of values that is new.

mod figures;
mod images;
mod questions;
mod saturate;

use foldhash::HashMap;

pub(crate) use questions::LearnedDiagram;

use super::forest::{EMPTY, FULL, Forest, Halt, Outcome, Set};
use super::order;
use crate::base::{Lists, Meter};
use crate::engines::hosted::Subject;
use crate::net::next_state::{self, Dependencies};
use crate::net::{Net, NetBuilder};
use crate::{Error, PlaceId, Result};

/// What an event has to do with the slot at one level.
#[derive(Clone, Copy)]
struct Column {
    level: u32,
    reads: bool,
    writes: bool,
}

/// What is known of an event, which is a group or a label. Each is kept among the forest's pins.
#[derive(Clone, Copy)]
enum Lore {
    /// The values read that the model has been asked about.
    Asked,
    /// For each column in turn the value read and the one written, as far as it has them.
    Relation,
    /// The values read for which the model failed.
    Faulty,
}

/// A model's states and steps on one forest. An edge holds a value's number at its level.
struct Learner<'a> {
    subject: Subject<'a>,
    forest: Forest,
    initial: Vec<u64>,
    /// The slots from level 1 up, and each slot's level.
    order: Vec<usize>,
    levels: Vec<u32>,
    /// By level the values in order of arrival, and their numbers.
    values: Vec<Vec<u64>>,
    numbers: HashMap<(u32, u64), u32>,
    /// For the groups and then the labels, from the top down.
    columns: Lists<Column>,
    /// By level, the groups that touch nothing higher.
    by_top: Lists<usize>,
    /// A breach of the contract, which ends the run.
    failure: Option<Error>,
}

/// A net whose arcs are the dependencies, for the code that orders places.
fn sketch(slots: usize, known: &Dependencies) -> Result<Net> {
    let mut builder = NetBuilder::new();
    (0..slots).for_each(|slot| _ = builder.place(&slot.to_string(), 0));
    for (group, (reads, writes)) in known.reads.iter().zip(known.writes.iter()).enumerate() {
        let transition = builder.transition(&group.to_string());
        reads
            .iter()
            .for_each(|&slot| _ = builder.read(PlaceId::new(slot), transition, 1));
        writes
            .iter()
            .for_each(|&slot| _ = builder.output(transition, PlaceId::new(slot), 1));
    }
    builder.build()
}

impl<'a> Learner<'a> {
    fn new(subject: &Subject<'a>, meter: &Meter) -> Result<Self> {
        let model = subject.model();
        let (initial, known) = (
            next_state::initial_state(model)?,
            Dependencies::new(model, meter)?,
        );
        if initial.is_empty() {
            return Err(Error::unsupported(
                "a decision diagram needs at least one slot",
            ));
        }
        let order = order::quick(&sketch(initial.len(), &known)?, meter)?;
        let order: Vec<usize> = order.iter().map(|place| place.index()).collect();
        let mut levels = vec![0; order.len()];
        (1..)
            .zip(&order)
            .for_each(|(level, &slot)| levels[slot] = level);
        let columns_of = |(reads, writes): (&[usize], &[usize])| {
            let mut columns: Vec<Column> = (reads.iter().chain(writes))
                .map(|slot| Column {
                    level: levels[*slot],
                    reads: reads.binary_search(slot).is_ok(),
                    writes: writes.binary_search(slot).is_ok(),
                })
                .collect();
            columns.sort_unstable_by_key(|column| std::cmp::Reverse(column.level));
            columns.dedup_by_key(|column| column.level);
            columns
        };
        let labels = known.label_reads.iter().map(|reads| (reads, &[][..]));
        let events = known.reads.iter().zip(known.writes.iter()).chain(labels);
        let columns: Lists<Column> = events.map(columns_of).collect();
        let top = |group: usize| {
            columns[group]
                .first()
                .map_or(1, |column| column.level as usize)
        };
        let mut forest = Forest::new(0, meter).map_err(Self::explain)?;
        forest.pinned = meter.filled(3 * columns.len(), EMPTY)?;
        Ok(Self {
            by_top: Lists::grouped(
                order.len() + 1,
                (0..known.reads.len()).map(|group| (top(group), group)),
            ),
            values: vec![Vec::new(); order.len() + 1],
            numbers: HashMap::default(),
            subject: subject.clone(),
            failure: None,
            forest,
            initial,
            order,
            levels,
            columns,
        })
    }

    fn explain(halt: Halt) -> Error {
        match halt {
            Halt::Stopped(stop) => stop.into(),
            _ => Error::internal("a diagram was left unfinished"),
        }
    }

    fn top(&self) -> u32 {
        self.order.len() as u32
    }

    fn lore(&mut self, event: usize, which: Lore) -> &mut Set {
        &mut self.forest.pinned[3 * event + which as usize]
    }

    /// The number of a value at a level.
    fn number(&mut self, level: u32, value: u64) -> Outcome<u32> {
        if let Some(&known) = self.numbers.get(&(level, value)) {
            return Ok(known);
        }
        let values = &mut self.values[level as usize];
        self.forest.meter.charge(48)?;
        self.forest.meter.push(values, value)?;
        self.numbers.insert((level, value), values.len() as u32 - 1);
        Ok(values.len() as u32 - 1)
    }

    /// The set of one tuple, given from the top down.
    fn tuple(&mut self, numbers: &[u32]) -> Outcome {
        let start = self.forest.stack.len();
        numbers.iter().rev().try_fold(FULL, |child, &number| {
            self.forest.push_edge(number, child);
            self.forest.finish(start)
        })
    }

    fn singleton(&mut self, state: &[u64]) -> Outcome {
        let numbers = (1..=self.top())
            .rev()
            .map(|level| self.number(level, state[self.order[level as usize - 1]]));
        let numbers = numbers.collect::<Outcome<Vec<u32>>>()?;
        self.tuple(&numbers)
    }

    /// One state of a set that is not empty.
    fn pick(&self, mut set: Set) -> Vec<u64> {
        let mut state = self.initial.clone();
        for (values, &slot) in self.values[1..].iter().zip(&self.order).rev() {
            let edge = self.forest.edge(set, 0);
            (state[slot], set) = (values[edge.tokens as usize], edge.child);
        }
        state
    }
}
