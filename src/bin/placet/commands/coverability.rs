//! `placet coverability`: the minimal coverability set.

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
            .filter(|place| set.iter().any(|marking| marking[place.index()] == OMEGA));
        let mut json =
            json!({ "unbounded": unbounded.map(|place| net.place_name(place)).collect::<Value>() });
        add_ignored(&mut json, net.dropped());
        if run.json {
            json["markings"] = set
                .iter()
                .map(|marking| marking_json(marking, &net))
                .collect();
            run.print(&json, "")?;
            return Ok(Status::Answered);
        }
        for aspect in net.dropped() {
            run.print_note(&format!("this ignores {aspect}"));
        }
        run.clear_progress();
        set.iter()
            .try_for_each(|marking| run.print_line(&marking_text(marking, &net)))?;
        Ok(Status::Answered)
    }
}
