//! What can no longer happen after a marking, as far as the arcs alone tell.
//!
//! A transition may fire only if each place that holds it back may move its way. The places that
//! nothing moves keep their tokens for good, and that can settle a term in all later states.

use std::sync::Arc;

use super::LocalSearch;
use super::terms::{Term, TermId};
use crate::base::{Stop, stack};
use crate::engines::guided::cursor::Noted;
use crate::engines::guided::roles::Role;
use crate::{PlaceId, Result};

pub(super) struct Fate {
    may_fire: Noted,
    /// The lists of transitions that raise or lower a place, of which one may fire.
    moves: Noted,
}

impl LocalSearch {
    /// Whether `goal` is false in `state` and all after it, if that shows within `limit`.
    pub(super) fn is_doomed(
        &mut self,
        term: TermId,
        goal: TermId,
        state: u32,
        limit: u64,
    ) -> Result<bool, Stop> {
        if self.records[term].open_fate == Some(state) || self.left(limit) < 256 {
            return Ok(false);
        }
        let mut fate = match self.fate.take() {
            Some(fate) => fate,
            None => Fate {
                may_fire: Noted::new(self.cursor.net.transition_count(), &self.meter)?,
                moves: Noted::new(self.roles.len(), &self.meter)?,
            },
        };
        self.go_to(state);
        let mut is_doomed = false;
        if self.foresee(&mut fate, limit)? {
            is_doomed = self.for_good(goal, &fate, &mut 256) == Some(false);
            self.records[term].open_fate = Some(state);
        }
        self.fate = Some(fate);
        Ok(is_doomed)
    }

    /// Whether all that may happen after the cursor's marking is found within `limit`.
    fn foresee(&mut self, fate: &mut Fate, limit: u64) -> Result<bool, Stop> {
        fate.may_fire.clear();
        fate.moves.clear();
        let mut ready = self.cursor.enabled().to_vec();
        for transition in &ready {
            fate.may_fire.insert(transition.index());
        }
        while let Some(transition) = ready.pop() {
            if !self.has_effort(limit)? {
                return Ok(false);
            }
            let (net, marking, mut looks) = (&self.cursor.net, self.cursor.marking(), 0);
            for effect in net.effects(transition) {
                for (way, need) in [
                    (Role::Raises, Role::NeedsTokens),
                    (Role::Lowers, Role::NeedsRoom),
                ] {
                    if !way.fits(effect) || !fate.moves.insert(way.list(effect.place)) {
                        continue;
                    }
                    for &other in &self.roles[need.list(effect.place)] {
                        looks += 1;
                        let effects = net.effects(other).iter();
                        let mut remedies = effects.filter_map(|own| Role::remedy(own, marking));
                        if !fate.may_fire.contains(other.index())
                            && remedies.all(|list| fate.moves.contains(list))
                        {
                            fate.may_fire.insert(other.index());
                            ready.push(other);
                        }
                    }
                }
            }
            self.cursor.work += 2 + looks;
        }
        Ok(true)
    }

    /// The value that the term has at the cursor and ever after, if so many `looks` show one.
    fn for_good(&mut self, term: TermId, fate: &Fate, looks: &mut u32) -> Option<bool> {
        *looks = looks.checked_sub(1)?;
        let terms = Arc::clone(&self.terms);
        stack::deeper(|| match *terms.term(term) {
            Term::Predicate(position) => {
                let predicate = &terms.predicates[position];
                self.cursor.work += 8 * predicate.size() as u64;
                let range = |place: PlaceId| {
                    let tokens = self.cursor.marking()[place.index()];
                    let may = |way: Role| fate.moves.contains(way.list(place));
                    let least = if may(Role::Lowers) { 0 } else { tokens };
                    (least, if may(Role::Raises) { u64::MAX } else { tokens })
                };
                predicate.within(&self.cursor.net, &range).as_constant()
            }
            Term::Not(inner) => self.for_good(inner, fate, looks).map(|holds| !holds),
            Term::All(ref parts) => {
                let mut all = Some(true);
                for &part in parts {
                    match self.for_good(part, fate, looks) {
                        Some(false) => return Some(false),
                        value => all = all.and(value),
                    }
                }
                all
            }
            Term::Next(inner) => self.for_good(inner, fate, looks).filter(|holds| !holds),
            Term::Until(ref until) => self.for_good(until.goal, fate, looks),
            Term::Always(hold) => self.for_good(hold, fate, looks),
        })
    }
}
