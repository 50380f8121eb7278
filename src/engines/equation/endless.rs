//! Proves an LTL formula by showing that no run can take the automaton of its counterexamples.
//!
//! First the edges go whose guard no solution of the equation meets. A counterexample must then
//! stay in an accepting component for ever, and so among the markings that its guards allow. It
//! does so in a dead marking, or by firing transitions that together take no tokens away.

use super::prover::Turn;
use crate::logic::{Automaton, Formula, Literal, Node};
use crate::net::Net;
use crate::solve::{Side, Solved, Tableau, Variable};
use crate::structure::bounds::incidence_rows;
use crate::structure::room_for;
use crate::{Result, TransitionId};

pub(super) struct Emptiness {
    automaton: Automaton,
    /// The guards that are left to try.
    guards: Vec<Vec<Literal>>,
    /// Once those are done, what each accepting component that is left to try allows.
    components: Option<Vec<Allowed>>,
    /// For the last of those, once it is known to allow no dead marking.
    cycles: Option<Cycles>,
}

impl Emptiness {
    pub(super) fn of(automaton: Automaton) -> Self {
        let mut guards: Vec<_> = automaton.edges().map(|edge| edge.guard.clone()).collect();
        // Single atoms were tried when the formula was simplified.
        guards.retain(|guard| guard.len() > 1);
        guards.sort_unstable();
        guards.dedup();
        Self {
            automaton,
            guards,
            components: None,
            cycles: None,
        }
    }

    /// Whether the formula is proved, unless the turn ends first.
    pub(super) fn advance(&mut self, turn: &mut Turn) -> Result<Option<bool>> {
        while let Some(guard) = self.guards.last() {
            let Some(solution) = turn.solution(&self.automaton.predicate(guard))? else {
                return Ok(None);
            };
            for state in self
                .automaton
                .states
                .iter_mut()
                .filter(|_| solution.is_none())
            {
                state.edges.retain(|edge| edge.guard != *guard);
            }
            self.guards.pop();
        }
        let components = match &mut self.components {
            Some(components) => components,
            none => {
                self.automaton.trim(u64::MAX, turn.meter)?;
                none.insert(allowed_markings(&self.automaton))
            }
        };
        if components
            .iter()
            .any(|allowed| allowed.repeating.as_constant() == Some(true))
        {
            return Ok(Some(false));
        }
        while let Some(allowed) = components.last() {
            let cycles = match &mut self.cycles {
                Some(cycles) => cycles,
                none => match turn.solution(&(allowed.repeating.clone() & Formula::deadlock()))? {
                    None => return Ok(None),
                    Some(Some(_)) => return Ok(Some(false)),
                    Some(None) => none.insert(Cycles::new(&allowed.passing, turn)?),
                },
            };
            match cycles.is_ruled_out(turn)? {
                Some(true) => self.cycles = None,
                unproved => return Ok(unproved),
            }
            components.pop();
        }
        Ok(Some(true))
    }
}

/// The markings that an accepting component allows.
struct Allowed {
    /// Those on a run that stays in it.
    passing: Formula,
    /// Those that it may accept if they repeat for ever.
    repeating: Formula,
}

fn allowed_markings(automaton: &Automaton) -> Vec<Allowed> {
    let mut accepting: Vec<_> = automaton
        .states
        .iter()
        .filter(|state| state.may_accept)
        .collect();
    accepting.sort_by_key(|state| state.component);
    let components = accepting.chunk_by(|one, other| one.component == other.component);
    let allowed = components.map(|members| {
        let edges = members.iter().flat_map(|state| &state.edges);
        let inner = edges.filter(|edge| {
            automaton.states[edge.target as usize].component == members[0].component
        });
        let visiting = |sets: u64| {
            let edges = inner.clone().filter(|edge| edge.pending & sets == 0);
            Formula::any(edges.map(|edge| automaton.predicate(&edge.guard)))
                .substitute(&mut |_| None)
        };
        let used = inner.clone().fold(1, |any, edge| any | edge.pending);
        let sets = (0..64).map(|set| 1 << set).filter(|set| used & set != 0);
        Allowed {
            passing: visiting(0),
            repeating: Formula::all(sets.map(visiting)),
        }
    });
    allowed.collect()
}

/// Looks for firings that take no tokens away, each of which can go from one allowed marking to
/// another. The first variables count them.
struct Cycles {
    /// In terms of tokens alone.
    allowed: Formula,
    tableau: Tableau,
    /// The transitions of the last solution that are left to try, and whether one of them failed.
    untried: Vec<TransitionId>,
    is_refuted: bool,
    is_possible: Vec<bool>,
}

impl Cycles {
    fn new(allowed: &Formula, turn: &Turn) -> Result<Self> {
        let (net, meter) = (&turn.prover.net, turn.meter);
        room_for(net, 256, meter)?;
        let mut tableau = Tableau::default();
        let counts = net.transitions().map(|_| (Vec::new(), 0));
        let rows = incidence_rows(net)
            .into_iter()
            .flatten()
            .filter(|row| !row.is_empty());
        let total = Vec::from_iter((0..net.transition_count() as Variable).map(|count| (count, 1)));
        for (definition, least) in counts.chain(rows.map(|row| (row, 0))).chain([(total, 1)]) {
            let variable = tableau.variable(definition, meter)?;
            tableau.set_bound(variable, Side::Lower, Some(least));
        }
        let allowed = allowed.substitute(&mut |part| match part.node() {
            Node::Enabled(named) => Some(Formula::enabling(net, named.iter().copied())),
            // No marking of an endless run of firings is dead.
            Node::Deadlock => Some(Formula::constant(false)),
            _ => None,
        });
        Ok(Self {
            allowed,
            tableau,
            untried: Vec::new(),
            is_refuted: true,
            is_possible: vec![false; net.transition_count()],
        })
    }

    fn is_ruled_out(&mut self, turn: &mut Turn) -> Result<Option<bool>> {
        loop {
            while let Some(&transition) = self.untried.last() {
                let step = self.step(&turn.prover.net, transition);
                match turn.solution(&step)? {
                    None => return Ok(None),
                    Some(Some(_)) => self.is_possible[transition.index()] = true,
                    Some(None) => {
                        (self.tableau).set_bound(
                            transition.index() as Variable,
                            Side::Upper,
                            Some(0),
                        );
                        self.is_refuted = true;
                    }
                }
                self.untried.pop();
            }
            if !self.is_refuted {
                return Ok(Some(false));
            }
            match self.tableau.solve(turn.work, turn.meter)? {
                Solved::Paused => return Ok(None),
                Solved::Conflict(_) => return Ok(Some(true)),
                Solved::Met => self.is_refuted = false,
            }
            let is_new = |one: &TransitionId| {
                !self.is_possible[one.index()]
                    && self.tableau.floor(one.index() as Variable) != (0, true)
            };
            self.untried = turn.prover.net.transitions().filter(is_new).collect();
            turn.meter.spend(self.is_possible.len() / 4)?;
        }
    }

    /// That the marking is allowed, enables `transition`, and is still allowed after it.
    fn step(&self, net: &Net, transition: TransitionId) -> Formula {
        let resets = net.effects(transition).iter().any(|effect| effect.reset);
        let after = self.allowed.substitute(&mut |part| match part.node() {
            _ if resets => Some(Formula::constant(true)),
            Node::AtMost(sum, bound) => {
                let change = |&(place, weight): &(_, i64)| {
                    Some(i128::from(weight) * i128::from(net.effect(transition, place)?.delta()))
                };
                let gain: i128 = sum.terms().iter().filter_map(change).sum();
                Some(sum.clone().at_most_wide(bound - gain))
            }
            _ => None,
        });
        Formula::all([Formula::enabled([transition]), self.allowed.clone(), after])
    }
}
