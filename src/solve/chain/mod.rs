//! Markov chains: the expected visits to the nodes of a strongly connected part, and what a whole
//! chain in continuous time does in the long run, on its way to a goal, and at a given time.

mod bounded;
mod closed;
mod columns;
mod components;
mod corrector;
mod eliminate;
mod enclose;
mod fine;
mod instants;
mod iterate;
mod krylov;
mod levels;
mod markov;
mod part;
mod scalar;
mod transient;
mod wide;

use dashu_ratio::RBig;

pub(crate) use bounded::Bounded;
pub(crate) use components::Components;
pub(crate) use eliminate::{Effort, System, Unsolved};
pub(crate) use markov::{Chain, Edge, Task, Total};
pub(crate) use part::{Accuracy, Arithmetic};
pub(crate) use scalar::Scalar;

/// A component of at most this many nodes is solved by elimination alone.
const SMALL: usize = 400;
/// For larger ones, in turn: the fill up to which nodes are eliminated, and the iterations that
/// the rest is then given.
const STAGES: [(usize, usize); 3] = [(2, 100), (64, 3000), (usize::MAX, 1000)];

pub(crate) trait Solver: Scalar {
    /// Replaces what enters each node by its expected visits, up to a factor if none leave.
    fn solve(
        system: &mut System<'_, Self>,
        values: &mut [Self],
        effort: &Effort<'_>,
    ) -> Result<(), Unsolved>;
}

impl Solver for RBig {
    fn solve(
        system: &mut System<'_, Self>,
        values: &mut [Self],
        effort: &Effort<'_>,
    ) -> Result<(), Unsolved> {
        system.reduce(usize::MAX, effort)?;
        system.solve_eliminated(values, effort)
    }
}

impl Solver for f64 {
    fn solve(
        system: &mut System<'_, Self>,
        values: &mut [Self],
        effort: &Effort<'_>,
    ) -> Result<(), Unsolved> {
        let skipped = if values.len() <= SMALL {
            STAGES.len() - 1
        } else {
            0
        };
        for (most_fill, iterations) in STAGES.into_iter().skip(skipped) {
            system.reduce(most_fill, effort)?;
            if system.left == usize::from(system.is_closed) {
                return system.solve_eliminated(values, effort);
            }
            let mut attempt = values.to_vec();
            system.pass_on(&mut attempt, effort)?;
            if iterate::solve(system, &mut attempt, iterations, effort.meter)? {
                values.copy_from_slice(&attempt);
                return system.substitute(values, effort);
            }
        }
        Err(Unsolved::TooCostly)
    }
}
