//! The expressions of GreatSPN and of PIPE, which differ only in how they call functions.

mod numbers;
mod parser;

pub(super) use numbers::{Division, Names, constant, count, number};
pub(super) use parser::{Parser, parse, parse_multiset};

use crate::Fraction;
use crate::base::expr::Operator;
use crate::base::stack::deeper;

/// A number, a condition, a colour, a set of colours or a multiset, as written.
pub(super) enum Term<'a> {
    /// With whether it is written as an integer.
    Number(Fraction, bool),
    Name(&'a str),
    /// `#p`
    Tokens(&'a str),
    Negate(Box<Self>),
    Not(Box<Self>),
    /// Operators of one precedence, none of them a comparison.
    Chain(Box<Self>, Vec<(Operator, Self)>),
    Compare(Operator, Box<[Self; 2]>),
    /// A function, or `in` with its two sides.
    Call(&'a str, Vec<Self>),
    /// `x++`, with the steps.
    Turned(Box<Self>, i64),
    /// `@Class[1]`, a component of the tuple that a filter looks at.
    Filtered(Option<&'a str>, usize),
    Tuple(Box<Tuple<'a>>),
}

/// `count [condition] <parts> [filter]`
pub(super) struct Tuple<'a> {
    pub(super) count: Option<Term<'a>>,
    pub(super) condition: Option<Term<'a>>,
    pub(super) parts: Vec<Term<'a>>,
    pub(super) filter: Option<Term<'a>>,
}

impl<'a> Term<'a> {
    /// Calls `visit` on the term and on all that are inside it.
    pub(super) fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        let mut walk = |inner: &Self| deeper(|| inner.walk(visit));
        match self {
            Self::Number(..) | Self::Name(_) | Self::Tokens(_) | Self::Filtered(..) => {}
            Self::Negate(inner) | Self::Not(inner) | Self::Turned(inner, _) => walk(inner),
            Self::Chain(first, rest) => {
                walk(first);
                rest.iter().for_each(|link| walk(&link.1));
            }
            Self::Compare(_, sides) => sides.iter().for_each(walk),
            Self::Call(_, arguments) => arguments.iter().for_each(walk),
            Self::Tuple(tuple) => {
                let optional = [&tuple.count, &tuple.condition, &tuple.filter];
                (optional.into_iter().flatten().chain(&tuple.parts)).for_each(walk);
            }
        }
    }

    /// The names in it, other than those after `#`.
    pub(super) fn names(&self) -> Vec<&'a str> {
        let mut names = Vec::new();
        self.walk(&mut |term| {
            if let Self::Name(name) = term {
                names.push(*name);
            }
        });
        names
    }

    pub(super) fn counts_tokens(&self) -> bool {
        let mut found = false;
        self.walk(&mut |term| found |= matches!(term, Self::Tokens(_)));
        found
    }

    /// Adds to `parts` conditions that all hold exactly if this one does.
    pub(super) fn add_conjuncts<'t>(&'t self, parts: &mut Vec<&'t Self>) {
        match self {
            Self::Chain(first, rest) if rest[0].0 == Operator::And => {
                first.add_conjuncts(parts);
                rest.iter().for_each(|link| link.1.add_conjuncts(parts));
            }
            _ => parts.push(self),
        }
    }
}
