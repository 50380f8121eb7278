//! Finding the matches of a left side or a pattern.

use std::ops::ControlFlow;

use super::skeleton::{Few, Skeleton};
use crate::base::stack::try_deeper;
use crate::base::{Meter, Stop};
use crate::net::Lists;

const UNBOUND: u32 = u32::MAX;
/// Matching looks at its stack once in so many edges, and so never for a usual pattern.
const LEVELS_AT_A_TIME: usize = 8;

/// A graph to look for.
#[derive(Clone, Debug)]
pub(super) struct Pattern {
    graph: Skeleton,
    /// The edges in an order in which each shares as many nodes as it can with those before it.
    order: Vec<usize>,
}

impl Pattern {
    pub(super) fn new(graph: Skeleton) -> Self {
        let mut bound = vec![false; graph.node_count];
        let mut open: Vec<usize> = (0..graph.edges.len()).collect();
        let mut order = Vec::new();
        let nodes = |edge: usize| graph.edges[edge].nodes.iter().map(|&node| node as usize);
        while let Some(best) = (0..open.len())
            .rev()
            .max_by_key(|&at| nodes(open[at]).filter(|&node| bound[node]).count())
        {
            let edge = open.remove(best);
            nodes(edge).for_each(|node| bound[node] = true);
            order.push(edge);
        }
        Self { graph, order }
    }

    pub(super) fn graph(&self) -> &Skeleton {
        &self.graph
    }

    pub(super) fn order(&self) -> &[usize] {
        &self.order
    }
}

/// The images of a pattern's edges and nodes, by their positions in the pattern.
#[derive(Clone, Copy, Debug)]
pub(super) struct Match<'a> {
    pub(super) edges: &'a [u32],
    pub(super) nodes: &'a [u32],
}

/// Whether to go on to the next match.
pub(super) type Visit = Result<ControlFlow<()>, Stop>;

/// Which edges of a host can be in one match.
pub(super) trait Company {
    fn admits(&self, chosen: &[u32], edge: u32) -> bool;

    /// A list of fewer than `most` edges that has all the admitted ones, if one is quick to make.
    fn shortlist(&self, _chosen: &[u32], _most: usize) -> Option<Vec<u32>> {
        None
    }
}

/// A graph to look in.
pub(super) struct Host<'a> {
    graph: &'a Skeleton,
    by_label: Lists<u32>,
    by_node: Lists<u32>,
}

impl<'a> Host<'a> {
    pub(super) fn new(graph: &'a Skeleton) -> Self {
        let edges = || graph.edges.iter().zip(0u32..);
        let labels = edges().map(|(edge, _)| edge.label as usize + 1).max();
        let attachments = edges().flat_map(|(edge, index)| {
            let is_first = move |&(at, node): &(usize, &u32)| !edge.nodes[..at].contains(node);
            let nodes = edge.nodes.iter().enumerate().filter(is_first);
            nodes.map(move |(_, &node)| (node as usize, index))
        });
        Self {
            graph,
            by_label: Lists::grouped(
                labels.unwrap_or(0),
                edges().map(|(edge, index)| (edge.label as usize, index)),
            ),
            by_node: Lists::grouped(graph.node_count, attachments),
        }
    }

    /// Visits each match in which `company` admits every edge to those chosen before it.
    pub(super) fn visit_matches(
        &self,
        pattern: &Pattern,
        meter: &Meter,
        company: &impl Company,
        visit: impl FnMut(Match<'_>) -> Visit,
    ) -> Visit {
        let has_edges = |label: u32| {
            (label as usize) < self.by_label.len() && !self.by_label[label as usize].is_empty()
        };
        if !pattern.graph.edges.iter().all(|edge| has_edges(edge.label)) {
            return Ok(ControlFlow::Continue(()));
        }
        let mut matcher = Matcher {
            host: self,
            pattern,
            meter,
            company,
            visit,
            chosen: Few::new(),
            edges: Few::from_elem(UNBOUND, pattern.order.len()),
            nodes: vec![UNBOUND; pattern.graph.node_count],
        };
        matcher.extend()
    }
}

struct Matcher<'a, C, V> {
    host: &'a Host<'a>,
    pattern: &'a Pattern,
    meter: &'a Meter,
    company: &'a C,
    visit: V,
    chosen: Few,
    edges: Few,
    nodes: Vec<u32>,
}

impl<C: Company, V: FnMut(Match<'_>) -> Visit> Matcher<'_, C, V> {
    fn extend(&mut self) -> Visit {
        let (host, pattern) = (self.host, self.pattern);
        let Some(&position) = pattern.order.get(self.chosen.len()) else {
            let (edges, nodes) = (&self.edges[..], &self.nodes[..]);
            return (self.visit)(Match { edges, nodes });
        };
        let wanted = &pattern.graph.edges[position];
        let mut candidates = &host.by_label[wanted.label as usize];
        let mut free = Few::new();
        for &node in &wanted.nodes {
            match self.nodes[node as usize] {
                UNBOUND => free.push(node),
                image if host.by_node[image as usize].len() < candidates.len() => {
                    candidates = &host.by_node[image as usize];
                }
                _ => {}
            }
        }
        self.meter.spend(1 + candidates.len() / 4)?;
        let shortlist = self.company.shortlist(&self.chosen, candidates.len());
        for &candidate in shortlist.as_deref().unwrap_or(candidates) {
            if !self.company.admits(&self.chosen, candidate) {
                continue;
            }
            let edge = &host.graph.edges[candidate as usize];
            let binds = |(&node, &image): (&u32, &u32)| {
                let bound = &mut self.nodes[node as usize];
                if *bound == UNBOUND {
                    *bound = image;
                }
                *bound == image
            };
            if edge.label == wanted.label && wanted.nodes.iter().zip(&edge.nodes).all(binds) {
                self.edges[position] = candidate;
                self.chosen.push(candidate);
                let flow = match self.chosen.len() % LEVELS_AT_A_TIME {
                    0 => try_deeper(|| self.extend()),
                    _ => self.extend(),
                };
                if flow?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                self.chosen.pop();
            }
            free.iter()
                .for_each(|&node| self.nodes[node as usize] = UNBOUND);
        }
        Ok(ControlFlow::Continue(()))
    }
}
