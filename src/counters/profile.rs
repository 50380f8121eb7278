//! The measures by which providers of sets are compared.

use std::fmt;
use std::time::Duration;

use super::{Algorithm, SetSize};

/// One of the services of [`Sets`](super::Sets). It prints as its method's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Service {
    /// The empty set.
    Empty,
    /// A set from regions.
    Represent,
    /// The union of two sets.
    Union,
    /// The intersection of two sets.
    Intersect,
    /// The difference of two sets.
    Difference,
    /// The test for emptiness.
    IsEmpty,
    /// The predecessors by one rule.
    Pre,
    /// The predecessors by all rules.
    PreAll,
    /// Listing a set, dropping the regions that invariants exclude, and representing the rest.
    Prune,
}

impl Service {
    /// The name of the service's method.
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Represent => "represent",
            Self::Union => "union",
            Self::Intersect => "intersect",
            Self::Difference => "difference",
            Self::IsEmpty => "is_empty",
            Self::Pre => "pre",
            Self::PreAll => "pre_all",
            Self::Prune => "prune",
        }
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What the calls of one service took. A mean is a total divided by [`Self::calls`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ServiceProfile {
    /// The service.
    pub service: Service,
    /// How often it was called.
    pub calls: u64,
    /// The time of all calls.
    pub total_time: Duration,
    /// The time of the longest call.
    pub max_time: Duration,
    /// The bytes of all calls' results, and of what they added to shared tables.
    pub total_memory: u64,
    /// The most bytes of one call.
    pub max_memory: u64,
    /// The size of all calls' operands, in the provider's unit.
    pub total_operands: u64,
    /// The greatest size of one call's operands.
    pub max_operands: u64,
}

/// What a [`Search`](super::Search) took, without the building and checking of its evidence.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// The rounds of the main loop.
    pub steps: u64,
    /// The time in all services, which leaves out the time that measuring takes.
    pub time: Duration,
    /// The time of the longest round.
    pub max_step_time: Duration,
    /// The most bytes in sets and shared tables at one time.
    pub peak_memory: u64,
    /// The size of the last set of reached states, which is the fixpoint if the run got there.
    pub reached: SetSize,
    /// The size of the largest set, in the provider's unit.
    pub max_set_units: u64,
    /// The provider's unit.
    pub unit: String,
    /// The services that were called, in order of their first call.
    pub services: Vec<ServiceProfile>,
    /// The [name](super::Sets::name) of the provider.
    pub(crate) sets: String,
    pub(crate) algorithm: Algorithm,
    pub(crate) pruning: bool,
}

impl Profile {
    pub(super) fn record(&mut self, service: Service, time: Duration, memory: u64, operands: u64) {
        let at = self
            .services
            .iter()
            .position(|entry| entry.service == service)
            .unwrap_or_else(|| {
                self.services.push(ServiceProfile {
                    service,
                    calls: 0,
                    total_time: Duration::ZERO,
                    max_time: Duration::ZERO,
                    total_memory: 0,
                    max_memory: 0,
                    total_operands: 0,
                    max_operands: 0,
                });
                self.services.len() - 1
            });
        let entry = &mut self.services[at];
        entry.calls += 1;
        entry.total_time += time;
        entry.max_time = entry.max_time.max(time);
        entry.total_memory = entry.total_memory.saturating_add(memory);
        entry.max_memory = entry.max_memory.max(memory);
        entry.total_operands = entry.total_operands.saturating_add(operands);
        entry.max_operands = entry.max_operands.max(operands);
        self.time += time;
    }
}
