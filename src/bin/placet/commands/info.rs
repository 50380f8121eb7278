//! `placet info`: a net's size and features.

use placet::Result;
use placet::net::ArcKind;
use serde_json::json;

use crate::input::{NetInput, aspect_names};
use crate::limits::Run;
use crate::output::{Status, count_json, fields_text};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        let tokens: u128 = net
            .initial_marking()
            .iter()
            .map(|&tokens| u128::from(tokens))
            .sum();
        let mut json = json!({
            "name": net.name(),
            "places": net.place_count(),
            "transitions": net.transition_count(),
            "tokens": count_json(&tokens.into()),
            "input_arcs": net.arc_count(ArcKind::Input),
            "output_arcs": net.arc_count(ArcKind::Output),
            "read_arcs": net.arc_count(ArcKind::Read),
            "inhibitor_arcs": net.arc_count(ArcKind::Inhibitor),
            "reset_arcs": net.arc_count(ArcKind::Reset),
            "capacities": net.places().filter(|&place| net.capacity(place).is_some()).count(),
        });
        for (key, aspects) in [
            ("aspects", net.aspects().as_slice()),
            ("ignored", net.dropped()),
        ] {
            if !aspects.is_empty() {
                json[key] = aspect_names(aspects);
            }
        }
        run.print(&json, &fields_text(&json))?;
        Ok(Status::Answered)
    }
}
