#![no_main]

use placet::rewrite::{Certificate, Reader};
use placet_fuzz::{accepted, budget};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    accepted(Reader::new().read_bytes(data, &budget()));
    accepted(Reader::new().read_patterns_bytes(data, &budget()));
    let system = include_str!("../../examples/graphs/chain.gts").parse();
    let text = String::from_utf8_lossy(data);
    let certificate = Certificate::parse(&text, &system.unwrap(), &budget());
    accepted(certificate.and_then(|certificate| certificate.check(&budget())));
});
