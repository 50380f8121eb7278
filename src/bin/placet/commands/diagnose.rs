//! `placet diagnose`: which faults the labels that were seen imply.

use placet::diagnosis::Diagnoser;
use placet::net::Net;
use placet::report::Report;
use placet::{Result, TransitionId};

use crate::input::{
    NetInput, invalid, note_commas, split_outside_brackets, transition_names, unknown_label,
};
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    /// The labels that were seen, in order
    #[arg(value_name = "LABEL")]
    labels: Vec<String>,
    /// A transition that is a fault. Repeat the option, or give several with commas
    #[arg(long, value_name = "T", required = true)]
    fault: Vec<String>,
    /// What one sensor saw, as labels with commas between them or as a JSON array. Repeat it for each
    #[arg(
        long,
        value_name = "LABELS",
        conflicts_with = "labels",
        allow_hyphen_values = true
    )]
    sensor: Vec<String>,
    /// Transitions that are not seen, besides those that the file calls silent
    #[arg(long, value_name = "T,…")]
    silent: Vec<String>,
    /// Instead, decide whether each fault always shows in the end
    #[arg(long, visible_alias = "diagnosable", conflicts_with_all = ["labels", "sensor"])]
    diagnosability: bool,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        let (faults, hidden) = (listed(&self.fault, &net)?, listed(&self.silent, &net)?);
        let diagnoser = Diagnoser::hiding(&net, &faults, &hidden)?;
        if self.diagnosability {
            let results = diagnoser.diagnosability(&run.budget)?;
            return run.report(Report::diagnosability(&net, &results));
        }
        if let Some(label) = unknown_label(&self.labels, &net) {
            note_commas(label, run);
        }
        let sequences = self.sensor.iter().map(|text| sequence(text));
        let mut sequences = sequences.collect::<Result<Vec<_>>>()?;
        sequences.push(self.labels.clone());
        let diagnosis = diagnoser.diagnose_sensors(&sequences, &run.budget)?;
        run.report(Report::diagnosis(&net, &diagnosis))
    }
}

fn listed(lists: &[String], net: &Net) -> Result<Vec<TransitionId>> {
    let mut transitions = Vec::new();
    for name in transition_names(lists, net) {
        transitions.extend(net.transitions_called(name)?);
    }
    Ok(transitions)
}

fn sequence(text: &str) -> Result<Vec<String>> {
    if text.trim_start().starts_with('[') {
        let blame = |fault| {
            invalid(format!(
                "--sensor `{text}` is no JSON array of labels: {fault}"
            ))
        };
        return serde_json::from_str(text).map_err(blame);
    }
    let labels = split_outside_brackets(text).into_iter().map(str::trim);
    Ok(labels
        .filter(|label| !label.is_empty())
        .map(str::to_owned)
        .collect())
}
