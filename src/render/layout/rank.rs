//! Choosing the layer of each node.

use std::collections::VecDeque;

use crate::Result;
use crate::base::{Lists, Meter};
use crate::render::drawing::{Drawing, Shape};

/// A rank for each node, such that the ends of an edge differ unless it is a loop.
pub(super) fn ranks(drawing: &Drawing, meter: &Meter) -> Result<Vec<usize>> {
    let count = drawing.nodes.len();
    let links: Vec<(usize, usize)> = (drawing.edges.iter())
        .map(|edge| (edge.from, edge.to))
        .filter(|(from, to)| from != to)
        .collect();
    let order = reading_order(drawing, &links);
    let mut position = vec![0; count];
    for (at, &node) in order.iter().enumerate() {
        position[node] = at;
    }
    let forward = |&(a, b): &(usize, usize)| {
        if position[a] < position[b] {
            (a, b)
        } else {
            (b, a)
        }
    };
    let later = Lists::grouped(count, links.iter().map(forward));
    let earlier = Lists::grouped(count, links.iter().map(forward).map(|(a, b)| (b, a)));

    let mut ranks = vec![0; count];
    for &node in &order {
        let least = earlier[node].iter().map(|&other| ranks[other] + 1).max();
        ranks[node] = least.unwrap_or(0);
    }
    // A node with more edges below it than above shortens them by sinking.
    for &node in order.iter().rev() {
        meter.spend(1 + later[node].len())?;
        if later[node].len() > earlier[node].len() {
            let lowest = later[node].iter().map(|&other| ranks[other] - 1).min();
            ranks[node] = lowest.unwrap_or(0);
        }
    }
    Ok(ranks)
}

/// A topological order, as far as there is one.
///
/// It starts at the roots. Where a cycle blocks it, it goes on at the node that was reached first,
/// but prefers any other to a transition, which should come after all its inputs.
fn reading_order(drawing: &Drawing, links: &[(usize, usize)]) -> Vec<usize> {
    let count = drawing.nodes.len();
    let successors = Lists::grouped(count, links.iter().copied());
    let mut missing = vec![0usize; count];
    for &(_, to) in links {
        missing[to] += 1;
    }
    let (ready, others, transitions, unreached) = (0, 1, 2, 3);
    let mut queues: [VecDeque<usize>; 4] = Default::default();
    queues[ready].extend((0..count).filter(|&node| drawing.nodes[node].root || missing[node] == 0));
    queues[unreached].extend(0..count);
    let mut done = vec![false; count];
    let mut order = Vec::with_capacity(count);
    while let Some(node) = queues.iter_mut().find_map(VecDeque::pop_front) {
        if std::mem::replace(&mut done[node], true) {
            continue;
        }
        order.push(node);
        for &next in &successors[node] {
            missing[next] -= 1;
            let queue = match drawing.nodes[next].shape {
                _ if missing[next] == 0 => ready,
                Shape::Box => transitions,
                _ => others,
            };
            queues[queue].push_back(next);
        }
    }
    order
}
