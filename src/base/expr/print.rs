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
        guard.text(&|&variable, index| self.leaf_text(variable, index))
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
}

/// Spells a leaf with its index.
type LeafText<'a, Leaf> = dyn Fn(&Leaf, Option<&Expression<Leaf>>) -> String + 'a;

impl<Leaf> Expression<Leaf> {
    pub(crate) fn text(&self, leaf: &LeafText<'_, Leaf>) -> String {
        self.bound_text(leaf, 0)
    }

    /// The text, in brackets if it binds less tightly than `needed`.
    fn bound_text(&self, leaf: &LeafText<'_, Leaf>, needed: u8) -> String {
        let (text, binds) = deeper(|| match self {
            Self::Integer(value) => (integer_text(*value), OPERAND),
            Self::Leaf(name, index) => (leaf(name, index.as_deref()), OPERAND),
            Self::Negate(inner) => (format!("-{}", inner.bound_text(leaf, OPERAND)), OPERAND),
            Self::Not(inner) => (format!("!{}", inner.bound_text(leaf, OPERAND)), OPERAND),
            Self::Chain(first, rest) => first.chain_text(rest, leaf),
            Self::Conditional(parts) => {
                let [then, otherwise] = [1, 2].map(|part| parts[part].text(leaf));
                let condition = parts[0].bound_text(leaf, 1);
                (format!("{condition} ? {then} : {otherwise}"), 0)
            }
        });
        if binds < needed {
            format!("({text})")
        } else {
            text
        }
    }

    fn chain_text(&self, rest: &[(Operator, Self)], leaf: &LeafText<'_, Leaf>) -> (String, u8) {
        let leading = rest[0].0;
        if matches!(leading, Operator::Minimum | Operator::Maximum) {
            let operands = [self]
                .into_iter()
                .chain(rest.iter().map(|(_, right)| right));
            let operands: Vec<_> = operands.map(|operand| operand.text(leaf)).collect();
            let function = if leading == Operator::Minimum {
                "min"
            } else {
                "max"
            };
            return (format!("{function}({})", operands.join(", ")), OPERAND);
        }
        let mut text = self.bound_text(leaf, leading.precedence() + 1);
        for (operator, right) in rest {
            let spelling = Operator::SPELLINGS
                .iter()
                .find(|entry| entry.1 == *operator);
            let right = right.bound_text(leaf, operator.precedence() + 1);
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
