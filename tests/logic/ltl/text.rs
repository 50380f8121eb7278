//! LTL formulas as text, and the sizes of their automata.

use placet::logic::{Automaton, Formula, Ltl, Property};
use placet::run::Budget;
use proptest::prelude::*;

use crate::common;

#[test]
fn spellings_and_precedence() {
    let net = common::net("a=1; t: a -> b; u: b -> c");
    for (text, printed) in [
        ("[]<>a -> <>[] b", "!G F a || F G b"),
        ("GF a", "G F a"),
        ("a && b U c || X a", "(a && (b U c)) || X a"),
        ("a U b W c", "a U (b W c)"),
        ("!a V G b", "!a R G b"),
        ("F a + b >= 2 U fires(u, t)", "F (a + b >= 2) U fires(t, u)"),
    ] {
        assert_eq!(
            Ltl::parse(text, &net).unwrap().display(&net).to_string(),
            printed
        );
    }
}

#[test]
fn places_may_be_called_like_operators() {
    let net = common::net("G=1; t: G -> F U W R X GF fires");
    for (text, printed) in [
        ("G F", "G \"F\""),
        ("G U F", "\"G\" U \"F\""),
        ("F G W", "F G \"W\""),
        ("U U U", "\"U\" U \"U\""),
        ("X (GF -> fires)", "X (!\"GF\" || \"fires\")"),
        ("G (R W X)", "G (\"R\" W \"X\")"),
    ] {
        assert_eq!(
            Ltl::parse(text, &net).unwrap().display(&net).to_string(),
            printed
        );
    }
    for text in ["G", "G <> F", "G -F >= 1", "E [G U F]", "AG (X -> W)"] {
        let released = Property::holds(Formula::parse(text, &net).unwrap());
        assert_eq!(Property::parse(text, &net).unwrap(), released);
    }
    let either = Property::ltl(Ltl::parse("G F", &net).unwrap());
    assert_eq!(Property::parse("G F", &net).unwrap(), either);
}

#[test]
fn an_error_points_at_the_fault() {
    let net = common::net("a=1; t: a -> b");
    for (text, column, complaint) in [
        ("G (a -> F c)", 11, "no place `c`"),
        ("G (a U)", 7, "expected a place"),
        ("G F fires(a)", 11, "no transition `a`"),
        ("G EF a", 3, "CTL"),
        ("AG F a", 4, "LTL"),
        ("AG (a -> EF c)", 13, "no place `c`"),
    ] {
        let error = Property::parse(text, &net).unwrap_err();
        assert_eq!(error.location().unwrap().column(), column, "{error}");
        assert!(error.message().contains(complaint), "{error}");
    }
}

#[test]
fn automata_are_as_small_as_they_can_be() {
    for (text, states) in [
        ("GFa & GFb & GFc", 1),
        ("FGa", 2),
        ("a U (b U c)", 3),
        ("XXXa", 5),
        ("G(a -> Fb)", 2),
        ("Ga & F!a", 1),
        ("(a M b) xor 0", 2),
        ("GF(a | Xb)", 1),
    ] {
        let (formula, net) = Ltl::parse_free(text).unwrap();
        let automaton = Automaton::new(&formula, &net, &Budget::new()).unwrap();
        assert_eq!(automaton.state_count(), states, "{text}");
    }
}

proptest! {
    #![proptest_config(common::seeded(200))]

    #[test]
    fn a_printed_formula_reads_back(
        (net, formula) in common::any_nets().prop_flat_map(|net| (Just(net.clone()), super::random::formulas(&net, true)))
    ) {
        prop_assert_eq!(Ltl::parse(&formula.display(&net).to_string(), &net).unwrap(), formula);
    }
}
