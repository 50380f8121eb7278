//! Priorities, as a number for each transition or as a relation between transitions.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::model::Parts;
use super::nodes::grown_to;
use super::room::ARC_BYTES;
use super::{Lists, Net, NetBuilder};
use crate::{Error, Result, TransitionId};

/// A file relates this many pairs of transitions at most.
pub(crate) const PAIR_LIMIT: usize = 1 << 22;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Priorities {
    /// As long as the last transition above 0 needs.
    levels: Vec<u32>,
    /// Each a lower and a higher transition. In a net they are sorted, and have no cycle.
    pairs: Vec<(TransitionId, TransitionId)>,
    /// In a net, the transitions above its lowest level, highest first.
    raised: Vec<TransitionId>,
}

impl Priorities {
    pub(super) fn level(&self, transition: TransitionId) -> u32 {
        self.levels.get(transition.index()).copied().unwrap_or(0)
    }

    pub(super) fn set_level(&mut self, transition: TransitionId, level: u32) {
        if level != self.level(transition) {
            *grown_to(&mut self.levels, transition.index(), 0) = level;
        }
    }

    fn just_above(&self, low: TransitionId) -> impl Iterator<Item = TransitionId> {
        let from = &self.pairs[self.pairs.partition_point(|pair| pair.0 < low)..];
        let own = from.iter().take_while(move |pair| pair.0 == low);
        own.map(|pair| pair.1)
    }

    /// The transitions of each level, from the lowest up.
    fn by_level(&self, transitions: usize) -> Vec<Vec<TransitionId>> {
        let mut all: Vec<_> = (0..transitions).map(TransitionId::new).collect();
        all.sort_by_key(|&one| self.level(one));
        let levels = all.chunk_by(|&a, &b| self.level(a) == self.level(b));
        levels.map(<[_]>::to_vec).collect()
    }

    /// Whether the relation puts each level over the next, and says no more, as in the TINA file
    /// that we write of a net with levels.
    fn pairs_repeat_levels(&self, transitions: usize) -> bool {
        self.by_level(transitions)
            .windows(2)
            .try_fold(0, |pairs, two| {
                let fits = |&low: &TransitionId| self.just_above(low).eq(two[1].iter().copied());
                two[0]
                    .iter()
                    .all(fits)
                    .then_some(pairs + two[0].len() * two[1].len())
            })
            == Some(self.pairs.len())
    }

    /// A transition that the relation puts above itself.
    fn on_a_cycle(&self, transitions: usize) -> Option<TransitionId> {
        let below = self.pairs.iter().map(|&(low, high)| (high.index(), low));
        let below = Lists::grouped(transitions, below);
        let mut waiting = vec![0_usize; transitions];
        self.pairs
            .iter()
            .for_each(|pair| waiting[pair.0.index()] += 1);
        let mut free: Vec<_> = (0..transitions).filter(|&at| waiting[at] == 0).collect();
        while let Some(high) = free.pop() {
            for low in &below[high] {
                waiting[low.index()] -= 1;
                free.extend((waiting[low.index()] == 0).then_some(low.index()));
            }
        }
        // What still waits has another such above it, so climbing comes round.
        let mut at = TransitionId::new(waiting.iter().position(|&count| count > 0)?);
        let mut seen = HashSet::default();
        while seen.insert(at) {
            at = self.just_above(at).find(|high| waiting[high.index()] > 0)?;
        }
        Some(at)
    }
}

impl Parts {
    pub(super) fn settle_priorities(&mut self) -> Result<()> {
        let (own, count) = (&mut self.priorities, self.transitions.len());
        while own.levels.pop_if(|level| *level == 0).is_some() {}
        own.raised.clear();
        if !own.levels.is_empty() {
            let all = (0..count).map(TransitionId::new);
            let lowest = all.clone().map(|one| own.level(one)).min();
            let mut raised: Vec<_> = all.filter(|&one| Some(own.level(one)) > lowest).collect();
            raised.sort_by_key(|&one| Reverse(own.level(one)));
            own.raised = raised;
        }
        if own.pairs.is_empty() {
            return Ok(());
        }
        own.pairs.sort_unstable();
        own.pairs.dedup();
        if !own.levels.is_empty() && own.pairs_repeat_levels(count) {
            own.pairs = Vec::new();
            return Ok(());
        }
        if !own.levels.is_empty() || !self.delays.is_empty() {
            return Err(Error::unsupported(
                "a relation of priorities cannot stand beside numbered priorities or rates",
            ));
        }
        own.on_a_cycle(count).map_or(Ok(()), |transition| {
            let name = self.transitions.name(transition.index());
            Err(Error::invalid(format!(
                "the priorities go round in a circle, and put `{name}` above itself"
            )))
        })
    }
}

impl NetBuilder {
    /// Lets the transition fire only while none of a higher priority can. The default is 0.
    pub fn priority(&mut self, transition: TransitionId, priority: u32) -> &mut Self {
        if self.has_transition(transition) {
            self.parts.priorities.set_level(transition, priority);
        }
        self
    }

    /// Lets `low` fire only while neither `high` nor anything above it can.
    ///
    /// A net with such a relation has no [numbered priorities](Self::priority) and no rates.
    pub fn priority_over(&mut self, high: TransitionId, low: TransitionId) -> &mut Self {
        if self.has_transition(high) && self.has_transition(low) && self.grow(ARC_BYTES) {
            self.parts.priorities.pairs.push((low, high));
        }
        self
    }

    /// Puts each of `highs` over each of `lows`, unless a short text thus asks for too much.
    pub(crate) fn priorities_over(
        &mut self,
        highs: &[TransitionId],
        lows: &[TransitionId],
    ) -> Result<()> {
        let room = PAIR_LIMIT.saturating_sub(self.parts.priorities.pairs.len());
        if highs.len().saturating_mul(lows.len()) > room {
            return Err(Error::too_large(format!(
                "the priorities relate more than {PAIR_LIMIT} pairs of transitions"
            )));
        }
        for &low in lows {
            highs
                .iter()
                .for_each(|&high| _ = self.priority_over(high, low));
        }
        Ok(())
    }
}

impl Net {
    /// The transition's numbered priority. Of those that the marking allows, only the highest are
    /// enabled.
    pub fn priority(&self, transition: TransitionId) -> u32 {
        self.structure.parts.priorities.level(transition)
    }

    /// The transitions that [`NetBuilder::priority_over`] put directly above this one, in order.
    pub fn transitions_over(&self, low: TransitionId) -> impl Iterator<Item = TransitionId> {
        self.structure.parts.priorities.just_above(low)
    }

    /// Whether any transition has priority over another.
    #[inline]
    pub(crate) fn has_priorities(&self) -> bool {
        let priorities = &self.structure.parts.priorities;
        !priorities.raised.is_empty() || !priorities.pairs.is_empty()
    }

    /// The priorities as a relation: each entry has some lower transitions, and those just above.
    pub(crate) fn priority_relation(&self) -> Vec<[Vec<TransitionId>; 2]> {
        let priorities = &self.structure.parts.priorities;
        if priorities.raised.is_empty() {
            let by_low = priorities.pairs.chunk_by(|a, b| a.0 == b.0);
            let entry =
                |pairs: &[(_, _)]| [vec![pairs[0].0], pairs.iter().map(|pair| pair.1).collect()];
            return by_low.map(entry).collect();
        }
        let levels = priorities.by_level(self.transition_count());
        levels
            .windows(2)
            .map(|two| [two[0].clone(), two[1].clone()])
            .collect()
    }

    /// Of the `items` from `start` on, which are the transitions with concession in order, keeps
    /// the enabled ones.
    pub(crate) fn keep_enabled<T: Copy>(
        &self,
        items: &mut Vec<T>,
        start: usize,
        id: impl Fn(T) -> TransitionId,
    ) {
        let priorities = &self.structure.parts.priorities;
        let levels = items[start..]
            .iter()
            .map(|&item| priorities.level(id(item)));
        let (highest, end) = (levels.max(), items.len());
        // Those that stay are copied to the end, so that all can still be looked up.
        for position in start..end {
            let (item, all) = (items[position], &items[start..end]);
            let find = |high| all.binary_search_by_key(&high, |&other| id(other)).ok();
            let is_enabled = match priorities.pairs.is_empty() {
                true => Some(priorities.level(id(item))) == highest,
                false => self.find_above(id(item), find).is_none(),
            };
            items.extend(is_enabled.then_some(item));
        }
        items.drain(start..end);
    }

    /// Something of the first transition with priority over `low` for which `test` gives any.
    pub(crate) fn find_above<T>(
        &self,
        low: TransitionId,
        mut test: impl FnMut(TransitionId) -> Option<T>,
    ) -> Option<T> {
        let priorities = &self.structure.parts.priorities;
        if priorities.pairs.is_empty() {
            let (raised, level) = (priorities.raised.iter().copied(), priorities.level(low));
            return raised
                .take_while(|&high| priorities.level(high) > level)
                .find_map(test);
        }
        let (mut seen, mut open) = (HashSet::default(), vec![low]);
        while let Some(next) = open.pop() {
            for high in priorities
                .just_above(next)
                .filter(|&high| seen.insert(high))
            {
                if let Some(found) = test(high) {
                    return Some(found);
                }
                open.push(high);
            }
        }
        None
    }
}
