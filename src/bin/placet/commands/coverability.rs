use placet::Result;
use placet::explore::Coverability;
use placet::net::OMEGA;
use serde_json::{Value, json};

use crate::graphs::{marking_json, marking_text};
use crate::input::{NetInput, add_ignored};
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
        let net = net.without(&net.aspects());
        let set = Coverability::new(&net).minimal_set(&run.budget)?;
        let unbounded = net
            .places()
            .filter(|place| set.iter().any(|it| it[place.index()] == OMEGA));
        let mut json =
            json!({ "unbounded": unbounded.map(|it| net.place_name(it)).collect::<Value>() });
        add_ignored(&mut json, net.dropped());
        if run.json {
            json["markings"] = set.iter().map(|it| marking_json(it, &net)).collect();
            run.print(&json, "")?;
            return Ok(Status::Answered);
        }
        for aspect in net.dropped() {
            run.print_note(&format!("this ignores {aspect}"));
        }
        run.clear_progress();
        set.iter()
            .try_for_each(|it| run.print_line(&marking_text(it, &net)))?;
        Ok(Status::Answered)
    }
}
