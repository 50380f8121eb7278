//! Siphons and traps: sets of places that stay empty, or stay marked.

use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::{Effect, Lists, Net};
use crate::solve::Sat;

/// Both are sets in which each transition that one member obliges has a member that excuses it.
pub(crate) struct Closure {
    /// By place.
    obliged: Lists<usize>,
    excused: Lists<usize>,
    /// By transition.
    obligers: Lists<PlaceId>,
    excusers: Lists<PlaceId>,
}

impl Closure {
    /// What can mark a siphon needs a token in it.
    pub(crate) fn siphons(net: &Net) -> Self {
        Self::new(
            net,
            |effect| effect.produce > 0,
            |effect| effect.at_least > 0,
        )
    }

    /// What can take from a trap is sure to leave a token in it.
    pub(crate) fn traps(net: &Net) -> Self {
        let leaves_token = |effect: &Effect| effect.apply(effect.at_least.max(effect.consume)) > 0;
        Self::new(
            net,
            |effect| effect.consume > 0 || effect.reset,
            leaves_token,
        )
    }

    fn new(net: &Net, obliges: fn(&Effect) -> bool, excuses: fn(&Effect) -> bool) -> Self {
        let places = |role: &dyn Fn(&Effect) -> bool| -> Lists<PlaceId> {
            let of = |it| {
                net.effects(it)
                    .iter()
                    .filter(|effect| role(effect))
                    .map(|effect| effect.place)
            };
            net.transitions().map(of).collect()
        };
        let transposed = |lists: &Lists<PlaceId>| {
            let pairs = lists
                .iter()
                .enumerate()
                .flat_map(|(it, places)| places.iter().map(move |place| (place.index(), it)));
            Lists::grouped(net.place_count(), pairs)
        };
        let (obligers, excusers) = (places(&|it| obliges(it) && !excuses(it)), places(&excuses));
        Self {
            obliged: transposed(&obligers),
            excused: transposed(&excusers),
            obligers,
            excusers,
        }
    }

    /// The largest such set among `places`, which are distinct.
    pub(crate) fn largest(&self, places: &[PlaceId], meter: &Meter) -> Result<Vec<PlaceId>, Stop> {
        let (mut member, mut excuses) = (
            vec![false; self.obliged.len()],
            vec![0u32; self.obligers.len()],
        );
        meter.spend(1 + (member.len() + excuses.len()) / 64)?;
        for place in places {
            member[place.index()] = true;
            meter.spend(1 + self.excused[place.index()].len() / 4)?;
            self.excused[place.index()]
                .iter()
                .for_each(|&it| excuses[it] += 1);
        }
        let unexcused = |place: &PlaceId| {
            self.obliged[place.index()]
                .iter()
                .any(|&it| excuses[it] == 0)
        };
        let mut leaving: Vec<PlaceId> = places.iter().copied().filter(unexcused).collect();
        while let Some(place) = leaving.pop() {
            if std::mem::take(&mut member[place.index()]) {
                for &transition in &self.excused[place.index()] {
                    excuses[transition] -= 1;
                    if excuses[transition] == 0 {
                        leaving.extend(&self.obligers[transition]);
                    }
                }
            }
        }
        Ok(places
            .iter()
            .copied()
            .filter(|it| member[it.index()])
            .collect())
    }

    /// A small such set that holds `seed`, within the sorted set `whole`.
    pub(crate) fn around(&self, seed: PlaceId, whole: &[PlaceId]) -> Vec<PlaceId> {
        let (mut set, mut done) = (vec![seed], 0);
        let mut member = vec![false; self.obliged.len()];
        member[seed.index()] = true;
        while let Some(place) = set.get(done).copied() {
            done += 1;
            for &transition in &self.obliged[place.index()] {
                let mut excusers = self.excusers[transition].iter();
                if !excusers.clone().any(|it| member[it.index()])
                    && let Some(&excuser) = excusers.find(|it| whole.binary_search(it).is_ok())
                {
                    member[excuser.index()] = true;
                    set.push(excuser);
                }
            }
        }
        set.sort_unstable();
        set
    }

    fn minimal_within(&self, mut set: Vec<PlaceId>, meter: &Meter) -> Result<Vec<PlaceId>, Stop> {
        set = self.around(set[0], &set);
        // A place that a set cannot do without is needed by each of its subsets too.
        let mut needed = 0;
        while needed < set.len() {
            let smaller = self.largest(&[&set[..needed], &set[needed + 1..]].concat(), meter)?;
            if smaller.is_empty() {
                needed += 1;
            } else {
                set = smaller;
            }
        }
        Ok(set)
    }

    /// Every such set that is not empty and contains no other, in order.
    pub(crate) fn all_minimal(&self, meter: &Meter) -> Result<Vec<Vec<PlaceId>>, Stop> {
        let mut sat = Sat::new(meter);
        let chosen: Vec<_> = (0..self.obliged.len()).map(|_| sat.variable()).collect();
        let literal = |place: &PlaceId| chosen[place.index()];
        for (obligers, excusers) in self.obligers.iter().zip(self.excusers.iter()) {
            let active = sat.variable();
            obligers
                .iter()
                .try_for_each(|it| sat.clause([!literal(it), active]))?;
            sat.clause(excusers.iter().map(literal).chain([!active]))?;
        }
        sat.clause(chosen.iter().copied())?;
        let mut found = Vec::new();
        while sat.solve()? {
            let model = (0..chosen.len())
                .map(PlaceId::new)
                .filter(|it| sat.holds(literal(it)));
            let set = self.minimal_within(model.collect(), meter)?;
            sat.clause(set.iter().map(|it| !literal(it)))?;
            meter.count("sets", found.len() as u64 + 1)?;
            meter.charge(3 * size_of_val(set.as_slice()))?;
            meter.push(&mut found, set)?;
        }
        found.sort_unstable();
        Ok(found)
    }
}
