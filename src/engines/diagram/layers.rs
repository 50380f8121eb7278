//! Figures on one set, computed level by level.

use std::ops::Range;

use dashu_int::UBig;

use super::forest::{EMPTY, Forest, Outcome, Set};
use super::relation::Step;

/// The nodes of a set, numbered from the top down.
pub(super) struct Layers<'a> {
    forest: &'a Forest,
    nodes: Vec<Set>,
    /// By level.
    spans: Vec<Range<usize>>,
    /// By node of the forest.
    numbers: Vec<u32>,
}

impl<'a> Layers<'a> {
    /// The set is not empty.
    pub(super) fn new(forest: &'a Forest, set: Set, top: u32) -> Outcome<Self> {
        debug_assert_ne!(set, EMPTY);
        // Zeroed memory is not touched, so this costs little in a large forest.
        forest.meter.expect(forest.capacity() * size_of::<u32>())?;
        let mut layers = Self {
            forest,
            nodes: vec![set],
            spans: Vec::new(),
            numbers: vec![0; forest.capacity()],
        };
        let mut span = 0..1;
        for _ in 0..=top {
            for number in span.clone() {
                let edges = forest.edges(layers.nodes[number]);
                forest.meter.spend(edges.len())?;
                for edge in edges {
                    if layers.numbers[edge.child as usize] == 0 {
                        layers.numbers[edge.child as usize] = layers.nodes.len() as u32;
                        layers.nodes.push(edge.child);
                    }
                }
            }
            let below = span.end..layers.nodes.len();
            layers.spans.push(std::mem::replace(&mut span, below));
        }
        layers.spans.reverse();
        Ok(layers)
    }

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The tokens on each edge of a node, and the number of its child.
    #[inline]
    fn edges(&self, number: usize) -> impl Iterator<Item = (u32, usize)> {
        self.forest
            .edges(self.nodes[number])
            .iter()
            .map(|edge| (edge.tokens, self.numbers[edge.child as usize] as usize))
    }

    fn spend_on(&self, number: usize) -> Outcome<()> {
        Ok(self
            .forest
            .meter
            .spend(1 + self.forest.edges(self.nodes[number]).len())?)
    }

    /// A value for each node, from those of its children. The set's own is the first.
    fn upwards<T: Clone>(
        &self,
        terminal: T,
        value: impl Fn(u32, usize, &[T]) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        self.forest
            .meter
            .expect(self.nodes.len() * size_of::<T>())?;
        let mut values = vec![terminal; self.nodes.len()];
        for (level, span) in (0..).zip(&self.spans).skip(1) {
            for number in span.clone() {
                self.spend_on(number)?;
                values[number] = value(level, number, &values)?;
            }
        }
        Ok(values)
    }

    /// The size of each node's set. The whole set's is the first.
    pub(super) fn sizes(&self) -> Outcome<Vec<UBig>> {
        self.upwards(UBig::ONE, |_, number, sizes| {
            let size = self
                .edges(number)
                .fold(UBig::ZERO, |sum, (_, child)| sum + &sizes[child]);
            // With many places the counts are long, and take more room than the diagram.
            self.forest.meter.spend(size.as_words().len())?;
            Ok(size)
        })
    }

    /// By level from 1 up, the fewest and the most tokens in its place.
    pub(super) fn ranges(&self) -> impl Iterator<Item = (u32, u32)> {
        self.spans[1..].iter().map(|span| {
            let edges = self.nodes[span.clone()]
                .iter()
                .map(|&node| self.forest.edges(node));
            edges.fold((u32::MAX, 0), |(low, high), edges| {
                (
                    low.min(edges[0].tokens),
                    high.max(edges[edges.len() - 1].tokens),
                )
            })
        })
    }

    /// The largest total of `score(level, tokens)` over a marking, and that marking from level 1 up.
    pub(super) fn best(&self, score: impl Fn(u32, u32) -> i128) -> Outcome<(i128, Vec<u32>)> {
        let choose = |level, number, best: &[i128]| {
            self.edges(number)
                .map(|(tokens, child)| (score(level, tokens) + best[child], tokens, child))
                .max()
                .unwrap_or_default()
        };
        let best = self.upwards(0, |level, number, best| Ok(choose(level, number, best).0))?;
        let (mut marking, mut number) = (vec![0; self.spans.len() - 1], 0);
        for level in (1..self.spans.len()).rev() {
            (_, marking[level - 1], number) = choose(level as u32, number, &best);
        }
        Ok((best[0], marking))
    }

    /// For each list of tests, sorted from the top down, how many markings pass all of it.
    pub(super) fn passing(&self, tests: &[Vec<Step>], sizes: &[UBig]) -> Outcome<Vec<UBig>> {
        // Each node gets two more counts, and each list one, none longer than the whole set's.
        let counts = 2 * self.nodes.len() + tests.len();
        self.forest
            .meter
            .expect(counts * (size_of::<UBig>() + size_of_val(sizes[0].as_words())))?;
        let mut paths = vec![UBig::ZERO; self.nodes.len()];
        paths[0] = UBig::ONE;
        for number in 0..self.nodes.len() {
            self.spend_on(number)?;
            let own = paths[number].clone();
            self.edges(number)
                .for_each(|(_, child)| paths[child] += &own);
        }
        // Lists that end alike come together, and each reuses the lower levels of the one before.
        let mut order: Vec<usize> = (0..tests.len()).collect();
        order.sort_by(|&one, &other| tests[one].iter().rev().cmp(tests[other].iter().rev()));
        let (mut passed, mut totals) = (sizes.to_vec(), vec![sizes[0].clone(); tests.len()]);
        let mut previous: &[Step] = &[];
        for index in order.into_iter().filter(|&index| !tests[index].is_empty()) {
            let tests = &tests[index];
            self.filter(tests, first_difference(previous, tests), sizes, &mut passed)?;
            let span = self.spans[tests[0].level as usize].clone();
            totals[index] = span.fold(UBig::ZERO, |sum, number| {
                sum + &paths[number] * &passed[number]
            });
            previous = tests;
        }
        Ok(totals)
    }

    /// Counts for each node, from level `from` to the highest test, the markings that pass `tests`.
    fn filter(
        &self,
        tests: &[Step],
        from: u32,
        sizes: &[UBig],
        passed: &mut [UBig],
    ) -> Outcome<()> {
        let lowest = tests[tests.len() - 1].level;
        for level in from.max(lowest)..=tests[0].level {
            let test = tests
                .binary_search_by(|test| level.cmp(&test.level))
                .ok()
                .map(|index| &tests[index]);
            for number in self.spans[level as usize].clone() {
                self.spend_on(number)?;
                let below = if level == lowest { sizes } else { &*passed };
                let allowed = self
                    .edges(number)
                    .filter(|&(tokens, _)| test.is_none_or(|test| test.allows(tokens)));
                passed[number] = allowed.fold(UBig::ZERO, |sum, (_, child)| sum + &below[child]);
            }
        }
        Ok(())
    }
}

/// The lowest level at which the counts for `previous` do not serve for `tests`.
fn first_difference(previous: &[Step], tests: &[Step]) -> u32 {
    match previous
        .iter()
        .rev()
        .zip(tests.iter().rev())
        .find(|(one, other)| one != other)
    {
        Some((one, other)) => one.level.min(other.level),
        None => previous.first().map_or(0, |highest| highest.level + 1),
    }
}
