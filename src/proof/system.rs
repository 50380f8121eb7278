//! The transitions as tests and changes of counters.
//!
//! Guards and priorities are left out. They only forbid firings, so an invariant of the system is
//! one of the net.

use super::{Weights, plus};
use crate::base::{Lists, Meter};
use crate::net::{ArcKind, Net};
use crate::{Error, Result};

/// The `most` of a transition that minds no number of tokens.
pub(crate) const NO_LIMIT: i64 = i64::MAX;

/// What a transition asks of a place, and does to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Touch {
    pub(crate) place: u32,
    pub(crate) least: i64,
    pub(crate) most: i64,
    /// Whether the place is emptied before `change` is added.
    pub(crate) resets: bool,
    pub(crate) change: i64,
}

impl Touch {
    fn nothing(place: u32) -> Self {
        Self {
            place,
            least: 0,
            most: NO_LIMIT,
            resets: false,
            change: 0,
        }
    }

    pub(crate) fn changes(&self) -> bool {
        self.resets || self.change != 0
    }
}

pub(crate) struct System {
    pub(crate) initial: Vec<i64>,
    /// By transition, sorted by place.
    pub(crate) rules: Lists<Touch>,
    /// By place, the transitions that change it.
    pub(crate) changers: Lists<(u32, Touch)>,
}

fn narrow(number: i128) -> Result<i64> {
    i64::try_from(number).map_err(|_| Error::overflow("a fused place has too many tokens"))
}

impl System {
    pub(crate) fn of(net: &Net, meter: &Meter) -> Result<Self> {
        let (mut rules, mut arcs) = (Lists::default(), Vec::new());
        for transition in net.transitions() {
            arcs.clear();
            for kind in ArcKind::ALL {
                let of_kind = net.arcs(transition, kind).iter();
                arcs.extend(of_kind.map(|arc| (arc.place, kind, arc.weight.cast_signed())));
            }
            meter.spend(1 + arcs.len())?;
            arcs.sort_unstable();
            let touches = arcs.chunk_by(|one, other| one.0 == other.0).map(|arcs| {
                let weight = |kind| arcs.iter().find(|arc| arc.1 == kind).map(|arc| arc.2);
                let (taken, given) = (weight(ArcKind::Input), weight(ArcKind::Output));
                let resets = weight(ArcKind::Reset).is_some();
                let change = given.unwrap_or(0) - taken.filter(|_| !resets).unwrap_or(0);
                let room = match given.and(net.capacity(arcs[0].0)) {
                    Some(capacity) if i128::from(capacity) < change.into() => -1,
                    Some(capacity) if !resets => {
                        narrow(i128::from(capacity) - i128::from(change)).unwrap_or(NO_LIMIT)
                    }
                    _ => NO_LIMIT,
                };
                Touch {
                    place: arcs[0].0.index() as u32,
                    least: taken.max(weight(ArcKind::Read)).unwrap_or(0),
                    most: weight(ArcKind::Inhibitor).map_or(room, |limit| room.min(limit - 1)),
                    resets,
                    change,
                }
            });
            rules.try_push(touches, meter)?;
        }
        let initial = net.initial_marking().iter();
        Self::new(
            initial.map(|tokens| tokens.cast_signed()).collect(),
            rules,
            meter,
        )
    }

    pub(crate) fn new(initial: Vec<i64>, rules: Lists<Touch>, meter: &Meter) -> Result<Self> {
        meter.charge(2 * size_of_val(rules.items()) + 16 * initial.len())?;
        meter.spend(rules.items().len() + initial.len())?;
        let changes = (0..).zip(rules.iter()).flat_map(|(transition, touches)| {
            let changing = touches.iter().filter(|touch| touch.changes());
            changing.map(move |&touch| (touch.place as usize, (transition, touch)))
        });
        Ok(Self {
            changers: Lists::grouped(initial.len(), changes),
            initial,
            rules,
        })
    }

    /// The image whose places are these `sums`. Whenever a transition fires here it can fire
    /// there, to the image of the result. So an invariant of the image is one of this system.
    ///
    /// That justifies removing places, and agglomerating transitions: a step between places that
    /// are fused changes nothing.
    pub(crate) fn fused(&self, sums: &[Weights], meter: &Meter) -> Result<Self> {
        meter.charge(sums.iter().map(|sum| 48 * sum.len()).sum())?;
        let members = (0..).zip(sums).flat_map(|(fused, sum)| {
            (sum.iter()).map(move |&(place, weight)| (place as usize, (fused, weight)))
        });
        let sums_of: Lists<(u32, i64)> = Lists::grouped(self.initial.len(), members);
        if sums_of.items().iter().any(|&(_, weight)| weight <= 0) {
            return Err(Error::invalid("a fused place has a weight below 1"));
        }
        let (mut rules, mut shares) = (Lists::default(), Vec::new());
        for touches in self.rules.iter() {
            shares.clear();
            for touch in touches {
                let fused = sums_of[touch.place as usize].iter();
                shares.extend(fused.map(|&(place, weight)| (place, weight, touch)));
            }
            meter.spend(1 + touches.len() + shares.len())?;
            shares.sort_unstable_by_key(|share| share.0);
            let mut image = Vec::new();
            for shares in shares.chunk_by(|one, other| one.0 == other.0) {
                let mut sum = Touch::nothing(shares[0].0);
                for &(place, weight, touch) in shares {
                    if let [(_, 1)] = sums[place as usize][..] {
                        sum = Touch { place, ..*touch };
                    } else if touch.resets {
                        return Err(Error::invalid("a place that is reset cannot be fused"));
                    } else {
                        sum.least = narrow(plus(sum.least.into(), weight, touch.least)?)?;
                        sum.change = narrow(plus(sum.change.into(), weight, touch.change)?)?;
                    }
                }
                image.push(sum);
            }
            rules.try_push(image, meter)?;
        }
        let initial = sums.iter().map(|sum| narrow(self.at_first(sum)?));
        Self::new(initial.collect::<Result<_>>()?, rules, meter)
    }

    /// The value of a sum of places in the initial marking.
    pub(crate) fn at_first(&self, sum: &[(u32, i64)]) -> Result<i128> {
        sum.iter().try_fold(0, |total, &(place, weight)| {
            plus(total, weight, self.initial[place as usize])
        })
    }
}
