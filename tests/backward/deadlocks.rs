//! The check for deadlock, on examples and against a naive search of random Global Machines.

use std::collections::{HashSet, VecDeque};

use placet::backward::{CounterMachine, Minimality, Safety, SafetyReport, Verifier, Violation};
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::seeded;
use crate::decide;

fn check(machine: placet::Result<CounterMachine>) -> SafetyReport {
    decide(&machine.unwrap().with_deadlock(&Budget::new()).unwrap())
}

#[test]
fn the_examples_have_their_deadlocks() {
    for (name, threads) in [
        ("counter.cbp", None),
        ("semaphore.cbp", None),
        ("transfer.cbp", None),
        ("cache-coherence.gm", None),
        ("transfer-deadlock.cbp", Some(2)),
        // A consumer that no producer follows.
        ("producers-consumers.cbp", Some(2)),
    ] {
        let outcome = check(CounterMachine::read_file(
            format!("examples/threads/{name}"),
            &Budget::new(),
        ));
        let schedule = outcome.witness().and_then(|witness| witness.schedule());
        assert_eq!(
            schedule.map(|it| (it.violation(), it.threads().len())),
            threads.map(|it| (Violation::Deadlock, it)),
            "{name}"
        );
        assert_eq!(outcome.certificate().is_some(), threads.is_none(), "{name}");
    }
}

#[test]
fn one_more_thread_can_end_a_deadlock() {
    let verdict = |text: &str| {
        check(CounterMachine::from_program(text, &Budget::new()))
            .verdict()
            .to_string()
    };
    let barrier = |copies| {
        format!(
            "int[0..2] here; thread T[{copies}] {{ atomic {{ if (here < 2) here++; }} assume(here == 2); }}"
        )
    };
    assert_eq!(
        ["1", "2", "3", "*"].map(|copies| verdict(&barrier(copies))),
        ["unsafe", "safe", "safe", "unsafe"]
    );
    assert_eq!(verdict("thread T[*] {}"), "safe");
    assert_eq!(verdict("thread T { assume(false); }"), "unsafe");
    assert_eq!(
        verdict("thread T { assume(false); } thread Busy { while (true) skip; }"),
        "safe"
    );
}

const CLAUSES: [&str; 10] = [
    "",
    "acquire m",
    "release m",
    "when n > 0",
    "set n = n + 1",
    "set n = n - 1",
    "send c",
    "notify c",
    "receive c",
    "receive c",
];

/// The lock, the integer, and the state of each copy.
type World = (bool, u8, Vec<usize>);

fn successors(moves: &[(usize, usize, usize)], (held, n, copies): &World) -> Vec<World> {
    let mut found = Vec::new();
    for (me, &(_, to, clause)) in (0..copies.len()).flat_map(|me| {
        moves
            .iter()
            .filter(move |it| it.0 == copies[me])
            .map(move |it| (me, it))
    }) {
        let mut moved = copies.clone();
        moved[me] = to;
        let mut heard = Vec::new();
        for other in (0..copies.len()).filter(|&other| other != me) {
            for reaction in moves
                .iter()
                .filter(|it| it.0 == copies[other] && CLAUSES[it.2] == "receive c")
            {
                let mut both = moved.clone();
                both[other] = reaction.1;
                heard.push((*held, *n, both));
            }
        }
        match CLAUSES[clause] {
            "" => found.push((*held, *n, moved)),
            "acquire m" if !held => found.push((true, *n, moved)),
            "release m" if *held => found.push((false, *n, moved)),
            "when n > 0" if *n > 0 => found.push((*held, *n, moved)),
            "set n = n + 1" if *n < 2 => found.push((*held, n + 1, moved)),
            "set n = n - 1" if *n > 0 => found.push((*held, n - 1, moved)),
            "notify c" if heard.is_empty() => found.push((*held, *n, moved)),
            "send c" | "notify c" => found.extend(heard),
            _ => {}
        }
    }
    found
}

/// The fewest steps to a deadlock with so many copies.
fn distance(moves: &[(usize, usize, usize)], last: usize, copies: usize) -> Option<usize> {
    let (mut open, mut seen) = (
        VecDeque::from([((false, 0, vec![0; copies]), 0)]),
        HashSet::new(),
    );
    while let Some((mut world, steps)) = open.pop_front() {
        world.2.sort_unstable();
        let next = successors(moves, &world);
        if next.is_empty()
            && world
                .2
                .iter()
                .any(|&at| at != last && moves.iter().any(|it| it.0 == at))
        {
            return Some(steps);
        } else if seen.insert(world) {
            open.extend(next.into_iter().map(|next| (next, steps + 1)));
        }
    }
    None
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn deadlocks_and_their_sizes_agree_with_a_naive_search(
        mut moves in prop::collection::vec((0..4_usize, 0..4_usize, 0..CLAUSES.len()), 3..10),
        (last, is_fixed) in (0..4_usize, any::<bool>()),
    ) {
        moves.push((0, 1, 0));
        let lines = String::from_iter(moves.iter().map(|&(from, to, clause)| format!("s{from} -> s{to} {};\n", CLAUSES[clause])));
        let copies = if is_fixed { "3" } else { "*" };
        let text = format!("lock m; int[0..2] n; channel c; machine M[{copies}] {{ states s0, s1, s2, s3; final s{last};\n{lines}}}");
        let machine = CounterMachine::from_global_machines(&text, &Budget::new()).unwrap();
        let outcome = Verifier::new(&machine.with_deadlock(&Budget::new()).unwrap()).check(&Budget::new().state_limit(3_000));
        let mut sizes = if is_fixed { 3..=3 } else { 0..=6 };
        let smallest = sizes.find_map(|copies| Some((copies, distance(&moves, last, copies)?)));
        let schedule = outcome.witness().and_then(|witness| witness.schedule());
        prop_assert_eq!(schedule.map(|it| (it.threads().len(), it.steps().len())).filter(|it| it.0 <= 6), smallest, "{}", text);
        match outcome.verdict() {
            Safety::Unsafe => prop_assert_eq!(outcome.minimality(), Some(Minimality::ThreadsAndSteps)),
            Safety::Unknown(reason) => prop_assert!(!is_fixed && !matches!(reason, placet::logic::Reason::Internal(_)), "{}: {}", reason, text),
            Safety::Safe => {}
        }
    }
}
