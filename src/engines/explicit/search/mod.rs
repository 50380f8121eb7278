//! One search of a state space, under one layout.
//!
//! The search goes in rounds. In a round each thread takes batches of states from a shared queue
//! and adds their successors to a shared table. Between rounds the caller's thread is alone, to
//! grow the table or to look for a pump.

mod batch;
mod frontier;
mod guards;
mod hosted;
mod lookup;
mod memory;
mod pool;
#[cfg(feature = "cluster")]
pub(crate) mod shard;
mod sleep;
mod steps;
mod store;
mod table;
mod tree;
mod triggers;
mod worker;

pub(super) use batch::{Batch, Observer};
pub(super) use hosted::{Expansion, HostedSearch};
pub(crate) use pool::Tally;
pub(super) use store::Keying;

use super::Order;
use super::encoding::Layout;
use crate::base::{Meter, Stop, team};
use crate::net::Net;
use crate::{Error, PlaceId, TransitionId};
use guards::Guards;
use pool::{Pause, Pool};
use sleep::Sleep;
use steps::Steps;
use store::Store;
use worker::Worker;

/// Below this many states a second thread costs more than it gives.
const PARALLEL_FROM: u64 = 4096;

#[derive(Clone)]
pub(super) struct Settings {
    pub(super) order: Order,
    pub(super) threads: usize,
    pub(super) keying: Keying,
    /// Keep how each state was reached.
    pub(super) traces: bool,
    /// Number the states, and tell the observer where each edge leads.
    pub(super) numbered: bool,
    /// Tell the observer which transitions each state enables.
    pub(super) lists_moves: bool,
}

/// Why a search returned to its caller.
#[derive(Debug)]
pub(super) enum Event {
    Finished,
    /// As many states were found as the caller asked for. The search can go on.
    Milestone,
    /// The slice is over. The search can go on.
    Paused,
    /// The observer has seen enough.
    Satisfied,
    Stopped(Stop),
    /// `place` does not fit its field after `steps`, which are known if traces are kept.
    Overflow {
        place: PlaceId,
        steps: Option<Vec<TransitionId>>,
    },
    Failed(Error),
}

impl From<Stop> for Event {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

pub(super) struct Traversal {
    net: Net,
    layout: Layout,
    settings: Settings,
    guards: Guards,
    steps: Steps,
    /// Absent until the search is large enough to repay it, or if every edge must be followed.
    sleep: Option<Sleep>,
    sleep_cost: Option<u64>,
    store: Store,
    pool: Pool,
    /// Words in an entry: the packed marking; its id, if traces or numbers are kept; and its number
    /// or else the transition that reached it.
    stride: usize,
    /// Bits for the transition in a link to a parent.
    transition_bits: u32,
}

impl Traversal {
    /// A search that holds the initial state.
    pub(super) fn start(
        net: &Net,
        layout: &Layout,
        settings: Settings,
        meter: &Meter,
    ) -> Result<Self, Event> {
        let initial = layout.pack(net.initial_marking());
        let mut entry = initial.map_err(|place| Event::Overflow {
            place,
            steps: Some(Vec::new()),
        })?;
        let mut search = Self::empty(net, layout, settings, meter)?;
        entry.resize(search.stride, 0);
        if !search.settings.numbered {
            entry[search.stride - 1] = net.transition_count() as u64;
        }
        search.store.make_room(search.store.room_for(1), 1, meter)?;
        Worker::new(&search, false, meter).add_initial(entry)?;
        Ok(search)
    }

    fn empty(net: &Net, layout: &Layout, settings: Settings, meter: &Meter) -> Result<Self, Stop> {
        let stride = layout.words + 1 + usize::from(settings.traces || settings.numbered);
        let transition_bits = usize::BITS - net.transition_count().leading_zeros();
        let steps = Steps::new(net, layout);
        Ok(Self {
            guards: Guards::new(net, layout, meter)?,
            sleep: None,
            sleep_cost: Sleep::cost(net).filter(|_| !settings.numbered && !net.has_priorities()),
            store: Store::new(
                &settings.keying,
                layout,
                steps.widest(layout),
                settings.numbered,
                meter,
            )?,
            pool: Pool::new(stride, settings.traces.then_some(transition_bits)),
            net: net.clone(),
            layout: layout.clone(),
            settings,
            steps,
            stride,
            transition_bits,
        })
    }

    /// Searches on until something happens, or `milestone` states are found.
    pub(super) fn advance(
        &mut self,
        milestone: u64,
        observer: &dyn Observer,
        meter: &Meter,
    ) -> Event {
        loop {
            let found = self.tally().states;
            if found >= milestone {
                return Event::Milestone;
            }
            if meter.slice_is_over() {
                return Event::Paused;
            }
            if let Err(stop) = self.start_sleeping(meter) {
                return stop.into();
            }
            let warming_up = found < PARALLEL_FROM;
            let threads = if warming_up { 1 } else { self.settings.threads };
            self.pool.begin_round(if warming_up {
                milestone.min(PARALLEL_FROM)
            } else {
                milestone
            });
            team::run(threads, meter, |meter| {
                Worker::new(self, threads > 1, meter).work(observer)
            });
            match self.pool.end_round() {
                Pause::Event(Event::Milestone | Event::Paused) => {}
                Pause::Event(event) => return event,
                Pause::Grow(room) => {
                    if let Err(stop) = self
                        .store
                        .make_room(room.times(2 * threads), threads, meter)
                    {
                        return stop.into();
                    }
                }
            }
        }
    }

    fn start_sleeping(&mut self, meter: &Meter) -> Result<(), Stop> {
        if self.is_sleep_due(self.tally().edges) {
            let (net, row_words) = (&self.net, self.guards.row_words());
            self.sleep = Some(Sleep::new(net, &sleep::ranking(net), row_words, meter)?);
        }
        Ok(())
    }

    /// True once, when a search of so many `edges` first repays the table.
    fn is_sleep_due(&mut self, edges: u64) -> bool {
        (self.sleep_cost.take_if(|cost| *cost <= 1000 + edges)).is_some()
    }

    /// Many transitions or long markings get small batches, which bounds the buffers.
    fn batch_size(&self) -> usize {
        let moves = (1 << 22) / self.layout.words.max(32);
        (moves / (1 + self.net.transition_count())).clamp(1, worker::BATCH)
    }

    pub(super) fn tally(&self) -> Tally {
        self.pool.tally()
    }

    /// Paths on which a pump is likely, the likeliest first. There are none unless traces are kept.
    pub(super) fn promising_paths(&self) -> impl Iterator<Item = Vec<TransitionId>> {
        let Tally {
            states, richest, ..
        } = self.tally();
        let spread = (1..=256).map(move |step: u64| states - 1 - step * 7919 % states.div_ceil(2));
        [richest, states - 1]
            .into_iter()
            .chain(spread)
            .map_while(|id| self.pool.path(id))
    }
}
