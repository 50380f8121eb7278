//! A Markov chain in continuous time, solved one component at a time.
//!
//! An *instant* node is solved for like any other, with its weights as rates. Its *sojourn*, the
//! time that this would have it take, is then left out of the time that passes. So for every node
//! and edge, sojourn times rate is how often the edge is taken.

use dashu_ratio::RBig;

use super::components::Components;
use super::eliminate::{Effort, Unsolved};
use super::part::{Accuracy, Arithmetic, Part};
use super::scalar::Scalar;
use crate::base::{Lists, Meter, Stop};

/// How many sweeps look for the way back before a search for components does.
const SWEEPS: usize = 10;

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) target: u32,
    /// Its position in [`Chain::rates`].
    pub(crate) class: u32,
}

/// It starts in node 0, from which every node can be reached.
#[derive(Default)]
pub(crate) struct Chain {
    pub(crate) edges: Lists<Edge>,
    /// All within [`Self::RATES`].
    pub(crate) rates: Vec<RBig>,
    pub(crate) is_instant: Vec<bool>,
}

impl Chain {
    /// Far enough within floating point for products of rates not to leave it.
    pub(crate) const RATES: std::ops::RangeInclusive<f64> = 1e-60..=1e60;

    pub(crate) fn components(&self, meter: &Meter) -> Result<Components, Stop> {
        if self.always_returns(meter)? {
            return Components::single(self.edges.len(), meter);
        }
        let targets = |node: u32| self.edges[node as usize].iter().map(|edge| edge.target);
        Components::new(self.edges.len(), targets, meter)
    }

    /// Whether a few sweeps show that every node leads back to the first. They read memory in
    /// order, and so cost far less than a depth-first search.
    fn always_returns(&self, meter: &Meter) -> Result<bool, Stop> {
        let (mut returns, mut open) = (meter.filled(self.edges.len(), false)?, Vec::new());
        meter.reserve(&mut open, returns.len())?;
        open.extend(1..returns.len() as u32);
        returns[0] = true;
        for _ in 0..SWEEPS {
            meter.spend(open.len())?;
            let before = open.len();
            open.retain(|&node| {
                let mut edges = self.edges[node as usize].iter();
                returns[node as usize] = edges.any(|edge| returns[edge.target as usize]);
                !returns[node as usize]
            });
            if open.len() == before {
                break;
            }
            open.reverse();
        }
        let always = open.is_empty();
        meter.free(returns);
        meter.free(open);
        Ok(always)
    }

    pub(crate) fn rates_as<S: Scalar>(&self, meter: &Meter) -> Result<Vec<S>, Stop> {
        let mut rates = Vec::new();
        meter.reserve(&mut rates, self.rates.len())?;
        for rate in &self.rates {
            meter.spend(4)?;
            rates.push(S::fraction(rate));
        }
        Ok(rates)
    }
}

/// A sum in two stages, so that rounding grows far more slowly than the number of terms.
#[derive(Clone, Default)]
pub(crate) struct Total<S> {
    earlier: S,
    recent: S,
    terms: u32,
}

impl<S: Scalar> Total<S> {
    #[inline]
    pub(crate) fn add(&mut self, term: &S) {
        self.recent = std::mem::take(&mut self.recent) + term;
        self.terms += 1;
        if self.terms == 1024 {
            self.earlier = std::mem::take(self).sum();
        }
    }

    pub(crate) fn sum(self) -> S {
        self.earlier + &self.recent
    }
}

/// A chain in which no closed component is all instant, and how to solve it.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) chain: &'a Chain,
    pub(crate) components: &'a Components,
    pub(crate) accuracy: Accuracy,
    pub(crate) effort: &'a Effort<'a>,
}

impl Task<'_> {
    /// By node, its sojourn in a unit of time, in the long run.
    pub(crate) fn long_run<S: Arithmetic>(&self) -> Result<Vec<S>, Unsolved> {
        let (meter, is_closed) = (self.effort.meter, &self.components.is_closed);
        let rates = self.chain.rates_as::<S>(meter)?;
        let mut values = meter.filled(self.chain.edges.len(), S::default())?;
        let has_choice = is_closed.iter().filter(|&&closed| closed).count() > 1;
        values[0] = S::whole(1);
        for (component, nodes) in self.components.members.iter().enumerate() {
            let reached = match (is_closed[component], has_choice) {
                (true, true) => Some(self.sum(nodes.iter().copied(), &values)?),
                (true, false) => Some(S::whole(1)),
                (false, true) => self
                    .pass_through(component, &rates, &mut values)
                    .map(|()| None)?,
                (false, false) => None,
            };
            nodes
                .iter()
                .for_each(|&node| values[node as usize] = S::default());
            let Some(reached) = reached else { continue };
            if let [node] = *nodes {
                values[node as usize] = reached;
                continue;
            }
            self.solve(component, &rates, &mut values)?;
            let scale = reached / &self.time(nodes.iter().copied(), &values)?;
            for &node in nodes {
                let value = &mut values[node as usize];
                self.effort.spend(value.cost())?;
                *value = std::mem::take(value) * &scale;
            }
        }
        Ok(values)
    }

    /// The probability of reaching one of `goals`, which have no edges, and the mean time of the
    /// runs that do.
    pub(crate) fn passage<S: Arithmetic>(&self, goals: &[u32]) -> Result<(S, Option<S>), Unsolved> {
        if goals.is_empty() {
            return Ok((S::default(), None));
        }
        let (
            meter,
            Components {
                members, is_closed, ..
            },
        ) = (self.effort.meter, self.components);
        let rates = self.chain.rates_as::<S>(meter)?;
        let mut is_hopeful = meter.filled(members.len(), false)?;
        goals
            .iter()
            .for_each(|&goal| is_hopeful[self.components.component(goal)] = true);
        for component in (0..members.len())
            .rev()
            .filter(|&component| !is_closed[component])
        {
            meter.spend(members[component].len())?;
            let mut edges = members[component]
                .iter()
                .flat_map(|&node| &self.chain.edges[node as usize]);
            is_hopeful[component] =
                edges.any(|edge| is_hopeful[self.components.component(edge.target)]);
        }
        let on_the_way =
            (0..members.len()).filter(|&component| is_hopeful[component] && !is_closed[component]);
        let pass = |values: &mut [S]| {
            (on_the_way.clone())
                .try_for_each(|component| self.pass_through(component, &rates, values))
        };
        let mut values = meter.filled(self.chain.edges.len(), S::default())?;
        values[0] = S::whole(1);
        pass(&mut values)?;
        if !is_hopeful.contains(&false) {
            let nodes = on_the_way.clone().flat_map(|component| &members[component]);
            return Ok((S::whole(1), Some(self.time(nodes.copied(), &values)?)));
        }
        // The time spent in each node now enters there, and arrives with the runs that succeed.
        let probability = self.sum(goals.iter().copied(), &values)?;
        for (node, value) in values.iter_mut().enumerate() {
            if self.chain.is_instant[node] || self.chain.edges[node].is_empty() {
                *value = S::default();
            }
        }
        pass(&mut values)?;
        let time = self.sum(goals.iter().copied(), &values)? / &probability;
        Ok((probability, Some(time)))
    }

    /// The sum of the `values` of `nodes`.
    pub(crate) fn sum<S: Scalar>(
        &self,
        nodes: impl Iterator<Item = u32>,
        values: &[S],
    ) -> Result<S, Unsolved> {
        let mut total = Total::default();
        for node in nodes {
            self.effort.spend(values[node as usize].cost())?;
            total.add(&values[node as usize]);
        }
        Ok(total.sum())
    }

    fn time<S: Scalar>(
        &self,
        nodes: impl Iterator<Item = u32>,
        sojourns: &[S],
    ) -> Result<S, Unsolved> {
        self.sum(
            nodes.filter(|&node| !self.chain.is_instant[node as usize]),
            sojourns,
        )
    }

    /// Turns what enters an open component into sojourns, and passes on what leaves it.
    fn pass_through<S: Arithmetic>(
        &self,
        component: usize,
        rates: &[S],
        values: &mut [S],
    ) -> Result<(), Unsolved> {
        let nodes = &self.components.members[component];
        if nodes
            .iter()
            .all(|&node| values[node as usize] == S::default())
        {
            return Ok(());
        }
        let leaving = |node: u32| {
            let edges = self.chain.edges[node as usize].iter();
            edges.filter(|edge| self.components.component(edge.target) != component)
        };
        if let [node] = *nodes {
            let outflow =
                leaving(node).fold(S::default(), |sum, edge| sum + &rates[edge.class as usize]);
            values[node as usize] = std::mem::take(&mut values[node as usize]) / &outflow;
        } else {
            self.solve(component, rates, values)?;
        }
        for &node in nodes {
            let sojourn = values[node as usize].clone();
            for edge in leaving(node) {
                self.effort.spend(2 * sojourn.cost())?;
                values[edge.target as usize].add_product(&sojourn, &rates[edge.class as usize]);
            }
        }
        Ok(())
    }

    fn solve<S: Arithmetic>(
        &self,
        component: usize,
        rates: &[S],
        all: &mut [S],
    ) -> Result<(), Unsolved> {
        let (nodes, part) = (
            &self.components.members[component],
            Part {
                task: *self,
                component,
            },
        );
        if nodes.len() == all.len() {
            return S::solve(&part, rates, all);
        }
        let mut values = Vec::new();
        self.effort.meter.reserve(&mut values, nodes.len())?;
        values.extend(
            nodes
                .iter()
                .map(|&node| std::mem::take(&mut all[node as usize])),
        );
        S::solve(&part, rates, &mut values)?;
        for (&node, value) in nodes.iter().zip(values.drain(..)) {
            all[node as usize] = value;
        }
        self.effort.meter.free(values);
        Ok(())
    }
}
