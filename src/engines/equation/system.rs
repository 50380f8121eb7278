//! The linear constraints that every reachable marking meets.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::Meter;
use crate::logic::Sum;
use crate::net::Net;
use crate::solve::{Side, Tableau, Variable};
use crate::structure::bounds::incidence_rows;
use crate::structure::firable::may_fire;
use crate::structure::room_for;
use crate::structure::siphons::Closure;
use crate::{Error, PlaceId, Result, TransitionId};

/// The first variables count each transition's firings. One follows for each place: how many
/// tokens it has gained, which is free for a place that is reset.
pub(super) struct System {
    pub(super) net: Net,
    /// Tells a paused query whether this is still the system whose variables it names.
    pub(super) identity: Arc<()>,
    pub(super) tableau: Tableau,
    sums: HashMap<Sum, Variable>,
    /// How many sums of firings have a variable.
    totals: usize,
    traps: Option<Closure>,
}

pub(super) fn narrow(number: i128) -> Result<i64> {
    i64::try_from(number)
        .map_err(|_| Error::overflow("a number is too large for the state equation"))
}

impl System {
    pub(super) fn new(net: &Net, meter: &Meter) -> Result<Self> {
        room_for(net, 256, meter)?;
        let mut tableau = Tableau::default();
        let fires = may_fire(
            net.initial_marking(),
            net.transitions().map(|transition| net.effects(transition)),
        );
        for &fires in &fires {
            let firings = tableau.count(meter)?;
            tableau.set_bound(firings, Side::Upper, (!fires).then_some(0));
        }
        for (place, mut row) in net.places().zip(incidence_rows(net)) {
            row.iter_mut()
                .for_each(|row| row.retain(|term| fires[term.0 as usize]));
            meter.spend(1 + row.as_ref().map_or(0, Vec::len))?;
            let tokens = i128::from(net.initial_marking()[place.index()]);
            let (least, most) = match &row {
                Some(row) if row.is_empty() => (tokens, Some(tokens)),
                _ => (0, net.capacity(place).map(i128::from)),
            };
            let gain = tableau.variable(row.unwrap_or_default(), meter)?;
            tableau.set_bound(gain, Side::Lower, Some(narrow(least - tokens)?));
            tableau.set_bound(
                gain,
                Side::Upper,
                most.and_then(|most| narrow(most - tokens).ok()),
            );
        }
        Ok(Self {
            net: net.clone(),
            identity: Arc::default(),
            tableau,
            sums: HashMap::default(),
            totals: 0,
            traps: None,
        })
    }

    /// Whether so many sums of earlier questions have piled up that a new system would be quicker.
    pub(super) fn is_cluttered(&self) -> bool {
        self.sums.len() + 8 * self.totals > 64 + self.net.place_count()
    }

    pub(super) fn gain_of(&self, place: PlaceId) -> Variable {
        (self.net.transition_count() + place.index()) as Variable
    }

    /// The variable for how much the sum has grown.
    pub(super) fn gain(&mut self, sum: &Sum, meter: &Meter) -> Result<Variable> {
        if let &[(place, 1)] = sum.terms() {
            return Ok(self.gain_of(place));
        }
        if let Some(&known) = self.sums.get(sum) {
            return Ok(known);
        }
        let terms = sum
            .terms()
            .iter()
            .map(|&(place, weight)| (self.gain_of(place), weight));
        let variable = self.tableau.variable(terms.collect(), meter)?;
        self.sums.insert(sum.clone(), variable);
        Ok(variable)
    }

    /// A variable for how often any of `transitions`, which are sorted and not none, has fired.
    pub(super) fn total(
        &mut self,
        transitions: &[TransitionId],
        meter: &Meter,
    ) -> Result<Variable> {
        let terms = Vec::from_iter(transitions.iter().map(|one| (one.index() as Variable, 1)));
        if let [(only, _)] = terms[..] {
            return Ok(only);
        }
        self.totals += 1;
        self.tableau.variable(terms, meter)
    }

    /// The solution's tokens in a place, rounded down, and whether that is exact.
    pub(super) fn tokens(&self, place: PlaceId) -> (i128, bool) {
        let (gain, is_whole) = self.tableau.floor(self.gain_of(place));
        (
            gain + i128::from(self.net.initial_marking()[place.index()]),
            is_whole,
        )
    }

    pub(super) fn empty_places(&self) -> Vec<PlaceId> {
        let is_empty = |place: &PlaceId| self.tokens(*place) == (0, true);
        self.net.places().filter(is_empty).collect()
    }

    /// If the solution empties a trap that starts marked: a variable, and the lower bound on it
    /// that keeps the trap marked.
    pub(super) fn emptied_trap(&mut self, meter: &Meter) -> Result<Option<(Variable, i64)>> {
        let (net, initial) = (&self.net, self.net.initial_marking());
        let empty = self.empty_places();
        let traps = self.traps.get_or_insert_with(|| Closure::traps(net));
        let largest = traps.largest(&empty, meter)?;
        let Some(&marked) = largest.iter().find(|place| initial[place.index()] > 0) else {
            return Ok(None);
        };
        let trap = Sum::of(traps.around(marked, &largest));
        let least = narrow(1 - trap.value(initial))?;
        Ok(Some((self.gain(&trap, meter)?, least)))
    }

    /// A variable whose value is not whole, places before transitions, with that value rounded down.
    pub(super) fn fractional(&self) -> Option<(Variable, i128)> {
        let variables = 0..(self.net.transition_count() + self.net.place_count()) as Variable;
        let mut values = variables
            .rev()
            .map(|variable| (variable, self.tableau.floor(variable)));
        values
            .find(|(_, (_, whole))| !whole)
            .map(|(variable, (floor, _))| (variable, floor))
    }

    /// How often the solution fires each transition that it fires, rounded up.
    pub(super) fn firings(&self) -> Vec<(TransitionId, u64)> {
        let count = |transition: TransitionId| {
            let (floor, whole) = self.tableau.floor(transition.index() as Variable);
            (
                transition,
                u64::try_from(floor + i128::from(!whole)).unwrap_or(u64::MAX),
            )
        };
        self.net
            .transitions()
            .map(count)
            .filter(|&(_, count)| count > 0)
            .collect()
    }
}
