//! `placet cover`: whether a counter machine is safe.

use std::path::PathBuf;

use placet::Result;
use placet::backward::Verifier;
use placet::report::Report;

use crate::limits::Run;
use crate::machines::{MachineInput, Numbered, Provider, Textbook, as_spec};
use crate::output::{Status, check_writable};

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
    /// Go on until a counterexample is proved to have the fewest threads and then the fewest steps
    #[arg(long, conflicts_with_all = ["sets", "algorithm", "prune", "profile"])]
    minimal: bool,
    /// Write the proof of a safe verdict to this file, for `placet certify`
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        check_writable(&self.certificate)?;
        let (machine, net) = self.input.read(run)?;
        let textbook = Textbook {
            provider: self.sets.unwrap_or_default(),
            algorithm: self.algorithm.unwrap_or_default(),
            pruning: self.prune,
        };
        let is_textbook =
            self.sets.is_some() || self.algorithm.is_some() || self.prune || self.profile;
        let outcome = match is_textbook {
            true => textbook.decide(&machine, &run.budget),
            false => Verifier::new(&machine)
                .minimal(self.minimal)
                .check(&run.budget),
        };
        let mut report = Report::safety(&machine, &outcome);
        net.inspect(|net| report.add_ignored(net));
        if let Some(profile) = outcome.profile().filter(|_| self.profile) {
            report.add_profile(profile);
        }
        for path in self.certificate.iter().chain(&run.output.products) {
            match outcome.certificate().map(|proof| proof.to_text(&machine)) {
                Some(text) => run.carry_on(text.and_then(|text| run.write_text(path, &text))),
                None => run.note_unwritten(path, "only a safe verdict has a certificate"),
            }
        }
        run.report(report)
    }
}
