//! `placet cover`: whether a counter machine is safe.

use std::fmt::Write;
use std::path::PathBuf;

use placet::Result;
use placet::backward::{CounterMachine, Safety, Schedule, Verifier, Witness};
use placet::formats::write_file;
use serde_json::{Value, json};

use crate::limits::Run;
use crate::machines::{MachineInput, Numbered, Provider, Setup, as_spec, services_table, table};
use crate::output::Status;

#[derive(clap::Args)]
#[command(mut_arg("path", as_spec))]
pub(crate) struct Args {
    #[command(flatten)]
    input: MachineInput,
    /// Run the textbook search over this provider of sets, in place of the fast engine
    #[arg(long)]
    sets: Option<Provider>,
    /// Run this textbook algorithm, in place of the fast engine
    #[arg(long)]
    algorithm: Option<Numbered>,
    /// Run the textbook search with pruning by linear invariants
    #[arg(long)]
    prune: bool,
    /// Run the textbook search, and show what each service took
    #[arg(long)]
    profile: bool,
    /// Write the proof of a safe verdict to this file, for `placet certify`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let machine = self.input.read(run)?;
        let setup = Setup {
            provider: self.sets.unwrap_or_default(),
            algorithm: self.algorithm.unwrap_or_default(),
            pruning: self.prune,
        };
        let outcome =
            if self.sets.is_some() || self.algorithm.is_some() || self.prune || self.profile {
                setup.decide(&machine, &run.budget)
            } else {
                Verifier::new(&machine).check(&run.budget)
            };
        let mut json = json!({ "verdict": outcome.verdict().to_string() });
        let mut text = format!("{}\n", outcome.verdict());
        if let Safety::Unknown(reason) = outcome.verdict() {
            json["reason"] = reason.to_string().into();
            text = format!("unknown: {reason}\n");
        }
        match outcome
            .witness()
            .map(|witness| (witness, witness.schedule()))
        {
            Some((witness, schedule)) if run.json => {
                json["witness"] = witness_json(witness, &machine);
                if let Some(schedule) = schedule {
                    json["schedule"] = schedule_json(schedule);
                }
            }
            Some((_, Some(schedule))) => text += &schedule_text(schedule),
            Some((witness, None)) => text += &witness_text(witness, &machine),
            None => {}
        }
        if let Some(profile) = outcome.profile().filter(|_| self.profile) {
            json["profile"] = setup.json(profile);
            let summary = table(&Setup::COLUMNS, [setup.cells(profile).into()]);
            let _ = write!(text, "\n{summary}\n{}", services_table(profile));
        }
        match (&self.certificate, outcome.certificate()) {
            (Some(path), Some(certificate)) => {
                write_file(path, |out| {
                    Ok(out.write_all(certificate.to_text(&machine)?.as_bytes())?)
                })?;
            }
            (Some(_), None) => {
                run.print_note("only a safe verdict has a certificate, so none was written")
            }
            (None, _) => {}
        }
        run.print(&json, &text)?;
        Ok(Status::answered_if(json["reason"].is_null()))
    }
}

fn witness_json(witness: &Witness, machine: &CounterMachine) -> Value {
    let names = machine
        .variables()
        .map(|variable| machine.variable_name(variable));
    json!({ "initial": names.zip(witness.initial().iter().copied()).collect::<Value>(), "rules": witness.rules() })
}

fn witness_text(witness: &Witness, machine: &CounterMachine) -> String {
    let state = |values: &[u64]| {
        let positive = machine
            .variables()
            .zip(values)
            .filter(|(_, value)| **value > 0);
        let shown: Vec<String> = positive
            .map(|(variable, value)| format!("{} = {value}", machine.variable_name(variable)))
            .collect();
        if shown.is_empty() {
            "all zero".to_owned()
        } else {
            shown.join(", ")
        }
    };
    let mut text = format!("from {}\n", state(witness.initial()));
    for same in witness.rules().chunk_by(|a, b| a == b) {
        let times = if same.len() > 1 {
            format!(", {} times", same.len())
        } else {
            String::new()
        };
        let _ = writeln!(
            text,
            "  rule {}{times}: {}",
            same[0],
            machine.rule_text(same[0]).unwrap_or_default()
        );
    }
    text + &format!("to {}\n", state(witness.reached()))
}

fn schedule_json(schedule: &Schedule) -> Value {
    let steps = schedule.steps().iter().map(|step| {
        json!({ "thread": schedule.threads()[step.thread], "line": step.line, "text": step.text, "effect": step.effect })
    });
    json!({
        "threads": schedule.threads(),
        "initial_threads": schedule.initial_threads(),
        "initial": schedule.initial_values().iter().cloned().collect::<Value>(),
        "steps": steps.collect::<Value>(),
        "violated": { "line": schedule.violated_line(), "text": schedule.violated_text() },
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
    let values: Vec<String> = schedule
        .initial_values()
        .iter()
        .map(|(name, value)| format!("{name} = {value}"))
        .collect();
    if !values.is_empty() {
        let _ = writeln!(text, "from {}", values.join(", "));
    }
    let rows = schedule.steps().iter().map(|step| {
        vec![
            threads[step.thread].clone(),
            step.line.to_string(),
            step.text.clone(),
            step.effect.clone(),
        ]
    });
    let steps = table(&["thread", "line", "statement", "effect"], rows);
    format!(
        "{text}\n{steps}\nviolates line {}: {}\n",
        schedule.violated_line(),
        schedule.violated_text()
    )
}
