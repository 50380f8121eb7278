//! Sequences of firings, and replaying them.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{ArcKind, MAX_TOKENS, Net, NetArc};
use crate::{Error, Result, TransitionId};

/// A sequence of firings from the initial marking, which may end in a part that repeats forever.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Trace {
    steps: Vec<TransitionId>,
    loop_start: Option<usize>,
    unfolded: Option<Arc<Unfolded>>,
}

/// A trace of a folded net with its bindings.
#[derive(Debug, PartialEq, Eq)]
struct Unfolded(Net, Trace);

impl Hash for Unfolded {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.1.hash(state);
    }
}

impl Trace {
    /// A finite trace.
    pub fn new(steps: Vec<TransitionId>) -> Self {
        Self {
            steps,
            ..Self::default()
        }
    }

    /// A trace that fires `stem` once and then `cycle` forever.
    pub fn lasso(mut stem: Vec<TransitionId>, cycle: &[TransitionId]) -> Self {
        let loop_start = Some(stem.len());
        stem.extend(cycle);
        Self {
            steps: stem,
            loop_start,
            unfolded: None,
        }
    }

    /// The transitions in firing order, with the repeating part once.
    pub fn steps(&self) -> &[TransitionId] {
        &self.steps
    }

    /// The position in [`Self::steps`] at which the repeating part begins.
    pub fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }

    /// For a witness on a folded net: enough of the unfolding to replay it on, and the same
    /// firings there, each with its binding.
    pub fn unfolded(&self) -> Option<(&Net, &Self)> {
        self.unfolded
            .as_deref()
            .map(|Unfolded(net, trace)| (net, trace))
    }

    /// This trace of the unfolded `net`, as one of the folded net.
    pub(super) fn folded(self, net: Net) -> Self {
        let origin = net.origin().expect("the net is unfolded");
        Self {
            steps: self
                .steps
                .iter()
                .map(|&step| origin.transition(step))
                .collect(),
            loop_start: self.loop_start,
            unfolded: Some(Arc::new(Unfolded(net, self))),
        }
    }

    /// The names of the steps, with their bindings if they have any.
    pub fn names<'a>(&'a self, net: &'a Net) -> impl ExactSizeIterator<Item = &'a str> {
        let (net, trace) = self.unfolded().unwrap_or((net, self));
        trace.steps.iter().map(|&step| net.transition_name(step))
    }
}

impl Net {
    /// Fires `steps` from the initial marking, and gives the marking that they reach.
    ///
    /// Guards and actions are heeded. If a step cannot fire, the error's trace holds the steps
    /// before it.
    pub fn replay(&self, steps: &[TransitionId]) -> Result<Vec<u64>> {
        let mut state = self.replay_state(steps)?;
        state.truncate(self.place_count());
        Ok(state)
    }

    /// [`Self::replay`], which gives the values of the variables too.
    pub(crate) fn replay_state(&self, steps: &[TransitionId]) -> Result<Vec<u64>> {
        self.replay_by(Self::step, self.initial_state(), steps)
    }

    /// [`Self::replay`] for the engines that follow arcs and capacities only.
    pub(crate) fn replay_arcs(&self, steps: &[TransitionId]) -> Result<Vec<u64>> {
        self.replay_by(Self::fire, self.initial_marking().to_vec(), steps)
    }

    fn replay_by(
        &self,
        fire: impl Fn(&Self, TransitionId, &mut [u64]) -> Result<()>,
        mut state: Vec<u64>,
        steps: &[TransitionId],
    ) -> Result<Vec<u64>> {
        let mut done = 0;
        for repeats in steps.chunk_by(|one, next| one == next) {
            let (step, end) = (repeats[0], done + repeats.len());
            let mut may_leap = repeats.len() > 16 + state.len() / 32;
            while done < end {
                fire(self, step, &mut state)
                    .map_err(|error| error.with_trace(steps[..done].to_vec()))?;
                done += 1;
                if std::mem::take(&mut may_leap) && self.leap(step, end - done - 1, &mut state) {
                    done = end - 1;
                }
            }
        }
        Ok(state)
    }

    /// Repeats a transition that has just fired, if it is then still enabled. Each place's tokens
    /// move in one direction, so it was enabled at every step between.
    fn leap(&self, transition: TransitionId, times: usize, marking: &mut [u64]) -> bool {
        if !self.aspects().is_empty() || !self.arcs(transition, ArcKind::Reset).is_empty() {
            return false;
        }
        let mut later = marking.to_vec();
        let mut shift = |arc: &NetArc, by: fn(u64, u64) -> Option<u64>| {
            let tokens = &mut later[arc.place.index()];
            let moved = (arc.weight.checked_mul(times as u64)).and_then(|all| by(*tokens, all));
            moved.map(|moved| *tokens = moved).is_some()
        };
        let leaps = (self.outputs(transition).iter()).all(|arc| shift(arc, u64::checked_add))
            && (self.inputs(transition).iter()).all(|arc| shift(arc, u64::checked_sub))
            && later.iter().all(|&tokens| tokens <= MAX_TOKENS)
            && self.is_enabled(transition, &later);
        if leaps {
            marking.copy_from_slice(&later);
        }
        leaps
    }

    /// An engine's claim that `steps` reach a `goal` marking, once the plain rule confirms it.
    pub(crate) fn witness(
        &self,
        steps: Vec<TransitionId>,
        goal: impl FnOnce(&[u64]) -> bool,
    ) -> Result<Trace> {
        match self.replay_arcs(&steps) {
            Ok(marking) if goal(&marking) => Ok(Trace::new(steps)),
            _ => Err(Error::internal("a witness did not replay").with_trace(steps)),
        }
    }
}
