//! Diagnoses, and whether faults are diagnosable.

use serde_json::{Value, json};

use super::trace::quoted;
use super::{Report, add_witness};
use crate::diagnosis::{Diagnosability, Diagnosis, Status};
use crate::logic::Verdict;
use crate::net::{Aspect, Net, Trace};

const ROLES: [&str; 2] = ["with", "without"];

impl Report {
    /// The status of each fault with its explanations, as `placet diagnose` prints them.
    pub fn diagnosis(net: &Net, diagnosis: &Diagnosis) -> Self {
        let mut report = Self::new();
        report.json["explained"] = diagnosis.explained().to_bool().into();
        let reason = match (diagnosis.explained(), diagnosis.unknown_label()) {
            (Verdict::True, _) => None,
            (Verdict::Unknown(reason), _) => Some(("unknown", reason.to_string())),
            (Verdict::False, None) => Some(("false", "no run shows these labels".to_owned())),
            (Verdict::False, Some(label)) => {
                report.json["unknown_label"] = label.into();
                Some((
                    "false",
                    format!("no visible transition has the label `{label}`"),
                ))
            }
        };
        report.is_answered = diagnosis.explained().to_bool().is_some();
        report.text = match &reason {
            Some((verdict, reason)) => format!("explained: {verdict}, because {reason}\n"),
            None => "explained: true\n".to_owned(),
        };
        let mut reason = reason.map(|(_, reason)| reason);
        let (mut statuses, mut explanations) = (json!({}), json!({}));
        for finding in diagnosis.faults() {
            let (name, status) = (net.transition_name(finding.fault()), finding.status());
            statuses[name] = status.to_string().into();
            report.text += &format!("{}: {status}", quoted(name));
            if let Status::Unknown(why) = status {
                report.text += &format!(", because {why}");
                report.is_answered = false;
                reason.get_or_insert_with(|| why.to_string());
            }
            report.text.push('\n');
            explanations[name] = json!({});
            for (role, run) in present([finding.with_fault(), finding.without_fault()]) {
                explanations[name][role] = run.names(net).collect();
                report.add_run(role, run, net);
            }
        }
        report.json["faults"] = statuses;
        report.json["explanations"] = explanations;
        if let Some(reason) = reason {
            report.json["reason"] = reason.into();
        }
        if let Some(explanation) = diagnosis.explanation() {
            add_witness(&mut report.json, explanation, net);
        }
        report.add_ignored(net);
        report
    }

    /// Whether each fault is diagnosable, as `placet diagnose --diagnosability` prints it.
    pub fn diagnosability(net: &Net, faults: &[Diagnosability]) -> Self {
        let (mut report, mut results) = (Self::new(), Vec::new());
        for result in faults {
            let (name, verdict) = (net.transition_name(result.fault()), result.verdict());
            let mut json = json!({ "fault": name, "verdict": verdict.to_string() });
            let said = match verdict {
                Verdict::True => "diagnosable".to_owned(),
                Verdict::False => "not diagnosable".to_owned(),
                Verdict::Unknown(reason) => {
                    json["reason"] = reason.to_string().into();
                    report.is_answered = false;
                    format!("unknown, because {reason}")
                }
            };
            report.text += &format!("{}: {said}\n", quoted(name));
            for (role, run) in present([result.with_fault(), result.without_fault()]) {
                add_witness(&mut json[role], run, net);
                report.add_run(role, run, net);
            }
            results.push(json);
        }
        report.json["results"] = Value::from(results);
        report.add_ignored(&net.without(&[Aspect::Fairness]));
        report
    }

    fn add_run(&mut self, role: &str, run: &Trace, net: &Net) {
        self.text += &format!("  {role} it: {}\n", run.labelled_text(net));
    }
}

/// The runs with and without a fault that there are, each with its role.
fn present(runs: [Option<&Trace>; 2]) -> impl Iterator<Item = (&'static str, &Trace)> {
    (ROLES.into_iter().zip(runs)).filter_map(|(role, run)| Some((role, run?)))
}
