use placet::explore::{Coverability, Explorer, Outcome};
use placet::net::OMEGA;
use placet::run::{Budget, Stop};
use proptest::prelude::*;

use crate::common::{any_nets, net, plain_nets, seeded};
use crate::{configurations, count};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_plain_net_is_unbounded_just_when_its_coverability_graph_says_so(net in plain_nets()) {
        let graph = Coverability::new(&net).graph(&Budget::new().state_limit(2000)).unwrap();
        prop_assume!(graph.is_complete());
        let unbounded = graph.states().any(|state| graph.marking(state).contains(&OMEGA));
        for explorer in configurations(&net) {
            assert_eq!(matches!(count(&explorer).outcome, Outcome::Unbounded(_)), unbounded);
        }
    }

    #[test]
    fn a_pump_can_be_repeated_and_its_places_grow(net in any_nets()) {
        let outcome = Explorer::new(&net).count(&Budget::new().state_limit(3000)).unwrap().outcome;
        let Outcome::Unbounded(pump) = outcome else { return Ok(()) };
        let (stem, cycle) = pump.trace().steps().split_at(pump.trace().loop_start().unwrap());
        let marking = net.replay(&[stem, &cycle.repeat(50)].concat()).unwrap();
        assert!(pump.places().iter().all(|place| marking[place.index()] >= 50));
    }
}

#[test]
fn growth_that_something_ends_is_no_pump() {
    for (text, states) in [
        ("t: !p*500 -> p", 501),
        ("p<=500; t: -> p", 501),
        ("t: ~p -> p*3", 2),
    ] {
        assert_eq!(count(&Explorer::new(&net(text))).states, states);
    }
}

#[test]
fn a_pump_after_a_long_run_up_is_found() {
    let net = net("fuel=20000; burn: fuel -> ash; grow: ?ash*20000 -> p");
    let Outcome::Unbounded(pump) = count(&Explorer::new(&net)).outcome else {
        panic!("the net is unbounded")
    };
    assert_eq!(pump.places(), [net.find_place("p").unwrap()]);
}

#[test]
fn assuming_bounds_skips_the_check() {
    let summary = Explorer::new(&net("t: -> p"))
        .assume_bounded(true)
        .count(&Budget::new().state_limit(1000));
    assert_eq!(summary.unwrap().outcome, Outcome::Stopped(Stop::States));
}
