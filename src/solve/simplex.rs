//! Systems `A·x >= b, x >= 0` with one matrix and many right-hand sides, such as a state equation.
//!
//! A dual simplex in floating point proposes, and starts each system from the last one's basis.
//! Infeasibility is reported only with a Farkas vector that holds in exact arithmetic.

use crate::base::{Meter, Stop};

/// Smaller entries are rounding noise.
const NOISE: f64 = 1e-11;
/// The least violation that counts, and the least size of a pivot.
const TOLERANCE: f64 = 1e-7;
/// The greatest weight in a Farkas vector.
const MAX_WEIGHT: f64 = (1u64 << 31) as f64;

type Sparse = Vec<(usize, f64)>;

/// What is known about a system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Feasibility {
    /// Weights `y > 0` of some rows, sorted by row, with `y·A <= 0` and `y·b > 0`.
    Refuted(Vec<(usize, u64)>),
    /// There seems to be a solution, or the arithmetic was too coarse to tell.
    NotRefuted,
    /// The work ran out. Another call with the same system goes on from here.
    Unfinished,
}

/// The matrix `A`, with the basis at which the last system ended.
///
/// Variable `j` is column `j` of `A`, and variable `columns + i` is the surplus of row `i`.
pub(crate) struct Simplex {
    rows: Vec<Vec<(usize, i64)>>,
    columns: Vec<Sparse>,
    /// The rows of the inverse of the basis of `[-A | I]`, each sorted.
    inverse: Vec<Sparse>,
    reduced_costs: Vec<f64>,
    /// Zero between two pivots.
    pivot_row: Vec<f64>,
    charged: usize,
    work: usize,
}

impl Simplex {
    /// The matrix with `row_count` rows and these columns, in which no row occurs twice.
    pub(crate) fn new(row_count: usize, columns: &[Vec<(usize, i64)>]) -> Self {
        let mut rows = vec![Vec::new(); row_count];
        for (column, entries) in columns.iter().enumerate() {
            entries
                .iter()
                .for_each(|&(row, entry)| rows[row].push((column, entry)));
        }
        let negated = |entries: &Vec<(usize, i64)>| {
            entries
                .iter()
                .map(|&(row, entry)| (row, -(entry as f64)))
                .collect()
        };
        let mut simplex = Self {
            rows,
            columns: columns.iter().map(negated).collect(),
            inverse: Vec::new(),
            reduced_costs: Vec::new(),
            pivot_row: vec![0.0; columns.len() + row_count],
            charged: 0,
            work: 0,
        };
        simplex.restart();
        simplex
    }

    /// The bytes that were charged to the meter.
    pub(crate) fn charged(&self) -> usize {
        self.charged
    }

    /// The steps taken so far, in the units of a [`Meter`].
    pub(crate) fn work(&self) -> usize {
        self.work
    }

    /// Looks at the system with the right-hand side `b`, for about `max_work` steps at most.
    pub(crate) fn refute(
        &mut self,
        b: &[i128],
        max_work: usize,
        meter: &Meter,
    ) -> Result<Feasibility, Stop> {
        let value = |row: &Sparse| {
            -row.iter()
                .map(|&(at, entry)| entry * b[at] as f64)
                .sum::<f64>()
        };
        let mut values: Vec<f64> = self.inverse.iter().map(value).collect();
        let entries = self.inverse.iter().map(Vec::len).sum();
        self.account(entries, meter)?;
        let end = self.work.saturating_add(max_work);
        // Degenerate systems can cycle, so there is a limit even without one on the work.
        for _ in 0..1000 + 20 * self.rows.len() {
            let Some(leaving) = self.most_violated(&values) else {
                break;
            };
            if self.work >= end {
                return Ok(Feasibility::Unfinished);
            }
            let touched = self.price(leaving);
            let entering = self.ratio_test(&touched);
            let steps = entering.map_or(0, |entering| {
                self.pivot(leaving, entering, &touched, &mut values)
            });
            touched
                .iter()
                .for_each(|&variable| self.pivot_row[variable] = 0.0);
            self.account(steps + 4 * touched.len(), meter)?;
            if entering.is_none() {
                match integers(&self.inverse[leaving]).filter(|weights| self.proves(weights, b)) {
                    Some(weights) => return Ok(Feasibility::Refuted(weights)),
                    None => self.restart(),
                }
                break;
            }
        }
        Ok(Feasibility::NotRefuted)
    }

    fn restart(&mut self) {
        let (rows, columns) = (self.rows.len(), self.columns.len());
        self.inverse = (0..rows).map(|row| vec![(row, 1.0)]).collect();
        // Uneven costs break the ties that would make the method stall.
        let mut random = fastrand::Rng::with_seed(1);
        let cost = |variable| {
            if variable < columns {
                1.0 + random.f64()
            } else {
                0.0
            }
        };
        self.reduced_costs = (0..columns + rows).map(cost).collect();
    }

    fn account(&mut self, operations: usize, meter: &Meter) -> Result<(), Stop> {
        let bytes =
            self.inverse.iter().map(Vec::capacity).sum::<usize>() * size_of::<(usize, f64)>();
        if bytes > self.charged {
            meter.charge(bytes - self.charged)?;
            self.charged = bytes;
        }
        let steps = 1 + (operations + self.rows.len()) / 8;
        self.work += steps;
        meter.spend(steps)
    }

    /// The row to leave the basis. Its length stands in for its norm, as in steepest-edge pricing.
    fn most_violated(&self, values: &[f64]) -> Option<usize> {
        let score = |row: usize| values[row] * values[row] / self.inverse[row].len() as f64;
        let violated = (0..values.len()).filter(|&row| values[row] < -TOLERANCE);
        violated.max_by(|&a, &b| score(a).total_cmp(&score(b)))
    }

    /// Fills `pivot_row`, and lists the variables that have an entry in it.
    fn price(&mut self, leaving: usize) -> Vec<usize> {
        let mut touched = Vec::new();
        for &(row, weight) in &self.inverse[leaving] {
            self.pivot_row[self.columns.len() + row] = weight;
            touched.push(self.columns.len() + row);
            for &(column, entry) in &self.rows[row] {
                let sum = &mut self.pivot_row[column];
                if *sum == 0.0 {
                    touched.push(column);
                }
                *sum -= weight * entry as f64;
                if *sum == 0.0 {
                    // Not quite zero, so that the column is not listed again.
                    *sum = f64::MIN_POSITIVE;
                }
            }
        }
        touched
    }

    fn ratio_test(&self, touched: &[usize]) -> Option<usize> {
        let ratio = |variable: usize| {
            (self.reduced_costs[variable].max(0.0) + NOISE) / -self.pivot_row[variable]
        };
        let candidates = touched
            .iter()
            .copied()
            .filter(|&variable| self.pivot_row[variable] < -TOLERANCE);
        candidates.min_by(|&a, &b| ratio(a).total_cmp(&ratio(b)))
    }

    /// Exchanges two variables, and gives the number of operations that this took.
    fn pivot(
        &mut self,
        leaving: usize,
        entering: usize,
        touched: &[usize],
        values: &mut [f64],
    ) -> usize {
        let pivot = self.pivot_row[entering];
        let step = self.reduced_costs[entering] / pivot;
        for &variable in touched
            .iter()
            .filter(|&&variable| self.pivot_row[variable].abs() > NOISE)
        {
            self.reduced_costs[variable] -= step * self.pivot_row[variable];
        }
        let surplus = [(entering.wrapping_sub(self.columns.len()), 1.0)];
        let column = self
            .columns
            .get(entering)
            .map_or(&surplus[..], Vec::as_slice);
        let mut scaled = std::mem::take(&mut self.inverse[leaving]);
        scaled.iter_mut().for_each(|entry| entry.1 /= pivot);
        values[leaving] /= pivot;
        let (mut operations, mut spare) = (0, Vec::new());
        for (position, row) in self.inverse.iter_mut().enumerate() {
            let product = |&(at, entry): &(usize, f64)| {
                row.binary_search_by_key(&at, |term| term.0)
                    .map_or(0.0, |found| entry * row[found].1)
            };
            let factor: f64 = column.iter().map(product).sum();
            operations += 2 * column.len();
            if factor.abs() > NOISE {
                operations += 2 * (row.len() + scaled.len());
                subtract(row, factor, &scaled, &mut spare);
                std::mem::swap(row, &mut spare);
                values[position] -= factor * values[leaving];
            }
        }
        self.inverse[leaving] = scaled;
        operations
    }

    /// The exact test of a Farkas vector.
    fn proves(&self, weights: &[(usize, u64)], b: &[i128]) -> bool {
        let mut products = vec![0_i128; self.columns.len()];
        let mut demand = Some(0_i128);
        for &(row, weight) in weights {
            let weight = i128::from(weight);
            self.rows[row]
                .iter()
                .for_each(|&(column, entry)| products[column] += weight * i128::from(entry));
            demand = demand.and_then(|demand| demand.checked_add(weight.checked_mul(b[row])?));
        }
        demand.is_some_and(|demand| demand > 0) && products.iter().all(|&product| product <= 0)
    }
}

/// Sets `result` to `row - factor * other`.
fn subtract(row: &Sparse, factor: f64, other: &Sparse, result: &mut Sparse) {
    result.clear();
    let mut own = row.iter().copied().peekable();
    for &(at, entry) in other {
        while let Some(before) = own.next_if(|term| term.0 < at) {
            result.push(before);
        }
        let value = own.next_if(|term| term.0 == at).map_or(0.0, |term| term.1) - factor * entry;
        if value.abs() > NOISE {
            result.push((at, value));
        }
    }
    result.extend(own);
}

/// Small whole numbers in about the proportions of the positive entries of `vector`.
fn integers(vector: &Sparse) -> Option<Vec<(usize, u64)>> {
    let positive = || vector.iter().filter(|entry| entry.1 > TOLERANCE);
    let mut scale = 1.0 / positive().map(|entry| entry.1).min_by(f64::total_cmp)?;
    for &(_, entry) in positive() {
        scale *= denominator(entry * scale)?;
    }
    let whole = |&(row, entry): &(usize, f64)| {
        Some((entry * scale).round())
            .filter(|&weight| weight <= MAX_WEIGHT)
            .map(|weight| (row, weight as u64))
    };
    positive().map(whole).collect()
}

/// The denominator of the first convergent of `value`'s continued fraction that is close to it.
fn denominator(value: f64) -> Option<f64> {
    let (mut rest, mut previous, mut current) = (value.fract(), 0.0, 1.0);
    while current <= MAX_WEIGHT {
        if (value * current - (value * current).round()).abs() < 1e-5 {
            return Some(current);
        }
        (previous, current) = (current, rest.recip().floor() * current + previous);
        rest = rest.recip().fract();
    }
    None
}
