//! The graphs of a search, in a form that most isomorphic graphs share.

use crate::rewrite::Rule;
use crate::rewrite::matching::{Company, Match};
use crate::rewrite::skeleton::Skeleton;

/// How far a node's colour sees.
const REFINEMENTS: usize = 3;

/// A graph without isolated nodes, its edges sorted, each with a number that the caller chose.
#[derive(Clone, Debug)]
pub(super) struct Tagged {
    pub(super) graph: Skeleton,
    pub(super) tags: Vec<u32>,
}

impl Tagged {
    /// Renumbers the nodes and sorts the edges. Tags have no say in it.
    pub(super) fn new(graph: Skeleton, tags: Vec<u32>) -> Self {
        let colours = edge_colours(&graph);
        let mut edges: Vec<_> = colours.into_iter().zip(graph.edges).zip(tags).collect();
        edges.sort_by_key(|((colour, _), _)| *colour);
        let mut numbers = vec![None; graph.node_count];
        let mut node_count = 0;
        for node in edges.iter_mut().flat_map(|((_, edge), _)| &mut edge.nodes) {
            *node = *numbers[*node as usize].get_or_insert_with(|| {
                node_count += 1;
                node_count as u32 - 1
            });
        }
        edges.sort_by(|((_, a), _), ((_, b), _)| a.cmp(b));
        let (edges, tags) = edges
            .into_iter()
            .map(|((_, edge), tag)| (edge, tag))
            .unzip();
        Self {
            graph: Skeleton { node_count, edges },
            tags,
        }
    }

    /// The graph after a step, in which the new edges get `new_tags`.
    pub(super) fn rewrite(
        &self,
        rule: &Rule,
        found: Match<'_>,
        new_tags: impl Iterator<Item = u32>,
    ) -> Self {
        let kept = (self.graph.edges.iter().zip(&self.tags).zip(0..))
            .filter(|(_, position)| !found.edges.contains(position))
            .map(|((edge, &tag), _)| (edge.clone(), tag));
        let (edges, mut tags): (_, Vec<u32>) = kept.unzip();
        let mut graph = Skeleton {
            edges,
            ..self.graph
        };
        let images = graph.add_fresh_nodes(found.nodes, &rule.makes);
        graph
            .edges
            .extend(rule.makes.edges.iter().map(|edge| edge.mapped(&images)));
        tags.extend(new_tags.take(rule.makes.edges.len()));
        Self::new(graph, tags)
    }

    pub(super) fn tags_of(&self, edges: &[u32]) -> impl Iterator<Item = u32> {
        edges.iter().map(|&edge| self.tags[edge as usize])
    }
}

/// Edges are distinct, and equal ones are taken in their order only.
impl Company for Tagged {
    fn admits(&self, chosen: &[u32], edge: u32) -> bool {
        let edges = &self.graph.edges;
        !chosen.contains(&edge)
            && (edge == 0
                || edges[edge as usize - 1] != edges[edge as usize]
                || chosen.contains(&(edge - 1)))
    }
}

fn mix(a: u64, b: u64) -> u64 {
    let product = (a.rotate_left(23) ^ b)
        .wrapping_add(1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}

/// For each edge a hash of its surroundings, which does not depend on how anything is numbered.
fn edge_colours(graph: &Skeleton) -> Vec<u64> {
    let mut edges: Vec<u64> = graph
        .edges
        .iter()
        .map(|edge| mix(0, edge.label.into()))
        .collect();
    let mut nodes = vec![0u64; graph.node_count];
    for _ in 0..REFINEMENTS {
        for (edge, &colour) in graph.edges.iter().zip(&edges) {
            for (position, &node) in (0..).zip(&edge.nodes) {
                nodes[node as usize] = nodes[node as usize].wrapping_add(mix(colour, position));
            }
        }
        for (edge, colour) in graph.edges.iter().zip(&mut edges) {
            *colour = edge
                .nodes
                .iter()
                .fold(*colour, |colour, &node| mix(colour, nodes[node as usize]));
        }
    }
    edges
}
