//! Certified answers, and what a certificate of a net proves.

use serde_json::{Value, json};

use super::answers::{answer_json, answer_text};
use super::{Report, count_json};
use crate::certificate::{Certificate, Certified, Claim};
use crate::logic::{Property, Question};
use crate::net::Net;
use crate::{ErrorKind, Result};

impl Report {
    /// The answers to `properties` with what is certified, as `placet check --certificate` prints
    /// them.
    pub fn certified(properties: &[Property], certified: &Certified) -> Self {
        let (mut report, mut results) = (Self::new(), Vec::new());
        let net = certified.certificate().net();
        for (position, (property, answer)) in properties.iter().zip(certified.answers()).enumerate()
        {
            let mut json = answer_json(net, property, answer);
            json["certified"] = certified.is_certified(position).into();
            report.text += &answer_text(net, property, answer);
            report.is_answered &= answer.is_decided();
            match (certified.reason(position), certified.explanation(position)) {
                _ if !answer.is_decided() => {}
                (Some(reason), _) => {
                    report.text += &format!("  not certified, because {reason}\n");
                    json["uncertified_because"] = reason.to_string().into();
                }
                (None, Some(explanation)) => {
                    report.text += &format!("  certified, because {explanation}\n");
                    json["explanation"] = explanation.into();
                }
                (None, None) => report.text += "  certified\n",
            }
            results.push(json);
        }
        report.json["results"] = results.into();
        report.add_ignored(net);
        report
    }

    /// The claims that a net's certificate has proved, or why it has not, as `placet certify`
    /// prints them. `checked` is what [`Certificate::check`] gave.
    pub fn claims(certificate: &Certificate, checked: &Result<()>) -> Self {
        let (mut report, net) = (Self::new(), certificate.net());
        if let Err(error) = checked {
            report.is_answered = !matches!(error.kind(), ErrorKind::Stopped(_));
            let verdict = if report.is_answered {
                "invalid"
            } else {
                "unknown"
            };
            report.json = json!({ "verdict": verdict, "reason": error.to_string() });
            report.text = format!("{verdict}: {error}\n");
            report.add_ignored(net);
            return report;
        }
        report.text += "valid\n";
        let describe = |(position, claim): (usize, &Claim)| {
            let (question, verdict) = (question(net, claim), claim.verdict().to_string());
            let name = claim.property().name();
            let mut json = json!({ "property": name, "question": question, "verdict": verdict });
            let shown = claim.value().map_or(verdict, ToString::to_string);
            report.text += &format!("  {question}: {shown}\n");
            if let Some(value) = claim.value() {
                json["value"] = count_json(value);
            }
            if let Some(explanation) = certificate.explanation(position) {
                report.text += &format!("    because {explanation}\n");
                json["explanation"] = explanation.into();
            }
            json
        };
        let claims: Value = certificate
            .claims()
            .iter()
            .enumerate()
            .map(describe)
            .collect();
        report.json = json!({ "verdict": "valid", "claims": claims });
        report.add_ignored(net);
        report
    }
}

/// What a claim asks. Its name could say anything.
fn question(net: &Net, claim: &Claim) -> String {
    match claim.property().question() {
        Question::Holds(formula) => formula.display(net).to_string(),
        Question::Ltl(formula) => format!("ltl {}", formula.display(net)),
        Question::Bound(sum) => {
            let terms = sum.terms().iter().map(|&(place, weight)| match weight {
                1 => net.place_name(place).to_owned(),
                _ => format!("{weight}*{}", net.place_name(place)),
            });
            format!("bound({})", Vec::from_iter(terms).join(" + "))
        }
        Question::Live => "live".to_owned(),
        Question::QuasiLive => "quasi-live".to_owned(),
        Question::OneSafe => "one-safe".to_owned(),
        Question::StablePlace => "stable-place".to_owned(),
        Question::Reversible | Question::Faulty(_) => claim.property().name().to_owned(),
    }
}
