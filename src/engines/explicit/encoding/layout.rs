//! Where each place's tokens lie in the words of a packed marking.

use super::Encoding;
use crate::PlaceId;

/// Fields use this many bits of a word. The last one catches a carry, and marks a table's slot.
pub(in crate::engines::explicit) const WORD_BITS: u32 = 63;

/// Some bits of one word.
#[derive(Clone, Debug)]
pub(in crate::engines::explicit) struct Field {
    pub(in crate::engines::explicit) word: usize,
    pub(in crate::engines::explicit) shift: u32,
    pub(in crate::engines::explicit) bits: u32,
    /// One place, whose tokens the field counts. Or several that share at most one token: the
    /// field then holds 0, or 1 more than the position of the marked one.
    pub(in crate::engines::explicit) places: Vec<PlaceId>,
}

impl Field {
    pub(super) fn new(places: Vec<PlaceId>, bits: u32) -> Self {
        Self {
            word: 0,
            shift: 0,
            bits,
            places,
        }
    }

    #[inline]
    pub(in crate::engines::explicit) fn most(&self) -> u64 {
        (1 << self.bits) - 1
    }

    #[inline]
    pub(in crate::engines::explicit) fn is_shared(&self) -> bool {
        self.places.len() > 1
    }

    #[inline]
    pub(in crate::engines::explicit) fn read(&self, state: &[u64]) -> u64 {
        state[self.word] >> self.shift & self.most()
    }

    /// The place that `value` marks, and its tokens.
    #[inline]
    pub(in crate::engines::explicit) fn meaning(&self, value: u64) -> Option<(PlaceId, u64)> {
        match value {
            0 => None,
            _ if self.is_shared() => self.places.get(value as usize - 1).map(|&place| (place, 1)),
            _ => Some((self.places[0], value)),
        }
    }
}

/// The fields of a packed marking. Those that tell markings apart come first, as its key.
#[derive(Clone, Debug)]
pub(in crate::engines::explicit) struct Layout {
    /// In order of position.
    pub(in crate::engines::explicit) fields: Vec<Field>,
    /// For each place its field, and the value that marks it if the field is shared, or else 0.
    homes: Vec<(u32, u32)>,
    pub(in crate::engines::explicit) words: usize,
    pub(in crate::engines::explicit) key_words: usize,
    /// The bits of the key's last word that belong to it.
    pub(in crate::engines::explicit) last_key_mask: u64,
}

impl Layout {
    pub(super) fn new(places: usize, key: Vec<Field>, implied: Vec<Field>) -> Self {
        let mut layout = Self {
            fields: Vec::new(),
            homes: vec![(0, 0); places],
            words: 1,
            key_words: 1,
            last_key_mask: 0,
        };
        key.into_iter().for_each(|field| layout.append(field));
        (layout.key_words, layout.last_key_mask) = (layout.words, (1 << layout.used_bits()) - 1);
        implied.into_iter().for_each(|field| layout.append(field));
        layout
    }

    fn used_bits(&self) -> u32 {
        self.fields.last().map_or(0, |last| last.shift + last.bits)
    }

    fn append(&mut self, mut field: Field) {
        field.shift = self.used_bits();
        if field.shift + field.bits > WORD_BITS {
            (self.words, field.shift) = (self.words + 1, 0);
        }
        field.word = self.words - 1;
        for (value, place) in (1..).zip(&field.places) {
            self.homes[place.index()] = (
                self.fields.len() as u32,
                if field.is_shared() { value } else { 0 },
            );
        }
        self.fields.push(field);
    }

    /// The place's field, and the value that marks the place if the field is shared.
    #[inline]
    pub(in crate::engines::explicit) fn home(&self, place: PlaceId) -> (&Field, Option<u64>) {
        let (field, value) = self.homes[place.index()];
        (
            &self.fields[field as usize],
            (value != 0).then_some(value.into()),
        )
    }

    #[inline]
    pub(in crate::engines::explicit) fn tokens(&self, state: &[u64], place: PlaceId) -> u64 {
        match self.home(place) {
            (field, Some(marked)) => (field.read(state) == marked).into(),
            (field, None) => field.read(state),
        }
    }

    /// The packed marking, or a place whose tokens do not fit.
    pub(in crate::engines::explicit) fn pack(&self, marking: &[u64]) -> Result<Vec<u64>, PlaceId> {
        let mut state = vec![0; self.words];
        for (place, &tokens) in marking
            .iter()
            .enumerate()
            .filter(|&(_, &tokens)| tokens > 0)
        {
            let place = PlaceId::new(place);
            let (field, marked) = self.home(place);
            let most = if field.is_shared() {
                u64::from(field.read(&state) == 0)
            } else {
                field.most()
            };
            if tokens > most {
                return Err(place);
            }
            state[field.word] |= marked.unwrap_or(tokens) << field.shift;
        }
        Ok(state)
    }

    pub(in crate::engines::explicit) fn unpack(&self, state: &[u64], marking: &mut [u64]) {
        marking.fill(0);
        for field in &self.fields {
            match field.places[..] {
                [place] => marking[place.index()] = field.read(state),
                _ => field
                    .meaning(field.read(state))
                    .into_iter()
                    .for_each(|(place, _)| marking[place.index()] = 1),
            }
        }
    }
}

impl Encoding for Layout {
    fn size(&self) -> usize {
        self.words * size_of::<u64>()
    }

    fn encode(&self, marking: &[u64], code: &mut [u8]) -> Result<(), PlaceId> {
        code.copy_from_slice(bytemuck::cast_slice(&self.pack(marking)?));
        Ok(())
    }

    fn decode(&self, code: &[u8], marking: &mut [u64]) {
        let state: Vec<u64> = code
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u64::from_ne_bytes)
            .collect();
        self.unpack(&state, marking);
    }
}
