//! `placet states --variables`: the states of a net with its variables.

use placet::net::Net;
use placet::timed::TimedExplorer;
use placet::{Count, Result};
use serde_json::json;

use crate::graphs::ignored;
use crate::input::add_ignored;
use crate::limits::{DEFAULT_TIMED_STATES, Run};
use crate::output::{Status, count_json, fields_text, with_named_trace};

pub(super) fn count(net: &Net, run: &Run) -> Result<Status> {
    let budget = run.or_states(run.share(0.75), DEFAULT_TIMED_STATES);
    let graph = TimedExplorer::new(net).interpreted_graph(&budget);
    let graph = graph.map_err(|error| with_named_trace(error, net))?;
    let (mut in_place, mut per_marking) = (0, 0);
    for state in graph.states() {
        let tokens = net.places().map(|place| graph.tokens(state, place));
        in_place = tokens.clone().fold(in_place, u64::max);
        per_marking = tokens.map(u128::from).sum::<u128>().max(per_marking);
    }
    let mut json = json!({
        "outcome": if graph.is_complete() { "complete" } else { "stopped" },
        "states": graph.state_count().to_string(),
        "edges": graph.edge_count().to_string(),
        "deadlocks": graph.deadlocks().count().to_string(),
        "max_in_place": in_place,
        "max_per_marking": count_json(&Count::from(per_marking)),
    });
    if let Some(stop) = graph.stop() {
        let hint = graph
            .growth_hint()
            .map_or(String::new(), |hint| format!("; {hint}"));
        json["reason"] = format!("{stop}{hint}").into();
    }
    add_ignored(&mut json, &ignored(&graph));
    run.print(&json, &fields_text(&json))?;
    Ok(Status::answered_if(graph.is_complete()))
}
