//! Small nets whose prefixes are known.

use std::time::Duration;

use placet::ErrorKind;
use placet::logic::{Formula, Property, Reason, Verdict};
use placet::net::Net;
use placet::run::{Budget, CancelToken, Stop};
use placet::unfold::{Arcs, Order, Prefix, Unfolder};

use crate::common::net;
use crate::shapes;

fn unfold(net: &Net) -> Prefix {
    Unfolder::new(net).unfold(&Budget::new()).unwrap()
}

fn readers(count: usize) -> String {
    (0..count)
        .map(|i| format!("a{i}=1; r{i}: a{i} ?p -> b{i};"))
        .collect::<String>()
        + "p=1;"
}

fn covered(net: &Net, places: &[&str]) -> Property {
    Property::reachable(Formula::all(
        places
            .iter()
            .map(|name| Formula::marked(net.find_place(name).unwrap())),
    ))
}

#[test]
fn independent_readers_have_one_event_each() {
    let prefix = unfold(&net(&readers(1000)));
    assert_eq!(
        (prefix.events().len(), prefix.histories().len()),
        (1000, 1000)
    );
}

#[test]
fn the_encodings_differ_in_what_they_interleave() {
    let net = net(&(readers(3) + "w: p -> q"));
    let size = |arcs| {
        let prefix = Unfolder::new(&net)
            .arcs(arcs)
            .order(Order::Size)
            .unfold(&Budget::new())
            .unwrap();
        (prefix.events().len(), prefix.histories().len())
    };
    assert_eq!(size(Arcs::Contextual), (3 + 1, 3 + 8));
    assert_eq!(size(Arcs::Replicated), (3 + 8, 3 + 8));
    assert_eq!(size(Arcs::Plain), (15 + 16, 15 + 16));
}

#[test]
fn loops_become_read_arcs_on_request() {
    let looping = Arcs::Plain.encode(&net(&readers(5))).unwrap();
    let prefix = Unfolder::new(&looping)
        .loops_as_reads(true)
        .unfold(&Budget::new())
        .unwrap();
    assert_eq!(prefix.events().len(), 5);
    assert_eq!(unfold(&looping).events().len(), 5 << 4);
}

#[test]
fn conditions_that_are_coverable_in_pairs_need_not_be_together() {
    let net = net("a=1; b=1; c=1; s: a ?b -> x; t: b ?c -> y; u: c ?a -> z; all: x y z ->");
    let questions = [&["x", "y"][..], &["y", "z"], &["x", "z"], &["x", "y", "z"]]
        .map(|places| covered(&net, places));
    let prefix = unfold(&net);
    let answers = prefix.solver().check(&questions, &Budget::new());
    let verdicts: Vec<_> = answers
        .iter()
        .map(|answer| answer.verdict().to_bool())
        .collect();
    assert_eq!(verdicts, [true, true, true, false].map(Some));
    assert_eq!(prefix.events().len(), 3);
    assert!(answers[0].witness().unwrap().names(&net).eq(["s", "t"]));
}

#[test]
fn a_prefix_can_be_walked() {
    let net = net("p=1; a=1; r: a ?p -> b; w: p -> q; back: q -> p");
    let prefix = unfold(&net);
    let event = |name| {
        prefix
            .events()
            .find(|&event| net.transition_name(prefix.transition(event)) == name)
            .unwrap()
    };
    let (reader, writer) = (event("r"), event("w"));
    let shared = prefix.context(reader)[0];
    assert_eq!(
        (prefix.preset(writer), prefix.producer(shared)),
        (&[shared][..], None)
    );
    assert_eq!(
        (prefix.readers(shared), prefix.consumers(shared)),
        (&[reader][..], &[writer][..])
    );
    let histories: Vec<_> = prefix
        .histories_of(writer)
        .iter()
        .map(|&history| prefix.history_events(history))
        .collect();
    assert_eq!(histories, [vec![writer], vec![reader, writer]]);
    assert!(
        prefix
            .postset(writer)
            .map(|condition| net.place_name(prefix.place(condition)))
            .eq(["q"])
    );
    assert!(prefix.is_cutoff(event("back")) && !prefix.is_cutoff(writer));
    assert_eq!(prefix.cutoff_count(), 2);
}

#[test]
fn a_transition_without_inputs_is_unsafe_or_rules_out_deadlock() {
    let verdict = |text| {
        Unfolder::new(&net(text)).check(&[Property::deadlock()], &Budget::new())[0]
            .verdict()
            .to_bool()
    };
    assert_eq!(verdict("p=1; t: p ->; idle: ->"), Some(false));
    assert_eq!(verdict("p=1; look: ?p ->"), Some(false));
    assert_eq!(verdict("p=1; look: ?p ->; t: p ->"), Some(true));
    assert_eq!(verdict("p=1; source: ?p -> q"), None);
}

#[test]
fn refusals_name_the_cause() {
    for (text, cause) in [
        ("p=2", "place `p` holds 2 tokens at the start"),
        (
            "a=1; b=1; s: a -> p; t: b -> p",
            "place `p` holds 2 tokens after s, t",
        ),
        (
            "source: -> p",
            "place `p` holds 2 tokens after source, source",
        ),
        ("t: !p ->", "the inhibitor arc from `p` to `t`"),
        ("t: ~p ->", "the reset arc from `p` to `t`"),
        ("p<=1", "the capacity of `p`"),
    ] {
        let error = Unfolder::new(&net(text))
            .unfold(&Budget::new())
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_second_token_refutes_safety_and_liveness_is_left_unknown() {
    let answers = Unfolder::new(&net("p=1; t: p -> q*2"))
        .check(&[Property::one_safe(), Property::live()], &Budget::new());
    assert_eq!(
        (
            answers[0].verdict(),
            answers[0].witness().unwrap().steps().len()
        ),
        (&Verdict::False, 1)
    );
    assert!(matches!(
        answers[1].verdict(),
        Verdict::Unknown(Reason::Unsupported(_))
    ));
}

#[test]
fn a_stopped_prefix_proves_reachability_but_not_its_absence() {
    let net = net(&(readers(40) + "w: p -> q"));
    for (budget, stop) in [
        (Budget::new().state_limit(5000), Stop::States),
        (Budget::new().memory_limit(1 << 20), Stop::Memory),
        (
            Budget::new().time_limit(Duration::from_millis(200)),
            Stop::Time,
        ),
    ] {
        let prefix = Unfolder::new(&net).unfold(&budget).unwrap();
        assert_eq!(prefix.stop(), Some(stop));
        let mut text = Vec::new();
        let written = prefix
            .solver()
            .write_dimacs(&Formula::deadlock(), &mut text, &Budget::new());
        for refusal in [written.unwrap_err(), prefix.to_net().unwrap_err()] {
            assert_eq!((refusal.kind(), text.len()), (ErrorKind::Stopped(stop), 0));
        }
        let answers = prefix.solver().check(
            &[covered(&net, &["a0", "p"]), covered(&net, &["p", "q"])],
            &Budget::new(),
        );
        assert_eq!(answers[0].verdict(), &Verdict::True);
        assert_eq!(
            answers[1].verdict(),
            &Verdict::Unknown(Reason::Stopped(stop))
        );
    }
}

#[test]
fn the_sat_search_obeys_the_budget_and_can_go_on_afterwards() {
    // Seating 15 guests on 14 chairs is out of a SAT solver's reach.
    let seat = |i: usize| format!("g{0}=1; c{1}=1; t{i}: g{0} c{1} -> s{0};", i / 14, i % 14);
    let net = net(&(0..15 * 14).map(seat).collect::<String>());
    let seated: Vec<String> = (0..15).map(|guest| format!("s{guest}")).collect();
    let everyone = [covered(
        &net,
        &seated.iter().map(String::as_str).collect::<Vec<_>>(),
    )];
    let mut solver = unfold(&net).solver();
    let cancel = CancelToken::new();
    cancel.cancel();
    for (budget, stop) in [
        (
            Budget::new().time_limit(Duration::from_millis(100)),
            Stop::Time,
        ),
        (Budget::new().memory_limit(100_000), Stop::Memory),
        (Budget::new().cancel_token(&cancel), Stop::Cancelled),
    ] {
        assert_eq!(
            solver.check(&everyone, &budget)[0].verdict(),
            &Verdict::Unknown(Reason::Stopped(stop))
        );
    }
    assert_eq!(
        solver.check(&[covered(&net, &["s0", "s1"])], &Budget::new())[0].verdict(),
        &Verdict::True
    );
}

#[test]
fn a_long_chain_needs_no_stack() {
    let answers =
        Unfolder::new(&net(&shapes::chain(20_000))).check(&[Property::deadlock()], &Budget::new());
    assert_eq!(answers[0].witness().unwrap().steps().len(), 20_000);
}

#[test]
fn concurrent_events_do_not_cost_memory_for_each_pair() {
    let budget = Budget::new().memory_limit(10 << 20);
    let prefix = Unfolder::new(&net(&shapes::fork(6000)))
        .unfold(&budget)
        .unwrap();
    assert_eq!((prefix.stop(), prefix.events().len()), (None, 6002));
}

#[test]
fn a_wide_join_takes_only_tokens_that_go_together() {
    // Branches 3 and 390 have a second way each, but only one of them can get the key for it.
    let ways = "key=1; x: a3 key -> b3 early; y: a390 key -> b390 late;";
    let prefix = unfold(&net(&(shapes::fork(400) + ways)));
    let join = prefix.net().find_transition("join").unwrap();
    let joins = prefix
        .events()
        .filter(|&event| prefix.transition(event) == join);
    assert_eq!(joins.count(), 3);
}
