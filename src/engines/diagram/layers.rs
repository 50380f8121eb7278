//! Figures on one set, computed level by level.

use std::ops::Range;

use dashu_int::UBig;
use foldhash::HashSet;

use super::forest::{EMPTY, Edge, Forest, Outcome, Set};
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

    /// The numbers of the nodes at a level.
    pub(super) fn span(&self, level: u32) -> Range<usize> {
        self.spans[level as usize].clone()
    }

    #[inline]
    pub(super) fn stored_edges(&self, number: usize) -> &'a [Edge] {
        self.forest.edges(self.nodes[number])
    }

    #[inline]
    pub(super) fn number(&self, set: Set) -> usize {
        self.numbers[set as usize] as usize
    }

    /// The value on each edge of a node, and the number of its child.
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

    /// The values that occur at a level, in order.
    pub(super) fn values(&self, level: u32) -> Outcome<Vec<u32>> {
        let (mut values, mut sorted) = (Vec::new(), 0);
        for number in self.span(level) {
            self.spend_on(number)?;
            values.extend(self.stored_edges(number).iter().map(|edge| edge.tokens));
            if values.len() > 2 * sorted || number + 1 == self.span(level).end {
                values.sort();
                values.dedup();
                sorted = values.len();
            }
        }
        Ok(values)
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

    /// Whether some marking passes all the tests, which are sorted from the top down.
    pub(super) fn any_passes(&self, tests: &[Step]) -> Outcome<bool> {
        let Some(first) = tests.first() else {
            return Ok(true);
        };
        let mut seen = HashSet::default();
        for start in self.span(first.level) {
            let mut open = vec![(start, first.level, tests)];
            while let Some((number, level, tests)) = open.pop() {
                let Some((test, later)) = tests.split_first() else {
                    return Ok(true);
                };
                let (mut edges, mut rest) = (self.stored_edges(number), tests);
                if test.level == level {
                    edges = &edges[edges.partition_point(|edge| edge.tokens < test.at_least)..];
                    edges = &edges[..edges.partition_point(|edge| edge.tokens <= test.at_most)];
                    rest = later;
                }
                self.forest.meter.spend(1 + edges.len())?;
                let fresh = edges.iter().filter(|edge| seen.insert(edge.child));
                open.extend(fresh.map(|edge| (self.number(edge.child), level - 1, rest)));
            }
        }
        Ok(false)
    }
}
