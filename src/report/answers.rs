//! Verdicts on a net: properties, soundness, and sequences of labels.

use serde_json::{Value, json};

use super::{Report, add_witness, count_json};
use crate::logic::{Answer, Property, Verdict};
use crate::net::{Net, Trace};
use crate::workflow::{Condition, Replay, SoundnessReport};

impl Report {
    /// The `answers` that an engine gave to `properties`, as `placet check` prints them.
    pub fn answers(net: &Net, properties: &[Property], answers: &[Answer]) -> Self {
        let (mut report, mut results) = (Self::new(), Vec::new());
        for (property, answer) in properties.iter().zip(answers) {
            results.push(answer_json(net, property, answer));
            report.text += &answer_text(net, property, answer);
            report.is_answered &= answer.verdict().to_bool().is_some();
        }
        report.json["results"] = results.into();
        report.add_ignored(net);
        report
    }

    /// Each condition of soundness, as `placet soundness` prints it.
    pub fn soundness(net: &Net, soundness: &SoundnessReport) -> Self {
        let (mut report, verdict) = (Self::new(), soundness.verdict());
        report.is_answered = verdict.to_bool().is_some();
        report.text += match verdict {
            Verdict::True => "sound\n",
            Verdict::False => "not sound\n",
            Verdict::Unknown(_) => "soundness unknown\n",
        };
        report.json["verdict"] = verdict.to_string().into();
        let results = Condition::ALL.iter().map(|&condition| {
            let (json, details) = describe(net, soundness, condition);
            let verdict = soundness.answer(condition).verdict();
            report.text += &format!("  {condition}: {verdict}{details}\n");
            json
        });
        report.json["results"] = results.collect();
        report.add_ignored(net);
        report
    }

    /// How far `labels` could be replayed, as `placet replay` prints it.
    pub fn replay(net: &Net, labels: &[impl AsRef<str>], replay: &Replay) -> Self {
        let mut report = Self::new();
        report.is_answered = replay.verdict().to_bool().is_some();
        report.set("verdict", replay.verdict().to_string());
        report.set("matched", replay.matched());
        match (replay.verdict(), labels.get(replay.matched())) {
            (Verdict::True, _) => {}
            (Verdict::False, Some(label)) => {
                report.set("reason", format!("`{}` cannot come next", label.as_ref()));
            }
            (Verdict::False, None) => report.set("reason", "no such run ends in a final marking"),
            (Verdict::Unknown(reason), _) => report.set("reason", reason.to_string()),
        }
        report.add_ignored(net);
        let run = replay.trace().labelled_text(net);
        report.fields.insert("run".to_owned(), run.into());
        add_witness(&mut report.json, replay.trace(), net);
        report
    }
}

pub(super) fn answer_json(net: &Net, property: &Property, answer: &Answer) -> Value {
    let mut json = json!({ "property": property.name(), "verdict": answer.verdict().to_string() });
    if let Some(witness) = answer.witness() {
        add_witness(&mut json, witness, net);
    }
    if let Some(value) = answer.value() {
        json["value"] = count_json(value);
    }
    if let Verdict::Unknown(reason) = answer.verdict() {
        json["reason"] = reason.to_string().into();
    }
    if let Some(technique) = answer.technique() {
        json["technique"] = technique.into();
    }
    json
}

pub(super) fn answer_text(net: &Net, property: &Property, answer: &Answer) -> String {
    let name = property.name();
    let mut text = match (answer.verdict(), answer.value()) {
        (Verdict::Unknown(reason), _) => format!("{name}: unknown, because {reason}\n"),
        (_, Some(value)) => format!("{name}: {value}\n"),
        (verdict, None) => format!("{name}: {verdict}\n"),
    };
    if let Some(witness) = answer.witness() {
        let role = match answer.verdict() {
            Verdict::True => "witness",
            Verdict::False => "counterexample",
            Verdict::Unknown(_) => "run to the fault",
        };
        text += &format!("  {role}: {}\n", witness.text(net));
    }
    text
}

/// The condition's JSON, and the text that follows its verdict.
fn describe(net: &Net, soundness: &SoundnessReport, condition: Condition) -> (Value, String) {
    let answer = soundness.answer(condition);
    let mut json =
        json!({ "property": condition.to_string(), "verdict": answer.verdict().to_string() });
    let reason = match (answer.verdict(), condition) {
        (Verdict::Unknown(reason), _) => Some(reason.to_string()),
        (_, Condition::WorkflowShape) => soundness.shape_fault().map(str::to_owned),
        _ => None,
    };
    let (mut details, dead) = (String::new(), soundness.dead_transitions());
    if let Some(reason) = reason {
        details = format!(", because {reason}");
        json["reason"] = reason.into();
    } else if let Some(witness) = answer.witness() {
        details = format!("\n    after: {}", witness.labelled_text(net));
        add_witness(&mut json, witness, net);
        let stuck = soundness.stuck_tokens(condition).iter();
        let stuck = stuck.map(|&(place, tokens)| (net.place_name(place), tokens));
        details += if stuck.len() > 0 { "\n    stuck:" } else { "" };
        details.extend(stuck.clone().map(|(name, tokens)| match tokens {
            1 => format!(" {}", super::trace::quoted(name)),
            _ => format!(" {}*{tokens}", super::trace::quoted(name)),
        }));
        json["stuck"] = stuck.collect();
    } else if condition == Condition::NoDeadTransitions && !dead.is_empty() {
        let dead = Trace::new(dead.to_vec());
        details = format!("\n    dead: {}", dead.labelled_text(net));
        json["transitions"] = dead.names(net).collect();
    }
    (json, details)
}
