//! A drawing in the DOT language of Graphviz.

use super::Direction;
use super::drawing::{Drawing, Edge, Head, Node, Shape, Tone};
use super::paint::{MOST_DOTS, token_text};
use super::text::printable;

pub(crate) fn dot(drawing: &Drawing) -> String {
    let direction = match drawing.direction {
        Direction::Down => "TB",
        Direction::Right => "LR",
    };
    let heading = quoted(std::iter::once(&drawing.title).chain(&drawing.notes));
    let font = r#"fontname="Helvetica", fontsize=11"#;
    let mut out = format!(
        "digraph {{\n  graph [rankdir={direction}, label={heading}, labelloc=t, {font}];\n  \
         node [{font}];\n  edge [{font}];\n"
    );
    for (index, node) in drawing.nodes.iter().enumerate() {
        let mut attributes = node_attributes(node);
        if let Some([centre, _]) = node.pin.filter(|_| drawing.is_pinned) {
            attributes.push(format!(r#"pos="{:.1},{:.1}!""#, centre.x, -centre.y));
        }
        out += &format!("  n{index} [{}];\n", attributes.join(", "));
    }
    for edge in &drawing.edges {
        let attributes = edge_attributes(edge).join(", ");
        out += &format!("  n{} -> n{} [{attributes}];\n", edge.from, edge.to);
    }
    out + "}\n"
}

/// One string of several lines. Graphviz reads backslashes and HTML entities inside labels.
fn quoted<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    let escaped = |line: &String| {
        printable(line)
            .replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    let lines: Vec<String> = lines.into_iter().map(escaped).collect();
    format!("\"{}\"", lines.join(r"\n"))
}

fn node_attributes(node: &Node) -> Vec<String> {
    let shape = match node.shape {
        Shape::Circle => "shape=circle, width=0.4, margin=0",
        Shape::Box | Shape::Rounded => "shape=box, width=0.3, height=0.3",
        Shape::Dot => "shape=point, width=0.15",
    };
    let label = match node.tokens {
        _ if !node.text.is_empty() => quoted(&node.text),
        few @ 0..=MOST_DOTS => quoted([&"•".repeat(few as usize)]),
        many => quoted([&token_text(many)]),
    };
    let mut styles = vec!["filled"];
    styles.extend((node.shape == Shape::Rounded).then_some("rounded"));
    styles.extend((node.tone == Tone::Faint).then_some("dashed"));
    let fill = match node.shape {
        Shape::Dot => node.tone.stroke(),
        _ => node.tone.fill(),
    };
    let mut attributes = vec![
        format!("label={label}"),
        shape.to_owned(),
        format!(r#"style="{}""#, styles.join(",")),
        format!(r#"color="{}", fillcolor="{fill}""#, node.tone.stroke()),
    ];
    attributes.extend((node.tone == Tone::Solid).then(|| "fontcolor=white".to_owned()));
    if !node.caption.is_empty() {
        attributes.push(format!("xlabel={}", quoted(&node.caption)));
    }
    attributes
}

fn edge_attributes(edge: &Edge) -> Vec<String> {
    let head = match edge.head {
        Head::Arrow => "normal",
        Head::Bare => "none",
        Head::Ring => "odot",
        Head::DoubleArrow => "normalnormal",
    };
    let mut attributes = vec![format!("arrowhead={head}")];
    if edge.tag.is_some() || !edge.label.is_empty() {
        let label = quoted(edge.label.iter().chain(&edge.tag));
        attributes.push(format!("label={label}"));
    }
    if edge.tone != Tone::Plain {
        let style = if edge.tone == Tone::Faint {
            "dashed"
        } else {
            "bold"
        };
        attributes.push(format!(r#"color="{}", style={style}"#, edge.tone.stroke()));
    }
    attributes
}
