//! What diagnosis finds. A fault's `position` is the one that it has among the diagnoser's faults.

use std::mem::MaybeUninit;

use crate::TransitionId;
use crate::diagnosis::{Diagnosability, Diagnosis, Finding, Status};
use crate::ffi::base::boundary::{placet_str, required};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::placet_verdict;
use crate::ffi::net::trace::placet_trace;
use crate::ffi::report::{create_report, placet_report};
use crate::logic::{Reason, Verdict};
use crate::net::{Net, Trace};
use crate::report::Report;

/// The fault's status was not shown, for a reason that the result gives.
pub const PLACET_FAULT_UNKNOWN: u32 = 0;
/// Every explanation fires the fault, and there is one.
pub const PLACET_FAULT_CERTAIN: u32 = 1;
/// Some explanations fire the fault, and some do not.
pub const PLACET_FAULT_POSSIBLE: u32 = 2;
/// No explanation fires the fault.
pub const PLACET_FAULT_IMPOSSIBLE: u32 = 3;

/// What is lent about one fault.
struct Lent {
    transition: usize,
    reason: Option<String>,
    /// Without the fault, and with it.
    runs: [Option<placet_trace>; 2],
}

impl Lent {
    fn new(fault: TransitionId, reason: Option<&Reason>, runs: [Option<&Trace>; 2]) -> Self {
        Self {
            transition: fault.index(),
            reason: reason.map(Reason::to_string),
            runs: runs.map(|run| run.map(placet_trace::new)),
        }
    }
}

fn reason_of(verdict: &Verdict) -> Option<&Reason> {
    match verdict {
        Verdict::Unknown(reason) => Some(reason),
        _ => None,
    }
}

/// What an observation says about each fault.
pub struct placet_diagnosis {
    net: Net,
    diagnosis: Diagnosis,
    reason: Option<String>,
    explanation: Option<placet_trace>,
    faults: Vec<Lent>,
}

impl placet_diagnosis {
    pub(super) fn new(net: &Net, diagnosis: Diagnosis) -> Self {
        let lend = |one: &Finding| {
            let reason = match one.status() {
                Status::Unknown(reason) => Some(reason),
                _ => None,
            };
            Lent::new(one.fault(), reason, [one.without_fault(), one.with_fault()])
        };
        let faults = Vec::from_iter(diagnosis.faults().iter().map(lend));
        let reason = reason_of(diagnosis.explained()).map(Reason::to_string);
        Self {
            net: net.clone(),
            reason: reason.or_else(|| faults.iter().find_map(|fault| fault.reason.clone())),
            explanation: diagnosis.explanation().map(placet_trace::new),
            faults,
            diagnosis,
        }
    }
}

/// Whether some run shows exactly the labels that were seen.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_explained(
    diagnosis: Option<&placet_diagnosis>,
) -> placet_verdict {
    diagnosis
        .and_then(|own| own.diagnosis.explained().to_bool())
        .into()
}

/// Lends the reason why that or a status is unknown, which is empty if all are known.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_reason(diagnosis: Option<&placet_diagnosis>) -> placet_str {
    placet_str::or_empty(diagnosis.and_then(|own| own.reason.as_deref()))
}

/// Lends the first label seen that no visible transition has, which is empty if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_unknown_label(
    diagnosis: Option<&placet_diagnosis>,
) -> placet_str {
    placet_str::or_empty(diagnosis.and_then(|own| own.diagnosis.unknown_label()))
}

/// Lends one explanation, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_explanation(
    diagnosis: Option<&placet_diagnosis>,
) -> Option<&placet_trace> {
    diagnosis?.explanation.as_ref()
}

/// The number of faults.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_count(diagnosis: Option<&placet_diagnosis>) -> usize {
    diagnosis.map_or(0, |own| own.faults.len())
}

/// The transition of the fault at `position`, or `SIZE_MAX` if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_fault(
    diagnosis: Option<&placet_diagnosis>,
    position: usize,
) -> usize {
    let fault = diagnosis.and_then(|own| own.faults.get(position));
    fault.map_or(usize::MAX, |fault| fault.transition)
}

/// One of the `PLACET_FAULT_*`, for the fault at `position`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_status(
    diagnosis: Option<&placet_diagnosis>,
    position: usize,
) -> u32 {
    let finding = diagnosis.and_then(|own| own.diagnosis.faults().get(position));
    match finding.map(Finding::status) {
        Some(Status::Certain) => PLACET_FAULT_CERTAIN,
        Some(Status::Possible) => PLACET_FAULT_POSSIBLE,
        Some(Status::Impossible) => PLACET_FAULT_IMPOSSIBLE,
        Some(Status::Unknown(_)) | None => PLACET_FAULT_UNKNOWN,
    }
}

/// Lends an explanation that `fires` the fault at `position`, or one that does not, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_run(
    diagnosis: Option<&placet_diagnosis>,
    position: usize,
    fires: bool,
) -> Option<&placet_trace> {
    diagnosis?.faults.get(position)?.runs[usize::from(fires)].as_ref()
}

/// The statuses with their explanations, as `placet diagnose` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_diagnosis(
    diagnosis: Option<&placet_diagnosis>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        required(diagnosis).map(|own| Report::diagnosis(&own.net, &own.diagnosis))
    })
}

/// Frees the result.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosis_free(diagnosis: Option<Box<placet_diagnosis>>) {
    drop(diagnosis);
}

/// Whether each fault always shows in the end.
pub struct placet_diagnosability {
    net: Net,
    results: Vec<Diagnosability>,
    faults: Vec<Lent>,
}

impl placet_diagnosability {
    pub(super) fn new(net: &Net, results: Vec<Diagnosability>) -> Self {
        let lend = |one: &Diagnosability| {
            Lent::new(
                one.fault(),
                reason_of(one.verdict()),
                [one.without_fault(), one.with_fault()],
            )
        };
        Self {
            net: net.clone(),
            faults: results.iter().map(lend).collect(),
            results,
        }
    }
}

/// The number of faults.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosability_count(result: Option<&placet_diagnosability>) -> usize {
    result.map_or(0, |own| own.faults.len())
}

/// The transition of the fault at `position`, or `SIZE_MAX` if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosability_fault(
    result: Option<&placet_diagnosability>,
    position: usize,
) -> usize {
    let fault = result.and_then(|own| own.faults.get(position));
    fault.map_or(usize::MAX, |fault| fault.transition)
}

/// Whether the fault at `position` is diagnosable.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosability_verdict(
    result: Option<&placet_diagnosability>,
    position: usize,
) -> placet_verdict {
    result
        .and_then(|own| own.results.get(position)?.verdict().to_bool())
        .into()
}

/// Lends the reason why that verdict is unknown, which is empty if it is known.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosability_reason(
    result: Option<&placet_diagnosability>,
    position: usize,
) -> placet_str {
    placet_str::or_empty(result.and_then(|own| own.faults.get(position)?.reason.as_deref()))
}

/// Lends, of the two endless runs that look alike, the one that `fires` the fault at `position` or
/// the other. NULL if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosability_run(
    result: Option<&placet_diagnosability>,
    position: usize,
    fires: bool,
) -> Option<&placet_trace> {
    result?.faults.get(position)?.runs[usize::from(fires)].as_ref()
}

/// The verdicts with their runs, as `placet diagnose --diagnosability` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_diagnosability(
    result: Option<&placet_diagnosability>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        required(result).map(|own| Report::diagnosability(&own.net, &own.results))
    })
}

/// Frees the result.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnosability_free(result: Option<Box<placet_diagnosability>>) {
    drop(result);
}
