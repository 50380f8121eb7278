//! What the reader takes, what it refuses and where it says the fault is.

use placet::check::Checker;
use placet::formats::Reader;
use placet::logic::{Formula, Property};
use placet::net::{ColourUnfolder, Net};
use placet::run::{Budget, Stop};
use placet::{Error, ErrorKind};

use super::xml::{Pnml, all, apply, constant, enumeration, number, range, sort, variable};
use super::{folded, unfolded};

/// Line 2 has the place `p`, which holds `a`, `b` and `c`.
fn base() -> Pnml {
    Pnml::default()
        .declare(
            "namedsort",
            "C",
            &enumeration("cyclicenumeration", &["a", "b", "c"]),
        )
        .declare(
            "namedsort",
            "F",
            &enumeration("finiteenumeration", &["on", "off"]),
        )
        .declare("variabledecl", "x", &sort("C"))
        .declare("variabledecl", "f", &sort("F"))
        .place("p", &sort("C"), &all("C"))
}

fn transitions(net: &Net) -> Vec<&str> {
    net.transitions()
        .map(|transition| net.transition_name(transition))
        .collect()
}

fn verdict(net: &Net, formula: &str) -> Option<bool> {
    let net = net.naming(formula).unwrap();
    let property = Property::holds(Formula::parse(formula, &net).unwrap());
    Checker::new(&net).check(&[property], &Budget::new())[0]
        .verdict()
        .to_bool()
}

#[test]
fn faults_name_the_node_and_the_line() {
    let nine = format!(
        r#"<finiteintrangeconstant value="9">{}</finiteintrangeconstant>"#,
        range(1, 9)
    );
    let arc = |term: &str| base().transition("t", "").arc("p", "t", term);
    let guard = |term: &str| base().transition("t", term);
    for (pnml, line, node, cause) in [
        (
            arc(&variable("f")),
            4,
            "`p` and `t`",
            "expected the sort C, but found a colour of sort F",
        ),
        (
            arc(&variable("nobody")),
            4,
            "`p` and `t`",
            "`nobody` is not declared",
        ),
        (arc(&constant("d")), 4, "`p` and `t`", "`d` is not declared"),
        (arc(""), 4, "`p` and `t`", "no <hlinscription>"),
        (
            arc(&apply("numberof", &[&number(-1), &variable("x")])),
            4,
            "`p` and `t`",
            "negative",
        ),
        (
            arc(&apply("tuple", &[&variable("x"), &variable("x")])),
            4,
            "`p` and `t`",
            "C × C",
        ),
        (
            guard(&variable("x")),
            3,
            "transition `t`",
            "expected the sort bool",
        ),
        (
            guard(&apply("equality", &[&variable("x"), &constant("on")])),
            3,
            "transition `t`",
            "sort F",
        ),
        (
            guard(&apply(
                "equality",
                &[&apply("successor", &[&variable("f")]), &constant("on")],
            )),
            3,
            "`t`",
            "cyclic",
        ),
        (guard(&apply("not", &[])), 3, "`t`", "0 operands"),
        (
            base().place("q", &range(1, 3), &nine),
            3,
            "place `q`",
            "9 is outside the sort 1..3",
        ),
        (
            base().place("q", &sort("D"), ""),
            3,
            "place `q`",
            "`D` is not declared",
        ),
        (
            base().place("q", &sort("C"), &variable("x")),
            3,
            "place `q`",
            "no value outside a transition",
        ),
        (
            base().place("q", "<string/>", ""),
            3,
            "place `q`",
            "strings",
        ),
        (
            base().place("q", "<list><dot/></list>", ""),
            3,
            "place `q`",
            "lists",
        ),
        (
            base().place("q", "<natural/>", ""),
            3,
            "place `q`",
            "unbounded integers",
        ),
        (
            base().declare(
                "namedsort",
                "S",
                &format!("<productsort>{}</productsort>", sort("S")),
            ),
            8,
            "`S`",
            "contains itself",
        ),
        (
            base().declare("namedsort", "a", "<dot/>"),
            4,
            "`a`",
            "two declarations",
        ),
    ] {
        let error: Error = folded(&pnml).unwrap_err();
        assert!(
            error.message().contains(node) && error.message().contains(cause),
            "{error}"
        );
        assert_eq!(error.location().unwrap().line(), line, "{error}");
    }
}

#[test]
fn named_operators_subclasses_and_tuple_variables_are_written_out() {
    let twice = format!(
        r#"<parameter><variabledecl id="v" name="v">{}</variabledecl></parameter><def>{}</def>"#,
        sort("C"),
        apply(
            "add",
            &[&variable("v"), &apply("successor", &[&variable("v")])]
        )
    );
    let part = |id: &str, members: &str| {
        format!(r#"<partitionelement id="{id}" name="{id}">{members}</partitionelement>"#)
    };
    let pair = format!("<productsort>{}{}</productsort>", sort("C"), sort("F"));
    let pnml = base()
        .declare("namedoperator", "twice", &twice)
        .declare(
            "partition",
            "P",
            &[
                sort("C"),
                part("ab", &(constant("a") + &constant("b"))),
                part("rest", &constant("c")),
            ]
            .concat(),
        )
        .declare("variabledecl", "pair", &pair)
        .place(
            "q",
            &pair,
            &apply("tuple", &[&constant("ab"), &constant("off")]),
        )
        .transition("t", &apply("equality", &[&variable("x"), &constant("c")]))
        .arc(
            "p",
            "t",
            &apply(r#"useroperator declaration="twice""#, &[&variable("x")]),
        )
        .arc("q", "t", &variable("pair"));
    let net = unfolded(&pnml).unwrap();
    assert_eq!(
        transitions(&net),
        ["t[pair=(a,off),x=c]", "t[pair=(b,off),x=c]"]
    );
    let (origin, step) = (net.origin().unwrap(), net.transitions().next().unwrap());
    assert_eq!(
        origin.binding(step),
        [("pair", "a,off".to_owned()), ("x", "c".to_owned())]
    );
    for net in [net.clone(), folded(&pnml).unwrap()] {
        assert_eq!(
            verdict(
                &net,
                "AX (p == 1 && p[b] && !q[c,on]) && enabled(t[x=c,pair=(a,off)])"
            ),
            Some(true)
        );
        assert_eq!(verdict(&net, "EF enabled(t[pair=(c,on),x=c])"), Some(false));
        assert!(
            Formula::parse("p[d]", &net)
                .unwrap_err()
                .message()
                .contains("not a colour of place `p`")
        );
    }
}

#[test]
fn a_division_by_zero_is_an_error_only_where_it_decides() {
    let (n, zero) = (variable("n"), number(0));
    let divides = apply("equality", &[&apply("mod", &[&number(4), &n]), &zero]);
    let net = |guard: &str| {
        unfolded(
            &base()
                .declare("variabledecl", "n", &range(0, 3))
                .transition("t", guard),
        )
    };
    let guarded = net(&apply("and", &[&divides, &apply("gt", &[&n, &zero])])).unwrap();
    assert_eq!(transitions(&guarded), ["t[n=1]", "t[n=2]"]);
    assert_eq!(
        net(&divides).unwrap_err().message(),
        "transition `t`: a term divides by zero"
    );
}

#[test]
fn a_quintillion_colours_cost_nothing() {
    let million = sort("M");
    let pnml = Pnml::default()
        .declare("namedsort", "M", &range(1, 1_000_000))
        .declare(
            "namedsort",
            "Q",
            &format!("<productsort>{million}{million}{million}</productsort>"),
        )
        .declare("variabledecl", "q", &sort("Q"));
    let full = pnml
        .clone()
        .place("p", &sort("Q"), &all("Q"))
        .transition("t", "")
        .arc("p", "t", &variable("q"));
    let filled = pnml
        .clone()
        .place("p", &sort("Q"), "")
        .transition("t", "")
        .arc("t", "p", &variable("q"));
    for pnml in [&full, &filled] {
        assert_eq!(
            unfolded(pnml).unwrap_err().kind(),
            ErrorKind::Stopped(Stop::Memory)
        );
        let net = folded(pnml).unwrap();
        let size = net
            .coloured()
            .unwrap()
            .unfolded_size(&Budget::new())
            .unwrap();
        assert!(size.places == 10u64.pow(18) && size.transitions == 10u64.pow(18) && size.is_exact);
        assert_eq!(verdict(&net, "EF p[7,8,9] == 1"), Some(true));
    }
    let sparse = pnml.place(
        "p",
        &sort("Q"),
        &apply("tuple", &[&number(7), &number(8), &number(9)]),
    );
    let net = unfolded(&sparse.transition("t", "").arc("p", "t", &variable("q"))).unwrap();
    assert_eq!(transitions(&net), ["t[q=(7,8,9)]"]);
}

#[test]
fn merging_keeps_one_of_the_bindings_that_swap_variables() {
    let [x, y] = ["x", "y"].map(variable);
    let pnml = base()
        .declare("variabledecl", "y", &sort("C"))
        .transition("t", &apply("inequality", &[&x, &y]));
    let net = folded(&pnml.arc("p", "t", &apply("add", &[&x, &y]))).unwrap();
    let merged = ColourUnfolder::new(&net)
        .merge(true)
        .unfold(&Budget::new())
        .unwrap();
    assert_eq!(
        transitions(&merged),
        ["t[x=a,y=b]", "t[x=a,y=c]", "t[x=b,y=c]"]
    );
}

#[test]
fn merging_pools_the_colours_that_nothing_touches() {
    let pnml =
        base()
            .transition("t", "")
            .arc("p", "t", &apply("numberof", &[&number(2), &variable("x")]));
    let pnml = pnml
        .place("key", &sort("C"), &constant("b"))
        .arc("key", "t", &variable("x"));
    let merged = ColourUnfolder::new(&folded(&pnml).unwrap())
        .merge(true)
        .unfold(&Budget::new())
        .unwrap();
    let places: Vec<_> = merged
        .places()
        .map(|place| merged.place_name(place))
        .collect();
    assert_eq!(
        (&places[..], merged.initial_marking()),
        (&["p[a]", "p[b]", "key[b]"][..], &[2, 1, 1][..])
    );
}

#[test]
fn deep_terms_are_read_or_refused_on_a_small_stack() {
    let nested = |levels| {
        let atom = apply("equality", &[&variable("x"), &constant("a")]);
        let guard = (0..levels).fold(atom.clone(), |inner, level| {
            apply(["and", "or"][level % 2], &[&inner, &atom])
        });
        base().transition("t", &guard).arc("p", "t", &variable("x"))
    };
    let cyclic = base()
        .declare(
            "namedoperator",
            "self",
            &format!("<def>{}</def>", constant("self")),
        )
        .transition("t", &constant("self"));
    let work = move || {
        assert_eq!(transitions(&unfolded(&nested(190)).unwrap()), ["t[x=a]"]);
        assert_eq!(
            verdict(&folded(&nested(190)).unwrap(), "AG p >= 2"),
            Some(true)
        );
        for pnml in [nested(480), cyclic] {
            assert_eq!(folded(&pnml).unwrap_err().kind(), ErrorKind::TooLarge);
        }
    };
    std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn pipe_token_classes_are_colours() {
    let pnml = r#"<pnml><net id="n" type="P/T net"><token id="Default"/><token id="Red"/>
        <place id="p"><initialMarking><value>Default,1,Red,2</value></initialMarking></place>
        <place id="q"><initialMarking><value>Default,1,Red,0</value></initialMarking></place>
        <transition id="t"/>
        <arc source="p" target="t"><inscription><value>Default,0,Red,1</value></inscription></arc>
        <arc source="t" target="q"><inscription><value>Red,3</value></inscription></arc>
        <arc source="q" target="t"><inscription><value>Red,1</value></inscription><type value="inhibitor"/></arc>
    </net></pnml>"#;
    let net = Reader::new()
        .read_bytes(pnml.as_bytes(), &Budget::new())
        .unwrap();
    assert_eq!(
        verdict(
            &net,
            "EX (p[Red] == 1 && p[Default] == 1 && q[Red] == 3 && q == 4 && deadlock)"
        ),
        Some(true)
    );
}
