//! Counts the markings that a set stands for, within bounds on their places.

use std::cmp::Reverse;

use dashu_int::UBig;
use foldhash::HashMap;

use super::equations::{Bound, Ways};
use crate::base::Meter;
use crate::engines::diagram::forest::{Edge, Outcome, Set};
use crate::engines::diagram::layers::Layers;
use crate::engines::diagram::layout::Layout;
use crate::engines::diagram::space::Space;
use crate::net::Lists;

/// How many times each value of a level counts, in order. A value that is absent does not count.
type Table = Vec<(u32, UBig)>;
/// Nodes of one level, each with the weight of the paths that have come to it.
type Front = Vec<(usize, UBig)>;

/// The tests that a path has yet to pass, as the first one's level and table, and the later ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Rest {
    level: u32,
    table: usize,
    later: Option<usize>,
}

pub(super) struct Tally<'a> {
    layers: Layers<'a>,
    layout: &'a Layout,
    ways: &'a Ways<'a>,
    meter: &'a Meter,
    /// By level, all its values, and whether any counts more than once.
    tables: Vec<(Table, bool)>,
    /// By node, the weight of the paths below it and of those above it.
    below: Vec<UBig>,
    above: Vec<UBig>,
    /// By node. It is all zeros between uses.
    sums: Vec<UBig>,
    /// About how many edges have been followed.
    pub(super) work: u64,
}

impl<'a> Tally<'a> {
    /// The set is not empty.
    pub(super) fn new(
        space: &'a Space,
        set: Set,
        ways: &'a Ways<'a>,
        meter: &'a Meter,
    ) -> Outcome<Self> {
        let layers = space.layers(set)?;
        let zeros = || meter.filled(layers.node_count(), UBig::ZERO);
        let (mut below, mut above, sums) = (zeros()?, zeros()?, zeros()?);
        let mut tally = Self {
            layers,
            layout: &space.layout,
            ways,
            meter,
            tables: vec![Default::default()],
            below: Vec::new(),
            above: Vec::new(),
            sums,
            work: 0,
        };
        (below[tally.layers.span(0).start], above[0]) = (UBig::ONE, UBig::ONE);
        for level in 1..=space.top() {
            let table = tally.whole_table(level)?;
            let is_weighted = table.iter().any(|entry| !entry.1.is_one());
            tally.tables.push((table, is_weighted));
            for node in tally.layers.span(level) {
                let mut sum = UBig::ZERO;
                tally.follow(node, tally.weights(level), |child, times| {
                    add(&mut sum, &below[child], times)
                })?;
                // With many places the counts are long, and take more room than the diagram.
                meter.charge(size_of_val(sum.as_words()))?;
                meter.spend(sum.as_words().len())?;
                below[node] = sum;
            }
        }
        for level in (1..=space.top()).rev() {
            for node in tally.layers.span(level) {
                let own = above[node].clone();
                meter.charge(size_of_val(own.as_words()))?;
                meter.spend(own.as_words().len())?;
                tally.follow(node, tally.weights(level), |child, times| {
                    add(&mut above[child], &own, times)
                })?;
            }
        }
        Ok(Self {
            below,
            above,
            ..tally
        })
    }

    pub(super) fn layers(&self) -> &Layers<'a> {
        &self.layers
    }

    pub(super) fn total(&self) -> UBig {
        self.below[0].clone()
    }

    fn weights(&self, level: u32) -> Option<&Table> {
        let (table, is_weighted) = &self.tables[level as usize];
        is_weighted.then_some(table)
    }

    fn whole_table(&self, level: u32) -> Outcome<Table> {
        let (values, places) = (self.layers.values(level)?, self.layout.places(level));
        self.meter.charge(values.len() * size_of::<(u32, UBig)>())?;
        let ways = |place, tokens: &[u32]| {
            self.ways
                .within(place, &[], tokens.iter().copied(), self.meter)
        };
        if let &[place] = places {
            let counts = ways(place, &values)?;
            return Ok(values.into_iter().zip(counts).collect());
        }
        let each = places.iter().map(|&place| ways(place, &[0, 1]));
        let each = each.collect::<Result<Vec<_>, _>>()?;
        let all_empty = each
            .iter()
            .fold(UBig::ONE, |product, ways| product * &ways[0]);
        let count = |value: u32| match value.checked_sub(1).map(|index| &each[index as usize]) {
            Some(ways) => &all_empty / &ways[0] * &ways[1],
            None => all_empty.clone(),
        };
        Ok(values
            .into_iter()
            .map(|value| (value, count(value)))
            .collect())
    }

    /// The level's table within bounds on its leaves, which are sorted by owner and then by leaf.
    fn table(&self, level: u32, bounds: &[Bound]) -> Outcome<Table> {
        let owner = |bound: &Bound| self.ways.equations.owner(bound.0);
        let mut whole = &self.tables[level as usize].0[..];
        let mut table: Option<Table> = None;
        for bounds in bounds.chunk_by(|one, other| owner(one) == owner(other)) {
            let place = owner(&bounds[0]);
            let ways = |bounds, table: &[(u32, UBig)]| {
                let tokens = table.iter().map(|entry| self.layout.tokens(place, entry.0));
                self.ways.within(place, bounds, tokens, self.meter)
            };
            if self.layout.is_shared(level) && ways(bounds, &[(0, UBig::ONE)])?[0].is_zero() {
                let value = self.layout.value_of(place);
                let found = whole.binary_search_by_key(&value, |entry| entry.0);
                whole = found.map_or(&[][..], |index| &whole[index..=index]);
            }
            let table = table.get_or_insert_with(|| whole.to_vec());
            self.meter.spend(table.len())?;
            let (free, bound) = (ways(&[], table)?, ways(bounds, table)?);
            for ((entry, free), bound) in table.iter_mut().zip(free).zip(bound) {
                entry.1 = &entry.1 / free * bound;
            }
            table.retain(|entry| !entry.1.is_zero());
        }
        Ok(table.unwrap_or_default())
    }

    /// Visits the child of each edge that counts, with how many times. Without a table all count once.
    #[inline]
    fn follow(
        &self,
        node: usize,
        table: Option<&Table>,
        mut visit: impl FnMut(usize, &UBig),
    ) -> Outcome<usize> {
        let (mut edges, mut steps): (&[Edge], _) = (self.layers.stored_edges(node), 1);
        let Some(mut table) = table.map(Vec::as_slice) else {
            edges
                .iter()
                .for_each(|edge| visit(self.layers.number(edge.child), &UBig::ONE));
            self.meter.spend(edges.len())?;
            return Ok(edges.len());
        };
        while let (Some(edge), Some((value, times))) = (edges.first(), table.first()) {
            if edge.tokens == *value {
                visit(self.layers.number(edge.child), times);
                (edges, table) = (&edges[1..], &table[1..]);
            } else if edge.tokens < *value {
                edges = &edges[edges.partition_point(|edge| edge.tokens < *value)..];
            } else {
                table = &table[table.partition_point(|entry| entry.0 < edge.tokens)..];
            }
            steps += 1;
        }
        self.meter.spend(steps)?;
        Ok(steps)
    }

    /// The number of pairs of a marking and a guard that it passes.
    ///
    /// Paths go down from each guard's top level, and join once they have the same tests left.
    pub(super) fn passing(&mut self, guards: &[Vec<Bound>]) -> Outcome<UBig> {
        let scratch = self.meter.scoped();
        let (mut tests, mut total) = (Tests::default(), UBig::ZERO);
        let mut starts: HashMap<usize, u64> = HashMap::default();
        for guard in guards {
            match tests.add(guard, self, &scratch)? {
                Passed::Always => total += &self.below[0],
                Passed::Never => {}
                Passed::By(rest) => *starts.entry(rest).or_default() += 1,
            }
        }
        let by_level = starts
            .into_iter()
            .map(|start| (tests.rests[start.0].level as usize, start));
        let starts = Lists::grouped(self.tables.len(), by_level);
        let (mut sums, mut work, mut charged) = (std::mem::take(&mut self.sums), tests.work, 0);
        let mut fronts: Vec<(usize, Source)> = Vec::new();
        for level in (1..=self.layout.top()).rev() {
            let fresh = starts[level as usize].iter();
            fronts.extend(fresh.map(|&(rest, guards)| (rest, Source::Everywhere(guards.into()))));
            let step = |rest: usize| match tests.rests[rest] {
                test if test.level == level => (test.later, Some(&tests.tables[test.table])),
                _ => (Some(rest), self.weights(level)),
            };
            fronts.sort_by_key(|front| step(front.0).0);
            let (mut lower, mut reached, mut bytes) = (Vec::new(), Vec::new(), 0);
            for joining in fronts.chunk_by(|one, other| step(one.0).0 == step(other.0).0) {
                for (rest, source) in joining {
                    let mut pass = |node: usize, weight: &UBig, guards: &UBig| {
                        self.follow(node, step(*rest).1, |child, times| {
                            if sums[child].is_zero() {
                                reached.push(child);
                            }
                            match guards.is_one() {
                                true => add(&mut sums[child], weight, times),
                                false => sums[child] += weight * (times * guards),
                            }
                        })
                    };
                    work += match source {
                        Source::Everywhere(guards) => (self.layers.span(level))
                            .map(|node| pass(node, &self.above[node], guards))
                            .sum::<Outcome<usize>>()?,
                        Source::Front(front) => (front.iter())
                            .map(|(node, weight)| pass(*node, weight, &UBig::ONE))
                            .sum::<Outcome<usize>>()?,
                    };
                }
                let front = reached
                    .drain(..)
                    .map(|node| (node, std::mem::take(&mut sums[node])));
                match step(joining[0].0).0 {
                    None => front.for_each(|(node, weight)| total += weight * &self.below[node]),
                    Some(rest) if front.len() > 0 => {
                        let front: Front = front.collect();
                        let size = front.len() * (32 + size_of_val(front[0].1.as_words()));
                        scratch.charge(size)?;
                        bytes += size;
                        lower.push((rest, Source::Front(front)));
                    }
                    Some(_) => {}
                }
            }
            fronts = lower;
            scratch.release(std::mem::replace(&mut charged, bytes));
        }
        (self.sums, self.work) = (sums, self.work + work as u64);
        Ok(total)
    }
}

#[inline]
fn add(sum: &mut UBig, weight: &UBig, times: &UBig) {
    if times.is_one() {
        *sum += weight;
    } else {
        *sum += weight * times;
    }
}

enum Source {
    /// All paths to the level, for so many guards.
    Everywhere(UBig),
    Front(Front),
}

enum Passed {
    Always,
    Never,
    By(usize),
}

/// Guards as lists of tables, which share their lower ends.
#[derive(Default)]
struct Tests {
    tables: Vec<Table>,
    /// There is no table for bounds that all markings keep.
    table_numbers: HashMap<Vec<Bound>, Option<usize>>,
    rests: Vec<Rest>,
    rest_numbers: HashMap<Rest, usize>,
    work: usize,
}

impl Tests {
    fn add(&mut self, guard: &[Bound], tally: &Tally<'_>, meter: &Meter) -> Outcome<Passed> {
        let owner = |bound: &Bound| tally.ways.equations.owner(bound.0);
        let level = |bound: &Bound| tally.layout.level(owner(bound));
        let (mut guard, mut later) = (guard.to_vec(), None);
        guard.sort_by_key(|bound| (Reverse(level(bound)), owner(bound)));
        self.work += 64 * guard.len();
        for bounds in guard
            .chunk_by(|one, other| level(one) == level(other))
            .rev()
        {
            meter.spend(8)?;
            let level = level(&bounds[0]);
            if !self.table_numbers.contains_key(bounds) {
                let (table, whole) = (tally.table(level, bounds)?, &tally.tables[level as usize].0);
                meter.charge(128 + size_of_val(&table[..]))?;
                self.work += whole.len();
                let number = (table != *whole).then_some(self.tables.len());
                self.tables.extend(number.map(|_| table));
                self.table_numbers.insert(bounds.to_vec(), number);
            }
            let Some(table) = self.table_numbers[bounds] else {
                continue;
            };
            if self.tables[table].is_empty() {
                return Ok(Passed::Never);
            }
            let rest = Rest {
                level,
                table,
                later,
            };
            let number = *self.rest_numbers.entry(rest).or_insert(self.rests.len());
            if number == self.rests.len() {
                meter.charge(96)?;
                self.rests.push(rest);
            }
            later = Some(number);
        }
        Ok(later.map_or(Passed::Always, Passed::By))
    }
}
