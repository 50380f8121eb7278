//! Simulating on until the confidence intervals are as narrow as was asked.

use std::sync::Arc;

use dashu_ratio::RBig;

use super::run::Plan;
use super::{Estimate, Simulator, Statistics};
use crate::base::Meter;
use crate::{Fraction, Result};

/// The length of the first runs, if no end is given.
pub(super) const FIRST_FIRINGS: u64 = 10_000;
/// Fewer runs tell too little about their own spread to stop on.
const FEWEST_RUNS: u64 = 30;
/// A probability that no run has met counts as this much, so that the search for it ends.
const NEVER_SEEN: f64 = 1e-3;

impl Simulator {
    /// Whether the length of a run is left to the precision.
    pub(super) fn chooses_length(&self) -> bool {
        let has_end = self.horizon.is_some()
            || self.firings < u64::MAX
            || self.firings_of.is_some()
            || self.condition.is_some();
        self.precision.is_some() && !has_end
    }

    /// Goes on from the `statistics` of the first runs of `plan`.
    pub(super) fn refine(
        &self,
        share: f64,
        plan: Arc<Plan>,
        mut streams: impl FnMut() -> fastrand::Rng,
        mut statistics: Statistics,
        meter: &Meter,
    ) -> Result<Statistics> {
        if self.chooses_length() {
            return self.lengthen(share, streams, statistics, meter);
        }
        while statistics.stop().is_none() {
            let (runs, shortfall) = (statistics.runs(), self.shortfall(share, &statistics)?);
            if shortfall <= 1.0 && runs >= FEWEST_RUNS {
                break;
            }
            let count = (runs as f64 * shortfall.clamp(1.1, 4.0)) as u64;
            self.add_runs(
                &plan,
                count.max(FEWEST_RUNS),
                &mut streams,
                &mut statistics,
                meter,
            )?;
        }
        Ok(statistics)
    }

    /// More runs leave the bias of their beginnings as it is, and longer ones do not even out the
    /// choice of a recurrent class. So each round has some of both.
    fn lengthen(
        &self,
        share: f64,
        mut streams: impl FnMut() -> fastrand::Rng,
        mut statistics: Statistics,
        meter: &Meter,
    ) -> Result<Statistics> {
        let warm_up = self.warm_up.to_f64();
        let mut length = Some(statistics.duration().mean)
            .filter(|&mean| mean > 0.0)
            .unwrap_or(1.0)
            .max(warm_up);
        let mut runs = self.replications.max(FEWEST_RUNS) as f64;
        while statistics.stop().is_none() {
            let time = |time: f64| Fraction(RBig::try_from(time).unwrap_or_default());
            let round = self
                .clone()
                .warm_up(time(warm_up.max(length / 9.0)))
                .until_time(time(warm_up.max(length / 9.0) + length));
            let meter = meter.scoped();
            let plan = round.plan(&meter)?;
            let mut next = Statistics::new(&plan);
            self.add_runs(&plan, runs as u64, &mut streams, &mut next, &meter)?;
            if next.stop().is_some() && next.firings() < statistics.firings() {
                return Ok(statistics.stopped(next.stop()));
            }
            statistics = next;
            let shortfall = if statistics.stop().is_none() {
                self.shortfall(share, &statistics)?
            } else {
                0.0
            };
            if shortfall <= 1.0 {
                break;
            }
            let growth = (1.3 * shortfall).clamp(2.0, 16.0);
            // A run that has died costs nothing more, and tells nothing more.
            let more = if statistics.dead_runs() > 0 {
                growth
            } else {
                growth.cbrt()
            };
            (length, runs) = (length * (growth / more).max(1.5), runs * more);
        }
        Ok(statistics)
    }

    /// About how many times the work so far the precision needs.
    fn shortfall(&self, share: f64, statistics: &Statistics) -> Result<f64> {
        let net = &self.net;
        let estimates: Vec<Estimate> = if let Some(reached) = statistics.reach_probability() {
            [reached]
                .into_iter()
                .chain(statistics.mean_time())
                .collect()
        } else if self.predicates.is_empty() {
            let tokens = net.places().map(|place| statistics.mean_tokens(place));
            let throughputs = net
                .transitions()
                .filter_map(|id| statistics.throughput(id).ok());
            tokens.chain(throughputs.map(Ok)).collect::<Result<_>>()?
        } else {
            (0..self.predicates.len())
                .map(|index| statistics.probability(index))
                .collect::<Result<_>>()?
        };
        let ratio = |Estimate { mean, margin }| {
            margin.unwrap_or(f64::INFINITY) / (share * if mean > 0.0 { mean } else { NEVER_SEEN })
        };
        Ok(estimates.into_iter().map(ratio).fold(0.0, f64::max).powi(2))
    }
}
