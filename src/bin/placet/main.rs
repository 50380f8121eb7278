//! The `placet` command.

mod commands;
mod explorer;
mod fairness;
mod graphs;
mod input;
mod limits;
mod machines;
mod output;
mod pictures;

use std::process::ExitCode;

use clap::Parser;

/// Petri-net analysis.
///
/// Exit status: 0 answered, whatever the verdict; 1 bad input; 2 bad usage; 3 stopped or unknown.
#[derive(Parser)]
#[command(version, propagate_version = true)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    options: limits::Options,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let run = limits::Run::start(&cli.options, |path| cli.command.makes(path));
    let files = run.output.products.iter().chain(&run.output.results);
    let outcome = output::check_writable(files).and_then(|()| cli.command.run(&run));
    ExitCode::from(run.finish(outcome) as u8)
}
