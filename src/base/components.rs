//! Tarjan's search for strongly connected components, in any graph whose nodes are numbered.

use super::{Meter, Stop};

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
struct Visit<Successors> {
    /// Its position on the stack of open nodes.
    position: u32,
    /// The lowest such position that it is known to reach.
    low: u32,
    untried: Successors,
}

impl Partition {
    /// `successors` is called once for each node, and gives the nodes that its edges lead to.
    pub(crate) fn new<Successors: Iterator<Item = u32>>(
        nodes: usize,
        mut successors: impl FnMut(u32) -> Successors,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut found = Self {
            numbers: meter.filled(nodes, UNSEEN)?,
            members: Vec::new(),
            starts: vec![0],
        };
        meter.reserve(&mut found.members, nodes)?;
        let (mut open, mut path) = (Vec::new(), Vec::new());
        for root in 0..nodes {
            if found.numbers[root] == UNSEEN {
                found.search(root as u32, &mut successors, &mut open, &mut path, meter)?;
            }
        }
        meter.free(open);
        meter.free(path);
        for number in &mut found.numbers {
            *number = nodes as u32 - 1 - *number;
        }
        Ok(found)
    }

    /// The nodes of each component, in the order of the components' numbers.
    pub(crate) fn components(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        let members = |ends: &[u32]| &self.members[ends[0] as usize..ends[1] as usize];
        self.starts.windows(2).map(members)
    }

    /// With Pearce's single number for a node: its position while it is open, and then its
    /// component counted down from the top, which is past every position.
    fn search<Successors: Iterator<Item = u32>>(
        &mut self,
        root: u32,
        mut successors: impl FnMut(u32) -> Successors,
        open: &mut Vec<u32>,
        path: &mut Vec<Visit<Successors>>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let mut unseen = Some(root);
        loop {
            if let Some(node) = unseen.take() {
                let position = open.len() as u32;
                self.numbers[node as usize] = position;
                let untried = successors(node);
                meter.spend(1 + untried.size_hint().1.unwrap_or(0))?;
                meter.push(open, node)?;
                let visit = Visit {
                    position,
                    low: position,
                    untried,
                };
                meter.push(path, visit)?;
            }
            let Some(visit) = path.last_mut() else { break };
            for next in &mut visit.untried {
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
        Ok(())
    }
}
