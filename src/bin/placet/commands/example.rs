//! `placet example`: the library of counter machines.

use placet::Result;
use placet::backward::Example;
use placet::report::Report;
use serde_json::json;

use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The example to print as a .spec file
    name: Option<String>,
    /// Its size
    #[arg(long, default_value_t = 1, requires = "name")]
    size: u64,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let Some(name) = &self.name else {
            return run.report(Report::examples());
        };
        let (example, size) = (Example::find(name)?, self.size);
        let spec = format!(
            "# {}. Size {size}.\n{}",
            example.summary(),
            example.machine(size)?
        );
        if run.json {
            run.print_json(&json!({ "spec": spec }))?;
        } else {
            run.print_line(spec.trim_end())?;
        }
        Ok(Status::Answered)
    }
}
