//! One incremental SAT solver over a prefix or a merged process.

use super::encoder::Encoder;
use super::{Users, cycles};
use crate::base::{Meter, Stop};
use crate::engines::unfold::EventId;
use crate::engines::unfold::merged::Nodes;
use crate::engines::unfold::process::Process;
use crate::logic::Formula;
use crate::net::Lists;
use crate::solve::Literal;

/// `None` if the slice or the work ended first. Otherwise events in firing order, if there are any.
pub(in crate::engines::unfold) type Found = Option<Option<Vec<EventId>>>;

pub(in crate::engines::unfold) struct Session {
    pub(in crate::engines::unfold) encoder: Encoder,
    /// See [`cycles`].
    pub(in crate::engines::unfold) precedence: Lists<u32>,
    /// The goals that were left at a pause, with their literals.
    pub(super) paused: foldhash::HashMap<Formula, Literal>,
}

impl Session {
    pub(super) fn new(process: &Process, meter: &Meter) -> Result<Self, Stop> {
        meter.poll()?;
        match process {
            Process::Prefix(prefix) => Ok(Self {
                encoder: Encoder::new(prefix, meter)?,
                precedence: cycles::precedence(prefix),
                paused: Default::default(),
            }),
            Process::Merged(process) => {
                let nodes = process.nodes();
                Self::of_merged(nodes, &Users::of(nodes, meter)?, meter)
            }
        }
    }

    pub(in crate::engines::unfold) fn of_merged(
        nodes: &Nodes,
        users: &Users,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        Ok(Self {
            encoder: Encoder::of_merged(nodes, users, meter)?,
            precedence: users.precedence(nodes, meter)?,
            paused: Default::default(),
        })
    }

    /// Looks for a run to `goal`.
    pub(super) fn find(
        &mut self,
        goal: &Formula,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Found, Stop> {
        let literal = match self.paused.remove(goal) {
            Some(literal) => literal,
            None => self.encoder.predicate(goal, true, meter)?,
        };
        let found = self.solve(&[literal], work, meter)?;
        if found.is_none() {
            self.paused.insert(goal.clone(), literal);
        }
        Ok(found)
    }

    /// Looks for a run under `assumptions`. Cycles are forbidden as models show them.
    pub(in crate::engines::unfold) fn solve(
        &mut self,
        assumptions: &[Literal],
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Found, Stop> {
        let encoder = &mut self.encoder;
        while let Some(has_model) = encoder.sat.solve_under(assumptions, work, meter)? {
            if !has_model {
                return Ok(Some(None));
            }
            let occurs = |event| encoder.sat.holds(encoder.occurs(event));
            let cycles = match cycles::schedule(&self.precedence, encoder.occurs.len(), occurs) {
                Ok(events) => return Ok(Some(Some(events))),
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
        Ok(None)
    }
}
