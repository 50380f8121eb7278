//! One module for each subcommand.

mod convert;
mod info;

use placet::Result;

use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show a net's size and features
    Info(info::Args),
    /// Write a net in another format
    Convert(convert::Args),
}

impl Command {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        match self {
            Self::Info(args) => args.run(run),
            Self::Convert(args) => args.run(run),
        }
    }
}
