//! Random runs, and their traces.

use std::mem::MaybeUninit;

pub(crate) use super::statistics::placet_statistics;
use crate::ffi::base::boundary::{
    change, create, guard, placet_str, placet_text, required, within,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::base::output::{Sink, placet_output_callbacks};
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::net::placet_net;
use crate::ffi::net::timing::{exactly, store_number};
use crate::timed::{Ending, Event, EventKind, Simulation, Simulator, TraceFormat};
use crate::{PlaceId, TransitionId};

/// Options for random runs of a net. A run ends when the net is dead, at the first stop condition
/// that it meets, or with the budget. A net without times runs by steps, and counts time in them.
pub struct placet_simulator(pub(crate) Simulator);

impl AsMut<Simulator> for placet_simulator {
    fn as_mut(&mut self) -> &mut Simulator {
        &mut self.0
    }
}

/// A simulator of one run with seed 0, no warm-up and no stop condition.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_new(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_simulator>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_simulator(Simulator::new(&required(net)?.0)))
    })
}

/// Sets the seed. The same seed gives the same runs.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_seed(
    simulator: Option<&mut placet_simulator>,
    seed: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| Ok(old.seed(seed)))
}

/// Leaves a time such as "500" (milliseconds) or "2 sec" out of each run's statistics.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_warm_up(
    simulator: Option<&mut placet_simulator>,
    time: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| {
        Ok(old.warm_up(crate::Fraction::parse_time(time.text()?)?))
    })
}

/// Ends each run at a time such as "1 min".
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_until_time(
    simulator: Option<&mut placet_simulator>,
    time: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| {
        Ok(old.until_time(crate::Fraction::parse_time(time.text()?)?))
    })
}

/// Ends each run once it has started `count` firings.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_until_firings(
    simulator: Option<&mut placet_simulator>,
    count: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| Ok(old.until_firings(count)))
}

/// Ends each run once it has started `transition` `count` times.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_until_fired(
    simulator: Option<&mut placet_simulator>,
    transition: usize,
    count: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| {
        Ok(old.until_fired(TransitionId::new(transition), count))
    })
}

/// Ends each run once its marking satisfies `condition`, which is copied.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_until(
    simulator: Option<&mut placet_simulator>,
    condition: Option<&placet_formula>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| {
        Ok(old.until(required(condition)?.0.clone()))
    })
}

/// Sets the number of independent runs, and the level of their confidence intervals, such as 0.95.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_replications(
    simulator: Option<&mut placet_simulator>,
    count: u64,
    confidence: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| {
        Ok(old.replications(count).confidence(confidence))
    })
}

/// Ends each run at a time such as "1 min", and measures that instant in place of the whole run.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_time(
    simulator: Option<&mut placet_simulator>,
    time: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| {
        Ok(old.at(crate::Fraction::parse_time(time.text()?)?))
    })
}

/// Also measures the probability of `predicate`, which is copied.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_add_probability(
    simulator: Option<&mut placet_simulator>,
    predicate: Option<&placet_formula>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| {
        Ok(old.probability(required(predicate)?.0.clone()))
    })
}

/// Also measures the probability of each number of tokens in `place`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_add_distribution(
    simulator: Option<&mut placet_simulator>,
    place: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| {
        Ok(old.distribution(PlaceId::new(place)))
    })
}

/// Goes on until each margin is at most this share of its mean, such as 0.01. Runs that are told
/// when to end become more, and others both longer and more.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_set_precision(
    simulator: Option<&mut placet_simulator>,
    share: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(simulator, error, |old| Ok(old.precision(share)))
}

/// Makes all the runs.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_run(
    simulator: Option<&placet_simulator>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_statistics>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(simulator)?.0.run(budget).map(placet_statistics)
    })
}

/// A trace with the columns `time`, `event`, `transition` and `tokens`.
pub const PLACET_TRACE_CSV: u32 = 0;
/// A trace with one JSON object on each line.
pub const PLACET_TRACE_JSON_LINES: u32 = 1;

/// Makes all the runs, and streams the events of the first in one of the `PLACET_TRACE_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_simulator_run_traced(
    simulator: Option<&placet_simulator>,
    format: u32,
    output: *const placet_output_callbacks,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_statistics>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid.
        let sink = unsafe { Sink::new(output) }?;
        let (simulator, out) = (&required(simulator)?.0, required(out)?);
        let format =
            [TraceFormat::Csv, TraceFormat::JsonLines][within(format as usize, 2, "trace format")?];
        let budget = placet_budget::or_unlimited(budget);
        let statistics = sink.fill(|output| simulator.run_traced(output, format, &budget))?;
        out.write(Box::new(placet_statistics(statistics)));
        Ok(())
    })
}

/// Frees the simulator.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_free(simulator: Option<Box<placet_simulator>>) {
    drop(simulator);
}

/// What an event does. Later versions may add values.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_event_kind {
    /// Nothing: the run is over.
    PLACET_EVENT_NONE = 0,
    /// A transition takes its inputs and runs its action.
    PLACET_EVENT_START = 1,
    /// A firing ends, and its outputs appear.
    PLACET_EVENT_END = 2,
    /// A transition does both in one step: it has a random delay, is immediate, or is in a net
    /// without times.
    PLACET_EVENT_FIRE = 3,
}

/// Something that happens in a run.
#[repr(C)]
pub struct placet_event {
    /// What happens.
    pub kind: placet_event_kind,
    /// The transition that it happens to.
    pub transition: usize,
    /// The milliseconds since the run began, or the number of the step.
    pub time: f64,
}

impl From<Option<Event>> for placet_event {
    fn from(event: Option<Event>) -> Self {
        let kind = match event.map(|event| event.kind) {
            None => placet_event_kind::PLACET_EVENT_NONE,
            Some(EventKind::Start) => placet_event_kind::PLACET_EVENT_START,
            Some(EventKind::End) => placet_event_kind::PLACET_EVENT_END,
            Some(EventKind::Fire) => placet_event_kind::PLACET_EVENT_FIRE,
        };
        let (transition, time) =
            event.map_or((0, 0.0), |event| (event.transition.index(), event.time));
        Self {
            kind,
            transition,
            time,
        }
    }
}

/// A run in progress.
pub struct placet_simulation(Simulation);

/// The first run, before its first event.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulator_start(
    simulator: Option<&placet_simulator>,
    out: Option<&mut MaybeUninit<Box<placet_simulation>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(simulator)?.0.start().map(placet_simulation)
    })
}

/// Makes the next event, whose kind is `PLACET_EVENT_NONE` once the run is over.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulation_step(
    simulation: Option<&mut placet_simulation>,
    out: Option<&mut MaybeUninit<placet_event>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(out)?.write(required(simulation)?.0.step()?.into());
        Ok(())
    })
}

/// The time of the last event.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulation_time(
    simulation: Option<&placet_simulation>,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        store_number(exactly(&required(simulation)?.0.time()), value, exact)
    })
}

/// Lends the marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulation_marking(simulation: Option<&placet_simulation>) -> *const u64 {
    simulation.map_or(std::ptr::null(), |own| own.0.marking().as_ptr())
}

/// Lends the values of the variables.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulation_values(simulation: Option<&placet_simulation>) -> *const i64 {
    simulation.map_or(std::ptr::null(), |own| own.0.values().as_ptr())
}

/// Whether the run is over because nothing is enabled or in progress.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulation_is_dead(simulation: Option<&placet_simulation>) -> bool {
    simulation.is_some_and(|own| own.0.ending() == Some(Ending::Dead))
}

/// Frees the run.
#[unsafe(no_mangle)]
pub extern "C" fn placet_simulation_free(simulation: Option<Box<placet_simulation>>) {
    drop(simulation);
}
