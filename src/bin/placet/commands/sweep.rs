//! `placet timed --sweep`: measures against a constant.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use placet::net::Net;
use placet::render::Plot;
use placet::run::Stop;
use placet::timed::{Analyser, Measure, Performance, Precision, TimedExplorer};
use placet::{ErrorKind, Fraction, Result};
use serde_json::{Map, json};

use crate::input::NetInput;
use crate::limits::Run;
use crate::measures::{Table, place_named, significant, time, transition_named, write_text};
use crate::output::{Status, with_named_trace};

const MOST_POINTS: usize = 10_000;
/// Decisions that one point may have when the user sets no limit of states or memory.
const DEFAULT_STATES: u64 = 200_000;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Sweep {
    /// Repeat the analysis for values of a constant: `n=2..6`, `timeout=200..1s:50` or `n=1,2,5`
    #[arg(long, value_name = "NAME=VALUES", value_parser = values, requires = "measures")]
    sweep: Option<(String, Vec<Fraction>)>,
    /// What a sweep reports: `throughput:T`, `utilisation:T` or `tokens:P`. May repeat
    #[arg(long = "measure", value_name = "KIND:NAME", value_parser = wanted, requires = "sweep")]
    measures: Vec<Wanted>,
    /// Plot the sweep as SVG
    #[arg(long, value_name = "FILE", requires = "sweep")]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Throughput,
    Utilisation,
    Tokens,
}

#[derive(Clone)]
struct Wanted {
    text: String,
    kind: Kind,
    name: String,
}

fn wanted(text: &str) -> Result<Wanted, String> {
    let (kind, name) = match text.split_once(':') {
        Some(("throughput", name)) => (Kind::Throughput, name),
        Some(("utilisation" | "utilization", name)) => (Kind::Utilisation, name),
        Some(("tokens", name)) => (Kind::Tokens, name),
        _ => {
            return Err(
                "expected throughput:TRANSITION, utilisation:TRANSITION or tokens:PLACE".to_owned(),
            );
        }
    };
    Ok(Wanted {
        text: text.to_owned(),
        kind,
        name: name.to_owned(),
    })
}

fn values(text: &str) -> Result<(String, Vec<Fraction>), String> {
    let (name, list) = text.split_once('=').ok_or("expected NAME=VALUES")?;
    let mut values = Vec::new();
    for item in list.split(',') {
        let (first, rest) = item.split_once("..").unwrap_or((item, item));
        let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
        let (mut value, last, step) = (time(first)?, time(last)?, time(step)?);
        if value > last || step <= Fraction::from(0) {
            return Err(format!(
                "`{item}` must rise from its first value to its last"
            ));
        }
        while value <= last {
            if values.len() == MOST_POINTS {
                return Err(format!("a sweep has {MOST_POINTS} points at most"));
            }
            let next = time(&format!("{value} + {step}"))?;
            values.push(std::mem::replace(&mut value, next));
        }
    }
    Ok((name.trim().to_owned(), values))
}

impl Wanted {
    fn of(&self, net: &Net, performance: &Performance) -> Result<Measure> {
        match self.kind {
            Kind::Throughput => performance.throughput(transition_named(net, &self.name)?),
            Kind::Utilisation => performance.utilisation(transition_named(net, &self.name)?),
            Kind::Tokens => performance.mean_tokens(place_named(net, &self.name)?),
        }
        .cloned()
    }
}

/// A value of the constant, with the measures and their residual or else why there are none.
type Point<'a> = (&'a Fraction, Result<(Vec<Measure>, Option<f64>), String>);

impl Sweep {
    /// `None` if no sweep is asked for.
    pub(crate) fn run(
        &self,
        input: &NetInput,
        precision: Precision,
        run: &Run,
    ) -> Result<Option<Status>> {
        let Some((constant, values)) = &self.sweep else {
            return Ok(None);
        };
        let piped = (input.path == Path::new("-"))
            .then(|| std::io::read_to_string(std::io::stdin()))
            .transpose()?;
        let mut points = Vec::new();
        for value in values {
            let reader = input.reader().define(constant, value.clone());
            let net = match &piped {
                Some(text) => reader.read_bytes(text.as_bytes(), &run.budget),
                None => reader.read_file(&input.path, &run.budget),
            };
            match net.and_then(|net| {
                self.measure(&net, precision, run)
                    .map_err(|error| with_named_trace(error, &net))
            }) {
                Ok(measured) => points.push((value, Ok(measured))),
                Err(error) => {
                    let ErrorKind::Stopped(stop) = error.kind() else {
                        return Err(error);
                    };
                    points.push((value, Err(error.to_string())));
                    if matches!(stop, Stop::Time | Stop::Cancelled) {
                        break;
                    }
                }
            }
        }
        if let Some(path) = &self.plot {
            write_text(path, &self.plotted(constant, &points).svg(&run.budget)?)?;
        }
        self.print(constant, &points, run).map(Some)
    }

    fn measure(
        &self,
        net: &Net,
        precision: Precision,
        run: &Run,
    ) -> Result<(Vec<Measure>, Option<f64>)> {
        let decisions =
            TimedExplorer::new(net).decision_graph(&run.budget_or_states(DEFAULT_STATES))?;
        let performance = Analyser::new(&decisions)
            .precision(precision)
            .solve(&run.budget)?;
        let measures = self
            .measures
            .iter()
            .map(|wanted| wanted.of(net, &performance));
        Ok((measures.collect::<Result<_>>()?, performance.residual()))
    }

    fn plotted(&self, constant: &str, points: &[Point<'_>]) -> Plot<'static> {
        let kind = self.measures[0].kind;
        let is_uniform = self.measures.iter().all(|wanted| wanted.kind == kind);
        let label = if is_uniform {
            ["throughput per ms", "utilisation", "mean tokens"][kind as usize]
        } else {
            "measures"
        };
        self.measures.iter().enumerate().fold(
            Plot::curves(constant, label),
            |plot, (position, wanted)| {
                let point = |(value, measured): &Point<'_>| {
                    (
                        value.to_f64(),
                        measured
                            .as_ref()
                            .map_or(f64::NAN, |(measures, _)| measures[position].value()),
                    )
                };
                plot.curve(
                    if is_uniform {
                        &wanted.name
                    } else {
                        &wanted.text
                    },
                    &Vec::from_iter(points.iter().map(point)),
                )
            },
        )
    }

    fn print(&self, constant: &str, points: &[Point<'_>], run: &Run) -> Result<Status> {
        let names = || self.measures.iter().map(|wanted| wanted.text.as_str());
        let mut table = Table::new(&Vec::from_iter(
            [constant].into_iter().chain(names()).chain([""]),
        ));
        let mut list = Vec::new();
        for (value, measured) in points {
            let (mut entry, mut cells) = (
                json!({ "value": value.to_string() }),
                vec![value.to_decimal()],
            );
            match measured {
                Ok((measures, residual)) => {
                    let named = names()
                        .zip(measures)
                        .map(|(name, measure)| (name.to_owned(), measure.to_string().into()));
                    (entry["measures"], entry["exact"]) =
                        (Map::from_iter(named).into(), residual.is_none().into());
                    residual.inspect(|&residual| entry["residual"] = residual.into());
                    cells.extend(measures.iter().map(|measure| significant(measure.value())));
                }
                Err(reason) => {
                    entry["reason"] = reason.as_str().into();
                    cells.extend(names().map(|_| "-".to_owned()).chain([reason.clone()]));
                }
            }
            list.push(entry);
            table.row(cells);
        }
        let measured = points
            .iter()
            .filter_map(|(value, measured)| Some((value, measured.as_ref().ok()?.0[0].value())));
        let highest = measured.reduce(|best, next| if next.1 > best.1 { next } else { best });
        let mut text = table.to_string().trim_start().to_owned();
        if let Some((value, figure)) = highest {
            let _ = write!(
                text,
                "\nhighest {}: {} at {constant} = {}",
                self.measures[0].text,
                significant(figure),
                value.to_decimal()
            );
        }
        let is_whole = points.iter().all(|point| point.1.is_ok());
        let outcome = if is_whole { "complete" } else { "stopped" };
        let highest = highest.map(|(value, _)| value.to_string());
        run.print(&json!({ "outcome": outcome, "constant": constant, "points": list, "highest": highest }), &text)?;
        Ok(Status::answered_if(is_whole))
    }
}
