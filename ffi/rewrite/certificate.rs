//! Certificates that patterns are absent.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{create, guard, placet_str, placet_text, required};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::rewrite::hypergraph::placet_patterns;
use crate::ffi::rewrite::system::placet_system;
use crate::rewrite::Certificate;

/// Claims that patterns are absent from a system, with their proofs.
pub struct placet_system_certificate(pub(crate) Certificate);

/// Reads the text of a certificate for `system`. Reading does not check it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_certificate_parse(
    text: placet_str,
    system: Option<&placet_system>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_system_certificate>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Certificate::parse(text.text()?, &required(system)?.0, budget)
            .map(placet_system_certificate)
    })
}

/// The text of the certificate's file.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_certificate_text(
    certificate: Option<&placet_system_certificate>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_text(required(certificate)?.0.to_string()))
    })
}

/// Succeeds if every claim is proved. If one is not, or there is none, the status is
/// `PLACET_ERROR_INVALID` and the message says what fails.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_certificate_check(
    certificate: Option<&placet_system_certificate>,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(certificate)?
            .0
            .check(&placet_budget::or_unlimited(budget))
    })
}

/// The patterns that are claimed absent from the initial graph at this position.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_certificate_claims(
    certificate: Option<&placet_system_certificate>,
    initial: usize,
    out: Option<&mut MaybeUninit<Box<placet_patterns>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let claims = required(certificate)?
            .0
            .claims()
            .filter(|claim| claim.0 == initial);
        Ok(placet_patterns(
            claims.map(|claim| claim.1.clone()).collect(),
        ))
    })
}

/// Frees the certificate.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_certificate_free(
    certificate: Option<Box<placet_system_certificate>>,
) {
    drop(certificate);
}
