#![no_main]

use placet::backward::CounterMachine;
use placet_fuzz::accepted;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(machine) = accepted(CounterMachine::parse(text)) {
        CounterMachine::parse(&machine.to_string()).unwrap();
    }
});
