//! Soundness, and the replay of logs.

use placet::check::{self, Replayer, SoundnessReport};
use placet::report::Report;
use pyo3::prelude::*;

use crate::call::{Limits, Shown, run_on, shown};
use crate::checking::reason;
use crate::names::{self, Steps};
use crate::net::Net;

/// The verdict, why it is unknown, the labels that were matched, and a run that shows those.
type Replayed = (Option<bool>, Option<String>, usize, Steps);

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Soundness {
    net: placet::net::Net,
    report: SoundnessReport,
}

#[pymethods]
impl Soundness {
    #[new]
    fn new(net: &Net, limits: &Limits<'_>) -> PyResult<Self> {
        let net = net.plain()?.clone();
        let report = run_on(&net, limits, |call| check::Soundness::new(&net).check(call))?;
        Ok(Self { net, report })
    }

    fn verdict(&self) -> Option<bool> {
        self.report.verdict().to_bool()
    }

    fn shown(&self) -> Shown {
        shown(&Report::soundness(&self.net, &self.report))
    }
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
