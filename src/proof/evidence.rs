//! What a certificate holds. Nothing here is trusted until it is checked, but that each number of
//! a place, a term or a transition is in range, and that a term refers to earlier ones only.

use std::ops::Not;

use crate::base::Lists;
use crate::net::Trace;

/// A sum of numbered things, each with its weight.
pub(crate) type Weights = Vec<(u32, i64)>;

/// What a proof speaks of. The first terms are the places, the next is the empty sum, and those
/// that a proof defines follow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    /// Of tokens, sorted by place.
    Sum(Weights),
    /// 1 where all of these hold, and 0 elsewhere.
    All(Vec<Literal>),
}

/// `side <= bound`, where side `2n` is term `n` and side `2n + 1` is its negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal {
    pub(crate) side: u32,
    pub(crate) bound: i128,
}

impl Literal {
    pub(crate) fn at_most(term: u32, bound: impl Into<i128>) -> Self {
        let (side, bound) = (2 * term, bound.into());
        Self { side, bound }
    }

    pub(crate) fn at_least(term: u32, bound: impl Into<i128>) -> Self {
        !Self::at_most(term, bound.into() - 1)
    }

    pub(crate) fn term(self) -> u32 {
        self.side / 2
    }

    /// 1 for an upper bound on the term, and -1 for a lower one.
    pub(crate) fn sign(self) -> i64 {
        1 - 2 * i64::from(self.side % 2)
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        let (side, bound) = (self.side ^ 1, -1 - self.bound);
        Self { side, bound }
    }
}

/// At least one of these holds. A single literal is an inequality, and a trap is one of those.
pub(crate) type Clause = Vec<Literal>;

/// A clause that follows from what is known. Its denial leads to a contradiction by propagation,
/// or to bounds that contradict each other when they are added up with these weights on terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) clause: Clause,
    pub(crate) weights: Weights,
}

/// Something that holds in every reachable marking, given the lemmas before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Lemma {
    /// Clauses that are inductive together, and steps that draw conclusions from them.
    Clauses(Vec<Clause>, Vec<Step>),
    Congruence {
        term: u32,
        remainder: i64,
        modulus: i64,
    },
}

/// One level of a decision diagram.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Level {
    /// With one place, an edge's value is its tokens. With several, 0 is no token in any, and `n`
    /// is a single token in the `n`th.
    pub(crate) places: Vec<u32>,
    /// Each node's edges by rising value, with the number of a node in the level below. The lowest
    /// level leads to node 0.
    pub(crate) nodes: Lists<(u32, u32)>,
}

/// A set of markings that holds all the reachable ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Invariant {
    Lemmas(Vec<Term>, Vec<Lemma>),
    /// From the lowest level up. The root is the first node of the last.
    Diagram(Vec<Level>),
}

/// An invariant of the net, or of its image under a linear map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Proof {
    /// The places of the image, each a sum of the net's with positive weights.
    pub(crate) fusion: Option<Vec<Weights>>,
    pub(crate) invariant: Invariant,
}

/// What shows some parts of a [`Statement`](super::Statement).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// With, in order, each number of steps after which it shows a part, and that part.
    Run(Trace, Vec<(usize, usize)>),
    /// The proof of this number excludes the part's goal.
    Never { part: usize, proof: usize },
}
