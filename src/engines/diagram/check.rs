//! CTL and bounds, on the reachable markings.
//!
//! Each set that is returned here is pinned, until the next property begins.

use foldhash::HashMap;

use super::forest::{EMPTY, Outcome, Set};
use super::layers::Layers;
use super::predicate::Weights;
use super::space::Space;
use crate::logic::{Formula, Node, Paths, Sum};

/// With more formulas than this on record, the record is begun afresh.
const MOST_KNOWN: usize = 1024;

/// What has been worked out for earlier questions, or earlier tries. The forest keeps these sets.
#[derive(Default)]
pub(super) struct Findings {
    /// For each formula, a value and all the markings in which it has that.
    pub(super) known: HashMap<Formula, (Set, bool)>,
    dead: Option<Set>,
    /// Markings that can each be reached from every reachable one.
    pub(super) home: Option<Set>,
    pub(super) has_sought_home: bool,
}

impl Space {
    /// Lets go of every set but the reachable one and the findings.
    pub(super) fn tidy(&mut self) -> Outcome<()> {
        if self.findings.known.len() > MOST_KNOWN {
            self.forget_formulas();
        }
        self.forest.abandon_drafts();
        self.forest.pinned = vec![self.reachable];
        self.forest.collect_if_due()
    }

    pub(super) fn forget_formulas(&mut self) {
        self.findings.known.clear();
        let Findings { dead, home, .. } = self.findings;
        self.forest.kept = dead.into_iter().chain(home).collect();
    }

    pub(super) fn layers(&self, set: Set) -> Outcome<Layers<'_>> {
        Layers::new(&self.forest, set, self.top())
    }

    /// The reachable markings that enable nothing.
    pub(super) fn dead(&mut self) -> Outcome {
        if let Some(dead) = self.findings.dead {
            return Ok(dead);
        }
        let dead = self.disabled(self.reachable, self.net.clone().transitions())?;
        self.forest.kept.push(dead);
        Ok(*self.findings.dead.insert(dead))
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
            // These have the value where their goal has it, and nowhere if that has it nowhere.
            (Node::Finally(_, goal) | Node::Until(_, _, goal), true)
            | (Node::Globally(_, goal), false)
                if within == self.reachable =>
            {
                self.examples(goal, value, within)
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
        let known = self.findings.known.get(formula).copied();
        let (set, set_value) = match known {
            Some(known) => known,
            None => self.evaluate(formula, value, within)?,
        };
        if known.is_none() && within == self.reachable {
            self.remember(formula, set, set_value);
        }
        let selected = if set_value == value {
            self.forest.intersection(within, set)?
        } else {
            self.forest.difference(within, set)?
        };
        self.forest.pinned.truncate(pins);
        Ok(self.forest.pin(selected))
    }

    fn remember(&mut self, formula: &Formula, set: Set, value: bool) {
        if self.findings.known.len() <= MOST_KNOWN {
            self.forest.kept.push(set);
            self.findings.known.insert(formula.clone(), (set, value));
        }
    }

    /// A set that is exact inside `within`, and the value that the formula has on it. That is the
    /// `wanted` one if it makes no difference.
    fn evaluate(&mut self, formula: &Formula, wanted: bool, within: Set) -> Outcome<(Set, bool)> {
        Ok(match formula.node() {
            Node::Constant(constant) => (within, *constant),
            Node::AtMost(sum, bound) => (self.compare(within, sum, *bound, wanted)?, wanted),
            Node::Enabled(transitions) => {
                (self.disabled(within, transitions.iter().copied())?, false)
            }
            Node::Deadlock => (self.dead()?, true),
            Node::Not(inner) => (self.select(inner, !wanted, within)?, wanted),
            Node::And(parts) | Node::Or(parts) => {
                let all = matches!(formula.node(), Node::And(_));
                (
                    predicates_first(parts)
                        .try_fold(within, |rest, part| self.select(part, all, rest))?,
                    all,
                )
            }
            _ => match self.at_once(formula, within)? {
                Some(decided) => decided,
                None => self.temporal(formula, within)?,
            },
        })
    }

    /// Like [`Self::evaluate`], if no marking of `within` has to look at its successors.
    fn at_once(&mut self, formula: &Formula, within: Set) -> Outcome<Option<(Set, bool)>> {
        let (through, goal, value) = match formula.node() {
            Node::Finally(_, goal) => (None, goal, true),
            Node::Globally(_, goal) => (None, goal, false),
            Node::Until(_, through, goal) => (Some(through), goal, true),
            _ => return Ok(None),
        };
        if within == self.reachable || goal.is_temporal() {
            return Ok(None);
        }
        let mut open = self.select(goal, !value, within)?;
        let elsewhere = (open, !value);
        if let Some(through) = through.filter(|through| !through.is_temporal()) {
            open = self.select(through, true, open)?;
        }
        Ok((open == EMPTY).then_some(elsewhere))
    }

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
                let reaching = self.until(all, target)?;
                self.remember(formula, reaching, value);
                (reaching, value)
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
                let reaching = self.until(through, goal)?;
                self.remember(formula, reaching, true);
                (reaching, true)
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
        let (dead, any_move) = (self.dead()?, self.any_move()?);
        let dead = self.forest.intersection(dead, allowed)?;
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
        let (weights, layers) = (
            Weights::new(&self.layout, sum, 1),
            self.layers(self.reachable)?,
        );
        let (most, values) = layers.best(|level, value| weights.at(level, value))?;
        Ok((most, self.layout.decode(&values)))
    }

    /// By place, the fewest and the most tokens that it holds.
    pub(super) fn ranges(&self) -> Outcome<Vec<(u32, u32)>> {
        let (layers, layout) = (self.layers(self.reachable)?, &self.layout);
        let mut ranges = vec![(0, 0); self.net.place_count()];
        for level in 1..=self.top() {
            let values = layers.values(level)?;
            for (place, most) in values
                .iter()
                .filter_map(|&value| layout.marked(level, value))
            {
                let ends = [values[0], values[values.len() - 1]];
                let [first, last] = ends.map(|value| layout.tokens(place, value));
                ranges[place.index()] = (first.min(last), most);
            }
        }
        Ok(ranges)
    }
}

pub(super) fn predicates_first(parts: &[Formula]) -> impl Iterator<Item = &Formula> {
    let temporal = parts.iter().filter(|part| part.is_temporal());
    parts
        .iter()
        .filter(|part| !part.is_temporal())
        .chain(temporal)
}
