//! PEP and LoLA files mean to us what they mean to Cunf's and LoLA's own parsers.

use placet::ErrorKind;
use placet::formats::{Format, Writer};

use crate::common::net;
use crate::{assert_refused, oddity, outline, read, write};

#[test]
fn a_pep_node_has_its_number_anywhere_in_its_line() {
    for name in ["number-after-name.ll_net", "section-comment.ll_net"] {
        assert_eq!(outline(&oddity(name).unwrap()), "p=1; q=0; t: p -> q");
    }
    let text = "PEP\nPL\n\"p\"10 @ 20e7M1\n\"q\"x 3\nTR\n\"t\"S5\nTP\n5<3\nPT\n7>5";
    assert_eq!(
        outline(&read(Format::Pep, text).unwrap()),
        "p=1; q=0; t: p -> q"
    );
}

#[test]
fn pep_comments_bends_and_long_texts_hide_nothing() {
    let text =
        "PEP % one\nPTNet % two\nFORMAT_N\nPL\n\"50%\"M1 % it's marked\nTR\n\"t\"\nPTR\n\"ghost\"
        RA % tests\n% a line\n1<1J10@20,30@-40w2 % bent\nTX\n\"a text of\nPL\nthree lines\"N0@0";
    let net = read(Format::Pep, text).unwrap();
    assert_eq!(
        (&*outline(&net), net.dropped()),
        ("50%=1; t: ?50%*2 ->", &[][..])
    );
    for (rest, words) in [
        ("TX\nRA 1<1", "only a comment"),
        ("TX\n\"open\nRA\n1<1", "never closed"),
        ("PT\n1>1 2", "no letter"),
        ("PL\n1\"p\"2", "two numbers"),
    ] {
        assert_refused(
            read(Format::Pep, format!("PEP\n{rest}")),
            ErrorKind::Syntax,
            3,
            words,
        );
    }
}

#[test]
fn a_brace_comment_is_refused_where_lola_1_and_2_differ() {
    let places = |line: &str| read(Format::Lola, format!("PLACE\n{line}\nz; MARKING;"));
    for line in [
        "{ a {b} and {c} } p,",
        "{ a } b } p,",
        "{a} {b} p,",
        "{ two\nlines } p, { c }",
    ] {
        assert_eq!(outline(&places(line).unwrap()), "p=0; z=0", "{line}");
    }
    assert_refused(places("{a} p, {b} q,"), ErrorKind::Syntax, 2, "`p,`");
}

#[test]
fn a_formula_hides_no_transition() {
    let text = "PLACE p; MARKING;\nFORMULA p > 0\nTRANSITION t CONSUME; PRODUCE p;";
    assert_refused(
        read(Format::Lola, text),
        ErrorKind::Syntax,
        2,
        "must end the file",
    );
}

#[test]
fn lola_gets_no_number_that_it_would_wrap_and_no_star_in_a_note() {
    let written = |net| write(&Writer::new(Format::Lola), &net).map(|(bytes, _)| bytes);
    assert!(written(net("p=2147483647; t: p*65535 -> p")).is_ok());
    for (text, words) in [
        ("t: p*65536 ->", "65535"),
        ("t: -> p*65536", "65535"),
        ("p=2147483648", "2147483647"),
    ] {
        assert!(written(net(text)).unwrap_err().message().contains(words));
    }
    let starred = read(Format::Pnut, "t as \"a*b\": p ->").unwrap();
    let text = String::from_utf8(written(starred.clone()).unwrap()).unwrap();
    assert_eq!(text.matches('*').count(), 2, "{text}");
    assert_eq!(read(Format::Lola, text).unwrap(), starred);
}
