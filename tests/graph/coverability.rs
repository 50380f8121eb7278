use placet::ErrorKind;
use placet::backward::Backward;
use placet::explore::{Coverability, Explorer, Graph};
use placet::logic::{Formula, Property, Reason, Sum, Verdict};
use placet::net::{ArcKind, Net, OMEGA};
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::{self, nets_with, predicates, seeded};
use crate::{answer, answer_to, graph_of, shown};

fn coverability_graph(net: &Net) -> Graph {
    Coverability::new(net)
        .graph(&Budget::new().state_limit(2000))
        .unwrap()
}

fn covers(large: &[u64], small: &[u64]) -> bool {
    large.iter().zip(small).all(|(large, small)| large >= small)
}

fn monotonic_nets() -> impl Strategy<Value = Net> {
    nets_with(&[ArcKind::Read, ArcKind::Output], false)
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn the_minimal_set_is_the_top_of_the_graph(net in monotonic_nets()) {
        let graph = coverability_graph(&net);
        prop_assume!(graph.is_complete());
        let all: Vec<_> = graph.states().map(|state| graph.marking(state)).collect();
        let mut top = all.clone();
        top.retain(|small| !all.iter().any(|large| large != small && covers(large, small)));
        top.sort();
        prop_assert_eq!(&Coverability::new(&net).minimal_set(&Budget::new()).unwrap(), &top);
        let sample = graph_of(&net, 200);
        prop_assert!(sample.states().all(|state| top.iter().any(|larger| covers(larger, &sample.marking(state)))));
    }

    #[test]
    fn the_minimal_set_agrees_with_the_backward_engine(
        net in monotonic_nets(),
        targets in prop::collection::vec(prop::collection::vec(prop_oneof![3 => Just(0), 2 => 0..7u64], 8), 4),
    ) {
        let set = Coverability::new(&net).minimal_set(&Budget::new()).unwrap();
        // Each member, with ω made finite, and each member with one token more.
        let members = set.iter().take(3).flat_map(|member| {
            let finite: Vec<u64> = member.iter().map(|&tokens| if tokens == OMEGA { 5 } else { tokens }).collect();
            (0..=finite.len()).map(move |place| {
                let mut target = finite.clone();
                target.get_mut(place).into_iter().for_each(|tokens| *tokens += 1);
                target
            })
        });
        for target in members.chain(targets) {
            let goal = Formula::all(net.places().map(|place| Sum::of([place]).at_least(target[place.index()] as i64)));
            let backward = Backward::new(&net).check(&[Property::reachable(goal)], &Budget::new()).remove(0);
            prop_assert_eq!(backward.verdict().to_bool(), Some(set.iter().any(|larger| covers(larger, &target))));
        }
    }

    #[test]
    fn verdicts_on_unbounded_nets_are_borne_out(
        (goal, net) in monotonic_nets().prop_flat_map(|net| (predicates(&net), Just(net))),
    ) {
        let (graph, sample) = (coverability_graph(&net), graph_of(&net, 300));
        let found = answer(&graph, Property::reachable(goal.clone()));
        match found.verdict() {
            Verdict::True => {
                let end = net.replay(found.witness().unwrap().steps()).unwrap();
                prop_assert!(goal.evaluate(&net, &end).unwrap());
            }
            Verdict::False => prop_assert!(sample.states().all(|state| !goal.evaluate(&net, &sample.marking(state)).unwrap())),
            Verdict::Unknown(reason) => {
                prop_assert!(!sample.is_complete());
                prop_assert!(reason.to_string().contains("unbounded") || !graph.is_complete(), "{}", reason);
            }
        }
        for property in [Property::live(), Property::reversible(), Property::quasi_live(), Property::stable_place()] {
            let [a, b] = [&graph, &sample].map(|source| answer(source, property.clone()).verdict().to_bool());
            prop_assert!(a.is_none() || b.is_none() || a == b);
        }
    }
}

#[test]
fn a_deadlock_that_the_graph_hides_is_unknown() {
    let net = common::net("g=1; make: g -> g p; turn: g p -> h; drain: h p -> h");
    let graph = coverability_graph(&net);
    assert_eq!(graph.deadlocks().count(), 0);
    for property in [Property::deadlock(), Property::reversible()] {
        assert_ne!(answer(&graph, property).verdict(), &Verdict::True);
    }
    let deadlock = answer(&graph, Property::deadlock());
    assert!(matches!(
        deadlock.verdict(),
        Verdict::Unknown(Reason::Inconclusive(_))
    ));
    assert_eq!(answer_to(&graph, "AG g + h = 1").verdict(), &Verdict::True);
    assert_eq!(answer_to(&graph, "AG EF p").verdict().to_bool(), None);
    let pumped = answer_to(&graph, "EF (h && p >= 2)");
    assert_eq!(shown(&graph, &pumped).unwrap(), "make make make turn");
    let [g, p] = ["g", "p"].map(|name| answer(&graph, Property::bound(net.find_place(name))));
    assert_eq!(
        (g.value().unwrap().to_u64(), p.verdict()),
        (Some(1), &Verdict::False)
    );
    let set = Coverability::new(&net).minimal_set(&Budget::new()).unwrap();
    assert_eq!(set, [[0, OMEGA, 1], [1, OMEGA, 0]]);
}

#[test]
fn the_explicit_engine_proves_invariants_of_unbounded_nets() {
    let net = common::net("g=1; make: g -> g p; turn: g p -> h");
    let one_mode = Property::holds(Formula::parse("AG g + h = 1", &net).unwrap());
    let answer = Explorer::new(&net)
        .check(&[one_mode], &Budget::new())
        .remove(0);
    assert_eq!(
        (answer.verdict(), answer.technique()),
        (&Verdict::True, Some("coverability graph"))
    );
}

#[test]
fn nets_outside_the_theory_are_refused() {
    for text in ["t: !p -> p", "t: ~p -> q", "p<=2; t: -> p"] {
        let error = Coverability::new(&common::net(text))
            .graph(&Budget::new())
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }
}
