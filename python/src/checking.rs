//! Counting, deciding properties, and certificates.

use placet::certificate::Certificate;
use placet::check::{self, Engine};
use placet::explore::{Outcome, Summary};
use placet::formats::PropertyReader;
use placet::logic::{Answer, Automaton, Ltl, Property, Verdict};
use placet::net::ColourUnfolder;
use placet::report::Report;
use placet::run::Budget;
use placet::{ErrorKind, Result};
use pyo3::prelude::*;

use crate::call::{Limits, Shown, invalid, raise, run, run_on, shown};
use crate::names::{self, Witness, choice, each, written};
use crate::net::Net;

const UNBOUNDED: &str = "the net is unbounded";

/// A property's kind, name and operands.
pub(crate) type Question = (String, String, Vec<String>);

/// A property's name, with the verdict, witness, reason, value and technique.
pub(crate) type Answered = (
    String,
    Option<bool>,
    Option<Witness>,
    Option<String>,
    Option<String>,
    Option<&'static str>,
);

/// The five figures, why they are incomplete, and the places that grow with a run that shows it.
pub(crate) type Counted = (
    (Figure, Figure, Figure, u64, Figure),
    Option<String>,
    Option<(Vec<String>, Witness)>,
);

/// A count of any size, which becomes an `int`.
pub(crate) struct Figure(placet::Count);

impl<'py> IntoPyObject<'py> for Figure {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self.0.to_u64() {
            Some(small) => Ok(small.into_pyobject(py)?.into_any()),
            None => (py.import("placet._values")?).call_method1("integer", (self.0.to_string(),)),
        }
    }
}

pub(crate) fn counted(net: &placet::net::Net, summary: Summary) -> Counted {
    let figures = (
        Figure(summary.states),
        Figure(summary.edges),
        Figure(summary.deadlocks),
        summary.max_in_place,
        Figure(summary.max_per_marking),
    );
    match &summary.outcome {
        Outcome::Complete => (figures, None, None),
        Outcome::Stopped(stop) => (figures, Some(stop.to_string()), None),
        // Such a pump is one of the unfolding, which is gone.
        Outcome::Unbounded(_) if net.coloured().is_some() => {
            (figures, Some(UNBOUNDED.to_owned()), None)
        }
        Outcome::Unbounded(pump) => {
            let places = names::place_names(net, pump.places().iter().copied());
            let pump = (places, names::witness(net, pump.trace()));
            (figures, Some(UNBOUNDED.to_owned()), Some(pump))
        }
        _ => (figures, Some("the search ended early".to_owned()), None),
    }
}

/// An answer, whether it is certified, and why.
type Proved = (Answered, bool, Option<String>);

pub(crate) fn properties(
    net: &placet::net::Net,
    questions: &[Question],
    budget: &Budget,
) -> Result<Vec<Property>> {
    let mut properties = Vec::new();
    for (kind, name, operands) in questions {
        let property = match (kind.as_str(), &operands[..]) {
            ("formula", [text]) => Property::parse(text, net)?,
            ("ltl", [text]) => Property::ltl(Ltl::parse(text, net)?),
            ("bound", [_, ..]) => {
                Property::bound(each(operands, |name| net.places_called(name))?.concat())
            }
            ("deadlock", []) => Property::deadlock(),
            ("live", []) => Property::live(),
            ("quasi-live", []) => Property::quasi_live(),
            ("one-safe", []) => Property::one_safe(),
            ("stable-place", []) => Property::stable_place(),
            ("reversible", []) => Property::reversible(),
            ("file", [path]) => {
                properties.extend(PropertyReader::new(net).read_file(path, budget)?);
                continue;
            }
            _ => return Err(invalid(format!("`{name}` is no property"))),
        };
        properties.push(property.named(name));
    }
    Ok(properties)
}

pub(crate) fn reason(verdict: &Verdict) -> Option<String> {
    match verdict {
        Verdict::Unknown(reason) => Some(reason.to_string()),
        _ => None,
    }
}

pub(crate) fn answered(
    net: &placet::net::Net,
    properties: &[Property],
    answers: &[Answer],
) -> Vec<Answered> {
    let describe = |(property, answer): (&Property, &Answer)| {
        (
            property.name().to_owned(),
            answer.verdict().to_bool(),
            answer.witness().map(|trace| names::witness(net, trace)),
            reason(answer.verdict()),
            answer.value().map(ToString::to_string),
            answer.technique(),
        )
    };
    properties.iter().zip(answers).map(describe).collect()
}

struct Options {
    threads: usize,
    engines: Option<Vec<Engine>>,
    witnesses: bool,
}

impl Options {
    fn checker(&self, net: &placet::net::Net) -> check::Checker {
        let checker = check::Checker::new(net)
            .threads(self.threads)
            .witnesses(self.witnesses);
        self.engines
            .iter()
            .cloned()
            .fold(checker, check::Checker::engines)
    }
}

#[pyclass(frozen, module = "placet._native")]
pub(crate) struct Checker {
    net: placet::net::Net,
    options: Options,
    checker: check::Checker,
}

#[pymethods]
impl Checker {
    #[new]
    fn new(
        net: &Net,
        threads: usize,
        engines: Option<Vec<String>>,
        witnesses: bool,
    ) -> PyResult<Self> {
        if threads == 0 || engines.as_ref().is_some_and(Vec::is_empty) {
            return Err(raise(invalid("a checker needs a thread and an engine")));
        }
        let engines = engines.map(|names| {
            let known = Vec::from_iter(Engine::all().map(|engine| (engine.name(), engine)));
            each(&names, |name| choice("engine", name, &known)).map_err(raise)
        });
        let options = Options {
            threads,
            engines: engines.transpose()?,
            witnesses,
        };
        Ok(Self {
            net: net.0.clone(),
            checker: options.checker(&net.0),
            options,
        })
    }

    fn count(&self, keep: bool, limits: &Limits<'_>) -> PyResult<Counted> {
        run_on(&self.net, limits, |call| {
            let summary = match keep {
                true => self.checker.keep_space(call)?,
                false => self.checker.count(call)?,
            };
            Ok(counted(&self.net, summary))
        })
    }

    fn check(&self, questions: Vec<Question>, limits: &Limits<'_>) -> PyResult<Vec<Answered>> {
        run_on(&self.net, limits, |call| {
            let renamed;
            let (net, checker) = if self.net.coloured().is_some() {
                // A folded net needs a node for each single colour or binding that is asked about.
                let texts = questions.iter().flat_map(|(kind, _, operands)| {
                    operands.iter().map(move |operand| match kind.as_str() {
                        "file" => std::fs::read_to_string(operand).unwrap_or_default(),
                        _ => operand.clone(),
                    })
                });
                let net = self.net.naming(&Vec::from_iter(texts).join("\n"))?;
                renamed = (self.options.checker(&net), net);
                (&renamed.1, &renamed.0)
            } else {
                (&self.net, &self.checker)
            };
            let properties = properties(net, &questions, call)?;
            Ok(answered(
                net,
                &properties,
                &checker.check(&properties, call),
            ))
        })
    }

    fn certify(
        &self,
        questions: Vec<Question>,
        limits: &Limits<'_>,
    ) -> PyResult<(Option<Net>, Vec<Proved>, String)> {
        run_on(&self.net, limits, |call| {
            let (net, checker) = match self.net.coloured() {
                Some(_) => {
                    let net = ColourUnfolder::new(&self.net).unfold(call)?;
                    (net.clone(), self.options.checker(&net))
                }
                None => (self.net.clone(), self.checker.clone()),
            };
            let properties = properties(&net, &questions, call)?;
            let certified = checker.certify(&properties, call)?;
            let answers = answered(&net, &properties, certified.answers());
            let proved = answers.into_iter().enumerate().map(|(index, answer)| {
                let why = certified.reason(index).map(ToString::to_string);
                (
                    answer,
                    certified.is_certified(index),
                    why.or_else(|| certified.explanation(index)),
                )
            });
            // What was proved in time is worth keeping, even if the time is over now.
            let text = written(|out| certified.certificate().write(out, &Budget::new()))?;
            Ok((
                self.net.coloured().map(|_| Net(net)),
                proved.collect(),
                text,
            ))
        })
    }
}

#[pyfunction]
pub(crate) fn engines() -> Vec<(&'static str, &'static str)> {
    Vec::from_iter(Engine::all().map(|engine| (engine.name(), engine.summary())))
}

#[pyfunction]
pub(crate) fn certificate_claims(text: &str, net: &Net, limits: &Limits<'_>) -> PyResult<Shown> {
    let net = net.plain()?;
    run(limits, |call| {
        let certificate = Certificate::parse(text, net, call)?;
        match certificate.check(call) {
            Err(error) if error.kind() == ErrorKind::Internal => Err(error),
            checked => Ok(shown(&Report::claims(&certificate, &checked))),
        }
    })
}

#[pyfunction]
pub(crate) fn certificate_smt(text: &str, net: &Net, limits: &Limits<'_>) -> PyResult<String> {
    let net = net.plain()?;
    run(limits, |call| {
        written(|out| Certificate::parse(text, net, call)?.write_smt(out, call))
    })
}

#[pyfunction]
pub(crate) fn automaton(formula: &str, limits: &Limits<'_>) -> PyResult<String> {
    run(limits, |call| {
        let (formula, net) = Ltl::parse_free(formula)?;
        Ok(Automaton::new(&formula, &net, call)?.hoa(&net).to_string())
    })
}
