//! Showing each state to the caller.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::Explorer;
use super::driver::Goal;
use super::search::{Batch, Observer};
use crate::base::{Budget, Meter, Stop};
use crate::logic::Summary;
use crate::net::Trace;
use crate::{Result, TransitionId};

/// A reachable marking, as a visitor sees it.
pub struct State<'a> {
    batch: &'a Batch<'a>,
    entry: &'a [u64],
    marking: &'a [u64],
    enabled: &'a [TransitionId],
}

impl State<'_> {
    /// The tokens in each place.
    pub fn marking(&self) -> &[u64] {
        self.marking
    }

    /// The transitions that can fire, in order.
    pub fn enabled(&self) -> &[TransitionId] {
        self.enabled
    }

    /// The firings by which the search came here.
    pub fn trace(&self) -> Trace {
        Trace::new(self.batch.path(self.entry))
    }
}

struct Visitor<F> {
    places: usize,
    /// `None` once it has asked to stop.
    visit: Mutex<Option<F>>,
}

impl<F: FnMut(&State) -> ControlFlow<()> + Send> Observer for Visitor<F> {
    fn observe(&self, batch: &Batch, meter: &Meter) -> Result<ControlFlow<()>, Stop> {
        let (mut marking, mut enabled) = (vec![0; self.places], Vec::new());
        let mut visit = self.visit.lock().unwrap_or_else(PoisonError::into_inner);
        for (entry, moves, _) in batch.expansions() {
            // The visitor may be slow, so each call counts as much work.
            meter.spend(256)?;
            batch.layout().unpack(entry, &mut marking);
            enabled.clear();
            enabled.extend(
                moves
                    .iter()
                    .map(|step| TransitionId::new(step.transition as usize)),
            );
            let state = State {
                batch,
                entry,
                marking: &marking,
                enabled: &enabled,
            };
            if visit.as_mut().is_none_or(|visit| visit(&state).is_break()) {
                *visit = None;
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl Explorer {
    /// Calls `visit` once for each reachable marking, until it breaks; the outcome is then
    /// [`Stop::Cancelled`]. With several threads the calls come from any of them, one at a time.
    ///
    /// ```
    /// use placet::{explore::Explorer, formats::Reader, run::Budget};
    /// use std::ops::ControlFlow;
    ///
    /// let budget = Budget::new();
    /// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
    /// let mut most_choices = 0;
    /// Explorer::new(&net).visit(&budget, |state| {
    ///     most_choices = most_choices.max(state.enabled().len());
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!(most_choices, 6);
    /// # Ok::<(), placet::Error>(())
    /// ```
    pub fn visit(
        &self,
        budget: &Budget,
        visit: impl FnMut(&State) -> ControlFlow<()> + Send,
    ) -> Result<Summary> {
        let visitor = Visitor {
            places: self.net.place_count(),
            visit: Mutex::new(Some(visit)),
        };
        self.drive(Goal::Visit, &visitor, &Meter::new(budget))
    }
}

impl std::fmt::Debug for State<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("State")
            .field("marking", &self.marking)
            .field("enabled", &self.enabled)
            .finish_non_exhaustive()
    }
}
