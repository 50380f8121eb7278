//! A timed state as a run of words, and its successors.
//!
//! The words hold a bit for each ready transition; then the counters, the variables and the
//! running enabling clocks as bit fields; then one word for each group of equal firings in
//! progress, the soonest first.

use std::sync::Arc;

use super::model::{Model, Rank, bits};
use super::rules::Store;
use super::stepper::{Firings, Halt, Step, Stepper};
use crate::base::Meter;
use crate::graph::{GraphBuilder, GraphKind};

/// The least widths of fields. A search starts again with wider ones if a value does not fit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Widths {
    counter: u32,
    value: u32,
}

impl Widths {
    pub(super) const NARROWEST: Self = Self {
        counter: 4,
        value: 8,
    };
}

#[derive(Clone, Copy, Default)]
struct Field {
    word: u32,
    shift: u32,
    mask: u64,
}

impl Field {
    #[inline]
    fn get(self, words: &[u64]) -> u64 {
        (words[self.word as usize] >> self.shift) & self.mask
    }

    #[inline]
    fn set(self, words: &mut [u64], value: u64) {
        let word = &mut words[self.word as usize];
        *word = *word & !(self.mask << self.shift) | (value & self.mask) << self.shift;
    }
}

fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

pub(super) struct Layout {
    model: Arc<Model>,
    widths: Widths,
    ready_words: usize,
    fixed_words: usize,
    counters: Vec<Field>,
    values: Vec<Field>,
    /// By rank: the remaining enabling time, or 0 if it is ready or disabled.
    clocks: Vec<Field>,
    /// The ranks that have an enabling time.
    delayed: Vec<Rank>,
    count_bits: u32,
    rank_bits: u32,
}

impl Layout {
    pub(super) fn new(model: &Arc<Model>, widths: Widths) -> Self {
        let (net, ready_words) = (&model.net, model.rules.len().div_ceil(64).max(1));
        let mut used = 64 * ready_words as u64;
        let mut field = |width: u32| {
            if width == 0 {
                return Field::default();
            }
            if used % 64 + u64::from(width) > 64 {
                used = used.next_multiple_of(64);
            }
            let (word, shift) = ((used / 64) as u32, (used % 64) as u32);
            used += u64::from(width);
            Field {
                word,
                shift,
                mask: u64::MAX >> (64 - width),
            }
        };
        let initial = |counter| net.initial_marking().get(counter).copied().unwrap_or(0);
        let counters = (0..model.counters)
            .map(|counter| field(bits(initial(counter)).max(widths.counter)))
            .collect();
        let values = net
            .initial_values()
            .iter()
            .map(|&value| field(bits(zigzag(value)).max(widths.value)))
            .collect();
        let clocks = model
            .rules
            .iter()
            .map(|rule| field(bits(rule.enabling)))
            .collect();
        let rank_bits = bits(model.rules.len() as u64).max(1);
        let time_bits = bits(
            model
                .rules
                .iter()
                .map(|rule| rule.firing)
                .max()
                .unwrap_or(0),
        )
        .max(1);
        Self {
            model: Arc::clone(model),
            widths,
            ready_words,
            fixed_words: (used.div_ceil(64) as usize).max(ready_words + 1),
            counters,
            values,
            clocks,
            delayed: (0..model.rules.len())
                .filter(|&rank| model.rules[rank].enabling > 0)
                .collect(),
            count_bits: 64 - rank_bits - time_bits,
            rank_bits,
        }
    }

    #[inline]
    fn firing(&self, word: u64) -> Firings {
        let key = word >> self.count_bits;
        Firings {
            remaining: key >> self.rank_bits,
            rank: (key & ((1 << self.rank_bits) - 1)) as Rank,
            count: (word & ((1 << self.count_bits) - 1)) + 1,
        }
    }

    #[inline]
    fn step(
        &self,
        state: &[u64],
        step: Step,
        out: &mut Vec<u64>,
        values: &mut Vec<i64>,
    ) -> Result<(), Halt> {
        if !self.values.is_empty() {
            values.clear();
            values.extend(self.values(state));
        }
        let (model, begin) = (&*self.model, out.len());
        match step {
            Step::Start(rank) => {
                out.extend_from_slice(state);
                let acts = model.rules[rank].action.is_some();
                self.edit(&mut out[begin..], values, acts, |store| {
                    model.start(store, rank)
                })?;
                if !model.by_steps {
                    self.add_firing(out, begin + self.fixed_words, rank);
                }
                Ok(())
            }
            Step::Wait(ticks) => {
                let (fixed, firings) = state.split_at(self.fixed_words);
                let ending = firings
                    .iter()
                    .take_while(|&&word| self.firing(word).remaining == ticks);
                let (ending, going_on) = firings.split_at(ending.count());
                let elapsed = ticks << self.rank_bits << self.count_bits;
                out.extend_from_slice(fixed);
                out.extend(going_on.iter().map(|word| word.wrapping_sub(elapsed)));
                self.run_clocks(&mut out[begin..], ticks);
                self.edit(&mut out[begin..], values, false, |store| {
                    let ending = ending.iter().map(|&word| self.firing(word));
                    ending
                        .clone()
                        .try_for_each(|firings| model.end(store, firings.rank, firings.count))?;
                    ending
                        .clone()
                        .try_for_each(|firings| model.settle(store, firings.rank))
                })
            }
        }
    }

    #[inline]
    fn run_clocks(&self, words: &mut [u64], ticks: u64) {
        for &rank in &self.delayed {
            let clock = self.clocks[rank].get(words);
            if clock > 0 {
                self.clocks[rank].set(words, clock - ticks);
                words[rank / 64] |= u64::from(clock == ticks) << (rank % 64);
            }
        }
    }

    /// Of several words for one group of firings, all but the last are full.
    #[inline]
    fn add_firing(&self, out: &mut Vec<u64>, from: usize, rank: Rank) {
        let key = self.model.rules[rank].firing << self.rank_bits | rank as u64;
        let (single, full) = (
            key << self.count_bits,
            key << self.count_bits | ((1 << self.count_bits) - 1),
        );
        let later = out[from..]
            .iter()
            .rev()
            .take_while(|&&word| word > full)
            .count();
        let position = out.len() - later;
        match out[from..position].last_mut() {
            Some(word) if (single..full).contains(word) => *word += 1,
            _ => out.insert(position, single),
        }
    }

    #[inline]
    fn edit(
        &self,
        words: &mut [u64],
        values: &mut [i64],
        assigns: bool,
        change: impl FnOnce(&mut Packed<'_>) -> crate::Result<()>,
    ) -> Result<(), Halt> {
        let mut store = Packed {
            layout: self,
            words,
            values,
            spilled: 0,
        };
        let outcome = change(&mut store);
        // A count that was cut short makes any error after it meaningless.
        if store.spilled != 0 {
            return Err(Halt::Narrow(Widths {
                counter: 2 * self.widths.counter,
                ..self.widths
            }));
        }
        outcome?;
        for (field, &value) in self.values.iter().zip(&*values).filter(|_| assigns) {
            if zigzag(value) > field.mask {
                return Err(Halt::Narrow(Widths {
                    value: 2 * self.widths.value,
                    ..self.widths
                }));
            }
            field.set(words, zigzag(value));
        }
        Ok(())
    }
}

impl Stepper for Layout {
    fn model(&self) -> &Model {
        &self.model
    }

    fn initial(&mut self, _: &Meter) -> Result<Vec<u64>, Halt> {
        let (mut words, mut values) = (vec![0; self.fixed_words], vec![0; self.values.len()]);
        self.edit(&mut words, &mut values, true, |store| {
            self.model.initialise(store)
        })?;
        Ok(words)
    }

    #[inline]
    fn add_steps(&self, state: &[u64], steps: &mut Vec<Step>) {
        let ready = &state[..self.ready_words];
        if let Some(first) = next_bit(ready, 0) {
            let end = self.model.rules[first].set_end;
            let next = |&rank: &Rank| next_bit(ready, rank + 1).filter(|&next| next < end);
            return self
                .model
                .add_starts(std::iter::successors(Some(first), next), steps);
        }
        let clock = |&rank: &Rank| self.clocks[rank].get(state);
        let clocks = self.delayed.iter().map(clock).filter(|&clock| clock > 0);
        let firing = self.firings(state).next().map(|firings| firings.remaining);
        steps.extend(clocks.chain(firing).min().map(Step::Wait));
    }

    #[inline]
    fn successor(
        &mut self,
        state: &[u64],
        step: Step,
        out: &mut Vec<u64>,
        values: &mut Vec<i64>,
        _: &Meter,
    ) -> Result<(), Halt> {
        self.step(state, step, out, values)
    }

    #[inline]
    fn marked(&self, state: &[u64]) -> impl Iterator<Item = (usize, u64)> {
        let places = &self.counters[..self.model.net.place_count()];
        let marking = places.iter().map(|field| field.get(state));
        marking.enumerate().filter(|&(_, tokens)| tokens > 0)
    }

    fn values(&self, state: &[u64]) -> impl Iterator<Item = i64> {
        let signed = |coded: u64| (coded >> 1) as i64 ^ -((coded & 1) as i64);
        self.values
            .iter()
            .map(move |field| signed(field.get(state)))
    }

    fn clocks(&self, state: &[u64]) -> impl Iterator<Item = (Rank, u64)> {
        let clocks = self.clocks.iter().map(|field| field.get(state)).enumerate();
        clocks.filter(|&(rank, clock)| clock > 0 || is_ready(state, rank))
    }

    fn firings(&self, state: &[u64]) -> impl Iterator<Item = Firings> {
        state[self.fixed_words..]
            .iter()
            .map(|&word| self.firing(word))
    }

    fn graph(&self, kind: GraphKind) -> GraphBuilder {
        let net = &self.model.net;
        let places = &self.counters[..net.place_count()];
        GraphBuilder::packed(net, kind, places.iter().map(|field| field.mask))
    }

    #[inline]
    fn marking_words<'a>(&self, state: &'a [u64]) -> &'a [u64] {
        &state[self.ready_words..]
    }
}

#[inline]
fn is_ready(words: &[u64], rank: Rank) -> bool {
    words[rank / 64] >> (rank % 64) & 1 == 1
}

/// The first set bit at or after `from`.
#[inline]
pub(super) fn next_bit(words: &[u64], from: usize) -> Option<usize> {
    let mut index = from / 64;
    let mut word = words.get(index)? & u64::MAX << (from % 64);
    while word == 0 {
        index += 1;
        word = *words.get(index)?;
    }
    Some(64 * index + word.trailing_zeros() as usize)
}

struct Packed<'a> {
    layout: &'a Layout,
    words: &'a mut [u64],
    values: &'a mut [i64],
    /// The bits of counts that did not fit their fields.
    spilled: u64,
}

impl Store for Packed<'_> {
    #[inline]
    fn count(&self, counter: usize) -> u64 {
        self.layout.counters[counter].get(self.words)
    }

    #[inline]
    fn set_count(&mut self, counter: usize, count: u64) {
        let field = self.layout.counters[counter];
        self.spilled |= count & !field.mask;
        field.set(self.words, count);
    }

    #[inline]
    fn values(&mut self) -> &mut [i64] {
        self.values
    }

    #[inline]
    fn is_enabled(&self, rank: Rank) -> bool {
        is_ready(self.words, rank) | (self.layout.clocks[rank].get(self.words) != 0)
    }

    #[inline]
    fn enable(&mut self, rank: Rank) {
        match self.layout.model.rules[rank].enabling {
            0 => self.words[rank / 64] |= 1 << (rank % 64),
            ticks => self.layout.clocks[rank].set(self.words, ticks),
        }
    }

    #[inline]
    fn disable(&mut self, rank: Rank) {
        self.words[rank / 64] &= !(1 << (rank % 64));
        self.layout.clocks[rank].set(self.words, 0);
    }
}
