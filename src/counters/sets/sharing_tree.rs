//! Interval sharing trees: a layer for each variable, an interval on each edge, a region for each
//! path, and equal subtrees stored once. The intervals of a node differ but may overlap, and a
//! layer that would allow any value is skipped.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashSet, HashTable};

use super::{Allowance, SetSize, Sets};
use crate::Result;
use crate::base::Stop;
use crate::base::stack::try_deeper;
use crate::counters::region::gather;
use crate::counters::{Bound, Region, Rule, VariableId};

/// The cache of results starts over at this size.
const MAX_CACHED: usize = 1 << 21;
/// The layer of the two leaves, below all variables.
const BOTTOM: VariableId = VariableId::new(usize::MAX);
const NONE: SharingTree = SharingTree(0);
const ALL: SharingTree = SharingTree(1);

/// A set of [`SharingTrees`], which only the provider that made it can use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SharingTree(usize);

type Edge = (Bound, SharingTree);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operation {
    Union,
    Intersect,
    /// The paths of the left tree that the right one does not hold entirely.
    Uncovered,
    /// The left tree without the paths that its other paths hold.
    Reduce,
}

#[derive(Clone, Debug)]
struct Node {
    edges: Box<[Edge]>,
    paths: u64,
}

/// The provider that keeps sets as interval sharing trees. It frees nodes when the next run begins.
#[derive(Clone, Debug)]
pub struct SharingTrees {
    nodes: Vec<Node>,
    edge_count: usize,
    unique: HashTable<usize>,
    cache: HashMap<(Operation, SharingTree, SharingTree), SharingTree>,
}

impl Default for SharingTrees {
    fn default() -> Self {
        Self::new()
    }
}

fn hash(edges: &[Edge]) -> u64 {
    FixedState::default().hash_one(edges)
}

impl SharingTrees {
    /// A provider with no sets.
    pub fn new() -> Self {
        Self {
            nodes: [0, 1]
                .map(|paths| Node {
                    edges: Box::default(),
                    paths,
                })
                .into(),
            edge_count: 0,
            unique: HashTable::new(),
            cache: HashMap::new(),
        }
    }

    fn layer(&self, tree: SharingTree) -> VariableId {
        self.nodes[tree.0]
            .edges
            .first()
            .map_or(BOTTOM, |edge| edge.0.variable)
    }

    /// The edges of `tree` in a layer that is not below its own.
    fn edges(&self, tree: SharingTree, layer: VariableId) -> Vec<Edge> {
        if self.layer(tree) == layer {
            self.nodes[tree.0].edges.to_vec()
        } else {
            vec![(Bound::free(layer), tree)]
        }
    }

    /// The one node for `given` edges of one layer.
    fn node(&mut self, mut given: Vec<Edge>, allowance: &Allowance) -> Result<SharingTree> {
        allowance.spend(1 + given.len())?;
        given.retain(|edge| edge.1 != NONE && !edge.0.is_empty());
        given.sort_unstable();
        let mut edges = Vec::with_capacity(given.len());
        for same in given.chunk_by(|a, b| a.0 == b.0) {
            edges.push((same[0].0, self.unite(same.iter(), allowance)?));
        }
        match edges[..] {
            [] => return Ok(NONE),
            [(bound, child)] if bound.is_free() => return Ok(child),
            _ => {}
        }
        let (key, fresh) = (hash(&edges), self.nodes.len());
        if let Some(&known) = self
            .unique
            .find(key, |&at| self.nodes[at].edges[..] == edges)
        {
            return Ok(SharingTree(known));
        }
        let doubling = self.unique.len() == self.unique.capacity();
        allowance
            .fit(self.shared_bytes() + 2 * usize::from(doubling) * self.unique.allocation_size())?;
        self.nodes.try_reserve(1).map_err(|_| Stop::Memory)?;
        let rehash = |&at: &usize| hash(&self.nodes[at].edges);
        self.unique
            .try_reserve(1, rehash)
            .map_err(|_| Stop::Memory)?;
        let paths = edges.iter().fold(0_u64, |sum, edge| {
            sum.saturating_add(self.nodes[edge.1.0].paths)
        });
        self.edge_count += edges.len();
        self.nodes.push(Node {
            edges: edges.into(),
            paths,
        });
        self.unique
            .insert_unique(key, fresh, |&at| hash(&self.nodes[at].edges));
        Ok(SharingTree(fresh))
    }

    /// The union of the trees that `edges` lead to.
    fn unite<'e>(
        &mut self,
        mut edges: impl Iterator<Item = &'e Edge>,
        allowance: &Allowance,
    ) -> Result<SharingTree> {
        edges.try_fold(NONE, |all, edge| {
            self.apply(Operation::Union, all, edge.1, allowance)
        })
    }

    fn apply(
        &mut self,
        operation: Operation,
        left: SharingTree,
        right: SharingTree,
        allowance: &Allowance,
    ) -> Result<SharingTree> {
        use Operation::{Intersect, Reduce, Uncovered, Union};
        let (left, right) = match operation {
            Union | Intersect => (left.min(right), left.max(right)),
            Uncovered | Reduce => (left, right),
        };
        match (operation, left, right) {
            (Union, NONE, tree) | (Intersect, ALL, tree) | (Uncovered, tree, NONE) => {
                return Ok(tree);
            }
            (Union | Reduce, ALL, _) => return Ok(ALL),
            (_, NONE, _) | (Uncovered, _, ALL) => return Ok(NONE),
            _ if left == right => return Ok(if operation == Uncovered { NONE } else { left }),
            _ => {}
        }
        if let Some(&known) = self.cache.get(&(operation, left, right)) {
            return Ok(known);
        }
        let layer = self.layer(left).min(self.layer(right));
        let (own, other) = (self.edges(left, layer), self.edges(right, layer));
        let result = try_deeper(|| {
            let edges = match operation {
                Union => [own, other].concat(),
                Intersect => self.common_edges(&own, &other, allowance)?,
                Uncovered => self.uncovered_edges(&own, &other, allowance)?,
                Reduce => self.reduced_edges(&own, allowance)?,
            };
            self.node(edges, allowance)
        })?;
        let doubled = || allowance.fit(self.shared_bytes() + 2 * self.cache.allocation_size());
        let is_full = self.cache.len() == self.cache.capacity() && doubled().is_err();
        if is_full || self.cache.len() == MAX_CACHED || self.cache.try_reserve(1).is_err() {
            self.cache.clear();
        }
        self.cache.insert((operation, left, right), result);
        Ok(result)
    }

    fn common_edges(
        &mut self,
        own: &[Edge],
        other: &[Edge],
        allowance: &Allowance,
    ) -> Result<Vec<Edge>> {
        let mut edges = Vec::new();
        for (bound, child) in own {
            allowance.spend(other.len())?;
            for (with, second) in other.iter().filter(|edge| !bound.meet(&edge.0).is_empty()) {
                edges.push((
                    bound.meet(with),
                    self.apply(Operation::Intersect, *child, *second, allowance)?,
                ));
            }
        }
        Ok(edges)
    }

    fn uncovered_edges(
        &mut self,
        own: &[Edge],
        other: &[Edge],
        allowance: &Allowance,
    ) -> Result<Vec<Edge>> {
        let mut edges = Vec::new();
        for &(bound, child) in own {
            // Going up through the interval, the cover shrinks only just after another one ends.
            let after_ends = other.iter().filter_map(|edge| edge.0.high.checked_add(1));
            for value in after_ends
                .chain([bound.low])
                .filter(|&value| bound.allows(value))
            {
                allowance.spend(other.len())?;
                let cover =
                    self.unite(other.iter().filter(|edge| edge.0.allows(value)), allowance)?;
                edges.push((
                    bound,
                    self.apply(Operation::Uncovered, child, cover, allowance)?,
                ));
            }
        }
        Ok(edges)
    }

    fn reduced_edges(&mut self, own: &[Edge], allowance: &Allowance) -> Result<Vec<Edge>> {
        let reduce = |&(bound, child): &Edge| {
            allowance.spend(own.len())?;
            let wider = own
                .iter()
                .filter(|edge| edge.0 != bound && edge.0.includes(&bound));
            let cover = self.unite(wider, allowance)?;
            let rest = self.apply(Operation::Uncovered, child, cover, allowance)?;
            Ok((bound, self.apply(Operation::Reduce, rest, NONE, allowance)?))
        };
        own.iter().map(reduce).collect()
    }

    /// The paths of `tree` by their interval in `layer`, each group without that layer.
    fn split(
        &mut self,
        tree: SharingTree,
        layer: VariableId,
        known: &mut HashMap<SharingTree, Rc<[Edge]>>,
        allowance: &Allowance,
    ) -> Result<Rc<[Edge]>> {
        if self.layer(tree) >= layer {
            return Ok(self.edges(tree, layer).into());
        }
        if let Some(groups) = known.get(&tree) {
            return Ok(Rc::clone(groups));
        }
        let mut groups: BTreeMap<Bound, Vec<Edge>> = BTreeMap::new();
        for (bound, child) in self.nodes[tree.0].edges.clone() {
            for &(interval, rest) in
                try_deeper(|| self.split(child, layer, known, allowance))?.iter()
            {
                groups.entry(interval).or_default().push((bound, rest));
            }
        }
        let groups = groups
            .into_iter()
            .map(|(interval, edges)| Ok((interval, self.node(edges, allowance)?)));
        let groups: Rc<[Edge]> = groups.collect::<Result<_>>()?;
        known.insert(tree, Rc::clone(&groups));
        Ok(groups)
    }
}

impl Sets for SharingTrees {
    type Set = SharingTree;

    fn name(&self) -> &str {
        "tree"
    }

    fn unit(&self) -> &str {
        "nodes"
    }

    fn begin(&mut self, _variables: usize) -> Result<()> {
        *self = Self::new();
        Ok(())
    }

    fn represent(&mut self, regions: &[Region], allowance: &Allowance) -> Result<SharingTree> {
        regions.iter().try_fold(NONE, |all, region| {
            let mut bounds = region.bounds().iter().rev();
            let path = bounds.try_fold(ALL, |below, &bound| {
                self.node(vec![(bound, below)], allowance)
            })?;
            self.apply(Operation::Union, all, path, allowance)
        })
    }

    fn union(
        &mut self,
        left: SharingTree,
        right: &SharingTree,
        allowance: &Allowance,
    ) -> Result<SharingTree> {
        self.apply(Operation::Union, left, *right, allowance)
    }

    fn intersect(
        &mut self,
        left: &SharingTree,
        right: &SharingTree,
        allowance: &Allowance,
    ) -> Result<SharingTree> {
        self.apply(Operation::Intersect, *left, *right, allowance)
    }

    fn difference(
        &mut self,
        left: &SharingTree,
        right: &SharingTree,
        allowance: &Allowance,
    ) -> Result<SharingTree> {
        let rest = self.apply(Operation::Uncovered, *left, *right, allowance)?;
        self.apply(Operation::Reduce, rest, NONE, allowance)
    }

    fn is_empty(&mut self, set: &SharingTree, _: &Allowance) -> Result<bool> {
        Ok(*set == NONE)
    }

    /// Takes the layers that the rule writes out of the tree, and puts their predecessors back in.
    fn pre(
        &mut self,
        rule: &Rule,
        set: &SharingTree,
        allowance: &Allowance,
    ) -> Result<SharingTree> {
        let mut groups = vec![(Region::new(), *set)];
        for update in rule.updates() {
            let mut known = HashMap::new();
            for (written, tree) in std::mem::take(&mut groups) {
                let parts = self.split(tree, update.variable, &mut known, allowance)?;
                groups.extend(
                    parts
                        .iter()
                        .map(|&(bound, rest)| (written.clone().with(bound), rest)),
                );
                allowance.fit(self.shared_bytes() + groups.len() * 2 * written.bytes())?;
            }
        }
        groups.into_iter().try_fold(NONE, |all, (written, rest)| {
            let sources = self.represent(&rule.predecessors(&written, allowance)?, allowance)?;
            let before = self.apply(Operation::Intersect, sources, rest, allowance)?;
            self.apply(Operation::Union, all, before, allowance)
        })
    }

    fn regions(
        &mut self,
        set: &SharingTree,
        limit: usize,
        allowance: &Allowance,
    ) -> Result<Vec<Region>> {
        let (mut regions, mut path) = (Vec::new(), Vec::new());
        let mut open = vec![(0, (Bound::free(BOTTOM), *set))];
        while let Some((depth, (bound, tree))) = open.pop().filter(|_| regions.len() < limit) {
            path.truncate(depth);
            path.push(bound);
            if tree == ALL {
                gather(
                    &mut regions,
                    path.iter().copied().collect(),
                    &allowance.meter,
                )?;
            }
            open.extend(
                self.nodes[tree.0]
                    .edges
                    .iter()
                    .rev()
                    .map(|&edge| (depth + 1, edge)),
            );
        }
        Ok(regions)
    }

    fn size(&mut self, set: &SharingTree) -> SetSize {
        let (mut seen, mut open) = (HashSet::<_>::from([NONE, ALL]), vec![*set]);
        while let Some(tree) = open.pop() {
            if seen.insert(tree) {
                open.extend(self.nodes[tree.0].edges.iter().map(|edge| edge.1));
            }
        }
        SetSize::new(self.nodes[set.0].paths, seen.len() as u64 - 2, 0)
    }

    fn shared_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>()
            + self.edge_count * size_of::<Edge>()
            + self.unique.allocation_size()
            + self.cache.allocation_size()
    }
}
