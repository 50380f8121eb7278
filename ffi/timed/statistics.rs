//! What random runs measured.

use std::mem::MaybeUninit;

use super::{
    PLACET_MEASURE_MEAN_TIME, PLACET_MEASURE_MEAN_TOKENS, PLACET_MEASURE_PROBABILITY,
    PLACET_MEASURE_REACH_PROBABILITY, PLACET_MEASURE_THROUGHPUT, PLACET_MEASURE_UTILISATION,
    PLACET_MEASURE_WAITING_TIME,
};
use crate::ffi::base::boundary::{bad_argument, offer, produce, required};
use crate::ffi::base::budget::placet_stop;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::timed::{Estimate, Statistics};
use crate::{PlaceId, TransitionId};

/// What some runs measured after their warm-up.
pub struct placet_statistics(pub(crate) Statistics);

/// The mean of a figure over the runs.
#[repr(C)]
pub struct placet_estimate {
    /// The mean.
    pub mean: f64,
    /// Half the width of its confidence interval, which is infinite for one run.
    pub margin: f64,
}

impl From<Estimate> for placet_estimate {
    fn from(estimate: Estimate) -> Self {
        Self {
            mean: estimate.mean,
            margin: estimate.margin.unwrap_or(f64::INFINITY),
        }
    }
}

/// The number of runs that the figures come from. Unless they are NULL, `dead` gets how many ended
/// in a dead state, and `firings` how many firings they started in all.
#[unsafe(no_mangle)]
pub extern "C" fn placet_statistics_runs(
    statistics: Option<&placet_statistics>,
    dead: Option<&mut MaybeUninit<u64>>,
    firings: Option<&mut MaybeUninit<u64>>,
) -> u64 {
    offer(statistics.map(|own| own.0.dead_runs()), dead);
    offer(statistics.map(|own| own.0.firings()), firings);
    statistics.map_or(0, |own| own.0.runs())
}

/// The limit that cut the runs short, if one did.
#[unsafe(no_mangle)]
pub extern "C" fn placet_statistics_stop(statistics: Option<&placet_statistics>) -> placet_stop {
    statistics.and_then(|own| own.0.stop()).into()
}

/// The time at which a run died or met a stop condition.
#[unsafe(no_mangle)]
pub extern "C" fn placet_statistics_duration(
    statistics: Option<&placet_statistics>,
    out: Option<&mut MaybeUninit<placet_estimate>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || Ok(required(statistics)?.0.duration().into()))
}

/// One of the `PLACET_MEASURE_*`, for the thing at `index`, but none of edges or dead states. The
/// goal is the condition of `placet_simulator_set_until`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_statistics_measure(
    statistics: Option<&placet_statistics>,
    measure: u32,
    index: usize,
    out: Option<&mut MaybeUninit<placet_estimate>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let statistics = &required(statistics)?.0;
        let or_none = |found: Option<Estimate>| {
            found.unwrap_or(Estimate {
                mean: f64::NAN,
                margin: None,
            })
        };
        let estimate = match measure {
            PLACET_MEASURE_THROUGHPUT => statistics.throughput(TransitionId::new(index)),
            PLACET_MEASURE_UTILISATION => statistics.utilisation(TransitionId::new(index)),
            PLACET_MEASURE_MEAN_TOKENS => statistics.mean_tokens(PlaceId::new(index)),
            PLACET_MEASURE_WAITING_TIME => {
                statistics.waiting_time(PlaceId::new(index)).map(or_none)
            }
            PLACET_MEASURE_PROBABILITY => statistics.probability(index),
            PLACET_MEASURE_REACH_PROBABILITY => statistics
                .reach_probability()
                .ok_or_else(|| bad_argument("the runs had no condition")),
            PLACET_MEASURE_MEAN_TIME => Ok(or_none(statistics.mean_time())),
            _ => Err(bad_argument(format!(
                "a simulation has no measure {measure}"
            ))),
        };
        estimate.map(Into::into)
    })
}

/// The most tokens that a place whose distribution was asked for was seen to hold.
#[unsafe(no_mangle)]
pub extern "C" fn placet_statistics_most_tokens(
    statistics: Option<&placet_statistics>,
    place: usize,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let shares = required(statistics)?.0.distribution(PlaceId::new(place))?;
        Ok(shares.last().map_or(0, |last| last.0))
    })
}

/// The probability that such a place holds exactly `tokens`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_statistics_token_probability(
    statistics: Option<&placet_statistics>,
    place: usize,
    tokens: u64,
    out: Option<&mut MaybeUninit<placet_estimate>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        Ok(required(statistics)?
            .0
            .token_probability(PlaceId::new(place), tokens)?
            .into())
    })
}

/// Frees the statistics.
#[unsafe(no_mangle)]
pub extern "C" fn placet_statistics_free(statistics: Option<Box<placet_statistics>>) {
    drop(statistics);
}
