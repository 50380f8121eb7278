use placet::explore::Coverability;
use placet::formats::PropertyReader;
use placet::logic::{Formula, Property, Reason, Verdict};
use placet::net::Net;
use placet::run::Budget;
use placet::{ErrorKind, Result};

use crate::common;

const SAMPLE: &str = include_str!("properties.xml");

fn net() -> Net {
    common::net("p=2; t: p -> q; u: q -> größe")
}

fn read(text: &str) -> Result<Vec<Property>> {
    PropertyReader::new(&net()).read_bytes(text.as_bytes(), &Budget::new())
}

#[test]
fn properties_mean_what_their_text_forms_do() {
    let net = net();
    let holds = |text| Property::holds(Formula::parse(text, &net).unwrap());
    let expected = [
        holds("AG (p + q <= 2 && !deadlock)").named("invariant"),
        holds("E [enabled(t, u) U AX größe - 2*q > -1]").named("until"),
        Property::bound(["q", "größe"].map(|name| net.find_place(name).unwrap())).named("bound"),
        Property::live().named("property 4"),
    ];
    assert_eq!(read(SAMPLE).unwrap()[..4], expected);
    let saved_on_windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    assert_eq!(read(&saved_on_windows).unwrap()[..4], expected);
}

#[test]
fn a_faulty_property_leaves_the_others_alone() {
    let graph = Coverability::new(&net()).graph(&Budget::new()).unwrap();
    let answers = graph.check(&read(SAMPLE).unwrap(), &Budget::new());
    let (sound, faulty) = answers.split_at(4);
    assert!(
        sound
            .iter()
            .all(|answer| answer.verdict().to_bool().is_some())
    );
    let complaints = ["no place `r`", "LTL", "<sometimes>", "not a whole number"];
    assert_eq!(faulty.len(), complaints.len());
    for (answer, complaint) in faulty.iter().zip(complaints) {
        let Verdict::Unknown(Reason::Faulty(why)) = answer.verdict() else {
            panic!("{answer:?}");
        };
        assert!(why.contains(complaint), "{why}");
    }
}

#[test]
fn other_documents_and_broken_ones_are_refused() {
    let error = read("\n<pnml/>").unwrap_err();
    assert_eq!(error.location().unwrap().line(), 2);
    assert_eq!(read(&SAMPLE[..400]).unwrap_err().kind(), ErrorKind::Syntax);
    let nested = |depth| {
        let (open, close) = ("<negation>".repeat(depth), "</negation>".repeat(depth));
        read(&format!(
            "<property-set><property><formula>{open}<true/>{close}</formula></property></property-set>"
        ))
    };
    assert_eq!(nested(990).unwrap().len(), 1);
    assert_eq!(nested(100_000).unwrap_err().kind(), ErrorKind::TooLarge);
}

/// `(name operand…)` as XML, where a bare word is text.
fn xml(formula: &str) -> String {
    let (mut text, mut open) = (String::new(), Vec::new());
    for word in formula.replace(')', " ) ").split_whitespace() {
        if let Some(name) = word.strip_prefix('(') {
            text += &format!("<{name}>");
            open.push(name.to_owned());
        } else if word == ")" {
            text += &format!("</{}>", open.pop().unwrap());
        } else {
            text += word;
        }
    }
    format!("<property-set><property><formula>{text}</formula></property></property-set>")
}

fn verdict(formula: &str) -> Verdict {
    let spelt = formula
        .replace("P", "(tokens-count (place p))")
        .replace("BOUND", "(place-bound (place q))")
        .replace("#", "(integer-constant ");
    let properties = read(&xml(&spelt)).unwrap();
    let answers = placet::check::Checker::new(&net()).check(&properties, &Budget::new());
    answers[0].verdict().clone()
}

/// Every run of the net has four steps, and `q` holds up to two tokens.
#[test]
fn every_operator_of_the_grammar_has_its_meaning() {
    let until = |paths, strength| {
        format!("({paths} (until (before (true)) (reach (false)) (strength {strength})))")
    };
    let next = |paths, steps, end| {
        format!("({paths} (next (deadlock) (steps {steps}) (if-no-successor {end})))")
    };
    let in_ltl = |formula: String| formula.replace("(true)", "(finally (true))");
    let many = "(true) ".repeat(201);
    for (formula, holds) in [
        ("(exclusive-disjunction (true) (true) (true))", true),
        ("(exclusive-disjunction (true) (false) (true))", false),
        (&format!("(exclusive-disjunction {many})"), true),
        ("(equivalence (true) (true) (false))", false),
        ("(equivalence (true) (true) (true) (true))", true),
        (&until("all-paths", "weak"), true),
        (&until("exists-path", "weak"), true),
        (&until("exists-path", "strong"), false),
        (&in_ltl(until("all-paths", "weak")), true),
        (&in_ltl(until("all-paths", "strong")), false),
        (&next("all-paths", 3, true), false),
        (&next("all-paths", 4, false), true),
        (&next("all-paths", 5, false), false),
        (&next("exists-path", 5, true), true),
        ("(integer-eq (integer-division #7) #2)) #3))", true),
        ("(integer-eq (integer-division P #3)) #0))", true),
        ("(integer-lt #0) (integer-division P #2)))", true),
        ("(integer-gt (integer-division P #2)) #1))", false),
        ("(integer-eq BOUND #2))", true),
        ("(integer-le BOUND #1))", false),
        ("(integer-le #3) BOUND)", false),
        ("(is-live (transition u) (level l1))", true),
        ("(is-live (transition u) (level l0))", false),
        ("(is-live (transition u) (level l4))", false),
    ] {
        assert_eq!(verdict(formula), holds.into(), "{formula}");
    }
}

#[test]
fn what_no_formula_can_say_is_refused_by_name() {
    for (formula, complaint) in [
        ("(integer-le BOUND BOUND)", "<place-bound>"),
        ("(possibility (integer-le BOUND #1)))", "<place-bound>"),
        (
            "(integer-le (integer-division #4) P) #1))",
            "positive number",
        ),
        ("(is-live (transition u) (level l3))", "`l3`"),
        ("(all-paths (next (true) (steps 4000000000)))", "nested"),
        (
            "(all-paths (until (before (true)) (reach (true)) (strength mild)))",
            "`mild`",
        ),
    ] {
        let Verdict::Unknown(Reason::Faulty(why)) = verdict(formula) else {
            panic!("{formula}");
        };
        assert!(why.contains(complaint), "{why}");
    }
}
