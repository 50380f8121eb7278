#![no_main]

use placet::rewrite::Reader;
use placet_fuzz::{accepted, budget};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    accepted(Reader::new().read_bytes(data, &budget()));
    accepted(Reader::new().read_patterns_bytes(data, &budget()));
});
