//! Sparse state elimination without subtraction, after Grassmann, Taksar and Heyman.
//!
//! The system is `x[j] * outflow[j] = entering[j] + Σ x[i] * q[i][j]` over `i ≠ j`, where a node's
//! outflow is its probability of moving to another node or out of the component.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::scalar::Scalar;
use crate::base::{Meter, Stop};

/// Entries by node, sorted.
pub(crate) type Row<S> = Vec<(u32, S)>;

/// What a method may spend before another is tried, in [`Scalar::cost`].
pub(crate) struct Effort<'a> {
    pub(crate) meter: &'a Meter,
    left: Cell<usize>,
}

/// Why a method gave no solution.
pub(crate) enum Unsolved {
    TooCostly,
    Stopped(Stop),
}

impl From<Stop> for Unsolved {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl<'a> Effort<'a> {
    pub(crate) fn new(meter: &'a Meter, limit: usize) -> Self {
        Self {
            meter,
            left: limit.into(),
        }
    }

    #[inline]
    pub(crate) fn spend(&self, cost: usize) -> Result<(), Unsolved> {
        self.left.set(
            self.left
                .get()
                .checked_sub(cost)
                .ok_or(Unsolved::TooCostly)?,
        );
        Ok(self.meter.spend(1 + cost / 32)?)
    }
}

struct Eliminated<S> {
    node: usize,
    outflow: S,
    row: Row<S>,
    column: Row<S>,
}

/// A strongly connected component, some of whose nodes have been eliminated.
pub(crate) struct System<'a, S> {
    pub(super) rows: Vec<Row<S>>,
    pub(super) exits: Vec<S>,
    pub(super) is_left: Vec<bool>,
    /// Whether nothing leaves, so that solutions are known only up to a factor.
    pub(super) is_closed: bool,
    pub(super) left: usize,
    /// May still list nodes that are gone.
    sources: Vec<Vec<u32>>,
    in_degrees: Vec<usize>,
    eliminated: Vec<Eliminated<S>>,
    meter: &'a Meter,
    charged: usize,
}

impl<S> Drop for System<'_, S> {
    fn drop(&mut self) {
        self.meter.release(self.charged);
    }
}

impl<'a, S: Scalar> System<'a, S> {
    pub(crate) fn new(rows: Vec<Row<S>>, exits: Vec<S>, meter: &'a Meter) -> Result<Self, Stop> {
        let entries: usize = rows.iter().map(Vec::len).sum();
        let charged = 200 * rows.len() + 2 * size_of::<(u32, S)>() * entries;
        meter.charge(charged)?;
        let mut sources = vec![Vec::new(); rows.len()];
        for (node, row) in rows.iter().enumerate() {
            row.iter()
                .for_each(|(target, _)| sources[*target as usize].push(node as u32));
        }
        Ok(Self {
            is_left: vec![true; rows.len()],
            is_closed: exits.iter().all(|exit| *exit == S::default()),
            left: rows.len(),
            in_degrees: sources.iter().map(Vec::len).collect(),
            eliminated: Vec::with_capacity(rows.len()),
            rows,
            exits,
            sources,
            meter,
            charged,
        })
    }

    /// The entries that eliminating the node may create.
    fn fill(&self, node: usize) -> usize {
        self.in_degrees[node] * self.rows[node].len()
    }

    pub(super) fn outflow(&self, node: usize) -> S {
        self.rows[node]
            .iter()
            .fold(self.exits[node].clone(), |sum, (_, entry)| sum + entry)
    }

    /// Eliminates nodes, the cheapest first, while one creates no more than `most_fill` entries.
    pub(super) fn reduce(&mut self, most_fill: usize, effort: &Effort<'_>) -> Result<(), Unsolved> {
        let candidate = |system: &Self, node: usize| {
            let fill = system.fill(node);
            (system.is_left[node] && fill <= most_fill).then_some(Reverse((fill, node)))
        };
        let mut queue: BinaryHeap<_> = (0..self.rows.len())
            .filter_map(|node| candidate(self, node))
            .collect();
        while let Some(Reverse((fill, node))) = queue.pop() {
            if !self.is_left[node] || fill != self.fill(node) {
                continue;
            }
            let outflow = self.outflow(node);
            if !outflow.is_pivot() {
                continue;
            }
            let sources = self.sources[node]
                .iter()
                .map(|&source| self.rows[source as usize].len());
            let moves: usize = sources.sum();
            let cost = self.rows[node]
                .iter()
                .map(|(_, entry)| entry.cost())
                .fold(outflow.cost(), usize::max);
            effort.spend((1 + fill) * cost + 2 * moves)?;
            let step = self.eliminate(node, outflow)?;
            let neighbours = step.row.iter().chain(&step.column);
            queue.extend(neighbours.filter_map(|(other, _)| candidate(self, *other as usize)));
            self.eliminated.push(step);
        }
        Ok(())
    }

    fn eliminate(&mut self, node: usize, outflow: S) -> Result<Eliminated<S>, Stop> {
        let (row, exit) = (
            std::mem::take(&mut self.rows[node]),
            self.exits[node].clone(),
        );
        (self.is_left[node], self.left) = (false, self.left - 1);
        row.iter()
            .for_each(|(target, _)| self.in_degrees[*target as usize] -= 1);
        let mut column = Vec::new();
        for source in std::mem::take(&mut self.sources[node]) {
            let entries = &mut self.rows[source as usize];
            let Ok(position) = entries.binary_search_by_key(&(node as u32), |entry| entry.0) else {
                continue;
            };
            let entry = entries.remove(position).1;
            let factor = entry.clone() / &outflow;
            self.meter.spend(1 + row.len() * factor.cost() / 32)?;
            self.exits[source as usize].add_product(&factor, &exit);
            let bytes = self.add_row(source, &factor, &row)
                * (2 * size_of::<(u32, S)>() + factor.cost() / 100);
            self.meter.charge(bytes)?;
            self.charged += bytes;
            column.push((source, entry));
        }
        Ok(Eliminated {
            node,
            outflow,
            row,
            column,
        })
    }

    /// Adds `factor * row` to the row of `source`, and counts the new entries.
    fn add_row(&mut self, source: u32, factor: &S, row: &Row<S>) -> usize {
        let entries = &mut self.rows[source as usize];
        let (known, mut position) = (entries.len(), 0);
        for (target, entry) in row.iter().filter(|(target, _)| *target != source) {
            while position < known && entries[position].0 < *target {
                position += 1;
            }
            if position < known && entries[position].0 == *target {
                entries[position].1.add_product(factor, entry);
            } else {
                entries.push((*target, factor.clone() * entry));
                self.sources[*target as usize].push(source);
                self.in_degrees[*target as usize] += 1;
            }
        }
        if entries.len() > known {
            entries.sort_by_key(|entry| entry.0);
        }
        entries.len() - known
    }

    /// Solves a system of which nothing is left but, if it is closed, one node.
    pub(super) fn solve_eliminated(
        &self,
        values: &mut [S],
        effort: &Effort<'_>,
    ) -> Result<(), Unsolved> {
        match self.is_left.iter().position(|&is_left| is_left) {
            Some(last) => values[last] = S::whole(1),
            None => self.pass_on(values, effort)?,
        }
        self.substitute(values, effort)
    }

    /// Passes what enters at eliminated nodes on to those that are left.
    pub(super) fn pass_on(&self, entering: &mut [S], effort: &Effort<'_>) -> Result<(), Unsolved> {
        for Eliminated {
            node, outflow, row, ..
        } in &self.eliminated
        {
            let share = entering[*node].clone() / outflow;
            effort.spend(row.len() * share.cost())?;
            row.iter()
                .for_each(|(target, entry)| entering[*target as usize].add_product(&share, entry));
        }
        Ok(())
    }

    /// Turns what enters the eliminated nodes into their solution, given that of the others.
    pub(super) fn substitute(&self, values: &mut [S], effort: &Effort<'_>) -> Result<(), Unsolved> {
        for Eliminated {
            node,
            outflow,
            column,
            ..
        } in self.eliminated.iter().rev()
        {
            let mut inflow = std::mem::take(&mut values[*node]);
            column
                .iter()
                .for_each(|(source, entry)| inflow.add_product(&values[*source as usize], entry));
            effort.spend(column.len() * inflow.cost())?;
            values[*node] = inflow / outflow;
            if let Some(factor) = values[*node].rescale().filter(|_| self.is_closed) {
                values
                    .iter_mut()
                    .for_each(|value| *value = std::mem::take(value) * &factor);
            }
        }
        Ok(())
    }
}
