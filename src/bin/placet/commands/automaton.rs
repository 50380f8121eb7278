//! `placet automaton`: the automaton of an LTL formula.

use placet::Result;
use placet::logic::{Automaton, Ltl};
use serde_json::json;

use crate::limits::Run;
use crate::output::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A formula over any names, as Spot or Spin writes it. For example 'G (request -> F answer)'
    #[arg(value_name = "F")]
    formula: String,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let (formula, net) = Ltl::parse_free(&self.formula)?;
        let hoa = Automaton::new(&formula, &net, &run.budget)?
            .hoa(&net)
            .to_string();
        if run.json {
            run.print_json(&json!({ "hoa": hoa }))?;
        } else {
            run.print_line(hoa.trim_end())?;
        }
        Ok(Status::Answered)
    }
}
