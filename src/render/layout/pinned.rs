//! The layout of a drawing whose nodes and bends have their positions already.

use foldhash::HashMap;

use super::layers::{PLACE_DIAMETER, TEXT_GAP};
use super::{Frame, Layout, Point, Route};
use crate::render::drawing::{Drawing, Edge, Node, Shape};
use crate::render::svg::Anchor;
use crate::render::text;

/// Between the middles of straight edges that join the same two nodes.
const FAN_PITCH: f64 = 20.0;

fn length(step: Point) -> f64 {
    step.x.hypot(step.y)
}

/// A step of length 1 along `step`, or downward if that goes nowhere.
fn unit(step: Point) -> Point {
    match length(step) {
        0.0 => Point::new(0.0, 1.0),
        length => step * length.recip(),
    }
}

/// How far a ray from the middle of a box runs inside it.
fn reach(half: Point, way: Point) -> f64 {
    (half.x / way.x.abs()).min(half.y / way.y.abs())
}

fn frame(node: &Node) -> Frame {
    let [centre, offset] = node.pin.unwrap_or_default();
    let (width, height) = text::extent(&node.caption);
    // Tools measure offsets to different corners of a name, so keep it clear of its node.
    let half = Point::new(width + PLACE_DIAMETER + TEXT_GAP, height + PLACE_DIAMETER) * 0.5;
    let distance = length(offset).max(reach(half, unit(offset)) + 2.0);
    Frame {
        centre,
        width: PLACE_DIAMETER,
        height: PLACE_DIAMETER,
        caption: centre + unit(offset) * distance,
        anchor: Anchor::Middle,
    }
}

/// Where a line from the middle of `node` towards `target` crosses its outline.
fn port(node: &Node, target: Point) -> Point {
    let (centre, radius) = (node.pin.unwrap_or_default()[0], PLACE_DIAMETER / 2.0);
    let way = unit(target - centre);
    match node.shape {
        Shape::Circle => centre + way * radius,
        _ => centre + way * reach(Point::new(radius, radius), way),
    }
}

/// Straight lines through `bends`, with the corners rounded.
fn route(drawing: &Drawing, edge: &Edge, bends: &[Point], ends: [Point; 2]) -> Route {
    let start = port(
        &drawing.nodes[edge.from],
        *bends.first().unwrap_or(&ends[1]),
    );
    let end = port(&drawing.nodes[edge.to], *bends.last().unwrap_or(&ends[0]));
    let corners = [&[start], bends, &[end]].concat();
    let mut points = vec![start];
    let line_to = |points: &mut Vec<Point>, to: Point| {
        let from = points[points.len() - 1];
        points.extend([from + (to - from) * 0.3, to - unit(to - from) * 0.1, to]);
    };
    for three in corners.windows(3) {
        let [before, after] = [three[0], three[2]].map(|other| {
            three[1] + unit(other - three[1]) * (length(other - three[1]) * 0.45).min(14.0)
        });
        line_to(&mut points, before);
        points.extend([three[1], three[1], after]);
    }
    line_to(&mut points, end);
    let middle = (corners[(corners.len() - 1) / 2] + corners[corners.len() / 2]) * 0.5;
    Route {
        points,
        label: middle,
        anchor: Anchor::Middle,
        tag: middle,
    }
}

pub(super) fn layout(drawing: &Drawing) -> Layout {
    let mut frames = Vec::from_iter(drawing.nodes.iter().map(frame));
    let pair = |edge: &Edge| (edge.from.min(edge.to), edge.from.max(edge.to));
    // By pair of nodes, how many straight edges join them, and how many of those are routed.
    let mut straight = HashMap::<_, (f64, f64)>::default();
    for edge in drawing.edges.iter().filter(|edge| edge.bends.is_empty()) {
        straight.entry(pair(edge)).or_default().0 += 1.0;
    }
    let mut routes = Vec::from_iter(drawing.edges.iter().map(|edge| {
        let ends = [edge.from, edge.to].map(|node| frames[node].centre);
        match straight.get_mut(&pair(edge)) {
            Some((all, done)) if *all > 1.0 && edge.bends.is_empty() => {
                let way = unit(frames[pair(edge).1].centre - frames[pair(edge).0].centre);
                let aside = Point::new(-way.y, way.x) * (FAN_PITCH * (*done - (*all - 1.0) / 2.0));
                *done += 1.0;
                route(drawing, edge, &[(ends[0] + ends[1]) * 0.5 + aside], ends)
            }
            _ => route(drawing, edge, &edge.bends, ends),
        }
    }));

    let mut boxes = Vec::new();
    for (frame, node) in frames.iter().zip(&drawing.nodes) {
        boxes.push((frame.centre, (frame.width, frame.height)));
        boxes.push((frame.caption, text::extent(&node.caption)));
    }
    for (route, edge) in routes.iter().zip(&drawing.edges) {
        boxes.extend(route.points.iter().map(|&point| (point, (0.0, 0.0))));
        boxes.push((route.tag, text::extent(edge.tag.as_slice())));
    }
    let extreme = |side: f64, pick: fn(f64, f64) -> f64| {
        let corners = (boxes.iter()).map(|&(at, size)| at + Point::new(size.0, size.1) * side);
        let corner = corners.reduce(|a, b| Point::new(pick(a.x, b.x), pick(a.y, b.y)));
        corner.unwrap_or_default()
    };
    let (least, most) = (extreme(-0.5, f64::min), extreme(0.5, f64::max));
    let of_frames = (frames.iter_mut()).flat_map(|frame| [&mut frame.centre, &mut frame.caption]);
    let of_routes = (routes.iter_mut())
        .flat_map(|route| (route.points.iter_mut()).chain([&mut route.label, &mut route.tag]));
    (of_frames.chain(of_routes)).for_each(|point| *point = *point - least);
    Layout::on_page(drawing, most - least, frames, routes)
}
