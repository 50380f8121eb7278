//! Boolean expressions with nondeterministic choice, over any kind of variable.

use std::fmt::{self, Display, Formatter};

use super::declarations::Name;
use crate::base::stack::{Deep, deeper, try_deeper};
use crate::counters::tokens::Tokens;
use crate::{Error, Result};

/// Bounds the recursion of everything that walks an expression or a statement.
pub(super) const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Condition<V> {
    Constant(bool),
    /// `*`: either value, chosen anew at each occurrence.
    Choice,
    Variable(V),
    Not(Box<Self>),
    /// `||` if the flag is true, else `&&`: the value that one part is enough for.
    Join(bool, Deep<Vec<Self>>),
    Same(Deep<Box<[Self; 2]>>),
}

pub(super) fn too_deep(tokens: &Tokens) -> Error {
    tokens.blame_next(Error::too_large(format!(
        "the text is nested more than {MAX_DEPTH} deep"
    )))
}

impl Condition<Name> {
    pub(super) fn parse(tokens: &mut Tokens, keywords: &[&str]) -> Result<Self> {
        Self::joined(tokens, keywords, true, 0)
    }

    fn joined(tokens: &mut Tokens, keywords: &[&str], any: bool, depth: usize) -> Result<Self> {
        let mut parts = Vec::new();
        while parts.is_empty() || tokens.eat(if any { "||" } else { "&&" }) {
            parts.push(if any {
                Self::joined(tokens, keywords, false, depth)
            } else {
                Self::comparison(tokens, keywords, depth)
            }?);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            Self::Join(any, parts.into())
        })
    }

    fn comparison(tokens: &mut Tokens, keywords: &[&str], depth: usize) -> Result<Self> {
        let left = Self::operand(tokens, keywords, depth)?;
        let equal = tokens.eat("==");
        if !equal && !tokens.eat("!=") {
            return Ok(left);
        }
        Ok(Self::Same(Box::new([left, Self::operand(tokens, keywords, depth)?]).into()).is(equal))
    }

    fn operand(tokens: &mut Tokens, keywords: &[&str], depth: usize) -> Result<Self> {
        if depth > MAX_DEPTH {
            Err(too_deep(tokens))
        } else if tokens.eat("!") {
            Ok(try_deeper(|| Self::operand(tokens, keywords, depth + 1))?.is(false))
        } else if tokens.eat("(") {
            let inner = try_deeper(|| Self::joined(tokens, keywords, true, depth + 1))?;
            tokens.expect(")").map(|()| inner)
        } else if tokens.eat("*") {
            Ok(Self::Choice)
        } else if let Ok(value) = tokens.token.text.parse() {
            tokens.advance();
            Ok(Self::Constant(value))
        } else if tokens.at_name(keywords) {
            Name::parse(tokens, keywords).map(Self::Variable)
        } else {
            Err(tokens.expected("a Boolean expression"))
        }
    }
}

impl<V> Condition<V> {
    /// The condition that this one has `value`.
    pub(super) fn is(self, value: bool) -> Self {
        match self {
            _ if value => self,
            Self::Constant(value) => Self::Constant(!value),
            Self::Choice => self,
            Self::Not(inner) => *inner,
            _ => Self::Not(Box::new(self)),
        }
    }

    pub(super) fn join(any: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(value) if value == any => return part,
                Self::Constant(_) => {}
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 => Self::Constant(!any),
            1 => kept.remove(0),
            _ => Self::Join(any, kept.into()),
        }
    }

    /// Replaces each variable, and folds the constants.
    pub(super) fn map<W>(&self, replace: &impl Fn(&V) -> Condition<W>) -> Condition<W> {
        match self {
            Self::Constant(value) => Condition::Constant(*value),
            Self::Choice => Condition::Choice,
            Self::Variable(variable) => replace(variable),
            Self::Not(inner) => inner.map(replace).is(false),
            Self::Join(any, parts) => {
                Condition::join(*any, parts.iter().map(|part| deeper(|| part.map(replace))))
            }
            Self::Same(pair) => match pair.each_ref().map(|side| deeper(|| side.map(replace))) {
                [Condition::Constant(value), other] | [other, Condition::Constant(value)] => {
                    other.is(value)
                }
                pair => Condition::Same(Box::new(pair).into()),
            },
        }
    }

    /// [`Self::map`] by a lookup that can fail.
    pub(super) fn resolve<W>(&self, find: impl Fn(&V) -> Result<W>) -> Result<Condition<W>> {
        let fault = |leaf: &Self| find(leaf.as_variable()?).err();
        match self.find(&fault) {
            Some(error) => Err(error),
            None => Ok(self.map(&|name| find(name).map_or(Condition::Choice, Condition::Variable))),
        }
    }

    pub(super) fn as_variable(&self) -> Option<&V> {
        match self {
            Self::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The first thing that `look` finds in a variable, a constant or a choice.
    pub(super) fn find<T>(&self, look: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        match self {
            Self::Not(inner) => inner.find(look),
            Self::Join(_, parts) => parts.iter().find_map(|part| deeper(|| part.find(look))),
            Self::Same(pair) => pair.iter().find_map(|part| deeper(|| part.find(look))),
            leaf => look(leaf),
        }
    }

    pub(super) fn has_choice(&self) -> bool {
        self.find(&|leaf| matches!(leaf, Self::Choice).then_some(()))
            .is_some()
    }

    /// Whether some choices give the condition `value`, when the variables are as `state` says.
    pub(super) fn can_be(&self, value: bool, state: &impl Fn(&V) -> bool) -> bool {
        // Choices are independent, so what folding leaves of them can take either value.
        self.map(&|variable| Condition::<()>::Constant(state(variable)))
            != Condition::Constant(!value)
    }

    fn operand_text(&self) -> impl Display
    where
        V: Display,
    {
        let compound = matches!(self, Self::Join(..) | Self::Same(_));
        fmt::from_fn(move |f| {
            if compound {
                deeper(|| write!(f, "({self})"))
            } else {
                self.fmt(f)
            }
        })
    }
}

impl<V: Display> Display for Condition<V> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => value.fmt(f),
            Self::Choice => f.write_str("*"),
            Self::Variable(variable) => variable.fmt(f),
            Self::Not(inner) => write!(f, "!{}", inner.operand_text()),
            Self::Join(any, parts) => {
                let parts: Vec<String> = parts
                    .iter()
                    .map(|part| part.operand_text().to_string())
                    .collect();
                f.write_str(&parts.join(if *any { " || " } else { " && " }))
            }
            Self::Same(pair) => write!(
                f,
                "{} == {}",
                pair[0].operand_text(),
                pair[1].operand_text()
            ),
        }
    }
}
