//! Looks for a solution of the state equation that satisfies a predicate.
//!
//! A SAT solver picks comparisons that would make the predicate true, and the simplex either meets
//! them or names some that cannot hold together.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_base::Gcd;
use foldhash::HashMap;

use super::hunt::Hunt;
use super::system::{System, narrow};
use crate::base::Meter;
use crate::logic::{Formula, Node, Sum};
use crate::solve::{Literal, Sat, Side, Solved, TRUE, Variable};
use crate::structure::room_for;
use crate::{Error, Result, TransitionId};

/// Splitting on fractions need not end, as the solutions can be unbounded.
const MOST_SPLITS: usize = 200;

/// A predicate without negation, in which each part is implied by its literal.
#[derive(Clone, Copy)]
struct Goal {
    literal: Literal,
    shape: Shape,
}

/// The two junctions have their parts in a range of `Query::parts`.
#[derive(Clone, Copy)]
enum Shape {
    Bound(Variable, Side, i64),
    All(usize, usize),
    Any(usize, usize),
}

/// The tightest bounds that a model asks for, each with the literal that asks.
type Asked = HashMap<(Variable, Side), (i64, Literal)>;

/// How often a solution fires each transition that it fires.
pub(super) type Firings = Vec<(TransitionId, u64)>;

pub(super) struct Query {
    system: Arc<()>,
    /// For the clauses, which go with the query. The system's tables outlive it.
    pub(super) meter: Meter,
    sat: Sat,
    /// The literals for `variable <= bound`.
    comparisons: BTreeMap<(Variable, i64), Literal>,
    /// The predicate, and then what has ruled out solutions.
    goals: Vec<Goal>,
    parts: Vec<Goal>,
    /// The bounds that the simplex was trying to meet when it paused.
    asked: Option<Asked>,
    splits: usize,
    pub(super) hunt: Hunt,
}

impl Query {
    pub(super) fn new(system: &mut System, predicate: &Formula, meter: &Meter) -> Result<Self> {
        let mut query = Self {
            system: Arc::clone(&system.identity),
            meter: meter.scoped(),
            sat: Sat::new(),
            comparisons: BTreeMap::new(),
            goals: Vec::new(),
            parts: Vec::new(),
            asked: None,
            splits: 0,
            hunt: Hunt::default(),
        };
        query.require_also(predicate, system, meter)?;
        Ok(query)
    }

    pub(super) fn require_also(
        &mut self,
        predicate: &Formula,
        system: &mut System,
        meter: &Meter,
    ) -> Result<()> {
        let goal = self.encode(predicate, true, system, meter)?;
        self.require(goal)
    }

    pub(super) fn require_one_of(&mut self, bounds: &[(Variable, Side, i64)]) -> Result<()> {
        let goal = |&(variable, side, bound): &(_, _, i64)| match side {
            Side::Upper => self.at_most(variable, bound.into(), true),
            Side::Lower => self.at_most(variable, i128::from(bound) - 1, false),
        };
        let sides = bounds.iter().map(goal).collect::<Result<Vec<_>>>()?;
        let any = self.junction(false, &sides)?;
        self.require(any)
    }

    pub(super) fn belongs_to(&self, system: &System) -> bool {
        Arc::ptr_eq(&self.system, &system.identity)
    }

    fn require(&mut self, goal: Goal) -> Result<()> {
        self.sat.add(&[goal.literal], &self.meter)?;
        self.goals.push(goal);
        Ok(())
    }

    fn encode(
        &mut self,
        predicate: &Formula,
        wanted: bool,
        system: &mut System,
        meter: &Meter,
    ) -> Result<Goal> {
        predicate.descend(|| match predicate.node() {
            Node::Constant(value) => self.junction(*value == wanted, &[]),
            Node::AtMost(sum, bound) => self.comparison(sum, *bound, wanted, system, meter),
            Node::Enabled(some) => {
                let enabling = Formula::enabling(&system.net, some.iter().copied());
                self.encode(&enabling, wanted, system, meter)
            }
            Node::Deadlock => {
                room_for(&system.net, 256, meter)?;
                let enabling = Formula::enabling(&system.net, system.net.transitions());
                self.encode(&enabling, !wanted, system, meter)
            }
            Node::Not(inner) => self.encode(inner, !wanted, system, meter),
            Node::And(parts) | Node::Or(parts) => {
                let parts = parts
                    .iter()
                    .map(|part| self.encode(part, wanted, system, meter));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                self.junction(matches!(predicate.node(), Node::And(_)) == wanted, &parts)
            }
            _ => Err(Error::too_large(
                "the predicate is too large for the state equation",
            )),
        })
    }

    fn junction(&mut self, all: bool, parts: &[Goal]) -> Result<Goal> {
        let (literal, start) = (self.sat.fresh()?, self.parts.len());
        self.meter.reserve(&mut self.parts, parts.len())?;
        self.parts.extend(parts);
        let mut literals = parts.iter().map(|part| part.literal);
        let shape = if all {
            literals.try_for_each(|part| self.sat.add(&[-literal, part], &self.meter))?;
            Shape::All(start, self.parts.len())
        } else {
            self.sat
                .add(&Vec::from_iter(literals.chain([-literal])), &self.meter)?;
            Shape::Any(start, self.parts.len())
        };
        Ok(Goal { literal, shape })
    }

    /// Divides out the common factor and the sign, so that related comparisons share a variable.
    fn comparison(
        &mut self,
        sum: &Sum,
        bound: i128,
        wanted: bool,
        system: &mut System,
        meter: &Meter,
    ) -> Result<Goal> {
        let common =
            sum.terms()
                .iter()
                .fold(0, |common: u64, term| common.gcd(term.1.unsigned_abs())) as i64;
        let (sign, bound) = (sum.terms()[0].1.signum(), bound.div_euclid(common.into()));
        let sum = Sum::new(
            sum.terms()
                .iter()
                .map(|&(place, weight)| (place, sign * weight / common)),
        );
        let most =
            if sign > 0 { bound } else { -bound - 1 } - sum.value(system.net.initial_marking());
        let variable = system.gain(&sum, meter)?;
        self.at_most(variable, most, wanted == (sign > 0))
    }

    fn at_most(&mut self, variable: Variable, most: i128, wanted: bool) -> Result<Goal> {
        let (key, above) = ((variable, narrow(most)?), narrow(most + 1)?);
        let literal = match self.comparisons.get(&key) {
            Some(&literal) => literal,
            None => {
                let literal = self.sat.fresh()?;
                if let Some((_, &tighter)) = self
                    .comparisons
                    .range((variable, i64::MIN)..key)
                    .next_back()
                {
                    self.sat.add(&[-tighter, literal], &self.meter)?;
                }
                if let Some((_, &looser)) =
                    self.comparisons.range(key..=(variable, i64::MAX)).next()
                {
                    self.sat.add(&[-literal, looser], &self.meter)?;
                }
                *self.comparisons.entry(key).or_insert(literal)
            }
        };
        Ok(match wanted {
            true => Goal {
                literal,
                shape: Shape::Bound(variable, Side::Upper, key.1),
            },
            false => Goal {
                literal: -literal,
                shape: Shape::Bound(variable, Side::Lower, above),
            },
        })
    }

    /// `None` after a pause. Otherwise the firings of a solution, if there is one, that empties no
    /// marked trap and is whole unless splitting gave up.
    pub(super) fn solution(
        &mut self,
        system: &mut System,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<Option<Firings>>> {
        loop {
            let asked = match self.asked.take() {
                Some(asked) => asked,
                None => match self.sat.solve(TRUE, work, &self.meter)? {
                    Some(true) => self.gather(system),
                    Some(false) => return Ok(Some(None)),
                    None => return Ok(None),
                },
            };
            match try_bounds(&asked, system, work, meter)? {
                Solved::Paused => self.asked = Some(asked),
                Solved::Conflict(bounds) => {
                    let blamed = bounds
                        .iter()
                        .filter_map(|bound| asked.get(&(bound.variable, bound.side)));
                    let clause: Vec<_> = blamed.map(|&(_, literal)| -literal).collect();
                    self.sat.add(&clause, &self.meter)?;
                }
                Solved::Met if self.refine(system, meter)? => {}
                Solved::Met => return Ok(Some(Some(system.firings()))),
            }
            if *work == 0 || meter.slice_is_over() {
                return Ok(None);
            }
        }
    }

    /// Rules out the system's solution, if it empties a marked trap or has a fraction.
    fn refine(&mut self, system: &mut System, meter: &Meter) -> Result<bool> {
        if let Some((trap, least)) = system.emptied_trap(meter)? {
            system.tableau.set_bound(trap, Side::Lower, Some(least));
            return Ok(true);
        }
        let Some((variable, floor)) = system.fractional().filter(|_| self.splits < MOST_SPLITS)
        else {
            return Ok(false);
        };
        self.splits += 1;
        let below = (variable, Side::Upper, narrow(floor)?);
        let above = (variable, Side::Lower, narrow(floor + 1)?);
        self.require_one_of(&[below, above]).map(|()| true)
    }

    /// As few bounds as make the goals true in the model.
    fn gather(&self, system: &System) -> Asked {
        let mut asked = Asked::default();
        let mut waiting: Vec<&Goal> = self.goals.iter().rev().collect();
        while let Some(goal) = waiting.pop() {
            match goal.shape {
                Shape::Bound(variable, side, bound) => {
                    let earlier = asked.get(&(variable, side)).map(|&(bound, _)| bound);
                    let known = earlier.or(system.tableau.bound(variable, side));
                    if known.is_none_or(|known| is_tighter(bound, known, side)) {
                        asked.insert((variable, side), (bound, goal.literal));
                    }
                }
                Shape::All(start, end) => waiting.extend(self.parts[start..end].iter().rev()),
                Shape::Any(start, end) => {
                    let mut true_parts = self.parts[start..end]
                        .iter()
                        .filter(|part| self.sat.holds(part.literal));
                    let is_asked = |part: &&Goal| match part.shape {
                        Shape::Bound(variable, side, _) => asked.contains_key(&(variable, side)),
                        Shape::All(..) | Shape::Any(..) => false,
                    };
                    waiting.extend(
                        true_parts
                            .clone()
                            .find(is_asked)
                            .or_else(|| true_parts.next()),
                    );
                }
            }
        }
        asked
    }
}

fn is_tighter(bound: i64, other: i64, side: Side) -> bool {
    match side {
        Side::Lower => bound > other,
        Side::Upper => bound < other,
    }
}

/// Solves with the bounds in force, and then puts the system's own back.
fn try_bounds(
    asked: &Asked,
    system: &mut System,
    work: &mut usize,
    meter: &Meter,
) -> Result<Solved> {
    let tableau = &mut system.tableau;
    let mut standing = Vec::with_capacity(asked.len());
    for (&(variable, side), &(bound, _)) in asked {
        let own = tableau.bound(variable, side);
        // During a pause, another query may have learnt a trap that is tighter.
        if own.is_none_or(|own| is_tighter(bound, own, side)) {
            standing.push((variable, side, own));
            tableau.set_bound(variable, side, Some(bound));
        }
    }
    let solved = tableau.solve(work, meter);
    for (variable, side, bound) in standing {
        tableau.set_bound(variable, side, bound);
    }
    solved
}
