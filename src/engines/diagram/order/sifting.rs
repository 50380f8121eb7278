//! Moves one vertex at a time to where the edges span the fewest levels.

use super::hypergraph::Hypergraph;
use crate::base::{Meter, Stop};

const MOST_PASSES: usize = 8;
/// Bounds the time on a net with very large edges.
const MOST_WORK: usize = 1 << 23;

/// By vertex, its position in `order`.
pub(super) fn positions(order: &[u32]) -> Vec<u32> {
    let mut positions = vec![0; order.len()];
    (0..)
        .zip(order)
        .for_each(|(position, &vertex)| positions[vertex as usize] = position);
    positions
}

/// The total span is the sum of each vertex's position times its pull.
struct Layout<'a> {
    graph: &'a Hypergraph,
    order: Vec<u32>,
    positions: Vec<u32>,
    /// By vertex, the weight of the edges that end with it, less that of those that begin with it.
    pull: Vec<i64>,
    work: usize,
}

impl Layout<'_> {
    /// Adds the pulls of an edge, as they would be without `absent`, times `sign`.
    fn apply(&mut self, edge: u32, absent: Option<u32>, sign: i64) -> (u32, u32) {
        let members = self.graph.edges[edge as usize]
            .iter()
            .filter(|&&vertex| Some(vertex) != absent);
        let at = members.map(|&vertex| self.positions[vertex as usize]);
        let (low, high) = at.fold((u32::MAX, 0), |(low, high), at| (low.min(at), high.max(at)));
        let weight = sign * self.graph.weights[edge as usize];
        self.pull[self.order[low as usize] as usize] -= weight;
        self.pull[self.order[high as usize] as usize] += weight;
        self.work += self.graph.edges[edge as usize].len();
        (low, high)
    }

    /// Moves the vertex to its best position within `reach`, and tells what that saves.
    fn sift(&mut self, vertex: u32, reach: usize, slopes: &mut Vec<i64>) -> i64 {
        let (graph, own) = (self.graph, self.positions[vertex as usize] as usize);
        let window = own.saturating_sub(reach)..(own + reach + 1).min(self.order.len());
        // An own edge pulls the vertex up while it is below the others, and down once above them.
        slopes.clear();
        slopes.resize(window.len() + 1, 0);
        let index =
            |position: u32| (position as usize).clamp(window.start, window.end) - window.start;
        for &edge in &graph.incident[vertex as usize] {
            self.apply(edge, None, -1);
            let ((low, high), weight) = (
                self.apply(edge, Some(vertex), 0),
                graph.weights[edge as usize],
            );
            slopes[0] -= weight;
            slopes[index(low)] += weight;
            slopes[index(high + 1)] += weight;
        }
        let (mut slope, mut cost, mut here, mut best) = (0, 0, 0, (0, window.start));
        let mut gap = window.start;
        for position in window.clone() {
            slope += slopes[position - window.start];
            if position == own {
                here = cost;
                continue;
            }
            cost += slope - self.pull[self.order[position] as usize];
            gap += 1;
            best = best.min((cost, gap));
        }
        if best.0 < here {
            let moved = own.min(best.1)..own.max(best.1) + 1;
            if best.1 > own {
                self.order[moved.clone()].rotate_left(1)
            } else {
                self.order[moved.clone()].rotate_right(1)
            }
            moved.for_each(|position| {
                self.positions[self.order[position] as usize] = position as u32
            });
        }
        for &edge in &graph.incident[vertex as usize] {
            self.apply(edge, None, 1);
        }
        self.work += window.len();
        here - best.0
    }
}

/// An order with no more span. A vertex moves at most `reach` positions at a time.
pub(super) fn improve(
    graph: &Hypergraph,
    order: Vec<u32>,
    reach: usize,
    meter: &Meter,
) -> Result<Vec<u32>, Stop> {
    let mut layout = Layout {
        graph,
        positions: positions(&order),
        pull: vec![0; order.len()],
        order,
        work: 0,
    };
    for edge in 0..graph.edges.len() as u32 {
        layout.apply(edge, None, 1);
    }
    let mut slopes = Vec::new();
    for _ in 0..MOST_PASSES {
        let mut saved = 0;
        for vertex in layout.order.clone() {
            let before = layout.work;
            if before > MOST_WORK {
                break;
            }
            saved += layout.sift(vertex, reach, &mut slopes);
            meter.spend((layout.work - before) / 8)?;
        }
        if saved == 0 {
            break;
        }
    }
    Ok(layout.order)
}
