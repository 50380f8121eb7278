//! `placet simulate`: random runs, with their statistics, traces and plots.

use std::path::{Path, PathBuf};

use placet::formats::write_file;
use placet::logic::Formula;
use placet::net::Net;
use placet::render::{Animation, Plot};
use placet::timed::{Estimate, Recording, Simulator, Statistics, TraceFormat};
use placet::{ErrorKind, Fraction, Result};
use serde_json::{Value, json};

use crate::input::{NetInput, add_ignored};
use crate::limits::Run;
use crate::measures::{Measures, place_named, significant, time, transition_named, write_text};
use crate::output::{Pipe, Status, fields_text, with_named_trace};

/// The length of a run when the user gives none.
const DEFAULT_FIRINGS: u64 = 10_000;

#[derive(clap::Args)]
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
    #[arg(long, value_name = "TIME", value_parser = time)]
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
    #[arg(long, value_name = "FORMAT", value_parser = ["csv", "jsonl"], requires = "trace")]
    trace_format: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Pictures of the first run, as SVG")]
struct Pictures {
    /// Plot the tokens of each place over time
    #[arg(long, value_name = "FILE")]
    plot_tokens: Option<PathBuf>,
    /// Plot a timeline of the firings
    #[arg(long, value_name = "FILE")]
    plot_timeline: Option<PathBuf>,
    /// Plot only these places
    #[arg(
        long,
        value_name = "NAMES",
        value_delimiter = ',',
        requires = "plot_tokens"
    )]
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

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        let statistics = self
            .simulate(&net, run)
            .map_err(|error| with_named_trace(error, &net))?;
        if self.runs.trace.as_deref() != Some(Path::new("-")) {
            self.print(&net, &statistics, run)?;
        }
        Ok(Status::answered_if(statistics.stop().is_none()))
    }

    fn simulate(&self, net: &Net, run: &Run) -> Result<Statistics> {
        if let Some(path) = &self.load {
            let recording = Recording::read_file(path, net, &run.budget)?;
            self.pictures.draw(&recording, run)?;
            return recording.statistics(self.warm_up.clone(), &run.budget);
        }
        let simulator = self.runs.simulator(net)?.warm_up(self.warm_up.clone());
        let Pictures {
            plot_tokens,
            plot_timeline,
            animate,
            ..
        } = &self.pictures;
        if plot_tokens.is_some() || plot_timeline.is_some() || animate.is_some() {
            self.pictures.draw(&simulator.record(&run.budget)?, run)?;
        }
        let Some(path) = &self.runs.trace else {
            return simulator.run(&run.budget);
        };
        let named = self
            .runs
            .trace_format
            .as_deref()
            .or_else(|| path.extension()?.to_str());
        let format = match named {
            Some("jsonl" | "ndjson" | "json") => TraceFormat::JsonLines,
            _ => TraceFormat::Csv,
        };
        if path == Path::new("-") {
            let mut out = std::io::BufWriter::new(Pipe);
            return simulator
                .replications(1)
                .run_traced(&mut out, format, &run.budget);
        }
        // The trace of a run that fails is kept: it leads to the fault.
        let mut outcome = None;
        write_file(path, |out| {
            match outcome.insert(simulator.run_traced(out, format, &run.budget)) {
                Err(error) if error.kind() == ErrorKind::Io => Err(error.clone()),
                _ => Ok(()),
            }
        })?;
        outcome.expect("a written file was filled")
    }

    fn print(&self, net: &Net, statistics: &Statistics, run: &Run) -> Result<()> {
        let unit = if statistics.is_by_steps() {
            "step"
        } else {
            "ms"
        };
        let mut json = json!({
            "outcome": if statistics.stop().is_some() { "stopped" } else { "complete" },
            "runs": statistics.runs(),
            "dead_runs": statistics.dead_runs(),
            "firings": statistics.firings(),
            "unit": unit,
            "duration": cell(&statistics.duration()),
        });
        if statistics.runs() > 1 {
            json["confidence"] = self.runs.confidence.into();
        }
        statistics
            .stop()
            .inspect(|stop| json["reason"] = stop.to_string().into());
        add_ignored(&mut json, net.dropped());
        let mut text = fields_text(&json);
        json["duration"] = value(&statistics.duration());
        let measures = Measures {
            throughput: &|id| statistics.throughput(id),
            utilisation: &|id| statistics.utilisation(id),
            mean_tokens: &|id| statistics.mean_tokens(id),
        };
        match measures.add(net, unit, (&mut json, value), (&mut text, cell)) {
            // A run that is over at once still has a length to report.
            Err(error)
                if statistics.stop().is_some()
                    || statistics.dead_runs() > 0
                    || self.runs.has_goal() =>
            {
                run.print_note(error.message())
            }
            outcome => outcome?,
        }
        run.print(&json, &text)
    }
}

fn value(estimate: &Estimate) -> Value {
    json!({ "mean": estimate.mean, "margin": estimate.margin })
}

fn cell(estimate: &Estimate) -> String {
    let margin = estimate
        .margin
        .map(|margin| format!("{margin:.1e}").parse().unwrap_or(margin));
    significant(estimate.mean)
        + &margin.map_or(String::new(), |margin| {
            format!(" ± {}", significant(margin))
        })
}

impl Runs {
    fn has_goal(&self) -> bool {
        self.until_fired.is_some() || self.stop_when.is_some()
    }

    fn simulator(&self, net: &Net) -> Result<Simulator> {
        let mut simulator = Simulator::new(net)
            .seed(self.seed)
            .replications(self.replications)
            .confidence(self.confidence);
        let default = (self.until.is_none() && !self.has_goal()).then_some(DEFAULT_FIRINGS);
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
    fn draw(&self, recording: &Recording, run: &Run) -> Result<()> {
        let net = recording.net();
        let places = self
            .places
            .iter()
            .map(|name| place_named(net, name))
            .collect::<Result<Vec<_>>>()?;
        let transitions = self
            .transitions
            .iter()
            .map(|name| transition_named(net, name))
            .collect::<Result<Vec<_>>>()?;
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
            write_text(path, &plot.svg(&run.budget)?)?;
        }
        match &self.animate {
            Some(path) => write_text(
                path,
                &Animation::new(recording)
                    .events(self.frames)
                    .svg(&run.budget)?,
            ),
            None => Ok(()),
        }
    }
}
