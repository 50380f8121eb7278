//! The value of a formula on one run, worked out from its meaning and with no automaton.

use super::{Ltl, Modality};
use crate::base::{Meter, stack};
use crate::logic::{Formula, Node};
use crate::net::{Effect, Fairness, Net, Trace};
use crate::{Error, Result, TransitionId};

/// How a run goes on after its last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The steps from this position on repeat. There is at least one.
    Loop(usize),
    /// The last state repeats, and nothing fires.
    Dead,
    /// In any way at all.
    Open,
}

/// A value for each position: before each step and, unless the run loops, after the last.
type Along = Vec<bool>;

/// Gives the positions at which a predicate is sure to have a value. It may add the position after
/// the last step of a loop.
pub(crate) type Predicates<'a> = dyn FnMut(&Formula, bool) -> Result<Along> + 'a;

struct Evaluation<'a, 'b> {
    steps: &'a [TransitionId],
    ending: Ending,
    predicates: &'a mut Predicates<'b>,
    meter: &'a Meter,
}

impl Ltl {
    /// Whether a valid formula is false on the run with these `steps`. What an open run leads to
    /// depends on the net, so it is only checked not to make the formula true by itself.
    pub(crate) fn is_refuted_by(
        &self,
        steps: &[TransitionId],
        ending: Ending,
        predicates: &mut Predicates<'_>,
        meter: &Meter,
    ) -> Result<bool> {
        let mut evaluation = Evaluation {
            steps,
            ending,
            predicates,
            meter,
        };
        let is_open = ending == Ending::Open;
        Ok(evaluation.sure(&self.0, is_open)?[0] != is_open)
    }

    /// Whether `trace` is a fair run of `net` that breaks the formula, as [`Self::is_refuted_by`]
    /// has it. A loop may leave more tokens than it found, if nothing minds them.
    pub(crate) fn has_counterexample(
        &self,
        net: &Net,
        trace: &Trace,
        meter: &Meter,
    ) -> Result<bool> {
        let Some(replay) = Replay::new(net, trace, meter)? else {
            return Ok(false);
        };
        let mut predicates = |predicate: &Formula, value| replay.sure(predicate, value);
        Ok(replay.is_fair()?
            && self.is_refuted_by(trace.steps(), replay.ending, &mut predicates, meter)?)
    }
}

impl Evaluation<'_, '_> {
    fn len(&self) -> usize {
        self.steps.len() + usize::from(!matches!(self.ending, Ending::Loop(_)))
    }

    /// Where `formula` is sure to have `value`.
    fn sure(&mut self, formula: &Formula, value: bool) -> Result<Along> {
        self.meter.spend(1 + self.len() / 8)?;
        let mut along = stack::try_deeper(|| match formula.node() {
            _ if !formula.is_temporal() => (self.predicates)(formula, value),
            Node::Fires(transitions) => {
                let fired = self
                    .steps
                    .iter()
                    .map(|step| transitions.contains(step) == value);
                Ok(fired
                    .chain([!value && self.ending == Ending::Dead])
                    .collect())
            }
            Node::Not(inner) => self.sure(inner, !value),
            Node::And(parts) | Node::Or(parts) => {
                let needs_all = matches!(formula.node(), Node::And(_)) == value;
                let mut joined = vec![needs_all; self.len()];
                for part in parts {
                    for (so_far, here) in joined.iter_mut().zip(self.sure(part, value)?) {
                        *so_far = if here == needs_all { *so_far } else { here };
                    }
                }
                Ok(joined)
            }
            Node::Linear(modality, operands) => self.modal(*modality, operands, value),
            _ => Err(Error::internal("an LTL formula is malformed")),
        })?;
        along.truncate(self.len());
        Ok(along)
    }

    fn modal(&mut self, modality: Modality, operands: &[Formula], value: bool) -> Result<Along> {
        let mut first = self.sure(&operands[0], value)?;
        let second = match modality {
            Modality::Next => {
                first.push(self.after_last(&first));
                first.remove(0);
                return Ok(first);
            }
            Modality::Finally | Modality::Globally => {
                let constant = (modality == Modality::Finally) == value;
                std::mem::replace(&mut first, vec![constant; self.len()])
            }
            _ => self.sure(&operands[1], value)?,
        };
        // Denied, `U` is `R` of the denied operands, and a goal that must come is one that need not.
        let releases = matches!(modality, Modality::Globally | Modality::Release) == value;
        let must_end = matches!(modality, Modality::Finally | Modality::Until) == value;
        let sweep = |mut later: bool| {
            let mut along = vec![false; first.len()];
            for position in (0..along.len()).rev() {
                later = match releases {
                    true => second[position] && (first[position] || later),
                    false => second[position] || first[position] && later,
                };
                along[position] = later;
            }
            along
        };
        Ok(sweep(self.after_last(&sweep(!must_end))))
    }

    fn after_last(&self, along: &Along) -> bool {
        match self.ending {
            Ending::Loop(start) => along[start],
            Ending::Dead => along[self.steps.len()],
            Ending::Open => false,
        }
    }
}

/// A run of a net, by the plain firing rule.
struct Replay<'a> {
    net: &'a Net,
    steps: &'a [TransitionId],
    ending: Ending,
    /// The tokens that each round of the loop adds, unless it adds none.
    growth: Option<Vec<u64>>,
    meter: &'a Meter,
}

impl<'a> Replay<'a> {
    /// `None` if the run cannot go on as the trace says.
    fn new(net: &'a Net, trace: &'a Trace, meter: &'a Meter) -> Result<Option<Self>> {
        let mut replay = Self {
            net,
            steps: trace.steps(),
            ending: Ending::Open,
            growth: None,
            meter,
        };
        let (mut entry, mut end) = (Vec::new(), Vec::new());
        replay.visit(1, |position, state| {
            if Some(position) == trace.loop_start() {
                entry = state.to_vec();
            }
            if position == trace.steps().len() {
                end = state.to_vec();
            }
        })?;
        let Some(start) = trace.loop_start() else {
            return Ok(Some(replay));
        };
        if start == replay.steps.len() {
            replay.ending = Ending::Dead;
            return Ok(Formula::deadlock().holds(net, &end).then_some(replay));
        }
        replay.ending = Ending::Loop(start);
        if entry != end {
            let (stem, cycle) = replay.steps.split_at(start);
            if !net.aspects().is_empty() || crate::logic::Pump::confirm(net, stem, cycle).is_none()
            {
                return Ok(None);
            }
            replay.growth = Some(
                end.iter()
                    .zip(entry)
                    .map(|(late, early)| late - early)
                    .collect(),
            );
        }
        Ok(Some(replay))
    }

    fn visit(&self, cost: usize, mut visit: impl FnMut(usize, &[u64])) -> Result<()> {
        let mut state = self.net.initial_state();
        visit(0, &state);
        for (done, &step) in self.steps.iter().enumerate() {
            self.meter.spend(cost)?;
            self.net.step(step, &mut state)?;
            visit(done + 1, &state);
        }
        Ok(())
    }

    fn sure(&self, predicate: &Formula, value: bool) -> Result<Along> {
        let mut along = Vec::new();
        self.visit(predicate.size(), |position, state| {
            along.push(match (&self.growth, self.ending) {
                (Some(growth), Ending::Loop(start)) if position >= start => {
                    self.stays(predicate, value, state, growth)
                }
                _ => predicate.holds(self.net, state) == value,
            });
        })?;
        Ok(along)
    }

    /// Whether the predicate has `value` in `marking` plus any multiple of `growth`.
    fn stays(&self, predicate: &Formula, value: bool, marking: &[u64], growth: &[u64]) -> bool {
        let stays =
            |part: &Formula, value| part.descend(|| self.stays(part, value, marking, growth));
        let stays_enabled = |transition: TransitionId, enabled: bool| {
            let keeps = |effect: &Effect| {
                let (tokens, grows) = (
                    marking[effect.place.index()],
                    growth[effect.place.index()] > 0,
                );
                match enabled {
                    true => effect.allows(tokens) && (!grows || effect.at_most == u64::MAX),
                    false => tokens > effect.at_most || tokens < effect.at_least && !grows,
                }
            };
            quantify(enabled, self.net.effects(transition).iter().map(keeps))
        };
        match predicate.node() {
            Node::AtMost(sum, bound) if value => {
                sum.value(marking) <= *bound && sum.value(growth) <= 0
            }
            Node::AtMost(sum, bound) => sum.value(marking) > *bound && sum.value(growth) >= 0,
            Node::Enabled(named) => {
                quantify(!value, named.iter().map(|&one| stays_enabled(one, value)))
            }
            Node::Not(inner) => stays(inner, !value),
            Node::And(parts) => quantify(value, parts.iter().map(|part| stays(part, value))),
            Node::Or(parts) => quantify(!value, parts.iter().map(|part| stays(part, value))),
            Node::Constant(constant) => *constant == value,
            // The loop goes on, so no marking of it is dead.
            Node::Deadlock => !value,
            _ => false,
        }
    }

    fn is_fair(&self) -> Result<bool> {
        let Ending::Loop(start) = self.ending else {
            return Ok(true);
        };
        let mut fired = self.steps[start..].to_vec();
        fired.sort_unstable();
        // Each fair transition that does not fire, and whether its debt is excused so far.
        let mut unfired: Vec<(Formula, Fairness, bool)> = (self.net.transitions())
            .map(|transition| (transition, self.net.fairness(transition)))
            .filter(|(transition, owed)| {
                *owed != Fairness::None && fired.binary_search(transition).is_err()
            })
            .map(|(transition, owed)| {
                (
                    Formula::enabled([transition]),
                    owed,
                    owed == Fairness::Strong,
                )
            })
            .collect();
        self.visit(1 + unfired.len(), |position, state| {
            for (enabled, owed, is_excused) in unfired.iter_mut().filter(|_| position >= start) {
                let is_disabled = match &self.growth {
                    Some(growth) => self.stays(enabled, false, state, growth),
                    None => !enabled.holds(self.net, state),
                };
                match owed {
                    Fairness::Strong => *is_excused &= is_disabled,
                    _ => *is_excused |= is_disabled,
                }
            }
        })?;
        Ok(unfired.iter().all(|&(.., is_excused)| is_excused))
    }
}

fn quantify(every: bool, mut values: impl Iterator<Item = bool>) -> bool {
    match every {
        true => values.all(|value| value),
        false => values.any(|value| value),
    }
}
