//! The product of a system and an automaton, one node at a time.

use super::system::{Dues, IDLE, Step, System};
use crate::base::Meter;
use crate::logic::{Atom, Automaton, Edge, Formula};
use crate::{Result, TransitionId};

/// A state of the system with one of the automaton, which has not read it yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub(super) state: u32,
    pub(super) phase: u32,
}

/// An edge of the automaton whose predicates hold in the state being expanded.
#[derive(Clone, Copy)]
struct Opening {
    position: usize,
    phase: u32,
    pending: u64,
    asks_step: bool,
}

/// Which orders of firing a state of the automaton lets the search skip. Each component of the
/// automaton may have its own way, since a run that leaves it does not come back.
enum Shortcut {
    None,
    Stutter,
    /// The state only waits for this to hold.
    Towards(Formula),
}

impl Shortcut {
    fn of(automaton: &Automaton, phase: u32, dues: &Dues) -> Self {
        let state = &automaton.states[phase as usize];
        let may_stutter = state.ignores_stutter && dues.is_empty();
        let ends_search = |edge: &Edge| edge.target == phase || automaton.accepts_all(edge.target);
        match automaton.awaited(phase) {
            Some(goal) if !may_stutter || state.edges.iter().all(ends_search) => {
                Self::Towards(goal)
            }
            _ if may_stutter => Self::Stutter,
            _ => Self::None,
        }
    }
}

pub(super) struct Product<S> {
    shortcuts: Vec<Shortcut>,
    pub(super) system: S,
    pub(super) automaton: Automaton,
    pub(super) dues: Dues,
    /// Of the last pair that was expanded: its steps, or none if the automaton is stuck there.
    pub(super) steps: Vec<Step>,
    openings: Vec<Opening>,
    phase: u32,
    /// By atom, one more than the state in which it was last evaluated, and its value there.
    values: Vec<(u32, bool)>,
}

impl<S: System> Product<S> {
    pub(super) fn new(system: S, automaton: Automaton, dues: Dues) -> Self {
        let phases = 0..automaton.state_count() as u32;
        Self {
            shortcuts: phases
                .map(|phase| Shortcut::of(&automaton, phase, &dues))
                .collect(),
            values: vec![(0, false); automaton.atoms.len()],
            system,
            automaton,
            dues,
            steps: Vec::new(),
            openings: Vec::new(),
            phase: 0,
        }
    }

    /// Works out the moves from `pair`. Unless `fully`, they may follow a stubborn set.
    #[inline]
    pub(super) fn expand(&mut self, pair: Pair, fully: bool, meter: &Meter) -> Result<()> {
        self.openings.clear();
        self.steps.clear();
        self.phase = pair.phase;
        let phase = &self.automaton.states[pair.phase as usize];
        'edges: for (position, edge) in phase.edges.iter().enumerate() {
            let mut asks_step = false;
            for literal in &edge.guard {
                let known = &mut self.values[literal.atom()];
                if known.0 != pair.state + 1 {
                    if let Atom::Fires(_) = self.automaton.atoms[literal.atom()] {
                        asks_step = true;
                        continue;
                    }
                    let value = self.system.holds(literal.atom(), pair.state, meter)?;
                    *known = (pair.state + 1, value);
                }
                if known.1 != literal.value() {
                    continue 'edges;
                }
            }
            // Edges are sorted by target, so one that repeats another follows it.
            let repeats = |last: &Opening| {
                !last.asks_step && last.phase == edge.target && last.pending & !edge.pending == 0
            };
            if !self.openings.last().is_some_and(repeats) {
                self.openings.push(Opening {
                    position,
                    phase: edge.target,
                    pending: edge.pending,
                    asks_step,
                });
            }
        }
        if !self.openings.is_empty() && self.system.is_viable(pair.state, pair.phase) {
            let (system, steps) = (&mut self.system, &mut self.steps);
            let stays = || {
                self.openings
                    .iter()
                    .all(|opening| opening.phase == pair.phase)
            };
            match &self.shortcuts[pair.phase as usize] {
                Shortcut::Stutter if !fully => {
                    system.stubborn_successors(pair.state, steps, meter)?
                }
                Shortcut::Towards(goal) if !fully && stays() => {
                    system.successors_towards(pair.state, goal, steps, meter)?
                }
                _ => system.successors(pair.state, steps, meter)?,
            }
            if self.steps.is_empty() {
                self.steps.push(Step {
                    transition: IDLE,
                    target: pair.state,
                });
            }
        }
        Ok(meter.spend(1 + phase.edges.len() / 4 + self.steps.len() * self.openings.len())?)
    }

    /// Calls `visit` with the transition, the target and the pending sets of each move from the
    /// pair that was expanded last.
    #[inline]
    pub(super) fn for_each_move<E>(
        &self,
        mut visit: impl FnMut(u32, Pair, u64) -> Result<(), E>,
    ) -> Result<(), E> {
        for opening in &self.openings {
            for step in &self.steps {
                if !opening.asks_step || self.allows(opening, step.transition) {
                    let target = Pair {
                        state: step.target,
                        phase: opening.phase,
                    };
                    visit(step.transition, target, opening.pending)?;
                }
            }
        }
        Ok(())
    }

    fn allows(&self, opening: &Opening, transition: u32) -> bool {
        let edge = &self.automaton.states[self.phase as usize].edges[opening.position];
        let step = (transition != IDLE).then(|| TransitionId::new(transition as usize));
        self.automaton.allows(edge, step)
    }
}
