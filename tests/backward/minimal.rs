//! Counterexamples with the fewest threads, and then the fewest steps.

use std::collections::HashSet;

use placet::backward::{CounterMachine, Minimality, Verifier, Witness};
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::seeded;
use crate::decide;

fn size(witness: &Witness) -> (u64, usize) {
    (witness.initial().iter().sum(), witness.rules().len())
}

#[test]
fn a_cache_protocol_fails_with_two_caches_in_three_steps() {
    let text = "channel read, write;
        machine Cache[*] {
          states invalid, shared, modified;
          invalid -> shared broadcast read;
          modified -> shared receive read;
          shared -> modified;
          invalid -> modified broadcast write;
          shared -> invalid receive write;
          modified -> invalid receive write;
        }
        never Cache.modified, Cache.shared;";
    let machine = CounterMachine::from_global_machines(text, &Budget::new()).unwrap();
    for stage in [
        CounterMachine::parse(&machine.to_string()).unwrap(),
        machine,
    ] {
        let outcome = decide(&stage);
        assert_eq!(size(outcome.witness().unwrap()), (2, 3));
        assert_eq!(outcome.minimality(), Some(Minimality::ThreadsAndSteps));
    }
}

#[test]
fn fewer_threads_come_before_fewer_steps() {
    let text = "int[0..9] n; thread Main { if (*) { start Helper; assume(n == 9); } else while (n < 9) n++; done: skip; }
                thread Helper[0] { n = 9; } never done;";
    let outcome = decide(&CounterMachine::from_program(text, &Budget::new()).unwrap());
    let schedule = outcome.witness().unwrap().schedule().unwrap();
    assert_eq!((schedule.threads().len(), schedule.steps().len()), (1, 20));
}

#[test]
fn endless_runs_with_fewer_tokens_do_not_hide_the_minimum() {
    let text =
        "vars idle noise done rules -> noise' = noise + 1; idle >= 3, noise >= 2 -> done' = 1;
                init noise = 0, done = 0 target done >= 1";
    let outcome = decide(&CounterMachine::parse(text).unwrap());
    assert_eq!(size(outcome.witness().unwrap()), (3, 3));
    assert_eq!(outcome.minimality(), Some(Minimality::ThreadsAndSteps));
}

#[test]
fn what_was_not_proved_is_not_claimed() {
    let machine =
        CounterMachine::read_file("examples/threads/semaphore-broken.cbp", &Budget::new()).unwrap();
    let outcome = Verifier::new(&machine)
        .shrink_effort(0)
        .check(&Budget::new());
    assert_eq!(outcome.minimality(), Some(Minimality::Unproved));
    let report = placet::report::Report::safety(&machine, &outcome);
    assert!(
        report.to_string().ends_with("was cut short")
            && report.json().contains(r#""fewest_threads":false"#)
    );
}

/// The fewest steps, up to `most`, from an initial state with so many tokens.
fn distance(machine: &CounterMachine, tokens: u64, most: usize) -> Option<usize> {
    let mut level: HashSet<Vec<u64>> = (0..=tokens).map(|a| vec![a, tokens - a, 0, 0]).collect();
    for steps in 0..=most {
        if level
            .iter()
            .any(|state| machine.targets()[0].contains(state))
        {
            return Some(steps);
        }
        let fire = |(mut state, rule): (Vec<u64>, usize)| {
            machine.fire(rule, &mut state).ok().map(|()| state)
        };
        let pairs = level
            .iter()
            .flat_map(|state| (0..machine.rules().len()).map(|rule| (state.clone(), rule)));
        level = pairs.filter_map(fire).collect();
    }
    None
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn claims_of_minimality_agree_with_a_naive_search(
        rules in prop::collection::vec((0..4_usize, 1..4_usize, 0..4_usize, 0..5_usize), 2..6),
        effort in prop::sample::select(&[300, 1 << 16][..]),
    ) {
        let rule = |&(from, offset, other, kind): &(usize, usize, usize, usize)| {
            let (x, y, z) = (format!("v{from}"), format!("v{}", (from + offset) % 4), format!("v{other}"));
            match kind {
                0 => format!("{x} >= 1 -> {y}' = {y} + 1;"),
                1 => format!("{z} >= 2 -> {y}' = {y} + {x}, {x}' = 0;"),
                2 => format!("{z} = 0 -> {x}' = {x} - 1, {y}' = {y} + 1;"),
                _ => format!("{z} >= 1 -> {x}' = {x} - 1, {y}' = {y} + 1;"),
            }
        };
        let text = format!("vars v0 v1 v2 v3 rules {} init v2 = 0, v3 = 0 target v2 >= 1, v3 >= 2", String::from_iter(rules.iter().map(rule)));
        let machine = CounterMachine::parse(&text).unwrap();
        let outcome = Verifier::new(&machine).shrink_effort(effort).check(&Budget::new().state_limit(2_000));
        let Some((tokens, steps)) = outcome.witness().map(size) else { return Ok(()) };
        if outcome.minimality() != Some(Minimality::Unproved) {
            prop_assert!((0..tokens).all(|fewer| distance(&machine, fewer, 8).is_none()), "{}", text);
        }
        if outcome.minimality() == Some(Minimality::ThreadsAndSteps) {
            prop_assert_eq!(distance(&machine, tokens, steps), Some(steps), "{}", text);
        }
    }
}
