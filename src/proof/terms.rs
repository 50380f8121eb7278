//! The terms of one proof. Equal ones get one number, which is how a goal meets the proof's steps.

use std::borrow::Cow;

use dashu_base::Gcd;
use foldhash::HashMap;

use super::{Literal, NO_LIMIT, Term, Touch, Weights, enter, exact};
use crate::base::Meter;
use crate::{Error, Result};

pub(crate) struct Terms {
    places: u32,
    /// From the empty sum on.
    defined: Vec<Term>,
    numbers: HashMap<Term, u32>,
}

impl Terms {
    pub(crate) fn new(places: usize, defined: &[Term], meter: &Meter) -> Result<Self> {
        let mut terms = Self {
            places: places as u32,
            defined: Vec::new(),
            numbers: HashMap::default(),
        };
        for term in [Term::Sum(Vec::new())].iter().chain(defined) {
            terms.define(term.clone(), meter)?;
        }
        Ok(terms)
    }

    fn define(&mut self, term: Term, meter: &Meter) -> Result<u32> {
        let number = self.count();
        if number >= 1 << 30 {
            return Err(Error::too_large("the proof has more than 2^30 terms"));
        }
        meter.charge(match &term {
            Term::Sum(weights) => 2 * size_of_val(&weights[..]),
            Term::All(parts) => 2 * size_of_val(&parts[..]),
        })?;
        enter(&mut self.numbers, term.clone(), number, meter)?;
        meter.push(&mut self.defined, term)?;
        Ok(number)
    }

    fn number(&mut self, term: Term, meter: &Meter) -> Result<u32> {
        let known = self.numbers.get(&term).copied();
        known.map_or_else(|| self.define(term, meter), Ok)
    }

    pub(crate) fn count(&self) -> u32 {
        self.places + self.defined.len() as u32
    }

    /// What follows the empty sum.
    pub(crate) fn defined(&self) -> &[Term] {
        &self.defined[1..]
    }

    /// `None` for a place.
    pub(crate) fn get(&self, term: u32) -> Option<&Term> {
        Some(&self.defined[term.checked_sub(self.places)? as usize])
    }

    /// The places in a term, which must be no conjunction.
    pub(crate) fn weights(&self, term: u32) -> Result<Cow<'_, [(u32, i64)]>> {
        match self.get(term) {
            None => Ok(vec![(term, 1)].into()),
            Some(Term::Sum(weights)) => Ok(weights.into()),
            Some(Term::All(_)) => Err(Error::invalid("a conjunction stands where a sum must")),
        }
    }

    pub(crate) fn constant(&self, value: bool) -> Literal {
        let truth = Literal::at_most(self.places, 0);
        if value { truth } else { !truth }
    }

    /// A sum of distinct places, with no weight of 0, as a side and a positive factor.
    pub(crate) fn side(&mut self, mut sum: Weights, meter: &Meter) -> Result<(u32, i128)> {
        meter.spend(1 + sum.len())?;
        sum.sort_unstable();
        let common = (sum.iter()).fold(0, |common: u64, term| common.gcd(term.1.unsigned_abs()));
        let is_negative = sum.first().is_some_and(|first| first.1 < 0);
        let divisor = i128::from(common) * if is_negative { -1 } else { 1 };
        for (_, weight) in &mut sum {
            *weight = i64::try_from(i128::from(*weight) / divisor)
                .map_err(|_| Error::overflow("a weight in the proof is too large"))?;
        }
        let term = match sum[..] {
            [(place, _)] => place,
            _ => self.number(Term::Sum(sum), meter)?,
        };
        Ok((2 * term + u32::from(is_negative), common.max(1).into()))
    }

    /// `sum <= bound`, for such a sum.
    pub(crate) fn at_most(&mut self, sum: Weights, bound: i128, meter: &Meter) -> Result<Literal> {
        if sum.is_empty() {
            return Ok(self.constant(0 <= bound));
        }
        let (side, factor) = self.side(sum, meter)?;
        let bound = exact(Some(bound))?.div_euclid(factor);
        Ok(Literal { side, bound })
    }

    pub(crate) fn all(&mut self, parts: Vec<Literal>, meter: &Meter) -> Result<Literal> {
        let mut flat = Vec::with_capacity(parts.len());
        for part in parts {
            match self.get(part.term()) {
                _ if part == self.constant(true) => {}
                _ if part == self.constant(false) => return Ok(part),
                Some(Term::All(inner)) if part == Literal::at_least(part.term(), 1) => {
                    meter.expect(size_of::<Literal>() * 2 * (flat.len() + inner.len()))?;
                    flat.extend(inner);
                }
                _ => flat.push(part),
            }
        }
        meter.spend(1 + flat.len())?;
        flat.sort_unstable();
        flat.dedup();
        Ok(match flat[..] {
            [] => self.constant(true),
            [only] => only,
            _ => Literal::at_least(self.number(Term::All(flat), meter)?, 1),
        })
    }

    pub(crate) fn any(&mut self, parts: Vec<Literal>, meter: &Meter) -> Result<Literal> {
        Ok(!self.all(parts.into_iter().map(|part| !part).collect(), meter)?)
    }
}

impl Touch {
    /// What the transition asks of the place.
    pub(crate) fn tests(&self) -> impl Iterator<Item = Literal> + use<> {
        let least = (self.least > 0).then(|| Literal::at_least(self.place, self.least));
        let most = (self.most != NO_LIMIT).then(|| Literal::at_most(self.place, self.most));
        least.into_iter().chain(most)
    }
}
