//! The immutable net, and what can be asked of it.

use std::sync::{Arc, OnceLock};

use super::colour::Colouring;
use super::delay::Delays;
use super::interpretation::Interpretation;
use super::nodes::Nodes;
use super::placement::Drawn;
use super::priority::Priorities;
use super::timing::Timings;
use super::{Aspect, Effect, Fairness, Lists, MAX_TOKENS};
use crate::{Error, PlaceId, Result, TransitionId};

/// How an arc joins a place to a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ArcKind {
    /// Needs and consumes its weight.
    Input,
    /// Produces its weight.
    Output,
    /// Needs its weight, and leaves the tokens.
    Read,
    /// Needs fewer tokens than its weight.
    Inhibitor,
    /// Empties the place, after inputs are consumed and before outputs are produced.
    Reset,
}

impl ArcKind {
    pub(crate) const ALL: [Self; 5] = [
        Self::Input,
        Self::Output,
        Self::Read,
        Self::Inhibitor,
        Self::Reset,
    ];
}

/// An arc of a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct NetArc {
    /// The place at its other end.
    pub place: PlaceId,
    /// Its weight, which is 1 for a reset arc.
    pub weight: u64,
}

/// Places that a file declares to be the states of one sequential process. It is only a hint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit {
    /// The unit's id in the file.
    pub name: String,
    /// Its own places.
    pub places: Vec<PlaceId>,
    /// The positions of the units nested in it.
    pub children: Vec<usize>,
}

/// What passes unchanged from a builder to its net.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Parts {
    pub(super) name: String,
    pub(super) places: Nodes,
    pub(super) transitions: Nodes,
    /// As long as the last place with a capacity needs.
    pub(super) capacities: Vec<Option<u64>>,
    /// As long as the last silent transition needs.
    pub(super) silent: Vec<bool>,
    pub(super) final_markings: Vec<Vec<(PlaceId, u64)>>,
    pub(super) groups: Vec<(String, Vec<PlaceId>)>,
    pub(super) units: Vec<Unit>,
    pub(super) timings: Timings,
    pub(super) delays: Delays,
    pub(super) priorities: Priorities,
    pub(super) interpretation: Interpretation,
    pub(super) dropped: Vec<Aspect>,
    pub(super) skipped: Vec<String>,
    pub(super) colouring: Colouring,
    pub(super) drawn: Drawn,
}

impl Parts {
    pub(super) fn drop_aspect(&mut self, aspect: Aspect) {
        match aspect {
            Aspect::Time => self.timings.clear(),
            Aspect::Guards => self.interpretation = Interpretation::default(),
            Aspect::Colours => self.colouring = Colouring::None,
            Aspect::Priorities => self.priorities = Priorities::default(),
            Aspect::Rates | Aspect::Fairness | Aspect::Extensions => {}
        }
        if matches!(aspect, Aspect::Time | Aspect::Priorities | Aspect::Rates) {
            self.drop_delays();
        }
        self.note_dropped(aspect);
    }

    pub(super) fn note_dropped(&mut self, aspect: Aspect) {
        if let Err(position) = self.dropped.binary_search(&aspect) {
            self.dropped.insert(position, aspect);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Structure {
    pub(super) parts: Parts,
    /// By kind, then by transition, sorted by place.
    pub(super) arcs: [Lists<NetArc>; 5],
    /// These two outweigh the arcs, so they are derived on first use.
    pub(super) effects: OnceLock<Lists<Effect>>,
    pub(super) neighbours: OnceLock<Lists<TransitionId>>,
}

impl PartialEq for Structure {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts && self.arcs == other.arcs
    }
}

impl Eq for Structure {}

/// A place/transition net with its initial marking. Clones are cheap, and threads can share one.
///
/// Methods that take an id or a marking of another net may panic, as indexing a slice does,
/// unless they return a `Result`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Net {
    pub(super) structure: Arc<Structure>,
    pub(super) initial: Arc<[u64]>,
    /// As long as the last fair transition needs.
    pub(super) fairness: Arc<[Fairness]>,
}

impl Net {
    /// The net's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.structure.parts.name
    }

    /// The number of places, which is the length of a marking.
    pub fn place_count(&self) -> usize {
        self.initial.len()
    }

    /// The number of transitions.
    pub fn transition_count(&self) -> usize {
        self.structure.parts.transitions.len()
    }

    /// All places, in order.
    pub fn places(
        &self,
    ) -> impl ExactSizeIterator<Item = PlaceId> + DoubleEndedIterator + Clone + use<> {
        (0..self.place_count()).map(PlaceId::new)
    }

    /// All transitions, in order.
    pub fn transitions(
        &self,
    ) -> impl ExactSizeIterator<Item = TransitionId> + DoubleEndedIterator + Clone + use<> {
        (0..self.transition_count()).map(TransitionId::new)
    }

    /// The name that no other place has: in PNML, its `id`.
    pub fn place_name(&self, place: PlaceId) -> &str {
        self.structure.parts.places.name(place.index())
    }

    /// The name that no other transition has: in PNML, its `id`.
    pub fn transition_name(&self, transition: TransitionId) -> &str {
        self.structure.parts.transitions.name(transition.index())
    }

    /// The text that people see, which need not be unique: in PNML, its `<name>`.
    pub fn place_label(&self, place: PlaceId) -> Option<&str> {
        self.structure.parts.places.label(place.index())
    }

    /// The text that people see, which need not be unique: in PNML, its `<name>`.
    pub fn transition_label(&self, transition: TransitionId) -> Option<&str> {
        self.structure.parts.transitions.label(transition.index())
    }

    /// Whether the transition stands for no visible activity.
    pub fn is_silent(&self, transition: TransitionId) -> bool {
        self.structure.parts.silent.get(transition.index()) == Some(&true)
    }

    /// The place called `name`.
    pub fn find_place(&self, name: &str) -> Option<PlaceId> {
        self.structure.parts.places.find(name).map(PlaceId::new)
    }

    /// The transition called `name`.
    pub fn find_transition(&self, name: &str) -> Option<TransitionId> {
        self.structure
            .parts
            .transitions
            .find(name)
            .map(TransitionId::new)
    }

    /// The most tokens that a firing may leave in the place.
    pub fn capacity(&self, place: PlaceId) -> Option<u64> {
        *self.structure.parts.capacities.get(place.index())?
    }

    /// The transition's arcs of one kind, sorted by place, with parallel arcs merged.
    #[inline]
    pub fn arcs(&self, transition: TransitionId, kind: ArcKind) -> &[NetArc] {
        &self.structure.arcs[kind as usize][transition.index()]
    }

    /// The transition's input arcs.
    #[inline]
    pub fn inputs(&self, transition: TransitionId) -> &[NetArc] {
        self.arcs(transition, ArcKind::Input)
    }

    /// The transition's output arcs.
    #[inline]
    pub fn outputs(&self, transition: TransitionId) -> &[NetArc] {
        self.arcs(transition, ArcKind::Output)
    }

    /// The number of arcs of one kind in the whole net.
    pub fn arc_count(&self, kind: ArcKind) -> usize {
        self.structure.arcs[kind as usize].items().len()
    }

    /// The transitions that have an arc of any kind to or from the place, in order.
    pub fn neighbours(&self, place: PlaceId) -> &[TransitionId] {
        let derive = || {
            let touched = |transition| {
                let effects = self.effects(transition).iter();
                effects.map(move |effect| (effect.place.index(), transition))
            };
            Lists::grouped(self.place_count(), self.transitions().flat_map(touched))
        };
        &self.structure.neighbours.get_or_init(derive)[place.index()]
    }

    /// The marking that runs start from.
    pub fn initial_marking(&self) -> &[u64] {
        &self.initial
    }

    /// The same net, started from another marking. The arcs are shared, not copied.
    pub fn with_initial_marking(&self, marking: &[u64]) -> Result<Self> {
        if self.coloured().is_some() {
            return Err(Error::unsupported(
                "a marking of a folded net names no colours; unfold the net first",
            ));
        }
        self.check_marking(marking)?;
        Ok(Self {
            initial: marking.into(),
            ..self.clone()
        })
    }

    /// The markings in which a run counts as finished, each as its marked places in order.
    pub fn final_markings(&self) -> impl ExactSizeIterator<Item = &[(PlaceId, u64)]> {
        self.structure
            .parts
            .final_markings
            .iter()
            .map(Vec::as_slice)
    }

    /// The named sets of places, such as the arrays of a `.pn` file.
    pub fn place_groups(&self) -> impl ExactSizeIterator<Item = (&str, &[PlaceId])> {
        self.structure
            .parts
            .groups
            .iter()
            .map(|(name, places)| (name.as_str(), places.as_slice()))
    }

    /// The nested units that the file declared.
    pub fn units(&self) -> &[Unit] {
        &self.structure.parts.units
    }

    /// Whether extra tokens never disable a firing or change its effect: the net has no inhibitor
    /// arc, reset arc, capacity or priorities.
    pub(crate) fn is_monotonic(&self) -> bool {
        self.arc_count(ArcKind::Inhibitor) == 0
            && self.arc_count(ArcKind::Reset) == 0
            && !self.has_priorities()
            && self.places().all(|place| self.capacity(place).is_none())
    }

    pub(crate) fn check_length(&self, marking: &[u64]) -> Result<()> {
        if marking.len() == self.place_count() {
            return Ok(());
        }
        let (given, places) = (marking.len(), self.place_count());
        Err(Error::invalid(format!(
            "the marking has {given} entries, but the net has {places} places"
        )))
    }

    pub(super) fn check_transition(&self, transition: TransitionId) -> Result<()> {
        match transition.index() {
            index if index < self.transition_count() => Ok(()),
            index => Err(Error::invalid(format!("the net has no transition {index}"))),
        }
    }

    pub(super) fn check_marking(&self, marking: &[u64]) -> Result<()> {
        self.check_length(marking)?;
        for (place, &tokens) in self.places().zip(marking) {
            let most = self.capacity(place).unwrap_or(MAX_TOKENS).min(MAX_TOKENS);
            if tokens > most {
                let name = self.place_name(place);
                let message = format!("place `{name}` has {tokens} tokens, but can hold {most}");
                return Err(Error::invalid(message).with_place(place));
            }
        }
        Ok(())
    }
}
