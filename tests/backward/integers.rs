//! Bounded integers and atomic blocks.

use placet::backward::{CounterMachine, Schedule, Violation};
use placet::run::Budget;

use crate::decide;

/// The verdict, which must be the same at every stage, and the counterexample.
fn check(text: &str) -> (String, Option<Schedule>) {
    let machine = CounterMachine::from_program(text, &Budget::new()).unwrap();
    let (outcome, automata) = (decide(&machine), machine.global_machines_text().unwrap());
    let automata = CounterMachine::from_global_machines(&automata, &Budget::new()).unwrap();
    for stage in [
        automata,
        CounterMachine::parse(&machine.to_string()).unwrap(),
    ] {
        assert_eq!(decide(&stage).verdict(), outcome.verdict(), "{text}");
    }
    let schedule = outcome.witness().and_then(|witness| witness.schedule());
    (outcome.verdict().to_string(), schedule.cloned())
}

#[test]
fn arithmetic_is_that_of_java() {
    type Holds = fn(i64, i64) -> bool;
    let cases: [(&str, Holds); 6] = [
        ("a + b * 2 - 1 < 3", |a, b| a + b * 2 - 1 < 3),
        ("a - b - 1 >= -2", |a, b| a - b > -2),
        ("a / b == -1", |a, b| a / b == -1),
        ("a % b <= -1", |a, b| a % b <= -1),
        ("-a * (b - 2) > 0", |a, b| -a * (b - 2) > 0),
        ("a < b == (a != 1) && !(b > 2)", |a, b| {
            (a < b) == (a != 1) && b <= 2
        }),
    ];
    for (text, holds) in cases {
        let pairs = (-3..=2).flat_map(|a| (1..=3).map(move |b| (a, b)));
        let table = pairs
            .filter(|&(a, b)| holds(a, b))
            .map(|(a, b)| format!("a == {a} && b == {b}"));
        let table = Vec::from_iter(table).join(" || ");
        let program = format!(
            "int[-3..2] a = *; thread T {{ int[1..3] b = *; assert(({text}) == ({table})); }}"
        );
        assert_eq!(check(&program).0, "safe", "{text}");
        assert_eq!(
            check(&program.replace(") == (a ==", ") != (a ==")).0,
            "unsafe",
            "{text}"
        );
    }
}

#[test]
fn a_value_out_of_range_is_a_violation_wherever_it_goes() {
    for (statement, fault) in [
        ("n += 3;", "n += 3"),
        ("int[0..1] own = n;", "int[0..1] own = n"),
        ("small(n);", "small(n)"),
        ("n = twice();", "return 2 * n"),
        ("atomic { n--; n -= 2; n = 0; }", "n -= 2"),
    ] {
        let text = format!(
            "int[0..4] n = 2; void small(int[0..1] a) {{}} int[0..3] twice() {{ return 2 * n; }}
             thread T {{ {statement} assert(true); }}"
        );
        let schedule = check(&text).1.unwrap();
        assert_eq!(
            (schedule.violation(), schedule.violated_text()),
            (Violation::Range, fault)
        );
        assert_eq!(schedule.initial_integers(), [("n".to_owned(), 2)]);
        let is_down = statement.starts_with("atomic");
        assert_eq!(
            check(&text.replace("n = 2;", if is_down { "n = 3;" } else { "n = 1;" })).0,
            "safe"
        );
    }
}

#[test]
fn no_thread_sees_the_inside_of_an_atomic_block() {
    let text = "int[0..3] n; lock m;
        bool climb() { synchronized (m) atomic { while (n < 3) n++; n = 0; return true; } }
        thread T[*] { bool done = climb(); assert(done && n == 0); } never when n > 0;";
    assert_eq!(check(text).0, "safe");
    assert_eq!(check(&text.replace("atomic", "")).0, "unsafe");
}

#[test]
fn the_new_words_are_still_names() {
    let text = "bool int, final; void atomic() { int = true; }
        thread int { bool atomic = true; atomic(); int: atomic = !int; atomic: int, final = final, atomic; assert(!final); }";
    assert_eq!(check(text).0, "safe");
    let text = "machine M { states final, int; final -> int; final int; } never M.int;";
    let machine = CounterMachine::from_global_machines(text, &Budget::new()).unwrap();
    assert!(decide(&machine).witness().is_some());
}

#[test]
fn faults_name_their_line() {
    for (line, fault) in [
        ("int k;", "needs its range"),
        ("int[3..1] k;", "range is empty"),
        ("int[0..5000] k;", "at most 1024"),
        ("int[1..2] k = 0;", "outside `int[1..2]`"),
        ("int[0..99] j = *, k = *;", "4096"),
        ("thread U { n = x; }", "an integer is needed"),
        ("thread U { if (n) skip; }", "a Boolean is needed"),
        ("thread U { x = !!n; }", "mixes"),
        ("thread U { x = true || n; }", "mixes"),
        ("thread U { x++; }", "mixes"),
        ("never when x < true;", "arithmetic on Booleans"),
        ("thread U { n = 3 / n; }", "divisor"),
        ("thread U { n = 9223372036854775807 + n; }", "64 bits"),
        ("bool f() {} thread U { n = f(); }", "returns a Boolean"),
        ("thread U { atomic { here: skip; } }", "cannot hold a label"),
        (
            "thread U { synchronized (m) atomic { wait(m); } }",
            "cannot hold `wait`",
        ),
        (
            "void f() { synchronized (m) skip; } thread U { atomic { f(); } }",
            "cannot hold `synchronized`",
        ),
        ("thread U { atomic { start T; } }", "cannot hold `start`"),
    ] {
        let text = format!("bool x; int[0..3] n; lock m; thread T {{}}\n{line}");
        let error = CounterMachine::from_program(&text, &Budget::new()).unwrap_err();
        assert!(
            error.location().unwrap().line() == 2 && error.message().contains(fault),
            "{line}: {error}"
        );
    }
}
