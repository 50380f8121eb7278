//! Sets of transitions as trees that follow the levels downwards and share equal parts.

use std::ops::Range;

use foldhash::HashMap;

use super::cache::Operation;
use super::forest::Outcome;
use crate::base::Stop;
use crate::net::Effect;

pub(super) type Relation = u32;
/// Allows every marking and changes nothing.
pub(super) const IDENTITY: Relation = 0;

/// What a transition asks of the place at one level, and does to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Step {
    pub(super) level: u32,
    at_least: u32,
    at_most: u32,
    pub(super) reset: bool,
    /// Added to the tokens, after a reset if there is one.
    pub(super) shift: i64,
}

impl Step {
    const fn idle(level: u32) -> Self {
        Self {
            level,
            at_least: 0,
            at_most: u32::MAX,
            reset: false,
            shift: 0,
        }
    }

    pub(super) fn new(level: u32, effect: &Effect) -> Self {
        let (at_least, at_most) = match u32::try_from(effect.at_least) {
            Ok(at_least) => (at_least, u32::try_from(effect.at_most).unwrap_or(u32::MAX)),
            Err(_) => (1, 0),
        };
        let shift = if effect.reset {
            effect.produce as i64
        } else {
            effect.delta()
        };
        Self {
            level,
            at_least,
            at_most,
            reset: effect.reset,
            shift,
        }
    }

    /// The test alone, unless every count passes it.
    pub(super) fn guard(self) -> Option<Self> {
        Some(Self {
            reset: false,
            shift: 0,
            ..self
        })
        .filter(|guard| *guard != Self::idle(self.level))
    }

    pub(super) fn changes(&self) -> bool {
        self.reset || self.shift != 0
    }

    #[inline]
    pub(super) fn allows(&self, tokens: u32) -> bool {
        self.at_least <= tokens && tokens <= self.at_most
    }

    #[inline]
    pub(super) fn apply(&self, tokens: u32) -> u64 {
        u64::from(if self.reset { 0 } else { tokens }).wrapping_add_signed(self.shift)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Branch {
    pub(super) step: Step,
    pub(super) next: Relation,
}

pub(super) struct Relations {
    /// The highest level that each relation touches, and its branches there.
    relations: Vec<(u32, Range<u32>)>,
    branches: Vec<Branch>,
    known: HashMap<Vec<Branch>, Relation>,
}

impl Relations {
    pub(super) fn new() -> Self {
        Self {
            relations: vec![(0, 0..0)],
            branches: Vec::new(),
            known: HashMap::default(),
        }
    }

    /// The union of transitions, each given by its steps from the top down. `None` if there are none.
    pub(super) fn union(&mut self, mut transitions: Vec<&[Step]>) -> Outcome<Option<Relation>> {
        transitions.sort_unstable();
        (!transitions.is_empty())
            .then(|| self.tree(&transitions, 0))
            .transpose()
    }

    /// The transitions are sorted, and agree on their first `depth` steps.
    fn tree(&mut self, transitions: &[&[Step]], depth: usize) -> Outcome<Relation> {
        let level_of = |steps: &[Step]| steps.get(depth).map_or(0, |step| step.level);
        let level = level_of(transitions[transitions.len() - 1]);
        if level == 0 {
            return Ok(IDENTITY);
        }
        let (lower, here) =
            transitions.split_at(transitions.partition_point(|steps| level_of(steps) < level));
        let mut branches = Vec::new();
        if !lower.is_empty() {
            branches.push(Branch {
                step: Step::idle(level),
                next: self.tree(lower, depth)?,
            });
        }
        for alike in here.chunk_by(|one, other| one[depth] == other[depth]) {
            branches.push(Branch {
                step: alike[0][depth],
                next: self.tree(alike, depth + 1)?,
            });
        }
        if self.relations.len() >= Operation::RELATIONS {
            return Err(Stop::Memory.into());
        }
        Ok(*self.known.entry(branches).or_insert_with_key(|branches| {
            let start = self.branches.len() as u32;
            self.branches.extend(branches);
            self.relations
                .push((level, start..self.branches.len() as u32));
            self.relations.len() as Relation - 1
        }))
    }

    /// The relation's branches at `level`. Above its own level it has one that changes nothing.
    #[inline]
    pub(super) fn branches(
        &self,
        relation: Relation,
        level: u32,
    ) -> impl ExactSizeIterator<Item = Branch> + Clone {
        let (own_level, range) = self.relations[relation as usize].clone();
        let skipped = Branch {
            step: Step::idle(level),
            next: relation,
        };
        let range = if own_level == level {
            range
        } else {
            u32::MAX - 1..u32::MAX
        };
        range.map(move |index| {
            self.branches
                .get(index as usize)
                .copied()
                .unwrap_or(skipped)
        })
    }
}
