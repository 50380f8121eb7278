//! `placet mcc`: an examination of the Model Checking Contest.

use std::path::PathBuf;

use placet::Result;
use placet::report::{Contest, Examination};

use crate::input::one_of;
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder with model.pnml and the property files
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[arg(value_parser = one_of(Examination::ALL, Examination::name))]
    examination: Examination,
    /// Use up to this many threads
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    threads: u16,
    /// Print only the verdicts whose evidence the checker of certificates has accepted
    #[arg(long)]
    certified: bool,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let contest = Contest::new(&self.folder)
            .threads(self.threads.into())
            .certified(self.certified);
        let mut printed = Ok(());
        let report = contest.examine(self.examination, &run.budget, |line| {
            printed = printed.clone().and_then(|()| run.print_line(line));
        })?;
        report.notes().iter().for_each(|note| run.print_note(note));
        printed.map(|()| Status::answered_if(report.is_answered()))
    }
}
