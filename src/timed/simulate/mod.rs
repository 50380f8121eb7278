//! Random runs of timed, stochastic, untimed and interpreted nets.

mod agenda;
mod moments;
mod precise;
mod race;
mod ready;
mod recording;
mod replay;
mod run;
mod sampler;
mod state;
mod statistics;
mod trace_file;
mod watch;

use std::io::Write;
use std::sync::Arc;

use dashu_ratio::RBig;

pub use moments::Estimate;
use race::Laws;
pub use recording::Recording;
use run::Plan;
pub use run::{Ending, Event, EventKind, Simulation};
use state::State;
pub use statistics::Statistics;
pub use trace_file::TraceFormat;
use trace_file::TraceWriter;

use super::model::{Model, takes_time};
use crate::base::{Budget, Meter};
use crate::logic::Formula;
use crate::net::Net;
use crate::{Error, Fraction, PlaceId, Result, TransitionId};

/// The starts that are allowed at one instant, beside four for each initial token.
const INSTANT_LIMIT: u64 = 1 << 20;

/// Follows random runs of a net, with any mixture of fixed times, rates and distributions.
///
/// A net without times and delays runs by steps: one enabled transition, drawn by
/// frequency, fires in each. A run ends when the net is dead, at the first `until` that it meets,
/// or with the budget, whose state limit counts the firings of a run.
///
/// ```
/// use placet::{formats::Reader, run::Budget, timed::Simulator};
///
/// let net = Reader::new().read_file("examples/nets/bus.pn", &Budget::new())?;
/// let simulator = Simulator::new(&net).seed(7).warm_up(100).until_time(10_000).replications(10);
/// let access = simulator.run(&Budget::new())?.throughput(net.find_transition("access").unwrap())?;
/// assert!((access.mean - 21.0 / 64.0).abs() < 0.01);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Simulator {
    net: Net,
    seed: u64,
    warm_up: Fraction,
    horizon: Option<Fraction>,
    firings: u64,
    firings_of: Option<(TransitionId, u64)>,
    condition: Option<Formula>,
    replications: u64,
    confidence: f64,
    precision: Option<f64>,
    is_instant: bool,
    predicates: Vec<Formula>,
    distributions: Vec<PlaceId>,
}

impl Simulator {
    /// A simulator of one run with seed 0, no warm-up and no stop condition.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            seed: 0,
            warm_up: Fraction::default(),
            horizon: None,
            firings: u64::MAX,
            firings_of: None,
            condition: None,
            replications: 1,
            confidence: 0.95,
            precision: None,
            is_instant: false,
            predicates: Vec::new(),
            distributions: Vec::new(),
        }
    }

    /// Sets the seed. The same seed gives the same runs.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Leaves the first milliseconds, or steps, of each run out of its statistics.
    pub fn warm_up(mut self, time: impl Into<Fraction>) -> Self {
        self.warm_up = time.into();
        self
    }

    /// Ends each run at this many milliseconds, or steps. A run that dies earlier keeps its marking
    /// until then.
    pub fn until_time(mut self, time: impl Into<Fraction>) -> Self {
        self.horizon = Some(time.into());
        self
    }

    /// Ends each run once it has started this many firings.
    pub fn until_firings(mut self, count: u64) -> Self {
        self.firings = count;
        self
    }

    /// Ends each run once it has started `transition` this often.
    pub fn until_fired(mut self, transition: TransitionId, count: u64) -> Self {
        self.firings_of = Some((transition, count));
        self
    }

    /// Ends each run once its marking satisfies `condition`, which has no temporal operator.
    pub fn until(mut self, condition: Formula) -> Self {
        self.condition = Some(condition);
        self
    }

    /// Sets the number of independent runs. Confidence intervals need two or more.
    pub fn replications(mut self, count: u64) -> Self {
        self.replications = count;
        self
    }

    /// Sets the level of the confidence intervals, 0.95 by default.
    pub fn confidence(mut self, level: f64) -> Self {
        self.confidence = level;
        self
    }

    /// Ends each run at this time, and measures that instant in place of the whole run.
    pub fn at(mut self, time: impl Into<Fraction>) -> Self {
        self.is_instant = true;
        self.until_time(time)
    }

    /// Also measures the probability of `predicate`, which has no temporal operator.
    pub fn probability(mut self, predicate: Formula) -> Self {
        self.predicates.push(predicate);
        self
    }

    /// Also measures the probability of each number of tokens in `place`.
    pub fn distribution(mut self, place: PlaceId) -> Self {
        if !self.distributions.contains(&place) {
            self.distributions.push(place);
        }
        self
    }

    /// Goes on until each margin is at most this share of its mean, such as 0.01.
    ///
    /// That is for the chance and the time of meeting the [condition](Self::until) if there is one,
    /// else for the [probabilities](Self::probability) if there are any, and else for all
    /// throughputs and mean tokens. Runs that are told when to end become more. Others become both
    /// longer and more, and leave their first tenth out.
    pub fn precision(mut self, share: f64) -> Self {
        self.precision = Some(share);
        self
    }

    /// The first run, before its first event.
    pub fn start(&self) -> Result<Simulation> {
        self.start_within(&Meter::new(&Budget::new()))
    }

    fn start_within(&self, meter: &Meter) -> Result<Simulation> {
        Simulation::new(&self.plan(meter)?, self.streams()())
    }

    /// Makes all the runs.
    pub fn run(&self, budget: &Budget) -> Result<Statistics> {
        self.replicate(&Meter::new(budget), |first, meter| {
            first.finish::<false>(meter, |_, _| Ok(()))
        })
    }

    /// Makes all the runs, and writes the events of the first to `out` as they happen.
    /// [`Recording::read_bytes`] reads them back.
    pub fn run_traced(
        &self,
        mut out: impl Write,
        format: TraceFormat,
        budget: &Budget,
    ) -> Result<Statistics> {
        self.replicate(&Meter::new(budget), |first, meter| {
            let mut writer = TraceWriter::begin(&mut out, format, first)?;
            first.finish::<true>(meter, |run, event| writer.event(run, event))?;
            writer.stop(first)
        })
    }

    /// Makes the first run, and keeps its events for plots and animations.
    pub fn record(&self, budget: &Budget) -> Result<Recording> {
        let meter = Meter::new(budget);
        Recording::of(self.start_within(&meter)?, &meter)
    }

    fn replicate(
        &self,
        meter: &Meter,
        first: impl FnOnce(&mut Simulation, &Meter) -> Result<()>,
    ) -> Result<Statistics> {
        let (plan, mut streams) = (self.plan(meter)?, self.streams());
        let mut statistics = Statistics::new(&plan);
        let mut run = Simulation::new(&plan, streams())?;
        first(&mut run, meter)?;
        statistics.add(&run, run.ending(), run.end(), meter);
        self.add_runs(
            &plan,
            self.replications,
            &mut streams,
            &mut statistics,
            meter,
        )?;
        match self.precision {
            Some(share) => self.refine(share, plan, streams, statistics, meter),
            None => Ok(statistics),
        }
    }

    /// Brings the runs to `count`.
    fn add_runs(
        &self,
        plan: &Arc<Plan>,
        count: u64,
        streams: &mut impl FnMut() -> fastrand::Rng,
        statistics: &mut Statistics,
        meter: &Meter,
    ) -> Result<()> {
        while statistics.runs() < count && statistics.stop().is_none() {
            let mut run = Simulation::new(plan, streams())?;
            // A stop here is met again by the run.
            let _ = meter.spend(16 + plan.model.rules.len() + plan.model.counters);
            run.finish::<false>(meter, |_, _| Ok(()))?;
            statistics.add(&run, run.ending(), run.end(), meter);
        }
        statistics.set_confidence(self.confidence);
        Ok(())
    }

    fn streams(&self) -> impl FnMut() -> fastrand::Rng + use<> {
        let mut seeds = fastrand::Rng::with_seed(self.seed);
        move || fastrand::Rng::with_seed(seeds.u64(..))
    }

    fn plan(&self, meter: &Meter) -> Result<Arc<Plan>> {
        self.validate()?;
        let model = Model::new(&self.net, !takes_time(&self.net), meter)?;
        model.refuse_relation()?;
        meter.charge(State::bytes(&model))?;
        let ticks = |time: &Fraction| &time.0 / &model.tick;
        let tokens = self
            .net
            .initial_marking()
            .iter()
            .copied()
            .fold(0, u64::saturating_add);
        let horizon = self.horizon.as_ref().map(ticks);
        Ok(Arc::new(Plan {
            tick: (
                model.tick.numerator().to_f64().value(),
                model.tick.denominator().to_f64().value(),
            ),
            warm_up: ticks(&self.warm_up).to_f64().value(),
            horizon: horizon.map(|end| {
                (
                    u128::try_from(end.floor()).unwrap_or(u128::MAX),
                    end.to_f64().value(),
                )
            }),
            instant_limit: INSTANT_LIMIT + 4 * tokens.min(4 * INSTANT_LIMIT),
            firings: if self.chooses_length() {
                precise::FIRST_FIRINGS
            } else {
                self.firings
            },
            firings_of: self
                .firings_of
                .map(|(id, count)| (model.ranks[id.index()], count)),
            condition: self.condition.clone(),
            laws: self.net.is_stochastic().then(|| Laws::new(&model).into()),
            predicates: self.predicates.clone(),
            distributions: self.distributions.clone(),
            is_instant: self.is_instant,
            model,
        }))
    }

    fn validate(&self) -> Result<()> {
        for predicate in self.predicates.iter().chain(&self.condition) {
            predicate.evaluate(&self.net, &self.net.initial_state())?;
        }
        let mistake = if self
            .horizon
            .iter()
            .chain([&self.warm_up])
            .any(|time| time.0 < RBig::ZERO)
        {
            "a time cannot be negative"
        } else if self
            .horizon
            .as_ref()
            .is_some_and(|end| self.warm_up.0 > RBig::ZERO && self.warm_up >= *end)
        {
            "the warm-up must end before the run does"
        } else if self.replications == 0 {
            "there must be at least one replication"
        } else if !(self.confidence > 0.0 && self.confidence < 1.0) {
            "the confidence level lies between 0 and 1, as 0.95 does"
        } else if self
            .firings_of
            .is_some_and(|(id, _)| id.index() >= self.net.transition_count())
        {
            "the transition to count is not one of the net's"
        } else if self
            .precision
            .is_some_and(|share| !(share > 0.0 && share < 1.0))
        {
            "the precision lies between 0 and 1, as 0.01 does"
        } else if self.is_instant
            && (self.firings < u64::MAX || self.firings_of.is_some() || self.condition.is_some())
        {
            "runs that are measured at a time cannot end before it"
        } else if self
            .distributions
            .iter()
            .any(|place| place.index() >= self.net.place_count())
        {
            "the place of a distribution is not one of the net's"
        } else {
            return Ok(());
        };
        Err(Error::invalid(mistake))
    }
}
