//! CTL on a graph, in time linear in the graph for each operator.
//!
//! A path ends at a deadlock: there `EX` is false, `AX` is true, and `EG` asks for nothing more.

mod explain;
mod predicate;
mod states;

use std::rc::Rc;

use foldhash::HashMap;
use states::States;

use super::{Graph, StateId};
use crate::Result;
use crate::base::{Budget, Meter, Stop};
use crate::logic::{Formula, Node, Paths};

impl Graph {
    /// The states in which `formula` holds, in order.
    ///
    /// This speaks of the graph, whatever its kind: ω is a huge number, and a transition is enabled
    /// where it has an edge. In a partial graph these are the states in which the formula holds
    /// however the graph goes on. For a verdict about the net, see [`Self::check`].
    pub fn satisfying(&self, formula: &Formula, budget: &Budget) -> Result<Vec<StateId>> {
        formula.validate(&self.net)?;
        let meter = Meter::new(budget);
        let mut found = Vec::new();
        for state in Checker::new(self, &meter)
            .states(formula, Bound::Surely)?
            .iter()
        {
            meter.push(&mut found, state)?;
        }
        Ok(found)
    }
}

/// Which of the states that a partial graph leaves undecided count as satisfying a formula.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Bound {
    Surely,
    Possibly,
}

impl Bound {
    fn opposite(self) -> Self {
        match self {
            Self::Surely => Self::Possibly,
            Self::Possibly => Self::Surely,
        }
    }
}

/// Keeps the states of each subformula, for witnesses to follow.
pub(super) struct Checker<'a> {
    graph: &'a Graph,
    meter: &'a Meter,
    known: HashMap<(*const Node, Bound), Rc<States<'a>>>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(graph: &'a Graph, meter: &'a Meter) -> Self {
        Self {
            graph,
            meter,
            known: HashMap::default(),
        }
    }

    /// Whether the formula is sure to have the value `wanted` in `state`.
    pub(super) fn has_value(
        &mut self,
        formula: &'a Formula,
        wanted: bool,
        state: StateId,
    ) -> Result<bool, Stop> {
        formula.descend(|| match formula.node() {
            _ if !formula.is_temporal() => Ok(self.graph.holds_in(formula, state) == wanted),
            Node::Not(inner) => self.has_value(inner, !wanted, state),
            Node::And(parts) | Node::Or(parts) => {
                let one_suffices = matches!(formula.node(), Node::Or(_)) == wanted;
                for part in predicates_first(parts) {
                    if self.has_value(part, wanted, state)? == one_suffices {
                        return Ok(one_suffices);
                    }
                }
                Ok(!one_suffices)
            }
            _ => Ok(self.with_value(formula, wanted)?(state)),
        })
    }

    /// A test for the states in which the formula is sure to have the value `wanted`.
    fn with_value(
        &mut self,
        formula: &'a Formula,
        wanted: bool,
    ) -> Result<impl Fn(StateId) -> bool + use<'a>, Stop> {
        let states = self.states(
            formula,
            if wanted {
                Bound::Surely
            } else {
                Bound::Possibly
            },
        )?;
        Ok(move |state| states.contains(state) == wanted)
    }

    fn states(&mut self, formula: &'a Formula, bound: Bound) -> Result<Rc<States<'a>>, Stop> {
        let exact = self.graph.is_complete() || !formula.is_temporal();
        let key = (
            &raw const *formula.node(),
            if exact { Bound::Surely } else { bound },
        );
        if let Some(states) = self.known.get(&key) {
            return Ok(Rc::clone(states));
        }
        let states = Rc::new(formula.descend(|| self.compute(formula, bound))?);
        self.known.insert(key, Rc::clone(&states));
        Ok(states)
    }

    fn compute(&mut self, formula: &'a Formula, bound: Bound) -> Result<States<'a>, Stop> {
        let (graph, meter) = (self.graph, self.meter);
        let mut copy = |inner| self.states(inner, bound)?.try_clone();
        match formula.node() {
            _ if !formula.is_temporal() => graph.states_where(formula, meter),
            Node::Not(inner) => Ok(self
                .states(inner, bound.opposite())?
                .try_clone()?
                .complement()),
            Node::And(parts) | Node::Or(parts) => {
                let conjunction = matches!(formula.node(), Node::And(_));
                let mut all = copy(&parts[0])?;
                for part in &parts[1..] {
                    let part = self.states(part, bound)?;
                    all.combine(&part, |a, b| if conjunction { a & b } else { a | b });
                }
                Ok(all)
            }
            Node::Next(paths, inner) => {
                let inner = self.states(inner, bound)?;
                self.next(*paths, &inner, bound)
            }
            Node::Finally(paths, goal) => {
                let goal = copy(goal)?;
                self.until(*paths, None, goal, bound)
            }
            Node::Globally(paths, inner) => {
                let dual = if *paths == Paths::All {
                    Paths::Some
                } else {
                    Paths::All
                };
                let escape = copy(inner)?.complement();
                Ok(self
                    .until(dual, None, escape, bound.opposite())?
                    .complement())
            }
            Node::Until(paths, before, goal) => {
                let (goal, before) = (copy(goal)?, self.states(before, bound)?);
                self.until(*paths, Some(&before), goal, bound)
            }
            _ => unreachable!("other nodes are not temporal"),
        }
    }

    fn next(&self, paths: Paths, inner: &States, bound: Bound) -> Result<States<'a>, Stop> {
        let mut found = States::none(self.graph.state_count(), self.meter)?;
        for state in self.graph.states() {
            let targets = self.graph.targets(state);
            self.meter.spend(1 + targets.len() / 4)?;
            let holds = match paths {
                _ if !self.graph.is_expanded(state) => bound == Bound::Possibly,
                Paths::Some => targets.iter().any(|&target| inner.contains(target)),
                Paths::All => targets.iter().all(|&target| inner.contains(target)),
            };
            if holds {
                found.insert(state);
            }
        }
        Ok(found)
    }

    /// Grows `found` by each state of `before` that has one, or all, of its successors in it.
    fn until(
        &self,
        paths: Paths,
        before: Option<&States>,
        mut found: States<'a>,
        bound: Bound,
    ) -> Result<States<'a>, Stop> {
        let (graph, meter) = (self.graph, self.meter);
        let allowed = |state| before.is_none_or(|before| before.contains(state));
        if bound == Bound::Possibly {
            let frontier = graph.states().skip(graph.expanded_count());
            frontier
                .filter(|&state| allowed(state))
                .for_each(|state| found.insert(state));
        }
        let mut undecided = found.try_clone()?.complement();
        if let Some(before) = before {
            undecided.combine(before, |a, b| a & b);
        }
        if !self.sweep(paths, &mut undecided, &mut found)? {
            graph.index_predecessors(meter)?;
            self.propagate(paths, &mut undecided, &mut found)?;
        }
        Ok(found)
    }

    /// Goes over the undecided states a few times, and tells whether that settled them. Most
    /// formulas end here, having read memory in order and needed no index of predecessors.
    fn sweep(
        &self,
        paths: Paths,
        undecided: &mut States,
        found: &mut States,
    ) -> Result<bool, Stop> {
        const SWEEPS_OF_WORK: usize = 3;
        let mut work_left = SWEEPS_OF_WORK * (self.graph.edge_count() + self.graph.state_count());
        for round in 0..64 {
            let (mut work, mut changed) = (0, false);
            undecided.retain(round % 2 == 0, |state| {
                let targets = self.graph.targets(state);
                work += 1 + targets.len();
                let holds = match paths {
                    Paths::Some => targets.iter().any(|&target| found.contains(target)),
                    Paths::All => {
                        !targets.is_empty() && targets.iter().all(|&target| found.contains(target))
                    }
                };
                if holds {
                    found.insert(state);
                    changed = true;
                }
                !holds
            })?;
            match work_left.checked_sub(work) {
                _ if !changed => return Ok(true),
                Some(left) => work_left = left,
                None => break,
            }
        }
        Ok(false)
    }

    /// The linear method: each newly found state tells its predecessors.
    fn propagate(
        &self,
        paths: Paths,
        undecided: &mut States,
        found: &mut States,
    ) -> Result<(), Stop> {
        let (graph, meter) = (self.graph, self.meter);
        let mut lacking = meter.filled(graph.state_count(), 0u32)?;
        let mut queue = Vec::new();
        for state in undecided.iter() {
            let targets = graph.targets(state);
            meter.spend(1 + targets.len() / 4)?;
            let wanted = if paths == Paths::All {
                targets.len().max(1)
            } else {
                1
            };
            let present = targets
                .iter()
                .filter(|&&target| found.contains(target))
                .count();
            lacking[state.index()] = wanted.saturating_sub(present) as u32;
            if present >= wanted {
                meter.push(&mut queue, state)?;
            }
        }
        let mut done = 0;
        while let Some(&state) = queue.get(done) {
            done += 1;
            found.insert(state);
            meter.spend(1 + graph.sources(state).len())?;
            for &source in graph.sources(state) {
                let lacks = &mut lacking[source.index()];
                if *lacks == 1 {
                    meter.push(&mut queue, source)?;
                }
                *lacks = lacks.saturating_sub(1);
            }
        }
        meter.free(lacking);
        meter.free(queue);
        Ok(())
    }
}

/// The parts of a conjunction or a disjunction, the cheap ones first.
fn predicates_first(parts: &[Formula]) -> impl Iterator<Item = &Formula> {
    let those = move |temporal| {
        parts
            .iter()
            .filter(move |part| part.is_temporal() == temporal)
    };
    those(false).chain(those(true))
}
