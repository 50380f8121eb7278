//! Merged processes: prefixes in which the tokens of one place and one depth are one condition.

mod direct;
mod invariants;
mod lessons;
mod merging;
mod nodes;

use std::sync::Arc;

pub(super) use self::merging::{Merging, Method};
pub(super) use self::nodes::{Cause, Nodes};
use super::prefix::Occurrences;
use super::process::Process;
use super::{ConditionId, EventId, Solver};
use crate::base::{Meter, Stop};
use crate::net::Net;
use crate::{PlaceId, Result, TransitionId};

/// A net in which each condition is the first, second or a later token of one place. It grows with
/// the number of choices in a sequence, where a prefix doubles with each. Clones are cheap.
///
/// It can have cycles. A run of it produces each condition at most once, and those of one place in
/// the order of their depths. If it is complete, the runs without cut-offs reach exactly the
/// reachable markings, and every transition that can fire has an event.
///
/// Methods panic on an id that it does not have, as indexing a slice does.
///
/// ```
/// use placet::logic::{Property, Verdict};
/// use placet::{formats::Reader, run::Budget, unfold::Unfolder};
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 10).read_file("examples/nets/choices.pn", &budget)?;
/// let process = Unfolder::new(&net).merge(&budget)?;
/// assert_eq!(process.events().len(), 20); // where the prefix has 2,046
/// let answers = process.solver().check(&[Property::deadlock()], &budget);
/// assert_eq!(answers[0].verdict(), &Verdict::True);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MergedProcess {
    nodes: Arc<Nodes>,
    /// Empty unless it is all of a prefix's image.
    causes: Arc<[Cause]>,
    prefix_size: Option<[usize; 4]>,
    stop: Option<Stop>,
}

impl MergedProcess {
    pub(super) fn direct(nodes: Nodes, stop: Option<Stop>) -> Self {
        Self {
            nodes: Arc::new(nodes),
            causes: Arc::default(),
            prefix_size: None,
            stop,
        }
    }

    /// Fuses a prefix, which was cut short if it has a `stop`, into the `initial` conditions.
    pub(super) fn image(
        mut initial: Nodes,
        prefix: &Occurrences,
        stop: Option<Stop>,
        meter: &Meter,
    ) -> Self {
        let causes = initial.fuse(prefix, meter);
        let histories = &prefix.histories;
        let cutoffs = histories.iter().filter(|history| history.cutoff).count();
        Self {
            nodes: Arc::new(initial),
            prefix_size: Some([
                prefix.events.len(),
                prefix.conditions.len(),
                histories.len(),
                cutoffs,
            ]),
            stop: stop.or(causes.as_ref().err().copied()),
            causes: causes.unwrap_or_default().into(),
        }
    }

    pub(super) fn causes(&self) -> &[Cause] {
        &self.causes
    }

    pub(super) fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    pub(super) fn original(&self) -> &Net {
        &self.nodes.original
    }

    /// The events, conditions, histories and cut-offs of the prefix that was merged.
    pub(crate) fn prefix_size(&self) -> Option<[usize; 4]> {
        self.prefix_size
    }

    /// The net that was unfolded, after its read arcs were encoded. Its ids are the original's.
    pub fn net(&self) -> &Net {
        &self.nodes.net
    }

    /// Why the process is not complete, or `None` if it is.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// Whether it comes from the direct construction, and so need not be any prefix's image.
    pub fn is_direct(&self) -> bool {
        self.prefix_size.is_none()
    }

    /// All events, cut-offs included. Here an id says nothing about the order of causes.
    pub fn events(&self) -> impl ExactSizeIterator<Item = EventId> + Clone + use<> {
        self.nodes.events()
    }

    /// All conditions. The initial ones come first.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = ConditionId> + Clone + use<> {
        (0..self.nodes.condition_count()).map(ConditionId::new)
    }

    /// The number of events that are cut-offs.
    pub fn cutoff_count(&self) -> usize {
        self.events().len() - self.nodes.kept().count()
    }

    /// The transition of which the event is an occurrence.
    pub fn transition(&self, event: EventId) -> TransitionId {
        TransitionId::new(self.nodes.rule(event) as usize)
    }

    /// The conditions that the event consumes.
    pub fn preset(&self, event: EventId) -> &[ConditionId] {
        self.nodes.preset(event)
    }

    /// The conditions that the event reads.
    pub fn context(&self, event: EventId) -> &[ConditionId] {
        self.nodes.context(event)
    }

    /// The conditions that the event produces.
    pub fn postset(&self, event: EventId) -> &[ConditionId] {
        self.nodes.postset(event)
    }

    /// Whether the event is a cut-off, which no marking needs.
    pub fn is_cutoff(&self, event: EventId) -> bool {
        self.nodes.is_cutoff(event)
    }

    /// The place of [`Self::net`] in which the condition is a token.
    pub fn place(&self, condition: ConditionId) -> PlaceId {
        PlaceId::new(self.nodes.place(condition) as usize)
    }

    /// Which token of its place the condition is, counted from 1.
    pub fn depth(&self, condition: ConditionId) -> usize {
        self.nodes.depth(condition) as usize
    }

    /// Whether the condition is a token of the initial marking.
    pub fn is_initial(&self, condition: ConditionId) -> bool {
        self.nodes.is_initial(condition)
    }

    /// The process as a net, named and labelled as by [`Prefix::to_net`](super::Prefix::to_net).
    /// One that is not complete is refused.
    pub fn to_net(&self) -> Result<Net> {
        Process::Merged(self.clone()).to_net()
    }

    /// A SAT solver for questions on the markings that the process represents.
    pub fn solver(&self) -> Solver {
        Solver::new(Process::Merged(self.clone()))
    }
}
