//! The rules that only remove nodes. Each leaves the draft to be tidied.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::draft::{Draft, Fate, tests};
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::Effect;
use crate::structure::firable::may_fire;
use crate::structure::room_for;

/// How many earlier nodes of the same effect a node is compared with.
const MOST_RIVALS: usize = 16;

impl Draft<'_> {
    pub(super) fn apply_rules(&mut self, meter: &Meter) -> Result<(), Stop> {
        let rules = [
            Self::drop_dead_transitions,
            Self::drop_idle_places,
            Self::drop_irrelevant_transitions,
            Self::drop_redundant_transitions,
            Self::drop_parallel_places,
        ];
        self.tidy(meter)?;
        for rule in rules {
            let before = self.changes;
            room_for(self.given, 64, meter)?;
            rule(self);
            meter.spend(self.transitions.len())?;
            if self.changes > before {
                self.tidy(meter)?;
            }
        }
        self.agglomerate(meter)
    }

    fn drop_dead_transitions(&mut self) {
        let initial: Vec<u64> = self.places.iter().map(|place| place.tokens).collect();
        let fires = may_fire(
            &initial,
            (0..self.transitions.len()).map(|number| self.effects(number)),
        );
        for dead in (0..fires.len()).filter(|&number| !fires[number]) {
            self.has_dead_transition = true;
            self.remove(dead);
        }
    }

    /// Places that never change, and invisible ones that never hold a transition back.
    fn drop_idle_places(&mut self) {
        for id in self
            .kept_places()
            .into_iter()
            .filter(|_| !self.needs.places)
        {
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
            } else if !place.visible && !self.needs.steps && effects().all(never_blocks) {
                self.remove_place(id, Fate::Dropped);
            }
        }
    }

    /// Keeps only what changes a visible place, and what can help to enable that.
    fn drop_irrelevant_transitions(&mut self) {
        if self.needs.deadlocks {
            return;
        }
        let mut relevant = vec![false; self.transitions.len()];
        let mut needed: Vec<bool> = self.places.iter().map(|place| place.visible).collect();
        let mut waiting: Vec<PlaceId> = self
            .kept_places()
            .into_iter()
            .filter(|place| needed[place.index()])
            .collect();
        while let Some(id) = waiting.pop() {
            let place = &self.places[id.index()];
            let matters = |effect: &Effect| {
                effect.changes() && (place.visible || !place.plain || effect.delta() > 0)
            };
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
    }

    /// Of two transitions with the same effect, one that is never enabled without the other.
    fn drop_redundant_transitions(&mut self) {
        let only_twins = self.needs.transitions || self.needs.steps;
        let mut by_effect = HashMap::<Vec<_>, Vec<usize>>::default();
        by_effect.reserve(self.kept_transitions().count());
        let mut redundant = Vec::new();
        let mut all: Vec<_> = self.kept_transitions().collect();
        all.sort_by_key(|(_, transition)| transition.effects.len());
        for (number, transition) in all {
            let change = |effect: &Effect| {
                (
                    effect.place,
                    effect.reset,
                    if effect.reset {
                        effect.produce as i64
                    } else {
                        effect.delta()
                    },
                )
            };
            let changes = transition
                .effects
                .iter()
                .filter(|effect| effect.changes())
                .map(change);
            let rivals = by_effect.entry(changes.collect()).or_default();
            let serves = |&&rival: &&usize| {
                self.is_enabled_with(rival, number)
                    && (!only_twins || self.is_enabled_with(number, rival))
            };
            match rivals.iter().find(serves) {
                Some(&rival) => redundant.push((number, rival)),
                None if rivals.len() < MOST_RIVALS => rivals.push(number),
                None => {}
            }
        }
        for (number, rival) in redundant {
            self.twins
                .get_mut(number)
                .into_iter()
                .for_each(|twin| *twin = Some(rival));
            self.remove(number);
        }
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
    fn drop_parallel_places(&mut self) {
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
    }
}
