//! Means over independent runs, with Student's confidence intervals.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::moments::{Estimate, Moments, Ratio, student};
use super::run::{Ending, Plan, Simulation};
use super::state::{Sample, ticks_f64};
use crate::base::{Meter, Stop};
use crate::net::Net;
use crate::{Error, ErrorKind, PlaceId, Result, TransitionId};

/// The measures of where runs spent their time.
#[derive(Clone, Debug, Default)]
struct Occupancy {
    throughputs: Vec<Moments>,
    utilisations: Vec<Moments>,
    /// The tokens of each place, above the rate at which they arrive.
    places: Vec<Ratio>,
    probabilities: Vec<Moments>,
    distributions: Vec<BTreeMap<u64, Moments>>,
}

impl Occupancy {
    fn add(&mut self, net: &Net, sample: Sample) {
        let mut arrivals = vec![0.0; net.place_count()];
        for (transition, throughput) in net.transitions().zip(&sample.throughputs) {
            for arc in net.outputs(transition) {
                arrivals[arc.place.index()] += throughput * arc.weight as f64;
            }
        }
        self.places.resize(arrivals.len(), Ratio::default());
        for ((place, tokens), arrivals) in self.places.iter_mut().zip(sample.tokens).zip(arrivals) {
            place.add(tokens, arrivals);
        }
        for (moments, values) in [
            (&mut self.throughputs, sample.throughputs),
            (&mut self.utilisations, sample.utilisations),
            (&mut self.probabilities, sample.probabilities),
        ] {
            moments.resize(values.len(), Moments::default());
            moments
                .iter_mut()
                .zip(values)
                .for_each(|(moments, value)| moments.add(value));
        }
        self.distributions
            .resize(sample.distributions.len(), BTreeMap::new());
        for (moments, shares) in self.distributions.iter_mut().zip(sample.distributions) {
            shares
                .into_iter()
                .for_each(|(tokens, share)| moments.entry(tokens).or_default().add(share));
        }
    }
}

/// What some runs measured after their warm-up.
///
/// Rates are per millisecond or, in a net without times, per step. Measures over time are errors
/// if a run ended with no time passed since its warm-up.
#[derive(Clone, Debug)]
#[must_use]
pub struct Statistics {
    runs: u64,
    dead_runs: u64,
    firings: u64,
    stop: Option<Stop>,
    by_steps: bool,
    is_instant: bool,
    has_condition: bool,
    places: Arc<[PlaceId]>,
    level: f64,
    /// Student's for the runs, if there are several.
    quantile: Option<f64>,
    duration: Moments,
    /// The durations of the runs that met their condition.
    passage: Moments,
    measures: Result<Occupancy>,
}

impl Statistics {
    pub(super) fn new(plan: &Plan) -> Self {
        Self {
            runs: 0,
            dead_runs: 0,
            firings: 0,
            stop: None,
            by_steps: plan.model.by_steps,
            is_instant: plan.is_instant,
            has_condition: plan.condition.is_some(),
            places: plan.distributions[..].into(),
            level: 0.95,
            quantile: None,
            duration: Moments::default(),
            passage: Moments::default(),
            measures: Ok(Occupancy::default()),
        }
    }

    /// Takes in a run that lasted until `end`, in ticks. One that the budget cut short counts only
    /// if it is the first.
    pub(super) fn add(
        &mut self,
        run: &Simulation,
        ending: Option<Ending>,
        end: f64,
        meter: &Meter,
    ) {
        if let Some(Ending::Stopped(stop)) = ending {
            self.stop = Some(stop);
            if self.runs > 0 {
                return;
            }
        }
        let is_dead = ending == Some(Ending::Dead);
        self.runs += 1;
        self.dead_runs += u64::from(is_dead);
        self.firings += run.starts;
        let lasted = if is_dead {
            ticks_f64(run.state.now)
        } else {
            end
        };
        self.duration.add(run.plan.milliseconds(lasted));
        if ending == Some(Ending::Condition) {
            self.passage.add(run.plan.milliseconds(lasted));
        }
        if self.measures.is_err() {
            return;
        }
        if matches!(ending, None | Some(Ending::Firings))
            && let Err(error) = run.check_time_passes(meter)
        {
            match error.kind() {
                ErrorKind::Stopped(stop) => self.stop = Some(stop),
                _ => self.measures = Err(error),
            }
        }
        let sample = match self.is_instant {
            true => self
                .stop
                .map_or_else(|| run.snapshot(), |stop| Err(stop.into())),
            false => run
                .sample(end)
                .ok_or_else(|| self.stop.map_or_else(|| unmeasured(run), Error::from)),
        };
        match (sample, &mut self.measures) {
            (Ok(sample), Ok(measures)) => measures.add(&run.plan.model.net, sample),
            (Err(error), Ok(_)) => self.measures = Err(error),
            (_, Err(_)) => {}
        }
    }

    pub(super) fn set_confidence(&mut self, level: f64) {
        self.level = level;
        self.quantile = self.quantile_for(self.runs);
    }

    fn quantile_for(&self, count: u64) -> Option<f64> {
        (count > 1).then(|| student(self.level, count - 1))
    }

    pub(super) fn stopped(self, stop: Option<Stop>) -> Self {
        Self { stop, ..self }
    }

    /// The number of runs that the figures come from.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// How many of them ended in a dead state.
    pub fn dead_runs(&self) -> u64 {
        self.dead_runs
    }

    /// The firings that they started in all, warm-up included.
    pub fn firings(&self) -> u64 {
        self.firings
    }

    /// What cut the runs short, if the budget did.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// Whether the net has no times, so that time is counted in steps.
    pub fn is_by_steps(&self) -> bool {
        self.by_steps
    }

    /// The time at which a run died or met a stop condition.
    pub fn duration(&self) -> Estimate {
        self.duration.estimate(self.quantile)
    }

    /// The transition's starts per unit of time. At a given time it is an error, unless the
    /// transition is exponential or the net has only rates and immediate transitions.
    pub fn throughput(&self, transition: TransitionId) -> Result<Estimate> {
        let found = self.pick(|all| all.throughputs.get(transition.index()))?;
        Some(found.estimate(self.quantile)).filter(|estimate| !estimate.mean.is_nan()).ok_or_else(|| {
            Error::unsupported("this transition has no throughput at an instant: measure it over a stretch of time")
        })
    }

    /// The mean number of the transition's firings in progress, or of its busy servers.
    pub fn utilisation(&self, transition: TransitionId) -> Result<Estimate> {
        Ok(self
            .pick(|all| all.utilisations.get(transition.index()))?
            .estimate(self.quantile))
    }

    /// The mean number of tokens in the place.
    pub fn mean_tokens(&self, place: PlaceId) -> Result<Estimate> {
        Ok(self
            .pick(|all| all.places.get(place.index()))?
            .above
            .estimate(self.quantile))
    }

    /// How long a token stays in the place on average, by Little's law. There is none if no token
    /// arrived, and none at a given time.
    pub fn waiting_time(&self, place: PlaceId) -> Result<Option<Estimate>> {
        let ratio = self.pick(|all| all.places.get(place.index()))?;
        Ok(ratio.estimate(self.quantile).filter(|_| !self.is_instant))
    }

    /// The probability of the predicate at `index` among those given to
    /// [`Simulator::probability`](super::Simulator::probability).
    pub fn probability(&self, index: usize) -> Result<Estimate> {
        Ok(self.share(*self.pick(|all| all.probabilities.get(index))?))
    }

    /// Each number of tokens that the place was seen to hold, in order, with its probability. The
    /// place must have been given to [`Simulator::distribution`](super::Simulator::distribution).
    pub fn distribution(&self, place: PlaceId) -> Result<Vec<(u64, Estimate)>> {
        let shares = self.shares(place)?.iter();
        Ok(shares
            .map(|(&tokens, moments)| (tokens, self.share(moments.padded(self.runs))))
            .collect())
    }

    /// One probability of that [distribution](Self::distribution), also for a number never seen.
    pub fn token_probability(&self, place: PlaceId, tokens: u64) -> Result<Estimate> {
        let moments = self
            .shares(place)?
            .get(&tokens)
            .copied()
            .unwrap_or_default();
        Ok(self.share(moments.padded(self.runs)))
    }

    fn shares(&self, place: PlaceId) -> Result<&BTreeMap<u64, Moments>> {
        let position = self.places.iter().position(|&known| known == place);
        let position = position
            .ok_or_else(|| Error::invalid("the distribution of this place was not asked for"))?;
        self.pick(|all| all.distributions.get(position))
    }

    /// The share of the runs that met their [condition](super::Simulator::until), if they had one.
    pub fn reach_probability(&self) -> Option<Estimate> {
        let reached = Moments::ones(self.passage.count()).padded(self.runs);
        self.has_condition
            .then(|| reached.proportion(self.quantile))
    }

    /// The mean time of the runs that met their condition, if any did.
    pub fn mean_time(&self) -> Option<Estimate> {
        let count = self.passage.count();
        (count > 0).then(|| self.passage.estimate(self.quantile_for(count)))
    }

    /// How many predicates were measured.
    pub(crate) fn predicate_count(&self) -> usize {
        self.measures
            .as_ref()
            .map_or(0, |all| all.probabilities.len())
    }

    /// Whether the measures are those of one instant.
    pub(crate) fn is_instant(&self) -> bool {
        self.is_instant
    }

    /// The places whose distributions were asked for.
    pub(crate) fn watched_places(&self) -> &[PlaceId] {
        &self.places
    }

    fn share(&self, moments: Moments) -> Estimate {
        match self.is_instant {
            true => moments.proportion(self.quantile),
            false => moments.estimate(self.quantile),
        }
    }

    fn pick<'a, T>(&'a self, pick: impl FnOnce(&'a Occupancy) -> Option<T>) -> Result<T> {
        pick(self.measures.as_ref().map_err(Error::clone)?)
            .ok_or_else(|| Error::invalid("the index is out of range"))
    }
}

fn unmeasured(run: &Simulation) -> Error {
    let time = run.time_text();
    Error::invalid(format!(
        "a run ended at time {time}, with no time passed since its warm-up, so there are no measures over time"
    ))
}
