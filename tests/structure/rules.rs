//! Each rule of reduction alone keeps the answers.

use placet::logic::Property;
use placet::net::Net;
use placet::structure::Reduction;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::common::seeded;
use crate::{cases, explore, gist, sketch};

#[test]
fn each_rule_alone_keeps_the_answers() {
    let uses = std::cell::RefCell::new([0; 12]);
    let check = |(properties, net): (Vec<Property>, Net)| {
        for (property, expected) in properties.iter().zip(explore(&net, &properties)) {
            let reductions = Reduction::by_each_rule(&net, std::slice::from_ref(property)).unwrap();
            let untouched = sketch(reductions[0].net());
            for (rule, reduction) in reductions[1..].iter().enumerate() {
                let smaller = sketch(reduction.net());
                if smaller != untouched {
                    uses.borrow_mut()[rule] += 1;
                    let found =
                        reduction.lift(0, &explore(reduction.net(), reduction.properties())[0]);
                    let case = format!("rule {rule}: {property:?}\n{}\n{smaller}", sketch(&net));
                    prop_assert_eq!(gist(&found), gist(&expected), "{}", case);
                }
            }
        }
        Ok(())
    };
    TestRunner::new(seeded(100)).run(&cases(), check).unwrap();
    let mut uses = uses.into_inner().to_vec();
    // That rule needs an unbounded net, and has the next test.
    uses.remove(ENDLESS_PLACES);
    assert!(uses.iter().all(|&count| count >= 5), "{uses:?}");
}

/// The position of the rule for places that are filled out of nothing.
const ENDLESS_PLACES: usize = 9;

#[test]
fn an_endless_place_is_as_good_as_one_with_enough_room() {
    let uses = std::cell::Cell::new(0);
    let check = |(properties, net): (Vec<Property>, Net)| {
        let mut builder = net.to_builder();
        let (well, pump) = (builder.place("well", 0), builder.transition("pump"));
        builder.output(pump, well, 2);
        for (transition, weight) in net.transitions().step_by(2).zip([3, 1, 2]) {
            builder.input(well, transition, weight);
        }
        let endless = builder.build().unwrap();
        let mut builder = endless.to_builder();
        builder.capacity(well, 4);
        let expected = explore(&builder.build().unwrap(), &properties);
        for (property, expected) in properties.iter().zip(expected) {
            let reductions =
                Reduction::by_each_rule(&endless, std::slice::from_ref(property)).unwrap();
            let reduction = &reductions[1 + ENDLESS_PLACES];
            if reduction.net().place_count() < reductions[0].net().place_count() {
                uses.set(uses.get() + 1);
                let found = reduction.lift(0, &explore(reduction.net(), reduction.properties())[0]);
                prop_assert_eq!(
                    gist(&found),
                    gist(&expected),
                    "{:?}\n{}",
                    property,
                    sketch(&endless)
                );
            }
        }
        Ok(())
    };
    TestRunner::new(seeded(60)).run(&cases(), check).unwrap();
    assert!(uses.get() >= 20);
}
