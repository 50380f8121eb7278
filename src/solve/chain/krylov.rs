//! Van der Vorst's BiCGSTAB, for any linear operator.

use crate::base::{Meter, Stop};

/// The vectors that the method works in.
pub(super) struct Krylov {
    random: fastrand::Rng,
    shadow: Vec<f64>,
    direction: Vec<f64>,
    along: Vec<f64>,
    smoothed: Vec<f64>,
}

impl Krylov {
    pub(super) fn new(size: usize, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            random: fastrand::Rng::with_seed(0),
            shadow: meter.filled(size, 0.0)?,
            direction: meter.filled(size, 0.0)?,
            along: meter.filled(size, 0.0)?,
            smoothed: meter.filled(size, 0.0)?,
        })
    }

    /// Improves `solution` and its `residual` until `is_done` with these two, the recurrence breaks
    /// down, or `most` iterations are over. It gives their number, which is at least 1.
    pub(super) fn improve(
        &mut self,
        solution: &mut [f64],
        residual: &mut [f64],
        most: usize,
        mut apply: impl FnMut(&[f64], &mut [f64]) -> Result<(), Stop>,
        is_done: impl Fn(&[f64], &[f64]) -> bool,
    ) -> Result<usize, Stop> {
        let Self {
            random,
            shadow,
            direction,
            along,
            smoothed,
        } = self;
        shadow.fill_with(|| random.f64() - 0.5);
        direction.copy_from_slice(residual);
        let mut rho = dot(shadow, residual);
        for iteration in 1..=most {
            apply(direction, along)?;
            let alpha = rho / dot(shadow, along);
            if !alpha.is_finite() {
                return Ok(iteration);
            }
            add_scaled(solution, alpha, direction);
            add_scaled(residual, -alpha, along);
            if is_done(residual, solution) {
                return Ok(iteration);
            }
            apply(residual, smoothed)?;
            let omega = dot(smoothed, residual) / dot(smoothed, smoothed);
            if !omega.is_normal() {
                return Ok(iteration);
            }
            for ((solution, residual), smoothed) in
                solution.iter_mut().zip(&mut *residual).zip(&*smoothed)
            {
                *solution += omega * *residual;
                *residual -= omega * smoothed;
            }
            let previous = std::mem::replace(&mut rho, dot(shadow, residual));
            let beta = rho / previous * alpha / omega;
            for ((direction, along), residual) in direction.iter_mut().zip(&*along).zip(&*residual)
            {
                *direction = residual + beta * (*direction - omega * along);
            }
        }
        Ok(most)
    }
}

pub(super) fn add_scaled(sum: &mut [f64], factor: f64, other: &[f64]) {
    sum.iter_mut()
        .zip(other)
        .for_each(|(sum, other)| *sum += factor * other);
}

/// Adds up `term` in independent lanes, which the compiler can vectorise.
fn sum_pairs(left: &[f64], right: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        (0..8).for_each(|lane| lanes[lane] += term(left[lane], right[lane]));
    }
    let rest = left_rest
        .iter()
        .zip(right_rest)
        .map(|(&left, &right)| term(left, right));
    lanes.into_iter().chain(rest).sum()
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    sum_pairs(left, right, |left, right| left * right)
}

pub(super) fn norm(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value.abs())
}
