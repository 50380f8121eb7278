//! The drawing of a decision graph.

use super::Picture;
use super::drawing::{Drawing, Edge, Node, Shape, Tone};
use super::net::{place_text, transition_text};
use super::text;
use super::witness::marking_items;
use crate::timed::{DecisionEdge, DecisionGraph, DecisionId};

const COLUMNS: usize = 30;
/// Firings of one edge that are listed.
const MOST_FIRINGS: usize = 24;

impl<'a> Picture<'a> {
    /// A decision graph, with the probability, delay and firings of each edge.
    pub fn decision_graph(graph: &'a DecisionGraph) -> Self {
        Self::of(move |options, _| {
            options.check_size(
                graph.node_count(),
                graph.edge_count(),
                "draw a smaller instance of the net",
            )?;
            let mut drawing = Drawing::new("Decision graph");
            drawing
                .notes
                .push("edges: probability · delay, then the transitions that start".to_owned());
            drawing.nodes = graph.nodes().map(|id| node(graph, id)).collect();
            drawing.edges = graph.edges().map(|path| edge(graph, path)).collect();
            if drawing.nodes.iter().any(|node| node.tone == Tone::Alert) {
                drawing.notes.push("red: dead state".to_owned());
            }
            Ok(drawing)
        })
    }
}

fn node(graph: &DecisionGraph, id: DecisionId) -> Node {
    let mut items = marking_items(graph.marked_places(id), |place| {
        place_text(graph.net(), place)
    });
    if items.is_empty() {
        items.push("no tokens".to_owned());
    }
    let mut text = vec![id.index().to_string()];
    text.extend(text::list_lines(&items, COLUMNS));
    let tone = match (graph.successors(id).len(), id.index()) {
        (0, _) => Tone::Alert,
        (_, 0) => Tone::Start,
        _ => Tone::Plain,
    };
    Node {
        text,
        tone,
        root: id.index() == 0,
        ..Node::new(Shape::Rounded)
    }
}

fn edge(graph: &DecisionGraph, path: DecisionEdge<'_>) -> Edge {
    let fired = path.firings();
    let names = fired
        .iter()
        .take(MOST_FIRINGS)
        .map(|&id| format!("{} ", transition_text(graph.net(), id)));
    let rest =
        (fired.len() > MOST_FIRINGS).then(|| format!("… {} more", fired.len() - MOST_FIRINGS));
    let mut label = vec![format!(
        "{} · {} ms",
        path.probability().to_decimal(),
        path.delay().to_decimal()
    )];
    label.extend(text::fill(names.chain(rest), COLUMNS));
    Edge {
        label,
        ..Edge::new(path.source().index(), path.target().index())
    }
}
