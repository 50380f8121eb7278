//! Floating point that carries a bound on its own error.

use std::ops::{Add, Div, Mul};

use dashu_ratio::RBig;

use super::scalar::Scalar;

/// The relative error of one operation, with room for the products of such errors.
pub(super) const ROUNDING: f64 = 0.501 * f64::EPSILON;
/// More than underflow can lose in one operation.
pub(super) const UNDERFLOW: f64 = 1e-300;
/// Covers the roundings in working out a bound.
const UPWARDS: f64 = 1.0 + 4.0 * f64::EPSILON;

/// A number that is not negative, and lies within `error` of `value`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bounded {
    pub(crate) value: f64,
    /// Infinite or not a number if nothing is known.
    pub(crate) error: f64,
}

impl Bounded {
    /// The rounded result of an operation whose operands account for `error`.
    #[inline]
    pub(super) fn rounded(value: f64, error: f64) -> Self {
        Self {
            value,
            error: (error + ROUNDING * value) * UPWARDS + UNDERFLOW,
        }
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.error == 0.0 && self.value == 0.0
    }
}

impl Add<&Self> for Bounded {
    type Output = Self;

    #[inline]
    fn add(self, other: &Self) -> Self {
        let value = self.value + other.value;
        Self {
            value,
            error: (self.error + other.error + ROUNDING * value) * UPWARDS,
        }
    }
}

impl Mul<&Self> for Bounded {
    type Output = Self;

    #[inline]
    fn mul(self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return Self::default();
        }
        let error = self.error * (other.value + other.error) + self.value * other.error;
        Self::rounded(self.value * other.value, error)
    }
}

impl Div<&Self> for Bounded {
    type Output = Self;

    #[inline]
    fn div(self, other: &Self) -> Self {
        if self.is_zero() {
            return self;
        }
        let (value, least) = (self.value / other.value, other.value - other.error);
        let error = match least > 0.0 {
            true => (self.error + value * other.error) / least,
            false => f64::INFINITY,
        };
        Self::rounded(value, error)
    }
}

impl Scalar for Bounded {
    #[inline]
    fn whole(whole: u128) -> Self {
        let value = f64::whole(whole);
        Self {
            value,
            error: if whole >> 53 == 0 {
                0.0
            } else {
                ROUNDING * value
            },
        }
    }

    fn fraction(value: &RBig) -> Self {
        match value.is_zero() {
            true => Self::default(),
            false => Self::rounded(f64::fraction(value), 0.0),
        }
    }

    fn into_parts(self) -> (f64, Option<RBig>) {
        (self.value, None)
    }

    fn error(&self) -> Option<f64> {
        let is_known = self.error.is_finite() && self.value.is_finite();
        Some(if is_known { self.error } else { f64::INFINITY })
    }

    fn cost(&self) -> usize {
        4
    }

    fn is_pivot(&self) -> bool {
        self.value > self.error
    }
}
