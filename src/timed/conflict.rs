//! What transitions share, and the conflict sets that follow from it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::model::Rank;
use crate::base::expr::Footprint;
use crate::base::{Lists, Meter, Stop};
use crate::net::{ArcKind, Net};
use crate::{PlaceId, TransitionId};

/// Something that starting one transition can change and another can depend on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shared {
    Tokens(PlaceId),
    /// What is left of a capacity.
    Room(PlaceId),
    Slot(usize),
    /// An array, as written at constant indexes and used at computed ones.
    SomeSlot(usize),
    /// An array, as written at computed indexes and used at any.
    AnySlot(usize),
}

#[derive(Default)]
struct Parties {
    changers: Vec<TransitionId>,
    users: Vec<TransitionId>,
    /// The users that a change can enable or disable in a way that their arcs do not show.
    retested: Vec<TransitionId>,
}

pub(super) struct Sharing {
    parties: Vec<Parties>,
    /// By transition, the positions in `parties` that it changes and that have retests.
    disturbed: Lists<usize>,
}

impl Sharing {
    pub(super) fn of(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        let mut all = BTreeMap::new();
        for id in net.transitions() {
            meter.spend(16)?;
            note_arcs(net, id, &mut all);
            note_variables(net, id, &mut all);
        }
        let mut parties = Vec::new();
        meter.reserve(&mut parties, all.len())?;
        parties.extend(all.into_values());
        for party in &mut parties {
            party.changers.dedup();
            party.retested.dedup();
        }
        let retested = parties
            .iter()
            .enumerate()
            .filter(|(_, party)| !party.retested.is_empty());
        let disturbed = retested.flat_map(|(position, party)| {
            party.changers.iter().map(move |id| (id.index(), position))
        });
        Ok(Self {
            disturbed: Lists::grouped(net.transition_count(), disturbed),
            parties,
        })
    }

    pub(super) fn disturbed_by(&self, id: TransitionId) -> &[usize] {
        &self.disturbed[id.index()]
    }

    pub(super) fn retests(&self, ranks: &[Rank]) -> Lists<Rank> {
        self.parties
            .iter()
            .map(|party| party.retested.iter().map(|id| ranks[id.index()]))
            .collect()
    }

    /// The sets in the order of their first transitions, each in the net's order.
    pub(super) fn conflict_sets(&self) -> Vec<Vec<TransitionId>> {
        let mut leaders: Vec<usize> = (0..self.disturbed.len()).collect();
        for party in &self.parties {
            let (Some(first), false) = (party.changers.first(), party.users.is_empty()) else {
                continue;
            };
            for other in party.changers.iter().chain(&party.users) {
                let pair = [first, other].map(|id| leader(&mut leaders, id.index()));
                leaders[pair[0].max(pair[1])] = pair[0].min(pair[1]);
            }
        }
        let mut sets = vec![Vec::new(); leaders.len()];
        for index in 0..leaders.len() {
            sets[leader(&mut leaders, index)].push(TransitionId::new(index));
        }
        sets.retain(|set| !set.is_empty());
        sets
    }
}

fn leader(leaders: &mut [usize], mut member: usize) -> usize {
    while leaders[member] != member {
        leaders[member] = leaders[leaders[member]];
        member = leaders[member];
    }
    member
}

/// Outputs appear only when a firing ends, so they join nothing unless they need room.
fn note_arcs(net: &Net, id: TransitionId, all: &mut BTreeMap<Shared, Parties>) {
    for kind in ArcKind::ALL {
        let removes = matches!(kind, ArcKind::Input | ArcKind::Reset);
        for arc in net.arcs(id, kind) {
            if kind != ArcKind::Output {
                let tokens = all.entry(Shared::Tokens(arc.place)).or_default();
                tokens.users.push(id);
                tokens.changers.extend(removes.then_some(id));
            }
            if net.capacity(arc.place).is_some() && (removes || kind == ArcKind::Output) {
                let room = all.entry(Shared::Room(arc.place)).or_default();
                room.changers.push(id);
                room.users.extend((!removes).then_some(id));
                room.retested.extend((!removes).then_some(id));
            }
        }
    }
}

fn note_variables(net: &Net, id: TransitionId, all: &mut BTreeMap<Shared, Parties>) {
    let interpretation = net.interpretation();
    let (mut tested, mut used) = (Footprint::default(), Footprint::default());
    if let Some(guard) = interpretation.guards.get(&id) {
        interpretation.variables.note_reads(guard, &mut tested);
    }
    if let Some(action) = interpretation.actions.get(&id) {
        interpretation.variables.note_effects(action, &mut used);
    }
    let variable = |slots: &Range<usize>| {
        net.variables()
            .partition_point(|known| known.slots().end <= slots.start)
    };
    let uses = used
        .reads
        .iter()
        .chain(&used.writes)
        .map(|slots| (slots, false));
    for (slots, in_guard) in uses.chain(tested.reads.iter().map(|slots| (slots, true))) {
        let part = if slots.len() == 1 {
            Shared::Slot(slots.start)
        } else {
            Shared::SomeSlot(variable(slots))
        };
        for shared in [part, Shared::AnySlot(variable(slots))] {
            let party = all.entry(shared).or_default();
            party.users.push(id);
            party.retested.extend(in_guard.then_some(id));
        }
    }
    for slots in &used.writes {
        let changed = match slots.len() {
            1 => [Shared::Slot(slots.start), Shared::SomeSlot(variable(slots))],
            _ => [Shared::AnySlot(variable(slots)); 2],
        };
        for shared in changed {
            all.entry(shared).or_default().changers.push(id);
        }
    }
}
