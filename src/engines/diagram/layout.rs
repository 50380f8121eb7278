//! Which places each level of a diagram stands for.
//!
//! A level has one place, and its values count tokens. Or it has several with at most one token
//! between them: value 0 says that all are empty, and value `i` that the `i`th has the token. That
//! is only a hope. A firing that breaks it overflows the level, and so ends the exploration.

use super::forest::{Halt, Outcome};
use super::relation::Step;
use crate::PlaceId;
use crate::net::{Effect, Lists};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Layout {
    /// From level 1 up.
    groups: Lists<PlaceId>,
    /// By place, its level and the value that says it has one token.
    seats: Vec<(u32, u32)>,
}

impl Layout {
    /// The groups are given from level 1 up, and have each place once. A place that shares its level
    /// has no capacity, inhibitor arc or reset arc.
    pub(super) fn new(groups: Lists<PlaceId>) -> Self {
        let mut seats = vec![(0, 0); groups.items().len()];
        for (level, places) in (1..).zip(groups.iter()) {
            (1..)
                .zip(places)
                .for_each(|(value, place)| seats[place.index()] = (level, value));
        }
        Self { groups, seats }
    }

    /// A level for each of the places, from level 1 up.
    pub(super) fn apart(places: impl IntoIterator<Item = PlaceId>) -> Self {
        Self::new(places.into_iter().map(|place| [place]).collect())
    }

    /// The same order with a level for each place.
    pub(super) fn taken_apart(&self) -> Self {
        Self::apart(self.groups.items().iter().copied())
    }

    /// The levels in another order, which counts them from 0.
    pub(super) fn permuted(&self, order: &[u32]) -> Self {
        let group = |&index: &u32| self.groups[index as usize].iter().copied();
        Self::new(order.iter().map(group).collect())
    }

    pub(super) fn top(&self) -> u32 {
        self.groups.len() as u32
    }

    pub(super) fn places(&self, level: u32) -> &[PlaceId] {
        &self.groups[level as usize - 1]
    }

    pub(super) fn is_shared(&self, level: u32) -> bool {
        self.places(level).len() > 1
    }

    pub(super) fn level(&self, place: PlaceId) -> u32 {
        self.seats[place.index()].0
    }

    /// The value that says the place has one token.
    pub(super) fn value_of(&self, place: PlaceId) -> u32 {
        self.seats[place.index()].1
    }

    /// The place that has tokens when the level has this value, and how many.
    #[inline]
    pub(super) fn marked(&self, level: u32, value: u32) -> Option<(PlaceId, u32)> {
        match (self.places(level), value) {
            (_, 0) => None,
            (&[place], tokens) => Some((place, tokens)),
            (places, _) => Some((places[value as usize - 1], 1)),
        }
    }

    /// The tokens in the place when its level has this value.
    pub(super) fn tokens(&self, place: PlaceId, value: u32) -> u32 {
        match self.marked(self.level(place), value) {
            Some((marked, tokens)) if marked == place => tokens,
            _ => 0,
        }
    }

    /// The level's value in a marking, if it has one for it.
    pub(super) fn value(&self, level: u32, marking: &[u64]) -> Option<u32> {
        let places = self.places(level);
        if let [place] = places {
            return marking[place.index()].try_into().ok();
        }
        (1..)
            .zip(places)
            .try_fold(0, |found, (value, place)| match marking[place.index()] {
                0 => Some(found),
                1 if found == 0 => Some(value),
                _ => None,
            })
    }

    /// The values from level 1 up.
    pub(super) fn encode(&self, marking: &[u64]) -> Outcome<Vec<u32>> {
        (1..=self.top())
            .map(|level| self.value(level, marking).ok_or(Halt::Overflow(level)))
            .collect()
    }

    pub(super) fn decode(&self, values: &[u32]) -> Vec<u64> {
        let mut marking = vec![0; self.seats.len()];
        (1..)
            .zip(values)
            .filter_map(|(level, &value)| self.marked(level, value))
            .for_each(|(place, tokens)| marking[place.index()] = tokens.into());
        marking
    }

    /// What a transition asks of the levels and does to them, from the top down.
    pub(super) fn steps(&self, effects: &[Effect]) -> Vec<Step> {
        let mut effects: Vec<(u32, &Effect)> = effects
            .iter()
            .map(|effect| (self.level(effect.place), effect))
            .collect();
        effects.sort_unstable_by_key(|&(level, _)| std::cmp::Reverse(level));
        let step = |here: &[(u32, &Effect)]| match here[0] {
            (level, effect) if !self.is_shared(level) => Step::new(level, effect),
            (level, _) => {
                let valued = |&(_, effect): &(u32, &Effect)| (self.value_of(effect.place), *effect);
                Step::shared(level, here.iter().map(valued))
            }
        };
        let levels = effects.chunk_by(|one, other| one.0 == other.0);
        levels.map(step).collect()
    }
}
