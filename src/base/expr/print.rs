//! Guards and actions as text that reads back to the same meaning.

use super::program::{Action, Guard};
use super::tokens::quote;
use super::tree::{Expression, Operator, Statement};
use super::variables::Variables;
use crate::base::stack::deeper;

/// Binds tighter than every infix operator.
const OPERAND: u8 = 6;

impl Variables {
    pub(crate) fn guard_text(&self, guard: &Guard) -> String {
        self.expression_text(guard, 0)
    }

    pub(crate) fn action_text(&self, action: &Action) -> String {
        let statements: Vec<_> = action
            .iter()
            .map(|step| deeper(|| self.statement_text(step)))
            .collect();
        statements.join("; ")
    }

    fn statement_text(&self, statement: &Statement<usize>) -> String {
        let headed = |keyword, condition, body| {
            format!(
                "{keyword} {} {{ {} }}",
                self.guard_text(condition),
                self.action_text(body)
            )
        };
        match statement {
            Statement::Assign {
                target,
                index,
                value,
            } => {
                format!(
                    "{} := {}",
                    self.leaf_text(*target, index.as_ref()),
                    self.guard_text(value)
                )
            }
            Statement::If(condition, then, otherwise) if !otherwise.is_empty() => {
                format!(
                    "{} else {{ {} }}",
                    headed("if", condition, then),
                    self.action_text(otherwise)
                )
            }
            Statement::If(condition, then, _) => headed("if", condition, then),
            Statement::While(condition, body) => headed("while", condition, body),
        }
    }

    fn leaf_text(&self, variable: usize, index: Option<&Guard>) -> String {
        let name = quote(self.list()[variable].name());
        match index {
            Some(index) => format!("{name}[{}]", self.guard_text(index)),
            None => name.into_owned(),
        }
    }

    /// The text, in brackets if it binds less tightly than `needed`.
    fn expression_text(&self, expression: &Guard, needed: u8) -> String {
        let (text, binds) = deeper(|| match expression {
            Expression::Integer(value) => (integer_text(*value), OPERAND),
            Expression::Leaf(name, index) => (self.leaf_text(*name, index.as_deref()), OPERAND),
            Expression::Negate(inner) => (
                format!("-{}", self.expression_text(inner, OPERAND)),
                OPERAND,
            ),
            Expression::Not(inner) => (
                format!("!{}", self.expression_text(inner, OPERAND)),
                OPERAND,
            ),
            Expression::Chain(first, rest) => self.chain_text(first, rest),
            Expression::Conditional(parts) => {
                let [then, otherwise] = [1, 2].map(|part| self.guard_text(&parts[part]));
                (
                    format!(
                        "{} ? {then} : {otherwise}",
                        self.expression_text(&parts[0], 1)
                    ),
                    0,
                )
            }
        });
        if binds < needed {
            format!("({text})")
        } else {
            text
        }
    }

    fn chain_text(&self, first: &Guard, rest: &[(Operator, Guard)]) -> (String, u8) {
        let leading = rest[0].0;
        if matches!(leading, Operator::Minimum | Operator::Maximum) {
            let operands = [first]
                .into_iter()
                .chain(rest.iter().map(|(_, right)| right));
            let operands: Vec<_> = operands.map(|operand| self.guard_text(operand)).collect();
            let function = if leading == Operator::Minimum {
                "min"
            } else {
                "max"
            };
            return (format!("{function}({})", operands.join(", ")), OPERAND);
        }
        let mut text = self.expression_text(first, leading.precedence() + 1);
        for (operator, right) in rest {
            let spelling = Operator::SPELLINGS
                .iter()
                .find(|entry| entry.1 == *operator);
            let right = self.expression_text(right, operator.precedence() + 1);
            text += &format!(" {} {right}", spelling.map_or("", |entry| entry.0));
        }
        (text, rest[rest.len() - 1].0.precedence())
    }
}

/// The least integer has no literal, as its magnitude is too large for one.
pub(crate) fn integer_text(value: i64) -> String {
    match value {
        i64::MIN => format!("({} - 1)", value + 1),
        _ => value.to_string(),
    }
}
