//! A net as vectors, with its place invariants.

use super::congruences::congruences;
use super::points::Points;
use super::region::Region;
use super::{fits, refusal};
use crate::Result;
use crate::base::Meter;
use crate::net::{Effect, Net};
use crate::solve::sparse::SparseVector;
use crate::structure::firable::may_fire;
use crate::structure::{flow_basis, size_of_net};

/// A set of columns is one number.
pub(super) const MOST_PLACES: usize = u128::BITS as usize;
/// In nodes and arcs, with those that never matter.
const LARGEST_NET: usize = 1 << 16;
const MOST_TRANSITIONS: usize = 1024;
pub(super) const MOST_TOKENS: i64 = 1 << 40;
const HEAVIEST: u64 = 1 << 20;

/// What a firing does to a place: there are at least `after` tokens then, and `change` more.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) place: usize,
    pub(super) after: i64,
    pub(super) change: i64,
}

#[derive(Clone)]
pub(super) struct System {
    /// So many places are the net's places that can change. The tokens of the others follow from
    /// theirs: first some count firings, and then each congruence has one for its quotient.
    pub(super) own_places: usize,
    pub(super) first_quotient: usize,
    pub(super) initial: Vec<i64>,
    /// The tokens of the places that are left out.
    pub(super) constants: Vec<u64>,
    /// The transitions that may fire.
    pub(super) moves: Vec<Vec<Link>>,
    /// A basis of the invariants, each with its value.
    pub(super) invariants: Vec<(SparseVector, i64)>,
}

impl System {
    pub(super) fn new(net: &Net, meter: &Meter) -> Result<Self> {
        let all = || net.transitions().map(|transition| net.effects(transition));
        let tokens = net.initial_marking();
        if tokens.iter().all(|&tokens| tokens <= 1) {
            return Err(refusal("no place starts with several tokens"));
        }
        if size_of_net(net) > LARGEST_NET {
            return Err(refusal("it is too large"));
        }
        let firing = all().zip(may_fire(tokens, all())).filter(|pair| pair.1);
        let firing: Vec<&[Effect]> = firing.map(|pair| pair.0).collect();
        let mut varies = vec![false; tokens.len()];
        for effect in firing.iter().copied().flatten() {
            varies[effect.place.index()] |= effect.changes();
        }
        let (places, constants): (Vec<usize>, _) = (0..tokens.len()).partition(|&at| varies[at]);
        if places.len() > MOST_PLACES || firing.len() > MOST_TRANSITIONS {
            return Err(refusal("it is too large"));
        }
        // A transition that may fire passes its tests of constant places.
        let link = |effect: &Effect| {
            let place = places.binary_search(&effect.place.index()).ok()?;
            Some(if effect.reset || effect.at_most < u64::MAX {
                Err(refusal(
                    "it has an inhibitor arc, a reset arc or a capacity",
                ))
            } else {
                fits(
                    (effect.at_least.max(effect.produce) <= HEAVIEST).then(|| Link {
                        place,
                        after: effect.at_least as i64 + effect.delta(),
                        change: effect.delta(),
                    }),
                )
            })
        };
        let links = |effects: &&[Effect]| effects.iter().filter_map(link).collect();
        let modest = |&place: &usize| {
            fits((tokens[place] <= MOST_TOKENS as u64).then_some(tokens[place] as i64))
        };
        let mut system = Self {
            own_places: places.len(),
            first_quotient: 0,
            initial: places.iter().map(modest).collect::<Result<_>>()?,
            constants: constants.into_iter().map(|place| tokens[place]).collect(),
            moves: firing.iter().map(links).collect::<Result<_>>()?,
            invariants: Vec::new(),
        };
        system.add_counters(&system.needed_counters(meter)?);
        system.add_quotients(meter)?;
        system.with_invariants(meter)
    }

    pub(super) fn places(&self) -> usize {
        self.initial.len()
    }

    /// The markings that enable each move.
    pub(super) fn guards(&self) -> impl Iterator<Item = Region> {
        self.moves.iter().map(|links| {
            let mut guard = Region::everything(self.places());
            for link in links.iter().filter(|link| link.place < self.own_places) {
                guard.0[link.place].0 = link.after - link.change;
            }
            guard
        })
    }

    /// The marking tells how often a move has fired if that is in no transition invariant. These
    /// are the moves for which the place invariants alone would allow a negative number.
    fn needed_counters(&self, meter: &Meter) -> Result<Vec<usize>> {
        let meter = &Meter::new(&meter.remaining());
        let changes = |links: &Vec<Link>| {
            let changing = links.iter().filter(|link| link.change != 0);
            Some(Vec::from_iter(
                changing.map(|link| (link.place as u32, link.change)),
            ))
        };
        let rows = self.moves.iter().map(changes).collect();
        let mut counted = vec![true; self.moves.len()];
        for (index, _) in flow_basis(rows, self.places(), meter)?.concat() {
            counted[index as usize] = false;
        }
        let counted = Vec::from_iter((0..counted.len()).filter(|&index| counted[index]));
        let mut trial = self.clone();
        trial.add_counters(&counted);
        let mut points = Points::new(&trial.with_invariants(meter)?, meter)?;
        let mut needed = Vec::new();
        for (place, index) in (self.places()..).zip(counted) {
            if !points.release(place, meter)? {
                needed.push(index);
            }
        }
        Ok(needed)
    }

    fn add_counters(&mut self, counted: &[usize]) {
        for &index in counted {
            self.moves[index].push(Link {
                place: self.initial.len(),
                after: 1,
                change: 1,
            });
            self.initial.push(0);
        }
    }

    /// Makes each congruence an invariant. No quotient is negative, since no weight is.
    fn add_quotients(&mut self, meter: &Meter) -> Result<()> {
        self.first_quotient = self.places();
        let mut rows = vec![vec![0; self.moves.len()]; self.places()];
        for (index, links) in self.moves.iter().enumerate() {
            (links.iter()).for_each(|link| rows[link.place][index] = link.change);
        }
        for (divisor, weights) in congruences(rows, meter)? {
            let quotient = |terms: &mut dyn Iterator<Item = (usize, i64)>, most: i64| {
                let weighed = terms.filter_map(|(place, tokens)| {
                    Some(i128::from(*weights.get(place)?) * i128::from(tokens))
                });
                let quotient = weighed.sum::<i128>() / i128::from(divisor);
                fits((quotient.abs() <= most.into()).then_some(quotient as i64))
            };
            let place = self.places();
            for links in &mut self.moves {
                let mut changes = links.iter().map(|link| (link.place, link.change));
                let change = quotient(&mut changes, HEAVIEST as i64)?;
                links.push(Link {
                    place,
                    after: 0,
                    change,
                });
            }
            let tokens = quotient(&mut self.initial.iter().copied().enumerate(), MOST_TOKENS)?;
            self.initial.push(tokens);
        }
        Ok(())
    }

    fn with_invariants(mut self, meter: &Meter) -> Result<Self> {
        let mut rows = vec![Vec::new(); self.places()];
        for (index, links) in (0..).zip(&self.moves) {
            for link in links.iter().filter(|link| link.change != 0) {
                rows[link.place].push((index, link.change));
            }
        }
        let rows = rows.into_iter().map(Some).collect();
        for flow in flow_basis(rows, self.moves.len(), &meter.scoped())? {
            let value = flow.iter().try_fold(0i64, |sum, &(place, weight)| {
                sum.checked_add(weight.checked_mul(self.initial[place as usize])?)
            });
            self.invariants.push((flow, fits(value)?));
        }
        Ok(self)
    }
}

/// The marking before a firing that ends in `marking`, if there is one.
pub(super) fn before(marking: &[i64], links: &[Link]) -> Option<Vec<i64>> {
    let is_possible = links.iter().all(|link| marking[link.place] >= link.after);
    let mut earlier = is_possible.then(|| marking.to_vec())?;
    (links.iter()).for_each(|link| earlier[link.place] -= link.change);
    Some(earlier)
}
