//! The measures of a timed net against its constants.

use std::mem::MaybeUninit;

use super::{create_report, placet_report};
use crate::ffi::base::boundary::{create, placet_str, required, slice};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::formats::placet_reader;
use crate::ffi::render::plot::{Subject, placet_plot};
use crate::ffi::timed::precision_of;
use crate::report::{Sweep, Swept};

/// The measures of a timed net for several values of some constants.
pub struct placet_sweep(Swept);

/// Reads the net in `contents` once for each of `values`, such as "timeout=200..1s:50" or
/// "n=2..6; load=0.5,0.9", and computes `measures` such as "throughput:send", "utilisation:send" or
/// "tokens:idle" with one of the `PLACET_PRECISION_*`. A net with rates also has "waiting:PLACE",
/// "probability:PREDICATE", "reach:PREDICATE" and "mean_time:PREDICATE". The limits of states and
/// memory hold for each point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_sweep_run(
    contents: placet_str,
    reader: Option<&placet_reader>,
    values: placet_str,
    measures: *const placet_str,
    count: usize,
    precision: u32,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_sweep>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let mut sweep = values
            .text()?
            .parse::<Sweep>()?
            .precision(precision_of(precision)?);
        // SAFETY: the caller's array has `count` entries.
        for measure in unsafe { slice(measures, count) }? {
            sweep = sweep.measure(measure.text()?.parse()?);
        }
        let (contents, budget) = (contents.bytes()?, placet_budget::or_unlimited(budget));
        let swept = sweep.run(&budget, |definitions| {
            let mut reader = placet_reader::or_default(reader);
            for &(constant, value) in definitions {
                reader = reader.define(constant, value.clone());
            }
            reader.read_bytes(contents, &budget)
        });
        swept.map(placet_sweep)
    })
}

/// The points of a sweep, as `placet timed --sweep` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_sweep(
    sweep: Option<&placet_sweep>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || Ok(required(sweep)?.0.report()))
}

/// A plot with one curve for each measure of a sweep, and an axis for each unit.
#[unsafe(no_mangle)]
pub extern "C" fn placet_plot_of_sweep(
    sweep: Option<&placet_sweep>,
    out: Option<&mut MaybeUninit<Box<placet_plot>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(Subject::Curves(required(sweep)?.0.plot()).into())
    })
}

/// Frees the sweep.
#[unsafe(no_mangle)]
pub extern "C" fn placet_sweep_free(sweep: Option<Box<placet_sweep>>) {
    drop(sweep);
}
