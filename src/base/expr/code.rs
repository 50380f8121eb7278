//! Guards and actions compiled to flat code, which runs on any layout of the values.
//!
//! The code only says that a step has no result. The tree interpreter then finds the words.

use smallvec::SmallVec;

use super::program::ROUND_LIMIT;
use super::tree::Operator;

/// Where the values of the variables are kept.
pub(crate) trait Values {
    fn get(&self, slot: usize) -> i64;
    /// `None` ends the run, with no result.
    fn set(&mut self, slot: usize, value: i64) -> Option<()>;
}

impl Values for [u64] {
    #[inline]
    fn get(&self, slot: usize) -> i64 {
        self[slot].cast_signed()
    }

    #[inline]
    fn set(&mut self, slot: usize, value: i64) -> Option<()> {
        self[slot] = value.cast_unsigned();
        Some(())
    }
}

/// The slots of an array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Array {
    pub(super) start: u32,
    pub(super) length: u32,
}

impl Array {
    #[inline]
    pub(super) fn slot(self, index: i64) -> Option<usize> {
        (index.cast_unsigned() < self.length.into()).then(|| self.start as usize + index as usize)
    }
}

/// The machine has one current value, and a stack for those that wait.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Constant(i64),
    Load(u32),
    /// Replaces an index by its element.
    Element(Array),
    /// The element whose index is in this slot.
    ElementAt(Array, u32),
    Push,
    WithConstant(Operator, i64),
    WithSlot(Operator, u32),
    /// The left operand is on the stack.
    WithPushed(Operator),
    Negate,
    Store(u32),
    StoreConstant(u32, i64),
    /// The index is on the stack.
    StoreElement(Array),
    JumpIf(Test),
    /// Loads the slot first.
    JumpIfSlot(u32, Test),
    Jump(u32),
    /// Jumps back, and counts a round of a loop.
    Repeat(u32),
    End(bool),
}

/// Jumps if a value is `inside`, or else outside, the range `low..=low + span`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Test {
    low: i64,
    span: u64,
    inside: bool,
    pub(super) target: u32,
}

impl Test {
    /// The test that jumps if `value operator constant` is as `wanted`, if that is a comparison.
    pub(super) fn new(operator: Operator, constant: i64, wanted: bool) -> Option<Self> {
        let (low, high, inside) = match operator {
            Operator::Equal => (constant, constant, wanted),
            Operator::Unequal => (constant, constant, !wanted),
            Operator::AtMost => (i64::MIN, constant, wanted),
            Operator::Greater => (i64::MIN, constant, !wanted),
            Operator::AtLeast => (constant, i64::MAX, wanted),
            Operator::Less => (constant, i64::MAX, !wanted),
            _ => return None,
        };
        Some(Self {
            low,
            span: high.abs_diff(low),
            inside,
            target: 0,
        })
    }

    #[inline]
    fn jumps(&self, value: i64) -> bool {
        (value.wrapping_sub(self.low).cast_unsigned() <= self.span) == self.inside
    }
}

/// A guard, followed by an action.
#[derive(Clone, Debug)]
pub(crate) struct Code(pub(super) Vec<Instruction>);

impl Code {
    /// Runs the action if the guard holds, and tells whether it did. `None` is a fault.
    #[inline(always)]
    pub(crate) fn run(&self, values: &mut (impl Values + ?Sized)) -> Option<bool> {
        let mut waiting = SmallVec::<[i64; 8]>::new();
        let (mut position, mut value, mut rounds) = (0, 0, 0);
        loop {
            let instruction = &self.0[position];
            position += 1;
            match *instruction {
                Instruction::Constant(constant) => value = constant,
                Instruction::Load(slot) => value = values.get(slot as usize),
                Instruction::Element(array) => value = values.get(array.slot(value)?),
                Instruction::ElementAt(array, slot) => {
                    value = values.get(array.slot(values.get(slot as usize))?);
                }
                Instruction::Push => waiting.push(value),
                Instruction::WithConstant(operator, right) => {
                    value = operator.checked(value, right)?;
                }
                Instruction::WithSlot(operator, slot) => {
                    value = operator.checked(value, values.get(slot as usize))?;
                }
                Instruction::WithPushed(operator) => {
                    value = operator.checked(waiting.pop()?, value)?;
                }
                Instruction::Negate => value = value.checked_neg()?,
                Instruction::Store(slot) => values.set(slot as usize, value)?,
                Instruction::StoreConstant(slot, constant) => {
                    values.set(slot as usize, constant)?
                }
                Instruction::StoreElement(array) => {
                    values.set(array.slot(waiting.pop()?)?, value)?
                }
                Instruction::JumpIf(ref test) => {
                    if test.jumps(value) {
                        position = test.target as usize;
                    }
                }
                Instruction::JumpIfSlot(slot, ref test) => {
                    if test.jumps(values.get(slot as usize)) {
                        position = test.target as usize;
                    }
                }
                Instruction::Jump(target) => position = target as usize,
                Instruction::Repeat(target) if rounds < ROUND_LIMIT => {
                    (position, rounds) = (target as usize, rounds + 1);
                }
                Instruction::Repeat(_) => return None,
                Instruction::End(fired) => return Some(fired),
            }
        }
    }

    /// A guess at the instructions that one run takes.
    pub(crate) fn cost(&self) -> usize {
        let repeats = |instruction: &Instruction| matches!(instruction, Instruction::Repeat(_));
        self.0.len() << if self.0.iter().any(repeats) { 10 } else { 0 }
    }
}
