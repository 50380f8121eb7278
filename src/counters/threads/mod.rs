//! Thread programs, which compile to Global Machines, which compile to counter machines.

mod declarations;
mod expression;
mod global;
mod program;
mod schedule;

use std::ops::Range;
use std::sync::Arc;

pub use schedule::{Schedule, ScheduleStep, Violation};

use self::global::{Firing, Move, System};
use self::program::Program;
use super::fast::Prices;
use super::{CounterMachine, Witness};
use crate::base::{Budget, Meter};
use crate::{Error, Result};

type Span = Range<usize>;

/// About what a byte of text costs once it is parsed.
const BYTES_PER_CHARACTER: usize = 24;

/// What a counter machine was compiled from.
#[derive(Debug)]
pub(super) struct Origin {
    text: String,
    program: Option<Program>,
    system: System,
    /// What each rule stands for.
    firings: Vec<Firing>,
}

impl Origin {
    /// Replays a run of the counter machine with threads of their own, in the source's semantics.
    pub(super) fn schedule(
        &self,
        machine: &CounterMachine,
        witness: &Witness,
        meter: &Meter,
    ) -> Result<Schedule> {
        let run = global::replay(&self.system, &self.firings, machine, witness, meter)?;
        if let Some(program) = &self.program {
            program.replay(&self.system, &run, meter)?;
        }
        Ok(Schedule::tell(self, &run))
    }

    /// Whether a schedule shows the move as a step.
    fn is_visible(&self, step: &Move) -> bool {
        (self.program.as_ref()).is_none_or(|program| program.is_visible(step.from))
    }

    pub(super) fn prices(&self) -> Prices {
        let price = |firing: &Firing| {
            let step = &self.system.moves[firing.0];
            (step.started.len() as u32, u32::from(self.is_visible(step)))
        };
        Prices {
            first_counted: self.system.shared.counter_count(),
            rules: self.firings.iter().map(price).collect(),
        }
    }

    /// Whether the threads are the same in every run, so that there are finitely many states.
    pub(super) fn is_finite(&self) -> bool {
        let System {
            machines, moves, ..
        } = &self.system;
        machines.iter().all(|it| it.copies.is_some())
            && moves.iter().all(|it| it.started.is_empty())
    }
}

impl CounterMachine {
    /// Compiles a text in the Global Machines language. Witnesses then have a [`Schedule`].
    pub fn from_global_machines(text: &str, budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        meter.expect(text.len().saturating_mul(BYTES_PER_CHARACTER))?;
        compile(text, None, global::parse(text)?, &meter)
    }

    /// Compiles a thread program. Witnesses then have a [`Schedule`].
    ///
    /// ```
    /// use placet::backward::{CounterMachine, Verifier};
    ///
    /// let budget = placet::run::Budget::new();
    /// let text = "bool busy; thread Worker[*] { assume(!busy); busy = true; inside: busy = false; }
    ///             never inside >= 2;";
    /// let machine = CounterMachine::from_program(text, &budget)?;
    /// let report = Verifier::new(&machine).check(&budget);
    /// let schedule = report.witness().and_then(|witness| witness.schedule()).unwrap();
    /// assert_eq!(schedule.threads(), ["Worker#1", "Worker#2"]);
    /// # Ok::<(), placet::Error>(())
    /// ```
    pub fn from_program(text: &str, budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        meter.expect(text.len().saturating_mul(BYTES_PER_CHARACTER))?;
        let (program, system) = program::compile(text, &meter)?;
        compile(text, Some(program), system, &meter)
    }

    /// The machine whose target also holds the deadlocks of its threads: the states in which no
    /// thread can move although one has not finished. Any other machine is refused.
    ///
    /// ```
    /// use placet::backward::{CounterMachine, Verifier, Violation};
    ///
    /// let budget = placet::run::Budget::new();
    /// let text = "lock a, b;
    ///             thread Left[*] { synchronized (a) synchronized (b) skip; }
    ///             thread Right[*] { synchronized (b) synchronized (a) skip; }";
    /// let machine = CounterMachine::from_program(text, &budget)?.with_deadlock(&budget)?;
    /// let report = Verifier::new(&machine).check(&budget);
    /// let schedule = report.witness().and_then(|witness| witness.schedule()).unwrap();
    /// assert_eq!((schedule.violation(), schedule.blocked().len()), (Violation::Deadlock, 2));
    /// # Ok::<(), placet::Error>(())
    /// ```
    pub fn with_deadlock(&self, budget: &Budget) -> Result<Self> {
        let Some(origin) = &self.origin else {
            return Err(Error::unsupported(
                "only a thread program or Global Machines can be checked for deadlock",
            ));
        };
        let meter = Meter::new(budget);
        meter.charge(self.bytes())?;
        let mut machine = self.clone();
        if !machine.has_deadlocks {
            machine
                .targets
                .extend(global::deadlocks(&origin.system, &origin.text, &meter)?);
        }
        (machine.has_target, machine.has_deadlocks) = (true, true);
        machine.with_room(&meter)
    }

    /// The Global Machines that this machine was compiled from, if it was, in their language.
    pub fn global_machines_text(&self) -> Option<String> {
        self.origin.as_ref().map(|origin| origin.system.to_string())
    }
}

fn compile(
    text: &str,
    program: Option<Program>,
    system: System,
    meter: &Meter,
) -> Result<CounterMachine> {
    let (mut machine, firings) = global::count(&system, text, meter)?;
    machine.origin = Some(Arc::new(Origin {
        text: text.to_owned(),
        program,
        system,
        firings,
    }));
    machine.with_room(meter)
}

/// Where the lines of a text begin.
struct Lines(Vec<usize>);

impl Lines {
    fn new(text: &str) -> Self {
        let ends = text
            .match_indices(['\n', '\r'])
            .filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Self(ends.map(|(at, _)| at + 1).collect())
    }

    /// The line of a byte, counted from 1.
    fn of(&self, offset: usize) -> usize {
        1 + self.0.partition_point(|&start| start <= offset)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::counters::{Safety, Verifier};
    use crate::logic::Reason;

    /// The program's own semantics have the last word, even if both translations agree on a run.
    #[test]
    fn a_counterexample_that_the_program_cannot_take_is_unknown() {
        let budget = Budget::new();
        let meter = Meter::new(&budget);
        let text = "lock m; thread T[2] { synchronized (m) inside: skip; } never inside >= 2;";
        let (program, mut system) = program::compile(text, &meter).unwrap();
        system
            .moves
            .iter_mut()
            .for_each(|step| step.assignments.clear());
        let without_locks = compile(text, Some(program), system, &meter).unwrap();
        let report = Verifier::new(&without_locks).check(&budget);
        assert!(
            matches!(report.verdict(), Safety::Unknown(Reason::Internal(why)) if why.contains("cannot take its step"))
        );
        assert!(report.witness().is_none());
    }
}
