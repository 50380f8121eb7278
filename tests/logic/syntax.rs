use placet::logic::{Formula, Sum};
use placet::net::{Net, NetBuilder};
use placet::{ErrorKind, PlaceId, TransitionId};
use proptest::prelude::*;

use crate::common::{self, any_nets, formulas, seeded};

fn named(places: &[&str]) -> Net {
    let mut builder = NetBuilder::new();
    for name in places {
        builder.place(name, 0);
        builder.transition(name);
    }
    builder.build().unwrap()
}

fn normal(text: &str, net: &Net) -> String {
    let formula = Formula::parse(text, net).unwrap_or_else(|error| panic!("{text}: {error}"));
    formula.display(net).to_string()
}

#[test]
fn operators_have_their_usual_spellings_and_precedence() {
    let net = common::net("p=1; t: p -> q; u: q -> r");
    for (text, expected) in [
        ("AG !q", "AG !q"),
        (
            "EF (p + 2*q >= 3 && enabled(t))",
            "EF (p + 2*q >= 3 && enabled(t))",
        ),
        ("E[p U q]", "E [p U q]"),
        ("A (p or q U not r)", "A [(p || q) U !r]"),
        ("p | q & r", "p || (q && r)"),
        ("p -> q->r", "!p || !q || r"),
        ("p <-> q", "(p && q) || (!p && !q)"),
        ("AG p && q", "AG p && q"),
        ("A[] p && q", "AG (p && q)"),
        ("E<> DEADLOCK", "EF deadlock"),
        ("AGEF FIREABLE(u, t)", "AG EF enabled(t, u)"),
        ("!p > 2", "!(p >= 3)"),
        ("2*(p-q) - -1 < r*3", "2*p - 2*q - 3*r <= -2"),
        ("1 ≤ p ≤ 2 ∧ ¬q", "p && p <= 2 && !q"),
        ("q != 2", "!(q >= 2 && q <= 2)"),
        ("\u{feff}\tAX /* next */\r\n(true)\r\n", "AX true"),
        ("p - p = 0", "true"),
    ] {
        assert_eq!(normal(text, &net), expected);
    }
    let initial = Formula::parse("initial", &net).unwrap();
    assert_eq!(initial, Formula::marking(&[1, 0, 0]));
}

#[test]
fn names_are_read_as_files_spell_them() {
    let names = [
        "a",
        "b",
        "a-b",
        "P-ready_0",
        "x.y.1",
        "p[1,2]",
        "größe",
        "2nd",
        "A",
        "E",
        "AG",
        "enabled",
    ];
    let net = named(&names);
    for (index, name) in names.into_iter().enumerate() {
        let (place, transition) = (PlaceId::new(index), TransitionId::new(index));
        let expected = Formula::marked(place)
            .eu(Formula::enabled([transition]) & Sum::of([place]).at_most(1))
            .au(Formula::marked(place));
        let text = format!("A[E[{name} U enabled({name})&{name}-1<=0] U {name}]");
        assert_eq!(Formula::parse(&text, &net).unwrap(), expected, "{text}");
    }
    assert_eq!(normal("b-a > 0", &net), "a - b <= -1");
    assert_eq!(normal("a->b", &net), "!a || b");
}

#[test]
fn any_name_survives_printing() {
    let net = named(&[
        "", "7", "a b", "\"\\", "final", "deadlock", "U", "not", "a..b", "*/*",
    ]);
    for place in net.places() {
        let enabled = Formula::enabled([TransitionId::new(place.index())]);
        let formula = Formula::marked(place).eu(enabled & Formula::deadlock());
        let text = formula.display(&net).to_string();
        assert_eq!(Formula::parse(&text, &net).unwrap(), formula, "{text}");
    }
}

#[test]
fn labels_groups_and_final_markings_can_be_named() {
    let mut builder = NetBuilder::new();
    let [a, b, c] = ["n1", "n2", "n3"].map(|name| builder.place(name, 0));
    builder
        .place_label(a, "source")
        .place_label(b, "twin")
        .place_label(c, "twin");
    builder
        .place_group("both", &[a, b])
        .final_marking(&[(c, 1)]);
    for name in ["t1", "t2"] {
        let transition = builder.transition(name);
        builder.transition_label(transition, "pay bill");
    }
    let net = builder.build().unwrap();
    assert_eq!(normal("source & both <= 1", &net), "n1 && n1 + n2 <= 1");
    assert_eq!(normal("enabled(\"pay bill\")", &net), "enabled(t1, t2)");
    assert_eq!(
        Formula::parse("final", &net).unwrap(),
        Formula::marking(&[0, 0, 1])
    );
    let twin = Formula::parse("twin", &net).unwrap_err();
    assert!(twin.message().contains("several places"), "{twin}");
}

#[test]
fn errors_point_at_the_fault() {
    let net = common::net("t: p -> q deadlock");
    for (text, column, words) in [
        ("", 1, "the text ends"),
        ("AG (p &&", 9, "the text ends"),
        ("EF (p", 6, "expected `)`"),
        ("p q", 3, "expected an operator"),
        ("p && Q", 6, "did you mean `q`"),
        ("EF t", 4, "enabled(t)"),
        ("enabled(t, u)", 12, "no transition `u`"),
        ("AG p + q", 4, "not a condition"),
        ("!p & p * q > 1", 6, "multiplied"),
        ("(p & q) > 1", 1, "not a number"),
        ("E [p q]", 6, "expected `U`"),
        ("EF deadlock", 4, "also a place"),
        ("EF final", 4, "no final marking"),
        ("q | \"p", 5, "never closed"),
        ("q | 9999999999*p > 1", 5, "weight"),
        (
            "p > 9999999999999999999999999999999999999999",
            5,
            "too large",
        ),
    ] {
        let error = Formula::parse(text, &net).unwrap_err();
        assert!(error.message().contains(words), "{text}: {error}");
        assert_eq!(error.location().unwrap().column(), column, "{text}");
    }
}

#[test]
fn depth_is_limited_and_length_is_not() {
    let net = common::net("t: p -> q");
    for opening in ["(", "!", "EF ", "-", "E[p U ", "p & (q | ", "p <-> ", "1+("] {
        let error = Formula::parse(&format!("{}p", opening.repeat(20_000)), &net).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TooLarge, "{opening}");
    }
    for link in ["p && ", "p -> ", "p-", "1 * "] {
        assert!(Formula::parse(&format!("{}p > 0", link.repeat(20_000)), &net).is_ok());
    }
    let p = || Formula::marked(PlaceId::new(0));
    let deepest = (0..127).fold(p(), |inner, _| p() & (p() | inner)).ef();
    let text = deepest.display(&net).to_string();
    assert_eq!(Formula::parse(&text, &net).unwrap(), deepest);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn printed_formulas_parse_back(
        (formula, net) in any_nets().prop_flat_map(|net| (formulas(&net), Just(net)))
    ) {
        let text = formula.display(&net).to_string();
        prop_assert_eq!(Formula::parse(&text, &net).unwrap(), formula, "{}", text);
    }
}
