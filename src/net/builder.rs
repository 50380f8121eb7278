use std::sync::Arc;

use super::model::{Parts, Place, Structure, Transition};
use super::{ArcKind, Aspect, Effect, Lists, MAX_TOKENS, Net, NetArc, Unit};
use crate::{Error, PlaceId, Result, TransitionId};

/// Collects places, transitions and arcs. The first mistake is reported by [`Self::build`].
#[derive(Clone, Debug, Default)]
pub struct NetBuilder {
    pub(super) parts: Parts,
    initial: Vec<u64>,
    arcs: Vec<(TransitionId, ArcKind, NetArc)>,
    mistake: Option<Error>,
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
        let (id, name) = (PlaceId::new(self.initial.len()), Arc::<str>::from(name));
        if self.parts.place_ids.insert(Arc::clone(&name), id).is_some() {
            self.refuse(format!("two places are called `{name}`"));
        }
        self.parts.places.push(Place {
            name,
            label: None,
            capacity: None,
        });
        self.initial.push(tokens);
        id
    }

    /// Adds a transition. No other transition may have its name.
    pub fn transition(&mut self, name: &str) -> TransitionId {
        let (id, name) = (
            TransitionId::new(self.parts.transitions.len()),
            Arc::<str>::from(name),
        );
        if self
            .parts
            .transition_ids
            .insert(Arc::clone(&name), id)
            .is_some()
        {
            self.refuse(format!("two transitions are called `{name}`"));
        }
        self.parts.transitions.push(Transition {
            name,
            label: None,
            silent: false,
        });
        id
    }

    /// The place called `name`, if one was added.
    pub fn find_place(&self, name: &str) -> Option<PlaceId> {
        self.parts.place_ids.get(name).copied()
    }

    /// The transition called `name`, if one was added.
    pub fn find_transition(&self, name: &str) -> Option<TransitionId> {
        self.parts.transition_ids.get(name).copied()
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
        if self.has_place(place) && self.has_transition(transition) && matters {
            self.arcs.push((transition, kind, NetArc { place, weight }));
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
            self.parts.places[place.index()].capacity = Some(capacity);
        }
        self
    }

    /// Sets the text that people see for the place.
    pub fn place_label(&mut self, place: PlaceId, label: &str) -> &mut Self {
        if self.has_place(place) {
            self.parts.places[place.index()].label = Some(label.into());
        }
        self
    }

    /// Sets the text that people see for the transition.
    pub fn transition_label(&mut self, transition: TransitionId, label: &str) -> &mut Self {
        if self.has_transition(transition) {
            self.parts.transitions[transition.index()].label = Some(label.into());
        }
        self
    }

    /// Marks the transition as standing for no visible activity.
    pub fn silent(&mut self, transition: TransitionId) -> &mut Self {
        if self.has_transition(transition) {
            self.parts.transitions[transition.index()].silent = true;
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

    /// Names a set of places, for queries to range over.
    pub fn place_group(&mut self, name: &str, places: &[PlaceId]) -> &mut Self {
        if places.iter().all(|&place| self.has_place(place)) {
            self.parts.groups.push((name.to_owned(), places.to_vec()));
        }
        self
    }

    /// Gives the place a name that no other has.
    pub(crate) fn rename_place(&mut self, place: PlaceId, name: &str) -> &mut Self {
        let own = &mut self.parts.places[place.index()].name;
        self.parts
            .place_ids
            .remove(&std::mem::replace(own, name.into()));
        self.parts.place_ids.insert(Arc::clone(own), place);
        self
    }

    /// Gives the transition a name that no other has.
    pub(crate) fn rename_transition(&mut self, transition: TransitionId, name: &str) -> &mut Self {
        let own = &mut self.parts.transitions[transition.index()].name;
        self.parts
            .transition_ids
            .remove(&std::mem::replace(own, name.into()));
        self.parts
            .transition_ids
            .insert(Arc::clone(own), transition);
        self
    }

    pub(crate) fn remove_arcs(&mut self, kind: ArcKind) -> &mut Self {
        self.arcs.retain(|&(_, own, _)| own != kind);
        self
    }

    pub(crate) fn units(&mut self, units: Vec<Unit>) -> &mut Self {
        self.parts.units = units;
        self
    }

    /// Records that the model had `aspect`, and that it is left out on request.
    pub(crate) fn dropped(&mut self, aspect: Aspect) -> &mut Self {
        self.parts.drop_aspect(aspect);
        self
    }

    /// The finished net.
    pub fn build(mut self) -> Result<Net> {
        if let Some(mistake) = self.mistake {
            return Err(mistake);
        }
        self.merge_parallel_arcs()?;
        let (places, transitions) = (self.initial.len(), self.parts.transitions.len());
        let arcs = ArcKind::ALL.map(|wanted| {
            let of_kind = self.arcs.iter().filter(|&&(_, kind, _)| kind == wanted);
            Lists::grouped(
                transitions,
                of_kind.map(|&(transition, _, arc)| (transition.index(), arc)),
            )
        });
        let joined = || {
            self.arcs
                .chunk_by(|a, b| (a.0, a.2.place) == (b.0, b.2.place))
        };
        let effects = joined().map(|arcs| {
            let (transition, _, NetArc { place, .. }) = arcs[0];
            let capacity = self.parts.places[place.index()].capacity;
            let arcs = arcs.iter().map(|&(_, kind, arc)| (kind, arc));
            (transition.index(), Effect::merge(place, capacity, arcs))
        });
        let effects = Lists::grouped(transitions, effects);
        let neighbours = Lists::grouped(
            places,
            joined().map(|arcs| (arcs[0].2.place.index(), arcs[0].0)),
        );
        let structure = Structure {
            parts: self.parts,
            arcs,
            effects,
            neighbours,
        };
        let net = Net {
            structure: Arc::new(structure),
            initial: self.initial.into(),
        };
        net.check_marking(net.initial_marking())?;
        Ok(net)
    }

    fn merge_parallel_arcs(&mut self) -> Result<()> {
        let ends = |&(transition, kind, arc): &(TransitionId, ArcKind, NetArc)| {
            (transition, arc.place, kind)
        };
        self.arcs.sort_by_key(ends);
        self.arcs.dedup_by(|later, kept| {
            let parallel = ends(later) == ends(kept);
            if parallel {
                let (first, second) = (kept.2.weight, later.2.weight);
                kept.2.weight = match kept.1 {
                    ArcKind::Input | ArcKind::Output => first.saturating_add(second),
                    ArcKind::Read | ArcKind::Reset => first.max(second),
                    ArcKind::Inhibitor => first.min(second),
                };
            }
            parallel
        });
        let Some((transition, _, arc)) = self.arcs.iter().find(|(.., arc)| arc.weight > MAX_TOKENS)
        else {
            return Ok(());
        };
        let place = &self.parts.places[arc.place.index()].name;
        let transition = &self.parts.transitions[transition.index()].name;
        let message =
            format!("the arc between `{place}` and `{transition}` weighs more than {MAX_TOKENS}");
        Err(Error::too_large(message).with_place(arc.place))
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
    /// A builder that starts as this net, with the same ids.
    pub fn to_builder(&self) -> NetBuilder {
        let mut arcs = Vec::new();
        for transition in self.transitions() {
            for kind in ArcKind::ALL {
                arcs.extend(
                    self.arcs(transition, kind)
                        .iter()
                        .map(|&arc| (transition, kind, arc)),
                );
            }
        }
        NetBuilder {
            parts: self.structure.parts.clone(),
            initial: self.initial.to_vec(),
            arcs,
            mistake: None,
        }
    }
}
