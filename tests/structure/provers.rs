//! The engines that decide without listing states, each alone against a naive search.

use placet::check::{Checker, Engine};
use placet::logic::{Answer, Formula, Property, Technique};
use placet::net::{ArcKind, Net};
use placet::run::Budget;
use placet::{explore::Explorer, formats::Reader};
use proptest::prelude::*;

use crate::common::{Naive, any_nets, formulas, net, nets_with, predicates, seeded};

fn alone(engine: &str, net: &Net, property: Property, budget: &Budget) -> Answer {
    let engine = Engine::named(engine).unwrap();
    engine.check(net, &[property], budget).remove(0)
}

fn verdict(engine: &str, net: &Net, property: Property) -> Option<bool> {
    (alone(engine, net, property, &Budget::new()).verdict()).to_bool()
}

fn holds(formula: &str, net: &Net) -> Property {
    Property::holds(Formula::parse(formula, net).unwrap())
}

fn with_goal() -> impl Strategy<Value = (Net, Formula)> {
    any_nets().prop_flat_map(|net| (Just(net.clone()), predicates(&net)))
}

fn with_formula() -> impl Strategy<Value = (Net, Formula)> {
    let nets = nets_with(&[ArcKind::Read, ArcKind::Inhibitor], true);
    nets.prop_flat_map(|net| (Just(net.clone()), formulas(&net)))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn reachability_agrees_with_a_naive_search((net, goal) in with_goal()) {
        let Some(space) = Naive::explore(&net, 300) else { return Ok(()) };
        let (expected, budget) = (space.reaches(&net, &goal), Budget::new().state_limit(300));
        for engine in ["induction", "equation", "walks"] {
            let found = alone(engine, &net, Property::reachable(goal.clone()), &budget);
            prop_assert_ne!(found.verdict().to_bool(), Some(!expected), "{}", engine);
            prop_assert_eq!(found.witness().is_some(), found.verdict().to_bool() == Some(true));
        }
    }

    #[test]
    fn going_home_agrees_with_the_explorer((net, formula) in with_formula()) {
        if Naive::explore(&net, 300).is_none() {
            return Ok(());
        }
        let nested = Property::holds(formula.ef().ag());
        let properties = [Property::reversible(), Property::live(), nested];
        let expected = Explorer::new(&net).check(&properties, &Budget::new());
        for engine in ["home", "walks"] {
            let budget = Budget::new().state_limit(2000);
            let found = Engine::named(engine).unwrap().check(&net, &properties, &budget);
            for (found, expected) in found.iter().zip(&expected) {
                let is_decided = found.verdict().to_bool().is_some();
                prop_assert!(!is_decided || found.verdict() == expected.verdict(), "{}", engine);
            }
        }
    }

    #[test]
    fn estimates_of_bounds_meet_at_the_bound(net in any_nets()) {
        let Some(space) = Naive::explore(&net, 300) else { return Ok(()) };
        let engines = ["walks", "equation", "guided"].map(|name| Engine::named(name).unwrap());
        let properties = Vec::from_iter(net.places().map(|place| Property::bound([place])));
        let answers = Checker::new(&net).engines(engines).check(&properties, &Budget::new());
        for (place, answer) in answers.iter().enumerate() {
            let most = space.markings.iter().map(|marking| marking[place]).max();
            prop_assert_eq!(answer.value().and_then(|value| value.to_u64()), most);
        }
    }
}

const LINE: &str = "idle=50000; card=30000; lock=1; start: idle card -> waiting; \
    enter: waiting lock -> busy; redo: busy -> waiting lock; leave: busy -> done lock card; \
    pack: done*2 -> idle*2; unpack: done -> idle";

#[test]
fn thousands_of_tokens_are_shown_to_go_home() {
    let net = net(LINE);
    let nested = holds("AG EF (done >= 40 && waiting >= 25000)", &net);
    for property in [Property::reversible(), Property::live(), nested] {
        assert_eq!(verdict("home", &net, property), Some(true));
    }
    let leaking = crate::common::net(&format!("{LINE}; lose: done ->"));
    assert_eq!(verdict("home", &leaking, Property::reversible()), None);
}

#[test]
fn walks_move_thousands_of_tokens_in_few_steps() {
    let net = net("a=20000; t: a -> b; u: b*2 -> c; v: b -> a; w: c -> a*2");
    let budget = Budget::new().state_limit(5000);
    let found = alone("walks", &net, holds("EF c >= 9999", &net), &budget);
    assert!(found.witness().unwrap().steps().len() > 29_900);
}

#[test]
fn walks_find_where_a_transition_is_lost() {
    let net = net("a=1; b=1; spin: a -> a; go: b -> c; back: c -> b; quit: c ->");
    let found = alone("walks", &net, Property::live(), &Budget::new());
    let end = net.replay(found.witness().unwrap().steps()).unwrap();
    assert_eq!(
        (found.verdict().to_bool(), end),
        (Some(false), vec![1, 0, 0])
    );
}

#[test]
fn one_pump_can_feed_another() {
    let net = net("one=1; fill: ?one -> a; switch: one -> two; pour: ?two a -> b");
    let engines = Engine::named("walks");
    let bound = [Property::bound(net.find_place("b"))];
    let answer = &Checker::new(&net)
        .engines(engines)
        .check(&bound, &Budget::new())[0];
    assert_eq!(
        (answer.decided_by(), answer.value()),
        (Some(Technique::UNBOUNDEDNESS), None)
    );
}

/// Each net's equation has solutions for the goal, with no marked trap left empty.
#[test]
fn solutions_that_have_no_order_are_ruled_out() {
    for (text, goal) in [
        ("s=1; left: s -> a; right: s -> k; t: a ?k -> b", "EF b"),
        (
            "s=1; left: s -> a; right: s -> k; t: k -> k b",
            "EF (a && b)",
        ),
    ] {
        let net = net(text);
        assert_eq!(
            verdict("equation", &net, holds(goal, &net)),
            Some(false),
            "{text}"
        );
    }
}

#[test]
fn induction_proves_what_needs_more_than_traps() {
    let net = net(
        "a=1; b=1; ask1: a -> w1; ask2: b -> w2; in1: w1 !c2 -> c1; in2: w2 !c1 -> c2; \
        out1: c1 -> a n; out2: c2 -> b n",
    );
    assert_eq!(
        verdict("induction", &net, holds("AG !(c1 && c2)", &net)),
        Some(true)
    );
    let reader = Reader::new().define("n", 4);
    let net = (reader.read_file("examples/nets/philosophers.pn", &Budget::new())).unwrap();
    assert_eq!(verdict("induction", &net, Property::deadlock()), Some(true));
}

#[test]
fn a_long_repetition_replays_like_single_firings() {
    let net = net("a=100; c<=60; t: a -> b; u: a -> c; v: a*2 !d*30 -> a d");
    for (name, most) in [("t", 100), ("u", 60), ("v", 30)] {
        let step = net.find_transition(name).unwrap();
        let mut marking = net.initial_marking().to_vec();
        (0..most).for_each(|_| net.fire(step, &mut marking).unwrap());
        assert_eq!(net.replay(&vec![step; most]).unwrap(), marking);
        for extra in [1, 2, 50] {
            let error = net.replay(&vec![step; most + extra]).unwrap_err();
            assert_eq!(error.trace().unwrap().len(), most, "{name}");
        }
    }
}
