#![no_main]

use std::sync::LazyLock;

use placet::backward::{Certificate, CounterMachine};
use placet_fuzz::{accepted, budget};

static MACHINE: LazyLock<CounterMachine> = LazyLock::new(|| {
    let text = "vars a b rules a >= 1 -> a' = a - 1, b' = b + 1; init a = 1, b = 0 target b >= 2";
    CounterMachine::parse(text).unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(certificate) = accepted(Certificate::parse(text, &MACHINE)) {
        accepted(certificate.check(&MACHINE, &budget()));
    }
});
