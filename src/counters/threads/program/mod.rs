//! Concurrent Boolean programs: parsed, flattened to instructions, and unrolled into automata.

mod flatten;
mod interpret;
mod syntax;
mod unroll;

use super::Span;
use super::condition::Condition;
use super::global::System;
use crate::Result;
use crate::base::Meter;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Variable {
    Shared(usize),
    /// A bit of the thread's locals.
    Local(usize),
}

/// One atomic step. A lock is its position among the shared variables.
#[derive(Clone, Debug)]
enum Operation {
    Assign(Vec<(Variable, Condition<Variable>)>),
    /// Goes on if the condition is true, and else to this instruction.
    Branch(Condition<Variable>, usize),
    Assume(Condition<Variable>),
    Jump(usize),
    Label(usize),
    Acquire(usize),
    Release(usize),
    /// Stays until another thread notifies the lock.
    Sleep(usize),
    Notify(usize),
    NotifyAll(usize),
    Start(usize),
    /// Where a thread stays after a failed assertion.
    Fail,
    End,
}

#[derive(Clone, Debug)]
struct Instruction {
    operation: Operation,
    span: Span,
    /// The locals in scope, which are the lowest bits.
    locals: usize,
}

/// Where a thread is, and its locals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Frame {
    counter: usize,
    locals: u64,
}

impl Frame {
    /// The frame on arriving at `counter`: past any jumps, and without locals that are out of scope.
    fn at(code: &[Instruction], mut counter: usize, locals: u64) -> Self {
        while let Operation::Jump(target) = code[counter].operation {
            counter = target;
        }
        Self {
            counter,
            locals: locals & !u64::MAX.unbounded_shl(code[counter].locals as u32),
        }
    }

    fn local(self, bit: usize) -> bool {
        self.locals >> bit & 1 == 1
    }
}

#[derive(Debug)]
pub(super) struct Program {
    /// For each kind of thread, its instructions with all calls inlined.
    code: Vec<Vec<Instruction>>,
    /// For each kind of thread, the frame that each state of its machine stands for.
    frames: Vec<Vec<Frame>>,
}

pub(super) fn compile(text: &str, meter: &Meter) -> Result<(Program, System)> {
    let source = syntax::parse(text)?;
    let code = flatten::flatten(&source, text, meter)?;
    unroll::unroll(source, code, text, meter)
}
