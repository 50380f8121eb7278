//! States that are known to be reachable, indexed for the question "is one of them in this box?"

use smallvec::SmallVec;

use crate::base::{Meter, Stop, Table};
use crate::counters::{Bound, VariableId};
use crate::net::OMEGA;

/// The values at which the index tells states apart.
const LEVELS: [u64; 8] = [1, 2, 3, 5, 9, 33, 257, OMEGA];

/// The variables that are not 0, sorted. [`OMEGA`] stands for a value as large as one likes.
pub(super) type State = [(VariableId, u64)];

#[inline]
pub(super) fn value(state: &State, variable: VariableId) -> u64 {
    state
        .binary_search_by_key(&variable, |entry| entry.0)
        .map_or(0, |at| state[at].1)
}

#[inline]
pub(super) fn lies_in(state: &State, bounds: &[Bound]) -> bool {
    bounds
        .iter()
        .all(|bound| bound.allows(value(state, bound.variable)))
}

/// The states in which one variable reaches one level, as a bit set that ends at its last member.
#[derive(Clone, Default)]
struct Members {
    words: Vec<u64>,
    count: usize,
}

/// States, numbered in order of arrival.
pub(super) struct States {
    table: Table<(VariableId, u64)>,
    /// For each variable, the levels that it has reached so far.
    levels: Vec<Vec<Members>>,
}

impl States {
    pub(super) fn new(variables: usize) -> Self {
        Self {
            table: Table::of_states(),
            levels: vec![Vec::new(); variables],
        }
    }

    pub(super) fn len(&self) -> usize {
        self.table.len()
    }

    #[inline]
    pub(super) fn get(&self, id: usize) -> &State {
        self.table.get(id as u32)
    }

    pub(super) fn contains(&self, state: &State) -> bool {
        self.table.find(state).is_some()
    }

    /// Whether some state has [`OMEGA`] in `variable`.
    pub(super) fn is_unbounded(&self, variable: VariableId) -> bool {
        self.levels[variable.index()].len() == LEVELS.len()
    }

    /// The number of `state`, and whether it is new.
    pub(super) fn insert(&mut self, state: &State, meter: &Meter) -> Result<(usize, bool), Stop> {
        let (id, is_new) = self.table.insert(state, meter)?;
        let id = id as usize;
        if !is_new {
            return Ok((id, false));
        }
        for &(variable, value) in state {
            let reached = LEVELS.partition_point(|&level| level <= value);
            let levels = &mut self.levels[variable.index()];
            if levels.len() < reached {
                levels.resize(reached, Members::default());
            }
            for Members { words, count } in &mut levels[..reached] {
                if words.len() <= id / 64 {
                    meter.reserve(words, id / 64 + 1 - words.len())?;
                    words.resize(id / 64 + 1, 0);
                }
                words[id / 64] |= 1 << (id % 64);
                *count += 1;
            }
        }
        Ok((id, true))
    }

    /// The newest state within `bounds`, among those numbered `from` or higher.
    pub(super) fn find(&self, bounds: &[Bound], from: usize, work: &mut usize) -> Option<usize> {
        *work += 1 + bounds.len() / 4;
        let mut required: SmallVec<[&Members; 32]> = SmallVec::new();
        let mut forbidden: SmallVec<[&Members; 8]> = SmallVec::new();
        for bound in bounds {
            let levels = &self.levels[bound.variable.index()];
            if bound.low > 0 {
                required.push(levels.get(LEVELS.partition_point(|&level| level <= bound.low) - 1)?);
            }
            if bound.high != OMEGA {
                forbidden.extend(levels.get(LEVELS.partition_point(|&level| level <= bound.high)));
            }
        }
        required.sort_unstable_by_key(|members| members.count);
        let end = required.iter().map(|members| members.words.len()).min();
        let words = from / 64..end.unwrap_or(self.len().div_ceil(64));
        let mut operations = 0;
        let found = words.rev().find_map(|word| {
            let mut candidates = u64::MAX;
            for members in &required {
                operations += 1;
                candidates &= members.words[word];
                if candidates == 0 {
                    return None;
                }
            }
            for members in &forbidden {
                operations += 1;
                candidates &= !members.words.get(word).unwrap_or(&0);
            }
            while candidates != 0 {
                let bit = candidates.ilog2() as usize;
                let id = 64 * word + bit;
                operations += 16;
                if (from..self.len()).contains(&id) && lies_in(self.get(id), bounds) {
                    return Some(id);
                }
                candidates ^= 1 << bit;
            }
            None
        });
        *work += operations / 12;
        found
    }
}
