//! PEP's `.ll_net` files.

use placet::Result;
use placet::formats::{Format, Reader, Writer};
use placet::net::{ArcKind, Net};
use placet::run::Budget;

use proptest::prelude::*;

use crate::common::{Naive, net, nets_with, seeded};

fn read(bytes: impl AsRef<[u8]>) -> Result<Net> {
    Reader::new()
        .format(Format::Pep)
        .read_bytes(bytes.as_ref(), &Budget::new())
}

fn body(lines: &str) -> Result<Net> {
    read(format!(
        "PEP\nPTNet\nFORMAT_N\n{}",
        lines.replace(';', "\n")
    ))
}

#[test]
fn the_sample_opens_however_it_is_saved() {
    let text = include_str!("../../examples/nets/handshake.ll_net");
    let clean = read(text).unwrap();
    assert_eq!(Naive::explore(&clean, 10).unwrap().markings.len(), 4);
    for variant in [
        format!("\u{feff}{text}"),
        text.replace('\n', " \t\r\n\r\n  "),
        text.trim_end().replace('<', " < "),
    ] {
        assert_eq!(read(variant).unwrap(), clean);
    }
}

#[test]
fn only_fields_that_affect_firing_are_read() {
    let found = body(concat!(
        "DPL s7n10@-9t2;DPT w2t1;BL;1 \"B1\"180@300 b\"block\";",
        "PL;7\"p\"1@-2eM3m1u\"M9 1<2\";\"q\"3@4m5k4;2 \"r\"M1;",
        "TR;5\"t\"1@1v65S;PTR;1\"phantom\";",
        "TP;5<8v4;PT;7>5w3v4;7>5w3;RA;5<2w1;PTP;1<7;TX;N1@1\"note\""
    ));
    assert_eq!(found.unwrap(), net("p=3; q<=4; r=1; t: p*3 ?r -> q*2"));
}

#[test]
fn names_may_repeat_be_missing_or_not_be_utf8() {
    let net =
        read(b"PEP\nPetriBox\nFORMAT_N2\nPL\n\"a\"\n\"a\"\n9@9\n\"\xe4\"\nTR\n\"a\"b\"x > 1\"")
            .unwrap();
    assert!(
        net.places()
            .map(|place| net.place_name(place))
            .eq(["a", "a_2", "p3", "\u{fffd}"])
    );
    assert_eq!(net.place_label(net.find_place("a_2").unwrap()), Some("a"));
    assert_eq!(
        net.transition_label(net.find_transition("a").unwrap()),
        Some("x > 1")
    );
}

#[test]
fn faults_are_named_with_their_line() {
    for (lines, line, cause) in [
        ("PL;\"p\";TR;\"t\";TP;1<2", 9, "place 2"),
        ("PL;\"p\";TR;\"t\";PT;1<1", 9, "place>transition"),
        ("PL;\"p\";TR;\"t\";PT;1>1;1>1w2", 10, "different weights"),
        ("PL;1\"p\";1\"q\"", 6, "two places"),
        ("PL;\"p", 5, "not closed"),
        ("PL;\"p\"M-1", 5, "count of tokens"),
        ("PL;\"p\"M99999999999999999999", 5, "out of range"),
        ("PL;\"p\";RS;1>1", 6, "`RS`"),
    ] {
        let error = body(lines).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
        assert_eq!(error.location().unwrap().line(), line, "{error}");
    }
    assert!(read("").is_err());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_written_net_reads_back(net in nets_with(&[ArcKind::Read], true)) {
        let mut text = Vec::new();
        match Writer::new(Format::Pep).write_to(&net, &mut text, &Budget::new()) {
            Ok(_) => prop_assert_eq!(read(text).unwrap(), net),
            Err(_) => prop_assert!(net.places().any(|place| net.capacity(place) == Some(0))),
        }
    }
}
