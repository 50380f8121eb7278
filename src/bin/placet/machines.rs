//! What the commands on counter machines share: reading one, writing one, and choosing a search.

use std::io::Read;
use std::path::Path;

use placet::backward::{Algorithm, Antichains, CounterMachine, SafetyReport, Search, SharingTrees};
use placet::formats::{Format, standard_input};
use placet::logic::Formula;
use placet::net::Net;
use placet::run::Budget;
use placet::{Error, ErrorKind, Result};
use serde_json::json;

use crate::input::{NetInput, all_named, invalid, place_named};
use crate::limits::Run;
use crate::output::{Status, is_dash, usage_error};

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
    /// Also forbid the threads to reach a state where none can move and one has not finished
    #[arg(long, conflicts_with = "target")]
    pub(crate) deadlock: bool,
}

/// Presents the positional argument of a [`MachineInput`] as a machine.
pub(crate) fn as_spec(path: clap::Arg) -> clap::Arg {
    path.index(1).value_name("SPEC").help(
        "A counter machine (.spec, or `-` for standard input), Global Machines (.gm), \
         a thread program (.cbp), or a net if there is a --target",
    )
}

impl MachineInput {
    /// The machine, and the net if it is made of one.
    pub(crate) fn read(&self, run: &Run) -> Result<(CounterMachine, Option<Net>)> {
        let Some(target) = &self.target else {
            if self.file.has_constants() {
                usage_error("`-D` sets constants of nets, and a counter machine has none");
            }
            let machine = read(&self.file.path, run)?;
            return match self.deadlock {
                true => Ok((machine.with_deadlock(&run.budget)?, None)),
                false => Ok((machine, None)),
            };
        };
        let net = self.file.read(run)?;
        let replicated = all_named(&net, &self.replicate, place_named)?;
        let target = Formula::parse(target, &net)?;
        let machine = CounterMachine::from_net(&net, &target, &replicated, &run.budget)?;
        Ok((machine, Some(net)))
    }
}

pub(crate) fn read(path: &Path, run: &Run) -> Result<CounterMachine> {
    if Format::from_path(path).is_some() {
        let message = format!("{} is a net, which needs a `--target`", path.display());
        return Err(invalid(message));
    }
    let machine = if is_dash(path) {
        let mut bytes = Vec::new();
        standard_input(&run.budget)?.read_to_end(&mut bytes)?;
        CounterMachine::parse(&encoding_rs::UTF_8.decode(&bytes).0)?
    } else {
        CounterMachine::read_file(path, &run.budget)?
    };
    for warning in machine.warnings() {
        run.print_aside(&format!("warning: {warning}"));
    }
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
        let (machine, net) = input.read(run)?;
        let text = match self {
            Self::Spec => machine.to_string(),
            Self::GlobalMachines => machine.global_machines_text().ok_or_else(|| {
                Error::new(
                    ErrorKind::Unsupported,
                    "only a .cbp or .gm file can be written as Global Machines",
                )
            })?,
        };
        let mut json = json!({ "format": self.name() });
        net.inspect(|net| run.note_ignored(net, &mut json));
        run.deliver(output, &text, json)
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
pub(crate) struct Textbook {
    pub(crate) provider: Provider,
    pub(crate) algorithm: Numbered,
    pub(crate) pruning: bool,
}

impl Textbook {
    pub(crate) fn decide(self, machine: &CounterMachine, budget: &Budget) -> SafetyReport {
        let algorithm = match self.algorithm {
            Numbered::Plain => Algorithm::Plain,
            Numbered::OnTheFly => Algorithm::OnTheFly,
            Numbered::FullySymbolic => Algorithm::FullySymbolic,
        };
        let search = Search::new(machine)
            .pruning(self.pruning)
            .algorithm(algorithm);
        match self.provider {
            Provider::Antichain => search.check(&mut Antichains::new(), budget),
            Provider::Tree => search.check(&mut SharingTrees::new(), budget),
        }
    }
}
