//! Breadth-first backward search with no shortcut, over any provider of sets.

use std::sync::Arc;
use std::time::Instant;

use super::invariants::Invariants;
use super::report::Claim;
use super::{
    Allowance, Certificate, CounterMachine, Profile, Region, SafetyReport, Service, SetSize, Sets,
};
use crate::base::{Budget, Meter};
use crate::{Error, ErrorKind, Result};

/// The algorithms of the Babylon project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Algorithm 1: reach the fixpoint rule by rule, then look for an initial state.
    Plain,
    /// Algorithm 2: look for an initial state in every round.
    #[default]
    OnTheFly,
    /// Algorithm 3: as Algorithm 2, with all rules in one call of [`Sets::pre_all`].
    FullySymbolic,
}

/// The search by which providers of [`Sets`] are compared. Its report has a [`Profile`].
///
/// ```
/// use placet::backward::{Algorithm, Example, Safety, Search, SharingTrees};
///
/// let machine = Example::find("peterson")?.machine(1)?;
/// let search = Search::new(&machine).algorithm(Algorithm::FullySymbolic).pruning(true);
/// let report = search.check(&mut SharingTrees::new(), &placet::run::Budget::new());
/// assert_eq!(report.verdict(), &Safety::Safe);
/// println!("{} steps", report.profile().unwrap().steps);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    machine: Arc<CounterMachine>,
    algorithm: Algorithm,
    pruning: bool,
}

impl Search {
    /// Algorithm 2 on `machine`, without pruning.
    pub fn new(machine: &CounterMachine) -> Self {
        Self {
            machine: Arc::new(machine.clone()),
            algorithm: Algorithm::default(),
            pruning: false,
        }
    }

    /// Chooses the algorithm.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// Whether each frontier loses the regions that linear invariants exclude. These are computed
    /// before the search, and are the same for every provider.
    pub fn pruning(self, pruning: bool) -> Self {
        Self { pruning, ..self }
    }

    /// Runs the search. Its evidence is checked, so a faulty provider cannot cause a wrong verdict.
    pub fn check<S: Sets>(&self, sets: &mut S, budget: &Budget) -> SafetyReport {
        let allowance = Allowance::new(budget);
        let profile = Profile {
            unit: sets.unit().to_owned(),
            sets: sets.name().to_owned(),
            algorithm: self.algorithm,
            pruning: self.pruning,
            ..Profile::default()
        };
        let mut run = MeasuredRun {
            search: self,
            sets,
            allowance: &allowance,
            profile,
            held: 0,
        };
        let claim = run.search();
        allowance.meter.release(run.held);
        let mut report = SafetyReport::confirm(&self.machine, claim, &allowance.meter);
        report.profile = Some(run.profile);
        report
    }

    fn invariants(&self, meter: &Meter) -> Result<Invariants> {
        let mut invariants = Invariants::new(Arc::clone(&self.machine), meter)?;
        for variable in self.machine.variables() {
            if let Some(probe) = invariants.probe(variable) {
                invariants.learn(&probe, usize::MAX, meter)?;
            }
        }
        Ok(invariants)
    }
}

struct Measured<T> {
    set: T,
    size: SetSize,
}

struct MeasuredRun<'a, S> {
    search: &'a Search,
    sets: &'a mut S,
    allowance: &'a Allowance,
    profile: Profile,
    /// The bytes of the sets that are alive.
    held: usize,
}

impl<S: Sets> MeasuredRun<'_, S> {
    fn search(&mut self) -> Result<Claim> {
        let (
            Search {
                machine,
                algorithm,
                pruning,
            },
            meter,
        ) = (self.search, &self.allowance.meter);
        machine.check_question()?;
        let mut invariants = pruning.then(|| self.search.invariants(meter)).transpose()?;
        self.sets.begin(machine.variable_count())?;
        let mut frontier = self.make(Service::Represent, &[], |sets, allowance| {
            sets.represent(&machine.targets, allowance)
        })?;
        let initial = self.make(Service::Represent, &[], |sets, allowance| {
            sets.represent(&machine.initial, allowance)
        })?;
        let mut reached =
            self.make(Service::Empty, &[], |sets, allowance| sets.empty(allowance))?;
        // Every frontier is kept, as a witness steps through them.
        let mut layers = Vec::new();
        loop {
            let start = self.profile.time;
            if let Some(invariants) = &mut invariants {
                frontier = self.prune(frontier, invariants)?;
            }
            if self.is_empty(&frontier)? {
                break;
            }
            self.profile.steps += 1;
            reached = self.unite(reached, &frontier)?;
            self.profile.reached = reached.size;
            meter.count("regions", reached.size.regions)?;
            if *algorithm != Algorithm::Plain && self.meet(&initial, &reached)? {
                layers.push(frontier.set);
                return self.witness(&initial.set, &layers);
            }
            let before = self.predecessors(&frontier)?;
            layers.push(frontier.set);
            frontier = self.make(
                Service::Difference,
                &[before.size, reached.size],
                |sets, allowance| sets.difference(&before.set, &reached.set, allowance),
            )?;
            self.forget(before.size);
            self.profile.max_step_time = self.profile.max_step_time.max(self.profile.time - start);
        }
        if *algorithm == Algorithm::Plain && self.meet(&initial, &reached)? {
            return self.witness(&initial.set, &layers);
        }
        let inequalities = invariants.map_or(Vec::new(), |invariants| invariants.known);
        Ok(Claim::Safe(Certificate {
            inequalities,
            regions: self.regions(&reached.set, usize::MAX)?,
        }))
    }

    fn predecessors(&mut self, frontier: &Measured<S::Set>) -> Result<Measured<S::Set>> {
        let rules = &self.search.machine.rules;
        if self.search.algorithm == Algorithm::FullySymbolic {
            return self.make(Service::PreAll, &[frontier.size], |sets, allowance| {
                sets.pre_all(rules, &frontier.set, allowance)
            });
        }
        let mut all = self.make(Service::Empty, &[], |sets, allowance| sets.empty(allowance))?;
        for rule in rules {
            let before = self.make(Service::Pre, &[frontier.size], |sets, allowance| {
                sets.pre(rule, &frontier.set, allowance)
            })?;
            all = self.unite(all, &before)?;
            self.forget(before.size);
        }
        Ok(all)
    }

    fn prune(
        &mut self,
        frontier: Measured<S::Set>,
        invariants: &mut Invariants,
    ) -> Result<Measured<S::Set>> {
        let machine = &self.search.machine;
        let pruned = self.make(Service::Prune, &[frontier.size], |sets, allowance| {
            let mut kept = Vec::new();
            for region in sets.regions(&frontier.set, usize::MAX, allowance)? {
                let mut work = 1;
                machine.check_region(&region)?;
                if !invariants.excludes(&region, &mut work) {
                    kept.push(region);
                }
                allowance.spend(work)?;
            }
            sets.represent(&kept, allowance)
        });
        self.forget(frontier.size);
        pruned
    }

    fn unite(
        &mut self,
        left: Measured<S::Set>,
        right: &Measured<S::Set>,
    ) -> Result<Measured<S::Set>> {
        self.forget(left.size);
        self.make(
            Service::Union,
            &[left.size, right.size],
            |sets, allowance| sets.union(left.set, &right.set, allowance),
        )
    }

    fn meet(&mut self, left: &Measured<S::Set>, right: &Measured<S::Set>) -> Result<bool> {
        let common = self.make(
            Service::Intersect,
            &[left.size, right.size],
            |sets, allowance| sets.intersect(&left.set, &right.set, allowance),
        )?;
        self.forget(common.size);
        Ok(!self.is_empty(&common)?)
    }

    fn is_empty(&mut self, operand: &Measured<S::Set>) -> Result<bool> {
        let start = Instant::now();
        let empty = self.sets.is_empty(&operand.set, self.allowance);
        self.profile
            .record(Service::IsEmpty, start.elapsed(), 0, operand.size.units);
        empty
    }

    /// Calls a service that gives a set, and measures it.
    fn make(
        &mut self,
        service: Service,
        operands: &[SetSize],
        call: impl FnOnce(&mut S, &Allowance) -> Result<S::Set>,
    ) -> Result<Measured<S::Set>> {
        self.allowance.meter.poll()?;
        let (shared_before, start) = (self.sets.shared_bytes(), Instant::now());
        let result = call(self.sets, self.allowance);
        let time = start.elapsed();
        let size = result
            .as_ref()
            .map_or(SetSize::default(), |set| self.sets.size(set));
        let shared = self.sets.shared_bytes();
        let memory = size
            .bytes
            .saturating_add(shared.saturating_sub(shared_before));
        let operands = operands
            .iter()
            .fold(0_u64, |sum, size| sum.saturating_add(size.units));
        self.profile.record(service, time, memory as u64, operands);
        self.profile.max_set_units = self.profile.max_set_units.max(size.units);
        self.allowance.meter.charge(size.bytes)?;
        self.held += size.bytes;
        self.profile.peak_memory = self
            .profile
            .peak_memory
            .max(self.held.saturating_add(shared) as u64);
        self.allowance.fit(shared)?;
        Ok(Measured { set: result?, size })
    }

    fn forget(&mut self, size: SetSize) {
        self.allowance.meter.release(size.bytes);
        self.held -= size.bytes;
    }

    fn regions(&mut self, set: &S::Set, limit: usize) -> Result<Vec<Region>> {
        let regions = self.sets.regions(set, limit, self.allowance)?;
        regions
            .iter()
            .try_for_each(|region| self.search.machine.check_region(region))?;
        Ok(regions)
    }

    /// The least state of some region in both sets.
    fn common_state(&mut self, left: &S::Set, right: &S::Set) -> Result<Option<Vec<u64>>> {
        let common = self.sets.intersect(left, right, self.allowance)?;
        let variables = self.search.machine.variable_count();
        Ok(self
            .regions(&common, 1)?
            .first()
            .map(|region| region.corner(variables)))
    }

    /// A shortest run: from the first layer with an initial state, through each earlier one.
    fn witness(&mut self, initial: &S::Set, layers: &[S::Set]) -> Result<Claim> {
        for (depth, layer) in layers.iter().enumerate() {
            if let Some(initial) = self.common_state(initial, layer)? {
                let mut state = initial.clone();
                let steps = layers[..depth]
                    .iter()
                    .rev()
                    .map(|next| self.step_into(next, &mut state));
                return Ok(Claim::Unsafe {
                    rules: steps.collect::<Result<_>>()?,
                    initial,
                });
            }
        }
        Err(inconsistent())
    }

    fn step_into(&mut self, layer: &S::Set, state: &mut Vec<u64>) -> Result<usize> {
        let mut failure = inconsistent();
        for (position, rule) in self.search.machine.rules.iter().enumerate() {
            self.allowance.spend(1 + state.len() / 8)?;
            let mut next = state.clone();
            match rule.fire(&mut next) {
                Err(error) if error.kind() == ErrorKind::Overflow => failure = error,
                Err(_) => {}
                Ok(()) => {
                    let point = self
                        .sets
                        .represent(&[Region::point(&next)], self.allowance)?;
                    if self.common_state(&point, layer)?.is_some() {
                        *state = next;
                        return Ok(position);
                    }
                }
            }
        }
        Err(failure)
    }
}

fn inconsistent() -> Error {
    Error::new(
        ErrorKind::Callback,
        "the provider's sets hold no run into the target",
    )
}
