//! The backward search: a growing set of regions that are claimed unreachable.
//!
//! A region is *expanded* once each of its predecessors is excluded by an inequality or included in
//! another region, which then supports it. When all that the targets rest on is expanded, the
//! regions are a proof. A region that turns out to hold a reachable state is withdrawn, and those
//! that it supported are refuted in turn or expanded again. That makes it safe to guess: a new
//! region may be widened as far as the known reachable states allow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::searches::Knowledge;
use crate::Result;
use crate::counters::index::RegionIndex;
use crate::counters::{Bound, Region, Rule};
use crate::net::OMEGA;

/// How a search ends.
pub(super) enum Finding {
    Closed(Vec<Region>),
    /// A state of the forward search lies in the target at this position.
    Reached {
        state: usize,
        target: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Open,
    Expanded,
    /// Excluded by an inequality, or included in its one support.
    Redundant,
    Withdrawn,
}

struct Node {
    region: Region,
    status: Status,
    supports: Vec<usize>,
    /// The nodes that this one supports or once did, each with the rule that leads into it.
    supported: Vec<(usize, Option<usize>)>,
    /// The number of forward states that are known to lie outside the region.
    checked: usize,
}

pub(super) struct Proof {
    widens: bool,
    /// The targets come first, and are not in the index.
    nodes: Vec<Node>,
    targets: usize,
    index: RegionIndex,
    /// Open nodes, the widest first.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    work: usize,
    /// The work after which a pass over all nodes is affordable again.
    next_survey: usize,
    /// The number of inequalities that the last such pass knew.
    inequalities: usize,
}

impl Proof {
    pub(super) fn new(targets: &[Region], widens: bool) -> Self {
        Self {
            widens,
            nodes: targets
                .iter()
                .map(|target| Node::new(target.clone(), 0))
                .collect(),
            targets: targets.len(),
            index: RegionIndex::default(),
            queue: BinaryHeap::new(),
            work: 0,
            next_survey: 0,
            inequalities: 0,
        }
    }

    /// Searches for about `steps` steps.
    pub(super) fn advance(
        &mut self,
        known: &mut Knowledge,
        steps: usize,
    ) -> Result<Option<Finding>> {
        let end = self.work + steps;
        while self.work < end {
            let start = self.work;
            let finding = if self.queue.is_empty() || self.work >= self.next_survey {
                self.survey(known)
            } else {
                self.expand_next(known)
            }?;
            if finding.is_some() {
                return Ok(finding);
            }
            known.meter.spend(self.work - start)?;
        }
        Ok(None)
    }

    /// Queues just the open nodes that the targets rest on, and tests those against what is new.
    fn survey(&mut self, known: &mut Knowledge) -> Result<Option<Finding>> {
        let start = self.work;
        let mut is_needed = vec![false; self.nodes.len()];
        let mut needed: Vec<usize> = (0..self.targets).collect();
        let learnt = std::mem::replace(&mut self.inequalities, known.invariants.known.len())
            < self.inequalities;
        self.queue.clear();
        self.work += 1 + self.nodes.len() / 64;
        for next in 0.. {
            let Some(&id) = needed.get(next) else { break };
            if let Some(finding) = self.recheck(id, known)? {
                return Ok(Some(finding));
            }
            let node = &mut self.nodes[id];
            if learnt
                && node.status != Status::Withdrawn
                && known.invariants.excludes(&node.region, &mut self.work)
            {
                node.status = Status::Redundant;
                node.supports.clear();
            }
            let node = &self.nodes[id];
            known.meter.spend(1 + node.supports.len())?;
            self.work += node.supports.len() / 4;
            match node.status {
                Status::Open => self.enqueue(id),
                Status::Withdrawn => {}
                _ => needed.extend(
                    node.supports
                        .iter()
                        .filter(|&&support| !std::mem::replace(&mut is_needed[support], true)),
                ),
            }
        }
        self.next_survey = self.work + 4 * (self.work - start);
        Ok(self.queue.is_empty().then(|| {
            let nodes = needed[self.targets..].iter().map(|&id| &self.nodes[id]);
            let expanded = nodes.filter(|node| node.status == Status::Expanded);
            Finding::Closed(expanded.map(|node| node.region.clone()).collect())
        }))
    }

    /// Refutes the node if a state that was found since the last look lies in it.
    fn recheck(&mut self, id: usize, known: &mut Knowledge) -> Result<Option<Finding>> {
        let (node, states) = (&mut self.nodes[id], &known.forward.states);
        let from = std::mem::replace(&mut node.checked, states.len());
        match (from < states.len()).then(|| states.find(node.region.bounds(), from, &mut self.work))
        {
            Some(Some(state)) => self.refute(id, state, known),
            _ => Ok(None),
        }
    }

    fn expand_next(&mut self, known: &mut Knowledge) -> Result<Option<Finding>> {
        self.work += 1;
        let Some(Reverse((_, id))) = self.queue.pop() else {
            return Ok(None);
        };
        let finding = self.recheck(id, known)?;
        if finding.is_some() || self.nodes[id].status != Status::Open {
            return Ok(finding);
        }
        self.nodes[id].supports.clear();
        self.nodes[id].status = Status::Redundant;
        let region = self.nodes[id].region.clone();
        let reached = if id < self.targets {
            self.support(id, None, region, known)?
        } else if known.invariants.excludes(&region, &mut self.work) {
            None
        } else if let Some(wider) = self.index.including(&region, Some(id), &mut self.work) {
            self.link(id, None, wider, known)?;
            None
        } else {
            self.nodes[id].status = Status::Expanded;
            self.support_predecessors(id, &region, known)?
        };
        reached.map_or(Ok(None), |state| self.refute(id, state, known))
    }

    /// Supports every predecessor of the node, or else gives a reachable state in it.
    fn support_predecessors(
        &mut self,
        id: usize,
        region: &Region,
        known: &mut Knowledge,
    ) -> Result<Option<usize>> {
        let machine = Arc::clone(&known.forward.machine);
        let mut entering = Vec::new();
        for bound in region.bounds() {
            for &(rule, update) in &known.writers[bound.variable.index()] {
                if Rule::can_enter(&machine.rules[rule].updates[update], bound) {
                    entering.push(rule);
                }
            }
        }
        entering.sort_unstable();
        entering.dedup();
        let mut predecessors = Vec::new();
        for rule in entering {
            machine.rules[rule].pre(region, &mut predecessors, &known.meter)?;
            self.work += 2;
            for before in predecessors.drain(..) {
                let start = self.work;
                self.work += 2 + before.bounds().len() / 2;
                if let Some(state) = self.support(id, Some(rule), before, known)? {
                    let unexplained =
                        || crate::Error::internal("a predecessor does not lead into its region");
                    return known
                        .forward
                        .step_into(state, rule, region)?
                        .map(Some)
                        .ok_or_else(unexplained);
                }
                known.meter.spend(self.work - start)?;
            }
        }
        Ok(None)
    }

    /// Sees to it that `region` is claimed unreachable, or else gives a reachable state in it.
    fn support(
        &mut self,
        id: usize,
        rule: Option<usize>,
        region: Region,
        known: &mut Knowledge,
    ) -> Result<Option<usize>> {
        if known.invariants.excludes(&region, &mut self.work) {
            return Ok(None);
        }
        if let Some(wider) = self.index.including(&region, None, &mut self.work) {
            return self.link(id, rule, wider, known).map(|()| None);
        }
        let reached = known.forward.state_in(&region, &mut self.work)?;
        if reached.is_some() || known.refute_linearly(&region, &mut self.work)? {
            return Ok(reached);
        }
        let region = if self.widens {
            self.widen(region, known)?
        } else {
            region
        };
        let fresh = self.nodes.len();
        self.work += 8 + region.bounds().len();
        known.meter.count("regions", fresh as u64)?;
        known
            .meter
            .charge(region.bytes() + region.bounds().len() * RegionIndex::NODE_BYTES)?;
        self.index.reserve(&region)?;
        self.index.set(&region, Some(fresh));
        known.meter.push(
            &mut self.nodes,
            Node::new(region, known.forward.states.len()),
        )?;
        self.enqueue(fresh);
        self.link(id, rule, fresh, known).map(|()| None)
    }

    /// A region around `region` that is as wide as it can be without a known reachable state.
    fn widen(&mut self, mut region: Region, known: &Knowledge) -> Result<Region> {
        let mut relax = |region: &mut Region, wider: Bound| {
            let (old, start) = (region.bound(wider.variable), self.work);
            region.replace(wider);
            let holds = !known.forward.meets(region, &mut self.work);
            if !holds {
                region.replace(old);
            }
            known.meter.spend(self.work - start).map(|()| holds)
        };
        for bound in region.bounds().to_vec().iter().rev() {
            if !relax(&mut region, Bound::free(bound.variable))?
                && bound.low > 0
                && bound.high != OMEGA
            {
                relax(
                    &mut region,
                    Bound {
                        high: OMEGA,
                        ..*bound
                    },
                )?;
            }
        }
        for mut bound in region.bounds().to_vec() {
            let mut least = u64::from(bound.high == OMEGA);
            while least < bound.low {
                let low = least.midpoint(bound.low - 1);
                if relax(&mut region, Bound { low, ..bound })? {
                    bound.low = low;
                } else {
                    least = low + 1;
                }
            }
        }
        Ok(region)
    }

    /// Withdraws a node in which `state` lies, and whatever that state goes on to refute.
    fn refute(
        &mut self,
        id: usize,
        state: usize,
        known: &mut Knowledge,
    ) -> Result<Option<Finding>> {
        let mut refuted = vec![(id, state)];
        while let Some((id, state)) = refuted.pop() {
            if id < self.targets {
                return Ok(Some(Finding::Reached { state, target: id }));
            }
            if std::mem::replace(&mut self.nodes[id].status, Status::Withdrawn) == Status::Withdrawn
            {
                continue;
            }
            self.index.set(&self.nodes[id].region, None);
            for (other, rule) in std::mem::take(&mut self.nodes[id].supported) {
                self.work += 4;
                known.meter.spend(4)?;
                let node = &mut self.nodes[other];
                if node.status == Status::Withdrawn {
                    continue;
                }
                let inside = match rule {
                    Some(rule) => known.forward.step_into(state, rule, &node.region)?,
                    None => Some(state).filter(|&state| {
                        super::states::lies_in(
                            known.forward.states.get(state),
                            node.region.bounds(),
                        )
                    }),
                };
                if let Some(next) = inside {
                    refuted.push((other, next));
                } else if node.status != Status::Open && node.supports.contains(&id) {
                    node.status = Status::Open;
                    self.enqueue(other);
                }
            }
        }
        Ok(None)
    }

    fn link(
        &mut self,
        id: usize,
        rule: Option<usize>,
        support: usize,
        known: &Knowledge,
    ) -> Result<()> {
        if support != id && self.nodes[id].supports.last() != Some(&support) {
            known.meter.push(&mut self.nodes[id].supports, support)?;
            known
                .meter
                .push(&mut self.nodes[support].supported, (id, rule))?;
        }
        Ok(())
    }

    fn enqueue(&mut self, id: usize) {
        let bounds = self.nodes[id].region.bounds().iter();
        let size = bounds.fold(0_u64, |size, bound| size.saturating_add(bound.low.max(1)));
        self.queue.push(Reverse((size, id)));
    }
}

impl Node {
    fn new(region: Region, checked: usize) -> Self {
        Self {
            region,
            status: Status::Open,
            supports: Vec::new(),
            supported: Vec::new(),
            checked,
        }
    }
}
