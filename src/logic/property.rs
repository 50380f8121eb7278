//! Questions about a net, and those that need no engine.

use super::{Answer, Formula, Ltl, Node, Paths, Reason, Sum, Technique};
use crate::net::{Aspect, Net, Trace};
use crate::{PlaceId, Result, TransitionId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    Holds(Formula),
    Ltl(Ltl),
    Bound(Sum),
    Live,
    QuasiLive,
    OneSafe,
    StablePlace,
    Reversible,
    /// A property that could not be read, and why.
    Faulty(String),
}

/// A named question about a net.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Property {
    name: String,
    question: Question,
}

impl Property {
    pub(crate) fn new(name: impl Into<String>, question: Question) -> Self {
        Self {
            name: name.into(),
            question,
        }
    }

    /// Does `formula` hold in the initial marking?
    pub fn holds(formula: Formula) -> Self {
        Self::new("formula", Question::Holds(formula))
    }

    /// Does every fair run satisfy `formula`? The net says which transitions are fair.
    pub fn ltl(formula: Ltl) -> Self {
        Self::new("ltl", Question::Ltl(formula))
    }

    /// Can a marking that satisfies `goal` be reached?
    pub fn reachable(goal: Formula) -> Self {
        Self::holds(goal.ef()).named("reachable")
    }

    /// Does every reachable marking satisfy `condition`?
    pub fn invariant(condition: Formula) -> Self {
        Self::holds(condition.ag()).named("invariant")
    }

    /// Can a marking that enables nothing be reached?
    pub fn deadlock() -> Self {
        Self::reachable(Formula::deadlock()).named("deadlock")
    }

    /// What is the most tokens that `places` ever hold together? See [`Answer::value`].
    pub fn bound(places: impl IntoIterator<Item = PlaceId>) -> Self {
        Self::new("bound", Question::Bound(Sum::of(places)))
    }

    /// Can every transition fire again, from every reachable marking?
    pub fn live() -> Self {
        Self::new("live", Question::Live)
    }

    /// Can every transition fire at least once?
    pub fn quasi_live() -> Self {
        Self::new("quasi-live", Question::QuasiLive)
    }

    /// Does no place ever hold more than one token?
    pub fn one_safe() -> Self {
        Self::new("one-safe", Question::OneSafe)
    }

    /// Is there a place whose tokens never change?
    pub fn stable_place() -> Self {
        Self::new("stable-place", Question::StablePlace)
    }

    /// Can the initial marking be reached again, from every reachable marking?
    pub fn reversible() -> Self {
        Self::new("reversible", Question::Reversible)
    }

    /// The same question under another name.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// The name by which results refer to the property.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn question(&self) -> &Question {
        &self.question
    }

    /// The answer to a property that is malformed, or not about this net.
    pub(crate) fn fault(&self, net: &Net) -> Option<Answer> {
        let valid = match &self.question {
            Question::Faulty(fault) => return Some(Answer::unknown(Reason::Faulty(fault.clone()))),
            Question::Holds(formula) => formula.validate(net),
            Question::Ltl(formula) => formula.validate(net),
            Question::Bound(sum) => sum.validate(net),
            _ => Ok(()),
        };
        valid
            .err()
            .map(|fault| Answer::unknown(Reason::Faulty(fault.to_string())))
    }

    /// The answer that needs no engine, which every engine asks for first: the property is faulty,
    /// the net has an aspect that engines ignore, or the formula speaks of one marking only.
    pub(crate) fn screen(&self, net: &Net) -> Option<Answer> {
        self.screen_heeding(net, &[])
    }

    /// [`Self::screen`] for engines that heed some aspects.
    pub(crate) fn screen_heeding(&self, net: &Net, heeded: &[Aspect]) -> Option<Answer> {
        if let Some(refusal) = self.fault(net) {
            return Some(refusal);
        }
        let ignored = net
            .aspects()
            .into_iter()
            .filter(|aspect| !heeded.contains(aspect));
        let aspects: Vec<String> = ignored.map(|aspect| aspect.to_string()).collect();
        if !aspects.is_empty() {
            return Some(Answer::unknown(Reason::Unsupported(format!(
                "the net has {}; ignoring that can change the verdict, so it has to be asked for",
                aspects.join(" and ")
            ))));
        }
        match &self.question {
            Question::Holds(formula) if !formula.is_temporal() => Some(Answer::decided(
                formula.holds(net, &net.initial_state()),
                Technique::INITIAL_MARKING,
            )),
            _ => None,
        }
    }

    /// Whether it is a CTL formula that asks more than whether some marking is reachable.
    pub(crate) fn is_branching(&self, net: &Net) -> bool {
        matches!(self.question, Question::Holds(_)) && self.as_reachability(net).is_none()
    }

    pub(crate) fn as_ltl(&self) -> Option<&Ltl> {
        match &self.question {
            Question::Ltl(formula) => Some(formula),
            _ => None,
        }
    }

    /// The property as a search for one marking, if it is one.
    pub(crate) fn as_reachability(&self, net: &Net) -> Option<Reachability> {
        match &self.question {
            Question::Holds(formula) => Reachability::of(formula),
            Question::OneSafe => Some(Reachability {
                goal: Formula::any(net.places().map(|place| Sum::of([place]).at_least(2))),
                verdict_if_found: false,
            }),
            _ => None,
        }
    }
}

/// A property that is decided by whether a marking that satisfies a predicate is reachable.
#[derive(Clone, Debug)]
pub(crate) struct Reachability {
    pub(crate) goal: Formula,
    pub(crate) verdict_if_found: bool,
}

impl Reachability {
    fn of(formula: &Formula) -> Option<Self> {
        match formula.node() {
            Node::Finally(Paths::Some, goal) if !goal.is_temporal() => Some(Self {
                goal: goal.clone(),
                verdict_if_found: true,
            }),
            Node::Globally(Paths::All, condition) if !condition.is_temporal() => Some(Self {
                goal: !condition.clone(),
                verdict_if_found: false,
            }),
            Node::Not(inner) => Self::of(inner).map(|search| Self {
                verdict_if_found: !search.verdict_if_found,
                ..search
            }),
            _ => None,
        }
    }

    /// The answer when `steps` are claimed to reach the goal. They are replayed first.
    pub(crate) fn found(
        &self,
        net: &Net,
        steps: Vec<TransitionId>,
        technique: Technique,
    ) -> Result<Answer> {
        let witness: Trace = net.witness(steps, |marking| self.goal.holds(net, marking))?;
        Ok(Answer::decided(self.verdict_if_found, technique).with_witness(witness))
    }

    /// The answer when no reachable marking satisfies the goal.
    pub(crate) fn absent(&self, technique: Technique) -> Answer {
        Answer::decided(!self.verdict_if_found, technique)
    }
}
