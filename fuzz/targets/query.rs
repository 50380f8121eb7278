#![no_main]

use placet::query::Session;
use placet_fuzz::{GRAPH, accepted, budget};

libfuzzer_sys::fuzz_target!(|text: &str| {
    accepted(Session::new(&*GRAPH).run(text, &budget()));
});
