//! Tarjan's search for strongly connected components, in any graph whose nodes are numbered.

use crate::base::{Meter, Stop};

const UNSEEN: u32 = u32::MAX;

/// The components, numbered from 0 so that no edge leads to a higher number.
pub(crate) struct Partition {
    /// By node, its component.
    pub(crate) numbers: Vec<u32>,
    /// The nodes by component, and where each component begins among them and the last ends.
    pub(crate) members: Vec<u32>,
    pub(crate) starts: Vec<u32>,
}

/// A node on the path of the depth-first search.
struct Visit {
    node: u32,
    /// Its position on the stack of open nodes.
    position: u32,
    /// The lowest such position that it is known to reach.
    low: u32,
    edges_done: u32,
}

impl Partition {
    /// `edges` gives the edges that leave a node, and `target` the node that one leads to.
    pub(crate) fn new<'a, Edge: 'a>(
        nodes: usize,
        edges: impl Fn(u32) -> &'a [Edge],
        target: impl Fn(&Edge) -> u32,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut found = Self {
            numbers: meter.filled(nodes, UNSEEN)?,
            members: Vec::new(),
            starts: vec![0],
        };
        meter.reserve(&mut found.members, nodes)?;
        for root in 0..nodes {
            if found.numbers[root] == UNSEEN {
                found.search(root as u32, &edges, &target, meter)?;
            }
        }
        for number in &mut found.numbers {
            *number = nodes as u32 - 1 - *number;
        }
        Ok(found)
    }

    /// With Pearce's single number for a node: its position while it is open, and then its
    /// component counted down from the top, which is past every position.
    fn search<'a, Edge: 'a>(
        &mut self,
        root: u32,
        edges: impl Fn(u32) -> &'a [Edge],
        target: impl Fn(&Edge) -> u32,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let (mut open, mut path) = (Vec::new(), Vec::<Visit>::new());
        let mut unseen = Some(root);
        loop {
            if let Some(node) = unseen.take() {
                let position = open.len() as u32;
                self.numbers[node as usize] = position;
                meter.spend(1 + edges(node).len())?;
                meter.push(&mut open, node)?;
                meter.push(
                    &mut path,
                    Visit {
                        node,
                        position,
                        low: position,
                        edges_done: 0,
                    },
                )?;
            }
            let Some(visit) = path.last_mut() else { break };
            for next in edges(visit.node)[visit.edges_done as usize..]
                .iter()
                .map(&target)
            {
                visit.edges_done += 1;
                let number = self.numbers[next as usize];
                if number == UNSEEN {
                    unseen = Some(next);
                    break;
                }
                visit.low = visit.low.min(number);
            }
            let Some(done) = path.pop_if(|_| unseen.is_none()) else {
                continue;
            };
            if done.low == done.position {
                let number = (self.numbers.len() - self.starts.len()) as u32;
                for node in open.drain(done.position as usize..) {
                    self.numbers[node as usize] = number;
                    self.members.push(node);
                }
                meter.push(&mut self.starts, self.members.len() as u32)?;
            } else if let Some(parent) = path.last_mut() {
                parent.low = parent.low.min(done.low);
            }
        }
        meter.free(open);
        meter.free(path);
        Ok(())
    }
}
