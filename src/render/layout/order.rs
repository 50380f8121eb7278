//! Ordering each layer so that few edges cross.

use super::layers::{Cell, Layers};
use crate::Result;
use crate::base::Meter;

const SWEEPS: usize = 16;
/// Small drawings are tried from several random orders, up to about this many cells in all.
const RESTART_CELLS: usize = 12_000;
const MOST_RESTARTS: usize = 40;

pub(super) fn untangle(layers: &mut Layers, meter: &Meter) -> Result<()> {
    let Layers { cells, rows, .. } = layers;
    let mut order = Order {
        cells,
        rows: depth_first_rows(cells, rows.len()),
        position: vec![0; cells.len()],
    };
    let mut random = fastrand::Rng::with_seed(1);
    let mut fewest = u64::MAX;
    for _ in 0..(RESTART_CELLS / cells.len().max(1)).clamp(1, MOST_RESTARTS) {
        (0..rows.len()).for_each(|layer| order.number(layer));
        for sweep in 0..SWEEPS {
            meter.spend(8 * cells.len())?;
            let crossings = order.crossings();
            if crossings < fewest {
                fewest = crossings;
                rows.clone_from(&order.rows);
            }
            if fewest == 0 {
                return Ok(());
            }
            order.sweep(sweep % 2 == 0);
            order.swap_neighbours(sweep % 4 >= 2);
        }
        order.rows.iter_mut().for_each(|row| random.shuffle(row));
    }
    Ok(())
}

/// An order in which a tree has no crossing and components stay apart.
fn depth_first_rows(cells: &[Cell], layers: usize) -> Vec<Vec<usize>> {
    let mut rows = vec![Vec::new(); layers];
    let mut seen = vec![false; cells.len()];
    let mut stack: Vec<usize> = (0..cells.len()).rev().collect();
    while let Some(index) = stack.pop() {
        if !std::mem::replace(&mut seen[index], true) {
            let cell = &cells[index];
            rows[cell.layer].push(index);
            stack.extend(cell.below.iter().chain(&cell.above).rev());
        }
    }
    rows
}

struct Order<'a> {
    cells: &'a [Cell],
    rows: Vec<Vec<usize>>,
    /// By cell, its place in its row.
    position: Vec<usize>,
}

impl Order<'_> {
    fn number(&mut self, layer: usize) {
        for (position, &cell) in self.rows[layer].iter().enumerate() {
            self.position[cell] = position;
        }
    }

    /// Sorts each row by the mean position of its neighbours in the row sorted just before.
    fn sweep(&mut self, downward: bool) {
        let count = self.rows.len();
        for step in 1..count {
            let layer = if downward { step } else { count - 1 - step };
            let mut movable = Vec::new();
            for &index in &self.rows[layer] {
                let cell = &self.cells[index];
                let fixed = if downward { &cell.above } else { &cell.below };
                if !fixed.is_empty() {
                    let sum: usize = fixed.iter().map(|&other| self.position[other]).sum();
                    movable.push((sum as f64 / fixed.len() as f64, index));
                }
            }
            let slots: Vec<usize> = movable.iter().map(|cell| self.position[cell.1]).collect();
            movable.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (slot, (_, cell)) in slots.into_iter().zip(movable) {
                self.rows[layer][slot] = cell;
            }
            self.number(layer);
        }
    }

    /// Swaps adjacent cells where that saves crossings or, to leave a plateau, costs none.
    fn swap_neighbours(&mut self, on_ties: bool) {
        for pass in 0..4 {
            for layer in 0..self.rows.len() {
                for right in 1..self.rows[layer].len() {
                    let (a, b) = (self.rows[layer][right - 1], self.rows[layer][right]);
                    let (kept, swapped) = (self.pair_crossings(a, b), self.pair_crossings(b, a));
                    if swapped < kept || (on_ties && pass == 0 && kept > 0 && swapped == kept) {
                        self.rows[layer].swap(right - 1, right);
                        self.position.swap(a, b);
                    }
                }
            }
        }
    }

    /// The crossings among the links of two cells, if `left` comes first.
    fn pair_crossings(&self, left: usize, right: usize) -> usize {
        let count = |ours: &[usize], theirs: &[usize]| -> usize {
            let passed = |&our: &usize| {
                let is_before = |&&their: &&usize| self.position[their] < self.position[our];
                theirs.iter().filter(is_before).count()
            };
            ours.iter().map(passed).sum()
        };
        let (left, right) = (&self.cells[left], &self.cells[right]);
        count(&left.above, &right.above) + count(&left.below, &right.below)
    }

    /// Counts with a Fenwick tree, as Barth, Jünger and Mutzel do.
    fn crossings(&self) -> u64 {
        let mut crossings = 0;
        for pair in self.rows.windows(2) {
            let width = pair[1].len();
            // Counts the ends seen so far, numbered from the right.
            let mut tree = vec![0u64; width + 1];
            for &cell in &pair[0] {
                let ends = (self.cells[cell].below.iter()).map(|&end| width - self.position[end]);
                for end in ends.clone() {
                    let mut at = end - 1;
                    while at > 0 {
                        crossings += tree[at];
                        at &= at - 1;
                    }
                }
                for mut at in ends {
                    while at <= width {
                        tree[at] += 1;
                        at += 1 << at.trailing_zeros();
                    }
                }
            }
        }
        crossings
    }
}
