//! A component made ready for iteration: closed, and with its nodes in a fast order.

use super::bounded::Bounded;
use super::columns::{Columns, Entry};
use super::enclose::{Enclosure, enclose};
use super::markov::Edge;
use super::part::Part;
use super::wide::Wide;
use crate::base::{Meter, Stop};

/// Nodes move by less than this, and so stay near their neighbours in memory.
const WINDOW: usize = 2048;

/// What leaves the component goes to one more node, which sends it back in.
pub(super) struct Closed<'a> {
    part: &'a Part<'a>,
    /// The edges of that node, if there is one.
    returns: Vec<Edge>,
    pub(super) rates: Vec<f64>,
}

fn bits(count: usize) -> u32 {
    count.next_power_of_two().trailing_zeros()
}

impl<'a> Closed<'a> {
    /// `returning` has the rate back to each node, and is empty if nothing leaves.
    pub(super) fn new(
        part: &'a Part<'a>,
        known: &[Bounded],
        returning: impl Iterator<Item = f64>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let (mut rates, mut returns) = (Vec::new(), Vec::new());
        meter.reserve(&mut rates, known.len())?;
        rates.extend(known.iter().map(|rate| rate.value));
        for (target, rate) in (0..).zip(returning).filter(|(_, rate)| *rate > 0.0) {
            let class = u32::try_from(rates.len()).map_err(|_| Stop::States)?;
            meter.push(&mut returns, Edge { target, class })?;
            meter.push(&mut rates, rate)?;
        }
        Ok(Self {
            part,
            returns,
            rates,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.part.nodes().len() + usize::from(!self.returns.is_empty())
    }

    pub(super) fn class_bits(&self) -> u32 {
        bits(self.rates.len())
    }

    pub(super) fn entry_bits(&self) -> u32 {
        self.class_bits() + bits(self.len())
    }

    #[inline]
    pub(super) fn each_edge(&self, position: usize, visit: impl FnMut(Edge)) {
        match self.part.nodes().get(position) {
            Some(&node) => self.part.edges(node).for_each(visit),
            None => self.returns.iter().copied().for_each(visit),
        }
    }

    /// The rates to 128 bits. Those of the returns are exact as they are.
    pub(super) fn wide_rates(&self, meter: &Meter) -> Result<Vec<Wide>, Stop> {
        let mut rates = self.part.task.chain.rates_as::<Wide>(meter)?;
        let returning = &self.rates[rates.len()..];
        meter.reserve(&mut rates, returning.len())?;
        rates.extend(returning.iter().map(|&rate| Wide::from(rate)));
        Ok(rates)
    }

    /// The sojourns up to a factor, if any bound on them is found.
    pub(super) fn solve(&self, meter: &Meter) -> Result<Option<Enclosure>, Stop> {
        let scoped = meter.scoped();
        let found = match self.entry_bits() <= u32::BITS {
            true => self.solve_with::<u32>(&scoped)?,
            false => self.solve_with::<u64>(&scoped)?,
        };
        drop(scoped);
        meter.charge(self.len() * size_of::<Bounded>())?;
        Ok(found)
    }

    fn solve_with<E: Entry>(&self, meter: &Meter) -> Result<Option<Enclosure>, Stop> {
        let (accuracy, numbers) = (self.part.task.accuracy, self.numbers(meter)?);
        let columns = Columns::<E>::new(self, &numbers, accuracy.threads, meter)?;
        enclose(self, columns, &numbers, accuracy, meter)
    }

    /// Numbers the nodes so that neighbours have as many sources before them, and as many after,
    /// which lets the processor foresee where each loop ends. No node passes its first source.
    fn numbers(&self, meter: &Meter) -> Result<Vec<u32>, Stop> {
        let mut sources = meter.filled(self.len(), (u32::MAX, [0_u16; 2]))?;
        for source in 0..self.len() as u32 {
            meter.tick()?;
            self.each_edge(source as usize, |Edge { target, .. }| {
                let (first, counts) = &mut sources[target as usize];
                let count = &mut counts[usize::from(source > target)];
                (*first, *count) = (source.min(*first), count.wrapping_add(1));
            });
        }
        let (mut numbers, mut window, mut start) = (meter.filled(self.len(), 0)?, Vec::new(), 0);
        while start < self.len() {
            let others = sources[start + 1..].iter().take(WINDOW - 1);
            let end = start
                + 1
                + others
                    .take_while(|(first, _)| (*first as usize) < start)
                    .count();
            meter.spend(end - start)?;
            window.clear();
            window.extend(start..end);
            window.sort_by_key(|&node| {
                u32::from(sources[node].1[0]) << 16 | u32::from(sources[node].1[1])
            });
            (start as u32..)
                .zip(&window)
                .for_each(|(number, &node)| numbers[node] = number);
            start = end;
        }
        meter.free(sources);
        Ok(numbers)
    }
}
