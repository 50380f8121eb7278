//! Makes a machine of each kind of thread, with a state for each frame that it can get to.

use hashbrown::HashMap;

use super::execute::{Execution, Executor};
use super::syntax::Source;
use super::{Frame, Instruction, MAX_MOVES, Operation, Program, Variable};
use crate::base::Meter;
use crate::counters::threads::declarations::{Names, Never, Start};
use crate::counters::threads::expression::Expression;
use crate::counters::threads::global::{Case, Location, Machine, Move, Role, System};
use crate::counters::threads::{Lines, Violation};
use crate::{Error, ErrorKind, Result};

pub(super) fn unroll(
    source: Source,
    code: Vec<Vec<Instruction>>,
    text: &str,
    meter: &Meter,
) -> Result<(Program, System)> {
    let mut system = System {
        shared: source.shared,
        names: source.thread_names,
        ..System::default()
    };
    let locks = system
        .shared
        .names
        .all
        .iter()
        .zip(&system.shared.starts)
        .filter(|variable| *variable.1 == Start::Lock);
    for (name, _) in locks {
        system.channels.add(name.clone());
    }
    let (lines, mut frames) = (Lines::new(text), Vec::new());
    let mut labelled: Vec<Vec<Location>> = vec![Vec::new(); source.labels.all.len()];
    for (machine, code) in code.iter().enumerate() {
        let mut unroller = Unroller {
            system: &mut system,
            machine,
            code,
            text,
            meter,
            frames: Vec::new(),
            states: HashMap::new(),
        };
        unroller.explore()?;
        frames.push(unroller.frames);
        let (mut states, mut on_line) = (Names::default(), HashMap::<usize, usize>::new());
        for frame in &frames[machine] {
            let Instruction {
                operation, span, ..
            } = &code[frame.counter];
            let line = lines.of(span.start);
            let number = on_line
                .entry(line)
                .and_modify(|count| *count += 1)
                .or_default();
            let location = (machine, states.add(format!("line{line}_{number}")));
            match *operation {
                Operation::Label(label) => labelled[label].push(location),
                Operation::Fail(violation) => system.properties.push(Never {
                    counts: vec![(vec![location], 1)],
                    condition: Expression::Constant(true),
                    span: span.clone(),
                    violation,
                }),
                _ => {}
            }
        }
        system.machines.push(Machine {
            copies: source.threads[machine].0,
            states,
            finals: Vec::new(),
        });
    }
    for property in &source.properties {
        let locations = |label: &_| Ok(labelled[source.labels.find(label, "label", text)?].clone());
        let mut property = property.resolve(&system.shared, text, locations)?;
        // A label that no thread can get to has no state.
        property.counts.retain(|&(_, count)| count > 0);
        if property.counts.iter().all(|(places, _)| !places.is_empty()) {
            system.properties.push(property);
        }
    }
    let is_assertion =
        |instruction: &Instruction| matches!(instruction.operation, Operation::Fail(_));
    let asks = !source.properties.is_empty() || code.iter().flatten().any(is_assertion);
    if asks && system.properties.is_empty() {
        // No thread gets to any of them, which differs from having nothing to check.
        system.properties.push(Never {
            counts: Vec::new(),
            condition: Expression::Constant(false),
            span: 0..0,
            violation: Violation::Property,
        });
    }
    Ok((Program { code, frames }, system))
}

struct Unroller<'a> {
    system: &'a mut System,
    machine: usize,
    code: &'a [Instruction],
    text: &'a str,
    meter: &'a Meter,
    frames: Vec<Frame>,
    states: HashMap<Frame, usize>,
}

impl Unroller<'_> {
    fn explore(&mut self) -> Result<()> {
        self.location(Frame::at(self.code, 0, 0));
        let mut next = 0;
        while let Some(&frame) = self.frames.get(next) {
            let (
                moves,
                Instruction {
                    operation, span, ..
                },
            ) = (self.system.moves.len(), &self.code[frame.counter]);
            self.expand(frame)?;
            // A move that is never possible tells a thread that is stuck from one that has ended.
            if moves == self.system.moves.len()
                && !matches!(operation, Operation::End | Operation::Fail(_))
            {
                let mut step = Move::new((self.machine, next), (self.machine, next), span.clone());
                step.guard = Expression::Constant(false);
                self.meter.push(&mut self.system.moves, step)?;
            }
            next += 1;
        }
        Ok(())
    }

    fn location(&mut self, frame: Frame) -> Location {
        let state = *self.states.entry(frame).or_insert_with(|| {
            self.frames.push(frame);
            self.frames.len() - 1
        });
        (self.machine, state)
    }

    fn expand(&mut self, frame: Frame) -> Result<()> {
        let instruction = &self.code[frame.counter];
        let from = self.location(frame);
        let mut step = Move::new(from, from, instruction.span.clone());
        let signal = |role, lock: usize| {
            Some(role).zip(
                self.system
                    .channels
                    .position(&self.system.shared.names.all[lock]),
            )
        };
        match &instruction.operation {
            Operation::Assign(assignments, fits) => {
                step.guard = shared_part(fits, frame);
                let failure = Move {
                    guard: step.guard.clone().is(false),
                    ..step.clone()
                };
                self.add(failure, frame.counter + 2, frame.locals)?;
                return self.assign(step, frame, assignments);
            }
            Operation::Atomic => return self.run_block(&step, frame),
            Operation::Branch(condition, otherwise) => {
                step.guard = shared_part(condition, frame);
                self.add(
                    Move {
                        guard: step.guard.clone().is(false),
                        ..step.clone()
                    },
                    *otherwise,
                    frame.locals,
                )?;
            }
            Operation::Assume(condition) => step.guard = shared_part(condition, frame),
            Operation::Label(_) => {}
            &Operation::Acquire(lock) => step.assignments.push((lock, Expression::Constant(true))),
            &Operation::Release(lock) => step.assignments.push((lock, Expression::Constant(false))),
            &Operation::Sleep(lock) => step.signal = signal(Role::Receive, lock),
            &Operation::Notify(lock) => step.signal = signal(Role::Notify, lock),
            &Operation::NotifyAll(lock) => step.signal = signal(Role::Broadcast, lock),
            &Operation::Start(machine) => step.started.push(machine),
            Operation::Jump(_) | Operation::Fail(_) | Operation::End => return Ok(()),
        }
        self.add(step, frame.counter + 1, frame.locals)
    }

    /// Adds a move for each value that the locals can get.
    fn assign(
        &mut self,
        mut step: Move,
        frame: Frame,
        assignments: &[(Variable, Expression<Variable>)],
    ) -> Result<()> {
        let mut outcomes = vec![(frame.locals, step.guard.clone())];
        for (variable, value) in assignments {
            let value = shared_part(value, frame);
            match *variable {
                Variable::Shared(variable) => step.assignments.push((variable, value)),
                Variable::Local(slot) => {
                    for (locals, guard) in std::mem::take(&mut outcomes) {
                        for new in value.values(slot.kind) {
                            self.check_size(outcomes.len(), &step)?;
                            let parts = [guard.clone(), value.clone().equals(slot.kind, new)];
                            outcomes.push((slot.set(locals, new), Expression::join(false, parts)));
                        }
                    }
                }
            }
        }
        outcomes.into_iter().try_for_each(|(locals, guard)| {
            self.add(
                Move {
                    guard,
                    ..step.clone()
                },
                frame.counter + 1,
                locals,
            )
        })
    }

    /// Adds a move for each way through an atomic block.
    fn run_block(&mut self, step: &Move, frame: Frame) -> Result<()> {
        let executor = Executor {
            code: self.code,
            shared: &self.system.shared,
            meter: self.meter,
        };
        let ways = executor
            .step(frame, Case::new())
            .map_err(|error| match error.kind() {
                ErrorKind::TooLarge => error.at(self.text, step.span.clone()),
                _ => error,
            })?;
        for Execution {
            frame,
            before,
            written,
        } in ways
        {
            let types = &self.system.shared.types;
            let reads = before
                .into_iter()
                .map(|(at, old)| Expression::Variable(at).equals(types[at], old));
            let writes = written
                .into_iter()
                .map(|(at, new)| (at, types[at].constant(new)));
            let way = Move {
                guard: Expression::join(false, reads),
                assignments: writes.collect(),
                ..step.clone()
            };
            self.add(way, frame.counter, frame.locals)?;
        }
        Ok(())
    }

    fn add(&mut self, mut step: Move, counter: usize, locals: u64) -> Result<()> {
        self.check_size(0, &step)?;
        if step.guard != Expression::Constant(false) {
            step.to = self.location(Frame::at(self.code, counter, locals));
            self.meter.push(&mut self.system.moves, step)?;
        }
        Ok(())
    }

    fn check_size(&self, pending: usize, step: &Move) -> Result<()> {
        self.meter.spend(step.span.len())?;
        if self.system.moves.len() + pending > MAX_MOVES {
            let message = format!("the threads' automata would have over {MAX_MOVES} moves");
            return Err(Error::too_large(message).at(self.text, step.span.clone()));
        }
        Ok(())
    }
}

/// What is left of `condition` once the locals are known.
fn shared_part(condition: &Expression<Variable>, frame: Frame) -> Expression<usize> {
    condition.map(&|variable| match *variable {
        Variable::Shared(variable) => Expression::Variable(variable),
        Variable::Local(slot) => slot.kind.constant(slot.get(frame.locals)),
    })
}
