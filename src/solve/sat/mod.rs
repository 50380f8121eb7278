//! An incremental SAT solver that keeps to a budget, and can pause.

mod gates;

use std::cell::Cell;
use std::io::Write;

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, Var, lbool};

use crate::base::{Meter, Stop};
pub(crate) use gates::Ladder;

/// A variable counted from 1, or its negation, as in DIMACS.
pub(crate) type Literal = i32;
pub(crate) const TRUE: Literal = 1;
pub(crate) const FALSE: Literal = -1;

/// The work that one decision of the solver counts for.
const DECISION: usize = 16;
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
    /// The work that this call has done, and the least and the most that it does before a pause.
    done: Cell<usize>,
    least: usize,
    most: usize,
    bytes: usize,
    charged: usize,
    /// The clauses learnt since they were last taken, if a proof needs them.
    learnt: Option<Vec<Vec<Literal>>>,
}

impl Watch {
    /// Charges for what the solver has grown by, an eighth ahead.
    fn account(bytes: usize, charged: &mut usize, meter: &Meter) -> Result<(), Stop> {
        if bytes > *charged {
            // The solver's vectors double without asking, and the largest is about half of it.
            if !meter.process_has_room(bytes / 2) {
                return Err(Stop::Memory);
            }
            let ahead = bytes + bytes / 8;
            meter.charge(ahead - *charged)?;
            *charged = ahead;
        }
        Ok(())
    }

    fn grow(&mut self, bytes: usize, meter: &Meter) -> Result<(), Stop> {
        Self::account(self.bytes + bytes, &mut self.charged, meter)?;
        self.bytes += bytes;
        Ok(())
    }
}

impl Callbacks for Watch {
    fn on_new_clause(&mut self, clause: &[Lit], kind: ClauseKind) {
        if let (Some(learnt), ClauseKind::Learnt) = (&mut self.learnt, kind) {
            let literal =
                |lit: &Lit| (lit.var().idx() as Literal + 1) * if lit.sign() { 1 } else { -1 };
            learnt.push(clause.iter().map(literal).collect());
        }
        self.bytes += clause_bytes(clause.len());
        if let Some(meter) = &self.meter
            && let Err(stop) = Self::account(self.bytes, &mut self.charged, meter)
        {
            self.stop.set(Some(stop));
        }
    }

    fn on_delete_clause(&mut self, clause: &[Lit]) {
        self.bytes = self.bytes.saturating_sub(clause_bytes(clause.len()));
    }

    fn stop(&self) -> bool {
        let Some(meter) = &self.meter else {
            return false;
        };
        let done = self.done.get() + DECISION;
        self.done.set(done);
        self.stop
            .set(self.stop.get().or_else(|| meter.spend(DECISION).err()));
        self.stop.get().is_some()
            || (done > self.least && (done >= self.most || meter.slice_is_over()))
    }
}

/// Clauses, and what has been learnt from them. A stop leaves it fit for another call.
pub(crate) struct Sat {
    variables: Literal,
    /// The clauses that the solver has not taken yet, each ended by 0.
    pending: Vec<Literal>,
    /// How far it has got with taking them.
    taken: usize,
    /// The work of the calls that paused since the last verdict.
    paused_work: usize,
    solver: Box<batsat::Solver<Watch>>,
}

fn lit(literal: Literal) -> Lit {
    Lit::new(
        Var::unsafe_from_idx(literal.unsigned_abs() - 1),
        literal > 0,
    )
}

impl Sat {
    pub(crate) fn new() -> Self {
        Self {
            variables: TRUE,
            pending: vec![TRUE, 0],
            taken: 0,
            paused_work: 0,
            solver: Box::new(batsat::Solver::new(SolverOpts::default(), Watch::default())),
        }
    }

    /// Keeps the clauses that the solver learns, for [`Self::take_learnt`].
    pub(crate) fn log_learnt(&mut self) {
        self.solver.cb_mut().learnt = Some(Vec::new());
    }

    /// The clauses learnt since the last call. Each follows from those before it by propagation.
    pub(crate) fn take_learnt(&mut self) -> Vec<Vec<Literal>> {
        let learnt = self.solver.cb_mut().learnt.as_mut();
        learnt.map(std::mem::take).unwrap_or_default()
    }

    /// A new variable, which the solver tries as false first.
    pub(crate) fn fresh(&mut self) -> Result<Literal, Stop> {
        self.variables = self.variables.checked_add(1).ok_or(Stop::Memory)?;
        Ok(self.variables)
    }

    pub(crate) fn add(&mut self, clause: &[Literal], meter: &Meter) -> Result<(), Stop> {
        meter.spend(clause.len())?;
        if !clause.contains(&TRUE) {
            meter.reserve(&mut self.pending, clause.len() + 1)?;
            self.pending
                .extend(clause.iter().filter(|&&literal| literal != FALSE));
            self.pending.push(0);
        }
        Ok(())
    }

    /// Whether the clauses have a model in which `assumption` holds. It is `None` if the slice
    /// ended or `work` ran out first, and the next call then goes on from what this one learnt.
    pub(crate) fn solve(
        &mut self,
        assumption: Literal,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<bool>, Stop> {
        self.solve_under(&[assumption], work, meter)
    }

    /// Whether the last refutation needed the variable of this assumption.
    pub(crate) fn blames(&self, assumption: Literal) -> bool {
        self.solver.unsat_core_contains_var(lit(assumption).var())
    }

    /// [`Self::solve`] for several assumptions, which are tried in order.
    pub(crate) fn solve_under(
        &mut self,
        assumptions: &[Literal],
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<bool>, Stop> {
        if !self.hand_over(meter)? {
            return Ok(None);
        }
        meter.spend(self.variables as usize)?;
        let watch = self.solver.cb_mut();
        watch.meter = Some(meter.scoped());
        // After a pause the solver starts from its first decision, so pauses have to grow rare.
        watch.least = (2 * DECISION * self.variables as usize).max(self.paused_work / 8);
        watch.most = *work;
        let assumed = Vec::from_iter(assumptions.iter().copied().map(lit));
        let verdict = self.solver.solve_limited(&assumed);
        let watch = self.solver.cb_mut();
        let done = watch.done.take() + self.variables as usize;
        *work = work.saturating_sub(done);
        self.paused_work = if verdict == lbool::UNDEF {
            self.paused_work + done
        } else {
            0
        };
        // The solver's meter refunds the learnt clauses as it goes, but they stay.
        let learnt = watch
            .meter
            .take()
            .map_or(0, |own| own.memory_used() as usize);
        let stop = watch.stop.take();
        meter.charge(learnt)?;
        if verdict == lbool::UNDEF {
            return stop.map_or(Ok(None), Err);
        }
        Ok(Some(verdict == lbool::TRUE))
    }

    /// The value of a literal in the last model.
    pub(crate) fn holds(&self, literal: Literal) -> bool {
        self.solver.value_lit(lit(literal)) == lbool::TRUE
    }

    /// Gives the solver the new variables and clauses, unless the slice ends first.
    fn hand_over(&mut self, meter: &Meter) -> Result<bool, Stop> {
        while self.solver.num_vars() < self.variables.unsigned_abs() {
            meter.tick()?;
            self.solver.cb_mut().grow(VARIABLE_BYTES, meter)?;
            self.solver.new_var_default();
        }
        let mut clause = Vec::new();
        for literals in self.pending[self.taken..].split_inclusive(|&literal| literal == 0) {
            meter.spend(literals.len())?;

            self.solver
                .cb_mut()
                .grow(clause_bytes(literals.len()), meter)?;
            clause.clear();
            clause.extend(literals[..literals.len() - 1].iter().copied().map(lit));
            self.solver.add_clause_reuse(&mut clause);
            self.taken += literals.len();
            if meter.slice_is_over() {
                return Ok(false);
            }
        }
        self.taken = 0;
        meter.free(std::mem::take(&mut self.pending));
        Ok(true)
    }

    /// Writes the clauses of a formula that was never solved.
    pub(crate) fn write_dimacs(&self, mut out: impl Write, meter: &Meter) -> crate::Result<()> {
        let count = self.pending.iter().filter(|&&literal| literal == 0).count();
        writeln!(out, "p cnf {} {count}", self.variables)?;
        for &literal in &self.pending {
            meter.tick()?;
            write!(out, "{literal}{}", if literal == 0 { '\n' } else { ' ' })?;
        }
        Ok(())
    }
}
