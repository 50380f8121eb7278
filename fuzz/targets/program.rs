#![no_main]

use placet::backward::CounterMachine;
use placet_fuzz::{accepted, budget};

libfuzzer_sys::fuzz_target!(|text: &str| {
    accepted(CounterMachine::from_program(text, &budget()));
});
