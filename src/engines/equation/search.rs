//! Looks for a solution of the state equation that satisfies a predicate.
//!
//! A SAT solver picks comparisons that would make the predicate true, and the simplex either meets
//! them or names some that cannot hold together.

use std::collections::BTreeMap;

use batsat::Lit;
use dashu_base::Gcd;
use foldhash::HashMap;

use super::system::{System, narrow};
use super::tableau::{Side, Variable};
use crate::base::Meter;
use crate::logic::{Formula, Node, Sum};
use crate::solve::Sat;
use crate::{Result, TransitionId};

/// Splitting on fractions need not end, as the solutions can be unbounded.
const MOST_SPLITS: usize = 200;

/// A predicate without negation, in which each part is implied by its literal.
struct Goal {
    literal: Lit,
    shape: Shape,
}

enum Shape {
    Bound(Variable, Side, i64),
    All(Vec<Goal>),
    Any(Vec<Goal>),
}

/// The tightest bounds that a model asks for, each with the literal that asks.
type Asked = HashMap<(Variable, Side), (i64, Lit)>;

pub(super) struct Search<'a, 'net> {
    system: &'a mut System<'net>,
    meter: &'a Meter,
    sat: Sat<'a>,
    /// The literals for `variable <= bound`.
    comparisons: BTreeMap<(Variable, i64), Lit>,
    /// The predicate, and then the splits on fractions.
    goals: Vec<Goal>,
}

impl<'a, 'net> Search<'a, 'net> {
    pub(super) fn new(
        system: &'a mut System<'net>,
        predicate: &Formula,
        meter: &'a Meter,
    ) -> Result<Self> {
        let mut search = Self {
            system,
            meter,
            sat: Sat::new(meter),
            comparisons: BTreeMap::new(),
            goals: Vec::new(),
        };
        let goal = search.encode(predicate, true)?;
        search.require(goal)?;
        Ok(search)
    }

    fn require(&mut self, goal: Goal) -> Result<()> {
        self.sat.clause([goal.literal])?;
        self.goals.push(goal);
        Ok(())
    }

    fn encode(&mut self, predicate: &Formula, wanted: bool) -> Result<Goal> {
        let net = self.system.net;
        match predicate.node() {
            Node::Constant(value) => self.junction(*value == wanted, Vec::new()),
            Node::AtMost(sum, bound) => self.comparison(sum, *bound, wanted),
            Node::Enabled(some) => {
                self.encode(&Formula::enabling(net, some.iter().copied()), wanted)
            }
            Node::Deadlock => self.encode(&Formula::enabling(net, net.transitions()), !wanted),
            Node::Not(inner) => self.encode(inner, !wanted),
            Node::And(parts) | Node::Or(parts) => {
                let parts: Result<_> = parts.iter().map(|it| self.encode(it, wanted)).collect();
                self.junction(matches!(predicate.node(), Node::And(_)) == wanted, parts?)
            }
            _ => Err(crate::Error::too_large(
                "the predicate is too large for the state equation",
            )),
        }
    }

    fn junction(&mut self, all: bool, parts: Vec<Goal>) -> Result<Goal> {
        let (literal, mut literals) = (self.sat.variable(), parts.iter().map(|it| it.literal));
        self.meter.charge(size_of::<Goal>() * 4 * parts.len())?;
        let shape = if all {
            literals.try_for_each(|part| self.sat.clause([!literal, part]))?;
            Shape::All(parts)
        } else {
            self.sat.clause(literals.chain([!literal]))?;
            Shape::Any(parts)
        };
        Ok(Goal { literal, shape })
    }

    /// Divides out the common factor and the sign, so that related comparisons share a variable.
    fn comparison(&mut self, sum: &Sum, bound: i128, wanted: bool) -> Result<Goal> {
        let common = sum
            .terms()
            .iter()
            .fold(0, |common: u64, it| common.gcd(it.1.unsigned_abs())) as i64;
        let (sign, bound) = (sum.terms()[0].1.signum(), bound.div_euclid(common.into()));
        let sum = Sum::new(
            sum.terms()
                .iter()
                .map(|&(place, weight)| (place, sign * weight / common)),
        );
        let most = if sign > 0 { bound } else { -bound - 1 }
            - sum.value(self.system.net.initial_marking());
        let variable = self.system.gain(&sum)?;
        self.at_most(variable, most, wanted == (sign > 0))
    }

    fn at_most(&mut self, variable: Variable, most: i128, wanted: bool) -> Result<Goal> {
        let (key, above) = ((variable, narrow(most)?), narrow(most + 1)?);
        let literal = match self.comparisons.get(&key) {
            Some(&literal) => literal,
            None => {
                let literal = self.sat.variable();
                let tighter = self
                    .comparisons
                    .range((variable, i64::MIN)..key)
                    .next_back();
                tighter.map_or(Ok(()), |(_, &it)| self.sat.clause([!it, literal]))?;
                let looser = self.comparisons.range(key..=(variable, i64::MAX)).next();
                looser.map_or(Ok(()), |(_, &it)| self.sat.clause([!literal, it]))?;
                *self.comparisons.entry(key).or_insert(literal)
            }
        };
        Ok(match wanted {
            true => Goal {
                literal,
                shape: Shape::Bound(variable, Side::Upper, key.1),
            },
            false => Goal {
                literal: !literal,
                shape: Shape::Bound(variable, Side::Lower, above),
            },
        })
    }

    /// The firings of a solution that empties no marked trap, and is whole unless splitting gave up.
    pub(super) fn solution(&mut self) -> Result<Option<Vec<(TransitionId, u64)>>> {
        while self.sat.solve()? {
            let mut asked = Asked::default();
            self.goals
                .iter()
                .for_each(|goal| self.gather(goal, &mut asked));
            if let Some(conflict) = self.try_bounds(asked)? {
                self.sat
                    .clause(conflict.into_iter().map(|literal| !literal))?;
            } else if let Some((trap, least)) = self.system.emptied_trap(self.meter)? {
                self.system
                    .tableau
                    .set_bound(trap, Side::Lower, Some(least));
            } else if let Some((variable, floor)) = self
                .system
                .fractional()
                .filter(|_| self.goals.len() <= MOST_SPLITS)
            {
                let sides = vec![
                    self.at_most(variable, floor, true)?,
                    self.at_most(variable, floor, false)?,
                ];
                let split = self.junction(false, sides)?;
                self.require(split)?;
            } else {
                return Ok(Some(self.system.firings()));
            }
        }
        Ok(None)
    }

    /// Collects as few bounds as make `goal` true in the model.
    fn gather(&self, goal: &Goal, asked: &mut Asked) {
        match goal.shape {
            Shape::Bound(variable, side, bound) => {
                let known = asked
                    .get(&(variable, side))
                    .map(|it| it.0)
                    .or(self.system.tableau.bound(variable, side));
                if known.is_none_or(|known| {
                    if side == Side::Lower {
                        bound > known
                    } else {
                        bound < known
                    }
                }) {
                    asked.insert((variable, side), (bound, goal.literal));
                }
            }
            Shape::All(ref parts) => parts.iter().for_each(|part| self.gather(part, asked)),
            Shape::Any(ref parts) => {
                let mut true_parts = parts.iter().filter(|part| self.sat.holds(part.literal));
                let is_asked = |part: &&Goal| matches!(part.shape, Shape::Bound(variable, side, _) if asked.contains_key(&(variable, side)));
                if let Some(part) = true_parts
                    .clone()
                    .find(is_asked)
                    .or_else(|| true_parts.next())
                {
                    self.gather(part, asked);
                }
            }
        }
    }

    /// Solves with the bounds in force, and gives the literals of those that contradict each other.
    fn try_bounds(&mut self, asked: Asked) -> Result<Option<Vec<Lit>>> {
        let tableau = &mut self.system.tableau;
        let standing: Vec<_> = asked
            .keys()
            .map(|&(variable, side)| (variable, side, tableau.bound(variable, side)))
            .collect();
        for (&(variable, side), &(bound, _)) in &asked {
            tableau.set_bound(variable, side, Some(bound));
        }
        let conflict = tableau.solve(self.meter);
        for (variable, side, bound) in standing {
            tableau.set_bound(variable, side, bound);
        }
        Ok(conflict?.map(|bounds| {
            bounds
                .iter()
                .filter_map(|it| asked.get(it))
                .map(|it| it.1)
                .collect()
        }))
    }
}
