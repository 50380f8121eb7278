//! Siphons and traps: sets of places that stay empty, or stay marked.

use crate::base::{Meter, Stop};
use crate::net::{Effect, Lists, Net};
use crate::solve::{Literal, Sat, TRUE};
use crate::{PlaceId, TransitionId};

impl Effect {
    /// Whether firing can leave the place empty when it was not.
    pub(crate) fn takes(&self) -> bool {
        self.consume > 0 || self.reset
    }

    /// Whether the place is sure to be marked after a firing.
    pub(crate) fn leaves_token(&self) -> bool {
        self.apply(self.at_least.max(self.consume)) > 0
    }
}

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
            net.transitions(),
            |effect| effect.produce > 0,
            |effect| effect.at_least > 0,
        )
    }

    /// What can take from a trap is sure to leave a token in it.
    pub(crate) fn traps(net: &Net) -> Self {
        Self::traps_among(net, net.transitions())
    }

    /// The traps of the net that has only these transitions.
    pub(crate) fn traps_among(
        net: &Net,
        transitions: impl Iterator<Item = TransitionId> + Clone,
    ) -> Self {
        Self::new(net, transitions, Effect::takes, Effect::leaves_token)
    }

    fn new(
        net: &Net,
        transitions: impl Iterator<Item = TransitionId> + Clone,
        obliges: fn(&Effect) -> bool,
        excuses: fn(&Effect) -> bool,
    ) -> Self {
        let places = |role: &dyn Fn(&Effect) -> bool| -> Lists<PlaceId> {
            let of = |transition| {
                net.effects(transition)
                    .iter()
                    .filter(|effect| role(effect))
                    .map(|effect| effect.place)
            };
            transitions.clone().map(of).collect()
        };
        let transposed = |lists: &Lists<PlaceId>| {
            let pairs = lists.iter().enumerate().flat_map(|(transition, places)| {
                places.iter().map(move |place| (place.index(), transition))
            });
            Lists::grouped(net.place_count(), pairs)
        };
        let (obligers, excusers) = (
            places(&|effect| obliges(effect) && !excuses(effect)),
            places(&excuses),
        );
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
                .for_each(|&transition| excuses[transition] += 1);
        }
        let unexcused = |place: &PlaceId| {
            self.obliged[place.index()]
                .iter()
                .any(|&transition| excuses[transition] == 0)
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
            .filter(|place| member[place.index()])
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
                if !excusers.clone().any(|place| member[place.index()])
                    && let Some(&excuser) =
                        excusers.find(|place| whole.binary_search(place).is_ok())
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
        let mut needed = vec![false; self.obliged.len()];
        let mut doubtful = set.clone();
        // In the order of the net, a sequence of places could lose one for each pass over it.
        fastrand::Rng::with_seed(1).shuffle(&mut doubtful);
        for place in doubtful {
            let Some(at) = set
                .binary_search(&place)
                .ok()
                .filter(|_| !needed[place.index()])
            else {
                continue;
            };
            let smaller = self.largest(&[&set[..at], &set[at + 1..]].concat(), meter)?;
            if smaller.is_empty() {
                self.note_needed(place, &set, &mut needed, meter)?;
            } else {
                set = smaller;
            }
        }
        Ok(set)
    }

    /// A needed place needs any other that alone in `set` excuses one of its transitions.
    fn note_needed(
        &self,
        place: PlaceId,
        set: &[PlaceId],
        needed: &mut [bool],
        meter: &Meter,
    ) -> Result<(), Stop> {
        let mut waiting = vec![place];
        while let Some(place) = waiting.pop() {
            if std::mem::replace(&mut needed[place.index()], true) {
                continue;
            }
            for &transition in &self.obliged[place.index()] {
                meter.spend(self.excusers[transition].len())?;
                let mut excusers = self.excusers[transition]
                    .iter()
                    .filter(|place| set.binary_search(place).is_ok());
                waiting.extend(excusers.next().filter(|_| excusers.next().is_none()));
            }
        }
        Ok(())
    }

    /// Every such set that is not empty and contains no other, in order.
    pub(crate) fn all_minimal(&self, meter: &Meter) -> Result<Vec<Vec<PlaceId>>, Stop> {
        let mut sat = Sat::new();
        let chosen: Vec<Literal> = (0..self.obliged.len())
            .map(|_| sat.fresh())
            .collect::<Result<_, _>>()?;
        let literal = |place: &PlaceId| chosen[place.index()];
        for (obligers, excusers) in self.obligers.iter().zip(self.excusers.iter()) {
            let active = sat.fresh()?;
            obligers
                .iter()
                .try_for_each(|place| sat.add(&[-literal(place), active], meter))?;
            sat.add(
                &Vec::from_iter(excusers.iter().map(literal).chain([-active])),
                meter,
            )?;
        }
        // The solver rescans a clause for each literal that turns false, so this one comes in parts.
        let parts = chosen.chunks(128).map(|part| sat.any(part.to_vec(), meter));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        sat.add(&parts, meter)?;
        let (mut found, mut work) = (Vec::new(), usize::MAX);
        while sat.solve(TRUE, &mut work, meter)?.ok_or(Stop::Time)? {
            let model = (0..chosen.len())
                .map(PlaceId::new)
                .filter(|place| sat.holds(literal(place)));
            let set = self.minimal_within(model.collect(), meter)?;
            sat.add(
                &Vec::from_iter(set.iter().map(|place| -literal(place))),
                meter,
            )?;
            meter.count("sets", found.len() as u64 + 1)?;
            meter.charge(size_of_val(set.as_slice()))?;
            meter.push(&mut found, set)?;
        }
        found.sort_unstable();
        Ok(found)
    }
}
