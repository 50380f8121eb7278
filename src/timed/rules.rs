//! Starting and ending firings, written once for the graph builder and the simulator.

use foldhash::HashSet;

use super::model::{Model, Move, Need, Rank, Room, Rule};
use crate::net::MAX_TOKENS;
use crate::{PlaceId, Result};

/// The counters, variables and enabling clocks of one state, however they are kept.
pub(super) trait Store {
    fn count(&self, counter: usize) -> u64;
    fn set_count(&mut self, counter: usize, count: u64);
    fn values(&mut self) -> &mut [i64];
    fn is_enabled(&self, rank: Rank) -> bool;
    /// Starts the clock of a transition that was disabled.
    fn enable(&mut self, rank: Rank);
    /// Stops the clock of a transition that was enabled.
    fn disable(&mut self, rank: Rank);
}

impl Rule {
    /// Whether the arcs and capacities allow it, given the `count` of each counter.
    #[inline]
    pub(super) fn arcs_allow(&self, count: impl Fn(usize) -> u64) -> bool {
        let fits = |room: &Room| {
            let kept = count(room.place).saturating_sub(room.taken);
            (kept + count(room.reserved)).saturating_add(room.given)
                <= room.capacity.min(MAX_TOKENS)
        };
        let is_met = |need: &Need| (need.at_least..=need.at_most).contains(&count(need.subject));
        self.needs.iter().all(is_met) && self.rooms.iter().all(fits)
    }
}

impl Model {
    /// Fills a store that is all zeros.
    pub(super) fn initialise(&self, store: &mut impl Store) -> Result<()> {
        for (place, &tokens) in self.net.initial_marking().iter().enumerate() {
            store.set_count(place, tokens);
        }
        store.values().copy_from_slice(self.net.initial_values());
        (0..self.rules.len()).try_for_each(|rank| self.retest(store, rank))
    }

    /// Takes the inputs of a ready transition and runs its action. If it is atomic, it also ends.
    #[inline]
    pub(super) fn start(&self, store: &mut impl Store, rank: Rank) -> Result<()> {
        let rule = &self.rules[rank];
        for &Move { place, weight } in &rule.takes {
            store.set_count(place, store.count(place).saturating_sub(weight));
        }
        if let Some(action) = &rule.action {
            let variables = &self.net.interpretation().variables;
            (variables.execute(action, store.values()))
                .map_err(|fault| self.net.failed(rule.id, "action", &fault))?;
        }
        store.disable(rank);
        if rule.is_atomic {
            self.give(store, rank, 1)?;
            self.notice(store, &rule.gives)?;
        } else {
            for room in &rule.rooms {
                store.set_count(room.reserved, store.count(room.reserved) + room.given);
            }
        }
        self.notice(store, &rule.takes)?;
        self.retest_disturbed(store, rank)?;
        // One with an input was noticed above, as a watcher of that place.
        match self.net.inputs(rule.id).is_empty() {
            true => self.retest(store, rank),
            false => Ok(()),
        }
    }

    /// Produces the outputs of `count` firings. [`Self::settle`] follows once all have ended.
    #[inline]
    pub(super) fn end(&self, store: &mut impl Store, rank: Rank, count: u64) -> Result<()> {
        for room in &self.rules[rank].rooms {
            store.set_count(
                room.reserved,
                store
                    .count(room.reserved)
                    .saturating_sub(room.given * count),
            );
        }
        self.give(store, rank, count)
    }

    /// Starts and stops the clocks that the end of a firing concerns.
    #[inline]
    pub(super) fn settle(&self, store: &mut impl Store, rank: Rank) -> Result<()> {
        let rule = &self.rules[rank];
        self.notice(store, &rule.gives)?;
        match rule.rooms.is_empty() {
            true => Ok(()),
            false => self.retest_disturbed(store, rank),
        }
    }

    /// [`Self::settle`] for many firings, which looks at a place of many transitions only once.
    #[inline(never)]
    pub(super) fn settle_all(
        &self,
        store: &mut impl Store,
        ended: impl Iterator<Item = Rank>,
    ) -> Result<()> {
        /// Looking at so few transitions again costs less than remembering the place.
        const FEW: usize = 8;
        let mut noticed = HashSet::default();
        let mut is_due = |place: usize| self.watchers[place].len() <= FEW || noticed.insert(place);
        for rank in ended {
            let rule = &self.rules[rank];
            for &step in rule.gives.iter().filter(|step| is_due(step.place)) {
                self.notice(store, &[step])?;
            }
            if !rule.rooms.is_empty() {
                self.retest_disturbed(store, rank)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn give(&self, store: &mut impl Store, rank: Rank, count: u64) -> Result<()> {
        for &Move { place, weight } in &self.rules[rank].gives {
            match store
                .count(place)
                .saturating_add(weight.saturating_mul(count))
            {
                tokens @ ..=MAX_TOKENS => store.set_count(place, tokens),
                _ => return Err(self.net.too_many_tokens(PlaceId::new(place))),
            }
        }
        Ok(())
    }

    /// Brings up to date the transitions whose arcs test the places of `moves`.
    #[inline]
    fn notice(&self, store: &mut impl Store, moves: &[Move]) -> Result<()> {
        for &Move { place, .. } in moves {
            let tokens = store.count(place);
            for need in &self.watchers[place] {
                let is_met = need.at_least <= tokens && tokens <= need.at_most;
                match (is_met, store.is_enabled(need.subject)) {
                    (false, true) => store.disable(need.subject),
                    (true, false) if self.allows(store, need.subject)? => {
                        store.enable(need.subject)
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn retest_disturbed(&self, store: &mut impl Store, rank: Rank) -> Result<()> {
        let mut concerned = self.rules[rank]
            .disturbs
            .iter()
            .flat_map(|&list| &self.retests[list]);
        concerned.try_for_each(|&other| self.retest(store, other))
    }

    fn retest(&self, store: &mut impl Store, rank: Rank) -> Result<()> {
        match (self.allows(store, rank)?, store.is_enabled(rank)) {
            (true, false) => store.enable(rank),
            (false, true) => store.disable(rank),
            _ => {}
        }
        Ok(())
    }

    /// A guard is evaluated only where the arcs allow the transition.
    #[inline]
    fn allows(&self, store: &mut impl Store, rank: Rank) -> Result<bool> {
        let rule = &self.rules[rank];
        if !rule.arcs_allow(|counter| store.count(counter)) {
            return Ok(false);
        }
        let Some(guard) = &rule.guard else {
            return Ok(true);
        };
        match self
            .net
            .interpretation()
            .variables
            .evaluate(guard, store.values())
        {
            Ok(value) => Ok(value != 0),
            Err(fault) => Err(self.net.failed(rule.id, "guard", &fault)),
        }
    }
}
