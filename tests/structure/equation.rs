//! What the state equation decides, and that it is right.

use placet::formats::Reader;
use placet::logic::{Answer, Formula, Property, Reason, Verdict};
use placet::net::Net;
use placet::run::Budget;
use placet::structure::StateEquation;
use proptest::prelude::*;

use crate::common::{self, seeded};
use crate::{cases, explore, gist, shapes, sketch};

fn answer(net: &Net, property: Property) -> Answer {
    StateEquation::new(net)
        .check(&[property], &Budget::new())
        .remove(0)
}

fn verdict(net: &str, formula: &str) -> Option<bool> {
    let net = common::net(net);
    answer(
        &net,
        Property::holds(Formula::parse(formula, &net).unwrap()),
    )
    .verdict()
    .to_bool()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn whatever_is_decided_is_right((properties, net) in cases()) {
        let (engine, expected) = (StateEquation::new(&net), explore(&net, &properties));
        let simpler = explore(&net, &engine.simplify(&properties, &Budget::new()));
        for (index, found) in engine.check(&properties, &Budget::new()).iter().enumerate() {
            let case = || format!("{:?}\n{}", properties[index], sketch(&net));
            prop_assert_eq!(gist(&simpler[index]), gist(&expected[index]), "{}", case());
            match found.verdict() {
                Verdict::Unknown(Reason::Inconclusive(why)) => prop_assert!(why.contains("neither"), "{} {}", why, case()),
                Verdict::Unknown(Reason::Unsupported(_)) => prop_assert_eq!(properties[index].name(), "reversible"),
                _ => prop_assert_eq!(gist(found), gist(&expected[index]), "{}", case()),
            }
        }
    }
}

#[test]
fn traps_prove_what_the_equation_alone_cannot() {
    let peterson = "idle0=1; idle1=1; down0=1; down1=1; turn0=1
        raise0: idle0 down0 -> want0; raise1: idle1 down1 -> want1
        give0: want0 turn0 -> wait0 turn1; keep0: want0 ?turn1 -> wait0
        give1: want1 turn1 -> wait1 turn0; keep1: want1 ?turn0 -> wait1
        alone0: wait0 ?down1 -> in0; first0: wait0 ?turn0 -> in0
        alone1: wait1 ?down0 -> in1; first1: wait1 ?turn1 -> in1
        leave0: in0 -> idle0 down0; leave1: in1 -> idle1 down1";
    assert_eq!(verdict(peterson, "AG !(in0 && in1)"), Some(true));
    assert_eq!(verdict(peterson, "EF deadlock"), Some(false));
}

#[test]
fn firings_are_whole_and_counts_may_be_huge() {
    assert_eq!(verdict("p=3; t: p*2 -> q", "EF p = 0"), Some(false));
    assert_eq!(
        verdict(
            "p=1000000000000; t: p -> q; u: q*2 -> r",
            "AG 2*r <= 1000000000000"
        ),
        Some(true)
    );
    assert_eq!(verdict("t: -> p q; u: p q ->", "EF p - q = 1"), Some(false));
    assert_eq!(
        verdict("t: -> p q; u: p -> r", "EF (r = 5000 && q = 7000)"),
        Some(true)
    );
    assert_eq!(
        verdict("t: -> p q", "AG EF (p = q || deadlock)"),
        Some(true)
    );
}

#[test]
fn a_solution_that_cannot_fire_is_no_verdict() {
    assert_eq!(
        verdict("p=1; a=1; s: a -> p; t: !p -> q; u: p*2 -> p", "EF q"),
        None
    );
}

#[test]
fn no_more_than_half_of_the_philosophers_eat() {
    let net = Reader::new()
        .define("n", 41)
        .read_file("examples/nets/philosophers.pn", &Budget::new())
        .unwrap();
    let half = Property::holds(Formula::parse("AG philosopher_eating <= 20", &net).unwrap());
    assert_eq!(answer(&net, half).verdict(), &Verdict::True);
}

#[test]
fn a_bound_is_proved_and_reached() {
    let net = common::net("p=1001; t: p*2 -> q*3; u: q -> r");
    assert_eq!(
        answer(&net, Property::bound(net.find_place("r")))
            .value()
            .unwrap()
            .to_u64(),
        Some(1500)
    );
    assert_eq!(answer(&net, Property::live()).verdict(), &Verdict::False);
}

#[test]
fn long_sequences_do_not_fill_the_system() {
    let budget = Budget::new().memory_limit(48 << 20);
    for (shape, deadlocks) in [
        (shapes::chain(4000), true),
        (shapes::ring(4000), false),
        (shapes::fork(4000), true),
    ] {
        let answers =
            StateEquation::new(&common::net(&shape)).check(&[Property::deadlock()], &budget);
        assert_eq!(answers[0].verdict(), &Verdict::from(deadlocks));
        assert_eq!(answers[0].witness().is_some(), deadlocks);
    }
}
