//! Results as text and as JSON. A `placet_report_of_*` function whose result knows its model lives
//! beside that result.

mod steps;
mod sweep;

use std::mem::MaybeUninit;

use crate::Result;
use crate::explore::Outcome;
use crate::ffi::base::boundary::{bad_argument, create, placet_str, required};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::base::output::{Sink, placet_output_callbacks};
use crate::ffi::engines::prefix::placet_prefix;
use crate::ffi::graph::placet_graph;
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::logic::summary::placet_summary;
use crate::ffi::net::placet_net;
use crate::ffi::timed::simulate::placet_statistics;
use crate::net::Trace;
use crate::report::{Contest, Listing, Report};

/// A result as the `placet` command prints it: as text for people, and as JSON.
pub struct placet_report {
    text: String,
    json: String,
    notes: Vec<String>,
    is_answered: bool,
}

/// The body of a call whose output is a report.
pub(crate) fn create_report(
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
    body: impl FnOnce() -> Result<Report>,
) -> placet_status {
    create(out, error, || {
        let report = body()?;
        Ok(placet_report {
            text: report.to_string(),
            json: report.json(),
            notes: report.notes().to_vec(),
            is_answered: report.is_answered(),
        })
    })
}

impl placet_net {
    /// Refuses a trace of another net that names a transition which this one lacks.
    fn check_steps(&self, trace: &Trace) -> Result<()> {
        trace
            .steps()
            .iter()
            .try_for_each(|step| self.transition(step.index()).map(drop))
    }
}

/// A net's size and features, as `placet info` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_net(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || Ok(Report::net(&required(net)?.0)))
}

/// The answers that an engine gave to `properties` of `net`, as `placet check` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_answers(
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    answers: Option<&placet_answers>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        let (net, properties) = (required(net)?, &required(properties)?.0);
        let answers = Vec::from_iter(required(answers)?.iter().cloned());
        if answers.len() != properties.len() {
            return Err(bad_argument("the answers are not to these properties"));
        }
        let mut witnesses = answers.iter().filter_map(|answer| answer.witness());
        witnesses.try_for_each(|witness| net.check_steps(witness))?;
        Ok(Report::answers(&net.0, properties, &answers))
    })
}

/// The figures of the state space of `net`, as `placet states` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_summary(
    net: Option<&placet_net>,
    summary: Option<&placet_summary>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        let (net, summary) = (required(net)?, &required(summary)?.summary);
        if let Outcome::Unbounded(pump) = &summary.outcome {
            net.check_steps(pump.trace())?;
            pump.places()
                .iter()
                .try_for_each(|place| net.place(place.index()).map(drop))?;
        }
        Ok(Report::states(&net.0, summary))
    })
}

/// A graph's kind and size, as `placet graph` prints them, on request with its components.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_graph(
    graph: Option<&placet_graph>,
    with_components: bool,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        let graph = &required(graph)?.0;
        let mut report = Report::graph(graph);
        if with_components {
            report.add_components(
                graph,
                &graph.components(&placet_budget::or_unlimited(budget))?,
            );
        }
        Ok(report)
    })
}

/// The size of a prefix of the unfolding of `net`, as `placet unfold` prints it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_prefix(
    net: Option<&placet_net>,
    prefix: Option<&placet_prefix>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        Ok(Report::prefix(&required(net)?.0, &required(prefix)?.0))
    })
}

/// The statistics of random runs of `net`, as `placet simulate` prints them. `confidence` is the
/// level that the simulator was given.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_statistics(
    net: Option<&placet_net>,
    statistics: Option<&placet_statistics>,
    confidence: f64,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        Ok(Report::statistics(
            &required(net)?.0,
            &required(statistics)?.0,
            confidence,
        ))
    })
}

/// A basis of the place invariants, as a bit in a set of listings.
pub const PLACET_LIST_PLACE_FLOWS: u32 = 1;
/// The minimal place invariants with positive weights, likewise.
pub const PLACET_LIST_PLACE_SEMIFLOWS: u32 = 2;
/// A basis of the transition invariants, likewise.
pub const PLACET_LIST_TRANSITION_FLOWS: u32 = 4;
/// The minimal transition invariants with positive weights, likewise.
pub const PLACET_LIST_TRANSITION_SEMIFLOWS: u32 = 8;
/// The minimal siphons, likewise.
pub const PLACET_LIST_SIPHONS: u32 = 16;
/// The minimal traps, likewise.
pub const PLACET_LIST_TRAPS: u32 = 32;

const LISTINGS: [(u32, Listing); 6] = [
    (PLACET_LIST_PLACE_FLOWS, Listing::PlaceFlows),
    (PLACET_LIST_PLACE_SEMIFLOWS, Listing::PlaceSemiflows),
    (PLACET_LIST_TRANSITION_FLOWS, Listing::TransitionFlows),
    (
        PLACET_LIST_TRANSITION_SEMIFLOWS,
        Listing::TransitionSemiflows,
    ),
    (PLACET_LIST_SIPHONS, Listing::Siphons),
    (PLACET_LIST_TRAPS, Listing::Traps),
];

/// Finds the lists whose `PLACET_LIST_*` bits are set, as `placet structure` does.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_structure(
    net: Option<&placet_net>,
    listings: u32,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        if listings >> LISTINGS.len() != 0 {
            return Err(bad_argument(format!("there are no listings {listings}")));
        }
        let wanted = LISTINGS.iter().filter(|(bit, _)| listings & bit != 0);
        let wanted = Vec::from_iter(wanted.map(|&(_, listing)| listing));
        Report::structure(
            &required(net)?.0,
            &wanted,
            &placet_budget::or_unlimited(budget),
        )
    })
}

/// Answers an examination of the Model Checking Contest, such as "CTLFireability", on a folder with
/// model.pnml and the property files, as `placet mcc` does. The report's text is the contest's
/// lines. Unless `output` is NULL, it gets each line as soon as that is known.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_report_of_examination(
    folder: placet_str,
    examination: placet_str,
    threads: usize,
    output: *const placet_output_callbacks,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    // SAFETY: the caller's table is valid. It is taken over first, to be destroyed whatever fails.
    let sink = (!output.is_null()).then(|| unsafe { Sink::new(output) });
    create_report(out, error, || {
        let (sink, contest) = (sink.transpose()?, Contest::new(folder.text()?));
        examine(&contest.threads(threads), examination.text()?, sink, budget)
    })
}

/// The same, with only the verdicts whose evidence was checked, as `placet mcc --certified` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_report_of_certified_examination(
    folder: placet_str,
    examination: placet_str,
    threads: usize,
    output: *const placet_output_callbacks,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    // SAFETY: the caller's table is valid. It is taken over first, to be destroyed whatever fails.
    let sink = (!output.is_null()).then(|| unsafe { Sink::new(output) });
    create_report(out, error, || {
        let (sink, contest) = (sink.transpose()?, Contest::new(folder.text()?));
        let contest = contest.threads(threads).certified(true);
        examine(&contest, examination.text()?, sink, budget)
    })
}

fn examine(
    contest: &Contest,
    examination: &str,
    sink: Option<Sink>,
    budget: Option<&placet_budget>,
) -> crate::Result<Report> {
    let (examination, failed) = (examination.parse()?, crate::run::CancelToken::new());
    let budget = placet_budget::or_unlimited(budget).cancel_token(&failed);
    let Some(sink) = sink else {
        return contest.examine(examination, &budget, |_| {});
    };
    sink.fill(|to| {
        contest.examine(examination, &budget, |line| {
            if writeln!(to, "{line}").and_then(|()| to.flush()).is_err() {
                failed.cancel();
            }
        })
    })
}

/// Lends the text for people, which later versions may change.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_text(report: Option<&placet_report>) -> placet_str {
    placet_str::or_empty(report.map(|own| own.text.as_str()))
}

/// Lends the result as one JSON object. Its keys stay as they are, and later versions may add more.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_json(report: Option<&placet_report>) -> placet_str {
    placet_str::or_empty(report.map(|own| own.json.as_str()))
}

/// Whether every question has an answer, whatever the verdict, and no limit cut anything short.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_is_answered(report: Option<&placet_report>) -> bool {
    report.is_some_and(|own| own.is_answered)
}

/// Lends a remark for people that is no part of the result, or "" after the last.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_note(report: Option<&placet_report>, index: usize) -> placet_str {
    placet_str::or_empty(report.and_then(|own| Some(own.notes.get(index)?.as_str())))
}

/// Frees the report.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_free(report: Option<Box<placet_report>>) {
    drop(report);
}
