//! Each structural technique alone, against the state space of random nets with all kinds of arcs.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/shapes.rs"]
mod shapes;

mod equation;
mod invariants;
mod provers;
mod reduction;
#[cfg(feature = "self-test")]
mod rules;

use common::{Naive, any_nets, formulas, narrow_formulas, predicates, process_nets};
use placet::PlaceId;
use placet::explore::Explorer;
use placet::logic::{Answer, Formula, Property};
use placet::net::{ArcKind, Net, NetBuilder};
use placet::run::Budget;
use proptest::prelude::*;

/// Sparse nets of chains, choices, forks and joins, in which most rules find work.
fn flowing_nets() -> impl Strategy<Value = Net> {
    use ArcKind::{Inhibitor, Input, Output, Read, Reset};
    let kinds = vec![
        Input, Input, Input, Output, Output, Output, Read, Inhibitor, Reset,
    ];
    let arc = (
        prop::sample::select(kinds),
        0..64usize,
        prop_oneof![6 => Just(1u64), 1 => Just(2)],
    );
    let extras = prop::option::weighted(0.35, prop::collection::vec(arc, 1..3));
    let transition = (
        prop::option::weighted(0.25, 0..64usize),
        prop_oneof![4 => Just(1usize), 1 => 0..9usize],
        extras,
    );
    let place = (
        prop_oneof![6 => Just(0u64), 2 => Just(1), 1 => Just(2)],
        prop::bool::weighted(0.04),
    );
    (
        prop::collection::vec(place, 3..10),
        prop::collection::vec(transition, 3..12),
    )
        .prop_map(|(places, transitions)| {
            let mut builder = NetBuilder::new();
            for (index, &(tokens, limited)) in places.iter().enumerate() {
                let place = builder.place(&format!("p{index}"), tokens + u64::from(index == 0));
                if limited {
                    builder.capacity(place, tokens + 1);
                }
            }
            let place = |index: usize| PlaceId::new(index % places.len());
            for (index, (from, stride, extras)) in transitions.into_iter().enumerate() {
                let (transition, from) = (
                    builder.transition(&format!("t{index}")),
                    from.unwrap_or(index),
                );
                builder.input(place(from), transition, 1).output(
                    transition,
                    place(from + stride),
                    1,
                );
                for (kind, index, weight) in extras.into_iter().flatten() {
                    builder.arc(kind, place(index), transition, weight);
                }
            }
            builder.build().unwrap()
        })
}

fn bounded_nets() -> impl Strategy<Value = Net> {
    prop_oneof![1 => any_nets(), 3 => flowing_nets(), 2 => process_nets()]
        .prop_filter("too many states", |net| Naive::explore(net, 400).is_some())
}

/// One property of each kind.
fn properties(net: &Net) -> impl Strategy<Value = Vec<Property>> + use<> {
    let place = (0..net.place_count()).prop_map(PlaceId::new);
    let formulas = prop_oneof![formulas(net), narrow_formulas(net)];
    (predicates(net), formulas, place.clone(), place).prop_map(|(goal, formula, a, b)| {
        let marked = Formula::marked;
        vec![
            Property::reachable(goal),
            Property::invariant(!marked(a) | !marked(b)),
            Property::holds(formula),
            Property::holds((!marked(a) | marked(b).af()).ag()),
            Property::holds(marked(a).ef().eg().eu(marked(b).ag())),
            Property::bound([a, b]),
            Property::deadlock(),
            Property::live(),
            Property::quasi_live(),
            Property::one_safe(),
            Property::stable_place(),
            Property::reversible(),
            Property::reachable(Formula::deadlock() & !marked(a)),
            Property::reachable(marked(a) & !marked(b)),
            Property::holds((marked(a).ag() | (!marked(a)).eg()).af()),
        ]
    })
}

fn cases() -> impl Strategy<Value = (Vec<Property>, Net)> {
    bounded_nets().prop_flat_map(|net| (properties(&net), Just(net)))
}

fn explore(net: &Net, properties: &[Property]) -> Vec<Answer> {
    let (graph, _) = Explorer::new(net)
        .assume_bounded(true)
        .graph(&Budget::new().state_limit(10_000))
        .unwrap();
    graph.check(properties, &Budget::new())
}

fn gist(answer: &Answer) -> String {
    format!("{:?} {:?}", answer.verdict(), answer.value())
}

/// The net in the notation of `common::net`, for the message of a failure.
fn sketch(net: &Net) -> String {
    let arcs = |transition, kind, mark: &str| -> String {
        let arc = |arc: &placet::net::NetArc| {
            format!(" {mark}{}*{}", net.place_name(arc.place), arc.weight)
        };
        net.arcs(transition, kind).iter().map(arc).collect()
    };
    let kinds = [
        (ArcKind::Input, ""),
        (ArcKind::Read, "?"),
        (ArcKind::Inhibitor, "!"),
        (ArcKind::Reset, "~"),
    ];
    let places = net.places().map(|place| {
        let (name, tokens) = (net.place_name(place), net.initial_marking()[place.index()]);
        format!(
            "{name}={tokens}; {}",
            net.capacity(place)
                .map(|most| format!("{name}<={most}; "))
                .unwrap_or_default()
        )
    });
    let transitions = net.transitions().map(|transition| {
        let before = kinds
            .map(|(kind, mark)| arcs(transition, kind, mark))
            .concat();
        format!(
            "{}:{before} ->{}; ",
            net.transition_name(transition),
            arcs(transition, ArcKind::Output, "")
        )
    });
    places.chain(transitions).collect()
}
