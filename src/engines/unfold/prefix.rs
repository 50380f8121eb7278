//! The events, conditions and histories of a prefix, as callers see them.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::merged::Nodes;
use super::process::Process;
use super::rules::Rules;
use super::{MergedProcess, Solver};
use crate::base::id::define_id;
use crate::base::{Budget, Meter, Stop};
use crate::net::{Lists, Net};
use crate::{PlaceId, Result, TransitionId};

define_id! {
    /// An occurrence of a transition. Its causes have smaller ids.
    EventId
}

define_id! {
    /// An occurrence of a token.
    ConditionId
}

define_id! {
    /// An event with one set of events that can be all that has to fire before it.
    HistoryId
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub(super) rule: u32,
    /// Where its preset and then its context begin in `Occurrences::needs`.
    pub(super) needs: u32,
    pub(super) first_output: u32,
    pub(super) cutoff: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Condition {
    pub(super) place: u32,
    /// `u32::MAX` for an initial condition.
    pub(super) producer: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct History {
    pub(super) event: u32,
    /// Where the histories that it joins end in `Occurrences::links`.
    pub(super) links_end: u32,
    pub(super) cutoff: bool,
}

#[derive(Debug, Default)]
pub(super) struct Occurrences {
    pub(super) events: Vec<Event>,
    pub(super) conditions: Vec<Condition>,
    pub(super) histories: Vec<History>,
    pub(super) needs: Vec<ConditionId>,
    pub(super) links: Vec<u32>,
}

impl Occurrences {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.events[..])
            + size_of_val(&self.conditions[..])
            + size_of_val(&self.histories[..])
            + size_of_val(&self.needs[..])
            + size_of_val(&self.links[..])
    }
}

#[derive(Debug)]
struct Shared {
    original: Net,
    net: Net,
    rules: Arc<Rules>,
    occurrences: Occurrences,
    stop: Option<Stop>,
    consumers: OnceLock<Lists<EventId>>,
    readers: OnceLock<Lists<EventId>>,
    histories: OnceLock<Lists<HistoryId>>,
}

/// A finite part of a net's unfolding: an acyclic net of events and conditions. Clones are cheap.
///
/// If it is complete, every reachable marking is reached by some of its events that are not
/// cut-offs, and every transition that is enabled there has an event.
///
/// Methods panic on an id that the prefix does not have, as indexing a slice does.
#[derive(Clone, Debug)]
#[must_use]
pub struct Prefix(Arc<Shared>);

impl Prefix {
    pub(super) fn new(
        original: Net,
        net: Net,
        rules: Arc<Rules>,
        occurrences: Occurrences,
        stop: Option<Stop>,
    ) -> Self {
        Self(Arc::new(Shared {
            original,
            net,
            rules,
            occurrences,
            stop,
            consumers: OnceLock::new(),
            readers: OnceLock::new(),
            histories: OnceLock::new(),
        }))
    }

    /// The net that was unfolded, after its read arcs were encoded. Its ids are the original's.
    pub fn net(&self) -> &Net {
        &self.0.net
    }

    /// The net as the caller gave it, of which properties speak.
    pub(super) fn original(&self) -> &Net {
        &self.0.original
    }

    /// Why the prefix is not complete, or `None` if it is.
    pub fn stop(&self) -> Option<Stop> {
        self.0.stop
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.occurrences.bytes()
    }

    /// All events, cut-offs included, in an order in which causes come first.
    pub fn events(&self) -> impl ExactSizeIterator<Item = EventId> + Clone + use<> {
        (0..self.0.occurrences.events.len()).map(EventId::new)
    }

    /// All conditions. The initial ones come first.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = ConditionId> + Clone + use<> {
        (0..self.0.occurrences.conditions.len()).map(ConditionId::new)
    }

    /// All histories of all events.
    pub fn histories(&self) -> impl ExactSizeIterator<Item = HistoryId> + Clone + use<> {
        (0..self.0.occurrences.histories.len()).map(HistoryId::new)
    }

    /// The number of histories that are cut-offs.
    pub fn cutoff_count(&self) -> usize {
        self.0
            .occurrences
            .histories
            .iter()
            .filter(|history| history.cutoff)
            .count()
    }

    fn event(&self, event: EventId) -> &Event {
        &self.0.occurrences.events[event.index()]
    }

    /// The transition of which the event is an occurrence.
    pub fn transition(&self, event: EventId) -> TransitionId {
        TransitionId::new(self.event(event).rule as usize)
    }

    /// The preset, then the context.
    pub(super) fn needs(&self, event: EventId) -> &[ConditionId] {
        let event = self.event(event);
        &self.0.occurrences.needs[event.needs as usize..][..self.0.rules.needs(event.rule).len()]
    }

    /// The conditions that the event consumes.
    pub fn preset(&self, event: EventId) -> &[ConditionId] {
        &self.needs(event)[..self.0.rules.inputs(self.event(event).rule).len()]
    }

    /// The conditions that the event reads.
    pub fn context(&self, event: EventId) -> &[ConditionId] {
        &self.needs(event)[self.preset(event).len()..]
    }

    /// The conditions that the event produces.
    pub fn postset(
        &self,
        event: EventId,
    ) -> impl ExactSizeIterator<Item = ConditionId> + Clone + use<> {
        let event = self.event(event);
        let first = event.first_output as usize;
        (first..first + self.0.rules.outputs(event.rule).len()).map(ConditionId::new)
    }

    /// Whether all of the event's histories are cut-offs, so that nothing follows it.
    pub fn is_cutoff(&self, event: EventId) -> bool {
        self.event(event).cutoff
    }

    /// The event's histories. They differ in which readers fired before a consumer.
    pub fn histories_of(&self, event: EventId) -> &[HistoryId] {
        let group = || {
            let keyed = self
                .histories()
                .map(|history| (self.history_event(history).index(), history));
            Lists::grouped(self.events().len(), keyed)
        };
        &self.0.histories.get_or_init(group)[event.index()]
    }

    /// The place of [`Self::net`] in which the condition is a token.
    pub fn place(&self, condition: ConditionId) -> PlaceId {
        PlaceId::new(self.0.occurrences.conditions[condition.index()].place as usize)
    }

    /// The event that produces the condition, or `None` for an initial one.
    pub fn producer(&self, condition: ConditionId) -> Option<EventId> {
        let producer = self.0.occurrences.conditions[condition.index()].producer;
        (producer != u32::MAX).then(|| EventId::new(producer as usize))
    }

    /// The events that consume the condition. No run has two of them.
    pub fn consumers(&self, condition: ConditionId) -> &[EventId] {
        &self
            .0
            .consumers
            .get_or_init(|| self.by_condition(Self::preset))[condition.index()]
    }

    /// The events that read the condition.
    pub fn readers(&self, condition: ConditionId) -> &[EventId] {
        &self
            .0
            .readers
            .get_or_init(|| self.by_condition(Self::context))[condition.index()]
    }

    fn by_condition(&self, arcs: fn(&Self, EventId) -> &[ConditionId]) -> Lists<EventId> {
        let of_event = |event| {
            arcs(self, event)
                .iter()
                .map(move |condition| (condition.index(), event))
        };
        Lists::grouped(self.conditions().len(), self.events().flat_map(of_event))
    }

    /// The event whose history this is.
    pub fn history_event(&self, history: HistoryId) -> EventId {
        EventId::new(self.0.occurrences.histories[history.index()].event as usize)
    }

    /// Whether a smaller history, or the empty one, reaches the same marking.
    pub fn is_cutoff_history(&self, history: HistoryId) -> bool {
        self.0.occurrences.histories[history.index()].cutoff
    }

    /// The events of the history in an order in which they can fire. Its own event is the last.
    pub fn history_events(&self, history: HistoryId) -> Vec<EventId> {
        let Occurrences {
            histories, links, ..
        } = &self.0.occurrences;
        let mut open = BTreeSet::from([history.index()]);
        let mut events = Vec::new();
        while let Some(latest) = open.pop_last() {
            events.push(self.history_event(HistoryId::new(latest)));
            let start = latest
                .checked_sub(1)
                .map_or(0, |before| histories[before].links_end);
            let joined = &links[start as usize..histories[latest].links_end as usize];
            open.extend(joined.iter().map(|&link| link as usize));
        }
        events.reverse();
        events
    }

    /// The prefix as a net, with places `c0`, `c1`, … and transitions `e0`, `e1`, ….
    ///
    /// Each is labelled with the name of the place or transition that it stands for. A prefix that
    /// is not complete is refused, since the net would seem to deadlock where it was cut short.
    pub fn to_net(&self) -> Result<Net> {
        Process::Prefix(self.clone()).to_net()
    }

    /// Fuses the conditions that have one place and one depth, and then the events that agree.
    ///
    /// The result is complete if the prefix is, unless the budget ends first.
    pub fn merge(&self, budget: &Budget) -> Result<MergedProcess> {
        let Shared {
            original,
            net,
            rules,
            occurrences,
            stop,
            ..
        } = &*self.0;
        let meter = Meter::new(budget);
        let initial = Nodes::new(original, net, rules, &meter)?;
        Ok(MergedProcess::image(initial, occurrences, *stop, &meter))
    }

    /// A SAT solver for questions on the markings that the prefix represents.
    pub fn solver(&self) -> Solver {
        Solver::new(Process::Prefix(self.clone()))
    }
}
