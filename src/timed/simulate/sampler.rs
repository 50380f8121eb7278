//! Drawing delays from their distributions.

use fastrand::Rng;

use crate::net::Distribution;

/// A [`Distribution`] in floating point. A constant one is counted in ticks instead.
#[derive(Clone, Copy)]
pub(super) enum Sampler {
    Uniform(f64, f64),
    Normal(f64, f64),
    Gamma(f64, f64),
    LogNormal(f64, f64),
    Weibull(f64, f64),
    Triangular(f64, f64, f64),
    DiscreteUniform(u64, u64),
    Geometric(f64),
}

/// Above 0 and below 1.
fn open_unit(random: &mut Rng) -> f64 {
    ((random.u64(..) >> 12) as i64 as f64 + 0.5) / (1_u64 << 52) as f64
}

/// With mean 1.
#[inline]
pub(super) fn exponential(random: &mut Rng) -> f64 {
    -open_unit(random).ln()
}

/// With mean 0 and deviation 1, by Box and Muller's method.
fn normal(random: &mut Rng) -> f64 {
    (2.0 * exponential(random)).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

/// With scale 1, by Marsaglia and Tsang's method, in which most tries succeed.
fn gamma(shape: f64, random: &mut Rng) -> f64 {
    if shape < 1.0 {
        return gamma(shape + 1.0, random) * open_unit(random).powf(1.0 / shape);
    }
    let centre = shape - 1.0 / 3.0;
    loop {
        let deviate = normal(random);
        let cube = (1.0 + deviate / (9.0 * centre).sqrt()).powi(3);
        let limit = deviate * deviate / 2.0 + centre * (1.0 - cube + cube.ln());
        if cube > 0.0 && (-exponential(random) < limit || centre.is_infinite()) {
            return centre * cube;
        }
    }
}

impl Sampler {
    pub(super) fn new(distribution: &Distribution) -> Self {
        match distribution {
            Distribution::Constant(time) => Self::Uniform(time.to_f64(), time.to_f64()),
            Distribution::Uniform(low, high) => Self::Uniform(low.to_f64(), high.to_f64()),
            Distribution::Normal(mean, deviation) => {
                Self::Normal(mean.to_f64(), deviation.to_f64())
            }
            Distribution::Erlang(phases, mean) => Self::Gamma(*phases as f64, mean.to_f64()),
            Distribution::Gamma(shape, scale) => Self::Gamma(shape.to_f64(), scale.to_f64()),
            Distribution::LogNormal(mu, sigma) => Self::LogNormal(mu.to_f64(), sigma.to_f64()),
            Distribution::Weibull(shape, scale) => Self::Weibull(shape.to_f64(), scale.to_f64()),
            Distribution::Triangular(low, mode, high) => {
                Self::Triangular(low.to_f64(), mode.to_f64(), high.to_f64())
            }
            Distribution::DiscreteUniform(low, high) => Self::DiscreteUniform(*low, *high),
            Distribution::Geometric(chance) => Self::Geometric(chance.to_f64()),
        }
    }

    /// Whether every delay is a whole number.
    pub(super) fn is_whole(self) -> bool {
        matches!(self, Self::DiscreteUniform(..) | Self::Geometric(_))
    }

    /// The least and the greatest delay.
    pub(super) fn support(self) -> (f64, f64) {
        match self {
            Self::Uniform(low, high) | Self::Triangular(low, _, high) => (low, high),
            Self::DiscreteUniform(low, high) => (low as f64, high as f64),
            _ => (0.0, f64::INFINITY),
        }
    }

    pub(super) fn draw(self, random: &mut Rng) -> f64 {
        match self {
            Self::Uniform(low, high) => low + (high - low) * random.f64(),
            Self::Normal(mean, deviation) => (mean + deviation * normal(random)).max(0.0),
            Self::Gamma(shape, scale) => scale * gamma(shape, random),
            Self::LogNormal(mu, sigma) => (mu + sigma * normal(random)).exp(),
            Self::Weibull(shape, scale) => scale * exponential(random).powf(1.0 / shape),
            Self::Triangular(low, mode, high) => match (high - low) * random.f64() {
                rising if rising < mode - low => low + (rising * (mode - low)).sqrt(),
                falling => high - ((high - low - falling) * (high - mode)).sqrt(),
            },
            Self::DiscreteUniform(low, high) => random.u64(low..=high) as f64,
            Self::Geometric(chance) => (exponential(random) / -(-chance).ln_1p()).floor(),
        }
    }
}
