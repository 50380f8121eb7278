//! Finding the change that makes up for an imbalance: by sweeps while they do well, and then by levels.

use super::columns::{Columns, Entry};
use super::krylov::{Krylov, add_scaled, dot};
use super::levels::Levels;
use crate::base::{Meter, Stop};

/// The most iterations of one correction by sweeps, and by levels.
const WITH_SWEEPS: usize = 80;
const WITH_LEVELS: usize = 40;
/// Levels are made anew until the flows change by less than this share, but only so often.
const SETTLED: (f64, usize) = (0.02, 30);

pub(super) struct Corrector<'a, E> {
    pub(super) columns: Columns<'a, E>,
    levels: Option<Levels>,
    meter: &'a Meter,
    krylov: Krylov,
    /// By node: the flow against which its imbalance is weighed.
    pub(super) scales: Vec<f64>,
    /// By node: what flows in, less what flows out.
    pub(super) residual: Vec<f64>,
    correction: Vec<f64>,
    scratch: Vec<f64>,
}

impl<'a, E: Entry> Corrector<'a, E> {
    pub(super) fn new(columns: Columns<'a, E>, meter: &'a Meter) -> Result<Self, Stop> {
        let size = columns.outflows.len();
        Ok(Self {
            columns,
            levels: None,
            meter,
            krylov: Krylov::new(size, meter)?,
            scales: meter.filled(size, 0.0)?,
            residual: meter.filled(size, 0.0)?,
            correction: meter.filled(size, 0.0)?,
            scratch: meter.filled(size, 0.0)?,
        })
    }

    pub(super) fn has_levels(&self) -> bool {
        self.levels.is_some()
    }

    /// Scales `values` so that the mean flow is 1.
    pub(super) fn normalise(&self, values: &mut [f64]) {
        let mean = dot(values, &self.columns.outflows) / values.len() as f64;
        values.iter_mut().for_each(|value| *value /= mean);
    }

    /// Makes `values` positive and smooth, by levels if it has them or is to `escalate` to them.
    /// Flows below `floor` times the mean count as that much.
    pub(super) fn smooth(
        &mut self,
        values: &mut [f64],
        floor: f64,
        escalate: bool,
    ) -> Result<(), Stop> {
        if escalate && self.levels.is_none() {
            self.levels = Some(Levels::new(self.columns.level(self.meter)?, self.meter));
        }
        for (value, outflow) in values.iter_mut().zip(&self.columns.outflows) {
            *value = if value.is_finite() {
                value.abs()
            } else {
                1.0 / outflow
            };
        }
        let Some(mut levels) = self.levels.take() else {
            return self.columns.sweep(values, self.meter);
        };
        for round in 0..SETTLED.1 {
            self.normalise(values);
            self.scratch.copy_from_slice(values);
            levels.balance(values, self.meter)?;
            self.normalise(values);
            let nodes = values.iter().zip(&self.scratch).zip(&self.columns.outflows);
            let changes = nodes
                .map(|((new, old), outflow)| (new - old).abs() / (new + old + floor / outflow));
            if changes.sum::<f64>() <= SETTLED.0 * values.len() as f64 && round > 0 {
                break;
            }
        }
        self.levels = Some(levels);
        Ok(())
    }

    /// Adds to `values` what makes up for the residual, until its `size` has come to the `goal` for
    /// its size at the start. It says whether that happened in good time.
    pub(super) fn correct(
        &mut self,
        values: &mut [f64],
        size: impl Fn(&[f64]) -> f64,
        goal: impl FnOnce(f64) -> f64,
    ) -> Result<bool, Stop> {
        let Self {
            columns,
            levels,
            meter,
            krylov,
            scales,
            residual,
            correction,
            scratch,
        } = self;
        match levels {
            Some(_) => residual
                .iter_mut()
                .zip(&*scales)
                .for_each(|(entry, scale)| *entry /= scale),
            None => columns.forward(scales, residual),
        }
        correction.fill(0.0);
        let (goal, most) = (
            goal(size(residual)),
            if levels.is_some() {
                WITH_LEVELS
            } else {
                WITH_SWEEPS
            },
        );
        let by_levels = |levels: &Levels, vector: &[f64], entering: &mut [f64], out: &mut [f64]| {
            for ((entering, entry), scale) in entering.iter_mut().zip(vector).zip(&*scales) {
                *entering = entry * scale;
            }
            levels.solve(entering, out)
        };
        let apply = |vector: &[f64], image: &mut [f64]| {
            let Some(levels) = levels.as_ref() else {
                return columns.apply(scales, vector, image, scratch, meter);
            };
            by_levels(levels, vector, image, scratch)?;
            for (node, (image, scale)) in image.iter_mut().zip(&*scales).enumerate() {
                *image = levels.loss(node, scratch) / scale;
            }
            Ok(())
        };
        let iterations = krylov.improve(correction, residual, most, apply, |residual, _| {
            size(residual) <= goal
        })?;
        match levels {
            Some(levels) => by_levels(levels, correction, residual, scratch)?,
            None => columns.backward(scales, correction, scratch, meter),
        }
        add_scaled(values, 1.0, scratch);
        Ok(iterations < most)
    }
}
