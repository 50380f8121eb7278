//! The embedded Markov chain of a decision graph, solved one component at a time.

use super::decision::{DecisionGraph, Path};
use crate::base::{Meter, Stop};
use crate::solve::chain::{Components, Effort, Scalar, Solver, System, Unsolved};

pub(super) fn probability<S: Scalar>(path: &Path) -> S {
    S::whole(path.weight.into()) / &S::whole(path.total)
}

pub(super) fn components(graph: &DecisionGraph, meter: &Meter) -> Result<Components, Stop> {
    let targets = |node: u32| {
        let leaving = &graph.paths[graph.leaving(node as usize)];
        leaving.iter().map(|path| path.target)
    };
    Components::new(graph.node_count(), targets, meter)
}

pub(super) struct Solution<S> {
    /// By node: expected visits if it is transient, and otherwise visits relative to the others of
    /// its class.
    pub(super) visits: Vec<S>,
    /// By closed component: the probability of ending in it.
    pub(super) reached: Vec<S>,
    /// By dead state's component: the ticks until it is reached, times that probability.
    pub(super) arrivals: Vec<S>,
}

pub(super) fn solve<S: Solver>(
    graph: &DecisionGraph,
    components: &Components,
    effort: &Effort<'_>,
) -> Result<Solution<S>, Unsolved> {
    let (meter, count) = (effort.meter, components.members.len());
    let has_dead = (0..graph.node_count()).any(|node| graph.leaving(node).is_empty());
    let mut visits = meter.filled(graph.node_count(), S::default())?;
    // By node: the times of its visits, added up.
    let mut times = meter.filled(graph.node_count(), S::default())?;
    let mut reached = meter.filled(count, S::default())?;
    let mut arrivals = meter.filled(count, S::default())?;
    visits[0] = S::whole(1);
    for (component, nodes) in components.members.iter().enumerate() {
        let paths = || {
            nodes
                .iter()
                .flat_map(|&node| &graph.paths[graph.leaving(node as usize)])
        };
        let leaves = |path: &&Path| components.component(path.target) != component;
        let moves = |node: u32| {
            let leaving = graph.paths[graph.leaving(node as usize)].iter();
            leaving.map(|path| (path.target, probability::<S>(path)))
        };
        let mut system = components.system(component, moves, effort)?;
        if components.is_closed[component] {
            let entering = nodes
                .iter()
                .map(|&node| std::mem::take(&mut visits[node as usize]));
            reached[component] = entering.fold(S::default(), |sum, part| sum + &part);
            arrivals[component] = times[nodes[0] as usize].clone();
        }
        solve_at(&mut system, nodes, &mut visits, effort)?;
        let pass = |values: &mut [S], path: &Path, amount: S| {
            effort.spend(amount.cost())?;
            values[path.target as usize].add_product(&amount, &probability(path));
            Ok::<(), Unsolved>(())
        };
        if has_dead && !components.is_closed[component] {
            for path in paths() {
                pass(
                    &mut times,
                    path,
                    S::whole(path.ticks) * &visits[path.source as usize],
                )?;
            }
            solve_at(&mut system, nodes, &mut times, effort)?;
        }
        for path in paths().filter(leaves) {
            let (visited, timed) = (
                visits[path.source as usize].clone(),
                times[path.source as usize].clone(),
            );
            pass(&mut visits, path, visited)?;
            pass(&mut times, path, timed)?;
        }
    }
    Ok(Solution {
        visits,
        reached,
        arrivals,
    })
}

fn solve_at<S: Solver>(
    system: &mut System<'_, S>,
    nodes: &[u32],
    all: &mut [S],
    effort: &Effort<'_>,
) -> Result<(), Unsolved> {
    let mut values: Vec<S> = nodes
        .iter()
        .map(|&node| std::mem::take(&mut all[node as usize]))
        .collect();
    S::solve(system, &mut values, effort)?;
    nodes
        .iter()
        .zip(values)
        .for_each(|(&node, value)| all[node as usize] = value);
    Ok(())
}

/// The largest imbalance of a component's equations, as a share of its visits.
pub(super) fn residual(graph: &DecisionGraph, components: &Components, visits: &[f64]) -> f64 {
    let mut excess = visits.to_vec();
    if !components.is_closed[components.component(0)] {
        excess[0] -= 1.0;
    }
    for path in &graph.paths {
        let (from, to) = (
            components.component(path.source),
            components.component(path.target),
        );
        if from == to || !components.is_closed[to] {
            excess[path.target as usize] -= visits[path.source as usize] * probability::<f64>(path);
        }
    }
    let moving = components
        .members
        .iter()
        .filter(|nodes| !graph.leaving(nodes[0] as usize).is_empty());
    let shares = moving.map(|nodes| {
        let sum = |values: &[f64]| {
            nodes
                .iter()
                .map(|&node| values[node as usize].abs())
                .sum::<f64>()
        };
        sum(&excess) / sum(visits).max(f64::MIN_POSITIVE)
    });
    shares
        .max_by(|left, right| left.abs().total_cmp(&right.abs()))
        .unwrap_or(0.0)
}
