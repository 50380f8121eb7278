//! `placet simulate`: random runs, with their statistics, traces and plots.

use std::path::{Path, PathBuf};

use placet::logic::Formula;
use placet::net::Net;
use placet::render::{Animation, Plot};
use placet::report::Report;
use placet::run::Stop;
use placet::timed::{Recording, Simulator, Statistics, TraceFormat};
use placet::{ErrorKind, Fraction, Result};

use crate::input::{NetInput, all_named, place_named, time, transition_named};
use crate::limits::Run;
use crate::output::{Status, check_writable, extension, is_dash, usage_error};

/// The length of a run when the user gives none.
const DEFAULT_FIRINGS: u64 = 10_000;

#[derive(clap::Args)]
#[command(
    after_help = "-o FILE is --plot-tokens for .svg, the statistics for .txt and .json, and otherwise --trace."
)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    /// Leave this much of each run out of the statistics
    #[arg(long, value_name = "TIME", value_parser = time, default_value = "0")]
    warm_up: Fraction,
    /// Read a saved trace of the net in place of simulating
    #[arg(long, value_name = "FILE", conflicts_with = "Runs")]
    load: Option<PathBuf>,
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    pictures: Pictures,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Runs (10,000 firings each, unless told when to end)")]
struct Runs {
    /// The same seed gives the same runs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// End each run at this time, such as 500, 30s or 2min (steps, in a net without times)
    #[arg(long, value_name = "TIME", value_parser = horizon)]
    until: Option<Fraction>,
    /// End each run after this many firings
    #[arg(long, visible_alias = "steps", value_name = "N")]
    firings: Option<u64>,
    /// End each run once this transition has started N times, or once
    #[arg(long, value_name = "TRANSITION[=N]")]
    until_fired: Option<String>,
    /// End each run once its marking satisfies this predicate
    #[arg(long, value_name = "FORMULA")]
    stop_when: Option<String>,
    /// Measure at this time, in place of over each run
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with_all = ["until", "firings", "until_fired", "stop_when", "warm_up"])]
    at: Option<Fraction>,
    /// Also estimate the probability of this predicate
    #[arg(long, value_name = "PREDICATE", conflicts_with = "stop_when")]
    probability: Option<String>,
    /// Also estimate the probability of each number of tokens in this place. May repeat
    #[arg(long, value_name = "PLACE")]
    distribution: Vec<String>,
    /// Go on until each margin is at most this share of its mean, such as 0.01 or 1%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    precision: Option<f64>,
    /// The number of independent runs
    #[arg(long, value_name = "N", default_value_t = 10)]
    replications: u64,
    /// The level of the confidence intervals
    #[arg(long, value_name = "LEVEL", default_value_t = 0.95)]
    confidence: f64,
    /// Stream the first run's events to a file, or with `-` to standard output in place of the statistics
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The trace's format [default: jsonl for .jsonl, .ndjson and .json, otherwise csv]
    #[arg(long, value_name = "FORMAT", value_parser = ["csv", "jsonl"])]
    trace_format: Option<String>,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Pictures of the first run, as SVG")]
struct Pictures {
    /// Plot the tokens of each place over time
    #[arg(long, value_name = "FILE")]
    plot_tokens: Option<PathBuf>,
    /// Plot a timeline of the firings
    #[arg(long, value_name = "FILE")]
    plot_timeline: Option<PathBuf>,
    /// Plot only these places
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    places: Vec<String>,
    /// Plot only these transitions
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        requires = "plot_timeline"
    )]
    transitions: Vec<String>,
    /// Plot only this stretch of time, such as 2s..3s
    #[arg(long, value_name = "FROM..TO", value_parser = window)]
    window: Option<(f64, f64)>,
    /// Animate the token game
    #[arg(long, value_name = "FILE")]
    animate: Option<PathBuf>,
    /// The events that the animation plays
    #[arg(long, value_name = "N", default_value_t = 200, requires = "animate")]
    frames: usize,
}

fn window(text: &str) -> Result<(f64, f64), String> {
    let (from, to) = text.split_once("..").ok_or("expected FROM..TO")?;
    Ok((time(from)?.to_f64(), time(to)?.to_f64()))
}

/// `timed --until` takes a predicate, so one may be given here by mistake.
fn horizon(text: &str) -> Result<Fraction, String> {
    time(text).map_err(|fault| format!("{fault}; to end at a predicate, use --stop-when"))
}

fn share(text: &str) -> Result<f64, std::num::ParseFloatError> {
    match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    }
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let (mut trace, mut pictures) = (self.runs.trace.clone(), self.pictures.clone());
        for path in &run.output.products {
            let slot = if extension(path) == "svg" {
                &mut pictures.plot_tokens
            } else {
                &mut trace
            };
            if slot.replace(path.clone()).is_some() {
                usage_error("there is one trace and one plot of tokens to write");
            }
        }
        match (&trace, &pictures.plot_tokens) {
            (Some(_), _) if self.load.is_some() => usage_error("--load makes no trace"),
            (None, _) if self.runs.trace_format.is_some() => {
                usage_error("--trace-format needs --trace")
            }
            (_, None) if !pictures.places.is_empty() => usage_error("--places needs --plot-tokens"),
            _ => check_writable(trace.iter().chain(pictures.files()))?,
        }
        let net = self.net.read(run)?;
        let simulated = self.simulate(&net, trace.as_deref(), &pictures, run);
        let Some(statistics) = simulated.map_err(|error| error.naming_trace(&net))? else {
            return Ok(Status::Answered);
        };
        if trace.as_deref().is_some_and(is_dash) {
            return Ok(Status::answered_if(statistics.stop().is_none()));
        }
        // A run that is over at once still has a length to report. Otherwise the warm-up is at fault.
        if statistics.stop().is_none() && statistics.dead_runs() == 0 && !self.runs.has_goal() {
            net.transitions()
                .try_for_each(|id| statistics.utilisation(id).map(drop))?;
        }
        run.report(Report::statistics(&net, &statistics, self.runs.confidence))
    }

    /// `None` if the reader of a streamed trace went away.
    fn simulate(
        &self,
        net: &Net,
        trace: Option<&Path>,
        pictures: &Pictures,
        run: &Run,
    ) -> Result<Option<Statistics>> {
        let (budget, warm_up) = (&run.budget, self.warm_up.clone());
        all_named(net, &pictures.places, place_named)?;
        all_named(net, &pictures.transitions, transition_named)?;
        if let Some(path) = &self.load {
            let recording = Recording::read_file(path, net, budget)?;
            let statistics = recording.statistics(warm_up, budget);
            pictures.draw(&recording, None, run)?;
            return statistics.map(Some);
        }
        let simulator = self.runs.simulator(net)?.warm_up(warm_up);
        let recording = pictures.files().next().map(|_| simulator.record(budget));
        let statistics = match trace {
            Some(path) => self.runs.traced(simulator, path, run)?,
            None => Some(simulator.run(budget)?),
        };
        if let Some(recording) = recording {
            let stop = statistics.as_ref().and_then(first_stop);
            run.carry_on(recording.and_then(|recording| pictures.draw(&recording, stop, run)));
        }
        Ok(statistics)
    }
}

/// The limit that may have cut the first run short.
fn first_stop(statistics: &Statistics) -> Option<Stop> {
    statistics.stop().filter(|_| statistics.runs() <= 1)
}

impl Runs {
    fn traced(
        &self,
        mut simulator: Simulator,
        path: &Path,
        run: &Run,
    ) -> Result<Option<Statistics>> {
        let format = match &*self.trace_format.clone().unwrap_or_else(|| extension(path)) {
            "jsonl" | "ndjson" | "json" => TraceFormat::JsonLines,
            _ => TraceFormat::Csv,
        };
        if is_dash(path) {
            simulator = simulator.replications(1);
        }
        let mut outcome = None;
        let written = run.write(path, |out| {
            match simulator.run_traced(out, format, &run.budget) {
                Err(error) if error.kind() == ErrorKind::Io => Err(error),
                // The trace of a run that fails is kept: it leads to the fault.
                done => {
                    let stop = outcome.insert(done).as_ref().ok().and_then(first_stop);
                    stop.filter(|_| !is_dash(path))
                        .map_or(Ok(()), |stop| Err(stop.into()))
                }
            }
        });
        match written {
            Err(error) if error.kind() == ErrorKind::Io => return Err(error),
            Err(_) => run.note_unwritten(path, "a trace cannot say that a limit cut it short"),
            Ok(()) => {}
        }
        outcome.transpose()
    }

    fn has_goal(&self) -> bool {
        self.until_fired.is_some() || self.stop_when.is_some()
    }

    fn simulator(&self, net: &Net) -> Result<Simulator> {
        let mut simulator = Simulator::new(net)
            .seed(self.seed)
            .replications(self.replications)
            .confidence(self.confidence);
        simulator = self.at.iter().cloned().fold(simulator, Simulator::at);
        simulator = self
            .precision
            .into_iter()
            .fold(simulator, Simulator::precision);
        let places = all_named(net, &self.distribution, place_named)?;
        simulator = places.into_iter().fold(simulator, Simulator::distribution);
        if let Some(text) = &self.probability {
            simulator = simulator.probability(Formula::parse(text, net)?);
        }
        let has_end = self.until.is_some() || self.at.is_some() || self.precision.is_some();
        let default = (!has_end && !self.has_goal()).then_some(DEFAULT_FIRINGS);
        if let Some(count) = self.firings.or(default) {
            simulator = simulator.until_firings(count);
        }
        if let Some(time) = &self.until {
            simulator = simulator.until_time(time.clone());
        }
        if let Some(text) = &self.until_fired {
            let counted = text
                .rsplit_once('=')
                .and_then(|(name, count)| Some((name, count.parse().ok()?)));
            let (name, count) = counted.unwrap_or((text, 1));
            simulator = simulator.until_fired(transition_named(net, name)?, count);
        }
        if let Some(text) = &self.stop_when {
            simulator = simulator.until(Formula::parse(text, net)?);
        }
        Ok(simulator)
    }
}

impl Pictures {
    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.plot_tokens, &self.plot_timeline, &self.animate]
            .into_iter()
            .flatten()
    }

    fn draw(&self, recording: &Recording, stop: Option<Stop>, run: &Run) -> Result<()> {
        let places = all_named(recording.net(), &self.places, place_named)?;
        let transitions = all_named(recording.net(), &self.transitions, transition_named)?;
        let save = |path, svg: Result<String>| {
            run.carry_on(svg.and_then(|svg| run.write_text(path, &svg)))
        };
        for (path, mut plot) in [
            (&self.plot_tokens, Plot::tokens(recording)),
            (&self.plot_timeline, Plot::timeline(recording)),
        ] {
            let Some(path) = path else { continue };
            if !places.is_empty() {
                plot = plot.places(&places);
            }
            if !transitions.is_empty() {
                plot = plot.transitions(&transitions);
            }
            if let Some((from, to)) = self.window {
                plot = plot.window(from, to);
            }
            if let Some(stop) = stop {
                plot = plot.title(&format!("A partial run: {stop}"));
            }
            save(path, plot.svg(&run.restarted()));
        }
        match (&self.animate, stop) {
            (Some(path), Some(_)) => run.note_unwritten(path, "a limit cut the run short"),
            (Some(path), None) => save(
                path,
                Animation::new(recording)
                    .events(self.frames)
                    .svg(&run.restarted()),
            ),
            (None, _) => {}
        }
        Ok(())
    }
}
