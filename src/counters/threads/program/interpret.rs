//! The program's own semantics, with owners of locks and sets of waiters, for replaying a run.

use super::{Frame, Operation, Program, Variable};
use crate::Result;
use crate::base::Meter;
use crate::counters::threads::global::{Run, Step, System, broken};

impl Program {
    /// Confirms that each step of `run` is one that its thread's next instruction can make.
    pub(in crate::counters::threads) fn replay(
        &self,
        system: &System,
        run: &Run,
        meter: &Meter,
    ) -> Result<()> {
        let (values, owners) = (
            run.initial_values.clone(),
            vec![None; run.initial_values.len()],
        );
        let mut interpreter = Interpreter {
            program: self,
            values,
            owners,
            threads: Vec::new(),
        };
        run.threads[..run.initial_threads]
            .iter()
            .for_each(|&kind| interpreter.start(kind));
        for step in &run.steps {
            meter.spend(interpreter.threads.len())?;
            // The run only supplies the choices: which values were taken, and who was woken.
            let (kind, state) = system.moves[step.position].to;
            if !interpreter.execute(step, self.frames[kind][state]) {
                return Err(broken("a thread cannot take its step"));
            }
        }
        let property = &system.properties[run.property];
        let reaches = |(places, count): &(Vec<(usize, usize)>, u64)| {
            let is_there = |at: &&(usize, Frame)| {
                places
                    .iter()
                    .any(|&(kind, state)| **at == (kind, self.frames[kind][state]))
            };
            interpreter.threads.iter().filter(is_there).count() as u64 >= *count
        };
        let violated = property.counts.iter().all(reaches)
            && property
                .condition
                .can_be(true, &|&variable| interpreter.values[variable]);
        if violated {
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
    values: Vec<bool>,
    owners: Vec<Option<usize>>,
    threads: Vec<(usize, Frame)>,
}

impl Interpreter<'_> {
    fn start(&mut self, kind: usize) {
        self.threads
            .push((kind, Frame::at(&self.program.code[kind], 0, 0)));
    }

    /// Executes one instruction, and tells whether it can end in the frame `next`.
    fn execute(&mut self, step: &Step, next: Frame) -> bool {
        let Some(&(kind, frame)) = self.threads.get(step.thread) else {
            return false;
        };
        let (code, own, before) = (
            &self.program.code[kind],
            Some(step.thread),
            self.values.clone(),
        );
        let value = |variable: &Variable| match *variable {
            Variable::Shared(variable) => before[variable],
            Variable::Local(bit) => frame.local(bit),
        };
        let mut locals = frame.locals;
        self.threads[step.thread].1 = next;
        let possible = match &code[frame.counter].operation {
            Operation::Assign(assignments) => {
                assignments
                    .iter()
                    .all(|(variable, expression)| match *variable {
                        Variable::Shared(variable) => {
                            self.values[variable] = step.assigned.contains(&(variable, true));
                            expression.can_be(self.values[variable], &value)
                        }
                        Variable::Local(bit) => {
                            locals = locals & !(1 << bit) | u64::from(next.local(bit)) << bit;
                            bit >= code[next.counter].locals
                                || expression.can_be(next.local(bit), &value)
                        }
                    })
            }
            Operation::Branch(condition, otherwise)
                if next == Frame::at(code, *otherwise, locals)
                    && condition.can_be(false, &value) =>
            {
                return true;
            }
            Operation::Branch(condition, _) | Operation::Assume(condition) => {
                condition.can_be(true, &value)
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
            Operation::Sleep(_) | Operation::Jump(_) | Operation::Fail | Operation::End => false,
        };
        possible && next == Frame::at(code, frame.counter + 1, locals)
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
