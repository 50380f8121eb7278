#![no_main]

use std::sync::LazyLock;

use placet::formats::Reader;
use placet::net::Net;
use placet::timed::Recording;
use placet_fuzz::{accepted, budget};

static PROTOCOL: LazyLock<Net> = LazyLock::new(|| {
    let text = include_bytes!("../../examples/nets/protocol.pn");
    Reader::new().read_bytes(text, &budget()).unwrap()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    accepted(Recording::read_bytes(data, &PROTOCOL, &budget()));
});
