//! The rules that search: for places that others guard, and for transitions that two others make up.

use std::hash::BuildHasher;

use dashu_base::Gcd;
use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::agglomerate::sequence;
use super::draft::{Draft, Fate, tests};
use super::rules::changes;
use crate::PlaceId;
use crate::base::{Lists, Meter, Stop};
use crate::net::Effect;

/// The most places that guard one together.
const MOST_GUARDS: usize = 24;
/// The arcs that the search for one place's guards may look at: so many, and more for each of its own.
const LOOKS: (usize, usize) = (160, 12);
/// The first halves that are tried for one transition.
const MOST_HALVES: usize = 24;

/// A guess that a place always holds `surplus` more tokens than its guards together, or more.
struct Cover {
    guards: Vec<PlaceId>,
    surplus: i128,
    /// By transition, what it adds to the difference, and how many more tokens it needs of the place.
    gaps: HashMap<usize, (i128, i128)>,
    looks: usize,
}

impl Draft<'_> {
    /// Hidden places that hold enough tokens whenever some others do, as one beside a branch of a fork.
    pub(super) fn drop_implicit_places(&mut self, meter: &Meter) -> Result<(), Stop> {
        let mut cover = Cover {
            guards: Vec::new(),
            surplus: 0,
            gaps: HashMap::default(),
            looks: 0,
        };
        for place in self.kept_places() {
            let users = self.places[place.index()].users.len();
            let has_company = |(user, own): (usize, &Effect)| {
                let mut others = self
                    .effects(user)
                    .iter()
                    .filter(|other| other.place != place);
                own.delta() >= 0 || others.any(|other| other.delta() < 0)
            };
            meter.spend(1 + users)?;
            if !self.is_hidden(place) || users > 256 || !self.uses(place).all(has_company) {
                continue;
            }
            cover.gaps.clear();
            cover.guards.clear();
            (cover.surplus, cover.looks) = (0, LOOKS.0 + LOOKS.1 * users);
            meter.spend(cover.looks / 4)?;
            self.weigh(&mut cover, place, 1);
            if self.completes(&mut cover, place) {
                self.remove_place(place, Fate::Dropped);
            }
        }
        Ok(())
    }

    fn weigh(&self, cover: &mut Cover, place: PlaceId, sign: i128) {
        cover.surplus += sign * i128::from(self.places[place.index()].tokens);
        for (user, effect) in self.uses(place) {
            let gap = cover.gaps.entry(user).or_default();
            gap.0 += sign * i128::from(effect.delta());
            gap.1 += sign * i128::from(effect.at_least);
        }
    }

    /// Whether more guards make the guess true, and enough for every transition that needs `place`.
    fn completes(&self, cover: &mut Cover, place: PlaceId) -> bool {
        let falling = cover.gaps.iter().filter(|(_, gap)| gap.0 < 0);
        let falling = falling.map(|(&user, _)| user).min();
        let lacks =
            |&(user, own): &(usize, &Effect)| tests(own) && cover.gaps[&user].1 > cover.surplus;
        let Some(fault) = falling.or_else(|| self.uses(place).find(lacks).map(|(user, _)| user))
        else {
            return true;
        };
        cover.looks = cover.looks.saturating_sub(cover.gaps.len() / 4);
        for effect in self.effects(fault).iter().take(MOST_GUARDS) {
            let (guard, entry) = (effect.place, &self.places[effect.place.index()]);
            let helps = if falling.is_some() {
                effect.delta() < 0
            } else {
                tests(effect)
            };
            let is_new = guard != place && !cover.guards.contains(&guard);
            let has_room = cover.guards.len() < MOST_GUARDS && entry.users.len() < cover.looks;
            if helps && is_new && has_room && entry.plain && entry.fate == Fate::Kept {
                cover.looks -= entry.users.len();
                cover.guards.push(guard);
                self.weigh(cover, guard, -1);
                if self.completes(cover, place) {
                    return true;
                }
                cover.guards.pop();
                self.weigh(cover, guard, 1);
            }
        }
        false
    }

    /// A hidden place whose tokens move in bundles counts bundles, which lets other rules apply.
    pub(super) fn count_bundles(&mut self, meter: &Meter) -> Result<(), Stop> {
        for place in self.kept_places() {
            meter.tick()?;
            let divisor =
                |common: u64, weight| Some(common.gcd(weight)).filter(|&common| common > 1);
            let common = (self.uses(place))
                .flat_map(|(_, effect)| [effect.consume, effect.produce])
                .filter(|&weight| weight > 0)
                .try_fold(0, divisor);
            let Some(bundle @ 2..) = common.filter(|_| self.is_hidden(place)) else {
                continue;
            };
            let tokens = self.places[place.index()].tokens;
            let entry = &mut self.places[place.index()];
            entry.tokens /= bundle;
            for &(user, position) in &entry.users {
                let Some(transition) = &mut self.transitions[user as usize] else {
                    continue;
                };
                let effect = &mut transition.effects[position as usize];
                entry.testers -= usize::from(tests(effect));
                effect.at_least = effect
                    .at_least
                    .saturating_sub(tokens % bundle)
                    .div_ceil(bundle);
                (effect.consume, effect.produce) =
                    (effect.consume / bundle, effect.produce / bundle);
                entry.testers += usize::from(tests(effect));
            }
            self.changes += 1;
        }
        Ok(())
    }

    /// A transition adds no marking if two others can always fire in its place, to the same end.
    pub(super) fn drop_short_cuts(&mut self, meter: &Meter) -> Result<(), Stop> {
        if !self.needs.is_about_markings() {
            return Ok(());
        }
        let is_plain = |effect: &Effect| self.places[effect.place.index()].plain;
        // The hash of a sum of effects is the sum of their hashes.
        let hash = |effects: &[Effect]| {
            let part = |effect: &Effect| {
                FixedState::default()
                    .hash_one(effect.place)
                    .wrapping_mul(effect.delta() as u64)
            };
            effects.iter().map(part).fold(0, u64::wrapping_add)
        };
        let plain: Vec<_> = (self.kept_transitions())
            .filter(|(_, transition)| transition.effects.iter().all(is_plain))
            .map(|(number, transition)| (number, hash(&transition.effects)))
            .filter(|&(_, hash)| hash != 0)
            .collect();
        let by_hash: HashMap<u64, usize> =
            plain.iter().map(|&(number, hash)| (hash, number)).collect();
        let needed = |number| self.effects(number).iter().filter(|effect| tests(effect));
        let filed = plain.iter().filter_map(|&entry| {
            let places = needed(entry.0).map(|effect| effect.place.index());
            Some((
                places.min_by_key(|&place| self.places[place].testers)?,
                entry,
            ))
        });
        let filed = Lists::counted(self.places.len(), filed, &meter.scoped())?;
        for (whole, own) in plain {
            meter.spend(MOST_HALVES / 2)?;
            let needed = self.effects(whole).iter().filter(|effect| tests(effect));
            let halves = needed.flat_map(|effect| &filed[effect.place.index()]);
            let makes_up = |&(first, hash): &(usize, u64)| {
                let second = by_hash.get(&own.wrapping_sub(hash));
                second.is_some_and(|&second| self.is_made_up(whole, first, second))
            };
            if halves.take(MOST_HALVES).any(makes_up) {
                self.remove(whole);
            }
        }
        Ok(())
    }

    fn is_made_up(&self, whole: usize, first: usize, second: usize) -> bool {
        let is_other = |half: usize| half != whole && self.transitions[half].is_some();
        let Some(kept) = self.transitions[whole]
            .as_ref()
            .filter(|_| is_other(first) && is_other(second))
        else {
            return false;
        };
        sequence(self.effects(first), self.effects(second), 1, |_| false).is_some_and(|both| {
            let needs_no_more = |effect: &Effect| {
                effect.at_least <= kept.on(effect.place).map_or(0, |own| own.at_least)
            };
            changes(&both).eq(changes(&kept.effects)) && both.iter().all(needs_no_more)
        })
    }
}
