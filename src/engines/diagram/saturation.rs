//! Forward saturation: each node is closed under the transitions that touch nothing above it before
//! it is stored, so that the sets in between stay about as small as the result.

use super::cache::Operation;
use super::forest::{Draft, EMPTY, FULL, Forest, Halt, Outcome, Set};
use super::relation::{Branch, IDENTITY, Relation, Relations, Step};

/// A net's transitions under one order of the places.
pub(super) struct Moves {
    pub(super) relations: Relations,
    /// By level, the transitions that change something and touch nothing higher.
    pub(super) by_top: Vec<Vec<Branch>>,
}

/// Takes a level's branches in turn, until none has an edge that grew since its last sweep.
///
/// A sweep runs in the direction in which its branch moves tokens, so that it also sees what it
/// adds. One sweep then does what could otherwise take a round for each token.
pub(super) struct Sweeps {
    branches: u32,
    current: u32,
    last_growth: u32,
}

impl Sweeps {
    pub(super) fn new(branches: usize) -> Self {
        Self {
            branches: branches as u32,
            current: 0,
            last_growth: 1,
        }
    }

    /// The branch of the next sweep.
    #[inline]
    pub(super) fn next(&mut self) -> Outcome<Option<usize>> {
        self.current = self
            .current
            .checked_add(1)
            .filter(|&sweep| sweep < u32::MAX / 2)
            .ok_or(crate::base::Stop::Memory)?;
        Ok((self.current < self.last_growth + self.branches)
            .then(|| ((self.current - 1) % self.branches) as usize))
    }

    #[inline]
    pub(super) fn is_due(&self, edge: &Draft) -> bool {
        edge.grown + self.branches > self.current
    }

    /// The mark for an edge that `step` makes grow now.
    #[inline]
    pub(super) fn growth(&mut self, step: &Step) -> u32 {
        self.last_growth = self.current + u32::from(step.reset || step.shift == 0);
        self.last_growth
    }
}

/// The mark of an edge that every branch has yet to see.
pub(super) const UNSEEN: u32 = 1;

impl Forest {
    /// The markings that can be reached from one, given by level from 1 up.
    pub(super) fn reach(&mut self, marking: &[u32], moves: &Moves) -> Outcome {
        self.abandon_drafts();
        let mut child = FULL;
        for (level, &tokens) in (1..).zip(marking) {
            self.meter.push(
                &mut self.drafts[level as usize],
                Draft {
                    tokens,
                    child,
                    grown: UNSEEN,
                },
            )?;
            child = self.saturate_draft(level, moves)?;
        }
        Ok(child)
    }

    /// The saturated successors of a saturated set.
    #[inline]
    fn fire(&mut self, level: u32, set: Set, relation: Relation, moves: &Moves) -> Outcome {
        if relation == IDENTITY {
            return Ok(set);
        }
        match self.cache.get(Operation::Fire.key(relation, set, EMPTY)) {
            Some(known) => Ok(known),
            None => self.fire_afresh(level, set, relation, moves),
        }
    }

    fn fire_afresh(&mut self, level: u32, set: Set, relation: Relation, moves: &Moves) -> Outcome {
        self.collect_if_due()?;
        let width = self.edges(set).len();
        for Branch { step, next } in moves.relations.branches(relation, level) {
            self.spend(4 + width)?;
            for index in 0..width {
                let edge = self.edge(set, index);
                if step.allows(edge.tokens) {
                    let child = self.fire(level - 1, edge.child, next, moves)?;
                    self.add_to_draft(level, step.apply(edge.tokens), child, || UNSEEN)?;
                }
            }
        }
        let result = self.saturate_draft(level, moves)?;
        Ok(self.cache.put(
            Operation::Fire.key(relation, set, EMPTY),
            result,
            &self.meter,
        ))
    }

    /// Tells whether that took a new edge.
    #[inline]
    fn add_to_draft(
        &mut self,
        level: u32,
        tokens: u64,
        child: Set,
        growth: impl FnOnce() -> u32,
    ) -> Outcome<bool> {
        if child == EMPTY {
            return Ok(false);
        }
        let tokens = u32::try_from(tokens).map_err(|_| Halt::Overflow(level))?;
        let draft = &mut self.drafts[level as usize];
        match position(draft, tokens) {
            Ok(index) => {
                let old = draft[index].child;
                let child = self.union(old, child)?;
                if child != old {
                    self.drafts[level as usize][index] = Draft {
                        tokens,
                        child,
                        grown: growth(),
                    };
                }
                Ok(false)
            }
            Err(index) => {
                self.meter.reserve(draft, 1)?;
                draft.insert(
                    index,
                    Draft {
                        tokens,
                        child,
                        grown: growth(),
                    },
                );
                let moved = draft.len() - index;
                self.spend(moved / 32).map(|()| true)
            }
        }
    }

    fn saturate_draft(&mut self, level: u32, moves: &Moves) -> Outcome {
        let branches = &moves.by_top[level as usize];
        let mut sweeps = Sweeps::new(branches.len());
        while !self.drafts[level as usize].is_empty()
            && let Some(branch) = sweeps.next()?
        {
            let Branch { step, next } = branches[branch];
            let downwards = step.shift < 0;
            let mut index = if downwards {
                self.drafts[level as usize].len() - 1
            } else {
                0
            };
            while let Some(&edge) = self.drafts[level as usize].get(index) {
                self.spend(1)?;
                if step.allows(edge.tokens) && sweeps.is_due(&edge) {
                    let (tokens, child) = (
                        step.apply(edge.tokens),
                        self.fire(level - 1, edge.child, next, moves)?,
                    );
                    let inserted =
                        self.add_to_draft(level, tokens, child, || sweeps.growth(&step))?;
                    index += usize::from(inserted && tokens < edge.tokens.into());
                }
                index = index.wrapping_add_signed(if downwards { -1 } else { 1 });
            }
        }
        self.finish_draft(level)
    }
}

/// A binary search, after a guess that is right if the counts have no gaps.
#[inline]
pub(super) fn position(draft: &[Draft], tokens: u32) -> Result<usize, usize> {
    let (Some(first), Some(last)) = (draft.first(), draft.last()) else {
        return Err(0);
    };
    if tokens > last.tokens {
        return Err(draft.len());
    }
    let guess = tokens.checked_sub(first.tokens).ok_or(0usize)? as usize;
    match draft.get(guess) {
        Some(edge) if edge.tokens == tokens => Ok(guess),
        _ => draft.binary_search_by_key(&tokens, |edge| edge.tokens),
    }
}
