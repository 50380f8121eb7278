//! Runs compiled queries. Its frames are on the heap, so deep recursion is only an error.

use std::sync::Arc;

use super::code::{Code, Instruction, Quantifier};
use super::context::Context;
use super::operator::Operator;
use super::set::List;
use super::{Set, Value};
use crate::{Error, Result};

/// Lets a recursive search follow a path through a large graph.
const MAX_CALLS: usize = 1_000_000;
/// The most variables that the calls in progress have together.
const MAX_VARIABLES: usize = 16 * MAX_CALLS;

/// The variables of the loops that decided a value, innermost first, with their elements.
pub(super) type Evidence = Vec<(Arc<str>, Value)>;

#[derive(Clone, Copy)]
struct Frame<'a> {
    code: &'a Code,
    /// The position of the next instruction.
    position: usize,
    /// Where its variables begin.
    base: usize,
}

struct Loop {
    quantifier: Quantifier,
    domain: Set,
    visited: usize,
    result: Option<Value>,
    gathered: Option<List>,
    evidence: Evidence,
}

pub(super) struct Machine<'a> {
    context: Context<'a>,
    functions: &'a [Option<Code>],
    globals: &'a mut [Option<Value>],
    stack: Vec<Value>,
    variables: Vec<Option<Value>>,
    callers: Vec<Frame<'a>>,
    loops: Vec<Loop>,
    evidence: Evidence,
}

impl<'a> Machine<'a> {
    pub(super) fn new(
        context: Context<'a>,
        functions: &'a [Option<Code>],
        globals: &'a mut [Option<Value>],
    ) -> Self {
        Self {
            context,
            functions,
            globals,
            stack: Vec::new(),
            variables: Vec::new(),
            callers: Vec::new(),
            loops: Vec::new(),
            evidence: Vec::new(),
        }
    }

    pub(super) fn run(mut self, code: &'a Code) -> Result<(Value, Evidence)> {
        self.variables.resize(code.variables.len(), None);
        let mut frame = Frame {
            code,
            position: 0,
            base: 0,
        };
        // Only the statement's own code ends without a `Return`.
        while let Some(instruction) = frame.code.instructions.get(frame.position) {
            frame.position += 1;
            if let Err(error) = self.execute(instruction, &mut frame) {
                let span = frame.code.spans[frame.position - 1].clone();
                return Err(error.at(&frame.code.text, span));
            }
        }
        Ok((self.pop(), self.evidence))
    }

    #[inline]
    fn pop(&mut self) -> Value {
        self.stack
            .pop()
            .expect("compiled code keeps the stack balanced")
    }

    #[inline]
    fn top(&mut self) -> &mut Value {
        self.stack
            .last_mut()
            .expect("compiled code keeps the stack balanced")
    }

    #[inline]
    fn push_variable(&mut self, variable: Option<Value>) -> Result<()> {
        let value = variable.ok_or_else(|| Error::invalid("this variable has no value yet"))?;
        self.stack.push(value);
        Ok(())
    }

    #[inline(always)]
    fn execute(&mut self, instruction: &'a Instruction, frame: &mut Frame<'a>) -> Result<()> {
        match *instruction {
            Instruction::Push(ref value) => self.stack.push(value.clone()),
            Instruction::Pop => drop(self.pop()),
            Instruction::Load(slot) => {
                self.push_variable(self.variables[frame.base + slot].clone())?
            }
            Instruction::Store(slot) => {
                self.variables[frame.base + slot] = Some(self.top().clone())
            }
            Instruction::LoadGlobal(slot) => self.push_variable(self.globals[slot].clone())?,
            Instruction::StoreGlobal(slot) => self.globals[slot] = Some(self.top().clone()),
            Instruction::Not => *self.top() = Value::Truth(!self.top().truth()?),
            Instruction::RequireTruth => drop(self.top().truth()?),
            Instruction::Operate(operator) => self.operate(operator)?,
            Instruction::MakeSet(len) => {
                let set = self
                    .context
                    .set(self.stack.drain(self.stack.len() - len..))?;
                self.stack.push(set);
            }
            Instruction::Indexed(ref name) => {
                let index = self.top().integer()?;
                *self.top() = self.context.indexed(name, index)?;
            }
            Instruction::Variable(position) => {
                let (state, index) = (self.pop().state()?, self.pop().integer()?);
                self.stack
                    .push(self.context.variable(position, index, state)?);
            }
            Instruction::Satisfying(ref question) => {
                let (formula, kept) = &**question;
                let states = kept
                    .get()
                    .cloned()
                    .map_or_else(|| self.context.satisfying(formula), Ok)?;
                self.stack.push(kept.get_or_init(|| states).clone());
            }
            Instruction::Builtin(builtin) => {
                let first = self.stack.len() - builtin.parameters.len();
                let result = (builtin.run)(&mut self.context, &self.stack[first..])?;
                self.stack.truncate(first);
                self.stack.push(result);
            }
            Instruction::Apply => {
                let (state, node) = (self.pop().state()?, self.pop());
                self.stack.push(self.context.apply(&node, state)?);
            }
            Instruction::Call {
                function,
                arguments,
            } => self.call(function, arguments, frame)?,
            Instruction::Return => {
                self.variables.truncate(frame.base);
                *frame = self.callers.pop().expect("only functions return");
            }
            Instruction::Jump(to) => {
                self.context.meter.tick()?;
                frame.position = to;
            }
            Instruction::JumpUnless(to) => {
                if !self.pop().truth()? {
                    frame.position = to;
                }
            }
            Instruction::ShortCircuit(decisive, to) => {
                if self.top().truth()? == decisive {
                    frame.position = to;
                } else {
                    self.pop();
                }
            }
            Instruction::Begin(quantifier) => self.begin(quantifier)?,
            Instruction::Next { variable, finish } => match self.next()? {
                None => frame.position = finish,
                element => self.variables[frame.base + variable] = element,
            },
            Instruction::Step { variable, next } => {
                if !self.step(&frame.code.variables[variable])? {
                    frame.position = next;
                }
            }
            Instruction::Finish => self.finish()?,
            Instruction::Forget => self.evidence.clear(),
        }
        Ok(())
    }

    #[inline]
    fn operate(&mut self, operator: Operator) -> Result<()> {
        let right = self.pop();
        let (heap, meter) = (self.context.heap(), self.context.meter);
        let left = self.stack.last_mut().expect("an operator has two operands");
        let quick = match (&*left, &right) {
            (&Value::Integer(left), &Value::Integer(right)) => operator.on_integers(left, right),
            _ => None,
        };
        *left = match quick {
            Some(result) => result,
            None => operator.apply(left, &right, heap, meter)?,
        };
        Ok(())
    }

    fn call(&mut self, function: usize, arguments: usize, frame: &mut Frame<'a>) -> Result<()> {
        let Some(code) = &self.functions[function] else {
            return Err(Error::invalid("this function is not defined"));
        };
        check_arity(code.parameters, arguments)?;
        let (base, meter) = (self.variables.len(), self.context.meter);
        if self.callers.len() == MAX_CALLS || base + self.stack.len() > MAX_VARIABLES {
            let calls = self.callers.len();
            return Err(Error::too_large(format!(
                "the recursion is {calls} calls deep, and may be endless"
            )));
        }
        meter.tick()?;
        meter.reserve(&mut self.variables, code.variables.len())?;
        // No instruction leaves more than one value.
        meter.reserve(&mut self.stack, code.instructions.len())?;
        meter.push(&mut self.callers, *frame)?;
        let first = self.stack.len() - arguments;
        self.variables.extend(self.stack.drain(first..).map(Some));
        self.variables.resize(base + code.variables.len(), None);
        *frame = Frame {
            code,
            position: 0,
            base,
        };
        Ok(())
    }

    fn begin(&mut self, quantifier: Quantifier) -> Result<()> {
        let begun = Loop {
            quantifier,
            domain: self.pop().set()?,
            visited: 0,
            result: match quantifier {
                Quantifier::Forall => Some(Value::Truth(true)),
                Quantifier::Exists => Some(Value::Truth(false)),
                Quantifier::Count | Quantifier::Sum => Some(Value::Integer(0)),
                _ => None,
            },
            gathered: matches!(quantifier, Quantifier::Collect | Quantifier::Filter)
                .then(|| self.context.heap().list()),
            evidence: Vec::new(),
        };
        Ok(self.context.meter.push(&mut self.loops, begun)?)
    }

    #[inline]
    fn next(&mut self) -> Result<Option<Value>> {
        self.context.meter.tick()?;
        self.evidence.clear();
        let current = self.loops.last_mut().expect("a loop has begun");
        current.visited += 1;
        Ok(current.domain.get(current.visited - 1))
    }

    /// Takes the value of the loop's body, and tells whether it decides the loop.
    #[inline]
    fn step(&mut self, variable: &Arc<str>) -> Result<bool> {
        let mut value = self.pop();
        let (heap, meter) = (self.context.heap(), self.context.meter);
        let current = self.loops.last_mut().expect("a loop has begun");
        let element = || current.domain.get(current.visited - 1);
        let quantifier = current.quantifier;
        let stands_out = match (quantifier, &mut current.result, &mut current.gathered) {
            (Quantifier::Forall, ..) => !value.truth()?,
            (Quantifier::Exists, ..) => value.truth()?,
            (Quantifier::Count | Quantifier::Sum, Some(total), _) => {
                if quantifier == Quantifier::Count {
                    value = Value::Integer(value.truth()?.into());
                }
                *total = Operator::Plus.apply(total, value.numeric()?, heap, meter)?;
                return Ok(false);
            }
            (_, _, Some(gathered)) => {
                let kept = match quantifier {
                    Quantifier::Filter => value.truth()?.then(element).flatten(),
                    _ => Some(value),
                };
                kept.map_or(Ok(()), |kept| gathered.push(kept, meter))?;
                return Ok(false);
            }
            (_, None, _) => value.numeric().map(|_| true)?,
            (Quantifier::Min, Some(least), _) => value.numeric()? < least,
            (_, Some(most), _) => value.numeric()? > most,
        };
        if stands_out {
            self.evidence
                .extend(element().map(|element| (Arc::clone(variable), element)));
            std::mem::swap(&mut current.evidence, &mut self.evidence);
            current.result = Some(value);
        }
        Ok(stands_out && matches!(quantifier, Quantifier::Forall | Quantifier::Exists))
    }

    fn finish(&mut self) -> Result<()> {
        let ended = self.loops.pop().expect("a loop has begun");
        self.evidence = ended.evidence;
        self.stack.push(match (ended.gathered, ended.result) {
            (Some(gathered), _) => gathered.into_set()?,
            (None, Some(result)) => result,
            (None, None) => {
                return Err(Error::invalid(
                    "an empty set has no least or greatest value",
                ));
            }
        });
        Ok(())
    }
}

pub(super) fn check_arity(parameters: usize, arguments: usize) -> Result<()> {
    if parameters == arguments {
        return Ok(());
    }
    let plural = if parameters == 1 { "" } else { "s" };
    Err(Error::invalid(format!(
        "this takes {parameters} argument{plural}, not {arguments}"
    )))
}
