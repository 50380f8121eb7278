//! What queries compile to: instructions for a stack machine.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Value;
use super::builtin::Builtin;
use super::operator::Operator;
use crate::logic::Formula;

/// What a loop over a set makes of the values of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantifier {
    Forall,
    Exists,
    Count,
    Sum,
    Min,
    Max,
    Collect,
    Filter,
}

/// Jumps hold the position of an instruction, and variables the number of a slot.
#[derive(Debug)]
pub(super) enum Instruction {
    Push(Value),
    Pop,
    Load(usize),
    /// Like `StoreGlobal`, leaves the value on the stack.
    Store(usize),
    LoadGlobal(usize),
    StoreGlobal(usize),
    Not,
    /// Fails unless a truth value is on top.
    RequireTruth,
    Operate(Operator),
    MakeSet(usize),
    /// Replaces a number by the place or transition whose name is this one followed by it.
    Indexed(Box<str>),
    /// Takes an index and a state, and reads the net's variable at this position.
    Variable(usize),
    /// The states in which the formula holds, which are kept once they are known.
    Satisfying(Box<(Formula, OnceLock<Value>)>),
    Builtin(&'static Builtin),
    /// Takes a place, a transition or a set of them, and a state to look at it in.
    Apply,
    Call {
        function: usize,
        arguments: usize,
    },
    Return,
    Jump(usize),
    JumpUnless(usize),
    /// Jumps if the truth value on top is this one, and pops it if not.
    ShortCircuit(bool, usize),
    /// Starts a loop over the set on top.
    Begin(Quantifier),
    /// Puts the next element in the variable, or jumps to the loop's `Finish`.
    Next {
        variable: usize,
        finish: usize,
    },
    /// Takes the body's value, and goes back to `Next` unless that decides the loop.
    Step {
        variable: usize,
        next: usize,
    },
    Finish,
    /// Drops the elements that decided the last loop, as they do not explain what follows.
    Forget,
}

/// A function, or one statement.
#[derive(Debug, Default)]
pub(super) struct Code {
    pub(super) instructions: Vec<Instruction>,
    /// For each instruction, the part of `text` that its errors point at.
    pub(super) spans: Vec<Range<usize>>,
    pub(super) text: Arc<str>,
    /// The name of each slot. The parameters come first.
    pub(super) variables: Vec<Arc<str>>,
    pub(super) parameters: usize,
}

/// Named slots that compiled code refers to, and that may be filled or refilled later.
#[derive(Debug)]
pub(super) struct Table<T> {
    slots: foldhash::HashMap<Box<str>, usize>,
    pub(super) contents: Vec<Option<T>>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            slots: foldhash::HashMap::default(),
            contents: Vec::new(),
        }
    }
}

impl<T> Table<T> {
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.slots.get(name).copied()
    }

    pub(super) fn get(&self, name: &str) -> Option<&T> {
        self.contents[self.find(name)?].as_ref()
    }

    pub(super) fn slot(&mut self, name: &str) -> usize {
        *self.slots.entry(name.into()).or_insert_with(|| {
            self.contents.push(None);
            self.contents.len() - 1
        })
    }
}
