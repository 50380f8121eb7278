//! Soundness, and the replay of logs.

use placet::check::{Replayer, Soundness};
use placet::report::Report;
use pyo3::prelude::*;

use crate::call::{Limits, Shown, run_on, shown};
use crate::checking::reason;
use crate::names::{self, Steps};
use crate::net::Net;

/// The verdict, why it is unknown, the labels that were matched, and a run that shows those.
type Replayed = (Option<bool>, Option<String>, usize, Steps);

#[pyfunction]
pub(crate) fn soundness(net: &Net, limits: &Limits<'_>) -> PyResult<Shown> {
    let net = net.plain()?;
    run_on(net, limits, |call| {
        Ok(shown(&Report::soundness(
            net,
            &Soundness::new(net).check(call)?,
        )))
    })
}

#[pyfunction]
pub(crate) fn replay(
    net: &Net,
    traces: Vec<Vec<String>>,
    to_final_marking: bool,
    limits: &Limits<'_>,
) -> PyResult<Vec<Replayed>> {
    let net = net.plain()?;
    run_on(net, limits, |call| {
        let replayer = Replayer::new(net).to_final_marking(to_final_marking);
        call.map("variants", &traces, |labels| {
            let replay = replayer.replay(labels, call)?;
            let (verdict, steps) = (replay.verdict(), names::steps(net, replay.trace()));
            Ok((verdict.to_bool(), reason(verdict), replay.matched(), steps))
        })
    })
}
