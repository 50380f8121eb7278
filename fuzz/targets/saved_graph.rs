#![no_main]

use placet::explore::Graph;
use placet_fuzz::{accepted, budget};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    accepted(Graph::read_from(data, &budget()));
});
