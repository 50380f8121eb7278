//! TINA and LoLA.

use placet::formats::{Format, Reader};
use placet::net::Aspect;
use placet::{ErrorKind, PlaceId, TransitionId};

use crate::{assert_refused, outline, read, read_with};

#[test]
fn tina_declarations_accumulate() {
    for (text, expected) in [
        ("", ""),
        ("# nothing\nnet empty", ""),
        ("pl p (1)\ntr t p?-1 ->", "p=1; t: !p ->"),
        (
            "tr t [0,w[ p*2 q?3 -> r*1K\npl r (2M)",
            "p=0; q=0; r=2000000; t: p*2 ?q*3 -> r*1000",
        ),
        (
            "pl p (1) a*2 -> b c?1\npl p (2)\ntr b p ->",
            "p=3; a: -> p*2; b: p*2 ->; c: ?p ->",
        ),
        ("tr t\n  p\n  ->\n  q # the end", "p=0; q=0; t: p -> q"),
        (
            r"tr {a \{b\} \\} {tr} -> p'",
            r"tr=0; p'=0; a {b} \: tr -> p'",
        ),
        ("nt n0 1 {a note}\ntr 1 1 -> 1", "1=0; 1: 1 -> 1"),
    ] {
        assert_eq!(
            outline(&read(Format::Tina, text).unwrap()),
            expected,
            "{text}"
        );
    }
}

#[test]
fn tina_labels_are_kept() {
    let net = read(
        Format::Tina,
        "lb p {at rest}\nnet {my net}\ntr t : old p ->\nlb t new",
    )
    .unwrap();
    assert_eq!(net.name(), "my net");
    assert_eq!(net.place_label(PlaceId::new(0)), Some("at rest"));
    assert_eq!(net.transition_label(TransitionId::new(0)), Some("new"));
}

#[test]
fn tina_time_is_refused_or_dropped_on_request() {
    for (aspect, words, line) in [
        (Aspect::Time, "interval", "tr t [0,1]"),
        (Aspect::Time, "interval", "tr t ]0,w["),
        (Aspect::Time, "stopwatch", "tr t p!1 p!-2 ->"),
    ] {
        let text = format!("tr t p ->\n{line}");
        assert_refused(read(Format::Tina, &text), ErrorKind::Unsupported, 2, words);
        let net = read_with(&Reader::new().ignore(aspect), &text).unwrap();
        assert_eq!(
            (outline(&net).as_str(), net.dropped()),
            ("p=0; t: p ->", &[aspect][..])
        );
    }
}

#[test]
fn tina_mistakes_name_their_line() {
    for (text, kind, words) in [
        ("\n|0|\n|", ErrorKind::Syntax, "TINA declaration"),
        ("\ntr t p q", ErrorKind::Syntax, "`->`"),
        ("\ntr t -> p?1", ErrorKind::Syntax, "test"),
        ("\npl {p (1)\npl {q}", ErrorKind::Syntax, "never closed"),
        ("\npl p (10E)", ErrorKind::TooLarge, "out of range"),
        ("pl p (9E)\npl p (9E)", ErrorKind::TooLarge, "out of range"),
        ("\nlb ghost x", ErrorKind::Invalid, "`ghost`"),
        (
            "\n# placet 1 {\"transition\":\"t\",\"silent\":true}",
            ErrorKind::Invalid,
            "`t`",
        ),
        ("\n# placet 4 {}", ErrorKind::Unsupported, "later version"),
    ] {
        assert_refused(read(Format::Tina, text), kind, 2, words);
    }
}

#[test]
fn lola_allows_almost_any_name() {
    for (text, expected) in [
        ("PLACE; MARKING;", ""),
        (
            "PLACE ☂,7; MARKING 7:2,☂,7; TRANSITION 7 CONSUME 7,7:2; PRODUCE;",
            "☂=1; 7=3; 7: 7*3 ->",
        ),
        (
            "PLACE a; SAFE 1: b; SAFE: c; MARKING b:4; TRANSITION */* WEAK FAIR CONSUME; PRODUCE c;",
            "a=0; b=4; c=0; */*: -> c",
        ),
        (
            "/*a\n*/ PLACE {one} p.[x=1] {two\nlines}, q {a {b} c}; MARKING;",
            "p.[x=1]=0; q=0",
        ),
        (
            "PLACE PLACES; MARKING; TRANSITION t CONSUME; PRODUCE; FORMULA (PLACES = 1)",
            "PLACES=0; t: ->",
        ),
    ] {
        assert_eq!(
            outline(&read(Format::Lola, text).unwrap()),
            expected,
            "{text}"
        );
    }
}

#[test]
fn lola_mistakes_name_their_line() {
    for (text, kind, words) in [
        ("\nSORT s = [1, 2];", ErrorKind::Unsupported, "`SORT`"),
        ("PLACE\np : s;", ErrorKind::Unsupported, "coloured"),
        (
            "PLACE p; MARKING;\nTRANSITION t VAR x : s;",
            ErrorKind::Unsupported,
            "`VAR`",
        ),
        ("PLACE p,\np;", ErrorKind::Invalid, "two places"),
        ("PLACE p;\nMARKING q;", ErrorKind::Invalid, "`q`"),
        ("PLACE p;\nMARKING p:-1;", ErrorKind::Syntax, "`-1`"),
        (
            "PLACE p;\nMARKING p:99999999999999999999;",
            ErrorKind::TooLarge,
            "out of range",
        ),
        ("PLACE p;\nMARKING p\n", ErrorKind::Syntax, "the text ends"),
        ("PLACE p;\n/* MARKING;", ErrorKind::Syntax, "never closed"),
    ] {
        assert_refused(read(Format::Lola, text), kind, 2, words);
    }
}
