//! Nets with rates, solved as Markov chains.

use std::mem::MaybeUninit;

use super::{
    PLACET_MEASURE_MEAN_TIME, PLACET_MEASURE_MEAN_TOKENS, PLACET_MEASURE_PROBABILITY,
    PLACET_MEASURE_REACH_PROBABILITY, PLACET_MEASURE_THROUGHPUT, PLACET_MEASURE_UTILISATION,
    PLACET_MEASURE_WAITING_TIME, precision_of,
};
use crate::ffi::base::boundary::{
    bad_argument, change, create, offer, placet_str, placet_text, produce, required,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::net::placet_net;
use crate::ffi::report::{create_report, placet_report};
use crate::report::Report;
use crate::timed::{MarkovAnalyser, MarkovMeasures, Measure};
use crate::{Fraction, PlaceId, Result, TransitionId};

/// What to ask of a net with rates and immediate transitions, and how closely.
pub struct placet_markov_analyser(MarkovAnalyser);

impl AsMut<MarkovAnalyser> for placet_markov_analyser {
    fn as_mut(&mut self) -> &mut MarkovAnalyser {
        &mut self.0
    }
}

/// An analyser of the net's long run.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_new(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_markov_analyser>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_markov_analyser(MarkovAnalyser::new(
            &required(net)?.0,
        )))
    })
}

/// Computes with one of the `PLACET_PRECISION_*`. Nothing at a given time is exact.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_set_precision(
    analyser: Option<&mut placet_markov_analyser>,
    precision: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(analyser, error, |old| {
        Ok(old.precision(precision_of(precision)?))
    })
}

/// Aims for this many significant digits, from 1 to 15, in approximate measures.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_set_digits(
    analyser: Option<&mut placet_markov_analyser>,
    digits: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(analyser, error, |old| Ok(old.digits(digits)))
}

/// Solves with up to this many threads, the caller's among them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_set_threads(
    analyser: Option<&mut placet_markov_analyser>,
    threads: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(analyser, error, |old| Ok(old.threads(threads)))
}

/// Asks about a time such as "2 sec" in place of the long run, or about reaching the goal by then.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_set_time(
    analyser: Option<&mut placet_markov_analyser>,
    time: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(analyser, error, |old| {
        Ok(old.at(Fraction::parse_time(time.text()?)?))
    })
}

/// Asks only for the chance of reaching `goal`, which is copied, and the mean time until then.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_set_until(
    analyser: Option<&mut placet_markov_analyser>,
    goal: Option<&placet_formula>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(analyser, error, |old| {
        Ok(old.until(required(goal)?.0.clone()))
    })
}

/// Also asks for the probability of `predicate`, which is copied.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_add_probability(
    analyser: Option<&mut placet_markov_analyser>,
    predicate: Option<&placet_formula>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(analyser, error, |old| {
        Ok(old.probability(required(predicate)?.0.clone()))
    })
}

/// Also asks for the probability of each number of tokens in `place`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_add_distribution(
    analyser: Option<&mut placet_markov_analyser>,
    place: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(analyser, error, |old| {
        Ok(old.distribution(PlaceId::new(place)))
    })
}

/// Builds the chain, and solves it. It is an error if the net has other delays, a negative rate, a
/// trap of immediate transitions, or provably no end of states.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_solve(
    analyser: Option<&placet_markov_analyser>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_markov_measures>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(analyser)?
            .0
            .solve(budget)
            .map(placet_markov_measures)
    })
}

/// Frees the analyser.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_analyser_free(analyser: Option<Box<placet_markov_analyser>>) {
    drop(analyser);
}

/// The measures of a net with rates.
pub struct placet_markov_measures(MarkovMeasures);

impl placet_markov_measures {
    fn measure(&self, measure: u32, index: usize) -> Result<Option<&Measure>> {
        let (own, transition, place) = (&self.0, TransitionId::new(index), PlaceId::new(index));
        match measure {
            PLACET_MEASURE_THROUGHPUT => own.throughput(transition).map(Some),
            PLACET_MEASURE_UTILISATION => own.utilisation(transition).map(Some),
            PLACET_MEASURE_MEAN_TOKENS => own.mean_tokens(place).map(Some),
            PLACET_MEASURE_WAITING_TIME => own.waiting_time(place),
            PLACET_MEASURE_PROBABILITY => own.probability(index).map(Some),
            PLACET_MEASURE_REACH_PROBABILITY => own.reach_probability().map(Some),
            PLACET_MEASURE_MEAN_TIME => own.mean_time(),
            _ => Err(bad_argument(format!("a chain has no measure {measure}"))),
        }
    }
}

fn bounded(measure: Option<&Measure>, otherwise: f64) -> placet_bounded {
    placet_bounded {
        value: measure.map_or(otherwise, Measure::value),
        error: measure.and_then(Measure::error).unwrap_or(0.0),
    }
}

/// A figure, and the most by which it can be off.
#[repr(C)]
pub struct placet_bounded {
    /// The figure.
    pub value: f64,
    /// The bound, which is 0 if the figure is the `double` nearest to an exact fraction.
    pub error: f64,
}

/// The states in which time passes. Unless it is NULL, `vanishing` gets the number of the others.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_measures_states(
    measures: Option<&placet_markov_measures>,
    vanishing: Option<&mut MaybeUninit<usize>>,
) -> usize {
    offer(measures.map(|own| own.0.vanishing_count()), vanishing);
    measures.map_or(0, |own| own.0.tangible_count())
}

/// One of the `PLACET_MEASURE_*`, for the thing at `index`, but none of edges or dead states.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_measures_value(
    measures: Option<&placet_markov_measures>,
    measure: u32,
    index: usize,
    out: Option<&mut MaybeUninit<placet_bounded>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        Ok(bounded(
            required(measures)?.measure(measure, index)?,
            f64::NAN,
        ))
    })
}

/// The same as text: a fraction if it is exact, and otherwise the digits that its bound supports.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_measures_text(
    measures: Option<&placet_markov_measures>,
    measure: u32,
    index: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let found = required(measures)?.measure(measure, index)?;
        Ok(placet_text(
            found.map_or("NaN".to_owned(), Measure::to_string),
        ))
    })
}

/// The most tokens that a place whose distribution was asked for can hold then.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_measures_most_tokens(
    measures: Option<&placet_markov_measures>,
    place: usize,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let shares = required(measures)?.0.distribution(PlaceId::new(place))?;
        Ok(shares.last().map_or(0, |last| last.0))
    })
}

/// The probability that such a place holds exactly `tokens`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_measures_token_probability(
    measures: Option<&placet_markov_measures>,
    place: usize,
    tokens: u64,
    out: Option<&mut MaybeUninit<placet_bounded>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let shares = required(measures)?.0.distribution(PlaceId::new(place))?;
        let found = shares.binary_search_by_key(&tokens, |share| share.0).ok();
        Ok(bounded(found.map(|position| &shares[position].1), 0.0))
    })
}

/// The measures, as `placet timed` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_markov_measures(
    measures: Option<&placet_markov_measures>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || Ok(Report::markov(&required(measures)?.0)))
}

/// Frees the measures.
#[unsafe(no_mangle)]
pub extern "C" fn placet_markov_measures_free(measures: Option<Box<placet_markov_measures>>) {
    drop(measures);
}
