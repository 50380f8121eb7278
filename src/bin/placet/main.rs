//! The `placet` command.

// `python/command` includes this file, and so must see these.
#[cfg(feature = "cluster")]
pub(crate) mod cluster;
pub(crate) mod commands;
pub(crate) mod explorer;
pub(crate) mod fairness;
pub(crate) mod graphs;
pub(crate) mod input;
pub(crate) mod limits;
pub(crate) mod machines;
pub(crate) mod output;
pub(crate) mod pictures;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

/// Petri-net analysis.
///
/// Exit status: 0 answered, whatever the verdict; 1 bad input; 2 bad usage; 3 stopped or unknown.
#[derive(Parser)]
#[command(name = "placet", version, propagate_version = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    options: limits::Options,
}

fn main() -> ExitCode {
    #[cfg(all(feature = "cluster", target_os = "linux", target_env = "gnu"))]
    cluster::spare_address_space();
    ExitCode::from(run(std::env::args_os().collect()))
}

/// Runs a command line, and gives its exit status. The Python package's command starts here too.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let cli = Cli::parse_from(arguments);
    let run = limits::Run::start(&cli.options, |path| cli.command.makes(path));
    let files = run.output.products.iter().chain(&run.output.results);
    let outcome = output::check_writable(files).and_then(|()| cli.command.run(&run));
    run.finish(outcome) as u8
}
