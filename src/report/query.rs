//! The replies to queries about a graph.

use serde_json::json;

use super::text::{marking_json, marking_text};
use super::trace::quoted;
use super::{Report, add_witness};
use crate::Result;
use crate::base::{Budget, Meter};
use crate::graph::{Edge, Graph, GraphKind};
use crate::query::{Reply, Value};

/// The memory that one listed value takes as text, and as JSON.
const TEXT_BYTES: usize = 32;
const JSON_BYTES: usize = 192;

impl Report {
    /// The start of what `placet query` prints about `graph`. Go on with [`Self::add_reply`].
    pub fn replies(graph: &Graph) -> Self {
        let mut report = Self::new();
        report.is_answered = graph.is_complete();
        report.json["graph"] = Self::outline(graph).json;
        report.add_ignored_by(graph);
        report.json["results"] = json!([]);
        report
    }

    /// Adds a reply about `graph`, or stops if `budget` lacks the memory to list it.
    pub fn add_reply(&mut self, graph: &Graph, reply: &Reply, budget: &Budget) -> Result<()> {
        expect_room(leaves(reply.value(), usize::MAX), JSON_BYTES, budget)?;
        self.text += &(reply.describe(graph, usize::MAX, budget)? + "\n");
        if let Some(results) = self.json["results"].as_array_mut() {
            results.push(reply_json(graph, reply));
        }
        Ok(())
    }
}

/// A range such as `1..1000000000` takes no memory until it is listed.
fn expect_room(leaves: usize, bytes_each: usize, budget: &Budget) -> Result<()> {
    let bytes = leaves.saturating_mul(bytes_each);
    Ok(Meter::new(budget).expect(bytes.min(isize::MAX as usize))?)
}

/// The plain values in `value`, of whose elements only the first `most` count.
fn leaves(value: &Value, most: usize) -> usize {
    match value {
        Value::Set(set) if matches!(set.get(0), Some(Value::Set(_))) => (set.iter().take(most))
            .map(|inner| leaves(&inner, usize::MAX))
            .fold(1, usize::saturating_add),
        Value::Set(set) => set.len().min(most),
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

impl Reply {
    /// The reply about `graph` for people, with its bindings and its path. A set with more than
    /// `most_shown` elements is cut short. It stops if `budget` lacks the memory for the text.
    pub fn describe(&self, graph: &Graph, most_shown: usize, budget: &Budget) -> Result<String> {
        expect_room(leaves(self.value(), most_shown), TEXT_BYTES, budget)?;
        let mut text = value_text(graph, self.value(), most_shown);
        if !graph.is_complete() {
            text += "  (of the partial graph)";
        } else if graph.kind() == GraphKind::Coverability {
            text += "  (of the coverability graph)";
        }
        for (name, element) in self.bindings() {
            text += &format!("\n  {name} = {}", value_text(graph, element, most_shown));
        }
        let path = match (self.witness(), self.path()) {
            (Some(witness), _) => witness.text(graph.net()),
            (None, Some(path @ [_, ..])) => {
                Vec::from_iter(path.iter().map(|&edge| step_text(graph, edge))).join(" ")
            }
            _ => return Ok(text),
        };
        Ok(format!("{text}\n  path: {path}"))
    }
}
