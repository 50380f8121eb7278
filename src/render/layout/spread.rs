//! Giving the ordered cells their coordinates.

use super::Point;
use super::layers::Layers;
use crate::Result;
use crate::base::Meter;

/// Between two cells in a row, by how many of them are waypoints.
const GAPS: [f64; 3] = [24.0, 19.0, 13.0];
/// How much a link wants to be straight, by how many of its ends are waypoints.
const PULLS: [f64; 3] = [1.0, 1.5, 6.0];
const LAYER_GAP: f64 = 34.0;
const WIDEST_LAYER_GAP: f64 = 170.0;
/// Sweeps go on up to about this many visits of cells.
const SWEEP_CELLS: usize = 2_000_000;

/// Where one of several things in a row would like to be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wish {
    pub(super) at: f64,
    pub(super) weight: f64,
    /// The least distance from the thing before it.
    pub(super) clearance: f64,
}

/// The positions nearest to `wishes` by weighted squares, found by pooling adjacent violators.
pub(super) fn grant(wishes: &[Wish]) -> Vec<f64> {
    struct Pool {
        at: f64,
        weight: f64,
        members: usize,
    }
    let mut pools: Vec<Pool> = Vec::new();
    let mut offsets = Vec::with_capacity(wishes.len());
    let mut offset = 0.0;
    for wish in wishes {
        offset += wish.clearance;
        offsets.push(offset);
        let mut pool = Pool {
            at: wish.at - offset,
            weight: wish.weight,
            members: 1,
        };
        while let Some(before) = pools.pop_if(|before| before.at > pool.at) {
            let weight = before.weight + pool.weight;
            pool = Pool {
                at: (before.at * before.weight + pool.at * pool.weight) / weight,
                weight,
                members: before.members + pool.members,
            };
        }
        pools.push(pool);
    }
    let bases = pools
        .iter()
        .flat_map(|pool| std::iter::repeat_n(pool.at, pool.members));
    bases
        .zip(offsets)
        .map(|(base, offset)| base + offset)
        .collect()
}

/// Sets the centre of every cell, and gives the size of the whole.
pub(super) fn spread(layers: &mut Layers, meter: &Meter) -> Result<Point> {
    let count = layers.rows.len();
    let sweeps = (SWEEP_CELLS / layers.cells.len().max(1)).clamp(12, 160);
    for sweep in 0..sweeps {
        meter.spend(2 * layers.cells.len())?;
        for step in 0..count {
            let layer = if sweep % 2 == 0 {
                step
            } else {
                count - 1 - step
            };
            settle(layers, layer, sweep >= sweeps / 3);
        }
    }
    let cells = &mut layers.cells;
    let left_ends = cells.iter().map(|cell| cell.centre.x - cell.size.x / 2.0);
    let left = left_ends.reduce(f64::min).unwrap_or(0.0);
    let mut width = 0.0f64;
    for cell in cells {
        cell.centre.x -= left;
        width = width.max(cell.centre.x + cell.size.x / 2.0 + cell.extra.x);
    }
    Ok(Point::new(width, stack(layers)))
}

/// Moves a row towards its neighbours. Squared distances find the rough place; plain distances,
/// reached by reweighting, then `straighten` as many links as they can.
fn settle(layers: &mut Layers, layer: usize, straighten: bool) {
    let row = &layers.rows[layer];
    let waypoints = |a, b| usize::from(layers.is_waypoint(a)) + usize::from(layers.is_waypoint(b));
    let wish = |(position, &index): (usize, &usize)| {
        let cell = &layers.cells[index];
        let mut weight = 1e-4;
        let mut sum = cell.centre.x * weight;
        for &other in cell.above.iter().chain(&cell.below) {
            let at = layers.cells[other].centre.x;
            let mut pull = PULLS[waypoints(index, other)];
            if straighten {
                pull /= (at - cell.centre.x).abs().max(3.0);
            }
            weight += pull;
            sum += pull * at;
        }
        let clearance = position.checked_sub(1).map_or(0.0, |before| {
            let gap = GAPS[waypoints(index, row[before])];
            let before = &layers.cells[row[before]];
            (before.size.x + cell.size.x) / 2.0 + before.extra.x + gap
        });
        Wish {
            at: sum / weight,
            weight,
            clearance,
        }
    };
    let wishes: Vec<Wish> = row.iter().enumerate().map(wish).collect();
    for (&index, x) in row.iter().zip(grant(&wishes)) {
        layers.cells[index].centre.x = x;
    }
}

/// Puts the layers under each other, further apart where links run far sideways.
fn stack(layers: &mut Layers) -> f64 {
    let mut bottom = 0.0;
    for row in &layers.rows {
        let (mut thickness, mut sideways) = (0.0f64, None::<f64>);
        for cell in row.iter().map(|&index| &layers.cells[index]) {
            thickness = thickness.max(cell.size.y).max(cell.extra.y);
            for &other in &cell.above {
                let distance = (layers.cells[other].centre.x - cell.centre.x).abs();
                sideways = Some(distance.max(sideways.unwrap_or(0.0)));
            }
        }
        bottom += sideways.map_or(0.0, |far| (LAYER_GAP + far / 6.0).min(WIDEST_LAYER_GAP));
        for &index in row {
            layers.cells[index].centre.y = bottom + thickness / 2.0;
        }
        bottom += thickness;
        layers.thickness.push(thickness);
    }
    bottom
}
