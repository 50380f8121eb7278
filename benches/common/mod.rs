//! Runs placet and its peers side by side, and prints the comparison.
#![allow(dead_code, unreachable_pub)]

pub mod hosts;
pub mod instances;

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

/// One run of a program.
pub struct Sample {
    /// User and system time together, in seconds.
    pub cpu: f64,
    pub wall: f64,
    /// Peak resident memory.
    pub megabytes: f64,
    pub timed_out: bool,
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Sample {
    /// What `placet --json` printed, or `null`.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_default()
    }

    /// `seconds (megabytes)`, or `> seconds` for a run that was cut off.
    pub fn cell(&self) -> String {
        format!("{}{:.3} ({:.0})", self.mark(), self.cpu, self.megabytes)
    }

    /// How many times as long as `own` this run took.
    pub fn times(&self, own: &Self) -> String {
        let ratio = self.cpu / own.cpu;
        format!("{}{ratio:.*}", self.mark(), usize::from(ratio < 100.0))
    }

    fn mark(&self) -> &'static str {
        if self.timed_out { "> " } else { "" }
    }
}

/// The `placet` command, as built for this benchmark.
pub fn placet() -> Command {
    Command::new(env!("CARGO_BIN_EXE_placet"))
}

/// A peer on `PATH`. A missing one is named.
pub fn peer(name: &str) -> Option<PathBuf> {
    which::which(name)
        .inspect_err(|_| println!("missing peer: {name} is not on PATH"))
        .ok()
}

/// A folder of the corpus, which is at `PLACET_CORPUS` or else at `../shared/corpus`.
pub fn corpus(folder: &str) -> Option<PathBuf> {
    let root = std::env::var_os("PLACET_CORPUS").map(PathBuf::from);
    let root =
        root.unwrap_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus"));
    let path = root.join(folder);
    if !path.is_dir() {
        println!("missing corpus: {} (set PLACET_CORPUS)", path.display());
    }
    path.is_dir().then_some(path)
}

/// The time that a peer gets: `PLACET_PEER_LIMIT` seconds, or `default`.
pub fn peer_limit(default: f64) -> Duration {
    let given = std::env::var("PLACET_PEER_LIMIT").ok();
    Duration::from_secs_f64(
        given.map_or(default, |text| text.parse().expect("a number of seconds")),
    )
}

/// Whether the case is wanted: all are, unless `cargo bench -- WORD…` names parts of some.
pub fn selected(case: &str) -> bool {
    let mut words = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .peekable();
    words.peek().is_none() || words.any(|word| case.contains(&word))
}

/// Runs `command` once, ending it at `limit`.
pub fn measure(command: &mut Command, limit: Duration) -> Sample {
    let mut files = [(); 2].map(|()| tempfile::tempfile().expect("a scratch file"));
    let [stdout, stderr] = files
        .each_ref()
        .map(|file| file.try_clone().expect("a scratch file"));
    let start = Instant::now();
    let mut child = command
        .stdin(Stdio::null())
        .stdout(stdout)
        .stderr(stderr)
        .spawn()
        .expect("the program starts");
    let mut timed_out = false;
    let usage = loop {
        if let Some(usage) = child.try_wait4().expect("the child is ours") {
            break usage;
        }
        if start.elapsed() >= limit {
            timed_out = true;
            child.kill().expect("the child is ours");
            break child.wait4().expect("the child is ours");
        }
        std::thread::sleep((start.elapsed() / 200).max(Duration::from_micros(200)));
    };
    let wall = start.elapsed().as_secs_f64();
    let [stdout, stderr] = files.each_mut().map(|file| {
        let mut bytes = Vec::new();
        file.rewind()
            .and_then(|()| file.read_to_end(&mut bytes))
            .expect("the scratch file reads");
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Sample {
        cpu: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        wall,
        megabytes: usage.rusage.maxrss as f64 / f64::from(1 << 20),
        timed_out,
        succeeded: usage.status.success(),
        stdout,
        stderr,
    }
}

/// The run of median wall time among `runs`.
pub fn median(command: &mut Command, limit: Duration, runs: usize) -> Sample {
    let mut samples: Vec<Sample> = (0..runs).map(|_| measure(command, limit)).collect();
    samples.sort_by(|a, b| a.wall.total_cmp(&b.wall));
    samples.swap_remove(runs / 2)
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

/// Starts a Markdown table.
pub fn header(columns: &[&str]) {
    println!("\n|{}|\n|{}", columns.join("|"), "-|".repeat(columns.len()));
}

pub fn row(cells: &[String]) {
    println!("|{}|", cells.join("|"));
}
