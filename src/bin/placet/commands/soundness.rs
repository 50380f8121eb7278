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
    /// Also show each witness as a table of steps, with what each changes
    #[arg(long)]
    steps: bool,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        let soundness = Soundness::new(&net).check(&run.budget)?;
        let mut report = Report::soundness(&net, &soundness);
        if self.steps {
            report.add_steps(&net)?;
        }
        run.report(report)
    }
}
