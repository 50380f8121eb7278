//! Predicates that lie above or below a formula, and formulas on markings whose tokens are confined.

use super::{Formula, Node, Paths, Sum};
use crate::net::{Effect, Net};
use crate::{PlaceId, TransitionId};

/// The most operators in a predicate that says what one step can bring about.
const MOST_OPERATORS: usize = 600;
/// The most transitions that such a predicate lists as changing nothing.
const MOST_LISTED: usize = 4096;

/// On which side of a formula a predicate lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    /// It holds wherever the formula does.
    Above,
    /// The formula holds wherever it does.
    Below,
}

impl Limit {
    fn other(self) -> Self {
        match self {
            Self::Above => Self::Below,
            Self::Below => Self::Above,
        }
    }

    /// The predicate on this side of every formula.
    fn widest(self) -> Formula {
        Formula::constant(self == Self::Above)
    }
}

/// The fewest and the most tokens of each place.
pub(crate) type Ranges<'a> = &'a dyn Fn(PlaceId) -> (u64, u64);

impl Sum {
    /// What a firing adds to the sum, unless it resets one of the places.
    pub(crate) fn change(&self, effects: &[Effect]) -> Option<i128> {
        let change = |effect: &Effect| {
            let found = self
                .terms()
                .binary_search_by_key(&effect.place, |term| term.0);
            let weight = found.map_or(0, |at| self.terms()[at].1);
            (weight == 0 || !effect.reset).then(|| i128::from(weight) * i128::from(effect.delta()))
        };
        effects.iter().map(change).sum()
    }
}

impl Formula {
    /// The places whose tokens its comparisons and its tests of transitions depend on, sorted.
    pub(crate) fn support(&self, net: &Net) -> Vec<PlaceId> {
        let mut places = Vec::new();
        self.for_each_node(&mut |node| match node {
            Node::AtMost(sum, _) => places.extend(sum.terms().iter().map(|term| term.0)),
            Node::Enabled(transitions) => {
                let effects = transitions.iter().flat_map(|&one| net.effects(one));
                let tested =
                    effects.filter(|effect| effect.at_least > 0 || effect.at_most < u64::MAX);
                places.extend(tested.map(|effect| effect.place));
            }
            _ => {}
        });
        places.sort_unstable();
        places.dedup();
        places
    }

    pub(crate) fn asks_for_deadlock(&self) -> bool {
        let mut asks = false;
        self.for_each_node(&mut |node| asks |= *node == Node::Deadlock);
        asks
    }

    /// Whether it can tell one step from two.
    pub(crate) fn counts_steps(&self) -> bool {
        let mut counts = false;
        self.for_each_node(&mut |node| counts |= matches!(node, Node::Next(..) | Node::Deadlock));
        counts
    }

    /// The formula without the atoms that have one value on all markings within `ranges`.
    pub(crate) fn within(&self, net: &Net, ranges: Ranges) -> Self {
        self.substitute(&mut |part| match part.node() {
            Node::AtMost(sum, bound) => {
                let (mut least, mut most) = (0, 0);
                for &(place, weight) in sum.terms() {
                    let (low, high) = ranges(place);
                    let (low, high) = if weight > 0 { (low, high) } else { (high, low) };
                    least += i128::from(weight) * i128::from(low);
                    most += i128::from(weight) * i128::from(high);
                }
                (most <= *bound || least > *bound).then(|| Self::constant(most <= *bound))
            }
            Node::Enabled(transitions) => {
                let all = |transition: TransitionId, fits: fn(&Effect, (u64, u64)) -> bool| {
                    let mut effects = net.effects(transition).iter();
                    effects.all(|effect| fits(effect, ranges(effect.place)))
                };
                let must = |effect: &Effect, (low, high)| effect.allows(low) && effect.allows(high);
                let may = |effect: &Effect, (low, high): (u64, u64)| {
                    effect.at_least.max(low) <= effect.at_most.min(high)
                };
                if transitions.iter().any(|&one| all(one, must)) {
                    return Some(Self::constant(true));
                }
                Some(Self::some_enabled(
                    transitions.iter().copied().filter(|&one| all(one, may)),
                ))
            }
            _ => None,
        })
    }

    /// The predicate that a CTL formula comes to in dead markings.
    pub(crate) fn in_deadlock(&self) -> Self {
        self.substitute(&mut |part| match part.node() {
            Node::Deadlock | Node::Next(Paths::All, _) => Some(Self::constant(true)),
            Node::Enabled(_) | Node::Next(Paths::Some, _) => Some(Self::constant(false)),
            Node::Finally(_, last) | Node::Globally(_, last) | Node::Until(_, _, last) => {
                Some(last.descend(|| last.in_deadlock()))
            }
            _ => None,
        })
    }

    /// [`Self::enabled`], or `false` if there are no transitions.
    pub(crate) fn some_enabled(transitions: impl IntoIterator<Item = TransitionId>) -> Self {
        let enabled = Self::enabled(transitions);
        match enabled.node() {
            Node::Enabled(none) if none.is_empty() => Self::constant(false),
            _ => enabled,
        }
    }

    /// All of `parts` or any, with constants folded away.
    pub(crate) fn folded(all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<_> = parts.into_iter().collect();
        match all {
            _ if parts.iter().any(|part| part.as_constant() == Some(!all)) => Self::constant(!all),
            true => Self::all(parts),
            false => Self::any(parts),
        }
    }

    /// A predicate on one side of a CTL formula, which looks one step ahead where that is cheap.
    pub(crate) fn predicate_at(&self, limit: Limit, net: &Net) -> Self {
        let knows_deadlocks = false;
        Bounder {
            net,
            knows_deadlocks,
        }
        .checked(self, limit)
    }

    /// [`Self::predicate_at`], which also uses that in a dead marking every operator is decided.
    pub(crate) fn predicate_with_deadlocks_at(&self, limit: Limit, net: &Net) -> Self {
        let knows_deadlocks = true;
        Bounder {
            net,
            knows_deadlocks,
        }
        .checked(self, limit)
    }
}

struct Bounder<'a> {
    net: &'a Net,
    knows_deadlocks: bool,
}

impl Bounder<'_> {
    fn checked(&self, formula: &Formula, limit: Limit) -> Formula {
        let is_affordable = !formula.is_temporal() || formula.size() <= MOST_OPERATORS;
        let predicate = is_affordable.then(|| self.bound(formula, true, limit));
        (predicate.filter(|predicate| *predicate.node() != Node::TooLarge))
            .unwrap_or_else(|| limit.widest())
    }

    /// A predicate on one side of the markings in which `formula` has `value`.
    fn bound(&self, formula: &Formula, value: bool, limit: Limit) -> Formula {
        let alive = || match self.knows_deadlocks {
            true => !Formula::deadlock(),
            false => limit.widest(),
        };
        let (both, either) = (
            |one, other| Formula::folded(true, [one, other]),
            |one, other| Formula::folded(false, [one, other]),
        );
        let until = |paths: Paths, hold: Option<&Formula>, goal: Formula| {
            let onwards = match (limit, paths) {
                (Limit::Above, _) => alive(),
                (Limit::Below, Paths::Some) => {
                    self.moves(&goal).map_or(limit.widest(), |moves| moves.0)
                }
                (Limit::Below, Paths::All) => limit.widest(),
            };
            let hold = hold.map_or(Formula::constant(true), |hold| {
                self.bound(hold, true, limit)
            });
            either(goal, both(hold, onwards))
        };
        formula.descend(|| match (formula.node(), value) {
            _ if !formula.is_temporal() && value => formula.clone(),
            _ if !formula.is_temporal() => !formula.clone(),
            (Node::Not(inner), _) => self.bound(inner, !value, limit),
            (node @ (Node::And(parts) | Node::Or(parts)), _) => Formula::folded(
                matches!(node, Node::And(_)) == value,
                parts.iter().map(|part| self.bound(part, value, limit)),
            ),
            (Node::Next(Paths::Some, inner), true) | (Node::Next(Paths::All, inner), false) => {
                let after = self.bound(inner, value, limit);
                let Some((moves, movers)) = self.moves(&after) else {
                    return limit.widest();
                };
                let stays = match limit {
                    Limit::Below if self.net.transition_count() <= MOST_LISTED => {
                        let all = self.net.transitions();
                        Formula::some_enabled(all.filter(|one| movers.binary_search(one).is_err()))
                    }
                    Limit::Below => limit.widest(),
                    Limit::Above => alive(),
                };
                either(moves, both(after, stays))
            }
            (Node::Finally(paths, goal), true) => {
                until(*paths, None, self.bound(goal, true, limit))
            }
            (Node::Globally(paths, inner), false) => {
                until(paths.other(), None, self.bound(inner, false, limit))
            }
            (Node::Until(paths, hold, goal), true) => {
                until(*paths, Some(hold), self.bound(goal, true, limit))
            }
            (Node::Next(..) | Node::Finally(..) | Node::Globally(..) | Node::Until(..), _) => {
                !self.bound(formula, !value, limit.other())
            }
            _ => limit.widest(),
        })
    }

    /// That a step which changes a place of `predicate` leads to it, and the transitions of such
    /// steps. `None` if that is long, or cannot be said.
    fn moves(&self, predicate: &Formula) -> Option<(Formula, Vec<TransitionId>)> {
        let (net, most) = (self.net, MOST_OPERATORS / (2 + predicate.size()));
        (most > 0 && *predicate.node() != Node::TooLarge && !predicate.asks_for_deadlock())
            .then_some(())?;
        let (support, mut movers) = (predicate.support(net), Vec::new());
        for &place in &support {
            let neighbours = net.neighbours(place);
            (movers.len() + support.len() <= 4 * most && neighbours.len() <= 16 * most)
                .then_some(())?;
            let changes =
                |&&one: &&TransitionId| net.effect(one, place).is_some_and(Effect::changes);
            movers.extend(neighbours.iter().filter(changes));
        }
        movers.sort_unstable();
        movers.dedup();
        (movers.len() <= most).then_some(())?;
        let step = |&mover: &TransitionId| {
            let range = |place| {
                net.effect(mover, place)
                    .map_or((0, u64::MAX), |effect| (effect.at_least, effect.at_most))
            };
            let after = self.after(predicate, mover)?.within(net, &range);
            Some(Formula::folded(true, [Formula::enabled([mover]), after]))
        };
        let moves = Formula::folded(false, movers.iter().map(step).collect::<Option<Vec<_>>>()?);
        (moves.size() <= MOST_OPERATORS).then_some((moves, movers))
    }

    /// Where the transition is enabled: that `predicate` holds after its firing.
    fn after(&self, predicate: &Formula, transition: TransitionId) -> Option<Formula> {
        let (effects, mut is_exact) = (self.net.effects(transition), true);
        let is_affected = |&other: &TransitionId| {
            let mut changes = effects.iter().filter(|effect| effect.changes());
            changes.any(|effect| self.net.effect(other, effect.place).is_some())
        };
        let shifted = predicate.substitute(&mut |part| match part.node() {
            Node::AtMost(sum, bound) => {
                let change = sum.change(effects);
                is_exact &= change.is_some();
                Some(sum.clone().at_most_wide(bound.saturating_sub(change?)))
            }
            Node::Enabled(transitions) => {
                let (affected, others): (Vec<_>, Vec<_>) =
                    transitions.iter().copied().partition(is_affected);
                let after = self.after(&Formula::enabling(self.net, affected), transition);
                is_exact &= after.is_some();
                Some(Formula::folded(
                    false,
                    [Formula::some_enabled(others), after?],
                ))
            }
            _ => None,
        });
        is_exact.then_some(shifted)
    }
}
