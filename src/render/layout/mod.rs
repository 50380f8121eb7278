//! Layered layout, after Sugiyama, Tagawa and Toda.
//!
//! Nodes go into layers, edges that skip layers get a waypoint in each, the layers are ordered to
//! avoid crossings, and then spread out. Labels are waypoints with a size. Edges bend only in the
//! empty strips between layers, so none runs through a node or a label.
//!
//! Inside this module `x` runs along a layer and `y` from layer to layer, whatever the direction.

mod geometry;
mod layers;
mod order;
mod pinned;
mod rank;
mod route;
mod spread;
mod tags;

pub(crate) use geometry::{Frame, Point, Route};
pub(crate) use layers::PLACE_DIAMETER;

use super::Direction;
use super::drawing::Drawing;
use super::svg::Anchor;
use super::text::{self, LINE_HEIGHT};
use crate::Result;
use crate::base::Meter;
use layers::Layers;

/// About what laying out takes for a node, an edge or a waypoint.
const CELL_BYTES: usize = 300;
/// The empty border of a picture.
pub(crate) const MARGIN: f64 = 14.0;

/// Where the parts of a [`Drawing`] are on the page.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(crate) width: f64,
    pub(crate) height: f64,
    /// By node.
    pub(crate) frames: Vec<Frame>,
    /// By edge.
    pub(crate) routes: Vec<Route>,
}

impl Layout {
    pub(crate) fn new(drawing: &Drawing, meter: &Meter) -> Result<Self> {
        if drawing.is_pinned {
            return Ok(pinned::layout(drawing));
        }
        let (layers, size) = layered(drawing, meter)?;
        let (frames, routes) = route::route(drawing, &layers);
        let mut layout = Self::on_page(drawing, size, frames, routes);
        tags::place(drawing, &mut layout.routes, meter)?;
        Ok(layout)
    }

    /// Turns the layout to its direction, and moves it under the heading.
    fn on_page(
        drawing: &Drawing,
        size: Point,
        mut frames: Vec<Frame>,
        mut routes: Vec<Route>,
    ) -> Self {
        let turn = |point: Point| match drawing.direction {
            Direction::Down => point,
            Direction::Right => Point::new(point.y, point.x),
        };
        let heading_lines = usize::from(!drawing.title.is_empty()) + drawing.notes.len();
        let heading_height = match heading_lines {
            0 => 0.0,
            lines => lines as f64 * LINE_HEIGHT + MARGIN,
        };
        let heading_width = text::extent(&drawing.notes).0;
        let size = turn(size);
        let width = (size.x.max(heading_width)).max(1.1 * text::width(&drawing.title));
        let corner = Point::new(MARGIN + (width - size.x) / 2.0, MARGIN + heading_height);
        let place = |point: &mut Point| *point = turn(*point) + corner;
        for frame in &mut frames {
            let size = turn(Point::new(frame.width, frame.height));
            (frame.width, frame.height) = (size.x, size.y);
            place(&mut frame.centre);
            place(&mut frame.caption);
        }
        for route in &mut routes {
            route.points.iter_mut().for_each(place);
            place(&mut route.label);
            place(&mut route.tag);
        }
        Self {
            width: width + 2.0 * MARGIN,
            height: heading_height + size.y + 2.0 * MARGIN,
            frames,
            routes,
        }
    }
}

/// The cells at their final positions, and the size of the whole.
fn layered(drawing: &Drawing, meter: &Meter) -> Result<(Layers, Point)> {
    meter.expect(CELL_BYTES * (drawing.nodes.len() + drawing.edges.len()))?;
    let ranks = rank::ranks(drawing, meter)?;
    let mut layers = Layers::new(drawing, &ranks, meter)?;
    meter.expect(CELL_BYTES * layers.cells.len())?;
    order::untangle(&mut layers, meter)?;
    let size = spread::spread(&mut layers, meter)?;
    Ok((layers, size))
}

/// The centre of each node, and the waypoints of each edge from its source on, before any turning.
pub(crate) fn skeleton(drawing: &Drawing, meter: &Meter) -> Result<(Vec<Point>, Vec<Vec<Point>>)> {
    let (layers, _) = layered(drawing, meter)?;
    let centre = |cell: usize| layers.cells[cell].centre;
    let waypoints = drawing
        .edges
        .iter()
        .zip(&layers.chains)
        .map(|(edge, chain)| {
            let cells = chain.cells.iter().copied();
            let mut points =
                Vec::from_iter(cells.filter(|&cell| layers.is_waypoint(cell)).map(centre));
            if chain.cells.first() != Some(&edge.from) {
                points.reverse();
            }
            points
        });
    Ok(((0..layers.nodes).map(centre).collect(), waypoints.collect()))
}

/// The room that `lines` take, as `x` along a layer and `y` across it.
fn text_size(lines: &[String], direction: Direction) -> Point {
    let (width, height) = text::extent(lines);
    match direction {
        Direction::Down => Point::new(width, height),
        Direction::Right => Point::new(height, width),
    }
}

/// Where `lines` are anchored if their room begins at `at` and goes on along the layer.
fn text_after(at: Point, lines: &[String], direction: Direction) -> (Point, Anchor) {
    match direction {
        Direction::Down => (at, Anchor::Start),
        Direction::Right => {
            let middle = Point::new(text_size(lines, direction).x / 2.0, 0.0);
            (at + middle, Anchor::Middle)
        }
    }
}
