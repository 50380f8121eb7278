//! Sets of places that can share a level, as they hold at most one token between them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::hypergraph::unit_order;
use crate::PlaceId;
use crate::engines::diagram::layout::Layout;
use crate::engines::diagram::skeleton::Skeleton;
use crate::net::{Effect, Lists};

/// Disjoint groups, in the making.
pub(super) struct Groups<'a> {
    skeleton: &'a Skeleton,
    /// By place, whether it can still join a group.
    is_free: Vec<bool>,
    /// By place, the first place of its group.
    leaders: Vec<PlaceId>,
}

impl<'a> Groups<'a> {
    pub(super) fn new(skeleton: &'a Skeleton) -> Self {
        let net = &skeleton.net;
        let mut is_free: Vec<bool> =
            (net.initial_marking().iter().map(|&tokens| tokens <= 1)).collect();
        for effect in net
            .transitions()
            .flat_map(|transition| net.effects(transition))
        {
            is_free[effect.place.index()] &= !effect.reset && effect.at_most == u64::MAX;
        }
        Self {
            skeleton,
            is_free,
            leaders: net.places().collect(),
        }
    }

    fn free(&self, set: &[PlaceId]) -> Vec<PlaceId> {
        let places = set.iter().copied();
        places.filter(|place| self.is_free[place.index()]).collect()
    }

    fn take(&mut self, places: &[PlaceId]) {
        let initial = self.skeleton.net.initial_marking();
        if places.len() > 1
            && places
                .iter()
                .map(|place| initial[place.index()])
                .sum::<u64>()
                <= 1
        {
            for place in places {
                (self.is_free[place.index()], self.leaders[place.index()]) = (false, places[0]);
            }
        }
    }

    /// Takes these as they are, and keeps even a single place out of other groups.
    pub(super) fn exactly(mut self, sets: &[Vec<PlaceId>]) -> Self {
        for set in sets {
            self.take(set);
            self.is_free[set[0].index()] = false;
        }
        self
    }

    /// Takes the file's units at their word.
    pub(super) fn units(mut self) -> Self {
        for unit in self.skeleton.net.units() {
            self.take(&self.free(&unit.places));
        }
        self
    }

    /// Takes whole sets only, the smallest first. They tend to be variables and processes.
    pub(super) fn smallest(mut self, sets: &[Vec<PlaceId>]) -> Self {
        let mut sets: Vec<&Vec<PlaceId>> = sets.iter().collect();
        sets.sort_by_key(|set| set.len());
        for set in sets {
            if set.iter().all(|place| self.is_free[place.index()]) {
                self.take(set);
            }
        }
        self
    }

    /// Takes what is left of each set, the most first.
    pub(super) fn largest(mut self, sets: &[Vec<PlaceId>]) -> Self {
        let sized = sets
            .iter()
            .enumerate()
            .map(|(index, set)| (set.len(), Reverse(index)));
        let mut queue: BinaryHeap<_> = sized.collect();
        while let Some((size, Reverse(index))) = queue.pop() {
            let free = self.free(&sets[index]);
            if free.len() == size {
                self.take(&free);
            } else if free.len() > 1 {
                queue.push((free.len(), Reverse(index)));
            }
        }
        self
    }

    /// The groups and the places that are left, in the order of the file or of its units.
    pub(super) fn layout(self) -> Layout {
        let mut numbers = vec![None; self.leaders.len()];
        let mut count = 0;
        for place in unit_order(&self.skeleton.net) {
            numbers[self.leaders[place.index()].index()].get_or_insert_with(|| {
                count += 1;
                count - 1
            });
        }
        let numbered =
            |place: PlaceId| Some((numbers[self.leaders[place.index()].index()]?, place));
        let places = self.along_the_flow().into_iter().filter_map(numbered);
        Layout::new(Lists::grouped(count, places))
    }

    /// The places, such that within a group a token mostly moves forwards. One round of sweeps then
    /// takes it far.
    fn along_the_flow(&self) -> Vec<PlaceId> {
        let net = &self.skeleton.net;
        let (mut moves, mut is_entered) = (Vec::new(), vec![false; net.place_count()]);
        for effects in self.skeleton.changing() {
            let leader = |effect: &&Effect| self.leaders[effect.place.index()];
            let mut changes: Vec<&Effect> =
                effects.iter().filter(|effect| effect.changes()).collect();
            changes.sort_by_key(|effect| (leader(effect), effect.delta()));
            for alike in changes.chunk_by(|one, other| leader(one) == leader(other)) {
                match alike {
                    [from, to] => moves.push((from.place.index(), to.place)),
                    [only] => is_entered[only.place.index()] |= only.delta() > 0,
                    _ => {}
                }
            }
        }
        let moves = Lists::grouped(net.place_count(), moves);
        let marked = net
            .places()
            .filter(|place| net.initial_marking()[place.index()] > 0);
        let entered = net.places().filter(|place| is_entered[place.index()]);
        let (mut is_seen, mut finished) = (vec![false; net.place_count()], Vec::new());
        for root in marked.chain(entered).chain(net.places()) {
            if std::mem::replace(&mut is_seen[root.index()], true) {
                continue;
            }
            let (start, mut path) = (finished.len(), vec![(root, moves[root.index()].iter())]);
            while let Some((place, onward)) = path.last_mut() {
                match onward.find(|next| !std::mem::replace(&mut is_seen[next.index()], true)) {
                    Some(&next) => path.push((next, moves[next.index()].iter())),
                    None => {
                        finished.push(*place);
                        path.pop();
                    }
                }
            }
            finished[start..].reverse();
        }
        finished
    }
}
