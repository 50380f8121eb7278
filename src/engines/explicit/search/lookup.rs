//! Enabledness by table lookup, for nets of up to some hundreds of transitions.
//!
//! A packed marking is cut into chunks of a few fields. Each value of a chunk has a row with one
//! bit for each transition that it allows, and the rows of a marking are intersected.

use super::guards::{Load, Move};
use crate::base::{Meter, Stop};
use crate::engines::explicit::encoding::{Field, Layout};
use crate::net::Net;

const CHUNK_BITS: u32 = 8;
/// The most values that a field wider than a chunk may need to tell apart.
const MOST_ROWS: u64 = 1 << 12;
/// Tables past this size leave the cache, and lose to triggers.
const MOST_BYTES: usize = 2 << 20;
const MOST_ROW_WORDS: usize = 32;

struct Chunk {
    word: usize,
    shift: u32,
    mask: u64,
    /// Larger values allow the same transitions as this one.
    last: u64,
    first_row: usize,
}

impl Chunk {
    #[inline(always)]
    fn read(&self, state: &[u64]) -> u64 {
        state[self.word] >> self.shift & self.mask
    }
}

pub(super) struct Lookup {
    /// Chunks with a row for every value, and counters with too many values for that.
    narrow: Vec<Chunk>,
    wide: Vec<Chunk>,
    pub(super) row_words: usize,
    allowed: Vec<u64>,
    /// By row: the tokens in all of the chunk's places, and in its fullest.
    loads: Vec<(u16, u16)>,
}

impl Lookup {
    /// The tables, unless they would be too large.
    pub(super) fn new(net: &Net, layout: &Layout, meter: &Meter) -> Result<Option<Self>, Stop> {
        let needed = net.transition_count().div_ceil(64);
        let Some(row_words) = [1, 2, 4, 6, 8, 16, MOST_ROW_WORDS]
            .into_iter()
            .find(|&words| words >= needed)
        else {
            return Ok(None);
        };
        let groups = group_fields(&layout.fields);
        let lasts: Vec<u64> = groups
            .iter()
            .map(|fields| last_distinct_value(net, fields))
            .collect();
        if groups.is_empty() || lasts.iter().any(|&last| last >= MOST_ROWS) {
            return Ok(None);
        }
        let rows = lasts.iter().map(|&last| last as usize + 1).sum::<usize>();
        if rows * row_words * size_of::<u64>() > MOST_BYTES {
            return Ok(None);
        }
        let mut lookup = Self {
            narrow: Vec::new(),
            wide: Vec::new(),
            row_words,
            allowed: Vec::new(),
            loads: Vec::new(),
        };
        meter.reserve(&mut lookup.allowed, rows * row_words)?;
        for (fields, last) in groups.into_iter().zip(lasts) {
            lookup.add_chunk(net, fields, last, meter)?;
        }
        Ok(Some(lookup))
    }

    fn add_chunk(
        &mut self,
        net: &Net,
        fields: &[Field],
        last: u64,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let Field { word, shift, .. } = fields[0];
        let mask = (1 << fields.iter().map(|field| field.bits).sum::<u32>()) - 1;
        let chunks = if last < mask && !fields[0].is_shared() {
            &mut self.wide
        } else {
            &mut self.narrow
        };
        chunks.push(Chunk {
            word,
            shift,
            mask,
            last,
            first_row: self.loads.len(),
        });
        let by_field = fields
            .iter()
            .map(|field| self.field_rows(net, field, field.most().min(last), meter));
        let by_field: Vec<Vec<u64>> = by_field.collect::<Result<_, _>>()?;
        for value in 0..=last {
            let start = self.allowed.len();
            self.allowed.resize(start + self.row_words, u64::MAX);
            let (mut total, mut most) = (0, 0);
            for (field, rows) in fields.iter().zip(&by_field) {
                let own = value >> (field.shift - shift) & field.most();
                let row = &rows[own as usize * self.row_words..];
                self.allowed[start..]
                    .iter_mut()
                    .zip(row)
                    .for_each(|(bits, allowed)| *bits &= allowed);
                let tokens = field.meaning(own).map_or(0, |(_, tokens)| tokens as u16);
                (total, most) = (total + tokens, most.max(tokens));
            }
            self.loads.push((total, most));
        }
        Ok(())
    }

    /// For each value of the field up to `last`, the transitions that it allows.
    fn field_rows(
        &self,
        net: &Net,
        field: &Field,
        last: u64,
        meter: &Meter,
    ) -> Result<Vec<u64>, Stop> {
        let mut every = vec![0; self.row_words];
        (0..net.transition_count()).for_each(|bit| every[bit / 64] |= 1 << (bit % 64));
        let mut rows = every.repeat(last as usize + 1);
        for &place in &field.places {
            for &transition in net.neighbours(place) {
                meter.spend(1 + last as usize / 16)?;
                let (effect, bit) = (net.effect(transition, place), transition.index());
                for (value, row) in (0..).zip(rows.chunks_mut(self.row_words)) {
                    let tokens = field
                        .meaning(value)
                        .filter(|&(marked, _)| marked == place)
                        .map_or(0, |(_, tokens)| tokens);
                    row[bit / 64] &=
                        !(u64::from(effect.is_some_and(|effect| !effect.allows(tokens)))
                            << (bit % 64));
                }
            }
        }
        Ok(rows)
    }

    #[inline(always)]
    pub(super) fn scan(
        &self,
        state: &[u64],
        index: u32,
        wanted: Option<&[u64]>,
        moves: &mut Vec<Move>,
    ) -> Load {
        match self.row_words {
            1 => self.scan_rows::<1>(state, index, wanted, moves),
            2 => self.scan_rows::<2>(state, index, wanted, moves),
            4 => self.scan_rows::<4>(state, index, wanted, moves),
            6 => self.scan_rows::<6>(state, index, wanted, moves),
            8 => self.scan_rows::<8>(state, index, wanted, moves),
            16 => self.scan_rows::<16>(state, index, wanted, moves),
            _ => self.scan_rows::<MOST_ROW_WORDS>(state, index, wanted, moves),
        }
    }

    #[inline(always)]
    fn scan_rows<const WORDS: usize>(
        &self,
        state: &[u64],
        index: u32,
        wanted: Option<&[u64]>,
        moves: &mut Vec<Move>,
    ) -> Load {
        let rows = self.allowed.as_chunks::<WORDS>().0;
        let (loads, mut enabled) = (&self.loads[..rows.len()], [u64::MAX; WORDS]);
        let mut look_up = |row: usize| {
            for (bits, allowed) in enabled.iter_mut().zip(&rows[row]) {
                *bits &= allowed;
            }
            loads[row]
        };
        let (mut total, mut most) = (0u32, 0);
        for chunk in &self.narrow {
            let (own_total, own_most) = look_up(chunk.first_row + chunk.read(state) as usize);
            (total, most) = (total + u32::from(own_total), most.max(own_most));
        }
        let mut load = Load {
            total: total.into(),
            most: most.into(),
            enabled: 0,
        };
        for chunk in &self.wide {
            let tokens = chunk.read(state);
            look_up(chunk.first_row + tokens.min(chunk.last) as usize);
            load.total += u128::from(tokens);
            load.most = load.most.max(tokens);
        }
        load.enabled = enabled.iter().map(|bits| bits.count_ones()).sum();
        if let Some(wanted) = wanted {
            for (bits, wanted) in enabled.iter_mut().zip(&wanted[..WORDS]) {
                *bits &= wanted;
            }
        }
        for (word, mut bits) in enabled.into_iter().enumerate() {
            while bits != 0 {
                moves.push(Move {
                    state: index,
                    transition: word as u32 * 64 + bits.trailing_zeros(),
                });
                bits &= bits - 1;
            }
        }
        load
    }
}

/// Runs of adjacent fields that fit in a chunk, or single fields that do not.
fn group_fields(mut fields: &[Field]) -> Vec<&[Field]> {
    let mut groups = Vec::new();
    while let Some(first) = fields.first() {
        let fits = |field: &&Field| {
            field.word == first.word && field.shift + field.bits <= first.shift + CHUNK_BITS
        };
        let (group, rest) = fields.split_at(fields.iter().take_while(fits).count().max(1));
        groups.push(group);
        fields = rest;
    }
    groups
}

fn last_distinct_value(net: &Net, fields: &[Field]) -> u64 {
    let most = (1 << fields.iter().map(|field| field.bits).sum::<u32>()) - 1;
    let [field] = fields else { return most };
    let [place] = field.places[..] else {
        return field.places.len() as u64;
    };
    if field.bits <= CHUNK_BITS {
        return most;
    }
    let effects = net
        .neighbours(place)
        .iter()
        .filter_map(|&transition| net.effect(transition, place));
    let threshold = effects
        .map(|effect| effect.at_least.max(effect.at_most.wrapping_add(1)))
        .max();
    threshold.unwrap_or(0).min(most)
}
