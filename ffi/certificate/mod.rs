//! Certificates of nets: gathering, reading, writing and checking them.

use std::mem::MaybeUninit;

use crate::certificate::{Certificate, Certified, Claim};
use crate::ffi::base::boundary::{create, guard, placet_str, placet_text, required, within};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::base::output::{Sink, placet_output_callbacks};
use crate::ffi::logic::answer::{placet_answers, placet_properties, placet_verdict};
use crate::ffi::net::placet_net;
use crate::ffi::portfolio::placet_checker;
use crate::ffi::report::{create_report, placet_report};
use crate::formats::write_file;
use crate::logic::Property;
use crate::report::Report;

/// An answer for each of some properties, and a certificate for those whose evidence was accepted.
pub struct placet_certified {
    properties: Vec<Property>,
    certified: Certified,
}

/// Claims about one net, with the runs and the inductive invariants that prove them.
pub struct placet_certificate(Certificate);

fn text_or_empty(text: Option<impl ToString>) -> placet_text {
    placet_text(text.map(|text| text.to_string()).unwrap_or_default())
}

fn claim(certificate: Option<&placet_certificate>, index: usize) -> crate::Result<&Claim> {
    let claims = required(certificate)?.0.claims();
    Ok(&claims[within(index, claims.len(), "claim")?])
}

/// Answers each property, gathers evidence for each verdict, and checks it. A verdict for which
/// that fails stands, but is not certified. A coloured net is unfolded first.
#[unsafe(no_mangle)]
pub extern "C" fn placet_checker_certify(
    checker: Option<&placet_checker>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_certified>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (checker, properties) = (&required(checker)?.0, required(properties)?.0.clone());
        Ok(placet_certified {
            certified: checker.certify(&properties, &placet_budget::or_unlimited(budget))?,
            properties,
        })
    })
}

/// The answers. Their witnesses are runs of `placet_certificate_net`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certified_answers(
    certified: Option<&placet_certified>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_answers::new(
            required(certified)?.certified.answers().to_vec(),
        ))
    })
}

/// The certificate, with a claim for each property that is certified, in their order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certified_certificate(
    certified: Option<&placet_certified>,
    out: Option<&mut MaybeUninit<Box<placet_certificate>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_certificate(
            required(certified)?.certified.certificate().clone(),
        ))
    })
}

/// Whether the certificate proves the verdict on the property at this position.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certified_is_certified(
    certified: Option<&placet_certified>,
    index: usize,
) -> bool {
    certified.is_some_and(|own| own.certified.is_certified(index))
}

/// Why the property at this position is not certified. The text is empty if it is.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certified_reason(
    certified: Option<&placet_certified>,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(certified)?;
        let index = within(index, own.properties.len(), "property")?;
        Ok(text_or_empty(own.certified.reason(index)))
    })
}

/// Why the verdict on the property at this position holds. The text is empty unless that rests on
/// a few short invariants.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certified_explanation(
    certified: Option<&placet_certified>,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(certified)?;
        let index = within(index, own.properties.len(), "property")?;
        Ok(text_or_empty(own.certified.explanation(index)))
    })
}

/// The answers with what is certified, as `placet check --certificate` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_certified(
    certified: Option<&placet_certified>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        required(certified).map(|own| Report::certified(&own.properties, &own.certified))
    })
}

/// Frees the result.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certified_free(certified: Option<Box<placet_certified>>) {
    drop(certified);
}

/// Reads a text as a certificate for `net`. Reading does not check it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_parse(
    text: placet_str,
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_certificate>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let budget = placet_budget::or_unlimited(budget);
        Certificate::parse(text.text()?, &required(net)?.0, &budget).map(placet_certificate)
    })
}

/// Reads a file, which may be gzipped, as a certificate for `net`. Reading does not check it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_read_file(
    path: placet_str,
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_certificate>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let budget = placet_budget::or_unlimited(budget);
        Certificate::read_file(path.text()?, &required(net)?.0, &budget).map(placet_certificate)
    })
}

/// Succeeds if the certificate proves all of its claims. If it does not, the status is
/// `PLACET_ERROR_INVALID`, and the message names the obligation that fails.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_check(
    certificate: Option<&placet_certificate>,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(certificate)?
            .0
            .check(&placet_budget::or_unlimited(budget))
    })
}

/// Checks the certificate, and gives the outcome as `placet certify` prints it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_certificate(
    certificate: Option<&placet_certificate>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        let (certificate, budget) = (
            &required(certificate)?.0,
            placet_budget::or_unlimited(budget),
        );
        Ok(Report::claims(certificate, &certificate.check(&budget)))
    })
}

/// The net that the claims are about. That is the unfolding of a coloured one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_net(
    certificate: Option<&placet_certificate>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(certificate)?.0.net().clone()))
    })
}

/// The property of each claim, in order. Its name is only a label, and no part of what is proved.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_properties(
    certificate: Option<&placet_certificate>,
    out: Option<&mut MaybeUninit<Box<placet_properties>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let claims = required(certificate)?.0.claims().iter();
        Ok(placet_properties(
            claims.map(|claim| claim.property().clone()).collect(),
        ))
    })
}

/// The verdict of the claim at this position, or unknown if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_verdict(
    certificate: Option<&placet_certificate>,
    index: usize,
) -> placet_verdict {
    claim(certificate, index).ok().map(Claim::verdict).into()
}

/// The bound that the claim at this position states, in decimal. The text is empty if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_value(
    certificate: Option<&placet_certificate>,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(text_or_empty(claim(certificate, index)?.value()))
    })
}

/// Writes the certificate as text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_certificate_write(
    certificate: Option<&placet_certificate>,
    output: *const placet_output_callbacks,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid.
        let sink = unsafe { Sink::new(output) }?;
        sink.fill(|to| {
            required(certificate)?
                .0
                .write(to, &placet_budget::or_unlimited(budget))
        })
    })
}

/// Writes the certificate to a file. If that fails, an old file stays whole.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_write_file(
    certificate: Option<&placet_certificate>,
    path: placet_str,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let (certificate, budget) = (
            &required(certificate)?.0,
            placet_budget::or_unlimited(budget),
        );
        write_file(path.text()?, |to| certificate.write(to, &budget))
    })
}

/// Writes the obligations as an SMT-LIB script. The claims hold if a solver answers `unsat` to
/// each of its checks. A net with guards or priorities is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_certificate_write_smt(
    certificate: Option<&placet_certificate>,
    output: *const placet_output_callbacks,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid.
        let sink = unsafe { Sink::new(output) }?;
        sink.fill(|to| {
            required(certificate)?
                .0
                .write_smt(to, &placet_budget::or_unlimited(budget))
        })
    })
}

/// Frees the certificate.
#[unsafe(no_mangle)]
pub extern "C" fn placet_certificate_free(certificate: Option<Box<placet_certificate>>) {
    drop(certificate);
}
