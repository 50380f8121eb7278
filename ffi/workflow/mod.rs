//! Soundness of workflow nets, and replaying labels.

use std::mem::MaybeUninit;

use crate::Result;
use crate::check::{Condition, Replayer, Soundness, SoundnessReport};
use crate::ffi::base::boundary::{placet_str, required, slice};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::{placet_answer, placet_verdict};
use crate::ffi::net::placet_net;
use crate::ffi::net::trace::placet_trace;
use crate::ffi::report::{create_report, placet_report};
use crate::logic::Verdict;
use crate::net::Net;
use crate::report::Report;

/// One source place, one sink place, and every node on a path between them.
pub const PLACET_CONDITION_WORKFLOW_SHAPE: u32 = 0;
/// One token in the sink and no other can be reached from every reachable marking.
pub const PLACET_CONDITION_OPTION_TO_COMPLETE: u32 = 1;
/// Once the sink has a token, there is no other.
pub const PLACET_CONDITION_PROPER_COMPLETION: u32 = 2;
/// Every transition can fire in some run.
pub const PLACET_CONDITION_NO_DEAD_TRANSITIONS: u32 = 3;

/// Whether a net is a sound workflow net, and which conditions fail if it is not.
pub struct placet_soundness {
    net: Net,
    report: SoundnessReport,
    /// In the order of the `PLACET_CONDITION_*`.
    answers: Vec<placet_answer>,
    dead: Vec<usize>,
    /// In the same order: a count for each place, if there is a witness.
    stuck: Vec<Option<Vec<u64>>>,
}

/// Checks every condition of soundness. Runs start from one token in the source place.
#[unsafe(no_mangle)]
pub extern "C" fn placet_soundness_check(
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_soundness>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let net = &required(net)?.0;
        let report = Soundness::new(net).check(budget)?;
        let answers = Condition::ALL
            .iter()
            .map(|&condition| placet_answer::new(report.answer(condition).clone()))
            .collect();
        let dead = report
            .dead_transitions()
            .iter()
            .map(|transition| transition.index())
            .collect();
        let stuck = |&condition: &Condition| {
            let mut tokens = report
                .answer(condition)
                .witness()
                .map(|_| vec![0; net.place_count()])?;
            for &(place, count) in report.stuck_tokens(condition) {
                tokens[place.index()] = count;
            }
            Some(tokens)
        };
        let stuck = Condition::ALL.iter().map(stuck).collect();
        Ok(placet_soundness {
            net: net.clone(),
            report,
            answers,
            dead,
            stuck,
        })
    })
}

/// True if all conditions hold, and false if any fails.
#[unsafe(no_mangle)]
pub extern "C" fn placet_soundness_verdict(soundness: Option<&placet_soundness>) -> placet_verdict {
    soundness
        .and_then(|own| own.report.verdict().to_bool())
        .into()
}

/// Lends the answer for one of the `PLACET_CONDITION_*`, with a witness if a run shows it failing.
/// NULL for any other number.
#[unsafe(no_mangle)]
pub extern "C" fn placet_soundness_answer(
    soundness: Option<&placet_soundness>,
    condition: u32,
) -> Option<&placet_answer> {
    soundness?.answers.get(condition as usize)
}

/// Lends, with one count for each place, the tokens that the witness for one of the
/// `PLACET_CONDITION_*` leaves in the net, apart from one in the sink. NULL if it has no witness.
#[unsafe(no_mangle)]
pub extern "C" fn placet_soundness_stuck_tokens(
    soundness: Option<&placet_soundness>,
    condition: u32,
) -> *const u64 {
    let tokens = soundness.and_then(|own| own.stuck.get(condition as usize)?.as_ref());
    tokens.map_or(std::ptr::null(), Vec::as_ptr)
}

/// Lends the reason why the net is not a workflow net, which is empty if it is one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_soundness_shape_fault(soundness: Option<&placet_soundness>) -> placet_str {
    placet_str::or_empty(soundness.and_then(|own| own.report.shape_fault()))
}

/// The number of transitions that are known never to fire.
#[unsafe(no_mangle)]
pub extern "C" fn placet_soundness_dead_count(soundness: Option<&placet_soundness>) -> usize {
    soundness.map_or(0, |own| own.dead.len())
}

/// Lends the transitions that are known never to fire.
#[unsafe(no_mangle)]
pub extern "C" fn placet_soundness_dead(soundness: Option<&placet_soundness>) -> *const usize {
    soundness.map_or(std::ptr::null(), |own| own.dead.as_ptr())
}

/// Frees the result.
#[unsafe(no_mangle)]
pub extern "C" fn placet_soundness_free(soundness: Option<Box<placet_soundness>>) {
    drop(soundness);
}

/// How far a sequence of labels can be replayed.
pub struct placet_replay {
    holds: Option<bool>,
    reason: String,
    matched: usize,
    trace: placet_trace,
    report: Report,
}

/// Looks for a run that shows `labels`, with silent firings in between. A visible transition stands
/// for its label, or for its name if it has none. With `to_final_marking` the run must end in a
/// final marking or, if the net has none, with one token in its only sink place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_replay_labels(
    net: Option<&placet_net>,
    labels: *const placet_str,
    count: usize,
    to_final_marking: bool,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_replay>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        // SAFETY: the caller's array has `count` entries.
        let labels = unsafe { slice(labels, count) }?;
        let labels = labels
            .iter()
            .map(placet_str::text)
            .collect::<Result<Vec<_>>>()?;
        let net = &required(net)?.0;
        let replayer = Replayer::new(net).to_final_marking(to_final_marking);
        let replay = replayer.replay(&labels, budget)?;
        let reason = match replay.verdict() {
            Verdict::Unknown(reason) => reason.to_string(),
            _ => String::new(),
        };
        Ok(placet_replay {
            holds: replay.verdict().to_bool(),
            reason,
            matched: replay.matched(),
            trace: placet_trace::new(replay.trace()),
            report: Report::replay(net, &labels, &replay),
        })
    })
}

/// Whether some run shows exactly the labels, and ends where it should.
#[unsafe(no_mangle)]
pub extern "C" fn placet_replay_verdict(replay: Option<&placet_replay>) -> placet_verdict {
    replay.and_then(|own| own.holds).into()
}

/// Lends the reason why the verdict is unknown, which is empty if it is known.
#[unsafe(no_mangle)]
pub extern "C" fn placet_replay_reason(replay: Option<&placet_replay>) -> placet_str {
    placet_str::or_empty(replay.map(|own| own.reason.as_str()))
}

/// The most labels, from the first, that a run was found to show.
#[unsafe(no_mangle)]
pub extern "C" fn placet_replay_matched(replay: Option<&placet_replay>) -> usize {
    replay.map_or(0, |own| own.matched)
}

/// Lends a run that shows the matched labels, with its silent firings.
#[unsafe(no_mangle)]
pub extern "C" fn placet_replay_trace(replay: Option<&placet_replay>) -> Option<&placet_trace> {
    replay.map(|own| &own.trace)
}

/// Frees the result.
#[unsafe(no_mangle)]
pub extern "C" fn placet_replay_free(replay: Option<Box<placet_replay>>) {
    drop(replay);
}

/// Each condition with its verdict, as `placet soundness` prints it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_soundness(
    soundness: Option<&placet_soundness>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        required(soundness).map(|own| Report::soundness(&own.net, &own.report))
    })
}

/// The verdict with its run, as `placet replay` prints it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_replay(
    replay: Option<&placet_replay>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        required(replay).map(|own| own.report.clone())
    })
}
