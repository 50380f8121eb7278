//! The drawings of a Petri graph.

use super::drawing::{Drawing, Edge, Head, Node, Shape, Tone};
use super::net;
use super::picture::Options;
use super::text::name_lines;
use crate::Result;
use crate::rewrite::PetriGraph;

const ADVICE: &str = "approximate at a smaller depth";

/// The net, with the nodes that its places are attached to.
pub(crate) fn whole(graph: &PetriGraph, options: &Options) -> Result<Drawing> {
    let net::NetDrawing {
        mut drawing,
        places,
        ..
    } = net::draw(graph.net(), options)?;
    attach(&mut drawing, graph, &places, |place, node, _| Edge {
        tone: Tone::Faint,
        ..Edge::new(place, node)
    });
    options.check_size(drawing.nodes.len(), drawing.edges.len(), ADVICE)?;
    drawing.title = title("Petri graph", graph);
    drawing
        .notes
        .push("dashed: a place's nodes, by position".to_owned());
    Ok(drawing)
}

pub(crate) fn hypergraph(graph: &PetriGraph, options: &Options) -> Result<Drawing> {
    let net = graph.net();
    let tentacles = net.places().map(|place| graph.nodes(place).len()).sum();
    options.check_size(net.place_count() + graph.node_count(), tentacles, ADVICE)?;
    let mut drawing = Drawing::new(title("Hypergraph", graph));
    let boxes = net
        .places()
        .zip(net.initial_marking())
        .map(|(place, &tokens)| {
            Some(drawing.add(Node {
                tone: if tokens > 0 { Tone::Start } else { Tone::Plain },
                text: name_lines(net.place_name(place)),
                ..Node::new(Shape::Rounded)
            }))
        });
    let boxes: Vec<Option<usize>> = boxes.collect();
    // An edge then lies between its first node and the others.
    attach(
        &mut drawing,
        graph,
        &boxes,
        |edge, node, position| match position {
            0 => Edge::new(node, edge),
            _ => Edge::new(edge, node),
        },
    );
    drawing.explain(&[(Tone::Start, "green: in the initial graph")]);
    Ok(drawing)
}

fn title(what: &str, graph: &PetriGraph) -> String {
    match graph.system().name() {
        "" => format!("{what} at depth {}", graph.depth()),
        name => format!("{what} of {name} at depth {}", graph.depth()),
    }
}

/// Adds the nodes of the shown `places`, each joined by one `line` that lists its positions.
fn attach(
    drawing: &mut Drawing,
    graph: &PetriGraph,
    places: &[Option<usize>],
    line: fn(usize, usize, usize) -> Edge,
) {
    let mut dots = vec![None; graph.node_count()];
    for (place, shown) in graph.net().places().zip(places) {
        let Some(shown) = *shown else { continue };
        let mut ends: Vec<(usize, usize)> = graph.nodes(place).zip(0..).collect();
        ends.sort_unstable();
        for same in ends.chunk_by(|a, b| a.0 == b.0) {
            let (node, first) = same[0];
            let dot = *dots[node].get_or_insert_with(|| {
                drawing.add(Node {
                    caption: vec![format!("node {node}")],
                    ..Node::new(Shape::Dot)
                })
            });
            let positions: Vec<String> = same.iter().map(|end| end.1.to_string()).collect();
            drawing.edges.push(Edge {
                head: Head::Bare,
                tag: (ends.len() > 1).then(|| positions.join(",")),
                ..line(shown, dot, first)
            });
        }
    }
}
