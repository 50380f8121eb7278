//! `placet replay`: looks for a run with the given labels.

use placet::Result;
use placet::check::Replayer;
use placet::report::Report;

use crate::input::{NetInput, note_commas, unknown_label};
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    /// The labels of visible transitions, in order
    #[arg(value_name = "LABEL")]
    labels: Vec<String>,
    /// Require the run to end in a final marking, or else in the only sink place
    #[arg(long)]
    to_final_marking: bool,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        if let Some(label) = unknown_label(&self.labels, &net) {
            run.print_note(&format!("no visible transition has the label `{label}`"));
            note_commas(label, run);
        }
        let replayer = Replayer::new(&net).to_final_marking(self.to_final_marking);
        let replay = replayer.replay(&self.labels, &run.budget)?;
        run.report(Report::replay(&net, &self.labels, &replay))
    }
}
