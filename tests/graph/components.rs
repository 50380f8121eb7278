use std::collections::BTreeSet;

use placet::explore::{Graph, StateId};
use placet::logic::{Property, Verdict};
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::{self, Naive, any_nets, seeded};
use crate::{answer, graph_of, shown};

fn future(graph: &Graph, state: StateId) -> BTreeSet<StateId> {
    let (mut seen, mut waiting) = (BTreeSet::from([state]), vec![state]);
    while let Some(state) = waiting.pop() {
        waiting.extend(
            graph
                .successors(state)
                .map(|edge| edge.target)
                .filter(|&target| seen.insert(target)),
        );
    }
    seen
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn components_and_global_properties_follow_their_definitions(
        net in any_nets().prop_filter("too many states", |net| Naive::explore(net, 60).is_some()),
        limit in 1..12u64,
    ) {
        let graph = graph_of(&net, 100);
        let futures: Vec<_> = graph.states().map(|state| future(&graph, state)).collect();
        let components = graph.components(&Budget::new()).unwrap();
        for a in graph.states() {
            let class = graph.states().filter(|b| futures[b.index()] == futures[a.index()]);
            let members: BTreeSet<_> = components.states(components.of(a)).iter().copied().collect();
            prop_assert_eq!(members, class.collect());
        }
        prop_assert!(graph.edges().all(|edge| components.of(edge.source) >= components.of(edge.target)));

        let home: BTreeSet<_> = graph.states().filter(|state| futures.iter().all(|all| all.contains(state))).collect();
        prop_assert_eq!(&components.home_states().unwrap().iter().copied().collect::<BTreeSet<_>>(), &home);
        let fires = |t, states: &BTreeSet<StateId>| states.iter().any(|&state| net.is_enabled(t, &graph.marking(state)));
        let live = |t| futures.iter().all(|future| fires(t, future));
        prop_assert!(net.transitions().all(|t| components.is_live(t) == live(t).into()));
        let dead: Vec<_> = net.transitions().filter(|&t| !fires(t, &futures[0])).collect();
        prop_assert_eq!(&graph.dead_transitions().unwrap(), &dead);

        let stable = |p| graph.states().all(|state| graph.tokens(state, p) == graph.tokens(graph.initial(), p));
        let partial = graph_of(&net, limit);
        for (property, expected) in [
            (Property::live(), net.transitions().all(live)),
            (Property::quasi_live(), dead.is_empty()),
            (Property::reversible(), home.contains(&graph.initial())),
            (Property::stable_place(), net.places().any(stable)),
            (Property::one_safe(), graph.states().flat_map(|state| graph.marking(state)).all(|tokens| tokens <= 1)),
        ] {
            prop_assert_eq!(answer(&graph, property.clone()).verdict().to_bool(), Some(expected));
            prop_assert_ne!(answer(&partial, property).verdict().to_bool(), Some(!expected));
        }
        let most = graph.states().map(|state| graph.marking(state).iter().sum::<u64>()).max();
        let bound = |graph| answer(graph, Property::bound(net.places())).value().and_then(|count| count.to_u64());
        prop_assert_eq!(bound(&graph), most);
        prop_assert_eq!(bound(&partial), most.filter(|_| partial.is_complete()));
    }
}

#[test]
fn the_way_into_a_trap_refutes_liveness() {
    let net = common::net("a=1; spin: a -> a; leave: a -> b; stay: b -> b");
    let graph = graph_of(&net, 10);
    for property in [Property::live(), Property::reversible()] {
        let answer = answer(&graph, property);
        assert_eq!(answer.verdict(), &Verdict::False);
        assert_eq!(shown(&graph, &answer).unwrap(), "leave");
    }
}

#[test]
fn a_long_cycle_needs_no_deep_stack() {
    let net = common::net("a=200000; move: a -> b; back: b*200000 -> a*200000");
    let components = graph_of(&net, 1_000_000)
        .components(&Budget::new())
        .unwrap();
    assert_eq!(
        (components.count(), components.states(0).len()),
        (1, 200_001)
    );
}
