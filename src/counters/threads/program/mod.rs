//! Concurrent programs: parsed, flattened to instructions, and unrolled into automata.

mod execute;
mod flatten;
mod interpret;
mod syntax;
mod unroll;

use super::declarations::Shared;
use super::expression::{Expression, Type};
use super::global::System;
use super::{Span, Violation};
use crate::Result;
use crate::base::Meter;

const MAX_MOVES: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Variable {
    Shared(usize),
    Local(Slot),
}

impl Variable {
    fn kind(self, shared: &Shared) -> Type {
        match self {
            Self::Shared(variable) => shared.types[variable],
            Self::Local(slot) => slot.kind,
        }
    }
}

/// Some bits of a thread's locals, which hold the position of a value in its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Slot {
    start: usize,
    kind: Type,
}

impl Slot {
    fn end(self) -> usize {
        self.start + self.kind.size().next_power_of_two().ilog2().max(1) as usize
    }

    fn mask(self) -> u64 {
        ((1 << (self.end() - self.start)) - 1) << self.start
    }

    fn get(self, locals: u64) -> i64 {
        self.kind.bounds().0 + ((locals & self.mask()) >> self.start) as i64
    }

    fn set(self, locals: u64, value: i64) -> u64 {
        locals & !self.mask() | (self.kind.position(value) as u64) << self.start
    }
}

/// One atomic step. A lock is its position among the shared variables.
#[derive(Clone, Debug)]
enum Operation {
    /// With the condition that the values fit their variables. If not, it goes two instructions on.
    Assign(Vec<(Variable, Expression<Variable>)>, Expression<Variable>),
    /// Goes through the atomic instructions that follow.
    Atomic,
    /// Goes on if the condition is true, and else to this instruction.
    Branch(Expression<Variable>, usize),
    Assume(Expression<Variable>),
    Jump(usize),
    Label(usize),
    Acquire(usize),
    Release(usize),
    /// Stays until another thread notifies the lock.
    Sleep(usize),
    Notify(usize),
    NotifyAll(usize),
    Start(usize),
    /// Where a thread stays after a failed assertion, or a value out of range.
    Fail(Violation),
    End,
}

#[derive(Clone, Debug)]
struct Instruction {
    operation: Operation,
    span: Span,
    /// The bits of the locals in scope, which are the lowest.
    locals: usize,
    /// Whether it is inside an atomic block, where no thread stops unless it fails.
    is_atomic: bool,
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
