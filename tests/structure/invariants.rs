//! Invariants, siphons and traps against their definitions.

use placet::net::{ArcKind, Net};
use placet::run::Budget;
use placet::structure::{Invariant, Structure};
use placet::{ErrorKind, PlaceId};
use proptest::prelude::*;

use crate::bounded_nets;
use crate::common::{self, Naive, plain_nets, seeded};

/// By place, how each transition changes it.
fn incidence(net: &Net) -> Vec<Vec<i64>> {
    let weight = |t, kind, p| {
        net.arcs(t, kind)
            .iter()
            .find(|arc| arc.place == p)
            .map_or(0, |arc| arc.weight as i64)
    };
    let row = |p| {
        net.transitions()
            .map(|t| weight(t, ArcKind::Output, p) - weight(t, ArcKind::Input, p))
            .collect()
    };
    net.places().map(row).collect()
}

fn rank(rows: &[Vec<i64>]) -> usize {
    const PRIME: i64 = 1_000_000_007;
    let mut rows = rows.to_vec();
    let mut rank = 0;
    while let Some(pivot) = rows.pop() {
        let Some(column) = pivot.iter().position(|entry| entry % PRIME != 0) else {
            continue;
        };
        rank += 1;
        for row in &mut rows {
            let factor = row[column];
            row.iter_mut()
                .zip(&pivot)
                .for_each(|(entry, own)| *entry = (*entry * pivot[column] - own * factor) % PRIME);
        }
    }
    rank
}

fn dense<Id: Copy>(
    invariants: &[Invariant<Id>],
    index: fn(Id) -> usize,
    len: usize,
) -> Vec<Vec<i64>> {
    let one = |invariant: &Invariant<Id>| {
        let mut weights = vec![0; len];
        invariant
            .terms()
            .iter()
            .for_each(|&(id, weight)| weights[index(id)] = weight);
        weights
    };
    invariants.iter().map(one).collect()
}

fn subsets(len: usize) -> impl Iterator<Item = Vec<usize>> {
    (1..1usize << len).map(move |bits| (0..len).filter(|bit| bits >> bit & 1 == 1).collect())
}

/// A minimal semiflow is the only flow on its rows, up to a factor, and positive on all of them.
fn check(rows: &[Vec<i64>], flows: &[Vec<i64>], semiflows: &[Vec<i64>]) {
    for weights in flows.iter().chain(semiflows) {
        let sum = |column: usize| {
            rows.iter()
                .zip(weights)
                .map(|(row, weight)| row[column] * weight)
                .sum::<i64>()
        };
        assert!((0..rows[0].len()).all(|column| sum(column) == 0));
    }
    assert_eq!(
        (flows.len(), rank(flows)),
        (rows.len() - rank(rows), flows.len())
    );
    let support = |weights: &Vec<i64>| {
        (0..rows.len())
            .filter(|&row| weights[row] > 0)
            .collect::<Vec<_>>()
    };
    let supports: Vec<_> = semiflows.iter().map(support).collect();
    for members in &supports {
        assert_eq!(
            rank(
                &members
                    .iter()
                    .map(|&row| rows[row].clone())
                    .collect::<Vec<_>>()
            ),
            members.len() - 1
        );
    }
    assert!(semiflows.iter().flatten().all(|&weight| weight >= 0));
    // Every set of rows that sums to 0 is made up of minimal semiflows.
    for set in subsets(rows.len()).filter(|set| {
        (0..rows[0].len()).all(|column| set.iter().map(|&row| rows[row][column]).sum::<i64>() == 0)
    }) {
        let inside: Vec<_> = supports
            .iter()
            .filter(|support| support.iter().all(|row| set.contains(row)))
            .collect();
        assert!(
            set.iter()
                .all(|row| inside.iter().any(|support| support.contains(row)))
        );
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn flows_span_the_kernel_and_semiflows_are_the_minimal_ones(net in plain_nets()) {
        let (structure, budget, rows) = (Structure::new(&net), Budget::new(), incidence(&net));
        let places = |all: Vec<_>| dense(&all, PlaceId::index, net.place_count());
        check(&rows, &places(structure.place_flows(&budget)?), &places(structure.place_semiflows(&budget)?));
        let columns: Vec<Vec<i64>> = (0..net.transition_count()).map(|column| rows.iter().map(|row| row[column]).collect()).collect();
        let transitions = |all: Vec<_>| dense(&all, placet::TransitionId::index, columns.len());
        check(&columns, &transitions(structure.transition_flows(&budget)?), &transitions(structure.transition_semiflows(&budget)?));
    }

    #[test]
    fn invariants_siphons_and_traps_hold_on_every_edge(net in bounded_nets()) {
        let (structure, budget, space) = (Structure::new(&net), Budget::new(), Naive::explore(&net, 400).unwrap());
        for invariant in [structure.place_flows(&budget)?, structure.place_semiflows(&budget)?].concat() {
            prop_assert!(space.markings.iter().all(|marking| invariant.value(marking) == invariant.value(net.initial_marking())));
        }
        let (siphons, traps) = (structure.minimal_siphons(&budget)?, structure.minimal_traps(&budget)?);
        for (source, edges) in space.successors.iter().enumerate() {
            let marked = |set: &[PlaceId], state: usize| set.iter().any(|place| space.markings[state][place.index()] > 0);
            for &(_, target) in edges {
                prop_assert!(siphons.iter().all(|siphon| marked(siphon, source) || !marked(siphon, target)));
                prop_assert!(traps.iter().all(|trap| !marked(trap, source) || marked(trap, target)));
            }
        }
    }

    #[test]
    fn all_minimal_siphons_and_traps_are_found(net in common::nets_with(&[], false)) {
        let (structure, all) = (Structure::new(&net), Vec::from_iter(net.places()));
        for (obliging, excusing, found, largest) in [
            (ArcKind::Output, ArcKind::Input, structure.minimal_siphons(&Budget::new())?, structure.largest_siphon(&all)?),
            (ArcKind::Input, ArcKind::Output, structure.minimal_traps(&Budget::new())?, structure.largest_trap(&all)?),
        ] {
            let sets = subsets(all.len()).map(|set| set.into_iter().map(PlaceId::new).collect::<Vec<_>>());
            let touches = |t, kind, set: &[PlaceId]| net.arcs(t, kind).iter().any(|arc| set.contains(&arc.place));
            let closed: Vec<_> = sets.filter(|set| net.transitions().all(|t| !touches(t, obliging, set) || touches(t, excusing, set))).collect();
            let mut minimal = closed.clone();
            minimal.retain(|set| !closed.iter().any(|other| other != set && other.iter().all(|place| set.contains(place))));
            minimal.sort();
            prop_assert_eq!(found, minimal);
            prop_assert_eq!(largest, closed.last().cloned().unwrap_or_default());
        }
    }
}

#[test]
fn negative_weights_are_kept_and_overflow_is_reported() {
    let (net, budget) = (common::net("t: -> p q"), Budget::new());
    let flows = Structure::new(&net).place_flows(&budget).unwrap();
    assert_eq!(dense(&flows, PlaceId::index, 2), [[1, -1]]);
    assert_eq!(Structure::new(&net).place_semiflows(&budget).unwrap(), []);
    let steep = common::net("s: a -> b*4000000000; t: b -> c*4000000000; u: c -> d*4000000000");
    assert_eq!(
        Structure::new(&steep)
            .place_semiflows(&budget)
            .unwrap_err()
            .kind(),
        ErrorKind::Overflow
    );
    assert_eq!(
        Structure::new(&steep)
            .place_flows(&budget)
            .unwrap_err()
            .kind(),
        ErrorKind::Overflow
    );
}

#[test]
fn large_plain_nets_need_little_memory() {
    const SIZE: usize = 3000;
    let budget = Budget::new().memory_limit(16 << 20);
    for (shape, semiflows, cycles) in [
        (crate::shapes::chain(SIZE), 1, 0),
        (crate::shapes::ring(SIZE), 1, 1),
        (crate::shapes::fork(SIZE), SIZE, 0),
        (crate::shapes::choice(SIZE), 1, 0),
    ] {
        let structure = Structure::new(&common::net(&shape));
        assert_eq!(structure.place_semiflows(&budget).unwrap().len(), semiflows);
        assert_eq!(structure.place_flows(&budget).unwrap().len(), semiflows);
        assert_eq!(
            structure.transition_semiflows(&budget).unwrap().len(),
            cycles
        );
        assert_eq!(structure.minimal_siphons(&budget).unwrap().len(), 1);
        assert_eq!(structure.minimal_traps(&budget).unwrap().len(), 1);
        let error = structure
            .place_semiflows(&Budget::new().memory_limit(10_000))
            .unwrap_err();
        assert_eq!(
            error.kind(),
            placet::ErrorKind::Stopped(placet::run::Stop::Memory)
        );
    }
}
