//! A figure of an analysis: a fraction, or a decimal with only the digits that are known.

use std::fmt;

use crate::Fraction;
use crate::solve::chain::Scalar;

/// A figure of a [`Performance`](super::Performance) or of [`MarkovMeasures`](super::MarkovMeasures).
///
/// It prints as a fraction if it is exact. If it has an [error bound](Self::error), it prints with
/// only the digits that the bound supports, and so is off by at most one in the last of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    value: f64,
    exact: Option<Fraction>,
    error: Option<f64>,
}

impl Measure {
    /// The most digits that an approximate figure has.
    pub(crate) const MOST_DIGITS: u32 = 15;
    /// Stands in for a mean over nothing.
    pub(crate) const NONE: Self = Self {
        value: f64::NAN,
        exact: None,
        error: None,
    };

    pub(super) fn of(number: impl Scalar) -> Self {
        let (error, (value, exact)) = (number.error(), number.into_parts());
        Self {
            value,
            exact: exact.map(Fraction),
            error,
        }
    }

    /// The figure in floating point.
    pub fn value(&self) -> f64 {
        self.value
    }

    /// The figure, unless it is approximate.
    pub fn exact(&self) -> Option<&Fraction> {
        self.exact.as_ref()
    }

    /// The most by which an approximate figure of a Markov chain can be off, rounding included.
    pub fn error(&self) -> Option<f64> {
        self.error
    }

    /// The significant digits that the error bound supports.
    fn digits(&self) -> Option<u32> {
        let error = self.error.filter(|&error| error > 0.0)?;
        let text = format!("{:e}", self.value);
        let leading = text
            .split_once('e')
            .and_then(|(_, power)| power.parse().ok());
        let last = (2.0 * error * (1.0 + 1e-9)).log10().ceil();
        let digits = leading
            .filter(|_| self.value > 0.0)
            .map_or(0.0, |leading: f64| leading - last + 1.0);
        Some((digits as u32).min(Self::MOST_DIGITS))
    }

    /// A figure with an error bound, in at most `most` digits. With no digit it is `0e-12`, which
    /// like the others is off by at most one in its last place.
    pub(crate) fn bounded_text(&self, most: u32) -> Option<String> {
        let digits = self.digits()?.min(most) as usize;
        if digits == 0 {
            let place = (self.value + self.error?).log10().ceil();
            return Some(if place.is_finite() {
                format!("0e{place}")
            } else {
                "NaN".to_owned()
            });
        }
        let scientific = format!("{:.*e}", digits - 1, self.value);
        let power: isize = scientific.split_once('e')?.1.parse().ok()?;
        Some(match usize::try_from(digits as isize - 1 - power) {
            Ok(decimals) if power >= -7 => {
                format!("{:.decimals$}", scientific.parse::<f64>().ok()?)
            }
            _ => scientific,
        })
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.exact, self.bounded_text(Self::MOST_DIGITS)) {
            (Some(exact), _) => exact.fmt(f),
            (None, Some(text)) => f.pad(&text),
            (None, None) => self.value.fmt(f),
        }
    }
}
