//! The measures of a timed net against one of its constants.

use std::fmt;
use std::str::FromStr;

use serde_json::{Value, json};

use super::text::{significant, table};
use super::{Report, missing};
use crate::base::{Budget, Stop};
use crate::net::Net;
use crate::render::Plot;
use crate::timed::{Analyser, Measure, Performance, Precision, TimedExplorer};
use crate::{Error, ErrorKind, Fraction, Result};

const MOST_POINTS: usize = 10_000;

/// What a [`Sweep`] measures. It parses from `throughput:T`, `utilisation:T` or `tokens:P`, with
/// the name of a transition or a place.
#[derive(Clone, Debug)]
pub struct Quantity {
    text: String,
    kind: Kind,
    name: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Throughput,
    Utilisation,
    Tokens,
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, name) = match text.split_once(':') {
            Some(("throughput", name)) => (Kind::Throughput, name),
            Some(("utilisation" | "utilization", name)) => (Kind::Utilisation, name),
            Some(("tokens", name)) => (Kind::Tokens, name),
            _ => {
                let forms = "throughput:TRANSITION, utilisation:TRANSITION or tokens:PLACE";
                return Err(Error::syntax(format!("expected {forms}")));
            }
        };
        Ok(Self {
            text: text.to_owned(),
            kind,
            name: name.to_owned(),
        })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Quantity {
    fn of(&self, net: &Net, performance: &Performance) -> Result<Measure> {
        let name = &self.name;
        let transition = || {
            net.find_transition(name)
                .ok_or_else(|| missing("transition", name))
        };
        let place = || net.find_place(name).ok_or_else(|| missing("place", name));
        match self.kind {
            Kind::Throughput => performance.throughput(transition()?),
            Kind::Utilisation => performance.utilisation(transition()?),
            Kind::Tokens => performance.mean_tokens(place()?),
        }
        .cloned()
    }
}

/// Repeats the exact analysis of a timed net for several values of a constant. It parses from
/// `n=2..6`, `timeout=200..1s:50` or `n=1,2,5`.
///
/// ```
/// use placet::{formats::Reader, report::Sweep, run::Budget};
///
/// let (text, budget) = (b"for d=1 { t: p -> (0, d, 1) p }\n<p>", Budget::new());
/// let sweep = "d=1..4".parse::<Sweep>()?.measure("throughput:t".parse()?);
/// let swept = sweep.run(&budget, |name, value| {
///     Reader::new().define(name, value.clone()).read_bytes(text, &budget)
/// })?;
/// let (delay, measures) = swept.points().last().unwrap();
/// assert_eq!((delay.to_f64(), measures.unwrap()[0].value()), (4.0, 0.25));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Sweep {
    constant: String,
    values: Vec<Fraction>,
    quantities: Vec<Quantity>,
    precision: Precision,
    decision_limit: Option<u64>,
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.split_once('=');
        let (name, list) = parts.ok_or_else(|| Error::syntax("expected NAME=VALUES"))?;
        let mut values = Vec::new();
        for item in list.split(',') {
            let (first, rest) = item.split_once("..").unwrap_or((item, item));
            let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
            let [first, last, step] = [first, last, step].map(Fraction::parse_time);
            let (mut value, last, step) = (first?, last?, step?);
            if value > last || step <= Fraction::from(0) {
                let message = format!("`{item}` must rise from its first value to its last");
                return Err(Error::invalid(message));
            }
            while value <= last {
                if values.len() == MOST_POINTS {
                    return Err(Error::too_large(format!(
                        "a sweep has {MOST_POINTS} points at most"
                    )));
                }
                values.push(value.clone());
                value.0 += &step.0;
            }
        }
        Ok(Self::new(name.trim(), values))
    }
}

impl Sweep {
    /// A sweep over these values of `constant`, which measures nothing yet.
    pub fn new(constant: &str, values: impl IntoIterator<Item = Fraction>) -> Self {
        Self {
            constant: constant.to_owned(),
            values: values.into_iter().collect(),
            quantities: Vec::new(),
            precision: Precision::Automatic,
            decision_limit: None,
        }
    }

    /// Also measures this at each point.
    pub fn measure(mut self, quantity: Quantity) -> Self {
        self.quantities.push(quantity);
        self
    }

    /// Computes with this precision.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Gives up on a point whose decision graph has more nodes than this, and goes on to the next.
    pub fn decision_limit(mut self, nodes: u64) -> Self {
        self.decision_limit = Some(nodes);
        self
    }

    /// Measures the net that `net_for` gives for the constant's name and each value.
    ///
    /// The limits of states and memory hold for each point. The time limit and a cancel token end
    /// the whole sweep, which keeps the points so far.
    pub fn run(
        &self,
        budget: &Budget,
        mut net_for: impl FnMut(&str, &Fraction) -> Result<Net>,
    ) -> Result<Swept> {
        if self.quantities.is_empty() {
            return Err(Error::invalid("a sweep needs something to measure"));
        }
        let (budget, mut points) = (crate::base::Meter::new(budget).remaining(), Vec::new());
        let mut last_net = None;
        for value in &self.values {
            let point = net_for(&self.constant, value).and_then(|net| {
                let net = last_net.insert(net);
                self.point(net, &budget)
                    .map_err(|error| error.naming_trace(net))
            });
            let is_over = match point.as_ref().map_err(Error::kind) {
                Ok(_) => false,
                Err(ErrorKind::Stopped(stop)) => matches!(stop, Stop::Time | Stop::Cancelled),
                Err(_) => return Err(point.unwrap_err()),
            };
            points.push(point);
            if is_over {
                break;
            }
        }
        Ok(Swept {
            sweep: self.clone(),
            points,
            last_net,
        })
    }

    fn point(&self, net: &Net, budget: &Budget) -> Result<Point> {
        let limited = self
            .decision_limit
            .into_iter()
            .fold(budget.clone(), Budget::state_limit);
        let decisions = TimedExplorer::new(net).decision_graph(&limited)?;
        let performance = Analyser::new(&decisions)
            .precision(self.precision)
            .solve(budget)?;
        let measures = self
            .quantities
            .iter()
            .map(|wanted| wanted.of(net, &performance));
        Ok(Point {
            measures: measures.collect::<Result<_>>()?,
            residual: performance.residual(),
        })
    }
}

#[derive(Clone, Debug)]
struct Point {
    measures: Vec<Measure>,
    residual: Option<f64>,
}

/// What a [`Sweep`] found.
#[derive(Clone, Debug)]
#[must_use]
pub struct Swept {
    sweep: Sweep,
    points: Vec<Result<Point>>,
    last_net: Option<Net>,
}

impl Swept {
    /// Each value that was tried, with a measure for each quantity or else the limit that was met.
    pub fn points(&self) -> impl Iterator<Item = (&Fraction, Result<&[Measure], &Error>)> {
        let measured = self
            .points
            .iter()
            .map(|point| point.as_ref().map(|point| &point.measures[..]));
        self.sweep.values.iter().zip(measured)
    }

    /// One curve for each quantity, with a gap where a point was stopped.
    pub fn plot(&self) -> Plot<'static> {
        let Sweep {
            constant,
            quantities,
            ..
        } = &self.sweep;
        let is_uniform = quantities
            .iter()
            .all(|wanted| wanted.kind == quantities[0].kind);
        let label = match quantities[0].kind {
            _ if !is_uniform => "measures",
            Kind::Throughput => "throughput per ms",
            Kind::Utilisation => "utilisation",
            Kind::Tokens => "mean tokens",
        };
        let mut plot = Plot::curves(constant, label);
        for (position, wanted) in quantities.iter().enumerate() {
            let points = self.points().map(|(value, measures)| {
                (
                    value.to_f64(),
                    measures.map_or(f64::NAN, |measures| measures[position].value()),
                )
            });
            let name = if is_uniform {
                &wanted.name
            } else {
                &wanted.text
            };
            plot = plot.curve(name, &Vec::from_iter(points));
        }
        match self.points().find_map(|(_, measures)| measures.err()) {
            Some(stop) => plot.title(&format!("A partial sweep: {}", stop.message())),
            None => plot,
        }
    }

    /// The points, and where the first quantity is highest, as `placet timed --sweep` prints them.
    pub fn report(&self) -> Report {
        let Sweep {
            constant,
            values,
            quantities,
            ..
        } = &self.sweep;
        let names = || quantities.iter().map(|wanted| wanted.text.as_str());
        let (mut report, mut list, mut rows) = (Report::new(), Vec::new(), Vec::new());
        for (value, point) in values.iter().zip(&self.points) {
            let (mut entry, mut cells) = (
                json!({ "value": value.to_string() }),
                vec![value.to_decimal()],
            );
            match point {
                Ok(Point { measures, residual }) => {
                    entry["measures"] = names()
                        .zip(measures.iter().map(Measure::to_string))
                        .collect();
                    entry["exact"] = residual.is_none().into();
                    residual.inspect(|&residual| entry["residual"] = residual.into());
                    cells.extend(measures.iter().map(|measure| significant(measure.value())));
                }
                Err(reason) => {
                    entry["reason"] = reason.to_string().into();
                    cells.extend(names().map(|_| "-".to_owned()).chain([reason.to_string()]));
                    report.is_answered = false;
                }
            }
            list.push(entry);
            rows.push(cells);
        }
        report.text = table(
            &Vec::from_iter([constant.as_str()].into_iter().chain(names())),
            rows,
        );
        let highest = self
            .points()
            .filter_map(|(value, measures)| Some((value, measures.ok()?[0].value())))
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        if let Some((value, figure)) = highest {
            let (first, figure, value) = (&quantities[0], significant(figure), value.to_decimal());
            report.text += &format!("\nhighest {first}: {figure} at {constant} = {value}\n");
        }
        report.json = json!({
            "outcome": if report.is_answered { "complete" } else { "stopped" },
            "constant": constant,
            "points": Value::from(list),
            "highest": highest.map(|(value, _)| value.to_string()),
        });
        self.last_net.iter().for_each(|net| report.add_ignored(net));
        report
    }
}
