//! Berthelot's agglomerations: a place goes, and what fills it is fused with what empties it.

use std::collections::BTreeMap;

use super::draft::{Draft, Fate, Transition, tests};
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::{Effect, MAX_TOKENS};

/// The arcs that one agglomeration may add, and the most that a fused transition may have.
const MOST_NEW_ARCS: usize = 64;
const MOST_ARCS: usize = 512;
/// A transition with more arcs takes in all its narrow neighbours at once, as each fusion copies it.
const WIDE: usize = 64;

/// The transitions around a place, none of which is on both sides.
struct Passage {
    place: PlaceId,
    /// Each with the tokens that it puts in.
    feeders: Vec<(usize, u64)>,
    /// Each takes one token, and needs no more.
    takers: Vec<usize>,
}

/// Which neighbours a wide transition takes in.
#[derive(Clone, Copy)]
enum Side {
    Takers,
    Feeders,
}

impl Draft<'_> {
    pub(super) fn agglomerate(&mut self, meter: &Meter) -> Result<(), Stop> {
        if self.needs.steps {
            return Ok(());
        }
        self.absorb(Side::Takers, meter)?;
        self.absorb(Side::Feeders, meter)?;
        for place in self.kept_places() {
            meter.spend(1 + self.places[place.index()].users.len())?;
            let Some(passage) = self
                .passage(place)
                .filter(|passage| self.stays_small(passage))
            else {
                continue;
            };
            if self.can_hasten_takers(&passage) || self.can_postpone_feeders(&passage) {
                self.fuse(&passage, meter)?;
            }
        }
        Ok(())
    }

    /// Fuses each wide transition with the narrow ones that have a place to themselves on one side.
    /// No two such fusions touch each other's place, so all can be judged before any is made.
    fn absorb(&mut self, side: Side, meter: &Meter) -> Result<(), Stop> {
        let is_wide = |transition: usize| self.effects(transition).len() > WIDE;
        if !(0..self.transitions.len()).any(is_wide) {
            return Ok(());
        }
        let mut by_wide = BTreeMap::<usize, Vec<_>>::new();
        for place in self
            .kept_places()
            .into_iter()
            .filter(|place| self.places[place.index()].tokens == 0)
        {
            meter.spend(1 + self.places[place.index()].users.len())?;
            let Some(passage) = self.passage(place) else {
                continue;
            };
            let (&[(feeder, times)], &[taker]) = (&passage.feeders[..], &passage.takers[..]) else {
                continue;
            };
            let (wide, narrow, is_allowed): (_, _, fn(&Self, &Passage) -> bool) = match side {
                Side::Takers => (feeder, taker, Self::can_hasten_takers),
                Side::Feeders => (taker, feeder, Self::can_postpone_feeders),
            };
            if is_wide(wide) && !is_wide(narrow) && is_allowed(self, &passage) {
                by_wide
                    .entry(wide)
                    .or_default()
                    .push((place, narrow, times));
            }
        }
        for (wide, neighbours) in by_wide {
            let Some(effects) = self.absorbed(wide, &neighbours, side) else {
                continue;
            };
            let mut meaning = self.meaning(wide);
            for (place, narrow, times) in neighbours {
                let theirs = self.meaning(narrow);
                meaning = match side {
                    Side::Takers => self.steps.join(meaning, theirs, times),
                    Side::Feeders => self.steps.join(theirs, meaning, 1),
                };
                self.retire(narrow, meter);
                self.remove_place(place, Fate::Dropped);
            }
            self.retire(wide, meter);
            self.add(Transition { effects, meaning }, meter)?;
        }
        Ok(())
    }

    /// The effects of `wide` together with its neighbours, unless a count overflows. Those only put
    /// tokens in places, or only take them, so their order does not matter.
    fn absorbed(
        &self,
        wide: usize,
        neighbours: &[(PlaceId, usize, u64)],
        side: Side,
    ) -> Option<Vec<Effect>> {
        let mut all = Vec::new();
        for &(place, narrow, times) in neighbours {
            all.extend(sequence(&[], self.effects(narrow), times, |other| {
                other == place
            })?);
        }
        all.sort_by_key(|effect| effect.place);
        let merged = |same: &[Effect]| {
            same[1..]
                .iter()
                .try_fold(same[0], |sum, next| then(&sum, next))
        };
        let together: Vec<Effect> = all
            .chunk_by(|one, other| one.place == other.place)
            .map(merged)
            .collect::<Option<_>>()?;
        let is_gone = |place| {
            neighbours
                .binary_search_by_key(&place, |neighbour| neighbour.0)
                .is_ok()
        };
        match side {
            Side::Takers => sequence(self.effects(wide), &together, 1, is_gone),
            Side::Feeders => sequence(&together, self.effects(wide), 1, is_gone),
        }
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

    fn stays_small(
        &self,
        Passage {
            feeders, takers, ..
        }: &Passage,
    ) -> bool {
        let arcs = |&transition: &usize| self.effects(transition).len() - 1;
        let (feeding, taking) = (
            feeders.iter().map(|feeder| arcs(&feeder.0)),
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
        let harmless = |effect: &Effect| {
            effect.place == *place || (self.is_hidden(effect.place) && !tests(effect))
        };
        let one_at_a_time =
            self.places[place.index()].tokens == 0 && feeders.iter().all(|feeder| feeder.1 == 1);
        // Several takers are a choice, which would be made early, and once for all tokens.
        (takers.len() == 1 || (one_at_a_time && !self.needs.branching))
            && takers
                .iter()
                .all(|&taker| self.effects(taker).iter().all(harmless))
    }

    /// Feeders that only move tokens from hidden places into this one can wait until a taker fires.
    fn can_postpone_feeders(
        &self,
        Passage {
            place,
            feeders,
            takers,
        }: &Passage,
    ) -> bool {
        let needs = &self.needs;
        // Then a feeder is enabled just when a fused transition is.
        let are_takers_ready = needs.deadlocks
            && takers.iter().all(|&taker| {
                let mut tested = self.effects(taker).iter().filter(|effect| tests(effect));
                tested.all(|effect| effect.place == *place)
            });
        let can_wait = |&(feeder, tokens): &(usize, u64)| {
            let mut others = self
                .effects(feeder)
                .iter()
                .filter(|effect| effect.place != *place);
            // A feeder that could take another's tokens, or fire forever, decides about deadlocks.
            let private = |effect: &Effect| {
                self.places[effect.place.index()].testers == usize::from(tests(effect))
            };
            let only_takes = |effect: &Effect| {
                self.is_hidden(effect.place)
                    && effect.produce == 0
                    && effect.at_least == effect.consume
            };
            tokens == 1
                && (!needs.deadlocks || others.clone().next().is_some())
                && others.all(|effect| {
                    only_takes(effect) && (!needs.deadlocks || are_takers_ready || private(effect))
                })
        };
        self.places[place.index()].tokens == 0
            && !needs.branching
            && (feeders.len() == 1 || !needs.transitions || are_takers_ready)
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
            sequence(self.effects(feeder), self.effects(taker), times, |other| {
                other == *place
            })
        });
        let (tokens, first) = (self.places[place.index()].tokens, takers[0]);
        let passed_on = self.effects(first).iter().map(|effect| {
            let total = effect
                .produce
                .checked_mul(tokens)?
                .checked_add(self.places[effect.place.index()].tokens);
            Some((effect.place, fits(total)?))
        });
        let (Some(fused), Some(passed_on)) = (
            fused.collect::<Option<Vec<_>>>(),
            passed_on.collect::<Option<Vec<_>>>(),
        ) else {
            return Ok(());
        };
        if tokens > 0 {
            passed_on
                .into_iter()
                .for_each(|(place, total)| self.places[place.index()].tokens = total);
            self.steps.prelude.push((self.meaning(first), tokens));
        }
        for (((feeder, times), taker), effects) in pairs().zip(fused) {
            let (first, then) = (self.meaning(feeder), self.meaning(taker));
            let meaning = self.steps.join(first, then, times);
            self.add(Transition { effects, meaning }, meter)?;
        }
        for transition in feeders
            .iter()
            .map(|feeder| feeder.0)
            .chain(takers.iter().copied())
        {
            self.retire(transition, meter);
        }
        self.remove_place(*place, Fate::Dropped);
        Ok(())
    }
}

fn fits(count: Option<u64>) -> Option<u64> {
    count.filter(|&count| count <= MAX_TOKENS)
}

/// The effects of firing `first` and then `second`, on all places that are not gone. The places
/// that both touch are plain, and `second` is repeated only if it tests none.
pub(super) fn sequence(
    first: &[Effect],
    second: &[Effect],
    times: u64,
    is_gone: impl Fn(PlaceId) -> bool,
) -> Option<Vec<Effect>> {
    let mut effects = Vec::with_capacity(first.len() + second.len());
    let mut first = first
        .iter()
        .filter(|effect| !is_gone(effect.place))
        .peekable();
    for later in second.iter().filter(|effect| !is_gone(effect.place)) {
        let later = Effect {
            produce: fits(later.produce.checked_mul(times))?,
            ..*later
        };
        while let Some(&before) = first.next_if(|earlier| earlier.place < later.place) {
            effects.push(before);
        }
        effects.push(
            match first.next_if(|earlier| earlier.place == later.place) {
                Some(earlier) => then(earlier, &later)?,
                None => later,
            },
        );
    }
    effects.extend(first);
    Some(effects)
}

/// One effect and then another, on a plain place.
fn then(earlier: &Effect, later: &Effect) -> Option<Effect> {
    let needed = (later.at_least + earlier.consume).saturating_sub(earlier.produce);
    let handed_over = earlier.produce.min(later.consume);
    Some(Effect {
        at_least: fits(Some(needed.max(earlier.at_least)))?,
        consume: fits(Some(earlier.consume + (later.consume - handed_over)))?,
        produce: fits(Some(later.produce + (earlier.produce - handed_over)))?,
        ..*earlier
    })
}
