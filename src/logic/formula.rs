//! Predicates and CTL formulas, as trees whose parts are shared.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{BitAnd, BitOr, Not};
use std::sync::Arc;

use super::{Modality, Sum};
use crate::base::stack;
use crate::net::Net;
use crate::{Error, PlaceId, Result, TransitionId};

/// Which paths from a marking a temporal operator speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Paths {
    Some,
    All,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Constant(bool),
    AtMost(Sum, i128),
    /// At least one of these transitions, which are sorted, is enabled.
    Enabled(Vec<TransitionId>),
    Deadlock,
    Not(Formula),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Next(Paths, Formula),
    Finally(Paths, Formula),
    Globally(Paths, Formula),
    Until(Paths, Formula, Formula),
    /// This and the next occur only inside an [`Ltl`](super::Ltl), and count as temporal.
    Linear(Modality, Vec<Formula>),
    Fires(Vec<TransitionId>),
    /// Replaces a whole formula that is past the limits. `validate` refuses it.
    TooLarge,
}

impl Node {
    pub(crate) fn children(&self) -> impl Iterator<Item = &Formula> {
        let (list, last): (&[Formula], _) = match self {
            Self::And(parts) | Self::Or(parts) | Self::Linear(_, parts) => (parts, None),
            Self::Not(f) | Self::Next(_, f) | Self::Finally(_, f) | Self::Globally(_, f) => {
                (&[], Some(f))
            }
            Self::Until(_, first, second) => (std::slice::from_ref(first), Some(second)),
            _ => (&[], None),
        };
        list.iter().chain(last)
    }
}

/// A predicate on markings, or a CTL formula. `!`, `&` and `|` combine formulas.
///
/// Engines refuse a formula that is nested more than 256 deep or has over 2²⁴ operators.
#[derive(Clone, Eq)]
#[must_use]
pub struct Formula {
    node: Arc<Node>,
    depth: u32,
    size: u32,
    temporal: bool,
}

impl Formula {
    /// Bounds the recursion of everything that walks a formula, its destructor included.
    pub(crate) const MAX_DEPTH: u32 = 256;
    const MAX_SIZE: u32 = 1 << 24;
    /// So few levels fit on any stack.
    const SHALLOW: u32 = 8;

    pub(crate) fn from_node(mut node: Node) -> Self {
        let mut depth = 1 + node.children().map(|child| child.depth).max().unwrap_or(0);
        let size = node
            .children()
            .fold(1, |size: u32, child| size.saturating_add(child.size));
        let temporal = node.is_quantified()
            || matches!(node, Node::Linear(..) | Node::Fires(_))
            || node.children().any(|child| child.temporal);
        if depth > Self::MAX_DEPTH || size > Self::MAX_SIZE {
            (node, depth) = (Node::TooLarge, Self::MAX_DEPTH + 1);
        }
        Self {
            node: Arc::new(node),
            depth,
            size,
            temporal,
        }
    }

    pub(crate) fn node(&self) -> &Node {
        &self.node
    }

    /// Runs the level of a recursion that handles this formula, with the stack that it needs.
    #[inline]
    pub(crate) fn descend<T>(&self, level: impl FnOnce() -> T) -> T {
        if self.depth <= Self::SHALLOW {
            level()
        } else {
            stack::deeper(level)
        }
    }

    /// The negation of a valid formula. Unlike `!`, it may go one step past the limits.
    pub(crate) fn complement(&self) -> Self {
        match !self.clone() {
            negation if *negation.node() != Node::TooLarge => negation,
            _ => Self {
                node: Arc::new(Node::Not(self.clone())),
                ..*self
            },
        }
    }

    /// The number of operators, as a measure of the work to evaluate it.
    pub(crate) fn size(&self) -> usize {
        self.size as usize
    }

    /// `true` or `false`.
    pub fn constant(value: bool) -> Self {
        Self::from_node(Node::Constant(value))
    }

    /// The place holds a token. For other comparisons see [`Sum`].
    pub fn marked(place: PlaceId) -> Self {
        Sum::of([place]).at_least(1)
    }

    /// At least one of `transitions` is enabled.
    pub fn enabled(transitions: impl IntoIterator<Item = TransitionId>) -> Self {
        let mut transitions: Vec<TransitionId> = transitions.into_iter().collect();
        transitions.sort_unstable();
        transitions.dedup();
        Self::from_node(Node::Enabled(transitions))
    }

    /// No transition is enabled.
    pub fn deadlock() -> Self {
        Self::from_node(Node::Deadlock)
    }

    /// The marking is exactly `marking`.
    pub fn marking(marking: &[u64]) -> Self {
        let exactly = |(place, &tokens): (usize, &u64)| match i64::try_from(tokens) {
            Ok(tokens) => Sum::of([PlaceId::new(place)]).equals(tokens),
            Err(_) => Self::constant(false),
        };
        Self::all(marking.iter().enumerate().map(exactly))
    }

    /// Every one of `parts` holds.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, true)
    }

    /// At least one of `parts` holds.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::join(parts, false)
    }

    /// Flattens nested joins of one kind, so that a long chain is not a deep one.
    fn join(parts: impl IntoIterator<Item = Self>, conjunction: bool) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match (part.node(), conjunction) {
                (Node::And(inner), true) | (Node::Or(inner), false) => {
                    flat.extend_from_slice(inner)
                }
                (&Node::Constant(value), _) if value == conjunction => {}
                _ => flat.push(part),
            }
        }
        match flat.len() {
            0 => Self::constant(conjunction),
            1 => flat.remove(0),
            _ if conjunction => Self::from_node(Node::And(flat)),
            _ => Self::from_node(Node::Or(flat)),
        }
    }

    pub(crate) fn iff(self, other: Self) -> Self {
        (self.clone() & other.clone()) | (!self & !other)
    }

    /// `EX self`: it holds in some successor.
    pub fn ex(self) -> Self {
        Self::from_node(Node::Next(Paths::Some, self))
    }

    /// `AX self`: it holds in every successor.
    pub fn ax(self) -> Self {
        Self::from_node(Node::Next(Paths::All, self))
    }

    /// `EF self`: it holds in some reachable marking.
    pub fn ef(self) -> Self {
        Self::from_node(Node::Finally(Paths::Some, self))
    }

    /// `AF self`: it holds somewhere on every path.
    pub fn af(self) -> Self {
        Self::from_node(Node::Finally(Paths::All, self))
    }

    /// `EG self`: it holds all along some path.
    pub fn eg(self) -> Self {
        Self::from_node(Node::Globally(Paths::Some, self))
    }

    /// `AG self`: it holds in every reachable marking.
    pub fn ag(self) -> Self {
        Self::from_node(Node::Globally(Paths::All, self))
    }

    /// `E [self U goal]`: on some path it holds until `goal` does.
    pub fn eu(self, goal: Self) -> Self {
        Self::from_node(Node::Until(Paths::Some, self, goal))
    }

    /// `A [self U goal]`: on every path it holds until `goal` does.
    pub fn au(self, goal: Self) -> Self {
        Self::from_node(Node::Until(Paths::All, self, goal))
    }

    /// Whether the formula has a temporal operator.
    pub fn is_temporal(&self) -> bool {
        self.temporal
    }

    /// The value in `marking` of a formula that has no temporal operator.
    ///
    /// If the net has variables, their values may follow the tokens, in two's complement. Without
    /// them guards are not asked, and a formula that mentions a variable is an error.
    pub fn evaluate(&self, net: &Net, marking: &[u64]) -> Result<bool> {
        self.validate(net)?;
        if marking.len() != net.place_count() + net.initial_values().len() {
            net.check_length(marking)?;
            let mut needs_values = false;
            self.for_each_node(&mut |node| {
                needs_values |=
                    matches!(node, Node::AtMost(sum, _) if !sum.variable_terms().is_empty());
            });
            if needs_values {
                return Err(Error::invalid(
                    "the formula mentions variables, and has no value in a marking alone",
                ));
            }
        }
        if self.temporal {
            return Err(Error::invalid(
                "a temporal formula has no value in one marking alone",
            ));
        }
        Ok(self.holds(net, marking))
    }

    /// Checks the limits, and that every id belongs to `net`.
    pub(crate) fn validate(&self, net: &Net) -> Result<()> {
        match self.node() {
            Node::TooLarge => Err(Error::too_large(format!(
                "the formula is nested more than {} deep or has more than {} operators",
                Self::MAX_DEPTH,
                Self::MAX_SIZE
            ))),
            Node::AtMost(sum, _) => sum.validate(net),
            Node::Enabled(transitions) | Node::Fires(transitions) => match transitions.last() {
                Some(last) if last.index() >= net.transition_count() => Err(Error::invalid(
                    format!("the net has no transition {}", last.index()),
                )),
                _ => Ok(()),
            },
            node => self.descend(|| node.children().try_for_each(|child| child.validate(net))),
        }
    }
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.descend(|| self.node == other.node)
    }
}

impl Hash for Formula {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.descend(|| self.node.hash(hasher));
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Indented, each level would write through all the levels above it, on one stack.
        self.descend(|| write!(out, "{:?}", self.node))
    }
}

impl Drop for Formula {
    fn drop(&mut self) {
        if self.depth > Self::SHALLOW
            && let Some(node) = Arc::get_mut(&mut self.node)
        {
            stack::deeper(|| *node = Node::TooLarge);
        }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        match self.node() {
            Node::Constant(value) => Self::constant(!value),
            Node::Not(inner) => inner.clone(),
            _ => Self::from_node(Node::Not(self)),
        }
    }
}

impl BitAnd for Formula {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Formula {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}
