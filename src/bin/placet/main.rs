//! The `placet` command.

mod commands;
mod explorer;
mod graphs;
mod input;
mod limits;
mod machines;
mod measures;
mod output;
mod pictures;

use std::process::ExitCode;

use clap::Parser;
use placet::ErrorKind;

use output::Status;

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
    let run = limits::Run::start(&cli.options);
    let status = cli.command.run(&run).unwrap_or_else(|error| {
        run.print_error(&error);
        match error.kind() {
            ErrorKind::Stopped(_) => Status::Unknown,
            _ => Status::BadInput,
        }
    });
    run.clear_progress();
    ExitCode::from(status as u8)
}
