//! The order of the rules, and the quick ones that only remove nodes. Each leaves the draft to be
//! tidied.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::draft::{Draft, Fate, Transition, tests};
use crate::PlaceId;
use crate::base::{Meter, Partition, Stop};
use crate::net::Effect;
use crate::structure::firable::may_fire;
use crate::structure::room_for;

/// How many earlier nodes of the same effect a node is compared with.
const MOST_RIVALS: usize = 16;

/// How many of the rules are quick.
const QUICK_RULES: usize = 6;
/// Each round is linear, and later ones find little.
const MOST_ROUNDS: usize = 40;
/// A round that removes less than one node in so many counts as having found nothing.
const LEAST_YIELD: usize = 2000;

/// What a transition does to the places that it changes, whatever it needs.
pub(super) fn changes(effects: &[Effect]) -> impl Iterator<Item = (PlaceId, bool, i64)> {
    let changing = effects.iter().filter(|effect| effect.changes());
    changing.map(|effect| match effect.reset {
        true => (effect.place, true, effect.produce as i64),
        false => (effect.place, false, effect.delta()),
    })
}

type Rule<'a> = fn(&mut Draft<'a>, &Meter) -> Result<(), Stop>;

/// A set of rules, as a bit for each in the order in which they are tried.
pub(super) type Rules = u16;
pub(super) const ALL_RULES: Rules = (1 << 12) - 1;

impl<'a> Draft<'a> {
    /// Applies the quick rules while they find something, and then the others.
    pub(super) fn apply_rules(&mut self, chosen: Rules, meter: &Meter) -> Result<(), Stop> {
        let rules: [Rule<'a>; ALL_RULES.count_ones() as usize] = [
            Self::drop_dead_transitions,
            Self::drop_idle_places,
            Self::drop_irrelevant_transitions,
            Self::drop_redundant_transitions,
            Self::drop_parallel_places,
            Self::agglomerate,
            Self::drop_implicit_places,
            Self::count_bundles,
            Self::merge_pools,
            Self::drop_endless_places,
            Self::fire_openers,
            Self::drop_short_cuts,
        ];
        let sound = match (self.needs.places, self.needs.steps) {
            (true, _) => QUICK_RULES,
            (false, true) => QUICK_RULES + 1,
            (false, false) => rules.len(),
        };
        let [quick, others] = [0..QUICK_RULES, QUICK_RULES..sound].map(|numbers| {
            let numbers = numbers.filter(|number| chosen >> number & 1 == 1);
            Vec::from_iter(numbers.map(|number| rules[number]))
        });
        self.tidy(meter)?;
        for _ in 0..MOST_ROUNDS {
            let least = self.size() / LEAST_YIELD;
            if self.apply(&quick, meter)? <= least && self.apply(&others, meter)? <= least {
                break;
            }
        }
        Ok(())
    }

    /// Gives the number of changes.
    fn apply(&mut self, rules: &[Rule<'a>], meter: &Meter) -> Result<usize, Stop> {
        let start = self.changes;
        room_for(self.given, 64, meter)?;
        for rule in rules {
            let before = self.changes;
            rule(self, meter)?;
            meter.spend(self.transitions.len())?;
            if self.changes > before {
                self.tidy(meter)?;
            }
        }
        Ok(self.changes - start)
    }

    fn drop_dead_transitions(&mut self, _: &Meter) -> Result<(), Stop> {
        let initial: Vec<u64> = self.places.iter().map(|place| place.tokens).collect();
        let fires = may_fire(
            &initial,
            (0..self.transitions.len()).map(|number| self.effects(number)),
        );
        for dead in (0..fires.len()).filter(|&number| !fires[number]) {
            self.has_dead_transition = true;
            self.remove(dead);
        }
        Ok(())
    }

    /// Places that never change, and invisible ones that never hold a transition back.
    fn drop_idle_places(&mut self, _: &Meter) -> Result<(), Stop> {
        if self.needs.places {
            return Ok(());
        }
        for id in self.kept_places() {
            let place = &self.places[id.index()];
            let effects = || self.uses(id).map(|(_, effect)| effect);
            let never_blocks = |effect: &Effect| {
                effect.allows(place.tokens)
                    && effect.at_most == u64::MAX
                    && !effect.reset
                    && effect.delta() >= 0
            };
            if effects().all(|effect| !effect.changes() && effect.allows(place.tokens)) {
                self.remove_place(id, Fate::Implied(None, place.tokens.into()));
            } else if !place.visible && effects().all(never_blocks) {
                self.remove_place(id, Fate::Dropped);
            }
        }
        Ok(())
    }

    /// Keeps only what changes a visible place, and what can help to enable that. Where deadlocks
    /// count, it also keeps what may fire for ever, and all that can enable or disable what is kept.
    fn drop_irrelevant_transitions(&mut self, meter: &Meter) -> Result<(), Stop> {
        if !self.needs.is_about_markings() {
            return Ok(());
        }
        let is_source =
            |(_, transition): (usize, &Transition)| !transition.effects.iter().any(tests);
        if self.needs.deadlocks && self.kept_transitions().any(is_source) {
            (self.is_never_dead, self.needs.deadlocks) = (true, false);
        }
        let mut relevant = match self.needs.deadlocks {
            true => self.restless(meter)?,
            false => vec![false; self.transitions.len()],
        };
        let mut needed: Vec<bool> = self.places.iter().map(|place| place.visible).collect();
        for number in (0..relevant.len()).filter(|&number| relevant[number]) {
            let tested = self.effects(number).iter().filter(|effect| tests(effect));
            tested.for_each(|effect| needed[effect.place.index()] = true);
        }
        let mut waiting = self.kept_places();
        waiting.retain(|place| needed[place.index()]);
        while let Some(id) = waiting.pop() {
            let place = &self.places[id.index()];
            let every_change_matters = place.visible || !place.plain || self.needs.deadlocks;
            let matters =
                |effect: &Effect| effect.changes() && (every_change_matters || effect.delta() > 0);
            for (transition, _) in self.uses(id).filter(|(_, effect)| matters(effect)) {
                if !std::mem::replace(&mut relevant[transition], true) {
                    let tested = self
                        .effects(transition)
                        .iter()
                        .filter(|effect| tests(effect))
                        .map(|effect| effect.place);
                    waiting.extend(
                        tested.filter(|place| !std::mem::replace(&mut needed[place.index()], true)),
                    );
                }
            }
        }
        (0..relevant.len())
            .filter(|&number| !relevant[number])
            .for_each(|number| self.remove(number));
        Ok(())
    }

    /// For each transition, whether it uses nothing up, or lies on a cycle of transitions that each
    /// fill a place that the next one drains. The others cannot fire for ever by themselves.
    fn restless(&self, meter: &Meter) -> Result<Vec<bool>, Stop> {
        let count = self.transitions.len();
        let fills =
            |effect: &&Effect| effect.produce > if effect.reset { 0 } else { effect.consume };
        let drains = |effect: &Effect| effect.delta() < 0 && !fills(&effect);
        let successors = |node: u32| {
            let place = (node as usize).checked_sub(count).map(PlaceId::new);
            let own = if place.is_none() {
                self.effects(node as usize)
            } else {
                &[]
            };
            let filled = own
                .iter()
                .filter(fills)
                .map(|effect| count + effect.place.index());
            let users = place.into_iter().flat_map(|place| self.uses(place));
            let drainers = users
                .filter(|(_, effect)| drains(effect))
                .map(|(user, _)| user);
            filled.chain(drainers).map(|node| node as u32)
        };
        let cycles = Partition::new(count + self.places.len(), successors, &meter.scoped())?;
        let is_restless = |number: usize| {
            let component = cycles.numbers[number] as usize;
            cycles.starts[component + 1] - cycles.starts[component] > 1
                || !self.effects(number).iter().any(drains)
        };
        Ok((0..count).map(is_restless).collect())
    }

    /// Of two transitions with the same effect, one that is never enabled without the other.
    fn drop_redundant_transitions(&mut self, _: &Meter) -> Result<(), Stop> {
        let only_twins = self.needs.transitions || self.needs.steps;
        let key = |(number, transition): (usize, &Transition)| {
            let hash = |hash: u64, change| FixedState::default().hash_one((hash, change));
            (
                changes(&transition.effects).fold(0, hash),
                transition.effects.len(),
                number,
            )
        };
        let mut all: Vec<_> = self.kept_transitions().map(key).collect();
        all.sort_unstable();
        let mut rivals = Vec::new();
        for alike in all.chunk_by(|one, other| one.0 == other.0) {
            rivals.clear();
            for &(_, _, number) in alike {
                let serves = |&&rival: &&usize| {
                    self.is_enabled_with(rival, number)
                        && (!only_twins || self.is_enabled_with(number, rival))
                        && changes(self.effects(rival)).eq(changes(self.effects(number)))
                };
                match rivals.iter().find(serves) {
                    Some(&rival) => {
                        let twin = self.twins.get_mut(number);
                        twin.into_iter().for_each(|twin| *twin = Some(rival));
                        self.remove(number);
                    }
                    None if rivals.len() < MOST_RIVALS => rivals.push(number),
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// Whether `transition` is enabled wherever `other` is.
    fn is_enabled_with(&self, transition: usize, other: usize) -> bool {
        let follows = |own: &Effect| {
            let theirs = self.transitions[other]
                .as_ref()
                .and_then(|kept| kept.on(own.place));
            theirs.is_some_and(|theirs| {
                own.at_least <= theirs.at_least && theirs.at_most <= own.at_most
            })
        };
        self.effects(transition)
            .iter()
            .filter(|effect| tests(effect))
            .all(follows)
    }

    /// The kept places whose changes hash as another's do. One pass over the transitions rules out
    /// most, far quicker than following each place to its users.
    fn places_that_may_change_alike(&self) -> Vec<PlaceId> {
        let mut hashes = vec![0u64; self.places.len()];
        for (number, transition) in self.kept_transitions() {
            for effect in transition.effects.iter().filter(|effect| effect.changes()) {
                hashes[effect.place.index()] ^=
                    FixedState::default().hash_one((number, effect.delta()));
            }
        }
        let (mut places, mut counts) = (self.kept_places(), HashMap::<u64, usize>::default());
        for place in &places {
            *counts.entry(hashes[place.index()]).or_default() += 1;
        }
        places.retain(|place| counts[&hashes[place.index()]] > 1);
        places
    }

    /// Of two places that change alike, one that never blocks a transition which the other allows.
    fn drop_parallel_places(&mut self, _: &Meter) -> Result<(), Stop> {
        let mut by_change = HashMap::<Vec<_>, Vec<PlaceId>>::default();
        let mut places = self.places_that_may_change_alike();
        places.retain(|place| self.places[place.index()].plain && !self.needs.places);
        places.sort_by_key(|place| {
            (
                self.places[place.index()].tokens,
                usize::MAX - self.places[place.index()].users.len(),
            )
        });
        for id in places {
            let changes = self
                .uses(id)
                .filter(|(_, effect)| effect.changes())
                .map(|(user, effect)| (user, effect.delta()));
            let rivals = by_change.entry(changes.collect()).or_default();
            let surplus =
                |rival: PlaceId| self.places[id.index()].tokens - self.places[rival.index()].tokens;
            let guards = |&&rival: &&PlaceId| {
                self.uses(id).all(|(user, own)| {
                    let theirs = self.transitions[user]
                        .as_ref()
                        .and_then(|kept| kept.on(rival));
                    own.at_least <= theirs.map_or(0, |theirs| theirs.at_least) + surplus(rival)
                })
            };
            match rivals.iter().find(guards) {
                Some(&rival) => {
                    let fate = Fate::Implied(Some(rival), surplus(rival).into());
                    self.places[rival.index()].visible |= self.places[id.index()].visible;
                    self.remove_place(id, fate);
                }
                None if rivals.len() < MOST_RIVALS => rivals.push(id),
                None => {}
            }
        }
        Ok(())
    }
}
