//! Iterating towards the balance of a closed component, and proving how near that came.
//!
//! Fix the value of one node, the *pin*. The equations of the others then have a matrix `A` whose
//! inverse has no negative entry. So if `A v ≥ |A x − b|` at each of them, `v` bounds the error of
//! `x` node by node. A second, rough iteration proposes such a `v`, and one pass that allows for
//! all rounding checks it. Nothing rests on how either iteration behaved.

use super::bounded::{Bounded, ROUNDING};
use super::closed::Closed;
use super::columns::{Columns, Entry};
use super::corrector::Corrector;
use super::fine::Fine;
use super::krylov::{add_scaled, dot, norm};
use super::part::Accuracy;
use crate::base::{Meter, Stop};

/// Plain sweeps at the start, which give the flows their rough sizes.
const FIRST_SWEEPS: usize = 6;
/// Iteration has stalled after this many restarts in a row that fail to halve its residual.
const PATIENCE: usize = 6;
/// Above this imbalance the flows' sizes are still guesses, so restarts come early.
const ROUGH: f64 = 1e-3;
/// The most that one correction is asked to shrink an imbalance by.
const MOST_GAIN: f64 = 1e-8;
/// Bounds come out about so many times wider than the imbalance suggests, if the chain mixes well.
const CAUTION: f64 = 16.0;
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
    corrector: Corrector<'a, E>,
    /// The values in full, once rounding has stopped their progress.
    fine: Option<Fine<'a>>,
    meter: &'a Meter,
    /// By node: a bound on its imbalance.
    needs: Vec<f64>,
    /// Flows below this share of the mean count as that much.
    floor: f64,
    /// The share that the imbalance suggests for the bounds.
    likely: f64,
}

/// Why the search for balance paused.
enum Progress {
    /// It came as near as was asked.
    Open,
    /// What is left of the imbalance is lost in rounding.
    Rounded,
    Stalled,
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
    closed: &Closed<'_>,
    columns: Columns<'_, E>,
    numbers: &[u32],
    accuracy: Accuracy,
    meter: &Meter,
) -> Result<Option<Enclosure>, Stop> {
    let (size, mut values) = (numbers.len(), meter.filled(numbers.len(), 0.0)?);
    values
        .iter_mut()
        .zip(&columns.outflows)
        .for_each(|(value, outflow)| *value = 1.0 / outflow);
    (0..FIRST_SWEEPS).try_for_each(|_| columns.sweep(&mut values, meter))?;
    let mut iteration = Iteration {
        corrector: Corrector::new(columns, meter)?,
        fine: None,
        meter,
        needs: meter.filled(size, 0.0)?,
        floor: if accuracy.minds_rare { RAREST } else { 1.0 },
        likely: 0.0,
    };
    let (mut bounds, mut caution, mut best) =
        (meter.filled(size, 0.0)?, CAUTION, None::<Enclosure>);
    meter.charge(size * size_of::<Bounded>())?;
    loop {
        let progress = iteration.balance(&mut values, accuracy.tolerance / caution)?;
        if !iteration.bound(&values, &mut bounds)? {
            if iteration.corrector.has_levels() {
                return Ok(best);
            }
            iteration.fine = None;
            iteration
                .corrector
                .smooth(&mut values, iteration.floor, true)?;
            continue;
        }
        let outflows = &iteration.corrector.columns.outflows;
        let share = dot(&bounds, outflows) / dot(&values, outflows);
        best.take_if(|best| share < best.share);
        best.get_or_insert_with(|| {
            let enclosed = |&number: &u32| {
                let value = values[number as usize].max(0.0);
                Bounded::rounded(value, bounds[number as usize] + ROUNDING * value)
            };
            Enclosure {
                sojourns: numbers.iter().map(enclosed).collect(),
                share,
            }
        });
        match progress {
            _ if share <= accuracy.tolerance => return Ok(best),
            Progress::Open => {}
            Progress::Rounded if iteration.fine.is_none() => {
                iteration.fine = Some(Fine::new(closed, numbers, &mut values, meter)?);
            }
            _ => return Ok(best),
        }
        caution = f64::max(2.0 * caution, 4.0 * share / iteration.likely);
    }
}

impl<E: Entry> Iteration<'_, E> {
    /// Improves `values` until their bound is likely to be `tolerance`, or they improve no more.
    fn balance(&mut self, values: &mut [f64], tolerance: f64) -> Result<Progress, Stop> {
        let (size, floor, mut headway) = (values.len() as f64, self.floor, Headway::START);
        loop {
            let [imbalance, rounding, steps] = self.weigh(values)?;
            // An imbalance counts about once for each step between two visits to the pin.
            let wanted = tolerance / steps;
            self.likely = (imbalance + rounding) * steps;
            // While rare nodes are far from their sizes, each restart finds some more digits of them.
            let logarithms = self
                .corrector
                .scales
                .iter()
                .filter(|_| floor < 1.0)
                .map(|scale| scale.ln());
            let distance = imbalance * (4.0 * logarithms.sum::<f64>() / size).exp();
            if imbalance <= rounding {
                return Ok(Progress::Rounded);
            } else if imbalance <= wanted {
                return Ok(Progress::Open);
            } else if headway.has_stalled(distance) {
                return Ok(if imbalance <= 1e3 * rounding {
                    Progress::Rounded
                } else {
                    Progress::Stalled
                });
            }
            let is_rough = imbalance > ROUGH && self.fine.is_none();
            let most = if is_rough { ROUGH } else { MOST_GAIN };
            let factor = (wanted.max(rounding / 2.0) / imbalance / 2.0).max(most);
            if self.fine.is_some() {
                values.fill(0.0);
            }
            let is_quick = self.corrector.correct(
                values,
                |residual| norm(residual) / size,
                |start| start * factor,
            )?;
            let escalates = !is_quick && !self.corrector.has_levels();
            if let Some(fine) = &mut self.fine {
                fine.add(values, self.meter)?;
            } else if is_rough || escalates {
                self.corrector.smooth(values, floor, escalates)?;
                headway = if escalates { Headway::START } else { headway };
            }
        }
    }

    /// Sets the residual, the scales and the needs. It gives the mean imbalance and its mean error,
    /// as shares of the scales, and the steps between two visits to the busiest node.
    fn weigh(&mut self, values: &mut [f64]) -> Result<[f64; 3], Stop> {
        if self.fine.is_none() {
            self.corrector.normalise(values);
        }
        let Corrector {
            columns,
            scales,
            residual,
            ..
        } = &mut self.corrector;
        let (mut imbalance, mut rounding, mut busiest) = (0.0, 0.0, 1.0_f64);
        for (node, outflow) in columns.outflows.iter().enumerate() {
            self.meter.tick()?;
            let (excess, error) = match &self.fine {
                Some(fine) => fine.excess(node),
                None => columns.excess(node, values),
            };
            let flow = (values[node] * outflow).abs();
            (residual[node], scales[node], self.needs[node]) =
                (excess, flow + self.floor, excess.abs() + error);
            imbalance += excess.abs() / scales[node];
            rounding += error / scales[node];
            busiest = busiest.max(flow);
        }
        let size = values.len() as f64;
        Ok([imbalance / size, rounding / size, size / busiest])
    }

    /// Fills `bounds` with bounds on the errors of `values`, and says whether it could.
    fn bound(&mut self, values: &[f64], bounds: &mut [f64]) -> Result<bool, Stop> {
        let Corrector {
            columns,
            scales,
            residual,
            ..
        } = &mut self.corrector;
        let flow = |node: &usize| values[*node] * columns.outflows[*node];
        let pin = (0..values.len())
            .max_by(|left, right| flow(left).total_cmp(&flow(right)))
            .unwrap_or(0);
        let shares = self
            .needs
            .iter()
            .zip(&*scales)
            .map(|(need, scale)| need / scale);
        let level = shares.sum::<f64>() / values.len() as f64;
        if !(values[pin] > 0.0 && level.is_finite()) {
            return Ok(false);
        }
        // The proposal aims past the need, so that a rough one will do.
        scales
            .iter_mut()
            .zip(&self.needs)
            .for_each(|(scale, need)| *scale = level * *scale + need);
        let total = norm(scales) - scales[pin];
        residual.copy_from_slice(scales);
        residual[pin] = -total;
        bounds.fill(0.0);
        let (mut headway, mut slack) = (Headway::START, 1.0);
        loop {
            let is_quick = self.corrector.correct(bounds, largest, |_| slack)?;
            add_scaled(bounds, -bounds[pin] / values[pin], values);
            bounds[pin] = 0.0;
            let Corrector {
                columns,
                scales,
                residual,
                ..
            } = &mut self.corrector;
            let (mut factor, mut worst) = (0.0_f64, 0.0_f64);
            for (node, need) in self.needs.iter().enumerate() {
                self.meter.tick()?;
                let (excess, error) = columns.excess(node, bounds);
                residual[node] = excess + if node == pin { -total } else { scales[node] };
                if node != pin {
                    let covered = -excess - error;
                    factor = factor.max(if covered > 0.0 {
                        need / covered
                    } else {
                        f64::INFINITY
                    });
                    worst = worst.max(residual[node].abs() / scales[node]);
                }
            }
            if factor <= 2.0
                || headway.has_stalled(worst)
                || !(is_quick || self.corrector.has_levels())
            {
                bounds
                    .iter_mut()
                    .for_each(|bound| *bound *= factor * (1.0 + 1e-9));
                return Ok(factor.is_finite());
            }
            slack = (slack / 2.0).max(0.01);
        }
    }
}

fn largest(entries: &[f64]) -> f64 {
    entries.iter().fold(0.0, |most, entry| {
        if entry.abs() > most {
            entry.abs()
        } else {
            most
        }
    })
}
