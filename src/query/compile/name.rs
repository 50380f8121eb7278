//! Numbers, variables, calls, and the places and transitions of the net.

use std::borrow::Cow;
use std::sync::OnceLock;

use dashu_ratio::RBig;

use super::{Compiler, KEYWORDS, Known, is_identifier};
use crate::logic::Formula;
use crate::query::builtin::{self, Builtin};
use crate::query::code::Instruction;
use crate::query::context::not_applicable;
use crate::query::machine::check_arity;
use crate::query::value::Type;
use crate::query::{Set, Value};
use crate::{Error, Result};

fn is_decimal(word: &str) -> bool {
    word.splitn(2, '.')
        .all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

fn decimal(word: &str) -> Result<Value> {
    const MAX_DIGITS: usize = 10_000;
    let number = (word.len() <= MAX_DIGITS).then(|| RBig::from_str_decimal(word).ok());
    let too_long = || Error::too_large(format!("the number has more than {MAX_DIGITS} digits"));
    Value::number(number.flatten().ok_or_else(too_long)?)
}

impl<'a> Compiler<'a> {
    pub(super) fn sees_assignment(&self) -> bool {
        let mut ahead = self.cursor;
        is_identifier(ahead.take(ahead.word().len())) && ahead.eat(":=")
    }

    /// An operand that begins with a name or a number.
    pub(super) fn named(&mut self, indexes: bool) -> Result<Known> {
        let start = self.cursor.start();
        let known = if self.sees_assignment() {
            self.assignment(start)
        } else {
            self.reference(start, indexes)
        };
        self.blame(start, known)
    }

    fn assignment(&mut self, start: usize) -> Result<Known> {
        let name = self.cursor.take(self.cursor.word().len());
        let store = match self.variable(name) {
            Some((slot, false)) => Instruction::Store(slot),
            Some(_) => {
                return Err(Error::invalid(format!(
                    "`{name}` belongs to a loop, and cannot be set"
                )));
            }
            None if self.function.is_some() && self.definitions.globals.get(name).is_none() => {
                return Err(Error::invalid(format!(
                    "`{name}` is not declared; write `[{name}]` before `::=`"
                )));
            }
            None => Instruction::StoreGlobal(self.definitions.globals.slot(name)),
        };
        self.cursor.expect(":=")?;
        let known = self.value()?;
        self.emit(store, start);
        Ok(known)
    }

    fn is_node(&self, name: &str) -> bool {
        self.names.names_places(name) || self.names.names_transitions(name)
    }

    /// Reads a name, which is owned if it was in quotes.
    fn name(&mut self) -> Result<Cow<'a, str>> {
        if let Some(name) = self.cursor.quoted()? {
            return Ok(name.into());
        }
        let compound = self
            .cursor
            .compound(self.names.longest(), |name| self.is_node(name));
        let name = compound.unwrap_or(self.cursor.word());
        if name.is_empty() || (KEYWORDS.contains(&name) && !["true", "false"].contains(&name)) {
            return Err(self.cursor.expected("an expression"));
        }
        Ok(self.cursor.take(name.len()).into())
    }

    fn reference(&mut self, start: usize, indexes: bool) -> Result<Known> {
        if self.cursor.eat("#") {
            let number = self.cursor.word();
            if !is_decimal(number) {
                return Err(self.cursor.expected("the number of a state"));
            }
            let number = decimal(self.cursor.take(number.len()))?;
            return Ok(self.constant(builtin::state(self.graph, &number)?, start));
        }
        let name = self.name()?;
        if let Some(position) = self.net_variable(&name) {
            return self.read_variable(position, start);
        }
        let called = self.on_same_line() && self.cursor.sees("(");
        let known = match name {
            Cow::Borrowed(word @ ("true" | "false")) => {
                self.constant(Value::Truth(word == "true"), start)
            }
            Cow::Borrowed(word) if is_decimal(word) => self.constant(decimal(word)?, start),
            _ if indexes && self.on_same_line() && self.cursor.eat("[") => {
                let index = self.bracketed("]", Self::value)?;
                self.require(Type::Number, index, start)?;
                self.emit(Instruction::Indexed(name.into()), start);
                None
            }
            Cow::Borrowed(word) => match self.load(word) {
                Some(load) => {
                    self.emit(load, start);
                    None
                }
                None if self.is_function(word, called) => self.call(word, called, start)?,
                None => self.node(word, start)?,
            },
            Cow::Owned(name) => self.node(&name, start)?,
        };
        self.application(known, start)
    }

    fn net_variable(&self, name: &str) -> Option<usize> {
        let hidden = self.load(name).is_some() || self.is_defined(name) || self.is_node(name);
        self.graph
            .net()
            .interpretation()
            .variables
            .position(name)
            .filter(|_| !hidden)
    }

    /// Reads the rest of `x(s)` or `x[i](s)`.
    fn read_variable(&mut self, position: usize, start: usize) -> Result<Known> {
        if self.graph.net().variables()[position].is_array() {
            self.cursor.expect("[")?;
            self.bracketed("]", Self::value)?;
        } else {
            self.constant(Value::Integer(0), start);
        }
        self.cursor.expect("(")?;
        self.bracketed(")", Self::value)?;
        self.emit(Instruction::Variable(position), start);
        Ok(Some(Type::Number))
    }

    fn load(&self, name: &str) -> Option<Instruction> {
        let local = self.variable(name).map(|(slot, _)| Instruction::Load(slot));
        local.or_else(|| {
            self.definitions
                .globals
                .find(name)
                .map(Instruction::LoadGlobal)
        })
    }

    fn is_defined(&self, name: &str) -> bool {
        self.function == Some(name) || self.definitions.functions.get(name).is_some()
    }

    /// The net's names hide built-in ones, except for the four sets that every query starts from.
    fn is_function(&self, name: &str, called: bool) -> bool {
        if self.is_node(name) {
            return self.is_defined(name) || (!called && ["S", "E", "P", "T"].contains(&name));
        }
        self.is_defined(name) || called || Builtin::named(name).next().is_some()
    }

    fn node(&mut self, name: &str, start: usize) -> Result<Known> {
        let (elements, known): (Vec<Value>, _) = if let Some(group) = self.names.group(name) {
            (group.iter().copied().map(Value::Place).collect(), Type::Set)
        } else if self.graph.net().find_transition(name).is_none() && self.names.names_places(name)
            || self.graph.net().find_place(name).is_some()
        {
            (vec![Value::Place(self.names.place(name)?)], Type::Place)
        } else if let Ok(transitions) = self.names.transitions(name) {
            let known = if transitions.len() == 1 {
                Type::Transition
            } else {
                Type::Set
            };
            (
                transitions.into_iter().map(Value::Transition).collect(),
                known,
            )
        } else {
            return Err(self.names.unknown("nothing is called", name));
        };
        let value = match known {
            Type::Set => Set::constant(elements)?,
            _ => elements[0].clone(),
        };
        Ok(self.constant(value, start))
    }

    /// Reads the `(s)` that looks at a place or a transition in a state, if it comes next.
    pub(super) fn application(&mut self, node: Known, start: usize) -> Result<Known> {
        if !(self.on_same_line() && self.cursor.eat("(")) {
            return Ok(node);
        }
        let arguments = self.bracketed(")", |this| this.list(")"))?;
        check_arity(1, arguments.len())?;
        self.require(Type::State, arguments[0].0, start)?;
        self.emit(Instruction::Apply, start);
        match node {
            Some(Type::Place) => Ok(Some(Type::Number)),
            Some(Type::Transition) => Ok(Some(Type::Truth)),
            Some(Type::Set) | None => Ok(None),
            Some(other) => Err(not_applicable(other)),
        }
    }

    fn call(&mut self, name: &str, called: bool, start: usize) -> Result<Known> {
        let defined = self.is_defined(name);
        if !defined && name.trim_start_matches('@') == "ctl" {
            return self.formula(start);
        }
        let built_in = Builtin::named(name).next().is_some();
        // In a body it may be a function that is defined later, and calls this one.
        if !defined && !built_in && self.function.is_none() {
            return Err(self.names.unknown("nothing is called", name));
        }
        let mut arguments = Vec::new();
        if called && self.cursor.eat("(") {
            arguments = self.bracketed(")", |this| this.list(")"))?;
        }
        if defined || !built_in {
            let (function, arguments) = (self.definitions.functions.slot(name), arguments.len());
            self.emit(
                Instruction::Call {
                    function,
                    arguments,
                },
                start,
            );
            self.leaves_evidence = true;
            return Ok(None);
        }
        let fits = |builtin: &&Builtin| builtin.parameters.len() == arguments.len();
        let builtin = Builtin::named(name)
            .find(fits)
            .or(Builtin::named(name).next());
        let builtin = builtin.expect("the name is built in");
        check_arity(builtin.parameters.len(), arguments.len())?;
        for (wanted, &(known, _)) in builtin.parameters.iter().zip(&arguments) {
            wanted.map_or(Ok(()), |wanted| self.require(wanted, known, start))?;
        }
        self.emit(Instruction::Builtin(builtin), start);
        Ok(builtin.result)
    }

    /// Reads the rest of `ctl(formula)`.
    fn formula(&mut self, start: usize) -> Result<Known> {
        self.cursor.expect("(")?;
        let formula = Formula::read(&mut self.cursor, self.names)?;
        self.cursor.expect(")")?;
        self.emit(
            Instruction::Satisfying(Box::new((formula, OnceLock::new()))),
            start,
        );
        Ok(Some(Type::Set))
    }
}
