//! What a property asks, for a host that wants to look inside one.

use super::{Formula, Ltl, Property, Question, Sum};

/// What a [`Property`] asks. Each kind is named after the function that makes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PropertyKind<'a> {
    /// Whether this formula holds. Reachability, invariance and deadlock are formulas too.
    Holds(&'a Formula),
    /// Whether every fair run satisfies this formula.
    Ltl(&'a Ltl),
    /// The largest value of this sum.
    Bound(&'a Sum),
    /// [`Property::live`].
    Live,
    /// [`Property::quasi_live`].
    QuasiLive,
    /// [`Property::one_safe`].
    OneSafe,
    /// [`Property::stable_place`].
    StablePlace,
    /// [`Property::reversible`].
    Reversible,
    /// A property of a file that could not be read, and why.
    Faulty(&'a str),
}

impl Property {
    /// What the property asks.
    pub fn kind(&self) -> PropertyKind<'_> {
        match self.question() {
            Question::Holds(formula) => PropertyKind::Holds(formula),
            Question::Ltl(formula) => PropertyKind::Ltl(formula),
            Question::Bound(sum) => PropertyKind::Bound(sum),
            Question::Live => PropertyKind::Live,
            Question::QuasiLive => PropertyKind::QuasiLive,
            Question::OneSafe => PropertyKind::OneSafe,
            Question::StablePlace => PropertyKind::StablePlace,
            Question::Reversible => PropertyKind::Reversible,
            Question::Faulty(why) => PropertyKind::Faulty(why),
        }
    }
}
