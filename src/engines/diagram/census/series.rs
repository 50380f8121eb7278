//! Sequences of counts that are polynomials from some term on, known up to a limit.

use dashu_int::{IBig, UBig};

use crate::base::{Meter, Stop};

/// The coefficients of `numerator(z) / (1 - z)^poles`. An operation's result is right up to its `limit`.
#[derive(Clone)]
pub(super) struct Series {
    numerator: Vec<IBig>,
    poles: usize,
}

impl Series {
    /// 1 from `least` to `most`, and 0 elsewhere. Each of the two is small, or past the limit.
    pub(super) fn between(least: u64, most: u64, limit: u64) -> Self {
        let (last, poles) = if most >= limit { (least, 1) } else { (most, 0) };
        let terms = (0..=last.min(limit)).map(|n| IBig::from(u8::from(n >= least && n <= most)));
        Self {
            numerator: terms.collect(),
            poles,
        }
    }

    pub(super) fn at(&self, n: u64, meter: &Meter) -> Result<UBig, Stop> {
        let Some(degree) = (self.poles as u64).checked_sub(1) else {
            let term = usize::try_from(n).ok().and_then(|n| self.numerator.get(n));
            return Ok(term.cloned().unwrap_or_default().into_parts().1);
        };
        let used = &self.numerator[..(self.numerator.len() as u64).min(n + 1) as usize];
        // The coefficient that is `gap` before the term counts (gap + degree choose degree) times.
        let first_gap = n + 1 - used.len() as u64;
        let mut times = UBig::ONE;
        for step in 1..=first_gap.min(degree) {
            times = times * (first_gap.max(degree) + step) / step;
            meter.spend(1 + times.as_words().len() / 4)?;
        }
        let mut sum = IBig::ZERO;
        for (gap, coefficient) in (first_gap..).zip(used.iter().rev()) {
            sum += coefficient * &times;
            times = times * (gap + degree + 1) / (gap + 1);
            meter.spend(1 + times.as_words().len())?;
        }
        Ok(sum.into_parts().1)
    }

    /// The first term from which the sequence is a polynomial, of a degree below `poles`.
    fn settled(&self) -> u64 {
        self.numerator.len().saturating_sub(self.poles) as u64
    }

    fn from_terms(
        (settled, poles): (u64, usize),
        limit: u64,
        meter: &Meter,
        term: impl Fn(u64) -> Result<UBig, Stop>,
    ) -> Result<Self, Stop> {
        let (count, poles) = match settled + poles as u64 {
            count if count > limit => (limit + 1, 0),
            count => (count, poles),
        };
        let terms = (0..count).map(|n| term(n).map(IBig::from));
        let mut numerator = terms.collect::<Result<Vec<_>, _>>()?;
        for _ in 0..poles {
            meter.spend(numerator.len())?;
            for n in (1..numerator.len()).rev() {
                numerator[n] = &numerator[n] - &numerator[n - 1];
            }
        }
        Ok(Self { numerator, poles })
    }

    /// The ways to share each number between the two.
    pub(super) fn convolved(&self, other: &Self, limit: u64, meter: &Meter) -> Result<Self, Stop> {
        let length = (self.numerator.len() + other.numerator.len()).saturating_sub(1);
        let mut numerator = vec![IBig::ZERO; (length as u64).min(limit + 1) as usize];
        for (shift, one) in self.numerator.iter().enumerate() {
            meter.spend(other.numerator.len())?;
            for (sum, two) in numerator.iter_mut().skip(shift).zip(&other.numerator) {
                *sum += one * two;
            }
        }
        let poles = self.poles + other.poles;
        Ok(Self { numerator, poles })
    }

    /// Term by term.
    pub(super) fn times(&self, other: &Self, limit: u64, meter: &Meter) -> Result<Self, Stop> {
        let poles = match (self.poles, other.poles) {
            (0, _) | (_, 0) => 0,
            (one, two) => one + two - 1,
        };
        let shape = (self.settled().max(other.settled()), poles);
        Self::from_terms(shape, limit, meter, |n| {
            Ok(self.at(n, meter)? * other.at(n, meter)?)
        })
    }

    /// Without its first terms.
    pub(super) fn skipping(&self, terms: u64, limit: u64, meter: &Meter) -> Result<Self, Stop> {
        let shape = (self.settled().saturating_sub(terms), self.poles);
        Self::from_terms(shape, limit, meter, |n| self.at(n + terms, meter))
    }
}
