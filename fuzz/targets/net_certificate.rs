#![no_main]

use std::sync::LazyLock;

use placet::certificate::Certificate;
use placet::check::Checker;
use placet::formats::Reader;
use placet::net::Net;
use placet_fuzz::{accepted, budget};

static NET: LazyLock<Net> = LazyLock::new(|| {
    let text = include_bytes!("../../tests/certificates/data/parts.net");
    Reader::new().read_bytes(text, &budget()).unwrap()
});

// What the checker accepts, no engine may refute.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(certificate) = accepted(Certificate::parse(text, &NET, &budget())) else {
        return;
    };
    accepted(certificate.write(std::io::sink(), &budget()));
    accepted(certificate.write_smt(std::io::sink(), &budget()));
    if accepted(certificate.check(&budget())).is_none() {
        return;
    }
    for (position, claim) in certificate.claims().iter().enumerate() {
        certificate.explanation(position);
        let answers = Checker::new(&NET).check(&[claim.property().clone()], &budget());
        if let Some(verdict) = answers[0].verdict().to_bool() {
            assert_eq!(
                (verdict, answers[0].value()),
                (claim.verdict(), claim.value())
            );
        }
    }
});
