//! One incremental SAT solver over a prefix.

use super::cycles;
use super::encoder::Encoder;
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::engines::unfold::Prefix;
use crate::logic::Formula;
use crate::net::Lists;
use crate::solve::Literal;

pub(super) struct Session {
    encoder: Encoder,
    precedence: Lists<u32>,
    /// The goals that were left at a pause, with their literals.
    paused: foldhash::HashMap<Formula, Literal>,
}

impl Session {
    pub(super) fn new(prefix: &Prefix, meter: &Meter) -> Result<Self, Stop> {
        meter.poll()?;
        Ok(Self {
            encoder: Encoder::new(prefix, meter)?,
            precedence: cycles::precedence(prefix),
            paused: Default::default(),
        })
    }

    /// `None` if the slice or `work` ends first. Otherwise firings that reach `goal`, if the prefix
    /// has any. Cycles are forbidden as models show them.
    pub(super) fn find(
        &mut self,
        goal: &Formula,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<Option<Vec<TransitionId>>>, Stop> {
        let Self {
            encoder,
            precedence,
            paused,
        } = self;
        let literal = match paused.remove(goal) {
            Some(literal) => literal,
            None => encoder.predicate(goal, true, meter)?,
        };
        while let Some(has_model) = encoder.sat.solve(literal, work, meter)? {
            if !has_model {
                return Ok(Some(None));
            }
            let occurs = |event| encoder.sat.holds(encoder.occurs(event));
            let cycles = match cycles::schedule(precedence, encoder.prefix.events().len(), occurs) {
                Ok(events) => {
                    let steps = events
                        .into_iter()
                        .map(|event| encoder.prefix.transition(event));
                    return Ok(Some(Some(steps.collect())));
                }
                Err(cycles) => cycles,
            };
            for cycle in cycles {
                let clause: Vec<Literal> =
                    cycle.iter().map(|&event| -encoder.occurs(event)).collect();
                encoder.sat.add(&clause, meter)?;
            }
            if *work == 0 {
                break;
            }
        }
        paused.insert(goal.clone(), literal);
        Ok(None)
    }
}
