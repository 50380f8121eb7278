//! The automaton of an LTL formula.

use std::ops::Not;

use super::Ltl;
use super::tableau::{RawEdge, RawState, Tableau};
use crate::base::{Budget, Meter, Partition};
use crate::logic::Formula;
use crate::net::Net;
use crate::{Error, Result, TransitionId};

/// What an automaton can ask about one position of a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atom {
    Holds(Formula),
    /// The step that leaves the position is one of these transitions, which are sorted.
    Fires(Vec<TransitionId>),
}

impl Atom {
    /// The formula that the atom has `value`.
    pub(super) fn formula(&self, value: bool) -> Formula {
        let formula = match self {
            Self::Holds(predicate) => predicate.clone(),
            Self::Fires(transitions) => Ltl::fires(transitions.iter().copied()).0,
        };
        if value { formula } else { !formula }
    }
}

/// An atom or its negation. The two differ in the lowest bit only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(pub(super) u32);

impl Literal {
    pub(crate) fn new(atom: u32, value: bool) -> Self {
        Self(2 * atom + u32::from(value))
    }

    #[inline]
    pub(crate) fn atom(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    pub(crate) fn value(self) -> bool {
        self.0 % 2 == 1
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub(crate) target: u32,
    /// A bit for each acceptance set that the edge is not in. A cycle accepts if no bit is set in
    /// all of its edges.
    pub(crate) pending: u64,
    /// Sorted. All must hold at the position that the edge leaves.
    pub(crate) guard: Vec<Literal>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub(crate) edges: Vec<Edge>,
    /// Whether the runs that it accepts are known to stay so if a marking is repeated more or less.
    pub(crate) ignores_stutter: bool,
    /// Whether it is alone in a component that does not accept, and accepts whatever it does after
    /// any other steps too.
    pub(super) waits: bool,
    /// Its strongly connected component. No edge leads to a higher number.
    pub(crate) component: u32,
    /// Whether that component has an accepting cycle.
    pub(crate) may_accept: bool,
}

/// A generalised Büchi automaton, with acceptance on its edges, for the runs that satisfy a formula.
///
/// ```
/// use placet::{logic::{Automaton, Ltl}, run::Budget};
///
/// let (formula, net) = Ltl::parse_free("G (request -> F answer)")?;
/// let automaton = Automaton::new(&formula, &net, &Budget::new())?;
/// assert_eq!(automaton.state_count(), 2);
/// assert!(automaton.hoa(&net).to_string().starts_with("HOA: v1"));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Automaton {
    pub(crate) atoms: Vec<Atom>,
    /// The first is the initial one.
    pub(crate) states: Vec<State>,
}

impl Automaton {
    /// Translates a formula about `net`. The budget's state limit counts the automaton's states,
    /// and an automaton of over 2²⁰ edges is refused.
    pub fn new(formula: &Ltl, net: &Net, budget: &Budget) -> Result<Self> {
        formula.validate(net)?;
        Self::translate(&formula.0, true, &Meter::new(budget))
    }

    /// For the runs that break a valid formula. Its atoms are as large as they can usefully be.
    pub(crate) fn of_counterexamples(formula: &Ltl, meter: &Meter) -> Result<Self> {
        Self::translate(&formula.0.complement(), false, &meter.scoped())
    }

    fn translate(formula: &Formula, split: bool, meter: &Meter) -> Result<Self> {
        let mut tableau = Tableau::new(formula, split, meter);
        let raw = tableau.states(formula)?;
        let has_fires = (tableau.atoms.iter()).any(|atom| matches!(atom, Atom::Fires(_)));
        let mut automaton = Self {
            states: number_acceptance_sets(raw, has_fires, meter)?,
            atoms: tableau.atoms,
        };
        automaton.minimise(meter)?;
        Ok(automaton)
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The number of edges, each of which is guarded by a conjunction of atoms and negated atoms.
    pub fn edge_count(&self) -> usize {
        self.edges().count()
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.states.iter().flat_map(|state| &state.edges)
    }

    /// Whether it accepts no run at all.
    pub(crate) fn is_empty(&self) -> bool {
        self.states[0].edges.is_empty()
    }

    /// Whether some atom asks which transition fires.
    pub(crate) fn reads_steps(&self) -> bool {
        self.atoms.iter().any(|atom| matches!(atom, Atom::Fires(_)))
    }

    /// What `guard` asks of the marking.
    pub(crate) fn predicate(&self, guard: &[Literal]) -> Formula {
        Formula::all(guard.iter().filter_map(|literal| {
            Some(match (&self.atoms[literal.atom()], literal.value()) {
                (atom @ Atom::Holds(_), value) => atom.formula(value),
                (Atom::Fires(named), true) => Formula::enabled(named.iter().copied()),
                (Atom::Fires(_), false) => return None,
            })
        }))
    }

    /// Whether the guard of `edge` allows a step, or else that nothing fires.
    #[inline]
    pub(crate) fn allows(&self, edge: &Edge, step: Option<TransitionId>) -> bool {
        edge.guard
            .iter()
            .all(|literal| match &self.atoms[literal.atom()] {
                Atom::Fires(named) => {
                    step.is_some_and(|step| named.binary_search(&step).is_ok()) == literal.value()
                }
                Atom::Holds(_) => true,
            })
    }

    /// What must hold for `state` to be left, if it waits and the way to that does not matter.
    pub(crate) fn awaited(&self, state: u32) -> Option<Formula> {
        let own = &self.states[state as usize];
        let exits = own.edges.iter().filter(|edge| edge.target != state);
        (own.waits && !self.reads_steps())
            .then(|| Formula::any(exits.map(|edge| self.predicate(&edge.guard))))
    }

    /// Whether `state` accepts every run.
    pub(crate) fn accepts_all(&self, state: u32) -> bool {
        let stays =
            |edge: &Edge| edge.target == state && edge.pending == 0 && edge.guard.is_empty();
        self.states[state as usize].edges.iter().any(stays)
    }
}

/// Gives a bit to each term that is put off inside a component. Components reuse the bits.
fn number_acceptance_sets(
    raw: Vec<RawState>,
    has_fires: bool,
    meter: &Meter,
) -> Result<Vec<State>> {
    let targets = |state: u32| raw[state as usize].edges.iter().map(|edge| edge.target);
    let partition = Partition::new(raw.len(), targets, meter)?;
    let mut states = meter.filled(raw.len(), State::default())?;
    for (members, component) in partition.components().zip(0..) {
        let is_inner = |edge: &&RawEdge| partition.numbers[edge.target as usize] == component;
        let edges = members.iter().flat_map(|&state| &raw[state as usize].edges);
        let inner: Vec<&RawEdge> = edges.filter(is_inner).collect();
        let mut terms: Vec<u32> = inner
            .iter()
            .flat_map(|edge| &edge.put_off)
            .copied()
            .collect();
        meter.spend(terms.len())?;
        terms.sort_unstable();
        let never_accepts = terms
            .chunk_by(u32::eq)
            .any(|same| same.len() == inner.len());
        terms.dedup();
        if terms.len() > 64 && !never_accepts {
            let message = "the formula's automaton would have more than 64 acceptance sets";
            return Err(Error::too_large(message));
        }
        let bit = |term: &u32| terms.binary_search(term).map_or(0, |bit| 1 << bit);
        let convert = |edge: &RawEdge| Edge {
            target: edge.target,
            pending: match never_accepts {
                true => u64::MAX,
                false => edge.put_off.iter().map(bit).sum(),
            },
            guard: edge.guard.clone(),
        };
        for &member in members {
            let (from, state) = (&raw[member as usize], &mut states[member as usize]);
            meter.spend(from.edges.len())?;
            state.edges = from.edges.iter().map(convert).collect();
            state.ignores_stutter = !from.has_next && !has_fires;
        }
    }
    Ok(states)
}
