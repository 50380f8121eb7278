//! Which faults an observation implies.

use std::sync::{Mutex, PoisonError};

use placet::diagnosis;
use placet::report::Report;
use pyo3::prelude::*;

use crate::call::{Limits, Shown, run_on, shown};
use crate::names::each;
use crate::net::Net;

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Diagnoser(diagnosis::Diagnoser);

#[pymethods]
impl Diagnoser {
    #[new]
    fn new(
        net: &Net,
        faults: Vec<String>,
        hidden: Vec<String>,
        limits: &Limits<'_>,
    ) -> PyResult<Self> {
        let net = net.plain()?;
        let called =
            |names| each(names, |name| net.transitions_called(name)).map(|all| all.concat());
        run_on(net, limits, |_| {
            diagnosis::Diagnoser::hiding(net, &called(&faults)?, &called(&hidden)?)
        })
        .map(Self)
    }

    fn diagnose(&self, sequences: Vec<Vec<String>>, limits: &Limits<'_>) -> PyResult<Shown> {
        let net = self.0.net();
        run_on(net, limits, |call| {
            Ok(shown(&Report::diagnosis(
                net,
                &self.0.diagnose_sensors(&sequences, call)?,
            )))
        })
    }

    fn diagnosability(&self, limits: &Limits<'_>) -> PyResult<Shown> {
        let net = self.0.net();
        run_on(net, limits, |call| {
            Ok(shown(&Report::diagnosability(
                net,
                &self.0.diagnosability(call)?,
            )))
        })
    }

    fn monitor(&self) -> Monitor {
        Monitor {
            net: self.0.net().clone(),
            monitor: self.0.monitor().into(),
        }
    }
}

#[pyclass(module = "placet._native")]
pub(crate) struct Monitor {
    net: placet::net::Net,
    /// It is never locked, and is there since Python wants `Sync`.
    monitor: Mutex<diagnosis::Monitor>,
}

#[pymethods]
impl Monitor {
    fn observe(&mut self, sensor: usize, label: &str) {
        let monitor = self
            .monitor
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        monitor.observe_at(sensor, label);
    }

    fn diagnosis(&mut self, explain: bool, limits: &Limits<'_>) -> PyResult<Shown> {
        let (net, monitor) = (
            &self.net,
            self.monitor
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner),
        );
        run_on(net, limits, |call| {
            let diagnosis = match explain {
                true => monitor.explain(call)?,
                false => monitor.diagnosis(call)?,
            };
            Ok(shown(&Report::diagnosis(net, &diagnosis)))
        })
    }
}
