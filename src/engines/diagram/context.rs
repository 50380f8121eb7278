//! What a node has to be closed under, given the values above it.
//!
//! A transition that only tests its top levels belongs lower down, wherever those tests have been
//! passed. Saturating there, and not at its top, spares a round through all the levels between for
//! each firing. This is Molnár and Majzik's conditional locality.

use std::ops::Range;

use foldhash::HashMap;

use super::forest::{Forest, Outcome};
use super::relation::{Branch, Moves, Relation};
use crate::base::Stop;

/// The transitions that touch nothing above a level, and the rests of some that tested above it.
/// Where there are no such rests, the context's number is the level.
pub(super) type Context = u32;
const UNKNOWN: Context = u32::MAX;
/// Results are not shared between contexts, and tests can be combined in exponentially many ways.
/// So a level gets only about this many.
const MOST_CONTEXTS: u32 = 256;

#[derive(Clone)]
struct Entry {
    /// The branches that are fired at this level.
    fired: Range<usize>,
    /// The branches whose rests are handed down.
    tests: Range<usize>,
    zones: Range<usize>,
}

pub(super) struct Contexts {
    entries: Vec<Entry>,
    branches: Vec<Branch>,
    /// The first of a run of values that pass the same tests, and the context below them.
    zones: Vec<(u32, Context)>,
    known: HashMap<(u32, Vec<Relation>), Context>,
    /// By level, how many more it may get before new contexts above it stop handing down.
    room: Vec<u32>,
}

impl Contexts {
    pub(super) fn new(moves: &Moves, forest: &mut Forest) -> Outcome<Self> {
        let levels = moves.by_top.len();
        let mut contexts = Self {
            entries: Vec::new(),
            branches: Vec::new(),
            zones: Vec::new(),
            known: HashMap::default(),
            room: forest.meter.filled(levels, MOST_CONTEXTS)?,
        };
        for level in 0..levels as u32 {
            contexts.add(level, &[], moves, forest)?;
        }
        Ok(contexts)
    }

    /// The positions in [`Self::branches`] of those that the context fires, which are sorted.
    #[inline]
    pub(super) fn fired(&self, context: Context) -> Range<usize> {
        self.entries[context as usize].fired.clone()
    }

    #[inline]
    pub(super) fn branches(&self) -> &[Branch] {
        &self.branches
    }

    /// The context of the child at `value`, for a node of `level`.
    #[inline]
    pub(super) fn below(
        &mut self,
        context: Context,
        level: u32,
        value: u32,
        moves: &Moves,
        forest: &mut Forest,
    ) -> Outcome<Context> {
        let zones = self.entries[context as usize].zones.clone();
        if zones.is_empty() {
            return Ok(level - 1);
        }
        let zone = zones.start + self.zones[zones].partition_point(|zone| zone.0 <= value) - 1;
        if self.zones[zone].1 == UNKNOWN {
            self.zones[zone].1 = self.find_below(context, level, value, moves, forest)?;
        }
        Ok(self.zones[zone].1)
    }

    #[cold]
    fn find_below(
        &mut self,
        context: Context,
        level: u32,
        value: u32,
        moves: &Moves,
        forest: &mut Forest,
    ) -> Outcome<Context> {
        let tests = &self.branches[self.entries[context as usize].tests.clone()];
        forest.spend(8 + tests.len() / 4)?;
        let passed = tests.iter().filter(|test| test.step.allows(value));
        let mut rests: Vec<Relation> = passed.map(|test| test.next).collect();
        if rests.is_empty() {
            return Ok(level - 1);
        }
        rests.sort_unstable();
        rests.dedup();
        let key = (level - 1, rests);
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        forest.meter.charge(96 + size_of_val(&key.1[..]))?;
        let added = self.add(key.0, &key.1, moves, forest)?;
        let room = &mut self.room[key.0 as usize];
        *room = room.saturating_sub(1);
        self.known.insert(key, added);
        Ok(added)
    }

    fn add(
        &mut self,
        level: u32,
        rests: &[Relation],
        moves: &Moves,
        forest: &mut Forest,
    ) -> Outcome<Context> {
        let mut all = moves.by_top[level as usize].to_vec();
        for &rest in rests {
            all.extend(moves.relations.branches(rest, level));
        }
        forest.spend(8 + 2 * all.len())?;
        all.sort();
        all.dedup();
        let hands_down = level > 0 && self.room[level as usize - 1] > 0;
        let (tests, fired): (Vec<Branch>, Vec<Branch>) =
            (all.into_iter()).partition(|branch| hands_down && !branch.step.changes());
        let borders = tests.iter().flat_map(|test| test.step.borders());
        let mut borders: Vec<u32> = borders.collect();
        borders.sort_unstable();
        borders.dedup();
        let zones: Vec<_> = borders.into_iter().map(|first| (first, UNKNOWN)).collect();
        let entry = Entry {
            fired: append(&mut self.branches, &fired, forest)?,
            tests: append(&mut self.branches, &tests, forest)?,
            zones: append(&mut self.zones, &zones, forest)?,
        };
        let context = Context::try_from(self.entries.len() + 1).map_err(|_| Stop::Memory)? - 1;
        forest.meter.push(&mut self.entries, entry)?;
        Ok(context)
    }
}

fn append<T: Copy>(items: &mut Vec<T>, more: &[T], forest: &Forest) -> Outcome<Range<usize>> {
    forest.meter.reserve(items, more.len())?;
    items.extend_from_slice(more);
    Ok(items.len() - more.len()..items.len())
}
