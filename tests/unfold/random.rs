//! Prefixes of random nets against the naive explorer.

use std::collections::{BTreeSet, HashSet};

use batsat::{BasicSolver, SolverInterface, lbool};
use placet::logic::{Formula, Property, Verdict};
use placet::net::{ArcKind, Net, NetBuilder};
use placet::run::Budget;
use placet::unfold::{Arcs, EventId, Order, Prefix, Unfolder};
use placet::{PlaceId, TransitionId};
use proptest::prelude::*;

use crate::common::{Naive, nets_with, predicates, seeded};

pub(crate) const ENCODINGS: [Arcs; 3] = [Arcs::Contextual, Arcs::Plain, Arcs::Replicated];

/// Products of state machines, whose transitions move some of them and watch others.
pub(crate) fn machines() -> impl Strategy<Value = Net> {
    const STATES: usize = 3;
    let part = (0..8usize, 0..STATES, 0..STATES, 0..10u8);
    let transitions = prop::collection::vec(prop::collection::vec(part, 1..4), 3..18);
    (2..6usize, transitions).prop_map(|(machines, transitions)| {
        let mut builder = NetBuilder::new();
        for place in 0..machines * STATES {
            builder.place(&format!("p{place}"), (place % STATES == 0).into());
        }
        for (index, parts) in transitions.into_iter().enumerate() {
            let transition = builder.transition(&format!("t{index}"));
            let mut seen = HashSet::new();
            for (machine, from, to, role) in parts {
                let state = |state| PlaceId::new(machine % machines * STATES + state);
                // Early transitions start from early states, so that most of them can fire.
                let from = from.min(index / 3);
                match (
                    seen.insert(machine % machines),
                    role < if seen.len() == 1 { 1 } else { 7 },
                ) {
                    (false, _) => &mut builder,
                    (true, true) => builder.read(state(from), transition, 1),
                    (true, false) => {
                        builder
                            .input(state(from), transition, 1)
                            .output(transition, state(to), 1)
                    }
                };
            }
        }
        builder.build().unwrap()
    })
}

/// The markings that events other than cut-offs reach. Each must have all its enabled transitions.
fn represented(prefix: &Prefix, net: &Net) -> BTreeSet<Vec<u64>> {
    let occurrences = prefix.to_net().unwrap();
    let mut cuts = HashSet::from([occurrences.initial_marking().to_vec()]);
    let (mut open, mut markings) = (Vec::from_iter(cuts.iter().cloned()), BTreeSet::new());
    let mut covered = BTreeSet::new();
    while let Some(cut) = open.pop() {
        let mut marking = vec![0; prefix.net().place_count()];
        for condition in prefix.conditions() {
            marking[prefix.place(condition).index()] += cut[condition.index()];
        }
        marking.truncate(net.place_count());
        let mut offered = BTreeSet::new();
        for step in occurrences.enabled(&cut) {
            offered.insert(prefix.transition(EventId::new(step.index())));
            let mut next = cut.clone();
            occurrences.fire(step, &mut next).unwrap();
            if !prefix.is_cutoff(EventId::new(step.index())) && cuts.insert(next.clone()) {
                open.push(next);
            }
        }
        if offered.into_iter().eq(net.enabled(&marking)) {
            covered.insert(marking.clone());
        }
        markings.insert(marking);
    }
    assert_eq!(covered, markings);
    markings
}

/// Every history is a distinct run, and is a cut-off only if one as small reaches its marking.
fn check_histories(prefix: &Prefix) {
    let occurrences = prefix.to_net().unwrap();
    let mut kept = vec![(prefix.net().initial_marking().to_vec(), 0)];
    let (mut seen, mut cutoffs) = (HashSet::new(), Vec::new());
    for history in prefix.histories() {
        let events = prefix.history_events(history);
        assert_eq!(events.last(), Some(&prefix.history_event(history)));
        assert!(
            prefix
                .histories_of(prefix.history_event(history))
                .contains(&history)
        );
        let steps: Vec<_> = events
            .iter()
            .map(|event| TransitionId::new(event.index()))
            .collect();
        occurrences.replay(&steps).unwrap();
        let steps: Vec<_> = events
            .iter()
            .map(|&event| prefix.transition(event))
            .collect();
        let list = if prefix.is_cutoff_history(history) {
            &mut cutoffs
        } else {
            &mut kept
        };
        list.push((prefix.net().replay(&steps).unwrap(), events.len()));
        assert!(seen.insert(BTreeSet::from_iter(events)));
    }
    for (marking, size) in cutoffs {
        assert!(
            kept.iter()
                .any(|other| other.0 == marking && other.1 <= size)
        );
    }
}

pub(crate) fn is_satisfiable(dimacs: &[u8]) -> bool {
    let mut solver = BasicSolver::default();
    batsat::dimacs::parse(&mut &dimacs[..], &mut solver, true, false).unwrap();
    solver.solve_limited(&[]) == lbool::TRUE
}

pub(crate) fn with_goals(
    nets: impl Strategy<Value = Net>,
) -> impl Strategy<Value = (Net, Vec<Formula>)> {
    nets.prop_flat_map(|net| {
        (
            Just(net.clone()),
            prop::collection::vec(predicates(&net), 4),
        )
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_prefix_represents_exactly_the_reachable_markings(net in machines(), loops: bool) {
        let reachable = BTreeSet::from_iter(Naive::explore(&net, 1000).unwrap().markings);
        for order in [Order::Size, Order::Erv, Order::Mole] {
            for arcs in ENCODINGS {
                let unfolder = Unfolder::new(&net).order(order).arcs(arcs).loops_as_reads(loops);
                let prefix = unfolder.unfold(&Budget::new().state_limit(400)).unwrap();
                if prefix.stop().is_none() {
                    prop_assert_eq!(&represented(&prefix, &net), &reachable);
                    check_histories(&prefix);
                }
            }
        }
    }

    #[test]
    fn the_solver_and_its_dimacs_agree_with_the_explorer((net, mut goals) in with_goals(machines()), arcs in 0..3usize) {
        let naive = Naive::explore(&net, 1000).unwrap();
        let budget = Budget::new();
        let mut solver = Unfolder::new(&net).arcs(ENCODINGS[arcs]).unfold(&budget).unwrap().solver();
        let last = |machine| Formula::marked(PlaceId::new(machine * 3 + 1 + machine % 2));
        goals.extend([Formula::deadlock(), Formula::all((0..net.place_count() / 3).map(last))]);
        for goal in goals {
            let expected = naive.reaches(&net, &goal);
            let answer = &solver.check(&[Property::reachable(goal.clone())], &budget)[0];
            prop_assert_eq!(answer.verdict(), &Verdict::from(expected));
            prop_assert_eq!(answer.witness().is_some(), expected);
            let mut dimacs = Vec::new();
            solver.write_dimacs(&goal, &mut dimacs, &budget).unwrap();
            prop_assert_eq!(is_satisfiable(&dimacs), expected);
        }
    }

    #[test]
    fn bounds_and_global_properties_agree_with_the_explorer(net in machines()) {
        let naive = Naive::explore(&net, 1000).unwrap();
        let places = || net.places().filter(|place| place.index() % 3 == 1);
        let properties = [Property::bound(places()), Property::quasi_live(), Property::stable_place(), Property::one_safe()];
        let answers = Unfolder::new(&net).check(&properties, &Budget::new());
        let most = naive.markings.iter().map(|marking| places().map(|place| marking[place.index()]).sum::<u64>()).max();
        prop_assert_eq!(answers[0].value().and_then(|value| value.to_u64()), most);
        let fired: HashSet<_> = naive.successors.iter().flatten().map(|edge| edge.0).collect();
        let stable = (0..net.place_count()).any(|place| naive.markings.iter().all(|marking| marking[place] == naive.markings[0][place]));
        let verdicts: Vec<_> = answers[1..].iter().map(|answer| answer.verdict().to_bool()).collect();
        prop_assert_eq!(verdicts, [fired.len() == net.transition_count(), stable, true].map(Some));
    }

    #[test]
    fn an_unfinished_prefix_never_gives_a_wrong_verdict((net, goals) in with_goals(machines()), limit in 0..12u64) {
        let naive = Naive::explore(&net, 1000).unwrap();
        let properties: Vec<_> = goals.iter().cloned().map(Property::reachable).collect();
        let answers = Unfolder::new(&net).check(&properties, &Budget::new().state_limit(limit));
        for (goal, answer) in goals.iter().zip(answers) {
            prop_assert_ne!(answer.verdict().to_bool(), Some(!naive.reaches(&net, goal)));
        }
    }

    #[test]
    fn encodings_keep_the_firing_sequences(net in nets_with(&[ArcKind::Read], false)) {
        if let Some(naive) = Naive::explore(&net, 200) {
            for encoded in [Arcs::Plain.encode(&net), Arcs::Replicated.encode(&net), net.loops_to_reads()] {
                prop_assert_eq!(&Naive::explore(&encoded.unwrap(), 200).unwrap().successors, &naive.successors);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn exactly_the_unsafe_nets_are_refused(net in nets_with(&[ArcKind::Read], false), arcs in 0..3usize) {
        let initial: Vec<u64> = net.initial_marking().iter().map(|&tokens| (tokens % 2 == 1).into()).collect();
        let net = net.with_initial_marking(&initial).unwrap();
        let safe = Naive::explore(&net, 200).filter(|naive| naive.markings.iter().flatten().all(|&tokens| tokens <= 1));
        match (Unfolder::new(&net).arcs(ENCODINGS[arcs]).unfold(&Budget::new()), safe) {
            (Ok(prefix), Some(naive)) => prop_assert_eq!(represented(&prefix, &net), BTreeSet::from_iter(naive.markings)),
            (Err(error), None) => {
                let marking = net.replay(error.trace().unwrap()).unwrap();
                prop_assert!(marking[error.place().unwrap().index()] > 1);
            }
            (found, _) => prop_assert!(false, "wrongly {:?}", found.map(|_| "accepted")),
        }
    }
}
