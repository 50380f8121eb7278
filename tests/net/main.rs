//! The builder and the firing rule.

mod colour;
#[path = "../common/command.rs"]
mod command;
#[path = "../common/mod.rs"]
mod common;

use common::{Naive, net};
use placet::net::{MAX_TOKENS, NetBuilder};
use placet::{ErrorKind, PlaceId, TransitionId};

const FIRST: TransitionId = TransitionId::new(0);

#[test]
fn a_disabled_transition_leaves_the_marking_unchanged() {
    let net = net("p=1; t: !p ->");
    let mut marking = [1];
    assert_eq!(
        net.fire(FIRST, &mut marking).unwrap_err().kind(),
        ErrorKind::NotEnabled
    );
    assert_eq!(marking, [1]);
}

#[test]
fn a_reset_spares_the_tokens_just_produced() {
    assert_eq!(
        net("go=1; p=5; t: go ~p -> p*2").replay(&[FIRST]).unwrap(),
        [0, 2]
    );
}

#[test]
fn a_capacity_applies_after_the_firing() {
    assert!(net("p=2; p<=2; t: p -> p").is_enabled(FIRST, &[2]));
    assert_eq!(
        Naive::explore(&net("p<=3; t: -> p"), 10)
            .unwrap()
            .markings
            .len(),
        4
    );
}

#[test]
fn parallel_moving_arcs_add_up_and_testing_arcs_all_apply() {
    let net = net("t: p p ?p*3 ?p !p*9 !p*5 -> q q");
    let enabled: Vec<u64> = (0..10)
        .filter(|&tokens| net.is_enabled(FIRST, &[tokens, 0]))
        .collect();
    assert_eq!(enabled, [3, 4]);
    assert_eq!(
        net.with_initial_marking(&[3, 0])
            .unwrap()
            .replay(&[FIRST])
            .unwrap(),
        [1, 2]
    );
}

#[test]
fn counts_never_wrap() {
    let net = net(&format!("p={MAX_TOKENS}; t: -> p"));
    let error = net.replay(&[FIRST]).unwrap_err();
    assert_eq!(
        (error.kind(), error.place()),
        (ErrorKind::Overflow, Some(PlaceId::new(0)))
    );
}

#[test]
fn the_builder_reports_its_first_mistake() {
    let mut builder = NetBuilder::new();
    builder.place("p", 0);
    builder.place("p", 0);
    builder.input(PlaceId::new(7), FIRST, 1);
    assert_eq!(
        builder.build().unwrap_err().message(),
        "two places are called `p`"
    );
}

#[test]
fn a_net_survives_its_builder() {
    let net = net("p=2; q<=4; t: p ?r !s*2 ~z -> q*3");
    assert_eq!(net.to_builder().build().unwrap(), net);
}
