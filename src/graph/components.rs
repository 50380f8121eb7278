//! Strongly connected components, and what they tell about the net.

use bitvec::vec::BitVec;

use super::{Graph, StateId};
use crate::base::{Budget, Meter, Partition, Stop};
use crate::logic::{Reason, Verdict};
use crate::{Result, TransitionId};

/// The strongly connected components of a graph: its classes of states that can reach each other.
///
/// They are numbered from 0 so that no edge leads to a higher number.
#[derive(Clone, Debug)]
#[must_use]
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
            .map(|&component| component as usize)
    }
}

impl Graph {
    /// The strongly connected components, with the live transitions and the home states.
    pub fn components(&self, budget: &Budget) -> Result<Components> {
        Ok(self.find_components(&Meter::new(budget))?)
    }

    /// The transitions that never fire, or `None` if the graph is partial.
    pub fn dead_transitions(&self) -> Option<Vec<TransitionId>> {
        let fired = self.is_complete().then(|| self.fired_transitions())?;
        Some(fired.iter_zeros().map(TransitionId::new).collect())
    }

    /// A bit for each transition, set if some edge has it.
    pub(super) fn fired_transitions(&self) -> BitVec {
        // A byte is quicker to set than a bit, and there are many edges.
        let mut fires = vec![false; self.net.transition_count()];
        for transition in &self.transitions {
            if let Some(fires) = fires.get_mut(transition.index()) {
                *fires = true;
            }
        }
        fires.into_iter().collect()
    }

    pub(crate) fn find_components(&self, meter: &Meter) -> Result<Components, Stop> {
        let targets = |state: u32| {
            let targets = self.targets(StateId::new(state as usize));
            targets.iter().map(|target| target.index() as u32)
        };
        let found = Partition::new(self.state_count(), targets, meter)?;
        let members = found.members.into_iter();
        let mut components = Components {
            numbers: found.numbers,
            members: members.map(|state| StateId::new(state as usize)).collect(),
            starts: found.starts,
            terminal: Vec::new(),
            missing_from: vec![None; self.net.transition_count()],
            doubt: self.doubt(),
        };
        self.find_terminal(&mut components, meter)?;
        Ok(components)
    }

    fn find_terminal(&self, found: &mut Components, meter: &Meter) -> Result<(), Stop> {
        let mut leaks = meter.filled(found.count(), false)?;
        for state in self.states() {
            meter.spend(1 + self.targets(state).len())?;
            let own = found.of(state);
            let leaves = || {
                self.targets(state)
                    .iter()
                    .any(|&next| found.of(next) != own)
            };
            leaks[own] = leaks[own] || !self.is_expanded(state) || (found.count() > 1 && leaves());
        }
        let mut candidates: Vec<TransitionId> = self.net.transitions().collect();
        let mut last_fired_in = vec![usize::MAX; candidates.len()];
        for component in (0..found.count()).filter(|&component| !leaks[component]) {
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
            for starved in candidates.extract_if(.., |candidate| {
                last_fired_in[candidate.index()] != component
            }) {
                found.missing_from[starved.index()] = Some(component as u32);
            }
        }
        meter.free(leaks);
        Ok(())
    }
}
