//! Random nets, formulas and fairness: every engine, on the net and on its reduction, must agree
//! with the naive tableau.

use placet::check::{Checker, Engine};
use placet::logic::{Formula, Ltl, Property};
use placet::net::{Fairness, Net, NetBuilder};
use placet::run::Budget;
use placet::structure::Reduction;
use placet::{PlaceId, TransitionId};
use proptest::prelude::*;

use super::naive;
use crate::common::{self, Naive};

/// Formulas over a few atoms, so that these recur. They name and count steps only if `steps`.
pub(super) fn formulas(net: &Net, steps: bool) -> impl Strategy<Value = Ltl> + use<> {
    let (places, transitions) = (net.place_count(), net.transition_count());
    let fires = move |pick: usize| Ltl::fires(pick.checked_rem(transitions).map(TransitionId::new));
    let atom = prop_oneof![
        6 => (0..places).prop_map(|place| Ltl::from(Formula::marked(PlaceId::new(place)))),
        3 => common::predicates(net).prop_map(Ltl::from),
        u32::from(steps) => (0..64usize).prop_map(fires),
    ];
    let unary: [fn(Ltl) -> Ltl; 6] = [
        |a| !a,
        Ltl::finally,
        Ltl::globally,
        |a| a.finally().globally(),
        |a| a.globally().finally(),
        Ltl::next,
    ];
    let binary: [fn(Ltl, Ltl) -> Ltl; 6] = [
        Ltl::until,
        Ltl::release,
        Ltl::weak_until,
        Ltl::implies,
        |a, b| a & b,
        |a, b| a | b,
    ];
    prop::collection::vec(atom, 1..4).prop_flat_map(move |atoms| {
        let small = prop::sample::select(atoms).prop_recursive(3, 6, 2, move |inner| {
            prop_oneof![
                (0..5 + usize::from(steps), inner.clone())
                    .prop_map(move |(pick, a)| unary[pick](a)),
                (0..6usize, inner.clone(), inner).prop_map(move |(pick, a, b)| binary[pick](a, b)),
            ]
        });
        (0..5usize, small).prop_map(move |(pick, a)| unary[pick](a))
    })
}

/// Three processes that seldom meet, which leaves stubborn sets and reductions much to do.
fn processes() -> impl Strategy<Value = Net> {
    let meeting = prop::option::weighted(0.25, (0..3usize, 0..4usize, 0..4usize));
    let step = (
        0..3usize,
        0..4usize,
        prop_oneof![3 => Just(1usize), 1 => 0..4usize],
        meeting,
    );
    prop::collection::vec(step, 4..15).prop_map(|steps| {
        let mut builder = NetBuilder::new();
        (0..12).for_each(|place| _ = builder.place(&format!("p{place}"), (place % 4 == 0).into()));
        let place = |process: usize, state: usize| PlaceId::new(4 * process + state % 4);
        let mut made = [0; 3];
        for (number, (process, from, length, meeting)) in steps.into_iter().enumerate() {
            let transition = builder.transition(&format!("t{number}"));
            let from = if made[process] < 3 {
                made[process]
            } else {
                from
            };
            made[process] += 1;
            builder.input(place(process, from), transition, 1);
            builder.output(transition, place(process, from + length), 1);
            if let Some((other, from, to)) = meeting.filter(|meeting| meeting.0 != process) {
                builder.input(place(other, from), transition, 1).output(
                    transition,
                    place(other, to),
                    1,
                );
            }
        }
        builder.build().unwrap()
    })
}

fn with_fairness(net: Net) -> impl Strategy<Value = Net> {
    let kinds = prop::sample::select(vec![Fairness::None, Fairness::Weak, Fairness::Strong]);
    prop::collection::vec(kinds, net.transition_count())
        .prop_map(move |kinds| net.with_fairness(net.transitions().zip(kinds)).unwrap())
}

fn asked(nets: impl Strategy<Value = Net>, steps: bool) -> impl Strategy<Value = (Net, Vec<Ltl>)> {
    nets.prop_flat_map(move |net| {
        (
            Just(net.clone()),
            prop::collection::vec(formulas(&net, steps), 4),
        )
    })
}

fn compare(net: &Net, formulas: &[Ltl]) {
    let Some(space) = Naive::explore(net, 70) else {
        return;
    };
    let budget = Budget::new().state_limit(1000);
    for formula in formulas {
        let Some(expected) = naive::holds(net, &space, formula) else {
            continue;
        };
        let (properties, text) = ([Property::ltl(formula.clone())], formula.display(net));
        let answer = Checker::new(net).check(&properties, &budget).remove(0);
        assert_eq!(answer.verdict().to_bool(), Some(expected), "{text}");
        assert_eq!(
            answer.witness().and_then(|run| run.loop_start()).is_none(),
            expected,
            "{text}"
        );

        let hasty = Checker::new(net)
            .witnesses(false)
            .engines(["equation", "symbolic"].map(|name| Engine::named(name).unwrap()));
        assert_eq!(
            hasty.check(&properties, &budget)[0].verdict().to_bool(),
            Some(expected),
            "{text}"
        );

        let reduction = Reduction::new(net, &properties, &budget).ok();
        for engine in Engine::all() {
            let mut answers = engine.check(net, &properties, &budget);
            answers.extend(reduction.iter().map(|smaller| {
                smaller.lift(
                    0,
                    &engine.check(smaller.net(), smaller.properties(), &budget)[0],
                )
            }));
            for verdict in answers.iter().map(|answer| answer.verdict().to_bool()) {
                let may_pass = verdict.is_none() && !["ltl", "symbolic"].contains(&engine.name());
                assert!(
                    verdict == Some(expected) || may_pass,
                    "{engine}: {text}: {answers:?}"
                );
            }
        }
    }
}

proptest! {
    #![proptest_config(common::seeded(40))]

    #[test]
    fn on_any_net((net, formulas) in asked(common::any_nets(), true)) {
        compare(&net, &formulas);
    }

    #[test]
    fn where_orders_of_firing_can_be_skipped((net, formulas) in asked(processes(), false)) {
        compare(&net, &formulas);
    }

    #[test]
    fn where_steps_count((net, formulas) in asked(processes(), true)) {
        compare(&net, &formulas);
    }

    #[test]
    fn under_fairness(
        (net, formulas) in asked(prop_oneof![processes(), common::any_nets()].prop_flat_map(with_fairness), true)
    ) {
        compare(&net, &formulas);
    }
}
