//! CTL in a single marking.
//!
//! The outermost operators often have a short path for a witness, or few markings to rule out. A
//! search finds that without their fixpoints, and asks the diagrams only about inner operators.

use std::rc::Rc;

use foldhash::HashMap;

use super::check::predicates_first;
use super::forest::{EMPTY, Outcome};
use super::space::Space;
use crate::logic::{Formula, Node, Paths};

/// The most work for the searches of one try: some tens of milliseconds.
const MOST_WORK: u64 = 1 << 22;

/// What a marking means for a path that would decide an operator.
#[derive(PartialEq, Eq)]
enum Stage {
    Arrived,
    Blocked,
    Passable,
}

/// The value that an operator has if there is such a path, and whether an endless one will do.
fn sought(formula: &Formula) -> (bool, bool) {
    match formula.node() {
        Node::Finally(Paths::Some, _) | Node::Until(Paths::Some, ..) => (true, false),
        Node::Globally(Paths::All, _) => (false, false),
        Node::Globally(Paths::Some, _) => (true, true),
        _ => (false, true),
    }
}

impl Space {
    /// Whether the formula holds in the initial marking.
    pub(super) fn holds_at_first(&mut self, formula: &Formula) -> Outcome<bool> {
        let end = self.forest.work + MOST_WORK.min(self.forest.allowance() / 8);
        self.holds_at(formula, self.net.clone().initial_marking(), end)
    }

    /// Searches until the forest's work reaches `end`. The marking is reachable.
    fn holds_at(&mut self, formula: &Formula, marking: &[u64], end: u64) -> Outcome<bool> {
        if !formula.is_temporal() {
            self.forest.spend(formula.size())?;
            return Ok(formula.holds(&self.net, marking));
        }
        if let Some(&(set, value)) = self.findings.known.get(formula) {
            self.forest.spend(1 + marking.len() / 4)?;
            return Ok(self.contains(set, marking) == value);
        }
        let may_search = self.forest.work < end;
        match formula.node() {
            Node::Not(inner) => return Ok(!self.holds_at(inner, marking, end)?),
            Node::And(parts) | Node::Or(parts) => {
                let deciding = matches!(formula.node(), Node::Or(_));
                for part in predicates_first(parts) {
                    if self.holds_at(part, marking, end)? == deciding {
                        return Ok(deciding);
                    }
                }
                return Ok(!deciding);
            }
            Node::Finally(Paths::Some, goal) | Node::Globally(Paths::All, goal)
                if end > 0 && marking == self.net.initial_marking() =>
            {
                let value = sought(formula).0;
                return Ok((self.examples(goal, value, self.reachable)? != EMPTY) == value);
            }
            Node::Next(paths, inner) if may_search => {
                let (net, deciding) = (self.net.clone(), *paths == Paths::Some);
                self.forest.spend(net.transition_count())?;
                for transition in net.enabled(marking) {
                    let next = self.after(transition, marking)?;
                    if self.holds_at(inner, &next, end)? == deciding {
                        return Ok(deciding);
                    }
                }
                return Ok(!deciding);
            }
            Node::Next(..) => {}
            _ => {
                let found = match self.stage(formula, marking)? {
                    Stage::Passable if may_search => self.search(formula, marking, end)?,
                    Stage::Passable => None,
                    stage => Some(stage == Stage::Arrived),
                };
                if let Some(found) = found {
                    return Ok(found == sought(formula).0);
                }
            }
        }
        // Elsewhere than at the start, more markings are likely to ask.
        let within = match end > 0 && marking == self.net.initial_marking() {
            true => self.singleton(marking)?,
            false => self.reachable,
        };
        let holding = self.select(formula, true, within)?;
        Ok(self.contains(holding, marking))
    }

    fn after(&mut self, transition: crate::TransitionId, marking: &[u64]) -> Outcome<Rc<[u64]>> {
        self.forest.spend(8 + marking.len() / 2)?;
        let mut next = marking.to_vec();
        for effect in self.net.effects(transition) {
            next[effect.place.index()] = effect.apply(marking[effect.place.index()]);
        }
        Ok(next.into())
    }

    fn stage(&mut self, formula: &Formula, marking: &[u64]) -> Outcome<Stage> {
        let mut holds = |operand: &Formula| self.holds_at(operand, marking, 0);
        Ok(match formula.node() {
            Node::Finally(Paths::Some, goal) if holds(goal)? => Stage::Arrived,
            Node::Finally(Paths::All, goal) if holds(goal)? => Stage::Blocked,
            Node::Globally(Paths::Some, inner) if !holds(inner)? => Stage::Blocked,
            Node::Globally(Paths::All, inner) if !holds(inner)? => Stage::Arrived,
            Node::Until(Paths::Some, _, goal) if holds(goal)? => Stage::Arrived,
            Node::Until(Paths::Some, through, _) if !holds(through)? => Stage::Blocked,
            Node::Until(Paths::All, _, goal) if holds(goal)? => Stage::Blocked,
            Node::Until(Paths::All, through, _) if !holds(through)? => Stage::Arrived,
            _ => Stage::Passable,
        })
    }

    /// Whether there is a deciding path from a passable marking, if a depth-first search can tell.
    fn search(&mut self, formula: &Formula, start: &[u64], mut end: u64) -> Outcome<Option<bool>> {
        let (net, start, may_be_endless) = (self.net.clone(), Rc::from(start), sought(formula).1);
        let mut is_on_path: HashMap<Rc<[u64]>, bool> = HashMap::default();
        is_on_path.insert(Rc::clone(&start), true);
        let mut path = vec![(start, net.transitions(), true)];
        let scratch = self.forest.meter.scoped();
        while let Some((marking, untried, is_dead)) = path.last_mut() {
            let count = untried.len();
            let enabled = untried.find(|&transition| net.allows(transition, marking));
            self.forest.spend((count - untried.len()) / 2)?;
            let Some(transition) = enabled else {
                if *is_dead && may_be_endless {
                    return Ok(Some(true));
                }
                is_on_path.insert(Rc::clone(marking), false);
                path.pop();
                continue;
            };
            *is_dead = false;
            let next = self.after(transition, marking)?;
            if self.forest.work > end || scratch.charge(96 + size_of_val(&*next)).is_err() {
                return Ok(None);
            }
            match is_on_path.get(&next) {
                Some(true) if may_be_endless => return Ok(Some(true)),
                Some(_) => continue,
                None => {}
            }
            let (work, known) = (self.forest.work, self.findings.known.len());
            let stage = self.stage(formula, &next)?;
            if self.findings.known.len() > known {
                // The fixpoints of inner operators are needed either way.
                end += self.forest.work - work;
            }
            is_on_path.insert(Rc::clone(&next), stage == Stage::Passable);
            match stage {
                Stage::Arrived => return Ok(Some(true)),
                Stage::Blocked => {}
                Stage::Passable => path.push((next, net.transitions(), true)),
            }
        }
        Ok(Some(false))
    }
}
