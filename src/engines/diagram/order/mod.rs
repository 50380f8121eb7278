//! Orders of the places that are likely to give small diagrams.

mod hypergraph;
mod sifting;
mod sloan;
mod tuner;

use self::hypergraph::Hypergraph;
pub(super) use self::tuner::Tuner;
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::Net;

/// How far a place may move in one step of refinement.
const REACH: usize = 64;

/// The places from the lowest level up.
pub(super) type Order = Vec<PlaceId>;

fn places(vertices: &[u32]) -> Order {
    vertices
        .iter()
        .map(|&vertex| PlaceId::new(vertex as usize))
        .collect()
}

/// An order that takes next to no time to find, and is enough for an easy net.
pub(super) fn quick(net: &Net, meter: &Meter) -> Result<Order, Stop> {
    let graph = Hypergraph::of_transitions(net);
    let order = sifting::improve(&graph, sloan::order(&graph, 2, meter)?, 4, meter)?;
    let [better, _] = graph.directions(order);
    Ok(places(&better))
}

/// Different orders, the most promising first.
pub(super) fn candidates(net: &Net, meter: &Meter) -> Result<Vec<Order>, Stop> {
    let plain = Hypergraph::of_transitions(net);
    let rich = plain.with_invariants(net, meter)?;
    let refined = |order| sifting::improve(&rich, order, REACH, meter);
    let file: Vec<u32> = (0..net.place_count() as u32).collect();
    let narrow = sloan::order(&plain, 16, meter)?;
    let forced = refined(rich.force(file.clone(), meter)?)?;
    let found = match hypergraph::unit_order(net) {
        Some(units) => {
            let grouped = whole_units(net, &plain, &narrow, meter)?;
            [refined(grouped.clone())?, units, narrow, grouped, forced]
        }
        None => [
            narrow.clone(),
            forced,
            refined(narrow)?,
            refined(file.clone())?,
            file,
        ],
    };
    // The direction can matter as much as the order, so each reverse follows a little later.
    let directed = (0..).zip(found).flat_map(|(rank, order)| {
        [2 * rank, 2 * rank + 5]
            .into_iter()
            .zip(plain.directions(order))
    });
    let mut ranked: Vec<_> = directed.collect();
    ranked.sort_unstable();
    let mut distinct: Vec<Order> = Vec::new();
    for order in ranked.iter().map(|(_, order)| places(order)) {
        if !distinct.contains(&order) {
            distinct.push(order);
        }
    }
    Ok(distinct)
}

/// An order that keeps the places of each unit together, and in the order of `inner`.
fn whole_units(
    net: &Net,
    graph: &Hypergraph,
    inner: &[u32],
    meter: &Meter,
) -> Result<Vec<u32>, Stop> {
    let (units, mut members) = graph.by_units(net);
    let positions = sifting::positions(&sifting::improve(graph, inner.to_vec(), REACH / 4, meter)?);
    members
        .iter_mut()
        .for_each(|places| places.sort_by_key(|&place| positions[place as usize]));
    let order = sifting::improve(&units, sloan::order(&units, 2, meter)?, REACH, meter)?;
    Ok(order
        .iter()
        .flat_map(|&unit| &members[unit as usize])
        .copied()
        .collect())
}
