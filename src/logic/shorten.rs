//! Shortens a witness that a random walk or a reduced net gave, so that people can read it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::{Answer, Formula, Node, Paths, Property, Question};
use crate::base::{Meter, Table};
use crate::net::{Net, Trace};
use crate::{Result, TransitionId};

/// The search for a short cut may do this much work, and so much more for each step of the run.
const SEARCH_WORK: (usize, usize) = (1 << 22, 256);

/// The same answer, with a witness that shows the same and is no longer. It takes about as long as
/// a few replays, and keeps what it has if the budget ends.
pub(crate) fn shorten(net: &Net, property: &Property, answer: Answer, meter: &Meter) -> Answer {
    let Some(witness) = answer.witness().filter(|run| run.loop_start().is_none()) else {
        return answer;
    };
    let goal = match (property.as_reachability(net), property.question()) {
        _ if witness.steps().len() < 2 => return answer,
        (Some(search), _) => Some(search.goal),
        (_, Question::Bound(_) | Question::Live | Question::Reversible) => None,
        (_, Question::Holds(formula)) if asks_for_one_state(formula) => None,
        _ => return answer,
    };
    let mut run = Run {
        net,
        goal: goal.as_ref(),
        steps: witness.steps().to_vec(),
        meter: &meter.scoped(),
    };
    // Each pass leaves a whole run. One that does not replay is left for the check of evidence.
    let passes = [Run::drop_loops, Run::drop_idle, Run::search, Run::drop_idle];
    let _ = passes.iter().try_for_each(|pass| pass(&mut run));
    answer.with_witness(Trace::new(run.steps))
}

/// Whether a run's last state alone decides if it is a witness.
fn asks_for_one_state(formula: &Formula) -> bool {
    match formula.node() {
        Node::Not(inner) => asks_for_one_state(inner),
        Node::Finally(Paths::Some, inner) => matches!(inner.node(), Node::Globally(Paths::All, _)),
        Node::Globally(Paths::All, inner) => matches!(inner.node(), Node::Finally(Paths::Some, _)),
        _ => false,
    }
}

struct Run<'a> {
    net: &'a Net,
    /// Without one, the run must end in the same state.
    goal: Option<&'a Formula>,
    steps: Vec<TransitionId>,
    meter: &'a Meter,
}

impl Run<'_> {
    /// The state at the end of `steps`.
    fn end(&self, steps: &[TransitionId]) -> Result<Vec<u64>> {
        self.meter.spend(steps.len())?;
        self.net.replay_state(steps)
    }

    /// Cuts out what lies between two visits of one state.
    fn drop_loops(&mut self) -> Result<()> {
        let mix = |slot: usize, value: u64| {
            std::hash::BuildHasher::hash_one(
                &foldhash::quality::FixedState::default(),
                (slot, value),
            )
        };
        let (mut state, mut hash) = (self.net.initial_state(), 0);
        let (mut kept, mut hashes, mut seen) = (Vec::new(), vec![0], HashMap::default());
        seen.insert(0, 0);
        self.meter.charge(64 * self.steps.len())?;
        for &step in &self.steps {
            self.meter.spend(4)?;
            let part = |state: &[u64]| {
                self.net
                    .used_slots(step)
                    .fold(0, |all, (slot, _)| all ^ mix(slot, state[slot]))
            };
            hash ^= part(&state);
            self.net.step(step, &mut state)?;
            hash ^= part(&state);
            kept.push(step);
            hashes.push(hash);
            let first = *seen.entry(hash).or_insert(kept.len());
            kept.truncate(first);
            for dropped in hashes.drain(first + 1..).filter(|&dropped| dropped != hash) {
                seen.remove(&dropped);
            }
        }
        // Two states can have one hash.
        if self.end(&kept)? == state {
            self.steps = kept;
        }
        Ok(())
    }

    /// Leaves out the steps that change nothing that the goal depends on, even through others.
    fn drop_idle(&mut self) -> Result<()> {
        // With priorities, a step can matter just by no longer standing in the way.
        let Some(goal) = self.goal.filter(|_| !self.net.has_priorities()) else {
            return Ok(());
        };
        let (end, mut matters) = (self.end(&self.steps)?, Vec::new());
        matters.resize(end.len(), false);
        if !goal.holds(self.net, &end) {
            return Ok(());
        }
        self.note_reasons(goal, true, &end, &mut matters);
        let mut kept = Vec::new();
        for &step in self.steps.iter().rev() {
            if self
                .net
                .used_slots(step)
                .any(|(slot, changes)| changes && matters[slot])
            {
                self.net
                    .used_slots(step)
                    .for_each(|(slot, _)| matters[slot] = true);
                kept.push(step);
            }
        }
        kept.reverse();
        self.steps = kept;
        Ok(())
    }

    /// Marks slots whose values in `end` suffice to give the predicate the `value` that it has.
    fn note_reasons(&self, predicate: &Formula, value: bool, end: &[u64], matters: &mut [bool]) {
        let net = self.net;
        predicate.descend(|| match predicate.node() {
            Node::AtMost(sum, _) => sum.by_slot(net).for_each(|(slot, _)| matters[slot] = true),
            Node::Enabled(transitions) => {
                let slots = transitions
                    .iter()
                    .flat_map(|&transition| self.net.used_slots(transition));
                slots.for_each(|(slot, _)| matters[slot] = true);
            }
            Node::Not(inner) => self.note_reasons(inner, !value, end, matters),
            Node::And(parts) | Node::Or(parts) => {
                let needs_all = matches!(predicate.node(), Node::And(_)) == value;
                let telling = parts
                    .iter()
                    .filter(|part| needs_all || part.holds(net, end) == value);
                for part in telling.take(if needs_all { parts.len() } else { 1 }) {
                    self.note_reasons(part, value, end, matters);
                }
            }
            Node::Constant(_) => {}
            _ => matters.fill(true),
        });
    }

    /// Heads straight for the run's last marking, with the run's own transitions. That leaves out
    /// the rounds that one process made while others moved on.
    fn search(&mut self) -> Result<()> {
        let (net, end) = (self.net, self.end(&self.steps)?);
        // Among equally good steps the one that the run took last goes first, since that one led there.
        let mut transitions: Vec<(TransitionId, usize)> =
            self.steps.iter().copied().zip(0..).collect();
        transitions.sort_unstable_by(|one, other| other.cmp(one));
        transitions.dedup_by_key(|(step, _)| *step);
        let gap = |slot: usize, tokens: u64| i128::from(tokens.abs_diff(end[slot]));
        let cost = end.len() + 8 * transitions.len() + self.goal.map_or(0, Formula::size);
        let (mut seen, mut origins) = (Table::<u64>::default(), Vec::new());
        let (mut state, mut origin) = (net.initial_state(), (0, TransitionId::new(0), 0));
        let mut waiting = BinaryHeap::new();
        for _ in 0..(SEARCH_WORK.0 + SEARCH_WORK.1 * self.steps.len()) / cost {
            self.meter.spend(cost / 8)?;
            if let (number, true) = seen.insert(&state, self.meter)? {
                origins.push(origin);
                let length = origin.2;
                if self
                    .goal
                    .map_or(state == end, |goal| goal.holds(net, &state))
                {
                    let back =
                        std::iter::successors(Some(origin), |step| Some(origins[step.0 as usize]));
                    self.steps = back.take(length).map(|step| step.1).collect();
                    self.steps.reverse();
                    return Ok(());
                }
                let distance: i128 = (0..net.place_count())
                    .map(|slot| gap(slot, state[slot]))
                    .sum();
                for &(step, lateness) in &transitions {
                    if length + 1 >= self.steps.len() || !net.enables(step, &state) {
                        continue;
                    }
                    let change = net.effects(step).iter().map(|effect| {
                        let slot = effect.place.index();
                        gap(slot, effect.apply(state[slot])) - gap(slot, state[slot])
                    });
                    let rank = 2 * (distance + change.sum::<i128>()) + length as i128;
                    self.meter.charge(64)?;
                    waiting.push((Reverse(rank), number, lateness, step, length + 1));
                }
            }
            let Some((_, parent, _, step, length)) = waiting.pop() else {
                break;
            };
            origin = (parent, step, length);
            state.copy_from_slice(seen.get(parent));
            net.step(step, &mut state)?;
        }
        Ok(())
    }
}
