//! Counter machines, their engines and evidence, and thread programs.

#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "cli")]
mod command;
mod deadlocks;
mod engines;
mod integers;
mod large;
#[cfg(feature = "self-test")]
mod minimal;
mod nets;
mod random_programs;
mod spec;
mod threads;

use placet::backward::{CounterMachine, SafetyReport, Verifier};
use placet::run::Budget;

fn decide(machine: &CounterMachine) -> SafetyReport {
    Verifier::new(machine).check(&Budget::new())
}
