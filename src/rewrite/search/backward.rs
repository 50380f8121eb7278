//! The backward search over patterns.
//!
//! A pattern stands for all graphs that contain it. The search adds the predecessors of each, the
//! smallest first, and drops those that contain an earlier one. If that ends before one is part of
//! the initial graph, none can be reached. It need not end.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use super::predecessors::{Overlap, Overlaps};
use super::tagged::Tagged;
use crate::Result;
use crate::base::{Meter, Stop};
use crate::rewrite::matching::{Company, Host, Pattern};
use crate::rewrite::skeleton::{Few, Skeleton};
use crate::rewrite::system::MOST_MATCHED_EDGES;
use crate::rewrite::unfolding::{Cover, Multiset, Unfolding, includes, multiset};
use crate::rewrite::{Derivation, Hypergraph, RuleId, Step, System};

/// The steps for finding a pattern's matches in the Petri graph, and for refuting each.
const PRUNING_EFFORT: (usize, usize) = (4096, 64);

pub(in crate::rewrite) enum Outcome {
    /// Patterns that only come from each other, or from what the Petri graph excludes if it `pruned`.
    Closed {
        patterns: Vec<Hypergraph>,
        pruned: bool,
    },
    Reached(Box<Derivation>),
    /// The effort or the state limit is spent.
    Unfinished,
    /// A pattern has outgrown what can be matched.
    TooLarge,
}

struct Node {
    /// Each edge is tagged as [`Overlap::before`] says. Those of the first node, by their position.
    graph: Tagged,
    pattern: Pattern,
    labels: Multiset,
    parent: usize,
    rule: usize,
    made: Vec<Option<u32>>,
}

/// A company that admits nothing more once its steps are used up.
struct Rationed<'a, C>(&'a C, &'a Cell<usize>);

impl<C: Company> Company for Rationed<'_, C> {
    fn admits(&self, chosen: &[u32], edge: u32) -> bool {
        self.1.set(self.1.get().saturating_sub(1));
        self.1.get() > 0 && self.0.admits(chosen, edge)
    }
}

pub(in crate::rewrite) struct PatternSearch<'a> {
    system: &'a System,
    initial: usize,
    meter: &'a Meter,
    petri_graph: Option<(Host<'a>, Cover<'a>)>,
    pruned: bool,
    /// Once this is 0, a match may have been missed.
    steps_left: Cell<usize>,
    nodes: Vec<Node>,
    /// The nodes that contain no other, in order.
    minimal: Vec<usize>,
}

impl<'a> PatternSearch<'a> {
    pub(in crate::rewrite) fn new(
        system: &'a System,
        initial: usize,
        unfolding: Option<&'a Unfolding>,
        effort: usize,
        meter: &'a Meter,
    ) -> Result<Self, Stop> {
        let index = |unfolding: &'a Unfolding| {
            Cover::new(unfolding, meter).map(|cover| (Host::new(&unfolding.graph), cover))
        };
        Ok(Self {
            system,
            initial,
            meter,
            petri_graph: unfolding.map(index).transpose()?,
            pruned: false,
            steps_left: Cell::new(effort),
            nodes: Vec::new(),
            minimal: Vec::new(),
        })
    }

    pub(in crate::rewrite) fn run(
        mut self,
        (named, pattern): (&Hypergraph, &Pattern),
    ) -> Result<Outcome> {
        let system = self.system;
        if let Some(edge) = (named.edges()).find(|edge| system.label_number(edge.label()).is_err())
        {
            let mut foreign = Hypergraph::new();
            foreign.add_edge(edge.label(), edge.node_names());
            return Ok(Outcome::Closed {
                patterns: vec![foreign],
                pruned: false,
            });
        }
        let start = by_position(system.start(self.initial)?);
        let host = Host::new(&start.graph);
        let mut queue = BinaryHeap::new();
        let mut found = vec![Node::new(by_position(pattern.graph()), 0, 0, Vec::new())];
        loop {
            for node in found.drain(..) {
                let size = node.labels.len();
                let Some(index) = self.add(node)? else {
                    continue;
                };
                if let Some(edges) = self.find(&self.nodes[index].pattern, &host, &start)? {
                    let edges = start.tags_of(&edges).map(|edge| edge as usize).collect();
                    return Ok(Outcome::Reached(
                        self.derivation(index, edges, named)?.into(),
                    ));
                }
                self.meter.enqueue(&mut queue, Reverse((size, index)))?;
            }
            if self.steps_left.get() == 0 || self.nodes.len() as u64 > self.meter.state_limit() {
                return Ok(Outcome::Unfinished);
            }
            match queue.pop() {
                Some(Reverse((_, index))) if self.minimal.binary_search(&index).is_err() => {}
                Some(Reverse((size, _))) if size > MOST_MATCHED_EDGES => {
                    return Ok(Outcome::TooLarge);
                }
                Some(Reverse((_, index))) => self.expand(index, &mut found)?,
                None => break,
            }
        }
        let name = |&index: &usize| system.named(&self.nodes[index].graph.graph);
        Ok(Outcome::Closed {
            patterns: self.minimal.iter().map(name).collect(),
            pruned: self.pruned,
        })
    }

    fn spend(&self, steps: usize) -> Result<(), Stop> {
        self.steps_left
            .set(self.steps_left.get().saturating_sub(steps));
        self.meter.spend(steps / 4)
    }

    /// Adds to `found` the predecessors of a node that do not contain it.
    fn expand(&self, index: usize, found: &mut Vec<Node>) -> Result<(), Stop> {
        let Node { graph, pattern, .. } = &self.nodes[index];
        for (number, rule) in self.system.rules().iter().enumerate() {
            for overlap in Overlaps::new(rule, &graph.graph) {
                self.spend(4 * (1 + graph.tags.len()))?;
                if self.steps_left.get() == 0 {
                    return Ok(());
                }
                let Some(Overlap { before, made }) = overlap else {
                    continue;
                };
                self.spend(32 * before.tags.len())?;
                if (self.find(pattern, &Host::new(&before.graph), &before)?).is_none() {
                    let node = Node::new(before, index, number, made);
                    self.meter.expect(found.len() * node.bytes())?;
                    self.meter.push(found, node)?;
                }
            }
        }
        Ok(())
    }

    /// Keeps a node unless it is nothing new, and retires those that contain it.
    fn add(&mut self, node: Node) -> Result<Option<usize>, Stop> {
        self.spend(self.minimal.len() + 16 * node.labels.len())?;
        let host = Host::new(&node.graph.graph);
        for older in self.minimal.iter().map(|&index| &self.nodes[index]) {
            if includes(&node.labels, &older.labels)
                && self.find(&older.pattern, &host, &node.graph)?.is_some()
            {
                return Ok(None);
            }
        }
        if self.is_uncoverable(&node.pattern)? {
            self.pruned = true;
            return Ok(None);
        }
        let mut minimal = Vec::new();
        for &index in &self.minimal {
            let Node { graph, labels, .. } = &self.nodes[index];
            let is_retired = includes(labels, &node.labels) && {
                self.spend(16 * labels.len())?;
                (self.find(&node.pattern, &Host::new(&graph.graph), graph)?).is_some()
            };
            minimal.extend((!is_retired).then_some(index));
        }
        let index = self.nodes.len();
        minimal.push(index);
        self.minimal = minimal;
        self.meter.report("patterns", index as u64);
        self.meter.charge(node.bytes())?;
        self.meter.push(&mut self.nodes, node).map(|()| Some(index))
    }

    /// The edges of a match of `pattern` in `graph`, which `host` indexes.
    fn find(
        &self,
        pattern: &Pattern,
        host: &Host<'_>,
        graph: &Tagged,
    ) -> Result<Option<Few>, Stop> {
        let (company, mut edges) = (Rationed(graph, &self.steps_left), None);
        self.spend(8)?;
        let _ = host.visit_matches(pattern, self.meter, &company, |found| {
            edges = Some(found.edges.into());
            Ok(ControlFlow::Break(()))
        })?;
        Ok(edges)
    }

    /// Whether the Petri graph quickly shows that the pattern never occurs.
    fn is_uncoverable(&mut self, pattern: &Pattern) -> Result<bool, Stop> {
        let Some((host, cover)) = &mut self.petri_graph else {
            return Ok(false);
        };
        let (left, mut targets) = (Cell::new(PRUNING_EFFORT.0), Vec::new());
        let company = Rationed(&cover.concurrency, &left);
        let _ = host.visit_matches(pattern, self.meter, &company, |found| {
            targets.push(multiset(found.edges));
            Ok(ControlFlow::Continue(()))
        })?;
        targets.sort_unstable();
        targets.dedup();
        let (mut is_refuted, mut steps) = (left.get() > 0, PRUNING_EFFORT.0 - left.get());
        while is_refuted && let Some(target) = targets.pop() {
            is_refuted = cover.search(&target, PRUNING_EFFORT.1)? == Some(false);
            steps += 16 * PRUNING_EFFORT.1;
        }
        self.spend(steps).map(|()| is_refuted)
    }

    /// The steps from the initial graph, in which the node at `index` is found at `edges`.
    fn derivation(
        &self,
        mut index: usize,
        mut edges: Vec<usize>,
        pattern: &Hypergraph,
    ) -> Result<Derivation> {
        let (mut steps, mut size) = (Vec::new(), self.system.start(self.initial)?.edges.len());
        loop {
            let node = &self.nodes[index];
            let edge_tagged = |tag: usize| {
                let at = node.graph.tags.iter().position(|&own| own as usize == tag);
                edges[at.expect("each edge has its tag")]
            };
            if index == 0 {
                let found = (0..edges.len()).map(edge_tagged).collect();
                return Derivation::replay(self.system, self.initial, steps, pattern, found);
            }
            let rule = &self.system.rules()[node.rule];
            let deleted: Vec<usize> = (0..rule.left().edges().len()).map(edge_tagged).collect();
            size -= deleted.len();
            let after = |(edge, made): (usize, &Option<u32>)| match *made {
                Some(made) => size + made as usize,
                None => {
                    let before = edge_tagged(deleted.len() + edge);
                    before - deleted.iter().filter(|&&gone| gone < before).count()
                }
            };
            edges = node.made.iter().enumerate().map(after).collect();
            size += rule.makes.edges.len();
            steps.push(Step {
                rule: RuleId::new(node.rule),
                edges: deleted,
            });
            index = node.parent;
        }
    }
}

fn by_position(graph: &Skeleton) -> Tagged {
    Tagged::new(graph.clone(), (0..graph.edges.len() as u32).collect())
}

impl Node {
    fn new(graph: Tagged, parent: usize, rule: usize, made: Vec<Option<u32>>) -> Self {
        let labels: Vec<u32> = graph.graph.edges.iter().map(|edge| edge.label).collect();
        Self {
            pattern: Pattern::new(graph.graph.clone()),
            labels: multiset(&labels),
            graph,
            parent,
            rule,
            made,
        }
    }

    fn bytes(&self) -> usize {
        3 * size_of_val(&self.graph.graph.edges[..])
    }
}
