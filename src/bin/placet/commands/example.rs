//! `placet example`: the library of counter machines.

use placet::Result;
use placet::backward::Example;
use serde_json::{Value, json};

use crate::limits::Run;
use crate::machines::table;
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
        if let Some(name) = &self.name {
            let example = Example::find(name)?;
            let spec = format!(
                "# {}. Size {}.\n{}",
                example.summary(),
                self.size,
                example.machine(self.size)?
            );
            run.print(&json!({ "spec": spec }), &spec)?;
        } else {
            let json = |example: &Example| json!({ "name": example.name(), "summary": example.summary(), "scalable": example.is_scalable() });
            let rows = Example::all()
                .iter()
                .map(|example| vec![example.name().to_owned(), example.summary().to_owned()]);
            let examples: Value = Example::all().iter().map(json).collect();
            run.print(
                &json!({ "examples": examples }),
                &table(&["name", "model"], rows),
            )?;
        }
        Ok(Status::Answered)
    }
}
