#![no_main]

use placet::logic::Formula;
use placet_fuzz::{NET, accepted};

libfuzzer_sys::fuzz_target!(|text: &str| {
    accepted(Formula::parse(text, &NET));
});
