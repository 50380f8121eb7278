//! Diagnosers and monitors.

mod outcome;

use std::mem::MaybeUninit;

use self::outcome::{placet_diagnosability, placet_diagnosis};
use crate::diagnosis::{Diagnoser, Monitor};
use crate::ffi::base::boundary::{change, create, guard, placet_str, required, slice};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::placet_net;
use crate::net::Net;
use crate::{Result, TransitionId};

/// A net with the faults to look for. A supervisor sees each visible transition as its label, or as
/// its name if it has none.
pub struct placet_diagnoser(Diagnoser);

/// A diagnosis that takes one label at a time, and keeps its search from call to call.
pub struct placet_monitor(Monitor, Net);

impl AsMut<Diagnoser> for placet_diagnoser {
    fn as_mut(&mut self) -> &mut Diagnoser {
        &mut self.0
    }
}

/// # Safety
/// As for [`slice`].
unsafe fn transitions(indexes: *const usize, count: usize) -> Result<Vec<TransitionId>> {
    // SAFETY: by this function's contract.
    let indexes = unsafe { slice(indexes, count) }?;
    Ok(indexes.iter().copied().map(TransitionId::new).collect())
}

/// A diagnoser of the transitions in `faults`. Results list them in this order, without repeats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_diagnoser_new(
    net: Option<&placet_net>,
    faults: *const usize,
    count: usize,
    out: Option<&mut MaybeUninit<Box<placet_diagnoser>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `count` entries.
        let faults = unsafe { transitions(faults, count) }?;
        Diagnoser::new(&required(net)?.0, &faults).map(placet_diagnoser)
    })
}

/// Sets the transitions that are not seen, besides the net's silent ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_diagnoser_set_hidden(
    diagnoser: Option<&mut placet_diagnoser>,
    hidden: *const usize,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(diagnoser, error, |own| {
        // SAFETY: the caller's array has `count` entries.
        let hidden = unsafe { transitions(hidden, count) }?;
        Diagnoser::hiding(own.net(), own.faults(), &hidden)
    })
}

/// The status of each fault after `labels`, with explanations. `sensors` gives the sensor that saw
/// each label, and only the order within a sensor counts. If it is NULL, one sensor saw them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_diagnoser_diagnose(
    diagnoser: Option<&placet_diagnoser>,
    labels: *const placet_str,
    sensors: *const usize,
    count: usize,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_diagnosis>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let diagnoser = &required(diagnoser)?.0;
        // SAFETY: the caller's arrays have `count` entries.
        let (labels, sensors) = unsafe { (slice(labels, count)?, slice(sensors, count).ok()) };
        let mut monitor = diagnoser.monitor();
        for (index, label) in labels.iter().enumerate() {
            monitor.observe_at(sensors.map_or(0, |all| all[index]), label.text()?);
        }
        Ok(placet_diagnosis::new(
            diagnoser.net(),
            monitor.explain(budget)?,
        ))
    })
}

/// For each fault, whether no two endless runs show the same endless sequence of labels, one with
/// the fault and one without. On an unbounded net this may not end without a budget.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnoser_diagnosability(
    diagnoser: Option<&placet_diagnoser>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_diagnosability>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let diagnoser = &required(diagnoser)?.0;
        Ok(placet_diagnosability::new(
            diagnoser.net(),
            diagnoser.diagnosability(budget)?,
        ))
    })
}

/// Frees the diagnoser.
#[unsafe(no_mangle)]
pub extern "C" fn placet_diagnoser_free(diagnoser: Option<Box<placet_diagnoser>>) {
    drop(diagnoser);
}

/// A monitor that has seen nothing yet.
#[unsafe(no_mangle)]
pub extern "C" fn placet_monitor_new(
    diagnoser: Option<&placet_diagnoser>,
    out: Option<&mut MaybeUninit<Box<placet_monitor>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(diagnoser).map(|own| placet_monitor(own.0.monitor(), own.0.net().clone()))
    })
}

/// Notes the next label of a sensor, which is any number. The work waits for the next question.
#[unsafe(no_mangle)]
pub extern "C" fn placet_monitor_observe(
    monitor: Option<&mut placet_monitor>,
    sensor: usize,
    label: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(monitor)?.0.observe_at(sensor, label.text()?);
        Ok(())
    })
}

/// The status of each fault after the labels so far. `explains` asks for the explanations too,
/// which are as long as the observation.
#[unsafe(no_mangle)]
pub extern "C" fn placet_monitor_diagnosis(
    monitor: Option<&mut placet_monitor>,
    explains: bool,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_diagnosis>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let placet_monitor(monitor, net) = required(monitor)?;
        let diagnosis = match explains {
            true => monitor.explain(budget)?,
            false => monitor.diagnosis(budget)?,
        };
        Ok(placet_diagnosis::new(net, diagnosis))
    })
}

/// Frees the monitor.
#[unsafe(no_mangle)]
pub extern "C" fn placet_monitor_free(monitor: Option<Box<placet_monitor>>) {
    drop(monitor);
}
