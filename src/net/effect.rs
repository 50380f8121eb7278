//! What a transition does to each place, in the form that engines use.

use super::{ArcKind, Lists, Net, NetArc};
use crate::{PlaceId, TransitionId};

/// All that a transition asks of one place and does to it, whatever arcs and capacity say so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Effect {
    pub(crate) place: PlaceId,
    /// The transition needs `at_least..=at_most` tokens. The range is `1..=0` if nothing will do.
    pub(crate) at_least: u64,
    /// `u64::MAX` if there is no upper limit.
    pub(crate) at_most: u64,
    pub(crate) consume: u64,
    pub(crate) produce: u64,
    /// Whether exactly `produce` tokens are left, however many there were.
    pub(crate) reset: bool,
}

impl Effect {
    /// Merges one transition's arcs to one place.
    pub(super) fn merge(
        place: PlaceId,
        capacity: Option<u64>,
        arcs: impl Iterator<Item = (ArcKind, NetArc)>,
    ) -> Self {
        let mut effect = Self {
            place,
            at_least: 0,
            at_most: u64::MAX,
            consume: 0,
            produce: 0,
            reset: false,
        };
        let mut at_most = Some(u64::MAX);
        for (kind, NetArc { weight, .. }) in arcs {
            match kind {
                ArcKind::Input => effect.consume = weight,
                ArcKind::Output => effect.produce = weight,
                ArcKind::Read => effect.at_least = weight,
                ArcKind::Inhibitor => at_most = weight.checked_sub(1),
                ArcKind::Reset => effect.reset = true,
            }
        }
        effect.at_least = effect.at_least.max(effect.consume);
        match capacity {
            Some(capacity) if effect.produce > capacity => at_most = None,
            Some(capacity) if !effect.reset && effect.produce > effect.consume => {
                at_most = at_most.min(Some(capacity - (effect.produce - effect.consume)));
            }
            _ => {}
        }
        (effect.at_least, effect.at_most) = match at_most {
            Some(at_most) if effect.at_least <= at_most => (effect.at_least, at_most),
            _ => (1, 0),
        };
        effect
    }

    #[inline]
    pub(crate) fn allows(&self, tokens: u64) -> bool {
        self.at_least <= tokens && tokens <= self.at_most
    }

    /// The tokens left from allowed `tokens`. The result may be past `MAX_TOKENS`.
    #[inline]
    pub(crate) fn apply(&self, tokens: u64) -> u64 {
        if self.reset {
            self.produce
        } else {
            tokens - self.consume + self.produce
        }
    }

    /// The change in tokens, which a reset makes meaningless.
    #[inline]
    pub(crate) fn delta(&self) -> i64 {
        self.produce as i64 - self.consume as i64
    }

    /// Whether firing can change the place's tokens.
    #[inline]
    pub(crate) fn changes(&self) -> bool {
        self.reset || self.produce != self.consume
    }
}

impl Net {
    /// One entry for each place that the transition touches, sorted by place.
    #[inline]
    pub(crate) fn effects(&self, transition: TransitionId) -> &[Effect] {
        &self.structure.effects.get_or_init(|| self.derive_effects())[transition.index()]
    }

    #[cold]
    fn derive_effects(&self) -> Lists<Effect> {
        let (mut effects, mut arcs) = (Lists::default(), Vec::new());
        for transition in self.transitions() {
            arcs.clear();
            for kind in ArcKind::ALL {
                arcs.extend(self.arcs(transition, kind).iter().map(|&arc| (kind, arc)));
            }
            arcs.sort_by_key(|(_, arc)| arc.place);
            effects.push(arcs.chunk_by(|a, b| a.1.place == b.1.place).map(|arcs| {
                let place = arcs[0].1.place;
                Effect::merge(place, self.capacity(place), arcs.iter().copied())
            }));
        }
        effects
    }

    /// [`Self::has_concession`], from the merged effects.
    #[inline]
    pub(crate) fn allows(&self, transition: TransitionId, marking: &[u64]) -> bool {
        self.effects(transition)
            .iter()
            .all(|effect| effect.allows(marking[effect.place.index()]))
    }

    /// What the transition does to the place, if it touches it.
    pub(crate) fn effect(&self, transition: TransitionId, place: PlaceId) -> Option<&Effect> {
        let effects = self.effects(transition);
        effects
            .binary_search_by_key(&place, |effect| effect.place)
            .ok()
            .map(|found| &effects[found])
    }
}
