//! CTL without listing the state space: the search on the fly, rewriting, and lemmas.

use placet::check::{Checker, Engine};
use placet::explore::{Explorer, GuidedSearch};
use placet::logic::{Formula, Property};
use placet::net::Net;
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::{Naive, any_nets, narrow_formulas, net, process_nets, seeded};
use crate::verdicts;

/// Each formula is asked of the initial marking, of all markings and of some.
fn cases() -> impl Strategy<Value = (Net, Vec<Property>)> {
    let nets = prop_oneof![1 => any_nets(), 2 => process_nets()];
    nets.prop_filter("too many states", |net| Naive::explore(net, 1000).is_some())
        .prop_flat_map(|net| (prop::collection::vec(narrow_formulas(&net), 3), Just(net)))
        .prop_map(|(formulas, net)| {
            let asked = |formula: Formula| [formula.clone().ag(), formula.clone().ef(), formula];
            let properties = formulas.into_iter().flat_map(asked).map(Property::holds);
            (net, properties.collect())
        })
}

/// The net with its places far apart, so that a marking is a tree of several levels.
fn padded(net: &Net) -> Net {
    let mut builder = net.to_builder();
    let padding: Vec<_> = (0..600)
        .map(|index| builder.place(&format!("pad{index}"), 0))
        .collect();
    // Each of these mirrors a place, and holds nothing back.
    for (place, &mirror) in net.places().zip(padding.iter().step_by(43)) {
        builder.tokens(mirror, net.initial_marking()[place.index()]);
        for transition in net.transitions() {
            use placet::net::ArcKind::{Input, Output, Reset};
            for kind in [Input, Output, Reset] {
                for arc in net
                    .arcs(transition, kind)
                    .iter()
                    .filter(|arc| arc.place == place)
                {
                    builder.arc(kind, mirror, transition, arc.weight);
                }
            }
        }
    }
    builder.build().unwrap()
}

/// What these engines and the lemmas say, with no first look at the state space.
fn with_engines(net: &Net, names: &[&str], properties: &[Property]) -> Vec<Option<bool>> {
    let engines = names.iter().filter_map(|name| Engine::named(name));
    let checker = Checker::new(net)
        .engines(engines)
        .witnesses(properties.len().is_multiple_of(2));
    verdicts(&checker.check(properties, &Budget::new()))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_search_on_the_fly_agrees_on_processes((net, properties) in cases(), pads in 0..4u8) {
        let budget = Budget::new();
        let expected = verdicts(&Explorer::new(&net).check(&properties, &budget));
        let net = if pads == 0 { padded(&net) } else { net };
        prop_assert_eq!(verdicts(&GuidedSearch::new(&net).check(&properties, &budget)), expected);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn lemmas_and_rewriting_change_no_verdict((net, properties) in cases(), skipped in 0..2usize) {
        let properties = &properties[skipped..];
        let expected = verdicts(&Explorer::new(&net).check(properties, &Budget::new()));
        prop_assert_eq!(&with_engines(&net, &["guided"], properties), &expected);
        let proved = with_engines(&net, &["equation"], properties);
        for ((proved, expected), property) in proved.into_iter().zip(expected).zip(properties) {
            prop_assert!(proved.is_none() || proved == expected, "{:?}", property);
        }
    }
}

/// Forty processes that never meet, beside `rest`: over 10¹² states.
fn crowded(rest: &str) -> Net {
    let process = |n| format!("x{n}=1; up{n}: x{n} -> y{n}; down{n}: y{n} -> x{n};");
    net(&((0..40).map(process).collect::<String>() + rest))
}

#[test]
fn a_huge_space_hides_no_easy_verdict() {
    let mill = "a=5000; k=1; s: a k -> b; t: b -> c k";
    let choice = "a=1; s: a -> b; t: a -> c; u: b -> d; v: d -> b";
    for (rest, formula, verdict) in [
        (mill, "EF (c >= 4999 && EX c >= 5000)", true),
        (mill, "E [a >= 2000 U (c >= 3000 && AX k + b == 1)]", true),
        (mill, "AG EF a >= 1", false),
        (choice, "EF AG !b", true),
        (choice, "AG (b -> AF d)", false),
        (choice, "EX E [!d U (c && b)]", false),
        (choice, "AX EF x7", true),
    ] {
        let net = crowded(rest);
        let property = [Property::holds(Formula::parse(formula, &net).unwrap())];
        let answers = GuidedSearch::new(&net).check(&property, &Budget::new().state_limit(500_000));
        assert_eq!(verdicts(&answers), [Some(verdict)], "{formula}");
    }
}

#[test]
fn lemmas_prove_what_holds_in_every_marking() {
    let drain = "a=5000; s: a -> b; t: b -> c; u: c -> a; v: c -> b";
    for (rest, formula, verdict) in [
        ("", "AG EF !enabled(up3)", true),
        ("", "EF (y1 && AG (x2 || y3))", false),
        ("", "AG A [x1 + y1 == 1 U (x2 + y2 == 1 || EX y5)]", true),
        (drain, "AG EF b >= 4000", true),
        ("a=5000; s: a -> b; t: b -> c", "EF AG c <= 4999", false),
    ] {
        let net = crowded(rest);
        let property = [Property::holds(Formula::parse(formula, &net).unwrap())];
        assert_eq!(
            with_engines(&net, &["equation"], &property),
            [Some(verdict)],
            "{formula}"
        );
    }
}
