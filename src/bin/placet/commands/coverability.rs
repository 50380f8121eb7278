//! `placet coverability`: the minimal coverability set.

use placet::Result;
use placet::explore::Coverability;
use placet::report::{Report, marking_text};

use crate::input::NetInput;
use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        let net = net.with_markings_only();
        let set = Coverability::new(&net).minimal_markings(&run.budget)?;
        if run.json {
            return run.report(Report::coverability_set(&net, &set));
        }
        run.note_ignored(&net, &mut Default::default());
        run.print_stream(|out| {
            let mut lines = set
                .iter()
                .map(|marked| marking_text(&net, marked.iter().copied()));
            Ok(lines.try_for_each(|line| writeln!(out, "{line}"))?)
        })?;
        Ok(Status::Answered)
    }
}
