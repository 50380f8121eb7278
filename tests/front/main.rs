//! The front door, and the searches that only it uses.

#[path = "../common/command.rs"]
mod command;
#[path = "../common/mod.rs"]
mod common;

mod commands;
mod ctl;
mod outputs;
mod table;
mod threads;
mod traces;

use common::{Naive, any_nets, formulas, net, predicates, seeded};
use placet::check::Checker;
use placet::explore::{Explorer, GuidedSearch, Outcome, Walker};
use placet::formats::Reader;
use placet::logic::{Answer, Formula, Property};
use placet::net::Net;
use placet::run::Budget;
use proptest::prelude::*;

fn verdicts(answers: &[Answer]) -> Vec<Option<bool>> {
    answers
        .iter()
        .map(|answer| answer.verdict().to_bool())
        .collect()
}

fn questions() -> impl Strategy<Value = (Net, Vec<Property>)> {
    any_nets().prop_flat_map(|net| {
        (Just(net.clone()), predicates(&net), predicates(&net)).prop_map(|(net, first, second)| {
            let searches = [
                Property::reachable(first.clone()),
                Property::invariant(second.clone()),
                Property::deadlock(),
                Property::one_safe(),
            ];
            let others = [
                Property::quasi_live(),
                Property::stable_place(),
                Property::live(),
                Property::holds((first.ef() | second.ax()).ag()),
                Property::bound(net.places().take(2)),
            ];
            (net, searches.into_iter().chain(others).collect())
        })
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn stubborn_sets_keep_every_verdict((net, properties) in questions()) {
        if Naive::explore(&net, 300).is_some() {
            let (searches, budget) = (&properties[..4], Budget::new());
            assert_eq!(verdicts(&GuidedSearch::new(&net).check(searches, &budget)), verdicts(&Explorer::new(&net).check(searches, &budget)));
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn local_search_keeps_every_verdict((formula, net) in any_nets().prop_flat_map(|net| (formulas(&net), Just(net)))) {
        if Naive::explore(&net, 1000).is_some() {
            let (property, budget) = ([Property::holds(formula)], Budget::new());
            assert_eq!(verdicts(&GuidedSearch::new(&net).check(&property, &budget)), verdicts(&Explorer::new(&net).check(&property, &budget)));
        }
    }
}

/// Large enough that most searches give up before one gets through.
fn crowd() -> Net {
    net("a=5; x=3; s: a -> b; t: b ?x -> c; u: c -> a; v: x !a -> y; w: y c -> x d; z: d*2 -> a")
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn giving_up_on_a_subformula_changes_no_verdict(formula in formulas(&crowd())) {
        let (net, property, budget) = (crowd(), [Property::holds(formula)], Budget::new());
        assert_eq!(verdicts(&GuidedSearch::new(&net).check(&property, &budget)), verdicts(&Explorer::new(&net).check(&property, &budget)));
    }
}

#[test]
fn local_search_shows_its_paths_on_an_endless_net() {
    let net = net(
        "idle=1; ask: idle -> wait; retry: wait -> wait; grant: wait -> done; log: ?done -> lines",
    );
    for (formula, verdict, steps, loop_start) in [
        ("AG (wait -> AF done)", false, "ask retry", Some(1)),
        ("E [!done U EX done]", true, "ask grant", None),
        (
            "EF (EG lines >= 3 || EX lines >= 2)",
            true,
            "ask grant log log",
            None,
        ),
    ] {
        let property = [Property::holds(Formula::parse(formula, &net).unwrap())];
        let answers = GuidedSearch::new(&net).check(&property, &Budget::new());
        let witness = answers[0].witness().unwrap();
        assert_eq!(verdicts(&answers), [Some(verdict)], "{formula}");
        assert_eq!(
            (
                Vec::from_iter(witness.names(&net)).join(" ").as_str(),
                witness.loop_start()
            ),
            (steps, loop_start)
        );
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn walks_and_the_front_door_never_contradict_the_explorer((net, properties) in questions()) {
        if Naive::explore(&net, 300).is_none() {
            return Ok(());
        }
        let expected = Explorer::new(&net).check(&properties, &Budget::new());
        let walked = Walker::new(&net).check(&properties, &Budget::new().state_limit(300));
        // So few states cut the first listing short, which leaves the work to the other engines.
        let shared = Checker::new(&net).check(&properties, &Budget::new().state_limit(4));
        for (found, expected) in walked.iter().zip(&expected).chain(shared.iter().zip(&expected)) {
            if found.verdict().to_bool().is_some() {
                assert_eq!((found.verdict(), found.value()), (expected.verdict(), expected.value()), "{found:?}");
            }
        }
    }
}

#[test]
fn a_reduced_search_sees_both_orders_and_ignores_no_transition() {
    for (text, formula) in [
        ("a=1; b=1; s: a -> c; t: b -> d", "EF (a && d)"),
        ("a=1; b=1; s: a -> c; t: b -> d", "EF (b && c)"),
        ("a=1; b=1; spin: a -> a; t: b -> c", "EF c"),
    ] {
        let net = net(text);
        let property = [Property::holds(Formula::parse(formula, &net).unwrap())];
        assert_eq!(
            verdicts(&GuidedSearch::new(&net).check(&property, &Budget::new())),
            [Some(true)]
        );
        assert_eq!(
            verdicts(&Walker::new(&net).check(&property, &Budget::new())),
            [Some(true)]
        );
    }
}

#[test]
fn a_space_too_large_to_list_is_counted_and_checked() {
    let budget = Budget::new();
    let net = Reader::new()
        .define("n", 30)
        .read_file("examples/nets/philosophers.pn", &budget)
        .unwrap();
    let summary = Checker::new(&net).count(&budget).unwrap();
    assert_eq!(
        (summary.outcome, summary.states.to_u64()),
        (Outcome::Complete, Some(3u64.pow(30) - 1))
    );

    let faulty = Property::reachable(Formula::marked(placet::PlaceId::new(10_000)));
    let properties = [
        faulty,
        Property::deadlock(),
        Property::live(),
        Property::one_safe(),
    ];
    let mut reported = Vec::new();
    let answers =
        Checker::new(&net).check_each(&properties, &budget, |index, _| reported.push(index));
    assert_eq!(
        verdicts(&answers),
        [None, Some(true), Some(false), Some(true)]
    );
    assert!(net.is_dead(&net.replay(answers[1].witness().unwrap().steps()).unwrap()));
    reported.sort_unstable();
    assert_eq!(reported, [1, 2, 3]);
}
