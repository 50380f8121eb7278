//! Orders of the places that are likely to give small diagrams.

mod hypergraph;
mod sifting;
mod sloan;
mod tuner;

use self::hypergraph::Hypergraph;
pub(super) use self::tuner::Tuner;
use crate::PlaceId;
use crate::net::Net;
use crate::run::{Meter, Stop};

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
    let mut all: Vec<Order> = Vec::new();
    for (_, order) in labelled(net, meter)? {
        if !all.contains(&order) {
            all.push(order);
        }
    }
    Ok(all)
}

pub(crate) fn labelled(net: &Net, meter: &Meter) -> Result<Vec<(String, Order)>, Stop> {
    let plain = Hypergraph::of_transitions(net);
    let rich = plain.with_invariants(net, meter)?;
    let file: Vec<u32> = (0..net.place_count() as u32).collect();
    let mut found = Vec::new();
    let mut starts = vec![
        ("sloan", sloan::order(&plain, 2, meter)?),
        ("sloan16", sloan::order(&plain, 16, meter)?),
        ("force", rich.force(file.clone(), meter)?),
    ];
    if let Some(units) = hypergraph::unit_order(net) {
        let (groups, members) = plain.by_units(net);
        let unit_order = sifting::improve(&groups, sloan::order(&groups, 2, meter)?, 64, meter)?;
        let inner = sifting::positions(&sifting::improve(&plain, starts[0].1.clone(), 16, meter)?);
        let expand = |group: &u32| {
            let mut own = members[*group as usize].clone();
            own.sort_by_key(|&place| inner[place as usize]);
            own
        };
        starts.push(("groups", unit_order.iter().flat_map(expand).collect()));
        starts.push(("units", units));
    } else {
        starts.push(("file", file));
    }
    for (name, start) in starts {
        found.push((
            format!("{name}+R"),
            sifting::improve(&rich, start.clone(), 64, meter)?,
        ));
        if name == "sloan" {
            found.push((
                format!("{name}+P"),
                sifting::improve(&plain, start.clone(), 64, meter)?,
            ));
        }
        if name != "force" {
            found.push((name.to_owned(), start));
        }
    }
    found.sort_by_key(|(_, order)| rich.span(order));
    let (mut first, mut second) = (Vec::new(), Vec::new());
    for (name, order) in found {
        let [one, other] = plain.directions(order);
        first.push((name.clone(), places(&one)));
        second.push((format!("{name}~"), places(&other)));
    }
    first.append(&mut second);
    Ok(first)
}
