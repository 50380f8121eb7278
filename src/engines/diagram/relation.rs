//! Sets of transitions as trees that follow the levels downwards and share equal parts.

use std::ops::Range;

use foldhash::HashMap;

use super::cache::Operation;
use super::forest::{Edge, Outcome};
use crate::base::Stop;
use crate::net::{Effect, Lists};

pub(super) type Relation = u32;
/// Allows every marking and changes nothing.
pub(super) const IDENTITY: Relation = 0;

/// A value that no level has room for.
const OVERFLOW: i64 = 1 << 32;

/// What a transition asks of the value at one level, and does to it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Step {
    pub(super) level: u32,
    pub(super) at_least: u32,
    pub(super) at_most: u32,
    /// Whether it asks for the token of a shared level. Such steps allow one value, and come last.
    pub(super) picks: bool,
    /// Whether it brings a token to a shared level, and so overflows from every value but 0.
    fills: bool,
    pub(super) reset: bool,
    /// Added to the value, after a reset if there is one.
    pub(super) shift: i64,
}

impl Step {
    const fn idle(level: u32) -> Self {
        Self {
            level,
            at_least: 0,
            at_most: u32::MAX,
            picks: false,
            fills: false,
            reset: false,
            shift: 0,
        }
    }

    /// For a level with one place.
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
            at_least,
            at_most,
            reset: effect.reset,
            shift,
            ..Self::idle(level)
        }
    }

    /// For a shared level. Each effect comes with the value that stands for its place.
    pub(super) fn shared(level: u32, effects: impl Iterator<Item = (u32, Effect)>) -> Self {
        let (mut from, mut to) = (0, 0);
        for (value, effect) in effects {
            match (effect.at_least, from) {
                (0, _) => {}
                (1, 0) if effect.allows(1) => from = value,
                _ => {
                    return Self {
                        at_least: 1,
                        at_most: 0,
                        ..Self::idle(level)
                    };
                }
            }
            to = match (effect.apply(effect.at_least), to) {
                (0, _) => to,
                (1, 0) => value.into(),
                _ => OVERFLOW,
            };
        }
        Self {
            at_least: from,
            at_most: if from == 0 { u32::MAX } else { from },
            picks: from != 0,
            fills: from == 0 && to != 0,
            shift: to - i64::from(from),
            ..Self::idle(level)
        }
    }

    /// The test alone, unless every value passes it.
    pub(super) fn guard(self) -> Option<Self> {
        Some(Self {
            fills: false,
            reset: false,
            shift: 0,
            ..self
        })
        .filter(|guard| *guard != Self::idle(self.level))
    }

    pub(super) fn changes(&self) -> bool {
        self.reset || self.shift != 0
    }

    /// The values at which the outcome of the test can differ from that of the value before.
    pub(super) fn borders(&self) -> impl Iterator<Item = u32> + use<> {
        [0, self.at_least]
            .into_iter()
            .chain(self.at_most.checked_add(1))
    }

    #[inline]
    pub(super) fn allows(&self, value: u32) -> bool {
        self.at_least <= value && value <= self.at_most
    }

    /// The new value, which is past `u32::MAX` if the level has no room for the outcome.
    #[inline]
    pub(super) fn apply(&self, value: u32) -> u64 {
        let kept = u64::from(if self.reset { 0 } else { value });
        (kept << (32 * u32::from(self.fills))).wrapping_add_signed(self.shift)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Branch {
    pub(super) step: Step,
    pub(super) next: Relation,
}

/// Goes through sorted branches, and finds the edges of one node that each allows.
pub(super) struct Matches<'a> {
    branches: &'a [Branch],
    /// The edges before this one are too low for the branches that are left.
    first: usize,
}

impl<'a> Matches<'a> {
    pub(super) fn new(branches: &'a [Branch]) -> Self {
        Self { branches, first: 0 }
    }

    /// The next branch that allows any of `edges`, and their indexes.
    #[inline]
    pub(super) fn next(&mut self, edges: &[Edge]) -> Option<(Branch, Range<usize>)> {
        loop {
            let (&branch, rest) = self.branches.split_first()?;
            let step = branch.step;
            self.branches = rest;
            if edges.get(self.first)?.tokens < step.at_least {
                self.first +=
                    edges[self.first..].partition_point(|edge| edge.tokens < step.at_least);
            }
            let lowest = edges.get(self.first)?.tokens;
            if lowest <= step.at_most {
                let end = match step.at_most {
                    u32::MAX => edges.len(),
                    _ if step.picks => self.first + 1,
                    most => edges.partition_point(|edge| edge.tokens <= most),
                };
                return Some((branch, self.first..end));
            }
            if step.picks {
                self.branches = &rest[rest.partition_point(|later| later.step.at_least < lowest)..];
            }
        }
    }
}

/// A net's transitions under one layout.
pub(super) struct Moves {
    pub(super) relations: Relations,
    /// By level, the transitions that change something and touch nothing higher.
    pub(super) by_top: Lists<Branch>,
}

impl Moves {
    /// Each transition is given by its steps from the top down.
    pub(super) fn new(top: u32, transitions: &Lists<Step>) -> Outcome<Self> {
        let acts = |steps: &&[Step]| {
            steps.iter().any(Step::changes) && steps.iter().all(|step| step.allows(step.at_least))
        };
        let acting = transitions.iter().filter(acts);
        let grouped = Lists::grouped(
            top as usize + 1,
            acting.map(|steps| (steps[0].level as usize, steps)),
        );
        let (mut relations, mut by_top) = (Relations::new(), Lists::default());
        for (level, transitions) in (0..).zip(grouped.iter()) {
            let relation = relations.union(transitions.to_vec())?;
            let branches = relation.map(|relation| relations.branches(relation, level));
            by_top.push(branches.unwrap_or_default().iter().copied());
        }
        Ok(Self { relations, by_top })
    }
}

pub(super) struct Relations {
    /// The highest level that each relation touches, and its branches there. The branch before
    /// those is the one that it has at higher levels.
    relations: Vec<(u32, Range<u32>)>,
    branches: Vec<Branch>,
    known: HashMap<Vec<Branch>, Relation>,
}

impl Relations {
    pub(super) fn new() -> Self {
        Self {
            relations: vec![(0, 1..1)],
            branches: vec![Self::passing_down(IDENTITY)],
            known: HashMap::default(),
        }
    }

    fn passing_down(next: Relation) -> Branch {
        let step = Step::idle(0);
        Branch { step, next }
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
            let relation = self.relations.len() as Relation;
            self.branches.push(Self::passing_down(relation));
            let start = self.branches.len() as u32;
            self.branches.extend(branches);
            self.relations
                .push((level, start..self.branches.len() as u32));
            relation
        }))
    }

    /// More than any relation's number. A relation comes after those that its branches lead to.
    pub(super) fn len(&self) -> usize {
        self.relations.len()
    }

    /// The highest level that the relation touches.
    pub(super) fn level(&self, relation: Relation) -> u32 {
        self.relations[relation as usize].0
    }

    /// The relation's sorted branches at `level`. Above its own level it has one that changes nothing.
    #[inline]
    pub(super) fn branches(&self, relation: Relation, level: u32) -> &[Branch] {
        let (own_level, Range { start, end }) = self.relations[relation as usize];
        let (start, end) = (start as usize, end as usize);
        if own_level == level {
            &self.branches[start..end]
        } else {
            &self.branches[start - 1..start]
        }
    }
}
