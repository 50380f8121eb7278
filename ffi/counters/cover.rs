//! Deciding counter machines, and the evidence and measurements that come of it.

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::backward::{
    Algorithm, Certificate, CounterMachine, Minimality, Profile, Safety, SafetyReport, Schedule,
    ScheduleStep, Search, Verifier, Violation, Witness,
};
use crate::ffi::base::boundary::{
    bad_argument, create, guard, offer, placet_str, placet_text, required,
};
use crate::ffi::base::budget::{create_within, placet_budget, placet_stop};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::counters::machine::placet_machine;
use crate::ffi::counters::sets::placet_sets;
use crate::ffi::report::{create_report, placet_report};
use crate::logic::Reason;
use crate::report::Report;

/// Whether the target of a counter machine can be reached.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_safety {
    /// Neither was shown, for a reason that the result gives.
    PLACET_SAFETY_UNKNOWN = 0,
    /// No initial state leads into the target.
    PLACET_SAFETY_SAFE = 1,
    /// Some initial state does.
    PLACET_SAFETY_UNSAFE = 2,
}

/// A verdict on a counter machine, with its evidence.
pub struct placet_cover {
    machine: Arc<CounterMachine>,
    outcome: SafetyReport,
    reason: Option<String>,
}

impl placet_cover {
    fn new(machine: &Arc<CounterMachine>, outcome: SafetyReport) -> Self {
        let reason = match outcome.verdict() {
            Safety::Unknown(reason) => Some(reason.to_string()),
            _ => None,
        };
        Self {
            machine: Arc::clone(machine),
            outcome,
            reason,
        }
    }
}

fn witness(cover: Option<&placet_cover>) -> Option<&Witness> {
    cover?.outcome.witness()
}

fn schedule(cover: Option<&placet_cover>) -> Option<&Schedule> {
    witness(cover)?.schedule()
}

fn profile(cover: Option<&placet_cover>) -> Option<&Profile> {
    cover?.outcome.profile()
}

/// Decides a machine with the fast engine.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_check(
    machine: Option<&placet_machine>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_cover>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let machine = &required(machine)?.machine;
        Ok(placet_cover::new(
            machine,
            Verifier::new(machine).check(budget),
        ))
    })
}

/// As `placet_machine_check`, but goes on until a counterexample is proved to have the fewest threads
/// and then the fewest steps, or the budget ends.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_check_minimal(
    machine: Option<&placet_machine>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_cover>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let machine = &required(machine)?.machine;
        let outcome = Verifier::new(machine).minimal(true).check(budget);
        Ok(placet_cover::new(machine, outcome))
    })
}

/// Decides a machine with Babylon's `algorithm` 1, 2 or 3 over a provider of sets, with or without
/// pruning by invariants. The result has a profile.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_search(
    machine: Option<&placet_machine>,
    sets: Option<&mut placet_sets>,
    algorithm: u32,
    pruning: bool,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_cover>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let machine = &required(machine)?.machine;
        let search = Search::new(machine)
            .pruning(pruning)
            .algorithm(match algorithm {
                1 => Algorithm::Plain,
                2 => Algorithm::OnTheFly,
                3 => Algorithm::FullySymbolic,
                _ => return Err(bad_argument(format!("there is no algorithm {algorithm}"))),
            });
        Ok(placet_cover::new(
            machine,
            required(sets)?.search(&search, budget),
        ))
    })
}

/// Succeeds if the text of a `certificate` proves the machine safe. If it does not, the status is
/// `PLACET_ERROR_INVALID` and the message says what fails.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_certify(
    machine: Option<&placet_machine>,
    certificate: placet_str,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let machine = &required(machine)?.machine;
        Certificate::parse(certificate.text()?, machine)?
            .check(machine, &placet_budget::or_unlimited(budget))
    })
}

/// Whether the target can be reached.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_verdict(cover: Option<&placet_cover>) -> placet_safety {
    match cover.map(|own| own.outcome.verdict()) {
        Some(Safety::Safe) => placet_safety::PLACET_SAFETY_SAFE,
        Some(Safety::Unsafe) => placet_safety::PLACET_SAFETY_UNSAFE,
        _ => placet_safety::PLACET_SAFETY_UNKNOWN,
    }
}

/// Lends the reason for an unknown verdict.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_reason(cover: Option<&placet_cover>) -> placet_str {
    placet_str::or_empty(cover.and_then(|own| own.reason.as_deref()))
}

/// The limit that left the verdict unknown, if one did.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_stop(cover: Option<&placet_cover>) -> placet_stop {
    match cover.map(|own| own.outcome.verdict()) {
        Some(&Safety::Unknown(Reason::Stopped(stop))) => Some(stop).into(),
        _ => None.into(),
    }
}

/// The text of the checked certificate of a safe verdict.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_certificate(
    cover: Option<&placet_cover>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let placet_cover {
            machine, outcome, ..
        } = required(cover)?;
        let certificate = outcome
            .certificate()
            .ok_or_else(|| bad_argument("the verdict is not safe"))?;
        certificate.to_text(machine).map(placet_text)
    })
}

/// Lends the state that the witness of an unsafe verdict starts in, a value for each variable, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_initial(cover: Option<&placet_cover>) -> *const u64 {
    witness(cover).map_or(std::ptr::null(), |witness| witness.initial().as_ptr())
}

/// The number of rules that the witness fires.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_length(cover: Option<&placet_cover>) -> usize {
    witness(cover).map_or(0, |witness| witness.rules().len())
}

/// Lends the positions of the witness's rules, in firing order, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_rules(cover: Option<&placet_cover>) -> *const usize {
    witness(cover).map_or(std::ptr::null(), |witness| witness.rules().as_ptr())
}

/// Whether it is proved that no counterexample has fewer threads, or else fewer tokens at its start.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_has_fewest_threads(cover: Option<&placet_cover>) -> bool {
    let minimality = cover.and_then(|own| own.outcome.minimality());
    minimality.is_some_and(|minimality| minimality != Minimality::Unproved)
}

/// Whether it is also proved that none with as many has fewer steps.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_has_fewest_steps(cover: Option<&placet_cover>) -> bool {
    cover.and_then(|own| own.outcome.minimality()) == Some(Minimality::ThreadsAndSteps)
}

/// The number of threads in the counterexample to a thread program or to Global Machines.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_thread_count(cover: Option<&placet_cover>) -> usize {
    schedule(cover).map_or(0, |schedule| schedule.threads().len())
}

/// Lends the name of one of those threads, such as "Worker#2".
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_thread_name(
    cover: Option<&placet_cover>,
    thread: usize,
) -> placet_str {
    placet_str::or_empty(
        schedule(cover)
            .and_then(|schedule| schedule.threads().get(thread))
            .map(String::as_str),
    )
}

/// One thread's execution of one statement or move.
#[repr(C)]
pub struct placet_thread_step {
    /// The thread, numbered from 0.
    pub thread: usize,
    /// The line of the source, counted from 1.
    pub line: usize,
    /// The statement or move.
    pub text: placet_str,
    /// What other threads can see of it, in words.
    pub effect: placet_str,
}

/// Whether that counterexample has a step at `index`. If so it is stored in `step`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_thread_step(
    cover: Option<&placet_cover>,
    index: usize,
    step: Option<&mut MaybeUninit<placet_thread_step>>,
) -> bool {
    let found = schedule(cover).and_then(|schedule| schedule.steps().get(index));
    offer(found.map(lent_step), step)
}

/// As `placet_cover_thread_step`, for the steps that the threads of a deadlock cannot take.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_blocked_step(
    cover: Option<&placet_cover>,
    index: usize,
    step: Option<&mut MaybeUninit<placet_thread_step>>,
) -> bool {
    let found = schedule(cover).and_then(|schedule| schedule.blocked().get(index));
    offer(found.map(lent_step), step)
}

fn lent_step(step: &ScheduleStep) -> placet_thread_step {
    placet_thread_step {
        thread: step.thread,
        line: step.line,
        text: placet_str::new(&step.text),
        effect: placet_str::new(&step.effect),
    }
}

/// What is wrong at the end of a counterexample to threads.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_thread_fault {
    /// There is no such counterexample.
    PLACET_THREAD_FAULT_NONE = 0,
    /// An assertion or a `never` property fails.
    PLACET_THREAD_FAULT_PROPERTY = 1,
    /// An integer would get a value outside its range.
    PLACET_THREAD_FAULT_RANGE = 2,
    /// No thread can move, and one has not finished.
    PLACET_THREAD_FAULT_DEADLOCK = 3,
}

/// What is wrong at the end of that counterexample.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_violation(cover: Option<&placet_cover>) -> placet_thread_fault {
    match schedule(cover).map(Schedule::violation) {
        None => placet_thread_fault::PLACET_THREAD_FAULT_NONE,
        Some(Violation::Property) => placet_thread_fault::PLACET_THREAD_FAULT_PROPERTY,
        Some(Violation::Range) => placet_thread_fault::PLACET_THREAD_FAULT_RANGE,
        Some(Violation::Deadlock) => placet_thread_fault::PLACET_THREAD_FAULT_DEADLOCK,
    }
}

/// The line of the assertion or property that this counterexample violates, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_violated_line(cover: Option<&placet_cover>) -> usize {
    schedule(cover).map_or(0, Schedule::violated_line)
}

/// What a search over a provider took, without the building and checking of its evidence.
#[repr(C)]
pub struct placet_profile {
    /// The rounds of the main loop.
    pub steps: u64,
    /// The time in all services.
    pub seconds: f64,
    /// The time of the longest round.
    pub max_step_seconds: f64,
    /// The most bytes in sets at one time.
    pub peak_bytes: u64,
    /// The regions of the last set of reached states.
    pub symbolic_states: u64,
    /// The size of that set, in the provider's unit.
    pub units: u64,
    /// The size of the largest set.
    pub max_set_units: u64,
    /// The provider's unit.
    pub unit: placet_str,
}

/// Whether the result has a profile. If so it is stored in `out`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_profile(
    cover: Option<&placet_cover>,
    out: Option<&mut MaybeUninit<placet_profile>>,
) -> bool {
    let found = profile(cover).map(|profile| placet_profile {
        steps: profile.steps,
        seconds: profile.time.as_secs_f64(),
        max_step_seconds: profile.max_step_time.as_secs_f64(),
        peak_bytes: profile.peak_memory,
        symbolic_states: profile.reached.regions,
        units: profile.reached.units,
        max_set_units: profile.max_set_units,
        unit: placet_str::new(&profile.unit),
    });
    offer(found, out)
}

/// What the calls of one service took. A mean is a total divided by `calls`.
#[repr(C)]
pub struct placet_service_profile {
    /// The service, such as "union".
    pub name: placet_str,
    /// How often it was called.
    pub calls: u64,
    /// The time of all calls.
    pub total_seconds: f64,
    /// The time of the longest call.
    pub max_seconds: f64,
    /// The bytes of all calls' results.
    pub total_bytes: u64,
    /// The most bytes of one call.
    pub max_bytes: u64,
    /// The size of all calls' operands, in the provider's unit.
    pub total_operands: u64,
    /// The greatest size of one call's operands.
    pub max_operands: u64,
}

/// Whether the profile has a service at `index`. If so it is stored in `out`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_service(
    cover: Option<&placet_cover>,
    index: usize,
    out: Option<&mut MaybeUninit<placet_service_profile>>,
) -> bool {
    let found = profile(cover)
        .and_then(|profile| profile.services.get(index))
        .map(|service| placet_service_profile {
            name: placet_str::new(service.service.name()),
            calls: service.calls,
            total_seconds: service.total_time.as_secs_f64(),
            max_seconds: service.max_time.as_secs_f64(),
            total_bytes: service.total_memory,
            max_bytes: service.max_memory,
            total_operands: service.total_operands,
            max_operands: service.max_operands,
        });
    offer(found, out)
}

/// Frees the result.
#[unsafe(no_mangle)]
pub extern "C" fn placet_cover_free(cover: Option<Box<placet_cover>>) {
    drop(cover);
}

/// The verdict with its counterexample, as `placet cover` prints it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_cover(
    cover: Option<&placet_cover>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        required(cover).map(|own| Report::safety(&own.machine, &own.outcome))
    })
}
