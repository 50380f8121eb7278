//! The exact measures of nets with times or rates.

use std::path::PathBuf;

use placet::Fraction;
use placet::logic::Formula;
use placet::render::Picture;
use placet::report::{Report, Sweep};
use placet::run::Budget;
use placet::timed::{Analyser, MarkovAnalyser, Precision, TimedExplorer};
use pyo3::prelude::*;

use crate::call::{Limits, Shown, invalid, run, run_on, shown};
use crate::files::Reader;
use crate::names::{self, each};
use crate::net::Net;
use crate::pictures::Look;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Solving {
    exact: Option<bool>,
    digits: Option<u32>,
    threads: usize,
    at: Option<String>,
}

fn precision(exact: Option<bool>) -> Precision {
    match exact {
        Some(true) => Precision::Exact,
        Some(false) => Precision::Approximate,
        None => Precision::Automatic,
    }
}

#[pyfunction]
pub(crate) fn performance(
    net: &Net,
    exact: Option<bool>,
    edges: bool,
    limits: &Limits<'_>,
) -> PyResult<Shown> {
    let net = net.plain()?;
    run_on(net, limits, |call| {
        let graph = TimedExplorer::new(net).decision_graph(call)?;
        let performance = Analyser::new(&graph)
            .precision(precision(exact))
            .solve(call)?;
        let mut report = Report::timed(net, None);
        report.add_decisions(&graph, Some(&performance), edges)?;
        Ok(shown(&report))
    })
}

#[pyfunction]
pub(crate) fn draw_decisions(net: &Net, look: Look, limits: &Limits<'_>) -> PyResult<String> {
    let net = net.plain()?;
    run_on(net, limits, |call| {
        let graph = TimedExplorer::new(net).decision_graph(call)?;
        look.render(Picture::decision_graph(&graph), net, call)
    })
}

#[pyfunction]
pub(crate) fn markov(
    net: &Net,
    solving: Solving,
    until: Option<&str>,
    predicates: Vec<String>,
    distributions: Vec<String>,
    limits: &Limits<'_>,
) -> PyResult<Shown> {
    let net = net.plain()?;
    run_on(net, limits, |call| {
        let mut analyser = MarkovAnalyser::new(net)
            .precision(precision(solving.exact))
            .threads(solving.threads);
        analyser = solving
            .digits
            .into_iter()
            .fold(analyser, MarkovAnalyser::digits);
        analyser = names::time(solving.at.as_deref())?
            .into_iter()
            .fold(analyser, MarkovAnalyser::at);
        if let Some(goal) = until {
            analyser = analyser.until(Formula::parse(goal, net)?);
        }
        for text in &predicates {
            analyser = analyser.probability(Formula::parse(text, net)?);
        }
        for name in &distributions {
            analyser = analyser.distribution(names::place(net, name)?);
        }
        Ok(shown(&Report::markov(&analyser.solve(call)?)))
    })
}

/// The report, and the plot as SVG.
#[pyfunction]
pub(crate) fn sweep(
    reader: &Reader,
    path: PathBuf,
    constants: Vec<(String, Vec<String>)>,
    measures: Vec<String>,
    solving: Solving,
    limits: &Limits<'_>,
) -> PyResult<(Shown, String)> {
    run(limits, |call| {
        let mut whole: Option<Sweep> = None;
        for (name, values) in &constants {
            let next = Sweep::new(name, each(values, Fraction::parse_time)?);
            whole = Some(whole.map_or_else(|| next.clone(), |whole| whole.and(&next)));
        }
        let sweep = whole.ok_or_else(|| invalid("a sweep needs a constant with its values"))?;
        let mut sweep = sweep
            .precision(precision(solving.exact))
            .threads(solving.threads);
        sweep = solving.digits.into_iter().fold(sweep, Sweep::digits);
        sweep = names::time(solving.at.as_deref())?
            .into_iter()
            .fold(sweep, Sweep::at);
        sweep = each(&measures, str::parse)?
            .into_iter()
            .fold(sweep, Sweep::measure);
        let swept = sweep.run(call, |definitions| {
            let mut reader = reader.0.clone();
            for &(name, value) in definitions {
                reader = reader.define(name, value.clone());
            }
            reader.read_file(&path, call)
        })?;
        Ok((shown(&swept.report()), swept.plot().svg(&Budget::new())?))
    })
}
