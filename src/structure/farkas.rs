//! Semiflows by Farkas's elimination, within a limit on work.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use dashu_base::Gcd;

use super::ties::{Tied, tie, untied};
use crate::base::{Meter, Stop};
use crate::solve::sparse::{SparseVector, combine};
use crate::{Error, Result};

/// What it costs to list a row in a column, until the column is eliminated.
const LISTED_BYTES: usize = 2 * size_of::<usize>();

/// A sum of original rows.
struct Row {
    entries: SparseVector,
    weights: SparseVector,
    /// One bit for each weight's position, modulo 128: a quick test for subsets.
    signature: u128,
}

impl Row {
    fn new(entries: SparseVector, weights: SparseVector) -> Self {
        let signature = weights
            .iter()
            .fold(0, |bits, &(row, _)| bits | 1 << (row % 128));
        Self {
            entries,
            weights,
            signature,
        }
    }

    fn bytes(&self) -> usize {
        size_of::<(u32, i64)>() * (self.entries.capacity() + self.weights.capacity())
    }

    fn entry(&self, column: u32) -> i64 {
        self.entries
            .binary_search_by_key(&column, |entry| entry.0)
            .map_or(0, |at| self.entries[at].1)
    }

    /// The least positive combination that is 0 in `column`, unless it overflows.
    fn cancel(&self, other: &Self, column: u32) -> Option<Self> {
        let (mine, theirs) = (
            other.entry(column).checked_abs()?,
            self.entry(column).checked_abs()?,
        );
        let mut entries = combine(&self.entries, mine, &other.entries, theirs)?;
        let mut weights = combine(&self.weights, mine, &other.weights, theirs)?;
        let divisor = weights
            .iter()
            .fold(0, |divisor: u64, weight| divisor.gcd(weight.1 as u64))
            as i64;
        if divisor > 1 {
            entries
                .iter_mut()
                .chain(&mut weights)
                .for_each(|entry| entry.1 /= divisor);
        }
        Some(Self {
            entries,
            weights,
            signature: self.signature | other.signature,
        })
    }

    fn uses_all_of(&self, other: &Self) -> bool {
        let mut mine = self.weights.iter();
        other.signature & !self.signature == 0
            && other.weights.iter().all(|theirs| {
                mine.find(|own| own.0 >= theirs.0)
                    .is_some_and(|own| own.0 == theirs.0)
            })
    }
}

#[derive(Clone, Default)]
struct Column {
    /// Rows with an entry here. Some may be gone.
    rows: Vec<usize>,
    positive: i64,
    negative: i64,
}

impl Column {
    /// How many more rows there are once the column is eliminated.
    fn growth(&self) -> i64 {
        self.positive * self.negative - self.positive - self.negative
    }
}

struct Table {
    rows: Vec<Option<Row>>,
    /// Positions in `rows` that may be in use.
    live: Vec<usize>,
    columns: Vec<Column>,
    cheapest: BinaryHeap<Reverse<(i64, u32)>>,
    work: usize,
    /// Whether every pair of rows is combined, however many that makes.
    exhaustive: bool,
    overflowed: bool,
}

impl Table {
    fn solutions(self) -> impl Iterator<Item = Row> {
        self.rows
            .into_iter()
            .flatten()
            .filter(|row| row.entries.is_empty())
    }

    fn tally(&mut self, row: &Row, step: i64, meter: &Meter) -> Result<(), Stop> {
        if self.cheapest.capacity() - self.cheapest.len() < row.entries.len() {
            let more = row.entries.len().max(self.cheapest.capacity());
            meter.charge(more * size_of::<(i64, u32)>())?;
            self.cheapest
                .try_reserve_exact(more)
                .map_err(|_| Stop::Memory)?;
        }
        self.work += row.entries.len() + row.weights.len() / 4;
        for &(index, value) in &row.entries {
            let column = &mut self.columns[index as usize];
            let before = column.growth();
            *(if value > 0 {
                &mut column.positive
            } else {
                &mut column.negative
            }) += step;
            // A column that got dearer is put back when it comes up.
            if column.growth() < before {
                self.cheapest.push(Reverse((column.growth(), index)));
            }
        }
        Ok(())
    }

    fn insert(&mut self, row: Row, meter: &Meter) -> Result<(), Stop> {
        meter.charge(row.bytes() + LISTED_BYTES * row.entries.len())?;
        self.tally(&row, 1, meter)?;
        for &(column, _) in &row.entries {
            self.columns[column as usize].rows.push(self.rows.len());
        }
        meter.push(&mut self.live, self.rows.len())?;
        meter.push(&mut self.rows, Some(row))
    }

    fn next_column(&mut self) -> Option<u32> {
        while let Some(Reverse((growth, index))) = self.cheapest.pop() {
            let column = &self.columns[index as usize];
            if column.rows.is_empty() {
                continue;
            }
            if column.growth() <= growth {
                return Some(index);
            }
            self.cheapest.push(Reverse((column.growth(), index)));
        }
        None
    }

    fn eliminate(&mut self, column: u32, work: usize, meter: &Meter) -> Result<(), Stop> {
        /// Past this many new rows, each old one gets a single partner: fewer semiflows, all sound.
        const MOST_GROWTH: i64 = 2000;
        let crowded = !self.exhaustive && self.columns[column as usize].growth() > MOST_GROWTH;
        let members = std::mem::take(&mut self.columns[column as usize].rows);
        meter.release(LISTED_BYTES * members.len());
        let members: Vec<Row> = members
            .into_iter()
            .filter_map(|row| self.rows[row].take())
            .collect();
        members
            .iter()
            .try_for_each(|row| self.tally(row, -1, meter))?;
        let freed = members.iter().map(Row::bytes).sum();
        let (above, below): (Vec<Row>, Vec<Row>) =
            members.into_iter().partition(|row| row.entry(column) > 0);
        let multiplies = above.len() > 1 && below.len() > 1;
        if multiplies {
            self.work += self.live.len() / 8;
            self.live.retain(|&row| self.rows[row].is_some());
        }
        let pairs = if crowded {
            above.len().max(below.len())
        } else {
            above.len() * below.len()
        };
        for pair in 0..pairs {
            let partner = if crowded { pair } else { pair / above.len() };
            let Some(row) = above[pair % above.len()].cancel(&below[partner % below.len()], column)
            else {
                self.overflowed = true;
                continue;
            };
            let before = self.work;
            let others = || {
                self.live
                    .iter()
                    .filter_map(|&other| self.rows[other].as_ref())
            };
            let redundant = multiplies && others().any(|other| row.uses_all_of(other));
            self.work += if multiplies {
                1 + self.live.len() / 8
            } else {
                1
            };
            if !redundant {
                self.insert(row, meter)?;
            }
            meter.spend(self.work - before)?;
            if self.work > work {
                break;
            }
        }
        meter.release(freed);
        Ok(())
    }
}

/// Positive weights on `rows` whose weighted sum is 0. An absent row takes no part.
///
/// Those found in about `work` steps are returned, which on most nets is every minimal one.
pub(crate) fn some_semiflows(
    rows: Vec<Option<SparseVector>>,
    columns: usize,
    work: usize,
    meter: &Meter,
) -> Result<Vec<SparseVector>, Stop> {
    /// With fewer rows, the copying that ties would save does not use up the work.
    const MANY_ROWS: usize = 4096;
    let (mut rows, meter) = (untied(rows), &meter.scoped());
    if rows.len() > MANY_ROWS {
        rows = tie(rows, columns, meter)?;
    }
    let rows = eliminate_all(rows, columns, Some(work), meter)?.solutions();
    Ok(rows.map(|row| row.weights).collect())
}

/// Every semiflow whose rows include those of no other.
pub(crate) fn all_semiflows(
    rows: Vec<Option<SparseVector>>,
    columns: usize,
    meter: &Meter,
) -> Result<Vec<SparseVector>> {
    let mut uses = meter.filled(rows.len(), 0usize)?;
    let table = eliminate_all(tie(untied(rows), columns, meter)?, columns, None, meter)?;
    if table.overflowed {
        return Err(weight_overflow());
    }
    let mut rows: Vec<Row> = table.solutions().collect();
    rows.sort_by_key(|row| row.weights.len());
    for &(given, _) in rows.iter().flat_map(|row| &row.weights) {
        uses[given as usize] += 1;
    }
    // By the rarest of its rows, which any semiflow that includes it has too.
    let mut minimal = BTreeMap::<u32, Vec<Row>>::new();
    for row in rows {
        let mut rivals = row
            .weights
            .iter()
            .filter_map(|weight| minimal.get(&weight.0))
            .flatten();
        meter.spend(row.weights.len() + rivals.clone().count() / 8)?;
        if !rivals.any(|rival| row.uses_all_of(rival)) {
            let given = row.weights.iter().map(|weight| weight.0);
            let rarest = given
                .min_by_key(|&given| uses[given as usize])
                .unwrap_or_default();
            minimal.entry(rarest).or_default().push(row);
        }
    }
    Ok(minimal
        .into_values()
        .flatten()
        .map(|row| row.weights)
        .collect())
}

pub(crate) fn weight_overflow() -> Error {
    Error::overflow("a weight of an invariant does not fit in 64 bits")
}

fn eliminate_all(
    rows: Vec<Tied>,
    columns: usize,
    limit: Option<usize>,
    meter: &Meter,
) -> Result<Table, Stop> {
    let work = limit.unwrap_or(usize::MAX);
    let mut table = Table {
        rows: Vec::new(),
        live: Vec::new(),
        columns: meter.filled(columns, Column::default())?,
        cheapest: BinaryHeap::new(),
        work: 0,
        exhaustive: limit.is_none(),
        overflowed: false,
    };
    for Tied { entries, weights } in rows {
        meter.spend(entries.len())?;
        table.insert(Row::new(entries, weights), meter)?;
    }
    while let Some(column) = table.next_column().filter(|_| table.work <= work) {
        meter.tick()?;
        table.eliminate(column, work, meter)?;
    }
    Ok(table)
}
