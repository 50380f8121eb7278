//! Forward saturation: each node is closed under the transitions that touch nothing above it before
//! it is stored, so that the sets in between stay about as small as the result.

use super::cache::Operation;
use super::context::{Context, Contexts};
use super::forest::{Draft, EMPTY, FULL, Forest, Halt, Outcome, Set};
use super::relation::{Branch, IDENTITY, Matches, Moves, Relation, Step};
use super::sieve::Sieve;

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

    /// Passes over so many branches, none of which has anything to do.
    #[inline]
    fn skip(&mut self, branches: usize) {
        self.current += branches as u32;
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

pub(super) struct Saturation<'a> {
    pub(super) forest: &'a mut Forest,
    pub(super) moves: &'a Moves,
    pub(super) contexts: &'a mut Contexts,
    pub(super) sieve: Option<&'a Sieve>,
}

impl Saturation<'_> {
    /// The markings that can be reached from one, given by level from 1 up.
    pub(super) fn reach(&mut self, marking: &[u32]) -> Outcome {
        self.forest.abandon_drafts();
        let mut child = FULL;
        for (level, &tokens) in (1..).zip(marking) {
            // The draft keeps the child alive, and shows how far the search has come.
            (self.forest).add_to_draft(level, tokens.into(), child, || UNSEEN)?;
            child = self.fire_towards(level, level, tokens.into(), child, IDENTITY)?;
            self.forest.drafts[level as usize][0].child = child;
            child = self.saturate_draft(level, level)?;
        }
        Ok(child)
    }

    /// The successors of a saturated child, fit to be the child at `value` of a node in `context`.
    #[inline]
    fn fire_towards(
        &mut self,
        level: u32,
        context: Context,
        value: u64,
        child: Set,
        relation: Relation,
    ) -> Outcome {
        if relation != IDENTITY
            && let Some(sieve) = self.sieve
            && !sieve.may_fire(relation, child, level - 1, self.forest)?
        {
            return Ok(EMPTY);
        }
        let below = match u32::try_from(value) {
            Ok(value) => (self.contexts).below(context, level, value, self.moves, self.forest)?,
            Err(_) => level - 1,
        };
        if relation == IDENTITY && below == level - 1 {
            return Ok(child);
        }
        let key = Operation::Fire.key(relation, child, below);
        match self.forest.cache.get(key) {
            Some(known) => Ok(known),
            None => self.fire_afresh(level - 1, below, child, relation),
        }
    }

    fn fire_afresh(
        &mut self,
        level: u32,
        context: Context,
        set: Set,
        relation: Relation,
    ) -> Outcome {
        self.forest.collect_if_due()?;
        self.forest.spend(4)?;
        let mut matches = Matches::new(self.moves.relations.branches(relation, level));
        while let Some((Branch { step, next }, allowed)) = matches.next(self.forest.edges(set)) {
            self.forest.spend(1 + allowed.len())?;
            for index in allowed {
                let edge = self.forest.edge(set, index);
                let value = step.apply(edge.tokens);
                let child = self.fire_towards(level, context, value, edge.child, next)?;
                self.forest.add_to_draft(level, value, child, || UNSEEN)?;
            }
        }
        let result = self.saturate_draft(level, context)?;
        let Forest { cache, meter, .. } = &mut *self.forest;
        if context != level && result != EMPTY && (relation, set) != (IDENTITY, result) {
            cache.put(
                Operation::Fire.key(IDENTITY, result, context),
                result,
                meter,
            );
        }
        Ok(cache.put(Operation::Fire.key(relation, set, context), result, meter))
    }

    fn saturate_draft(&mut self, level: u32, context: Context) -> Outcome {
        if self.forest.drafts[level as usize].is_empty() {
            return Ok(EMPTY);
        }
        let fired = self.contexts.fired(context);
        let mut sweeps = Sweeps::new(fired.len());
        while let Some(number) = sweeps.next()? {
            let later = &self.contexts.branches()[fired.start + number..fired.end];
            let (Branch { step, next }, draft) = (later[0], &self.forest.drafts[level as usize]);
            let (Ok(first) | Err(first)) = position(draft, step.at_least);
            match draft.get(first) {
                None => sweeps.skip(later.len() - 1),
                Some(edge) if step.picks && edge.tokens > step.at_most => {
                    let idle = later.partition_point(|branch| branch.step.at_least < edge.tokens);
                    sweeps.skip(idle - 1);
                }
                Some(_) if step.shift < 0 && !step.picks => {
                    let last =
                        position(draft, step.at_most).unwrap_or_else(|end| end.wrapping_sub(1));
                    self.sweep::<true>(level, context, step, next, last, &mut sweeps)?;
                }
                Some(_) => self.sweep::<false>(level, context, step, next, first, &mut sweeps)?,
            }
        }
        self.forest.finish_draft(level)
    }

    /// Fires a branch on the edges from `index` on that it allows and has yet to see.
    #[inline]
    fn sweep<const DOWNWARDS: bool>(
        &mut self,
        level: u32,
        context: Context,
        step: Step,
        next: Relation,
        mut index: usize,
        sweeps: &mut Sweeps,
    ) -> Outcome<()> {
        while let Some(&edge) = self.forest.drafts[level as usize].get(index)
            && step.allows(edge.tokens)
        {
            self.forest.spend(1)?;
            if sweeps.is_due(&edge) {
                let value = step.apply(edge.tokens);
                let child = self.fire_towards(level, context, value, edge.child, next)?;
                let growth = || sweeps.growth(&step);
                let inserted = self.forest.add_to_draft(level, value, child, growth)?;
                index += usize::from(inserted && value < edge.tokens.into());
            }
            index = index.wrapping_add_signed(if DOWNWARDS { -1 } else { 1 });
        }
        Ok(())
    }
}

impl Forest {
    /// About the most markings that a halted saturation has in one of its drafts, and the nodes
    /// that its drafts use.
    pub(super) fn progress(&self) -> Outcome<(f64, usize)> {
        let scratch = self.meter.scoped();
        let mut sizes = scratch.filled(self.capacity(), 0.0)?;
        sizes[FULL as usize] = 1.0;
        let most = self.drafts.iter().try_fold(0.0, |most: f64, draft| {
            let parts = draft
                .iter()
                .map(|edge| self.rough_size(edge.child, &mut sizes));
            parts.sum::<Outcome<f64>>().map(|sum| most.max(sum))
        })?;
        Ok((most, sizes.iter().filter(|&&size| size > 0.0).count()))
    }

    fn rough_size(&self, set: Set, sizes: &mut [f64]) -> Outcome<f64> {
        if sizes[set as usize] == 0.0 {
            self.meter.spend(self.edges(set).len())?;
            let parts = (self.edges(set).iter()).map(|edge| self.rough_size(edge.child, sizes));
            sizes[set as usize] = parts.sum::<Outcome<f64>>()?;
        }
        Ok(sizes[set as usize])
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
