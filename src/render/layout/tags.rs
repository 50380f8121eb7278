//! Finding for each tag a spot on its edge that is clear of other edges and tags.

use foldhash::HashMap;

use super::{Point, Route};
use crate::Result;
use crate::base::Meter;
use crate::render::drawing::Drawing;
use crate::render::text::{self, LINE_HEIGHT};

/// The side of the squares in which the page is kept track of.
const SQUARE: f64 = 4.0;
/// The part of an edge at each end that is left to its head and its node.
const END: f64 = 16.0;
/// Tags stay within this distance of the source.
const REACH: f64 = 240.0;
const COST_OF_TAG: u32 = 20;
/// In place of an edge, for a square that no one edge has to itself.
const SHARED: usize = usize::MAX;

type Square = (i32, i32);

fn square(point: Point) -> Square {
    ((point.x / SQUARE) as i32, (point.y / SQUARE) as i32)
}

/// Points along a route, about a square apart.
fn trail(route: &Route) -> impl Iterator<Item = Point> {
    route.points.windows(4).step_by(3).flat_map(|curve| {
        let chord = curve[3] - curve[0];
        let steps = (chord.x.hypot(chord.y) / SQUARE).ceil() as u32;
        (0..steps).map(move |step| {
            let t = f64::from(step) / f64::from(steps);
            let s = 1.0 - t;
            curve[0] * (s * s * s)
                + curve[1] * (3.0 * s * s * t)
                + curve[2] * (3.0 * s * t * t)
                + curve[3] * (t * t * t)
        })
    })
}

fn squares_under(centre: Point, tag: &str) -> impl Iterator<Item = Square> + use<> {
    let half = Point::new(text::width(tag) + 4.0, LINE_HEIGHT) * 0.5;
    let ((left, top), (right, bottom)) = (square(centre - half), square(centre + half));
    // Nested ranges would do, but Valgrind mistakes their compiled form for a use of unset memory.
    let height = bottom - top + 1;
    (0..(right - left + 1) * height).map(move |at| (left + at / height, top + at % height))
}

pub(super) fn place(drawing: &Drawing, routes: &mut [Route], meter: &Meter) -> Result<()> {
    let (end, reach) = ((END / SQUARE) as usize, (REACH / SQUARE) as usize);
    let mut spots = Vec::new();
    // By square that some tag might cover: how much is there, and the edge if it is only one.
    let mut taken: HashMap<Square, (u32, usize)> = HashMap::default();
    for (index, edge) in drawing.edges.iter().enumerate() {
        let Some(tag) = &edge.tag else { continue };
        let mut points: Vec<Point> = trail(&routes[index]).take(reach).skip(end).collect();
        points.truncate(points.len().saturating_sub(end));
        meter.spend(16 * points.len())?;
        taken.extend(
            points
                .iter()
                .flat_map(|&point| squares_under(point, tag))
                .map(|square| (square, (0, SHARED))),
        );
        spots.push((index, tag, points));
    }
    for (index, route) in routes.iter().enumerate().filter(|_| !spots.is_empty()) {
        for point in trail(route) {
            meter.tick()?;
            if let Some((amount, only)) = taken.get_mut(&square(point)) {
                *only = if *amount == 0 || *only == index {
                    index
                } else {
                    SHARED
                };
                *amount += 1;
            }
        }
    }
    for (index, tag, points) in spots {
        meter.spend(16 * points.len())?;
        let cost = |point: Point| -> u32 {
            let others = squares_under(point, tag).map(|square| taken[&square]);
            others
                .filter(|&(_, only)| only != index)
                .map(|(amount, _)| amount)
                .sum()
        };
        let wanted = (points.len() / 2).min(2 * end);
        let best = points
            .iter()
            .enumerate()
            .min_by_key(|&(at, &point)| (cost(point), at.abs_diff(wanted)));
        if let Some((_, &point)) = best {
            routes[index].tag = point;
            for square in squares_under(point, tag) {
                taken
                    .entry(square)
                    .and_modify(|there| *there = (there.0 + COST_OF_TAG, SHARED));
            }
        }
    }
    Ok(())
}
