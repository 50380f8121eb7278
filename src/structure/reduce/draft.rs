//! A net that rules can edit. Nodes keep their numbers until it is finished.

use super::facts::Facts;
use super::questions::{Needs, Outcome};
use super::steps::{Sequence, Steps};
use crate::base::{Meter, Stop};
use crate::net::{Effect, MAX_TOKENS, Net, NetBuilder, Unit};
use crate::structure::room_for;
use crate::{PlaceId, Result, TransitionId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    /// Nothing depends on its tokens.
    Dropped,
    /// It always holds this many tokens more than the other place, or than none.
    Implied(Option<PlaceId>, i128),
}

pub(super) struct Place {
    pub(super) tokens: u64,
    pub(super) visible: bool,
    /// No transition resets it or limits it from above, so that more tokens never do harm.
    pub(super) plain: bool,
    pub(super) fate: Fate,
    /// The transitions with an effect on it, and some that are gone, each with that effect's position.
    pub(super) users: Vec<(u32, u32)>,
    /// How many of the transitions that are left need something of it.
    pub(super) testers: usize,
}

pub(super) struct Transition {
    /// Sorted by place.
    pub(super) effects: Vec<Effect>,
    pub(super) meaning: Sequence,
}

impl Transition {
    pub(super) fn on(&self, place: PlaceId) -> Option<&Effect> {
        let found = self
            .effects
            .binary_search_by_key(&place, |effect| effect.place);
        found.ok().map(|at| &self.effects[at])
    }
}

pub(super) fn tests(effect: &Effect) -> bool {
    effect.at_least > 0 || effect.at_most < u64::MAX
}

/// What a transition takes up, in its own list and in its places'.
fn bytes_of(effects: &[Effect]) -> usize {
    size_of_val(effects) + 2 * effects.len() * size_of::<usize>()
}

pub(super) struct Draft<'a> {
    pub(super) given: &'a Net,
    pub(super) needs: Needs,
    pub(super) places: Vec<Place>,
    pub(super) transitions: Vec<Option<Transition>>,
    /// For a given transition that was dropped for being the same as another, that one.
    pub(super) twins: Vec<Option<usize>>,
    pub(super) steps: Steps,
    pub(super) has_dead_transition: bool,
    /// Whether some transition is enabled in every marking.
    pub(super) is_never_dead: bool,
    pub(super) changes: usize,
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        given: &'a Net,
        needs: Needs,
        facts: Option<&Facts>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        room_for(given, 192, meter)?;
        let place = |(&tokens, &visible): (&u64, &bool)| Place {
            tokens,
            visible,
            plain: true,
            fate: Fate::Kept,
            users: Vec::new(),
            testers: 0,
        };
        let mut draft = Self {
            given,
            places: given
                .initial_marking()
                .iter()
                .zip(&needs.visible)
                .map(place)
                .collect(),
            needs,
            transitions: Vec::new(),
            twins: vec![None; given.transition_count()],
            steps: Steps::new(given.transition_count()),
            has_dead_transition: false,
            is_never_dead: false,
            changes: 0,
        };
        for transition in given.transitions() {
            let (mut effects, meaning) = (
                given.effects(transition).to_vec(),
                Sequence(transition.index()),
            );
            if let Some(facts) = facts {
                if !facts.allows(&effects) {
                    (draft.has_dead_transition, draft.changes) = (true, draft.changes + 1);
                    meter.push(&mut draft.transitions, None)?;
                    continue;
                }
                // An upper limit that is never met only keeps rules from applying.
                let is_idle = |effect: &&mut Effect| {
                    (facts.most(effect.place)..u64::MAX).contains(&effect.at_most)
                };
                for effect in effects.iter_mut().filter(is_idle) {
                    (effect.at_most, draft.changes) = (u64::MAX, draft.changes + 1);
                }
            }
            draft.add(Transition { effects, meaning }, meter)?;
        }
        Ok(draft)
    }

    pub(super) fn add(&mut self, transition: Transition, meter: &Meter) -> Result<(), Stop> {
        meter.spend(1 + transition.effects.len())?;
        meter.charge(bytes_of(&transition.effects))?;
        let number = u32::try_from(self.transitions.len()).map_err(|_| Stop::Memory)?;
        for (position, effect) in (0..).zip(&transition.effects) {
            let place = &mut self.places[effect.place.index()];
            place.testers += usize::from(tests(effect));
            // Most places have few users, and the meter's first step is to eight.
            place.users.try_reserve(1).map_err(|_| Stop::Memory)?;
            place.users.push((number, position));
        }
        meter.push(&mut self.transitions, Some(transition))
    }

    pub(super) fn remove(&mut self, transition: usize) {
        let Some(removed) = self.transitions[transition].take() else {
            return;
        };
        for effect in removed.effects.iter().filter(|effect| tests(effect)) {
            self.places[effect.place.index()].testers -= 1;
        }
        self.changes += 1;
    }

    /// [`Self::remove`] for a transition that makes way for new ones.
    pub(super) fn retire(&mut self, transition: usize, meter: &Meter) {
        meter.release(bytes_of(self.effects(transition)));
        self.remove(transition);
    }

    pub(super) fn meaning(&self, transition: usize) -> Sequence {
        let kept = self.transitions[transition].as_ref();
        kept.expect("a kept transition").meaning
    }

    /// Whether the place is kept but invisible, and extra tokens in it do no harm.
    pub(super) fn is_hidden(&self, place: PlaceId) -> bool {
        let place = &self.places[place.index()];
        place.plain && !place.visible && place.fate == Fate::Kept
    }

    /// The nodes that are left.
    pub(super) fn size(&self) -> usize {
        let kept = self.places.iter().filter(|place| place.fate == Fate::Kept);
        kept.count() + self.kept_transitions().count()
    }

    /// Its effects go at the next [`Self::tidy`].
    pub(super) fn remove_place(&mut self, place: PlaceId, fate: Fate) {
        self.places[place.index()].fate = fate;
        self.changes += 1;
    }

    /// Drops what refers to removed nodes, and finds out again which places are plain.
    pub(super) fn tidy(&mut self, meter: &Meter) -> Result<(), Stop> {
        for place in &mut self.places {
            place.plain = true;
            place.users.clear();
        }
        for (number, transition) in self.transitions.iter_mut().enumerate() {
            let Some(Transition { effects, .. }) = transition else {
                continue;
            };
            meter.spend(1 + effects.len())?;
            effects.retain(|effect| {
                self.places[effect.place.index()].fate == Fate::Kept
                    && (tests(effect) || effect.changes())
            });
            for (position, effect) in (0..).zip(effects) {
                let place = &mut self.places[effect.place.index()];
                place.plain &= !effect.reset && effect.at_most == u64::MAX;
                place.users.push((number as u32, position));
            }
        }
        Ok(())
    }

    pub(super) fn kept_places(&self) -> Vec<PlaceId> {
        self.given
            .places()
            .filter(|place| self.places[place.index()].fate == Fate::Kept)
            .collect()
    }

    pub(super) fn kept_transitions(&self) -> impl Iterator<Item = (usize, &Transition)> {
        self.transitions
            .iter()
            .enumerate()
            .filter_map(|(number, slot)| Some((number, slot.as_ref()?)))
    }

    /// Each transition that touches the place, with its effect there.
    pub(super) fn uses(&self, place: PlaceId) -> impl Iterator<Item = (usize, &Effect)> + Clone {
        let users = self.places[place.index()].users.iter();
        users.filter_map(move |&(user, position)| {
            let effect = self.effects(user as usize).get(position as usize)?;
            Some((user as usize, effect))
        })
    }

    pub(super) fn effects(&self, transition: usize) -> &[Effect] {
        self.transitions[transition]
            .as_ref()
            .map_or(&[], |kept| &kept.effects)
    }

    pub(super) fn finish(mut self, meter: &Meter) -> Result<Outcome> {
        let (mut place_ids, mut transition_ids) = (
            vec![None; self.places.len()],
            vec![None; self.transitions.len()],
        );
        for (id, place) in self.kept_places().into_iter().enumerate() {
            place_ids[place.index()] = Some(PlaceId::new(id));
        }
        let mut meanings = Vec::new();
        for (number, transition) in self.kept_transitions() {
            transition_ids[number] = Some(TransitionId::new(meanings.len()));
            meanings.push(transition.meaning);
        }
        let net = match self.changes {
            0 => self.given.clone(),
            _ => self.build(&place_ids, meter)?,
        };
        let twin_of =
            |number| std::iter::successors(Some(number), |&number| *self.twins.get(number)?).last();
        let transitions = (0..self.twins.len())
            .map(|number| transition_ids[twin_of(number)?])
            .collect();
        let places = self
            .given
            .places()
            .map(|place| self.resolve(place, &place_ids))
            .collect();
        self.steps.meanings = meanings;
        Ok(Outcome {
            net,
            needs: self.needs,
            is_never_dead: self.is_never_dead,
            steps: self.steps,
            places,
            transitions,
            has_dead_transition: self.has_dead_transition,
        })
    }

    fn build(&self, place_ids: &[Option<PlaceId>], meter: &Meter) -> Result<Net> {
        room_for(self.given, 128, meter)?;
        let mut builder = NetBuilder::new();
        builder.name(self.given.name());
        for place in self.kept_places() {
            builder.place(
                self.given.place_name(place),
                self.places[place.index()].tokens,
            );
        }
        for (number, transition) in self.kept_transitions() {
            meter.spend(4 + transition.effects.len())?;
            let id = builder.transition(&format!("t{number}"));
            for effect in &transition.effects {
                place_ids[effect.place.index()]
                    .into_iter()
                    .for_each(|place| add_arcs(&mut builder, place, id, effect));
            }
        }
        let smaller = |unit: &Unit| Unit {
            name: unit.name.clone(),
            places: (unit.places.iter())
                .filter_map(|place| *place_ids.get(place.index())?)
                .collect(),
            children: unit.children.clone(),
        };
        builder.units(self.given.units().iter().map(smaller).collect());
        builder.build()
    }

    fn resolve(&self, mut place: PlaceId, ids: &[Option<PlaceId>]) -> (Option<PlaceId>, i128) {
        let mut offset = 0;
        loop {
            match self.places[place.index()].fate {
                Fate::Implied(Some(other), more) => (place, offset) = (other, offset + more),
                Fate::Implied(None, more) => return (None, offset + more),
                Fate::Kept | Fate::Dropped => return (ids[place.index()], offset),
            }
        }
    }
}

/// A capacity comes back as an inhibitor arc.
fn add_arcs(builder: &mut NetBuilder, place: PlaceId, transition: TransitionId, effect: &Effect) {
    builder
        .input(place, transition, effect.consume)
        .output(transition, place, effect.produce);
    if effect.at_least > effect.consume {
        builder.read(place, transition, effect.at_least);
    }
    if effect.at_most < MAX_TOKENS {
        builder.inhibitor(place, transition, effect.at_most + 1);
    }
    if effect.reset {
        builder.reset(place, transition);
    }
}
