//! Guarded rules, forwards on a state and backwards on a region.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::region::{SumRange, gather};
use super::{Allowance, Bound, Region, VariableId};
use crate::base::Meter;
use crate::net::{MAX_TOKENS, OMEGA};
use crate::{Error, ErrorKind, Result};

/// Keeps any weighted sum of counters within an `i128`.
pub(super) const MAX_WEIGHT: u64 = 1 << 31;

pub(crate) fn check_weights(terms: &[(VariableId, u64)]) -> Result<()> {
    if terms.iter().any(|&(_, weight)| weight > MAX_WEIGHT) {
        return Err(Error::too_large(format!("a weight is past {MAX_WEIGHT}")));
    }
    Ok(())
}

/// The new value of one variable: a weighted sum of old values, plus a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Update {
    pub(crate) variable: VariableId,
    /// Sorted by variable, with no variable twice and no weight of 0.
    pub(crate) terms: SmallVec<[(VariableId, u64); 1]>,
    pub(crate) constant: i64,
}

impl Update {
    /// The variable that is assigned.
    pub fn variable(&self) -> VariableId {
        self.variable
    }

    /// The variables that are added up, with their weights, sorted by variable.
    pub fn terms(&self) -> &[(VariableId, u64)] {
        &self.terms
    }

    /// What is added to the sum.
    pub fn constant(&self) -> i64 {
        self.constant
    }

    /// Whether this is `x' = x + constant`.
    #[inline]
    pub(crate) fn is_shift(&self) -> bool {
        self.terms[..] == [(self.variable, 1)]
    }

    /// The new value, which may be negative or too large.
    #[inline]
    pub(crate) fn value(&self, old: impl Fn(VariableId) -> u64) -> i128 {
        let term =
            |&(source, weight): &(VariableId, u64)| i128::from(weight) * i128::from(old(source));
        self.terms.iter().map(term).sum::<i128>() + i128::from(self.constant)
    }

    /// What the old values must add up to for the new one to be within `bound`.
    #[inline]
    fn source_range(&self, bound: Bound) -> SumRange<'_> {
        let before = |value: u64| i128::from(value) - i128::from(self.constant);
        SumRange {
            terms: &self.terms,
            low: before(bound.low),
            high: bound.at_most().map(before),
        }
    }
}

/// A guard and simultaneous updates. The rule is disabled where a result would be negative.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Rule {
    pub(crate) guard: Region,
    /// Sorted by variable, with no variable twice.
    pub(crate) updates: Vec<Update>,
}

impl Rule {
    /// A rule that is enabled in `guard` and changes nothing.
    pub fn new(guard: Region) -> Self {
        Self {
            guard,
            updates: Vec::new(),
        }
    }

    /// Sets `variable' = variable + change`.
    pub fn shift(self, variable: VariableId, change: i64) -> Self {
        self.assign(variable, [(variable, 1)], change)
    }

    /// Sets `variable' = value`.
    pub fn set(self, variable: VariableId, value: i64) -> Self {
        self.assign(variable, [], value)
    }

    /// Sets `variable'` to the weighted sum of `terms` plus `constant`.
    ///
    /// A later assignment to a variable replaces an earlier one.
    pub fn assign(
        mut self,
        variable: VariableId,
        terms: impl IntoIterator<Item = (VariableId, u64)>,
        constant: i64,
    ) -> Self {
        let update = Update {
            variable,
            terms: merged(terms),
            constant,
        };
        match self.position(variable) {
            Ok(at) => self.updates[at] = update,
            Err(at) => self.updates.insert(at, update),
        }
        self
    }

    /// The rule that takes a token for each entry of `taken`, moves all that remain along
    /// `transfers` at once, and adds a token for each entry of `given`.
    pub(crate) fn moving(
        taken: &[VariableId],
        given: &[VariableId],
        transfers: &[(VariableId, VariableId)],
    ) -> Self {
        let destinations: BTreeMap<_, _> = transfers.iter().copied().collect();
        let destination = |variable| destinations.get(&variable).copied().unwrap_or(variable);
        let mut sums: BTreeMap<VariableId, (Vec<(VariableId, u64)>, i64)> = BTreeMap::new();
        for (&from, &to) in &destinations {
            sums.entry(from).or_default();
            sums.entry(to).or_default().0.push((from, 1));
        }
        taken
            .iter()
            .for_each(|&variable| sums.entry(destination(variable)).or_default().1 -= 1);
        given
            .iter()
            .for_each(|&variable| sums.entry(variable).or_default().1 += 1);
        let update = |(variable, (terms, constant)): (VariableId, (Vec<_>, i64))| {
            let own = (!destinations.contains_key(&variable)).then_some((variable, 1));
            Update {
                variable,
                terms: merged(terms.into_iter().chain(own)),
                constant,
            }
        };
        let updates = sums
            .into_iter()
            .map(update)
            .filter(|update| !update.is_shift() || update.constant != 0);
        Self {
            guard: Region::covering(taken),
            updates: updates.collect(),
        }
    }

    /// The states in which the rule may fire.
    pub fn guard(&self) -> &Region {
        &self.guard
    }

    /// The updates, sorted by variable. Other variables keep their values.
    pub fn updates(&self) -> &[Update] {
        &self.updates
    }

    /// The states from which the rule leads into `region`, exactly, as boxes that may overlap.
    pub fn predecessors(&self, region: &Region, allowance: &Allowance) -> Result<Vec<Region>> {
        self.updates
            .iter()
            .try_for_each(|update| check_weights(&update.terms))?;
        let mut found = Vec::new();
        if !self.guard.is_empty() && !region.is_empty() {
            self.pre(region, &mut found, &allowance.meter)?;
        }
        Ok(found)
    }

    /// [`Self::predecessors`] for a guard and a region that are not empty.
    pub(crate) fn pre(
        &self,
        region: &Region,
        found: &mut Vec<Region>,
        meter: &Meter,
    ) -> Result<()> {
        meter.tick()?;
        let mut base = Region::with_capacity(region.bounds().len() + self.guard.bounds().len());
        let kept = region
            .bounds()
            .iter()
            .filter(|bound| self.update(bound.variable).is_none());
        if !kept
            .chain(self.guard.bounds())
            .all(|&bound| base.restrict(bound))
        {
            return Ok(());
        }
        let mut sums = Vec::new();
        for update in &self.updates {
            let sum = update.source_range(region.bound(update.variable));
            if sum.terms.len() > 1 {
                sums.push(sum);
            } else if !sum.restrict(&mut base)? {
                return Ok(());
            }
        }
        if sums.is_empty() {
            return gather(found, base, meter);
        }
        let mut parts = vec![base];
        for sum in sums {
            for part in std::mem::take(&mut parts) {
                sum.split(part, &mut parts, usize::MAX, meter)?;
            }
        }
        parts
            .into_iter()
            .try_for_each(|part| gather(found, part, meter))
    }

    /// Fires the rule. On an error `state` is unchanged.
    pub(crate) fn fire(&self, state: &mut [u64]) -> Result<()> {
        let value = |update: &Update| update.value(|source| state[source.index()]);
        let values: SmallVec<[i128; 8]> = self.updates.iter().map(value).collect();
        if !self.guard.contains(state) || values.iter().any(|&value| value < 0) {
            return Err(Error::new(ErrorKind::NotEnabled, "the rule is not enabled"));
        }
        if values.iter().any(|&value| value > i128::from(MAX_TOKENS)) {
            return Err(super::overflow());
        }
        for (update, value) in self.updates.iter().zip(values) {
            state[update.variable.index()] = value as u64;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn update(&self, variable: VariableId) -> Option<&Update> {
        self.position(variable).ok().map(|at| &self.updates[at])
    }

    /// A box around the states in which the rule is enabled: the guard, and what it subtracts.
    pub(crate) fn enabling(&self) -> Region {
        let subtracted = self
            .updates
            .iter()
            .filter_map(|update| match update.terms[..] {
                [(source, weight)] if update.constant < 0 => Some(Bound::new(
                    source,
                    update.constant.unsigned_abs().div_ceil(weight),
                    None,
                )),
                _ => None,
            });
        self.guard
            .bounds()
            .iter()
            .copied()
            .chain(subtracted)
            .collect()
    }

    /// Whether a transition of a plain Petri net does the same.
    pub(crate) fn is_plain(&self) -> bool {
        self.guard.is_upward_closed() && self.updates.iter().all(Update::is_shift)
    }

    /// Whether firing can bring the bound's variable from outside `bound` into it.
    #[inline]
    pub(crate) fn can_enter(update: &Update, bound: &Bound) -> bool {
        match update.constant {
            _ if !update.is_shift() => true,
            0 => false,
            1.. => bound.low > 0,
            _ => bound.high != OMEGA,
        }
    }

    #[inline]
    fn position(&self, variable: VariableId) -> Result<usize, usize> {
        self.updates
            .binary_search_by_key(&variable, |update| update.variable)
    }
}

/// `terms` sorted by variable, with the weights of each variable added up and none of them 0.
pub(crate) fn merged(
    terms: impl IntoIterator<Item = (VariableId, u64)>,
) -> SmallVec<[(VariableId, u64); 1]> {
    let mut terms: SmallVec<[_; 1]> = terms.into_iter().filter(|term| term.1 != 0).collect();
    terms.sort_unstable();
    terms.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 = kept.1.saturating_add(next.1);
        }
        same
    });
    terms
}
