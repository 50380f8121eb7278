//! The known results of the example systems.

use placet::explore::Coverability;
use placet::logic::Reason;
use placet::rewrite::{Approximator, Finding, Method, Report, RuleId, System};
use placet::run::{Budget, CancelToken, Stop};
use placet::{Count, ErrorKind};

use crate::{example, size, unfold};

fn words(report: &Report) -> String {
    let words: Vec<String> = report.findings().iter().map(Finding::to_string).collect();
    words.join(" ")
}

fn check(system: &System, budget: &Budget) -> Report {
    Approximator::new(system)
        .search_effort(20_000)
        .check(system.patterns(), budget)
        .unwrap()
}

#[test]
fn sizes_and_findings_at_fixed_depths() {
    for (name, depth, expected, findings) in [
        ("ring", 0, [3, 12, 8], "absent absent absent"),
        ("ring", 1, [4, 28, 29], "absent absent absent"),
        ("ring-faulty", 0, [3, 12, 8], "occurs occurs absent"),
        ("chain", 0, [1, 4, 1], "unknown unknown unknown"),
        ("chain", 1, [2, 7, 2], "absent unknown unknown"),
        ("chain", 2, [3, 10, 3], "absent absent unknown"),
        ("servers", 0, [2, 7, 5], "absent occurs"),
        ("philosophers", 0, [1, 4, 3], "absent occurs"),
        ("philosophers", 1, [2, 22, 18], "absent occurs"),
        ("pairs", 0, [1, 3, 2], "occurs unknown"),
    ] {
        let system = example(&format!("{name}.gts"));
        let approximator = Approximator::new(&system)
            .depth(depth)
            .search_effort(20_000);
        let report = approximator
            .check(system.patterns(), &Budget::new())
            .unwrap();
        let found = (size(report.petri_graph().unwrap()), words(&report));
        assert_eq!(
            found,
            (expected, findings.to_owned()),
            "{name} at depth {depth}"
        );
    }
}

#[test]
fn the_ring_has_its_published_coverability_graph() {
    for file in ["ring.gts", "ring.xml", "ring.obgg"] {
        let graph = unfold(&example(file), 0);
        let coverability = Coverability::new(graph.net());
        let states = coverability.graph(&Budget::new()).unwrap();
        assert_eq!(
            (states.state_count(), states.edge_count()),
            (24, 56),
            "{file}"
        );
        assert_eq!(coverability.minimal_set(&Budget::new()).unwrap().len(), 12);
    }
}

#[test]
fn only_the_ring_nodes_are_unbounded() {
    let system = example("ring.gts");
    for depth in 0..2 {
        let bounds = unfold(&system, depth).bounds(&Budget::new()).unwrap();
        let one = Some(Count::from(1u64));
        for label in system.labels() {
            assert_eq!(
                bounds.of([label]).unwrap(),
                one.clone().filter(|_| label != "RingNode"),
                "{label}"
            );
        }
        assert_eq!(
            bounds
                .of(["token", "request", "response", "token"])
                .unwrap(),
            one
        );
        assert_eq!(bounds.of(["token", "RingEnv"]).unwrap().unwrap(), 2);
        assert_eq!(
            bounds.of(["tokens"]).unwrap_err().kind(),
            ErrorKind::Invalid
        );
    }
}

#[test]
fn messages_reach_only_their_own_class() {
    let graph = unfold(&example("ring.gts"), 0);
    assert_eq!(
        graph.labels_meeting_at("RingEnv", 0).unwrap(),
        ["proceed", "done"]
    );
    assert_eq!(graph.labels_meeting_at("RingRes", 0).unwrap(), ["request"]);
    let at_nodes = ["token", "response", "RingNodeNew", "init", "update"];
    assert_eq!(graph.labels_meeting_at("RingNode", 0).unwrap(), at_nodes);
    assert_eq!(
        graph.labels_meeting("RingRes").unwrap(),
        ["RingNode", "RingEnv", "request", "init"]
    );
}

#[test]
fn the_faulty_ring_really_sends_two_requests() {
    let system = example("ring-faulty.gts");
    let report = check(&system, &Budget::new());
    let Finding::Occurs(derivation) = &report.findings()[0] else {
        panic!("{report:?}")
    };
    let mut graph = system.initial_graphs()[0].clone();
    let mut rules = Vec::new();
    for step in derivation.steps() {
        graph = system.rewrite(&graph, step.rule, &step.edges).unwrap();
        rules.push(system.rule(step.rule).name());
    }
    rules.sort_unstable();
    assert_eq!(rules, ["InitNode", "InsertNode", "UseToken", "UseToken"]);
    assert_eq!(&graph, derivation.result());
    assert!(
        derivation
            .found()
            .iter()
            .all(|&edge| graph.edge(edge).unwrap().label() == "request")
    );
}

#[test]
fn a_step_needs_distinct_edges_that_fit() {
    let system: System = "initial A(x) A(y) B(y); R A(u) A(v) ->; S A(u) B(u) ->"
        .parse()
        .unwrap();
    let step = |rule, edges: &[usize]| {
        system.rewrite(&system.initial_graphs()[0], RuleId::new(rule), edges)
    };
    assert_eq!(step(0, &[1, 0]).unwrap().to_string(), "B(y)");
    for (rule, edges) in [
        (0, &[0, 0][..]),
        (0, &[0, 2]),
        (0, &[0]),
        (0, &[0, 9]),
        (1, &[0, 2]),
    ] {
        assert_eq!(step(rule, edges).unwrap_err().kind(), ErrorKind::NotEnabled);
    }
}

#[test]
fn the_depth_grows_until_the_budget_ends() {
    let (system, budget) = (example("chain.gts"), Budget::new().state_limit(6));
    let deepening = Approximator::new(&system).method(Method::Deepen);
    let report = deepening.check(system.patterns(), &budget).unwrap();
    assert_eq!(words(&report), "absent absent unknown");
    assert_eq!(
        report.findings()[2],
        Finding::Unknown(Reason::Stopped(Stop::States))
    );
    assert_eq!(report.petri_graph().unwrap().depth(), 5);
}

#[test]
fn the_witness_leads_past_what_a_blind_search_reaches() {
    let noise: String = (0..6)
        .map(|n| format!("Noise{n} Gen() -> Gen() Junk{n}(x)\n"))
        .collect();
    let stages: String = (0..40)
        .map(|n| format!("Next{n} At{n}(x) -> At{}(y) Link(x,y)\n", n + 1))
        .collect();
    let text = format!("initial Gen() At0(a)\n{noise}{stages}error end At40(x)");
    let system: System = text.parse().unwrap();
    let report = Approximator::new(&system)
        .depth(0)
        .check(system.patterns(), &Budget::new())
        .unwrap();
    let Finding::Occurs(derivation) = &report.findings()[0] else {
        panic!("{}", words(&report))
    };
    assert_eq!(derivation.steps().len(), 40);
}

#[test]
fn a_finite_system_is_decided_by_seeing_all_of_it() {
    let text = "initial At(a) Link(a,b) Link(b,a)\nMove At(x) Link(x,y) -> At(y) Link(x,y)\nerror loop Link(x,x)";
    let system: System = text.parse().unwrap();
    let report = Approximator::new(&system)
        .depth(0)
        .check(system.patterns(), &Budget::new())
        .unwrap();
    assert_eq!(
        (
            report.petri_graph().unwrap().node_count(),
            words(&report).as_str()
        ),
        (1, "absent")
    );
}

#[test]
fn an_unfinished_unfolding_proves_nothing() {
    let (system, token) = (example("ring.gts"), CancelToken::new());
    token.cancel();
    for (budget, stop) in [
        (Budget::new().cancel_token(&token), Stop::Cancelled),
        (Budget::new().memory_limit(100), Stop::Memory),
        (Budget::new().state_limit(3), Stop::States),
    ] {
        let report = check(&system, &budget);
        assert_eq!(
            (words(&report).as_str(), report.stop()),
            ("unknown unknown unknown", Some(stop))
        );
        assert!(report.petri_graph().is_none());
        assert_eq!(
            Approximator::new(&system)
                .unfold(&budget)
                .unwrap_err()
                .kind(),
            ErrorKind::Stopped(stop)
        );
    }
}
