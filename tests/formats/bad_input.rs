//! Input that is broken or too large gets an error, and never a panic.

use std::time::Duration;

use placet::ErrorKind;
use placet::formats::{Format, Reader};
use placet::run::{Budget, Stop};

use crate::variants::{gzip, samples};
use crate::{assert_refused, pnml, read};

#[test]
fn broken_nets_name_their_line() {
    let marking = |text: &str| {
        format!("<place id='q'><initialMarking><text>{text}</text></initialMarking></place>")
    };
    for (rest, kind, words) in [
        (
            "<arc source='p' target='ghost'/>",
            ErrorKind::Invalid,
            "`ghost`",
        ),
        (
            "<arc source='p' target='p'/>",
            ErrorKind::Invalid,
            "two places",
        ),
        (
            "<arc source='t' target='t'/>",
            ErrorKind::Invalid,
            "two transitions",
        ),
        ("<arc source='p'/>", ErrorKind::Syntax, "`target`"),
        (
            "<arc source='p' target='t' target='t'/>",
            ErrorKind::Syntax,
            "duplicated",
        ),
        (
            "<arc source='p' target='t' type='reset'><type value='test'/></arc>",
            ErrorKind::Invalid,
            "two different kinds",
        ),
        ("<place id='p'/>", ErrorKind::Invalid, "two nodes"),
        ("<place id='t'/>", ErrorKind::Invalid, "two nodes"),
        ("<transition id='p'/>", ErrorKind::Invalid, "two nodes"),
        ("<transition id='t'/>", ErrorKind::Invalid, "two nodes"),
        (
            "<referencePlace id='a' ref='b'/><referencePlace id='b' ref='a'/>",
            ErrorKind::Invalid,
            "cycle",
        ),
        (
            "<referencePlace id='a' ref='t'/>",
            ErrorKind::Invalid,
            "a place and a transition",
        ),
        (
            "<referenceTransition id='a' ref='b'/>",
            ErrorKind::Invalid,
            "names no node",
        ),
        (
            "<place id='q' initialMarking='3'><capacity>2</capacity></place>",
            ErrorKind::Invalid,
            "can hold 2",
        ),
        (
            "<finalmarkings><marking><place idref='t'/></marking></finalmarkings>",
            ErrorKind::Invalid,
            "not a place",
        ),
        (
            "<place id='q'></transition>",
            ErrorKind::Syntax,
            "malformed XML",
        ),
        (&marking("-1"), ErrorKind::Syntax, "`-1`"),
        (&marking("1.5"), ErrorKind::Syntax, "`1.5`"),
        (&marking("1,000"), ErrorKind::Syntax, "`1,000`"),
        (
            &marking("9223372036854775808"),
            ErrorKind::TooLarge,
            "out of range",
        ),
    ] {
        let text = pnml(&format!("<place id='p'/><transition id='t'/>\n{rest}\n"));
        assert_refused(read(Format::Pnml, text), kind, 3, words);
    }
}

#[test]
fn an_error_far_into_a_file_shows_its_tag() {
    let places: String = (0..20_000)
        .map(|place| format!("<place id='é{place}'/>\r\n"))
        .collect();
    let text = pnml(&format!(
        "{places}  <arc source='é1' target='ghost'/> <!-- here -->\n"
    ));
    let error = assert_refused(
        read(Format::Pnml, gzip(text.as_bytes())),
        ErrorKind::Invalid,
        20_002,
        "ghost",
    );
    let at = error.location().unwrap();
    assert_eq!(
        (at.column(), &at.excerpt()[at.span()]),
        (3, "<arc source='é1' target='ghost'/>")
    );
}

#[test]
fn other_documents_are_not_nets() {
    assert_refused(
        read(Format::Pnml, "\n<other><net/></other>"),
        ErrorKind::Invalid,
        2,
        "no PNML <net>",
    );
    assert_refused(
        read(Format::Pnml, "\nPLACE p;"),
        ErrorKind::Syntax,
        2,
        "expected XML",
    );
    assert_refused(
        read(Format::Pnml, "<net/>\n<net/>"),
        ErrorKind::Syntax,
        2,
        "follows the end",
    );
    assert_eq!(
        read(Format::Pnml, "").unwrap_err().kind(),
        ErrorKind::Syntax
    );
}

#[test]
fn entities_are_not_expanded() {
    let declaration = "<!DOCTYPE pnml [<!ENTITY a 'aaaa'><!ENTITY b '&a;&a;&a;'>]>";
    for usage in [
        "<name><text>&b;</text></name>",
        "<place id='&b;'/>",
        "<other>&b;</other>",
    ] {
        let text = format!("{declaration}{}", pnml(usage));
        assert_refused(read(Format::Pnml, text), ErrorKind::Unsupported, 2, "`&b;`");
    }
}

#[test]
fn nesting_is_limited() {
    let pages =
        |depth| pnml(&("<page>".repeat(depth) + "<place id='p'/>" + &"</page>".repeat(depth)));
    assert_eq!(read(Format::Pnml, pages(990)).unwrap().place_count(), 1);
    assert_refused(
        read(Format::Pnml, pages(100_000)),
        ErrorKind::TooLarge,
        2,
        "nested",
    );
}

#[test]
fn a_long_chain_of_references_resolves() {
    let links: String = (0..50_000)
        .map(|link| format!("<referencePlace id='r{link}' ref='r{}'/>", link + 1))
        .collect();
    let net = read(
        Format::Pnml,
        pnml(&format!(
            "{links}<place id='r50000'/><transition id='t'/><arc source='r0' target='t'/>"
        )),
    );
    assert_eq!(crate::outline(&net.unwrap()), "r50000=0; t: r50000 ->");
}

#[test]
fn truncated_files_never_panic_and_truncated_xml_never_loads() {
    for (format, text) in samples() {
        let bytes = text.trim_end().as_bytes();
        for length in 0..bytes.len() {
            let outcome = read(format, &bytes[..length]);
            assert!(format != Format::Pnml || outcome.is_err(), "{length}");
        }
        let zipped = gzip(bytes);
        assert!(
            read(format, &zipped[..zipped.len() - 1]).is_err(),
            "{format}"
        );
    }
}

#[test]
fn reading_keeps_to_its_budget() {
    let places: String = (0..50_000)
        .map(|place| format!("<place id='p{place}'/>"))
        .collect();
    for (budget, stop) in [
        (Budget::new().time_limit(Duration::ZERO), Stop::Time),
        (Budget::new().memory_limit(1 << 20), Stop::Memory),
    ] {
        let error = Reader::new()
            .read_bytes(pnml(&places).as_bytes(), &budget)
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Stopped(stop));
    }
}
