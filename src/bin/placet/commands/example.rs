//! `placet example`: the library of counter machines.

use placet::Result;
use placet::backward::Example;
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
            return list(run);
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

fn list(run: &Run) -> Result<Status> {
    let all = Example::all();
    if run.json {
        let entry = |example: &Example| json!({ "name": example.name(), "summary": example.summary(), "scalable": example.is_scalable() });
        run.print_json(&json!({ "examples": Vec::from_iter(all.iter().map(entry)) }))?;
    } else {
        let width = all.iter().fold(0, |most, one| one.name().len().max(most));
        let rows = all.iter().map(|one| (one.name(), one.summary()));
        for (name, model) in [("name", "model")].into_iter().chain(rows) {
            run.print_line(&format!("{name:width$}  {model}"))?;
        }
    }
    Ok(Status::Answered)
}
