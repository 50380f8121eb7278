//! Whose turn it is.
//!
//! Each plan of each engine is a lane, whose weight is its share of the time. The next slice goes to
//! the lane that has had least for its weight, and there to the job that has had least. A lane
//! that decides a property may soon decide another, and so goes on for twice as long as that took.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::job::{Job, Work};
use super::lemmas::Lemmas;
use super::parts::Parts;
use super::team::Portfolio;
use super::view::View;
use crate::base::{CancelToken, Meter, SliceTimes, Stop};
use crate::engines::{Flow, Plan, Scope};
use crate::logic::{Property, Question};

/// A job's slices grow from the first length to the second, so that each starts soon, and later
/// on few of them begin with a cold cache.
const SLICES: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(40)];
/// The time for each node of the net that a reduction gets at its first try.
const REDUCING_A_NODE: Duration = Duration::from_micros(20);

const REDUCE: Plan = Plan::new(Scope::Original, 4);
const LEMMAS: Plan = Plan::new(Scope::Original, 10).only(Lemmas::apply_to);
const DECLINE: Plan =
    Plan::new(Scope::EachReduced, 4).only(|_, property| *property.question() == Question::Live);
const PARTS: Plan = Plan::new(Scope::EachOriginal, 5).only(Parts::apply_to);

pub(super) struct Schedule {
    lanes: Vec<Lane>,
    /// How many properties were closed when the lanes were last brought up to date.
    closed: usize,
    /// The most that any lane had had, for its weight, when it was chosen.
    clock: Duration,
    next_id: usize,
}

struct Lane {
    work: Work,
    plan: &'static Plan,
    /// The time that it has had, over its weight.
    used: Duration,
    /// The time that it has had since it last closed a property, and the time that this has earned
    /// it for nothing.
    since_success: Duration,
    credit: Duration,
    /// The view that its slots were last chosen from.
    source: Option<Arc<View>>,
    slots: Vec<Slot>,
}

/// A job, from before it starts until after it ends.
struct Slot {
    id: usize,
    indexes: Vec<usize>,
    source: Arc<View>,
    state: State,
    spent: Duration,
    /// Ends a slice that nobody needs any longer.
    cancel: CancelToken,
}

enum State {
    Waiting,
    Paused(Box<Job>),
    Busy,
    /// It ran out of memory with about this much for itself, and starts again if far more is free.
    Starved(u64),
    Ended,
}

/// A job that a thread has taken for one slice.
pub(super) struct Turn {
    pub(super) job: Box<Job>,
    pub(super) times: SliceTimes,
    lane: usize,
    id: usize,
    start: Instant,
}

impl Schedule {
    pub(super) fn new(portfolio: &Portfolio) -> Self {
        let engines = portfolio
            .checker
            .rows()
            .flat_map(|(_, row)| row.plans.iter().map(move |plan| (Work::Engine(row), plan)));
        let engines =
            engines.filter(|(_, plan)| !matches!(plan.scope, Scope::Glance | Scope::Repeat));
        let all = [(Work::Lemmas, &LEMMAS), (Work::Reduce, &REDUCE)]
            .into_iter()
            .chain(engines)
            .chain([(Work::Parts, &PARTS), (Work::Decline, &DECLINE)]);
        // Reductions and parts know nothing of guards.
        let is_plain = portfolio.checker.net.aspects().is_empty();
        let all = all.filter(|(work, _)| is_plain || matches!(work, Work::Engine(_)));
        let lane = |(work, plan)| Lane {
            work,
            plan,
            used: Duration::ZERO,
            since_success: Duration::ZERO,
            credit: Duration::ZERO,
            source: None,
            slots: Vec::new(),
        };
        Self {
            lanes: all.map(lane).collect(),
            closed: 0,
            clock: Duration::ZERO,
            next_id: 0,
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.slots().any(|slot| matches!(slot.state, State::Busy))
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.lanes.iter().flat_map(|lane| &lane.slots)
    }

    /// Drops every job, and cancels those that are having a slice.
    pub(super) fn close(&mut self) {
        self.lanes.clear();
    }

    /// Ends the jobs whose properties are closed, and makes those that the views now call for.
    fn update(&mut self, portfolio: &Portfolio) {
        let Portfolio { board, views, .. } = portfolio;
        views.reword(board);
        let (original, shared, closed) = (views.original(), views.shared(), board.closed());
        let has_news = std::mem::replace(&mut self.closed, closed) != closed;
        for lane in &mut self.lanes {
            if has_news {
                lane.slots
                    .retain(|slot| slot.indexes.iter().any(|&index| board.is_open(index)));
            }
            if let Work::Reduce = lane.work {
                lane.slots
                    .retain(|slot| !matches!(slot.state, State::Ended));
                lane.source
                    .take_if(|_| lane.slots.is_empty() && views.is_outdated(board));
            }
            let source = if lane.plan.scope == Scope::Reduced {
                &shared
            } else {
                &original
            };
            if !lane
                .source
                .as_ref()
                .is_some_and(|old| Arc::ptr_eq(old, source))
            {
                lane.choose_slots(source, portfolio, &mut self.next_id);
            }
        }
    }

    /// The job that is due, unless none can go on now.
    pub(super) fn next_turn(&mut self, portfolio: &Portfolio, meter: &Meter) -> Option<Turn> {
        self.update(portfolio);
        let room = meter.memory_left();
        let is_ready = |slot: &Slot| match slot.state {
            State::Waiting | State::Paused(_) => true,
            State::Starved(had) => room / 2 > had,
            State::Busy | State::Ended => false,
        };
        let lanes = self.lanes.iter().enumerate();
        let ready = lanes.filter(|(_, lane)| lane.slots.iter().any(is_ready));
        let (number, _) = ready.min_by_key(|(_, lane)| lane.used.max(self.clock))?;
        let live = |slot: &&Slot| !matches!(slot.state, State::Ended | State::Starved(_));
        let spare_threads = portfolio
            .checker
            .threads
            .saturating_sub(self.slots().filter(live).count());
        let rival = self.rival_of(&self.lanes[number]);

        let lane = &mut self.lanes[number];
        // A lane that had no work for a while has not saved that time up.
        self.clock = self.clock.max(lane.used);
        lane.used = self.clock;
        let slot = lane
            .slots
            .iter_mut()
            .filter(|slot| is_ready(slot))
            .min_by_key(|slot| slot.spent)?;
        let mut job = match std::mem::replace(&mut slot.state, State::Busy) {
            State::Paused(job) => job,
            _ => {
                let view =
                    (lane.plan.scope != Scope::EachReduced).then(|| Arc::clone(&slot.source));
                let meter = Meter::new(&portfolio.budget.clone().cancel_token(&slot.cancel));
                Box::new(Job::new(lane.work, slot.indexes.clone(), view, meter))
            }
        };
        (job.rival, job.threads) = (rival, 1 + spare_threads);
        let (start, length) = (Instant::now(), (slot.spent / 2).clamp(SLICES[0], SLICES[1]));
        let net = &slot.source.net;
        let reducing = match (lane.work, lane.plan.scope) {
            (Work::Reduce, _) | (_, Scope::EachReduced) => {
                REDUCING_A_NODE.mul_f64((net.place_count() + net.transition_count()) as f64)
            }
            _ => Duration::ZERO,
        };
        let times = SliceTimes {
            end: start + length,
            last_call: start + slot.spent.max(reducing).max(SLICES[1]),
        };
        Some(Turn {
            job,
            times,
            lane: number,
            id: slot.id,
            start,
        })
    }

    /// The view on which the engine of a lane for single properties works on all of them.
    fn rival_of(&self, lane: &Lane) -> Option<Arc<View>> {
        let (Work::Engine(row), Scope::EachReduced) = (lane.work, lane.plan.scope) else {
            return None;
        };
        let rival = self.lanes.iter().find(|other| {
            other.plan.scope == Scope::Reduced
                && matches!(other.work, Work::Engine(own) if own.name == row.name)
        })?;
        Some(Arc::clone(&rival.slots.first()?.source))
    }

    /// Takes a job back. One that has finished frees its memory here.
    pub(super) fn end_turn(&mut self, mut turn: Turn, flow: Flow, meter: &Meter) {
        let (Some(lane), elapsed) = (self.lanes.get_mut(turn.lane), turn.start.elapsed()) else {
            return;
        };
        lane.used += elapsed.saturating_sub(lane.credit) / lane.plan.weight;
        lane.credit = lane.credit.saturating_sub(elapsed);
        lane.since_success += elapsed;
        if std::mem::take(&mut turn.job.has_succeeded) {
            lane.credit = lane.credit.max(2 * std::mem::take(&mut lane.since_success));
        }
        let Some(slot) = lane.slots.iter_mut().find(|slot| slot.id == turn.id) else {
            return;
        };
        slot.spent += elapsed;
        slot.state = match (flow, turn.job.limits.met) {
            (Flow::Paused, _) => State::Paused(turn.job),
            (Flow::Finished, Some(Stop::Memory)) => {
                drop(turn.job);
                State::Starved(meter.memory_left())
            }
            (Flow::Finished, _) => State::Ended,
        };
    }
}

impl Lane {
    fn wants(&self, view: &View, property: &Property) -> bool {
        (self.plan.wants)(&view.net, property)
            && !matches!(self.work, Work::Engine(row) if (row.accepts)(&view.net, property).is_err())
    }

    /// Makes a slot for what the lane wants of `source`, unless an old one does as well.
    fn choose_slots(&mut self, source: &Arc<View>, portfolio: &Portfolio, next_id: &mut usize) {
        self.source = Some(Arc::clone(source));
        let open = source
            .properties
            .iter()
            .filter(|(index, _)| portfolio.board.is_open(*index));
        let wanted: Vec<usize> = open
            .filter(|(_, property)| self.wants(source, property))
            .map(|entry| entry.0)
            .collect();
        let groups = match self.plan.scope {
            Scope::EachOriginal | Scope::EachReduced => {
                self.slots.retain(|slot| {
                    source.property(slot.indexes[0]) == slot.source.property(slot.indexes[0])
                });
                self.slots.sort_by_key(|slot| slot.indexes[0]);
                let is_new = |index: &usize| {
                    self.slots
                        .binary_search_by_key(index, |slot| slot.indexes[0])
                        .is_err()
                };
                wanted
                    .into_iter()
                    .filter(is_new)
                    .map(|index| vec![index])
                    .collect()
            }
            _ => {
                self.slots.retain(|slot| {
                    !matches!(slot.state, State::Waiting)
                        && !source.is_much_smaller_than(&slot.source)
                        && wanted
                            .iter()
                            .all(|index| slot.indexes.binary_search(index).is_ok())
                });
                Vec::from_iter((self.slots.is_empty() && !wanted.is_empty()).then_some(wanted))
            }
        };
        for indexes in groups {
            *next_id += 1;
            self.slots.push(Slot {
                id: *next_id,
                indexes,
                source: Arc::clone(source),
                state: State::Waiting,
                spent: Duration::ZERO,
                cancel: CancelToken::new(),
            });
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
