//! Packs states into words, with as few bits for each slot as its values have needed so far.

/// Slots widen one by one while packing anew has cost at most this much for each state.
const REPACKS: u64 = 8;

/// Where a slot lies in a packed state. It holds the values from `base` on, and wraps around, so
/// that small negative values take few bits too.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Field {
    pub(super) word: u32,
    pub(super) shift: u32,
    pub(super) mask: u64,
    base: u64,
}

impl Field {
    const NARROWEST: Self = Self {
        word: 0,
        shift: 0,
        mask: 1,
        base: 0,
    };

    #[inline(always)]
    pub(super) fn get(&self, words: &[u64]) -> u64 {
        (words[self.word as usize] >> self.shift & self.mask).wrapping_add(self.base)
    }

    /// Tells whether the value fits. If not, nothing changes.
    #[inline(always)]
    #[must_use]
    pub(super) fn set(&self, words: &mut [u64], value: u64) -> bool {
        let (word, bits) = (
            &mut words[self.word as usize],
            value.wrapping_sub(self.base),
        );
        if bits <= self.mask {
            *word = *word & !(self.mask << self.shift) | bits << self.shift;
        }
        bits <= self.mask
    }

    fn include(&mut self, value: u64) {
        let top = self.base.wrapping_add(self.mask);
        let (upwards, downwards) = (value.wrapping_sub(self.base), top.wrapping_sub(value));
        if upwards > self.mask {
            self.mask = u64::MAX >> upwards.min(downwards).leading_zeros();
            if downwards < upwards {
                self.base = top.wrapping_sub(self.mask);
            }
        }
    }

    fn bits(&self) -> u32 {
        self.mask.count_ones()
    }
}

/// Values that do not fit, each after its slot.
pub(crate) type Outgrown = Vec<(usize, u64)>;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Packing {
    pub(crate) words: usize,
    pub(super) fields: Vec<Field>,
    /// The states that have been packed anew so far.
    repacked: u64,
}

impl Packing {
    /// The narrowest packing that holds `state`.
    pub(crate) fn new(state: &[u64]) -> Self {
        let mut fields = vec![Field::NARROWEST; state.len()];
        (fields.iter_mut().zip(state)).for_each(|(field, &value)| field.include(value));
        Self::arranged(fields, 0)
    }

    /// The top bit of the first word stays free, for the threads' table.
    fn arranged(mut fields: Vec<Field>, repacked: u64) -> Self {
        let (mut word, mut used) = (0, 0);
        for field in &mut fields {
            if used + field.bits() > u64::BITS - u32::from(word == 0) {
                (word, used) = (word + 1, 0);
            }
            (field.word, field.shift) = (word, used);
            used += field.bits();
        }
        Self {
            words: word as usize + 1,
            fields,
            repacked,
        }
    }

    /// A packing that also holds the `outgrown` values, for a table of so many `states`. Once
    /// that has been needed too often, every slot gets twice its bits.
    pub(crate) fn widened(&self, outgrown: &[(usize, u64)], states: u64) -> Self {
        let mut fields = self.fields.clone();
        let repacked = self.repacked + states + fields.len() as u64;
        if repacked > REPACKS * states.max(1 << 16) {
            for field in &mut fields {
                field.mask = u64::MAX >> u64::BITS.saturating_sub(2 * field.bits());
            }
        }
        for &(slot, value) in outgrown {
            fields[slot].include(value);
        }
        Self::arranged(fields, repacked)
    }

    /// Overwrites the slots of `words`, and gives the values that did not fit.
    #[inline]
    pub(crate) fn pack(&self, state: &[u64], words: &mut [u64]) -> Outgrown {
        let slots = self.fields.iter().zip(state).enumerate();
        let lost = slots.filter(|&(_, (field, &value))| !field.set(words, value));
        lost.map(|(slot, (_, &value))| (slot, value)).collect()
    }

    /// [`Self::pack`] for `words` that hold the state `before`.
    #[inline]
    pub(crate) fn update(&self, before: &[u64], state: &[u64], words: &mut [u64]) -> Outgrown {
        let mut outgrown = Vec::new();
        for ((slot, &value), &old) in state.iter().enumerate().zip(before) {
            if value != old && !self.fields[slot].set(words, value) {
                outgrown.push((slot, value));
            }
        }
        outgrown
    }

    /// Writes the state in `words` to `packed` as a `wider` packing has it, by way of `state`.
    pub(crate) fn repack(
        &self,
        words: &[u64],
        wider: &Self,
        packed: &mut [u64],
        state: &mut [u64],
    ) {
        self.unpack(words, state);
        packed.fill(0);
        wider.pack(state, packed);
    }

    #[inline]
    pub(crate) fn unpack(&self, words: &[u64], state: &mut [u64]) {
        (state.iter_mut().zip(&self.fields)).for_each(|(value, field)| *value = field.get(words));
    }
}
