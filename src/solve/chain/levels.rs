//! Ever coarser copies of a closed chain, in which nodes that trade much flow are one.
//!
//! Sweeps cannot move probability along events that are far rarer than the rest. On the level where
//! the frequent ones have been merged away, they can. This is Horton and Leutenegger's method, and
//! with its weights fixed it is a preconditioner too.

use crate::base::{Lists, Meter, Stop};

/// A source may be merged with a node if it sends at least this share of what the strongest does.
const STRONG: f64 = 0.5;
/// No weight or rate falls below this, so that every node keeps some flow.
const LEAST: f64 = 1e-150;
const UNMERGED: u32 = u32::MAX;

/// A chain by columns.
pub(super) struct Level {
    sources: Lists<(u32, f64)>,
    outflows: Vec<f64>,
}

/// How the nodes of one level make up those of the next.
struct Merger {
    /// By node, its group.
    groups: Vec<u32>,
    /// By node, its value where that of its group is 1.
    weights: Vec<f64>,
    coarser: Level,
}

pub(super) struct Levels {
    finest: Level,
    /// The coarsest first.
    mergers: Vec<Merger>,
    /// Holds the memory of the mergers.
    meter: Meter,
}

impl Level {
    pub(super) fn new(sources: Lists<(u32, f64)>, meter: &Meter) -> Result<Self, Stop> {
        let mut outflows = meter.filled(sources.len(), 0.0)?;
        sources
            .items()
            .iter()
            .for_each(|&(source, rate)| outflows[source as usize] += rate);
        Ok(Self { sources, outflows })
    }

    #[inline]
    fn inflow(&self, node: usize, values: &[f64]) -> f64 {
        let flows = self.sources[node]
            .iter()
            .map(|&(source, rate)| values[source as usize] * rate);
        flows.sum()
    }

    fn sweep(
        &self,
        nodes: impl Iterator<Item = usize>,
        entering: impl Fn(usize) -> f64,
        values: &mut [f64],
    ) {
        nodes.for_each(|node| {
            values[node] = (entering(node) + self.inflow(node, values)) / self.outflows[node]
        });
    }

    /// Pairs each node with a strong source, or else adds it to the group of its strongest.
    fn groups(&self, weights: &[f64], meter: &Meter) -> Result<(Vec<u32>, usize), Stop> {
        let (mut groups, mut count) = (meter.filled(weights.len(), UNMERGED)?, 0);
        for (node, sources) in self.sources.iter().enumerate() {
            meter.tick()?;
            if groups[node] != UNMERGED {
                continue;
            }
            let flows = sources
                .iter()
                .map(|&(source, rate)| (source as usize, weights[source as usize] * rate));
            let order = |left: &(usize, f64), right: &(usize, f64)| left.1.total_cmp(&right.1);
            let strongest = flows.clone().max_by(order).unwrap_or((node, 0.0));
            let free = flows.filter(|&(source, flow)| {
                groups[source] == UNMERGED && flow >= STRONG * strongest.1
            });
            let partner = free.max_by(order).unwrap_or(strongest).0;
            if groups[partner] == UNMERGED {
                (groups[partner], count) = (count as u32, count + 1);
            }
            groups[node] = groups[partner];
        }
        Ok((groups, count))
    }

    fn merge(&self, weights: &[f64], meter: &Meter) -> Result<Merger, Stop> {
        let (groups, count) = self.groups(weights, meter)?;
        meter.charge(size_of_val(weights))?;
        meter.expect(48 * weights.len())?;
        let members = Lists::grouped(
            count,
            groups
                .iter()
                .enumerate()
                .map(|(node, &group)| (group as usize, node)),
        );
        let (mut sources, mut column, mut positions) =
            (Lists::default(), Vec::new(), vec![0; count]);
        for (group, nodes) in (0..).zip(members.iter()) {
            column.clear();
            for &(source, rate) in nodes.iter().flat_map(|&node| &self.sources[node]) {
                let (from, flow) = (groups[source as usize], weights[source as usize] * rate);
                match column.get_mut(positions[from as usize]) {
                    Some((known, sum)) if *known == from => *sum += flow,
                    _ if from == group => {}
                    _ => {
                        positions[from as usize] = column.len();
                        column.push((from, flow.max(LEAST * LEAST)));
                    }
                }
            }
            meter.spend(1 + column.len() / 4)?;
            sources.try_push_slice(&column, meter)?;
        }
        Ok(Merger {
            groups,
            weights: weights.to_vec(),
            coarser: Self::new(sources, meter)?,
        })
    }

    /// Brings positive `values` nearer to balance, and adds the mergers below this level.
    fn balance(
        &self,
        values: &mut [f64],
        mergers: &mut Vec<Merger>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let nodes = 0..values.len();
        if nodes.len() == 1 {
            return Ok(());
        }
        self.sweep(nodes.clone().chain(nodes.clone().rev()), |_| 0.0, values);
        values
            .iter_mut()
            .for_each(|value| *value = value.max(LEAST));
        let merger = self.merge(values, meter)?;
        let mut factors = meter.filled(merger.coarser.outflows.len(), 1.0)?;
        // Each level has at most half the nodes of the last, so this is at most 32 deep.
        merger.coarser.balance(&mut factors, mergers, meter)?;
        values
            .iter_mut()
            .zip(&merger.groups)
            .for_each(|(value, &group)| *value *= factors[group as usize]);
        self.sweep(nodes, |_| 0.0, values);
        mergers.push(merger);
        Ok(())
    }

    /// Sets `values` roughly to what carries off `entering`, whose sum is 0.
    fn solve(&self, mergers: &[Merger], entering: &[f64], values: &mut [f64]) {
        values.fill(0.0);
        let (Some((merger, below)), nodes) = (mergers.split_last(), 0..values.len()) else {
            return;
        };
        self.sweep(nodes.clone(), |node| entering[node], values);
        let mut left = vec![0.0; merger.coarser.outflows.len()];
        for (node, &group) in merger.groups.iter().enumerate() {
            left[group as usize] +=
                entering[node] + self.inflow(node, values) - values[node] * self.outflows[node];
        }
        let mut changes = vec![0.0; left.len()];
        merger.coarser.solve(below, &left, &mut changes);
        for ((value, weight), &group) in values.iter_mut().zip(&merger.weights).zip(&merger.groups)
        {
            *value += weight * changes[group as usize];
        }
        self.sweep(nodes.rev(), |node| entering[node], values);
    }
}

impl Levels {
    pub(super) fn new(finest: Level, meter: &Meter) -> Self {
        Self {
            finest,
            mergers: Vec::new(),
            meter: meter.scoped(),
        }
    }

    /// Brings positive `values` nearer to balance, and merges the nodes anew by their flows.
    pub(super) fn balance(&mut self, values: &mut [f64], meter: &Meter) -> Result<(), Stop> {
        self.mergers.clear();
        self.meter = meter.scoped();
        self.finest.balance(values, &mut self.mergers, &self.meter)
    }

    /// Sets `values` roughly to what carries off `entering`, whose sum is 0.
    pub(super) fn solve(&self, entering: &[f64], values: &mut [f64]) -> Result<(), Stop> {
        self.meter.expect(16 * values.len())?;
        self.finest.solve(&self.mergers, entering, values);
        self.meter.spend(2 * values.len())
    }

    /// What flows out of `node` less what flows in.
    #[inline]
    pub(super) fn loss(&self, node: usize, values: &[f64]) -> f64 {
        values[node] * self.finest.outflows[node] - self.finest.inflow(node, values)
    }
}
