//! Prints replies as they come, or keeps them for one JSON object.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};

use placet::explore::{Edge, Graph, GraphKind};
use placet::query::{Reply, Value};
use placet::{Error, ErrorKind, Result};
use serde_json::json;

use crate::graphs::{graph_json, ignored, marking_json, marking_text};
use crate::input::add_ignored;
use crate::limits::Run;
use crate::output::{Status, add_witness, render_error, trace_text};

/// The elements of a set that a terminal is shown.
const MOST_SHOWN: usize = 200;

pub(super) struct Replies<'a> {
    graph: &'a Graph,
    run: &'a Run,
    json: serde_json::Value,
    results: Vec<serde_json::Value>,
    status: Status,
    printed: Result<()>,
}

impl<'a> Replies<'a> {
    pub(super) fn new(graph: &'a Graph, run: &'a Run) -> Self {
        let mut json = json!({ "graph": graph_json(graph) });
        add_ignored(&mut json, &ignored(graph));
        Self {
            graph,
            run,
            json,
            results: Vec::new(),
            status: Status::answered_if(graph.is_complete()),
            printed: Ok(()),
        }
    }

    pub(super) fn add(&mut self, reply: &Reply) {
        if self.run.json {
            self.results.push(reply_json(reply, self.graph));
        } else if self.printed.is_ok() {
            self.printed = self.run.print_line(&reply_text(reply, self.graph));
        }
    }

    pub(super) fn fail(&mut self, error: &Error) {
        let _ = self
            .run
            .without_progress(|| writeln!(io::stderr(), "{}", render_error(error)));
        if let ErrorKind::Stopped(stop) = error.kind() {
            (self.json["outcome"], self.json["reason"]) =
                ("stopped".into(), stop.to_string().into());
            self.status = Status::Unknown;
        } else {
            self.json["error"] = error.to_string().into();
            self.status = Status::BadInput;
        }
    }

    /// A person who has seen the errors at the prompt does not need them in the exit status.
    pub(super) fn forgive(&mut self) {
        self.status = Status::answered_if(self.graph.is_complete());
    }

    pub(super) fn finish(mut self) -> Result<Status> {
        if self.run.json {
            self.json["results"] = self.results.into();
            self.run.print(&self.json, "")?;
        }
        self.printed.map(|()| self.status)
    }
}

fn value_json(value: &Value, graph: &Graph) -> serde_json::Value {
    match value {
        Value::Set(set) => set
            .iter()
            .map(|element| value_json(&element, graph))
            .collect(),
        _ => value.display(graph).to_string().into(),
    }
}

fn reply_json(reply: &Reply, graph: &Graph) -> serde_json::Value {
    let (net, value) = (graph.net(), reply.value());
    let mut json = json!({ "expression": reply.text(), "type": value.type_name(), "value": value_json(value, graph) });
    if reply.bindings().len() > 0 {
        json["bindings"] = reply
            .bindings()
            .map(|(name, bound)| (name, value_json(bound, graph)))
            .collect();
    }
    if let Some(path) = reply.path() {
        let end = path.last().map_or(graph.initial(), |edge| edge.target);
        json["path"] = path
            .iter()
            .map(|edge| value_json(&Value::Edge(edge.index), graph))
            .collect();
        json["marking"] = marking_json(&graph.marking(end), net);
    }
    if let Some(witness) = reply.witness() {
        add_witness(&mut json, witness, net);
    }
    json
}

fn value_text(value: &Value, graph: &Graph) -> String {
    match value {
        Value::State(state) => {
            format!(
                "{} {}",
                value.display(graph),
                marking_text(&graph.marking(*state), graph.net())
            )
        }
        Value::Set(set) if set.len() > MOST_SHOWN && io::stdout().is_terminal() => {
            let shown = set
                .iter()
                .take(MOST_SHOWN)
                .map(|element| format!("{}, ", element.display(graph)));
            format!(
                "{{{}…}} ({} elements)",
                shown.collect::<String>(),
                set.len()
            )
        }
        _ => value.display(graph).to_string(),
    }
}

fn step_text(edge: &Edge, graph: &Graph) -> String {
    match edge.transition {
        Some(transition) => graph.net().transition_name(transition).to_owned(),
        None => format!(
            "({} ms)",
            graph.delay(*edge).unwrap_or_default().to_decimal()
        ),
    }
}

fn reply_text(reply: &Reply, graph: &Graph) -> String {
    let mut text = value_text(reply.value(), graph);
    if !graph.is_complete() {
        text += "  (of the partial graph)";
    } else if graph.kind() == GraphKind::Coverability {
        text += "  (of the coverability graph)";
    }
    for (name, element) in reply.bindings() {
        let _ = write!(text, "\n  {name} = {}", value_text(element, graph));
    }
    let path = match (reply.witness(), reply.path()) {
        (Some(witness), _) => trace_text(witness, graph.net()),
        (None, Some(path @ [_, ..])) => path
            .iter()
            .map(|edge| step_text(edge, graph))
            .collect::<Vec<_>>()
            .join(" "),
        _ => return text,
    };
    format!("{text}\n  path: {path}")
}
