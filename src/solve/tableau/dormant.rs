//! Columns that are left out of the rows until a conflict shows that they could help.
//!
//! A question about a large net mostly needs few of its transitions, and the rows then stay short.

use std::collections::BTreeMap;

use super::{Side, Tableau, Variable, coefficient, fits, spend};
use crate::Result;
use crate::base::Meter;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sleep {
    Never,
    /// It is 0, which is its lower bound, and is in no row.
    Dormant,
    Woken,
}

impl Tableau {
    /// A free variable with the lower bound 0, which is expected to stay there.
    pub(crate) fn count(&mut self, meter: &Meter) -> Result<Variable> {
        let variable = self.variable(Vec::new(), meter)?;
        self.sleep[variable as usize] = Sleep::Dormant;
        self.bounds[variable as usize][Side::Lower as usize] = Some(0);
        Ok(variable)
    }

    /// The number of terms in the rows, for each row.
    pub(crate) fn density(&self) -> usize {
        self.entries / (1 + self.rows.len())
    }

    /// Goes back to where every variable is 0, so that the next solution has nothing in it from
    /// earlier ones. Each free variable becomes dormant, unless its bounds forbid that.
    pub(crate) fn start_afresh(&mut self, meter: &Meter) -> Result<()> {
        meter.spend(self.values.len() / 2)?;
        let mut rows = (0..).zip(&mut self.rows);
        self.rebounded.clear();
        for (variable, definition) in (0..).zip(&self.definitions) {
            let index = variable as usize;
            self.row_of[index] = None;
            if definition.is_empty() {
                self.sleep[index] = Sleep::Dormant;
            } else if let Some((number, row)) = rows.next() {
                (row.basic, row.divisor, row.terms, row.total) = (variable, 1, Vec::new(), 0);
                self.row_of[index] = Some(number);
            }
            self.rebounded.push(variable);
        }
        self.values.fill(0);
        self.columns.iter_mut().for_each(Vec::clear);
        self.violated.clear();
        (self.pivots, self.entries, self.listed) = (0, 0, 0);
        Ok(())
    }

    /// Puts a dormant variable into the rows.
    ///
    /// The rows hold with it at 0. Otherwise they hold for each variable less its share of this one.
    pub(super) fn wake(
        &mut self,
        variable: Variable,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<()> {
        if self.sleep[variable as usize] != Sleep::Dormant {
            return Ok(());
        }
        self.sleep[variable as usize] = Sleep::Woken;
        let add = |total: &mut i64, share: i64, weight: i64| {
            fits(
                share
                    .checked_mul(weight)
                    .and_then(|more| total.checked_add(more)),
            )
            .map(|sum| *total = sum)
        };
        let mut shares = BTreeMap::from([(variable, 1)]);
        let mut entries = BTreeMap::<u32, i64>::new();
        while let Some((user, share)) = shares.pop_first() {
            spend(2 + self.uses[user as usize].len(), work, meter)?;
            for &(later, weight) in &self.uses[user as usize] {
                add(shares.entry(later).or_default(), share, weight)?;
            }
            if let Some(number) = self.row_of[user as usize] {
                let divisor = self.rows[number as usize].divisor;
                add(entries.entry(number).or_default(), share, divisor)?;
                continue;
            }
            for number in self.column(user) {
                spend(2, work, meter)?;
                let weight = coefficient(&self.rows[number as usize].terms, user).unwrap_or(0);
                add(
                    entries.entry(number).or_default(),
                    share,
                    fits(weight.checked_neg())?,
                )?;
            }
        }
        for (number, weight) in entries.into_iter().filter(|entry| entry.1 != 0) {
            let terms = &mut self.rows[number as usize].terms;
            let at = terms.partition_point(|term| term.0 < variable);
            terms.insert(at, (variable, weight));
            self.columns[variable as usize].push(number);
            (self.entries, self.listed) = (self.entries + 1, self.listed + 1);
            self.note_violation(number as usize);
        }
        self.account(meter)
    }
}
