//! One incremental SAT solver over a prefix or a merged process.

use super::encoder::Encoder;
use super::moments::Moments;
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
    pub(crate) encoder: Encoder,
    /// See [`cycles`].
    pub(crate) precedence: Lists<u32>,
    /// A prefix has few cycles, and needs none.
    moments: Option<Moments>,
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
                moments: None,
                paused: Default::default(),
            }),
            Process::Merged(process) => {
                let nodes = process.nodes();
                let mut session = Self::of_merged(nodes, &Users::of(nodes, meter)?, meter)?;
                session.encoder.require_causes(process.causes(), meter)?;
                Ok(session)
            }
        }
    }

    pub(crate) fn of_merged(nodes: &Nodes, users: &Users, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            encoder: Encoder::of_merged(nodes, users, meter)?,
            moments: Some(Moments::default()),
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
    pub(crate) fn solve(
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
            if let Some(moments) = &mut self.moments {
                moments.forbid_cycles(&self.precedence, encoder, meter)?;
            } else {
                for cycle in cycles {
                    let clause = Vec::from_iter(cycle.iter().map(|&event| -encoder.occurs(event)));
                    encoder.sat.add(&clause, meter)?;
                }
            }
            if *work == 0 {
                break;
            }
        }
        Ok(None)
    }
}
