//! `placet compare`: profiles the providers of sets side by side.

use std::path::PathBuf;
use std::time::Duration;

use placet::Result;
use placet::backward::{CounterMachine, Example};
use placet::report::Report;

use crate::limits::{Run, seconds};
use crate::machines::{self, Numbered, Provider, Textbook};
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Counter machines or thread programs
    #[arg(value_name = "SPEC", required_unless_present = "example")]
    paths: Vec<PathBuf>,
    /// Machines from the library that `placet example` lists
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    example: Vec<String>,
    /// The sizes of the examples that have one
    #[arg(long, value_delimiter = ',', default_value = "1")]
    sizes: Vec<u64>,
    /// The providers of sets
    #[arg(long, value_delimiter = ',', default_value = "antichain,tree")]
    sets: Vec<Provider>,
    /// The algorithms
    #[arg(long, value_delimiter = ',', default_value = "1,2,3")]
    algorithm: Vec<Numbered>,
    /// Whether to prune by invariants
    #[arg(long, value_delimiter = ',', default_value = "no,yes", value_name = "no|yes", hide_possible_values = true, value_parser = clap::builder::BoolishValueParser::new())]
    pruning: Vec<bool>,
    /// The time for each row
    #[arg(long, default_value = "10", value_name = "SECONDS", value_parser = seconds)]
    row_limit: Duration,
    /// Also show what each service took
    #[arg(long)]
    profile: bool,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let machines = self.machines(run)?;
        let searches = machines.iter().flat_map(|(model, machine)| {
            self.setups().into_iter().map(|textbook| {
                let budget = run.budget.clone().time_limit(self.row_limit);
                (model.clone(), textbook.decide(machine, &budget))
            })
        });
        run.report(Report::comparison(searches, self.profile))
    }

    fn machines(&self, run: &Run) -> Result<Vec<(String, CounterMachine)>> {
        let mut found = Vec::new();
        for path in &self.paths {
            found.push((path.display().to_string(), machines::read(path, run)?));
        }
        for name in &self.example {
            let example = Example::find(name)?;
            for &size in if example.is_scalable() {
                &self.sizes[..]
            } else {
                &[1]
            } {
                found.push((format!("{name} {size}"), example.machine(size)?));
            }
        }
        Ok(found)
    }

    /// Every combination, with the providers next to each other.
    fn setups(&self) -> Vec<Textbook> {
        let mut setups = Vec::new();
        for &pruning in &self.pruning {
            for &algorithm in &self.algorithm {
                setups.extend(self.sets.iter().map(|&provider| Textbook {
                    provider,
                    algorithm,
                    pruning,
                }));
            }
        }
        setups
    }
}
