//! Clauses over bounds on terms, and what follows from them without a choice.

use foldhash::HashMap;

use super::{Clause, Literal, Step, Term, Terms, plus};
use crate::Result;
use crate::base::Meter;

/// More than any exact number.
const UNBOUNDED: i128 = i128::MAX;

/// After an error it is only fit to be dropped.
#[derive(Default)]
pub(crate) struct Facts {
    /// By side.
    most: Vec<i128>,
    /// By term. For a sum with positive weights, what the lower bounds of its places add up to.
    floors: Vec<i128>,
    /// By place, those sums.
    sums_of: Vec<Vec<(u32, i64)>>,
    /// By side, a remainder and a modulus.
    congruences: HashMap<u32, (i128, i128)>,
    /// Each with the position at which the last search for a literal that may hold ended.
    clauses: Vec<(Clause, usize)>,
    /// By side: a clause, and which of its first two literals a bound on that side can refute.
    watches: Vec<Vec<(usize, usize)>>,
    /// What `most` and `floors` were before the assumptions.
    old_bounds: Vec<(u32, i128)>,
    old_floors: Vec<(u32, i128)>,
}

impl Facts {
    /// Takes in the meaning of the terms that are new.
    pub(crate) fn extend(&mut self, terms: &Terms, meter: &Meter) -> Result<()> {
        for term in self.floors.len() as u32..terms.count() {
            meter.charge(256)?;
            self.most.extend([UNBOUNDED; 2]);
            self.watches.extend([Vec::new(), Vec::new()]);
            self.floors.push(0);
            let (zero, one) = (Literal::at_most(term, 0), Literal::at_most(term, 1));
            match terms.get(term) {
                None => {
                    self.sums_of.push(Vec::new());
                    self.assume(vec![Literal::at_least(term, 0)], meter)?;
                }
                Some(Term::Sum(weights)) if weights.iter().all(|part| part.1 > 0) => {
                    meter.charge(2 * size_of_val(&weights[..]))?;
                    let mut floor = 0;
                    for &(place, weight) in weights {
                        self.sums_of[place as usize].push((term, weight));
                        floor = plus(floor, weight, -self.most[2 * place as usize + 1])?;
                    }
                    self.floors[term as usize] = floor;
                    let most = weights.is_empty().then_some(zero);
                    let bounds = most.into_iter().chain([Literal::at_least(term, floor)]);
                    self.assume(bounds.collect(), meter)?;
                }
                Some(Term::Sum(_)) => {}
                Some(Term::All(parts)) => {
                    self.assume(vec![Literal::at_least(term, 0), one], meter)?;
                    for &part in parts {
                        self.learn(&[zero, part], meter)?;
                    }
                    let denials = parts.iter().map(|&part| !part);
                    self.learn(&Vec::from_iter(denials.chain([!zero])), meter)?;
                }
            }
        }
        Ok(())
    }

    fn is_sure(most: &[i128], literal: Literal) -> bool {
        most[literal.side as usize] <= literal.bound
    }

    /// Takes a clause as true from now on.
    pub(crate) fn learn(&mut self, clause: &[Literal], meter: &Meter) -> Result<()> {
        meter.spend(1 + clause.len())?;
        let mut open = clause.to_vec();
        open.retain(|&literal| !Self::is_sure(&self.most, !literal));
        if open.len() < 2 {
            return self.assume(open, meter).map(drop);
        }
        meter.charge(96 + size_of_val(clause))?;
        for (slot, &watched) in open.iter().enumerate().take(2) {
            self.watches[(!watched).side as usize].push((self.clauses.len(), slot));
        }
        Ok(meter.push(&mut self.clauses, (open, 2))?)
    }

    /// Takes as true from now on that the term leaves this remainder. Its bounds are then rounded.
    pub(super) fn learn_congruence(
        &mut self,
        term: u32,
        (remainder, modulus): (i128, i128),
        meter: &Meter,
    ) -> Result<()> {
        for (side, remainder) in [(2 * term, remainder), (2 * term + 1, -remainder)] {
            self.congruences.insert(side, (remainder, modulus));
            let bound = self.most[side as usize];
            if bound != UNBOUNDED {
                self.assume(vec![Literal { side, bound }], meter)?;
            }
        }
        Ok(())
    }

    /// Learns the step's clause, if it follows.
    pub(super) fn derive(&mut self, step: &Step, terms: &Terms, meter: &Meter) -> Result<bool> {
        let denial = step.clause.iter().map(|&literal| !literal).collect();
        let follows = self.refutes(denial, &step.weights, terms, meter)?;
        if follows {
            self.learn(&step.clause, meter)?;
        }
        Ok(follows)
    }

    /// Whether the `assumed` literals contradict what is known, perhaps by a sum with `weights`.
    pub(crate) fn refutes(
        &mut self,
        assumed: Vec<Literal>,
        weights: &[(u32, i64)],
        terms: &Terms,
        meter: &Meter,
    ) -> Result<bool> {
        self.old_bounds.clear();
        self.old_floors.clear();
        let is_refuted = self.assume(assumed, meter)? || self.is_absurd(weights, terms, meter)?;
        for (side, bound) in self.old_bounds.drain(..).rev() {
            self.most[side as usize] = bound;
        }
        for (term, floor) in self.old_floors.drain(..).rev() {
            self.floors[term as usize] = floor;
        }
        Ok(is_refuted)
    }

    /// Tightens bounds by the literals and all that they force. Tells whether two bounds cross.
    fn assume(&mut self, mut pending: Vec<Literal>, meter: &Meter) -> Result<bool> {
        while let Some(Literal { side, mut bound }) = pending.pop() {
            meter.tick()?;
            if let Some((remainder, modulus)) = self.congruences.get(&side) {
                bound -= (bound - remainder).rem_euclid(*modulus);
            }
            let (literal, old) = (Literal { side, bound }, self.most[side as usize]);
            if old <= bound {
                continue;
            } else if Self::is_sure(&self.most, !literal) {
                return Ok(true);
            }
            meter.push(&mut self.old_bounds, (side, old))?;
            self.most[side as usize] = bound;
            let sums = self.sums_of.get(literal.term() as usize);
            for &(sum, weight) in sums.filter(|_| literal.sign() < 0).into_iter().flatten() {
                let floor = &mut self.floors[sum as usize];
                meter.push(&mut self.old_floors, (sum, *floor))?;
                *floor = plus(*floor, weight, old - bound)?;
                meter.tick()?;
                pending.push(Literal::at_least(sum, *floor));
            }
            self.wake(side, &mut pending, meter)?;
        }
        Ok(false)
    }

    /// Finds the clauses that a new bound on `side` leaves with one literal that may hold.
    fn wake(&mut self, side: u32, forced: &mut Vec<Literal>, meter: &Meter) -> Result<()> {
        let is_false = |literal: Literal| Self::is_sure(&self.most, !literal);
        let mut watches = std::mem::take(&mut self.watches[side as usize]);
        let mut work = watches.len();
        watches.retain(|&(number, slot)| {
            let (clause, cursor) = &mut self.clauses[number];
            if !is_false(clause[slot]) || Self::is_sure(&self.most, clause[1 - slot]) {
                return true;
            }
            let mut others = (*cursor..clause.len())
                .chain(2..*cursor)
                .inspect(|_| work += 1);
            let Some(other) = others.find(|&other| !is_false(clause[other])) else {
                forced.push(clause[1 - slot]);
                return true;
            };
            clause.swap(slot, other);
            *cursor = other;
            self.watches[(!clause[slot]).side as usize].push((number, slot));
            false
        });
        watches.append(&mut self.watches[side as usize]);
        self.watches[side as usize] = watches;
        Ok(meter.spend(work / 4)?)
    }

    /// Farkas's lemma. The weighted terms, less the places that they consist of, add up to 0.
    /// It is absurd if their bounds keep that sum below 0.
    fn is_absurd(&self, weights: &[(u32, i64)], terms: &Terms, meter: &Meter) -> Result<bool> {
        let mut sum = HashMap::<u32, i128>::default();
        for &(term, factor) in weights {
            let parts = terms.weights(term)?;
            meter.spend(1 + parts.len())?;
            let parts = parts
                .iter()
                .map(|&(place, weight)| (place, -i128::from(weight)));
            for (part, weight) in parts.chain([(term, 1)]) {
                let total = sum.entry(part).or_default();
                *total = plus(*total, weight, factor)?;
            }
        }
        let mut most = 0;
        for (term, weight) in sum.into_iter().filter(|part| part.1 != 0) {
            match self.most[2 * term as usize + usize::from(weight < 0)] {
                UNBOUNDED => return Ok(false),
                bound => most = plus(most, weight.abs(), bound)?,
            }
        }
        Ok(most < 0)
    }
}
