//! Reduced nets give the answers of the given ones.

use placet::explore::GuidedSearch;
use placet::formats::{Format, Reader};
use placet::logic::{Answer, Formula, Property, Verdict};
use placet::net::Net;
use placet::run::Budget;
use placet::structure::Reduction;
use proptest::prelude::*;

use crate::common::{self, seeded};
use crate::{cases, explore, gist, shapes, sketch};

fn through_reduction(net: &Net, properties: &[Property]) -> (Reduction, Vec<Answer>) {
    let reduction = Reduction::new(net, properties, &Budget::new()).unwrap();
    let answers = explore(reduction.net(), reduction.properties());
    let lifted = answers
        .iter()
        .enumerate()
        .map(|(index, answer)| reduction.lift(index, answer))
        .collect();
    (reduction, lifted)
}

/// The net with so many more arcs at every third transition that these count as wide. The new
/// places hold nothing back, and no rule removes them.
fn widened(net: &Net) -> Net {
    let mut builder = net.to_builder();
    let padding: Vec<_> = (0..65)
        .map(|index| builder.place(&format!("pad{index}"), 0))
        .collect();
    for transition in net.transitions() {
        for &place in padding.iter().filter(|_| transition.index() % 3 == 0) {
            builder.reset(place, transition);
        }
    }
    builder.build().unwrap()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn answers_stay_the_same((properties, net) in cases(), partner in 0..15usize) {
        let expected = explore(&net, &properties);
        for (property, expected) in properties.iter().zip(&expected) {
            for asked in [vec![property.clone()], vec![property.clone(), properties[partner].clone()]] {
                let (reduction, found) = through_reduction(&net, &asked);
                let nets = || format!("{asked:?}\n{}\n{}", sketch(&net), sketch(reduction.net()));
                prop_assert_eq!(gist(&found[0]), gist(expected), "{}", nets());
                if ["reachable", "invariant", "deadlock"].contains(&property.name()) && expected.witness().is_some() {
                    prop_assert!(found[0].witness().is_some_and(|run| net.replay(run.steps()).is_ok()), "{}", nets());
                }
            }
        }
    }

    #[test]
    fn wide_transitions_take_in_their_neighbours_soundly((properties, net) in cases()) {
        let (wide, expected) = (widened(&net), explore(&net, &properties));
        for (property, expected) in properties.iter().zip(&expected).take(8) {
            let (_, found) = through_reduction(&wide, std::slice::from_ref(property));
            prop_assert_eq!(gist(&found[0]), gist(expected), "{:?}\n{}", property, sketch(&net));
        }
    }
}

/// The size of the smaller net, and the witness in the given one.
fn reduced(net: &str, formula: &str) -> (usize, usize, String) {
    let net = common::net(net);
    let (reduction, answers) = through_reduction(
        &net,
        &[Property::holds(Formula::parse(formula, &net).unwrap())],
    );
    assert_eq!(answers[0].verdict(), &Verdict::True, "{formula}");
    let witness: Vec<&str> = answers[0].witness().unwrap().names(&net).collect();
    (
        reduction.net().place_count(),
        reduction.net().transition_count(),
        witness.join(" "),
    )
}

#[test]
fn each_rule_does_its_work() {
    for (net, formula, places, transitions, witness) in [
        (
            "a=1; s: a -> b; t: b -> c; u: c -> d",
            "EF d",
            2,
            1,
            "s t u",
        ),
        (
            "a=1; fork: a -> b c; l: b -> d; r: c -> e; join: d e -> f",
            "EF (f && !a)",
            3,
            2,
            "fork l r join",
        ),
        (
            "a=1; x=1; s: a -> b; noise: x -> y; never: z -> a; twin: a -> b",
            "EF (!a && b)",
            2,
            1,
            "s",
        ),
        (
            "a=2; s: a*2 -> b*3; t: b -> c; u: c*3 -> d",
            "EF (d && !a)",
            3,
            2,
            "s t t t u",
        ),
        (
            "a=1; k=1; s: a*1 -> b; t: b k z -> a; u: k -> z",
            "EF deadlock",
            2,
            2,
            "u s",
        ),
    ] {
        let found = reduced(net, formula);
        assert!(
            found.0 <= places && found.1 <= transitions,
            "{net}: {found:?}"
        );
        let sorted = |text: &str| {
            text.split(' ')
                .map(str::to_owned)
                .collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(
            (sorted(&found.2), found.2.len()),
            (sorted(witness), witness.len()),
            "{net}"
        );
    }
}

#[test]
fn pools_guards_bundles_and_short_cuts_go() {
    let ring = "a=3; ab: a -> b; bc: b -> c; ca: c -> a; ba: b -> a; cb: c -> b; ac: a -> c";
    for (net, formula, places, transitions) in [
        (format!("{ring}; t: b*2 c -> d"), "EF d", 2, 1),
        (format!("{ring}; t: b c -> d a"), "EF AG d >= 2", 2, 2),
        // `w` is marked whenever `c` is.
        (
            "a=1; s: a -> b w; t: b -> c; u: c w -> a".into(),
            "EF (c && !a && !b)",
            3,
            3,
        ),
        (
            "a=1; s: a -> b*3; t: b*3 -> c*2; u: c*2 -> d a".into(),
            "EF d",
            1,
            1,
        ),
        ("k=1; make: -> a*2 b; t: a*5 b k -> c".into(), "EF c", 2, 1),
        (
            "a=1; s: a -> b; t: b -> c; both: a -> c; u: c -> a".into(),
            "EF (c && !a && !b)",
            3,
            3,
        ),
        // Only pairs of places show that `t` never fires.
        (
            "a=1; s: a -> b; r: b -> a; t: ?a ?b -> c; u: b -> d".into(),
            "EF (d && !c)",
            2,
            1,
        ),
        (
            "a=2; b=1; s: a b -> c b; t: a -> d; u: c d -> e; v: d*2 -> e".into(),
            "EF deadlock",
            0,
            0,
        ),
    ] {
        let parsed = common::net(&net);
        let asked = [Property::holds(Formula::parse(formula, &parsed).unwrap())];
        let budget = Budget::new();
        let reduction = Reduction::new(&parsed, &asked, &budget).unwrap();
        let smaller = reduction.net();
        assert!(
            smaller.place_count() <= places && smaller.transition_count() <= transitions,
            "{net}: {}",
            sketch(smaller)
        );
        let answers = GuidedSearch::new(smaller).check(reduction.properties(), &budget);
        let lifted = reduction.lift(0, &answers[0]);
        assert_eq!(lifted.verdict(), &Verdict::True, "{net}");
        assert!(
            parsed.replay(lifted.witness().unwrap().steps()).is_ok(),
            "{net}"
        );
    }
}

/// The file puts `a` and `b` in one unit and `c` in another, both inside that of `start`.
#[test]
fn units_bound_their_places_only_if_the_arcs_agree() {
    for (extra, verdict) in [
        ("", false),
        ("<arc id='e' source='back' target='c'/>", true),
    ] {
        let arcs = [
            ("start", "fork"),
            ("fork", "a"),
            ("fork", "c"),
            ("a", "go"),
            ("go", "b"),
            ("b", "back"),
            ("back", "a"),
        ];
        let arcs =
            arcs.map(|(from, to)| format!("<arc id='{from}-{to}' source='{from}' target='{to}'/>"));
        let unit = |id, places, units| {
            format!("<unit id='{id}'><places>{places}</places><subunits>{units}</subunits></unit>")
        };
        let text = format!(
            "<pnml><net id='n'><page id='g'><place id='start'><initialMarking><text>2</text></initialMarking></place>\
             <place id='a'/><place id='b'/><place id='c'/><transition id='fork'/><transition id='go'/><transition id='back'/>\
             {}{extra}<toolspecific tool='nupn' version='1.1'><structure units='3' root='u'>{}{}{}</structure></toolspecific>\
             </page></net></pnml>",
            arcs.concat(),
            unit("u", "start", "v w"),
            unit("v", "a b", ""),
            unit("w", "c", ""),
        );
        let budget = Budget::new();
        let net = Reader::new()
            .format(Format::Pnml)
            .read_bytes(text.as_bytes(), &budget)
            .unwrap();
        let asked = [Property::holds(
            Formula::parse("EF (c >= 3 || b >= 3)", &net).unwrap(),
        )];
        let reduction = Reduction::new(&net, &asked, &budget).unwrap();
        assert_eq!(reduction.net().units().len(), 3);
        let answers = GuidedSearch::new(reduction.net()).check(reduction.properties(), &budget);
        assert_eq!(
            reduction.lift(0, &answers[0]).verdict().to_bool(),
            Some(verdict)
        );
    }
}

#[test]
fn a_cycle_that_fills_a_dropped_place_still_gives_its_verdict() {
    let net = common::net("a=1; s: a -> b log; t: b -> a; u: b -> c");
    let asked = [Property::holds(
        Formula::parse("EG (!c && EX true)", &net).unwrap(),
    )];
    assert_eq!(
        through_reduction(&net, &asked).1[0].verdict(),
        &Verdict::True
    );
}

#[test]
fn no_order_is_hidden_and_no_transition_forgotten() {
    let apart = "a=1; b=1; s: a -> c; t: b -> d";
    assert_eq!(reduced(apart, "EF (a && d)").2, "t");
    assert_eq!(reduced(apart, "EF (b && c)").2, "s");
    assert_eq!(reduced("a=1; b=1; spin: a -> a; t: b -> c", "EF c").2, "t");
}

#[test]
fn a_long_chain_collapses_without_deep_recursion() {
    let (places, _, witness) = reduced(&shapes::chain(30_000), "EF (p30000 && !p0)");
    assert_eq!((places, witness.split(' ').count()), (3, 30_000));
}

#[test]
fn a_wide_fork_collapses_and_keeps_its_witness() {
    let (places, _, witness) = reduced(&shapes::fork(2000), "EF deadlock");
    assert!(places <= 2);
    assert_eq!(witness.split(' ').count(), 2002);
}
