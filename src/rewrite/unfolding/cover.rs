//! Deciding which matches are coverable.
//!
//! An unfolding asks thousands of small questions about a net that keeps changing. Nearly all are
//! settled by undoing the firings that made the youngest places, among places that may be marked
//! together. The backward engine decides the rest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::concurrency::Concurrency;
use super::{Transition, Unfolding};
use crate::base::{Meter, Stop};
use crate::engines::backward::Backward;
use crate::logic::{Formula, Property, Reason, Sum, Verdict};
use crate::net::Lists;
use crate::rewrite::matching::Company;
use crate::{Error, PlaceId, Result};

/// The effort that a target gets before it goes to the backward engine, relative to its first.
const SECOND_EFFORT: usize = 64;
/// Undoing firings can double a multiset each time, so a dive has an end.
const DEEPEST_DIVE: usize = 1_000;

/// Tokens, each as its place, the youngest place first.
pub(in crate::rewrite) type Multiset = SmallVec<[u32; 8]>;

pub(in crate::rewrite) fn multiset(places: &[u32]) -> Multiset {
    let mut tokens = Multiset::from_slice(places);
    tokens.sort_unstable_by_key(|&place| Reverse(place));
    tokens
}

fn is_within(tokens: &[u32], marking: &[u64]) -> bool {
    let enough = |same: &[u32]| marking[same[0] as usize] >= same.len() as u64;
    tokens.chunk_by(|a, b| a == b).all(enough)
}

/// Inclusion of multisets.
pub(in crate::rewrite) fn includes(tokens: &[u32], part: &[u32]) -> bool {
    let mut tokens = tokens.iter();
    part.iter()
        .all(|place| tokens.find(|&token| token <= place) == Some(place))
}

/// A multiset that is enough to cover the target, by firing `transition` and then on from `parent`.
struct Goal {
    tokens: Multiset,
    parent: usize,
    transition: u32,
}

impl Goal {
    fn target(tokens: &Multiset) -> Self {
        Self {
            tokens: tokens.clone(),
            parent: 0,
            transition: 0,
        }
    }
}

pub(in crate::rewrite) struct Cover<'a> {
    unfolding: &'a Unfolding,
    meter: &'a Meter,
    pub(in crate::rewrite) concurrency: Concurrency,
    producers: Lists<u32>,
    /// The last firing of a run that covers the multiset, or `None` if there is no such run.
    known: HashMap<Multiset, Option<u32>>,
}

impl<'a> Cover<'a> {
    pub(in crate::rewrite) fn new(
        unfolding: &'a Unfolding,
        meter: &'a Meter,
    ) -> Result<Self, Stop> {
        let outputs = unfolding
            .transitions
            .iter()
            .zip(0..)
            .flat_map(|(transition, index)| {
                transition
                    .outputs
                    .iter()
                    .map(move |&place| (place as usize, index))
            });
        Ok(Self {
            unfolding,
            meter,
            concurrency: Concurrency::new(unfolding, meter)?,
            producers: Lists::grouped(unfolding.tokens.len(), outputs),
            known: HashMap::default(),
        })
    }

    /// The positions of at most `most` coverable targets: none only if none is coverable.
    pub(in crate::rewrite) fn some_of(
        &mut self,
        targets: &[Multiset],
        effort: usize,
        most: usize,
    ) -> Result<Vec<usize>> {
        let mut open: Vec<usize> = (0..targets.len()).collect();
        let mut covered = Vec::new();
        for effort in [effort, effort * SECOND_EFFORT] {
            for position in std::mem::take(&mut open) {
                match self.search(&targets[position], effort)? {
                    Some(true) => covered.push(position),
                    Some(false) => {}
                    None => open.push(position),
                }
                if covered.len() == most {
                    break;
                }
            }
            if !covered.is_empty() || open.is_empty() {
                return Ok(covered);
            }
        }
        self.ask_backward_engine(targets, &open)
    }

    /// For a target that was found coverable, what must be covered 0, 1, 2, … firings before it.
    pub(in crate::rewrite) fn milestones(&self, target: &Multiset) -> Vec<Multiset> {
        let before = |tokens: &Multiset| {
            let last = self.known.get(tokens).copied().flatten()?;
            Some(self.undo(tokens, last))
        };
        std::iter::successors(Some(target.clone()), before).collect()
    }

    /// For a target that was found coverable, the transitions of a run that covers it.
    pub(in crate::rewrite) fn run_to(&self, target: &Multiset) -> Vec<u32> {
        let last = |tokens: &Multiset| self.known.get(tokens).copied().flatten();
        let milestones = self.milestones(target);
        milestones.iter().rev().filter_map(last).collect()
    }

    fn is_initial(&self, tokens: &[u32]) -> bool {
        is_within(tokens, &self.unfolding.tokens)
    }

    /// The least multiset in which `transition` can fire and then cover `tokens`.
    fn undo(&self, tokens: &[u32], transition: u32) -> Multiset {
        let transition = &self.unfolding.transitions[transition as usize];
        let mut before = Multiset::from_slice(tokens);
        for output in &transition.outputs {
            if let Some(position) = before.iter().position(|place| place == output) {
                before.remove(position);
            }
        }
        for &input in &transition.occurrence.inputs {
            before.insert(before.partition_point(|&place| place > input), input);
        }
        before
    }

    /// What is known of a multiset without a search.
    fn lookup(&self, tokens: &Multiset) -> Option<bool> {
        self.known
            .get(tokens)
            .map(Option::is_some)
            .or_else(|| self.is_initial(tokens).then_some(true))
    }

    /// The goals one firing before `tokens`, as far as their places may be marked together.
    fn steps_back(&self, tokens: &[u32], parent: usize) -> impl Iterator<Item = Goal> {
        let places = tokens.chunk_by(|a, b| a == b).map(|same| same[0]);
        let producers = places.flat_map(|place| &self.producers[place as usize]);
        producers.filter_map(move |&transition| {
            let Transition {
                occurrence,
                outputs,
            } = &self.unfolding.transitions[transition as usize];
            let mut bystanders = tokens.iter().filter(|place| !outputs.contains(place));
            bystanders
                .all(|&place| self.concurrency.admits(&occurrence.inputs, place))
                .then(|| Goal {
                    tokens: self.undo(tokens, transition),
                    parent,
                    transition,
                })
        })
    }

    /// Goes back to older and older places without a second try, which mostly finds a run.
    fn dive(&mut self, target: &Multiset) -> Result<bool, Stop> {
        let mut goals = vec![Goal::target(target)];
        loop {
            let last = goals.len() - 1;
            let tokens = &goals[last].tokens;
            self.meter.spend(4 * tokens.len())?;
            if self.lookup(tokens) == Some(true) {
                return self.remember_run(&goals, last).map(|()| true);
            }
            let older = self
                .steps_back(tokens, last)
                .find(|goal| goal.tokens < *tokens);
            match older {
                Some(goal) if last < DEEPEST_DIVE => goals.push(goal),
                _ => return Ok(false),
            }
        }
    }

    /// Whether the target is coverable, unless that takes more than `effort` steps to tell.
    pub(in crate::rewrite) fn search(
        &mut self,
        target: &Multiset,
        effort: usize,
    ) -> Result<Option<bool>, Stop> {
        if self.dive(target)? {
            return Ok(Some(true));
        }
        let mut goals = vec![Goal::target(target)];
        let mut seen = HashSet::from_iter([target.clone()]);
        let mut queue = BinaryHeap::from([Reverse((target.clone(), 0))]);
        for _ in 0..effort {
            let Some(Reverse((tokens, index))) = queue.pop() else {
                for goal in goals {
                    self.remember(goal.tokens, None)?;
                }
                return Ok(Some(false));
            };
            match self.lookup(&tokens) {
                Some(false) => continue,
                Some(true) => return self.remember_run(&goals, index).map(|()| Some(true)),
                None => self.meter.tick()?,
            }
            for goal in self.steps_back(&tokens, index) {
                self.meter.spend(4 + tokens.len())?;
                if !is_detour(&goals, index, &goal.tokens) && seen.insert(goal.tokens.clone()) {
                    queue.push(Reverse((goal.tokens.clone(), goals.len())));
                    goals.push(goal);
                }
            }
        }
        Ok(None)
    }

    fn remember_run(&mut self, goals: &[Goal], mut index: usize) -> Result<(), Stop> {
        while index != 0 {
            let Goal {
                parent, transition, ..
            } = goals[index];
            self.remember(goals[parent].tokens.clone(), Some(transition))?;
            index = parent;
        }
        Ok(())
    }

    fn remember(&mut self, tokens: Multiset, last: Option<u32>) -> Result<(), Stop> {
        if !self.known.contains_key(&tokens) && !self.is_initial(&tokens) {
            self.meter
                .charge(2 * size_of::<(Multiset, Option<u32>)>())?;
            self.known.try_reserve(1).map_err(|_| Stop::Memory)?;
            self.known.insert(tokens, last);
        }
        Ok(())
    }

    /// Those `open` targets that one run covers, if any run covers one.
    fn ask_backward_engine(&mut self, targets: &[Multiset], open: &[usize]) -> Result<Vec<usize>> {
        let at_least =
            |same: &[u32]| Sum::of([PlaceId::new(same[0] as usize)]).at_least(same.len() as i64);
        let covers = |&position: &usize| {
            Formula::all(targets[position].chunk_by(|a, b| a == b).map(at_least))
        };
        let property = Property::reachable(Formula::any(open.iter().map(covers)));
        let net = self.unfolding.net()?;
        let answer = Backward::new(&net)
            .check(&[property], &self.meter.remaining())
            .remove(0);
        let steps = match (answer.verdict(), answer.witness()) {
            (Verdict::False, _) => return Ok(Vec::new()),
            (Verdict::True, Some(trace)) => trace.steps(),
            (Verdict::Unknown(Reason::Stopped(stop)), _) => return Err((*stop).into()),
            (verdict, _) => {
                return Err(Error::internal(format!(
                    "the backward engine gave {verdict:?}"
                )));
            }
        };
        let marking = net.replay(steps)?;
        let mut covered = open.to_vec();
        covered.retain(|&position| is_within(&targets[position], &marking));
        for &position in &covered {
            let mut goals = vec![Goal::target(&targets[position])];
            for (parent, step) in steps.iter().rev().enumerate() {
                let transition = step.index() as u32;
                let tokens = self.undo(&goals[parent].tokens, transition);
                goals.push(Goal {
                    tokens,
                    parent,
                    transition,
                });
            }
            self.remember_run(&goals, steps.len())?;
        }
        Ok(covered)
    }
}

/// Whether `tokens` asks for no less than a goal on the way from `index` to the target.
fn is_detour(goals: &[Goal], index: usize, tokens: &[u32]) -> bool {
    let mut way = std::iter::successors(Some(index), |&at| (at != 0).then(|| goals[at].parent));
    way.any(|at| includes(tokens, &goals[at].tokens))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Budget;

    #[test]
    fn the_backward_engine_settles_what_is_left_to_it() {
        let system = "initial Idle() Idle(); Start Idle() -> Busy(); End Busy() -> Idle()";
        let meter = Meter::new(&Budget::new());
        let start = Unfolding::start(&system.parse().unwrap(), 0).unwrap();
        let unfolding = start.complete(1, 99, &meter).unwrap();
        // Places 2 and 3 are the two `Busy` edges that the initial ones turn into.
        let targets = [multiset(&[0, 2]), multiset(&[2, 3])];
        let mut cover = Cover::new(&unfolding, &meter).unwrap();
        assert_eq!(cover.ask_backward_engine(&targets, &[0]).unwrap().len(), 0);
        assert_eq!(cover.ask_backward_engine(&targets, &[0, 1]).unwrap(), [1]);
        let milestones = cover.milestones(&targets[1]);
        assert_eq!(milestones.len(), 3);
        assert_eq!(milestones[2], multiset(&[0, 1]));
    }
}
