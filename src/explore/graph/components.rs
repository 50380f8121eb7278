//! Strongly connected components, and what they tell about the net.

use super::{Graph, StateId};
use crate::logic::{Reason, Verdict};
use crate::run::{Budget, Meter, Stop};
use crate::{Result, TransitionId};

/// The strongly connected components of a graph: its classes of states that can reach each other.
///
/// They are numbered from 0 so that no edge leads to a higher number.
#[derive(Clone, Debug)]
pub struct Components {
    numbers: Vec<u32>,
    members: Vec<StateId>,
    starts: Vec<u32>,
    terminal: Vec<u32>,
    /// For each transition, the first terminal component in which it never fires.
    missing_from: Vec<Option<u32>>,
    doubt: Option<Reason>,
}

impl Components {
    /// The number of components.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The component that holds `state`.
    pub fn of(&self, state: StateId) -> usize {
        self.numbers[state.index()] as usize
    }

    /// The states of a component, in no particular order.
    pub fn states(&self, component: usize) -> &[StateId] {
        &self.members[self.starts[component] as usize..self.starts[component + 1] as usize]
    }

    /// The components that no run leaves. One with a state that is not expanded is not among them.
    pub fn terminal(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        self.terminal.iter().map(|&component| component as usize)
    }

    /// Whether the transition can fire again from every reachable marking.
    pub fn is_live(&self, transition: TransitionId) -> Verdict {
        match (self.missing_from[transition.index()], &self.doubt) {
            (Some(_), _) => Verdict::False,
            (None, None) => Verdict::True,
            (None, Some(doubt)) => Verdict::Unknown(doubt.clone()),
        }
    }

    /// The states that can be reached from every state, or `None` if the graph is partial or has ω.
    pub fn home_states(&self) -> Option<&[StateId]> {
        self.doubt.is_none().then(|| match self.terminal[..] {
            [only] => self.states(only as usize),
            _ => &[],
        })
    }

    /// A terminal component in which some transition never fires.
    pub(super) fn starving(&self) -> Option<usize> {
        self.missing_from
            .iter()
            .flatten()
            .next()
            .map(|&it| it as usize)
    }
}

/// A state on the path of the depth-first search.
struct Visit {
    state: StateId,
    /// Its position on the stack of open states.
    position: u32,
    /// The lowest such position that it is known to reach.
    low: u32,
    edges_done: u32,
}

const UNSEEN: u32 = u32::MAX;

impl Graph {
    /// The strongly connected components, with the live transitions and the home states.
    pub fn components(&self, budget: &Budget) -> Result<Components> {
        Ok(self.find_components(&Meter::new(budget))?)
    }

    /// The transitions that never fire, or `None` if the graph is partial.
    pub fn dead_transitions(&self) -> Option<Vec<TransitionId>> {
        self.is_complete().then(|| self.unused_transitions())
    }

    pub(super) fn unused_transitions(&self) -> Vec<TransitionId> {
        let mut fires = vec![false; self.net.transition_count()];
        for transition in &self.transitions {
            fires
                .get_mut(transition.index())
                .into_iter()
                .for_each(|it| *it = true);
        }
        self.net
            .transitions()
            .filter(|it| !fires[it.index()])
            .collect()
    }

    pub(crate) fn find_components(&self, meter: &Meter) -> Result<Components, Stop> {
        let mut components = Components {
            numbers: meter.filled(self.state_count(), UNSEEN)?,
            members: Vec::new(),
            starts: vec![0],
            terminal: Vec::new(),
            missing_from: vec![None; self.net.transition_count()],
            doubt: self.doubt(),
        };
        meter.reserve(&mut components.members, self.state_count())?;
        for root in self.states() {
            if components.numbers[root.index()] == UNSEEN {
                self.search_components(root, &mut components, meter)?;
            }
        }
        let last = self.state_count() as u32 - 1;
        components
            .numbers
            .iter_mut()
            .for_each(|it| *it = last - *it);
        self.find_terminal(&mut components, meter)?;
        Ok(components)
    }

    /// Tarjan's search with Pearce's single number for a state: its position while it is open, and
    /// then its component counted down from the top, which is past every position.
    fn search_components(
        &self,
        root: StateId,
        found: &mut Components,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let (mut open, mut path) = (Vec::new(), Vec::<Visit>::new());
        let mut unseen = Some(root);
        loop {
            if let Some(state) = unseen.take() {
                let position = open.len() as u32;
                found.numbers[state.index()] = position;
                meter.spend(1 + self.targets(state).len())?;
                meter.push(&mut open, state)?;
                meter.push(
                    &mut path,
                    Visit {
                        state,
                        position,
                        low: position,
                        edges_done: 0,
                    },
                )?;
            }
            let Some(visit) = path.last_mut() else { break };
            for &target in &self.targets(visit.state)[visit.edges_done as usize..] {
                visit.edges_done += 1;
                let number = found.numbers[target.index()];
                if number == UNSEEN {
                    unseen = Some(target);
                    break;
                }
                visit.low = visit.low.min(number);
            }
            let Some(done) = path.pop_if(|_| unseen.is_none()) else {
                continue;
            };
            if done.low == done.position {
                let number = (self.state_count() - 1 - found.count()) as u32;
                for state in open.drain(done.position as usize..) {
                    found.numbers[state.index()] = number;
                    found.members.push(state);
                }
                meter.push(&mut found.starts, found.members.len() as u32)?;
            } else if let Some(parent) = path.last_mut() {
                parent.low = parent.low.min(done.low);
            }
        }
        meter.free(open);
        meter.free(path);
        Ok(())
    }

    fn find_terminal(&self, found: &mut Components, meter: &Meter) -> Result<(), Stop> {
        let mut leaks = meter.filled(found.count(), false)?;
        for state in self.states() {
            meter.spend(1 + self.targets(state).len())?;
            let own = found.of(state);
            let leaves = || self.targets(state).iter().any(|&it| found.of(it) != own);
            leaks[own] = leaks[own] || !self.is_expanded(state) || (found.count() > 1 && leaves());
        }
        let mut candidates: Vec<TransitionId> = self.net.transitions().collect();
        let mut last_fired_in = vec![usize::MAX; candidates.len()];
        for component in (0..found.count()).filter(|&it| !leaks[it]) {
            meter.push(&mut found.terminal, component as u32)?;
            let mut unfired = last_fired_in.len();
            for &state in found.states(component) {
                meter.spend(1 + self.targets(state).len())?;
                for transition in self.successors(state).filter_map(|edge| edge.transition) {
                    let last = std::mem::replace(&mut last_fired_in[transition.index()], component);
                    unfired -= usize::from(last != component);
                }
                if unfired == 0 {
                    break;
                }
            }
            for starved in candidates.extract_if(.., |it| last_fired_in[it.index()] != component) {
                found.missing_from[starved.index()] = Some(component as u32);
            }
        }
        meter.free(leaks);
        Ok(())
    }
}
