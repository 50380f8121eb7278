//! CTL, bounds and the global properties, on the reachable markings.
//!
//! Each set that is returned here is pinned, until the next property begins.

use dashu_int::UBig;

use super::forest::{EMPTY, Outcome, Set};
use super::layers::Layers;
use super::space::Space;
use crate::logic::{Formula, Node, Paths, Sum};

impl Space {
    /// Lets go of every set but the reachable one.
    pub(super) fn tidy(&mut self) -> Outcome<()> {
        self.forest.abandon_drafts();
        self.forest.pinned = vec![self.reachable];
        self.forest.collect_if_due()
    }

    pub(super) fn layers(&self, set: Set) -> Outcome<Layers<'_>> {
        Layers::new(&self.forest, set, self.top())
    }

    /// Whether the formula holds in the initial marking.
    pub(super) fn holds(&mut self, formula: &Formula) -> Outcome<bool> {
        match formula.node() {
            Node::Not(inner) => Ok(!self.holds(inner)?),
            Node::And(parts) | Node::Or(parts) => {
                let deciding = matches!(formula.node(), Node::Or(_));
                for part in predicates_first(parts) {
                    if self.holds(part)? == deciding {
                        return Ok(deciding);
                    }
                }
                Ok(!deciding)
            }
            Node::Finally(Paths::Some, goal) => {
                Ok(self.examples(goal, true, self.reachable)? != EMPTY)
            }
            Node::Globally(Paths::All, condition) => {
                Ok(self.examples(condition, false, self.reachable)? == EMPTY)
            }
            _ => {
                let initial = self.singleton(self.net.clone().initial_marking())?;
                Ok(self.select(formula, true, initial)? != EMPTY)
            }
        }
    }

    /// Some of the markings of `within` in which the formula has `value`, if it has any.
    pub(super) fn examples(&mut self, formula: &Formula, value: bool, within: Set) -> Outcome {
        match (formula.node(), value) {
            (Node::Not(inner), _) => self.examples(inner, !value, within),
            (Node::Or(parts), true) | (Node::And(parts), false) => {
                for part in predicates_first(parts) {
                    let found = self.examples(part, value, within)?;
                    if found != EMPTY {
                        return Ok(found);
                    }
                }
                Ok(EMPTY)
            }
            _ => self.select(formula, value, within),
        }
    }

    /// The markings of the pinned set `within` in which the formula has `value`.
    pub(super) fn select(&mut self, formula: &Formula, value: bool, within: Set) -> Outcome {
        if within == EMPTY {
            return Ok(EMPTY);
        }
        self.forest.collect_if_due()?;
        let pins = self.forest.pinned.len();
        let (set, set_value) = match formula.node() {
            Node::Constant(constant) => (within, *constant),
            Node::AtMost(sum, bound) => (self.compare(within, sum, *bound, value)?, value),
            Node::Enabled(transitions) => {
                (self.disabled(within, transitions.iter().copied())?, false)
            }
            Node::Deadlock => (self.disabled(within, self.net.clone().transitions())?, true),
            Node::Not(inner) => (self.select(inner, !value, within)?, value),
            Node::And(parts) | Node::Or(parts) => {
                let all = matches!(formula.node(), Node::And(_));
                (
                    predicates_first(parts)
                        .try_fold(within, |rest, part| self.select(part, all, rest))?,
                    all,
                )
            }
            _ => self.temporal(formula, within)?,
        };
        let selected = if set_value == value {
            self.forest.intersection(within, set)?
        } else {
            self.forest.difference(within, set)?
        };
        self.forest.pinned.truncate(pins);
        Ok(self.forest.pin(selected))
    }

    /// A set that is exact inside `within`, and the value that the formula has on it.
    fn temporal(&mut self, formula: &Formula, within: Set) -> Outcome<(Set, bool)> {
        let all = self.reachable;
        Ok(match formula.node() {
            Node::Next(paths, inner) => {
                let value = *paths == Paths::Some;
                let (target, any_move) = (self.select(inner, value, all)?, self.any_move()?);
                (self.before(within, target, any_move)?, value)
            }
            Node::Finally(Paths::Some, inner) | Node::Globally(Paths::All, inner) => {
                let value = matches!(formula.node(), Node::Finally(..));
                let target = self.select(inner, value, all)?;
                (self.until(all, target)?, value)
            }
            Node::Globally(Paths::Some, inner) | Node::Finally(Paths::All, inner) => {
                let value = matches!(formula.node(), Node::Globally(..));
                let allowed = self.select(inner, value, all)?;
                (self.forever(allowed, within)?, value)
            }
            Node::Until(Paths::Some, through, goal) => {
                let goal = self.select(goal, true, all)?;
                let through =
                    self.select(through, true, if goal == EMPTY { EMPTY } else { all })?;
                (self.until(through, goal)?, true)
            }
            Node::Until(Paths::All, through, goal) => {
                let waiting = self.select(goal, false, all)?;
                let broken = self.select(through, false, waiting)?;
                let failing = self.until(waiting, broken)?;
                let rest = self.forest.difference(waiting, failing)?;
                let stuck = self.forever(rest, within)?;
                (self.forest.union(failing, stuck)?, false)
            }
            _ => unreachable!("only valid formulas are checked"),
        })
    }

    /// The markings from which some path stays in `allowed` for ever or up to a deadlock. The
    /// result is exact only inside `within`.
    fn forever(&mut self, mut allowed: Set, within: Set) -> Outcome {
        if allowed == self.reachable {
            return Ok(allowed);
        }
        let (dead, any_move) = (
            self.disabled(allowed, self.net.clone().transitions())?,
            self.any_move()?,
        );
        self.forest.pin(dead);
        let pins = self.forest.pinned.len();
        while self.forest.intersection(allowed, within)? != EMPTY {
            self.forest.pinned.truncate(pins);
            self.forest.pin(allowed);
            let moving = self.before(allowed, allowed, any_move)?;
            let kept = self.forest.union(moving, dead)?;
            if std::mem::replace(&mut allowed, kept) == kept {
                return Ok(kept);
            }
        }
        Ok(EMPTY)
    }

    /// The greatest value of the sum, and a marking that has it.
    pub(super) fn most(&self, sum: &Sum) -> Outcome<(i128, Vec<u64>)> {
        let weights = self.weights(sum);
        let (most, marking) = self
            .layers(self.reachable)?
            .best(|level, tokens| weights[level as usize] * i128::from(tokens))?;
        Ok((most, self.by_place(&marking)))
    }

    pub(super) fn by_place(&self, by_level: &[u32]) -> Vec<u64> {
        self.levels
            .iter()
            .map(|&level| by_level[level as usize - 1].into())
            .collect()
    }

    /// By transition, the number of markings in `layers` that enable it.
    pub(super) fn enablings(&self, layers: &Layers<'_>, sizes: &[UBig]) -> Outcome<Vec<UBig>> {
        layers.passing(
            &Vec::from_iter(
                self.net
                    .transitions()
                    .map(|transition| self.guards(transition)),
            ),
            sizes,
        )
    }

    pub(super) fn enables_all(&self, set: Set) -> Outcome<bool> {
        let layers = self.layers(set)?;
        Ok(!self
            .enablings(&layers, &layers.sizes()?)?
            .contains(&UBig::ZERO))
    }

    /// Whether `marking` can be reached from every reachable one.
    pub(super) fn is_home(&mut self, marking: &[u64]) -> Outcome<bool> {
        let target = self.singleton(marking)?;
        Ok(self.until(self.reachable, target)? == self.reachable)
    }

    pub(super) fn is_live(&mut self) -> Outcome<bool> {
        if self.net.transition_count() == 0 {
            return Ok(true);
        }
        // A long walk usually ends among the markings that a net keeps returning to.
        let late = self.walk()?;
        let future = self.reach(&late)?;
        if !self.enables_all(future)?
            || self.disabled(self.reachable, self.net.clone().transitions())? != EMPTY
        {
            return Ok(false);
        }
        if self.is_home(&late)? {
            return Ok(true);
        }
        for transition in self.net.clone().transitions() {
            self.tidy()?;
            if !self.holds(&Formula::enabled([transition]).ef().ag())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn walk(&self) -> Outcome<Vec<u64>> {
        let (mut random, mut marking) = (
            fastrand::Rng::with_seed(1),
            self.net.initial_marking().to_vec(),
        );
        for _ in 0..(256 * self.net.transition_count()).min(1 << 20) {
            self.forest.meter.tick()?;
            let transition = crate::TransitionId::new(random.usize(..self.net.transition_count()));
            if self.net.is_enabled(transition, &marking)
                && self.net.fire(transition, &mut marking).is_err()
            {
                break;
            }
        }
        Ok(marking)
    }
}

fn predicates_first(parts: &[Formula]) -> impl Iterator<Item = &Formula> {
    let temporal = parts.iter().filter(|part| part.is_temporal());
    parts
        .iter()
        .filter(|part| !part.is_temporal())
        .chain(temporal)
}
