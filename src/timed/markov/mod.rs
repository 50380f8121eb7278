//! Nets with rates and immediate transitions, solved as Markov chains.

mod classes;
mod endless;
mod explore;
mod measures;

use dashu_ratio::RBig;

use explore::Explored;
pub use measures::MarkovMeasures;
use measures::{Figures, occupancy};

use super::performance::exact_effort;
use super::{Measure, Precision};
use crate::base::{Budget, Meter};
use crate::logic::Formula;
use crate::net::{Aspect, Net};
use crate::solve::chain::{Accuracy, Arithmetic, Bounded, Components, Effort, Task, Unsolved};
use crate::{Error, Fraction, PlaceId, Result};

/// Exact arithmetic is not tried by default on a chain with more states.
const MOST_EXACT: usize = 20_000;
/// The digits that are aimed for by default, in a chain of up to so many edges and in a larger one.
const SMALL: (usize, u32) = (500_000, 10);
const LARGE_DIGITS: u32 = 6;
/// No further attempt is made for the sake of a figure whose error is this small.
const NEGLIGIBLE: f64 = 1e-28;
const MOST_THREADS: usize = 256;

/// Solves a net with rates and immediate transitions: for the long run, at a time, or for a goal.
///
/// ```
/// use placet::{formats::Reader, logic::Formula, run::Budget, timed::MarkovAnalyser};
///
/// let text = b"arrive: room -> queue rate 1\nserve: queue -> room rate 2\n<room(3)>";
/// let net = Reader::new().read_bytes(text, &Budget::new())?;
/// let full = Formula::parse("queue = 3", &net)?;
///
/// let long_run = MarkovAnalyser::new(&net).probability(full.clone()).solve(&Budget::new())?;
/// assert_eq!(long_run.probability(0)?.to_string(), "1/15");
///
/// let filling = MarkovAnalyser::new(&net).until(full).solve(&Budget::new())?;
/// assert_eq!(filling.mean_time()?.unwrap().value(), 11.0);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MarkovAnalyser {
    pub(crate) net: Net,
    precision: Precision,
    pub(crate) digits: Option<u32>,
    threads: usize,
    pub(crate) time: Option<Fraction>,
    goal: Option<Formula>,
    pub(crate) predicates: Vec<Formula>,
    pub(crate) distributions: Vec<PlaceId>,
}

impl MarkovAnalyser {
    /// An analyser of the long run of `net`.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            precision: Precision::default(),
            digits: None,
            threads: 1,
            time: None,
            goal: None,
            predicates: Vec::new(),
            distributions: Vec::new(),
        }
    }

    /// Chooses between exact and floating-point arithmetic. Nothing at a given time is exact.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Aims for this many significant digits, from 1 to 15, in approximate measures. The default
    /// is 10, or 6 in a chain of over 500,000 edges. [`Measure::error`] says what was reached.
    pub fn digits(mut self, digits: u32) -> Self {
        self.digits = Some(digits);
        self
    }

    /// Solves with up to this many threads, the caller's among them.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.clamp(1, MOST_THREADS);
        self
    }

    /// Asks about this time in place of the long run, or about reaching the goal by then.
    pub fn at(mut self, time: impl Into<Fraction>) -> Self {
        self.time = Some(time.into());
        self
    }

    /// Asks only for the chance of reaching `goal`, and the mean time until then. A vanishing
    /// state can satisfy it too.
    pub fn until(mut self, goal: Formula) -> Self {
        self.goal = Some(goal);
        self
    }

    /// Also asks for the probability of `predicate`, which has no temporal operator.
    pub fn probability(mut self, predicate: Formula) -> Self {
        self.predicates.push(predicate);
        self
    }

    /// Also asks for the probability of each number of tokens in `place`.
    pub fn distribution(mut self, place: PlaceId) -> Self {
        if !self.distributions.contains(&place) {
            self.distributions.push(place);
        }
        self
    }

    /// Builds the chain, and computes no measure.
    pub fn count(&self, budget: &Budget) -> Result<MarkovMeasures> {
        self.with_chain(budget, |_, _, _| Ok(Figures::None))
    }

    /// Builds the chain, and solves it.
    ///
    /// It is an error if the net has other delays, a negative rate, a trap of immediate
    /// transitions, or provably no end of states. Other endless chains run into the budget.
    pub fn solve(&self, budget: &Budget) -> Result<MarkovMeasures> {
        self.with_chain(budget, |explored, components, meter| {
            let found = Solving { asked: self, explored, components, meter }.figures();
            match found {
                Ok(figures) if figures.relative_error(0.0).is_finite() => Ok(figures),
                Err(Unsolved::Stopped(stop)) => Err(stop.into()),
                _ => Err(Error::unsupported(
                    "no bound on the error was found, as the chain is too stiff for floating point: ask for exact measures, or use `simulate`",
                )),
            }
        })
    }

    fn with_chain(
        &self,
        budget: &Budget,
        solve: impl FnOnce(&Explored, &Components, &Meter) -> Result<Figures>,
    ) -> Result<MarkovMeasures> {
        self.validate()?;
        let meter = Meter::new(budget);
        let explored = Explored::new(&self.net, self.goal.as_ref(), &meter)?;
        let chain = &explored.chain;
        meter.report("states", chain.edges.len() as u64);
        let components = chain.components(&meter)?;
        endless::refuse_traps(&self.net, &explored, &components)?;
        let vanishing = chain
            .is_instant
            .iter()
            .filter(|&&is_instant| is_instant)
            .count();
        Ok(MarkovMeasures {
            asked: self.clone(),
            tangible: chain.edges.len() - vanishing,
            vanishing,
            edges: chain.edges.items().len(),
            figures: solve(&explored, &components, &meter)?,
        })
    }

    fn validate(&self) -> Result<()> {
        for predicate in self.predicates.iter().chain(&self.goal) {
            predicate.evaluate(&self.net, &self.net.initial_state())?;
        }
        let asks_more = !self.predicates.is_empty() || !self.distributions.is_empty();
        let mistake = match &self.time {
            Some(time) if time.0 < RBig::ZERO => "a time cannot be negative",
            Some(_) if self.precision == Precision::Exact => {
                "the measures at a given time are no fractions, and so cannot be exact"
            }
            _ if self.goal.is_some() && asks_more => {
                "the chain ends at a goal, so probabilities and distributions need an analysis of their own"
            }
            _ if self
                .digits
                .is_some_and(|digits| !(1..=Measure::MOST_DIGITS).contains(&digits)) =>
            {
                "the digits are from 1 to 15"
            }
            _ if self
                .distributions
                .iter()
                .any(|place| place.index() >= self.net.place_count()) =>
            {
                "the place of a distribution is not one of the net's"
            }
            _ if self.net.aspects().contains(&Aspect::Colours) => {
                "a folded net has no chain: unfold it first"
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(mistake))
    }
}

/// The share of a figure that is at most half a unit of the last of so many digits.
fn last_digit(digits: u32) -> f64 {
    0.5 / 10_f64.powi(digits as i32)
}

struct Solving<'a> {
    asked: &'a MarkovAnalyser,
    explored: &'a Explored,
    components: &'a Components,
    meter: &'a Meter,
}

impl Solving<'_> {
    fn figures(&self) -> Result<Figures, Unsolved> {
        let Some(time) = &self.asked.time else {
            return self.lasting();
        };
        let at_time = self.attempt(self.accuracy(), usize::MAX, |task| {
            let sojourns = task.at(&time.0)?;
            if self.asked.goal.is_none() {
                return occupancy(self.asked, self.explored, sojourns, task.effort);
            }
            let probability =
                Measure::of(task.sum(self.explored.goals.iter().copied(), &sojourns)?);
            Ok(Figures::Passage {
                probability,
                mean_time: None,
            })
        })?;
        let Figures::Passage { probability, .. } = at_time else {
            return Ok(at_time);
        };
        Ok(match self.lasting()? {
            Figures::Passage { mean_time, .. } => Figures::Passage {
                probability,
                mean_time,
            },
            other => other,
        })
    }

    /// The share of a figure that its error may be.
    fn tolerance(&self) -> f64 {
        let is_small = self.explored.chain.edges.items().len() <= SMALL.0;
        let digits = self
            .asked
            .digits
            .unwrap_or(if is_small { SMALL.1 } else { LARGE_DIGITS });
        last_digit(digits)
    }

    /// A waiting time is a ratio of ratios of sums, so it has about four times a sojourn's error.
    fn accuracy(&self) -> Accuracy {
        Accuracy {
            tolerance: self.tolerance() / 5.0,
            enough: f64::INFINITY,
            minds_rare: false,
            threads: self.asked.threads,
        }
    }

    /// The figures for all time: exact if that is affordable, and otherwise narrow enough.
    fn lasting(&self) -> Result<Figures, Unsolved> {
        let (states, accuracy) = (self.explored.chain.edges.len(), self.accuracy());
        let limit = match self.asked.precision {
            Precision::Exact => Some(usize::MAX),
            Precision::Automatic => (states <= MOST_EXACT).then(|| exact_effort(states)),
            Precision::Approximate => None,
        };
        match limit.map(|limit| self.attempt(accuracy, limit, |task| self.solve::<RBig>(task))) {
            None | Some(Err(Unsolved::TooCostly)) => {}
            Some(outcome) => return outcome,
        }
        let first = self.attempt(accuracy, usize::MAX, |task| self.solve::<Bounded>(task))?;
        let reached = first.relative_error(NEGLIGIBLE);
        if reached <= self.tolerance() {
            return Ok(first);
        }
        let finer = Accuracy {
            tolerance: accuracy.tolerance / 4.0,
            enough: last_digit(self.asked.digits.unwrap_or(LARGE_DIGITS)) / 5.0,
            minds_rare: true,
            ..accuracy
        };
        // What is known holds, even if the budget leaves no room to improve on it.
        match self.attempt(finer, usize::MAX, |task| self.solve::<Bounded>(task)) {
            Ok(second) if second.relative_error(NEGLIGIBLE) <= reached => Ok(second),
            Err(unsolved) if !reached.is_finite() => Err(unsolved),
            _ => Ok(first),
        }
    }

    fn attempt(
        &self,
        accuracy: Accuracy,
        limit: usize,
        solve: impl FnOnce(&Task<'_>) -> Result<Figures, Unsolved>,
    ) -> Result<Figures, Unsolved> {
        let meter = self.meter.scoped();
        meter.report("states", self.explored.chain.edges.len() as u64);
        let effort = Effort::new(&meter, limit);
        solve(&Task {
            chain: &self.explored.chain,
            components: self.components,
            accuracy,
            effort: &effort,
        })
    }

    fn solve<S: Arithmetic>(&self, task: &Task<'_>) -> Result<Figures, Unsolved> {
        if self.asked.goal.is_none() {
            return occupancy(
                self.asked,
                self.explored,
                task.long_run::<S>()?,
                task.effort,
            );
        }
        let (probability, mean_time) = task.passage::<S>(&self.explored.goals)?;
        Ok(Figures::Passage {
            probability: Measure::of(probability),
            mean_time: mean_time.map(Measure::of),
        })
    }
}
