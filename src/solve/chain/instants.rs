//! Passing probability on through the instant nodes of a chain.

use super::components::Components;
use super::eliminate::{System, Unsolved};
use super::markov::Task;
use super::part::Part;
use super::scalar::Scalar;
use super::wide::Wide;

/// The instant nodes, in components that each come before those that they lead to.
pub(super) struct Instants<'a> {
    task: Task<'a>,
    /// Of the edges that leave instant nodes. There are none if no node is instant.
    components: Option<Components>,
    /// Each instant component, with its system if it has several nodes.
    order: Vec<(usize, Option<Box<System<'a, Wide>>>)>,
    /// The most roundings that any share of probability meets in a step of the chain.
    pub(super) roundings: f64,
}

impl<'a> Instants<'a> {
    pub(super) fn new(task: Task<'a>) -> Result<Self, Unsolved> {
        let (chain, meter) = (task.chain, task.effort.meter);
        let mut terms = meter.filled(chain.edges.len(), 0_u32)?;
        for edges in chain.edges.iter() {
            meter.tick()?;
            edges
                .iter()
                .for_each(|edge| terms[edge.target as usize] += 1);
        }
        let own = |node: usize| f64::from(terms[node]) + chain.edges[node].len() as f64 + 8.0;
        let mut instants = Self {
            task,
            components: None,
            order: Vec::new(),
            roundings: (0..terms.len()).map(own).fold(0.0, f64::max),
        };
        if chain.is_instant.contains(&true) {
            let targets = |node: u32| {
                let edges = chain.edges[node as usize].iter().map(|edge| edge.target);
                edges.take(if chain.is_instant[node as usize] {
                    usize::MAX
                } else {
                    0
                })
            };
            let components = Components::new(terms.len(), targets, meter)?;
            let mut depths = meter.filled(components.members.len(), 0.0_f64)?;
            for (component, nodes) in components.members.iter().enumerate() {
                if !chain.is_instant[nodes[0] as usize] {
                    continue;
                }
                let depth = depths[component]
                    + nodes
                        .iter()
                        .map(|&node| own(node as usize))
                        .fold(0.0, f64::max);
                for target in nodes.iter().flat_map(|&node| targets(node)) {
                    let later = &mut depths[components.component(target)];
                    *later = later.max(depth);
                }
                let part = Part {
                    task: Task {
                        components: &components,
                        ..task
                    },
                    component,
                };
                let system = (nodes.len() > 1).then(|| part.eliminated(task.effort).map(Box::new));
                meter.push(&mut instants.order, (component, system.transpose()?))?;
            }
            instants.roundings += depths.iter().copied().fold(0.0, f64::max);
            instants.components = Some(components);
            meter.free(depths);
        }
        meter.free(terms);
        Ok(instants)
    }

    /// The nodes of the largest component.
    pub(super) fn largest_cycle(&self) -> usize {
        let all = self.components.iter().flat_map(|all| all.members.iter());
        all.map(<[_]>::len).max().unwrap_or(0)
    }

    /// Turns what has entered the instant nodes into their sojourns, and adds what leaves them to
    /// the other nodes.
    pub(super) fn settle<S>(&self, rates: &[S], values: &mut [S]) -> Result<(), Unsolved>
    where
        S: Scalar + Copy + From<Wide> + Into<Wide>,
    {
        let Some(components) = &self.components else {
            return Ok(());
        };
        for (component, system) in &self.order {
            let nodes = &components.members[*component];
            self.task.effort.meter.tick()?;
            let leaving = |node: u32| {
                let edges = self.task.chain.edges[node as usize].iter();
                edges.filter(|edge| components.component(edge.target) != *component)
            };
            if let Some(system) = system {
                let mut wide =
                    Vec::from_iter(nodes.iter().map(|&node| values[node as usize].into()));
                system.solve_eliminated(&mut wide, self.task.effort)?;
                nodes
                    .iter()
                    .zip(wide)
                    .for_each(|(&node, wide)| values[node as usize] = wide.into());
            } else {
                let outflow = leaving(nodes[0])
                    .fold(S::default(), |sum, edge| sum + &rates[edge.class as usize]);
                values[nodes[0] as usize] = values[nodes[0] as usize] / &outflow;
            }
            for &node in nodes {
                let sojourn = values[node as usize];
                for edge in leaving(node) {
                    values[edge.target as usize].add_product(&sojourn, &rates[edge.class as usize]);
                }
            }
        }
        Ok(())
    }

    /// [`Self::settle`] for probabilities, of which instant nodes keep none.
    pub(super) fn drain<S>(&self, rates: &[S], values: &mut [S]) -> Result<(), Unsolved>
    where
        S: Scalar + Copy + From<Wide> + Into<Wide>,
    {
        self.settle(rates, values)?;
        if self.components.is_some() {
            let flagged = values.iter_mut().zip(&self.task.chain.is_instant);
            flagged
                .filter(|(_, is_instant)| **is_instant)
                .for_each(|(value, _)| *value = S::default());
        }
        Ok(())
    }
}
