//! Rates, weights, delays and priorities.

use placet::net::{Aspect, Delay, Distribution, NetBuilder, Servers};
use placet::{Fraction, TransitionId};
use proptest::prelude::*;

use crate::common::seeded;
use crate::{FIRST, read, written};

fn fraction(text: &str) -> Fraction {
    text.parse().unwrap()
}

#[test]
fn clauses_are_read_and_written_in_one_spelling() {
    for (line, clauses) in [
        ("t: p -> q rate 2", "rate 2"),
        ("t: p -> rate 1e-6 servers 3", "rate 0.000001 servers 3"),
        (
            "t: p -> q servers infinite rate 3 per s",
            "rate 0.003 servers infinite",
        ),
        ("t: -> q rate 1/30 per day", "rate 1/2592000000"),
        ("t: p -> rate (1 + 2) / 9 * #p", "rate (1/3) * #p"),
        (
            "for n=2 { t: p[n] -> rate min(#p[n], n) }",
            "rate min(#p2, 2)",
        ),
        ("for rate=4 { t: p -> rate rate }", "rate 4"),
        ("t: p -> weight rate 2", "rate 2"),
        ("t: p -> q weight 0.9", "weight 0.9"),
        ("t: p -> q priority 3 weight #p", "weight #p priority 3"),
        ("t: p -> q priority 2", "priority 2"),
        ("t: p -> (0, 0, 5) q\nu: q -> rate 1", "weight 5"),
        ("t: p -> delay uniform(1, 3 s)", "delay uniform(1, 3000)"),
        (
            "t: p -> q delay erlang(3, 1 min) weight 2",
            "delay erlang(3, 60000) weight 2",
        ),
        ("var x\nt: p -> q when x > 0 rate 2 do { x := 0 }", "rate 2"),
    ] {
        let net = read(line).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(net.delay_text(FIRST).as_deref(), Some(clauses), "{line}");
        assert_eq!(read(&written(&net)).unwrap(), net, "{line}");
    }
}

#[test]
fn the_new_words_still_name_places_and_transitions() {
    let net =
        read("priority as \"P\": priority -> rate(2), weight\ndelay -> servers\n-> rate when true")
            .unwrap();
    assert_eq!((net.place_count(), net.is_stochastic()), (5, false));
    assert_eq!(read(&written(&net)).unwrap(), net);
}

#[test]
fn mistakes_name_their_cause() {
    for (text, words) in [
        (
            "t: p -> q rate -2",
            "transition `t`: the rate -2 is negative",
        ),
        ("t: p -> q weight 1 - 3", "the weight -2 is negative"),
        ("t: p -> q rate p", "written `#p`"),
        (
            "t: p -> q rate #pp",
            "no arc, marking or declaration names this place",
        ),
        ("t: p -> q(#p)", "only a `rate` or a `weight`"),
        ("t: p -> q rate 1 / 0", "division by zero"),
        ("t: p -> q rate 1 per week", "unknown unit `week`"),
        ("t: p -> q rate 1 rate 2", "given twice"),
        ("t: p -> q rate 1 servers 0", "at least one server"),
        ("t: p -> q servers 2", "needs a `rate`"),
        (
            "t: p -> q rate 1 priority 1",
            "only an immediate transition",
        ),
        ("t: p -> q weight 1 priority 0", "1 or more"),
        ("t: p -> q delay exponential(1)", "write a `rate`"),
        ("t: p -> q delay uniform(1)", "`uniform(least, greatest)`"),
        ("t: p -> q delay uniform(3, 1)", "rising order"),
        ("t: p -> q delay erlang(1.5, 1)", "whole number"),
        ("t: p -> (1, 0, 1) q rate 1", "both a triple"),
        (
            "t: ->\nu: ->\npriority t > u\npriority u > t",
            "above itself",
        ),
        (
            "t: -> rate 1\nu: -> rate 1\npriority t > u",
            "cannot stand beside",
        ),
    ] {
        let error = read(text).expect_err(text);
        assert!(error.message().contains(words), "{text}: {error}");
    }
}

#[test]
fn a_rate_is_exact_in_each_marking_and_never_negative() {
    let net = read("t: p(2) -> rate (5 - #p) / 3 servers 2").unwrap();
    assert_eq!(net.rate(FIRST, &[4]).unwrap(), fraction("1/3"));
    assert_eq!(
        [1, 5, 9].map(|tokens| net.enabling_degree(FIRST, &[tokens])),
        [0, 2, 4]
    );
    assert_eq!(
        net.rate(FIRST, &[8]).unwrap_err().message(),
        "transition `t`: the rate `(5 - #p) / 3` comes to -1, which is negative"
    );
}

#[test]
fn the_builder_makes_the_same_net() {
    let mut builder = NetBuilder::new();
    let p = builder.place("p", 0);
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| builder.transition(name));
    builder
        .output(a, p, 1)
        .exponential(a, fraction("0.5"), Servers::Infinite);
    builder.immediate(b, 3).priority(b, 2);
    builder.drawn(c, Distribution::Gamma(2.into(), 3.into()));
    let net = builder.build().unwrap();
    let text = "a: -> p rate 0.5 servers infinite; b: -> weight 3 priority 2; c: -> delay gamma(2, 3); d: ->";
    assert_eq!(net, read(text).unwrap());
    assert!(matches!(net.delay(d), Some(Delay::Immediate { .. })));
    assert_eq!([a, b, c, d].map(|id| net.priority(id)), [0, 2, 0, 1]);
}

#[test]
fn only_what_changes_the_order_of_firings_is_an_aspect() {
    let aspects = |text| read(text).unwrap().aspects();
    assert_eq!(aspects("-> rate 1; -> delay erlang(2, 1)"), []);
    assert_eq!(aspects("-> weight 1; -> weight 2"), []);
    assert_eq!(
        aspects("-> delay uniform(0, 1); -> delay uniform(0, 9)"),
        []
    );
    assert_eq!(
        aspects("-> delay uniform(0, 1); -> delay uniform(2, 9)"),
        [Aspect::Time]
    );
    assert_eq!(aspects("-> rate 1; -> weight 2"), [Aspect::Priorities]);
    assert_eq!(aspects("-> rate 1; -> delay constant(2)"), [Aspect::Time]);
    let net = read("-> rate 1; -> delay constant(2); -> weight 1").unwrap();
    let untimed = net.without(&[Aspect::Time]);
    assert_eq!(untimed.dropped(), [Aspect::Time, Aspect::Rates]);
    assert_eq!(untimed.priority(TransitionId::new(2)), 1);
    assert_eq!(
        read(&written(&untimed)).unwrap().aspects(),
        [Aspect::Priorities]
    );
}

fn expressions() -> impl Strategy<Value = String> {
    let leaf =
        prop::sample::select(&["#p", "#q", "2", "0.5", "0", "(1/3)"][..]).prop_map(str::to_owned);
    leaf.prop_recursive(4, 24, 3, |inner| {
        let operator = || prop::sample::select(&["+", "-", "*", "/", "%", "and", "or"][..]);
        prop_oneof![
            4 => (inner.clone(), operator(), inner.clone()).prop_map(|(a, op, b)| format!("{a} {op} {b}")),
            2 => inner.clone().prop_map(|a| format!("({a})")),
            1 => inner.clone().prop_map(|a| format!("-({a})")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("(({a}) < ({b}))")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("min({a}, {b})")),
            1 => (inner.clone(), inner.clone(), inner).prop_map(|(a, b, c)| format!("({a} ? {b} : {c})")),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_rate_keeps_its_value_and_reads_back(text in expressions(), p in 0..4u64, q in 0..4u64) {
        let Ok(net) = read(&format!("t: p, q -> rate max(0, {text})")) else { return Ok(()) };
        prop_assert_eq!(&read(&written(&net)).unwrap(), &net);
        let closed = format!("max(0, {text})").replace("#p", &p.to_string()).replace("#q", &q.to_string());
        prop_assert_eq!(net.rate(FIRST, &[p, q]).ok(), closed.parse::<Fraction>().ok());
    }
}
