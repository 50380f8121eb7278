//! What decided a property.

use std::fmt;

/// The method that decided a property. It prints as a few words, and the main ones can be matched
/// against its constants. Later versions add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Technique(pub(crate) &'static str);

impl Technique {
    /// The formula speaks of the initial marking only.
    pub const INITIAL_MARKING: Self = Self("initial marking");
    /// The shape of the net.
    pub const STRUCTURE: Self = Self("structure");
    /// Listing the markings one by one.
    pub const EXPLICIT_SEARCH: Self = Self("explicit search");
    /// A kept graph of the markings.
    pub const STATE_GRAPH: Self = Self("state graph");
    /// The coverability graph of an unbounded net.
    pub const COVERABILITY_GRAPH: Self = Self("coverability graph");
    /// A run that makes a place grow without bound.
    pub const UNBOUNDEDNESS: Self = Self("unboundedness");
    /// A decision diagram of the reachable markings.
    pub const DECISION_DIAGRAMS: Self = Self("decision diagrams");
    /// A search that skips orders of firing that cannot matter.
    pub const STUBBORN_SETS: Self = Self("stubborn sets");
    /// CTL on the fly.
    pub const LOCAL_SEARCH: Self = Self("local search");
    /// Every run at all satisfies the LTL formula.
    pub const TAUTOLOGY: Self = Self("tautology");
    /// LTL on the fly.
    pub const CYCLE_SEARCH: Self = Self("cycle search");
    /// Random runs.
    pub const RANDOM_WALKS: Self = Self("random walks");
    /// Linear constraints that every reachable marking meets.
    pub const STATE_EQUATION: Self = Self("state equation");
    /// Clauses that hold at the start, that every firing keeps, and that rule the goal out.
    pub const INDUCTION: Self = Self("induction");
    /// Short runs that lead from every reachable marking back to one and the same.
    pub(crate) const HOME_MARKING: Self = Self("home marking");
    /// A search from the goal towards the initial marking.
    pub const BACKWARD_REACHABILITY: Self = Self("backward reachability");
    /// A SAT question on a complete prefix.
    pub const UNFOLDING: Self = Self("unfolding");
    /// A SAT question on a complete merged process.
    pub const MERGED_PROCESS: Self = Self("merged process");
    /// Several questions of reachability, each decided by any engine.
    pub(crate) const PARTS: Self = Self("searches for its parts");
    /// Proofs that parts of a temporal formula never change their value.
    pub(crate) const LEMMAS: Self = Self("lemmas");
    /// A coloured net with its colours forgotten, which can do all that the net can.
    pub const SKELETON: Self = Self("skeleton");
    /// Random runs of a coloured net that is not unfolded.
    pub(crate) const COLOURED_WALKS: Self = Self("coloured walks");

    /// The few words.
    pub fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
