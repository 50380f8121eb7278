//! Resolves names and inlines calls. Which locks a thread holds is then known at each instruction,
//! so a lock that is entered again needs no count.

mod calls;
mod scope;

use super::syntax::{Form, Source, Statement};
use super::{Instruction, Operation, Slot, Variable};
use crate::base::Meter;
use crate::base::stack::try_deeper;
use crate::counters::threads::declarations::Name;
use crate::counters::threads::expression::{Expression, MAX_DEPTH};
use crate::counters::threads::{Span, Violation};
use crate::{Error, Result};

/// The most statements, counting a procedure's again for each call.
const MAX_STATEMENTS: usize = 1 << 20;

/// The instructions of each kind of thread.
pub(super) fn flatten(source: &Source, text: &str, meter: &Meter) -> Result<Vec<Vec<Instruction>>> {
    let mut flattener = Flattener {
        source,
        text,
        meter,
        code: Vec::new(),
        locals: Vec::new(),
        held: Vec::new(),
        bodies: Vec::new(),
        depth: 0,
        statements: 0,
        is_trial: true,
        is_atomic: false,
    };
    // A procedure that no thread calls must make sense too.
    for (position, procedure) in source.procedures.iter().enumerate() {
        let arguments = procedure
            .parameters
            .iter()
            .map(|_| Expression::Choice)
            .collect();
        flattener.inline(position, arguments, &procedure.body.span)?;
        flattener.locals.clear();
    }
    flattener.is_trial = false;
    let thread = |(_, body): &(_, Statement)| -> Result<_> {
        flattener.code.clear();
        flattener.body(None, None, 0, body)?;
        flattener.emit(Operation::End, &body.span)?;
        Ok(std::mem::take(&mut flattener.code))
    };
    source.threads.iter().map(thread).collect()
}

/// A point that jumps leave for.
struct Exit {
    /// The locks that are held there.
    held: usize,
    jumps: Vec<usize>,
}

/// A thread's body, or a procedure that is being inlined into it.
struct Body {
    procedure: Option<usize>,
    result: Option<Variable>,
    /// The first local that it can see.
    first_local: usize,
    exit: Exit,
    /// The loops around the current statement, each with its first instruction.
    loops: Vec<(usize, Exit)>,
}

struct Flattener<'a> {
    source: &'a Source,
    text: &'a str,
    meter: &'a Meter,
    code: Vec<Instruction>,
    /// The locals in scope. The result of a call has no name.
    locals: Vec<(Option<String>, Slot)>,
    held: Vec<usize>,
    bodies: Vec<Body>,
    depth: usize,
    statements: usize,
    /// Whether this is a procedure on its own, whose callers may hold any lock.
    is_trial: bool,
    is_atomic: bool,
}

impl Flattener<'_> {
    fn emit(&mut self, operation: Operation, span: &Span) -> Result<usize> {
        self.meter.spend(span.len())?;
        let outsider = match operation {
            Operation::Label(_) => Some("a label, since no thread stops there"),
            Operation::Acquire(_) => Some("`synchronized`"),
            Operation::Sleep(_) => Some("`wait`"),
            Operation::Notify(_) | Operation::NotifyAll(_) => Some("`notify` or `notifyAll`"),
            Operation::Start(_) => Some("`start`"),
            _ => None,
        };
        if let Some(outsider) = outsider.filter(|_| self.is_atomic && !self.is_trial) {
            return Err(self.fault(&format!("an atomic block cannot hold {outsider}"), span));
        }
        // A jump out of the block releases its locks afterwards.
        let is_atomic = self.is_atomic && !matches!(operation, Operation::Release(_));
        let instruction = Instruction {
            operation,
            span: span.clone(),
            locals: self.bits(),
            is_atomic,
        };
        self.meter.push(&mut self.code, instruction)?;
        Ok(self.code.len() - 1)
    }

    /// Points jumps and branches at the next instruction.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.code.len();
        for jump in jumps {
            if let Operation::Jump(target) | Operation::Branch(_, target) =
                &mut self.code[jump].operation
            {
                *target = here;
            }
        }
    }

    fn fault(&self, message: &str, span: &Span) -> Error {
        Error::invalid(message).at(self.text, span.clone())
    }

    fn too_large(&self, message: String, span: &Span) -> Error {
        Error::too_large(message).at(self.text, span.clone())
    }

    fn current(&mut self) -> &mut Body {
        self.bodies
            .last_mut()
            .expect("every statement is in a body")
    }

    fn held_lock(&self, name: &Name) -> Result<usize> {
        let lock = self.source.shared.lock(name, self.text)?;
        if self.is_trial || self.held.contains(&lock) {
            return Ok(lock);
        }
        Err(name.error(
            self.text,
            "is not held here: `wait` and `notify` need a `synchronized` block on their lock",
        ))
    }

    fn body(
        &mut self,
        procedure: Option<usize>,
        result: Option<Variable>,
        first_local: usize,
        body: &Statement,
    ) -> Result<()> {
        let exit = Exit {
            held: self.held.len(),
            jumps: Vec::new(),
        };
        self.bodies.push(Body {
            procedure,
            result,
            first_local,
            exit,
            loops: Vec::new(),
        });
        self.scoped(body)?;
        let jumps = self.bodies.pop().map(|body| body.exit.jumps);
        self.land(jumps.unwrap_or_default());
        Ok(())
    }

    fn scoped(&mut self, statement: &Statement) -> Result<()> {
        let locals = self.locals.len();
        self.statement(statement)
            .map(|()| self.locals.truncate(locals))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        self.meter.tick()?;
        self.statements += 1;
        if self.depth > 2 * MAX_DEPTH || self.statements > MAX_STATEMENTS {
            let message = format!(
                "with its calls inlined, the program is nested more than {} deep or has over {MAX_STATEMENTS} statements",
                2 * MAX_DEPTH
            );
            return Err(self.too_large(message, &statement.span));
        }
        self.depth += 1;
        try_deeper(|| self.form(&statement.form, &statement.span))?;
        self.depth -= 1;
        Ok(())
    }

    fn form(&mut self, form: &Form, span: &Span) -> Result<()> {
        let operation = match form {
            Form::Block(statements) => return self.block(statements),
            Form::Labelled(label, inner) => {
                return self
                    .emit(Operation::Label(*label), span)
                    .and_then(|_| self.statement(inner));
            }
            Form::Declare(kind, locals) => {
                return locals
                    .iter()
                    .try_for_each(|(name, value)| self.initialise(*kind, name, value, span));
            }
            Form::Assign(names, value) => return self.assign(names, value, span),
            Form::If(condition, then, otherwise) => {
                return self.choose(condition, then, otherwise.as_deref(), span);
            }
            Form::While(condition, body) => return self.repeat(condition, body, span),
            Form::Break | Form::Continue => {
                return self.leave_round(matches!(form, Form::Break), span);
            }
            Form::Return(value) => return self.leave_body(value.as_ref(), span),
            Form::Synchronized(lock, body, end) => return self.synchronize(lock, body, span, end),
            Form::Atomic(body) if self.is_atomic => return self.scoped(body),
            Form::Atomic(body) => {
                self.emit(Operation::Atomic, span)?;
                self.is_atomic = true;
                return self.scoped(body).map(|()| self.is_atomic = false);
            }
            Form::Assert(condition) => {
                let holds = self.emit(
                    Operation::Branch(self.condition(condition, span)?.is(false), 0),
                    span,
                )?;
                return self
                    .emit(Operation::Fail(Violation::Property), span)
                    .map(|_| self.land([holds]));
            }
            Form::Wait(lock) => {
                let lock = self.held_lock(lock)?;
                self.emit(Operation::Release(lock), span)?;
                self.emit(Operation::Sleep(lock), span)?;
                Operation::Acquire(lock)
            }
            Form::Notify(lock) => Operation::Notify(self.held_lock(lock)?),
            Form::NotifyAll(lock) => Operation::NotifyAll(self.held_lock(lock)?),
            Form::Start(thread) => {
                Operation::Start(self.source.thread_names.find(thread, "thread", self.text)?)
            }
            Form::Assume(condition) => Operation::Assume(self.condition(condition, span)?),
        };
        self.emit(operation, span).map(drop)
    }

    fn block(&mut self, statements: &[Statement]) -> Result<()> {
        let locals = self.locals.len();
        statements
            .iter()
            .try_for_each(|statement| self.statement(statement))?;
        self.locals.truncate(locals);
        Ok(())
    }

    fn choose(
        &mut self,
        condition: &Expression<Name>,
        then: &Statement,
        otherwise: Option<&Statement>,
        span: &Span,
    ) -> Result<()> {
        let branch = self.emit(Operation::Branch(self.condition(condition, span)?, 0), span)?;
        self.scoped(then)?;
        let over = self.emit(Operation::Jump(0), span)?;
        self.land([branch]);
        otherwise
            .map_or(Ok(()), |otherwise| self.scoped(otherwise))
            .map(|()| self.land([over]))
    }

    fn repeat(
        &mut self,
        condition: &Expression<Name>,
        body: &Statement,
        span: &Span,
    ) -> Result<()> {
        let head = self.emit(Operation::Branch(self.condition(condition, span)?, 0), span)?;
        let exit = Exit {
            held: self.held.len(),
            jumps: vec![head],
        };
        self.current().loops.push((head, exit));
        self.scoped(body)?;
        self.emit(Operation::Jump(head), span)?;
        let jumps = self.current().loops.pop().map(|(_, exit)| exit.jumps);
        self.land(jumps.unwrap_or_default());
        Ok(())
    }

    fn synchronize(
        &mut self,
        lock: &Name,
        body: &Statement,
        span: &Span,
        end: &Span,
    ) -> Result<()> {
        let lock = self.source.shared.lock(lock, self.text)?;
        if self.held.contains(&lock) {
            return self.scoped(body);
        }
        self.emit(Operation::Acquire(lock), span)?;
        self.held.push(lock);
        self.scoped(body)?;
        self.held.pop();
        self.emit(Operation::Release(lock), end).map(drop)
    }

    /// Releases all but the first `held` locks, and jumps.
    fn jump(&mut self, held: usize, target: usize, span: &Span) -> Result<usize> {
        for position in (held..self.held.len()).rev() {
            self.emit(Operation::Release(self.held[position]), span)?;
        }
        self.emit(Operation::Jump(target), span)
    }

    fn leave_round(&mut self, leaves_loop: bool, span: &Span) -> Result<()> {
        let Some((head, mut exit)) = self.current().loops.pop() else {
            return Err(self.fault("this statement is not in a loop", span));
        };
        let jump = self.jump(exit.held, head, span)?;
        exit.jumps.extend(leaves_loop.then_some(jump));
        self.current().loops.push((head, exit));
        Ok(())
    }

    fn leave_body(&mut self, value: Option<&Expression<Name>>, span: &Span) -> Result<()> {
        match (self.current().result, value) {
            (Some(result), Some(value)) => {
                let value = self.expression(value, result.kind(&self.source.shared), span)?;
                self.emit_assignment(vec![(result, value)], span)?;
            }
            (Some(_), None) => return Err(self.fault("this `return` needs a value", span)),
            (None, Some(_)) => {
                return Err(self.fault("only a `bool` or `int` procedure returns a value", span));
            }
            (None, None) => {}
        }
        let held = self.current().exit.held;
        let jump = self.jump(held, 0, span)?;
        self.current().exit.jumps.push(jump);
        Ok(())
    }
}
