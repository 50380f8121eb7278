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
