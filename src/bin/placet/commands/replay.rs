//! `placet replay`: looks for a run with the given labels.

use placet::Result;
use placet::check::Replayer;
use placet::logic::Verdict;
use serde_json::json;

use crate::input::{NetInput, add_ignored};
use crate::limits::Run;
use crate::output::{Status, add_witness, fields_text, labelled_trace_text};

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
        let replayer = Replayer::new(&net).to_final_marking(self.to_final_marking);
        let replay = replayer.replay(&self.labels, &run.budget)?;
        let mut json =
            json!({ "verdict": replay.verdict().to_string(), "matched": replay.matched() });
        match (replay.verdict(), self.labels.get(replay.matched())) {
            (Verdict::True, _) => {}
            (Verdict::False, Some(label)) => {
                json["reason"] = format!("`{label}` cannot come next").into()
            }
            (Verdict::False, None) => json["reason"] = "no such run ends in a final marking".into(),
            (Verdict::Unknown(reason), _) => json["reason"] = reason.to_string().into(),
        }
        add_ignored(&mut json, net.dropped());
        let mut fields = json.clone();
        fields["run"] = labelled_trace_text(replay.trace(), &net).into();
        add_witness(&mut json, replay.trace(), &net);
        run.print(&json, &fields_text(&fields))?;
        Ok(Status::answered_if(replay.verdict().to_bool().is_some()))
    }
}
