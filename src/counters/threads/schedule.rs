//! Counterexamples in the terms of the source text.

use std::fmt;

use super::declarations::Start;
use super::expression::Type;
use super::global::{Move, Role, Run, Step};
use super::{Lines, Origin, Span};

/// One thread's execution of one statement or move.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScheduleStep {
    /// The position of the thread in [`Schedule::threads`].
    pub thread: usize,
    /// The line of the source, counted from 1.
    pub line: usize,
    /// The statement or move, on one line.
    pub text: String,
    /// What other threads can see of it, in words, such as `full = true, wakes Consumer#2`.
    pub effect: String,
}

/// What is wrong at the end of a [`Schedule`]. It prints as `property`, `range` or `deadlock`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Violation {
    /// An assertion or a `never` property fails.
    Property,
    /// An integer would get a value outside its range.
    Range,
    /// No thread can move, and one has not finished.
    Deadlock,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Property => "property",
            Self::Range => "range",
            Self::Deadlock => "deadlock",
        })
    }
}

/// A counterexample to a thread program or to Global Machines, replayed in their own semantics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    threads: Vec<String>,
    initial_threads: usize,
    initial_values: Vec<(String, bool)>,
    initial_integers: Vec<(String, i64)>,
    steps: Vec<ScheduleStep>,
    blocked: Vec<ScheduleStep>,
    violation: Violation,
    violated: (usize, String),
}

impl Schedule {
    /// The threads that take part, in order of creation, with names such as `Worker#2`.
    pub fn threads(&self) -> &[String] {
        &self.threads
    }

    /// How many of the threads exist from the start.
    pub fn initial_threads(&self) -> usize {
        self.initial_threads
    }

    /// The shared Booleans, with the values that they start with.
    pub fn initial_values(&self) -> &[(String, bool)] {
        &self.initial_values
    }

    /// The shared integers, with the values that they start with.
    pub fn initial_integers(&self) -> &[(String, i64)] {
        &self.initial_integers
    }

    /// What is wrong after the last step.
    pub fn violation(&self) -> Violation {
        self.violation
    }

    /// In a deadlock, the step that each unfinished thread cannot take. Its effect says why.
    pub fn blocked(&self) -> &[ScheduleStep] {
        &self.blocked
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[ScheduleStep] {
        &self.steps
    }

    /// The line of the statement or the `never` property that fails, or 0 for a deadlock.
    pub fn violated_line(&self) -> usize {
        self.violated.0
    }

    /// The statement or the `never` property that fails, or `deadlock`.
    pub fn violated_text(&self) -> &str {
        &self.violated.1
    }

    pub(super) fn tell(origin: &Origin, run: &Run) -> Self {
        let (system, lines) = (&origin.system, Lines::new(&origin.text));
        let quote = |span: &Span| {
            (
                lines.of(span.start),
                origin.text[span.clone()]
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        let mut counts = vec![0; system.machines.len()];
        let name = |&machine: &usize| {
            counts[machine] += 1;
            format!("{}#{}", system.names.all[machine], counts[machine])
        };
        let threads: Vec<String> = run.threads.iter().map(name).collect();
        let (mut steps, mut unborn) = (Vec::new(), threads[run.initial_threads..].iter());
        for step in &run.steps {
            let made = &system.moves[step.position];
            let started = unborn
                .by_ref()
                .take(made.started.len())
                .map(|thread| format!("starts {thread}"));
            let effect = effects(origin, step, &threads)
                .chain(started)
                .collect::<Vec<_>>()
                .join(", ");
            if origin.is_visible(made) {
                let (line, text) = quote(&made.span);
                steps.push(ScheduleStep {
                    thread: step.thread,
                    line,
                    text,
                    effect,
                });
            }
        }
        let (shared, mut initial_values, mut initial_integers) =
            (&system.shared, Vec::new(), Vec::new());
        for (variable, &value) in run.initial_values.iter().enumerate() {
            let name = shared.names.all[variable].clone();
            match shared.types[variable] {
                _ if shared.starts[variable] == Start::Lock => {}
                Type::Bool => initial_values.push((name, value != 0)),
                Type::Int(..) => initial_integers.push((name, value)),
            }
        }
        let blocked = run.blocked.iter().map(|&(thread, awaited)| {
            let awaited = &system.moves[awaited];
            let ((line, text), effect) = (quote(&awaited.span), hindrance(origin, awaited));
            ScheduleStep {
                thread,
                line,
                text,
                effect,
            }
        });
        let property = run.property.map(|position| &system.properties[position]);
        Self {
            initial_values,
            initial_integers,
            blocked: blocked.collect(),
            violation: property.map_or(Violation::Deadlock, |property| property.violation),
            violated: property.map_or((0, "deadlock".to_owned()), |property| quote(&property.span)),
            initial_threads: run.initial_threads,
            threads,
            steps,
        }
    }
}

/// What a move waits for.
fn hindrance(origin: &Origin, step: &Move) -> String {
    let (shared, channels) = (&origin.system.shared, &origin.system.channels.all);
    let acquired = (step.assignments.iter())
        .filter(|(variable, value)| shared.starts[*variable] == Start::Lock && value.is_possible())
        .map(|lock| format!("needs {}", shared.names.all[lock.0]));
    let signal = match step.signal {
        Some((Role::Receive | Role::Send, channel)) => {
            Some(format!("waits on {}", channels[channel]))
        }
        _ => None,
    };
    match Vec::from_iter(acquired.chain(signal)).join(", ") {
        needs if needs.is_empty() => "waits for its condition".to_owned(),
        needs => needs,
    }
}

fn effects(origin: &Origin, step: &Step, threads: &[String]) -> impl Iterator<Item = String> {
    let shared = &origin.system.shared;
    let assigned = step.assigned.iter().map(|&(variable, value)| {
        let name = &shared.names.all[variable];
        match shared.starts[variable] {
            Start::Lock if value != 0 => format!("acquires {name}"),
            Start::Lock => format!("releases {name}"),
            _ => format!("{name} = {}", shared.types[variable].text(value)),
        }
    });
    let verb = if origin.program.is_some() {
        "wakes"
    } else {
        "moves"
    };
    assigned.chain(
        step.receivers
            .iter()
            .map(move |&thread| format!("{verb} {}", threads[thread])),
    )
}
