//! A file in another format, or for another command, is named for what it is.

use placet::backward::CounterMachine;
use placet::formats::{Format, PropertyReader, Reader};
use placet::run::Budget;
use placet::{Result, rewrite};

use crate::{oddity, read, read_with};

#[track_caller]
fn assert_says<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect(words).to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn other_formats_are_named() {
    assert_says(
        oddity("other.bpmn"),
        "a BPMN model, which placet does not read",
    );
    assert_says(oddity("other.ndr"), "`ndrio`");
    for (text, words) in [
        ("|0|\n|\nf 0 2 0 1 0 0 0", "GreatSPN"),
        (
            "<?xml version='1.0'?><!DOCTYPE w><workspaceElements/>",
            "CPN Tools",
        ),
        ("<!DOCTYPE html><html><body><br></body></html>", "raw file"),
        ("<log><trace/></log>", "event log"),
        ("PK\x03\x04", "archive"),
        (
            "# a circuit\n.model m\n.inputs a",
            "signal transition graph",
        ),
        ("digraph G { a -> b }", "Graphviz"),
        ("{\"places\": []}", "JSON"),
    ] {
        assert_says(read_with(&Reader::new(), text), words);
    }
    assert_says(read(Format::Tina, "PLACE p; MARKING p;"), "--format lola");
}

#[test]
fn a_file_for_another_command_is_pointed_there_by_its_content() {
    for (path, words) in [
        ("examples/machines/lock.spec", "placet cover"),
        ("examples/threads/counter.cbp", "placet cover"),
        ("examples/threads/cache-coherence.gm", "placet cover"),
        ("examples/graphs/chain.gts", "placet approximate"),
        ("examples/graphs/ring.obgg", "placet approximate"),
        ("examples/graphs/ring.xml", "placet approximate"),
        ("examples/graphs/ring-errors.xml", "--errors"),
        (
            "tests/backward/data/lamport-1.certificate",
            "placet certify",
        ),
        ("tests/timed/protocol.csv", "--load"),
        ("tests/timed/protocol.jsonl", "--load"),
    ] {
        assert_says(
            read_with(&Reader::new(), std::fs::read(path).unwrap()),
            words,
        );
    }
    assert_says(
        read_with(&Reader::new(), "placet graph\n\x01"),
        "saved state graph",
    );
    assert_says(
        read_with(&Reader::new(), "<property-set/>"),
        "list of properties",
    );
}

#[test]
fn a_net_given_to_another_reader_is_pointed_back() {
    let (budget, net) = (Budget::new(), oddity("silent.pnml").unwrap());
    for extension in ["pnml", "net", "lola", "ll_net", "pn"] {
        let path = format!("tests/formats/samples/order.{extension}");
        let words = "this is a Petri net";
        assert_says(CounterMachine::read_file(&path, &budget), words);
        assert_says(rewrite::Reader::new().read_file(&path, &budget), words);
        assert_says(PropertyReader::new(&net).read_file(&path, &budget), words);
    }
}

#[test]
fn a_mistake_in_a_net_keeps_its_own_message() {
    for text in [
        "lock, a -> b\nc ->> d",
        "<log>\nc ->> d",
        "initial as \"go\": a -> b\nc ->> d",
    ] {
        assert_says(read_with(&Reader::new(), text), "line 2");
    }
}
