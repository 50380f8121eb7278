//! What the skeleton proves: that no reachable marking satisfies a predicate, and upper bounds.
//!
//! It can do all that the coloured net can, and more. So it is only ever believed when it says
//! that something is out of reach.

use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::{Inquiry, Open, bound, predicates};
use crate::TransitionId;
use crate::base::Stop;
use crate::logic::{Formula, Node, Property, Question, Reason, Technique, Verdict};
use crate::net::Net;
use crate::net::colour::Fidelity;
use crate::portfolio::Checker;

pub(super) struct Skeleton {
    checker: Checker,
    /// Whether a marking of the coloured net may satisfy a predicate, where that has been asked.
    may_hold: HashMap<Formula, bool>,
    /// The positions of the bounds that have been answered.
    bounded: HashSet<usize>,
    is_spent: bool,
}

impl Skeleton {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            checker: Checker::new(net),
            may_hold: HashMap::default(),
            bounded: HashSet::default(),
            is_spent: false,
        }
    }

    /// Whether more time cannot help.
    pub(super) fn is_spent(&self) -> bool {
        self.is_spent
    }

    fn constant_value(&self, predicate: &Formula) -> Option<Formula> {
        let is_never = |predicate: &Formula| self.may_hold.get(predicate) == Some(&false);
        let value = is_never(predicate)
            .then_some(false)
            .or_else(|| is_never(&!predicate.clone()).then_some(true));
        value.map(Formula::constant)
    }
}

/// A predicate that the skeleton's marking satisfies whenever `predicate` has `value` in the
/// coloured one.
fn blurred(predicate: &Formula, value: bool, fidelity: &Fidelity) -> Formula {
    let disabled = |transitions: &mut dyn Iterator<Item = TransitionId>| {
        !Formula::enabled(transitions.filter(|transition| fidelity.enables[transition.index()]))
    };
    predicate.descend(|| match (predicate.node(), value) {
        (Node::Not(inner), _) => blurred(inner, !value, fidelity),
        (Node::And(parts), true) | (Node::Or(parts), false) => {
            Formula::all(parts.iter().map(|part| blurred(part, value, fidelity)))
        }
        (Node::And(parts) | Node::Or(parts), _) => {
            Formula::any(parts.iter().map(|part| blurred(part, value, fidelity)))
        }
        (Node::AtMost(sum, _), _)
            if !sum
                .terms()
                .iter()
                .all(|(place, _)| fidelity.counts[place.index()]) =>
        {
            Formula::constant(true)
        }
        (Node::Enabled(transitions), false) => disabled(&mut transitions.iter().copied()),
        (Node::Deadlock, true) => disabled(&mut (0..fidelity.enables.len()).map(TransitionId::new)),
        (_, true) => predicate.clone(),
        (_, false) => !predicate.clone(),
    })
}

impl Inquiry<'_> {
    /// The predicates that would settle or simplify the property if they never held.
    fn doubts(&self, open: &Open) -> Vec<Formula> {
        if let Some(search) = open.property.as_reachability(&self.checker.net) {
            return vec![search.goal];
        }
        let both = |predicate: Formula| [!predicate.clone(), predicate];
        open.formula()
            .into_iter()
            .flat_map(predicates)
            .flat_map(both)
            .collect()
    }

    pub(super) fn ask_skeleton(&mut self, time: Duration) {
        let (_, fidelity) = self.checker.net.as_folded().expect("the net is folded");
        let mut seen = HashSet::default();
        let mut doubts: Vec<_> = self
            .open
            .iter()
            .flat_map(|open| self.doubts(open))
            .collect();
        doubts.retain(|doubt| {
            !self.skeleton.may_hold.contains_key(doubt) && seen.insert(doubt.clone())
        });
        let is_counted = |open: &&Open| {
            matches!(open.property.question(), Question::Bound(sum) if sum.terms().iter().all(|(place, _)| fidelity.counts[place.index()]))
                && !self.skeleton.bounded.contains(&open.position)
        };
        let (bounds, mut questions): (Vec<_>, Vec<_>) = self
            .open
            .iter()
            .filter(is_counted)
            .map(|open| (open.position, open.property.clone()))
            .unzip();
        questions.extend(
            doubts
                .iter()
                .map(|doubt| Property::reachable(blurred(doubt, true, fidelity))),
        );

        let answers = self
            .skeleton
            .checker
            .check(&questions, &self.meter.remaining().time_limit(time));
        self.skeleton.is_spent = answers
            .iter()
            .all(|answer| *answer.verdict() != Verdict::Unknown(Reason::Stopped(Stop::Time)));
        let runs = answers
            .iter()
            .filter_map(|answer| Some(answer.witness()?.steps().to_vec()));
        self.hints.extend(runs.filter(|steps| !steps.is_empty()));

        for (&position, answer) in bounds
            .iter()
            .zip(&answers)
            .filter(|(_, answer)| answer.is_decided())
        {
            self.skeleton.bounded.insert(position);
            let open = self
                .open
                .iter_mut()
                .find(|open| open.position == position)
                .expect("the bound is open");
            open.at_most = answer
                .value()
                .and_then(|value| i128::try_from(&value.0).ok());
            if let (Question::Bound(sum), Some(most)) = (open.property.question(), open.at_most)
                && sum.value(self.checker.net.initial_marking()) == most
            {
                self.settle(position, bound(most, Technique::SKELETON), Ok(None));
            }
        }
        for (doubt, answer) in doubts.into_iter().zip(&answers[bounds.len()..]) {
            self.skeleton.may_hold.extend(
                answer
                    .verdict()
                    .to_bool()
                    .map(|is_reached| (doubt, is_reached)),
            );
        }
        for open in &mut self.open {
            let mut simpler = |part: &Formula| {
                (!part.is_temporal()).then(|| {
                    self.skeleton
                        .constant_value(part)
                        .unwrap_or_else(|| part.clone())
                })
            };
            if let Some(formula) = open
                .formula()
                .map(|formula| formula.substitute(&mut simpler))
            {
                open.replace_formula(formula);
            }
        }
        self.settle_constants(Technique::SKELETON);
    }
}
