//! The explicit search, on a host's own model.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use crate::Result;
use crate::base::{Budget, Meter};
use crate::engines::explicit::search::{Expansion, HostedSearch};
use crate::engines::explicit::{Explorer, Order};
use crate::logic::Summary;
use crate::net::next_state::changed;
use crate::net::{Model, ModelPath};

/// Lists the reachable states of any [`Model`], on the table and the threads that nets get.
///
/// In its [`Summary`], a slot counts as a place and a slot's value as tokens. Nothing detects an
/// infinite model, so that runs until the budget ends.
///
/// ```
/// use placet::explore::{ModelExplorer, NetModel};
/// use placet::{formats::Reader, run::Budget};
/// use std::ops::ControlFlow;
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 3).read_file("examples/nets/philosophers.pn", &budget)?;
/// let (model, mut deadlock) = (NetModel::new(&net)?, None);
/// ModelExplorer::new(&model).visit(&budget, |state| {
///     if state.successor_count() > 0 {
///         return ControlFlow::Continue(());
///     }
///     deadlock = Some(state.path());
///     ControlFlow::Break(())
/// })?;
/// assert!(!deadlock.unwrap()?.groups().is_empty());
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct ModelExplorer<'a> {
    model: &'a dyn Model,
    order: Order,
    threads: usize,
}

impl<'a> ModelExplorer<'a> {
    /// An explorer that goes breadth first on the caller's thread.
    pub fn new(model: &'a dyn Model) -> Self {
        Self {
            model,
            order: Order::default(),
            threads: 1,
        }
    }

    /// Sets the order of the search.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// Uses up to this many threads, the caller's among them. They call the model at once.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads.clamp(1, Explorer::MOST_THREADS);
        self
    }

    /// Counts states and edges, and keeps neither.
    pub fn count(&self, budget: &Budget) -> Result<Summary> {
        HostedSearch::run(
            self.model,
            self.order,
            self.threads,
            None,
            &Meter::new(budget),
        )
    }

    /// Calls `visit` once for each reachable state, until it breaks; the outcome is then
    /// [`Stop::Cancelled`](crate::base::Stop). With several threads the calls come from any of
    /// them, one at a time.
    pub fn visit(
        &self,
        budget: &Budget,
        visit: impl FnMut(&ModelState) -> ControlFlow<()> + Send,
    ) -> Result<Summary> {
        let visit = Mutex::new(Some(visit));
        let show = |expansion: &Expansion| {
            let mut visit = visit.lock().unwrap_or_else(PoisonError::into_inner);
            let state = ModelState {
                model: self.model,
                expansion,
            };
            if visit.as_mut().is_none_or(|visit| visit(&state).is_break()) {
                *visit = None;
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        };
        let meter = Meter::new(budget);
        HostedSearch::run(self.model, self.order, self.threads, Some(&show), &meter)
    }
}

impl fmt::Debug for ModelExplorer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelExplorer")
            .field("order", &self.order)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}

/// A reachable state of a model, as a visitor sees it.
pub struct ModelState<'a> {
    model: &'a dyn Model,
    expansion: &'a Expansion<'a>,
}

impl ModelState<'_> {
    /// The value in each slot.
    pub fn slots(&self) -> &[u64] {
        self.expansion.slots
    }

    /// The number of steps that leave the state.
    pub fn successor_count(&self) -> usize {
        self.expansion.successors
    }

    /// The steps by which the search came here, replayed on the model. That fails if the model now
    /// gives other successors than it did.
    pub fn path(&self) -> Result<ModelPath> {
        let path = ModelPath::follow(self.model, self.expansion.choices())?;
        match path.state(path.groups().len()) == Some(self.slots()) {
            true => Ok(path),
            false => Err(changed()),
        }
    }
}

impl fmt::Debug for ModelState<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ModelState").field(&self.slots()).finish()
    }
}
