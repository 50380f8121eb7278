//! What a graph must contain for one step of a rule to complete a pattern.

use super::tagged::Tagged;
use crate::rewrite::Rule;
use crate::rewrite::skeleton::Skeleton;

/// One way in which a step makes some edges of a pattern.
pub(super) struct Overlap {
    /// The rule's left side, tagged from 0, and then the other edges of the pattern, tagged with
    /// their positions plus the size of that side.
    pub(super) before: Tagged,
    /// By edge of the pattern, the edge of the right side that it is.
    pub(super) made: Vec<Option<u32>>,
}

/// The choices for the first edges of the pattern.
#[derive(Clone)]
struct Partial {
    made: Vec<Option<u32>>,
    /// For the rule's nodes and then the pattern's, the first node that each is one with.
    leaders: Vec<u32>,
}

/// The overlaps of a rule and a pattern. Each step of work that gives none is a `None`.
pub(super) struct Overlaps<'a> {
    rule: &'a Rule,
    pattern: &'a Skeleton,
    open: Vec<Partial>,
}

impl<'a> Overlaps<'a> {
    pub(super) fn new(rule: &'a Rule, pattern: &'a Skeleton) -> Self {
        let nodes = rule.makes.node_count + pattern.node_count;
        let open = vec![Partial {
            made: Vec::new(),
            leaders: (0..nodes as u32).collect(),
        }];
        Self {
            rule,
            pattern,
            open,
        }
    }

    fn is_fresh(&self, node: u32) -> bool {
        (self.rule.needs.graph().node_count..self.rule.makes.node_count).contains(&(node as usize))
    }

    /// Takes the next edge of the pattern for the edge `made` of the right side, if it can be.
    fn identify(&self, partial: &Partial, made: u32) -> Option<Partial> {
        let own = &self.pattern.edges[partial.made.len()];
        let other = &self.rule.makes.edges[made as usize];
        if own.label != other.label || partial.made.contains(&Some(made)) {
            return None;
        }
        let mut next = partial.clone();
        for (&own, &other) in own.nodes.iter().zip(&other.nodes) {
            let own = next.leaders[self.rule.makes.node_count + own as usize];
            let other = next.leaders[other as usize];
            let (kept, gone) = (own.min(other), own.max(other));
            // A fresh node is no other node of the rule.
            if kept != gone && self.is_fresh(gone) {
                return None;
            }
            for leader in next.leaders.iter_mut().filter(|leader| **leader == gone) {
                *leader = kept;
            }
        }
        next.made.push(Some(made));
        Some(next)
    }

    fn finish(&self, Partial { made, leaders }: Partial) -> Option<Overlap> {
        made.iter().flatten().next()?;
        let left = &self.rule.needs.graph().edges;
        let mut edges: Vec<_> = left.iter().map(|edge| edge.mapped(&leaders)).collect();
        let mut tags: Vec<u32> = (0..left.len() as u32).collect();
        for position in (0..made.len()).filter(|&position| made[position].is_none()) {
            let edge = self.pattern.edges[position].mapped(&leaders[self.rule.makes.node_count..]);
            // No older edge is attached to a fresh node.
            if edge.nodes.iter().any(|&node| self.is_fresh(node)) {
                return None;
            }
            edges.push(edge);
            tags.push((left.len() + position) as u32);
        }
        let node_count = leaders.len();
        let before = Tagged::new(Skeleton { node_count, edges }, tags);
        Some(Overlap { before, made })
    }
}

impl Iterator for Overlaps<'_> {
    type Item = Option<Overlap>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut partial = self.open.pop()?;
        if partial.made.len() == self.pattern.edges.len() {
            return Some(self.finish(partial));
        }
        for made in 0..self.rule.makes.edges.len() as u32 {
            let identified = self.identify(&partial, made);
            self.open.extend(identified);
        }
        partial.made.push(None);
        self.open.push(partial);
        Some(None)
    }
}
