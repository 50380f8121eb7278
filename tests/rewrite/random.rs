//! Random small systems, against the naive definitions.

use std::collections::HashMap;

use placet::explore::Coverability;
use placet::rewrite::{
    Approximator, Certificate, Finding, Hypergraph, Method, PetriGraph, ProofKind, System,
    SystemBuilder,
};
use placet::run::Budget;
use placet::{PlaceId, TransitionId};
use proptest::prelude::*;

use crate::common::seeded;
use crate::naive::{self, Reached};
use crate::size;

const LABELS: [(&str, usize); 4] = [("Go", 0), ("A", 1), ("B", 1), ("Link", 2)];

fn graphs(edges: std::ops::Range<usize>, nodes: usize) -> impl Strategy<Value = Hypergraph> {
    let edge = (prop::sample::select(&LABELS[..]), [0..nodes, 0..nodes]);
    prop::collection::vec(edge, edges).prop_map(|edges| {
        let mut graph = Hypergraph::named("g");
        for ((label, arity), nodes) in edges {
            graph.add_edge(label, nodes[..arity].iter().map(|node| format!("n{node}")));
        }
        graph
    })
}

fn systems() -> impl Strategy<Value = System> {
    let rules = prop::collection::vec((graphs(1..3, 3), graphs(0..4, 4)), 1..5);
    let patterns = prop::collection::vec(graphs(1..4, 3), 4);
    (graphs(2..6, 3), rules, patterns).prop_map(|(initial, rules, patterns)| {
        let mut builder = SystemBuilder::new();
        builder.initial(&initial);
        for (number, (left, right)) in rules.iter().enumerate() {
            builder.rule(&format!("r{number}"), left, right);
        }
        patterns
            .iter()
            .for_each(|pattern| _ = builder.pattern(pattern));
        builder.build().unwrap()
    })
}

/// Few random systems outgrow this, and those are left out.
fn budget() -> Budget {
    Budget::new().state_limit(400)
}

fn places_as_edges(graph: &PetriGraph) -> naive::Edges {
    graph
        .net()
        .places()
        .map(|place| (graph.label(place).to_owned(), graph.nodes(place).collect()))
        .collect()
}

/// Whether the run to each graph is a run of the net, with its edges as the tokens.
fn simulates(petri: &PetriGraph, reached: &[Reached], start: Vec<usize>) -> bool {
    let (net, host) = (petri.net(), places_as_edges(petri));
    let mut images: Vec<(Vec<usize>, Vec<TransitionId>)> = Vec::new();
    for (graph, origin) in reached {
        let (mut places, mut steps) = (start.clone(), Vec::new());
        if let Some((parent, rule, found)) = origin {
            (places, steps) = images[*parent].clone();
            let inputs = || found.iter().map(|&edge| PlaceId::new(places[edge]));
            let mirrors = |&step: &TransitionId| {
                petri.rule(step) == *rule && petri.left_places(step).eq(inputs())
            };
            let Some(step) = net.transitions().find(mirrors) else {
                return false;
            };
            places = (0..places.len())
                .filter(|edge| !found.contains(edge))
                .map(|edge| places[edge])
                .collect();
            places.extend(petri.right_places(step).map(PlaceId::index));
            steps.push(step);
        }
        let mut nodes = HashMap::new();
        let is_morphism = graph.edges().zip(&places).all(|(edge, &place)| {
            edge.label() == host[place].0
                && edge
                    .nodes()
                    .zip(&host[place].1)
                    .all(|(node, image)| *nodes.entry(node).or_insert(image) == image)
        });
        let is_marking = |marking: Vec<u64>| {
            naive::covers(&marking, &places) && marking.iter().sum::<u64>() == places.len() as u64
        };
        if !is_morphism || !net.replay(&steps).is_ok_and(is_marking) {
            return false;
        }
        images.push((places, steps));
    }
    true
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn sizes_agree_with_one_step_at_a_time(system in systems(), depth in 0..3usize) {
        if let Some(expected) = naive::unfolded_size(&system, depth, 30) {
            prop_assert_eq!(size(&crate::unfold(&system, depth)), expected, "{}", system);
        }
    }

    #[test]
    fn every_reached_graph_maps_onto_a_reachable_marking(system in systems(), depth in 0..2usize) {
        let Ok(petri) = Approximator::new(&system).depth(depth).unfold(&budget()) else { return Ok(()) };
        let reached = naive::rewrite(&system, 100);
        let mut marked = places_as_edges(&petri);
        marked.truncate(petri.net().initial_marking().iter().rposition(|&tokens| tokens > 0).unwrap() + 1);
        let starts = naive::matches(&reached[0].0, &marked);
        prop_assert!(starts.into_iter().any(|start| simulates(&petri, &reached, start)), "{}", system);

        let Ok(bounds) = petri.bounds(&budget()) else { return Ok(()) };
        for label in system.labels() {
            let count = |(graph, _): &Reached| graph.edges().filter(|edge| edge.label() == label).count() as u64;
            let most = reached.iter().map(count).max().unwrap();
            prop_assert!(bounds.of([label]).unwrap().is_none_or(|bound| bound >= most.into()));
        }
    }

    #[test]
    fn findings_agree_with_rewriting_and_with_the_net(system in systems(), depth in 0..2usize) {
        let approximator = Approximator::new(&system).depth(depth).search_effort(5_000);
        let report = approximator.check(system.patterns(), &budget()).unwrap();
        let Some(petri) = report.petri_graph() else { return Ok(()) };
        let reached = naive::rewrite(&system, 40);
        let maximal = Coverability::new(petri.net()).minimal_set(&budget());
        for (pattern, finding) in system.patterns().iter().zip(report.findings()) {
            if reached.iter().any(|(graph, _)| !naive::real_matches(pattern, graph).is_empty()) {
                prop_assert!(matches!(finding, Finding::Occurs(_)), "{} is {} in\n{}", pattern, finding, system);
            }
            if let Finding::Occurs(derivation) = finding {
                prop_assert!(naive::real_matches(pattern, derivation.result()).iter().any(|found| found == derivation.found()));
            }
            let is_covered = |found: &Vec<usize>| maximal.iter().flatten().any(|marking| naive::covers(marking, found));
            if maximal.is_ok() && !naive::matches(pattern, &places_as_edges(petri)).iter().any(is_covered) {
                prop_assert_eq!(finding, &Finding::Absent);
            }
        }
    }

    #[test]
    fn every_method_agrees_with_rewriting_and_has_its_certificate(system in systems()) {
        let reached = naive::rewrite(&system, 60);
        let occurs = |pattern| reached.iter().any(|(graph, _)| !naive::real_matches(pattern, graph).is_empty());
        let mut decided = vec![None; system.patterns().len()];
        for method in [Method::Automatic, Method::Refine, Method::Backward] {
            // With no forward search to speak of, the method itself has to find what occurs.
            let approximator = Approximator::new(&system).method(method).search_effort(1);
            let report = approximator.check(system.patterns(), &Budget::new().state_limit(25)).unwrap();
            let mut certified = Vec::new();
            for (position, (pattern, finding)) in system.patterns().iter().zip(report.findings()).enumerate() {
                let is_found = match finding {
                    Finding::Unknown(_) => continue,
                    Finding::Absent => false,
                    Finding::Occurs(run) => {
                        prop_assert!(naive::real_matches(pattern, run.result()).iter().any(|found| found == run.found()));
                        true
                    }
                };
                prop_assert!(is_found || !occurs(pattern), "{:?} misses {} in\n{}", method, pattern, system);
                prop_assert_eq!(*decided[position].get_or_insert(is_found), is_found, "{} in\n{}", pattern, system);
                certified.extend(report.proof(position).filter(|&proof| proof != ProofKind::Exhaustive).map(|_| (0, pattern)));
            }
            let text = report.certificate(&Budget::new()).unwrap().to_string();
            let read = Certificate::parse(&text, &system, &Budget::new()).unwrap();
            prop_assert!(read.claims().count() == certified.len() && read.claims().all(|claim| certified.contains(&claim)));
            prop_assert_eq!(read.check(&Budget::new()).is_ok(), !certified.is_empty(), "{}{}", system, text);
        }
    }

    #[test]
    fn a_certificate_that_passes_for_another_system_is_true_of_it(system in systems(), more in (graphs(1..3, 3), graphs(1..4, 4))) {
        let report = Approximator::new(&system).check(system.patterns(), &Budget::new().state_limit(25)).unwrap();
        let text = report.certificate(&Budget::new()).unwrap().to_string();
        let other: System = format!("{system}extra {} -> {}", more.0, more.1).parse().unwrap();
        let certificate = Certificate::parse(&text, &other, &Budget::new()).unwrap();
        if certificate.check(&Budget::new()).is_ok() {
            for (graph, _) in naive::rewrite(&other, 60) {
                prop_assert!(certificate.claims().all(|claim| naive::real_matches(claim.1, &graph).is_empty()), "{}{}", other, text);
            }
        }
    }

    #[test]
    fn a_printed_system_reads_back(system in systems()) {
        prop_assert_eq!(system.to_string().parse::<System>().unwrap().to_string(), system.to_string());
    }
}
