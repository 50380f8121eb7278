//! Refinement and the backward search.

use placet::logic::Reason;
use placet::rewrite::{Approximator, Finding, Hypergraph, Method, ProofKind, Report, System};
use placet::run::{Budget, Stop};

use crate::{example, size};

fn check(system: &System, method: Method, patterns: &[Hypergraph]) -> Report {
    let approximator = Approximator::new(system).method(method);
    approximator.check(patterns, &Budget::new()).unwrap()
}

/// The size of the Petri graph with which the method proves the patterns absent.
fn proof_size(system: &System, method: Method, patterns: &[Hypergraph]) -> [usize; 3] {
    let report = check(system, method, patterns);
    assert!((0..patterns.len()).all(|at| report.proof(at) == Some(ProofKind::PetriGraph)));
    size(report.petri_graph().unwrap())
}

#[test]
fn every_pattern_of_the_examples_is_decided() {
    for entry in std::fs::read_dir("examples/graphs").unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".xml") {
            continue;
        }
        let system = example(&name);
        let report = check(&system, Method::Automatic, system.patterns());
        let absent = report
            .findings()
            .iter()
            .filter(|it| **it == Finding::Absent);
        assert!(
            !report
                .findings()
                .iter()
                .any(|it| matches!(it, Finding::Unknown(_))),
            "{name}"
        );
        let certificate = report.certificate(&Budget::new()).unwrap();
        assert_eq!(certificate.claims().count(), absent.count(), "{name}");
        certificate.check(&Budget::new()).unwrap();
    }
}

#[test]
fn refinement_needs_no_larger_petri_graph_than_deepening() {
    for (name, patterns, is_smaller) in [
        ("ring", 3, false),
        ("chain", 2, false),
        ("sessions", 1, true),
    ] {
        let system = example(&format!("{name}.gts"));
        let [refined, deepened] = [Method::Refine, Method::Deepen]
            .map(|method| proof_size(&system, method, &system.patterns()[..patterns]));
        assert!(
            (0..3).all(|at| refined[at] <= deepened[at]),
            "{name}: {refined:?} {deepened:?}"
        );
        assert_eq!(refined != deepened, is_smaller, "{name}");
    }
}

#[test]
fn refinement_tells_two_growing_families_apart() {
    let text = "initial Zone(a) Zone(b) Gate(b,a) Guest(a) Admin(b)
        Grow  Zone(x) -> Zone(x) Zone(y) Road(x,y) Road(y,x)
        Roam  Guest(x) Road(x,y) Zone(y) -> Guest(y) Road(x,y) Zone(y)
        Tour  Admin(x) Road(x,y) Zone(y) -> Admin(y) Road(x,y) Zone(y)
        Leave Admin(x) Gate(x,y) -> Admin(y) Gate(x,y)
        error inside Guest(x) Gate(x,y)";
    let system: System = text.parse().unwrap();
    assert!(proof_size(&system, Method::Refine, system.patterns())[0] <= 6);
    let deepening = Approximator::new(&system).depth(1).search_effort(1_000);
    let report = deepening.check(system.patterns(), &Budget::new()).unwrap();
    assert!(matches!(report.findings()[0], Finding::Unknown(_)));
}

#[test]
fn the_backward_search_proves_what_no_depth_does() {
    for name in ["chain.gts", "tree.gts"] {
        let system = example(name);
        let report = check(&system, Method::Backward, system.patterns());
        assert!(
            (0..system.patterns().len()).all(|at| report.proof(at) == Some(ProofKind::Backward))
        );
        assert!(report.petri_graph().is_none());
    }
}

#[test]
fn the_backward_search_finds_a_sequence() {
    let path: Hypergraph = "Root(a) Child(a,b) Child(b,c) Child(c,d) Child(a,e) Child(e,f)"
        .parse()
        .unwrap();
    let report = check(&example("tree.gts"), Method::Backward, &[path]);
    let Finding::Occurs(derivation) = &report.findings()[0] else {
        panic!("{report:?}")
    };
    assert_eq!(derivation.steps().len(), 4);
}

#[test]
fn a_backward_search_without_end_keeps_to_its_budget() {
    let text =
        "initial At(a) Goal(b); Move At(x) Link(x,y) -> At(y) Link(x,y); error met At(x) Goal(x)";
    let system: System = text.parse().unwrap();
    let approximator = Approximator::new(&system).method(Method::Backward);
    let report = approximator
        .check(system.patterns(), &Budget::new().state_limit(12))
        .unwrap();
    assert_eq!(
        report.findings(),
        [Finding::Unknown(Reason::Stopped(Stop::States))]
    );
}
