//! One call of a checker: its shared state, and the threads that take slices until it is done.

use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::board::Board;
use super::schedule::Schedule;
use super::view::Views;
use super::{Checker, counting};
use crate::base::{Budget, Meter, Stop, team};
use crate::engines::Flow;
use crate::logic::{Answer, Property};

/// With no time limit, how long the engines get on a net that is unbounded.
const PATIENCE: Duration = Duration::from_secs(6);
/// How long an idle thread waits before it looks at its budget again.
const NAP: Duration = Duration::from_millis(20);

pub(super) struct Portfolio {
    pub(super) checker: Checker,
    pub(super) board: Board,
    pub(super) views: Views,
    /// What all jobs share.
    pub(super) budget: Budget,
    /// Made after the opening, which is often all that a call needs.
    schedule: OnceLock<Mutex<Schedule>>,
    turn_ended: Condvar,
}

impl Portfolio {
    pub(super) fn new(checker: &Checker, properties: &[Property], meter: &Meter) -> Self {
        let board = Board::new(&checker.net, properties, checker.witnesses);
        Self {
            views: Views::new(&checker.net, &checker.knowledge, &board),
            checker: checker.clone(),
            board,
            budget: meter.for_any_thread(),
            schedule: OnceLock::new(),
            turn_ended: Condvar::new(),
        }
    }

    fn schedule(&self) -> MutexGuard<'_, Schedule> {
        let schedule = self
            .schedule
            .get_or_init(|| Mutex::new(Schedule::new(self)));
        schedule.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Works until every property is decided, every engine has given up, or the budget ends.
    pub(super) fn play(
        &self,
        meter: &Meter,
        report: &mut dyn FnMut(usize, &Answer),
    ) -> Vec<Answer> {
        self.play_beside(meter, report, &mut || {})
    }

    /// [`Self::play`], with other work for the caller's thread `between` its turns.
    pub(super) fn play_beside(
        &self,
        meter: &Meter,
        report: &mut dyn FnMut(usize, &Answer),
        between: &mut dyn FnMut(),
    ) -> Vec<Answer> {
        let mut tell = || {
            for (index, answer) in self.board.take_news() {
                report(index, &answer);
            }
        };
        tell();
        self.with_opening(meter, || {
            let help = |meter: &Meter| {
                let _closing = Closing(self);
                while self.take_turn(meter) == Flow::Paused {}
            };
            team::beside(self.checker.threads - 1, meter, help, || {
                let _closing = Closing(self);
                let mut doubt = meter
                    .time_left()
                    .is_none()
                    .then(|| Instant::now() + PATIENCE);
                tell();
                while self.take_turn(meter) == Flow::Paused {
                    tell();
                    between();
                    let is_due = doubt.take_if(|time| Instant::now() >= *time).is_some();
                    if is_due && counting::is_unbounded(&self.checker, meter) {
                        break;
                    }
                }
            });
        });
        self.board.close_unshown(true);
        tell();
        let stop = (!self.board.is_done()).then(|| meter.poll().err());
        self.board.answers(stop.flatten())
    }

    /// Gives one slice to the job that is due, or waits a moment for another thread's.
    pub(super) fn take_turn(&self, meter: &Meter) -> Flow {
        self.board.close_unshown(false);
        // When memory runs out, it is for the jobs to free some by ending.
        if self.board.is_done() || meter.poll().is_err_and(|stop| stop != Stop::Memory) {
            return Flow::Finished;
        }
        let mut schedule = self.schedule();
        let Some(mut turn) = schedule.next_turn(self, meter) else {
            if !schedule.is_busy() {
                return Flow::Finished;
            }
            drop(self.turn_ended.wait_timeout(schedule, NAP));
            return Flow::Paused;
        };
        drop(schedule);
        turn.job.meter.begin_slice(Some(turn.times), meter);
        let flow = turn.job.advance(self);
        self.schedule().end_turn(turn, flow, meter);
        self.turn_ended.notify_all();
        Flow::Paused
    }
}

/// Ends the call for every thread when one of them leaves, even by a panic in a callback.
struct Closing<'a>(&'a Portfolio);

impl Drop for Closing<'_> {
    fn drop(&mut self) {
        self.0.schedule().close();
        self.0.turn_ended.notify_all();
    }
}
