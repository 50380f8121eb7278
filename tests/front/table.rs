//! Every engine of the table, alone and in the portfolio, against the explorer.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use placet::check::{Checker, Engine};
use placet::explore::{Explorer, Outcome};
use placet::formats::Reader;
use placet::logic::{Answer, Formula, Property, PropertyKind, Reason, Technique, Verdict};
use placet::net::Net;
use placet::run::{Budget, Stop};
use proptest::prelude::*;

use crate::common::{Naive, formulas, net, seeded};
use crate::{questions, verdicts};

fn assert_agree(found: &[Answer], expected: &[Answer], who: impl std::fmt::Debug) {
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        if found.verdict().to_bool().is_some() {
            let (found, expected) = (
                (found.verdict(), found.value()),
                (expected.verdict(), expected.value()),
            );
            assert_eq!(found, expected, "{who:?} on property {index}");
        }
    }
}

fn philosophers(count: i64) -> Net {
    let reader = Reader::new().define("n", count);
    reader
        .read_file("examples/nets/philosophers.pn", &Budget::new())
        .unwrap()
}

fn holds(formula: &str, net: &Net) -> Property {
    Property::holds(Formula::parse(formula, net).unwrap())
}

fn with_ctl() -> impl Strategy<Value = (Net, Vec<Property>)> {
    questions().prop_flat_map(|(net, properties)| {
        prop::collection::vec(formulas(&net), 2).prop_map(move |formulas| {
            let more = formulas
                .into_iter()
                .map(Property::holds)
                .chain([Property::reversible()]);
            (
                net.clone(),
                properties.iter().cloned().chain(more).collect(),
            )
        })
    })
}

proptest! {
    #![proptest_config(seeded(120))]

    /// With one engine there is no first listing, so reductions and parts do the work.
    #[test]
    fn no_engine_contradicts_the_explorer((net, properties) in with_ctl()) {
        if Naive::explore(&net, 200).is_none() {
            return Ok(());
        }
        let expected = Explorer::new(&net).check(&properties, &Budget::new());
        let budget = Budget::new().state_limit(400).time_limit(Duration::from_secs(2));
        for engine in Engine::all() {
            assert_agree(&engine.check(&net, &properties, &budget), &expected, engine);
            assert_agree(&Checker::new(&net).engines([engine]).check(&properties, &budget), &expected, [engine]);
        }
    }

    #[test]
    fn engines_side_by_side_decide_everything((net, properties) in with_ctl()) {
        if Naive::explore(&net, 200).is_none() {
            return Ok(());
        }
        let expected = Explorer::new(&net).check(&properties, &Budget::new());
        let others = Engine::all().filter(|engine| engine.name() != "explicit");
        let checker = Checker::new(&net).engines(others).threads(3);
        let found = checker.check(&properties, &Budget::new());
        assert_eq!(verdicts(&found), verdicts(&expected));
        assert_agree(&found, &expected, "three threads");
        for (property, expected) in properties.chunks(1).zip(expected.chunks(1)) {
            assert_agree(&checker.check(property, &Budget::new()), expected, property);
        }
    }
}

#[test]
fn bounds_and_goals_are_split_for_an_engine_that_only_searches() {
    let net = net("a=37; k=1; t: a ?k -> b*3; u: b*2 -> c; v: k*2 -> c");
    let bound = Property::bound(net.find_place("c"));
    let properties = [bound, Property::quasi_live(), Property::stable_place()];
    let answers = Checker::new(&net)
        .engines(Engine::named("guided"))
        .check(&properties, &Budget::new());
    assert_eq!(verdicts(&answers), [Some(true), Some(false), Some(true)]);
    assert_eq!(answers[0].value().unwrap().to_u64(), Some(55));
    assert_eq!(
        answers[0].decided_by().map(Technique::name),
        Some("searches for its parts")
    );
}

#[test]
fn a_kept_space_answers_later_questions() {
    for (count, technique) in [
        (4, Technique::STATE_GRAPH),
        (20, Technique::DECISION_DIAGRAMS),
    ] {
        let net = philosophers(count);
        let checker = Checker::new(&net);
        let summary = checker.keep_space(&Budget::new()).unwrap();
        assert_eq!(summary.outcome, Outcome::Complete);
        assert_eq!(summary.states.to_u64(), Some(3u64.pow(count as u32) - 1));
        for (formula, verdict) in [
            ("AG EF fork_busy0", true),
            ("AG EF fork_free0", false),
            ("EF deadlock", true),
        ] {
            let answers = checker.check(&[holds(formula, &net)], &Budget::new());
            assert_eq!(
                (verdicts(&answers)[0], answers[0].decided_by()),
                (Some(verdict), Some(technique))
            );
        }
    }
}

#[test]
fn a_checker_that_is_asked_often_goes_straight_to_the_state_equation() {
    let net = philosophers(30);
    let checker = Checker::new(&net);
    let ask = |seat: usize| {
        let formula = format!("AG !(philosopher_eating{seat} && philosopher_thinking{seat})");
        checker
            .check(&[holds(&formula, &net)], &Budget::new())
            .remove(0)
    };
    let answers: Vec<Answer> = (0..30).map(ask).collect();
    assert_eq!(verdicts(&answers), [Some(true); 30]);
    assert_eq!(answers[29].decided_by(), Some(Technique::STATE_EQUATION));
}

#[test]
fn threads_share_one_memory_limit_and_report_on_the_callers() {
    const LIMIT: u64 = 4 << 20;
    let net = net(
        "a=100000; b=100000; c=100000; r: a -> x; s: b ?x -> y; t: c ?y -> z; u: x y z -> a b c",
    );
    let (caller, most) = (std::thread::current().id(), Arc::new(Mutex::new(0)));
    let seen = Arc::clone(&most);
    let budget = Budget::new()
        .time_limit(Duration::from_secs(60))
        .memory_limit(LIMIT)
        .on_progress(move |progress| {
            assert_eq!(std::thread::current().id(), caller);
            let mut seen = seen.lock().unwrap();
            *seen = progress.memory.max(*seen);
        });
    let engines = ["explicit", "guided"].into_iter().filter_map(Engine::named);
    let answers = Checker::new(&net)
        .engines(engines)
        .threads(2)
        .check(&[holds("AG EF a == 100000", &net)], &budget);
    assert_eq!(
        answers[0].verdict(),
        &Verdict::Unknown(Reason::Stopped(Stop::Memory))
    );
    assert!(*most.lock().unwrap() <= LIMIT);
}

#[test]
fn deeply_nested_next_operators_end() {
    let net = net("a=1; c=1; s: a -> b; t: b -> a; u: c -> d; v: d -> c");
    let engine = Engine::named("guided").unwrap();
    for (goal, verdict) in [("(a && b)", false), ("(a && c)", true)] {
        let property = holds(&("EX ".repeat(60) + goal), &net);
        let answers = engine.check(
            &net,
            &[property],
            &Budget::new().time_limit(Duration::from_secs(60)),
        );
        assert_eq!(verdicts(&answers), [Some(verdict)]);
    }
}

#[test]
fn a_property_shows_what_it_asks() {
    let formula = Formula::deadlock().ef();
    assert_eq!(Property::deadlock().kind(), PropertyKind::Holds(&formula));
    assert_eq!(Property::live().kind(), PropertyKind::Live);
}

#[cfg(feature = "self-test")]
#[test]
fn a_row_is_all_that_a_new_engine_needs() {
    let net = net("t: -> p");
    let (property, budget) = ([Property::reversible()], Budget::new());
    // The explorer would get there first, by its coverability graph.
    let others = Engine::all().filter(|engine| engine.name() != "explicit");
    let answers = Checker::new(&net).engines(others).check(&property, &budget);
    assert_eq!(
        (answers[0].verdict(), answers[0].technique()),
        (&Verdict::False, Some("toy"))
    );

    #[cfg(feature = "cli")]
    {
        let arguments = [
            "check",
            "-",
            "--format",
            "tina",
            "--reversible",
            "--engine",
            "toy",
        ];
        let json = crate::command::json_of(&arguments, b"tr t -> p", 0);
        assert_eq!(json["results"][0]["technique"], "toy");
    }
}
