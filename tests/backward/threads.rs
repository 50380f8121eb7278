use placet::ErrorKind;
use placet::backward::{CounterMachine, Safety};
use placet::run::Budget;

use crate::decide;

fn program(text: &str) -> CounterMachine {
    CounterMachine::from_program(text, &Budget::new()).unwrap()
}

fn automata(text: &str) -> CounterMachine {
    CounterMachine::from_global_machines(text, &Budget::new()).unwrap()
}

fn verdict(machine: CounterMachine) -> String {
    decide(&machine).verdict().to_string()
}

#[test]
fn the_examples_have_their_verdicts_at_every_stage() {
    let paths: Vec<_> = std::fs::read_dir("examples/threads")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(paths.len(), 12);
    for path in paths {
        let expected = if path.to_string_lossy().contains("-broken") {
            "unsafe"
        } else {
            "safe"
        };
        let machine = CounterMachine::read_file(&path, &Budget::new()).unwrap();
        let stages = [
            automata(&machine.global_machines_text().unwrap()),
            CounterMachine::parse(&machine.to_string()).unwrap(),
            machine,
        ];
        assert_eq!(stages.map(verdict), [expected; 3], "{}", path.display());
    }
}

#[test]
fn a_counterexample_names_threads_and_lines() {
    let machine = program(
        "bool done;\nthread Main {\n  start Helper;\n  assert(!done);\n}\nthread Helper[0] {\n  done = true;\n}",
    );
    let outcome = decide(&machine);
    let schedule = outcome.witness().unwrap().schedule().unwrap();
    let steps: Vec<_> = schedule
        .steps()
        .iter()
        .map(|step| (step.thread, step.line, &step.text[..], &step.effect[..]))
        .collect();
    assert_eq!(
        steps,
        [
            (0, 3, "start Helper", "starts Helper#1"),
            (1, 7, "done = true", "done = true"),
            (0, 4, "assert(!done)", "")
        ]
    );
    assert_eq!(
        (
            schedule.threads().len(),
            schedule.initial_threads(),
            schedule.violated_line()
        ),
        (2, 1, 4)
    );
}

#[test]
fn notify_wakes_one_waiter_and_notify_all_every_one() {
    let text = "lock m; thread W[*] { synchronized (m) wait(m); awake: skip; }
                thread N { synchronized (m) notify(m); } never awake >= 2;";
    assert_eq!(verdict(program(text)), "safe");
    assert_eq!(verdict(program(&text.replace(">= 2", ""))), "unsafe");
    assert_eq!(
        verdict(program(&text.replace("notify", "notifyAll"))),
        "unsafe"
    );
}

#[test]
fn a_lost_notify_is_no_counterexample() {
    let text = "channel c; machine A { states x, y; x -> y notify c; } machine B { states x, y; x -> y receive c; } never A.y, B.x;";
    assert_eq!(verdict(automata(text)), "safe");
    assert_eq!(
        verdict(automata(&text.replace("machine B", "machine B[2]"))),
        "unsafe"
    );
}

#[test]
fn monitors_are_reentrant_and_left_on_every_way_out() {
    let text = "bool inside; lock m;
        bool enter() { while (true) synchronized (m) { if (*) continue; if (*) break; synchronized (m) return true; } }
        thread T[*] { synchronized (m) { assert(!inside); inside = true; enter(); inside = false; } bool got = enter(); if (got) last: skip; }";
    assert_eq!(verdict(program(text)), "safe");
    assert_eq!(
        verdict(program(&format!("{text} never last >= 3;"))),
        "unsafe"
    );
}

#[test]
fn a_rendezvous_needs_a_partner_and_a_broadcast_spares_its_sender() {
    let machine = |copies: &str, role: &str, never: &str| {
        verdict(automata(&format!(
            "bool open = *; channel c; machine M[{copies}] {{ states a, sent, got; a -> sent {role} c; a -> got when open receive c; }} never {never};"
        )))
    };
    assert_eq!(machine("1", "send", "M.sent"), "safe");
    assert_eq!(machine("2", "send", "M.sent"), "unsafe");
    assert_eq!(machine("*", "send", "M.sent when !open"), "safe");
    assert_eq!(machine("1", "notify", "M.sent when open"), "unsafe");
    assert_eq!(machine("*", "broadcast", "M.sent, M.a when open"), "safe");
    assert_eq!(machine("*", "broadcast", "M.sent >= 2"), "unsafe");
    assert_eq!(machine("3", "broadcast", "M.got >= 3"), "safe");
}

#[test]
fn faults_name_their_line() {
    let assert_fault = |error: placet::Error, fault| {
        assert!(
            error.location().unwrap().line() == 2 && error.message().contains(fault),
            "{error}"
        );
    };
    for (line, fault) in [
        ("void f() { g(); } void g() { f(); }", "recursively"),
        ("thread U { y = true; }", "`y` is not declared"),
        ("void unused() { x = y; }", "`y` is not declared"),
        ("thread U { { bool y; } x = y; }", "`y` is not declared"),
        ("thread U { f(); }", "`f` is not declared"),
        ("thread U { start V; }", "`V` is not declared"),
        ("never nowhere;", "`nowhere` is not declared"),
        ("thread U { wait(m); }", "`m` is not held"),
        (
            "lock n; void f() { notify(m); } thread U { synchronized (n) f(); }",
            "`m` is not held",
        ),
        ("thread U { synchronized (x) skip; }", "as a lock"),
        ("void f() {} thread U { x = f(); }", "returns no value"),
        ("void f(bool a) {} thread U { f(); }", "takes 1"),
        ("thread U { break; }", "not in a loop"),
        ("thread U { x = true }", "expected `;`"),
    ] {
        assert_fault(
            CounterMachine::from_program(
                &format!("bool x; lock m; thread T {{}}\n{line}"),
                &Budget::new(),
            )
            .unwrap_err(),
            fault,
        );
    }
    for (line, fault) in [
        ("a -> z;", "`z` is not declared"),
        ("a -> b send d;", "`d` is not declared"),
        ("a -> b receive c set x = true;", "nothing else"),
        (
            "a -> b receive c; a -> a receive c; b -> a broadcast c;",
            "only one way",
        ),
    ] {
        let text = format!("bool x; channel c; machine M {{ states a, b;\n{line}\n}}");
        assert_fault(
            CounterMachine::from_global_machines(&text, &Budget::new()).unwrap_err(),
            fault,
        );
    }
}

#[test]
fn oversized_programs_are_refused() {
    let doubling: String = (0..40)
        .map(|depth| format!("void f{depth}() {{ f{0}(); f{0}(); }}", depth + 1))
        .collect();
    let chain: String = (0..5000)
        .map(|depth| format!("void f{depth}() {{ f{}(); }}", depth + 1))
        .collect();
    let choices: String = (0..40).map(|index| format!("bool b{index} = *;")).collect();
    for text in [
        format!("thread T {}", "{".repeat(100_000)),
        format!("thread T {{ assert({}", "!(".repeat(100_000)),
        format!("{doubling} void f40() {{}} thread T {{}}"),
        format!("{chain} void f5000() {{}} thread T {{}}"),
        format!("thread T {{ {choices} }}"),
    ] {
        assert_eq!(
            CounterMachine::from_program(&text, &Budget::new())
                .unwrap_err()
                .kind(),
            ErrorKind::TooLarge
        );
    }
}

#[test]
fn threads_with_nothing_to_check_are_not_safe() {
    let silent = program("bool x; void unused() { assert(x); } thread T[*] { x = true; }");
    for machine in [
        automata(&silent.global_machines_text().unwrap()),
        CounterMachine::parse(&silent.to_string()).unwrap(),
        silent,
    ] {
        let verdict = decide(&machine).verdict().clone();
        assert!(
            matches!(verdict, Safety::Unknown(why) if why.to_string().contains("nothing to check"))
        );
    }
}

#[test]
fn a_property_that_no_thread_gets_to_holds_at_every_stage() {
    for text in [
        "thread T { assert(true); }",
        "thread T { if (false) dead: skip; } never dead;",
    ] {
        let machine = program(text);
        let stages = [
            automata(&machine.global_machines_text().unwrap()),
            CounterMachine::parse(&machine.to_string()).unwrap(),
            machine,
        ];
        assert_eq!(stages.map(verdict), ["safe"; 3], "{text}");
    }
}
