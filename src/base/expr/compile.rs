//! Translates guards and actions to [`Code`].

use super::code::{Array, Code, Instruction, Test};
use super::program::{Action, Guard, constant_value};
use super::tree::{Expression, Operator, Statement};
use super::variables::Variables;
use crate::base::stack;

impl Code {
    pub(crate) fn new(variables: &Variables, guard: Option<&Guard>, action: &Action) -> Self {
        let mut compiler = Compiler {
            variables,
            code: Vec::new(),
        };
        let refusals = guard.map(|guard| compiler.jump_if(guard, &[], false));
        compiler.statements(action);
        compiler.code.push(Instruction::End(true));
        compiler.land(refusals.unwrap_or_default());
        compiler.code.push(Instruction::End(false));
        Self(compiler.code)
    }
}

/// The positions of jumps whose target is not known yet.
type Jumps = Vec<usize>;
/// What follows an expression in a chain.
type Rest<'a> = &'a [(Operator, Guard)];

struct Compiler<'a> {
    variables: &'a Variables,
    code: Vec<Instruction>,
}

impl Compiler<'_> {
    fn jump(&mut self, instruction: Instruction) -> Jumps {
        self.code.push(instruction);
        vec![self.code.len() - 1]
    }

    /// Makes `jumps` lead to the next instruction.
    fn land(&mut self, jumps: Jumps) {
        let here = self.code.len() as u32;
        for position in jumps {
            if let Instruction::Jump(target)
            | Instruction::JumpIf(Test { target, .. })
            | Instruction::JumpIfSlot(_, Test { target, .. }) = &mut self.code[position]
            {
                *target = here;
            }
        }
    }

    fn array(&self, variable: usize) -> Array {
        let slots = self.variables.list()[variable].slots();
        Array {
            start: slots.start as u32,
            length: slots.len() as u32,
        }
    }

    /// The slot of a variable, or of an element whose index is constant and in range.
    fn fixed_slot(&self, variable: usize, index: Option<&Guard>) -> Option<u32> {
        let index = index.map_or(Some(0), constant_value)?;
        self.array(variable).slot(index).map(|slot| slot as u32)
    }

    fn as_slot(&self, expression: &Guard) -> Option<u32> {
        match expression {
            Expression::Leaf(variable, index) => self.fixed_slot(*variable, index.as_deref()),
            _ => None,
        }
    }

    /// Code that jumps if the truth of `first` followed by `rest` is as `wanted`.
    fn jump_if(&mut self, first: &Guard, rest: Rest, wanted: bool) -> Jumps {
        stack::deeper(|| match (first, rest.split_last()) {
            (Expression::Chain(first, rest), None) => self.jump_if(first, rest, wanted),
            (Expression::Not(operand), None) => self.jump_if(operand, &[], !wanted),
            (_, Some((&(operator @ (Operator::And | Operator::Or), _), _))) => {
                self.connective(first, rest, operator, wanted)
            }
            (_, last) => {
                let compared = last.and_then(|((operator, right), before)| {
                    Some((
                        Test::new(*operator, constant_value(right)?, wanted)?,
                        before,
                    ))
                });
                let nonzero = || Test::new(Operator::Unequal, 0, wanted).map(|test| (test, rest));
                let (test, before) = compared.or_else(nonzero).expect("`!=` is a comparison");
                match self.as_slot(first).filter(|_| before.is_empty()) {
                    Some(slot) => self.jump(Instruction::JumpIfSlot(slot, test)),
                    None => {
                        self.chain(first, before);
                        self.jump(Instruction::JumpIf(test))
                    }
                }
            }
        })
    }

    /// [`Self::jump_if`] for a chain that ends in a run of one `operator`, `and` or `or`.
    fn connective(&mut self, first: &Guard, rest: Rest, operator: Operator, wanted: bool) -> Jumps {
        let run = rest.iter().rev().take_while(|link| link.0 == operator);
        let (head, operands) = rest.split_at(rest.len() - run.count());
        let (settling, last) = (operator == Operator::Or, operands.len() - 1);
        let mut settled = self.jump_if(first, head, settling);
        for (_, operand) in &operands[..last] {
            settled.extend(self.jump_if(operand, &[], settling));
        }
        let mut jumps = self.jump_if(&operands[last].1, &[], wanted);
        if settling == wanted {
            jumps.extend(settled);
        } else {
            self.land(settled);
        }
        jumps
    }

    /// Code that goes on with `then`, or with `otherwise` after one of the `refusals`.
    fn branches(
        &mut self,
        refusals: Jumps,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        then(self);
        let done = self.jump(Instruction::Jump(0));
        self.land(refusals);
        otherwise(self);
        self.land(done);
    }

    fn truth(&mut self, refusals: Jumps) {
        let constant = |value| move |own: &mut Self| own.code.push(Instruction::Constant(value));
        self.branches(refusals, constant(1), constant(0));
    }

    fn chain(&mut self, first: &Guard, rest: Rest) {
        if let Some((Operator::And | Operator::Or, _)) = rest.last() {
            let refusals = self.jump_if(first, rest, false);
            return self.truth(refusals);
        }
        self.value(first);
        for (operator, right) in rest {
            let instruction = match (constant_value(right), self.as_slot(right)) {
                (Some(constant), _) => Instruction::WithConstant(*operator, constant),
                (_, Some(slot)) => Instruction::WithSlot(*operator, slot),
                _ => {
                    self.code.push(Instruction::Push);
                    self.value(right);
                    Instruction::WithPushed(*operator)
                }
            };
            self.code.push(instruction);
        }
    }

    fn value(&mut self, expression: &Guard) {
        let simple = constant_value(expression).map(Instruction::Constant);
        if let Some(simple) = simple.or_else(|| self.as_slot(expression).map(Instruction::Load)) {
            return self.code.push(simple);
        }
        stack::deeper(|| match expression {
            Expression::Integer(_) | Expression::Leaf(_, None) => unreachable!("these are simple"),
            Expression::Leaf(variable, Some(index)) => {
                let array = self.array(*variable);
                if let Some(slot) = self.as_slot(index) {
                    return self.code.push(Instruction::ElementAt(array, slot));
                }
                self.value(index);
                self.code.push(Instruction::Element(array));
            }
            Expression::Negate(operand) => {
                self.value(operand);
                self.code.push(Instruction::Negate);
            }
            Expression::Not(operand) => {
                let refusals = self.jump_if(operand, &[], true);
                self.truth(refusals);
            }
            Expression::Chain(first, rest) => self.chain(first, rest),
            Expression::Conditional(parts) => {
                let refusals = self.jump_if(&parts[0], &[], false);
                let arm = |arm: usize| move |own: &mut Self| own.value(&parts[arm]);
                self.branches(refusals, arm(1), arm(2));
            }
        });
    }

    fn assign(&mut self, target: usize, index: Option<&Guard>, value: &Guard) {
        let instruction = match (self.fixed_slot(target, index), constant_value(value)) {
            (Some(slot), Some(constant)) => Instruction::StoreConstant(slot, constant),
            (Some(slot), None) => {
                self.value(value);
                Instruction::Store(slot)
            }
            (None, _) => {
                self.value(index.expect("a plain variable has a fixed slot"));
                self.code.push(Instruction::Push);
                self.value(value);
                Instruction::StoreElement(self.array(target))
            }
        };
        self.code.push(instruction);
    }

    fn statements(&mut self, action: &Action) {
        for statement in action {
            stack::deeper(|| match statement {
                Statement::Assign {
                    target,
                    index,
                    value,
                } => self.assign(*target, index.as_ref(), value),
                Statement::If(condition, then, otherwise) => {
                    let refusals = self.jump_if(condition, &[], false);
                    let arm = |arm| move |own: &mut Self| own.statements(arm);
                    self.branches(refusals, arm(then), arm(otherwise));
                }
                Statement::While(condition, body) => {
                    let start = self.code.len() as u32;
                    let refusals = self.jump_if(condition, &[], false);
                    self.statements(body);
                    self.code.push(Instruction::Repeat(start));
                    self.land(refusals);
                }
            });
        }
    }
}
