//! Hypergraphs whose nodes and labels have names.

use std::fmt;

use foldhash::HashMap;

use super::read::spelled;
use super::skeleton::{Edge, Skeleton};

/// Distinct names, numbered in the order in which they first came.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    list: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl Names {
    pub(super) fn number(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let number = self.list.len() as u32;
            self.list.push(name.to_owned());
            self.numbers.insert(name.to_owned(), number);
            number
        })
    }

    pub(super) fn find(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    pub(super) fn list(&self) -> &[String] {
        &self.list
    }
}

/// Unlabelled nodes, and labelled edges that are each attached to a list of nodes.
///
/// It is an initial graph, a side of a rule or an error pattern. Nodes and edges are numbered from
/// 0 in the order in which they were added. It prints as `Link(x,y) Tail(y)`.
#[derive(Clone, Debug, Default)]
pub struct Hypergraph {
    name: String,
    pub(super) nodes: Names,
    pub(super) labels: Names,
    pub(super) skeleton: Skeleton,
}

impl Hypergraph {
    /// An empty graph.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty graph with a name, as patterns and initial graphs have.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    /// Replaces the name.
    pub fn set_name(&mut self, name: &str) -> &mut Self {
        name.clone_into(&mut self.name);
        self
    }

    /// Adds an edge, and those of its nodes that are new. Equal edges count separately.
    pub fn add_edge<S: AsRef<str>>(
        &mut self,
        label: &str,
        nodes: impl IntoIterator<Item = S>,
    ) -> &mut Self {
        let edge = Edge {
            label: self.labels.number(label),
            nodes: nodes
                .into_iter()
                .map(|node| self.nodes.number(node.as_ref()))
                .collect(),
        };
        self.skeleton.edges.push(edge);
        self.skeleton.node_count = self.nodes.list.len();
        self
    }

    /// Adds a node, unless there is one of this name.
    pub fn add_node(&mut self, name: &str) -> &mut Self {
        self.nodes.number(name);
        self.skeleton.node_count = self.nodes.list.len();
        self
    }

    /// The graph's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of the nodes, in order.
    pub fn nodes(&self) -> &[String] {
        &self.nodes.list
    }

    /// The edges, in order.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = Hyperedge<'_>> + Clone {
        self.skeleton
            .edges
            .iter()
            .map(|edge| Hyperedge { graph: self, edge })
    }

    /// The edge at a position.
    pub fn edge(&self, position: usize) -> Option<Hyperedge<'_>> {
        let edge = self.skeleton.edges.get(position)?;
        Some(Hyperedge { graph: self, edge })
    }
}

/// Graphs are equal if their names, their nodes' names and their edges agree, in order.
impl PartialEq for Hypergraph {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.nodes(), self.labels.list(), &self.skeleton)
            == (
                &other.name,
                other.nodes(),
                other.labels.list(),
                &other.skeleton,
            )
    }
}

impl Eq for Hypergraph {}

impl fmt::Display for Hypergraph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let edges: Vec<String> = self.edges().map(|edge| edge.to_string()).collect();
        f.write_str(&edges.join(" "))
    }
}

/// An edge of a [`Hypergraph`]. It prints as `Link(x,y)`.
#[derive(Clone, Copy, Debug)]
pub struct Hyperedge<'a> {
    graph: &'a Hypergraph,
    edge: &'a Edge,
}

impl<'a> Hyperedge<'a> {
    /// The edge's label.
    pub fn label(&self) -> &'a str {
        &self.graph.labels.list[self.edge.label as usize]
    }

    /// The positions in [`Hypergraph::nodes`] of the nodes that it is attached to.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<'a> {
        self.edge.nodes.iter().map(|&node| node as usize)
    }

    /// The names of the nodes that it is attached to.
    pub fn node_names(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let names = self.graph.nodes();
        self.nodes().map(move |node| names[node].as_str())
    }
}

impl fmt::Display for Hyperedge<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nodes: Vec<_> = self.node_names().map(spelled).collect();
        write!(f, "{}({})", spelled(self.label()), nodes.join(","))
    }
}
