//! Counterexamples in the terms of the source text.

use super::declarations::Start;
use super::global::{Run, Step};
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

/// A counterexample to a thread program or to Global Machines, replayed in their own semantics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    threads: Vec<String>,
    initial_threads: usize,
    initial_values: Vec<(String, bool)>,
    steps: Vec<ScheduleStep>,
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

    /// The steps, in order.
    pub fn steps(&self) -> &[ScheduleStep] {
        &self.steps
    }

    /// The line of the assertion or the `never` property that fails.
    pub fn violated_line(&self) -> usize {
        self.violated.0
    }

    /// The assertion or the `never` property that fails.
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
            if origin
                .program
                .as_ref()
                .is_none_or(|program| program.is_visible(made.from))
            {
                let (line, text) = quote(&made.span);
                steps.push(ScheduleStep {
                    thread: step.thread,
                    line,
                    text,
                    effect,
                });
            }
        }
        let shared = system
            .shared
            .names
            .all
            .iter()
            .cloned()
            .zip(run.initial_values.iter().copied());
        let booleans = shared
            .zip(&system.shared.starts)
            .filter(|variable| *variable.1 != Start::Lock);
        Self {
            initial_values: booleans.map(|variable| variable.0).collect(),
            violated: quote(&system.properties[run.property].span),
            initial_threads: run.initial_threads,
            threads,
            steps,
        }
    }
}

fn effects(origin: &Origin, step: &Step, threads: &[String]) -> impl Iterator<Item = String> {
    let shared = &origin.system.shared;
    let assigned = step.assigned.iter().map(|&(variable, value)| {
        let name = &shared.names.all[variable];
        match shared.starts[variable] {
            Start::Lock if value => format!("acquires {name}"),
            Start::Lock => format!("releases {name}"),
            _ => format!("{name} = {value}"),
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
