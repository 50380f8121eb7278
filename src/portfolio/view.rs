//! The nets that engines work on: the caller's, one reduced for all open properties, and one
//! reduced further for each.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::board::Board;
use crate::base::{Meter, Stop};
use crate::engines::Knowledge;
use crate::logic::{Answer, Property};
use crate::net::Net;
use crate::structure::Reduction;
use crate::{ErrorKind, Result};

/// A net, and what some of the board's properties say of it.
pub(super) struct View {
    pub(super) net: Net,
    pub(super) knowledge: Arc<Knowledge>,
    /// Sorted by their index on the board.
    pub(super) properties: Vec<(usize, Property)>,
    /// The way back to a larger net.
    source: Option<(Reduction, Arc<View>)>,
}

impl View {
    fn position(&self, index: usize) -> usize {
        self.properties.partition_point(|entry| entry.0 < index)
    }

    pub(super) fn property(&self, index: usize) -> &Property {
        &self.properties[self.position(index)].1
    }

    pub(super) fn is_original(&self) -> bool {
        self.source.is_none()
    }

    /// Whether starting again here is likely to beat carrying on with `other`.
    pub(super) fn is_much_smaller_than(&self, other: &Self) -> bool {
        let size = |view: &Self| view.net.place_count() + view.net.transition_count();
        size(self) * 10 < size(other) * 9
    }

    /// An answer about this net, as one about the caller's.
    pub(super) fn lift(&self, index: usize, answer: Answer, meter: &Meter) -> Answer {
        match &self.source {
            Some((reduction, larger)) => larger.lift(
                index,
                reduction.lift_within(self.position(index), &answer, meter),
                meter,
            ),
            None => answer,
        }
    }

    /// The view reduced for the properties at `indexes`. Those that become trivial are recorded.
    fn reduced(
        self: &Arc<Self>,
        indexes: &[usize],
        board: &Board,
        meter: &Meter,
    ) -> Result<Arc<Self>> {
        let asked: Vec<_> = indexes
            .iter()
            .map(|&index| self.property(index).clone())
            .collect();
        let reduction = Reduction::new(&self.net, &asked, &meter.within_slice())?;
        let reworded = reduction.properties().iter().cloned();
        let view = Arc::new(Self {
            net: reduction.net().clone(),
            knowledge: Arc::default(),
            properties: indexes.iter().copied().zip(reworded).collect(),
            source: Some((reduction, Arc::clone(self))),
        });
        for (index, property) in &view.properties {
            if let Some(answer) = property.screen(&view.net) {
                board.record(*index, view.lift(*index, answer, meter), meter);
            }
        }
        Ok(view)
    }

    /// [`Self::reduced`], or `None` if that needs a longer slice. A net that cannot be reduced
    /// stays as it is.
    fn try_reduced(
        self: &Arc<Self>,
        indexes: &[usize],
        board: &Board,
        meter: &Meter,
    ) -> Result<Option<Arc<Self>>> {
        match self.reduced(indexes, board, meter) {
            Ok(view) => Ok(Some(view)),
            Err(error) => match error.kind() {
                ErrorKind::Stopped(Stop::Time) => Ok(meter.poll().map(|()| None)?),
                ErrorKind::Stopped(Stop::Cancelled) | ErrorKind::Internal => Err(error),
                _ => Ok(Some(Arc::clone(self))),
            },
        }
    }
}

pub(super) struct Views(Mutex<Current>);

struct Current {
    original: Arc<View>,
    shared: Arc<View>,
    /// The original view that `shared` was made from, and how many properties were closed by then.
    shared_for: Option<(Arc<View>, usize)>,
    singles: HashMap<usize, Arc<View>>,
}

impl Views {
    pub(super) fn new(net: &Net, knowledge: &Arc<Knowledge>, board: &Board) -> Self {
        let open = board
            .open()
            .map(|(index, property)| (index, property.clone()));
        let original = Arc::new(View {
            net: net.clone(),
            knowledge: Arc::clone(knowledge),
            properties: open.collect(),
            source: None,
        });
        Self(Mutex::new(Current {
            shared: Arc::clone(&original),
            original,
            shared_for: None,
            singles: HashMap::new(),
        }))
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The caller's net, with the simplest known wording of each property.
    pub(super) fn original(&self) -> Arc<View> {
        Arc::clone(&self.current().original)
    }

    /// The smallest net so far that serves all open properties.
    pub(super) fn shared(&self) -> Arc<View> {
        Arc::clone(&self.current().shared)
    }

    /// Takes up the simpler wordings that engines have found.
    pub(super) fn reword(&self, board: &Board) {
        let mut rewordings = board.take_rewordings();
        let mut current = self.current();
        let old = Arc::clone(&current.original);
        rewordings.retain(|(index, simpler)| old.property(*index).question() != simpler.question());
        if rewordings.is_empty() {
            return;
        }
        let mut properties = old.properties.clone();
        for (index, simpler) in rewordings {
            current.singles.remove(&index);
            properties[old.position(index)].1 = simpler;
        }
        current.original = Arc::new(View {
            net: old.net.clone(),
            knowledge: Arc::clone(&old.knowledge),
            properties,
            source: None,
        });
    }

    /// Whether fewer or simpler properties might now allow a smaller shared net.
    pub(super) fn is_outdated(&self, board: &Board) -> bool {
        let current = self.current();
        !current.shared_for.as_ref().is_some_and(|(source, closed)| {
            Arc::ptr_eq(source, &current.original) && *closed == board.closed()
        })
    }

    /// Reduces the shared net anew. It gives false if that needs a longer slice.
    pub(super) fn update_shared(&self, board: &Board, meter: &Meter) -> Result<bool> {
        let (original, closed) = (self.original(), board.closed());
        let open: Vec<usize> = board.open().map(|(index, _)| index).collect();
        let Some(shared) = original.try_reduced(&open, board, meter)? else {
            return Ok(false);
        };
        let mut current = self.current();
        current.singles.retain(|&index, _| board.is_open(index));
        (current.shared, current.shared_for) = (shared, Some((original, closed)));
        Ok(true)
    }

    /// The net for one property, unless making it needs a longer slice.
    pub(super) fn single(
        &self,
        index: usize,
        board: &Board,
        meter: &Meter,
    ) -> Result<Option<Arc<View>>> {
        let larger = {
            let current = self.current();
            if let Some(view) = current.singles.get(&index) {
                return Ok(Some(Arc::clone(view)));
            }
            // The shared net is the cheaper start, if it has the property's latest wording.
            let is_recent = current.shared_for.as_ref().is_some_and(|(source, _)| {
                source.property(index) == current.original.property(index)
            });
            Arc::clone(if is_recent && board.is_open(index) {
                &current.shared
            } else {
                &current.original
            })
        };
        let view = larger.try_reduced(&[index], board, meter)?;
        self.current()
            .singles
            .extend(view.clone().map(|view| (index, view)));
        Ok(view)
    }
}
