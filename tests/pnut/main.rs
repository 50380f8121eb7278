//! The `.pn` language: reading, refusing and writing it.

#[path = "../common/mod.rs"]
mod common;
mod faults;
mod stochastic;

use placet::formats::{Format, Reader, Writer};
use placet::net::{ArcKind, Aspect, Net, NetBuilder};
use placet::run::Budget;
use placet::{Fraction, Result, TransitionId};
use proptest::prelude::*;

const FIRST: TransitionId = TransitionId::new(0);

fn read(text: &str) -> Result<Net> {
    Reader::new()
        .format(Format::Pnut)
        .read_bytes(text.as_bytes(), &Budget::new())
}

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("examples/nets/{name}.pn")).unwrap()
}

fn written(net: &Net) -> String {
    let mut text = Vec::new();
    Writer::new(Format::Pnut)
        .write_to(net, &mut text, &Budget::new())
        .unwrap();
    String::from_utf8(text).unwrap()
}

fn places(text: &str) -> Vec<String> {
    let net = read(text).unwrap();
    net.places()
        .map(|place| net.place_name(place).to_owned())
        .collect()
}

#[test]
fn the_compact_and_the_expanded_philosophers_are_one_net() {
    let lines = |name| {
        let text = written(&read(&example(name)).unwrap());
        let mut lines: Vec<String> = text
            .lines()
            .filter(|line| !line.starts_with("set philosopher_eating"))
            .map(String::from)
            .collect();
        lines.sort();
        lines
    };
    assert_eq!(lines("philosophers"), lines("philosophers-expanded"));
}

#[test]
fn a_constant_can_be_overridden() {
    let with = |name, value: i64| {
        Reader::new()
            .define(name, value)
            .read_file("examples/nets/philosophers.pn", &Budget::new())
    };
    for (count, states, edges) in [(3, 26, 63), (5, 242, 945)] {
        let net = with("n", count).unwrap();
        let space = common::Naive::explore(&net, 1000).unwrap();
        assert_eq!(
            (space.markings.len(), space.edges(), space.deadlocks()),
            (states, edges, 1)
        );
        assert!(
            net.place_groups().any(
                |(name, places)| name == "philosopher_eating" && places.len() == count as usize
            )
        );
    }
    assert!(
        with("m", 5)
            .unwrap_err()
            .message()
            .contains("no constant `m` (it binds n)")
    );
}

#[test]
fn times_are_exact_and_in_milliseconds() {
    let triple = |text: &str| {
        let net = read(&format!("for n=5, half=n/2, long=2 min {{ -> {text} }}")).unwrap();
        [
            net.enabling_time(FIRST),
            net.firing_time(FIRST),
            net.frequency(FIRST),
        ]
        .map(Fraction::to_decimal)
    };
    assert_eq!(triple("(1 sec, 106.7, -)"), ["1000", "106.7", "1"]);
    assert_eq!(triple("(3ns, .5 us, 0.25)"), ["0.000003", "0.0005", "0.25"]);
    assert_eq!(triple("(half s, long,\n 1/3)"), ["2500", "120000", "1/3"]);
    assert_eq!(triple("(-, 1 + n % 3, n > 1 ? 7 : 8)"), ["0", "3", "7"]);
}

#[test]
fn aspects_are_listed_and_can_be_dropped() {
    let net = read(&example("retry")).unwrap();
    assert_eq!(net.aspects(), [Aspect::Time, Aspect::Guards]);
    let plain = net.without(&[Aspect::Time, Aspect::Guards]);
    assert!(
        plain.aspects().is_empty() && plain.dropped().len() == 2 && plain.guard(FIRST).is_none()
    );
    assert!(read("-> (0, -, 1)").unwrap().aspects().is_empty());
}

#[test]
fn arcs_capacities_and_markings() {
    let net = read("t: a(2), ?b, !c(3), ~d -> e, e\ncapacity e(4)\n<a, b> <a(2)>").unwrap();
    assert_eq!(net, common::net("t: a*2 ?b !c*3 ~d -> e*2; e<=4; a=3; b=1"));
    assert_eq!(net.arcs(FIRST, ArcKind::Inhibitor)[0].weight, 3);
}

#[test]
fn only_a_trailing_comma_continues_a_line() {
    let net = read("t4: message ->\nack -> a, /* more */\n\n  b // done\n-> c").unwrap();
    assert_eq!(
        net.transitions()
            .map(|id| net.outputs(id).len())
            .collect::<Vec<_>>(),
        [0, 2, 1]
    );
}

#[test]
fn unnamed_transitions_take_no_written_name() {
    let net = read("a ->\nt0: b ->").unwrap();
    assert_eq!(net.transition_name(FIRST), "t_0");
}

#[test]
fn the_preprocessor_builds_names() {
    assert_eq!(
        places("for i=0 to 2 { place p[(i - 1) % 3] }"),
        ["p2", "p0", "p1"]
    );
    assert_eq!(
        places("array q(2, 2)\nplace r[1]_[7/2], q[1, 0]"),
        ["q00", "q01", "q10", "q11", "r1_3"]
    );
    assert_eq!(
        places(
            "for i=0 to 2 { if i = 0 { <a> } else if i = 1 { <b> }\nelse { <c> } }\nfor j=1 to 0 { <d> }"
        ),
        ["a", "b", "c"]
    );
}

#[test]
fn keywords_are_names_where_no_statement_could_begin() {
    assert_eq!(
        places("capacity, for -> when, do\nif -> array\nset: var -> to"),
        ["capacity", "for", "when", "do", "if", "array", "var", "to"]
    );
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let text = example("philosophers") + "\ngröße: 门 -> é";
    for variant in [
        format!("\u{feff}{text}"),
        text.replace('\n', " \r\n"),
        text.replace('\n', "\r"),
        text.replace(' ', "\t"),
        text.replace(' ', "\u{a0}"),
    ] {
        assert_eq!(read(&variant).unwrap(), read(&text).unwrap());
    }
}

#[test]
fn actions_compute() {
    let action = "i := 0\nwhile i < 3 { if a[i] % 2 = 1 and not i = 2 { sum := sum + a[i] } else { a[i] := -7 / 2 }\n i := i + 1 }; i := max(min(i, 9), 0 && 1 / 0)";
    let net = read(&format!(
        "var i = 5, sum, a = [3, 4, 5]\nt: -> when i > 4 || 1 / 0 do {{\n{action}\n}}"
    ))
    .unwrap();
    let mut values = net.initial_values().to_vec();
    net.fire_with(FIRST, &mut [], &mut values).unwrap();
    assert_eq!(values, [3, 3, 3, -4, -4]);
    assert!(
        net.fire_with(FIRST, &mut [], &mut values)
            .unwrap_err()
            .message()
            .contains("guard of transition `t`")
    );
    assert_eq!(read(&written(&net)).unwrap(), net);
}

#[test]
fn writing_keeps_every_name_and_part() {
    let mut builder = NetBuilder::new();
    let places = ["when", "a b", "", "1", "q\"\\\n", "é"].map(|name| builder.place(name, 1));
    let id = builder.transition("for");
    builder
        .name("my net")
        .transition_label(id, "Go, now")
        .silent(id)
        .place_label(places[1], "place");
    builder
        .output(id, places[0], 1)
        .firing_time(id, Fraction::new(1, 3).unwrap());
    builder
        .place_group("odd ones", &places[1..])
        .place_group("none", &[])
        .final_marking(&[(places[2], 2)])
        .final_marking(&[]);
    builder
        .variable("do", i64::MIN)
        .array("empty", &[])
        .array("wide", &Vec::from_iter(-50..50));
    builder.guard(id, "\"do\" < 0").action(id, "");
    let net = builder.build().unwrap();
    assert_eq!(read(&written(&net)).unwrap(), net);
}

fn expressions() -> impl Strategy<Value = String> {
    let operators = ["+", "-", "*", "/", "%", "<", "=", ">=", "!=", "and", "or"];
    prop_oneof!["[0-4]", "[xy]"].prop_recursive(5, 30, 3, move |inner| {
        let pair = (inner.clone(), prop::sample::select(operators.to_vec()), inner.clone());
        prop_oneof![
            3 => pair.prop_map(|(left, operator, right)| format!("({left}) {operator} ({right})")),
            1 => ("-|!|not ", inner.clone()).prop_map(|(prefix, operand)| format!("{prefix}({operand})")),
            1 => [inner.clone(), inner.clone()].prop_map(|[left, right]| format!("min({left}, {right})")),
            1 => [inner.clone(), inner.clone(), inner].prop_map(|[test, then, other]| format!("({test}) ? {then} : {other}")),
        ]
    })
}

proptest! {
    #![proptest_config(common::seeded(300))]

    #[test]
    fn a_written_net_reads_back(net in common::any_nets()) {
        prop_assert_eq!(read(&written(&net)).unwrap(), net);
    }

    #[test]
    fn a_written_expression_keeps_its_value(expression in expressions()) {
        let net = read(&format!("var x = 3, y = -2\n-> do {{ x := {expression} }}")).unwrap();
        let [first, second] = [net.clone(), read(&written(&net)).unwrap()].map(|net| {
            let mut values = [3, -2];
            net.fire_with(FIRST, &mut [], &mut values).ok().map(|()| values)
        });
        prop_assert_eq!(first, second);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_at_a_line(at in 0..450usize, cut in 0..5usize, junk in "[-a-z0-9(){}<>\\[\\],:\"/*=é\n ]{0,3}") {
        for mut text in ["philosophers", "protocol", "retry"].map(example) {
            text.replace_range(at.min(text.len())..(at + cut).min(text.len()), &junk);
            prop_assert!(read(&text).err().is_none_or(|error| error.location().is_some()));
        }
    }
}
