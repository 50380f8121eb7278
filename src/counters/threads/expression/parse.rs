//! Reading expressions, with the precedences of Java.

use super::{Expression, Operator};
use crate::base::lexer::Kind;
use crate::base::stack::try_deeper;
use crate::counters::threads::declarations::Name;
use crate::counters::tokens::Tokens;
use crate::{Error, Result};

/// Bounds the recursion of everything that walks an expression or a statement.
pub(in crate::counters::threads) const MAX_DEPTH: usize = 128;

/// The operators of arithmetic, the loosest first.
const LEVELS: [&[Operator]; 2] = [
    &[Operator::Add, Operator::Subtract],
    &[Operator::Multiply, Operator::Divide, Operator::Remainder],
];

pub(in crate::counters::threads) fn too_deep(tokens: &Tokens) -> Error {
    tokens.blame_next(Error::too_large(format!(
        "the text is nested more than {MAX_DEPTH} deep"
    )))
}

type Written = Expression<Name>;

impl Written {
    pub(in crate::counters::threads) fn parse(
        tokens: &mut Tokens,
        keywords: &[&str],
    ) -> Result<Self> {
        Parser { tokens, keywords }.joined(true, 0)
    }
}

struct Parser<'a, 'b> {
    tokens: &'a mut Tokens<'b>,
    keywords: &'a [&'a str],
}

impl Parser<'_, '_> {
    fn joined(&mut self, any: bool, depth: usize) -> Result<Written> {
        let mut parts = Vec::new();
        while parts.is_empty() || self.tokens.eat(if any { "||" } else { "&&" }) {
            parts.push(match any {
                true => self.joined(false, depth)?,
                false => self.equality(depth)?,
            });
        }
        Ok(match parts.len() {
            1 => parts.remove(0),
            _ => Written::Join(any, parts.into()),
        })
    }

    fn equality(&mut self, depth: usize) -> Result<Written> {
        let left = self.order(depth)?;
        let equal = self.tokens.eat("==");
        if !equal && !self.tokens.eat("!=") {
            return Ok(left);
        }
        Ok(Written::unfolded(Operator::Same, [left, self.order(depth)?]).is(equal))
    }

    fn order(&mut self, depth: usize) -> Result<Written> {
        let (left, symbol) = (self.arithmetic(0, depth)?, self.tokens.token.text);
        if !self.tokens.eat_any(&["<", "<=", ">", ">="]) {
            return Ok(left);
        }
        let mut pair = [left, self.arithmetic(0, depth)?];
        if matches!(symbol, ">" | "<=") {
            pair.reverse();
        }
        Ok(Written::unfolded(Operator::Less, pair).is(!symbol.ends_with('=')))
    }

    fn arithmetic(&mut self, level: usize, mut depth: usize) -> Result<Written> {
        let Some(operators) = LEVELS.get(level) else {
            return try_deeper(|| self.operand(depth));
        };
        let mut left = self.arithmetic(level + 1, depth)?;
        while let Some(&operator) = operators.iter().find(|it| self.tokens.eat(it.symbol())) {
            depth += 1;
            left = Written::unfolded(operator, [left, self.arithmetic(level + 1, depth)?]);
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Written> {
        let Self { tokens, keywords } = self;
        if depth > MAX_DEPTH {
            Err(too_deep(tokens))
        } else if tokens.eat("!") {
            // As a comparison it keeps its operand, whose type has yet to be checked.
            let pair = [
                try_deeper(|| self.operand(depth + 1))?,
                Written::Constant(false),
            ];
            Ok(Written::unfolded(Operator::Same, pair))
        } else if tokens.eat("-") {
            let pair = [Written::Number(0), try_deeper(|| self.operand(depth + 1))?];
            Ok(Written::unfolded(Operator::Subtract, pair))
        } else if tokens.eat("(") {
            let inner = self.joined(true, depth + 1)?;
            self.tokens.expect(")").map(|()| inner)
        } else if tokens.eat("*") {
            Ok(Written::Choice)
        } else if tokens.token.kind == Kind::Number {
            Ok(Written::Number(tokens.number()? as i64))
        } else if let Ok(value) = tokens.token.text.parse() {
            tokens.advance();
            Ok(Written::Constant(value))
        } else if tokens.at_name(keywords) {
            Name::parse(tokens, keywords).map(Written::Variable)
        } else {
            Err(tokens.expected("an expression"))
        }
    }
}
