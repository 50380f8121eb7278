//! Values and their imbalances to 128 bits, for a chain so stiff that 53 prove too little.

use super::bounded::{ROUNDING, UNDERFLOW};
use super::closed::Closed;
use super::markov::Edge;
use super::scalar::Scalar;
use super::wide::Wide;
use crate::base::{Meter, Stop};

/// More than the share of a node's flows that any number of edges can lose to rounding.
const LOST: f64 = 1e-26;

pub(super) struct Fine<'a> {
    closed: &'a Closed<'a>,
    numbers: &'a [u32],
    rates: Vec<Wide>,
    values: Vec<Wide>,
    /// By node, what flows in and what flows out.
    flows: Vec<[Wide; 2]>,
}

impl<'a> Fine<'a> {
    /// It begins with these `values`, of the nodes as `numbers` renumbers them.
    pub(super) fn new(
        closed: &'a Closed<'a>,
        numbers: &'a [u32],
        values: &mut [f64],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut fine = Self {
            closed,
            numbers,
            rates: closed.wide_rates(meter)?,
            values: meter.filled(values.len(), Wide::default())?,
            flows: meter.filled(values.len(), Default::default())?,
        };
        fine.add(values, meter).map(|()| fine)
    }

    /// Adds `changes` to the values, and then replaces them by the new values, rounded.
    pub(super) fn add(&mut self, changes: &mut [f64], meter: &Meter) -> Result<(), Stop> {
        for (value, change) in self.values.iter_mut().zip(changes) {
            let size = Wide::from(change.abs().min(f64::MAX));
            *value = if *change < 0.0 {
                value.less(size)
            } else {
                *value + &size
            };
            *change = (*value).into();
        }
        self.flows.fill(Default::default());
        for (node, &source) in self.numbers.iter().enumerate() {
            meter.spend(4)?;
            self.closed.each_edge(node, |Edge { target, class }| {
                let (value, rate) = (&self.values[source as usize], &self.rates[class as usize]);
                self.flows[self.numbers[target as usize] as usize][0].add_product(value, rate);
                self.flows[source as usize][1].add_product(value, rate);
            });
        }
        Ok(())
    }

    /// What flows into `node` less what flows out, and a bound on the error in that.
    pub(super) fn excess(&self, node: usize) -> (f64, f64) {
        let [inflow, outflow] = self.flows[node];
        let excess = f64::from(inflow.less(outflow)) - f64::from(outflow.less(inflow));
        (
            excess,
            2.0 * ROUNDING * excess.abs() + LOST * f64::from(inflow + &outflow) + UNDERFLOW,
        )
    }
}
