//! Object-based graph grammars.

use placet::rewrite::System;

use crate::example;
use crate::reading::{refusal, shape};

const HEAD: &str = "class Cell(left: Cell, right: Cell)\nclass Lamp\nmessage ping(from: Cell) to Cell\ninitial { a = new Cell(a, a) }\n";

fn last_rule(rest: &str) -> String {
    let system: System = format!("{HEAD}{rest}").parse().unwrap();
    system.to_string().lines().last().unwrap().to_owned()
}

#[test]
fn the_ring_translates_to_its_rules() {
    assert_eq!(shape(&example("ring.obgg")), shape(&example("ring.gts")));
}

#[test]
fn assignments_read_the_values_from_before() {
    let rule = last_rule("rule Swap: Cell on ping(p) { left := right; right := left }");
    assert_eq!(
        rule,
        "Swap Cell(self,left,right) ping(self,p) -> Cell(self,right,left)"
    );
}

#[test]
fn an_equality_makes_one_node_of_two() {
    let rule = last_rule("rule Echo: Cell on ping(p) when p == left, self == p { }");
    assert_eq!(
        rule,
        "Echo Cell(self,self,right) ping(self,self) -> Cell(self,self,right)"
    );
}

#[test]
fn a_message_name_that_classes_share_is_qualified() {
    let rule = last_rule(
        "message ping to Lamp\nrule Wait: new Cell on ping(p) { l = new Lamp; send ping to l }",
    );
    assert_eq!(
        rule,
        "Wait CellNew(self) Cell.ping(self,p) -> CellNew(self) Lamp(l) Lamp.ping(l)"
    );
}

#[test]
fn faults_point_at_their_name() {
    for (rest, why) in [
        (
            "rule R: Room on ping(p) {}",
            "`Room` is not a declared class",
        ),
        (
            "rule R: Lamp on ping(p) {}",
            "`ping` is not declared as a message to `Lamp`",
        ),
        (
            "rule R: Cell on ping {}",
            "`ping` takes 1 in brackets, not 0",
        ),
        ("rule R: Cell on ping(left) {}", "`left` is already in use"),
        (
            "rule R: Cell on ping(p) { send ping(q) to p }",
            "`q` names no object",
        ),
        (
            "rule R: Cell on ping(p) { l = new Lamp; left := l }",
            "`l` is of class `Lamp`",
        ),
        (
            "rule R: Cell on ping(p) { up := p }",
            "`up` is not an attribute",
        ),
        (
            "rule R: Cell on ping(p) { left := p; left := p }",
            "assigned twice",
        ),
        (
            "rule R: new Cell on ping(p) { left := p }",
            "all the attributes",
        ),
        (
            "rule R: new Cell on ping(p) { send ping(left) to p }",
            "`left` names no object",
        ),
        (
            "rule R: Cell on ping(p) { c = new Cell(p) }",
            "`Cell` takes 2",
        ),
        ("rule R: Cell on ping(p) {", "found the end of the text"),
        ("class CellNew", "already taken"),
    ] {
        let error = refusal(&format!("{HEAD}{rest}"));
        assert!(error.message().contains(why), "{error}");
        assert_eq!(error.location().unwrap().line(), 5, "{error}");
    }
}
