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
    /// Replaces `words` by the number of nodes, and the label, arity and nodes of each edge.
    pub(super) fn write_words(&self, words: &mut Vec<u32>) {
        words.clear();
        words.push(self.node_count as u32);
        for edge in &self.edges {
            words.extend([edge.label, edge.nodes.len() as u32]);
            words.extend_from_slice(&edge.nodes);
        }
    }

    pub(super) fn from_words(words: &[u32]) -> Self {
        let (mut rest, mut edges) = (&words[1..], Vec::new());
        while let &[label, arity, ref tail @ ..] = rest {
            let nodes = Few::from_slice(&tail[..arity as usize]);
            rest = &tail[nodes.len()..];
            edges.push(Edge { label, nodes });
        }
        Self {
            node_count: words[0] as usize,
            edges,
        }
    }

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
