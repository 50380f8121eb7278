//! Replaying a run by the plain firing rule, and what it shows.

use super::{Part, Statement, plus};
use crate::base::{Meter, stack};
use crate::logic::{Formula, Modality, Node, Paths};
use crate::net::{ArcKind, Fairness, Net, NetArc, Trace};
use crate::{Error, Result, TransitionId};

/// Whether a predicate has `value` in `state`, and keeps it however often `growth` is added.
pub(crate) fn holds(
    net: &Net,
    predicate: &Formula,
    value: bool,
    state: &[u64],
    growth: Option<&[u64]>,
    meter: &Meter,
) -> Result<bool> {
    meter.tick()?;
    let inner = |part, value| stack::try_deeper(|| holds(net, part, value, state, growth, meter));
    let enabled = |transition, value| {
        meter.spend(1 + net.inputs(transition).len())?;
        let (marking, values) = state.split_at(net.place_count());
        let now = net.is_enabled_with(transition, marking, bytemuck::cast_slice(values))?;
        let stays = |growth| stays_so(net, transition, value, marking, growth);
        Ok(now == value && growth.is_none_or(stays))
    };
    match predicate.node() {
        Node::Constant(constant) => Ok(*constant == value),
        Node::AtMost(sum, bound) => {
            meter.spend(sum.terms().len() / 8)?;
            // Tokens are below 2^63, and the values of variables are signed.
            let total = |state: &[u64]| {
                let mut terms = sum.by_slot(net);
                terms.try_fold(0, |total, (at, weight)| {
                    plus(total, weight, state[at].cast_signed())
                })
            };
            let drift = growth.map_or(Ok(0), total)?;
            Ok((total(state)? <= *bound) == value && (drift == 0 || (drift < 0) == value))
        }
        Node::Enabled(some) => quantify(!value, some.iter().map(|&one| enabled(one, value))),
        Node::Deadlock => quantify(value, net.transitions().map(|one| enabled(one, !value))),
        Node::Not(part) => inner(part, !value),
        Node::And(parts) => quantify(value, parts.iter().map(|part| inner(part, value))),
        Node::Or(parts) => quantify(!value, parts.iter().map(|part| inner(part, value))),
        _ => Err(Error::too_large("the formula is too large")),
    }
}

/// Whether `every` value is true, or else whether one is.
fn quantify(every: bool, values: impl Iterator<Item = Result<bool>>) -> Result<bool> {
    for value in values {
        if value? != every {
            return Ok(!every);
        }
    }
    Ok(every)
}

/// Whether a transition that is `enabled` in `marking`, or is not, stays so as tokens are added.
fn stays_so(net: &Net, step: TransitionId, enabled: bool, marking: &[u64], growth: &[u64]) -> bool {
    let grows = |arc: &NetArc| growth[arc.place.index()] > 0;
    let is_capped = |arc: &NetArc| grows(arc) && net.capacity(arc.place).is_some();
    let needed = net.inputs(step).iter().chain(net.arcs(step, ArcKind::Read));
    let mut short = needed.filter(|arc| marking[arc.place.index()] < arc.weight);
    match enabled {
        true => {
            !net.arcs(step, ArcKind::Inhibitor).iter().any(grows)
                && !net.outputs(step).iter().any(is_capped)
        }
        false => short.clone().next().is_none() || !short.all(grows),
    }
}

/// What follows the last step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The steps from this position on, for ever.
    Loop(usize),
    Dead,
    /// Anything.
    Open,
}

/// A run whose steps all fire, and whose loop can repeat.
pub(crate) struct Replay<'a> {
    net: &'a Net,
    steps: &'a [TransitionId],
    pub(crate) ending: Ending,
    /// The tokens that each round of the loop adds, unless it adds none.
    pub(crate) growth: Option<Vec<u64>>,
    meter: &'a Meter,
}

impl<'a> Replay<'a> {
    pub(crate) fn new(net: &'a Net, trace: &'a Trace, meter: &'a Meter) -> Result<Self> {
        let mut run = Self {
            net,
            steps: trace.steps(),
            ending: Ending::Open,
            growth: None,
            meter,
        };
        let start = trace.loop_start().filter(|&start| start < run.steps.len());
        let mut entry = Vec::new();
        let end = run.visit(|position, state| {
            if Some(position) == start {
                entry = state.to_vec();
            }
            Ok(())
        })?;
        let Some(start) = start else {
            if holds(net, &Formula::deadlock(), true, &end, None, meter)? {
                run.ending = Ending::Dead;
            }
            return Ok(run);
        };
        run.ending = Ending::Loop(start);
        if entry != end {
            let gains = end.iter().zip(&entry);
            let growth: Option<Vec<_>> = gains
                .map(|(late, &early)| late.checked_sub(early))
                .collect();
            let repeats = |growth: &Vec<u64>| {
                let is_kept = |arc: &NetArc| growth[arc.place.index()] == 0;
                run.steps[start..].iter().all(|&step| {
                    stays_so(net, step, true, &end, growth)
                        && net.arcs(step, ArcKind::Reset).iter().all(is_kept)
                })
            };
            let growth = growth.filter(|growth| net.aspects().is_empty() && repeats(growth));
            run.growth = Some(growth.ok_or_else(|| Error::invalid("its loop cannot repeat"))?);
        }
        Ok(run)
    }

    /// Passes each state with the number of steps before it, and gives the last.
    fn visit(&self, mut visit: impl FnMut(usize, &[u64]) -> Result<()>) -> Result<Vec<u64>> {
        let (net, mut state) = (self.net, self.net.initial_state());
        self.meter.spend(state.len() / 8)?;
        visit(0, &state)?;
        // A step copies the variables, and under priorities asks the other transitions.
        let rivals = usize::from(!net.aspects().is_empty()) * net.transition_count();
        let overhead = 4 + (net.initial_values().len() + rivals) / 16;
        for (count, &step) in (1..).zip(self.steps) {
            (self.meter).spend(overhead + net.inputs(step).len() + net.outputs(step).len())?;
            let failed = |error: Error| format!("step {count} fails, as {}", error.message());
            (net.step(step, &mut state)).map_err(|error| Error::invalid(failed(error)))?;
            visit(count, &state)?;
        }
        Ok(state)
    }

    /// Confirms that after each number of steps, in order, the run shows the part beside it.
    pub(crate) fn shows(&self, statement: &Statement, marks: &[(usize, usize)]) -> Result<()> {
        let mut marks = marks.iter().peekable();
        let failure = |part| Error::invalid(format!("it does not show part {part}"));
        self.visit(|position, state| {
            while let Some(&(_, part)) = marks.next_if(|mark| mark.0 == position) {
                let is_shown = match statement.parts.get(part) {
                    Some(Part::Reach(goal)) => {
                        holds(self.net, goal, true, state, None, self.meter)?
                    }
                    Some(Part::Path(formula, value)) => self.sure(formula, *value)?[0],
                    Some(Part::Counterexample(formula)) => {
                        self.is_fair()? && self.sure(formula, false)?[0]
                    }
                    Some(Part::Unbounded(sum)) => match &self.growth {
                        Some(growth) => {
                            let stands = sum.clone().at_most(0);
                            holds(self.net, &stands, false, growth, None, self.meter)?
                        }
                        None => false,
                    },
                    _ => false,
                };
                is_shown.then_some(()).ok_or_else(|| failure(part))?;
            }
            Ok(())
        })?;
        marks.next().map_or(Ok(()), |mark| Err(failure(mark.1)))
    }

    /// One before each step and, unless the run loops, one after the last.
    fn positions(&self) -> usize {
        self.steps.len() + usize::from(!matches!(self.ending, Ending::Loop(_)))
    }

    /// At which positions the formula is sure to have `value`.
    fn sure(&self, formula: &Formula, value: bool) -> Result<Vec<bool>> {
        let count = self.positions();
        self.meter.spend(1 + count / 4)?;
        let own = self.meter.scoped();
        own.charge(3 * count)?;
        let inner = |part, value| stack::try_deeper(|| self.sure(part, value));
        let mut along = match formula.node() {
            _ if !formula.is_temporal() => {
                let mut along = Vec::with_capacity(count + 1);
                self.visit(|position, state| {
                    let repeats = matches!(self.ending, Ending::Loop(start) if position >= start);
                    let growth = self.growth.as_deref().filter(|_| repeats);
                    along.push(holds(self.net, formula, value, state, growth, self.meter)?);
                    Ok(())
                })?;
                along
            }
            Node::Fires(some) => {
                let steps = self.steps.iter();
                let fired = steps.map(|step| some.binary_search(step).is_ok() == value);
                fired
                    .chain([!value && self.ending == Ending::Dead])
                    .collect()
            }
            Node::Not(part) => inner(part, !value)?,
            Node::And(parts) | Node::Or(parts) => {
                let every = matches!(formula.node(), Node::And(_)) == value;
                let mut joined = vec![every; count];
                for part in parts {
                    for (so_far, here) in joined.iter_mut().zip(inner(part, value)?) {
                        *so_far = if here == every { *so_far } else { here };
                    }
                }
                joined
            }
            node => {
                let (modality, paths) = Self::operator(node)?;
                let operands = node.children().map(|part| inner(part, value));
                let mut along = self.modal(modality, operands.collect::<Result<_>>()?, value);
                if let Some(paths) = paths {
                    // One run speaks for all paths only from a dead marking, which has no next.
                    let is_universal = (paths == Paths::All) == value;
                    let end = along[count - 1];
                    along.iter_mut().for_each(|sure| *sure &= !is_universal);
                    if self.ending == Ending::Dead {
                        along[count - 1] = match modality {
                            Modality::Next => is_universal,
                            _ => end,
                        };
                    }
                }
                along
            }
        };
        along.truncate(count);
        Ok(along)
    }

    /// A temporal operator, with its quantifier if it is one of CTL.
    pub(crate) fn operator(node: &Node) -> Result<(Modality, Option<Paths>)> {
        Ok(match node {
            Node::Linear(modality, _) => (*modality, None),
            Node::Next(paths, _) => (Modality::Next, Some(*paths)),
            Node::Finally(paths, _) => (Modality::Finally, Some(*paths)),
            Node::Globally(paths, _) => (Modality::Globally, Some(*paths)),
            Node::Until(paths, ..) => (Modality::Until, Some(*paths)),
            _ => return Err(Error::too_large("the formula is too large")),
        })
    }

    /// Where the operator has `value` on this run, given where its operands have.
    fn modal(&self, modality: Modality, mut operands: Vec<Vec<bool>>, value: bool) -> Vec<bool> {
        let after_last = |along: &[bool]| match self.ending {
            Ending::Loop(start) => along[start],
            Ending::Dead => along[along.len() - 1],
            Ending::Open => false,
        };
        let second = operands.pop().unwrap_or_default();
        if modality == Modality::Next {
            return [&second[1..], &[after_last(&second)]].concat();
        }
        // `F a` is `true U a`, and `G a` is `false R a`. Denied, `U` and `R` change places.
        let constant = || vec![(modality == Modality::Finally) == value; second.len()];
        let first = operands.pop().unwrap_or_else(constant);
        let releases = matches!(modality, Modality::Globally | Modality::Release) == value;
        let must_end = matches!(modality, Modality::Finally | Modality::Until) == value;
        let sweep = |mut later: bool| {
            let mut along = vec![false; second.len()];
            for position in (0..along.len()).rev() {
                later = match releases {
                    true => second[position] && (first[position] || later),
                    false => second[position] || first[position] && later,
                };
                along[position] = later;
            }
            along
        };
        sweep(after_last(&sweep(!must_end)))
    }

    /// A run that does not loop is dead, or can go on in a fair way.
    fn is_fair(&self) -> Result<bool> {
        let Ending::Loop(start) = self.ending else {
            return Ok(true);
        };
        let mut fired = vec![false; self.net.transition_count()];
        self.meter.spend(fired.len())?;
        (self.steps[start..].iter()).for_each(|step| fired[step.index()] = true);
        let is_owed =
            |one: &TransitionId| !fired[one.index()] && self.net.fairness(*one) != Fairness::None;
        let is_excused = |transition| {
            let disabled = self.sure(&Formula::enabled([transition]), false)?;
            Ok(match self.net.fairness(transition) {
                Fairness::Strong => !disabled[start..].contains(&false),
                _ => disabled[start..].contains(&true),
            })
        };
        quantify(true, self.net.transitions().filter(is_owed).map(is_excused))
    }
}
