//! Thread programs, which compile to Global Machines, which compile to counter machines.

mod condition;
mod declarations;
mod global;
mod program;
mod schedule;

use std::ops::Range;
use std::sync::Arc;

pub use schedule::{Schedule, ScheduleStep};

use self::global::{Firing, System};
use self::program::Program;
use super::{CounterMachine, Witness};
use crate::Result;
use crate::base::{Budget, Meter};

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
}

impl CounterMachine {
    /// Compiles a text in the Global Machines language. Witnesses then have a [`Schedule`].
    pub fn from_global_machines(text: &str, budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        meter.expect(text.len().saturating_mul(BYTES_PER_CHARACTER))?;
        compile(text, None, global::parse(text)?, &meter)
    }

    /// Compiles a concurrent Boolean program. Witnesses then have a [`Schedule`].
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
