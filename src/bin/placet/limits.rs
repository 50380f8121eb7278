//! The options that every command takes, and the budget made from them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use placet::Fraction;
use placet::run::{Budget, CancelToken, Progress};

use crate::output::{Output, extension, is_dash};
use crate::pictures::note_no_picture;

/// Nothing shows that a timed graph is endless, so this many states are its limit by default.
pub(crate) const DEFAULT_TIMED_STATES: u64 = 10_000_000;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Limits and output")]
pub(crate) struct Options {
    /// Stop after this much wall-clock time, such as 10, 90s or 5min, and print what is known
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
    /// Keep the process within this much memory, such as 512M or 4G (powers of 1024)
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
    /// Stop after storing this many states, such as 5000 or 1e6
    #[arg(long, global = true, value_name = "N", value_parser = count)]
    state_limit: Option<u64>,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
    /// Write what the command makes to this file, or `-` for standard output: its graph, picture,
    /// net, trace or certificate, or else the result that it prints, as JSON if FILE ends in .json
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Vec<PathBuf>,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    // Without a unit, `parse_time` would count milliseconds.
    let with_unit = || {
        let time = Fraction::parse_time(text).ok()?;
        (text.ends_with(char::is_alphabetic)).then(|| time.to_f64() / 1000.0)
    };
    let seconds = (text.parse().ok().or_else(with_unit))
        .ok_or("expected seconds, such as 10 or 0.5, or a time such as 500ms, 90s, 5min or 2h")?;
    Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())
}

fn count(text: &str) -> Result<u64, &'static str> {
    let is_whole = |number: &f64| number.fract() == 0.0 && (0.0..u64::MAX as f64).contains(number);
    let scientific = || Some(text.parse().ok().filter(is_whole)? as u64);
    (text.parse().ok().or_else(scientific)).ok_or("expected a whole number, such as 5000 or 1e6")
}

fn size(text: &str) -> Result<u64, String> {
    // A bare `M` means 2²⁰ here, as it does for `ulimit`, Java and Docker.
    let binary = if text.ends_with(['K', 'M', 'G', 'T', 'k', 'm', 'g', 't']) {
        "iB"
    } else {
        ""
    };
    format!("{text}{binary}")
        .parse::<ByteSize>()
        .map(|size| size.as_u64())
}

/// What one invocation shares: its limits, its Ctrl-C handler and its progress line.
pub(crate) struct Run {
    /// The limits, counted from the start of the process.
    pub(crate) budget: Budget,
    pub(crate) json: bool,
    pub(crate) output: Output,
    progress: ProgressBar,
    options: Options,
    started: Instant,
    interrupt: Arc<Mutex<CancelToken>>,
}

impl Run {
    /// `makes` tells the files of `-o` that the command fills itself from those for its result.
    pub(crate) fn start(options: &Options, makes: impl Fn(&Path) -> bool) -> Self {
        let mut output = Output::default();
        (output.products, output.results) =
            options.output.iter().cloned().partition(|path| makes(path));
        output.results.retain(|path| !is_dash(path));
        let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {wide_msg}");
        let mut run = Self {
            budget: Budget::new(),
            json: options.json || output.results.iter().any(|path| extension(path) == "json"),
            output,
            progress: ProgressBar::new_spinner().with_style(style.expect("a valid template")),
            options: options.clone(),
            started: Instant::now(),
            interrupt: cancel_on_interrupt(),
        };
        run.budget = run.share(1.0);
        if let Some(bytes) = options.memory_limit.filter(|&bytes| bytes < bytesize::MIB) {
            run.print_note(&format!(
                "the memory limit is only {bytes} bytes; for more, write a size such as 512M or 4G"
            ));
        }
        for path in &run.output.results {
            note_no_picture(path, "the result as text", &run);
        }
        run
    }

    /// This fraction of the time and the memory, for a phase that must leave some to the next.
    pub(crate) fn share(&self, fraction: f64) -> Budget {
        self.budget_from(self.started, fraction)
    }

    /// All of the memory, until this fraction of the time has passed.
    pub(crate) fn time_share(&self, fraction: f64) -> Budget {
        let memory = self.options.memory_limit.into_iter();
        memory.fold(self.share(fraction), Budget::process_memory_limit)
    }

    pub(crate) fn has_time_limit(&self) -> bool {
        self.options.time_limit.is_some()
    }

    pub(crate) fn state_limit(&self) -> Option<u64> {
        self.options.state_limit
    }

    pub(crate) fn has_state_limit(&self) -> bool {
        self.options.state_limit.is_some()
    }

    /// The limits for work on a partial result, which an earlier Ctrl-C does not cancel.
    pub(crate) fn resumed(&self) -> Budget {
        *lock(&self.interrupt) = CancelToken::new();
        self.share(1.0)
    }

    /// [`Self::resumed`] with the clock set back: for each query at a prompt, or to save what a
    /// stopped run has found.
    pub(crate) fn restarted(&self) -> Budget {
        *lock(&self.interrupt) = CancelToken::new();
        self.progress.reset_elapsed();
        self.budget_from(Instant::now(), 1.0)
    }

    fn budget_from(&self, start: Instant, fraction: f64) -> Budget {
        let (line, options) = (self.progress.clone(), &self.options);
        let mut budget = Budget::new()
            .cancel_token(&lock(&self.interrupt))
            .on_progress(move |now: &Progress| {
                line.set_message(format!(
                    "{} {}, {}",
                    HumanCount(now.done),
                    now.unit,
                    ByteSize(now.memory)
                ));
                line.tick();
            });
        let time = options.time_limit.map(|limit| limit.mul_f64(fraction));
        if let Some(deadline) = time.and_then(|limit| start.checked_add(limit)) {
            budget = budget.deadline(deadline);
        }
        if let Some(bytes) = options.memory_limit {
            budget = budget.process_memory_limit((bytes as f64 * fraction) as u64);
        }
        if let Some(states) = options.state_limit {
            budget = budget.state_limit(states);
        }
        budget
    }

    /// The limits for each of many calls on other threads, which Ctrl-C does not cancel.
    #[cfg(feature = "editor")]
    pub(crate) fn budget_for_each(&self, default_memory: u64) -> Budget {
        let options = &self.options;
        let budget = match options.memory_limit {
            Some(bytes) => Budget::new().process_memory_limit(bytes),
            None => Budget::new().memory_limit(default_memory),
        };
        let budget = (options.time_limit.into_iter()).fold(budget, Budget::time_limit);
        (options.state_limit.into_iter()).fold(budget, Budget::state_limit)
    }

    #[cfg(feature = "editor")]
    pub(crate) fn is_interrupted(&self) -> bool {
        lock(&self.interrupt).is_cancelled()
    }

    /// The budget, with a limit of `states` if the user limited neither states nor memory.
    pub(crate) fn budget_or_states(&self, states: u64) -> Budget {
        self.or_states(self.budget.clone(), states)
    }

    /// [`Self::budget_or_states`] for another of this run's budgets.
    pub(crate) fn or_states(&self, budget: Budget, states: u64) -> Budget {
        self.default_states(states)
            .into_iter()
            .fold(budget, Budget::state_limit)
    }

    /// `states`, if the user limited neither states nor memory.
    pub(crate) fn default_states(&self, states: u64) -> Option<u64> {
        let given = self.options.state_limit.or(self.options.memory_limit);
        given.is_none().then_some(states)
    }

    /// Runs `print` with the progress line out of its way.
    pub(crate) fn without_progress<T>(&self, print: impl FnOnce() -> T) -> T {
        self.progress.suspend(print)
    }

    pub(crate) fn clear_progress(&self) {
        self.progress.finish_and_clear();
    }
}

fn lock(token: &Mutex<CancelToken>) -> MutexGuard<'_, CancelToken> {
    token.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first Ctrl-C asks for the partial result; a second one ends the process.
fn cancel_on_interrupt() -> Arc<Mutex<CancelToken>> {
    const INTERRUPTED: i32 = 130;
    let token = Arc::default();
    let current = Arc::clone(&token);
    // Without a handler Ctrl-C still ends the process, so a failure here loses nothing else.
    let _ = ctrlc::set_handler(move || {
        let cancel = lock(&current);
        if cancel.is_cancelled() {
            std::process::exit(INTERRUPTED);
        }
        cancel.cancel();
    });
    token
}
