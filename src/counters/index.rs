//! Finding a stored region that includes a given one.

use super::{Bound, Region};
use crate::base::Stop;

#[derive(Clone, Debug, Default)]
struct Node {
    /// Sorted by bound.
    children: Vec<(Bound, usize)>,
    value: Option<usize>,
}

/// A trie of regions, each with a value.
#[derive(Clone, Debug)]
pub(super) struct RegionIndex {
    nodes: Vec<Node>,
}

impl Default for RegionIndex {
    fn default() -> Self {
        Self {
            nodes: vec![Node::default()],
        }
    }
}

impl RegionIndex {
    /// What a node takes, with the edge that leads to it.
    pub(super) const NODE_BYTES: usize = size_of::<Node>() + 2 * size_of::<(Bound, usize)>();

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Makes room for `region`, so that storing it cannot end the process.
    pub(super) fn reserve(&mut self, region: &Region) -> Result<(), Stop> {
        self.nodes
            .try_reserve(region.bounds().len())
            .map_err(|_| Stop::Memory)
    }

    /// Stores `value` under `region`. `None` removes what is there.
    pub(super) fn set(&mut self, region: &Region, value: Option<usize>) {
        let mut node = 0;
        for bound in region.bounds() {
            let fresh = self.nodes.len();
            let children = &mut self.nodes[node].children;
            node = match children.binary_search_by_key(bound, |child| child.0) {
                Ok(at) => children[at].1,
                Err(at) => {
                    children.insert(at, (*bound, fresh));
                    self.nodes.push(Node::default());
                    fresh
                }
            };
        }
        self.nodes[node].value = value;
    }

    /// The value, other than `except`, of a region that includes `region`. Adds its steps to `work`.
    pub(super) fn including(
        &self,
        region: &Region,
        except: Option<usize>,
        work: &mut usize,
    ) -> Option<usize> {
        let bounds = region.bounds();
        let mut open: smallvec::SmallVec<[(usize, usize); 32]> = smallvec::smallvec![(0, 0)];
        while let Some((node, from)) = open.pop() {
            *work += 1;
            let node = &self.nodes[node];
            if node.value.is_some() && node.value != except {
                return node.value;
            }
            let mut children = &node.children[..];
            for (at, bound) in bounds.iter().enumerate().skip(from) {
                children = &children
                    [children.partition_point(|child| child.0.variable < bound.variable)..];
                if children.is_empty() {
                    break;
                }
                let candidates = children.iter().take_while(|child| {
                    child.0.variable == bound.variable && child.0.low <= bound.low
                });
                open.extend(
                    candidates
                        .filter(|child| child.0.high >= bound.high)
                        .map(|child| (child.1, at + 1)),
                );
            }
        }
        None
    }
}
