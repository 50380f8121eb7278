//! The events and conditions of a merged process while it grows, and fusing those of a prefix.

use std::sync::{Arc, OnceLock};

use super::invariants::Invariants;
use crate::base::marking_trees::{EMPTY, MarkingTrees, Root};
use crate::base::{Meter, Stop, Table};
use crate::engines::unfold::prefix::Occurrences;
use crate::engines::unfold::rules::Rules;
use crate::engines::unfold::{ConditionId, EventId};
use crate::net::Net;

#[derive(Clone, Copy, Debug)]
struct Event {
    rule: u32,
    /// Where its preset, its context and then its postset begin in `Nodes::arcs`.
    arcs: usize,
    cutoff: bool,
}

/// In the prefix, a part of `event` that is no cut-off needs a condition from a part of `producer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::engines::unfold) struct Cause {
    pub(crate) event: EventId,
    /// The position among the event's needs.
    pub(crate) need: u32,
    pub(crate) producer: EventId,
}

/// A stop leaves them consistent.
#[derive(Clone, Debug)]
pub(in crate::engines::unfold) struct Nodes {
    pub(crate) original: Net,
    /// The original, after its read arcs were encoded.
    pub(crate) net: Net,
    pub(super) rules: Arc<Rules>,
    /// The place and the depth of each condition.
    conditions: Vec<[u32; 2]>,
    /// By place, its conditions in the order of their depths.
    tokens: Vec<Vec<ConditionId>>,
    events: Vec<Event>,
    arcs: Vec<ConditionId>,
    /// By event, its rule and the depths of its conditions.
    signatures: Table<u32>,
    invariants: OnceLock<Invariants>,
}

impl Nodes {
    /// The initial conditions.
    pub(crate) fn new(
        original: &Net,
        net: &Net,
        rules: &Arc<Rules>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut nodes = Self {
            original: original.clone(),
            net: net.clone(),
            rules: Arc::clone(rules),
            conditions: Vec::new(),
            tokens: meter.filled(net.place_count(), Vec::new())?,
            events: Vec::new(),
            arcs: Vec::new(),
            signatures: Table::default(),
            invariants: OnceLock::new(),
        };
        for &place in rules.outputs(rules.start()) {
            nodes.condition(place, 1, meter)?;
        }
        Ok(nodes)
    }

    pub(crate) fn invariants(&self, meter: &Meter) -> Result<&Invariants, Stop> {
        if let Some(known) = self.invariants.get() {
            return Ok(known);
        }
        let found = Invariants::of(&self.net, meter)?;
        Ok(self.invariants.get_or_init(|| found))
    }

    pub(crate) fn bytes(&self) -> usize {
        24 * self.tokens.len()
            + 16 * self.conditions.len()
            + 48 * self.events.len()
            + 8 * self.arcs.len()
    }

    pub(crate) fn events(&self) -> impl ExactSizeIterator<Item = EventId> + Clone + use<> {
        (0..self.events.len()).map(EventId::new)
    }

    /// The events that are not cut-offs.
    pub(crate) fn kept(&self) -> impl Iterator<Item = EventId> + Clone {
        self.events().filter(|&event| !self.is_cutoff(event))
    }

    pub(crate) fn condition_count(&self) -> usize {
        self.conditions.len()
    }

    pub(super) fn rule(&self, event: EventId) -> u32 {
        self.events[event.index()].rule
    }

    pub(crate) fn is_cutoff(&self, event: EventId) -> bool {
        self.events[event.index()].cutoff
    }

    /// The preset, then the context.
    pub(crate) fn needs(&self, event: EventId) -> &[ConditionId] {
        let event = self.events[event.index()];
        &self.arcs[event.arcs..][..self.rules.needs(event.rule).len()]
    }

    pub(crate) fn preset(&self, event: EventId) -> &[ConditionId] {
        &self.needs(event)[..self.rules.inputs(self.rule(event)).len()]
    }

    pub(crate) fn context(&self, event: EventId) -> &[ConditionId] {
        &self.needs(event)[self.preset(event).len()..]
    }

    pub(crate) fn postset(&self, event: EventId) -> &[ConditionId] {
        let Event { rule, arcs, .. } = self.events[event.index()];
        &self.arcs[arcs + self.rules.needs(rule).len()..][..self.rules.outputs(rule).len()]
    }

    pub(crate) fn place(&self, condition: ConditionId) -> u32 {
        self.conditions[condition.index()][0]
    }

    pub(crate) fn depth(&self, condition: ConditionId) -> u32 {
        self.conditions[condition.index()][1]
    }

    pub(crate) fn is_initial(&self, condition: ConditionId) -> bool {
        let [place, depth] = self.conditions[condition.index()];
        depth == 1 && self.net.initial_marking()[place as usize] > 0
    }

    /// The conditions of a place, in the order of their depths.
    pub(crate) fn tokens(&self, place: u32) -> &[ConditionId] {
        &self.tokens[place as usize]
    }

    /// The condition of the same place whose depth is one less.
    pub(crate) fn shallower(&self, of: ConditionId) -> Option<ConditionId> {
        let index = self.depth(of).checked_sub(2)?;
        Some(self.tokens(self.place(of))[index as usize])
    }

    /// The condition at a depth that is at most one more than the place's deepest.
    fn condition(&mut self, place: u32, depth: u32, meter: &Meter) -> Result<ConditionId, Stop> {
        let tokens = &mut self.tokens[place as usize];
        if tokens.len() < depth as usize {
            meter.reserve(&mut self.conditions, 1)?;
            meter.push(tokens, ConditionId::new(self.conditions.len()))?;
            self.conditions.push([place, depth]);
        }
        Ok(tokens[depth as usize - 1])
    }

    /// The event whose `signature` is its rule, and then the depths of its needs and its outputs.
    /// It stays a cut-off only while it is always added as one.
    pub(super) fn add(
        &mut self,
        signature: &[u32],
        cutoff: bool,
        meter: &Meter,
    ) -> Result<EventId, Stop> {
        meter.spend(signature.len())?;
        if let Some(known) = self.signatures.find(signature) {
            self.events[known as usize].cutoff &= cutoff;
            return Ok(EventId::new(known as usize));
        }
        let (rule, rules) = (signature[0], Arc::clone(&self.rules));
        let places = rules.needs(rule).iter().chain(rules.outputs(rule));
        let arcs = self.arcs.len();
        meter.reserve(&mut self.arcs, signature.len())?;
        for (&place, &depth) in places.zip(&signature[1..]) {
            let condition = self.condition(place, depth, meter)?;
            self.arcs.push(condition);
        }
        meter.reserve(&mut self.events, 1)?;
        let (event, _) = self.signatures.insert(signature, meter)?;
        self.events.push(Event { rule, arcs, cutoff });
        Ok(EventId::new(event as usize))
    }

    /// Adds the events of a prefix, and gives their causes in order.
    ///
    /// In a 1-safe net the conditions of one place among an event's causes lie on one path. So a
    /// depth is a count of those, and an event's counts are the largest of its causes' counts.
    pub(crate) fn fuse(&mut self, prefix: &Occurrences, meter: &Meter) -> Result<Vec<Cause>, Stop> {
        let (scratch, rules) = (meter.scoped(), Arc::clone(&self.rules));
        let mut trees = MarkingTrees::new(rules.place_count(), &scratch)?;
        let mut counts: Vec<Root> = scratch.filled(prefix.events.len(), EMPTY)?;
        let mut depths = scratch.filled(prefix.conditions.len(), 1)?;
        let (mut images, mut causes) = (Vec::new(), Table::default());
        let (mut roots, mut signature, mut changes) = (Vec::new(), Vec::new(), Vec::new());
        for (index, event) in prefix.events.iter().enumerate() {
            let needs = &prefix.needs[event.needs as usize..][..rules.needs(event.rule).len()];
            let producers = needs
                .iter()
                .map(|need| prefix.conditions[need.index()].producer);
            roots.clear();
            roots.extend(
                producers
                    .clone()
                    .filter_map(|producer| counts.get(producer as usize)),
            );
            let before = join_in_pairs(&mut trees, &mut roots, &scratch)?;
            signature.clear();
            signature.push(event.rule);
            signature.extend(needs.iter().map(|need| depths[need.index()]));
            changes.clear();
            for (output, &place) in (event.first_output as usize..).zip(rules.outputs(event.rule)) {
                let produced = trees.tokens(before, place as usize) + 1;
                changes.push((place as usize, produced));
                depths[output] = (self.net.initial_marking()[place as usize] + produced) as u32;
                signature.push(depths[output]);
            }
            let image = self.add(&signature, event.cutoff, meter)?;
            scratch.push(&mut images, image)?;
            if event.cutoff {
                continue;
            }
            counts[index] = trees.with(before, &changes, &scratch)?;
            for (need, producer) in (0..).zip(producers) {
                if let Some(&producer) = images.get(producer as usize) {
                    causes.insert(
                        &[Cause {
                            event: image,
                            need,
                            producer,
                        }],
                        &scratch,
                    )?;
                }
            }
        }
        scratch.expect(size_of_val(causes.items()))?;
        let mut causes = causes.items().to_vec();
        causes.sort_unstable();
        Ok(causes)
    }
}

/// Joining one after another would cost the square of a wide event's needs.
fn join_in_pairs(
    trees: &mut MarkingTrees,
    roots: &mut Vec<Root>,
    meter: &Meter,
) -> Result<Root, Stop> {
    while roots.len() > 1 {
        let half = roots.len().div_ceil(2);
        for pair in 0..half {
            let other = roots.get(2 * pair + 1).copied().unwrap_or(EMPTY);
            roots[pair] = trees.join([roots[2 * pair], other], meter)?;
        }
        roots.truncate(half);
    }
    Ok(roots.first().copied().unwrap_or(EMPTY))
}
