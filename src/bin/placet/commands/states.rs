//! `placet states`: counts the reachable markings.

use placet::diagram::Symbolic;
use placet::explore::{Outcome, Summary};
use placet::net::Net;
use placet::{ErrorKind, Result};
use serde_json::{Value, json};

use crate::explorer::ExplorerArgs;
use crate::input::{NetInput, add_ignored};
use crate::limits::Run;
use crate::output::{Status, add_witness, count_json, fields_text, trace_text, with_named_trace};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    net: NetInput,
    /// Use this engine only
    #[arg(long, value_enum)]
    engine: Option<Engine>,
    /// Keep variables and guards as part of the state, and ignore only time
    #[arg(long, conflicts_with = "engine")]
    variables: bool,
    #[command(flatten)]
    explorer: ExplorerArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Engine {
    /// List the markings one by one
    Explicit,
    /// Build a decision diagram of all markings
    Symbolic,
}

impl Args {
    pub(crate) fn run(&self, run: &Run) -> Result<Status> {
        let net = self.net.read(run)?;
        if self.variables {
            return super::interpreted::count(&net, run);
        }
        let net = net.without(&net.aspects());
        let summary = match self.engine {
            None if !self.explorer.is_steered() => self.explorer.checker(&net).count(&run.budget),
            None | Some(Engine::Explicit) => self.explorer.explorer(&net).count(&run.budget),
            Some(Engine::Symbolic) => self.count_symbolically(&net, run),
        };
        let summary = summary.map_err(|error| with_named_trace(error, &net))?;
        let mut json = summary_json(&summary, &net);
        add_ignored(&mut json, net.dropped());
        let mut text = json.clone();
        if let Outcome::Unbounded(pump) = &summary.outcome {
            add_witness(&mut json, pump.trace(), &net);
            text["witness"] = trace_text(pump.trace(), &net).into();
        }
        run.print(&json, &fields_text(&text))?;
        Ok(Status::answered_if(!matches!(
            summary.outcome,
            Outcome::Stopped(_)
        )))
    }

    /// Diagrams would grow for ever on an unbounded net, so a short explicit search looks for that.
    fn count_symbolically(&self, net: &Net, run: &Run) -> Result<Summary> {
        const GLANCE: u64 = 2000;
        let brief = run.budget.clone().state_limit(GLANCE);
        let glance = self.explorer.explorer(net).count(&brief);
        if let Ok(Summary {
            outcome: Outcome::Unbounded(_),
            ..
        }) = glance
        {
            return glance;
        }
        Symbolic::new(net)
            .count(&run.budget)
            .or_else(|error| match (error.kind(), glance) {
                // Diagrams have no partial result, but the short search gives lower bounds.
                (ErrorKind::Stopped(stop), Ok(mut summary)) => {
                    summary.outcome = Outcome::Stopped(stop);
                    Ok(summary)
                }
                _ => Err(error),
            })
    }
}

fn summary_json(summary: &Summary, net: &Net) -> Value {
    let mut json = json!({
        "outcome": "complete",
        "states": summary.states.to_string(),
        "edges": summary.edges.to_string(),
        "deadlocks": summary.deadlocks.to_string(),
        "max_in_place": summary.max_in_place,
        "max_per_marking": count_json(&summary.max_per_marking),
    });
    if let Some(nodes) = summary.nodes {
        json["nodes"] = nodes.into();
    }
    match &summary.outcome {
        Outcome::Unbounded(pump) => {
            json["outcome"] = "unbounded".into();
            json["growing"] = pump
                .places()
                .iter()
                .map(|&place| net.place_name(place))
                .collect();
        }
        Outcome::Stopped(stop) => {
            json["outcome"] = "stopped".into();
            json["reason"] = stop.to_string().into();
        }
        _ => {}
    }
    json
}
