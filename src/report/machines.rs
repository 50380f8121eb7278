//! Counter machines and thread programs: verdicts, schedules, certificates and profiles.

use std::time::Duration;

use bytesize::ByteSize;
use serde_json::{Value, json};

use super::Report;
use super::text::table;
use crate::counters::{
    Algorithm, Certificate, CounterMachine, Minimality, Profile, Safety, SafetyReport, Schedule,
    ScheduleStep, Violation, Witness,
};
use crate::{ErrorKind, Result};

impl Report {
    /// A verdict on `machine` with its counterexample, as `placet cover` prints it.
    pub fn safety(machine: &CounterMachine, outcome: &SafetyReport) -> Self {
        let mut report = Self::verdict(outcome.verdict());
        if let Some(witness) = outcome.witness() {
            let names = machine.variables().map(|id| machine.variable_name(id));
            let initial = Value::from_iter(names.zip(witness.initial().iter().copied()));
            let rules = witness
                .rules()
                .iter()
                .map(|&rule| machine.written_position(rule));
            report.json["witness"] =
                json!({ "initial": initial, "rules": Value::from_iter(rules) });
            if let Some(schedule) = witness.schedule() {
                report.json["schedule"] = schedule_json(schedule);
                report.text += &schedule_text(schedule);
            } else {
                report.text += &witness_text(machine, witness);
            }
            if let Some(minimality) = outcome.minimality() {
                report.add_minimality(
                    minimality,
                    witness
                        .schedule()
                        .map_or("tokens at the start", |_| "threads"),
                );
            }
        }
        report
    }

    fn add_minimality(&mut self, minimality: Minimality, counted: &str) {
        self.json["fewest_threads"] = (minimality != Minimality::Unproved).into();
        self.json["fewest_steps"] = (minimality == Minimality::ThreadsAndSteps).into();
        self.text += &match minimality {
            Minimality::ThreadsAndSteps => {
                format!("no counterexample has fewer {counted}, or as many and fewer steps\n")
            }
            Minimality::Threads => format!(
                "no counterexample has fewer {counted}; the search for a shorter one was cut short\n"
            ),
            Minimality::Unproved => format!(
                "the search for a counterexample with fewer {counted} or steps was cut short\n"
            ),
        };
    }

    fn verdict(verdict: &Safety) -> Self {
        let mut report = Self::new();
        report.json["verdict"] = verdict.to_string().into();
        report.text = format!("{verdict}\n");
        if let Safety::Unknown(reason) = verdict {
            report.json["reason"] = reason.to_string().into();
            report.text = format!("unknown: {reason}\n");
            report.is_answered = false;
        }
        report
    }

    /// Adds what a search took, and each service in it.
    pub fn add_profile(&mut self, profile: &Profile) {
        self.json["profile"] = profile_json(profile);
        let summary = table(&COLUMNS, [cells(profile).into()]);
        self.text += &format!("\n{summary}\n{}", services_table(profile));
    }

    /// Searches side by side, each with the name of its model, as `placet compare` prints them.
    pub fn comparison(
        searches: impl IntoIterator<Item = (String, SafetyReport)>,
        with_services: bool,
    ) -> Self {
        let (mut report, mut results, mut rows) = (Self::new(), Vec::new(), Vec::new());
        for (model, outcome) in searches {
            let profile = outcome.profile().cloned().unwrap_or_default();
            let (mut result, cells) = (Self::verdict(outcome.verdict()), cells(&profile));
            result.json["model"] = model.as_str().into();
            result.json["profile"] = profile_json(&profile);
            report.is_answered &= result.is_answered;
            results.push(result.json);
            if with_services {
                let [sets, algorithm, pruning, ..] = &cells;
                report.text +=
                    &format!("\n{model}: {sets}, algorithm {algorithm}, pruning {pruning}\n");
                report.text += &services_table(&profile);
            }
            rows.push([&[model, outcome.verdict().to_string()][..], &cells].concat());
        }
        let header = [&["model", "verdict"][..], &COLUMNS].concat();
        report.text.insert_str(0, &table(&header, rows));
        report.json["results"] = results.into();
        report
    }

    /// What [`Certificate::check`] said, as `placet certify` prints it.
    pub fn certificate(certificate: &Certificate, checked: &Result<()>) -> Self {
        let (inequalities, regions) = (
            certificate.inequalities().len(),
            certificate.regions().len(),
        );
        let mut report = Self::new();
        report.json =
            json!({ "verdict": "valid", "inequalities": inequalities, "regions": regions });
        report.text = format!(
            "valid: the machine is safe (inequalities: {inequalities}, regions: {regions})\n"
        );
        report.set_rejection(checked);
        report
    }

    /// Replaces a certificate's verdict, unless it was `checked` with success.
    pub(super) fn set_rejection(&mut self, checked: &Result<()>) {
        if let Err(error) = checked {
            self.is_answered = error.kind() == ErrorKind::Invalid;
            let verdict = if self.is_answered {
                "invalid"
            } else {
                "unknown"
            };
            self.json["verdict"] = verdict.into();
            self.json["reason"] = error.to_string().into();
            self.text = format!("{verdict}: {error}\n");
        }
    }
}

fn witness_text(machine: &CounterMachine, witness: &Witness) -> String {
    let state = |values: &[u64]| {
        let positive = machine
            .variables()
            .zip(values)
            .filter(|(_, value)| **value > 0);
        let shown = positive.map(|(id, value)| format!("{} = {value}", machine.variable_name(id)));
        match Vec::from_iter(shown).as_slice() {
            [] => "all zero".to_owned(),
            shown => shown.join(", "),
        }
    };
    let mut text = format!("from {}\n", state(witness.initial()));
    for same in witness.rules().chunk_by(|a, b| a == b) {
        let times = match same.len() {
            1 => String::new(),
            times => format!(", {times} times"),
        };
        let rule = machine.rule_text(same[0]).unwrap_or_default();
        text += &format!(
            "  rule {}{times}: {rule}\n",
            machine.written_position(same[0])
        );
    }
    text + &format!("to {}\n", state(witness.reached()))
}

/// The shared variables, with the values that they start with.
fn initial_values(schedule: &Schedule) -> impl Iterator<Item = (&str, Value)> {
    let booleans =
        (schedule.initial_values().iter()).map(|(name, value)| (&name[..], json!(value)));
    let integers =
        (schedule.initial_integers().iter()).map(|(name, value)| (&name[..], json!(value)));
    booleans.chain(integers)
}

fn schedule_json(schedule: &Schedule) -> Value {
    let listed = |steps: &[ScheduleStep]| {
        Value::from_iter(steps.iter().map(|step| {
            json!({ "thread": schedule.threads()[step.thread], "line": step.line, "text": step.text, "effect": step.effect })
        }))
    };
    json!({
        "threads": schedule.threads(),
        "initial_threads": schedule.initial_threads(),
        "initial": initial_values(schedule).collect::<Value>(),
        "steps": listed(schedule.steps()),
        "violated": { "line": schedule.violated_line(), "text": schedule.violated_text(), "kind": schedule.violation().to_string() },
        "blocked": listed(schedule.blocked()),
    })
}

fn schedule_text(schedule: &Schedule) -> String {
    let threads = schedule.threads();
    let plural = if threads.len() == 1 { "" } else { "s" };
    let mut text = format!(
        "with {} thread{plural}: {}\n",
        threads.len(),
        threads.join(", ")
    );
    let values = initial_values(schedule);
    let values = Vec::from_iter(values.map(|(name, value)| format!("{name} = {value}")));
    if !values.is_empty() {
        text += &format!("from {}\n", values.join(", "));
    }
    let listed = |steps: &[ScheduleStep], last: &str| {
        let row = |step: &ScheduleStep| {
            let line = step.line.to_string();
            let cells = [&threads[step.thread], &line, &step.text, &step.effect];
            cells.map(String::clone).into()
        };
        table(
            &["thread", "line", "statement", last],
            steps.iter().map(row),
        )
    };
    let (line, violated) = (schedule.violated_line(), schedule.violated_text());
    let end = match schedule.violation() {
        Violation::Property => format!("violates line {line}: {violated}\n"),
        Violation::Range => format!("a value is out of range at line {line}: {violated}\n"),
        Violation::Deadlock => format!(
            "ends in a deadlock\n{}\n",
            listed(schedule.blocked(), "why")
        ),
    };
    format!("{text}\n{}\n{end}", listed(schedule.steps(), "effect"))
}

fn number(algorithm: Algorithm) -> u8 {
    match algorithm {
        Algorithm::Plain => 1,
        Algorithm::OnTheFly => 2,
        Algorithm::FullySymbolic => 3,
    }
}

fn profile_json(profile: &Profile) -> Value {
    let services = profile.services.iter().map(|used| {
        let calls = used.calls as f64;
        let measures = json!({
            "calls": used.calls,
            "mean_seconds": used.total_time.as_secs_f64() / calls,
            "max_seconds": used.max_time.as_secs_f64(),
            "mean_bytes": used.total_memory as f64 / calls,
            "max_bytes": used.max_memory,
            "mean_operands": used.total_operands as f64 / calls,
            "max_operands": used.max_operands,
        });
        (used.service.name(), measures)
    });
    json!({
        "sets": profile.sets,
        "algorithm": number(profile.algorithm),
        "pruning": profile.pruning,
        "steps": profile.steps,
        "seconds": profile.time.as_secs_f64(),
        "max_step_seconds": profile.max_step_time.as_secs_f64(),
        "peak_bytes": profile.peak_memory,
        "symbolic_states": profile.reached.regions.to_string(),
        "unit": profile.unit,
        "size": profile.reached.units,
        "max_set_size": profile.max_set_units,
        "services": services.collect::<Value>(),
    })
}

const COLUMNS: [&str; 10] = [
    "sets",
    "algorithm",
    "pruning",
    "steps",
    "time",
    "longest step",
    "peak memory",
    "symbolic states",
    "size",
    "largest set",
];

fn cells(profile: &Profile) -> [String; 10] {
    [
        profile.sets.clone(),
        number(profile.algorithm).to_string(),
        if profile.pruning { "yes" } else { "no" }.to_owned(),
        profile.steps.to_string(),
        time(profile.time),
        time(profile.max_step_time),
        ByteSize(profile.peak_memory).to_string(),
        profile.reached.regions.to_string(),
        format!("{} {}", profile.reached.units, profile.unit),
        profile.max_set_units.to_string(),
    ]
}

fn time(duration: Duration) -> String {
    format!("{duration:.1?}")
}

fn services_table(profile: &Profile) -> String {
    let header = [
        "service",
        "calls",
        "mean time",
        "max time",
        "mean memory",
        "max memory",
        "mean operands",
        "max operands",
    ];
    let rows = profile.services.iter().map(|used| {
        vec![
            used.service.to_string(),
            used.calls.to_string(),
            time(used.total_time.div_f64(used.calls as f64)),
            time(used.max_time),
            ByteSize(used.total_memory / used.calls).to_string(),
            ByteSize(used.max_memory).to_string(),
            (used.total_operands / used.calls).to_string(),
            used.max_operands.to_string(),
        ]
    });
    table(&header, rows)
}
