//! Brion's theorem: summed over the integer points, a polytope's `exp(t·λ·x)` is that of the cones at
//! its vertices.
//!
//! A cone's sum is a fraction with a pole at `t = 0`, and the constant terms add up to the number of
//! points. That holds for each `λ` that makes no denominator 0, and so also modulo large numbers.

use std::collections::BTreeMap;

use dashu_base::Gcd;
use dashu_int::UBig;

use super::residues::{Modulus, combine};
use super::vertices::Basis;
use super::{fits, refusal};
use crate::Result;
use crate::base::Meter;

/// The work for a cone grows with the square of its basis's divisor.
const LARGEST_DIVISOR: i64 = 1 << 10;

/// An edge of a cone.
struct Ray {
    column: usize,
    /// What a step along it adds to the exponent.
    slope: i128,
    /// After so many steps the basic variables have changed by whole numbers.
    period: i64,
}

/// The sum so far under one modulus, and the constants for that.
struct Sum {
    modulus: Modulus,
    numerator: u64,
    denominator: u64,
    /// Of 1, 2, 3 and so on.
    inverses: Vec<u64>,
    /// For each `k` from 1, `k` times the coefficient of `x^2k` in `log(x / sinh x)`.
    logarithm: Vec<u64>,
}

pub(super) struct Cones {
    lambda: Vec<i64>,
    sums: Vec<Sum>,
}

impl Cones {
    pub(super) fn new(basis: &Basis, tokens: u64) -> Result<Self> {
        let dimension = basis.variables - basis.rows.len();
        let choose = |ways: UBig, step: u64| ways * (tokens + step) / step;
        let most_points = (1..=dimension as u64).fold(UBig::ONE, choose);
        let (mut sums, mut period) = (Vec::new(), UBig::ONE);
        for modulus in Modulus::primes() {
            sums.push(fits(Sum::new(modulus, dimension))?);
            period *= modulus.value();
            if period > most_points {
                break;
            }
        }
        let mut random = fastrand::Rng::with_seed(2);
        let lambda = (0..basis.variables).map(|_| random.i64(..) >> 20).collect();
        Ok(Self { lambda, sums })
    }

    /// Adds the cone in which only the free variables of `basis` have bounds.
    pub(super) fn add(&mut self, basis: &Basis, meter: &Meter) -> Result<()> {
        let (divisor, basic) = (basis.divisor, basis.basic_set());
        fits((divisor <= LARGEST_DIVISOR).then_some(()))?;
        // All exponents are scaled by the divisor, which changes no constant term.
        let weighed = |column: usize| {
            let rows = basis.rows.iter().zip(&basis.basic);
            let terms =
                rows.map(|(row, &own)| i128::from(row[column]) * i128::from(self.lambda[own]));
            terms.sum::<i128>()
        };
        let ray = |column: usize| {
            let entries = basis.rows.iter().take_while(|_| divisor > 1);
            let common = entries.fold(divisor as u64, |common, row| {
                common.gcd(row[column].unsigned_abs())
            });
            Ray {
                column,
                slope: i128::from(divisor) * i128::from(self.lambda[column]) - weighed(column),
                period: divisor / common as i64,
            }
        };
        let free = (0..basis.variables).filter(|column| basic >> column & 1 == 0);
        let (rays, apex) = (Vec::from_iter(free.map(ray)), weighed(basis.variables));
        for sum in &mut self.sums {
            meter.spend(8 + rays.len() * rays.len() / 4)?;
            if let Some(numerator) = sum.cell(basis, apex, &rays, meter)? {
                sum.add(&numerator, &rays);
            }
        }
        Ok(())
    }

    pub(super) fn total(&self) -> Result<UBig> {
        let residue = |sum: &Sum| {
            let inverse = sum.modulus.invert(sum.denominator)?;
            Some((sum.modulus, sum.modulus.times(sum.numerator, inverse)))
        };
        let residues: Option<Vec<_>> = self.sums.iter().map(residue).collect();
        (residues.and_then(combine)).ok_or_else(|| refusal("a denominator is zero"))
    }
}

impl Sum {
    fn new(modulus: Modulus, dimension: usize) -> Option<Self> {
        let inverses = (1..=dimension as i128 + 1).map(|number| modulus.invert(modulus.of(number)));
        let inverses: Vec<u64> = inverses.collect::<Option<_>>()?;
        let (mut sinh, mut logarithm) = (vec![modulus.of(1)], Vec::new());
        for k in 1..=dimension / 2 {
            let next = modulus.times(
                sinh[k - 1],
                modulus.times(inverses[2 * k - 1], inverses[2 * k]),
            );
            let earlier = modulus.convolve(&logarithm, &sinh[1..]);
            logarithm.push(modulus.minus(modulus.times(modulus.of(-(k as i128)), next), earlier));
            sinh.push(next);
        }
        Some(Self {
            modulus,
            numerator: 0,
            denominator: modulus.of(1),
            inverses,
            logarithm,
        })
    }

    /// The series of `exp(rate·t)`, as far as it is needed.
    fn exponential(&self, rate: i128) -> Vec<u64> {
        let (modulus, mut series) = (self.modulus, Vec::with_capacity(self.inverses.len()));
        let (rate, mut term) = (modulus.of(rate), modulus.of(1));
        for &inverse in &self.inverses {
            series.push(term);
            term = modulus.times(term, modulus.times(rate, inverse));
        }
        series
    }

    /// The sum over the cone's integer points that are less than a period along each ray, if there
    /// are any. Exponents are doubled and taken from the middle of that cell, as [`Self::add`] needs.
    fn cell(
        &self,
        basis: &Basis,
        apex: i128,
        rays: &[Ray],
        meter: &Meter,
    ) -> Result<Option<Vec<u64>>> {
        let modulus = self.modulus;
        let across: i128 = rays
            .iter()
            .map(|ray| ray.slope * i128::from(ray.period))
            .sum();
        let first = self.exponential(2 * apex - across);
        if basis.divisor == 1 {
            return Ok(Some(first));
        }
        // By the remainders of the basic variables.
        let remainders = |row: &Vec<i64>| row[basis.variables].rem_euclid(basis.divisor);
        let mut sums = BTreeMap::from([(Vec::from_iter(basis.rows.iter().map(remainders)), first)]);
        for ray in rays.iter().filter(|ray| ray.period > 1) {
            let step = self.exponential(2 * ray.slope);
            for (mut remainders, mut series) in sums.clone() {
                for _ in 1..ray.period {
                    meter.spend(8 + series.len() * series.len() / 4)?;
                    for (remainder, row) in remainders.iter_mut().zip(&basis.rows) {
                        *remainder = (*remainder - row[ray.column] % basis.divisor)
                            .rem_euclid(basis.divisor);
                    }
                    let sum = sums
                        .entry(remainders.clone())
                        .or_insert_with(|| vec![0; series.len()]);
                    for power in (0..series.len()).rev() {
                        series[power] = modulus.convolve(&series[..=power], &step[..=power]);
                        sum[power] = modulus.plus(sum[power], series[power]);
                    }
                }
            }
        }
        Ok(sums.remove(&vec![0; basis.rows.len()]))
    }

    /// Adds the constant term of `cell` over the product of `-2 sinh(w·t)`, where `w` is what a ray's
    /// period adds to the exponent.
    fn add(&mut self, cell: &[u64], rays: &[Ray]) {
        let modulus = self.modulus;
        let (mut denominator, mut logarithm) = (modulus.of(1), vec![0; self.logarithm.len()]);
        let widths = rays
            .iter()
            .map(|ray| modulus.of(ray.slope * i128::from(ray.period)));
        let mut powers = Vec::with_capacity(rays.len());
        for width in widths {
            denominator = modulus.times(denominator, modulus.minus(0, modulus.plus(width, width)));
            powers.push([modulus.times(width, width); 2]);
        }
        for (term, &factor) in logarithm.iter_mut().zip(&self.logarithm) {
            for [power, square] in &mut powers {
                (*term, *power) = (modulus.plus(*term, *power), modulus.times(*power, *square));
            }
            *term = modulus.times(*term, factor);
        }
        let mut even = Vec::with_capacity(logarithm.len() + 1);
        even.push(modulus.of(1));
        for (known, &inverse) in (1..=logarithm.len()).zip(&self.inverses) {
            even.push(modulus.times(modulus.convolve(&logarithm[..known], &even), inverse));
        }
        let pairs = even.iter().zip(cell.iter().rev().step_by(2));
        let numerator = pairs.fold(0, |sum, (&one, &other)| {
            modulus.plus(sum, modulus.times(one, other))
        });
        self.numerator = modulus.plus(
            modulus.times(self.numerator, denominator),
            modulus.times(numerator, self.denominator),
        );
        self.denominator = modulus.times(self.denominator, denominator);
    }
}
