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
            let json = |it: &Example| json!({ "name": it.name(), "summary": it.summary(), "scalable": it.is_scalable() });
            let rows = Example::all()
                .iter()
                .map(|it| vec![it.name().to_owned(), it.summary().to_owned()]);
            let examples: Value = Example::all().iter().map(json).collect();
            run.print(
                &json!({ "examples": examples }),
                &table(&["name", "model"], rows),
            )?;
        }
        Ok(Status::Answered)
    }
}
