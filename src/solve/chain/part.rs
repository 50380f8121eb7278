//! One component of a chain, and the choice between elimination and iteration for it.

use dashu_ratio::RBig;

use super::bounded::{Bounded, ROUNDING};
use super::closed::Closed;
use super::eliminate::{Effort, System, Unsolved};
use super::enclose::Enclosure;
use super::markov::{Edge, Task};
use super::scalar::Scalar;
use super::wide::Wide;
use crate::base::{Meter, Stop};

/// A component of at most this many nodes is always eliminated.
const SMALL: usize = 200;
/// What elimination may cost, in [`Scalar::cost`], before iteration is tried: in all, and by edge.
const QUICK: (usize, usize) = (100_000_000, 1000);
/// What it may cost to improve on a bound that iteration could not narrow enough.
const PATIENT: usize = 10_000_000_000;
/// The bytes that elimination may take.
const MOST_MEMORY: u64 = 2 << 30;

/// What iteration aims for. The bounds that it gives hold whether or not it gets there.
#[derive(Clone, Copy)]
pub(crate) struct Accuracy {
    /// The bounds of a component, as a share of its values.
    pub(crate) tolerance: f64,
    /// Bounds that stay wider than this are worth a costly elimination.
    pub(crate) enough: f64,
    /// Whether the tolerance goes for its rarest nodes too, which takes longer.
    pub(crate) minds_rare: bool,
    pub(crate) threads: usize,
}

/// A component of several nodes.
pub(crate) struct Part<'a> {
    pub(super) task: Task<'a>,
    pub(super) component: usize,
}

pub(crate) trait Arithmetic: Scalar {
    /// Replaces what enters each node by its sojourn. If nothing leaves then nothing enters, and
    /// the sojourns are known up to a factor.
    fn solve(part: &Part<'_>, rates: &[Self], values: &mut [Self]) -> Result<(), Unsolved>;
}

impl Arithmetic for RBig {
    fn solve(part: &Part<'_>, _: &[Self], values: &mut [Self]) -> Result<(), Unsolved> {
        let effort = part.task.effort;
        part.eliminated(effort)?.solve_eliminated(values, effort)
    }
}

impl Arithmetic for Bounded {
    fn solve(part: &Part<'_>, rates: &[Self], values: &mut [Self]) -> Result<(), Unsolved> {
        let meter = part.task.effort.meter;
        if !part.is_closed()
            && values
                .iter()
                .any(|value| value.error() == Some(f64::INFINITY))
        {
            return Err(Unsolved::TooCostly);
        }
        if values.len() <= SMALL {
            return part.eliminate(values, &Effort::new(meter, usize::MAX));
        }
        let (edges, band) = part.extent();
        let quick = QUICK.0 + QUICK.1 * edges;
        if band <= quick as f64 && part.try_to_eliminate(values, quick)? {
            return Ok(());
        }
        let scoped = meter.scoped();
        let found = part.iterate(rates, values, &scoped)?;
        let patience = match &found {
            Some(found) if found.share <= part.task.accuracy.enough => 0,
            Some(_) => PATIENT,
            None => 10 * PATIENT,
        };
        if patience == 0 || !part.try_to_eliminate(values, patience)? {
            values.copy_from_slice(&found.ok_or(Unsolved::TooCostly)?.sojourns);
        }
        Ok(())
    }
}

impl Part<'_> {
    pub(super) fn nodes(&self) -> &[u32] {
        &self.task.components.members[self.component]
    }

    fn is_closed(&self) -> bool {
        self.task.components.is_closed[self.component]
    }

    /// The edges of `node`, whose targets are positions. The position past the last is outside.
    #[inline]
    pub(super) fn edges(&self, node: u32) -> impl Iterator<Item = Edge> {
        let (outside, edges) = (
            self.nodes().len() as u32,
            &self.task.chain.edges[node as usize],
        );
        edges
            .iter()
            .filter(move |edge| edge.target != node)
            .map(move |edge| {
                let position = self.task.components.position(self.component, edge.target);
                Edge {
                    target: position.unwrap_or(outside),
                    ..*edge
                }
            })
    }

    /// About its edges, and about the products that elimination in the order of the nodes takes.
    fn extent(&self) -> (usize, f64) {
        let (nodes, mut edges, mut band) = (self.nodes(), 0, 0.0);
        let stride = nodes.len().div_ceil(4096);
        for (position, &node) in nodes.iter().enumerate().step_by(stride) {
            let inside = self
                .edges(node)
                .map(|edge| edge.target as usize)
                .filter(|&target| target < nodes.len());
            let reach = inside.max().unwrap_or(0).saturating_sub(position) as f64;
            edges += stride * self.task.chain.edges[node as usize].len();
            band += stride as f64 * reach * reach;
        }
        (edges, band)
    }

    pub(super) fn eliminated<'e, S: Scalar>(
        &self,
        effort: &Effort<'e>,
    ) -> Result<System<'e, S>, Unsolved> {
        let Task {
            chain, components, ..
        } = self.task;
        let moves = |node: u32| {
            let edges = chain.edges[node as usize].iter();
            edges.map(|edge| (edge.target, S::fraction(&chain.rates[edge.class as usize])))
        };
        let mut system = components.system(self.component, moves, effort)?;
        system.reduce(usize::MAX, effort)?;
        Ok(system)
    }

    /// Says whether elimination kept to `limit`. If not, `values` are as they were.
    fn try_to_eliminate(&self, values: &mut [Bounded], limit: usize) -> Result<bool, Stop> {
        let meter = self.task.effort.meter;
        let meter = meter.part(meter.remaining().memory_limit(MOST_MEMORY));
        match self.eliminate(values, &Effort::new(&meter, limit)) {
            Ok(()) => Ok(true),
            Err(Unsolved::TooCostly | Unsolved::Stopped(Stop::Memory)) => Ok(false),
            Err(Unsolved::Stopped(stop)) => Err(stop),
        }
    }

    /// The solution is linear in what enters, so the errors of that are solved for in the same way.
    fn eliminate(&self, values: &mut [Bounded], effort: &Effort<'_>) -> Result<(), Unsolved> {
        let system = self.eliminated::<Wide>(effort)?;
        effort.meter.expect(2 * values.len() * size_of::<Wide>())?;
        let solved = |entering: fn(&Bounded) -> f64| {
            let mut wide = vec![Wide::default(); values.len()];
            if !self.is_closed() {
                wide.iter_mut()
                    .zip(&*values)
                    .for_each(|(wide, value)| *wide = entering(value).into());
            }
            system.solve_eliminated(&mut wide, effort).map(|()| wide)
        };
        let mut sojourns = solved(|entering| entering.value)?;
        let errors = if self.is_closed() {
            let total = sojourns
                .iter()
                .fold(Wide::default(), |sum, part| sum + part);
            sojourns
                .iter_mut()
                .for_each(|sojourn| *sojourn = *sojourn / &total);
            vec![Wide::default(); values.len()]
        } else {
            solved(|entering| entering.error)?
        };
        for ((value, sojourn), error) in values.iter_mut().zip(sojourns).zip(errors) {
            let sojourn = f64::from(sojourn);
            *value = Bounded::rounded(sojourn, f64::from(error) + ROUNDING * sojourn);
        }
        Ok(())
    }

    /// The sojourns, if iteration finds any bound on them.
    fn iterate(
        &self,
        rates: &[Bounded],
        entering: &[Bounded],
        meter: &Meter,
    ) -> Result<Option<Enclosure>, Stop> {
        if self.is_closed() {
            return Closed::new(self, rates, std::iter::empty(), meter)?.solve(meter);
        }
        let Some(mut found) =
            self.regenerate(rates, entering.iter().map(|part| part.value), meter)?
        else {
            return Ok(None);
        };
        let uncertain = entering.iter().filter(|part| part.error > 0.0);
        let error = uncertain
            .map(|part| part.error / part.value)
            .fold(0.0, f64::max);
        if error <= 4.0 * self.task.accuracy.tolerance {
            found.scale(&Bounded::rounded(1.0, error));
            return Ok(Some(found));
        }
        let errors = self.regenerate(rates, entering.iter().map(|part| part.error), meter)?;
        Ok(errors.map(|errors| {
            for (sojourn, error) in found.sojourns.iter_mut().zip(errors.sojourns) {
                *sojourn =
                    Bounded::rounded(sojourn.value, sojourn.error + error.value + error.error);
            }
            found
        }))
    }

    /// Sends whatever leaves back in, as `entering` does. Unlike the open system, the closed one
    /// is no harder when leaving is rare.
    fn regenerate(
        &self,
        rates: &[Bounded],
        entering: impl Iterator<Item = f64> + Clone,
        meter: &Meter,
    ) -> Result<Option<Enclosure>, Stop> {
        let largest = entering.clone().fold(0.0, f64::max);
        if largest == 0.0 {
            let sojourns = meter.filled(self.nodes().len(), Bounded::default())?;
            return Ok(Some(Enclosure {
                sojourns,
                share: 0.0,
            }));
        }
        // Dividing by a power of two is exact.
        let largest = f64::from_bits(largest.max(f64::MIN_POSITIVE).to_bits() >> 52 << 52);
        let closed = Closed::new(self, rates, entering.map(|part| part / largest), meter)?;
        Ok(closed.solve(meter)?.and_then(|mut found| {
            let outside = found.sojourns.pop()?;
            found.scale(&(Bounded::rounded(largest, 0.0) / &outside));
            Some(found)
        }))
    }
}
