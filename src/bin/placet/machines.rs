//! What the commands on counter machines share: reading one, choosing a search, showing a profile.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use bytesize::ByteSize;
use placet::backward::{
    Algorithm, Antichains, CounterMachine, Profile, SafetyReport, Search, SharingTrees,
};
use placet::formats::{Format, write_file};
use placet::logic::Formula;
use placet::run::Budget;
use placet::{Error, ErrorKind, Result};
use serde_json::{Value, json};

use crate::input::NetInput;
use crate::limits::Run;
use crate::output::{Status, usage_error};

/// A counter machine, threads that compile to one, or a net with a target.
#[derive(clap::Args)]
pub(crate) struct MachineInput {
    #[command(flatten)]
    pub(crate) file: NetInput,
    /// Make a counter machine of a net, with this predicate as its target
    #[arg(long, value_name = "PREDICATE")]
    pub(crate) target: Option<String>,
    /// Places of that net that may start with any number of further tokens
    #[arg(
        long,
        value_delimiter = ',',
        value_name = "PLACES",
        requires = "target"
    )]
    replicate: Vec<String>,
}

/// Presents the positional argument of a [`MachineInput`] as a machine.
pub(crate) fn as_spec(path: clap::Arg) -> clap::Arg {
    path.index(1).value_name("SPEC").help(
        "A counter machine (.spec, or `-` for standard input), Global Machines (.gm), \
         a thread program (.cbp), or a net if there is a --target",
    )
}

impl MachineInput {
    pub(crate) fn read(&self, run: &Run) -> Result<CounterMachine> {
        let Some(target) = &self.target else {
            if self.file.has_constants() {
                usage_error("`-D` sets constants of nets, and a counter machine has none");
            }
            return read(&self.file.path, run);
        };
        let net = self.file.read(run)?;
        let place = |name: &String| {
            net.find_place(name).ok_or_else(|| {
                Error::new(ErrorKind::Invalid, format!("the net has no place `{name}`"))
            })
        };
        let replicated = self
            .replicate
            .iter()
            .map(place)
            .collect::<Result<Vec<_>>>()?;
        CounterMachine::from_net(
            &net,
            &Formula::parse(target, &net)?,
            &replicated,
            &run.budget,
        )
    }
}

pub(crate) fn read(path: &Path, run: &Run) -> Result<CounterMachine> {
    if Format::from_path(path).is_some() {
        let message = format!("{} is a net, which needs a `--target`", path.display());
        return Err(Error::new(ErrorKind::Invalid, message));
    }
    let machine = if path == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        CounterMachine::parse(&encoding_rs::UTF_8.decode(&bytes).0)?
    } else {
        CounterMachine::read_file(path, &run.budget)?
    };
    machine
        .warnings()
        .iter()
        .for_each(|warning| run.print_warning(warning));
    Ok(machine)
}

/// The languages that `convert` can write a machine in.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    GlobalMachines,
    Spec,
}

impl Stage {
    /// The stage whose files have this extension.
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::GlobalMachines, Self::Spec]
            .into_iter()
            .find(|stage| stage.name().eq_ignore_ascii_case(name))
    }

    fn name(self) -> &'static str {
        match self {
            Self::GlobalMachines => "gm",
            Self::Spec => "spec",
        }
    }

    pub(crate) fn convert(self, input: &MachineInput, output: &Path, run: &Run) -> Result<Status> {
        let machine = input.read(run)?;
        let text = match self {
            Self::Spec => machine.to_string(),
            Self::GlobalMachines => machine.global_machines_text().ok_or_else(|| {
                Error::new(
                    ErrorKind::Unsupported,
                    "only a .cbp or .gm file can be written as Global Machines",
                )
            })?,
        };
        if output == Path::new("-") {
            run.print(&json!({ "format": self.name(), "text": text }), &text)?;
        } else {
            write_file(output, |out| Ok(out.write_all(text.as_bytes())?))?;
            if run.json {
                run.print(&json!({ "format": self.name() }), "")?;
            }
        }
        Ok(Status::Answered)
    }
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Provider {
    /// An indexed antichain of boxes
    #[default]
    Antichain,
    /// An interval sharing tree
    #[value(alias = "ist", alias = "sharing-tree")]
    Tree,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Numbered {
    /// Reach the fixpoint, then look for an initial state
    #[value(name = "1")]
    Plain,
    /// Look for an initial state in every round
    #[default]
    #[value(name = "2")]
    OnTheFly,
    /// As 2, with the predecessors by all rules at once
    #[value(name = "3")]
    FullySymbolic,
}

/// One way to run the textbook search.
#[derive(Clone, Copy)]
pub(crate) struct Setup {
    pub(crate) provider: Provider,
    pub(crate) algorithm: Numbered,
    pub(crate) pruning: bool,
}

fn name(choice: impl clap::ValueEnum) -> String {
    choice
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}

impl Setup {
    pub(crate) fn decide(self, machine: &CounterMachine, budget: &Budget) -> SafetyReport {
        let search = Search::new(machine)
            .pruning(self.pruning)
            .algorithm(match self.algorithm {
                Numbered::Plain => Algorithm::Plain,
                Numbered::OnTheFly => Algorithm::OnTheFly,
                Numbered::FullySymbolic => Algorithm::FullySymbolic,
            });
        match self.provider {
            Provider::Antichain => search.check(&mut Antichains::new(), budget),
            Provider::Tree => search.check(&mut SharingTrees::new(), budget),
        }
    }

    pub(crate) fn json(self, profile: &Profile) -> Value {
        let services = profile.services.iter().map(|service| {
            let calls = service.calls as f64;
            let measures = json!({
                "calls": service.calls,
                "mean_seconds": service.total_time.as_secs_f64() / calls,
                "max_seconds": service.max_time.as_secs_f64(),
                "mean_bytes": service.total_memory as f64 / calls,
                "max_bytes": service.max_memory,
                "mean_operands": service.total_operands as f64 / calls,
                "max_operands": service.max_operands,
            });
            (service.service.name(), measures)
        });
        json!({
            "sets": name(self.provider),
            "algorithm": self.algorithm as u8 + 1,
            "pruning": self.pruning,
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

    pub(crate) const COLUMNS: [&str; 10] = [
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

    pub(crate) fn cells(self, profile: &Profile) -> [String; 10] {
        [
            name(self.provider),
            name(self.algorithm),
            if self.pruning { "yes" } else { "no" }.to_owned(),
            profile.steps.to_string(),
            time(profile.time),
            time(profile.max_step_time),
            ByteSize(profile.peak_memory).to_string(),
            profile.reached.regions.to_string(),
            format!("{} {}", profile.reached.units, profile.unit),
            profile.max_set_units.to_string(),
        ]
    }
}

fn time(duration: Duration) -> String {
    format!("{duration:.1?}")
}

pub(crate) fn services_table(profile: &Profile) -> String {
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
    let rows = profile.services.iter().map(|service| {
        vec![
            service.service.to_string(),
            service.calls.to_string(),
            time(service.total_time.div_f64(service.calls as f64)),
            time(service.max_time),
            ByteSize(service.total_memory / service.calls).to_string(),
            ByteSize(service.max_memory).to_string(),
            (service.total_operands / service.calls).to_string(),
            service.max_operands.to_string(),
        ]
    });
    table(&header, rows)
}

/// Aligned columns under a header.
pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = [header.iter().map(ToString::to_string).collect()]
        .into_iter()
        .chain(rows)
        .collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count()));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
