//! The predicates and distributions that a run measures on request, and its last instant.

use std::collections::BTreeMap;

use super::run::{Plan, Simulation};
use super::state::{Sample, State};
use crate::Result;
use crate::logic::Formula;
use crate::net::{Delay, Net};

/// The ticks since the warm-up for which each predicate has held, and each place has had each count.
#[derive(Clone)]
pub(super) struct Watch {
    is_idle: bool,
    predicates: Vec<f64>,
    distributions: Vec<BTreeMap<u64, f64>>,
    /// Of all the distributions.
    pub(super) entries: usize,
}

impl State {
    pub(super) fn satisfies(&self, net: &Net, predicate: &Formula) -> bool {
        let marking = &self.counters[..net.place_count()];
        match self.values.is_empty() {
            true => predicate.holds(net, marking),
            false => predicate.holds(net, &[marking, bytemuck::cast_slice(&self.values)].concat()),
        }
    }
}

impl Watch {
    pub(super) fn new(plan: &Plan) -> Self {
        Self {
            is_idle: plan.is_instant || plan.predicates.len() + plan.distributions.len() == 0,
            predicates: vec![0.0; plan.predicates.len()],
            distributions: vec![BTreeMap::new(); plan.distributions.len()],
            entries: 0,
        }
    }

    /// Notes that `state` lasts `until` some tick.
    #[inline]
    pub(super) fn note(&mut self, plan: &Plan, state: &State, until: impl FnOnce() -> f64) {
        if !self.is_idle {
            self.add(plan, state, until() - plan.warm_up - state.measured);
        }
    }

    fn add(&mut self, plan: &Plan, state: &State, ticks: f64) {
        if ticks <= 0.0 {
            return;
        }
        for (held, predicate) in self.predicates.iter_mut().zip(&plan.predicates) {
            if state.satisfies(&plan.model.net, predicate) {
                *held += ticks;
            }
        }
        for (counts, place) in self.distributions.iter_mut().zip(&plan.distributions) {
            *counts
                .entry(state.counters[place.index()])
                .or_insert_with(|| {
                    self.entries += 1;
                    0.0
                }) += ticks;
        }
    }

    /// Adds to `sample` its shares of `span`.
    fn complete(self, sample: Sample, span: f64) -> Sample {
        let shares = |counts: BTreeMap<u64, f64>| {
            counts
                .into_iter()
                .map(|(tokens, held)| (tokens, held / span))
                .collect()
        };
        Sample {
            probabilities: self.predicates.iter().map(|held| held / span).collect(),
            distributions: self.distributions.into_iter().map(shares).collect(),
            ..sample
        }
    }
}

impl Simulation {
    /// The means from the warm-up to `end`, in ticks. `None` if that is no time.
    pub(super) fn sample(&self, end: f64) -> Option<Sample> {
        let (sample, mut watch) = (
            self.state.sample(&self.plan.model, end)?,
            self.watch.clone(),
        );
        watch.note(&self.plan, &self.state, || end);
        Some(watch.complete(sample, end - self.plan.warm_up))
    }

    /// The figures of the present instant.
    pub(super) fn snapshot(&self) -> Result<Sample> {
        let (plan, mut watch) = (&*self.plan, Watch::new(&self.plan));
        watch.add(plan, &self.state, 1.0);
        let (ranks, rates) = (plan.model.ranks.iter(), self.rates()?);
        let sample = Sample {
            throughputs: ranks
                .clone()
                .map(|&rank| rates[rank].unwrap_or(f64::NAN))
                .collect(),
            utilisations: ranks
                .map(|&rank| self.state.activities[rank].in_progress as f64)
                .collect(),
            tokens: self.marking().iter().map(|&tokens| tokens as f64).collect(),
            ..Sample::default()
        };
        Ok(watch.complete(sample, 1.0))
    }

    /// By rank, a figure whose mean is the present rate of firing, if there is such.
    ///
    /// In a Markov chain, an immediate transition has the rate of all delays times its firings after
    /// the next of them ends.
    fn rates(&self) -> Result<Vec<Option<f64>>> {
        let (model, net) = (&self.plan.model, &self.plan.model.net);
        let Some(race) = &self.state.race else {
            return Ok(vec![None; model.rules.len()]);
        };
        let mut rates = Vec::from_iter(race.rates());
        let is_markovian = |id| {
            matches!(
                net.delay(id),
                Some(Delay::Exponential { .. } | Delay::Immediate { .. })
            )
        };
        if !rates.contains(&None) || !net.transitions().all(is_markovian) {
            return Ok(rates);
        }
        let (total, mut ahead) = (rates.iter().flatten().sum::<f64>(), self.clone());
        if let Some(due) = ahead.state.next_due() {
            ahead.wait::<false>(due)?;
        }
        while let Some(rank) = ahead.state.choose(model, &mut ahead.random)? {
            ahead.start::<false>(rank)?;
        }
        for (rate, (before, after)) in rates
            .iter_mut()
            .zip(self.state.activities.iter().zip(&ahead.state.activities))
        {
            rate.get_or_insert(total * (after.starts - before.starts) as f64);
        }
        Ok(rates)
    }
}
