//! `placet certify`: checks a certificate.

use std::path::PathBuf;

use placet::certificate::Certificate;
use placet::formats::Format;
use placet::report::Report;
use placet::{ErrorKind, Result, backward, rewrite};

use super::approximate::read_system;
use crate::limits::Run;
use crate::machines::{MachineInput, as_spec};
use crate::output::{Status, check_writable, extension, usage_error};

#[derive(clap::Args)]
#[command(after_help = "A certificate that does not prove its claims is bad input: exit status 1.")]
#[command(mut_arg("path", as_model))]
pub(crate) struct Args {
    #[command(flatten)]
    input: MachineInput,
    /// The file that `--certificate` of `placet check`, `cover` or `approximate` wrote
    #[arg(index = 2, value_name = "FILE")]
    certificate: PathBuf,
    /// Also write a net's obligations to this SMT-LIB file. A solver must answer unsat to each
    #[arg(long, value_name = "OUT")]
    smt: Option<PathBuf>,
}

fn as_model(path: clap::Arg) -> clap::Arg {
    let help = "The net, machine, threads or graph transformation system that it is for";
    as_spec(path).value_name("MODEL").help(help)
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let is_of_net = self.input.target.is_none()
            && !self.input.deadlock
            && (Format::from_path(&self.input.file.path).is_some()
                || Certificate::is_in_file(&self.certificate));
        let is_of_system = rewrite::Certificate::is_in_file(&self.certificate)
            || ["gts", "obgg", "gtxl"].contains(&extension(&self.input.file.path).as_str());
        if self.smt.is_some() && (is_of_system || !is_of_net) {
            usage_error("`--smt` is for the certificates that `placet check` writes");
        }
        let (report, checked) = match is_of_net {
            _ if is_of_system => self.of_system(run)?,
            true => self.of_net(run)?,
            false => self.of_machine(run)?,
        };
        let status = run.report(report)?;
        Ok(match checked {
            Err(error) if error.kind() == ErrorKind::Invalid => Status::BadInput,
            _ => status,
        })
    }

    fn of_net(&self, run: &Run) -> Result<(Report, Result<()>)> {
        check_writable(&self.smt)?;
        let net = self.input.file.read(run)?;
        let certificate = Certificate::read_file(&self.certificate, &net, &run.budget)?;
        // The script does not depend on what our checker says.
        if let Some(path) = &self.smt {
            run.carry_on(run.write(path, |out| certificate.write_smt(out, &run.budget)));
        }
        let checked = certificate.check(&run.budget);
        Ok((Report::claims(&certificate, &checked), checked))
    }

    fn of_system(&self, run: &Run) -> Result<(Report, Result<()>)> {
        if self.input.target.is_some() || self.input.deadlock || self.input.file.has_constants() {
            usage_error(
                "`--target`, `--deadlock` and `-D` are not for graph transformation systems",
            );
        }
        let system = read_system(&self.input.file.path, run)?;
        let certificate = rewrite::Certificate::read_file(&self.certificate, &system, &run.budget)?;
        let checked = certificate.check(&run.budget);
        Ok((Report::graph_certificate(&certificate, &checked), checked))
    }

    fn of_machine(&self, run: &Run) -> Result<(Report, Result<()>)> {
        let (machine, net) = self.input.read(run)?;
        let certificate =
            backward::Certificate::read_file(&self.certificate, &machine, &run.budget)?;
        let checked = certificate.check(&machine, &run.budget);
        let mut report = Report::certificate(&certificate, &checked);
        net.inspect(|net| report.add_ignored(net));
        Ok((report, checked))
    }
}
