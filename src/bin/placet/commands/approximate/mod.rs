//! `placet approximate`: verifies a graph transformation system.

mod analyses;
mod exports;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use placet::formats::standard_input;
use placet::report::Report;
use placet::rewrite::{
    self, Approximator, Certificate, Hypergraph, Method, ProofKind, Reader, System,
};
use placet::run::Budget;
use placet::{ErrorKind, Result};
use serde_json::json;

use crate::input::invalid;
use crate::limits::Run;
use crate::output::{Status, check_writable, is_dash, usage_error};

/// Deciding patterns need never end, so it gets this long if no time limit is given.
const DEEPENING_TIME: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
#[command(
    after_help = "-o FILE writes the Petri graph as .gxl, .svg or .dot, its net as .pnml, .lola, .net or .pn, \
                        or the findings as .txt or .json. It may repeat."
)]
pub(crate) struct Args {
    /// GTXL, rules as text, or an object-based graph grammar; `-` for standard input
    #[arg(value_name = "SYSTEM")]
    path: PathBuf,
    /// Decide the error patterns in this file, instead of any that the system declares
    #[arg(long, value_name = "FILE")]
    errors: Vec<PathBuf>,
    /// Decide this pattern likewise, as in 'token(a) token(b)'
    #[arg(long, value_name = "EDGES")]
    pattern: Vec<String>,
    /// Leave out the patterns that the system declares
    #[arg(long, conflicts_with_all = ["errors", "pattern"])]
    no_patterns: bool,
    /// How to decide the patterns, until the time limit or else 30 seconds have passed
    #[arg(long, value_enum, default_value_t, conflicts_with = "depth")]
    method: Way,
    /// Use only the Petri graph of this depth
    #[arg(long, short = 'k', value_name = "K")]
    depth: Option<usize>,
    /// Analyse only this initial graph, given by name or by position from 1
    #[arg(long, value_name = "GRAPH")]
    initial: Option<String>,
    /// End a search for a rewriting sequence when its graphs have this many edges [default: 500000]
    #[arg(long, value_name = "EDGES")]
    search_effort: Option<usize>,
    /// Write the proofs of the absent patterns to this file, for `placet certify`
    #[arg(long, value_name = "FILE", conflicts_with = "translate")]
    certificate: Option<PathBuf>,
    /// Only print the system as rules in text
    #[arg(long)]
    translate: bool,
    #[command(flatten)]
    analyses: analyses::Analyses,
    #[command(flatten)]
    exports: exports::Exports,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Way {
    /// The other three in turns
    #[default]
    Automatic,
    /// Raise the depth, one by one
    Deepen,
    /// Keep apart just the nodes whose merging made a run of the net spurious
    Refine,
    /// Search backwards from the patterns, without a Petri graph
    Backward,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        self.exports.check_files(run)?;
        check_writable(&self.certificate)?;
        let needs_graph = self.analyses.are_wanted() || self.exports.are_wanted(run);
        if needs_graph && self.method == Way::Backward {
            usage_error("`--method backward` builds no Petri graph to analyse or to write");
        }
        let system = read_system(&self.path, run)?;
        if self.translate {
            let text = system.to_string();
            if run.json {
                run.print_json(&json!({ "text": text }))?;
            } else {
                run.print_line(text.trim_end())?;
            }
            return Ok(Status::Answered);
        }
        let (patterns, starts) = (self.patterns(&system, run)?, self.starts(&system)?);
        self.analyses.check_labels(&system)?;
        if starts.len() > 1 && self.exports.are_wanted(run) {
            usage_error(
                "the system has several initial graphs; choose one to write with --initial",
            );
        }
        let (mut parts, mut outcomes) = (Vec::new(), Vec::new());
        for (done, &start) in starts.iter().enumerate() {
            let share = |part: f64| run.time_share((done as f64 + part) / starts.len() as f64);
            let is_open_ended = self.depth.is_none() && !patterns.is_empty();
            let mut budget = share(if needs_graph && is_open_ended {
                0.6
            } else {
                1.0
            });
            if is_open_ended && !run.has_time_limit() {
                budget = budget.time_limit(DEEPENING_TIME / starts.len() as u32);
            }
            let found = self.check(&system, start, &patterns, &budget)?;
            let mut report = Report::findings(&system, start, &patterns, &found)?;
            if let Some(graph) = found.petri_graph() {
                match self.analyses.add(&mut report, graph, &share(1.0)) {
                    Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                        report.add_error(&error)
                    }
                    added => run.carry_on(added),
                }
                self.exports.write(graph, run);
            }
            parts.push(report);
            outcomes.push(found);
        }
        if let Some(path) = &self.certificate {
            run.carry_on(write_certificate(&outcomes, &patterns, path, run));
        }
        run.report(Report::combined_findings(parts, &patterns))
    }

    fn patterns(&self, system: &System, run: &Run) -> Result<Vec<Hypergraph>> {
        let mut patterns = Vec::new();
        for path in &self.errors {
            patterns.extend(Reader::new().read_patterns_file(path, &run.budget)?);
        }
        for text in &self.pattern {
            let mut pattern: Hypergraph = text.parse()?;
            pattern.set_name(text);
            patterns.push(pattern);
        }
        if patterns.is_empty() && !self.no_patterns {
            patterns = system.patterns().to_vec();
        }
        let (mut names, mut labels) = (
            HashSet::new(),
            HashSet::<&str>::from_iter(system.labels().iter().map(String::as_str)),
        );
        for pattern in &patterns {
            if !names.insert(pattern.name()) {
                return Err(invalid(format!(
                    "two patterns are called `{}`",
                    pattern.name()
                )));
            }
            for edge in pattern.edges().filter(|edge| labels.insert(edge.label())) {
                let (name, label) = (pattern.name(), edge.label());
                run.print_note(&format!(
                    "pattern `{name}` has the label `{label}`, which the system never uses"
                ));
            }
        }
        Ok(patterns)
    }

    fn starts(&self, system: &System) -> Result<Vec<usize>> {
        let graphs = system.initial_graphs();
        let Some(wanted) = &self.initial else {
            return Ok((0..graphs.len()).collect());
        };
        let numbered = || (0..graphs.len()).find(|position| (position + 1).to_string() == *wanted);
        let found = graphs
            .iter()
            .position(|graph| graph.name() == wanted)
            .or_else(numbered);
        Ok(vec![found.ok_or_else(|| {
            invalid(format!("the system has no initial graph `{wanted}`"))
        })?])
    }

    fn check(
        &self,
        system: &System,
        start: usize,
        patterns: &[Hypergraph],
        budget: &Budget,
    ) -> Result<rewrite::Report> {
        let mut approximator = Approximator::new(system)
            .initial(start)
            .method(match self.method {
                Way::Automatic => Method::Automatic,
                Way::Deepen => Method::Deepen,
                Way::Refine => Method::Refine,
                Way::Backward => Method::Backward,
            });
        approximator = self
            .depth
            .into_iter()
            .fold(approximator, Approximator::depth);
        approximator = self
            .search_effort
            .into_iter()
            .fold(approximator, Approximator::search_effort);
        approximator.check(patterns, budget)
    }
}

pub(crate) fn read_system(path: &Path, run: &Run) -> Result<System> {
    if !is_dash(path) {
        return Reader::new().read_file(path, &run.budget);
    }
    Reader::new().read_from(standard_input(&run.budget)?, &run.budget)
}

/// Writes one certificate for the `outcomes` from all initial graphs.
fn write_certificate(
    outcomes: &[rewrite::Report],
    patterns: &[Hypergraph],
    path: &Path,
    run: &Run,
) -> Result<()> {
    for (position, pattern) in patterns.iter().enumerate() {
        if (outcomes.iter()).any(|found| found.proof(position) == Some(ProofKind::Exhaustive)) {
            run.print_note(&format!(
                "`{}` gets no certificate from seeing every graph; `--method backward` or a greater `--depth` may give one",
                pattern.name()
            ));
        }
    }
    let budget = run.restarted();
    let parts = outcomes.iter().map(|found| found.certificate(&budget));
    let whole = parts
        .collect::<Result<Vec<Certificate>>>()?
        .into_iter()
        .reduce(|mut all, part| {
            all.append(part);
            all
        });
    let Some(whole) = whole.filter(|whole| whole.claims().next().is_some()) else {
        run.note_unwritten(path, "no pattern has a proof to write");
        return Ok(());
    };
    run.write_text(path, &whole.to_string())
}
