//! Arithmetic modulo large odd numbers, in Montgomery's form.

use dashu_int::UBig;

#[derive(Clone, Copy)]
pub(super) struct Modulus {
    value: u64,
    /// Its inverse modulo 2⁶⁴, and 2¹²⁸ modulo it.
    inverse: u64,
    scale: u64,
}

impl Modulus {
    fn new(value: u64) -> Self {
        let refine =
            |inverse: u64, _| inverse.wrapping_mul(2u64.wrapping_sub(value.wrapping_mul(inverse)));
        Self {
            value,
            inverse: (0..5).fold(value, refine),
            scale: ((u128::MAX % u128::from(value) + 1) % u128::from(value)) as u64,
        }
    }

    /// Those below 2⁶³ that pass Fermat's test. No result relies on their being prime, since each
    /// inverse is checked.
    pub(super) fn primes() -> impl Iterator<Item = Self> {
        let odd = (1..1 << 62).rev().map(|half| Self::new(2 * half + 1));
        odd.filter(|modulus| modulus.invert(modulus.of(2)).is_some())
    }

    pub(super) fn value(self) -> u64 {
        self.value
    }

    #[inline]
    pub(super) fn of(self, number: i128) -> u64 {
        let size = number.unsigned_abs();
        let size = u64::try_from(size).unwrap_or_else(|_| (size % u128::from(self.value)) as u64);
        let residue = self.times(size, self.scale);
        if number < 0 {
            self.minus(0, residue)
        } else {
            residue
        }
    }

    #[inline]
    pub(super) fn plus(self, one: u64, other: u64) -> u64 {
        let sum = one + other;
        sum.min(sum.wrapping_sub(self.value))
    }

    #[inline]
    pub(super) fn minus(self, one: u64, other: u64) -> u64 {
        let difference = one.wrapping_sub(other);
        difference.min(difference.wrapping_add(self.value))
    }

    #[inline]
    pub(super) fn times(self, one: u64, other: u64) -> u64 {
        let product = u128::from(one) * u128::from(other);
        let multiple =
            u128::from((product as u64).wrapping_mul(self.inverse)) * u128::from(self.value);
        self.minus((product >> 64) as u64, (multiple >> 64) as u64)
    }

    /// The sum of the products of the two, one of which is read backwards.
    #[inline]
    pub(super) fn convolve(self, one: &[u64], other: &[u64]) -> u64 {
        let pairs = one.iter().zip(other.iter().rev());
        pairs.fold(0, |sum, (&one, &other)| {
            self.plus(sum, self.times(one, other))
        })
    }

    pub(super) fn invert(self, residue: u64) -> Option<u64> {
        let step = |power: u64, bit: u32| match (self.value - 2) >> bit & 1 {
            0 => self.times(power, power),
            _ => self.times(self.times(power, power), residue),
        };
        let inverse = (0..63).rev().fold(self.of(1), step);
        (self.times(inverse, residue) == self.of(1)).then_some(inverse)
    }
}

/// The least number with these residues.
pub(super) fn combine(residues: impl IntoIterator<Item = (Modulus, u64)>) -> Option<UBig> {
    let (mut number, mut period) = (UBig::ZERO, UBig::ONE);
    for (modulus, residue) in residues {
        let reduced = |large: &UBig| modulus.of((large % modulus.value).into());
        let lack = modulus.minus(residue, reduced(&number));
        let periods = modulus.times(lack, modulus.invert(reduced(&period))?);
        number += &period * modulus.times(periods, 1);
        period *= modulus.value;
    }
    Some(number)
}
