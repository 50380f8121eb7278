#![no_main]

use placet::formats::PropertyReader;
use placet_fuzz::{NET, accepted, budget};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    accepted(PropertyReader::new(&NET).read_bytes(data, &budget()));
});
