//! The distributions of delays, other than the exponential one.

use std::fmt;

use dashu_ratio::RBig;

use crate::Fraction;

/// What a delay is drawn from. Times are in milliseconds, or in the unit of another tool's file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Distribution {
    /// Always this time.
    Constant(Fraction),
    /// Any time from the first to the second.
    Uniform(Fraction, Fraction),
    /// With this mean and standard deviation. A negative draw counts as 0.
    Normal(Fraction, Fraction),
    /// The sum of so many exponential phases, each with this mean.
    Erlang(u64, Fraction),
    /// With this shape and scale, whose product is the mean.
    Gamma(Fraction, Fraction),
    /// The time's natural logarithm is normal, with this mean and standard deviation.
    LogNormal(Fraction, Fraction),
    /// With this shape and scale.
    Weibull(Fraction, Fraction),
    /// With this least, likeliest and greatest time.
    Triangular(Fraction, Fraction, Fraction),
    /// Any whole number from the first to the second.
    DiscreteUniform(u64, u64),
    /// The number of failures before the first success, which has this chance.
    Geometric(Fraction),
}

/// Each distribution's name and parameters, with whether those are times.
pub(super) const SIGNATURES: [(&str, &[(&str, bool)]); 10] = [
    ("constant", &[("time", true)]),
    ("uniform", &[("least", true), ("greatest", true)]),
    ("normal", &[("mean", true), ("deviation", true)]),
    ("erlang", &[("phases", false), ("mean of a phase", true)]),
    ("gamma", &[("shape", false), ("scale", true)]),
    ("lognormal", &[("mu", false), ("sigma", false)]),
    ("weibull", &[("shape", false), ("scale", true)]),
    (
        "triangular",
        &[("least", true), ("likeliest", true), ("greatest", true)],
    ),
    ("discrete_uniform", &[("least", true), ("greatest", true)]),
    ("geometric", &[("chance", false)]),
];

impl Distribution {
    /// The distribution that `.pn` calls `name`, if `parameters` suit it.
    pub(crate) fn named(name: &str, parameters: &[Fraction]) -> Result<Self, String> {
        let whole = |value: &Fraction| {
            let number = i64::try_from(value.0.numerator()).ok();
            let number = number.filter(|_| value.0.denominator().is_one());
            number
                .and_then(|number| u64::try_from(number).ok())
                .ok_or_else(|| format!("`{name}` needs a whole number, not {}", value.to_decimal()))
        };
        let distribution = match (name, parameters) {
            ("constant", [time]) => Self::Constant(time.clone()),
            ("uniform", [a, b]) => Self::Uniform(a.clone(), b.clone()),
            ("normal", [a, b]) => Self::Normal(a.clone(), b.clone()),
            ("erlang", [a, b]) => Self::Erlang(whole(a)?, b.clone()),
            ("gamma", [a, b]) => Self::Gamma(a.clone(), b.clone()),
            ("lognormal", [a, b]) => Self::LogNormal(a.clone(), b.clone()),
            ("weibull", [a, b]) => Self::Weibull(a.clone(), b.clone()),
            ("triangular", [a, b, c]) => Self::Triangular(a.clone(), b.clone(), c.clone()),
            ("discrete_uniform", [a, b]) => Self::DiscreteUniform(whole(a)?, whole(b)?),
            ("geometric", [chance]) => Self::Geometric(chance.clone()),
            _ => return Err(usage(name)),
        };
        distribution.check().map(|()| distribution)
    }

    /// Its name in `.pn`, such as `uniform`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Constant(_) => "constant",
            Self::Uniform(..) => "uniform",
            Self::Normal(..) => "normal",
            Self::Erlang(..) => "erlang",
            Self::Gamma(..) => "gamma",
            Self::LogNormal(..) => "lognormal",
            Self::Weibull(..) => "weibull",
            Self::Triangular(..) => "triangular",
            Self::DiscreteUniform(..) => "discrete_uniform",
            Self::Geometric(_) => "geometric",
        }
    }

    fn parameters(&self) -> Vec<Fraction> {
        let whole = |number: &u64| Fraction((*number).into());
        match self {
            Self::Constant(a) | Self::Geometric(a) => vec![a.clone()],
            Self::Uniform(a, b)
            | Self::Normal(a, b)
            | Self::Gamma(a, b)
            | Self::LogNormal(a, b)
            | Self::Weibull(a, b) => vec![a.clone(), b.clone()],
            Self::Erlang(phases, mean) => vec![whole(phases), mean.clone()],
            Self::Triangular(a, b, c) => vec![a.clone(), b.clone(), c.clone()],
            Self::DiscreteUniform(a, b) => vec![whole(a), whole(b)],
        }
    }

    /// Says what is wrong with its parameters, if anything.
    pub(super) fn check(&self) -> Result<(), String> {
        if !self.parameters().iter().all(super::rate::is_short) {
            return Err("a parameter has a number of more than 256 bits".to_owned());
        }
        let values: Vec<RBig> = self.parameters().into_iter().map(|one| one.0).collect();
        let (first, last) = (&values[0], &values[values.len() - 1]);
        let zero = &RBig::ZERO;
        let (holds, need) = match self {
            Self::Constant(_) => (first >= zero, "the time cannot be negative"),
            Self::Uniform(..) | Self::Triangular(..) | Self::DiscreteUniform(..) => (
                first >= zero && values.is_sorted(),
                "the times must be in rising order, and not negative",
            ),
            Self::Normal(..) | Self::LogNormal(..) => {
                (last >= zero, "the deviation cannot be negative")
            }
            Self::Erlang(..) | Self::Gamma(..) | Self::Weibull(..) => (
                first > zero && last > zero,
                "both parameters must be above 0",
            ),
            Self::Geometric(_) => (
                first > zero && *first <= RBig::ONE,
                "the chance must be above 0, and at most 1",
            ),
        };
        match holds {
            true => Ok(()),
            false => Err(format!("in `{self}` {need}")),
        }
    }

    /// Whether every short enough stretch of time has some chance. Among such delays, any sequence
    /// of firings can happen, if quickly enough.
    pub(super) fn can_be_ever_shorter(&self) -> bool {
        match self {
            Self::Uniform(least, greatest) | Self::Triangular(least, _, greatest) => {
                least.0.is_zero() && !greatest.0.is_zero()
            }
            Self::Erlang(..) | Self::Gamma(..) | Self::Weibull(..) => true,
            Self::Normal(_, deviation) | Self::LogNormal(_, deviation) => !deviation.0.is_zero(),
            _ => false,
        }
    }
}

/// How to write the distribution `name`, or which there are.
pub(super) fn usage(name: &str) -> String {
    let Some((_, parameters)) = SIGNATURES.iter().find(|known| known.0 == name) else {
        let names = SIGNATURES.map(|known| known.0).join(", ");
        return format!("unknown distribution `{name:.40}`: write a `rate`, or use one of {names}");
    };
    let parameters: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
    format!("write `{name}({})`", parameters.join(", "))
}

/// As in `.pn`: `uniform(1, 2.5)`.
impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<_> = self.parameters().iter().map(Fraction::to_decimal).collect();
        write!(f, "{}({})", self.name(), parameters.join(", "))
    }
}
