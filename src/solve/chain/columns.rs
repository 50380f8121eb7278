//! The balance equations of a closed component by columns, with their preconditioner.
//!
//! The matrix is `A = D − L − U − E`: each node's outflow, less what flows in from earlier and later
//! nodes of its block, and from other blocks. Each thread has a block. The preconditioner is a
//! Gauss–Seidel sweep each way, and by Eisenstat's trick those and `A` cost one pass over the edges.

use super::bounded::{ROUNDING, UNDERFLOW};
use super::closed::Closed;
use super::levels::Level;
use super::markov::Edge;
use crate::base::{Lists, Meter, Stop, team};

/// A block of fewer nodes is not worth a thread.
const LEAST_BLOCK: usize = 1 << 14;

/// An edge's source above its class. Iteration waits for memory, so a narrow word is faster.
pub(super) trait Entry: Copy + Default + Into<u64> + TryFrom<u64> + Send + Sync {}

impl Entry for u32 {}
impl Entry for u64 {}

pub(super) struct Columns<'a, E> {
    /// `L`, `U` and `E`. The last has no lists if there is one block.
    parts: [Lists<E>; 3],
    class_bits: u32,
    rates: &'a [f64],
    pub(super) outflows: Vec<f64>,
    /// The nodes of a block.
    span: usize,
}

impl<'a, E: Entry> Columns<'a, E> {
    /// The nodes are renumbered as `numbers` says. `E` must hold [`Closed::entry_bits`].
    pub(super) fn new(
        closed: &'a Closed<'_>,
        numbers: &[u32],
        threads: usize,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let (size, rates, class_bits) = (closed.len(), &*closed.rates, closed.class_bits());
        let span = size.div_ceil(threads).max(LEAST_BLOCK);
        let which = |source: u32, target: u32| match span < size
            && source / span as u32 != target / span as u32
        {
            true => 2,
            false => usize::from(source > target),
        };
        // While the entries are filled in, each start runs up to the next one's place.
        let lists = [size, size, if span < size { size } else { 0 }];
        let [lower, upper, across] = lists.map(|lists| meter.filled(lists + 2, 0));
        let (mut starts, mut outflows) = ([lower?, upper?, across?], meter.filled(size, 0.0)?);
        for (node, &source) in numbers.iter().enumerate() {
            meter.tick()?;
            // What each addition loses is kept, so that any outflow is right to two roundings.
            let (mut outflow, mut lost) = (0.0, 0.0);
            closed.each_edge(node, |Edge { target, class }| {
                let (target, rate) = (numbers[target as usize], rates[class as usize]);
                starts[which(source, target)][target as usize + 2] += 1;
                let sum = outflow + rate;
                let added = sum - outflow;
                lost += (outflow - (sum - added)) + (rate - added);
                outflow = sum;
            });
            outflows[source as usize] = outflow + lost;
        }
        let mut entries: [Vec<E>; 3] = Default::default();
        for (starts, entries) in starts.iter_mut().zip(&mut entries) {
            (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
            *entries = meter.filled(starts[starts.len() - 1], E::default())?;
        }
        for (node, &source) in numbers.iter().enumerate() {
            meter.tick()?;
            closed.each_edge(node, |Edge { target, class }| {
                let (target, entry) = (
                    numbers[target as usize],
                    u64::from(source) << class_bits | u64::from(class),
                );
                let which = which(source, target);
                let next = &mut starts[which][target as usize + 1];
                entries[which][*next] = E::try_from(entry).ok().expect("a wide enough entry");
                *next += 1;
            });
        }
        let parts = [0, 1, 2].map(|which| {
            starts[which].pop();
            Lists::from_parts(
                std::mem::take(&mut starts[which]),
                std::mem::take(&mut entries[which]),
            )
        });
        Ok(Self {
            parts,
            class_bits,
            rates,
            outflows,
            span,
        })
    }

    fn has_blocks(&self) -> bool {
        self.span < self.outflows.len()
    }

    fn pay(&self, meter: &Meter) -> Result<(), Stop> {
        meter.spend(self.outflows.len() / 2)
    }

    /// Gives what flows along an entry, where the values begin with that of node `first`.
    #[inline(always)]
    fn flow(&self, first: usize) -> impl Fn(&E, &[f64]) -> f64 + Copy + use<'a, E> {
        let (rates, bits, mask) = (self.rates, self.class_bits, (1 << self.class_bits) - 1);
        move |&entry, values| {
            let entry: u64 = entry.into();
            values[(entry >> bits) as usize - first] * rates[(entry & mask) as usize]
        }
    }

    /// The same chain, with a rate in each entry.
    pub(super) fn level(&self, meter: &Meter) -> Result<Level, Stop> {
        let (mut sources, parts) = (
            Lists::default(),
            &self.parts[..2 + usize::from(self.has_blocks())],
        );
        for node in 0..self.outflows.len() {
            meter.tick()?;
            let entries = parts.iter().flat_map(|part| &part[node]).map(|&entry| {
                let (entry, mask): (u64, u64) = (entry.into(), (1 << self.class_bits) - 1);
                (
                    (entry >> self.class_bits) as u32,
                    self.rates[(entry & mask) as usize],
                )
            });
            sources.try_push(entries, meter)?;
        }
        Level::new(sources, meter)
    }

    /// One Gauss–Seidel sweep towards balance, which keeps positive values positive.
    pub(super) fn sweep(&self, values: &mut [f64], meter: &Meter) -> Result<(), Stop> {
        let (flow, parts) = (
            self.flow(0),
            &self.parts[..2 + usize::from(self.has_blocks())],
        );
        for (node, outflow) in self.outflows.iter().enumerate() {
            let entries = parts.iter().flat_map(|part| &part[node]);
            values[node] = entries.fold(0.0, |sum, entry| sum + flow(entry, values)) / outflow;
        }
        self.pay(meter)
    }

    /// What flows into `node` less what flows out, and a bound on the error in that, be it from
    /// rounding here or in the rates.
    #[inline]
    pub(super) fn excess(&self, node: usize, values: &[f64]) -> (f64, f64) {
        let (flow, parts) = (
            self.flow(0),
            &self.parts[..2 + usize::from(self.has_blocks())],
        );
        let (mut inflow, mut size, mut terms) = (0.0, 0.0, 3);
        for entries in parts.iter().map(|part| &part[node]) {
            for flow in entries.iter().map(|entry| flow(entry, values)) {
                (inflow, size) = (inflow + flow, size + flow.abs());
            }
            terms += entries.len();
        }
        let (outflow, terms) = (values[node] * self.outflows[node], terms as i64 as f64);
        (
            inflow - outflow,
            ROUNDING * (terms * size + 5.0 * outflow.abs()) + terms * UNDERFLOW,
        )
    }

    /// `out = (D − U)⁻¹ (scales · vector)`
    pub(super) fn backward(&self, scales: &[f64], vector: &[f64], out: &mut [f64], meter: &Meter) {
        team::share(
            out.chunks_mut(self.span).enumerate(),
            meter,
            |(block, out)| {
                let (first, size) = (block * self.span, out.len());
                let (flow, lists) = (self.flow(first), self.parts[1].range(first..first + size));
                let [scales, vector, outflows] =
                    [scales, vector, &self.outflows].map(|all| &all[first..][..size]);
                for (node, entries) in lists.enumerate().rev() {
                    let inflow = entries
                        .iter()
                        .fold(scales[node] * vector[node], |sum, entry| {
                            sum + flow(entry, out)
                        });
                    out[node] = inflow * (1.0 / outflows[node]);
                }
            },
        );
    }

    /// `residual = D (D − L)⁻¹ residual / scales`
    pub(super) fn forward(&self, scales: &[f64], residual: &mut [f64]) {
        let flow = self.flow(0);
        for (node, (entries, outflow)) in self.parts[0].iter().zip(&self.outflows).enumerate() {
            residual[node] = entries
                .iter()
                .fold(residual[node], |sum, entry| sum + flow(entry, residual))
                / outflow;
        }
        for ((residual, outflow), scale) in residual.iter_mut().zip(&self.outflows).zip(scales) {
            *residual *= outflow / scale;
        }
    }

    /// `image = forward(A backward(vector))`
    pub(super) fn apply(
        &self,
        scales: &[f64],
        vector: &[f64],
        image: &mut [f64],
        scratch: &mut [f64],
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.backward(scales, vector, scratch, meter);
        let has_blocks = self.has_blocks();
        if has_blocks {
            team::share(
                image.chunks_mut(self.span).enumerate(),
                meter,
                |(block, image)| {
                    let flow = self.flow(0);
                    for (node, across) in (block * self.span..).zip(image) {
                        *across = self.parts[2][node]
                            .iter()
                            .fold(0.0, |sum, entry| sum + flow(entry, scratch));
                    }
                },
            );
        }
        let blocks = image
            .chunks_mut(self.span)
            .zip(scratch.chunks_mut(self.span));
        team::share(blocks.enumerate(), meter, |(block, (image, scratch))| {
            let (first, size) = (block * self.span, image.len());
            let (flow, lists) = (self.flow(first), self.parts[0].range(first..first + size));
            let [scales, vector, outflows] =
                [scales, vector, &self.outflows].map(|all| &all[first..][..size]);
            for (node, entries) in lists.enumerate() {
                let (later, across) = (
                    outflows[node] * scratch[node],
                    if has_blocks { image[node] } else { 0.0 },
                );
                let own = scales[node] * vector[node] - later - across;
                let inflow = entries
                    .iter()
                    .fold(own, |sum, entry| sum + flow(entry, scratch));
                scratch[node] = inflow * (1.0 / outflows[node]);
                image[node] = (inflow + later) / scales[node];
            }
        });
        self.pay(meter)
    }
}
