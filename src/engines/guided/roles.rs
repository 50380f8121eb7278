//! For each place, the transitions that raise it, lower it or test it.

use std::ops::Index;
use std::sync::Arc;

use crate::base::{Lists, Meter, Stop};
use crate::engines::Knowledge;
use crate::net::{Effect, Net};
use crate::{PlaceId, TransitionId};

/// What a transition has to do with a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Raises,
    Lowers,
    NeedsTokens,
    NeedsRoom,
    Resets,
    Touches,
}

impl Role {
    const ALL: [Self; 6] = [
        Self::Raises,
        Self::Lowers,
        Self::NeedsTokens,
        Self::NeedsRoom,
        Self::Resets,
        Self::Touches,
    ];

    pub(super) fn fits(self, effect: &Effect) -> bool {
        match self {
            Self::Raises => effect.produce > if effect.reset { 0 } else { effect.consume },
            Self::Lowers => effect.reset || effect.produce < effect.consume,
            Self::NeedsTokens => effect.at_least > 0,
            Self::NeedsRoom => effect.at_most != u64::MAX,
            Self::Resets => effect.reset,
            Self::Touches => true,
        }
    }

    /// The position of the list of transitions that have this role for `place`.
    pub(super) fn list(self, place: PlaceId) -> usize {
        place.index() * Self::ALL.len() + self as usize
    }

    /// The list of the transitions that can mend it, if `effect` does not allow these tokens.
    pub(super) fn remedy(effect: &Effect, marking: &[u64]) -> Option<usize> {
        match marking[effect.place.index()] {
            tokens if tokens < effect.at_least => Some(Self::Raises.list(effect.place)),
            tokens => (tokens > effect.at_most).then(|| Self::Lowers.list(effect.place)),
        }
    }

    /// The lists of the transitions that can make `effect` disallow the tokens.
    pub(super) fn threats(effect: &Effect) -> impl Iterator<Item = usize> {
        [
            (Self::NeedsTokens, Self::Lowers),
            (Self::NeedsRoom, Self::Raises),
        ]
        .into_iter()
        .filter(|(need, _)| need.fits(effect))
        .map(|(_, threat)| threat.list(effect.place))
    }
}

/// The lists, by [`Role::list`]. Clones share them.
#[derive(Clone)]
pub(super) struct Roles(Arc<Lists<TransitionId>>);

impl Roles {
    pub(super) fn new(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        let entries = net.transitions().flat_map(|transition| {
            net.effects(transition).iter().flat_map(move |effect| {
                let roles = Role::ALL.into_iter().filter(|role| role.fits(effect));
                roles.map(move |role| (role.list(effect.place), transition))
            })
        });
        let lists = net.place_count() * Role::ALL.len();
        let lists = Lists::counted(lists, entries, &meter.scoped())?;
        Ok(Self(Arc::new(lists)))
    }

    /// Those that an earlier run on the net has left, or else new ones.
    pub(super) fn shared(net: &Net, knowledge: &Knowledge, meter: &Meter) -> Result<Self, Stop> {
        if let Some(known) = knowledge.get() {
            return Ok(known);
        }
        let roles = Self::new(net, meter)?;
        knowledge.put(roles.clone());
        Ok(roles)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }
}

impl Index<usize> for Roles {
    type Output = [TransitionId];

    #[inline]
    fn index(&self, list: usize) -> &[TransitionId] {
        &self.0[list]
    }
}
