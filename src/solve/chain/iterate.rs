//! BiCGSTAB with a symmetric Gauss–Seidel preconditioner, for what elimination leaves of a large system.

use super::eliminate::System;
use super::krylov::{Krylov, add_scaled, norm};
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
    let meter = &meter.scoped();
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
    let mut krylov = Krylov::new(nodes.len(), meter)?;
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
        let apply = |vector: &[f64], image: &mut [f64]| {
            core.apply(vector, image);
            meter.spend(core.columns.items().len() / 8)
        };
        let is_done =
            |residual: &[f64], solution: &[f64]| norm(residual) <= TOLERANCE / 4.0 * norm(solution);
        let most = RESTART.min(iterations);
        iterations -= krylov.improve(&mut solution, &mut change, most, apply, is_done)?;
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
}
