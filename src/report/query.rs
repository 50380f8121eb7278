//! The replies to queries about a graph.

use serde_json::json;

use super::text::{marking_json, marking_text};
use super::trace::quoted;
use super::{Report, add_witness};
use crate::Result;
use crate::base::{Budget, Meter};
use crate::graph::{Edge, Graph, GraphKind};
use crate::query::{Reply, Value};

impl Report {
    /// Replies about `graph`, as `placet query` prints them.
    pub fn replies<'a>(graph: &Graph, replies: impl IntoIterator<Item = &'a Reply>) -> Self {
        let (mut report, mut results) = (Self::new(), Vec::new());
        report.is_answered = graph.is_complete();
        report.json["graph"] = Self::outline(graph).json;
        for reply in replies {
            results.push(reply_json(graph, reply));
            report.text += &(reply_text(graph, reply, usize::MAX) + "\n");
        }
        report.add_ignored_by(graph);
        report.json["results"] = results.into();
        report
    }
}

/// Stops unless `budget` has the memory to list the reply's value, as JSON or else as text. A range
/// such as `1..1000000000` takes none until then.
pub fn check_room_to_list(reply: &Reply, as_json: bool, budget: &Budget) -> Result<()> {
    let bytes_each = if as_json { 192 } else { 32 };
    let bytes = leaves(reply.value()).saturating_mul(bytes_each);
    Ok(Meter::new(budget).expect(bytes.min(isize::MAX as usize))?)
}

fn leaves(value: &Value) -> usize {
    match value {
        Value::Set(set) if matches!(set.get(0), Some(Value::Set(_))) => set
            .iter()
            .map(|inner| leaves(&inner))
            .fold(1, usize::saturating_add),
        Value::Set(set) => set.len(),
        _ => 1,
    }
}

fn value_json(graph: &Graph, value: &Value) -> serde_json::Value {
    match value {
        Value::Set(set) => set
            .iter()
            .map(|element| value_json(graph, &element))
            .collect(),
        _ => value.display(graph).to_string().into(),
    }
}

fn reply_json(graph: &Graph, reply: &Reply) -> serde_json::Value {
    let (net, value) = (graph.net(), reply.value());
    let mut json = json!({ "expression": reply.text(), "type": value.type_name() });
    json["value"] = value_json(graph, value);
    if reply.bindings().len() > 0 {
        let bindings = reply
            .bindings()
            .map(|(name, bound)| (name, value_json(graph, bound)));
        json["bindings"] = bindings.collect();
    }
    if let Some(path) = reply.path() {
        let end = path.last().map_or(graph.initial(), |edge| edge.target);
        let edges = path
            .iter()
            .map(|edge| value_json(graph, &Value::Edge(edge.index)));
        json["path"] = edges.collect();
        json["marking"] = marking_json(net, graph.marked_places(end));
    }
    if let Some(witness) = reply.witness() {
        add_witness(&mut json, witness, net);
    }
    json
}

fn value_text(graph: &Graph, value: &Value, most_shown: usize) -> String {
    match value {
        Value::State(state) => {
            let marking = marking_text(graph.net(), graph.marked_places(*state));
            format!("{} {marking}", value.display(graph))
        }
        Value::Set(set) if set.len() > most_shown => {
            let shown = set.iter().take(most_shown);
            let shown = shown.map(|element| format!("{}, ", element.display(graph)));
            format!("{{{}…}} ({} elements)", String::from_iter(shown), set.len())
        }
        _ => value.display(graph).to_string(),
    }
}

fn step_text(graph: &Graph, edge: Edge) -> String {
    match edge.transition {
        Some(transition) => quoted(graph.net().transition_name(transition)).into_owned(),
        None => format!(
            "({} ms)",
            graph.delay(edge).unwrap_or_default().to_decimal()
        ),
    }
}

/// One reply, for a prompt. A set with more than `most_shown` elements is cut short.
pub fn reply_text(graph: &Graph, reply: &Reply, most_shown: usize) -> String {
    let mut text = value_text(graph, reply.value(), most_shown);
    if !graph.is_complete() {
        text += "  (of the partial graph)";
    } else if graph.kind() == GraphKind::Coverability {
        text += "  (of the coverability graph)";
    }
    for (name, element) in reply.bindings() {
        text += &format!("\n  {name} = {}", value_text(graph, element, most_shown));
    }
    let path = match (reply.witness(), reply.path()) {
        (Some(witness), _) => witness.text(graph.net()),
        (None, Some(path @ [_, ..])) => {
            Vec::from_iter(path.iter().map(|&edge| step_text(graph, edge))).join(" ")
        }
        _ => return text,
    };
    format!("{text}\n  path: {path}")
}
