//! Putting a net together, node by node.

use std::sync::{Arc, OnceLock};

use super::fairness::trimmed;
use super::model::{Parts, Structure};
use super::nodes::grown_to;
use super::room::{ARC_BYTES, NODE_BYTES, check_growth, check_room};
use super::{ArcKind, Aspect, Fairness, Lists, MAX_TOKENS, Net, NetArc, Unit};
use crate::{Error, PlaceId, Result, TransitionId};

/// As large as a [`NetArc`], so that a net can take over the builder's memory.
type LooseArc = (TransitionId, PlaceId, u64);

/// Collects places, transitions and arcs. The first mistake is reported by [`Self::build`], and so
/// is a lack of memory.
#[derive(Clone, Debug, Default)]
pub struct NetBuilder {
    pub(super) parts: Parts,
    initial: Vec<u64>,
    pub(super) fairness: Vec<Fairness>,
    /// By kind.
    arcs: [Vec<LooseArc>; 5],
    mistake: Option<Error>,
    /// About how many bytes all of this takes.
    size: usize,
}

impl NetBuilder {
    /// A builder of an empty net.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the net.
    pub fn name(&mut self, name: &str) -> &mut Self {
        name.clone_into(&mut self.parts.name);
        self
    }

    /// Adds a place that starts with `tokens`. No other place may have its name.
    pub fn place(&mut self, name: &str, tokens: u64) -> PlaceId {
        let id = PlaceId::new(self.initial.len());
        if !self.grow(NODE_BYTES + name.len()) {
            return id;
        }
        if !self.parts.places.push(name) {
            self.refuse(format!("two places are called `{name}`"));
        }
        self.initial.push(tokens);
        id
    }

    /// Adds a transition. No other transition may have its name.
    pub fn transition(&mut self, name: &str) -> TransitionId {
        let id = TransitionId::new(self.parts.transitions.len());
        if self.grow(NODE_BYTES + name.len()) && !self.parts.transitions.push(name) {
            self.refuse(format!("two transitions are called `{name}`"));
        }
        id
    }

    /// The place called `name`, if one was added.
    pub fn find_place(&self, name: &str) -> Option<PlaceId> {
        self.parts.places.find(name).map(PlaceId::new)
    }

    /// The transition called `name`, if one was added.
    pub fn find_transition(&self, name: &str) -> Option<TransitionId> {
        self.parts.transitions.find(name).map(TransitionId::new)
    }

    /// [`Self::find_place`] for many names, which is much quicker in a large net.
    pub(crate) fn find_places(&self, names: &[&str]) -> Vec<Option<PlaceId>> {
        self.parts.places.find_all(names, PlaceId::new)
    }

    /// [`Self::find_transition`] for many names, which is much quicker in a large net.
    pub(crate) fn find_transitions(&self, names: &[&str]) -> Vec<Option<TransitionId>> {
        self.parts.transitions.find_all(names, TransitionId::new)
    }

    /// Adds an arc of any kind.
    ///
    /// Parallel input or output arcs add up; parallel read or inhibitor arcs all apply. An input,
    /// output or read arc of weight 0 is no arc, and a reset arc's weight is ignored.
    pub fn arc(
        &mut self,
        kind: ArcKind,
        place: PlaceId,
        transition: TransitionId,
        weight: u64,
    ) -> &mut Self {
        let weight = if kind == ArcKind::Reset { 1 } else { weight };
        let matters = weight > 0 || kind == ArcKind::Inhibitor;
        if self.has_place(place)
            && self.has_transition(transition)
            && matters
            && self.grow(ARC_BYTES)
        {
            self.arcs[kind as usize].push((transition, place, weight));
        }
        self
    }

    /// Makes the transition need and consume `weight` tokens.
    pub fn input(&mut self, place: PlaceId, transition: TransitionId, weight: u64) -> &mut Self {
        self.arc(ArcKind::Input, place, transition, weight)
    }

    /// Makes the transition produce `weight` tokens.
    pub fn output(&mut self, transition: TransitionId, place: PlaceId, weight: u64) -> &mut Self {
        self.arc(ArcKind::Output, place, transition, weight)
    }

    /// Makes the transition need `weight` tokens, and leave them.
    pub fn read(&mut self, place: PlaceId, transition: TransitionId, weight: u64) -> &mut Self {
        self.arc(ArcKind::Read, place, transition, weight)
    }

    /// Lets the transition fire only while the place has fewer than `weight` tokens.
    pub fn inhibitor(
        &mut self,
        place: PlaceId,
        transition: TransitionId,
        weight: u64,
    ) -> &mut Self {
        self.arc(ArcKind::Inhibitor, place, transition, weight)
    }

    /// Makes the transition empty the place before it produces.
    pub fn reset(&mut self, place: PlaceId, transition: TransitionId) -> &mut Self {
        self.arc(ArcKind::Reset, place, transition, 1)
    }

    /// Replaces the tokens that the place starts with.
    pub fn tokens(&mut self, place: PlaceId, tokens: u64) -> &mut Self {
        if self.has_place(place) {
            self.initial[place.index()] = tokens;
        }
        self
    }

    /// Disables any firing that would leave more than `capacity` tokens in the place.
    pub fn capacity(&mut self, place: PlaceId, capacity: u64) -> &mut Self {
        if self.has_place(place) {
            *grown_to(&mut self.parts.capacities, place.index(), None) = Some(capacity);
        }
        self
    }

    /// Sets the text that people see for the place.
    pub fn place_label(&mut self, place: PlaceId, label: &str) -> &mut Self {
        if self.has_place(place) && self.grow(label.len()) {
            self.parts.places.set_label(place.index(), label);
        }
        self
    }

    /// Sets the text that people see for the transition.
    pub fn transition_label(&mut self, transition: TransitionId, label: &str) -> &mut Self {
        if self.has_transition(transition) && self.grow(label.len()) {
            self.parts.transitions.set_label(transition.index(), label);
        }
        self
    }

    /// Marks the transition as standing for no visible activity.
    pub fn silent(&mut self, transition: TransitionId) -> &mut Self {
        if self.has_transition(transition) {
            *grown_to(&mut self.parts.silent, transition.index(), false) = true;
        }
        self
    }

    /// Adds a marking in which a run counts as finished. Places that are not listed are empty.
    pub fn final_marking(&mut self, tokens: &[(PlaceId, u64)]) -> &mut Self {
        let mut marked: Vec<_> = tokens
            .iter()
            .copied()
            .filter(|&(_, count)| count > 0)
            .collect();
        marked.sort_unstable();
        if marked.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            self.refuse("a final marking lists a place twice".to_owned());
        } else if marked.iter().all(|&(place, _)| self.has_place(place)) {
            self.parts.final_markings.push(marked);
        }
        self
    }

    /// Whether this marking, given as its marked places in order, was added as a final one.
    pub(crate) fn has_final_marking(&self, marked: &[(PlaceId, u64)]) -> bool {
        self.parts
            .final_markings
            .iter()
            .any(|known| known == marked)
    }

    /// Names a set of places, for queries to range over.
    pub fn place_group(&mut self, name: &str, places: &[PlaceId]) -> &mut Self {
        if places.iter().all(|&place| self.has_place(place)) {
            self.parts.groups.push((name.to_owned(), places.to_vec()));
        }
        self
    }

    /// Gives new names, which no other node has, to the nodes for which there is one.
    pub(crate) fn rename<'a>(
        &mut self,
        place_name: impl Fn(PlaceId) -> Option<&'a str>,
        transition_name: impl Fn(TransitionId) -> Option<&'a str>,
    ) -> &mut Self {
        if !self.grow(self.parts.places.bytes() + self.parts.transitions.bytes()) {
            return self;
        }
        self.parts
            .places
            .rename(|node| place_name(PlaceId::new(node)));
        self.parts
            .transitions
            .rename(|node| transition_name(TransitionId::new(node)));
        self
    }

    pub(crate) fn capacity_of(&self, place: PlaceId) -> Option<u64> {
        *self.parts.capacities.get(place.index())?
    }

    /// The first mistake so far, for a reader to point at its line.
    pub(crate) fn check(&self) -> Result<()> {
        self.mistake.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn remove_arcs(&mut self, kind: ArcKind) -> &mut Self {
        self.arcs[kind as usize].clear();
        self
    }

    pub(crate) fn units(&mut self, units: Vec<Unit>) -> &mut Self {
        self.parts.units = units;
        self
    }

    /// The finished net.
    pub fn build(mut self) -> Result<Net> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        check_room(self.size)?;
        self.parts.settle_delays()?;
        self.parts.settle_priorities()?;
        self.parts.settle_placement()?;
        for kind in ArcKind::ALL {
            self.merge_parallel_arcs(kind)?;
        }
        let transitions = self.parts.transitions.len();
        let arc = |(_, place, weight)| NetArc { place, weight };
        let structure = Structure {
            arcs: self
                .arcs
                .map(|arcs| Lists::from_sorted(transitions, arcs, |arc| arc.0.index(), arc)),
            parts: self.parts,
            effects: OnceLock::new(),
            neighbours: OnceLock::new(),
        };
        let net = Net {
            structure: Arc::new(structure),
            initial: self.initial.into(),
            fairness: trimmed(&self.fairness).into(),
        };
        net.check_marking(net.initial_marking())?;
        Ok(net)
    }

    fn merge_parallel_arcs(&mut self, kind: ArcKind) -> Result<()> {
        let arcs = &mut self.arcs[kind as usize];
        let ends = |&(transition, place, _): &LooseArc| {
            (transition.index() as u64) << 32 | place.index() as u64
        };
        // Most files list the arcs of one transition after another.
        if arcs.is_sorted_by_key(|arc| arc.0) {
            let runs = arcs.chunk_by_mut(|a, b| a.0 == b.0);
            runs.for_each(|run| run.sort_unstable_by_key(ends));
        } else {
            arcs.sort_unstable_by_key(ends);
        }
        arcs.dedup_by(|later, kept| {
            let parallel = ends(later) == ends(kept);
            if parallel {
                kept.2 = match kind {
                    ArcKind::Input | ArcKind::Output => kept.2.saturating_add(later.2),
                    ArcKind::Read | ArcKind::Reset => kept.2.max(later.2),
                    ArcKind::Inhibitor => kept.2.min(later.2),
                };
            }
            parallel
        });
        let Some(&(transition, culprit, _)) = arcs.iter().find(|arc| arc.2 > MAX_TOKENS) else {
            return Ok(());
        };
        let place = self.parts.places.name(culprit.index());
        let transition = self.parts.transitions.name(transition.index());
        let message =
            format!("the arc between `{place}` and `{transition}` weighs more than {MAX_TOKENS}");
        Err(Error::too_large(message).with_place(culprit))
    }

    /// Whether there is room for `bytes` more.
    #[inline]
    pub(super) fn grow(&mut self, bytes: usize) -> bool {
        let growth = check_growth(self.size, bytes);
        match growth {
            Ok(()) => self.size += bytes,
            Err(stop) => _ = self.mistake.get_or_insert_with(|| stop.into()),
        }
        growth.is_ok()
    }

    pub(super) fn has_place(&mut self, place: PlaceId) -> bool {
        let known = place.index() < self.initial.len();
        if !known {
            self.refuse(format!("the net has no place {}", place.index()));
        }
        known
    }

    pub(super) fn has_transition(&mut self, transition: TransitionId) -> bool {
        let known = transition.index() < self.parts.transitions.len();
        if !known {
            self.refuse(format!("the net has no transition {}", transition.index()));
        }
        known
    }

    pub(super) fn refuse(&mut self, message: String) {
        self.mistake.get_or_insert_with(|| Error::invalid(message));
    }
}

impl Net {
    /// A builder that starts as this net, with the same ids. It knows nothing of colours.
    pub fn to_builder(&self) -> NetBuilder {
        let parts = &self.structure.parts;
        let arc_count: usize = ArcKind::ALL.map(|kind| self.arc_count(kind)).iter().sum();
        let size = parts.places.bytes() + parts.transitions.bytes() + arc_count * ARC_BYTES;
        if let Err(stop) = check_room(2 * size) {
            let mistake = Some(stop.into());
            return NetBuilder {
                mistake,
                ..NetBuilder::new()
            };
        }
        let arcs = ArcKind::ALL.map(|kind| {
            let loose = |transition| {
                self.arcs(transition, kind)
                    .iter()
                    .map(move |arc| (transition, arc.place, arc.weight))
            };
            self.transitions().flat_map(loose).collect()
        });
        let mut parts = self.without(&[Aspect::Colours]).structure.parts.clone();
        parts.colouring = Default::default();
        NetBuilder {
            parts,
            initial: self.initial.to_vec(),
            fairness: self.fairness.to_vec(),
            arcs,
            mistake: None,
            size,
        }
    }
}
