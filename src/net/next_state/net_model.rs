//! A net behind the next-state interface.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use smallvec::SmallVec;

use super::Model;
use super::conditions::Conditions;
use crate::base::expr::{Code, Footprint};
use crate::net::{Aspect, Effect, Net};
use crate::{Error, Result, TransitionId};

/// States up to this long are made on the stack.
type Successor = SmallVec<[u64; 128]>;

/// A net as a [`Model`], for another model checker to search.
///
/// Each transition is a group with at most one successor. The slots are the places, and then the
/// values of any variables in two's complement. The labels are the conditions that transitions
/// ask for: a range of tokens in one place, or a part of a guard.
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
    /// By transition, its guard and action if it has either.
    code: Vec<Option<Code>>,
    conditions: OnceLock<Conditions>,
}

impl NetModel {
    /// Refuses a net with times: see [`Net::without`].
    pub fn new(net: &Net) -> Result<Self> {
        if net.aspects().contains(&Aspect::Time) {
            return Err(Error::unsupported(
                "a net with times has no next-state function, unless they are left out",
            ));
        }
        Ok(Self {
            net: net.clone(),
            code: net.transitions().map(|id| net.compile(id)).collect(),
            conditions: OnceLock::new(),
        })
    }

    fn conditions(&self) -> &Conditions {
        self.conditions.get_or_init(|| Conditions::new(&self.net))
    }

    /// The places whose effect is `wanted`, and the `part` of the variables' footprint.
    fn slots(
        &self,
        group: usize,
        wanted: fn(&Effect) -> bool,
        part: fn(Footprint) -> Vec<std::ops::Range<usize>>,
    ) -> Vec<usize> {
        if group >= self.group_count() {
            return Vec::new();
        }
        let (net, transition) = (&self.net, TransitionId::new(group));
        let effects = net
            .effects(transition)
            .iter()
            .filter(|effect| wanted(effect));
        let values = Footprint::slots(part(net.footprint(transition))).into_iter();
        (effects.map(|effect| effect.place.index()))
            .chain(values.map(|slot| net.place_count() + slot))
            .collect()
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

    /// Whether priorities let a transition fire that its arcs allow.
    fn is_unopposed(&self, transition: TransitionId, state: &[u64]) -> Result<bool> {
        let (net, marking) = (&self.net, &state[..self.net.place_count()]);
        Ok(!net.has_priorities()
            || net.is_enabled_with(transition, marking, net.values_of(state))?)
    }

    /// The enabled transitions of a net with priorities.
    fn enabled(&self, state: &[u64]) -> Result<Vec<TransitionId>> {
        let (net, mut enabled) = (&self.net, Vec::new());
        let (marking, values) = (&state[..net.place_count()], net.values_of(state));
        for transition in net.transitions().filter(|&one| net.allows(one, state)) {
            if self.code[transition.index()].is_none()
                || net.has_concession_with(transition, marking, values)?
            {
                enabled.push(transition);
            }
        }
        net.keep_enabled(&mut enabled, 0, |transition| transition);
        Ok(enabled)
    }

    /// Fires a transition that its arcs allow, unless its guard forbids it.
    fn fire(&self, transition: TransitionId, state: &[u64]) -> Result<Option<Successor>> {
        let mut next = Successor::from_slice(state);
        let (marking, values) = next.split_at_mut(self.net.place_count());
        let code = self.code[transition.index()].as_ref();
        match code.map_or(Some(true), |code| code.run(values)) {
            Some(true) => self.net.apply(transition, marking).map(|()| Some(next)),
            Some(false) => Ok(None),
            None => Err(self.net.fault(transition, state)),
        }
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
        Ok(self.net.initial_state())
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
            && self.is_unopposed(transition, state)?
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
        let highest = (self.net.has_priorities().then(|| self.enabled(state))).transpose()?;
        let all = highest.is_none().then(|| self.net.transitions());
        for transition in all
            .into_iter()
            .flatten()
            .chain(highest.into_iter().flatten())
        {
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
        self.net.slot_name(slot)
    }

    fn group_name(&self, group: usize) -> String {
        let name = (group < self.group_count())
            .then(|| self.net.transition_name(TransitionId::new(group)));
        name.unwrap_or_default().to_owned()
    }

    fn reads(&self, group: usize) -> Vec<usize> {
        let is_read = |effect: &Effect| !effect.reset || effect.is_test();
        let mut reads = self.slots(group, is_read, |footprint| footprint.reads);
        if self.net.has_priorities() && group < self.group_count() {
            // It also reads what decides whether those above it can fire.
            self.net.find_above(TransitionId::new(group), |high| {
                reads
                    .extend(self.slots(high.index(), Effect::is_test, |footprint| footprint.reads));
                None::<()>
            });
            reads.sort_unstable();
            reads.dedup();
        }
        reads
    }

    fn writes(&self, group: usize) -> Vec<usize> {
        self.slots(group, Effect::changes, |footprint| footprint.writes)
    }

    fn label_count(&self) -> usize {
        self.conditions().all.len()
    }

    fn label_name(&self, label: usize) -> String {
        let condition = self.conditions().all.get(label);
        condition.map_or_else(String::new, |condition| condition.text(&self.net))
    }

    fn label(&self, label: usize, state: &[u64]) -> Result<bool> {
        self.check_length(state)?;
        match self.conditions().all.get(label) {
            Some(condition) => Ok(condition.holds(&self.net, state)),
            None => Err(Error::invalid(format!("there is no label {label}"))),
        }
    }

    fn label_reads(&self, label: usize) -> Vec<usize> {
        let condition = self.conditions().all.get(label);
        condition.map_or_else(Vec::new, |condition| condition.reads(&self.net))
    }

    fn guards(&self, group: usize) -> Vec<usize> {
        let lists = &self.conditions().by_transition;
        lists.get(group).cloned().unwrap_or_default()
    }
}
