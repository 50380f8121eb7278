//! A SAT solver that keeps to a budget.

use std::cell::Cell;

use batsat::{Callbacks, Lit, SolverInterface, SolverOpts, lbool};

use crate::base::{Meter, Stop};

struct Watch<'a> {
    meter: &'a Meter,
    stop: Cell<Option<Stop>>,
}

impl Callbacks for Watch<'_> {
    fn stop(&self) -> bool {
        self.stop
            .set(self.stop.get().or_else(|| self.meter.spend(8).err()));
        self.stop.get().is_some()
    }
}

pub(crate) struct Sat<'a> {
    solver: batsat::Solver<Watch<'a>>,
    meter: &'a Meter,
}

impl<'a> Sat<'a> {
    pub(crate) fn new(meter: &'a Meter) -> Self {
        let stop = Cell::new(None);
        Self {
            solver: batsat::Solver::new(SolverOpts::default(), Watch { meter, stop }),
            meter,
        }
    }

    /// A new variable, which the solver tries as false first.
    pub(crate) fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub(crate) fn clause(&mut self, literals: impl IntoIterator<Item = Lit>) -> Result<(), Stop> {
        let mut literals: Vec<Lit> = literals.into_iter().collect();
        self.meter.spend(1 + literals.len())?;
        self.solver.add_clause_reuse(&mut literals);
        Ok(())
    }

    /// Whether the clauses have a model.
    pub(crate) fn solve(&mut self) -> Result<bool, Stop> {
        self.meter.spend(self.solver.num_vars() as usize)?;
        match self.solver.solve_limited(&[]) {
            verdict if verdict == lbool::UNDEF => {
                Err(self.solver.cb().stop.get().unwrap_or(Stop::Cancelled))
            }
            verdict => Ok(verdict == lbool::TRUE),
        }
    }

    /// The value of a literal in the last model.
    pub(crate) fn holds(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }
}
