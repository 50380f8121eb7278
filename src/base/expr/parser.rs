//! A cursor over tokens, and the grammar of expressions and actions.

use std::borrow::Cow;
use std::ops::{Deref, Range};

use dashu_ratio::RBig;

use super::exact::Quantity;
use super::tokens::{Expressions, Parsed, SYMBOLS, SyntaxError};
use super::tree::{Expression, Operator, Statement};
use crate::base::lexer::{Dialect, Kind, Lexer, Token};
use crate::base::stack;

/// Brackets, blocks and prefix operators nest this deep at most, which bounds all recursion.
pub(crate) const NESTING_LIMIT: usize = 100;
const DIGIT_LIMIT: usize = 100;

/// A leaf as written, before names are looked up.
#[derive(Clone, Debug)]
pub(crate) enum Written<'a> {
    Name(Cow<'a, str>, Range<usize>),
    /// A number that is no 64-bit integer.
    Number(Box<RBig>, Range<usize>),
    /// `#p`, the tokens in a place.
    Tokens(Box<Name<'a>>),
}

impl Written<'_> {
    pub(crate) const MISPLACED_TOKENS: &'static str =
        "only a `rate` or a `weight` can count tokens with `#`";

    pub(super) fn span(&self) -> Range<usize> {
        match self {
            Self::Name(_, span) | Self::Number(_, span) => span.clone(),
            Self::Tokens(name) => name.span.clone(),
        }
    }
}

/// `stem[index]suffix[index]…`
#[derive(Clone, Debug)]
pub(crate) struct Name<'a> {
    pub(crate) stem: Cow<'a, str>,
    pub(crate) indexes: Vec<(Quantity<'a>, &'a str)>,
    pub(crate) span: Range<usize>,
}

pub(crate) type Syntax<'a> = Expression<Written<'a>>;

/// A lexer that keeps track of brackets and nesting.
#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    lexer: Lexer<'a, Expressions>,
    depth: usize,
    /// Inside round and square brackets a line may end anywhere.
    in_brackets: bool,
}

impl<'a> Deref for Cursor<'a> {
    type Target = Lexer<'a, Expressions>;

    fn deref(&self) -> &Self::Target {
        &self.lexer
    }
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Parsed<Self> {
        let cursor = Self {
            lexer: Lexer::new(text),
            depth: 0,
            in_brackets: false,
        };
        cursor.check_token().map(|()| cursor)
    }

    fn check_token(&self) -> Parsed<()> {
        let Token { kind, text, .. } = self.token;
        let counts_tokens = || {
            let name = self.rest().strip_prefix('#');
            name.is_some_and(|name| name.starts_with('"') || Expressions::word(name) > 0)
        };
        let is_known = || SYMBOLS.contains(text) || Expressions::PAIRS.contains(&text);
        if kind == Kind::Symbol && !is_known() && !counts_tokens() {
            let hint = match text {
                "#" => "; a comment starts with `//`",
                _ => "",
            };
            let shown = text.escape_debug();
            return Err(self.error(format!("unexpected character '{shown}'{hint}")));
        }
        self.check_closed()
            .map_err(|fault| self.error(fault.message()))
    }

    /// Reads all of `text`, in which lines may end anywhere, as one `item`.
    pub(crate) fn whole<T>(text: &'a str, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut cursor = Self::new(text)?;
        cursor.in_brackets = true;
        cursor.skip_line_ends()?;
        let result = item(&mut cursor)?;
        cursor.finish().map(|()| result)
    }

    pub(crate) fn finish(&self) -> Parsed<()> {
        match self.token.kind {
            Kind::End => Ok(()),
            _ => Err(self.error(format!("unexpected {}", self.token.describe()))),
        }
    }

    pub(crate) fn advance(&mut self) -> Parsed<Token<'a>> {
        let taken = self.lexer.advance();
        if self.in_brackets {
            self.lexer.skip_line_ends();
        }
        self.check_token().map(|()| taken)
    }

    pub(crate) fn skip_line_ends(&mut self) -> Parsed<()> {
        self.lexer.skip_line_ends();
        self.check_token()
    }

    /// The token after the current one.
    pub(crate) fn peek(&self) -> Parsed<Token<'a>> {
        let mut ahead = self.clone();
        ahead.advance().map(|_| ahead.token)
    }

    pub(crate) fn at(&self, text: &str) -> bool {
        self.token.text == text
    }

    pub(crate) fn eat(&mut self, text: &str) -> Parsed<bool> {
        let found = self.at(text);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    /// Like [`eat`](Self::eat), but `text` may stand on a later line.
    pub(crate) fn eat_below(&mut self, text: &str) -> Parsed<bool> {
        let mut ahead = self.clone();
        ahead.skip_line_ends()?;
        let found = ahead.eat(text)?;
        if found {
            *self = ahead;
        }
        Ok(found)
    }

    pub(crate) fn expect(&mut self, text: &str) -> Parsed<()> {
        match self.eat(text)? {
            true => Ok(()),
            false => Err(self.expected(&format!("`{text}`"))),
        }
    }

    pub(crate) fn expected(&self, what: &str) -> SyntaxError {
        self.error(format!("expected {what}, found {}", self.token.describe()))
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.token.span(), message)
    }

    pub(crate) fn name(&mut self, what: &str) -> Parsed<Cow<'a, str>> {
        match self.token.is_name() {
            true => Ok(self.advance()?.name()),
            false => Err(self.expected(what)),
        }
    }

    pub(crate) fn indexed_name(&mut self) -> Parsed<Name<'a>> {
        let start = self.token.start;
        let stem = self.name("a name")?;
        let mut indexes = Vec::new();
        while self.at("[") {
            let list = self.bracketed(["[", "]"], |cursor| cursor.list(Self::plain_quantity))?;
            let joined = self.token.kind == Kind::Word && self.token.start == self.end;
            let suffix = if joined { self.advance()?.text } else { "" };
            let last = list.len() - 1;
            let suffixes = (0..).map(|position| if position == last { suffix } else { "" });
            indexes.extend(list.into_iter().zip(suffixes));
        }
        Ok(Name {
            stem,
            indexes,
            span: start..self.end,
        })
    }

    pub(crate) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == NESTING_LIMIT {
            return Err(self.error(format!("nested more than {NESTING_LIMIT} levels deep")));
        }
        self.depth += 1;
        let result = stack::deeper(|| inner(self));
        self.depth -= 1;
        result
    }

    /// Reads `inner` between a pair of brackets.
    pub(crate) fn bracketed<T>(
        &mut self,
        [open, close]: [&str; 2],
        inner: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.in_brackets, true);
        self.expect(open)?;
        let result = inner(self)?;
        self.in_brackets = outer;
        self.expect(close).map(|()| result)
    }

    /// One item or more. A comma continues the line.
    pub(crate) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",")? {
            self.skip_line_ends()?;
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(crate) fn at_statement_end(&self) -> bool {
        matches!(self.token.kind, Kind::LineEnd | Kind::End) || self.at(";") || self.at("}")
    }

    /// Moves to the next statement of a block, and says whether there is one.
    pub(crate) fn next_statement(&mut self) -> Parsed<bool> {
        while self.token.kind == Kind::LineEnd || self.at(";") {
            self.advance()?;
        }
        Ok(!self.at_statement_end())
    }

    /// Reads `inner` between braces.
    pub(crate) fn block<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.skip_line_ends()?;
        let opening = self.token.span();
        self.expect("{")?;
        let result = self.nested(inner)?;
        match self.eat("}")? {
            true => Ok(result),
            false => Err(SyntaxError::new(opening, "this `{` is never closed")),
        }
    }

    pub(crate) fn expression(&mut self) -> Parsed<Syntax<'a>> {
        self.nested(|cursor| {
            let condition = cursor.chain(0)?;
            if !cursor.eat("?")? {
                return Ok(condition);
            }
            let then = cursor.expression()?;
            cursor.expect(":")?;
            Ok(Expression::Conditional(
                Box::new([condition, then, cursor.expression()?]).into(),
            ))
        })
    }

    /// An operand and the operators after it that bind tighter than `above`.
    fn chain(&mut self, above: u8) -> Parsed<Syntax<'a>> {
        let first = self.operand()?;
        let mut rest: Vec<(Operator, Syntax<'a>)> = Vec::new();
        while let Some(operator) = self.operator().filter(|next| next.precedence() > above) {
            let compares = |operator: Operator| operator.precedence() == Operator::COMPARISON;
            if compares(operator) && rest.last().is_some_and(|last| compares(last.0)) {
                return Err(self.error("comparisons do not chain: join them with `and`"));
            }
            self.advance()?;
            rest.push((operator, self.chain(operator.precedence())?));
        }
        Ok(match rest.is_empty() {
            true => first,
            false => Expression::Chain(first.into(), rest.into()),
        })
    }

    fn operator(&self) -> Option<Operator> {
        let found = Operator::SPELLINGS.iter().find(|(text, _)| self.at(text));
        found.map(|&(_, operator)| operator)
    }

    fn operand(&mut self) -> Parsed<Syntax<'a>> {
        let token = self.token;
        match token.text {
            "(" => return self.bracketed(["(", ")"], Self::expression),
            "min" | "max" if self.peek()?.text == "(" => return self.extremum(),
            "-" | "!" | "#" => {}
            _ if token.is_name() || token.kind == Kind::Number => {}
            _ => return Err(self.expected("a number, a name or `(`")),
        }
        self.advance()?;
        Ok(match token.text {
            "-" => Expression::Negate(self.nested(Self::operand)?.into()),
            "!" => Expression::Not(self.nested(Self::operand)?.into()),
            "#" => Expression::Leaf(Written::Tokens(self.indexed_name()?.into()), None),
            "not" => {
                let above = Operator::And.precedence();
                Expression::Not(self.nested(|cursor| cursor.chain(above))?.into())
            }
            "true" => Expression::Integer(1),
            "false" => Expression::Integer(0),
            _ if token.kind == Kind::Number => number(token)?,
            _ => {
                let name = Written::Name(token.name(), token.span());
                Expression::Leaf(name, self.index()?.map(Box::new))
            }
        })
    }

    fn extremum(&mut self) -> Parsed<Syntax<'a>> {
        let operator = match self.advance()?.text {
            "min" => Operator::Minimum,
            _ => Operator::Maximum,
        };
        let mut operands = self.bracketed(["(", ")"], |cursor| cursor.list(Self::expression))?;
        let first = operands.remove(0);
        let rest: Vec<_> = operands
            .into_iter()
            .map(|right| (operator, right))
            .collect();
        Ok(if rest.is_empty() {
            first
        } else {
            Expression::Chain(first.into(), rest.into())
        })
    }

    fn index(&mut self) -> Parsed<Option<Syntax<'a>>> {
        let present = self.at("[");
        present
            .then(|| self.bracketed(["[", "]"], Self::expression))
            .transpose()
    }

    /// The statements of an action, up to a `}` or the end.
    pub(crate) fn statements(&mut self) -> Parsed<Vec<Statement<Written<'a>>>> {
        let mut statements = Vec::new();
        while self.next_statement()? {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Parsed<Statement<Written<'a>>> {
        if self.eat("while")? {
            return Ok(Statement::While(
                self.expression()?,
                self.block(Self::statements)?.into(),
            ));
        }
        if self.eat("if")? {
            let (condition, then) = (self.expression()?, self.block(Self::statements)?);
            let otherwise = match self.eat_below("else")? {
                true if self.at("if") => vec![self.nested(Self::statement)?],
                true => self.block(Self::statements)?,
                false => Vec::new(),
            };
            return Ok(Statement::If(condition, then.into(), otherwise.into()));
        }
        let span = self.token.span();
        let target = Written::Name(self.name("a variable, `if` or `while`")?, span);
        let index = self.index()?;
        self.expect(":=")?;
        let value = self.expression()?;
        match self.at_statement_end() {
            true => Ok(Statement::Assign {
                target,
                index,
                value,
            }),
            false => Err(self.expected("`;` or the end of the line")),
        }
    }
}

fn number(token: Token<'_>) -> Parsed<Syntax<'_>> {
    if let Ok(value) = token.text.parse() {
        return Ok(Expression::Integer(value));
    }
    let too_long = || {
        let message = format!("a number has at most {DIGIT_LIMIT} digits");
        SyntaxError::new(token.span(), message)
    };
    let value = decimal(token.text).ok_or_else(too_long)?;
    Ok(Expression::Leaf(
        Written::Number(value.into(), token.span()),
        None,
    ))
}

/// The value of a number such as `2.5` or `1e-6`, unless it has too many digits when written out.
pub(crate) fn decimal(text: &str) -> Option<RBig> {
    let (plain, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i16 = exponent.parse().ok()?;
    if plain.len() + usize::from(exponent.unsigned_abs()) > DIGIT_LIMIT {
        return None;
    }
    let (whole, decimals) = plain.split_once('.').unwrap_or((plain, ""));
    let zeros = |count: i16| "0".repeat(usize::try_from(count).unwrap_or(0));
    let (up, down) = (
        zeros(exponent),
        zeros(-exponent) + &"0".repeat(decimals.len()),
    );
    format!("{whole}{decimals}{up}/1{down}").parse().ok()
}
