//! The public way to invariants, siphons and traps.

use super::bounds::incidence_rows;
use super::farkas::all_semiflows;
use super::flows::flow_basis;
use super::room_for;
use super::siphons::Closure;
use crate::base::{Budget, Meter};
use crate::logic::Sum;
use crate::net::Net;
use crate::solve::sparse::SparseVector;
use crate::{PlaceId, Result, TransitionId};

/// Integer weights on places or on transitions, without a common divisor.
///
/// On places, the weighted sum of tokens is the same in every reachable marking. On transitions,
/// firing each as often as its weight says leaves the marking as it was.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Invariant<Id> {
    terms: Vec<(Id, i64)>,
}

impl<Id> Invariant<Id> {
    /// The nodes whose weight is not 0, in order, with their weights.
    pub fn terms(&self) -> &[(Id, i64)] {
        &self.terms
    }
}

impl Invariant<PlaceId> {
    /// The weighted sum of the tokens in `marking`, unless it overflows.
    pub fn value(&self, marking: &[u64]) -> Option<i128> {
        self.terms.iter().try_fold(0i128, |sum, &(place, weight)| {
            sum.checked_add(i128::from(weight) * i128::from(marking[place.index()]))
        })
    }
}

/// Finds a net's invariants, siphons and traps.
///
/// All kinds of arcs are allowed. Since the effect of a reset arc depends on the marking, its place
/// is in no place invariant, and its transition in no transition invariant.
///
/// ```
/// use placet::{formats::Reader, run::Budget, structure::Structure};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
/// for semiflow in Structure::new(&net).place_semiflows(&budget)? {
///     assert!(semiflow.value(net.initial_marking()).is_some());
/// }
/// assert!(!Structure::new(&net).minimal_siphons(&budget)?.is_empty());
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Structure {
    net: Net,
}

type Solver = fn(Vec<Option<SparseVector>>, usize, &Meter) -> Result<Vec<SparseVector>>;

fn invariants<Id: Ord>(vectors: Vec<SparseVector>, id: fn(usize) -> Id) -> Vec<Invariant<Id>> {
    let invariant = |vector: SparseVector| {
        let sign = vector[0].1.signum();
        let terms = vector
            .into_iter()
            .map(|(node, weight)| (id(node as usize), sign * weight));
        Invariant {
            terms: terms.collect(),
        }
    };
    let mut all: Vec<_> = vectors.into_iter().map(invariant).collect();
    all.sort_unstable();
    all
}

impl Structure {
    /// An analysis of `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// A basis of the place invariants, whose weights may be negative.
    pub fn place_flows(&self, budget: &Budget) -> Result<Vec<Invariant<PlaceId>>> {
        self.of_places(flow_basis, budget)
    }

    /// The place invariants with positive weights and minimal sets of places. There can be
    /// exponentially many.
    pub fn place_semiflows(&self, budget: &Budget) -> Result<Vec<Invariant<PlaceId>>> {
        self.of_places(all_semiflows, budget)
    }

    /// A basis of the transition invariants, whose weights may be negative.
    pub fn transition_flows(&self, budget: &Budget) -> Result<Vec<Invariant<TransitionId>>> {
        self.of_transitions(flow_basis, budget)
    }

    /// The transition invariants with positive weights and minimal sets of transitions.
    pub fn transition_semiflows(&self, budget: &Budget) -> Result<Vec<Invariant<TransitionId>>> {
        self.of_transitions(all_semiflows, budget)
    }

    /// The siphons that contain no other. Every transition that puts a token in a siphon needs one
    /// from it, so an empty siphon stays empty.
    pub fn minimal_siphons(&self, budget: &Budget) -> Result<Vec<Vec<PlaceId>>> {
        let meter = self.meter(budget)?;
        Ok(Closure::siphons(&self.net).all_minimal(&meter)?)
    }

    /// The traps that contain no other. Every transition that takes a token from a trap leaves one
    /// in it, so a marked trap stays marked.
    pub fn minimal_traps(&self, budget: &Budget) -> Result<Vec<Vec<PlaceId>>> {
        let meter = self.meter(budget)?;
        Ok(Closure::traps(&self.net).all_minimal(&meter)?)
    }

    /// The largest siphon among `places`, which may be empty. This takes linear time.
    pub fn largest_siphon(&self, places: &[PlaceId]) -> Result<Vec<PlaceId>> {
        self.largest(&Closure::siphons(&self.net), places)
    }

    /// The largest trap among `places`, which may be empty. This takes linear time.
    pub fn largest_trap(&self, places: &[PlaceId]) -> Result<Vec<PlaceId>> {
        self.largest(&Closure::traps(&self.net), places)
    }

    /// A meter, if there is room for the tables that every analysis starts with.
    fn meter(&self, budget: &Budget) -> Result<Meter> {
        let meter = Meter::new(budget);
        room_for(&self.net, 160, &meter)?;
        Ok(meter)
    }

    fn largest(&self, closure: &Closure, places: &[PlaceId]) -> Result<Vec<PlaceId>> {
        let sum = Sum::of(places.iter().copied());
        sum.validate(&self.net)?;
        let distinct: Vec<PlaceId> = sum.terms().iter().map(|&(place, _)| place).collect();
        Ok(closure.largest(&distinct, &Meter::new(&Budget::new()))?)
    }

    fn of_places(&self, solve: Solver, budget: &Budget) -> Result<Vec<Invariant<PlaceId>>> {
        let meter = self.meter(budget)?;
        let vectors = solve(
            incidence_rows(&self.net),
            self.net.transition_count(),
            &meter,
        )?;
        Ok(invariants(vectors, PlaceId::new))
    }

    fn of_transitions(
        &self,
        solve: Solver,
        budget: &Budget,
    ) -> Result<Vec<Invariant<TransitionId>>> {
        let meter = self.meter(budget)?;
        let column = |transition| {
            let changes = self
                .net
                .effects(transition)
                .iter()
                .filter(|effect| effect.changes());
            changes
                .map(|effect| {
                    (!effect.reset).then(|| (effect.place.index() as u32, effect.delta()))
                })
                .collect()
        };
        let rows = self.net.transitions().map(column).collect();
        Ok(invariants(
            solve(rows, self.net.place_count(), &meter)?,
            TransitionId::new,
        ))
    }
}
