use placet::backward::{
    Antichains, Certificate, CounterMachine, MachineBuilder, Region, Safety, Search,
};
use placet::run::Budget;

use crate::decide;

fn fired(updates: &str, mut state: [u64; 2]) -> Option<[u64; 2]> {
    let machine =
        CounterMachine::parse(&format!("vars x y rules -> {updates}; init target false")).unwrap();
    machine.fire(0, &mut state).ok().map(|()| state)
}

#[test]
fn updates_are_literal_and_simultaneous() {
    assert_eq!(fired("x' = 0", [3, 5]), Some([0, 5]));
    assert_eq!(fired("y' = y + x", [3, 5]), Some([3, 8]));
    assert_eq!(fired("y' = x", [3, 5]), Some([3, 3]));
    assert_eq!(fired("x' = 1", [3, 5]), Some([1, 5]));
    assert_eq!(
        fired("x' = y, y' = x + x + 2 * x - 1", [3, 5]),
        Some([5, 11])
    );
    assert_eq!(fired("x' = 7, x' = 9", [3, 5]), Some([9, 5]));
    assert_eq!(fired("x' = x + y - 9", [3, 5]), None);
}

#[test]
fn a_variable_left_out_of_init_is_free() {
    let machine = CounterMachine::parse("vars x y rules init x = 0 target y >= 7").unwrap();
    assert_eq!(decide(&machine).witness().unwrap().initial(), [0, 7]);
}

#[test]
fn faults_name_their_line() {
    for (rule, fault) in [
        ("x >= 1 -> z' = 1;", "`z` is not declared"),
        ("x >= 1 -> x' = x - y;", "cannot be subtracted"),
        ("x > 1 -> x' = 1;", "expected `>=`"),
        ("z\"x >= 1 -> ;", "never closed"),
        ("x >= 1 -> x' = 1 y' = 1;", "expected `,` or `;`"),
        ("x >= 99999999999999999999 -> x' = 1;", "is past"),
    ] {
        let error = CounterMachine::parse(&format!(
            "vars x y\r\nrules\r\n{rule}\r\ninit target x >= 1"
        ))
        .unwrap_err();
        assert!(
            error.location().unwrap().line() == 3 && error.message().contains(fault),
            "{error}"
        );
    }
}

#[test]
fn a_false_hint_is_a_warning_and_is_not_trusted() {
    let text = "vars x y\nrules -> x' = 0, x' = x + 1;\ninit x = 0, y = 0 target x >= 2\ninvariants y = 1\nx = 1, y = 1";
    let machine = CounterMachine::parse(text).unwrap();
    let lines: Vec<usize> = machine
        .warnings()
        .iter()
        .map(|warning| warning.location().unwrap().line())
        .collect();
    assert_eq!(lines, [2, 5]);
    assert_eq!(decide(&machine).verdict(), &Safety::Unsafe);
}

#[test]
fn an_overflow_is_unknown() {
    let text = "vars x y rules -> x' = x + 9223372036854775807, y' = y + 1; init x = 0, y = 0 target y >= 2";
    let Safety::Unknown(reason) = decide(&CounterMachine::parse(text).unwrap())
        .verdict()
        .clone()
    else {
        panic!("a counter wrapped");
    };
    assert!(reason.to_string().contains("a counter would be past"));
}

#[test]
fn any_name_survives_writing() {
    let names = [
        "init",
        "p[1]",
        "größe",
        "2nd",
        "a \"b\"\n#",
        "",
        "in",
        "false",
        "\u{fffd}",
    ];
    let mut builder = MachineBuilder::new();
    let region = names.iter().fold(Region::new(), |region, name| {
        region.at_least(builder.variable(name), 1)
    });
    builder.target(region);
    let machine = builder.build().unwrap();
    let read = CounterMachine::parse(&machine.to_string()).unwrap();
    assert_eq!(
        read.variables()
            .map(|variable| read.variable_name(variable))
            .collect::<Vec<_>>(),
        names
    );
    assert_eq!(read.targets(), machine.targets());
}

#[test]
fn only_comments_may_be_in_another_encoding() {
    let read = |bytes: &[u8]| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        CounterMachine::read_file(&file, &Budget::new())
    };
    assert_eq!(
        read(b"# caf\xe9\nvars x rules init target x >= 1")
            .unwrap()
            .variable_count(),
        1
    );
    assert!(
        read(b"vars caf\xe9 rules init target true")
            .unwrap_err()
            .message()
            .contains("UTF-8")
    );
}

#[test]
fn a_machine_without_a_start_or_a_target_is_not_safe() {
    let (mut aimless, mut unstarted) = (MachineBuilder::new(), MachineBuilder::new());
    aimless.initial(Region::new());
    unstarted.target(Region::new());
    for machine in [aimless, unstarted].map(|builder| builder.build().unwrap()) {
        let textbook = Search::new(&machine).check(&mut Antichains::new(), &Budget::new());
        for report in [decide(&machine), textbook] {
            assert!(
                matches!(report.verdict(), Safety::Unknown(why) if why.to_string().contains("nothing to check"))
            );
        }
        assert!(
            Certificate::default()
                .check(&machine, &Budget::new())
                .is_err()
        );
    }
}

#[test]
fn constraints_that_contradict_each_other_get_a_warning() {
    let text = "vars x rules\nx in [3, 1] -> ;\ninit x = 1, x = 2\ntarget x >= 1, x <= 4";
    let machine = CounterMachine::parse(text).unwrap();
    let lines = machine
        .warnings()
        .iter()
        .map(|warning| warning.location().unwrap().line());
    assert_eq!(Vec::from_iter(lines), [2, 3]);
}

#[test]
fn false_can_name_a_variable_as_in_mist() {
    let text =
        "vars false rules false >= 0 -> false' = false + 1; init false = 0 target false >= 2";
    let machine = CounterMachine::parse(text).unwrap();
    assert_eq!(decide(&machine).witness().unwrap().reached(), [2]);
}

#[test]
fn nothing_is_written_that_mist_would_misread_without_a_word() {
    let written = |updates: &str, hints: &str| {
        let text = format!("vars x y z rules -> {updates}; init target x >= 1 invariants {hints}");
        CounterMachine::parse(&text).unwrap().to_string()
    };
    assert!(written("y' = y + x + x, x' = 0", "").contains("2 * x + y"));
    for (updates, is_misread) in [
        ("x' = x - 1, y' = y + 1", false),
        ("y' = y + x + 1, x' = 0", false),
        ("x' = 0", true),
        ("y' = y + x", true),
        ("y' = x, x' = 0", true),
        ("y' = y + x, z' = z + x, x' = 0", true),
    ] {
        assert_eq!(
            written(updates, "").contains("# mist"),
            is_misread,
            "{updates}"
        );
    }
    assert!(written("x' = x + 1", "x = 1 y = 1").ends_with("invariants\n  y = 1\n"));
}

#[test]
fn a_constraint_on_a_sum_holds_in_just_its_states() {
    type Holds = fn(u64, u64, u64) -> bool;
    let constraints: [(&str, Holds); 6] = [
        ("a + b >= 3", |a, b, _| a + b >= 3),
        ("2 * a + b + c = 4", |a, b, c| 2 * a + b + c == 4),
        ("a + a + 1 <= 4, c >= 1", |a, _, c| 2 * a < 4 && c >= 1),
        ("a + b in [2, 3], b + 3 * c - 1 >= 2", |a, b, c| {
            (2..=3).contains(&(a + b)) && b + 3 * c >= 3
        }),
        ("3 * a >= 4", |a, _, _| 3 * a >= 4),
        ("2 * a + 2 * b = 3", |_, _, _| false),
    ];
    for (text, holds) in constraints {
        let spec =
            format!("vars a b c rules -> ; {text} -> ; -> ; init {text} target c >= 9 {text}");
        let machine = CounterMachine::parse(&spec).unwrap();
        let last = machine.rules().len() - 1;
        assert_eq!(machine.written_position(last), 2);
        assert!((1..last).all(|rule| machine.written_position(rule) == 1));
        assert!(last > 1);
        assert_eq!(
            machine.warnings().is_empty(),
            !machine.initial().is_empty(),
            "{text}"
        );
        let guards = Vec::from_iter(
            machine.rules()[1..last]
                .iter()
                .map(|rule| rule.guard().clone()),
        );
        for state in (0..125).map(|code| [code % 5, code / 5 % 5, code / 25]) {
            for boxes in [&guards, machine.initial(), machine.targets()] {
                let is_inside = boxes.iter().any(|region| region.contains(&state));
                assert_eq!(
                    is_inside,
                    holds(state[0], state[1], state[2]),
                    "{text} at {state:?}"
                );
            }
        }
    }
    let error = CounterMachine::parse("vars a b rules\na + b >= 999999999999 -> ; init target")
        .unwrap_err();
    assert_eq!(
        (error.kind(), error.location().unwrap().line()),
        (placet::ErrorKind::TooLarge, 2)
    );
}
