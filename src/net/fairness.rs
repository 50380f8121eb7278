//! Which infinite runs count: those that are fair to every transition.

use std::fmt;

use super::nodes::grown_to;
use super::{Net, NetBuilder};
use crate::{Error, Result, TransitionId};

/// What an infinite run owes a transition. It changes LTL verdicts, and no reachable marking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Fairness {
    /// Nothing: a run may ignore the transition for ever.
    #[default]
    None,
    /// The transition fires infinitely often, or is disabled infinitely often.
    Weak,
    /// The transition fires infinitely often, or is from some point on never enabled.
    Strong,
}

impl Fairness {
    pub(crate) const ALL: [Self; 3] = [Self::None, Self::Weak, Self::Strong];

    /// `none`, `weak` or `strong`.
    pub fn name(self) -> &'static str {
        ["none", "weak", "strong"][self as usize]
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|kind| kind.name() == name);
        known.ok_or_else(|| {
            Error::syntax(format!(
                "expected `weak` or `strong` as fairness, but found `{name:.80}`"
            ))
        })
    }
}

impl fmt::Display for Fairness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The list up to its last fair transition, so that equal nets have equal lists.
pub(super) fn trimmed(list: &[Fairness]) -> &[Fairness] {
    let last = list.iter().rposition(|&kind| kind != Fairness::None);
    &list[..last.map_or(0, |last| last + 1)]
}

impl NetBuilder {
    /// Sets what infinite runs owe the transition. The default is [`Fairness::None`].
    pub fn fairness(&mut self, transition: TransitionId, fairness: Fairness) -> &mut Self {
        if self.has_transition(transition) {
            *grown_to(&mut self.fairness, transition.index(), Fairness::None) = fairness;
        }
        self
    }
}

impl Net {
    /// What infinite runs owe the transition.
    pub fn fairness(&self, transition: TransitionId) -> Fairness {
        let given = self.fairness.get(transition.index());
        given.copied().unwrap_or_default()
    }

    /// Whether any transition is weakly or strongly fair.
    pub fn has_fairness(&self) -> bool {
        !self.fairness.is_empty()
    }

    /// The same net, with other fairness for the transitions in `changes`. The arcs are shared,
    /// not copied.
    pub fn with_fairness(
        &self,
        changes: impl IntoIterator<Item = (TransitionId, Fairness)>,
    ) -> Result<Self> {
        let mut list = self.fairness.to_vec();
        for (transition, fairness) in changes {
            self.check_transition(transition)?;
            *grown_to(&mut list, transition.index(), Fairness::None) = fairness;
        }
        Ok(Self {
            fairness: trimmed(&list).into(),
            ..self.clone()
        })
    }
}
