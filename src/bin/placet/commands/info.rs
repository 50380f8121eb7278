//! `placet info`: a net's size and features.

use placet::Result;
use placet::report::Report;

use crate::input::NetInput;
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        run.report(Report::net(&self.net.read_folded(run)?.split().0))
    }
}
