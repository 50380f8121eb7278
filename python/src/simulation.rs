//! Random runs, with their statistics and plots.

use std::path::PathBuf;

use placet::formats::write_file;
use placet::logic::Formula;
use placet::render::{Animation, Plot};
use placet::report::Report;
use placet::timed::{self, EventKind, TraceFormat};
use placet::{Fraction, Result};
use pyo3::prelude::*;

use crate::call::{Limits, Shown, exception, raise, run, run_on, shown};
use crate::names::{self, each, time};
use crate::net::Net;
use crate::pictures::direction;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Runs {
    seed: u64,
    #[pyo3(default)]
    until: Option<String>,
    #[pyo3(default)]
    firings: Option<u64>,
    #[pyo3(default)]
    until_fired: Vec<(String, u64)>,
    #[pyo3(default)]
    stop_when: Option<String>,
    #[pyo3(default)]
    at: Option<String>,
    #[pyo3(default)]
    warm_up: Option<String>,
    #[pyo3(default)]
    replications: Option<u64>,
    #[pyo3(default)]
    precision: Option<f64>,
    #[pyo3(default)]
    probability: Vec<String>,
    #[pyo3(default)]
    distribution: Vec<String>,
}

impl Runs {
    fn simulator(&self, net: &placet::net::Net) -> Result<timed::Simulator> {
        use timed::Simulator as S;
        let mut made = S::new(net).seed(self.seed);
        made = time(self.until.as_deref())?
            .into_iter()
            .fold(made, S::until_time);
        made = time(self.at.as_deref())?.into_iter().fold(made, S::at);
        made = time(self.warm_up.as_deref())?
            .into_iter()
            .fold(made, S::warm_up);
        made = self.firings.into_iter().fold(made, S::until_firings);
        made = self.replications.into_iter().fold(made, S::replications);
        made = self.precision.into_iter().fold(made, S::precision);
        for (name, count) in &self.until_fired {
            made = made.until_fired(names::transition(net, name)?, *count);
        }
        if let Some(text) = &self.stop_when {
            made = made.until(Formula::parse(text, net)?);
        }
        for text in &self.probability {
            made = made.probability(Formula::parse(text, net)?);
        }
        for name in &self.distribution {
            made = made.distribution(names::place(net, name)?);
        }
        Ok(made)
    }
}

/// The time, the kind and the transition.
type Event<'a> = (f64, &'static str, &'a str);

fn event(net: &placet::net::Net, event: timed::Event) -> Event<'_> {
    let kind = match event.kind {
        EventKind::Start => "start",
        EventKind::End => "end",
        _ => "fire",
    };
    (event.time, kind, net.transition_name(event.transition))
}

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Simulator {
    net: placet::net::Net,
    simulator: timed::Simulator,
}

#[pymethods]
impl Simulator {
    #[new]
    fn new(net: &Net, runs: Runs) -> PyResult<Self> {
        let net = net.plain()?.clone();
        let simulator = runs.simulator(&net).map_err(raise)?;
        Ok(Self { net, simulator })
    }

    fn run(&self, confidence: f64, limits: &Limits<'_>) -> PyResult<Shown> {
        run_on(&self.net, limits, |call| {
            let statistics = self.simulator.clone().confidence(confidence).run(call)?;
            Ok(shown(&Report::statistics(
                &self.net,
                &statistics,
                confidence,
            )))
        })
    }

    /// A trace cannot say that a limit cut it short, so that is an error.
    fn write_trace(&self, path: PathBuf, as_json: bool, limits: &Limits<'_>) -> PyResult<()> {
        let format = if as_json {
            TraceFormat::JsonLines
        } else {
            TraceFormat::Csv
        };
        run_on(&self.net, limits, |call| {
            write_file(&path, |out| {
                let stop = self.simulator.run_traced(out, format, call)?.stop();
                stop.map_or(Ok(()), |stop| Err(stop.into()))
            })
        })
    }

    /// Nor can a recording, so under a limit the run is made again, to see whether it ends.
    fn record(&self, limits: &Limits<'_>) -> PyResult<Recording> {
        let is_limited = !limits.is_empty();
        run_on(&self.net, limits, |call| {
            let recording = Recording(self.simulator.record(call)?);
            match is_limited
                .then(|| self.simulator.run(call))
                .transpose()?
                .and_then(|again| again.stop())
            {
                Some(stop) => Err(stop.into()),
                None => Ok(recording),
            }
        })
    }

    fn start(&self) -> PyResult<Simulation> {
        Ok(Simulation {
            net: self.net.clone(),
            simulation: self.simulator.start().map_err(raise)?,
        })
    }
}

#[pyclass(module = "placet._native")]
pub(crate) struct Simulation {
    net: placet::net::Net,
    simulation: timed::Simulation,
}

#[pymethods]
impl Simulation {
    fn step(&mut self) -> PyResult<Option<(f64, &'static str, String)>> {
        let next = self
            .simulation
            .step()
            .map_err(|error| exception(&error, Some(&self.net)))?;
        let next = next.map(|next| event(&self.net, next));
        Ok(next.map(|(time, kind, name)| (time, kind, name.to_owned())))
    }

    fn time(&self) -> String {
        self.simulation.time().to_string()
    }

    fn marking<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyDict>> {
        let tokens = self.simulation.marking().iter().copied();
        names::marking_dict(py, &self.net, self.net.places().zip(tokens))
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyDict>> {
        names::values_dict(py, &self.net, self.simulation.values())
    }
}

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Recording(timed::Recording);

#[pymethods]
impl Recording {
    #[staticmethod]
    fn read_file(path: PathBuf, net: &Net, limits: &Limits<'_>) -> PyResult<Self> {
        let net = net.plain()?;
        run_on(net, limits, |call| {
            timed::Recording::read_file(&path, net, call)
        })
        .map(Self)
    }

    fn event(&self, index: usize) -> Option<Event<'_>> {
        (self.0.events().get(index)).map(|&one| event(self.0.net(), one))
    }

    fn size(&self) -> usize {
        self.0.events().len()
    }

    fn end(&self) -> f64 {
        self.0.end()
    }

    fn statistics(&self, warm_up: &str, limits: &Limits<'_>) -> PyResult<Shown> {
        run(limits, |call| {
            let statistics = self.0.statistics(Fraction::parse_time(warm_up)?, call)?;
            Ok(shown(&Report::statistics(self.0.net(), &statistics, 0.95)))
        })
    }

    fn plot(
        &self,
        timeline: bool,
        lanes: Option<Vec<String>>,
        window: Option<(String, String)>,
        title: Option<&str>,
        limits: &Limits<'_>,
    ) -> PyResult<String> {
        let net = self.0.net();
        run(limits, |call| {
            let mut plot = match (timeline, &lanes) {
                (true, None) => Plot::timeline(&self.0),
                (false, None) => Plot::tokens(&self.0),
                (true, Some(lanes)) => Plot::timeline(&self.0)
                    .transitions(&each(lanes, |name| names::transition(net, name))?),
                (false, Some(lanes)) => {
                    Plot::tokens(&self.0).places(&each(lanes, |name| names::place(net, name))?)
                }
            };
            if let Some((from, to)) = &window {
                plot = plot.window(
                    Fraction::parse_time(from)?.to_f64(),
                    Fraction::parse_time(to)?.to_f64(),
                );
            }
            title.into_iter().fold(plot, Plot::title).svg(call)
        })
    }

    fn animate(
        &self,
        events: usize,
        pace: f64,
        way: Option<&str>,
        limits: &Limits<'_>,
    ) -> PyResult<String> {
        run(limits, |call| {
            let (animation, way) = (Animation::new(&self.0), way.map(direction).transpose()?);
            let animation = way.into_iter().fold(animation, Animation::direction);
            animation.events(events).pace(pace).svg(call)
        })
    }
}
