//! A net's state, which is its marking followed by the values of its variables, and steps on it.
//!
//! Without variables a state is just a marking.

use super::{MAX_TOKENS, Net, OMEGA};
use crate::base::expr::{Code, Footprint};
use crate::{Error, PlaceId, Result, TransitionId};

impl Net {
    pub(crate) fn initial_state(&self) -> Vec<u64> {
        let values = bytemuck::cast_slice(self.initial_values());
        [self.initial_marking(), values].concat()
    }

    pub(crate) fn values_of<'a>(&self, state: &'a [u64]) -> &'a [i64] {
        bytemuck::cast_slice(&state[self.place_count()..])
    }

    /// Whether the arcs and the guard allow the transition. A guard with a fault does, and then
    /// [`Self::step`] fails. Given a marking alone, this asks the arcs alone.
    pub(crate) fn enables(&self, transition: TransitionId, state: &[u64]) -> bool {
        match state.split_at(self.place_count()) {
            (marking, []) if !self.variables().is_empty() || self.interpretation().is_empty() => {
                self.is_enabled(transition, marking)
            }
            (marking, values) => self
                .is_enabled_with(transition, marking, bytemuck::cast_slice(values))
                .unwrap_or(true),
        }
    }

    /// Fires by the plain rule, with the guard and the action. An error changes nothing.
    pub(crate) fn step(&self, transition: TransitionId, state: &mut [u64]) -> Result<()> {
        if self.interpretation().is_empty() {
            return self.fire(transition, state);
        }
        let (marking, values) = state.split_at_mut(self.place_count());
        self.fire_with(transition, marking, bytemuck::cast_slice_mut(values))
    }

    /// Moves the tokens of a transition that is known to be enabled. [`OMEGA`] stays.
    #[inline]
    pub(crate) fn apply(&self, transition: TransitionId, marking: &mut [u64]) -> Result<()> {
        for effect in self.effects(transition) {
            let tokens = &mut marking[effect.place.index()];
            if *tokens != OMEGA {
                *tokens = effect.apply((*tokens).min(MAX_TOKENS + 1));
                if *tokens > MAX_TOKENS {
                    return Err(self.too_many_tokens(effect.place));
                }
            }
        }
        Ok(())
    }

    /// The transition's guard and action, if it has either.
    pub(crate) fn compile(&self, transition: TransitionId) -> Option<Code> {
        let (parts, nothing) = (self.interpretation(), Vec::new());
        let (guard, action) = (
            parts.guards.get(&transition),
            parts.actions.get(&transition),
        );
        (guard.is_some() || action.is_some())
            .then(|| Code::new(&parts.variables, guard, action.unwrap_or(&nothing)))
    }

    /// Why a step whose compiled code has no result fails.
    #[cold]
    pub(crate) fn fault(&self, transition: TransitionId, state: &[u64]) -> Error {
        let fault = self.step(transition, &mut state.to_vec()).err();
        fault.unwrap_or_else(|| {
            Error::internal("a compiled step failed where the plain one does not")
        })
    }

    /// The values that decide the transition's step, and those that it may change.
    pub(super) fn footprint(&self, transition: TransitionId) -> Footprint {
        let (parts, mut footprint) = (self.interpretation(), Footprint::default());
        if let Some(guard) = parts.guards.get(&transition) {
            parts.variables.note_reads(guard, &mut footprint);
        }
        if let Some(action) = parts.actions.get(&transition) {
            parts.variables.note_effects(action, &mut footprint);
            parts.variables.note_kept(action, &mut footprint);
        }
        footprint
    }

    /// The slots of a state that a step uses, places first, each with whether it may change.
    pub(crate) fn used_slots(
        &self,
        transition: TransitionId,
    ) -> impl Iterator<Item = (usize, bool)> {
        let effects = self.effects(transition).iter();
        let places = effects.map(|effect| (effect.place.index(), effect.changes()));
        places.chain(self.used_values(transition))
    }

    /// The slots of a state that the guard or the action uses, each with whether it may change.
    fn used_values(&self, transition: TransitionId) -> Vec<(usize, bool)> {
        let Footprint { mut reads, writes } = self.footprint(transition);
        reads.extend_from_slice(&writes);
        let writes = Footprint::slots(writes);
        let noted = |slot| {
            (
                self.place_count() + slot,
                writes.binary_search(&slot).is_ok(),
            )
        };
        Footprint::slots(reads).into_iter().map(noted).collect()
    }

    /// The place, variable or element of an array at this position of a state.
    pub(crate) fn slot_name(&self, slot: usize) -> String {
        let Some(value) = slot.checked_sub(self.place_count()) else {
            return self.place_name(PlaceId::new(slot)).to_owned();
        };
        let variables = self.variables();
        match variables.get(variables.partition_point(|before| before.slots().end <= value)) {
            Some(array) if array.is_array() => {
                format!("{}[{}]", array.name(), value - array.slots().start)
            }
            Some(variable) => variable.name().to_owned(),
            None => String::new(),
        }
    }
}
