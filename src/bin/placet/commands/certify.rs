//! `placet certify`: checks a certificate.

use std::path::PathBuf;

use placet::backward::Certificate;
use placet::report::Report;
use placet::{ErrorKind, Result};

use crate::limits::Run;
use crate::machines::{MachineInput, as_spec};
use crate::output::Status;

#[derive(clap::Args)]
#[command(
    after_help = "A certificate that does not prove the machine safe is bad input: exit status 1."
)]
#[command(mut_arg("path", as_spec))]
pub(crate) struct Args {
    #[command(flatten)]
    input: MachineInput,
    /// The file that `placet cover --certificate` wrote
    #[arg(index = 2, value_name = "FILE")]
    certificate: PathBuf,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let (machine, net) = self.input.read(run)?;
        let certificate = Certificate::read_file(&self.certificate, &machine, &run.budget)?;
        let checked = certificate.check(&machine, &run.budget);
        let mut report = Report::certificate(&certificate, &checked);
        net.inspect(|net| report.add_ignored(net));
        let status = run.report(report)?;
        Ok(match checked {
            Err(error) if error.kind() == ErrorKind::Invalid => Status::BadInput,
            _ => status,
        })
    }
}
