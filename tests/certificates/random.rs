//! Random nets and properties, and random damage to their certificates.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use placet::certificate::Certificate;
use placet::check::{Checker, Engine};
use placet::logic::{Formula, Ltl, Property, Verdict};
use placet::net::{ArcKind, Fairness, Net, NetBuilder};
use placet::{PlaceId, TransitionId};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::common::{Naive, any_nets, formulas, predicates, seeded};
use crate::{budget, certify, checked, oracle, text_of, z3_confirms};

const MOST_STATES: usize = 400;

fn draw<S: Strategy>(strategy: S, runner: &mut TestRunner) -> S::Value {
    strategy.new_tree(runner).unwrap().current()
}

/// Cycles of steps that test or wait for each other. They have sequences to fuse, and the state
/// equation misses much of what they cannot do.
fn processes(rng: &mut Rng) -> Net {
    let (mut builder, mut steps) = (NetBuilder::new(), Vec::new());
    for _ in 0..rng.usize(2..4) {
        let (first, length) = (steps.len(), rng.usize(3..8));
        for at in 0..length {
            builder.place(&format!("p{}", first + at), u64::from(at == 0));
            steps.push((first + at, first + (at + 1) % length));
        }
    }
    let places = steps.len();
    for (number, (from, to)) in steps.into_iter().enumerate() {
        let step = builder.transition(&format!("t{number}"));
        builder
            .input(PlaceId::new(from), step, 1)
            .output(step, PlaceId::new(to), 1);
        let (other, next) = (
            PlaceId::new(rng.usize(..places)),
            PlaceId::new(rng.usize(..places)),
        );
        match rng.usize(..12) {
            0 | 1 => builder.read(other, step, 1),
            2 => builder.inhibitor(other, step, 1),
            3 => builder.input(other, step, 1).output(step, next, 1),
            _ => &mut builder,
        };
    }
    builder.build().unwrap()
}

fn ltl(net: &Net, depth: u32, rng: &mut Rng, runner: &mut TestRunner) -> String {
    let (pick, transitions) = (rng.usize(..9), net.transition_count());
    let mut inner = || ltl(net, depth - 1, rng, runner);
    match pick {
        _ if depth == 0 && pick < 2 && transitions > 0 => format!("fires(t{})", pick % transitions),
        _ if depth == 0 => format!("({})", draw(predicates(net), runner).display(net)),
        0..4 => format!("{} ({})", ["X", "F", "G", "!"][pick], inner()),
        _ => format!(
            "({}) {} ({})",
            inner(),
            ["U", "R", "W", "&&", "||"][pick - 4],
            inner()
        ),
    }
}

/// How many properties of a [`Sample`], from the first, must always be certified.
const REQUIRED: usize = 9;

struct Sample {
    net: Net,
    space: Naive,
    properties: Vec<Property>,
}

/// Bounded nets with properties of every kind. `PROPTEST_CASES` asks for more.
fn samples(count: usize) -> impl Iterator<Item = Sample> {
    let count = std::env::var("PROPTEST_CASES").map_or(count, |cases| cases.parse().unwrap());
    let (mut rng, mut runner) = (Rng::with_seed(7), TestRunner::new(seeded(1)));
    let next = move || {
        let runner = &mut runner;
        let net = if rng.bool() {
            processes(&mut rng)
        } else {
            draw(any_nets(), runner)
        };
        let space = Naive::explore(&net, MOST_STATES)?;
        let kinds = [
            Fairness::None,
            Fairness::None,
            Fairness::Weak,
            Fairness::Strong,
        ];
        let fairness = Vec::from_iter(net.transitions().map(|one| (one, kinds[rng.usize(..4)])));
        let net = net.with_fairness(fairness).unwrap();
        let mut place = || PlaceId::new(rng.usize(..net.place_count()));
        let pair = format!("EF (p{} && p{})", place().index(), place().index());
        let properties = vec![
            Property::deadlock(),
            Property::one_safe(),
            Property::quasi_live(),
            Property::stable_place(),
            Property::bound([place(), place()]),
            Property::parse(&pair, &net).unwrap(),
            Property::reachable(draw(predicates(&net), runner)),
            Property::invariant(draw(predicates(&net), runner)),
            Property::holds(
                draw(predicates(&net), runner).ef() | draw(predicates(&net), runner).ag(),
            ),
            Property::live(),
            Property::holds(draw(formulas(&net), runner)),
            Property::ltl(Ltl::parse(&ltl(&net, 2, &mut rng, runner), &net).unwrap()),
        ];
        Some(Sample {
            net,
            space,
            properties,
        })
    };
    std::iter::repeat_with(next).flatten().take(count)
}

fn assert_true(certificate: &Certificate, space: &Naive) {
    let net = certificate.net();
    for claim in certificate.claims() {
        let claimed = (claim.verdict(), claim.value().cloned());
        let is_right =
            oracle::answer(net, space, claim.property()).is_none_or(|own| own == claimed);
        assert!(is_right, "{claim:?}\n{net:?}\n{}", text_of(certificate));
    }
}

#[test]
fn every_verdict_on_reachability_is_certified() {
    let mut words = BTreeSet::new();
    for sample in samples(150) {
        let (net, certified) = (&sample.net, certify(&sample.net, &sample.properties));
        for (position, property) in sample.properties.iter().enumerate().take(REQUIRED) {
            assert_eq!(certified.reason(position), None, "{property:?}\n{net:?}");
        }
        let text = text_of(certified.certificate());
        let copy = checked(&text, net).unwrap_or_else(|error| panic!("{error}\n{text}\n{net:?}"));
        assert_eq!(copy.claims().len(), certified.certificate().claims().len());
        assert_true(&copy, &sample.space);
        words.extend(text.split_whitespace().map(str::to_owned));
    }
    for word in ["fuse", "diagram", "by", "all", "loop", "ltl", "live"] {
        assert!(words.contains(word), "no certificate has `{word}`");
    }
}

/// With a counter in the goal no diagram ends, and the state equation misses the order of steps.
#[test]
fn what_a_backward_search_decides_is_certified() {
    let (mut rng, mut with_clauses) = (Rng::with_seed(5), 0);
    let backward = Engine::named("backward").unwrap();
    for _ in 0..50 {
        let bounded = processes(&mut rng);
        let Some(space) = Naive::explore(&bounded, MOST_STATES) else {
            continue;
        };
        let mut builder = bounded.to_builder();
        let (count, tick) = (builder.place("count", 0), builder.transition("tick"));
        builder.output(tick, count, 1);
        let net = builder.build().unwrap();
        let mut marked = || Formula::marked(PlaceId::new(rng.usize(..bounded.place_count())));
        let goals = (0..12).map(|_| marked() & marked());
        let goals = goals.filter(|goal| !space.reaches(&bounded, goal));
        let properties =
            Vec::from_iter(goals.map(|goal| Property::reachable(goal & Formula::marked(count))));
        let answers = backward.check(&net, &properties, &budget());
        if properties.is_empty()
            || !answers
                .iter()
                .all(|answer| *answer.verdict() == Verdict::False)
        {
            continue;
        }
        let limited = budget().time_limit(Duration::from_secs(15));
        let certified = Checker::new(&net).certify(&properties, &limited).unwrap();
        let text = text_of(certified.certificate());
        assert_eq!(
            checked(&text, &net).unwrap().claims().len(),
            properties.len()
        );
        with_clauses += text
            .lines()
            .filter(|line| line.contains("always") && line.contains("||"))
            .count();
    }
    assert!(with_clauses > 0);
}

fn mutated_net(net: &Net, rng: &mut Rng) -> Net {
    let (mut builder, place) = (
        net.to_builder(),
        PlaceId::new(rng.usize(..net.place_count())),
    );
    let step = TransitionId::new(rng.usize(..net.transition_count().max(1)));
    let kinds = [
        ArcKind::Input,
        ArcKind::Output,
        ArcKind::Read,
        ArcKind::Inhibitor,
        ArcKind::Reset,
    ];
    match rng.usize(..10) {
        pick @ 0..5 => builder.arc(kinds[pick], place, step, rng.u64(1..3)),
        5 => builder.tokens(place, rng.u64(..3)),
        6 => builder.capacity(place, rng.u64(..4)),
        7 => builder.priority(step, 1),
        8 => builder.fairness(step, Fairness::Strong),
        _ => {
            let (new, to) = (
                builder.transition("new"),
                PlaceId::new(rng.usize(..net.place_count())),
            );
            builder.input(place, new, 1).output(new, to, 1)
        }
    };
    builder.build().unwrap_or_else(|_| net.clone())
}

/// Changes a number, which may be in a name, swaps a word for its opposite, or drops a line.
fn mutated_text(text: &str, rng: &mut Rng) -> String {
    const OPPOSITES: [[&str; 2]; 10] = [
        ["<=", ">="],
        ["true", "false"],
        ["&&", "||"],
        [" + ", " - "],
        ["EF", "AG"],
        ["EX", "AX"],
        ["EG", "AF"],
        ["F ", "G "],
        [" U ", " W "],
        [" loop", " "],
    ];
    let mut edits = Vec::new();
    match rng.usize(..4) {
        0 => {
            for [one, other] in OPPOSITES {
                edits.extend(
                    text.match_indices(one)
                        .map(|(at, _)| (at..at + one.len(), other.to_owned())),
                );
                edits.extend(
                    text.match_indices(other)
                        .map(|(at, _)| (at..at + other.len(), one.to_owned())),
                );
            }
            edits.retain(|edit| edit.1 != " loop" || text[edit.0.end..].starts_with('t'));
        }
        1 => edits.extend(
            text.match_indices(";\n")
                .map(|(end, _)| (text[..end].rfind('\n').unwrap()..end + 1, String::new())),
        ),
        _ => edits.extend(
            (text.match_indices(char::is_numeric).skip(1))
                .map(|(at, _)| (at..at + 1, rng.u8(..4).to_string())),
        ),
    }
    let mut text = text.to_owned();
    if let Some((range, new)) = rng.choice(edits) {
        text.replace_range(range, &new);
    }
    text
}

/// Passes `judge` damaged certificates that can still be read, each of one claim.
fn mutants(nets: usize, each: usize, mut judge: impl FnMut(&Certificate, &Naive)) {
    let mut rng = Rng::with_seed(11);
    for sample in samples(nets) {
        for property in &sample.properties {
            let text = text_of(certify(&sample.net, std::slice::from_ref(property)).certificate());
            for _ in 0..each {
                let (mut net, mut text) = (sample.net.clone(), text.clone());
                for _ in 0..rng.usize(1..3) {
                    match rng.bool() {
                        true => net = mutated_net(&net, &mut rng),
                        false => text = mutated_text(&text, &mut rng),
                    }
                }
                if let Ok(certificate) = Certificate::parse(&text, &net, &budget())
                    && let Some(space) = Naive::explore(&net, MOST_STATES)
                {
                    judge(&certificate, &space);
                }
            }
        }
    }
}

#[test]
fn no_damage_makes_the_checker_accept_a_false_claim() {
    let (mut accepted, mut refused) = (0, 0);
    mutants(40, 16, |certificate, space| {
        match certificate.check(&budget()) {
            Ok(()) => {
                accepted += 1;
                assert_true(certificate, space);
            }
            Err(error) => {
                refused += 1;
                assert_eq!(error.kind(), placet::ErrorKind::Invalid);
            }
        }
    });
    assert!(accepted > 500 && refused > 500, "{accepted} and {refused}");
}

#[test]
fn z3_confirms_what_the_checker_accepts_and_nothing_false() {
    for sample in samples(12) {
        let certified = certify(&sample.net, &sample.properties);
        assert_ne!(z3_confirms(certified.certificate()), Some(false));
    }
    mutants(6, 1, |certificate, space| {
        let is_plain = certificate.net().aspects().is_empty();
        match z3_confirms(certificate) {
            Some(true) => assert_true(certificate, space),
            Some(false) => assert!(!is_plain || certificate.check(&budget()).is_err()),
            None => {}
        }
    });
}
