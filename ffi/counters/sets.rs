//! Providers of sets of states: the built-in ones, and those that C plugs in.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::rc::Rc;

use crate::Result;
use crate::backward::{
    Allowance, Antichains, Region, Rule, SafetyReport, Search, SetSize, Sets, SharingTrees,
    check_sets,
};
use crate::ffi::base::boundary::{
    UserData, bad_argument, callback_result, create, guard, placet_str, read_table, required,
};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::counters::region::{
    placet_bound, placet_region, placet_regions, placet_rule, placet_term, placet_update,
};
use crate::run::Budget;

/// How large a set is.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct placet_set_size {
    /// Its symbolic states: the regions that it lists.
    pub regions: u64,
    /// Its size in the provider's own unit.
    pub units: u64,
    /// The memory that it takes.
    pub bytes: usize,
}

/// A provider of sets of states. A set is a pointer that only the provider looks into.
///
/// Every service acts on what a set denotes, exactly, except `difference`. One that returns
/// `PLACET_OK` has stored a new set in `out`, which placet later passes once to `release`. Any
/// other status ends the run as unknown. Arguments are lent for the call. The budget is looked at
/// between calls.
#[repr(C)]
pub struct placet_set_callbacks {
    /// `sizeof(placet_set_callbacks)`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called when the provider is freed. May be NULL.
    pub destroy: Option<extern "C" fn(user: *mut c_void)>,
    /// What `placet_set_size.units` counts, such as "nodes". It is copied.
    pub unit: placet_str,
    /// Announces a run on states of that many variables. No set is alive then. May be NULL.
    pub begin: Option<extern "C" fn(user: *mut c_void, variables: usize) -> i32>,
    /// Frees a set.
    pub release: Option<extern "C" fn(user: *mut c_void, set: *mut c_void)>,
    /// The union of `regions`, none of which is empty. With no regions, the empty set.
    pub represent: Option<
        extern "C" fn(
            user: *mut c_void,
            regions: *const placet_regions,
            out: *mut *mut c_void,
        ) -> i32,
    >,
    /// Adds the states of `other` to `*set`. It may put another pointer there, and free the old one.
    pub unite: Option<
        extern "C" fn(user: *mut c_void, set: *mut *mut c_void, other: *const c_void) -> i32,
    >,
    /// The states in both sets.
    pub intersect: Option<
        extern "C" fn(
            user: *mut c_void,
            left: *const c_void,
            right: *const c_void,
            out: *mut *mut c_void,
        ) -> i32,
    >,
    /// Any set between the true difference and `left` that is empty whenever the true difference is.
    pub difference: Option<
        extern "C" fn(
            user: *mut c_void,
            left: *const c_void,
            right: *const c_void,
            out: *mut *mut c_void,
        ) -> i32,
    >,
    /// Whether the set holds no state.
    pub is_empty: Option<extern "C" fn(user: *mut c_void, set: *const c_void) -> bool>,
    /// The states from which any of `count` rules leads into `set`. Algorithms 1 and 2 pass one
    /// rule at a time. See `placet_regions_add_predecessors`.
    pub pre: Option<
        extern "C" fn(
            user: *mut c_void,
            rules: *const placet_rule,
            count: usize,
            set: *const c_void,
            out: *mut *mut c_void,
        ) -> i32,
    >,
    /// Adds to `out` regions that are not empty and make up the set. It may stop after `limit`.
    pub regions: Option<
        extern "C" fn(
            user: *mut c_void,
            set: *const c_void,
            limit: usize,
            out: *mut placet_regions,
        ) -> i32,
    >,
    /// How large the set is. May be NULL.
    pub measure: Option<extern "C" fn(user: *mut c_void, set: *const c_void) -> placet_set_size>,
}

struct Table {
    callbacks: placet_set_callbacks,
    user: UserData,
    unit: String,
}

struct Plugged(Rc<Table>);

struct PluggedSet {
    pointer: *mut c_void,
    table: Rc<Table>,
}

impl Drop for PluggedSet {
    fn drop(&mut self) {
        if let Some(release) = self.table.callbacks.release {
            release(self.table.user.pointer(), self.pointer);
        }
    }
}

impl Plugged {
    fn user(&self) -> *mut c_void {
        self.0.user.pointer()
    }

    /// Calls a service that makes a set.
    fn make<F>(
        &self,
        name: &str,
        service: Option<F>,
        call: impl FnOnce(F, *mut *mut c_void) -> i32,
    ) -> Result<PluggedSet> {
        let mut pointer = std::ptr::null_mut();
        callback_result(call(required(service)?, &raw mut pointer), name)?;
        Ok(PluggedSet {
            pointer,
            table: Rc::clone(&self.0),
        })
    }
}

impl Sets for Plugged {
    type Set = PluggedSet;

    fn unit(&self) -> &str {
        &self.0.unit
    }

    fn begin(&mut self, variables: usize) -> Result<()> {
        callback_result(
            self.0
                .callbacks
                .begin
                .map_or(0, |begin| begin(self.user(), variables)),
            "begin",
        )
    }

    fn represent(&mut self, regions: &[Region], _: &Allowance) -> Result<PluggedSet> {
        let regions = placet_regions(regions.iter().map(placet_bound::all).collect());
        self.make("represent", self.0.callbacks.represent, |call, out| {
            call(self.user(), &regions, out)
        })
    }

    fn union(
        &mut self,
        mut left: PluggedSet,
        right: &PluggedSet,
        _: &Allowance,
    ) -> Result<PluggedSet> {
        let status =
            required(self.0.callbacks.unite)?(self.user(), &raw mut left.pointer, right.pointer);
        callback_result(status, "unite").map(|()| left)
    }

    fn intersect(
        &mut self,
        left: &PluggedSet,
        right: &PluggedSet,
        _: &Allowance,
    ) -> Result<PluggedSet> {
        self.make("intersect", self.0.callbacks.intersect, |call, out| {
            call(self.user(), left.pointer, right.pointer, out)
        })
    }

    fn difference(
        &mut self,
        left: &PluggedSet,
        right: &PluggedSet,
        _: &Allowance,
    ) -> Result<PluggedSet> {
        self.make("difference", self.0.callbacks.difference, |call, out| {
            call(self.user(), left.pointer, right.pointer, out)
        })
    }

    fn is_empty(&mut self, set: &PluggedSet, _: &Allowance) -> Result<bool> {
        Ok(required(self.0.callbacks.is_empty)?(
            self.user(),
            set.pointer,
        ))
    }

    fn pre(&mut self, rule: &Rule, set: &PluggedSet, allowance: &Allowance) -> Result<PluggedSet> {
        self.pre_all(std::slice::from_ref(rule), set, allowance)
    }

    fn pre_all(&mut self, rules: &[Rule], set: &PluggedSet, _: &Allowance) -> Result<PluggedSet> {
        let held: Vec<HeldRule> = rules.iter().map(HeldRule::new).collect();
        let lent: Vec<placet_rule> = held.iter().map(HeldRule::lend).collect();
        self.make("pre", self.0.callbacks.pre, |call, out| {
            call(self.user(), lent.as_ptr(), lent.len(), set.pointer, out)
        })
    }

    fn regions(&mut self, set: &PluggedSet, limit: usize, _: &Allowance) -> Result<Vec<Region>> {
        let mut listed = placet_regions::default();
        let status =
            required(self.0.callbacks.regions)?(self.user(), set.pointer, limit, &raw mut listed);
        callback_result(status, "regions")?;
        listed
            .0
            .iter()
            .take(limit)
            .map(|bounds| placet_region::lend(bounds).read())
            .collect()
    }

    fn size(&mut self, set: &PluggedSet) -> SetSize {
        let size = self
            .0
            .callbacks
            .measure
            .map(|measure| measure(self.user(), set.pointer))
            .unwrap_or_default();
        SetSize::new(size.regions, size.units, size.bytes)
    }
}

/// The arrays that a lent `placet_rule` points into.
struct HeldRule {
    guard: Vec<placet_bound>,
    updates: Vec<placet_update>,
    _sums: Vec<Vec<placet_term>>,
}

impl HeldRule {
    fn new(rule: &Rule) -> Self {
        let (mut updates, mut sums) = (Vec::new(), Vec::new());
        for update in rule.updates() {
            let terms = update
                .terms()
                .iter()
                .map(|&(variable, weight)| placet_term {
                    variable: variable.index(),
                    weight,
                });
            let sum: Vec<placet_term> = terms.collect();
            updates.push(placet_update {
                variable: update.variable().index(),
                terms: sum.as_ptr(),
                term_count: sum.len(),
                constant: update.constant(),
            });
            sums.push(sum);
        }
        Self {
            guard: placet_bound::all(rule.guard()),
            updates,
            _sums: sums,
        }
    }

    fn lend(&self) -> placet_rule {
        placet_rule {
            guard: placet_region::lend(&self.guard),
            updates: self.updates.as_ptr(),
            update_count: self.updates.len(),
        }
    }
}

/// What is done with a provider, whatever its type of set.
trait Provider {
    fn search(&mut self, search: &Search, budget: &Budget) -> SafetyReport;
    fn check(&mut self, budget: &Budget) -> Result<()>;
}

impl<S: Sets> Provider for S {
    fn search(&mut self, search: &Search, budget: &Budget) -> SafetyReport {
        search.check(self, budget)
    }

    fn check(&mut self, budget: &Budget) -> Result<()> {
        check_sets(self, budget)
    }
}

/// A provider of sets, for `placet_machine_search`.
pub struct placet_sets(Box<dyn Provider>);

impl placet_sets {
    pub(crate) fn search(&mut self, search: &Search, budget: &Budget) -> SafetyReport {
        self.0.search(search, budget)
    }
}

/// The provider that keeps a set as an indexed antichain of boxes.
#[unsafe(no_mangle)]
pub extern "C" fn placet_sets_antichains() -> Box<placet_sets> {
    Box::new(placet_sets(Box::new(Antichains::new())))
}

/// The provider that keeps sets as interval sharing trees.
#[unsafe(no_mangle)]
pub extern "C" fn placet_sets_sharing_trees() -> Box<placet_sets> {
    Box::new(placet_sets(Box::new(SharingTrees::new())))
}

/// The provider with these callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_sets_new(
    callbacks: *const placet_set_callbacks,
    out: Option<&mut MaybeUninit<Box<placet_sets>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    // SAFETY: the caller's table has the size that it states, and all zeros is a valid table.
    let table = unsafe { read_table(callbacks) };
    // The user data is taken over first, so that it is destroyed whatever fails.
    let table = table.map(|table| (UserData::new(table.user, table.destroy), table));
    create(out, error, || {
        let (user, callbacks) = table?;
        let placet_set_callbacks {
            release: Some(_),
            represent: Some(_),
            unite: Some(_),
            intersect: Some(_),
            difference: Some(_),
            is_empty: Some(_),
            pre: Some(_),
            regions: Some(_),
            ..
        } = callbacks
        else {
            return Err(bad_argument("a required callback is null"));
        };
        let unit = callbacks.unit.text()?.to_owned();
        Ok(placet_sets(Box::new(Plugged(Rc::new(Table {
            callbacks,
            user,
            unit,
        })))))
    })
}

/// Tests every service of a provider on a fixed series of small sets and rules. A breach of the
/// contract is `PLACET_ERROR_CALLBACK`, and the message names the service.
#[unsafe(no_mangle)]
pub extern "C" fn placet_sets_check(
    sets: Option<&mut placet_sets>,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(sets)?
            .0
            .check(&placet_budget::or_unlimited(budget))
    })
}

/// Frees the provider.
#[unsafe(no_mangle)]
pub extern "C" fn placet_sets_free(sets: Option<Box<placet_sets>>) {
    drop(sets);
}
