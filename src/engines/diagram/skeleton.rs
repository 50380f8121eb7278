//! A net without the arcs that plainly never matter, which would only tie levels together.

use crate::net::{Effect, Lists, Net};
use crate::structure::firable::may_fire;

/// In reachable markings, its transitions behave as the net's do.
pub(super) struct Skeleton {
    pub(super) net: Net,
    /// By transition. One that never fires has a single test that nothing passes.
    pub(super) effects: Lists<Effect>,
}

impl Skeleton {
    pub(super) fn new(net: &Net) -> Self {
        let all = || net.transitions().map(|transition| net.effects(transition));
        let fires = may_fire(net.initial_marking(), all());
        let mut varies = vec![false; net.place_count()];
        for (effects, _) in all().zip(&fires).filter(|(_, fires)| **fires) {
            for effect in effects {
                varies[effect.place.index()] |= effect.changes();
            }
        }
        let mut kept = Lists::default();
        for (effects, &fires) in all().zip(&fires) {
            if fires {
                let matters = |effect: &Effect| varies[effect.place.index()];
                kept.push(effects.iter().copied().filter(matters));
            } else {
                kept.push([Effect::test(effects[0].place, 1, 0)]);
            }
        }
        Self {
            net: net.clone(),
            effects: kept,
        }
    }

    /// The effects of each transition that changes something.
    pub(super) fn changing(&self) -> impl Iterator<Item = &[Effect]> {
        let effects = self.effects.iter();
        effects.filter(|effects| effects.iter().any(Effect::changes))
    }
}

impl Effect {
    /// Asks for `at_least..=at_most` tokens, and changes nothing.
    pub(super) fn test(place: crate::PlaceId, at_least: u64, at_most: u64) -> Self {
        Self {
            place,
            at_least,
            at_most,
            consume: 0,
            produce: 0,
            reset: false,
        }
    }
}
