//! What place invariants say about how many tokens each place can hold.

use super::farkas::some_semiflows;
use super::room_for;
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::Net;
use crate::solve::sparse::SparseVector;

/// Bounds that hold in every reachable marking. They need not be the least.
pub(crate) struct PlaceBounds {
    /// By place.
    pub(crate) most: Vec<Option<u64>>,
    /// Sets of places that hold at most one token between them.
    pub(crate) exclusive: Vec<Vec<PlaceId>>,
}

/// For each place, how each transition changes it. A place that is reset has no such row.
pub(crate) fn incidence_rows(net: &Net) -> Vec<Option<SparseVector>> {
    let mut rows = vec![Some(Vec::new()); net.place_count()];
    for transition in net.transitions() {
        for effect in net
            .effects(transition)
            .iter()
            .filter(|effect| effect.changes())
        {
            let row = &mut rows[effect.place.index()];
            match row {
                Some(row) if !effect.reset => row.push((transition.index() as u32, effect.delta())),
                _ => *row = None,
            }
        }
    }
    rows
}

impl PlaceBounds {
    /// Looks for invariants in about `work` steps.
    pub(crate) fn of(net: &Net, work: usize, meter: &Meter) -> Result<Self, Stop> {
        room_for(net, 96, meter)?;
        let initial = net.initial_marking();
        let rows = incidence_rows(net);
        let never_grows = |row: &SparseVector| row.iter().all(|&(_, change)| change < 0);
        let own_bound = |place: PlaceId| {
            let shrinking = rows[place.index()].as_ref().is_some_and(never_grows);
            if shrinking {
                Some(initial[place.index()])
            } else {
                net.capacity(place)
            }
        };
        let mut bounds = Self {
            most: net.places().map(own_bound).collect(),
            exclusive: Vec::new(),
        };
        for semiflow in some_semiflows(rows, net.transition_count(), work, meter)? {
            let weighed = |&(place, weight): &(u32, i64)| {
                weight as u128 * u128::from(initial[place as usize])
            };
            let total = semiflow.iter().map(weighed).fold(0, u128::saturating_add);
            let mut exclusive = Vec::new();
            for (place, weight) in semiflow {
                let Ok(bound) = u64::try_from(total / weight as u128) else {
                    continue;
                };
                let most = &mut bounds.most[place as usize];
                *most = Some(most.map_or(bound, |known| known.min(bound)));
                if bound == 1 {
                    exclusive.push(PlaceId::new(place as usize));
                }
            }
            if exclusive.len() > 1 {
                bounds.exclusive.push(exclusive);
            }
        }
        Ok(bounds)
    }
}

/// The places of each place semiflow that is found in about `work` steps.
pub(crate) fn semiflow_supports(
    net: &Net,
    work: usize,
    meter: &Meter,
) -> Result<Vec<Vec<u32>>, Stop> {
    room_for(net, 96, meter)?;
    let semiflows = some_semiflows(incidence_rows(net), net.transition_count(), work, meter)?;
    let support = |semiflow: SparseVector| semiflow.into_iter().map(|(place, _)| place).collect();
    Ok(semiflows.into_iter().map(support).collect())
}
