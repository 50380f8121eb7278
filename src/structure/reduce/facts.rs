//! What holds in every reachable marking and is cheap to find: bounds on places, and pairs of places
//! that are never marked together.

use smallvec::SmallVec;

use super::pairs::Pairs;
use super::units::bound_by_units;
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::logic::{Formula, Ltl, Node, Property, Question, Sum};
use crate::net::{Effect, Net};
use crate::structure::PlaceBounds;

/// The most ways to meet a predicate that are told apart, and the most places in one.
const MOST_WAYS: usize = 32;
const MOST_MARKED: usize = 32;

/// Places that are all marked.
type Way = SmallVec<[PlaceId; 4]>;

pub(crate) struct Facts {
    /// By place, with `u64::MAX` for no bound.
    most: Vec<u64>,
    pairs: Option<Pairs>,
}

impl Facts {
    /// What about `work` operations on words find.
    pub(crate) fn of(net: &Net, work: usize, meter: &Meter) -> Result<Self, Stop> {
        let pairs = Pairs::of(net, work, meter)?;
        let by_pairs = |place| pairs.as_ref().and_then(|pairs| pairs.most(place));
        let by_pairs = |place| by_pairs(place).unwrap_or(u64::MAX);
        let mut most: Vec<u64> = net.places().map(by_pairs).collect();
        bound_by_units(net, &mut most, meter)?;
        if most.contains(&u64::MAX) {
            let bounds = PlaceBounds::of(net, work / 128, &meter.scoped())?;
            for (most, bound) in most.iter_mut().zip(bounds.most) {
                *most = bound.map_or(*most, |bound| bound.min(*most));
            }
        }
        Ok(Self { most, pairs })
    }

    pub(super) fn most(&self, place: PlaceId) -> u64 {
        self.most[place.index()]
    }

    /// A value that a sum with positive weights never passes.
    pub(crate) fn ceiling(&self, sum: &Sum, meter: &Meter) -> Result<Option<u128>, Stop> {
        // Of a set of places that are never marked in pairs, only the fullest counts.
        let mut sets = Vec::<(Vec<PlaceId>, u128)>::new();
        for (position, &(place, weight)) in sum.terms().iter().enumerate() {
            if self.most(place) == u64::MAX {
                return Ok(None);
            }
            let most = u128::from(self.most(place)) * u128::from(weight.unsigned_abs());
            let pairs = self.pairs.as_ref();
            meter.spend(pairs.map_or(1, |_| position / 8))?;
            let apart = pairs.and_then(|pairs| {
                let is_apart = |other: &PlaceId| !pairs.together(place, *other);
                sets.iter_mut().find(|set| set.0.iter().all(is_apart))
            });
            match apart {
                Some((places, fullest)) => {
                    places.push(place);
                    *fullest = most.max(*fullest);
                }
                None => sets.push((vec![place], most)),
            }
        }
        Ok(Some(sets.iter().map(|set| set.1).sum()))
    }

    /// False if a transition with these effects is never enabled.
    pub(super) fn allows(&self, effects: &[Effect]) -> bool {
        let fits = |effect: &Effect| effect.at_least <= self.most(effect.place);
        effects.iter().all(fits)
            && self
                .pairs
                .as_ref()
                .is_none_or(|pairs| pairs.allows(effects))
    }

    /// A screened property with the same answer, and without what these facts settle.
    pub(super) fn applied_to(&self, net: &Net, property: &Property) -> Property {
        let question = match property.question() {
            Question::Holds(formula) => Question::Holds(self.fold(net, formula)),
            Question::Ltl(formula) => Question::Ltl(Ltl(self.fold(net, &formula.0))),
            Question::OneSafe if self.most.iter().all(|&most| most <= 1) => {
                Question::Holds(Formula::constant(true))
            }
            other => other.clone(),
        };
        Property::new(property.name(), question)
    }

    /// A formula with the same value in every reachable marking.
    pub(crate) fn fold(&self, net: &Net, formula: &Formula) -> Formula {
        let bounded = formula.within(net, &|place| (0, self.most(place)));
        bounded.substitute(&mut |part| match part.node() {
            Node::Enabled(transitions) => {
                let firable = transitions
                    .iter()
                    .filter(|&&one| self.allows(net.effects(one)));
                Some(Formula::some_enabled(firable.copied()))
            }
            Node::And(_) | Node::Or(_) if !part.is_temporal() && part.size() <= 256 => {
                let is_never = |&value: &bool| self.ways(net, part, value).is_empty();
                let never = [true, false].into_iter().find(is_never);
                never.map(|value| Formula::constant(!value))
            }
            _ => None,
        })
    }

    /// A reachable marking in which the predicate has the `wanted` value is one of these ways.
    fn ways(&self, net: &Net, predicate: &Formula, wanted: bool) -> Vec<Way> {
        let anyhow = || vec![Way::new()];
        let ways = predicate.descend(|| match predicate.node() {
            Node::AtMost(sum, bound) => vec![self.needed_by(sum, *bound, wanted)],
            Node::Enabled(transitions) if wanted && transitions.len() <= MOST_WAYS => {
                let effects = transitions.iter().map(|&one| net.effects(one));
                let needs = |effects: &[Effect]| {
                    let needed = effects.iter().filter(|effect| effect.at_least > 0);
                    needed
                        .take(MOST_MARKED)
                        .map(|effect| effect.place)
                        .collect()
                };
                effects
                    .filter(|effects| self.allows(effects))
                    .map(needs)
                    .collect()
            }
            Node::Not(inner) => self.ways(net, inner, !wanted),
            node @ (Node::And(parts) | Node::Or(parts)) => {
                let each = parts.iter().map(|part| self.ways(net, part, wanted));
                match matches!(node, Node::And(_)) == wanted {
                    true => each.fold(anyhow(), |so_far, more| self.joint(so_far, &more)),
                    false => each.flatten().collect(),
                }
            }
            _ => anyhow(),
        });
        if ways.len() > MOST_WAYS {
            anyhow()
        } else {
            ways
        }
    }

    /// The places without whose tokens the comparison cannot have the `wanted` value.
    fn needed_by(&self, sum: &Sum, bound: i128, wanted: bool) -> Way {
        let helpers = || sum.terms().iter().filter(|term| (term.1 < 0) == wanted);
        let most = |&(place, weight): &(PlaceId, i64)| {
            i128::from(weight.unsigned_abs()) * i128::from(self.most(place))
        };
        let (all, least): (i128, _) = (
            helpers().map(most).sum(),
            if wanted { -bound } else { bound + 1 },
        );
        let needed = helpers().filter(|term| all - most(term) < least);
        needed.take(MOST_MARKED).map(|term| term.0).collect()
    }

    fn joint(&self, some: Vec<Way>, others: &[Way]) -> Vec<Way> {
        let agree = |one: PlaceId, other: PlaceId| {
            one == other
                || self
                    .pairs
                    .as_ref()
                    .is_none_or(|pairs| pairs.together(one, other))
        };
        let mut joint = Vec::new();
        for (way, other) in some
            .iter()
            .flat_map(|way| others.iter().map(move |other| (way, other)))
        {
            if way
                .iter()
                .all(|&one| other.iter().all(|&more| agree(one, more)))
            {
                joint.push(way.iter().chain(other).copied().take(MOST_MARKED).collect());
            }
        }
        if joint.len() > MOST_WAYS { some } else { joint }
    }
}
