//! Simpler CTL formulas with the same meaning, and with the same value in the initial marking.
//!
//! The rules work on `EX`, `F` and `U` alone: the other operators are negations of these.

use super::{Formula, Node, Paths};
use crate::net::Net;

/// A larger formula is left as it is.
const MOST_OPERATORS: usize = 1 << 12;

impl Paths {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Some => Self::All,
            Self::All => Self::Some,
        }
    }
}

impl Formula {
    /// How hard the formula looks. No rule adds to it.
    pub(crate) fn weight(&self) -> usize {
        let mut weight = 0;
        self.for_each_node(&mut |node| {
            weight += match node {
                Node::Constant(_) | Node::Not(_) | Node::And(_) | Node::Or(_) => 0,
                Node::AtMost(..) | Node::Enabled(_) | Node::Deadlock => 1,
                _ => 2,
            }
        });
        weight
    }

    /// A valid CTL formula with the same value in the initial marking of `net`, and fewer operators.
    pub(crate) fn simplified(&self, net: &Net) -> Self {
        if self.size() > MOST_OPERATORS {
            return self.clone();
        }
        let simpler = rewritten(self);
        match simpler.validate(net) {
            Ok(()) => simpler.at_start(net, &|_| None),
            Err(_) => self.clone(),
        }
    }

    /// The formula without the parts that speak of the initial marking alone, or whose values there
    /// are `known`. It has the same value in that marking.
    pub(crate) fn at_start(&self, net: &Net, known: &dyn Fn(&Self) -> Option<bool>) -> Self {
        let now = |part: &Self| part.descend(|| part.at_start(net, known));
        let is = |part: &Self, value| now(part).as_constant() == Some(value);
        self.substitute(&mut |part| match part.node() {
            _ if !part.is_temporal() => {
                Some(Self::constant(part.holds(net, net.initial_marking())))
            }
            _ if known(part).is_some() => known(part).map(Self::constant),
            Node::Not(_) | Node::And(_) | Node::Or(_) => None,
            Node::Finally(_, goal) if is(goal, true) => Some(Self::constant(true)),
            Node::Globally(_, inner) if is(inner, false) => Some(Self::constant(false)),
            Node::Until(paths, hold, goal) => Some(match (now(hold), now(goal)) {
                (_, reached) if reached.as_constant() == Some(true) => reached,
                (held, reached) if held.as_constant() == Some(false) => reached,
                (held, reached)
                    if reached.as_constant() == Some(false) && is_closed(hold, true) =>
                {
                    Self::folded(true, [held, finally(*paths, goal.clone())])
                }
                _ => part.clone(),
            }),
            // Where the first marking settles nothing, a path that shows the operand starts here.
            Node::Next(Paths::Some, inner) => {
                let waits = match inner.node() {
                    Node::Finally(Paths::Some, goal) => is(goal, false),
                    Node::Until(Paths::Some, hold, goal) => is(hold, true) && is(goal, false),
                    Node::Not(negated) => {
                        matches!(negated.node(), Node::Finally(Paths::All, goal) if is(goal, false))
                            && !net.is_dead(net.initial_marking())
                    }
                    _ => false,
                };
                Some(if waits { inner } else { part }.clone())
            }
            _ => Some(part.clone()),
        })
    }
}

fn rewritten(formula: &Formula) -> Formula {
    let opposite = |part| negated(&rewritten(part));
    formula.descend(|| match formula.node() {
        _ if !formula.is_temporal() => formula.substitute(&mut |_| None),
        Node::Not(inner) => opposite(inner),
        node @ (Node::And(parts) | Node::Or(parts)) => {
            Formula::folded(matches!(node, Node::And(_)), parts.iter().map(rewritten))
        }
        Node::Next(Paths::Some, inner) => next(rewritten(inner)),
        Node::Next(Paths::All, inner) => negated(&next(opposite(inner))),
        Node::Finally(paths, goal) => finally(*paths, rewritten(goal)),
        Node::Globally(paths, inner) => negated(&finally(paths.other(), opposite(inner))),
        Node::Until(paths, hold, goal) => until(*paths, rewritten(hold), rewritten(goal)),
        _ => formula.clone(),
    })
}

/// The negation, moved down to the temporal operators and the predicates.
fn negated(formula: &Formula) -> Formula {
    formula.descend(|| match formula.node() {
        node @ (Node::And(parts) | Node::Or(parts)) if formula.is_temporal() => {
            Formula::folded(matches!(node, Node::Or(_)), parts.iter().map(negated))
        }
        _ => !formula.clone(),
    })
}

/// Whether the formula keeps `value` for ever once it has it.
fn is_closed(formula: &Formula, value: bool) -> bool {
    formula.descend(|| match formula.node() {
        Node::Finally(Paths::Some, _) => !value,
        Node::Deadlock | Node::Globally(Paths::All, _) => value,
        Node::Next(Paths::Some, inner) => !value && is_closed(inner, false),
        Node::Not(inner) => is_closed(inner, !value),
        Node::And(parts) | Node::Or(parts) => parts.iter().all(|part| is_closed(part, value)),
        _ => false,
    })
}

fn disjuncts(formula: Formula) -> Vec<Formula> {
    match formula.node() {
        Node::Or(parts) => parts.clone(),
        _ => vec![formula],
    }
}

fn next(inner: Formula) -> Formula {
    match inner.as_constant() {
        Some(true) => !Formula::deadlock(),
        Some(false) => inner,
        None => inner.ex(),
    }
}

fn finally(paths: Paths, goal: Formula) -> Formula {
    // On the way to the goal, there is no need to be on the way to it.
    let (mut waiting, mut parts) = (disjuncts(goal), Vec::new());
    waiting.reverse();
    while let Some(part) = waiting.pop() {
        match part.node() {
            Node::Finally(own, inner) | Node::Until(own, _, inner)
                if paths == Paths::Some || *own == Paths::All =>
            {
                waiting.extend(disjuncts(inner.clone()).into_iter().rev())
            }
            _ => parts.push(part),
        }
    }
    beside_lasting(parts, |goal| match (goal.node(), paths) {
        (Node::Next(Paths::Some, inner), Paths::Some) => {
            next(goal.descend(|| finally(paths, inner.clone())))
        }
        _ => Formula::from_node(Node::Finally(paths, goal.clone())),
    })
}

fn until(paths: Paths, hold: Formula, goal: Formula) -> Formula {
    match hold.as_constant() {
        Some(false) => goal,
        Some(true) => finally(paths, goal),
        None if hold == !Formula::deadlock() => finally(paths, goal),
        None if hold == Formula::deadlock() || hold == goal => goal,
        None => beside_lasting(disjuncts(goal), |goal| {
            Formula::from_node(Node::Until(paths, hold, goal))
        }),
    }
}

/// Waits for one of `goals`. Those that never come true unless they are so now need no waiting.
fn beside_lasting(goals: Vec<Formula>, wait: impl FnOnce(Formula) -> Formula) -> Formula {
    let (now, later): (Vec<_>, _) = goals.into_iter().partition(|goal| is_closed(goal, false));
    let later = Formula::folded(false, later);
    let later = if later.as_constant().is_some() {
        later
    } else {
        wait(later)
    };
    Formula::folded(false, now.into_iter().chain([later]))
}
