//! `placet timed`: the exact measures of a timed or stochastic net.

use std::io::Read;
use std::path::PathBuf;

use placet::formats::standard_input;
use placet::logic::Formula;
use placet::net::Net;
use placet::render::Picture;
use placet::report::{Quantity, Report, Sweep};
use placet::timed::{Analyser, DecisionGraph, MarkovAnalyser, Precision, TimedExplorer};
use placet::{ErrorKind, Fraction, Result};

use crate::input::{NetInput, all_named, invalid, place_named, time};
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
    /// Repeat the analysis for values of a constant: `n=2..6`, `timeout=200..1s:50` or `n=1,2,5`. May repeat
    #[arg(long, value_name = "NAME=VALUES", requires = "measures")]
    sweep: Vec<Sweep>,
    /// What a sweep reports: `throughput:T`, `utilisation:T` or `tokens:P`, and with rates also
    /// `waiting:P`, `probability:PREDICATE`, `reach:PREDICATE` or `mean_time:PREDICATE`. May repeat
    #[arg(long = "measure", value_name = "KIND:NAME", requires = "sweep")]
    measures: Vec<Quantity>,
    /// Plot the sweep as SVG
    #[arg(long, value_name = "FILE", requires = "sweep")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    rates: Rates,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Nets with rates")]
struct Rates {
    /// Measure at this time in place of the long run, or with --until by this time
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with = "exact")]
    at: Option<Fraction>,
    /// Also give the probability of this predicate
    #[arg(long, value_name = "PREDICATE", conflicts_with_all = ["until", "sweep"])]
    probability: Option<String>,
    /// Also give the probability of each number of tokens in this place. May repeat
    #[arg(long, value_name = "PLACE", conflicts_with_all = ["until", "sweep"])]
    distribution: Vec<String>,
    /// Give only the chance of reaching this predicate, and the mean time until then
    #[arg(long, value_name = "PREDICATE", conflicts_with = "sweep")]
    until: Option<String>,
    /// Aim for, and show, this many significant digits [default: at least 6]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=15))]
    digits: Option<u32>,
    /// Solve with up to this many threads
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
}

impl Rates {
    /// An option that was given, and that only a net with rates can answer.
    fn question(&self) -> Option<&'static str> {
        first_given([
            ("--at", self.at.is_some()),
            ("--probability", self.probability.is_some()),
            ("--distribution", !self.distribution.is_empty()),
            ("--until", self.until.is_some()),
            ("--digits", self.digits.is_some()),
        ])
    }

    fn analyser(&self, net: &Net) -> Result<MarkovAnalyser> {
        let mut analyser = MarkovAnalyser::new(net).threads(self.threads.into());
        analyser = self.at.iter().cloned().fold(analyser, MarkovAnalyser::at);
        analyser = self
            .digits
            .into_iter()
            .fold(analyser, MarkovAnalyser::digits);
        if let Some(text) = &self.probability {
            analyser = analyser.probability(Formula::parse(text, net)?);
        }
        if let Some(text) = &self.until {
            analyser = analyser.until(Formula::parse(text, net)?);
        }
        let places = all_named(net, &self.distribution, place_named)?;
        Ok(places
            .into_iter()
            .fold(analyser, MarkovAnalyser::distribution))
    }
}

fn first_given<const N: usize>(options: [(&'static str, bool); N]) -> Option<&'static str> {
    options
        .into_iter()
        .find_map(|(name, is_given)| is_given.then_some(name))
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        check_writable(self.picture.iter().chain(&self.plot))?;
        if let Some((first, others)) = self.sweep.split_first() {
            return self.sweep(others.iter().fold(first.clone(), Sweep::and), run);
        }
        let (net, saved) = self.net.read_model(run)?.split();
        if net.is_stochastic() {
            return self.solve_chain(&net, run);
        }
        if let Some(option) = self.rates.question() {
            return Err(invalid(format!(
                "{option} needs a net with rates, and this one has none: use `simulate`"
            )));
        }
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

    fn solve_chain(&self, net: &Net, run: &Run) -> Result<Status> {
        let draws = self.picture.is_some() || !run.output.products.is_empty();
        if let Some(option) = first_given([("--edges", self.edges), ("a picture", draws)]) {
            return Err(invalid(format!(
                "{option} needs a decision graph, which a net with rates does not have"
            )));
        }
        let analyser = self.rates.analyser(net)?.precision(self.precision());
        let budget = run.budget_or_states(DEFAULT_TIMED_STATES);
        let solved = match self.graph_only {
            true => analyser.count(&budget),
            false => analyser.solve(&budget),
        };
        match solved {
            Ok(measures) => run.report(Report::markov(&measures)),
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => {
                let mut report = Report::timed(net, None);
                report.add_error(&error);
                run.report(report)
            }
            Err(error) => Err(error.naming_trace(net)),
        }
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

    fn sweep(&self, sweep: Sweep, run: &Run) -> Result<Status> {
        let mut sweep = sweep
            .precision(self.precision())
            .threads(self.rates.threads.into());
        sweep = self.rates.at.iter().cloned().fold(sweep, Sweep::at);
        sweep = self.rates.digits.into_iter().fold(sweep, Sweep::digits);
        sweep = self.measures.iter().cloned().fold(sweep, Sweep::measure);
        sweep = run
            .default_states(DEFAULT_DECISIONS)
            .into_iter()
            .fold(sweep, Sweep::decision_limit);
        let (path, budget, mut piped) = (&self.net.path, &run.budget, Vec::new());
        if is_dash(path) {
            standard_input(budget)?.read_to_end(&mut piped)?;
        }
        let swept = sweep.run(&run.budget_or_states(DEFAULT_TIMED_STATES), |definitions| {
            let mut reader = self.net.reader();
            for &(constant, value) in definitions {
                reader = reader.define(constant, value.clone());
            }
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
