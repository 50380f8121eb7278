//! One module for each subcommand.

mod info;

use placet::Result;

use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show a net's size and features
    Info(info::Args),
}

impl Command {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        match self {
            Self::Info(args) => args.run(run),
        }
    }
}
