//! What a shard asks of the thing that it explores.

use serde::{Deserialize, Serialize};

use super::outboxes::Outboxes;
use crate::Result;
use crate::base::Stop;
use crate::engines::explicit::encoding::StoredLayout;
use crate::engines::explicit::search::Tally;
use crate::engines::hosted::Packing;
use crate::logic::{Formula, Sum};

/// How states are packed. All workers have the same shape whenever states travel.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Shape {
    /// With the ranking of the transitions, since states found under one may be lost under another.
    Markings(StoredLayout, Vec<usize>),
    Slots(Packing),
}

/// A value that its field has no room for, and the step that gives it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Misfit {
    pub(crate) slot: usize,
    /// Known for a model's slot only.
    pub(super) value: u64,
    pub(crate) parent: u64,
    pub(crate) choice: usize,
}

/// What is looked for on behalf of one property.
#[derive(Clone)]
pub(crate) enum Target {
    Goal(Formula),
    Bound(Sum),
    /// A goal that some worker has found.
    Settled,
}

/// A state that meets a goal, or that gives a bound's sum this value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub(crate) value: i128,
    pub(crate) state: u64,
}

#[derive(Clone)]
pub(crate) struct Lookout {
    pub(crate) target: Target,
    pub(crate) best: Option<Sighting>,
}

impl Lookout {
    pub(super) fn see(&mut self, value: i128, state: u64) {
        if self.best.is_none_or(|best| value > best.value) {
            self.best = Some(Sighting { value, state });
        }
    }

    pub(crate) fn has_found(&self) -> bool {
        matches!(self.target, Target::Goal(_)) && self.best.is_some()
    }
}

/// Entries that are expanded together.
pub(crate) struct Lot<'a> {
    pub(super) entries: &'a [u64],
    pub(super) first_id: u64,
    pub(super) workers: u64,
}

impl Lot<'_> {
    #[inline(always)]
    pub(super) fn id(&self, position: usize) -> u64 {
        self.first_id + position as u64 * self.workers
    }
}

pub(crate) enum Expanded {
    All(Tally),
    Cramped(Vec<Misfit>),
}

/// Turns a packed state into one of a new shape.
pub(super) type Repack = Box<dyn FnMut(&[u64], &mut [u64])>;

/// A net or a model, with the table of one worker's states.
pub(crate) trait Space {
    fn shape(&self) -> Shape;

    /// The words in a packed state.
    fn words(&self) -> usize;

    /// The bits of a link that tell the steps from one state apart.
    fn choice_bits(&self) -> u32;

    /// The most states that are expanded together.
    fn lot_size(&self) -> usize;

    /// Whether it is a net whose paths are worth searching for a pump.
    fn may_be_unbounded(&self) -> bool;

    /// The initial state: packed, its hash, and the choice for its link.
    fn initial(&self) -> (Vec<u64>, u64, u64);

    /// Shows the states to the lookouts, and posts their successors if there are `outboxes`.
    fn expand(
        &mut self,
        lot: &Lot,
        lookouts: &mut [Lookout],
        outboxes: Option<&mut Outboxes>,
    ) -> Result<Expanded>;

    /// Stores the states of `entries`, and copies the entries of new ones to `fresh`.
    fn admit(&mut self, entries: &[u64], fresh: &mut Vec<u64>) -> Result<(), Stop>;

    /// Grows the table if that is nearly due. A worker does so when it must wait, since the likely
    /// cause is that another is growing its own, and they would otherwise take turns at that.
    fn grow_early(&mut self) -> Result<(), Stop>;

    /// A shape with more room, if there is one, for a search that has found so many `states`.
    /// Every worker gives the same.
    fn wider(&mut self, misfits: &[Misfit], states: u64) -> Result<Option<Shape>, Stop>;

    /// Takes on `shape`. It either packs its states anew and says how, or forgets them.
    fn reshape(&mut self, shape: &Shape) -> Result<Option<Repack>>;
}
