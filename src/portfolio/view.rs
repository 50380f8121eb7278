//! The nets that engines work on: the caller's, one reduced for all open properties, and one
//! reduced further for each.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::board::Board;
use crate::base::{Meter, Stop};
use crate::engines::Knowledge;
use crate::logic::{Answer, Property, Question, evidence};
use crate::net::Net;
use crate::structure::{Facts, Reduction};
use crate::{ErrorKind, Result};

/// Past so many nodes, a reduced net is copied only for a gain of one node in [`LEAST_GAIN`].
const LARGE: usize = 2000;
const LEAST_GAIN: usize = 16;

/// A net, and what some of the board's properties say of it.
pub(super) struct View {
    pub(super) net: Net,
    pub(super) knowledge: Arc<Knowledge>,
    /// Sorted by their index on the board.
    pub(super) properties: Vec<(usize, Property)>,
    source: Source,
}

/// What a view was made from.
enum Source {
    Caller,
    /// The caller's own wordings, which this view has simpler ones for.
    Wordings(Arc<View>),
    Larger(Box<Reduction>, Arc<View>),
}

impl View {
    fn position(&self, index: usize) -> usize {
        self.properties.partition_point(|entry| entry.0 < index)
    }

    pub(super) fn property(&self, index: usize) -> &Property {
        &self.properties[self.position(index)].1
    }

    pub(super) fn is_original(&self) -> bool {
        !matches!(self.source, Source::Larger(..))
    }

    fn size(&self) -> usize {
        self.net.place_count() + self.net.transition_count()
    }

    /// Whether starting again here is likely to beat carrying on with `other`.
    pub(super) fn is_much_smaller_than(&self, other: &Self) -> bool {
        self.size() * 10 < other.size() * 9
    }

    /// An answer about this net, as one about the caller's.
    pub(super) fn lift(&self, index: usize, answer: Answer, meter: &Meter) -> Answer {
        match &self.source {
            Source::Larger(reduction, larger) => larger.lift(
                index,
                reduction.lift_within(self.position(index), &answer, meter),
                meter,
            ),
            Source::Wordings(caller) => {
                // A run that shows a simpler formula need not follow the given one.
                let shows = |view: &Self| {
                    evidence::check(&self.net, view.property(index), &answer, meter).is_ok()
                };
                let is_astray =
                    self.property(index) != caller.property(index) && !shows(caller) && shows(self);
                if is_astray {
                    answer.without_witness()
                } else {
                    answer
                }
            }
            Source::Caller => answer,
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
        let facts = self.knowledge.get::<Arc<Facts>>();
        let is_second_try = !self.is_original() && facts.is_none();
        let most_nodes = match is_second_try && self.size() > LARGE {
            true => self.size() - self.size() / LEAST_GAIN,
            false => usize::MAX,
        };
        let budget = meter.within_slice();
        let reduction =
            Reduction::down_to(most_nodes, &self.net, &asked, facts.as_deref(), &budget)?;
        let Some(reduction) = reduction else {
            return Ok(Arc::clone(self));
        };
        let reworded = reduction.properties().iter().cloned();
        let view = Arc::new(Self {
            net: reduction.net().clone(),
            knowledge: Arc::default(),
            properties: indexes.iter().copied().zip(reworded).collect(),
            source: Source::Larger(Box::new(reduction), Arc::clone(self)),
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

/// Whether a wording is worth taking up. Several runs offer some, each from the one that it began with.
fn is_progress(known: &Property, offered: &Property, net: &Net) -> bool {
    let weight = |property: &Property| match property.question() {
        Question::Holds(formula) => Some(formula.weight()),
        Question::Ltl(formula) => Some(formula.0.weight() + 1),
        _ => None,
    };
    let is_lighter = match (known.question(), offered.question()) {
        // Its normal form can be longer, and still be easier.
        (Question::Ltl(_), Question::Ltl(_)) => weight(offered) <= weight(known).map(|own| 2 * own),
        _ => weight(offered) <= weight(known),
    };
    is_lighter && known.question() != offered.question() && offered.fault(net).is_none()
}

pub(super) struct Views(Mutex<Current>);

struct Current {
    original: Arc<View>,
    shared: Arc<View>,
    /// The original view that `shared` was made from, and how many properties were closed by then.
    shared_for: Option<(Arc<View>, usize)>,
    /// Whether a shared net has been reduced with the help of facts, which the first is not.
    has_used_facts: bool,
    singles: HashMap<usize, Arc<View>>,
}

impl Current {
    /// The view to reduce for these properties: the shared one, if it has their latest wordings.
    fn start_for(&self, indexes: &[usize], board: &Board) -> Arc<View> {
        let is_recent = self.shared_for.as_ref().is_some_and(|(source, _)| {
            let is_same = |index| source.property(index) == self.original.property(index);
            indexes
                .iter()
                .all(|&index| board.is_open(index) && is_same(index))
        });
        Arc::clone(if is_recent {
            &self.shared
        } else {
            &self.original
        })
    }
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
            source: Source::Caller,
        });
        Self(Mutex::new(Current {
            shared: Arc::clone(&original),
            original,
            shared_for: None,
            has_used_facts: false,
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
        rewordings.retain(|(index, simpler)| is_progress(old.property(*index), simpler, &old.net));
        if rewordings.is_empty() {
            return;
        }
        let mut properties = old.properties.clone();
        for (index, simpler) in rewordings {
            let known = &mut properties[old.position(index)].1;
            if is_progress(known, &simpler, &old.net) {
                current.singles.remove(&index);
                *known = simpler;
            }
        }
        current.original = Arc::new(View {
            net: old.net.clone(),
            knowledge: Arc::clone(&old.knowledge),
            properties,
            source: Source::Wordings(Arc::clone(match &old.source {
                Source::Wordings(caller) => caller,
                _ => &old,
            })),
        });
    }

    /// Whether fewer or simpler properties might now allow a smaller shared net.
    pub(super) fn is_outdated(&self, board: &Board) -> bool {
        let current = self.current();
        !current.has_used_facts
            || !current.shared_for.as_ref().is_some_and(|(source, closed)| {
                Arc::ptr_eq(source, &current.original) && *closed == board.closed()
            })
    }

    /// Reduces the shared net anew. It gives false if that needs a longer slice.
    pub(super) fn update_shared(&self, board: &Board, meter: &Meter) -> Result<bool> {
        let (original, closed) = (self.original(), board.closed());
        let open: Vec<usize> = board.open().map(|(index, _)| index).collect();
        let (larger, wants_facts) = {
            let current = self.current();
            let is_second = current.shared_for.is_some() && !current.has_used_facts;
            (current.start_for(&open, board), is_second)
        };
        // Without them the net can still be reduced.
        if wants_facts
            && let Err(stop @ (Stop::Time | Stop::Cancelled)) =
                larger.knowledge.facts(&larger.net, meter)
        {
            return Err(stop.into());
        }
        let has_facts = wants_facts || larger.knowledge.get::<Arc<Facts>>().is_some();
        let Some(shared) = larger.try_reduced(&open, board, meter)? else {
            return Ok(false);
        };
        let mut current = self.current();
        current.singles.retain(|&index, _| board.is_open(index));
        current.has_used_facts |= has_facts;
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
            // Where every step counts, the rules can do little that they have not done for all.
            let (latest, shared) = (current.original.property(index), &current.shared);
            if matches!(latest.question(), Question::Holds(formula) if formula.counts_steps())
                && latest.is_branching(&current.original.net)
                && shared.size() > LARGE
                && board.is_open(index)
            {
                return Ok(Some(Arc::clone(shared)));
            }
            current.start_for(&[index], board)
        };
        let view = larger.try_reduced(&[index], board, meter)?;
        self.current()
            .singles
            .extend(view.clone().map(|view| (index, view)));
        Ok(view)
    }
}
