//! Operators, conditionals, loops and sets.

use super::{Compiler, Known, is_identifier};
use crate::base::stack::try_deeper;
use crate::logic::Cursor;
use crate::query::Value;
use crate::query::code::{Instruction, Quantifier};
use crate::query::operator::Operator;
use crate::query::value::Type;
use crate::{Error, Result};

const MAX_NESTING: usize = 200;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Implication,
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
    Atom,
}

impl Level {
    /// The loosest operators in the right operand of one of this level.
    fn of_right_operand(self) -> Self {
        match self {
            Self::Implication => Self::Implication,
            Self::Or => Self::And,
            Self::And => Self::Comparison,
            Self::Comparison => Self::Range,
            Self::Range => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product | Self::Atom => Self::Atom,
        }
    }
}

/// A spelling stands before those that it begins with. Connectives have no [`Operator`].
const INFIXES: &[(&[&str], Level, Option<Operator>)] = &[
    (&["->", "=>", "implies"], Level::Implication, None),
    (&["||", "|", "or"], Level::Or, None),
    (&["&&", "&", "and"], Level::And, None),
    (
        &["!=", "<>", "≠"],
        Level::Comparison,
        Some(Operator::Unequal),
    ),
    (
        &["<=", "≤", "subset"],
        Level::Comparison,
        Some(Operator::AtMost),
    ),
    (&[">=", "≥"], Level::Comparison, Some(Operator::AtLeast)),
    (&["==", "="], Level::Comparison, Some(Operator::Equal)),
    (&["<"], Level::Comparison, Some(Operator::Less)),
    (&[">"], Level::Comparison, Some(Operator::Greater)),
    (&["in"], Level::Comparison, Some(Operator::In)),
    (&["not"], Level::Comparison, Some(Operator::NotIn)),
    (&[".."], Level::Range, Some(Operator::Range)),
    (&["+", "union"], Level::Sum, Some(Operator::Plus)),
    (&["-", "minus"], Level::Sum, Some(Operator::Minus)),
    (&["*", "intersect"], Level::Product, Some(Operator::Times)),
    (&["/"], Level::Product, Some(Operator::Divide)),
    (&["div"], Level::Product, Some(Operator::Quotient)),
    (&["%", "mod"], Level::Product, Some(Operator::Remainder)),
];

/// With the type of the body and of the result.
const QUANTIFIERS: &[(&str, Quantifier, Known, Type)] = &[
    ("forall", Quantifier::Forall, Some(Type::Truth), Type::Truth),
    ("exists", Quantifier::Exists, Some(Type::Truth), Type::Truth),
    ("count", Quantifier::Count, Some(Type::Truth), Type::Number),
    ("sum", Quantifier::Sum, Some(Type::Number), Type::Number),
    ("min", Quantifier::Min, Some(Type::Number), Type::Number),
    ("max", Quantifier::Max, Some(Type::Number), Type::Number),
    ("collect", Quantifier::Collect, None, Type::Set),
];

/// Reads `variable in`, if that comes next.
fn binding<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let mut ahead = *cursor;
    let variable = ahead.take(ahead.word().len());
    (is_identifier(variable) && ahead.eat("in")).then(|| {
        *cursor = ahead;
        variable
    })
}

impl Compiler<'_> {
    /// An expression whose value is explained by the loop that decides it.
    pub(super) fn explained(&mut self) -> Result<Known> {
        self.operation(Level::Implication, true)
    }

    /// An expression that is only needed for its value.
    pub(super) fn value(&mut self) -> Result<Known> {
        let known = self.explained()?;
        self.forget();
        Ok(known)
    }

    /// Expressions that run in order, and have the value of the last.
    fn sequence(&mut self) -> Result<Known> {
        let mut known = self.explained()?;
        while self.cursor.eat_any(&[";", "\\"]) && !self.cursor.rest().starts_with([']', ')', '}'])
        {
            self.discard();
            known = self.explained()?;
        }
        Ok(known)
    }

    /// Reads operands for as long as the operators between them are no looser than `loosest`.
    /// Where a `[` opens a body, and so is no index, `indexes` is false.
    fn operation(&mut self, loosest: Level, indexes: bool) -> Result<Known> {
        let start = self.cursor.start();
        if self.nesting == MAX_NESTING {
            let error =
                Error::too_large(format!("the query is nested more than {MAX_NESTING} deep"));
            return Err(self.cursor.locate(error, start..start + 1));
        }
        self.nesting += 1;
        let known = try_deeper(|| self.operations(start, loosest, indexes))?;
        self.nesting -= 1;
        Ok(known)
    }

    fn operations(&mut self, start: usize, loosest: Level, indexes: bool) -> Result<Known> {
        let mut known = self.operand(indexes)?;
        while self.on_same_line() {
            let mut ahead = self.cursor;
            match INFIXES.iter().find(|infix| ahead.eat_any(infix.0)) {
                Some(&(_, level, operator)) if level >= loosest => {
                    if operator.is_none() {
                        self.require(Type::Truth, known, start)?;
                    }
                    self.cursor = ahead;
                    known = match operator {
                        Some(operator) => self.operator(operator, level, known, start, indexes)?,
                        None => self.connective(level, start, indexes)?,
                    };
                }
                _ => break,
            }
        }
        Ok(known)
    }

    fn typed(&mut self, wanted: Type, loosest: Level, indexes: bool) -> Result<()> {
        let start = self.cursor.start();
        let known = self.operation(loosest, indexes)?;
        self.require(wanted, known, start)
    }

    fn operator(
        &mut self,
        operator: Operator,
        level: Level,
        left: Known,
        start: usize,
        indexes: bool,
    ) -> Result<Known> {
        if operator == Operator::NotIn {
            self.cursor.expect("in")?;
        }
        self.forget();
        let right = self.operation(level.of_right_operand(), indexes)?;
        self.forget();
        self.emit(Instruction::Operate(operator), start);
        self.blame(start, operator.check(left, right))
    }

    fn connective(&mut self, level: Level, start: usize, indexes: bool) -> Result<Known> {
        if level == Level::Implication {
            self.emit(Instruction::Not, start);
        }
        let skip = self.emit(Instruction::ShortCircuit(level != Level::And, 0), start);
        let left_evidence = self.leaves_evidence;
        self.forget();
        let right = self.cursor.start();
        self.typed(Type::Truth, level.of_right_operand(), indexes)?;
        self.emit(Instruction::RequireTruth, right);
        self.land(skip);
        self.leaves_evidence |= left_evidence;
        Ok(Some(Type::Truth))
    }

    fn operand(&mut self, indexes: bool) -> Result<Known> {
        let start = self.cursor.start();
        if self.cursor.eat("(") {
            let known = self.bracketed(")", Self::sequence)?;
            self.application(known, start)
        } else if self.cursor.eat("{") {
            let make = self.bracketed("}", Self::set)?;
            self.emit(make, start);
            self.application(Some(Type::Set), start)
        } else if self.cursor.eat_any(&["not", "!", "¬"]) {
            self.typed(Type::Truth, Level::Comparison, indexes)?;
            self.emit(Instruction::Not, start);
            Ok(Some(Type::Truth))
        } else if self.cursor.eat("-") {
            self.constant(Value::Integer(0), start);
            self.operator(
                Operator::Minus,
                Level::Atom,
                Some(Type::Number),
                start,
                indexes,
            )
        } else if self.cursor.eat("if") {
            self.conditional(indexes)
        } else if self.cursor.eat("while") {
            self.repetition()
        } else if let Some(result) = self.quantified()? {
            Ok(Some(result))
        } else {
            self.named(indexes)
        }
    }

    /// Compiles a condition, and gives the jump that is taken if it is false.
    fn condition(&mut self, indexes: bool) -> Result<usize> {
        let start = self.cursor.start();
        self.typed(Type::Truth, Level::Implication, indexes)?;
        self.forget();
        Ok(self.emit(Instruction::JumpUnless(0), start))
    }

    fn conditional(&mut self, indexes: bool) -> Result<Known> {
        let otherwise = self.condition(true)?;
        self.cursor.expect("then")?;
        let first = self.operation(Level::Implication, indexes)?;
        let first_evidence = std::mem::take(&mut self.leaves_evidence);
        let done = self.emit(Instruction::Jump(0), 0);
        self.land(otherwise);
        let second = match self.cursor.eat("else") {
            true => self.operation(Level::Implication, indexes)?,
            false => self.constant(Value::Truth(true), 0),
        };
        self.land(done);
        self.leaves_evidence |= first_evidence;
        Ok(first.filter(|_| first == second))
    }

    fn repetition(&mut self) -> Result<Known> {
        let again = self.code.instructions.len();
        let done = self.condition(false)?;
        self.cursor.expect("[")?;
        self.bracketed("]", Self::sequence)?;
        self.discard();
        self.emit(Instruction::Jump(again), 0);
        self.land(done);
        Ok(self.constant(Value::Truth(true), 0))
    }

    fn quantified(&mut self) -> Result<Option<Type>> {
        let (start, mut ahead) = (self.cursor.start(), self.cursor);
        let Some(&(word, quantifier, body, result)) =
            QUANTIFIERS.iter().find(|entry| ahead.eat(entry.0))
        else {
            return Ok(None);
        };
        // Most of these words can also name a variable, as `count` does in the paper.
        let can_be_name = is_identifier(word);
        let apart = can_be_name && self.brackets == 0 && ahead.at_new_line();
        let variable = match binding(&mut ahead) {
            Some(variable) if !apart => variable,
            _ if can_be_name => return Ok(None),
            _ => return Err(ahead.expected("a variable, `in` and a set")),
        };
        self.cursor = ahead;
        self.over_set(quantifier, variable, body, |this| {
            this.cursor.expect("[")?;
            this.bracketed("]", Self::sequence)
        })?;
        self.emit(Instruction::Finish, start);
        Ok(Some(result))
    }

    /// Compiles a domain and a loop over it, all but its `Finish`.
    fn over_set(
        &mut self,
        quantifier: Quantifier,
        variable: &str,
        body_type: Known,
        body: fn(&mut Self) -> Result<Known>,
    ) -> Result<()> {
        let start = self.cursor.start();
        self.typed(Type::Set, Level::Range, false)?;
        self.emit(Instruction::Begin(quantifier), start);
        let declared = self.declare(variable, true);
        let variable = self.blame(start, declared)?;
        let next = self.emit(
            Instruction::Next {
                variable,
                finish: 0,
            },
            start,
        );
        self.leaves_evidence = false;
        let start = self.cursor.start();
        let known = body(self)?;
        body_type.map_or(Ok(()), |wanted| self.require(wanted, known, start))?;
        self.emit(Instruction::Step { variable, next }, start);
        self.land(next);
        self.scope.pop();
        self.leaves_evidence = true;
        Ok(())
    }

    /// Compiles what stands between braces, and gives the instruction that makes the set.
    fn set(&mut self) -> Result<Instruction> {
        let Some(variable) = binding(&mut self.cursor) else {
            return Ok(Instruction::MakeSet(self.list("}")?.len()));
        };
        self.over_set(Quantifier::Filter, variable, Some(Type::Truth), |this| {
            this.cursor.expect("|")?;
            this.sequence()
        })?;
        Ok(Instruction::Finish)
    }

    /// Expressions between commas, up to `closing`, each with its type and its start.
    pub(super) fn list(&mut self, closing: &str) -> Result<Vec<(Known, usize)>> {
        let mut items = Vec::new();
        while !self.cursor.sees(closing) {
            if !items.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected(&format!("`,` or `{closing}`")));
            }
            let start = self.cursor.start();
            items.push((self.value()?, start));
        }
        Ok(items)
    }
}
