//! Shrinks a workflow net by rules that keep each condition of soundness as it is.
//!
//! Sequences, choices, loops and parallel blocks all vanish, however many states they have.

mod rules;

use super::{Behaviour, Workflow};
use crate::base::Meter;
use crate::logic::{Answer, Formula};
use crate::net::{ArcKind, Lists, NetArc, Trace};
use crate::{Result, TransitionId};

/// What a step does in the original net. Steps are numbered, the original transitions first.
#[derive(Clone, Copy)]
enum Origin {
    Original,
    /// One step and then another.
    Fused(usize, usize),
    /// Another step, before it lost a place.
    Narrowed(usize),
}

/// A smaller workflow net, and the way back to the original.
pub(super) struct Reduction<'a> {
    original: &'a Workflow,
    reduced: Workflow,
    /// The step that each reduced transition is.
    steps: Vec<usize>,
    origins: Vec<Origin>,
    /// For each step, the steps that can fire if it can. Each that can fire follows from these.
    implied: Lists<usize>,
}

impl<'a> Reduction<'a> {
    /// `None` unless the net has only input and output arcs of weight 1.
    pub(super) fn of(original: &'a Workflow, meter: &Meter) -> Result<Option<Self>> {
        let net = &original.net;
        let has_weights = |transition| {
            net.inputs(transition)
                .iter()
                .chain(net.outputs(transition))
                .any(|arc| arc.weight != 1)
        };
        if !net.is_monotonic()
            || net.arc_count(ArcKind::Read) > 0
            || net.transitions().any(has_weights)
        {
            return Ok(None);
        }
        rules::reduce(original, meter).map(Some)
    }

    pub(super) fn workflow(&self) -> &Workflow {
        &self.reduced
    }

    /// Whether all that is left is one transition from the source to the sink.
    pub(super) fn is_one_step(&self) -> bool {
        let Workflow { net, source, sink } = &self.reduced;
        let is_only = |arcs: &[NetArc], place| matches!(arcs, [arc] if arc.place == place);
        net.transition_count() == 1
            && net
                .transitions()
                .all(|step| is_only(net.inputs(step), *source) && is_only(net.outputs(step), *sink))
    }

    /// What the `behaviour` of the reduced net says about the original.
    pub(super) fn lift(&self, behaviour: Behaviour, meter: &Meter) -> Result<Behaviour> {
        Ok(Behaviour {
            option_to_complete: self.lift_answer(
                behaviour.option_to_complete,
                &Formula::constant(true),
                meter,
            )?,
            proper_completion: self.lift_answer(
                behaviour.proper_completion,
                &self.original.is_improper(),
                meter,
            )?,
            no_dead_transitions: behaviour.no_dead_transitions,
            dead_transitions: self.lift_dead(&behaviour.dead_transitions),
        })
    }

    fn lift_answer(&self, answer: Answer, goal: &Formula, meter: &Meter) -> Result<Answer> {
        let Some(witness) = answer.witness() else {
            return Ok(answer);
        };
        let (stem, cycle) = witness
            .steps()
            .split_at(witness.loop_start().unwrap_or(witness.steps().len()));
        let (stem, cycle) = (self.expand(stem, meter)?, self.expand(cycle, meter)?);
        let net = &self.original.net;
        let whole = net.witness([&stem[..], &cycle].concat(), |marking| {
            goal.holds(net, marking)
        })?;
        Ok(answer.with_witness(if cycle.is_empty() {
            whole
        } else {
            Trace::lasso(stem, &cycle)
        }))
    }

    fn expand(&self, reduced: &[TransitionId], meter: &Meter) -> Result<Vec<TransitionId>> {
        let mut waiting: Vec<_> = reduced
            .iter()
            .rev()
            .map(|transition| self.steps[transition.index()])
            .collect();
        let mut firings = Vec::new();
        while let Some(step) = waiting.pop() {
            meter.tick()?;
            match self.origins[step] {
                Origin::Original => meter.push(&mut firings, TransitionId::new(step))?,
                Origin::Fused(first, second) => waiting.extend([second, first]),
                Origin::Narrowed(wider) => waiting.push(wider),
            }
        }
        Ok(firings)
    }

    fn lift_dead(&self, dead: &[TransitionId]) -> Vec<TransitionId> {
        let live = self
            .reduced
            .net
            .transitions()
            .filter(|transition| dead.binary_search(transition).is_err());
        let mut waiting: Vec<_> = live
            .map(|transition| self.steps[transition.index()])
            .collect();
        let mut fires = vec![false; self.origins.len()];
        while let Some(step) = waiting.pop() {
            if !std::mem::replace(&mut fires[step], true) {
                waiting.extend(&self.implied[step]);
            }
        }
        self.original
            .net
            .transitions()
            .filter(|transition| !fires[transition.index()])
            .collect()
    }
}
