//! Points, and the places of nodes and edges.

use std::fmt;
use std::ops::{Add, Mul, Sub};

use crate::render::svg::Anchor;

/// A position or an offset, which prints as in an SVG path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point {
    pub(crate) x: f64,
    pub(crate) y: f64,
}

impl Point {
    pub(crate) const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1},{:.1}", self.x, self.y)
    }
}

/// Where a node is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub(crate) centre: Point,
    pub(crate) width: f64,
    pub(crate) height: f64,
    pub(crate) caption: Point,
    pub(crate) anchor: Anchor,
}

/// Where an edge is.
#[derive(Clone, Debug)]
pub(crate) struct Route {
    /// A start on the source's outline, then two controls and an end for each cubic curve.
    pub(crate) points: Vec<Point>,
    pub(crate) label: Point,
    pub(crate) anchor: Anchor,
    pub(crate) tag: Point,
}

impl Route {
    /// The `d` of an SVG path from the source to the target.
    pub(crate) fn path(&self) -> String {
        let curves = self.points[1..]
            .chunks_exact(3)
            .map(|curve| format!(" C{} {} {}", curve[0], curve[1], curve[2]));
        format!("M{}{}", self.points[0], curves.collect::<String>())
    }

    /// Where the edge meets its target, and a unit step in the direction that it arrives in.
    pub(crate) fn tip(&self) -> (Point, Point) {
        let last = self.points.len() - 1;
        let step = self.points[last] - self.points[last - 1];
        (self.points[last], step * step.x.hypot(step.y).recip())
    }
}
