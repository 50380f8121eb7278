//! Running means over independent runs, and their confidence intervals.

use std::f64::consts::FRAC_PI_2;
use std::fmt;

/// The mean of a figure over the runs. It prints as `mean ± margin`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Half the width of the confidence interval. One run gives none.
    pub margin: Option<f64>,
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.mean.fmt(f)?;
        self.margin.map_or(Ok(()), |margin| {
            f.write_str(" ± ").and_then(|()| margin.fmt(f))
        })
    }
}

/// Welford's running mean and sum of squared deviations.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    count: u64,
    mean: f64,
    squares: f64,
}

impl Moments {
    pub(super) fn ones(count: u64) -> Self {
        Self {
            count,
            mean: 1.0,
            squares: 0.0,
        }
    }

    pub(super) fn add(&mut self, value: f64) {
        let deviation = value - self.mean;
        self.count += 1;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (value - self.mean);
    }

    /// The same with zeros for the runs, of `count` in all, that gave no value.
    pub(super) fn padded(self, count: u64) -> Self {
        let share = self.count as f64 / count as f64;
        let between = self.mean * self.mean * self.count as f64 * (1.0 - share);
        Self {
            count,
            mean: self.mean * share,
            squares: self.squares + between,
        }
    }

    pub(super) fn count(self) -> u64 {
        self.count
    }

    /// `quantile` is [`student`]'s for the number of values.
    pub(super) fn estimate(self, quantile: Option<f64>) -> Estimate {
        let count = self.count as f64;
        let error = (self.squares.max(0.0) / (count * (count - 1.0))).sqrt();
        Estimate {
            mean: self.mean,
            margin: quantile.map(|quantile| quantile * error),
        }
    }

    /// For values that are all 0 or 1. The margin spans Wilson's interval, which unlike Student's
    /// has some width when all agree.
    pub(super) fn proportion(self, quantile: Option<f64>) -> Estimate {
        let (share, count) = (self.mean.clamp(0.0, 1.0), self.count as f64);
        let margin = |quantile: f64| {
            let pull = quantile * quantile / count;
            let half = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
            (pull * (share - 0.5).abs() + half) / (1.0 + pull)
        };
        Estimate {
            mean: share,
            margin: quantile.map(margin),
        }
    }
}

/// The ratio of two means, which unlike the mean of the runs' ratios loses its bias as runs are added.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ratio {
    pub(super) above: Moments,
    below: Moments,
    products: f64,
}

impl Ratio {
    pub(super) fn add(&mut self, above: f64, below: f64) {
        let deviation = above - self.above.mean;
        self.above.add(above);
        self.below.add(below);
        self.products += deviation * (below - self.below.mean);
    }

    /// The margin is by the delta method.
    pub(super) fn estimate(self, quantile: Option<f64>) -> Option<Estimate> {
        let (
            Self {
                above,
                below,
                products,
            },
            mean,
        ) = (self, self.above.mean / self.below.mean);
        let squares = (above.squares - 2.0 * mean * products + mean * mean * below.squares)
            / (below.mean * below.mean);
        (below.mean > 0.0).then(|| {
            Moments {
                mean,
                squares,
                ..above
            }
            .estimate(quantile)
        })
    }
}

/// The `t` for which Student's distribution has `level` of its mass within `-t..t`.
pub(super) fn student(level: f64, freedom: u64) -> f64 {
    // Past this the distribution is normal to four digits, and the series only gets longer.
    let freedom = freedom.min(100_000);
    // With t = √freedom · tan(angle), the mass is a finite series in cos²(angle).
    let mass = |angle: f64| {
        let (sine, cosine) = angle.sin_cos();
        let (mut term, mut sum) = (if freedom % 2 == 1 { cosine } else { 1.0 }, 0.0);
        for power in (freedom % 2..freedom - 1).step_by(2) {
            sum += term;
            term *= cosine * cosine * (power + 1) as f64 / (power + 2) as f64;
        }
        if freedom % 2 == 1 {
            (angle + sine * sum) / FRAC_PI_2
        } else {
            sine * sum
        }
    };
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..60 {
        let middle = f64::midpoint(low, high);
        *(if mass(middle) < level {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    (freedom as f64).sqrt() * low.tan()
}

#[cfg(test)]
mod tests {
    #[test]
    fn quantiles_match_the_tables() {
        for (level, freedom, tabled) in [
            (0.95, 1, 12.706),
            (0.95, 2, 4.303),
            (0.99, 9, 3.250),
            (0.9, 30, 1.697),
            (0.95, 1 << 40, 1.960),
        ] {
            assert!(
                (super::student(level, freedom) - tabled).abs() < 1e-3,
                "{level} {freedom}"
            );
        }
    }
}
