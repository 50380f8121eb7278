//! Running a long call: its budget, the GIL, Ctrl-C, progress, panics and errors.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use placet::net::Net;
use placet::report::Report;
use placet::run::{Budget, Stop};
use placet::{Error, ErrorKind};
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The keyword arguments that make a budget.
pub(crate) type Limits<'py> = Bound<'py, PyDict>;

/// A report's JSON, text and notes.
pub(crate) type Shown = (String, String, Vec<String>);

pub(crate) fn shown(report: &Report) -> Shown {
    (report.json(), report.to_string(), report.notes().to_vec())
}

/// Stops the calls that were given it as `cancel=`, from any thread.
#[pyclass(frozen, module = "placet")]
pub(crate) struct CancelToken(placet::run::CancelToken);

#[pymethods]
impl CancelToken {
    #[new]
    fn new() -> Self {
        Self(placet::run::CancelToken::new())
    }

    /// Asks every call that watches the token to stop, now and later.
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether `cancel` was called.
    #[getter]
    fn cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

/// How far a running call has come.
#[pyclass(frozen, get_all, module = "placet")]
pub(crate) struct Progress {
    /// What `done` counts, such as `states`.
    unit: &'static str,
    /// How many of them there are so far.
    done: u64,
    /// The bytes in the call's tables.
    memory: u64,
    /// The seconds since the call began.
    elapsed: f64,
}

#[pymethods]
impl Progress {
    fn __repr__(&self) -> String {
        format!(
            "<Progress: {} {}, {} bytes, {:.1} s>",
            self.done, self.unit, self.memory, self.elapsed
        )
    }
}

/// Lets Python run its signal handlers and the caller's callback. An exception ends the call.
struct Watch {
    start: Instant,
    callback: Option<Py<PyAny>>,
    token: placet::run::CancelToken,
    raised: Mutex<Option<PyErr>>,
}

impl Watch {
    fn report(&self, unit: &'static str, done: u64, memory: u64) {
        if self.token.is_cancelled() {
            return;
        }
        let elapsed = self.start.elapsed().as_secs_f64();
        let progress = Progress {
            unit,
            done,
            memory,
            elapsed,
        };
        let outcome = Python::try_attach(|py| {
            py.check_signals()?;
            match &self.callback {
                Some(callback) => callback.call1(py, (progress,)).map(drop),
                None => Ok(()),
            }
        });
        if let Some(Err(exception)) = outcome {
            *self.raised.lock().unwrap_or_else(PoisonError::into_inner) = Some(exception);
            self.token.cancel();
        }
    }
}

/// The budget of one call from Python. Its time limit covers all steps of that call.
pub(crate) struct Call {
    budget: Budget,
    watch: Arc<Watch>,
}

impl Deref for Call {
    type Target = Budget;

    fn deref(&self) -> &Budget {
        &self.budget
    }
}

impl Call {
    fn new(limits: &Limits<'_>) -> PyResult<Self> {
        let (start, mut budget, mut callback) = (Instant::now(), Budget::new(), None);
        for (key, value) in limits {
            let key: &str = key.extract()?;
            match key {
                "time_limit" | "memory_limit" | "state_limit" | "cancel" | "progress"
                    if value.is_none() => {}
                "time_limit" => {
                    let deadline = start.checked_add(seconds(&value)?);
                    budget = deadline.into_iter().fold(budget, Budget::deadline);
                }
                "memory_limit" => budget = budget.memory_limit(natural(key, &value)?),
                "state_limit" => budget = budget.state_limit(natural(key, &value)?),
                "cancel" => budget = budget.cancel_token(&value.cast::<CancelToken>()?.get().0),
                "progress" if value.is_callable() => callback = Some(value.unbind()),
                "progress" => return Err(PyTypeError::new_err("progress must be callable")),
                _ => {
                    let message = format!("unexpected keyword argument '{key}'");
                    return Err(PyTypeError::new_err(message));
                }
            }
        }
        let watch = Arc::new(Watch {
            start,
            callback,
            token: placet::run::CancelToken::new(),
            raised: Mutex::default(),
        });
        // A checker may keep the budget, which must not keep the callback alive.
        let watching = Arc::downgrade(&watch);
        let budget = budget.cancel_token(&watch.token).on_progress(move |now| {
            if let Some(watch) = watching.upgrade() {
                watch.report(now.unit, now.done, now.memory);
            }
        });
        Ok(Self { budget, watch })
    }

    /// Applies `step` to each item. Steps that are too short to report progress do so together.
    pub(crate) fn map<I, T>(
        &self,
        unit: &'static str,
        items: impl IntoIterator<Item = I>,
        mut step: impl FnMut(I) -> placet::Result<T>,
    ) -> placet::Result<Vec<T>> {
        let (mut results, mut reported) = (Vec::new(), Instant::now());
        for item in items {
            if reported.elapsed() >= Duration::from_millis(100) {
                self.watch.report(unit, results.len() as u64, 0);
                reported = Instant::now();
            }
            if self.watch.token.is_cancelled() {
                return Err(Stop::Cancelled.into());
            }
            results.push(step(item)?);
        }
        Ok(results)
    }
}

#[pyfunction]
pub(crate) fn validate_budget(limits: &Limits<'_>) -> PyResult<()> {
    Call::new(limits).map(drop)
}

fn seconds(value: &Bound<'_, PyAny>) -> PyResult<Duration> {
    let seconds: f64 = value.extract().or_else(|error: PyErr| {
        let total = value.call_method0("total_seconds").map_err(|_| error)?;
        total.extract()
    })?;
    if seconds >= 0.0 {
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    } else {
        Err(PyValueError::new_err("time_limit must be 0 or more"))
    }
}

pub(crate) fn natural(name: &str, value: &Bound<'_, PyAny>) -> PyResult<u64> {
    value.extract().map_err(|error: PyErr| {
        if error.is_instance_of::<PyOverflowError>(value.py()) {
            PyValueError::new_err(format!("{name} must be from 0 to 2**64 - 1"))
        } else {
            PyTypeError::new_err(format!("{name} must be an integer"))
        }
    })
}

/// Does `work` without the GIL.
pub(crate) fn run<T: Send>(
    limits: &Limits<'_>,
    work: impl FnOnce(&Call) -> placet::Result<T> + Send,
) -> PyResult<T> {
    attempt(limits, work)?.map_err(raise)
}

/// [`run`], where an error may name a place or a trace of `net`.
pub(crate) fn run_on<T: Send>(
    net: &Net,
    limits: &Limits<'_>,
    work: impl FnOnce(&Call) -> placet::Result<T> + Send,
) -> PyResult<T> {
    attempt(limits, work)?.map_err(|error| exception(&error, Some(net)))
}

fn attempt<T: Send>(
    limits: &Limits<'_>,
    work: impl FnOnce(&Call) -> placet::Result<T> + Send,
) -> PyResult<placet::Result<T>> {
    let call = Call::new(limits)?;
    let outcome = (limits.py()).detach(|| catch_unwind(AssertUnwindSafe(|| work(&call))));
    let mut raised = (call.watch.raised.lock()).unwrap_or_else(PoisonError::into_inner);
    if let Some(exception) = raised.take() {
        return Err(exception);
    }
    Ok(outcome.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied());
        let message = format!("a fault in placet: {}", text.unwrap_or("a panic"));
        Err(Error::new(ErrorKind::Internal, message))
    }))
}

pub(crate) fn raise(error: Error) -> PyErr {
    exception(&error, None)
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

pub(crate) fn stop_name(stop: Stop) -> &'static str {
    match stop {
        Stop::Time => "time_limit",
        Stop::Memory => "memory_limit",
        Stop::States => "state_limit",
        _ => "cancel",
    }
}

pub(crate) fn exception(error: &Error, net: Option<&Net>) -> PyErr {
    let kind = match error.kind() {
        ErrorKind::Io => "io",
        ErrorKind::Syntax => "syntax",
        ErrorKind::Invalid => "invalid",
        ErrorKind::Unsupported => "unsupported",
        ErrorKind::TooLarge => "too large",
        ErrorKind::Overflow => "overflow",
        ErrorKind::NotEnabled => "not enabled",
        ErrorKind::Stopped(stop) => stop_name(stop),
        _ => "internal",
    };
    // The ids of an error about a folded net are those of an unfolding that is gone.
    let net = net.filter(|net| net.coloured().is_none());
    let place = net.zip(error.place());
    let place = place.filter(|(net, place)| place.index() < net.place_count());
    let place = place.map(|(net, place)| net.place_name(place));
    let trace = net.zip(error.trace()).and_then(|(net, steps)| {
        let name = |&step: &placet::TransitionId| {
            (step.index() < net.transition_count()).then(|| net.transition_name(step))
        };
        steps.iter().map(name).collect::<Option<Vec<_>>>()
    });
    let at = (error.location()).map(|at| (at.line(), at.column(), at.excerpt()));
    let details = (kind, error.message(), error.file(), at, place, trace);
    Python::attach(|py| {
        let made = (py.import("placet._errors"))
            .and_then(|errors| errors.call_method1("exception", details));
        made.map_or_else(|failure| failure, PyErr::from_value)
    })
}
