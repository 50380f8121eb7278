//! Which faults have happened, given the labels that were seen, and whether one can always tell.
//!
//! A supervisor sees each visible transition as its label, or as its name if it has none. An
//! *explanation* is a firing sequence with exactly the labels that were seen, and with silent
//! transitions anywhere, the end included. A fault is a transition.
//!
//! ```
//! use placet::diagnosis::{Diagnoser, Status};
//! use placet::{formats::Reader, run::Budget};
//!
//! let budget = Budget::new();
//! let net = Reader::new().read_file("examples/nets/valve.pn", &budget)?;
//! let stick = net.find_transition("stick").unwrap();
//! let mut monitor = Diagnoser::new(&net, &[stick])?.monitor();
//! monitor.observe("open");
//! assert_eq!(monitor.diagnosis(&budget)?.faults()[0].status(), &Status::Possible);
//! monitor.observe("dry");
//! let diagnosis = monitor.explain(&budget)?;
//! assert_eq!(diagnosis.faults()[0].status(), &Status::Certain);
//! assert!(diagnosis.explanation().unwrap().steps().contains(&stick));
//! # Ok::<(), placet::Error>(())
//! ```

mod group;
mod monitor;
mod outcome;
mod plant;
mod product;
mod search;
mod twin;

use std::fmt;
use std::sync::Arc;

pub use monitor::Monitor;
pub use outcome::{Diagnosability, Diagnosis, Finding, Status};
use plant::Plant;

use crate::base::{Budget, Meter};
use crate::net::Net;
use crate::{Result, TransitionId};

/// A net with the faults to look for. Clones are cheap.
#[derive(Clone)]
#[must_use]
pub struct Diagnoser(Arc<Plant>);

impl Diagnoser {
    /// A diagnoser of `faults`, which may be silent or visible. One that is repeated counts once.
    pub fn new(net: &Net, faults: &[TransitionId]) -> Result<Self> {
        Self::hiding(net, faults, &[])
    }

    /// [`Self::new`] for a supervisor to whom the `hidden` transitions are silent too.
    pub fn hiding(net: &Net, faults: &[TransitionId], hidden: &[TransitionId]) -> Result<Self> {
        Plant::new(net, faults, hidden).map(|plant| Self(Arc::new(plant)))
    }

    /// The net.
    pub fn net(&self) -> &Net {
        &self.0.net
    }

    /// The faults, in the order of every result.
    pub fn faults(&self) -> &[TransitionId] {
        &self.0.faults
    }

    /// The status of each fault after one sequence of labels, with explanations.
    pub fn diagnose(&self, labels: &[impl AsRef<str>], budget: &Budget) -> Result<Diagnosis> {
        self.diagnose_sensors(&[labels], budget)
    }

    /// [`Self::diagnose`] for a sequence from each sensor, when the order among sensors is lost.
    ///
    /// Each visible firing is seen by exactly one sensor.
    pub fn diagnose_sensors<Label: AsRef<str>>(
        &self,
        sequences: &[impl AsRef<[Label]>],
        budget: &Budget,
    ) -> Result<Diagnosis> {
        let mut monitor = self.monitor();
        for (sensor, labels) in sequences.iter().enumerate() {
            for label in labels.as_ref() {
                monitor.observe_at(sensor, label.as_ref());
            }
        }
        monitor.explain(budget)
    }

    /// A monitor that has seen nothing yet, and takes one label at a time.
    pub fn monitor(&self) -> Monitor {
        Monitor::new(Arc::clone(&self.0))
    }

    /// For each fault, whether no two endless runs show the same endless sequence of labels, one
    /// with the fault and one without. Fairness is ignored.
    ///
    /// On an unbounded net this may not end without a budget.
    pub fn diagnosability(&self, budget: &Budget) -> Result<Vec<Diagnosability>> {
        let (meter, faults) = (Meter::new(budget), self.faults());
        let judge = |(position, &fault)| {
            let share = meter.share(1.0 / (faults.len() - position) as f64, 1.0);
            twin::judge(&self.0, fault, &share)
        };
        faults.iter().enumerate().map(judge).collect()
    }
}

impl fmt::Debug for Diagnoser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Diagnoser")
            .field("faults", &self.faults())
            .finish_non_exhaustive()
    }
}
