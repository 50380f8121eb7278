//! The program's own semantics, with owners of locks and sets of waiters, for replaying a run.

use super::execute::{Execution, Executor};
use super::{Frame, Operation, Program};
use crate::Result;
use crate::base::Meter;
use crate::counters::threads::declarations::Shared;
use crate::counters::threads::expression::Expression;
use crate::counters::threads::global::{Case, Run, Step, System, broken};

impl Program {
    /// Confirms that each step of `run` is one that its thread's next instruction can make.
    pub(in crate::counters::threads) fn replay(
        &self,
        system: &System,
        run: &Run,
        meter: &Meter,
    ) -> Result<()> {
        let mut interpreter = Interpreter {
            program: self,
            shared: &system.shared,
            meter,
            values: run.initial_values.iter().copied().enumerate().collect(),
            owners: vec![None; run.initial_values.len()],
            threads: Vec::new(),
        };
        run.threads[..run.initial_threads]
            .iter()
            .for_each(|&kind| interpreter.start(kind));
        for step in &run.steps {
            meter.spend(interpreter.threads.len())?;
            // The run only supplies the choices: which values were taken, and who was woken.
            let (kind, state) = system.moves[step.position].to;
            if !interpreter.execute(step, self.frames[kind][state])? {
                return Err(broken("a thread cannot take its step"));
            }
        }
        let Some(property) = run.property.map(|position| &system.properties[position]) else {
            return interpreter.confirm_deadlock();
        };
        let reaches = |(places, count): &(Vec<(usize, usize)>, u64)| {
            let is_there = |at: &&(usize, Frame)| {
                places
                    .iter()
                    .any(|&(kind, state)| **at == (kind, self.frames[kind][state]))
            };
            interpreter.threads.iter().filter(is_there).count() as u64 >= *count
        };
        let value = |at: &usize| system.shared.types[*at].constant(interpreter.values[at]);
        let condition: Expression<()> = property.condition.map(&value);
        if property.counts.iter().all(reaches) && condition.is_possible() {
            Ok(())
        } else {
            Err(broken("the program ends in a state that is allowed"))
        }
    }

    /// Whether a thread that leaves this state does something that the source shows as a step.
    pub(in crate::counters::threads) fn is_visible(&self, (kind, state): (usize, usize)) -> bool {
        !matches!(
            self.code[kind][self.frames[kind][state].counter].operation,
            Operation::Label(_)
        )
    }
}

struct Interpreter<'a> {
    program: &'a Program,
    shared: &'a Shared,
    meter: &'a Meter,
    values: Case,
    owners: Vec<Option<usize>>,
    threads: Vec<(usize, Frame)>,
}

impl Interpreter<'_> {
    fn start(&mut self, kind: usize) {
        self.threads
            .push((kind, Frame::at(&self.program.code[kind], 0, 0)));
    }

    /// How a step that needs no lock and no other thread can end.
    fn outcomes(&self, (kind, frame): (usize, Frame)) -> Result<Vec<Execution>> {
        let executor = Executor {
            code: &self.program.code[kind],
            shared: self.shared,
            meter: self.meter,
        };
        executor.step(frame, self.values.clone())
    }

    fn confirm_deadlock(&self) -> Result<()> {
        let mut is_any_stuck = false;
        for &(kind, frame) in &self.threads {
            let is_stuck = match self.program.code[kind][frame.counter].operation {
                Operation::End => continue,
                Operation::Sleep(_) => true,
                Operation::Acquire(lock) => self.owners[lock].is_some(),
                Operation::Assume(_) | Operation::Atomic => {
                    self.outcomes((kind, frame))?.is_empty()
                }
                _ => false,
            };
            if !is_stuck {
                return Err(broken("a thread of the deadlock can go on"));
            }
            is_any_stuck = true;
        }
        is_any_stuck
            .then_some(())
            .ok_or_else(|| broken("every thread has ended"))
    }

    /// Executes one step, and tells whether it can end in the frame `next`.
    fn execute(&mut self, step: &Step, next: Frame) -> Result<bool> {
        let Some(&(kind, frame)) = self.threads.get(step.thread) else {
            return Ok(false);
        };
        let (code, own) = (&self.program.code[kind], Some(step.thread));
        self.threads[step.thread].1 = next;
        let possible = match &code[frame.counter].operation {
            Operation::Assign(..)
            | Operation::Branch(..)
            | Operation::Assume(_)
            | Operation::Atomic => {
                let written: Case = step.assigned.iter().copied().collect();
                let outcomes = self.outcomes((kind, frame))?;
                self.values.extend(&written);
                return Ok(outcomes
                    .iter()
                    .any(|end| (end.frame, &end.written) == (next, &written)));
            }
            Operation::Label(_) => true,
            &Operation::Acquire(lock) => std::mem::replace(&mut self.owners[lock], own).is_none(),
            &Operation::Release(lock) => self.owners[lock].take() == own,
            &Operation::Notify(lock) => {
                self.owners[lock] == own && self.wake(lock, &step.receivers, 1)
            }
            &Operation::NotifyAll(lock) => {
                self.owners[lock] == own && self.wake(lock, &step.receivers, usize::MAX)
            }
            &Operation::Start(kind) => {
                self.start(kind);
                true
            }
            Operation::Sleep(_) | Operation::Jump(_) | Operation::Fail(_) | Operation::End => false,
        };
        Ok(possible && next == Frame::at(code, frame.counter + 1, frame.locals))
    }

    /// Wakes the `chosen` threads, which must be as many of the lock's waiters as `most` allows.
    fn wake(&mut self, lock: usize, chosen: &[usize], most: usize) -> bool {
        let code = &self.program.code;
        let waits = |&(kind, frame): &(usize, Frame)| matches!(code[kind][frame.counter].operation, Operation::Sleep(on) if on == lock);
        let waiters = self.threads.iter().filter(|thread| waits(thread)).count();
        chosen.len() == waiters.min(most)
            && chosen.iter().all(|&thread| {
                let Some(waiter) = self.threads.get_mut(thread).filter(|thread| waits(thread))
                else {
                    return false;
                };
                waiter.1 = Frame::at(&code[waiter.0], waiter.1.counter + 1, waiter.1.locals);
                true
            })
    }
}
