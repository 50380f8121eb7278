//! A net's chain as dense matrices, from the plain firing rule.

use placet::TransitionId;
use placet::logic::Formula;
use placet::net::{Delay, Net, Servers};

use crate::common::Naive;

type Matrix = Vec<Vec<f64>>;

fn identity(size: usize) -> Matrix {
    (0..size)
        .map(|row| (0..size).map(|column| f64::from(row == column)).collect())
        .collect()
}

fn times(row: &[f64], matrix: &Matrix) -> Vec<f64> {
    let mut product = vec![0.0; row.len()];
    for (factor, other) in row.iter().zip(matrix).filter(|(factor, _)| **factor != 0.0) {
        product
            .iter_mut()
            .zip(other)
            .for_each(|(sum, entry)| *sum += factor * entry);
    }
    product
}

fn product(left: &Matrix, right: &Matrix) -> Matrix {
    left.iter().map(|row| times(row, right)).collect()
}

/// The sum of all powers, by doubling the number of terms.
fn series(mut power: Matrix) -> Matrix {
    let mut sum = identity(power.len());
    for _ in 0..36 {
        let more = product(&sum, &power);
        (sum.iter_mut().flatten())
            .zip(more.iter().flatten())
            .for_each(|(sum, more)| *sum += more);
        power = product(&power, &power);
    }
    sum
}

fn squared(mut matrix: Matrix, count: u32) -> Matrix {
    for _ in 0..count {
        matrix = product(&matrix, &matrix);
        for row in &mut matrix {
            let total: f64 = row.iter().sum();
            row.iter_mut().for_each(|entry| *entry /= total);
        }
    }
    matrix
}

struct Firing {
    transition: TransitionId,
    target: usize,
    /// Or the probability, if it is immediate.
    rate: f64,
    busy: f64,
}

pub(crate) struct Dense {
    pub(crate) markings: Vec<Vec<u64>>,
    pub(crate) is_vanishing: Vec<bool>,
    is_goal: Vec<bool>,
    firings: Vec<Vec<Firing>>,
    /// From each state, the visits to each before time passes.
    visits: Matrix,
    /// Where a step of `1 / pace` leads.
    step: Matrix,
    pace: f64,
}

impl Dense {
    pub(crate) fn new(net: &Net, space: &Naive, goal: &Formula) -> Self {
        let (markings, size) = (space.markings.clone(), space.markings.len());
        let is_goal = Vec::from_iter(
            markings
                .iter()
                .map(|marking| goal.evaluate(net, marking).unwrap()),
        );
        let (mut firings, mut is_vanishing) = (Vec::new(), Vec::new());
        for (state, marking) in markings.iter().enumerate() {
            let successors = space.successors[state].iter().filter(|_| !is_goal[state]);
            let mut own = Vec::from_iter(successors.map(|&(transition, target)| {
                let busy = match net.delay(transition) {
                    Some(Delay::Exponential { servers, .. }) => {
                        let degree = net.enabling_degree(transition, marking);
                        match servers {
                            Servers::Finite(most) => degree.min(most.get()) as f64,
                            Servers::Infinite => degree as f64,
                        }
                    }
                    _ => 0.0,
                };
                let rate = net.rate(transition, marking).unwrap().to_f64() * busy.max(1.0);
                Firing {
                    transition,
                    target,
                    rate,
                    busy,
                }
            }));
            let weights: f64 = own
                .iter()
                .filter(|firing| firing.busy == 0.0)
                .map(|firing| firing.rate)
                .sum();
            own.iter_mut()
                .filter(|_| weights > 0.0)
                .for_each(|firing| firing.rate /= weights);
            is_vanishing.push(weights > 0.0);
            firings.push(own);
        }
        let outflow = |own: &Vec<Firing>| own.iter().map(|firing| firing.rate).sum::<f64>();
        let pace = 2.0 * firings.iter().map(outflow).fold(1.0, f64::max);
        let (mut instant, mut step) = (vec![vec![0.0; size]; size], identity(size));
        for (state, own) in firings.iter().enumerate() {
            for firing in own {
                if is_vanishing[state] {
                    instant[state][firing.target] += firing.rate;
                } else {
                    step[state][firing.target] += firing.rate / pace;
                    step[state][state] -= firing.rate / pace;
                }
            }
        }
        let mut dense = Self {
            markings,
            is_vanishing,
            is_goal,
            firings,
            visits: series(instant),
            step,
            pace,
        };
        dense.step = dense.step.iter().map(|row| dense.settled(row)).collect();
        dense
    }

    fn settled(&self, row: &[f64]) -> Vec<f64> {
        let visits = times(row, &self.visits).into_iter().zip(&self.is_vanishing);
        visits
            .map(|(visits, &is_vanishing)| if is_vanishing { 0.0 } else { visits })
            .collect()
    }

    /// Whether some state leads to no tangible one.
    pub(crate) fn has_trap(&self) -> bool {
        identity(self.markings.len())
            .iter()
            .any(|row| self.settled(row).iter().all(|&share| share == 0.0))
    }

    fn start(&self) -> Vec<f64> {
        self.settled(&identity(self.markings.len())[0])
    }

    pub(crate) fn long_run(&self) -> Vec<f64> {
        times(&self.start(), &squared(self.step.clone(), 36))
    }

    pub(crate) fn at(&self, time: f64) -> Vec<f64> {
        let (mean, mut now) = (self.pace * time, self.start());
        let (mut sum, mut log_weight) = (vec![0.0; now.len()], -mean);
        for steps in 1..2 * mean as u32 + 80 {
            sum.iter_mut()
                .zip(&now)
                .for_each(|(sum, now)| *sum += log_weight.exp() * now);
            (now, log_weight) = (
                times(&now, &self.step),
                log_weight + (mean / f64::from(steps)).ln(),
            );
        }
        sum
    }

    pub(crate) fn mean(&self, shares: &[f64], of: impl Fn(&[u64]) -> f64) -> f64 {
        shares
            .iter()
            .zip(&self.markings)
            .map(|(share, marking)| share * of(marking))
            .sum()
    }

    pub(crate) fn in_goal(&self, shares: &[f64]) -> f64 {
        shares
            .iter()
            .zip(&self.is_goal)
            .map(|(share, &is_goal)| share * f64::from(is_goal))
            .sum()
    }

    /// Of the runs that reach the goal.
    pub(crate) fn mean_time(&self) -> f64 {
        let chances = Vec::from_iter(
            squared(self.step.clone(), 36)
                .iter()
                .map(|row| self.in_goal(row)),
        );
        let (mut step, is_on_the_way) = (self.step.clone(), |state: usize| {
            chances[state] > 0.0 && !self.is_goal[state]
        });
        (0..step.len())
            .filter(|&state| !is_on_the_way(state))
            .for_each(|state| step[state].fill(0.0));
        let steps = times(&self.start(), &series(step));
        let hopeful = (0..steps.len())
            .filter(|&state| is_on_the_way(state))
            .map(|state| steps[state] * chances[state]);
        hopeful.sum::<f64>() / self.pace / self.in_goal(&self.long_run())
    }

    /// The throughput and the utilisation.
    pub(crate) fn activity(&self, shares: &[f64], transition: TransitionId) -> (f64, f64) {
        let mut entering = vec![0.0; shares.len()];
        for (share, own) in shares.iter().zip(&self.firings) {
            own.iter()
                .for_each(|firing| entering[firing.target] += share * firing.rate);
        }
        let (visits, mut found) = (times(&entering, &self.visits), (0.0, 0.0));
        for (state, own) in self.firings.iter().enumerate() {
            let weight = if self.is_vanishing[state] {
                visits[state]
            } else {
                shares[state]
            };
            for firing in own.iter().filter(|firing| firing.transition == transition) {
                found = (
                    found.0 + weight * firing.rate,
                    found.1 + weight * firing.busy,
                );
            }
        }
        found
    }
}
