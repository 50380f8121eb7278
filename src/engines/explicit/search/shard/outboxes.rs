//! Successors on their way to the workers that own them.

/// The words that a worker gathers for all of them together in one turn, unless they are many.
const TURN_WORDS: usize = 1 << 16;
/// A smaller batch would cost more to send than to make.
const LEAST_WORDS: usize = 1 << 10;

/// Mixes all bits into the highest. It differs from the table's hash, whose range it would narrow.
#[inline(always)]
pub(super) fn scramble(word: u64) -> u64 {
    let product = u128::from(word) * 0xa076_1d64_78bd_642f;
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xe703_7ed1_a0b4_28db)
}

pub(crate) struct Outboxes {
    by_worker: Vec<Vec<u64>>,
    choice_bits: u32,
    /// A turn ends once one worker is owed this many words.
    full: usize,
}

impl Outboxes {
    pub(super) fn new(workers: usize, choice_bits: u32) -> Self {
        Self {
            by_worker: vec![Vec::new(); workers],
            choice_bits,
            full: (TURN_WORDS / workers).max(LEAST_WORDS),
        }
    }

    pub(super) fn workers(&self) -> u64 {
        self.by_worker.len() as u64
    }

    #[inline(always)]
    pub(super) fn owner(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.by_worker.len() as u128) >> 64) as usize
    }

    /// Adds the entry of the `packed` state that `choice` leads to from the state `parent`.
    #[inline(always)]
    pub(super) fn post(&mut self, hash: u64, packed: &[u64], parent: u64, choice: u64) {
        let owner = self.owner(hash);
        let outbox = &mut self.by_worker[owner];
        let link = parent << self.choice_bits | choice;
        match *packed {
            [only] => outbox.extend([only, link]),
            [first, second] => outbox.extend([first, second, link]),
            [first, second, third] => outbox.extend([first, second, third, link]),
            _ => outbox.extend(packed.iter().copied().chain([link])),
        }
    }

    pub(super) fn of(&mut self, worker: usize) -> &mut Vec<u64> {
        &mut self.by_worker[worker]
    }

    pub(super) fn is_full(&self) -> bool {
        self.by_worker.iter().any(|words| words.len() >= self.full)
    }

    /// Empties them, and gives those that held something, each after its worker.
    pub(super) fn take(&mut self) -> Vec<(usize, Vec<u64>)> {
        let all = self.by_worker.iter_mut().enumerate();
        let filled = all.filter(|(_, words)| !words.is_empty());
        let renewed = |(worker, words): (usize, &mut Vec<u64>)| {
            let next = Vec::with_capacity(words.len() + words.len() / 4);
            (worker, std::mem::replace(words, next))
        };
        filled.map(renewed).collect()
    }
}
