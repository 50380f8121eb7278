//! The values of queries, and their types.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use dashu_base::BitTest;
use dashu_ratio::RBig;

use super::Set;
use crate::graph::{Graph, StateId};
use crate::{Error, Fraction, PlaceId, Result, TransitionId};

/// What an expression evaluates to. Values of one type are ordered, numbers by their size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// `true` or `false`.
    Truth(bool),
    /// A whole number that fits.
    Integer(i64),
    /// Any other finite number.
    Fraction(Arc<Fraction>),
    /// ω, the tokens of a place that grows without bound. It is greater than every number.
    Omega,
    /// A state of the graph.
    State(StateId),
    /// An edge, by its position: see [`Graph::edge`].
    Edge(usize),
    /// A place of the net.
    Place(PlaceId),
    /// A transition of the net.
    Transition(TransitionId),
    /// Values of one type.
    Set(Set),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    Truth,
    Number,
    State,
    Edge,
    Place,
    Transition,
    Set,
}

impl Type {
    pub(super) const ALL: [Self; 7] = [
        Self::Truth,
        Self::Number,
        Self::State,
        Self::Edge,
        Self::Place,
        Self::Transition,
        Self::Set,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Truth => "truth value",
            Self::Number => "number",
            Self::State => "state",
            Self::Edge => "edge",
            Self::Place => "place",
            Self::Transition => "transition",
            Self::Set => "set",
        }
    }

    #[cold]
    pub(super) fn mismatch(self, found: Self) -> Error {
        Error::invalid(format!("expected {self}, found {found}"))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let article = if *self == Self::Edge { "an" } else { "a" };
        write!(f, "{article} {}", self.name())
    }
}

/// Declares methods that give what is inside a value, or a type error.
macro_rules! accessors {
    ($($method:ident: $variant:ident -> $inside:ty),*) => {$(
        #[inline]
        pub(super) fn $method(&self) -> Result<$inside> {
            match self {
                Self::$variant(inside) => Ok(inside.clone()),
                other => Err(Type::$variant.mismatch(other.type_of())),
            }
        }
    )*};
}

impl Value {
    /// Keeps every operation on numbers short, as none of them can be interrupted.
    const MAX_BITS: usize = 1 << 16;

    accessors!(
        truth: Truth -> bool,
        state: State -> StateId,
        edge: Edge -> usize,
        transition: Transition -> TransitionId,
        set: Set -> Set
    );

    pub(super) fn type_of(&self) -> Type {
        match self {
            Self::Truth(_) => Type::Truth,
            Self::Integer(_) | Self::Fraction(_) | Self::Omega => Type::Number,
            Self::State(_) => Type::State,
            Self::Edge(_) => Type::Edge,
            Self::Place(_) => Type::Place,
            Self::Transition(_) => Type::Transition,
            Self::Set(_) => Type::Set,
        }
    }

    /// The type in a word or two, such as `number` or `state`.
    pub fn type_name(&self) -> &'static str {
        self.type_of().name()
    }

    pub(super) fn number(number: RBig) -> Result<Self> {
        if let (true, Ok(whole)) = (number.is_int(), i64::try_from(number.numerator())) {
            return Ok(Self::Integer(whole));
        }
        if number.numerator().bit_len() + number.denominator().bit_len() > Self::MAX_BITS {
            let message = format!("the number has more than {} bits", Self::MAX_BITS);
            return Err(Error::overflow(message));
        }
        Ok(Self::Fraction(Arc::new(Fraction(number))))
    }

    pub(super) fn count(count: usize) -> Self {
        Self::Integer(count as i64)
    }

    /// An entry of a marking, which fits unless it is ω.
    pub(super) fn tokens(tokens: u64) -> Self {
        i64::try_from(tokens).map_or(Self::Omega, Self::Integer)
    }

    pub(super) fn finite(&self) -> Option<RBig> {
        match self {
            Self::Integer(whole) => Some((*whole).into()),
            Self::Fraction(fraction) => Some(fraction.0.clone()),
            _ => None,
        }
    }

    /// The value itself, if it is a number.
    pub(super) fn numeric(&self) -> Result<&Self> {
        match self.type_of() {
            Type::Number => Ok(self),
            other => Err(Type::Number.mismatch(other)),
        }
    }

    pub(super) fn integer(&self) -> Result<i64> {
        match (self, self.type_of()) {
            (Self::Integer(whole), _) => Ok(*whole),
            (_, Type::Number) => Err(Error::invalid("expected a whole number of at most 63 bits")),
            (_, other) => Err(Type::Number.mismatch(other)),
        }
    }

    /// The value as text, with the names that it has in `graph`: `true`, `5/2`, `{#0, #3}`.
    pub fn display<'a>(&'a self, graph: &'a Graph) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| self.write(f, graph))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, graph: &Graph) -> fmt::Result {
        match self {
            Self::Truth(truth) => write!(f, "{truth}"),
            Self::Integer(whole) => write!(f, "{whole}"),
            Self::Fraction(fraction) => write!(f, "{fraction}"),
            Self::Omega => f.write_str("ω"),
            Self::State(state) => write!(f, "#{}", state.index()),
            Self::Edge(edge) => {
                let edge = graph.edge(*edge);
                let label = match edge.transition {
                    Some(transition) => graph.net().transition_name(transition).to_owned(),
                    None => format!("({} ms)", graph.delay(edge).unwrap_or_default()),
                };
                write!(
                    f,
                    "#{} -{label}-> #{}",
                    edge.source.index(),
                    edge.target.index()
                )
            }
            Self::Place(place) => f.write_str(graph.net().place_name(*place)),
            Self::Transition(transition) => f.write_str(graph.net().transition_name(*transition)),
            Self::Set(set) => {
                f.write_str("{")?;
                for (position, element) in set.iter().enumerate() {
                    f.write_str(if position > 0 { ", " } else { "" })?;
                    element.write(f, graph)?;
                }
                f.write_str("}")
            }
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            (Self::State(a), Self::State(b)) => a.cmp(b),
            (Self::Truth(a), Self::Truth(b)) => a.cmp(b),
            (Self::Edge(a), Self::Edge(b)) => a.cmp(b),
            (Self::Place(a), Self::Place(b)) => a.cmp(b),
            (Self::Transition(a), Self::Transition(b)) => a.cmp(b),
            (Self::Set(a), Self::Set(b)) => a.iter().cmp(b.iter()),
            _ => {
                let key = |value: &Self| {
                    (
                        value.type_of(),
                        matches!(value, Self::Omega),
                        value.finite(),
                    )
                };
                key(self).cmp(&key(other))
            }
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}
