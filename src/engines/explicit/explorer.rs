//! The explorer and its options.

use std::fmt;
use std::sync::Arc;

use super::driver::Goal;
use super::{Encoding, Scheme};
use crate::Result;
use crate::base::{Budget, Meter};
use crate::logic::Summary;
use crate::net::Net;

/// Which waiting state is expanded next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// The oldest. On one thread, witnesses are then as short as can be.
    #[default]
    BreadthFirst,
    /// The newest.
    DepthFirst,
}

/// Lists the reachable markings of a net, one by one.
///
/// It follows arcs, capacities and priorities only: see [`Aspect`](crate::net::Aspect).
///
/// ```
/// use placet::explore::{Explorer, Outcome};
/// use placet::{formats::Reader, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 5).read_file("examples/nets/philosophers.pn", &budget)?;
/// let summary = Explorer::new(&net).threads(2).count(&budget)?;
/// assert_eq!(summary.outcome, Outcome::Complete);
/// assert_eq!(summary.states, 242);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Explorer {
    pub(super) net: Net,
    pub(super) order: Order,
    pub(super) threads: usize,
    pub(super) scheme: Scheme,
    pub(super) custom: Option<Arc<dyn Encoding>>,
    pub(super) assume_bounded: bool,
}

impl Explorer {
    pub(crate) const MOST_THREADS: usize = 1024;

    /// An explorer that goes breadth first on the caller's thread, and chooses its own encoding.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            order: Order::default(),
            threads: 1,
            scheme: Scheme::default(),
            custom: None,
            assume_bounded: false,
        }
    }

    /// Sets the order of the search.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// Uses up to this many threads, the caller's among them. Counts and verdicts stay the same,
    /// but witnesses and the numbering of states can differ between runs.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.clamp(1, Self::MOST_THREADS);
        self
    }

    /// Stores markings in a built-in encoding. If one overflows, the error has the place and a trace.
    pub fn encoding(mut self, scheme: Scheme) -> Self {
        (self.scheme, self.custom) = (scheme, None);
        self
    }

    /// Stores markings in the caller's own encoding.
    pub fn custom_encoding(mut self, encoding: Arc<dyn Encoding>) -> Self {
        (self.scheme, self.custom) = (Scheme::Auto, Some(encoding));
        self
    }

    /// Skips the watch for unboundedness, which can cost 8 bytes a state. An unbounded net then
    /// runs until the budget ends.
    pub fn assume_bounded(mut self, assume: bool) -> Self {
        self.assume_bounded = assume;
        self
    }

    /// Counts states and edges, and keeps neither.
    pub fn count(&self, budget: &Budget) -> Result<Summary> {
        self.drive(Goal::Count, &(), &Meter::new(budget))
    }
}

impl fmt::Debug for Explorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Explorer")
            .field("order", &self.order)
            .field("threads", &self.threads)
            .field("scheme", &self.scheme)
            .finish_non_exhaustive()
    }
}
