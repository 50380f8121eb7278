use placet::ErrorKind;
use placet::formats::{Format, Reader};
use placet::net::NetBuilder;
use placet::run::{Budget, Stop};

use crate::read;

/// Reads `text` as the third line of a file, in too little memory to build anything large.
fn refusal(text: &str) -> placet::Error {
    let (text, budget) = (
        format!("a -> b\n\n{text}"),
        Budget::new().memory_limit(8 << 20),
    );
    let error = Reader::new()
        .format(Format::Pnut)
        .read_bytes(text.as_bytes(), &budget)
        .unwrap_err();
    assert_eq!(
        error.location().map(placet::Location::line),
        Some(3),
        "{error}"
    );
    error
}

#[test]
fn mistakes_are_explained_at_their_line() {
    for (text, expected) in [
        ("t: p q -> r", "expected `,` or `->`, found `q`"),
        ("t: p -> q,", "expected a place"),
        ("t: p -> ?q", "expected a place"),
        ("t: ~p(2) ->", "no weight"),
        ("t: p(-1) ->", "transition `t`: a weight cannot be negative"),
        ("t: p(1.5) ->", "not a whole number"),
        ("<p(9223372036854775808)>", "out of range"),
        ("<p(9223372036854775807), p>", "at most"),
        ("t: p(9223372036854775807), p ->", "weighs more"),
        ("capacity p(1); <p(2)>", "can hold 1"),
        (
            "t: -> (0, -2 ms, 1)",
            "transition `t`: the firing time -2 is negative",
        ),
        (
            "t: -> (0, 0, -1)",
            "transition `t`: the frequency -1 is negative",
        ),
        (
            "t: -> (1 week, 0, 1)",
            "transition `t`: unknown unit `week`",
        ),
        ("t: -> (1, 2)", "all three"),
        ("t: ->; t: ->", "two transitions are called `t`"),
        (
            "for i=0 to 0 { t[i]: p[1 / i] -> }",
            "transition `t0`: division by zero",
        ),
        ("t: p[9223372036854775807 + 1] ->", "overflow"),
        (
            "array p(3); t: p[3] ->",
            "transition `t`: `p[3]` is out of range",
        ),
        ("<p[1][11], p[11][1]>", "both spell `p111`"),
        ("<p1[1], p[11]>", "both spell `p11`"),
        ("<p[-1]>", "negative"),
        ("<p[k]>", "`k` is not a constant"),
        (
            "t: -> when k > 0",
            "transition `t`: `k` is not a declared variable",
        ),
        ("var x; t: -> when 0 < x < 3", "do not chain"),
        ("var x(2); t: -> do { x := 1 }", "needs an index"),
        ("var x, x", "twice"),
        ("var x(3) = [1, 2]", "2 values"),
        ("for n=3 { p -> q", "never closed"),
        ("}", "unexpected `}`"),
        ("/* open", "never closed"),
        ("p → q", "unexpected character"),
    ] {
        let error = refusal(text);
        assert!(error.message().contains(expected), "{text}: {error}");
    }
}

#[test]
fn huge_expansions_are_refused_before_anything_is_built() {
    for text in [
        "for i=0 to 1000000000 { t[i]: p[i] -> }",
        "for i=0 to 1000000000 { }",
        "for i=-9223372036854775807 to 9223372036854775807 { }",
        "for i=1 to 1000 { for j=1 to 1000 { for k=1 to 1000 { <p> } } }",
        "for i=1 to 100000 { for j=1 to i { p -> } }",
        "array p(1000000000)",
        "array p(100000, 100000)",
    ] {
        assert_eq!(refusal(text).kind(), ErrorKind::TooLarge, "{text}");
    }
    assert!(
        refusal("var x(1000000000000)")
            .message()
            .contains("more than")
    );
    let squares = format!(
        "for a=1.5 {{ {} -> (a, 0, 1) {}",
        "for a=a*a { ".repeat(60),
        "}".repeat(61)
    );
    assert!(refusal(&squares).message().contains("overflow"));
    assert!(
        refusal(&format!("<p({})>", "9".repeat(1_000_000)))
            .message()
            .contains("digits")
    );
}

#[test]
fn deep_nesting_is_refused_and_long_runs_are_not() {
    let deep = |part: &str| part.repeat(100_000);
    for text in [
        deep("for n=1 {"),
        deep("if 0 {} else "),
        format!("<p({}", deep("(")),
        format!("<p({}1)>", deep("-")),
        format!("<p({}1)>", deep("1?1:")),
        format!("-> when {}", deep("x[")),
        format!("-> when {}", deep("not ")),
        format!("-> when {}", deep("1 or 1 and 1 < 1 + 1 * min(")),
        format!("-> do {{ {}", deep("while 1 {")),
    ] {
        assert!(refusal(&text).message().contains("nested"));
    }
    assert_eq!(
        read(&format!("<p({}0)>", deep("1+")))
            .unwrap()
            .initial_marking(),
        [100_000]
    );
}

#[test]
fn expansion_heeds_the_budget() {
    let reader = Reader::new().define("n", 100_000);
    let error = reader
        .read_file(
            "examples/nets/philosophers.pn",
            &Budget::new().memory_limit(1 << 20),
        )
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stopped(Stop::Memory));
}

#[test]
fn the_builder_names_the_transition_at_fault() {
    for mistake in 0..3 {
        let mut builder = NetBuilder::new();
        let id = builder.transition("t");
        match mistake {
            0 => builder.enabling_time(id, -1),
            1 => builder.guard(id, "x <"),
            _ => builder.action(id, "x := 1"),
        };
        assert!(
            builder
                .build()
                .unwrap_err()
                .message()
                .starts_with("transition `t`")
        );
    }
}
