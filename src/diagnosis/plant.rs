//! The net as a supervisor sees it, and its parts that have nothing to do with each other.

use foldhash::{HashMap, HashSet};

use crate::base::{Lists, Meter, Partition, Stop};
use crate::logic::{Property, Reason, Verdict};
use crate::net::{ArcKind, Aspect, Net, NetBuilder, Triggers};
use crate::{Error, PlaceId, Result, TransitionId};

pub(super) struct Plant {
    pub(super) net: Net,
    pub(super) faults: Vec<TransitionId>,
    /// The number of each label.
    pub(super) labels: HashMap<String, u32>,
    /// By transition. A silent one has none.
    label_of: Vec<Option<u32>>,
    /// By label, its transitions.
    pub(super) showing: Lists<TransitionId>,
    /// Parts share no label, and no place whose tokens can change.
    pub(super) parts: Lists<TransitionId>,
    part_of: Vec<u32>,
    pub(super) triggers: Triggers,
}

impl Plant {
    pub(super) fn new(net: &Net, faults: &[TransitionId], hidden: &[TransitionId]) -> Result<Self> {
        let count = net.transition_count();
        let mut given = faults.iter().chain(hidden).map(|id| id.index());
        if let Some(index) = given.find(|&index| index >= count) {
            return Err(Error::invalid(format!("the net has no transition {index}")));
        }
        let (meter, hidden) = (Meter::unlimited(), HashSet::from_iter(hidden));
        let mut labels = HashMap::default();
        let label_of = Vec::from_iter(net.transitions().map(|transition| {
            let is_seen = !net.is_silent(transition) && !hidden.contains(&transition);
            let text = net.transition_label(transition);
            let (text, next) = (
                text.unwrap_or(net.transition_name(transition)),
                labels.len(),
            );
            is_seen.then(|| *labels.entry(text.to_owned()).or_insert(next as u32))
        }));
        let visible = net
            .transitions()
            .filter_map(|id| Some((label_of[id.index()]? as usize, id)));
        let showing = Lists::counted(labels.len(), visible, &meter)?;

        let mut ties = Vec::new();
        let mut tie = |together: &[TransitionId]| {
            ties.extend(
                together
                    .windows(2)
                    .map(|pair| [pair[0].index(), pair[1].index()]),
            );
        };
        showing.iter().for_each(&mut tie);
        for place in net.places() {
            let changes = |&user: &_| net.effect(user, place).is_some_and(|it| it.changes());
            if net.neighbours(place).iter().any(changes) {
                tie(net.neighbours(place));
            }
        }
        if net.has_priorities() {
            tie(&Vec::from_iter(net.transitions()));
        }
        let partition = connect(count, &ties, &meter)?;
        let ids = |part: &[u32]| {
            let mut ids = Vec::from_iter(part.iter().map(|&id| TransitionId::new(id as usize)));
            ids.sort_unstable();
            ids
        };
        let mut listed = HashSet::default();
        Ok(Self {
            net: net.clone(),
            faults: faults
                .iter()
                .copied()
                .filter(|&id| listed.insert(id))
                .collect(),
            labels,
            label_of,
            showing,
            parts: partition.components().map(ids).collect(),
            part_of: partition.numbers,
            triggers: Triggers::new(net, &meter)?,
        })
    }

    pub(super) fn label(&self, transition: TransitionId) -> Option<u32> {
        self.label_of[transition.index()]
    }

    pub(super) fn part(&self, transition: TransitionId) -> u32 {
        self.part_of[transition.index()]
    }

    pub(super) fn part_showing(&self, label: u32) -> u32 {
        self.part(self.showing[label as usize][0])
    }

    /// Why there is no verdict, if the net has an aspect other than the `heeded` ones.
    pub(super) fn refusal(&self, heeded: &[Aspect]) -> Option<Reason> {
        match Property::deadlock()
            .screen_heeding(&self.net, heeded)?
            .verdict()
        {
            Verdict::Unknown(reason) => Some(reason.clone()),
            _ => None,
        }
    }
}

/// The connected components of an undirected graph.
pub(super) fn connect(nodes: usize, ties: &[[usize; 2]], meter: &Meter) -> Result<Partition, Stop> {
    let both_ways = |&[one, other]: &[usize; 2]| [(one, other as u32), (other, one as u32)];
    let graph = Lists::counted(nodes, ties.iter().flat_map(both_ways), meter)?;
    Partition::new(nodes, |node| graph[node as usize].iter().copied(), meter)
}

/// Builds a net from copies of another's transitions, each of which stands for some `Origin`.
pub(super) struct Copier<'a, Origin> {
    net: &'a Net,
    pub(super) builder: NetBuilder,
    /// By side and place. Each side has its own copy of the places that it needs.
    places: HashMap<(usize, PlaceId), PlaceId>,
    place_count: usize,
    /// By transition of the new net.
    pub(super) origins: Vec<Origin>,
}

impl<'a, Origin> Copier<'a, Origin> {
    pub(super) fn new(net: &'a Net) -> Self {
        Self {
            net,
            builder: NetBuilder::new(),
            places: HashMap::default(),
            place_count: 0,
            origins: Vec::new(),
        }
    }

    pub(super) fn place(&mut self, tokens: u64) -> PlaceId {
        self.place_count += 1;
        self.builder
            .place(&format!("p{}", self.place_count), tokens)
    }

    /// A copy of the transition that also moves a token between the two places of each of `moves`.
    pub(super) fn transition(
        &mut self,
        (side, original): (usize, TransitionId),
        origin: Origin,
        moves: impl IntoIterator<Item = [PlaceId; 2]>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let size = 3 + self.net.effects(original).len();
        meter.spend(4 * size)?;
        meter.charge(96 * size)?;
        let copy = self.builder.transition(&format!("t{}", self.origins.len()));
        self.origins.push(origin);
        for kind in ArcKind::ALL {
            for arc in self.net.arcs(original, kind) {
                let place = self.copy_of(side, arc.place);
                self.builder.arc(kind, place, copy, arc.weight);
            }
        }
        for [from, to] in moves {
            self.builder.input(from, copy, 1).output(copy, to, 1);
        }
        Ok(())
    }

    fn copy_of(&mut self, side: usize, original: PlaceId) -> PlaceId {
        if let Some(&copy) = self.places.get(&(side, original)) {
            return copy;
        }
        let copy = self.place(self.net.initial_marking()[original.index()]);
        if let Some(capacity) = self.net.capacity(original) {
            self.builder.capacity(copy, capacity);
        }
        self.places.insert((side, original), copy);
        copy
    }
}
