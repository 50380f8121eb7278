//! A goal in the form that steers a walk. It only guides, and never says that the goal is met.

use crate::PlaceId;
use crate::base::{Lists, Meter, Stop};
use crate::engines::tracker::Tracker;
use crate::logic::{Formula, Node};
use crate::net::Net;
use crate::solve::sparse::{SparseVector, collect};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// The part's terms sum to this much or more.
    AtLeast(i128),
    Dead,
    All,
    Any,
}

/// A predicate without negation. Each part comes after those that it is made of.
pub(super) struct Aim {
    pub(super) shapes: Vec<Shape>,
    pub(super) children: Lists<u32>,
    pub(super) terms: Lists<(PlaceId, i64)>,
    /// For a sum of several places, the transitions that raise it, and by how much.
    pub(super) raisers: Lists<(u32, i64)>,
    /// The alternatives that this attempt does without. The nearest is often out of reach.
    pub(super) is_dropped: Vec<bool>,
    /// How many tokens each part lacked when it was last measured.
    pub(super) gaps: Vec<u64>,
}

impl Aim {
    pub(super) fn new(net: &Net, goal: &Formula, meter: &Meter) -> Result<Self, Stop> {
        let mut aim = Self {
            shapes: Vec::new(),
            children: Lists::default(),
            terms: Lists::default(),
            raisers: Lists::default(),
            is_dropped: Vec::new(),
            gaps: Vec::new(),
        };
        aim.add(net, goal, true, meter)?;
        aim.is_dropped = meter.filled(aim.shapes.len(), false)?;
        aim.gaps = meter.filled(aim.shapes.len(), 0)?;
        Ok(aim)
    }

    fn add(&mut self, net: &Net, goal: &Formula, wanted: bool, meter: &Meter) -> Result<u32, Stop> {
        let junction = |all| if all { Shape::All } else { Shape::Any };
        let (mut children, mut terms) = (Vec::new(), Vec::new());
        meter.spend(4)?;
        let shape = match goal.node() {
            Node::AtMost(sum, bound) => {
                let sign = if wanted { -1 } else { 1 };
                terms.extend(sum.terms().iter().map(|term| (term.0, sign * term.1)));
                Shape::AtLeast(if wanted { -bound } else { bound + 1 })
            }
            Node::Enabled(named) => {
                let enabling = Formula::enabling(net, named.iter().copied());
                return self.add(net, &enabling, wanted, meter);
            }
            Node::Not(inner) => return goal.descend(|| self.add(net, inner, !wanted, meter)),
            Node::And(parts) | Node::Or(parts) => {
                for part in parts {
                    children.push(goal.descend(|| self.add(net, part, wanted, meter))?);
                }
                junction(matches!(goal.node(), Node::And(_)) == wanted)
            }
            Node::Deadlock if wanted => Shape::Dead,
            Node::Constant(value) => junction(*value == wanted),
            _ => Shape::All,
        };
        let raisers = raisers(net, &terms, meter)?;
        self.raisers.try_push_slice(&raisers, meter)?;
        self.children.try_push_slice(&children, meter)?;
        self.terms.try_push_slice(&terms, meter)?;
        meter.push(&mut self.shapes, shape)?;
        Ok(self.root() as u32)
    }

    pub(super) fn root(&self) -> usize {
        self.shapes.len() - 1
    }

    /// The work of measuring it.
    pub(super) fn size(&self) -> usize {
        1 + (self.shapes.len() + self.terms.items().len()) / 8
    }

    pub(super) fn is_deadlock(&self) -> bool {
        self.shapes == [Shape::Dead]
    }

    /// Chooses anew the alternatives to do without.
    pub(super) fn vary(&mut self, random: &mut fastrand::Rng) {
        let share = [0, 0, 128, 255][random.usize(..4)];
        for (&shape, children) in self.shapes.iter().zip(self.children.iter()) {
            if shape == Shape::Any && !children.is_empty() {
                for &child in children {
                    self.is_dropped[child as usize] = random.u8(..255) < share;
                }
                self.is_dropped[children[random.usize(..children.len())] as usize] = false;
            }
        }
    }

    /// The value of a junction, from those of its parts.
    #[inline]
    pub(super) fn joined(&self, part: usize, values: &[u64]) -> u64 {
        let values = self.kept(part).map(|child| values[child]);
        match self.shapes[part] {
            Shape::All => values.fold(0, u64::saturating_add),
            _ => values.min().unwrap_or(u64::MAX),
        }
    }

    #[inline]
    fn kept(&self, part: usize) -> impl Iterator<Item = usize> {
        let children = self.children[part].iter().map(|&child| child as usize);
        children.filter(|&child| !self.is_dropped[child])
    }

    /// How many tokens are lacking in all.
    pub(super) fn measure(&mut self, tracker: &Tracker) -> u64 {
        for part in 0..self.shapes.len() {
            self.gaps[part] = match self.shapes[part] {
                Shape::AtLeast(least) => {
                    let lack = least - self.total(part, tracker.marking());
                    lack.clamp(0, (u64::MAX / 2).into()) as u64
                }
                Shape::Dead => tracker.enabled().len() as u64,
                Shape::All | Shape::Any => self.joined(part, &self.gaps),
            };
        }
        self.gaps[self.root()]
    }

    #[inline]
    pub(super) fn total(&self, part: usize, marking: &[u64]) -> i128 {
        let term = |&(place, weight): &(PlaceId, i64)| {
            i128::from(weight) * i128::from(marking[place.index()])
        };
        self.terms[part].iter().map(term).sum()
    }

    /// Replaces `leaves` by the comparisons of the alternatives that have the least `values`.
    pub(super) fn nearest_leaves(&self, values: &[u64], leaves: &mut Vec<usize>) {
        leaves.clear();
        leaves.push(self.root());
        let mut done = 0;
        while let Some(&part) = leaves.get(done) {
            match self.shapes[part] {
                Shape::AtLeast(_) => {
                    done += 1;
                    continue;
                }
                Shape::Dead => {}
                Shape::All => leaves.extend(self.kept(part)),
                Shape::Any => leaves.extend(self.kept(part).min_by_key(|&child| values[child])),
            }
            leaves.swap_remove(done);
        }
    }
}

fn raisers(net: &Net, terms: &[(PlaceId, i64)], meter: &Meter) -> Result<SparseVector, Stop> {
    let mut gains = Vec::new();
    for &(place, weight) in terms.iter().filter(|_| terms.len() > 1) {
        meter.spend(net.neighbours(place).len())?;
        for &transition in net.neighbours(place) {
            let change = net
                .effect(transition, place)
                .map_or(0, |effect| effect.delta() - i64::from(effect.reset));
            gains.push((transition.index() as u32, weight.saturating_mul(change)));
        }
    }
    let mut gains = collect(gains).unwrap_or_default();
    gains.retain(|&(_, gain)| gain > 0);
    Ok(gains)
}
