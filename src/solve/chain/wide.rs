//! Floating point with 128 bits and no underflow, for methods that never subtract.
//!
//! Each operation is off by less than [`Wide::ROUNDING`] of its result. Without cancellation such
//! errors only add up, so no elimination that can be run loses a digit of an `f64`.

use std::ops::{Add, Div, Mul};

use dashu_base::{BitTest, UnsignedAbs};
use dashu_ratio::RBig;

use super::scalar::Scalar;

/// `mantissa · 2^(exponent − 128)`. The mantissa's top bit is set, unless all is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Wide {
    /// In halves, which need less padding than a `u128`.
    mantissa: [u64; 2],
    exponent: i64,
}

/// The upper half of the product, less at most 3.
#[inline]
fn upper_product(left: u128, right: u128) -> u128 {
    let halves = |value: u128| (value >> 64, u128::from(value as u64));
    let ((a, b), (c, d)) = (halves(left), halves(right));
    a * c + ((a * d) >> 64) + ((b * c) >> 64)
}

impl Wide {
    pub(super) const ROUNDING: f64 = 1e-36;

    #[inline]
    fn new(mantissa: u128, exponent: i64) -> Self {
        if mantissa == 0 {
            return Self::default();
        }
        let shift = mantissa.leading_zeros();
        let mantissa = mantissa << shift;
        Self {
            mantissa: [mantissa as u64, (mantissa >> 64) as u64],
            exponent: exponent - i64::from(shift),
        }
    }

    #[inline]
    fn mantissa(&self) -> u128 {
        u128::from(self.mantissa[1]) << 64 | u128::from(self.mantissa[0])
    }

    #[inline]
    pub(super) fn is_zero(&self) -> bool {
        self.mantissa[1] == 0
    }

    /// The mantissa for an `exponent` that is no less than its own.
    #[inline]
    fn aligned(&self, exponent: i64) -> u128 {
        match exponent - self.exponent {
            shift @ 0..128 => self.mantissa() >> shift,
            _ => 0,
        }
    }

    /// `self − other`, or 0 if that is less. It is off by a rounding of `self`, not of the result.
    pub(super) fn less(self, other: Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return self;
        }
        let exponent = self.exponent.max(other.exponent);
        Self::new(
            self.aligned(exponent)
                .saturating_sub(other.aligned(exponent)),
            exponent,
        )
    }
}

impl From<f64> for Wide {
    /// Exact, for a finite number that is not negative.
    fn from(value: f64) -> Self {
        let (fraction, exponent) = (value.to_bits() & ((1 << 52) - 1), value.to_bits() >> 52);
        let mantissa = fraction | u64::from(exponent > 0) << 52;
        Self::new(mantissa.into(), exponent.max(1) as i64 - 1075 + 128)
    }
}

impl From<Wide> for f64 {
    fn from(wide: Wide) -> Self {
        let power = |exponent: i64| Self::from_bits(((exponent + 1023) as u64) << 52);
        let exponent = (wide.exponent - 64).clamp(-2000, 2000);
        wide.mantissa[1] as Self * power(exponent / 2) * power(exponent - exponent / 2)
    }
}

impl Add<&Self> for Wide {
    type Output = Self;

    #[inline]
    fn add(self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { *other } else { self };
        }
        let exponent = self.exponent.max(other.exponent) + 1;
        Self::new(self.aligned(exponent) + other.aligned(exponent), exponent)
    }
}

/// Repeated squaring doubles the exponent. At this floor, differences still fit.
const LEAST_EXPONENT: i64 = i64::MIN / 4;

impl Mul<&Self> for Wide {
    type Output = Self;

    #[inline]
    fn mul(self, other: &Self) -> Self {
        let mantissa = upper_product(self.mantissa(), other.mantissa());
        let exponent = self.exponent.saturating_add(other.exponent);
        Self::new(mantissa, exponent.max(LEAST_EXPONENT))
    }
}

impl Div<&Self> for Wide {
    type Output = Self;

    /// A reciprocal of 63 bits from below, and a step of Newton's method with two terms.
    fn div(self, other: &Self) -> Self {
        let rough = ((1 << 127) / (u128::from(other.mantissa[1]) + 1)) << 64;
        let short = ((1 << 127) - upper_product(rough, other.mantissa())) << 1;
        let correction = upper_product(rough, short + upper_product(short, short));
        self * &Self::new(rough.saturating_add(correction), 1 - other.exponent)
    }
}

impl Scalar for Wide {
    fn whole(value: u128) -> Self {
        Self::new(value, 128)
    }

    fn fraction(value: &RBig) -> Self {
        let (above, below) = (value.numerator().unsigned_abs(), value.denominator());
        let shift = 127 + below.bit_len() as i64 - above.bit_len() as i64;
        let quotient = match usize::try_from(shift) {
            Ok(shift) => (above << shift) / below,
            Err(_) => above / (below << shift.unsigned_abs() as usize),
        };
        Self::new(u128::try_from(quotient).unwrap_or(u128::MAX), 128 - shift)
    }

    fn into_parts(self) -> (f64, Option<RBig>) {
        (self.into(), None)
    }

    fn cost(&self) -> usize {
        10
    }

    fn is_pivot(&self) -> bool {
        !self.is_zero()
    }
}

#[cfg(test)]
mod tests {
    use dashu_base::Abs;

    use super::*;

    fn exactly(wide: Wide) -> RBig {
        let power =
            RBig::from(dashu_int::UBig::ONE << (wide.exponent - 128).unsigned_abs() as usize);
        match wide.exponent >= 128 {
            true => RBig::from(wide.mantissa()) * power,
            false => RBig::from(wide.mantissa()) / power,
        }
    }

    #[test]
    fn each_operation_keeps_to_its_rounding() {
        let (mut random, limit) = (
            fastrand::Rng::with_seed(3),
            RBig::try_from(Wide::ROUNDING).unwrap(),
        );
        for _ in 0..3000 {
            let [a, b] = [(); 2].map(|()| {
                let mantissa =
                    [1, u128::MAX, random.u128(1..), random.u128(1..)][random.usize(..4)];
                Wide::new(mantissa, random.i64(-100..100))
            });
            let (x, y) = (exactly(a), exactly(b));
            let ratio = &x / &y;
            for (found, exact) in [
                (a + &b, &x + &y),
                (a * &b, &x * &y),
                (a / &b, ratio.clone()),
                (Wide::fraction(&ratio), ratio),
            ] {
                assert!(
                    (exactly(found) - &exact).abs() <= exact * &limit,
                    "{a:?} {b:?}"
                );
            }
        }
        for value in [0.0, 5e-324, 1e-310, 0.3, 1.0, f64::MAX] {
            assert_eq!(f64::from(Wide::from(value)), value);
        }
    }
}
