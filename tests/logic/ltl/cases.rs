//! Small nets whose verdicts and counterexamples are known.

use placet::ErrorKind;
use placet::check::{Checker, Engine};
use placet::logic::{Answer, Automaton, Formula, Ltl, Property, Reason, Technique, Verdict};
use placet::net::{Fairness, Net};
use placet::run::{Budget, Stop};

use crate::common::net;

fn check(net: &Net, formula: &str) -> Answer {
    let property = Property::ltl(Ltl::parse(formula, net).unwrap());
    Checker::new(net)
        .check(&[property], &Budget::new())
        .remove(0)
}

/// `true`, or the counterexample with `|` before its loop.
fn outcome(net: &Net, formula: &str) -> String {
    let answer = check(net, formula);
    let Some(run) = answer.witness() else {
        return answer.verdict().to_string();
    };
    let mut names: Vec<&str> = run.names(net).collect();
    run.loop_start()
        .into_iter()
        .for_each(|start| names.insert(start, "|"));
    names.join(" ")
}

fn fair(net: &Net, name: &str, fairness: Fairness) -> Net {
    net.with_fairness([(net.find_transition(name).unwrap(), fairness)])
        .unwrap()
}

#[test]
fn no_order_that_the_formula_sees_is_skipped() {
    let net = net("a=1; b=1; s: a -> c; t: b -> d");
    assert_eq!(outcome(&net, "G !(a && d)"), "t s |");
    assert_eq!(outcome(&net, "G !(b && c)"), "s t |");
}

#[test]
fn no_transition_is_ignored_unless_a_run_may() {
    let net = net("a=1; b=1; spin: a -> a; t: b -> c");
    assert_eq!(outcome(&net, "F G !c"), "t | spin");
    assert_eq!(outcome(&net, "F c"), "| spin");
    assert_eq!(outcome(&fair(&net, "t", Fairness::Weak), "F c"), "true");
}

#[test]
fn weak_fairness_excuses_a_transition_that_is_disabled_now_and_then() {
    let net = net("w=1; crash: w -> c; back: c -> w; finish: w -> d");
    assert_eq!(
        outcome(&fair(&net, "finish", Fairness::Weak), "F d"),
        "| crash back"
    );
    assert_eq!(
        outcome(&fair(&net, "finish", Fairness::Strong), "F d"),
        "true"
    );
}

#[test]
fn strong_fairness_leaves_the_part_of_a_component_that_never_enables() {
    let net = net("a=1; ab: a -> b; ba: b -> a; bc: b -> c; cb: c -> b; finish: a -> d");
    assert_eq!(
        outcome(&fair(&net, "finish", Fairness::Strong), "F d"),
        "ab | bc cb"
    );
}

#[test]
fn a_dead_marking_repeats_and_nothing_fires() {
    let net = net("p=1; t: p -> q");
    for formula in [
        "X X X q",
        "X G !fires(t)",
        "fires(t)",
        "F G deadlock",
        "p U G q",
    ] {
        assert_eq!(outcome(&net, formula), "true", "{formula}");
    }
    for formula in ["X X p", "G F fires(t)", "q", "false"] {
        assert_eq!(outcome(&net, formula), "t |", "{formula}");
    }
}

#[test]
fn steps_can_be_named() {
    let net = net("p=1; a: p -> q; b: q -> p");
    assert_eq!(outcome(&net, "G F fires(a)"), "true");
    assert_eq!(outcome(&net, "G (fires(a) <-> X fires(b))"), "true");
    assert_eq!(outcome(&net, "F G fires(a)"), "| a b");
}

#[test]
fn an_unbounded_net_needs_no_loop_and_no_search() {
    let net = net("t: -> p");
    assert_eq!(outcome(&net, "G (p || !p)"), "true");
    assert_eq!(
        check(&net, "F p || G !p").decided_by(),
        Some(Technique::TAUTOLOGY)
    );
    let answer = check(&net, "G p <= 2");
    assert_eq!(answer.verdict(), &Verdict::False);
    assert!(answer.witness().unwrap().steps().len() >= 3);
}

#[test]
fn the_state_equation_rules_out_runs() {
    let equation = |net: &Net, formula: &str| {
        let property = Property::ltl(Ltl::parse(formula, net).unwrap());
        let answers = Engine::named("equation")
            .unwrap()
            .check(net, &[property], &Budget::new());
        answers[0].verdict().to_bool()
    };
    let draining = net("p=1000000000000; t: p -> q; u: q -> r");
    assert_eq!(equation(&draining, "F G !q"), Some(true));
    assert_eq!(equation(&draining, "X (q U X X r >= 4)"), None);
    assert_eq!(equation(&draining, "X q && X X r <= 1"), Some(true));
    let round = net("a=1; go: a -> b made; on: b -> c; back: c -> a");
    assert_eq!(equation(&round, "G F a"), Some(true));
    assert_eq!(equation(&round, "G (a -> !b U c) || F G b"), None);
}

#[test]
fn many_fair_transitions_cost_no_larger_automaton() {
    let lines = (0..200).map(|at| format!("spin{at}: ?on ->"));
    let net = net(&format!(
        "on=1; off: on -> done; {}",
        lines.collect::<Vec<_>>().join(";")
    ));
    let net = net
        .with_fairness(net.transitions().map(|each| (each, Fairness::Weak)))
        .unwrap();
    assert_eq!(outcome(&net, "F done"), "true");
    let answer = check(&fair(&net, "off", Fairness::None), "F done");
    assert_eq!(answer.witness().unwrap().steps().len(), 200);
}

#[test]
fn a_huge_automaton_stops_at_the_budget() {
    let goals: Vec<String> = (0..40).map(|at| format!("F p{at}")).collect();
    let (formula, net) = Ltl::parse_free(&goals.join(" && ")).unwrap();
    let budget = Budget::new().memory_limit(1 << 20);
    let error = Automaton::new(&formula, &net, &budget).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stopped(Stop::Memory));
    let answers = Engine::named("ltl")
        .unwrap()
        .check(&net, &[Property::ltl(!formula)], &budget);
    assert_eq!(
        answers[0].verdict(),
        &Verdict::Unknown(Reason::Stopped(Stop::Memory))
    );
}

#[test]
fn ctl_inside_and_foreign_ids_are_faults() {
    let net = net("p=1; t: p ->");
    let foreign = Ltl::fires([placet::TransitionId::new(1)]);
    for formula in [Ltl::from(Formula::deadlock().ef()).globally(), foreign] {
        let answers = Checker::new(&net).check(&[Property::ltl(formula)], &Budget::new());
        assert!(matches!(
            answers[0].verdict(),
            Verdict::Unknown(Reason::Faulty(_))
        ));
    }
}

#[test]
fn the_deepest_formula_fits_a_small_stack() {
    let deep = || {
        let net = net("p=1; a: p -> q; b: q -> p");
        let formula = format!("{}(p && q){}", "X (q U ".repeat(120), ")".repeat(120));
        assert_eq!(outcome(&net, &formula), "| a b");
    };
    let thread = std::thread::Builder::new().stack_size(128 << 10);
    thread.spawn(deep).unwrap().join().unwrap();
}
