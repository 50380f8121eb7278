//! What is known of each term in each state, and the paths that show it.

use std::ops::Range;

use hashbrown::HashMap;

use super::terms::TermId;
use crate::TransitionId;
use crate::base::{Meter, Stop};

/// A transition, and how often it fires in a row.
pub(super) type Leap = (TransitionId, u32);

pub(super) struct Labels {
    /// By term and state, as far as any is known.
    values: Vec<Vec<Option<bool>>>,
    /// Where a term about paths holds: the first leaps of a path that shows it, and the state that
    /// they lead to. There are none where the path ends.
    links: HashMap<(TermId, u32), (Range<usize>, u32)>,
    pub(super) leaps: Vec<Leap>,
}

impl Labels {
    pub(super) fn new(terms: usize) -> Self {
        Self {
            values: vec![Vec::new(); terms],
            links: HashMap::new(),
            leaps: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn get(&self, term: TermId, state: u32) -> Option<bool> {
        *self.values[term].get(state as usize)?
    }

    pub(super) fn set(
        &mut self,
        term: TermId,
        state: u32,
        holds: bool,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let (values, state) = (&mut self.values[term], state as usize);
        if values.len() <= state {
            meter.reserve(values, state + 1 - values.len())?;
            values.resize(state + 1, None);
        }
        values[state] = Some(holds);
        Ok(())
    }

    /// Notes that the term holds in `state`, by `leaps` to `next`. An earlier path stays, so that
    /// one to a goal never runs in a circle.
    pub(super) fn link(
        &mut self,
        (term, state): (TermId, u32),
        leaps: &[Leap],
        next: u32,
        meter: &Meter,
    ) -> Result<(), Stop> {
        const LINK_BYTES: usize = 96;
        if self.get(term, state).is_some() {
            return Ok(());
        }
        if self.links.len() == self.links.capacity() {
            meter.charge(LINK_BYTES * self.links.len().max(4))?;
            self.links.try_reserve(1).map_err(|_| Stop::Memory)?;
        }
        let first = self.leaps.len();
        meter.reserve(&mut self.leaps, leaps.len())?;
        self.leaps.extend_from_slice(leaps);
        self.links
            .insert((term, state), (first..self.leaps.len(), next));
        self.set(term, state, true, meter)
    }

    pub(super) fn path(&self, term: TermId, state: u32) -> Option<(Range<usize>, u32)> {
        self.links.get(&(term, state)).cloned()
    }
}
