//! One incremental SAT solver over a prefix.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, Var, lbool};
use std::cell::Cell;

use super::clauses::Literal;
use super::cycles;
use super::encoder::Encoder;
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::engines::unfold::Prefix;
use crate::logic::Formula;
use crate::net::Lists;

/// Estimates of what the solver allocates.
const VARIABLE_BYTES: usize = 112;
const fn clause_bytes(literals: usize) -> usize {
    32 + 4 * literals
}

/// Holds the solver to the budget of the running call.
#[derive(Default)]
struct Watch {
    meter: Option<Meter>,
    stop: Cell<Option<Stop>>,
}

impl Watch {
    fn account(&self, step: impl FnOnce(&Meter) -> Result<(), Stop>) {
        if let Some(Err(stop)) = self.meter.as_ref().map(step) {
            self.stop.set(Some(stop));
        }
    }
}

impl Callbacks for Watch {
    fn on_new_clause(&mut self, clause: &[Lit], _: ClauseKind) {
        self.account(|meter| meter.charge(clause_bytes(clause.len())));
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        self.meter
            .iter()
            .for_each(|meter| meter.release(clause_bytes(clause.len())));
    }

    fn stop(&self) -> bool {
        self.account(|meter| meter.spend(32));
        self.stop.get().is_some()
    }
}

pub(super) struct Session {
    encoder: Encoder,
    precedence: Lists<u32>,
    solver: batsat::Solver<Watch>,
}

fn lit(literal: Literal) -> Lit {
    Lit::new(
        Var::unsafe_from_idx(literal.unsigned_abs() - 1),
        literal > 0,
    )
}

impl Session {
    pub(super) fn new(prefix: &Prefix, meter: &Meter) -> Result<Self, Stop> {
        meter.poll()?;
        Ok(Self {
            encoder: Encoder::new(prefix, meter)?,
            precedence: cycles::precedence(prefix),
            solver: batsat::Solver::new(SolverOpts::default(), Watch::default()),
        })
    }

    /// Firings that reach `goal`, if the prefix has any. Cycles are forbidden as models show them.
    pub(super) fn find(
        &mut self,
        goal: &Formula,
        meter: &Meter,
    ) -> Result<Option<Vec<TransitionId>>, Stop> {
        let goal = self.encoder.predicate(goal, true, meter)?;
        let prefix = self.encoder.prefix.clone();
        while self.solve(goal, meter)? {
            let occurs =
                |event| self.solver.value_lit(lit(self.encoder.occurs(event))) == lbool::TRUE;
            match cycles::schedule(&self.precedence, prefix.events().len(), occurs) {
                Ok(events) => {
                    return Ok(Some(
                        events
                            .into_iter()
                            .map(|event| prefix.transition(event))
                            .collect(),
                    ));
                }
                Err(cycles) => {
                    for cycle in cycles {
                        let clause: Vec<Literal> = cycle
                            .iter()
                            .map(|&event| -self.encoder.occurs(event))
                            .collect();
                        self.encoder.clauses.add(&clause, meter)?;
                    }
                }
            }
        }
        Ok(None)
    }

    fn solve(&mut self, assumption: Literal, meter: &Meter) -> Result<bool, Stop> {
        self.hand_over(meter)?;
        meter.poll()?;
        *self.solver.cb_mut() = Watch {
            meter: Some(Meter::new(&meter.remaining())),
            stop: Cell::new(None),
        };
        let result = self.solver.solve_limited(&[lit(assumption)]);
        let watch = std::mem::take(self.solver.cb_mut());
        if result == lbool::UNDEF {
            return Err(watch.stop.get().unwrap_or(Stop::Cancelled));
        }
        Ok(result == lbool::TRUE)
    }

    /// After a stop the next call hands the same clauses over again, which does no harm.
    fn hand_over(&mut self, meter: &Meter) -> Result<(), Stop> {
        let clauses = &mut self.encoder.clauses;
        while self.solver.num_vars() < clauses.variables.unsigned_abs() {
            meter.charge(VARIABLE_BYTES)?;
            self.solver.new_var_default();
        }
        let mut clause = Vec::new();
        for literals in clauses.pending.split_inclusive(|&literal| literal == 0) {
            meter.spend(literals.len())?;
            meter.charge(clause_bytes(literals.len()))?;
            clause.clear();
            clause.extend(literals[..literals.len() - 1].iter().copied().map(lit));
            self.solver.add_clause_reuse(&mut clause);
        }
        meter.free(std::mem::take(&mut clauses.pending));
        Ok(())
    }
}
