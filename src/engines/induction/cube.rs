//! Sets of markings that are given by limits on single places.

use crate::logic::{Formula, Sum};
use crate::net::{Effect, Net};
use crate::{PlaceId, TransitionId};

/// That a place holds at least so many tokens, or at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Limit {
    pub(super) place: PlaceId,
    pub(super) is_lower: bool,
    pub(super) tokens: i128,
}

/// The markings that are within all the limits. They are sorted, with one for a side of a place.
pub(super) type Cube = Vec<Limit>;

impl Limit {
    pub(super) fn new(place: PlaceId, is_lower: bool, tokens: impl Into<i128>) -> Self {
        Self {
            place,
            is_lower,
            tokens: tokens.into(),
        }
    }

    pub(super) fn allows(self, marking: &[u64]) -> bool {
        let tokens = i128::from(marking[self.place.index()]);
        tokens == self.tokens || (tokens > self.tokens) == self.is_lower
    }

    pub(super) fn negated(self) -> Self {
        let step = if self.is_lower { -1 } else { 1 };
        Self::new(self.place, !self.is_lower, self.tokens + step)
    }

    pub(super) fn formula(self) -> Formula {
        match self.is_lower {
            true => Sum::of([self.place]).at_least_wide(self.tokens),
            false => Sum::of([self.place]).at_most_wide(self.tokens),
        }
    }

    /// The limit before a firing that gives this one after it.
    pub(super) fn before(self, effect: Option<&Effect>) -> Self {
        match effect {
            None => self,
            Some(effect) if effect.reset => {
                let left = i128::from(effect.produce);
                let is_met = left == self.tokens || (left > self.tokens) == self.is_lower;
                Self::new(self.place, is_met, i128::from(is_met) - 1)
            }
            Some(effect) => Self {
                tokens: self.tokens - i128::from(effect.delta()),
                ..self
            },
        }
    }

    /// Whether a firing can take a marking from outside the limit to within it.
    pub(super) fn is_entered_by(self, effect: &Effect) -> bool {
        match self.is_lower {
            true => effect.delta() > 0,
            false => effect.reset || effect.delta() < 0,
        }
    }
}

pub(super) fn contains(cube: &[Limit], marking: &[u64]) -> bool {
    cube.iter().all(|limit| limit.allows(marking))
}

/// The limits within which a transition is enabled.
pub(super) fn guard(net: &Net, transition: TransitionId) -> impl Iterator<Item = Limit> {
    net.effects(transition).iter().flat_map(|effect| {
        let least = (effect.at_least > 0).then(|| Limit::new(effect.place, true, effect.at_least));
        let most = Limit::new(effect.place, false, effect.at_most);
        least
            .into_iter()
            .chain((effect.at_most < u64::MAX).then_some(most))
    })
}

/// The markings from which the transition leads into the cube.
pub(super) fn predecessors(net: &Net, cube: &[Limit], transition: TransitionId) -> Cube {
    let before = |limit: &Limit| limit.before(net.effect(transition, limit.place));
    tidied(
        cube.iter()
            .map(before)
            .chain(guard(net, transition))
            .collect(),
    )
}

/// Keeps only the tightest limit on each side, if it says anything.
pub(super) fn tidied(mut limits: Vec<Limit>) -> Cube {
    limits.retain(|limit| !limit.is_lower || limit.tokens > 0);
    limits.sort_unstable_by_key(|limit| {
        let looseness = if limit.is_lower {
            -limit.tokens
        } else {
            limit.tokens
        };
        (limit.place, limit.is_lower, looseness)
    });
    limits.dedup_by_key(|limit| (limit.place, limit.is_lower));
    limits
}
