//! One random run of a coloured net, with the values of some predicates along it.

use foldhash::HashMap;

use crate::base::Meter;
use crate::logic::{Formula, Node};
use crate::net::colour::{Game, Instance};
use crate::{Error, Result, TransitionId};

/// About what a step costs to keep.
const STEP_BYTES: usize = 96;

pub(super) fn holds(predicate: &Formula, game: &mut Game) -> Result<bool> {
    predicate.descend(|| {
        let (parts, deciding) = match predicate.node() {
            Node::Constant(value) => return Ok(*value),
            Node::AtMost(sum, bound) => {
                let terms = sum
                    .terms()
                    .iter()
                    .map(|&(place, weight)| i128::from(weight) * i128::from(game.tokens(place)));
                return Ok(terms.sum::<i128>() <= *bound);
            }
            Node::Enabled(transitions) => return game.enables_any(transitions.iter().copied()),
            Node::Deadlock => return game.is_dead(),
            Node::Not(inner) => return Ok(!holds(inner, game)?),
            Node::And(parts) => (parts, false),
            Node::Or(parts) => (parts, true),
            _ => {
                return Err(Error::internal(
                    "a temporal formula was taken for a predicate",
                ));
            }
        };
        for part in parts {
            if holds(part, game)? == deciding {
                return Ok(deciding);
            }
        }
        Ok(!deciding)
    })
}

/// One run, and what was seen along it.
#[derive(Default)]
pub(super) struct Walk {
    pub(super) steps: Vec<Instance>,
    /// Each predicate's value in each marking.
    pub(super) values: Vec<(Formula, Vec<bool>)>,
    /// The markings for which every value is known.
    pub(super) markings: usize,
    pub(super) is_dead: bool,
    /// The last two positions whose markings seem to be the same.
    pub(super) repeat: Option<(usize, usize)>,
}

impl Walk {
    /// Follows `hint` for as long as it can, and then goes on at random. Transitions get weights
    /// that differ from walk to walk, so that some walks pile tokens up and others drain them.
    pub(super) fn take(
        &mut self,
        game: &mut Game,
        transitions: usize,
        mut hint: &[TransitionId],
        length: usize,
        seeks_loops: bool,
        meter: &Meter,
    ) -> Result<()> {
        let spread = [0, 4, 12, 30][game.random.usize(..4)];
        let weights: Vec<u64> = (0..transitions)
            .map(|_| 1 << game.random.u32(..=spread))
            .collect();
        let (length, mut visited, mut candidates) =
            (length + hint.len(), HashMap::default(), Vec::new());
        loop {
            for (predicate, along) in &mut self.values {
                meter.spend(predicate.size())?;
                meter.push(along, holds(predicate, game)?)?;
            }
            if seeks_loops && let Some(earlier) = visited.insert(game.fingerprint(), self.markings)
            {
                self.repeat = Some((earlier, self.markings));
            }
            self.markings += 1;
            if self.markings > length {
                return Ok(());
            }
            let mut step = hint
                .split_off_first()
                .map(|&next| game.fire_any(next))
                .transpose()?
                .flatten();
            if step.is_none() {
                hint = &[];
                meter.spend(transitions / 8)?;
                candidates.clear();
                candidates.extend((0..transitions).filter(|&number| game.may_be_enabled(number)));
            }
            while step.is_none() && !candidates.is_empty() {
                let mut lot = game.random.u64(
                    ..candidates
                        .iter()
                        .map(|&number| weights[number])
                        .sum::<u64>(),
                );
                let drawn = candidates.iter().position(|&number| {
                    lot.checked_sub(weights[number])
                        .map(|rest| lot = rest)
                        .is_none()
                });
                step = game.fire_any(TransitionId::new(
                    candidates.swap_remove(drawn.unwrap_or(0)),
                ))?;
            }
            let Some(step) = step else {
                self.is_dead = true;
                return Ok(());
            };
            meter.charge(STEP_BYTES)?;
            self.steps.push(step);
        }
    }
}
