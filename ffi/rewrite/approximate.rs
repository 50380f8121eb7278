//! The approximated unfolding, and its findings on error patterns.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{
    bad_argument, change, create, guard, placet_text, required, within,
};
use crate::ffi::base::budget::{create_within, placet_budget, placet_stop};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::placet_indexes;
use crate::ffi::report::{create_report, placet_report};
use crate::ffi::rewrite::certificate::placet_system_certificate;
use crate::ffi::rewrite::hypergraph::{placet_hypergraph, placet_patterns};
use crate::ffi::rewrite::petri_graph::placet_petri_graph;
use crate::ffi::rewrite::system::placet_system;
use crate::report::Report;
use crate::rewrite::{
    self, Approximator, Derivation, Finding, Hypergraph, Method, ProofKind, Step, System,
};

/// Builds the Petri graph of a system, and decides error patterns with it.
pub struct placet_approximator {
    approximator: Approximator,
    system: System,
    start: usize,
}

/// What a check found for each of its patterns.
pub struct placet_findings {
    found: rewrite::Report,
    system: System,
    start: usize,
    patterns: Vec<Hypergraph>,
}

/// What is known of a pattern.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_finding {
    /// Nothing was shown.
    PLACET_FINDING_UNKNOWN = 0,
    /// No reachable graph contains it.
    PLACET_FINDING_ABSENT = 1,
    /// A replayed sequence of steps reaches a graph that contains it.
    PLACET_FINDING_OCCURS = 2,
}

impl AsMut<Approximator> for placet_approximator {
    fn as_mut(&mut self) -> &mut Approximator {
        &mut self.approximator
    }
}

fn finding(findings: Option<&placet_findings>, pattern: usize) -> Result<&Finding> {
    let all = required(findings)?.found.findings();
    Ok(&all[within(pattern, all.len(), "pattern")?])
}

fn derivation(findings: Option<&placet_findings>, pattern: usize) -> Result<&Derivation> {
    match finding(findings, pattern)? {
        Finding::Occurs(derivation) => Ok(derivation),
        _ => Err(bad_argument(format!(
            "pattern {pattern} is not known to occur"
        ))),
    }
}

/// An approximator that starts from the system's first initial graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_approximator_new(
    system: Option<&placet_system>,
    out: Option<&mut MaybeUninit<Box<placet_approximator>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let system = required(system)?.0.clone();
        Ok(placet_approximator {
            approximator: Approximator::new(&system),
            system,
            start: 0,
        })
    })
}

/// Starts from the initial graph at this position.
#[unsafe(no_mangle)]
pub extern "C" fn placet_approximator_set_initial(
    approximator: Option<&mut placet_approximator>,
    position: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(approximator)?;
        own.start = position;
        own.approximator = own.approximator.clone().initial(position);
        Ok(())
    })
}

/// Fixes the depth k, above which nothing is merged.
#[unsafe(no_mangle)]
pub extern "C" fn placet_approximator_set_depth(
    approximator: Option<&mut placet_approximator>,
    depth: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(approximator, error, |own| Ok(own.depth(depth)))
}

/// The other three methods in turns. This is the default.
pub const PLACET_METHOD_AUTOMATIC: u32 = 0;
/// Raises the depth, one by one.
pub const PLACET_METHOD_DEEPEN: u32 = 1;
/// Keeps from being merged just the nodes that made a run of the net spurious.
pub const PLACET_METHOD_REFINE: u32 = 2;
/// Searches backwards from the patterns, and builds no Petri graph.
pub const PLACET_METHOD_BACKWARD: u32 = 3;

/// Frees the depth, and chooses by a `PLACET_METHOD_*` how patterns are decided.
#[unsafe(no_mangle)]
pub extern "C" fn placet_approximator_set_method(
    approximator: Option<&mut placet_approximator>,
    method: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(approximator, error, |own| {
        Ok(own.method(match method {
            PLACET_METHOD_AUTOMATIC => Method::Automatic,
            PLACET_METHOD_DEEPEN => Method::Deepen,
            PLACET_METHOD_REFINE => Method::Refine,
            PLACET_METHOD_BACKWARD => Method::Backward,
            _ => return Err(bad_argument(format!("there is no method {method}"))),
        }))
    })
}

/// Ends each search for a rewriting sequence once its graphs have this many edges in all.
#[unsafe(no_mangle)]
pub extern "C" fn placet_approximator_set_search_effort(
    approximator: Option<&mut placet_approximator>,
    edges: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(approximator, error, |own| Ok(own.search_effort(edges)))
}

/// The Petri graph, at depth 0 unless one was set. The end of the budget is an error.
#[unsafe(no_mangle)]
pub extern "C" fn placet_approximator_unfold(
    approximator: Option<&placet_approximator>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_petri_graph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(approximator)?
            .approximator
            .unfold(budget)
            .map(placet_petri_graph)
    })
}

/// Decides whether each pattern occurs. Unless a depth was set it goes on until all are decided
/// or the budget ends, so give the budget a limit.
#[unsafe(no_mangle)]
pub extern "C" fn placet_approximator_check(
    approximator: Option<&placet_approximator>,
    patterns: Option<&placet_patterns>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_findings>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let (own, patterns) = (required(approximator)?, required(patterns)?.0.clone());
        Ok(placet_findings {
            found: own.approximator.check(&patterns, budget)?,
            system: own.system.clone(),
            start: own.start,
            patterns,
        })
    })
}

/// Frees the approximator.
#[unsafe(no_mangle)]
pub extern "C" fn placet_approximator_free(approximator: Option<Box<placet_approximator>>) {
    drop(approximator);
}

/// What is known of the pattern at this position. Unknown if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_get(
    findings: Option<&placet_findings>,
    pattern: usize,
) -> placet_finding {
    match finding(findings, pattern) {
        Ok(Finding::Absent) => placet_finding::PLACET_FINDING_ABSENT,
        Ok(Finding::Occurs(_)) => placet_finding::PLACET_FINDING_OCCURS,
        _ => placet_finding::PLACET_FINDING_UNKNOWN,
    }
}

/// How a pattern was shown absent.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_absence {
    /// It was not.
    PLACET_ABSENCE_NONE = 0,
    /// No match of it is coverable in a Petri graph.
    PLACET_ABSENCE_PETRI_GRAPH = 1,
    /// The backward search over patterns ended without meeting the initial graph.
    PLACET_ABSENCE_BACKWARD = 2,
    /// Every reachable graph was seen. This leaves no certificate.
    PLACET_ABSENCE_EXHAUSTIVE = 3,
}

/// How the pattern at this position was shown absent.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_proof(
    findings: Option<&placet_findings>,
    pattern: usize,
) -> placet_absence {
    match findings.and_then(|findings| findings.found.proof(pattern)) {
        None => placet_absence::PLACET_ABSENCE_NONE,
        Some(ProofKind::PetriGraph) => placet_absence::PLACET_ABSENCE_PETRI_GRAPH,
        Some(ProofKind::Backward) => placet_absence::PLACET_ABSENCE_BACKWARD,
        Some(ProofKind::Exhaustive) => placet_absence::PLACET_ABSENCE_EXHAUSTIVE,
    }
}

/// The checked evidence for the absent patterns, but those whose proof is exhaustive.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_certificate(
    findings: Option<&placet_findings>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_system_certificate>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let certificate = required(findings)?.found.certificate(budget);
        certificate.map(placet_system_certificate)
    })
}

/// Why a pattern is unknown. The text is empty if it is not.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_reason(
    findings: Option<&placet_findings>,
    pattern: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || match finding(findings, pattern)? {
        Finding::Unknown(reason) => Ok(placet_text(reason.to_string())),
        _ => Ok(placet_text(String::new())),
    })
}

/// What ended the check early, if the budget did.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_stop(findings: Option<&placet_findings>) -> placet_stop {
    findings.and_then(|findings| findings.found.stop()).into()
}

/// The last Petri graph that was finished or, with the automatic method, the last that proved a
/// pattern absent. An error if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_petri_graph(
    findings: Option<&placet_findings>,
    out: Option<&mut MaybeUninit<Box<placet_petri_graph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let graph = required(findings)?.found.petri_graph().cloned();
        graph
            .map(placet_petri_graph)
            .ok_or_else(|| bad_argument("no Petri graph was finished"))
    })
}

/// The rule of each step that leads to a pattern that occurs.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_rules(
    findings: Option<&placet_findings>,
    pattern: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let rule = |step: &Step| step.rule.index();
        Ok(placet_indexes(
            derivation(findings, pattern)?
                .steps()
                .iter()
                .map(rule)
                .collect(),
        ))
    })
}

/// The edges that one of those steps matches, as `placet_system_rewrite` takes them. One past the
/// last step, the edges that the pattern matches in the result.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_matched_edges(
    findings: Option<&placet_findings>,
    pattern: usize,
    step: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let derivation = derivation(findings, pattern)?;
        let step = derivation
            .steps()
            .get(within(step, derivation.steps().len() + 1, "step")?);
        Ok(placet_indexes(
            step.map_or(derivation.found(), |step| &step.edges).to_vec(),
        ))
    })
}

/// The graph that those steps lead to.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_result(
    findings: Option<&placet_findings>,
    pattern: usize,
    out: Option<&mut MaybeUninit<Box<placet_hypergraph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_hypergraph(
            derivation(findings, pattern)?.result().clone(),
        ))
    })
}

/// Frees the findings.
#[unsafe(no_mangle)]
pub extern "C" fn placet_findings_free(findings: Option<Box<placet_findings>>) {
    drop(findings);
}

/// The findings with their rewriting sequences, as `placet approximate` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_findings(
    findings: Option<&placet_findings>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        let own = required(findings)?;
        Report::findings(&own.system, own.start, &own.patterns, &own.found)
    })
}
