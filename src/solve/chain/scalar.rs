//! The numbers that a chain is solved in: exact fractions or floating point.

use std::ops::{Add, Div, Mul};

use dashu_base::{BitTest, Gcd};
use dashu_int::UBig;
use dashu_ratio::RBig;

pub(crate) trait Scalar:
    Clone
    + Default
    + PartialEq
    + for<'a> Add<&'a Self, Output = Self>
    + for<'a> Mul<&'a Self, Output = Self>
    + for<'a> Div<&'a Self, Output = Self>
{
    fn whole(value: u128) -> Self;
    fn fraction(value: &RBig) -> Self;
    /// The number in floating point and, if it is exact, as a fraction.
    fn into_parts(self) -> (f64, Option<RBig>);
    /// Roughly the nanoseconds that arithmetic on it takes.
    fn cost(&self) -> usize;
    /// Whether dividing by it is safe.
    fn is_pivot(&self) -> bool;
    /// A factor that brings it back into range, if it nears the end of that.
    fn rescale(&self) -> Option<Self> {
        None
    }

    /// Multiplies `values` by a factor that makes them cheap to add up, and gives that factor.
    fn simplify(_values: &mut [Self]) -> Self {
        Self::whole(1)
    }

    /// The most by which it is off, if it keeps track of that.
    fn error(&self) -> Option<f64> {
        None
    }

    /// `self += left * right`
    #[inline]
    fn add_product(&mut self, left: &Self, right: &Self) {
        *self = std::mem::take(self) + &(left.clone() * right);
    }
}

impl Scalar for f64 {
    fn whole(value: u128) -> Self {
        // The conversion from one word is a single instruction.
        u64::try_from(value).map_or_else(|_| value as f64, |word| word as f64)
    }

    fn fraction(value: &RBig) -> Self {
        value.to_f64().value()
    }

    fn into_parts(self) -> (f64, Option<RBig>) {
        (self, None)
    }

    fn cost(&self) -> usize {
        4
    }

    fn is_pivot(&self) -> bool {
        *self > 1e-150
    }

    fn rescale(&self) -> Option<Self> {
        (*self > 1e100).then(|| 1.0 / self)
    }
}

impl Scalar for RBig {
    fn whole(value: u128) -> Self {
        value.into()
    }

    fn fraction(value: &RBig) -> Self {
        value.clone()
    }

    fn into_parts(self) -> (f64, Option<RBig>) {
        (f64::fraction(&self), Some(self))
    }

    fn cost(&self) -> usize {
        let words = self.numerator().bit_len().max(self.denominator().bit_len()) / 64;
        300 + 1500 * words + 12 * words * words
    }

    fn is_pivot(&self) -> bool {
        !self.is_zero()
    }

    fn simplify(values: &mut [Self]) -> Self {
        let mut common = UBig::ONE;
        for denominator in values.iter().map(RBig::denominator) {
            if !(&common % denominator).is_zero() {
                common *= denominator / (&common).gcd(denominator);
            }
        }
        for value in values {
            *value = (value.numerator() * (&common / value.denominator())).into();
        }
        common.into()
    }
}
