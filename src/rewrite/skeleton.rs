//! Hypergraphs by numbers alone: the form that rules, Petri graphs and searches share.

use smallvec::SmallVec;

/// A short list of nodes, edges or places.
pub(super) type Few = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edge {
    pub(super) label: u32,
    pub(super) nodes: Few,
}

impl Edge {
    /// The edge with each node replaced by its entry in `images`.
    pub(super) fn mapped(&self, images: &[u32]) -> Self {
        Self {
            label: self.label,
            nodes: self
                .nodes
                .iter()
                .map(|&node| images[node as usize])
                .collect(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Skeleton {
    pub(super) node_count: usize,
    pub(super) edges: Vec<Edge>,
}

impl Skeleton {
    /// The first node that no edge is attached to.
    pub(super) fn isolated_node(&self) -> Option<usize> {
        let mut attached = vec![false; self.node_count];
        for &node in self.edges.iter().flat_map(|edge| &edge.nodes) {
            attached[node as usize] = true;
        }
        attached.iter().position(|attached| !attached)
    }

    /// Extends the `images` of a rule's left nodes by fresh nodes, to all the nodes of its `right`.
    pub(super) fn add_fresh_nodes(&mut self, images: &[u32], right: &Self) -> Vec<u32> {
        let first = self.node_count;
        self.node_count += right.node_count - images.len();
        let fresh = (first..self.node_count).map(|node| node as u32);
        images.iter().copied().chain(fresh).collect()
    }
}
