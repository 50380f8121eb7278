//! Berthelot's agglomerations: a place goes, and what fills it is fused with what empties it.

use super::draft::{Draft, Fate, Transition, tests};
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::{Effect, MAX_TOKENS};

/// The arcs that one agglomeration may add, and the most that a fused transition may have.
const MOST_NEW_ARCS: usize = 64;
const MOST_ARCS: usize = 512;

/// The transitions around a place, none of which is on both sides.
struct Passage {
    place: PlaceId,
    /// Each with the tokens that it puts in.
    feeders: Vec<(usize, u64)>,
    /// Each takes one token, and needs no more.
    takers: Vec<usize>,
}

impl Draft<'_> {
    pub(super) fn agglomerate(&mut self, meter: &Meter) -> Result<(), Stop> {
        for place in self.kept_places().into_iter().filter(|_| !self.needs.steps) {
            meter.spend(1 + self.places[place.index()].users.len())?;
            let Some(passage) = self.passage(place).filter(|it| self.stays_small(it)) else {
                continue;
            };
            if self.can_hasten_takers(&passage) || self.can_postpone_feeders(&passage) {
                self.fuse(&passage, meter)?;
            }
        }
        Ok(())
    }

    fn passage(&self, place: PlaceId) -> Option<Passage> {
        let (mut feeders, mut takers) = (Vec::new(), Vec::new());
        self.is_hidden(place).then_some(())?;
        for (transition, effect) in self.uses(place) {
            match (effect.at_least, effect.consume, effect.produce) {
                (0, 0, tokens) => feeders.push((transition, tokens)),
                (1, 1, 0) => takers.push(transition),
                _ => return None,
            }
        }
        (!feeders.is_empty() && !takers.is_empty()).then_some(Passage {
            place,
            feeders,
            takers,
        })
    }

    /// Whether the place is invisible, and extra tokens in it do no harm.
    fn is_hidden(&self, place: PlaceId) -> bool {
        self.places[place.index()].plain && !self.places[place.index()].visible
    }

    fn stays_small(
        &self,
        Passage {
            feeders, takers, ..
        }: &Passage,
    ) -> bool {
        let arcs = |&transition: &usize| self.effects(transition).len() - 1;
        let (feeding, taking) = (
            feeders.iter().map(|it| arcs(&it.0)),
            takers.iter().map(arcs),
        );
        let widest = feeding.clone().max().unwrap_or(0) + taking.clone().max().unwrap_or(0);
        let added = feeding.sum::<usize>() * (takers.len() - 1)
            + taking.sum::<usize>() * (feeders.len() - 1);
        let pairs = feeders.len() * takers.len();
        pairs <= feeders.len() + takers.len() + 2 && added <= MOST_NEW_ARCS && widest <= MOST_ARCS
    }

    /// Takers that wait for nothing else and only fill hidden places can fire as soon as fed.
    fn can_hasten_takers(
        &self,
        Passage {
            place,
            feeders,
            takers,
        }: &Passage,
    ) -> bool {
        let harmless = |it: &Effect| it.place == *place || (self.is_hidden(it.place) && !tests(it));
        let one_at_a_time =
            self.places[place.index()].tokens == 0 && feeders.iter().all(|it| it.1 == 1);
        // Several takers are a choice, which would be made early, and once for all tokens.
        (takers.len() == 1 || (one_at_a_time && !self.needs.branching))
            && takers
                .iter()
                .all(|&taker| self.effects(taker).iter().all(harmless))
    }

    /// Feeders that only move tokens from hidden places into this one can wait until a taker fires.
    fn can_postpone_feeders(&self, Passage { place, feeders, .. }: &Passage) -> bool {
        let needs = self.needs;
        let can_wait = |&(feeder, tokens): &(usize, u64)| {
            let mut others = self.effects(feeder).iter().filter(|it| it.place != *place);
            // A feeder that could take another's tokens, or fire forever, decides about deadlocks.
            let private = |it: &Effect| {
                self.uses(it.place)
                    .all(|(user, it)| user == feeder || !tests(it))
            };
            let only_takes = |it: &Effect| {
                self.is_hidden(it.place) && it.produce == 0 && it.at_least == it.consume
            };
            tokens == 1
                && (!needs.deadlocks || others.clone().next().is_some())
                && others.all(|it| only_takes(it) && (!needs.deadlocks || private(it)))
        };
        self.places[place.index()].tokens == 0
            && !needs.branching
            && (feeders.len() == 1 || !needs.transitions)
            && feeders.iter().all(can_wait)
    }

    /// Does nothing if a count would overflow.
    fn fuse(
        &mut self,
        Passage {
            place,
            feeders,
            takers,
        }: &Passage,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let pairs = || {
            feeders
                .iter()
                .flat_map(|&feeder| takers.iter().map(move |&taker| (feeder, taker)))
        };
        let fused = pairs().map(|((feeder, times), taker)| {
            sequence(self.effects(feeder), self.effects(taker), times, *place)
        });
        let (tokens, first) = (self.places[place.index()].tokens, takers[0]);
        let passed_on = self.effects(first).iter().map(|effect| {
            let total = effect
                .produce
                .checked_mul(tokens)?
                .checked_add(self.places[effect.place.index()].tokens);
            Some((effect.place, total.filter(|&it| it <= MAX_TOKENS)?))
        });
        let (Some(fused), Some(passed_on)) = (
            fused.collect::<Option<Vec<_>>>(),
            passed_on.collect::<Option<Vec<_>>>(),
        ) else {
            return Ok(());
        };
        let meaning = |draft: &Self, it: usize| {
            draft.transitions[it]
                .as_ref()
                .expect("a kept transition")
                .meaning
        };
        if tokens > 0 {
            passed_on
                .into_iter()
                .for_each(|(place, total)| self.places[place.index()].tokens = total);
            self.steps.prelude.push((meaning(self, first), tokens));
        }
        for (((feeder, times), taker), effects) in pairs().zip(fused) {
            let (first, then) = (meaning(self, feeder), meaning(self, taker));
            let meaning = self.steps.join(first, then, times);
            self.add(Transition { effects, meaning }, meter)?;
        }
        for transition in feeders.iter().map(|it| it.0).chain(takers.iter().copied()) {
            meter.release(size_of_val(self.effects(transition)));
            self.remove(transition);
        }
        self.remove_place(*place, Fate::Dropped);
        Ok(())
    }
}

/// The effects of firing `first` and then `second`, on all places but `between`. The places that
/// both touch are plain, and `second` is repeated only if it tests none.
fn sequence(
    first: &[Effect],
    second: &[Effect],
    times: u64,
    between: PlaceId,
) -> Option<Vec<Effect>> {
    let fits = |count: Option<u64>| count.filter(|&it| it <= MAX_TOKENS);
    let mut effects: Vec<Effect> = first
        .iter()
        .filter(|it| it.place != between)
        .copied()
        .collect();
    for later in second.iter().filter(|it| it.place != between) {
        let later = Effect {
            produce: fits(later.produce.checked_mul(times))?,
            ..*later
        };
        match effects.binary_search_by_key(&later.place, |it| it.place) {
            Err(at) => effects.insert(at, later),
            Ok(at) => {
                let earlier = effects[at];
                let needed = (later.at_least + earlier.consume).saturating_sub(earlier.produce);
                let handed_over = earlier.produce.min(later.consume);
                effects[at] = Effect {
                    at_least: fits(Some(needed.max(earlier.at_least)))?,
                    consume: fits(Some(earlier.consume + (later.consume - handed_over)))?,
                    produce: fits(Some(later.produce + (earlier.produce - handed_over)))?,
                    ..earlier
                };
            }
        }
    }
    Some(effects)
}
