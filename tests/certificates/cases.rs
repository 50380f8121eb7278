//! Certificates of particular nets.

use placet::certificate::Certificate;
use placet::formats::Reader;
use placet::logic::Property;
use placet::net::{Net, NetBuilder};
use placet::run::{Budget, CancelToken, Stop};
use placet::{ErrorKind, PlaceId};

use crate::common::net;
use crate::{budget, certify, checked, text_of, z3_confirms};

const STORED: &str = include_str!("data/parts-2.certificate");

fn read(path: &str) -> Net {
    Reader::new().read_file(path, &budget()).unwrap()
}

fn parts() -> Net {
    read("tests/certificates/data/parts.net")
}

fn explanation(net: &Net, formula: &str) -> String {
    let certified = certify(net, &[Property::parse(formula, net).unwrap()]);
    let copy = checked(&text_of(certified.certificate()), net).unwrap();
    assert_ne!(z3_confirms(&copy), Some(false));
    assert_eq!(copy.explanation(0), certified.explanation(0));
    certified.explanation(0).unwrap()
}

#[test]
fn a_stored_certificate_stays_valid() {
    let certificate = checked(STORED, &parts()).unwrap();
    assert_eq!(certificate.claims().len(), 12);
    assert_ne!(z3_confirms(&certificate), Some(false));
    checked(&text_of(&certificate), &parts()).unwrap();
    checked(
        &format!("\u{feff}{}", STORED.replace('\n', "\r\n")),
        &parts(),
    )
    .unwrap();
}

#[test]
fn a_refusal_names_the_obligation() {
    for (old, new, message) in [
        (
            "always $1 <= 1",
            "always $1 <= 0",
            "proof 1: lemma 1: `idle + busy <= 0` is false at first",
        ),
        (
            "idle + busy;",
            "idle + 2*busy;",
            "lemma 1: `start` is not shown to keep `idle + 2*busy <= 1`",
        ),
        (
            "by - $1",
            "by $1",
            "proof 1: lemma 2: step 1 does not follow",
        ),
        (
            "0 mod 2",
            "0 mod 4",
            "proof 2: lemma 1: `pair` is not shown to keep `even = 0 mod 4`",
        ),
        (
            "even == 1",
            "even == 2",
            "claim 2: proof 2 does not exclude",
        ),
        (
            "1:0 2:0",
            "1:0",
            "proof 3: `on` is not shown to keep the markings within the diagram",
        ),
        (
            "1:0 2:0",
            "2:0",
            "proof 3: the diagram lacks the initial marking",
        ),
        (
            "@0 = a + b",
            "@0 = a - b",
            "a fused place has a weight below 1",
        ),
        (
            "busy <= 3",
            "busy <= 2",
            "claim 3: proof 3 does not exclude",
        ),
        (
            "go on shows 0",
            "on shows 0",
            "claim 4: run 1: step 1 fails, as `on` is not enabled",
        ),
        (
            "go on shows 0",
            "go shows 0",
            "claim 4: run 1: it does not show part 0",
        ),
        (
            "proof 4 shows 1;",
            "",
            "claim 4: the evidence leaves the verdict open",
        ),
        (
            "go loop start",
            "loop go start",
            "claim 11: run 1: its loop cannot repeat",
        ),
        (
            "\"AF c\"",
            "\"EF EF c\"",
            "claim 11: run 1: it does not show part 0",
        ),
        (
            "let $1 = idle",
            "let $1 = lazy",
            "line 5, column 12: the net has no place `lazy`",
        ),
        (
            "\nend\n",
            "",
            "expected `claim` or `end`, but the text ends",
        ),
        ("certificate 2", "certificate 3", "only versions 1 and 2"),
    ] {
        assert!(STORED.contains(old), "{old}");
        let error = checked(&STORED.replacen(old, new, 1), &parts()).unwrap_err();
        assert!(error.to_string().contains(message), "{new}: {error}");
    }
}

#[test]
fn short_invariants_explain() {
    assert_eq!(
        explanation(&parts(), "AG busy <= 1"),
        "`idle + busy = 1` always"
    );
    assert_eq!(
        explanation(&parts(), "EF even == 7"),
        "`even = 0 mod 2` always"
    );
    assert_eq!(
        explanation(&net("a=1; t: a ?never -> b"), "EF b"),
        "`never <= 0` and `b <= 0` always"
    );
    let trap = net("a=1; t: a b -> b; u: b a -> a; v: -> b; w: -> a");
    assert_eq!(explanation(&trap, "AG (a || b)"), "`a + b >= 1` always");
}

#[test]
fn names_stay_text() {
    let mut builder = NetBuilder::new();
    let names = [
        "all",
        "by",
        "a b",
        "1",
        "\"\n(check-sat)\n",
        "$1",
        "é#",
        "end",
    ];
    let places = names.map(|name| builder.place(name, u64::from(name == "all")));
    for (at, name) in ["loop", "shows", "x;y", "}", "\\", "run", "", "@0"]
        .into_iter()
        .enumerate()
    {
        let step = builder.transition(if name.is_empty() { " " } else { name });
        builder
            .input(places[at], step, 1)
            .output(step, places[(at + 1) % 8], 1);
    }
    let net = builder.build().unwrap();
    let properties = [
        Property::bound(places).named("\"\n"),
        Property::quasi_live(),
        Property::deadlock(),
    ];
    let copy = checked(&text_of(certify(&net, &properties).certificate()), &net).unwrap();
    assert!(
        copy.claims()
            .iter()
            .map(|claim| claim.property())
            .eq(&properties)
    );
    assert_ne!(z3_confirms(&copy), Some(false));
}

#[test]
fn guards_only_forbid() {
    let mut builder = net("a=1; t: a -> b; u: b -> a; v: b -> c").to_builder();
    let [t, v] = [0, 2].map(placet::TransitionId::new);
    builder
        .variable("n", 0)
        .guard(t, "n < 2")
        .action(t, "n := n + 1")
        .guard(v, "n > 2");
    let guarded = builder.build().unwrap();
    let asked = [
        "AG a + b + c == 1",
        "EF (deadlock && a)",
        "EF c",
        "AG n <= 2",
    ];
    let certified = certify(
        &guarded,
        &asked.map(|text| Property::parse(text, &guarded).unwrap()),
    );
    assert!(certified.is_certified(0) && certified.is_certified(1));
    for position in [2, 3] {
        assert!(
            certified
                .reason(position)
                .unwrap()
                .to_string()
                .contains("guards")
        );
    }
    let copy = checked(&text_of(certified.certificate()), &guarded).unwrap();
    assert_eq!(
        copy.write_smt(Vec::new(), &budget()).unwrap_err().kind(),
        ErrorKind::Unsupported
    );

    // Without its guards the net never stops in `a`. That proof must not pass with them.
    let plain = net("a=1; t: a -> b; u: b -> a; v: b -> c");
    let text =
        text_of(certify(&plain, &[Property::parse(asked[1], &plain).unwrap()]).certificate());
    checked(&text, &plain).unwrap();
    checked(&text, &guarded).unwrap_err();
}

#[test]
fn a_timed_net_is_refused_by_name() {
    let text = include_str!("data/any-net-2.certificate");
    checked(text, &parts()).unwrap();
    let error = checked(text, &read("examples/nets/protocol.pn")).unwrap_err();
    assert!(error.message().contains("a net with time"), "{error}");
}

#[test]
fn a_coloured_net_is_certified_on_its_unfolding() {
    let path = "examples/nets/printers.pnml";
    let folded = Reader::new().folded().read_file(path, &budget()).unwrap();
    let mut properties = vec![
        Property::one_safe(),
        Property::quasi_live(),
        Property::stable_place(),
        Property::deadlock(),
    ];
    properties.extend(folded.places().map(|place| Property::bound([place])));
    let certified = certify(&folded, &properties);
    let answers = placet::check::Checker::new(&folded).check(&properties, &budget());
    for net in [folded, read(path)] {
        let copy = checked(&text_of(certified.certificate()), &net).unwrap();
        let claimed = copy
            .claims()
            .iter()
            .map(|claim| (Some(claim.verdict()), claim.value()));
        assert!(
            claimed.eq(answers
                .iter()
                .map(|answer| (answer.verdict().to_bool(), answer.value())))
        );
    }
}

#[test]
fn an_unbounded_place_has_a_loop_as_its_evidence() {
    let net = net("a=1; t: a -> a b; u: a b*3 -> c");
    let properties = [1, 2].map(|place| Property::bound([PlaceId::new(place)]));
    let copy = checked(&text_of(certify(&net, &properties).certificate()), &net).unwrap();
    assert!(
        copy.claims()
            .iter()
            .map(|claim| claim.verdict())
            .eq([false, true])
    );
    assert_ne!(z3_confirms(&copy), Some(false));
}

/// Subset sums make the sets that the checker has to build double with each level.
#[test]
fn a_costly_certificate_stops_at_the_budget() {
    let (mut builder, mut levels, mut sum) = (NetBuilder::new(), String::new(), String::from("0"));
    let mut rng = fastrand::Rng::with_seed(3);
    for place in 0..100 {
        builder.place(&format!("p{place}"), 0);
        levels += &format!("level p{place} {{ 0:0 1:0; }}\n");
        sum += &format!(" + {}*p{place}", 2 * rng.u32(..1 << 28));
    }
    let claim =
        format!("claim c formula \"EF {sum} == 12345678901\" = false {{ proof 1 shows 0; }}");
    let text = format!("placet certificate 2 proof 1 {{ diagram {{ {levels} }} }} {claim} end");
    let certificate = Certificate::parse(&text, &builder.build().unwrap(), &budget()).unwrap();
    let cancelled = CancelToken::new();
    cancelled.cancel();
    for (budget, stop) in [
        (budget().memory_limit(4 << 20), Stop::Memory),
        (
            Budget::new().time_limit(std::time::Duration::from_millis(50)),
            Stop::Time,
        ),
        (budget().cancel_token(&cancelled), Stop::Cancelled),
    ] {
        assert_eq!(
            certificate.check(&budget).unwrap_err().kind(),
            ErrorKind::Stopped(stop)
        );
    }
}

#[test]
fn a_deep_diagram_needs_no_large_stack() {
    let (mut builder, mut levels) = (NetBuilder::new(), String::new());
    for place in 0..5000 {
        builder.place(&format!("p{place}"), 0);
        levels += &format!("level p{place} {{ 0:0 1:0; }}\n");
    }
    let claim =
        "claim c formula \"AG (p0 + p4999 <= 2 && (p1 || !p1))\" = true { proof 1 shows 0; }";
    let text = format!("placet certificate 2 proof 1 {{ diagram {{ {levels} }} }} {claim} end");
    let (net, thread) = (
        builder.build().unwrap(),
        std::thread::Builder::new().stack_size(128 << 10),
    );
    thread
        .spawn(move || checked(&text, &net).map(drop))
        .unwrap()
        .join()
        .unwrap()
        .unwrap();
}
