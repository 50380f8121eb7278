//! Sloan's numbering, which keeps the front between numbered and other vertices narrow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hypergraph::Hypergraph;
use crate::base::{Meter, Stop};

/// The vertices and the edges of a hypergraph as the nodes of one graph, vertices first.
struct Graph<'a>(&'a Hypergraph);

impl Graph<'_> {
    fn vertices(&self) -> usize {
        self.0.incident.len()
    }

    fn neighbours(&self, node: usize) -> impl ExactSizeIterator<Item = usize> {
        let (list, offset) = match node.checked_sub(self.vertices()) {
            Some(edge) => (&self.0.edges[edge], 0),
            None => (&self.0.incident[node], self.vertices()),
        };
        list.iter().map(move |&other| other as usize + offset)
    }

    /// The component of `start` from near to far. Leaves the distances, plus 1, in `distance`.
    fn flood(&self, start: usize, distance: &mut [i64]) -> Vec<usize> {
        let (mut found, mut visited) = (vec![start], 0);
        distance[start] = 1;
        while let Some(&node) = found.get(visited) {
            for next in self.neighbours(node) {
                if distance[next] == 0 {
                    distance[next] = distance[node] + 1;
                    found.push(next);
                }
            }
            visited += 1;
        }
        found
    }

    /// Floods from one end of a long shortest path.
    fn flood_from_rim(&self, start: usize, distance: &mut [i64]) -> Vec<usize> {
        let mut component = self.flood(start, distance);
        for _ in 0..3 {
            let far = self.farthest(&component, distance);
            component.iter().for_each(|&node| distance[node] = 0);
            component = self.flood(far, distance);
        }
        component
    }

    fn farthest(&self, component: &[usize], distance: &[i64]) -> usize {
        let rank = |&node: &usize| (distance[node], Reverse(self.neighbours(node).len()));
        component
            .iter()
            .copied()
            .max_by_key(rank)
            .unwrap_or_default()
    }
}

/// `narrowness` weighs a narrow front against progress towards the far end.
pub(super) fn order(
    hypergraph: &Hypergraph,
    narrowness: i64,
    meter: &Meter,
) -> Result<Vec<u32>, Stop> {
    let graph = Graph(hypergraph);
    let nodes = graph.vertices() + hypergraph.edges.len();
    let (mut priority, mut in_front, mut numbered) =
        (vec![0; nodes], vec![false; nodes], vec![false; nodes]);
    let mut order = Vec::new();
    for seed in 0..graph.vertices() {
        if numbered[seed] {
            continue;
        }
        let component = graph.flood_from_rim(seed, &mut priority);
        let start = graph.farthest(&component, &priority);
        component.iter().for_each(|&node| {
            priority[node] -= narrowness * (graph.neighbours(node).len() as i64 + 1)
        });
        let mut queue = BinaryHeap::from([(priority[start], Reverse(start))]);
        while let Some((_, Reverse(node))) = queue.pop() {
            if std::mem::replace(&mut numbered[node], true) {
                continue;
            }
            order.extend((node < graph.vertices()).then_some(node as u32));
            for entering in graph.neighbours(node).chain([node]) {
                if std::mem::replace(&mut in_front[entering], true) {
                    continue;
                }
                meter.spend(graph.neighbours(entering).len())?;
                for near in graph
                    .neighbours(entering)
                    .chain([entering])
                    .filter(|&near| !numbered[near])
                {
                    priority[near] += narrowness;
                    queue.push((priority[near], Reverse(near)));
                }
            }
        }
    }
    Ok(order)
}
