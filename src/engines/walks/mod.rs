//! Random walks, which find deep witnesses in little memory and prove nothing absent.

mod aim;
mod growth;
mod habit;
mod plan;
mod run;
mod seeker;
mod survey;
mod walk;

pub(crate) use run::ROW;
pub(crate) use seeker::Seeker;

use crate::base::Budget;
use crate::logic::{Answer, Property};
use crate::net::Net;
use run::WalksRun;

/// A quick hash, for a random order that needs no table. It is never 0.
pub(crate) fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 31)
        .wrapping_add(1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (value ^ value >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) | 1
}

/// Looks for witnesses along random runs. What it does not find stays unknown.
///
/// The budget's state limit counts steps. With no limit on them or on time, it takes ten million.
///
/// ```
/// use placet::{explore::Walker, formats::Reader, logic::Property, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
/// let answers = Walker::new(&net).seed(7).check(&[Property::deadlock()], &budget);
/// assert!(net.is_dead(&net.replay(answers[0].witness().unwrap().steps())?));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Walker {
    net: Net,
    seed: u64,
}

impl Walker {
    /// The engine for `net`, with seed 0.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            seed: 0,
        }
    }

    /// Chooses other runs.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// One answer for each property: reachability, invariance, liveness, quasi-liveness and stable
    /// places.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        ROW.check_alone(&self.net, properties, budget, |task| {
            Box::new(WalksRun::new(task, self.seed))
        })
    }
}
