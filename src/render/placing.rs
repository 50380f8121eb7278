//! Automatic layout as coordinates.

use super::Direction;
use super::drawing::{Drawing, Node, Shape};
use super::layout::{PLACE_DIAMETER, Point, skeleton};
use super::net::{arc_edge, inscriptions, place_text, transition_text};
use super::text;
use crate::base::{Budget, Meter};
use crate::net::{ArcKind, Net, Placement, Position, Spot};
use crate::{PlaceId, Result, TransitionId};

const NODE_SIZE: f64 = 36.0;
/// Coordinates are multiples of this.
const GRID: f64 = 10.0;

/// Lays `net` out in layers, as its picture is, but with nodes of one size and names beside them.
/// Any drawing that the net has plays no part.
///
/// ```
/// use placet::{formats::Reader, render::{Direction, lay_out}, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/protocol.pn", &budget)?;
/// let placement = lay_out(&net, Direction::Right, &budget)?;
/// assert!(net.with_placement(placement)?.placement().is_some());
/// # Ok::<(), placet::Error>(())
/// ```
pub fn lay_out(net: &Net, direction: Direction, budget: &Budget) -> Result<Placement> {
    let meter = Meter::new(budget);
    meter.poll()?;
    meter.expect(4 * size_of::<Node>() * (net.place_count() + net.transition_count()))?;
    let mut drawing = Drawing::new("");
    drawing.direction = direction;
    for (place, &tokens) in net.places().zip(net.initial_marking()) {
        let mut caption = vec![place_text(net, place).to_owned()];
        caption.extend(net.capacity(place).map(|most| format!("at most {most}")));
        caption.extend(net.coloured().map(|it| format!(": {}", it.sort(place))));
        drawing.add(Node {
            caption,
            root: tokens > 0,
            ..Node::new(Shape::Circle)
        });
    }
    let mut arcs = Vec::new();
    for transition in net.transitions() {
        let mut caption = vec![transition_text(net, transition).to_owned()];
        caption.extend(inscriptions(net, transition));
        let guard = net.coloured().map_or("", |it| it.guard(transition));
        caption.extend((!guard.is_empty()).then(|| format!("when {guard:.30}")));
        let node = drawing.add(Node {
            caption,
            ..Node::new(Shape::Circle)
        });
        for (kind, place) in ends(net, transition) {
            meter.push(&mut drawing.edges, arc_edge(kind, place.index(), node, 1))?;
            meter.push(&mut arcs, (kind, place, transition))?;
        }
    }
    let (centres, bends) = skeleton(&drawing, &meter)?;
    let scale = NODE_SIZE / PLACE_DIAMETER;
    let position = |at: Point| {
        let [x, y] = [at.x, at.y].map(|it| ((it * scale + NODE_SIZE) / GRID).round() * GRID);
        match direction {
            Direction::Down => Position::new(x, y),
            Direction::Right => Position::new(y, x),
        }
    };
    let spot = |node: usize| {
        let beside = 0.7 * NODE_SIZE + text::extent(&drawing.nodes[node].caption).0 / 2.0;
        Spot::at(position(centres[node])).labelled_at(match direction {
            Direction::Down => Position::new(beside.round(), 0.0),
            Direction::Right => Position::default(),
        })
    };
    let mut placement = Placement::new();
    placement.set_node_size(NODE_SIZE);
    for place in net.places() {
        placement.set_place(place, spot(place.index()));
    }
    for transition in net.transitions() {
        placement.set_transition(transition, spot(net.place_count() + transition.index()));
    }
    for ((kind, place, transition), bends) in arcs.into_iter().zip(bends) {
        let bends = Vec::from_iter(bends.into_iter().map(position));
        placement.set_bends(kind, place, transition, corners(&bends));
    }
    Ok(placement)
}

/// The transition's arcs. Those of a folded net are in its terms.
fn ends(net: &Net, transition: TransitionId) -> Vec<(ArcKind, PlaceId)> {
    let end = |(kind, place, _)| (kind, place);
    match net.coloured() {
        Some(coloured) => coloured
            .arcs(transition)
            .map(|arc| (arc.0, arc.1))
            .collect(),
        None => super::net::arcs(net, transition).map(end).collect(),
    }
}

/// `points` without those that lie on a level or upright line between their neighbours.
fn corners(points: &[Position]) -> Vec<Position> {
    let is_corner = |&index: &usize| match points.get(index.wrapping_sub(1)..index + 2) {
        Some([a, b, c]) => !(a.x == b.x && b.x == c.x || a.y == b.y && b.y == c.y),
        _ => true,
    };
    let kept = (0..points.len()).filter(is_corner);
    kept.map(|index| points[index]).collect()
}
