//! Repeating the analysis of a timed or stochastic net for many values of its constants.

use std::str::FromStr;

use super::quantity::{Quantity, markov_measures};
use super::swept::{Point, Swept};
use crate::base::{Budget, Meter, Stop};
use crate::net::Net;
use crate::timed::{Analyser, MarkovAnalyser, Precision, TimedExplorer};
use crate::{Error, ErrorKind, Fraction, Result};

const MOST_POINTS: usize = 10_000;

/// Repeats the exact analysis of a timed or stochastic net for each combination of the values of
/// some constants. It parses from `n=2..6`, `timeout=200..1s:50` or `n=1,2,5; load=0.5,0.9`.
///
/// ```
/// use placet::{formats::Reader, report::Sweep, run::Budget};
///
/// let (text, budget) = (b"for d=1 { t: p -> (0, d, 1) p }\n<p>", Budget::new());
/// let sweep = "d=1..4".parse::<Sweep>()?.measure("throughput:t".parse()?);
/// let swept = sweep.run(&budget, |constants| {
///     Reader::new().define("d", constants[0].1.clone()).read_bytes(text, &budget)
/// })?;
/// let (constants, measures) = swept.points().last().unwrap();
/// assert_eq!((constants[0].1.to_f64(), measures.unwrap()[0].value()), (4.0, 0.25));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Sweep {
    pub(super) constants: Vec<(String, Vec<Fraction>)>,
    pub(super) quantities: Vec<Quantity>,
    precision: Precision,
    decision_limit: Option<u64>,
    pub(super) time: Option<Fraction>,
    pub(super) digits: Option<u32>,
    threads: usize,
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (first, rest) = text
            .split_once(';')
            .map_or((text, None), |(first, rest)| (first, Some(rest)));
        let mut rest = rest.into_iter().flat_map(|rest| rest.split(';'));
        rest.try_fold(one_constant(first)?, |sweep, text| {
            Ok(sweep.and(&one_constant(text)?))
        })
    }
}

fn too_many_points() -> Error {
    Error::too_large(format!("a sweep has {MOST_POINTS} points at most"))
}

fn one_constant(text: &str) -> Result<Sweep> {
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
                return Err(too_many_points());
            }
            values.push(value.clone());
            value.0 += &step.0;
        }
    }
    Ok(Sweep::new(name.trim(), values))
}

impl Sweep {
    /// A sweep over these values of `constant`, which measures nothing yet.
    pub fn new(constant: &str, values: impl IntoIterator<Item = Fraction>) -> Self {
        Self {
            constants: vec![(constant.to_owned(), values.into_iter().collect())],
            quantities: Vec::new(),
            precision: Precision::Automatic,
            decision_limit: None,
            time: None,
            digits: None,
            threads: 1,
        }
    }

    /// Repeats all this for each value of the constants of `other`. Nothing else is taken from it.
    pub fn and(mut self, other: &Self) -> Self {
        self.constants.extend_from_slice(&other.constants);
        self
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

    /// [`MarkovAnalyser::at`] for a net with rates. Any other net is then an error.
    pub fn at(mut self, time: impl Into<Fraction>) -> Self {
        self.time = Some(time.into());
        self
    }

    /// [`MarkovAnalyser::digits`] for a net with rates.
    pub fn digits(mut self, digits: u32) -> Self {
        self.digits = Some(digits);
        self
    }

    /// [`MarkovAnalyser::threads`] for a net with rates.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Measures the net that `net_for` gives for each combination of values. Those of the first
    /// constant change fastest.
    ///
    /// The limits of states and memory hold for each point. The time limit and a cancel token end
    /// the whole sweep, which keeps the points so far.
    pub fn run(
        &self,
        budget: &Budget,
        mut net_for: impl FnMut(&[(&str, &Fraction)]) -> Result<Net>,
    ) -> Result<Swept> {
        let (budget, mut points) = (Meter::new(budget).remaining(), Vec::new());
        let mut last_net = None;
        for index in 0..self.point_count()? {
            let point = net_for(&self.definitions(index)).and_then(|net| {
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

    /// It is an error if the sweep makes no sense.
    fn point_count(&self) -> Result<usize> {
        if self.quantities.is_empty() {
            return Err(Error::invalid("a sweep needs something to measure"));
        }
        let mut names = foldhash::HashSet::default();
        if let Some((name, _)) = self.constants.iter().find(|(name, _)| !names.insert(name)) {
            return Err(Error::invalid(format!(
                "the constant `{name}` is swept twice"
            )));
        }
        let count = self
            .constants
            .iter()
            .map(|(_, values)| values.len())
            .fold(1, usize::saturating_mul);
        match count <= MOST_POINTS || self.constants.len() == 1 {
            true => Ok(count),
            false => Err(too_many_points()),
        }
    }

    /// The constants with their values at the point with this number.
    pub(super) fn definitions(&self, mut index: usize) -> Vec<(&str, &Fraction)> {
        let mut definitions = Vec::new();
        for (name, values) in &self.constants {
            definitions.push((name.as_str(), &values[index % values.len()]));
            index /= values.len();
        }
        definitions
    }

    fn point(&self, net: &Net, budget: &Budget) -> Result<Point> {
        if net.is_stochastic() {
            let analyser = MarkovAnalyser::new(net)
                .precision(self.precision)
                .threads(self.threads);
            let analyser = self
                .digits
                .into_iter()
                .fold(analyser, MarkovAnalyser::digits);
            let analyser = self.time.iter().cloned().fold(analyser, MarkovAnalyser::at);
            let measures = markov_measures(&self.quantities, &analyser, budget)?;
            return Ok(Point {
                measures,
                residual: None,
            });
        }
        if self.time.is_some() {
            return Err(Error::unsupported(
                "measures at a given time need a net with rates",
            ));
        }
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
