//! `placet soundness`: whether a workflow net is sound.

use std::fmt::Write;

use placet::Result;
use placet::check::{Condition, Soundness, SoundnessReport};
use placet::logic::Verdict;
use placet::net::{Net, Trace};
use serde_json::{Value, json};

use crate::input::{NetInput, add_ignored};
use crate::limits::Run;
use crate::output::{Status, add_witness, fields_text, labelled_trace_text};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        let report = Soundness::new(&net).check(&run.budget)?;
        let verdict = report.verdict();
        let mut text = match verdict {
            Verdict::True => "sound\n",
            Verdict::False => "not sound\n",
            Verdict::Unknown(_) => "soundness unknown\n",
        }
        .to_owned();
        let mut results = Vec::new();
        for &condition in Condition::ALL {
            let (result, details) = describe(&report, condition, &net);
            let _ = writeln!(
                text,
                "  {condition}: {}{details}",
                report.answer(condition).verdict()
            );
            results.push(result);
        }
        let mut ignored = json!({});
        add_ignored(&mut ignored, net.dropped());
        let mut json = json!({ "verdict": verdict.to_string(), "results": results });
        add_ignored(&mut json, net.dropped());
        run.print(&json, &(text + &fields_text(&ignored)))?;
        Ok(Status::answered_if(verdict.to_bool().is_some()))
    }
}

/// The condition's JSON, and the text that follows its verdict.
fn describe(report: &SoundnessReport, condition: Condition, net: &Net) -> (Value, String) {
    let answer = report.answer(condition);
    let mut json =
        json!({ "property": condition.to_string(), "verdict": answer.verdict().to_string() });
    let reason = match (answer.verdict(), condition) {
        (Verdict::Unknown(reason), _) => Some(reason.to_string()),
        (_, Condition::WorkflowShape) => report.shape_fault().map(str::to_owned),
        _ => None,
    };
    let mut details = String::new();
    if let Some(reason) = reason {
        details = format!(", because {reason}");
        json["reason"] = reason.into();
    } else if let Some(witness) = answer.witness() {
        details = format!("\n    after: {}", labelled_trace_text(witness, net));
        add_witness(&mut json, witness, net);
    } else if condition == Condition::NoDeadTransitions && !report.dead_transitions().is_empty() {
        let dead = Trace::new(report.dead_transitions().to_vec());
        details = format!("\n    dead: {}", labelled_trace_text(&dead, net));
        json["transitions"] = dead.names(net).collect();
    }
    (json, details)
}
