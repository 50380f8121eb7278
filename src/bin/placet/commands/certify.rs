//! `placet certify`: checks a certificate.

use std::path::PathBuf;

use placet::backward::Certificate;
use placet::{ErrorKind, Result};
use serde_json::json;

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
        let machine = self.input.read(run)?;
        let certificate = Certificate::read_file(&self.certificate, &machine, &run.budget)?;
        let (verdict, reason, status) = match certificate.check(&machine, &run.budget) {
            Ok(()) => ("valid", None, Status::Answered),
            Err(error) if error.kind() == ErrorKind::Invalid => {
                ("invalid", Some(error), Status::BadInput)
            }
            Err(error) => ("unknown", Some(error), Status::Unknown),
        };
        let (inequalities, regions) = (
            certificate.inequalities().len(),
            certificate.regions().len(),
        );
        let mut json =
            json!({ "verdict": verdict, "inequalities": inequalities, "regions": regions });
        let mut text = format!(
            "valid: the machine is safe (inequalities: {inequalities}, regions: {regions})"
        );
        if let Some(reason) = reason {
            json["reason"] = reason.to_string().into();
            text = format!("{verdict}: {reason}");
        }
        run.print(&json, &text)?;
        Ok(status)
    }
}
