//! The plain firing rule, written from the arcs alone so that it can check every engine.

use super::{ArcKind, MAX_TOKENS, Net, NetArc};
use crate::{Error, ErrorKind, PlaceId, Result, TransitionId};

impl Net {
    /// Whether the transition can fire in `marking`: its arcs allow it, and those of no transition
    /// with a higher priority.
    ///
    /// Input, read and inhibitor arcs are all tested on `marking`; capacities on the marking that
    /// the firing would leave.
    pub fn is_enabled(&self, transition: TransitionId, marking: &[u64]) -> bool {
        let rival = |high| self.has_concession(high, marking).then_some(());
        self.has_concession(transition, marking) && self.find_above(transition, rival).is_none()
    }

    /// Whether arcs and capacities allow the transition, whatever the priorities.
    pub(crate) fn has_concession(&self, transition: TransitionId, marking: &[u64]) -> bool {
        let covered = |arc: &NetArc| marking[arc.place.index()] >= arc.weight;
        let fits = |arc: &NetArc| {
            self.capacity(arc.place)
                .is_none_or(|capacity| self.tokens_after(transition, arc, marking) <= capacity)
        };
        self.inputs(transition).iter().all(covered)
            && self.arcs(transition, ArcKind::Read).iter().all(covered)
            && !self
                .arcs(transition, ArcKind::Inhibitor)
                .iter()
                .any(covered)
            && self.outputs(transition).iter().all(fits)
    }

    /// The transitions that can fire in `marking`, in order.
    pub fn enabled<'a>(&'a self, marking: &'a [u64]) -> impl Iterator<Item = TransitionId> + 'a {
        let allowed = move || {
            self.transitions()
                .filter(move |&transition| self.has_concession(transition, marking))
        };
        let mut highest = Vec::new();
        if self.has_priorities() {
            highest.extend(allowed());
            self.keep_enabled(&mut highest, 0, |transition| transition);
        }
        let plain = (!self.has_priorities()).then(allowed);
        plain.into_iter().flatten().chain(highest)
    }

    /// Whether no transition can fire in `marking`.
    pub fn is_dead(&self, marking: &[u64]) -> bool {
        !(self.transitions()).any(|transition| self.has_concession(transition, marking))
    }

    /// Fires the transition: consumes, then resets, then produces.
    ///
    /// On an error `marking` is unchanged: the transition is not enabled, or a place would hold
    /// more than [`MAX_TOKENS`].
    pub fn fire(&self, transition: TransitionId, marking: &mut [u64]) -> Result<()> {
        self.check_length(marking)?;
        self.check_transition(transition)?;
        if !self.is_enabled(transition, marking) {
            return Err(self.not_enabled(transition, |one| self.has_concession(one, marking)));
        }
        self.move_tokens(transition, marking)
    }

    /// The error for firing a transition that is not enabled, given which ones would be if there
    /// were no priorities.
    #[cold]
    pub(super) fn not_enabled(
        &self,
        transition: TransitionId,
        has_concession: impl Fn(TransitionId) -> bool,
    ) -> Error {
        let mut message = format!("`{}` is not enabled", self.transition_name(transition));
        let rival = self.find_above(transition, |high| has_concession(high).then_some(high));
        if let Some(high) = rival.filter(|_| has_concession(transition)) {
            message += &format!(": `{}` has priority over it", self.transition_name(high));
        }
        Error::new(ErrorKind::NotEnabled, message)
    }

    /// Fires a transition that has concession. An error changes nothing.
    pub(super) fn move_tokens(&self, transition: TransitionId, marking: &mut [u64]) -> Result<()> {
        let overflows = |arc: &&NetArc| self.tokens_after(transition, arc, marking) > MAX_TOKENS;
        if let Some(arc) = self.outputs(transition).iter().find(overflows) {
            return Err(self.too_many_tokens(arc.place));
        }
        for arc in self.inputs(transition) {
            marking[arc.place.index()] -= arc.weight;
        }
        for arc in self.arcs(transition, ArcKind::Reset) {
            marking[arc.place.index()] = 0;
        }
        for arc in self.outputs(transition) {
            marking[arc.place.index()] += arc.weight;
        }
        Ok(())
    }

    pub(crate) fn too_many_tokens(&self, place: PlaceId) -> Error {
        let name = self.place_name(place);
        Error::overflow(format!(
            "place `{name}` would hold more than {MAX_TOKENS} tokens"
        ))
        .with_place(place)
    }

    /// The tokens that firing leaves at the end of an `output` arc.
    fn tokens_after(&self, transition: TransitionId, output: &NetArc, marking: &[u64]) -> u64 {
        let weight = |kind| {
            let arcs = self.arcs(transition, kind);
            arcs.binary_search_by_key(&output.place, |arc| arc.place)
                .map_or(0, |at| arcs[at].weight)
        };
        let kept = match weight(ArcKind::Reset) {
            0 => marking[output.place.index()] - weight(ArcKind::Input),
            _ => 0,
        };
        kept.saturating_add(output.weight)
    }
}
