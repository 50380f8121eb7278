//! Means over independent runs, with Student's confidence intervals.

use std::f64::consts::FRAC_PI_2;
use std::fmt;

use super::run::{Ending, Simulation};
use super::state::ticks_f64;
use crate::base::{Meter, Stop};
use crate::{Error, ErrorKind, PlaceId, Result, TransitionId};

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
struct Moments {
    mean: f64,
    squares: f64,
}

impl Moments {
    /// Takes in the value of run number `runs`, counted from 1.
    fn add(&mut self, value: f64, runs: u64) {
        let deviation = value - self.mean;
        self.mean += deviation / runs as f64;
        self.squares += deviation * (value - self.mean);
    }
}

/// What some runs measured after their warm-up.
///
/// Rates are per millisecond or, in a net without times, per step. Measures over time are errors
/// if a run ended with no time passed since its warm-up.
#[derive(Clone, Debug)]
#[must_use]
pub struct Statistics {
    runs: u64,
    dead_runs: u64,
    firings: u64,
    stop: Option<Stop>,
    by_steps: bool,
    /// Turns the root of a sum of squares into a margin.
    spread: Option<f64>,
    duration: Moments,
    /// Throughputs, utilisations and mean tokens.
    measures: Result<[Vec<Moments>; 3]>,
}

impl Statistics {
    pub(super) fn new(by_steps: bool) -> Self {
        let (duration, measures) = (Moments::default(), Ok(Default::default()));
        Self {
            runs: 0,
            dead_runs: 0,
            firings: 0,
            stop: None,
            by_steps,
            spread: None,
            duration,
            measures,
        }
    }

    /// Takes in a run that lasted until `end`, in ticks. One that the budget cut short counts only
    /// if it is the first.
    pub(super) fn add(
        &mut self,
        run: &Simulation,
        ending: Option<Ending>,
        end: f64,
        meter: &Meter,
    ) {
        if let Some(Ending::Stopped(stop)) = ending {
            self.stop = Some(stop);
            if self.runs > 0 {
                return;
            }
        }
        let is_dead = ending == Some(Ending::Dead);
        self.runs += 1;
        self.dead_runs += u64::from(is_dead);
        self.firings += run.starts;
        let lasted = if is_dead {
            ticks_f64(run.state.now)
        } else {
            end
        };
        self.duration.add(run.plan.milliseconds(lasted), self.runs);
        if matches!(ending, None | Some(Ending::Firings))
            && self.measures.is_ok()
            && let Err(error) = run.check_time_passes(meter)
        {
            match error.kind() {
                ErrorKind::Stopped(stop) => self.stop = Some(stop),
                _ => self.measures = Err(error),
            }
        }
        match (run.sample(end), &mut self.measures) {
            (Some(sample), Ok(measures)) => {
                for (moments, values) in measures.iter_mut().zip([
                    sample.throughputs,
                    sample.utilisations,
                    sample.tokens,
                ]) {
                    moments.resize(values.len(), Moments::default());
                    moments
                        .iter_mut()
                        .zip(values)
                        .for_each(|(moments, value)| moments.add(value, self.runs));
                }
            }
            (None, Ok(_)) => {
                self.measures = Err(self.stop.map_or_else(|| unmeasured(run), Error::from))
            }
            (_, Err(_)) => {}
        }
    }

    pub(super) fn with_confidence(mut self, level: f64) -> Self {
        let runs = self.runs as f64;
        self.spread =
            (self.runs > 1).then(|| student(level, self.runs - 1) / (runs * (runs - 1.0)).sqrt());
        self
    }

    /// The number of runs that the figures come from.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// How many of them ended in a dead state.
    pub fn dead_runs(&self) -> u64 {
        self.dead_runs
    }

    /// The firings that they started in all, warm-up included.
    pub fn firings(&self) -> u64 {
        self.firings
    }

    /// What cut the runs short, if the budget did.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// Whether the net has no times, so that time is counted in steps.
    pub fn is_by_steps(&self) -> bool {
        self.by_steps
    }

    /// The time at which a run died or met a stop condition.
    pub fn duration(&self) -> Estimate {
        self.estimate(self.duration)
    }

    /// The transition's starts per unit of time.
    pub fn throughput(&self, transition: TransitionId) -> Result<Estimate> {
        self.pick(0, transition.index())
    }

    /// The mean number of the transition's firings in progress.
    pub fn utilisation(&self, transition: TransitionId) -> Result<Estimate> {
        self.pick(1, transition.index())
    }

    /// The mean number of tokens in the place.
    pub fn mean_tokens(&self, place: PlaceId) -> Result<Estimate> {
        self.pick(2, place.index())
    }

    fn pick(&self, measure: usize, index: usize) -> Result<Estimate> {
        let moments = self.measures.as_ref().map_err(Error::clone)?[measure].get(index);
        moments
            .map(|&moments| self.estimate(moments))
            .ok_or_else(|| Error::invalid("the index is out of range"))
    }

    fn estimate(&self, Moments { mean, squares }: Moments) -> Estimate {
        Estimate {
            mean,
            margin: self.spread.map(|spread| spread * squares.sqrt()),
        }
    }
}

fn unmeasured(run: &Simulation) -> Error {
    let time = run.time().to_decimal();
    Error::invalid(format!(
        "a run ended at time {time}, with no time passed since its warm-up, so there are no measures over time"
    ))
}

/// The `t` for which Student's distribution has `level` of its mass within `-t..t`.
fn student(level: f64, freedom: u64) -> f64 {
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
