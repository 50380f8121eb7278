//! Tells in a few instructions that a relation can fire nowhere in a set.
//!
//! Most firings would go down through many levels, only to fail a test. So each test has a bit,
//! which a set has if one of its markings passes. Tests share bits, which only makes the sieve coarser.

use std::ops::{BitAnd, BitOr};

use super::forest::{FULL, Forest, Outcome, Set};
use super::relation::{Moves, Relation, Step};
use crate::base::Meter;
use crate::net::Lists;

const WORDS: usize = 4;
const BITS: usize = 64 * WORDS;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mask([u64; WORDS]);

impl Mask {
    const NONE: Self = Self([0; WORDS]);
    const ALL: Self = Self([!0; WORDS]);
    /// The test that every marking passes.
    const TRUE: Self = Self::bit(0);

    const fn bit(bit: usize) -> Self {
        let mut mask = Self::NONE;
        mask.0[bit / 64] = 1 << (bit % 64);
        mask
    }

    #[inline]
    fn meets(self, other: Self) -> bool {
        (self & other).0.into_iter().fold(0, u64::bitor) != 0
    }

    #[inline]
    fn complement(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

/// The tests that all of a relation's transitions make, and the first and the last of each.
#[derive(Clone, Copy)]
struct Needs {
    all: Mask,
    first: Mask,
    last: Mask,
}

pub(super) struct Sieve {
    /// By level, the least and the most of each test that is made from above, and its bit.
    tests: Lists<((u32, u32), usize)>,
    /// By level, the bits that a set takes over from its children. The others are free for new tests.
    kept: Vec<Mask>,
    /// By relation, for those that saturation fires.
    needs: Vec<Needs>,
}

impl Sieve {
    /// Each transition is given by its steps from the top down.
    pub(super) fn new(transitions: &Lists<Step>, moves: &Moves, meter: &Meter) -> Outcome<Self> {
        let levels = moves.by_top.len();
        let made = transitions.iter().flat_map(|steps| {
            let tests = steps.iter().skip(1).filter_map(|step| step.guard());
            tests.map(|test| (test.level as usize, (range(&test), steps[0].level)))
        });
        let made = Lists::grouped(levels, made);
        meter.charge(size_of::<Mask>() * (levels + 3 * moves.relations.len()))?;
        let (mut tests, mut kept) = (Lists::default(), Vec::new());
        // By bit, the level from which its tests are no longer asked for.
        let (mut ends, mut bits) = ([0; BITS], (1..BITS).cycle());
        let mut live = Mask::NONE;
        let mut ending = vec![Vec::new(); levels];
        for (level, made) in (0..).zip(made.iter()) {
            for bit in std::mem::take(&mut ending[level as usize]) {
                if ends[bit] <= level {
                    live = live & Mask::bit(bit).complement();
                }
            }
            kept.push(live);
            let mut made = made.to_vec();
            made.sort_unstable();
            tests.push(made.chunk_by(|one, other| one.0 == other.0).map(|same| {
                let (range, end) = same[same.len() - 1];
                let free = bits.by_ref().take(16).find(|&bit| ends[bit] <= level);
                let bit = free.or_else(|| bits.next()).unwrap_or(0);
                (ends[bit], live) = (ends[bit].max(end), live | Mask::bit(bit));
                ending[end as usize].push(bit);
                (range, bit)
            }));
        }
        let mut sieve = Self {
            tests,
            kept,
            needs: vec![Needs {
                all: Mask::NONE,
                first: Mask::TRUE,
                last: Mask::TRUE,
            }],
        };
        for relation in 1..moves.relations.len() as Relation {
            sieve.needs.push(sieve.needs_of(relation, moves));
        }
        Ok(sieve)
    }

    fn needs_of(&self, relation: Relation, moves: &Moves) -> Needs {
        let (mut all, mut first, mut last) = (Mask::ALL, Mask::NONE, Mask::NONE);
        let level = moves.relations.level(relation);
        let tests = &self.tests[level as usize];
        for branch in moves.relations.branches(relation, level) {
            let mut needs = self.needs[branch.next as usize];
            if let Ok(at) = tests.binary_search_by_key(&range(&branch.step), |test| test.0) {
                let own = Mask::bit(tests[at].1);
                (needs.all, needs.first) = (needs.all | own, own);
                if needs.last.meets(Mask::TRUE) {
                    needs.last = own;
                }
            }
            (all, first, last) = (all & needs.all, first | needs.first, last | needs.last);
        }
        Needs { all, first, last }
    }

    /// False only if no marking of `set` allows the relation, which comes from above its `level`.
    #[inline]
    pub(super) fn may_fire(
        &self,
        relation: Relation,
        set: Set,
        level: u32,
        forest: &mut Forest,
    ) -> Outcome<bool> {
        let (passed, needs) = (
            self.passed(set, level, forest)?,
            &self.needs[relation as usize],
        );
        Ok(!needs.all.meets(passed.complement())
            & needs.first.meets(passed)
            & needs.last.meets(passed))
    }

    #[inline]
    fn passed(&self, set: Set, level: u32, forest: &mut Forest) -> Outcome<Mask> {
        match forest.passed.get(set as usize) {
            Some(&known) if known.0[0] != 0 => Ok(known),
            _ => self.work_out(set, level, forest),
        }
    }

    fn work_out(&self, set: Set, level: u32, forest: &mut Forest) -> Outcome<Mask> {
        let (mut passed, kept) = (Mask::TRUE, self.kept[level as usize]);
        if set != FULL {
            for position in forest.edge_positions(set) {
                if passed & kept == kept {
                    break;
                }
                passed =
                    passed | self.passed(forest.edge_at(position).child, level - 1, forest)? & kept;
            }
        }
        let mut edges = forest.edges(set);
        forest.meter.spend(edges.len())?;
        for &((least, most), bit) in &self.tests[level as usize] {
            if edges.first().is_some_and(|edge| edge.tokens < least) {
                edges = &edges[edges.partition_point(|edge| edge.tokens < least)..];
            }
            match edges.first() {
                Some(edge) if edge.tokens <= most => passed.0[bit / 64] |= 1 << (bit % 64),
                Some(_) => {}
                None => break,
            }
        }
        if forest.passed.len() <= set as usize {
            let missing = forest.capacity() - forest.passed.len();
            forest.meter.reserve(&mut forest.passed, missing)?;
            forest.passed.resize(forest.capacity(), Mask::NONE);
        }
        forest.passed[set as usize] = passed;
        Ok(passed)
    }
}

fn range(step: &Step) -> (u32, u32) {
    (step.at_least, step.at_most)
}
