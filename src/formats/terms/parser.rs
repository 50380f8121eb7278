//! From an expression's text to its [`Term`].

use super::{Term, Tuple};
use crate::base::expr::{Operator, decimal};
use crate::base::lexer::{Dialect, Kind, Lexer, run_of};
use crate::base::stack::try_deeper;
use crate::{Error, Fraction, Result};

const NESTING_LIMIT: usize = 32;

/// GreatSPN's functions. After any other name, `[` starts the condition of a tuple.
#[rustfmt::skip]
const FUNCTIONS: [&str; 31] = [
    "Abs", "Factorial", "Ceil", "Floor", "Round", "Min", "Max", "Mod", "Binomial", "Pow", "Fract",
    "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Exp", "Log", "Sqrt", "If", "Card", "CN",
    "Subclass", "I", "R", "Uniform", "Triangular", "Erlang", "TruncatedExp", "Pareto",
];
/// Those that read other files or call other programs.
const OUTSIDE: [&str; 6] = [
    "FN",
    "Call",
    "FBA",
    "FromList",
    "FromTable",
    "FromTimeTable",
];

const COMPARISONS: [(&str, Operator); 6] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

#[derive(Clone, Copy)]
struct Terms;

impl Dialect for Terms {
    const PAIRS: &[&str] = &["++", "--", "&&", "||", "==", "!=", "<=", ">=", "->", ".."];

    fn word(text: &str) -> usize {
        run_of(text, |next| next == '_' || next.is_alphanumeric())
    }

    fn comment(_: &str) -> Result<usize> {
        Ok(0)
    }

    fn number(text: &str) -> usize {
        // The end of a range is no fraction.
        let length = crate::base::expr::number_length(text);
        match text[..length].ends_with('.') && text[length..].starts_with('.') {
            true => length - 1,
            false => length,
        }
    }
}

/// Reads all of `text` as a number or a condition.
pub(in crate::formats) fn parse(text: &str) -> Result<Term<'_>> {
    Parser::whole(text, Parser::scalar)
}

/// Reads all of `text` as a multiset, in which `<` starts a tuple.
pub(in crate::formats) fn parse_multiset(text: &str) -> Result<Term<'_>> {
    Parser::whole(text, Parser::multiset)
}

/// Its errors point nowhere, since the text is only a part of a file.
pub(in crate::formats) struct Parser<'a> {
    lexer: Lexer<'a, Terms>,
    depth: usize,
    in_multiset: bool,
}

type Rule<'a> = fn(&mut Parser<'a>) -> Result<Term<'a>>;

impl<'a> Parser<'a> {
    pub(in crate::formats) fn whole<T>(
        text: &'a str,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut parser = Self {
            lexer: Lexer::new(text),
            depth: 0,
            in_multiset: false,
        };
        let result = read(&mut parser)?;
        match parser.lexer.token.kind {
            Kind::End => Ok(result),
            _ => Err(parser.expected("an operator or the end")),
        }
    }

    fn expected(&self, what: &str) -> Error {
        Error::syntax(self.lexer.expected(what).message())
    }

    pub(in crate::formats) fn eat(&mut self, text: &str) -> bool {
        self.lexer.eat(text)
    }

    pub(in crate::formats) fn expect(&mut self, text: &str) -> Result<()> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{text}`"))),
        }
    }

    /// Takes `word` if all of it comes next.
    pub(in crate::formats) fn eat_word(&mut self, word: &str) -> bool {
        self.lexer.word() == word && self.eat(word)
    }

    pub(in crate::formats) fn optional_name(&mut self) -> Option<&'a str> {
        (self.lexer.token.kind == Kind::Word).then(|| self.lexer.advance().text)
    }

    pub(in crate::formats) fn name(&mut self) -> Result<&'a str> {
        self.optional_name().ok_or_else(|| self.expected("a name"))
    }

    fn nested(&mut self, in_multiset: bool, rule: Rule<'a>) -> Result<Term<'a>> {
        if self.depth == NESTING_LIMIT {
            let message = format!("the expression is nested more than {NESTING_LIMIT} deep");
            return Err(Error::too_large(message));
        }
        let outer = std::mem::replace(&mut self.in_multiset, in_multiset);
        self.depth += 1;
        let term = try_deeper(|| rule(self));
        (self.depth, self.in_multiset) = (self.depth - 1, outer);
        term
    }

    pub(in crate::formats) fn scalar(&mut self) -> Result<Term<'a>> {
        self.nested(false, Self::implication)
    }

    fn multiset(&mut self) -> Result<Term<'a>> {
        self.nested(true, Self::sum)
    }

    fn chain(&mut self, operators: &[(&str, Operator)], operand: Rule<'a>) -> Result<Term<'a>> {
        let (first, mut rest) = (operand(self)?, Vec::new());
        while let Some(&(_, operator)) = operators.iter().find(|(text, _)| self.lexer.eat(text)) {
            rest.push((operator, operand(self)?));
        }
        Ok(match rest.is_empty() {
            true => first,
            false => Term::Chain(first.into(), rest),
        })
    }

    fn implication(&mut self) -> Result<Term<'a>> {
        let left = self.disjunction()?;
        let denied = |term: Term<'a>| Term::Not(term.into());
        Ok(if self.eat("->") {
            Term::Chain(
                denied(left).into(),
                vec![(Operator::Or, self.disjunction()?)],
            )
        } else if self.eat("<->") {
            let sides = [denied(left), denied(self.disjunction()?)];
            Term::Compare(Operator::Equal, sides.into())
        } else {
            left
        })
    }

    fn disjunction(&mut self) -> Result<Term<'a>> {
        self.chain(&[("||", Operator::Or)], |parser| {
            parser.chain(&[("&&", Operator::And)], Self::comparison)
        })
    }

    fn comparison(&mut self) -> Result<Term<'a>> {
        if self.eat("!") {
            return Ok(Term::Not(self.nested(false, Self::comparison)?.into()));
        }
        let left = self.sum()?;
        if self.eat_word("in") {
            return Ok(Term::Call("in", vec![left, self.sum()?]));
        }
        if self.eat("!in") {
            return Ok(Term::Not(Term::Call("in", vec![left, self.sum()?]).into()));
        }
        let next = COMPARISONS.iter().find(|(text, _)| self.lexer.sees(text));
        let Some(&(text, operator)) = next.filter(|_| !self.lexer.sees("<->")) else {
            return Ok(left);
        };
        self.eat(text);
        Ok(Term::Compare(operator, [left, self.sum()?].into()))
    }

    fn sum(&mut self) -> Result<Term<'a>> {
        let operators = [("+", Operator::Add), ("-", Operator::Subtract)];
        self.chain(&operators, Self::summand)
    }

    fn at_tuple(&self) -> bool {
        self.in_multiset && (self.lexer.sees("<") || self.lexer.sees("["))
    }

    fn summand(&mut self) -> Result<Term<'a>> {
        if self.at_tuple() {
            return self.tuple(None);
        }
        let operators = [("*", Operator::Multiply), ("/", Operator::Divide)];
        let product = self.chain(&operators, Self::factor)?;
        match self.at_tuple() {
            true => self.tuple(Some(product)),
            false => Ok(product),
        }
    }

    fn tuple(&mut self, count: Option<Term<'a>>) -> Result<Term<'a>> {
        let condition = self.predicate()?;
        self.expect("<")?;
        let parts = self.list(">", |parser| parser.nested(false, Self::sum))?;
        Ok(Term::Tuple(Box::new(Tuple {
            count,
            condition,
            parts,
            filter: self.predicate()?,
        })))
    }

    fn predicate(&mut self) -> Result<Option<Term<'a>>> {
        if !self.eat("[") {
            return Ok(None);
        }
        let condition = self.scalar()?;
        self.expect("]").map(|()| Some(condition))
    }

    fn list(&mut self, closing: &str, item: Rule<'a>) -> Result<Vec<Term<'a>>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        self.expect(closing).map(|()| items)
    }

    fn factor(&mut self) -> Result<Term<'a>> {
        if self.eat("-") {
            let operand = self.nested(self.in_multiset, Self::factor)?;
            return Ok(Term::Negate(operand.into()));
        }
        let (term, mut turns) = (self.operand()?, Vec::new());
        while let Some((_, turn)) = [("++", 1), ("--", -1)].iter().find(|one| self.eat(one.0)) {
            turns.push(*turn);
        }
        Ok(match turns.is_empty() {
            true => term,
            false => Term::Turned(term.into(), turns.iter().sum()),
        })
    }

    fn operand(&mut self) -> Result<Term<'a>> {
        if self.lexer.token.kind == Kind::Number {
            let text = self.lexer.advance().text;
            let value = decimal(text)
                .ok_or_else(|| Error::too_large(format!("`{text:.40}` has too many digits")))?;
            let is_integer = text.bytes().all(|byte| byte.is_ascii_digit());
            return Ok(Term::Number(Fraction(value), is_integer));
        }
        if self.eat("(") {
            let inner = match self.in_multiset {
                true => self.multiset()?,
                false => self.scalar()?,
            };
            return self.expect(")").map(|()| inner);
        }
        if self.eat("#") {
            return match self.eat("(") {
                true => Ok(Term::Call("#", self.list(")", Self::scalar)?)),
                false => self.name().map(Term::Tokens),
            };
        }
        if self.eat("@") {
            return self.filtered();
        }
        let name = self.optional_name();
        self.after_name(name.ok_or_else(|| self.expected("a number, a name or `(`"))?)
    }

    fn filtered(&mut self) -> Result<Term<'a>> {
        let class = (self.lexer.word() != "in").then(|| self.optional_name());
        let mut index = 0;
        if self.eat("[") {
            let written = self.lexer.token.text.parse();
            index = written.map_err(|_| self.expected("an index"))?;
            self.lexer.advance();
            self.expect("]")?;
        }
        Ok(Term::Filtered(class.flatten(), index))
    }

    fn after_name(&mut self, name: &'a str) -> Result<Term<'a>> {
        Ok(match name {
            "True" | "False" => Term::Number(i64::from(name == "True").into(), true),
            "when" => {
                let mut parts = Vec::new();
                for after in [":", ";", ";"] {
                    if parts.len() == 2 {
                        self.expect("ever")?;
                    }
                    parts.push(self.scalar()?);
                    self.expect(after)?;
                }
                Term::Call("If", parts)
            }
            _ if OUTSIDE.contains(&name) && self.lexer.eat_any(&["[", ":"]) => {
                return Err(Error::unsupported(format!(
                    "`{name}` calls on a program or a table outside the project"
                )));
            }
            "Card" if self.eat("[") => Term::Call(name, self.list("]", Self::multiset)?),
            _ if FUNCTIONS.contains(&name) && self.eat("[") => {
                Term::Call(name, self.list("]", Self::scalar)?)
            }
            _ if self.eat("(") => Term::Call(name, self.list(")", Self::scalar)?),
            _ => Term::Name(name),
        })
    }
}
