//! `placet soundness`: whether a workflow net is sound.

use placet::Result;
use placet::check::Soundness;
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
        let net = self.net.read(run)?;
        let soundness = Soundness::new(&net).check(&run.budget)?;
        run.report(Report::soundness(&net, &soundness))
    }
}
