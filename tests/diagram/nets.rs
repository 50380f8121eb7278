//! Random nets on which shared levels and reductions have something to do.

use placet::PlaceId;
use placet::formats::Reader;
use placet::net::{ArcKind, Net, NetBuilder};
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::net;

fn odd_arcs() -> impl Strategy<Value = Vec<(ArcKind, usize, usize, u64)>> {
    use ArcKind::{Inhibitor, Input, Output, Read, Reset};
    let kinds = prop::sample::select(vec![Input, Output, Read, Read, Inhibitor, Reset]);
    let weight = prop_oneof![3 => Just(1u64), 1 => 2..4u64];
    prop::collection::vec((kinds, 0..64usize, 0..64usize, weight), 0..3)
}

fn with_arcs(net: &Net, arcs: Vec<(ArcKind, usize, usize, u64)>) -> Net {
    let mut builder = net.to_builder();
    for (kind, place, transition, weight) in arcs {
        let transition = placet::TransitionId::new(transition % net.transition_count());
        builder.arc(
            kind,
            PlaceId::new(place % net.place_count()),
            transition,
            weight,
        );
    }
    builder.build().unwrap()
}

/// Processes with a token each, which move alone or together and test each other.
pub(crate) fn processes() -> impl Strategy<Value = Net> {
    let parts = prop::collection::vec((0..4usize, 0..3usize, 0..3usize, any::<bool>()), 1..4);
    (prop::collection::vec(parts, 4..20), odd_arcs()).prop_map(|(transitions, arcs)| {
        let mut builder = NetBuilder::new();
        let places =
            Vec::from_iter((0..12).map(|i| builder.place(&format!("p{i}"), (i % 3 == 0).into())));
        for (index, mut parts) in transitions.into_iter().enumerate() {
            let transition = builder.transition(&format!("t{index}"));
            parts.dedup_by_key(|part| part.0);
            for (position, (process, from, to, only_tests)) in parts.into_iter().enumerate() {
                let to = if only_tests && position > 0 { from } else { to };
                builder.input(places[3 * process + from], transition, 1);
                builder.output(transition, places[3 * process + to], 1);
            }
        }
        with_arcs(&builder.build().unwrap(), arcs)
    })
}

/// Tokens that flow through sequences, loops, forks and pools of servers, with some arcs astray.
pub(crate) fn flows() -> impl Strategy<Value = Net> {
    let blocks = prop::collection::vec((0..8u8, 0..64usize, 0..64usize, 0..3u64), 1..6);
    (2..6u64, blocks, prop::option::of(odd_arcs())).prop_map(|(tokens, blocks, arcs)| {
        let (mut text, mut places) = (format!("p={tokens};"), vec!["p".to_owned()]);
        for (i, (kind, from, other, n)) in blocks.into_iter().enumerate() {
            let (from, other) = (&places[from % places.len()], &places[other % places.len()]);
            let (block, new) = match kind {
                0 => (format!("t{i}: {from} -> a{i}"), "a"),
                1 => (format!("a{i}={n}; t{i}: {from} -> a{i}; u{i}: a{i} -> {from}"), "a"),
                2 => (format!("b{i}={n}; t{i}: {from} -> a{i} b{i}; u{i}: a{i} b{i} -> {other}"), ""),
                3 => (
                    format!(
                        "b{i}={n}; t{i}: {from} -> a{i} b{i}; u{i}: a{i} -> c{i}; v{i}: b{i} -> d{i}; \
                         w{i}: c{i} d{i} -> e{i}"
                    ),
                    "e",
                ),
                4 => (format!("m{i}={n}; t{i}: {from} m{i} -> a{i}; u{i}: a{i} -> m{i} b{i}"), "b"),
                5 => (format!("m{i}={n}; t{i}: {from} m{i} -> a{i}; u{i}: a{i} -> m{i} {other}"), ""),
                6 => (format!("t{i}: {from} {other} -> a{i}"), "a"),
                _ => (format!("t{i}: {from} -> {other}"), ""),
            };
            text += &(block + ";");
            places.extend((!new.is_empty()).then(|| format!("{new}{i}")));
        }
        with_arcs(&net(&text), arcs.unwrap_or_default())
    })
}

/// The net's input and output arcs, in a file whose units are made up and so often wrong.
pub(crate) fn with_units(net: &Net, units: &[usize]) -> Net {
    let mut text =
        r#"<pnml><net id="n" type="http://www.pnml.org/version-2009/grammar/ptnet"><page id="g">"#
            .to_owned();
    for (place, tokens) in net.initial_marking().iter().enumerate() {
        text += &format!(
            r#"<place id="p{place}"><initialMarking><text>{tokens}</text></initialMarking></place>"#
        );
    }
    for transition in net.transitions() {
        let own = format!("t{}", transition.index());
        text += &format!(r#"<transition id="{own}"/>"#);
        let place = |place: PlaceId| format!("p{}", place.index());
        let inputs = net
            .inputs(transition)
            .iter()
            .map(|arc| (place(arc.place), own.clone(), arc.weight));
        let outputs = net
            .outputs(transition)
            .iter()
            .map(|arc| (own.clone(), place(arc.place), arc.weight));
        for (from, to, weight) in inputs.chain(outputs) {
            text += &format!(
                r#"<arc id="{from}{to}" source="{from}" target="{to}"><inscription><text>{weight}</text></inscription></arc>"#
            );
        }
    }
    text +=
        r#"<toolspecific tool="nupn" version="1.1"><structure units="4" root="u0" safe="true">"#;
    for unit in 0..4 {
        let places = (0..net.place_count()).filter(|place| units[place % units.len()] == unit);
        let places: String = places.map(|place| format!("p{place} ")).collect();
        let nested = if unit == 0 { "u1 u2 u3" } else { "" };
        text += &format!(
            r#"<unit id="u{unit}"><places>{places}</places><subunits>{nested}</subunits></unit>"#
        );
    }
    text += "</structure></toolspecific></page></net></pnml>";
    let read = Reader::new()
        .read_bytes(text.as_bytes(), &Budget::new())
        .unwrap();
    assert_eq!(read.units().len(), 4);
    read
}
