//! Turning chains of cells into curves.

use super::layers::{Cell, LOOP_REACH, Layers, TEXT_GAP};
use super::spread::{Wish, grant};
use super::{Frame, Point, Route, text_after, text_size};
use crate::net::Lists;
use crate::render::drawing::{Drawing, Edge, Shape};

/// The straight end of an edge, which its head covers.
const STUB: f64 = 8.0;
const PORT_GAP: f64 = 12.0;
/// How far from the axis, in radians, an edge may leave a circle.
const WIDEST_ANGLE: f64 = 1.05;
/// How far from square, in radians, an edge may meet an outline.
const MOST_SLANT: f64 = 0.8;
/// How far an edge may drift from its waypoint while it crosses a layer.
const DRIFT: f64 = 4.0;

/// A point on a curve that runs downward, with `dx / dy` there.
#[derive(Clone, Copy, Debug, Default)]
struct Knot {
    at: Point,
    slope: f64,
}

pub(super) fn route(drawing: &Drawing, layers: &Layers) -> (Vec<Frame>, Vec<Route>) {
    let ports = ports(drawing, layers);
    // By node, where the room beside it that loops have not yet taken begins.
    let mut free: Vec<Point> = (layers.cells[..layers.nodes].iter())
        .map(|cell| cell.centre + Point::new(cell.size.x / 2.0, 0.0))
        .collect();
    let mut routes = Vec::new();
    for ((edge, chain), ports) in drawing.edges.iter().zip(&layers.chains).zip(ports) {
        let Some(&top) = chain.cells.first() else {
            let (cell, free) = (&layers.cells[edge.from], &mut free[edge.from]);
            routes.push(route_loop(drawing, edge, cell, free));
            continue;
        };
        let mut points = curves(&knots(layers, &chain.cells, ports));
        if top != edge.from {
            points.reverse();
        }
        let beside = layers.cells[chain.label.unwrap_or(top)].centre + Point::new(TEXT_GAP, 0.0);
        let (label, anchor) = text_after(beside, &edge.label, drawing.direction);
        routes.push(Route {
            tag: (points[0] + points[points.len() - 1]) * 0.5,
            points,
            label,
            anchor,
        });
    }
    let frames = drawing.nodes.iter().zip(&layers.cells).zip(free);
    let frames = frames.map(|((node, cell), free)| {
        let beside = free + Point::new(TEXT_GAP, 0.0);
        let (caption, anchor) = text_after(beside, &node.caption, drawing.direction);
        Frame {
            centre: cell.centre,
            width: cell.size.x,
            height: cell.size.y,
            caption,
            anchor,
        }
    });
    (frames.collect(), routes)
}

fn is_round(shape: Shape) -> bool {
    matches!(shape, Shape::Circle | Shape::Dot)
}

/// By edge, where it leaves its upper node and where it meets its lower one.
fn ports(drawing: &Drawing, layers: &Layers) -> Vec<[Knot; 2]> {
    let mut ends = Vec::new();
    for (edge, chain) in layers.chains.iter().enumerate() {
        if let (&[top, second, ..], &[.., last_but_one, bottom]) =
            (&chain.cells[..], &chain.cells[..])
        {
            ends.extend([
                (2 * top, (edge, second)),
                (2 * bottom + 1, (edge, last_but_one)),
            ]);
        }
    }
    ends.sort_by(|(_, a), (_, b)| {
        layers.cells[a.1]
            .centre
            .x
            .total_cmp(&layers.cells[b.1].centre.x)
    });
    let sides = Lists::grouped(2 * layers.nodes, ends);
    let mut ports = vec![[Knot::default(); 2]; layers.chains.len()];
    // The first pass aims at the next cell, and the second at the port that the first gave it.
    for pass in 0..2 {
        for (key, ends) in sides.iter().enumerate() {
            let (node, side) = (key / 2, key % 2);
            let target = |&(edge, next): &(usize, usize)| match pass {
                1 if !layers.is_waypoint(next) => ports[edge][1 - side].at,
                _ => {
                    let cell = &layers.cells[next];
                    let half = layers.thickness[cell.layer] / 2.0;
                    cell.centre + Point::new(0.0, [-half, half][side])
                }
            };
            let targets: Vec<Point> = ends.iter().map(target).collect();
            let round = is_round(drawing.nodes[node].shape);
            for (&(edge, _), port) in ends.iter().zip(fan(&layers.cells[node], round, &targets)) {
                ports[edge][side] = port;
            }
        }
    }
    ports
}

/// Distinct points on one side of a node, each facing its target as well as the others allow.
fn fan(cell: &Cell, round: bool, targets: &[Point]) -> Vec<Knot> {
    let radius = cell.size.x / 2.0;
    let reach = if round {
        radius * WIDEST_ANGLE
    } else {
        radius - 7.0
    };
    let gaps = targets.len().saturating_sub(1) as f64;
    let pitch = PORT_GAP.min(2.0 * reach / gaps.max(1.0));
    let wish = |(position, &target): (usize, &Point)| {
        let towards = target - cell.centre;
        let at = if round {
            0.8 * radius * towards.x.atan2(towards.y.abs())
        } else {
            towards.x * 0.6
        };
        Wish {
            at: at.clamp(-reach, reach),
            weight: 1.0,
            clearance: if position == 0 { 0.0 } else { pitch },
        }
    };
    let offsets = grant(&targets.iter().enumerate().map(wish).collect::<Vec<_>>());
    let port = |(position, (offset, &target)): (usize, (f64, &Point))| {
        let (before, after) = (position as f64 * pitch, (gaps - position as f64) * pitch);
        let offset = offset.max(before - reach).min(reach - after);
        let side = (target.y - cell.centre.y).signum();
        let normal = if round { offset / radius } else { 0.0 };
        let at = cell.centre
            + match round {
                true => Point::new(normal.sin(), side * normal.cos()) * radius,
                false => Point::new(offset, side * cell.size.y / 2.0),
            };
        let chord = (target.x - at.x).atan2((target.y - at.y).abs());
        let angle = chord
            .clamp(normal - MOST_SLANT, normal + MOST_SLANT)
            .clamp(-WIDEST_ANGLE, WIDEST_ANGLE);
        Knot {
            at,
            slope: side * angle.tan(),
        }
    };
    offsets
        .into_iter()
        .zip(targets)
        .enumerate()
        .map(port)
        .collect()
}

/// The way from the upper port to the lower one.
fn knots(layers: &Layers, chain: &[usize], ports: [Knot; 2]) -> Vec<Knot> {
    let mut knots = way_out(layers, chain[0], ports[0], 1.0);
    for cells in chain.windows(3) {
        let [before, at, after] = [0, 1, 2].map(|step| layers.cells[cells[step]].centre);
        let half = layers.thickness[layers.cells[cells[1]].layer] / 2.0;
        let slopes = [at - before, after - at].map(|step| step.x / step.y);
        // The harmonic mean keeps the curve from overshooting.
        let slope = match slopes[0] * slopes[1] {
            product if product > 0.0 => 2.0 * product / (slopes[0] + slopes[1]),
            _ => 0.0,
        };
        let slope = slope.clamp(-DRIFT / half, DRIFT / half);
        knots.extend([-half, half].map(|dy| Knot {
            at: at + Point::new(slope * dy, dy),
            slope,
        }));
    }
    let way_in = way_out(layers, chain[chain.len() - 1], ports[1], -1.0);
    knots.extend(way_in.into_iter().rev());
    knots
}

/// From a port to the border of its layer, on the lower `side` (1) or the upper one (-1).
fn way_out(layers: &Layers, node: usize, mut port: Knot, side: f64) -> Vec<Knot> {
    let cell = &layers.cells[node];
    let border = cell.centre.y + side * layers.thickness[cell.layer] / 2.0;
    let is_sunken = layers.thickness[cell.layer] - cell.size.y > 2.5 * STUB;
    if is_sunken {
        port.slope = 0.0;
    }
    let step = Point::new(port.slope, 1.0) * (side * STUB / port.slope.hypot(1.0));
    let stub = Knot {
        at: port.at + step,
        ..port
    };
    let mut knots = vec![port, stub];
    if is_sunken {
        knots.push(Knot {
            at: Point::new(stub.at.x, border),
            slope: 0.0,
        });
    }
    knots
}

/// Cubic curves through the knots, none of which leaves the strip between its two knots.
fn curves(knots: &[Knot]) -> Vec<Point> {
    let mut points = vec![knots[0].at];
    for pair in knots.windows(2) {
        let (from, to) = (pair[0], pair[1]);
        let handle = |knot: Knot| {
            let length = (to.at.y - from.at.y) * 0.45 / knot.slope.hypot(1.0).sqrt();
            Point::new(knot.slope, 1.0) * length
        };
        points.extend([from.at + handle(from), to.at - handle(to), to.at]);
    }
    points
}

/// A loop beside its node, with its label after it. Both are taken from the `free` room.
fn route_loop(drawing: &Drawing, edge: &Edge, cell: &Cell, free: &mut Point) -> Route {
    let direction = drawing.direction;
    let rise = (cell.size.y / 4.0).min(7.0);
    let radius = cell.size.x / 2.0;
    let outline = if is_round(drawing.nodes[edge.from].shape) {
        (radius * radius - rise * rise).sqrt()
    } else {
        radius
    };
    let end = |side: f64| cell.centre + Point::new(outline, side * rise);
    // A cubic curve gets three quarters of the way to its controls.
    let reach = (free.x + LOOP_REACH - end(0.0).x) / 0.75;
    let control = |side: f64| end(side) + Point::new(reach, side * 10.0);
    let tag = *free + Point::new(LOOP_REACH, 0.0);
    let beside = tag + Point::new(TEXT_GAP, 0.0);
    let (label, anchor) = text_after(beside, &edge.label, direction);
    free.x = beside.x + text_size(&edge.label, direction).x;
    Route {
        points: vec![end(-1.0), control(-1.0), control(1.0), end(1.0)],
        label,
        anchor,
        tag,
    }
}
