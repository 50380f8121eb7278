//! Iterating towards the balance of a closed component, and proving how near that came.
//!
//! Fix the value of one node, the *pin*. The equations of the others then have a matrix `A` whose
//! inverse has no negative entry. So if `A v ≥ |A x − b|` at each of them, `v` bounds the error of
//! `x` node by node. A second, rough iteration proposes such a `v`, and one pass that allows for
//! all rounding checks it. Nothing rests on how either iteration behaved.

use super::bounded::Bounded;
use super::columns::{Columns, Entry};
use super::krylov::{Krylov, RESTART, add_scaled, dot, norm};
use super::part::Accuracy;
use crate::base::{Meter, Stop};

/// Plain sweeps at the start, which give the flows their rough sizes.
const FIRST_SWEEPS: usize = 6;
/// Iteration has stalled after this many restarts in a row that fail to halve its residual.
const PATIENCE: usize = 6;
/// If rare nodes matter, flows down to this share of the mean one are solved for as closely as any.
const RAREST: f64 = 1e-40;

/// Sojourns with their bounds.
pub(super) struct Enclosure {
    pub(super) sojourns: Vec<Bounded>,
    /// The bounds as a share of the values, each weighed by its outflow.
    pub(super) share: f64,
}

impl Enclosure {
    pub(super) fn scale(&mut self, factor: &Bounded) {
        self.sojourns
            .iter_mut()
            .for_each(|sojourn| *sojourn = *sojourn * factor);
    }
}

struct Iteration<'a, E> {
    columns: Columns<'a, E>,
    meter: &'a Meter,
    krylov: Krylov,
    /// By node: the flow against which its imbalance is weighed.
    scales: Vec<f64>,
    residual: Vec<f64>,
    correction: Vec<f64>,
    scratch: Vec<f64>,
}

/// Tells when a figure has ceased to fall.
struct Headway {
    best: f64,
    idle: usize,
}

impl Headway {
    const START: Self = Self {
        best: f64::INFINITY,
        idle: 0,
    };

    fn has_stalled(&mut self, figure: f64) -> bool {
        self.idle += 1;
        if figure <= self.best / 2.0 {
            *self = Self {
                best: figure,
                idle: 0,
            };
        }
        self.idle >= PATIENCE || !figure.is_finite()
    }
}

/// The sojourns of the nodes with these `numbers` up to a factor, if any bound is found.
pub(super) fn enclose<E: Entry>(
    columns: Columns<'_, E>,
    numbers: &[u32],
    accuracy: Accuracy,
    meter: &Meter,
) -> Result<Option<Enclosure>, Stop> {
    let size = numbers.len();
    let vector = || meter.filled(size, 0.0);
    let (mut values, mut bounds, mut needs) = (vector()?, vector()?, vector()?);
    let mut iteration = Iteration {
        krylov: Krylov::new(size, meter)?,
        scales: vector()?,
        residual: vector()?,
        correction: vector()?,
        scratch: vector()?,
        columns,
        meter,
    };
    values
        .iter_mut()
        .zip(&iteration.columns.outflows)
        .for_each(|(value, outflow)| *value = 1.0 / outflow);
    let floor = if accuracy.minds_rare { RAREST } else { 1.0 };
    for _ in 0..FIRST_SWEEPS {
        iteration.columns.sweep(&mut values, meter)?;
    }
    let mut caution = 8.0;
    let share = loop {
        let can_improve = iteration.balance(&mut values, floor, accuracy.tolerance / caution)?;
        if !iteration.bound(&values, &mut needs, &mut bounds)? {
            return Ok(None);
        }
        let outflows = &iteration.columns.outflows;
        let share = dot(&bounds, outflows) / dot(&values, outflows);
        if share <= accuracy.tolerance || !can_improve {
            break share;
        }
        caution *= 4.0 * share / accuracy.tolerance;
    };
    drop((iteration, needs));
    let enclosed = |&number: &u32| Bounded {
        value: values[number as usize].max(0.0),
        error: bounds[number as usize],
    };
    Ok(Some(Enclosure {
        sojourns: numbers.iter().map(enclosed).collect(),
        share,
    }))
}

impl<E: Entry> Iteration<'_, E> {
    /// Improves `values` until their bound is likely to be `tolerance`, or they improve no more.
    /// It says whether they still could. Flows below `floor` times the mean count as that much.
    fn balance(&mut self, values: &mut [f64], floor: f64, tolerance: f64) -> Result<bool, Stop> {
        let (size, mut headway) = (values.len() as f64, Headway::START);
        loop {
            let mean = dot(values, &self.columns.outflows) / size;
            values.iter_mut().for_each(|value| *value /= mean);
            let (mut imbalance, mut rounding, mut busiest) = (0.0, 0.0, 1.0_f64);
            for (node, outflow) in self.columns.outflows.iter().enumerate() {
                self.meter.tick()?;
                let ((excess, error), flow) = (
                    self.columns.excess(node, values),
                    (values[node] * outflow).abs(),
                );
                (self.residual[node], self.scales[node]) = (excess, flow + floor);
                imbalance += excess.abs() / (flow + floor) / size;
                rounding += error / (flow + floor) / size;
                busiest = busiest.max(flow);
            }
            // An imbalance counts about once for each step between two visits to the pin.
            let wanted = tolerance * busiest / size;
            if imbalance <= rounding / 2.0 || imbalance <= wanted {
                return Ok(imbalance > rounding / 2.0);
            }
            // While rare nodes are far from their sizes, each restart finds some more digits of them.
            let typical = || {
                self.scales
                    .iter()
                    .map(|scale| scale.ln() / size)
                    .sum::<f64>()
                    .exp()
            };
            if headway.has_stalled(if floor < 1.0 {
                imbalance * typical().powi(4)
            } else {
                imbalance
            }) {
                return Ok(false);
            }
            let gain = if imbalance > 1e-3 { 1e-3 } else { 0.0 };
            let factor = (wanted.max(rounding / 4.0) / imbalance / 2.0).max(gain);
            self.correct(
                values,
                |residual| norm(residual) / size,
                |start| start * factor,
            )?;
            if gain > 0.0 {
                let sign = dot(values, &self.columns.outflows).signum();
                values
                    .iter_mut()
                    .for_each(|value| *value = (*value * sign).max(0.0));
                self.columns.sweep(values, self.meter)?;
            }
        }
    }

    /// Fills `bounds` with bounds on the errors of `values`, and says whether it could.
    fn bound(
        &mut self,
        values: &[f64],
        needs: &mut [f64],
        bounds: &mut [f64],
    ) -> Result<bool, Stop> {
        let flow = |node: &usize| values[*node] * self.columns.outflows[*node];
        let pin = (0..values.len())
            .max_by(|left, right| flow(left).total_cmp(&flow(right)))
            .unwrap_or(0);
        if !(values[pin] > 0.0 && values[pin].is_finite()) {
            return Ok(false);
        }
        let mut level = 0.0;
        for (node, need) in needs.iter_mut().enumerate() {
            self.meter.tick()?;
            let (excess, error) = self.columns.excess(node, values);
            *need = excess.abs() + error;
            level += *need / self.scales[node] / values.len() as f64;
        }
        // The proposal aims past the need, so that a rough one will do.
        self.scales
            .iter_mut()
            .zip(&*needs)
            .for_each(|(scale, need)| *scale = level * *scale + need);
        let total = norm(&self.scales) - self.scales[pin];
        self.residual.copy_from_slice(&self.scales);
        self.residual[pin] = -total;
        bounds.fill(0.0);
        let (mut headway, mut slack) = (Headway::START, 1.0);
        loop {
            let largest = |residual: &[f64]| {
                residual.iter().fold(0.0, |most: f64, entry| {
                    if entry.abs() > most {
                        entry.abs()
                    } else {
                        most
                    }
                })
            };
            self.correct(bounds, largest, |_| slack)?;
            add_scaled(bounds, -bounds[pin] / values[pin], values);
            bounds[pin] = 0.0;
            let (mut factor, mut worst) = (0.0_f64, 0.0_f64);
            for (node, need) in needs.iter().enumerate() {
                self.meter.tick()?;
                let (excess, error) = self.columns.excess(node, bounds);
                self.residual[node] = excess
                    + if node == pin {
                        -total
                    } else {
                        self.scales[node]
                    };
                if node != pin {
                    let covered = -excess - error;
                    factor = factor.max(if covered > 0.0 {
                        need / covered
                    } else {
                        f64::INFINITY
                    });
                    worst = worst.max(self.residual[node].abs() / self.scales[node]);
                }
            }
            if factor <= 2.0 || headway.has_stalled(worst) {
                bounds
                    .iter_mut()
                    .for_each(|bound| *bound *= factor * (1.0 + 1e-9));
                return Ok(factor.is_finite());
            }
            slack = (slack / 2.0).max(0.01);
        }
    }

    /// Adds to `values` what makes up for the residual, until its `size` has come to the `goal` for
    /// its size at the start.
    fn correct(
        &mut self,
        values: &mut [f64],
        size: impl Fn(&[f64]) -> f64,
        goal: impl FnOnce(f64) -> f64,
    ) -> Result<(), Stop> {
        let Self {
            columns,
            meter,
            krylov,
            scales,
            residual,
            correction,
            scratch,
        } = self;
        columns.forward(scales, residual);
        correction.fill(0.0);
        let goal = goal(size(residual));
        let apply = |vector: &[f64], image: &mut [f64]| {
            columns.apply(scales, vector, image, scratch, meter)
        };
        krylov.improve(correction, residual, RESTART, apply, |residual, _| {
            size(residual) <= goal
        })?;
        columns.backward(scales, correction, scratch, meter);
        add_scaled(values, 1.0, scratch);
        Ok(())
    }
}
