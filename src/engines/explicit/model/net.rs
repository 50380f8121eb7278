//! A net behind the next-state interface.

use std::ops::{ControlFlow, Range};

use smallvec::SmallVec;

use super::Model;
use crate::net::{Aspect, Effect, MAX_TOKENS, Net};
use crate::{Error, PlaceId, Result, TransitionId};

/// States up to this long are made on the stack.
type Successor = SmallVec<[u64; 128]>;

/// A net as a [`Model`], for another model checker to search.
///
/// Each transition is a group with at most one successor. The slots are the places, and then the
/// values of any variables in two's complement.
///
/// ```
/// use placet::explore::{Model, NetModel};
/// use placet::{formats::Reader, run::Budget};
/// use std::ops::ControlFlow;
///
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &Budget::new())?;
/// let model = NetModel::new(&net)?;
/// let mut first_steps = Vec::new();
/// let _ = model.all_successors(&model.initial_state()?, &mut |group, _next| {
///     first_steps.push(model.group_name(group));
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(first_steps.len(), net.enabled(net.initial_marking()).count());
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NetModel {
    net: Net,
}

impl NetModel {
    /// Refuses a net with times: see [`Net::without`].
    pub fn new(net: &Net) -> Result<Self> {
        if net.aspects().contains(&Aspect::Time) {
            return Err(Error::unsupported(
                "a net with times has no next-state function, unless they are left out",
            ));
        }
        Ok(Self { net: net.clone() })
    }

    fn value_slots(&self) -> Range<usize> {
        self.net.place_count()..self.slot_count()
    }

    fn is_interpreted(&self, transition: TransitionId) -> bool {
        let parts = self.net.interpretation();
        parts.guards.contains_key(&transition) || parts.actions.contains_key(&transition)
    }

    /// The places whose effect is `wanted`, and all variables if the transition may use any.
    fn slots(&self, group: usize, wanted: fn(&Effect) -> bool) -> Vec<usize> {
        if group >= self.group_count() {
            return Vec::new();
        }
        let transition = TransitionId::new(group);
        let effects = self.net.effects(transition).iter();
        let places = effects.filter(|it| wanted(it)).map(|it| it.place.index());
        let values = self.is_interpreted(transition).then(|| self.value_slots());
        places.chain(values.into_iter().flatten()).collect()
    }

    fn check_length(&self, state: &[u64]) -> Result<()> {
        let (given, wanted) = (state.len(), self.slot_count());
        if given == wanted {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the state has {given} slots, not {wanted}"
        )))
    }

    /// Fires a transition that its arcs allow, unless its guard forbids it.
    fn fire(&self, transition: TransitionId, state: &[u64]) -> Result<Option<Successor>> {
        let mut next = Successor::from_slice(state);
        let (marking, values) = next.split_at_mut(self.net.place_count());
        if self.is_interpreted(transition) {
            let values = bytemuck::cast_slice_mut(values);
            if !self.net.is_enabled_with(transition, marking, values)? {
                return Ok(None);
            }
            self.net.fire_with(transition, marking, values)?;
            return Ok(Some(next));
        }
        for effect in self.net.effects(transition) {
            let tokens = &mut marking[effect.place.index()];
            *tokens = effect.apply((*tokens).min(MAX_TOKENS + 1));
            if *tokens > MAX_TOKENS {
                return Err(self.net.too_many_tokens(effect.place));
            }
        }
        Ok(Some(next))
    }
}

impl Model for NetModel {
    fn slot_count(&self) -> usize {
        self.net.place_count() + self.net.initial_values().len()
    }

    fn group_count(&self) -> usize {
        self.net.transition_count()
    }

    fn initial_state(&self) -> Result<Vec<u64>> {
        let values = bytemuck::cast_slice(self.net.initial_values());
        Ok([self.net.initial_marking(), values].concat())
    }

    fn successors(
        &self,
        group: usize,
        state: &[u64],
        emit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        self.check_length(state)?;
        if group >= self.group_count() {
            return Err(Error::invalid(format!("there is no group {group}")));
        }
        let transition = TransitionId::new(group);
        if self.net.allows(transition, state)
            && let Some(next) = self.fire(transition, state)?
        {
            return Ok(emit(&next));
        }
        Ok(ControlFlow::Continue(()))
    }

    fn all_successors(
        &self,
        state: &[u64],
        emit: &mut dyn FnMut(usize, &[u64]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        self.check_length(state)?;
        for transition in self.net.transitions() {
            if self.net.allows(transition, state)
                && let Some(next) = self.fire(transition, state)?
                && emit(transition.index(), &next).is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn slot_name(&self, slot: usize) -> String {
        let Some(value) = slot.checked_sub(self.net.place_count()) else {
            return self.net.place_name(PlaceId::new(slot)).to_owned();
        };
        let variables = self.net.variables();
        match variables.get(variables.partition_point(|it| it.slots().end <= value)) {
            Some(array) if array.is_array() => {
                format!("{}[{}]", array.name(), value - array.slots().start)
            }
            Some(variable) => variable.name().to_owned(),
            None => String::new(),
        }
    }

    fn group_name(&self, group: usize) -> String {
        let name = (group < self.group_count())
            .then(|| self.net.transition_name(TransitionId::new(group)));
        name.unwrap_or_default().to_owned()
    }

    fn reads(&self, group: usize) -> Vec<usize> {
        self.slots(group, |effect| {
            !effect.reset || effect.at_least > 0 || effect.at_most < u64::MAX
        })
    }

    fn writes(&self, group: usize) -> Vec<usize> {
        self.slots(group, Effect::changes)
    }
}
