use placet::explore::Explorer;
use placet::logic::{Answer, Formula, Property, Verdict};
use placet::net::Net;
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::{Naive, any_nets, net, predicates, seeded};
use crate::{configurations, rings};

fn check(net: &Net, formula: &str) -> Answer {
    let property = Property::holds(Formula::parse(formula, net).unwrap());
    Explorer::new(net)
        .check(&[property], &Budget::new())
        .remove(0)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn verdicts_are_those_of_the_naive_explorer((net, goal) in any_nets().prop_flat_map(|net| (Just(net.clone()), predicates(&net)))) {
        let Some(naive) = Naive::explore(&net, 250) else { return Ok(()) };
        let nearest = naive.markings.iter().position(|marking| goal.evaluate(&net, marking).unwrap());
        let fires = |transition| naive.successors.iter().flatten().any(|edge| edge.0 == transition);
        let stable = |place: usize| naive.markings.iter().all(|marking| marking[place] == naive.markings[0][place]);
        let expected = [
            (Property::reachable(goal.clone()), nearest.is_some()),
            (Property::invariant(!goal.clone()), nearest.is_none()),
            (Property::deadlock(), naive.deadlocks() > 0),
            (Property::one_safe(), naive.markings.iter().flatten().all(|&tokens| tokens < 2)),
            (Property::quasi_live(), net.transitions().all(fires)),
            (Property::stable_place(), (0..net.place_count()).any(stable)),
            (Property::bound(net.places().take(2)), true),
        ];
        let (properties, verdicts): (Vec<_>, Vec<_>) = expected.into_iter().unzip();
        for (index, explorer) in configurations(&net).iter().enumerate() {
            let answers = explorer.check(&properties, &Budget::new());
            assert_eq!(answers.iter().map(|answer| answer.verdict().to_bool().unwrap()).collect::<Vec<_>>(), verdicts);
            assert_eq!(*answers[6].value().unwrap(), naive.markings.iter().map(|marking| marking.iter().take(2).sum::<u64>()).max().unwrap());
            if index == 0 {
                assert_eq!(answers[0].witness().map(|trace| trace.steps().len()), nearest.map(|state| naive.depths[state]));
            }
        }
    }
}

#[test]
fn trivial_properties_keep_their_own_verdicts() {
    let net = net("p=1; t: p -> q");
    assert_eq!(check(&net, "EF true").witness().unwrap().steps(), []);
    assert_eq!(*check(&net, "EF false").verdict(), Verdict::False);
    assert_eq!(check(&net, "AG !q").witness().unwrap().steps().len(), 1);
    assert_eq!(check(&net, "AG !p").witness().unwrap().steps().len(), 0);
}

#[test]
fn every_deadlock_has_its_trace() {
    let net = net("p=1; a: p -> q; b: p -> r");
    let (graph, _) = Explorer::new(&net).graph(&Budget::new()).unwrap();
    let traces: Vec<String> = graph
        .deadlocks()
        .map(|state| graph.trace_to(state).unwrap().names(&net).collect())
        .collect();
    assert_eq!(traces, ["a", "b"]);
}

#[test]
fn threads_find_a_witness_deep_in_a_large_space() {
    let net = rings(7, 5, 1);
    let goal = Formula::all(
        (0..7).map(|ring| Formula::marked(net.find_place(&format!("p{ring}_4")).unwrap())),
    );
    for explorer in configurations(&net) {
        let answer = explorer
            .check(&[Property::reachable(goal.clone())], &Budget::new())
            .remove(0);
        assert!(
            goal.evaluate(
                &net,
                &net.replay(answer.witness().unwrap().steps()).unwrap()
            )
            .unwrap()
        );
    }
}

#[test]
fn an_unbounded_net_gives_witnesses_and_what_its_coverability_graph_proves() {
    let net = net("g=1; t: g -> g p; h=0");
    assert_eq!(
        check(&net, "EF p >= 100").witness().unwrap().steps().len(),
        100
    );
    let absent = Explorer::new(&net).check(
        &[Property::deadlock(), Property::bound(net.find_place("p"))],
        &Budget::new().state_limit(5000),
    );
    assert_eq!(absent[0].verdict().to_bool(), Some(false));
    assert_eq!(*absent[1].verdict(), Verdict::False);
}
