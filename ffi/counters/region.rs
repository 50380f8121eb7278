//! Regions and rules of counter machines, as C passes them.

use std::mem::MaybeUninit;

use crate::Result;
use crate::backward::{Bound, Region, Rule, VariableId};
use crate::ffi::base::boundary::{guard, required, slice};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};

use crate::backward::Allowance;

/// The `at_most` of a bound that has no upper limit.
pub const PLACET_NO_LIMIT: u64 = 0xffff_ffff_ffff_ffff;

/// The values that a region allows one variable.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_bound {
    /// The variable, numbered from 0.
    pub variable: usize,
    /// The least value.
    pub at_least: u64,
    /// The greatest value, or `PLACET_NO_LIMIT`.
    pub at_most: u64,
}

impl placet_bound {
    pub(crate) fn all(region: &Region) -> Vec<Self> {
        let convert = |bound: &Bound| Self {
            variable: bound.variable().index(),
            at_least: bound.at_least(),
            at_most: bound.at_most().unwrap_or(PLACET_NO_LIMIT),
        };
        region.bounds().iter().map(convert).collect()
    }
}

/// A box of states: those within all of some bounds. A variable without a bound is free. In a
/// region that placet lends, the bounds are sorted by variable and no variable has two.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_region {
    /// The bounds. It may be NULL if `count` is 0.
    pub bounds: *const placet_bound,
    /// The number of bounds.
    pub count: usize,
}

impl placet_region {
    pub(crate) fn lend(bounds: &[placet_bound]) -> Self {
        Self {
            bounds: bounds.as_ptr(),
            count: bounds.len(),
        }
    }

    pub(crate) fn read(self) -> Result<Region> {
        // SAFETY: only C makes one from raw parts, and promises that they are valid for the call.
        let bounds = unsafe { slice(self.bounds, self.count) }?.iter();
        Ok(bounds
            .map(|bound| {
                Bound::new(
                    VariableId::new(bound.variable),
                    bound.at_least,
                    Some(bound.at_most),
                )
            })
            .collect())
    }
}

/// A variable with its weight in a sum.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_term {
    /// The variable, numbered from 0.
    pub variable: usize,
    /// What its value is multiplied by.
    pub weight: u64,
}

/// # Safety
/// `terms` is null or points to `count` terms.
pub(crate) unsafe fn read_terms(
    terms: *const placet_term,
    count: usize,
) -> Result<Vec<(VariableId, u64)>> {
    // SAFETY: by this function's contract.
    let terms = unsafe { slice(terms, count) }?.iter();
    Ok(terms
        .map(|term| (VariableId::new(term.variable), term.weight))
        .collect())
}

/// The new value of a variable: a weighted sum of old values, plus a constant.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_update {
    /// The variable that is assigned.
    pub variable: usize,
    /// The sum. It may be NULL if `term_count` is 0.
    pub terms: *const placet_term,
    /// The number of terms.
    pub term_count: usize,
    /// What is added to the sum.
    pub constant: i64,
}

/// A guard and simultaneous updates. The rule is disabled where a result would be negative.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_rule {
    /// The states in which the rule may fire.
    pub guard: placet_region,
    /// The updates. Other variables keep their values. It may be NULL if `update_count` is 0.
    pub updates: *const placet_update,
    /// The number of updates.
    pub update_count: usize,
}

impl placet_rule {
    pub(crate) fn read(&self) -> Result<Rule> {
        // SAFETY: only C makes one from raw parts, and promises that they are valid for the call.
        let updates = unsafe { slice(self.updates, self.update_count) }?;
        updates
            .iter()
            .try_fold(Rule::new(self.guard.read()?), |rule, update| {
                // SAFETY: as above.
                let terms = unsafe { read_terms(update.terms, update.term_count) }?;
                Ok(rule.assign(VariableId::new(update.variable), terms, update.constant))
            })
    }
}

/// A growing list of regions.
#[derive(Default)]
pub struct placet_regions(pub(crate) Vec<Vec<placet_bound>>);

/// An empty list.
#[unsafe(no_mangle)]
pub extern "C" fn placet_regions_new() -> Box<placet_regions> {
    Box::default()
}

/// Adds a copy of `region`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_regions_add(
    regions: Option<&mut placet_regions>,
    region: placet_region,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(regions)?
            .0
            .push(placet_bound::all(&region.read()?));
        Ok(())
    })
}

/// Adds the boxes that make up the states from which `rule` leads into `region`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_regions_add_predecessors(
    regions: Option<&mut placet_regions>,
    rule: Option<&placet_rule>,
    region: placet_region,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let allowance = Allowance::new(&placet_budget::or_unlimited(budget));
        let found = required(rule)?
            .read()?
            .predecessors(&region.read()?, &allowance)?;
        required(regions)?
            .0
            .extend(found.iter().map(placet_bound::all));
        Ok(())
    })
}

/// The number of regions.
#[unsafe(no_mangle)]
pub extern "C" fn placet_regions_count(regions: Option<&placet_regions>) -> usize {
    regions.map_or(0, |regions| regions.0.len())
}

/// Lends a region, or one without bounds if there is none at `index`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_regions_get(
    regions: Option<&placet_regions>,
    index: usize,
) -> placet_region {
    placet_region::lend(
        regions
            .and_then(|regions| regions.0.get(index))
            .map_or(&[], Vec::as_slice),
    )
}

/// Frees a list that `placet_regions_new` made.
#[unsafe(no_mangle)]
pub extern "C" fn placet_regions_free(regions: Option<Box<placet_regions>>) {
    drop(regions);
}
