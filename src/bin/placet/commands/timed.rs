//! `placet timed`: the exact measures of a timed net.

use std::io::Read;
use std::path::PathBuf;

use placet::formats::standard_input;
use placet::render::Picture;
use placet::report::{Quantity, Report, Sweep};
use placet::timed::{Analyser, DecisionGraph, Precision, TimedExplorer};
use placet::{ErrorKind, Result};

use crate::input::NetInput;
use crate::limits::{DEFAULT_TIMED_STATES, Run};
use crate::output::{Status, check_writable, is_dash};
use crate::pictures;

/// Decisions that one point of a sweep may have when the user sets no limit of states or memory.
const DEFAULT_DECISIONS: u64 = 200_000;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    /// Build the decision graph without keeping, or counting, the states between its nodes
    #[arg(long)]
    direct: bool,
    /// Compute exact fractions at any cost
    #[arg(long, conflicts_with = "approximate")]
    exact: bool,
    /// Compute in floating point
    #[arg(long)]
    approximate: bool,
    /// Build the graphs, and compute no measure
    #[arg(long, conflicts_with = "sweep")]
    graph_only: bool,
    /// List the edges of the decision graph
    #[arg(long, conflicts_with = "sweep")]
    edges: bool,
    /// Draw the decision graph as SVG, or as DOT if the name ends in .dot
    #[arg(long, value_name = "FILE", conflicts_with = "sweep")]
    picture: Option<PathBuf>,
    /// Repeat the analysis for values of a constant: `n=2..6`, `timeout=200..1s:50` or `n=1,2,5`
    #[arg(long, value_name = "NAME=VALUES", requires = "measures")]
    sweep: Option<Sweep>,
    /// What a sweep reports: `throughput:T`, `utilisation:T` or `tokens:P`. May repeat
    #[arg(long = "measure", value_name = "KIND:NAME", requires = "sweep")]
    measures: Vec<Quantity>,
    /// Plot the sweep as SVG
    #[arg(long, value_name = "FILE", requires = "sweep")]
    plot: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        check_writable(self.picture.iter().chain(&self.plot))?;
        if let Some(sweep) = &self.sweep {
            return self.sweep(sweep, run);
        }
        let (net, saved) = self.net.read_model(run)?.split();
        let (explorer, budget) = (
            TimedExplorer::new(&net),
            run.budget_or_states(DEFAULT_TIMED_STATES),
        );
        let mut report = Report::timed(&net, None);
        let analyse = || {
            let decisions = if self.direct && saved.is_none() {
                explorer.decision_graph(&budget)?
            } else {
                let graph = saved.map_or_else(|| explorer.graph(&budget), Ok)?;
                report = Report::timed(&net, Some(&graph));
                if !graph.is_complete() {
                    return Ok(());
                }
                DecisionGraph::new(&graph, &run.budget)?
            };
            self.solve(&decisions, &mut report, run)
        };
        if let Err(error) = analyse() {
            let ErrorKind::Stopped(_) = error.kind() else {
                return Err(error.naming_trace(&net));
            };
            report.add_error(&error);
        }
        run.report(report)
    }

    fn precision(&self) -> Precision {
        match (self.exact, self.approximate) {
            (true, _) => Precision::Exact,
            (_, true) => Precision::Approximate,
            _ => Precision::Automatic,
        }
    }

    fn solve(&self, decisions: &DecisionGraph, report: &mut Report, run: &Run) -> Result<()> {
        let analyser = Analyser::new(decisions).precision(self.precision());
        let solved = (!self.graph_only)
            .then(|| analyser.solve(&run.budget))
            .transpose();
        for path in self.picture.iter().chain(&run.output.products) {
            pictures::save(&Picture::decision_graph(decisions), path, run);
        }
        let performance = solved.as_ref().ok().and_then(Option::as_ref);
        report.add_decisions(decisions, performance, self.edges)?;
        solved.map(drop)
    }

    fn sweep(&self, sweep: &Sweep, run: &Run) -> Result<Status> {
        let mut sweep = sweep.clone().precision(self.precision());
        sweep = self.measures.iter().cloned().fold(sweep, Sweep::measure);
        sweep = run
            .default_states(DEFAULT_DECISIONS)
            .into_iter()
            .fold(sweep, Sweep::decision_limit);
        let (path, budget, mut piped) = (&self.net.path, &run.budget, Vec::new());
        if is_dash(path) {
            standard_input(budget)?.read_to_end(&mut piped)?;
        }
        let swept = sweep.run(budget, |constant, value| {
            let reader = self.net.reader().define(constant, value.clone());
            if is_dash(path) {
                reader.read_bytes(&piped, budget)
            } else {
                reader.read_file(path, budget)
            }
        })?;
        for path in self.plot.iter().chain(&run.output.products) {
            let svg = swept.plot().svg(&run.restarted());
            run.carry_on(svg.and_then(|svg| run.write_text(path, &svg)));
        }
        run.report(swept.report())
    }
}
