//! BiCGSTAB with a symmetric Gauss–Seidel preconditioner, for what elimination leaves of a large system.

use super::eliminate::System;
use crate::base::{Lists, Meter, Stop};

/// The relative change under a sweep at which a solution is accepted.
const TOLERANCE: f64 = 1e-13;
/// Where probability drifts one way the recurrence loses its accuracy, and must begin afresh.
const RESTART: usize = 200;
/// Plain sweeps before each beginning, which damp what the recurrence handles worst.
const SMOOTHING: usize = 10;

/// The nodes that are left, renumbered, each with its sources.
struct Core {
    /// Divided by the node's outflow.
    columns: Lists<(u32, f64)>,
}

/// Replaces what enters the nodes that are left by their solution, and says whether it converged.
pub(super) fn solve(
    system: &System<'_, f64>,
    values: &mut [f64],
    mut iterations: usize,
    meter: &Meter,
) -> Result<bool, Stop> {
    let entries: usize = system.rows.iter().map(Vec::len).sum();
    meter.expect(48 * entries + 96 * values.len())?;
    let nodes: Vec<usize> = (0..values.len())
        .filter(|&node| system.is_left[node])
        .collect();
    let (mut numbers, mut outflows) = (vec![0; values.len()], vec![0.0; values.len()]);
    for (number, &node) in nodes.iter().enumerate() {
        (numbers[node], outflows[node]) = (number, system.outflow(node));
    }
    let entries = nodes.iter().flat_map(|&node| {
        let (numbers, outflows) = (&numbers, &outflows);
        system.rows[node].iter().map(move |&(target, entry)| {
            (
                numbers[target as usize],
                (numbers[node] as u32, entry / outflows[target as usize]),
            )
        })
    });
    let core = Core {
        columns: Lists::grouped(nodes.len(), entries),
    };
    let entering: Vec<f64> = nodes
        .iter()
        .map(|&node| values[node] / outflows[node])
        .collect();
    let mut solution = vec![if system.is_closed { 1.0 } else { 0.0 }; nodes.len()];
    loop {
        for _ in 0..SMOOTHING {
            meter.spend(core.columns.items().len() / 4)?;
            core.sweep(&mut solution, |node| entering[node]);
        }
        let mut change = solution.clone();
        core.sweep(&mut change, |node| entering[node]);
        add_scaled(&mut change, -1.0, &solution);
        if norm(&change) <= TOLERANCE * norm(&solution) && norm(&solution).is_finite() {
            nodes
                .iter()
                .zip(solution)
                .for_each(|(&node, value)| values[node] = value.max(0.0));
            return Ok(true);
        }
        if iterations == 0 {
            return Ok(false);
        }
        core.correct(&mut solution, change, &mut iterations, meter)?;
    }
}

impl Core {
    fn sweep(&self, values: &mut [f64], entering: impl Fn(usize) -> f64) {
        let mut update = |node: usize| {
            let sources = self.columns[node].iter();
            let inflow = sources.map(|&(source, entry)| values[source as usize] * entry);
            values[node] = inflow.fold(entering(node), |sum, part| sum + part);
        };
        (0..self.columns.len()).for_each(&mut update);
        (0..self.columns.len()).rev().for_each(update);
    }

    /// `image = vector - sweep(vector)`
    fn apply(&self, vector: &[f64], image: &mut [f64]) {
        image.copy_from_slice(vector);
        self.sweep(image, |_| 0.0);
        image
            .iter_mut()
            .zip(vector)
            .for_each(|(swept, value)| *swept = value - *swept);
    }

    /// Improves `solution` until its `residual` is small, or the recurrence breaks down.
    fn correct(
        &self,
        solution: &mut [f64],
        mut residual: Vec<f64>,
        iterations: &mut usize,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let mut random = fastrand::Rng::with_seed(*iterations as u64);
        let shadow: Vec<f64> = residual.iter().map(|_| random.f64() - 0.5).collect();
        let mut direction = residual.clone();
        let (mut along, mut smoothed) = (vec![0.0; residual.len()], vec![0.0; residual.len()]);
        let mut rho = dot(&shadow, &residual);
        for _ in 0..RESTART.min(*iterations) {
            *iterations -= 1;
            meter.spend(self.columns.items().len() / 4)?;
            self.apply(&direction, &mut along);
            let alpha = rho / dot(&shadow, &along);
            if !alpha.is_finite() {
                break;
            }
            add_scaled(solution, alpha, &direction);
            add_scaled(&mut residual, -alpha, &along);
            if norm(&residual) <= TOLERANCE / 4.0 * norm(solution) {
                break;
            }
            self.apply(&residual, &mut smoothed);
            let omega = dot(&smoothed, &residual) / dot(&smoothed, &smoothed);
            if !omega.is_normal() {
                break;
            }
            add_scaled(solution, omega, &residual);
            add_scaled(&mut residual, -omega, &smoothed);
            let previous = std::mem::replace(&mut rho, dot(&shadow, &residual));
            let beta = rho / previous * alpha / omega;
            for ((direction, along), residual) in direction.iter_mut().zip(&along).zip(&residual) {
                *direction = residual + beta * (*direction - omega * along);
            }
        }
        Ok(())
    }
}

fn add_scaled(sum: &mut [f64], factor: f64, other: &[f64]) {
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

fn dot(left: &[f64], right: &[f64]) -> f64 {
    sum_pairs(left, right, |left, right| left * right)
}

fn norm(values: &[f64]) -> f64 {
    sum_pairs(values, values, |value, _| value.abs())
}
