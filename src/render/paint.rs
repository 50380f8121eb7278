//! A laid-out drawing as SVG.

use super::drawing::{Drawing, Edge, Head, Node, Shape, Tone};
use super::layout::{Frame, Layout, MARGIN, Point, Route};
use super::svg::{Anchor, Svg};
use super::text::{self, LINE_HEIGHT};
use crate::net::OMEGA;

/// The most tokens that are drawn as dots.
pub(crate) const MOST_DOTS: u64 = 4;
const BOLD: &str = r#"font-weight="bold""#;
const SOFT_INK: &str = r##"fill="#4b5563""##;

/// Paints the drawing. Node `i` is the group `n{i}`, and edge `i` the group `e{i}`.
pub(crate) fn paint(drawing: &Drawing, layout: &Layout) -> Svg {
    let mut svg = Svg::new(layout.width, layout.height, &drawing.title);
    let mut heading = Point::new(MARGIN, MARGIN + LINE_HEIGHT / 2.0);
    let title = (!drawing.title.is_empty()).then_some((&drawing.title, BOLD));
    let notes = drawing.notes.iter().map(|note| (note, SOFT_INK));
    for (line, attributes) in title.into_iter().chain(notes) {
        svg.text(heading, Anchor::Start, attributes, line);
        heading.y += LINE_HEIGHT;
    }
    let edges = || drawing.edges.iter().zip(&layout.routes);
    for (index, (edge, route)) in edges().enumerate() {
        svg.markup(format_args!(r#"<g id="e{index}">"#));
        paint_edge(&mut svg, edge, route);
        svg.markup(format_args!("</g>"));
    }
    for (edge, route) in edges() {
        paint_edge_text(&mut svg, edge, route);
    }
    for (index, (node, frame)) in drawing.nodes.iter().zip(&layout.frames).enumerate() {
        svg.markup(format_args!(r#"<g id="n{index}">"#));
        paint_node(&mut svg, node, frame);
        svg.markup(format_args!("</g>"));
    }
    svg
}

fn pen(tone: Tone) -> String {
    let (width, dashes) = match tone {
        Tone::Plain | Tone::Solid => (1.1, ""),
        Tone::Faint => (1.1, r#" stroke-dasharray="4 3""#),
        Tone::Start | Tone::Accent | Tone::Alert => (1.8, ""),
    };
    format!(
        r#"stroke="{}" stroke-width="{width}"{dashes}"#,
        tone.stroke()
    )
}

fn paint_node(svg: &mut Svg, node: &Node, frame: &Frame) {
    let fill = match node.shape {
        Shape::Dot => node.tone.stroke(),
        _ => node.tone.fill(),
    };
    let style = format!(r#"fill="{fill}" {}"#, pen(node.tone));
    let (centre, width, height) = (frame.centre, frame.width, frame.height);
    match node.shape {
        Shape::Circle | Shape::Dot => svg.circle(centre, width / 2.0, &style),
        Shape::Box => svg.rectangle(centre, width, height, &style),
        Shape::Rounded => svg.rectangle(centre, width, height, &format!(r#"rx="7" {style}"#)),
    }
    svg.lines(centre, Anchor::Middle, &node.text, |line| {
        match (node.tone, line) {
            (Tone::Solid, _) => r#"fill="white""#,
            (_, 0) if node.shape == Shape::Rounded && node.text.len() > 1 => BOLD,
            _ => "",
        }
    });
    if node.text.is_empty() {
        paint_tokens(svg, centre, node.tokens);
    }
    svg.lines(frame.caption, frame.anchor, &node.caption, |_| "");
}

/// A count of tokens as text.
pub(crate) fn token_text(tokens: u64) -> String {
    match tokens {
        OMEGA => "ω".to_owned(),
        _ => tokens.to_string(),
    }
}

/// The tokens of a place: a few as dots, more as a number.
pub(crate) fn paint_tokens(svg: &mut Svg, centre: Point, tokens: u64) {
    let dots: &[(f64, f64)] = match tokens {
        0 => &[],
        1 => &[(0.0, 0.0)],
        2 => &[(-5.0, 0.0), (5.0, 0.0)],
        3 => &[(0.0, -5.5), (-5.0, 3.5), (5.0, 3.5)],
        MOST_DOTS => &[(-4.5, -4.5), (4.5, -4.5), (-4.5, 4.5), (4.5, 4.5)],
        _ => return svg.text(centre, Anchor::Middle, BOLD, &token_text(tokens)),
    };
    for &(x, y) in dots {
        svg.circle(centre + Point::new(x, y), 3.4, r#"class="token""#);
    }
}

fn paint_edge(svg: &mut Svg, edge: &Edge, route: &Route) {
    let (path, colour) = (route.path(), edge.tone.stroke());
    let pen = pen(edge.tone);
    svg.markup(format_args!(r#"<path d="{path}" fill="none" {pen}/>"#));
    let (tip, heading) = route.tip();
    let mut arrow = |tip: Point| {
        let (base, wing) = (tip - heading * 8.5, Point::new(-heading.y, heading.x) * 3.4);
        let (left, right) = (base + wing, base - wing);
        svg.markup(format_args!(
            r#"<path d="M{tip} L{left} L{right} Z" fill="{colour}"/>"#
        ));
    };
    match edge.head {
        Head::Bare => {}
        Head::Arrow => arrow(tip),
        Head::DoubleArrow => {
            arrow(tip);
            arrow(tip - heading * 7.0);
        }
        Head::Ring => svg.circle(tip - heading * 4.5, 4.0, &format!(r#"fill="white" {pen}"#)),
    }
}

fn paint_edge_text(svg: &mut Svg, edge: &Edge, route: &Route) {
    let colour = format!(r#"fill="{}""#, edge.tone.stroke());
    svg.lines(route.label, route.anchor, &edge.label, |_| &colour);
    if let Some(tag) = &edge.tag {
        let width = text::width(tag) + 4.0;
        svg.rectangle(route.tag, width, 12.0, r#"rx="4" fill="white""#);
        svg.text(route.tag, Anchor::Middle, &colour, tag);
    }
}
