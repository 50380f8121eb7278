//! The services that a representation of sets of states provides.

mod antichain;
mod conformance;
mod sharing_tree;

pub use antichain::{Antichain, Antichains};
pub use conformance::check_sets;
pub use sharing_tree::{SharingTree, SharingTrees};

use super::{Region, Rule};
use crate::Result;
use crate::base::{Budget, Meter};

/// The running account of a [`Budget`], which a service consults while it works.
pub struct Allowance {
    pub(super) meter: Meter,
}

impl Allowance {
    /// Opens an account. A [`Search`](super::Search) opens its own.
    pub fn new(budget: &Budget) -> Self {
        Self {
            meter: Meter::new(budget),
        }
    }

    /// Accounts for `steps` of some tens of nanoseconds each, and fails once the run should stop.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<()> {
        Ok(self.meter.spend(steps)?)
    }

    /// Fails unless the memory limit has room for `bytes`, beside the sets that the search holds.
    #[inline]
    pub fn fit(&self, bytes: usize) -> Result<()> {
        if bytes as u64 > self.meter.memory_left() {
            return Err(crate::base::Stop::Memory.into());
        }
        Ok(())
    }
}

/// How large a set is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SetSize {
    /// Its symbolic states: the regions that it lists.
    pub regions: u64,
    /// Its size in the provider's own [unit](Sets::unit).
    pub units: u64,
    /// The memory that it takes and shares with no other set.
    pub bytes: usize,
}

impl SetSize {
    /// A size with these members.
    pub fn new(regions: u64, units: u64, bytes: usize) -> Self {
        Self {
            regions,
            units,
            bytes,
        }
    }
}

/// A provider of sets of states. Every service acts on what a set denotes, exactly, except
/// [`Self::difference`]. [`check_sets`] tests a provider against this contract.
pub trait Sets {
    /// A set of states.
    type Set;

    /// What reports call the provider.
    fn name(&self) -> &str {
        "custom"
    }

    /// What [`SetSize::units`] counts, such as `"nodes"`.
    fn unit(&self) -> &str;

    /// Announces a run on states of that many `variables`. No earlier set is used after this.
    fn begin(&mut self, _variables: usize) -> Result<()> {
        Ok(())
    }

    /// The empty set.
    fn empty(&mut self, allowance: &Allowance) -> Result<Self::Set> {
        self.represent(&[], allowance)
    }

    /// The union of `regions`, none of which is empty.
    fn represent(&mut self, regions: &[Region], allowance: &Allowance) -> Result<Self::Set>;

    /// The states in either set.
    fn union(
        &mut self,
        left: Self::Set,
        right: &Self::Set,
        allowance: &Allowance,
    ) -> Result<Self::Set>;

    /// The states in both sets.
    fn intersect(
        &mut self,
        left: &Self::Set,
        right: &Self::Set,
        allowance: &Allowance,
    ) -> Result<Self::Set>;

    /// Any set between the true difference and `left` that is empty whenever the true difference is.
    ///
    /// The latitude is there because upward-closed sets are not closed under difference.
    fn difference(
        &mut self,
        left: &Self::Set,
        right: &Self::Set,
        allowance: &Allowance,
    ) -> Result<Self::Set>;

    /// Whether the set holds no state.
    fn is_empty(&mut self, set: &Self::Set, allowance: &Allowance) -> Result<bool>;

    /// The states from which `rule` leads into `set`. See [`Rule::predecessors`].
    fn pre(&mut self, rule: &Rule, set: &Self::Set, allowance: &Allowance) -> Result<Self::Set>;

    /// The states from which any of `rules` leads into `set`.
    fn pre_all(
        &mut self,
        rules: &[Rule],
        set: &Self::Set,
        allowance: &Allowance,
    ) -> Result<Self::Set> {
        rules.iter().try_fold(self.empty(allowance)?, |all, rule| {
            let before = self.pre(rule, set, allowance)?;
            self.union(all, &before, allowance)
        })
    }

    /// Regions that are not empty and together make up the set, or the first `limit` of them.
    ///
    /// Evidence and pruning need this. It is not a part of the comparison.
    fn regions(
        &mut self,
        set: &Self::Set,
        limit: usize,
        allowance: &Allowance,
    ) -> Result<Vec<Region>>;

    /// How large the set is.
    fn size(&mut self, set: &Self::Set) -> SetSize;

    /// The memory in tables that all sets share.
    fn shared_bytes(&self) -> usize {
        0
    }
}

impl std::fmt::Debug for Allowance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Allowance").finish_non_exhaustive()
    }
}
