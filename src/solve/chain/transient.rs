//! Where a chain is at a given time, by uniformisation.
//!
//! The chain takes steps at a steady *pace*, above every node's outflow, some of which lead nowhere.
//! Their number by a time is Poisson's. No term is negative, so roundings only add up.

use dashu_ratio::RBig;

use super::bounded::{Bounded, ROUNDING};
use super::eliminate::Unsolved;
use super::instants::Instants;
use super::krylov::add_scaled;
use super::markov::Task;
use super::part::Accuracy;
use super::scalar::Scalar;
use super::wide::Wide;
use crate::base::team;

/// Each of Poisson's tails that is left out holds less than `e^−TAIL`.
const TAIL: f64 = 75.0;
/// Both of them, twice over since the rest is scaled up, and whatever underflows.
const LEFT_OUT: f64 = 2e-32;
/// Terms of the series for a time of at most one mean step. They leave out under 10⁻⁵⁰.
const TERMS: usize = 42;
/// The most nodes for which a dense matrix is squared.
const MOST_DENSE: usize = 2000;
/// With more steps than this ahead, it pays to find the long run and to watch for it.
const MANY_STEPS: f64 = 2000.0;
/// A share of the nodes that is smaller is not worth a thread.
const LEAST_SHARE: usize = 1 << 14;

struct Uniformised<'a> {
    task: Task<'a>,
    instants: Instants<'a>,
    rates: Vec<f64>,
    /// By node, or 0 if it is instant.
    outflows: Vec<f64>,
    pace: f64,
}

impl Task<'_> {
    /// By node, its sojourn in a unit of time, at `time`.
    pub(crate) fn at(&self, time: &RBig) -> Result<Vec<Bounded>, Unsolved> {
        let (chain, meter) = (self.chain, self.effort.meter);
        let rates = chain.rates_as::<f64>(meter)?;
        let mut outflows = meter.filled(chain.edges.len(), 0.0)?;
        for (node, outflow) in outflows
            .iter_mut()
            .enumerate()
            .filter(|(node, _)| !chain.is_instant[*node])
        {
            meter.tick()?;
            *outflow = chain.edges[node]
                .iter()
                .map(|edge| rates[edge.class as usize])
                .sum();
        }
        let pace = 1.125 * outflows.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let instants = Instants::new(*self)?;
        let uniformised = Uniformised {
            task: *self,
            instants,
            rates,
            outflows,
            pace,
        };
        let (mean, size) = (pace * f64::fraction(time), chain.edges.len() as f64);
        let lasting = chain
            .is_instant
            .iter()
            .filter(|&&is_instant| !is_instant)
            .count();
        // In about nanoseconds.
        let step = 2.0 * (chain.edges.items().len() as f64 + size);
        let squaring = 6.0 * (lasting as f64).powi(3) * (2.0 + mean).log2()
            + 5.0 * step * (TERMS * lasting) as f64;
        let is_too_rough = mean * uniformised.rounding() > self.accuracy.tolerance;
        let allowed = (mean * step).max(if is_too_rough { 1e10 } else { 1e7 });
        let mut sojourns = match lasting <= MOST_DENSE && squaring <= allowed && mean < 1e30 {
            true => uniformised.square(time)?,
            false => uniformised.step_through(mean.min(1e30))?,
        };
        uniformised.add_instants(&mut sojourns).map(|()| sojourns)
    }
}

impl Uniformised<'_> {
    /// The relative error of a step. The chance of staying is at least a ninth, and so is off by
    /// at most nine times what the outflow is.
    fn rounding(&self) -> f64 {
        let most_edges = self
            .task
            .chain
            .edges
            .iter()
            .map(<[_]>::len)
            .max()
            .unwrap_or(0);
        ROUNDING
            * (self.instants.roundings
                + 9.0 * (most_edges + 3) as f64
                + self.task.accuracy.threads as f64)
    }

    fn step_through(&self, mean: f64) -> Result<Vec<Bounded>, Unsolved> {
        let (size, meter, rounding) =
            (self.outflows.len(), self.task.effort.meter, self.rounding());
        // By Chernoff's and Bernstein's bounds.
        let first = (mean - (2.0 * TAIL * mean).sqrt()).floor().max(0.0);
        let last = (mean + TAIL / 3.0 + (TAIL * TAIL / 9.0 + 2.0 * TAIL * mean).sqrt()).ceil();
        let (mut now, mut sum) = (meter.filled(size, 0.0)?, meter.filled(size, 0.0)?);
        let shares = self.task.accuracy.threads.min(size.div_ceil(LEAST_SHARE));
        let mut next = (0..shares)
            .map(|_| meter.filled(size, 0.0))
            .collect::<Result<Vec<_>, _>>()?;
        now[0] = 1.0;
        self.instants.drain(&self.rates, &mut now)?;
        let limit = if first > MANY_STEPS {
            self.limit()?
        } else {
            None
        };
        let (mut steps, mut weight, mut total) = (0.0, 1.0, 0.0);
        while steps <= last {
            meter.report("steps", steps as u64);
            if steps >= first {
                add_scaled(&mut sum, weight, &now);
                total += weight;
                weight *= mean / (steps + 1.0);
            } else if let Some(limit) = limit.as_ref().filter(|_| steps % 64.0 == 0.0)
                && let Some(near) = self.near(limit, &now, steps * rounding)
            {
                return Ok(near);
            }
            self.step(&mut now, &mut next)?;
            steps += 1.0;
        }
        let share = (steps * rounding + 12.0 * ROUNDING * (steps - first)).exp_m1();
        meter.charge(size * size_of::<Bounded>())?;
        let enclosed = |sum: f64| Bounded::rounded(sum / total, share * sum / total + LEFT_OUT);
        Ok(sum.into_iter().map(enclosed).collect())
    }

    /// Each thread moves the probability of its share of the nodes into a vector of its own.
    fn step(&self, now: &mut Vec<f64>, next: &mut [Vec<f64>]) -> Result<(), Unsolved> {
        let (edges, meter) = (&self.task.chain.edges, self.task.effort.meter);
        meter.spend(1 + edges.items().len() / 8)?;
        let (span, before) = (now.len().div_ceil(next.len()), &**now);
        let (rates, outflows, pace) = (&self.rates, &self.outflows, self.pace);
        team::share(next.iter_mut().enumerate(), meter, |(share, next)| {
            next.fill(0.0);
            let nodes = before.iter().enumerate().skip(share * span).take(span);
            // What is dropped here is covered by what is left out, and would be slow to multiply.
            for (node, probability) in nodes.filter(|(_, probability)| **probability > 1e-150) {
                next[node] += probability * (1.0 - outflows[node] / pace);
                let each = probability / pace;
                for edge in &edges[node] {
                    next[edge.target as usize] += each * rates[edge.class as usize];
                }
            }
        });
        std::mem::swap(now, &mut next[0]);
        next[1..].iter().for_each(|part| add_scaled(now, 1.0, part));
        self.instants.drain(&self.rates, now)
    }

    /// The long run, if it can be had.
    fn limit(&self) -> Result<Option<Vec<Bounded>>, Unsolved> {
        let accuracy = Accuracy {
            tolerance: self.task.accuracy.tolerance / 8.0,
            minds_rare: true,
            ..self.task.accuracy
        };
        match (Task {
            accuracy,
            ..self.task
        })
        .long_run()
        {
            Err(Unsolved::TooCostly) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Bounds for all later times, if `now`, which is off by a share of `rounding`, is near `limit`.
    ///
    /// A step keeps the limit, and has no negative entry. So a difference of at most some share of
    /// the limit stays so, and any difference beyond that does not grow in sum.
    fn near(&self, limit: &[Bounded], now: &[f64], rounding: f64) -> Option<Vec<Bounded>> {
        let (share, is_instant) = (
            self.task.accuracy.tolerance + 4.0 * rounding,
            &self.task.chain.is_instant,
        );
        let lasting = limit
            .iter()
            .zip(now)
            .zip(is_instant)
            .filter(|(_, is_instant)| !**is_instant);
        let beyond = lasting.map(|((limit, now), _)| {
            let difference = (now - limit.value).abs() + limit.error + 2.0 * rounding * now;
            let beyond = difference - share * (limit.value - limit.error).max(0.0);
            if beyond < 0.0 { 0.0 } else { beyond }
        });
        let beyond = 2.0 * beyond.sum::<f64>();
        let widened = |limit: &Bounded| {
            let error =
                limit.error + 1.01 * share * (limit.value + limit.error) + beyond + LEFT_OUT;
            Bounded::rounded(limit.value, error)
        };
        (beyond <= 1e-24).then(|| limit.iter().map(widened).collect())
    }

    /// Squares the matrix of a short time, so that the cost grows only with the time's logarithm.
    fn square(&self, time: &RBig) -> Result<Vec<Bounded>, Unsolved> {
        let (chain, meter) = (self.task.chain, self.task.effort.meter);
        let nodes = Vec::from_iter((0..chain.edges.len()).filter(|&node| !chain.is_instant[node]));
        let (rates, pace) = (chain.rates_as::<Wide>(meter)?, Wide::from(2.0 * self.pace));
        let (mut mean, mut squarings, one) = (pace * &Wide::fraction(time), 0, Wide::whole(1));
        while f64::from(mean) > 1.0 {
            (mean, squarings) = (mean * &Wide::from(0.5), squarings + 1);
        }
        let chances = Vec::from_iter(rates.iter().map(|&rate| rate / &pace));
        let stays = Vec::from_iter(nodes.iter().map(|&node| {
            let leaving = chain.edges[node]
                .iter()
                .map(|edge| &chances[edge.class as usize]);
            // At twice the pace that is at least a half, so nothing cancels.
            one.less(leaving.fold(Wide::default(), |sum, chance| sum + chance))
        }));
        let unit = |node: usize| {
            let mut values = vec![Wide::default(); chain.edges.len()];
            values[node] = one;
            self.instants.drain(&rates, &mut values).map(|()| values)
        };
        let mut matrix = meter.filled(nodes.len() * nodes.len(), Wide::default())?;
        for (row, &start) in matrix.chunks_mut(nodes.len()).zip(&nodes) {
            let (mut now, mut weight, mut total) = (unit(start)?, one, Wide::default());
            for term in 1..=TERMS {
                meter.spend(1 + (chain.edges.items().len() + now.len()) / 4)?;
                let mut next = vec![Wide::default(); now.len()];
                for ((sum, &node), stay) in row.iter_mut().zip(&nodes).zip(&stays) {
                    sum.add_product(&weight, &now[node]);
                    next[node].add_product(&now[node], stay);
                    for edge in &chain.edges[node] {
                        next[edge.target as usize]
                            .add_product(&now[node], &chances[edge.class as usize]);
                    }
                }
                self.instants.drain(&rates, &mut next)?;
                (now, total, weight) = (
                    next,
                    total + &weight,
                    weight * &mean / &Wide::whole(term as u128),
                );
            }
            row.iter_mut().for_each(|sum| *sum = *sum / &total);
        }
        let mut squared = meter.filled(matrix.len(), Wide::default())?;
        let batch = nodes.len() * self.task.accuracy.threads.min(nodes.len().div_ceil(64));
        for _ in 0..squarings {
            for (rows, products) in matrix.chunks(batch).zip(squared.chunks_mut(batch)) {
                meter.spend(1 + matrix.len() / 4)?;
                let pairs = rows
                    .chunks(nodes.len())
                    .zip(products.chunks_mut(nodes.len()));
                team::share(pairs, meter, |(row, product)| {
                    multiply(row, &matrix, product)
                });
            }
            std::mem::swap(&mut matrix, &mut squared);
        }
        let (initial, mut found) = (unit(0)?, vec![Wide::default(); nodes.len()]);
        multiply(
            &Vec::from_iter(nodes.iter().map(|&node| initial[node])),
            &matrix,
            &mut found,
        );
        // Each squaring doubles the errors so far. A cycle of instant nodes is eliminated in the
        // same precision, in fewer operations than the cube of its size.
        let each =
            self.rounding() / ROUNDING + 8.0 * (self.instants.largest_cycle() as f64).powi(3);
        let doubled = 2_f64.powi(squarings + 1);
        let share = (doubled * (TERMS as f64 * (each + 8.0) + nodes.len() as f64) * Wide::ROUNDING)
            .exp_m1();
        let mut sojourns = meter.filled(chain.edges.len(), Bounded::default())?;
        for (&node, value) in nodes.iter().zip(found.into_iter().map(f64::from)) {
            sojourns[node] = Bounded::rounded(value, (share + ROUNDING) * value + doubled * 1e-50);
        }
        Ok(sojourns)
    }

    /// Gives the instant nodes the sojourns that go with the probabilities of the others.
    fn add_instants(&self, sojourns: &mut [Bounded]) -> Result<(), Unsolved> {
        let (chain, meter) = (self.task.chain, self.task.effort.meter);
        if !chain.is_instant.contains(&true) {
            return Ok(());
        }
        if sojourns
            .iter()
            .any(|sojourn| sojourn.error() == Some(f64::INFINITY))
        {
            return Err(Unsolved::TooCostly);
        }
        let passed = |amount: fn(&Bounded) -> f64| {
            let mut entering = meter.filled(sojourns.len(), 0.0)?;
            for (node, sojourn) in sojourns
                .iter()
                .enumerate()
                .filter(|(node, _)| !chain.is_instant[*node])
            {
                meter.tick()?;
                for edge in &chain.edges[node] {
                    entering[edge.target as usize] +=
                        amount(sojourn) * self.rates[edge.class as usize];
                }
            }
            self.instants
                .settle(&self.rates, &mut entering)
                .map(|()| entering)
        };
        let (values, errors) = (
            passed(|sojourn| sojourn.value)?,
            passed(|sojourn| sojourn.error)?,
        );
        let rounding = self.rounding();
        for node in (0..sojourns.len()).filter(|&node| chain.is_instant[node]) {
            let error = errors[node] + rounding * (values[node] + errors[node]);
            sojourns[node] = Bounded::rounded(values[node], error);
        }
        Ok(())
    }
}

/// `product = row · matrix`
fn multiply(row: &[Wide], matrix: &[Wide], product: &mut [Wide]) {
    product.fill(Wide::default());
    for (factor, other) in row
        .iter()
        .zip(matrix.chunks(row.len()))
        .filter(|(factor, _)| !factor.is_zero())
    {
        product
            .iter_mut()
            .zip(other)
            .for_each(|(sum, entry)| sum.add_product(factor, entry));
    }
}
