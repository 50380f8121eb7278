//! Random nets, and a naive explorer that every engine is compared with.
#![allow(dead_code, unreachable_pub)]

use std::collections::HashMap;

use placet::logic::{Formula, Sum};
use placet::net::{ArcKind, Net, NetBuilder};
use placet::{PlaceId, TransitionId};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The same `cases` on every run. `PROPTEST_CASES` asks for more.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1984),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// A net from lines such as `p=2` (tokens), `p<=3` (capacity) and `t: a b*2 ?r !i ~z -> c`, where
/// `?` is a read arc, `!` an inhibitor and `~` a reset. `;` also separates lines.
pub fn net(text: &str) -> Net {
    fn place(builder: &mut NetBuilder, name: &str) -> PlaceId {
        builder
            .find_place(name)
            .unwrap_or_else(|| builder.place(name, 0))
    }
    let mut builder = NetBuilder::new();
    for line in text
        .split(['\n', ';'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
    {
        if let Some((name, arcs)) = line.split_once(':') {
            let transition = builder.transition(name);
            let mut moving = ArcKind::Input;
            for word in arcs.split_whitespace() {
                let (kind, word) = match word.split_at(1) {
                    ("-", ">") => {
                        moving = ArcKind::Output;
                        continue;
                    }
                    ("?", rest) => (ArcKind::Read, rest),
                    ("!", rest) => (ArcKind::Inhibitor, rest),
                    ("~", rest) => (ArcKind::Reset, rest),
                    _ => (moving, word),
                };
                let (name, weight) = word.split_once('*').unwrap_or((word, "1"));
                let place = place(&mut builder, name);
                builder.arc(kind, place, transition, weight.parse().unwrap());
            }
        } else if let Some((name, capacity)) = line.split_once("<=") {
            let place = place(&mut builder, name);
            builder.capacity(place, capacity.parse().unwrap());
        } else {
            let (name, tokens) = line.split_once('=').unwrap();
            let place = place(&mut builder, name);
            builder.tokens(place, tokens.parse().unwrap());
        }
    }
    builder.build().unwrap()
}

/// Small nets with input and output arcs only. Many are unbounded.
pub fn plain_nets() -> impl Strategy<Value = Net> {
    nets_with(&[], false)
}

/// Small nets with every kind of arc, and capacities.
pub fn any_nets() -> impl Strategy<Value = Net> {
    nets_with(&[ArcKind::Read, ArcKind::Inhibitor, ArcKind::Reset], true)
}

/// Small nets whose transitions mostly move tokens, with some arcs of the `extra` kinds.
pub fn nets_with(extra: &[ArcKind], capacities: bool) -> impl Strategy<Value = Net> + use<> {
    let kinds = [&[ArcKind::Input, ArcKind::Output], extra].concat();
    let weight = || prop_oneof![5 => Just(1u64), 1 => 2..4u64];
    let place = (0..4u64, prop::option::weighted(0.2, 0..4u64));
    let moves = prop::collection::vec((0..64usize, 0..64usize, weight()), 1..3);
    let others = prop::collection::vec((prop::sample::select(kinds), 0..64usize, weight()), 0..3);
    let transition = (
        prop::option::weighted(0.95, moves),
        prop::option::weighted(0.5, others),
    );
    (
        prop::collection::vec(place, 1..8),
        prop::collection::vec(transition, 0..9),
    )
        .prop_map(move |(places, transitions)| {
            let mut builder = NetBuilder::new();
            for (index, &(tokens, room)) in places.iter().enumerate() {
                let place = builder.place(&format!("p{index}"), tokens);
                if let Some(room) = room.filter(|_| capacities) {
                    builder.capacity(place, tokens + room);
                }
            }
            let place = |index: usize| PlaceId::new(index % places.len());
            for (index, (moves, others)) in transitions.into_iter().enumerate() {
                let transition = builder.transition(&format!("t{index}"));
                for (from, to, weight) in moves.into_iter().flatten() {
                    builder.input(place(from), transition, weight).output(
                        transition,
                        place(to),
                        weight,
                    );
                }
                for (kind, index, weight) in others.into_iter().flatten() {
                    builder.arc(kind, place(index), transition, weight);
                }
            }
            builder.build().unwrap()
        })
}

/// Three processes of four places each, which meet, test each other and share places 12 and 13.
pub fn process_nets() -> impl Strategy<Value = Net> {
    use ArcKind::{Inhibitor, Input, Output, Read, Reset};
    let kinds = vec![Input, Input, Output, Output, Read, Inhibitor, Reset];
    let shared = (prop::sample::select(kinds), 12..14usize, 1..3u64);
    let step = (
        (0..12usize, prop_oneof![2 => Just(1usize), 1 => 0..4usize]),
        prop::option::weighted(0.3, (0..12usize, 0..4usize)),
        prop::option::weighted(0.15, shared),
    );
    let tokens = prop::collection::vec(prop_oneof![5 => Just(1u64), 1 => Just(2)], 4);
    (prop::collection::vec(step, 5..17), tokens).prop_map(|(steps, tokens)| {
        let mut builder = NetBuilder::new();
        for place in 0..14 {
            let tokens = if place % 4 == 0 { tokens[place / 4] } else { 0 };
            builder.place(&format!("p{place}"), tokens);
        }
        for (number, ((from, stride), meeting, shared)) in steps.into_iter().enumerate() {
            let transition = builder.transition(&format!("t{number}"));
            // The first steps lead each process on from where it starts.
            let from = if number < 9 {
                number % 3 * 4 + number / 3
            } else {
                from
            };
            let meeting = meeting.filter(|(other, _)| other / 4 != from / 4);
            for (from, stride) in meeting.into_iter().chain([(from, stride)]) {
                let to = from / 4 * 4 + (from + stride) % 4;
                builder.input(PlaceId::new(from), transition, 1);
                builder.output(transition, PlaceId::new(to), 1);
            }
            if let Some((kind, place, weight)) = shared {
                builder.arc(kind, PlaceId::new(place), transition, weight);
            }
        }
        builder.build().unwrap()
    })
}

/// Random CTL formulas whose atoms each name one place or transition, as the contest's do.
pub fn narrow_formulas(net: &Net) -> impl Strategy<Value = Formula> + use<> {
    let (places, transitions) = (net.place_count(), net.transition_count());
    let enabled =
        move |pick: usize| Formula::enabled(pick.checked_rem(transitions).map(TransitionId::new));
    formulas_over(prop_oneof![
        4 => (0..places).prop_map(|place| Formula::marked(PlaceId::new(place))),
        4 => (0..64usize).prop_map(enabled),
        1 => predicates(net),
    ])
}

/// Random predicates on the markings of `net`.
pub fn predicates(net: &Net) -> impl Strategy<Value = Formula> + use<> {
    let (places, transitions) = (net.place_count(), net.transition_count());
    let term = ((0..places).prop_map(PlaceId::new), -2..3i64);
    let atom = prop_oneof![
        4 => (prop::collection::vec(term, 1..4), -2..6i64).prop_map(|(terms, bound)| Sum::new(terms).at_least(bound)),
        2 => (0..places, 0..4i64).prop_map(|(place, value)| Sum::of([PlaceId::new(place)]).equals(value)),
        2 => (0..64usize).prop_map(move |pick| Formula::enabled(pick.checked_rem(transitions).map(TransitionId::new))),
        1 => Just(Formula::deadlock()),
    ];
    atom.prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|formula| !formula),
            prop::collection::vec(inner.clone(), 2..4).prop_map(Formula::all),
            prop::collection::vec(inner, 2..4).prop_map(Formula::any),
        ]
    })
}

/// Random CTL formulas about `net`.
pub fn formulas(net: &Net) -> impl Strategy<Value = Formula> + use<> {
    formulas_over(predicates(net))
}

fn formulas_over(atoms: impl Strategy<Value = Formula> + 'static) -> BoxedStrategy<Formula> {
    let unary: [fn(Formula) -> Formula; 7] = [
        |formula| !formula,
        Formula::ex,
        Formula::ax,
        Formula::ef,
        Formula::af,
        Formula::eg,
        Formula::ag,
    ];
    let binary: [fn(Formula, Formula) -> Formula; 4] =
        [Formula::eu, Formula::au, |a, b| a & b, |a, b| a | b];
    atoms
        .prop_recursive(4, 12, 2, move |inner| {
            prop_oneof![
                (0..7usize, inner.clone()).prop_map(move |(pick, a)| unary[pick](a)),
                (0..4usize, inner.clone(), inner).prop_map(move |(pick, a, b)| binary[pick](a, b)),
            ]
        })
        .boxed()
}

/// A state space in breadth-first order, from the plain firing rule.
pub struct Naive {
    pub markings: Vec<Vec<u64>>,
    pub successors: Vec<Vec<(TransitionId, usize)>>,
    pub depths: Vec<usize>,
}

impl Naive {
    /// `None` if the net has more than `limit` states.
    pub fn explore(net: &Net, limit: usize) -> Option<Self> {
        let initial = net.initial_marking().to_vec();
        let mut numbers = HashMap::from([(initial.clone(), 0)]);
        let mut space = Self {
            markings: vec![initial],
            successors: Vec::new(),
            depths: vec![0],
        };
        while let Some(marking) = space.markings.get(space.successors.len()).cloned() {
            let depth = space.depths[space.successors.len()] + 1;
            let mut edges = Vec::new();
            for transition in net.enabled(&marking) {
                let mut next = marking.clone();
                net.fire(transition, &mut next).unwrap();
                let number = *numbers.entry(next.clone()).or_insert_with(|| {
                    space.markings.push(next);
                    space.depths.push(depth);
                    space.markings.len() - 1
                });
                edges.push((transition, number));
            }
            space.successors.push(edges);
            if space.markings.len() > limit {
                return None;
            }
        }
        Some(space)
    }

    pub fn edges(&self) -> usize {
        self.successors.iter().map(Vec::len).sum()
    }

    pub fn deadlocks(&self) -> usize {
        self.successors
            .iter()
            .filter(|edges| edges.is_empty())
            .count()
    }

    pub fn reaches(&self, net: &Net, goal: &Formula) -> bool {
        self.markings
            .iter()
            .any(|marking| goal.evaluate(net, marking).unwrap())
    }
}
