//! Pictures of nets and witnesses.

use placet::net::{ArcKind, Net, NetBuilder, Trace};
use placet::render::{Direction, Picture};
use placet::run::{Budget, CancelToken, Stop};
use placet::{ErrorKind, TransitionId};
use proptest::prelude::*;

use crate::common::{any_nets, net, seeded};
use crate::page::Page;

const PROTOCOL: &str = "ready_to_send=1; wait_for_message=1
    t1: ack_received -> ready_to_send; t2: ready_to_send -> message wait_for_ack
    t3: wait_for_ack -> ready_to_send; t7: wait_for_ack received_ack -> ack_received
    t4: message ->; t5: message -> received_message; t8: ack -> received_ack; t9: ack ->
    t6: wait_for_message received_message -> wait_for_message ack";

pub(crate) fn look(name: &str, picture: Picture<'_>) -> Page {
    let page = Page::read(name, &picture.svg(&Budget::new()).unwrap());
    page.assert_tidy();
    page
}

fn steps(net: &Net, names: &str) -> Vec<TransitionId> {
    names
        .split(' ')
        .map(|name| net.find_transition(name).unwrap())
        .collect()
}

fn line_of(length: usize) -> Net {
    let moves: Vec<String> = (0..length)
        .map(|at| format!("t{at}: p{at} -> p{}", at + 1))
        .collect();
    net(&format!("p0=1;{}", moves.join(";")))
}

#[test]
fn a_net_shows_its_names_and_tokens() {
    let net = net(PROTOCOL);
    for (name, direction) in [
        ("protocol", Direction::Down),
        ("protocol-right", Direction::Right),
    ] {
        let page = look(name, Picture::net(&net).direction(direction));
        assert_eq!((page.nodes.len(), page.edges.len(), page.dots), (17, 20, 2));
        assert!(net.places().all(|place| page.says(net.place_name(place))));
    }
}

#[test]
fn each_kind_of_arc_looks_different() {
    let net = net("a=3; r=1; z=1250; c<=4; t: a*2 ?r !i*5 ~z -> c; u: c -> a i");
    let page = look("arcs", Picture::net(&net));
    for text in ["2", "5", "1250", "≤ 4", "ring: inhibitor arc"] {
        assert!(page.says(text), "{text}");
    }
    let dot = Picture::net(&net).dot(&Budget::new()).unwrap();
    for head in ["=none]", "=odot,", "=normalnormal]"] {
        assert_eq!(
            dot.matches(&format!("arrowhead{head}")).count(),
            1,
            "{head}"
        );
    }
}

#[test]
fn names_stay_text() {
    let name = "</text><b>&lt;\"\\N'é";
    let mut builder = NetBuilder::new();
    builder.name(name).place(name, 0);
    builder.transition("bell\u{7}\nend\\");
    let net = builder.build().unwrap();
    let page = look("names", Picture::net(&net));
    assert!(page.says(name) && page.says("bell\u{fffd} end\\"));
    let dot = Picture::net(&net).dot(&Budget::new()).unwrap();
    assert!(
        dot.contains(r#"xlabel="</text><b>&amp;lt;\"\\N'é""#),
        "{dot}"
    );
    assert!(dot.contains(r#"end\\""#));
}

#[test]
fn a_large_net_gets_advice_and_a_part_of_it_is_drawn() {
    let net = line_of(5_000);
    let error = Picture::net(&net).svg(&Budget::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert!(error.message().contains("around one place"));
    let middle = net.find_place("p70").unwrap();
    assert_eq!(
        look("around", Picture::net(&net).around(middle))
            .nodes
            .len(),
        5
    );
    assert_eq!(look("depth", Picture::net(&net).depth(3)).nodes.len(), 4);
    let whole = Picture::net(&net)
        .limit(20_000)
        .svg(&Budget::new())
        .unwrap();
    assert!(whole.contains(">p5000<"));
}

#[test]
fn a_picture_can_be_cancelled() {
    let (net, token) = (net(PROTOCOL), CancelToken::new());
    token.cancel();
    let error = Picture::net(&net)
        .svg(&Budget::new().cancel_token(&token))
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stopped(Stop::Cancelled));
}

#[test]
fn a_lasso_closes_its_loop() {
    let net = net(PROTOCOL);
    let trace = Trace::lasso(steps(&net, "t2 t5 t6"), &steps(&net, "t9 t3 t2 t5 t6"));
    let page = look("lasso", Picture::witness(&net, &trace));
    assert_eq!((page.nodes.len(), page.ends()[7]), (8, (7, 3)));
    let page = look("highlight", Picture::net(&net).highlight(&trace));
    assert!(page.says("step 1, 6"));
}

#[test]
fn a_long_witness_loses_its_middle() {
    let net = line_of(100);
    let trace = Trace::new(net.transitions().collect());
    let page = look("long-witness", Picture::witness(&net, &trace).limit(8));
    assert!(page.nodes.len() <= 8 && page.says("96 steps") && page.says("p100"));
    assert!(page.says("red: no transition is enabled"));
}

#[test]
fn a_run_that_cannot_fire_is_refused() {
    let net = net(PROTOCOL);
    let trace = Trace::new(steps(&net, "t2 t2"));
    let error = Picture::witness(&net, &trace)
        .dot(&Budget::new())
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotEnabled);
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn every_arc_joins_its_own_ends(net in any_nets(), sideways: bool) {
        let direction = if sideways { Direction::Right } else { Direction::Down };
        let mut drawn = look("random", Picture::net(&net).direction(direction)).ends();
        let mut arcs = Vec::new();
        for transition in net.transitions() {
            let node = net.place_count() + transition.index();
            arcs.extend(net.outputs(transition).iter().map(|arc| (node, arc.place.index())));
            for kind in [ArcKind::Input, ArcKind::Read, ArcKind::Inhibitor, ArcKind::Reset] {
                arcs.extend(net.arcs(transition, kind).iter().map(|arc| (arc.place.index(), node)));
            }
        }
        drawn.sort_unstable();
        arcs.sort_unstable();
        prop_assert_eq!(drawn, arcs);
    }
}
