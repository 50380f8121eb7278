use placet::backward::{Backward, CounterMachine, Safety};
use placet::logic::{Formula, Property, Reason, Verdict};
use placet::run::{Budget, Stop};
use proptest::prelude::*;

use crate::common::{Naive, any_nets, net, predicates, seeded};
use crate::decide;

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn answers_agree_with_exploration((net, goal) in any_nets().prop_flat_map(|net| (Just(net.clone()), predicates(&net)))) {
        let Some(naive) = Naive::explore(&net, 200) else { return Ok(()) };
        let fires = |transition| naive.reaches(&net, &Formula::enabled([transition]));
        let (properties, expected): (Vec<_>, Vec<_>) = [
            (Property::reachable(goal.clone()), naive.reaches(&net, &goal)),
            (Property::invariant(goal.clone()), !naive.reaches(&net, &!goal)),
            (Property::deadlock(), naive.deadlocks() > 0),
            (Property::one_safe(), naive.markings.iter().flatten().all(|&tokens| tokens <= 1)),
            (Property::quasi_live(), net.transitions().all(fires)),
        ].into_iter().unzip();
        for (answer, expected) in Backward::new(&net).check(&properties, &Budget::new()).iter().zip(expected) {
            match answer.verdict() {
                Verdict::Unknown(Reason::Unsupported(why)) => prop_assert!(why.contains("places with places")),
                verdict => prop_assert_eq!(verdict, &Verdict::from(expected)),
            }
        }
    }
}

#[test]
fn a_hard_property_does_not_starve_the_others() {
    let net = net("up: -> p*2; down: p*2 ->");
    let properties = ["p == 1", "p >= 1000"]
        .map(|goal| Property::reachable(Formula::parse(goal, &net).unwrap()));
    let budget = Budget::new().time_limit(std::time::Duration::from_secs(1));
    let answers = Backward::new(&net).check(&properties, &budget);
    assert_eq!(answers[0].verdict(), &Verdict::Unknown(Stop::Time.into()));
    assert_eq!(answers[1].witness().unwrap().steps().len(), 500);
}

#[test]
fn replicated_places_hold_any_number_of_tokens() {
    let net = net("idle=1; enter: idle -> busy");
    let (goal, idle) = (
        Formula::parse("busy >= 3", &net).unwrap(),
        net.find_place("idle").unwrap(),
    );
    let outcome = |replicated| {
        decide(&CounterMachine::from_net(&net, &goal, replicated, &Budget::new()).unwrap())
    };
    assert_eq!(outcome(&[]).verdict(), &Safety::Safe);
    assert_eq!(
        outcome(std::slice::from_ref(&idle))
            .witness()
            .unwrap()
            .initial(),
        [3, 0]
    );
}
