//! What is tried on the caller's net before the engines take turns. It is often all that is needed.

use std::time::{Duration, Instant};

use super::job::{Job, Work};
use super::team::Portfolio;
use crate::base::{Budget, Meter, Stop};
use crate::engines::{Engine, Flow, Plan, Row, Scope};

/// A net with no more states than this is simply listed, which gives shortest witnesses.
const SMALL: u64 = 50_000;
/// After this many calls, a checker expects more of the same.
const MANY_CALLS: u32 = 4;

/// The engine that has the whole state space in the checker's knowledge.
#[derive(Clone, Copy)]
pub(super) struct Keeper(pub(super) Engine);

/// What a checker remembers of its earlier calls.
#[derive(Clone, Copy, Default)]
struct History {
    calls: u32,
    /// Whether a glance has shown that the net is not small.
    is_large: bool,
    /// The time that may be lost on [`Scope::Repeat`]: half of what calls have taken without it.
    credit: Duration,
    /// Twice the credit that has proved too little.
    credit_needed: Duration,
}

impl Portfolio {
    pub(super) fn has_kept_space(&self) -> bool {
        self.checker.knowledge.get::<Keeper>().is_some()
    }

    /// Plays the opening, and then the `rest` if any property is open.
    pub(super) fn with_opening(&self, meter: &Meter, rest: impl FnOnce()) {
        let knowledge = &self.checker.knowledge;
        let mut history: History = knowledge.get().unwrap_or_default();
        let keeper = knowledge.get().map(|Keeper(engine)| engine);
        for (_, row) in self
            .checker
            .rows()
            .filter(|&(engine, _)| Some(engine) == keeper)
        {
            self.run_once(
                row,
                &Plan::new(Scope::Original, 1),
                &meter.remaining(),
                false,
            );
        }
        if history.calls >= MANY_CALLS && history.credit > history.credit_needed {
            self.repeat(&mut history, meter);
        }
        let start = Instant::now();
        if !history.is_large {
            let states = SMALL.min(meter.state_limit());
            let stop = self.run_all(
                Scope::Glance,
                &meter.share(0.05, 1.0).state_limit(states),
                false,
            );
            history.is_large =
                history.calls >= MANY_CALLS && states == SMALL && stop == Some(Stop::States);
        }
        if !self.board.is_done() {
            rest();
        }
        history.calls = history.calls.saturating_add(1);
        history.credit += start.elapsed() / 2;
        knowledge.put(history);
    }

    fn repeat(&self, history: &mut History, meter: &Meter) {
        let start = Instant::now();
        let budget = meter.share(0.5, 1.0).time_limit(history.credit);
        // On a small net the glance finds a shorter witness.
        if self.run_all(Scope::Repeat, &budget, !history.is_large) == Some(Stop::Time) {
            history.credit_needed = history.credit * 2;
        }
        if !self.board.is_done() {
            history.credit = history.credit.saturating_sub(start.elapsed());
        }
    }

    /// Runs each plan of this scope to its end, and gives a limit that one of them met.
    fn run_all(&self, scope: Scope, budget: &Budget, proofs_only: bool) -> Option<Stop> {
        let plans = self
            .checker
            .rows()
            .flat_map(|(_, row)| row.plans.iter().map(move |plan| (row, plan)));
        let plans = plans.filter(|(_, plan)| plan.scope == scope);
        plans
            .filter_map(|(row, plan)| self.run_once(row, plan, budget, proofs_only))
            .last()
    }

    fn run_once(
        &self,
        row: &'static Row,
        plan: &Plan,
        budget: &Budget,
        proofs_only: bool,
    ) -> Option<Stop> {
        let view = self.views.original();
        let wanted = self
            .board
            .open()
            .filter(|(_, property)| (plan.wants)(&view.net, property));
        let indexes: Vec<usize> = wanted.map(|(index, _)| index).collect();
        if indexes.is_empty() || self.board.is_done() {
            return None;
        }
        let mut job = Job::new(Work::Engine(row), indexes, Some(view), Meter::new(budget));
        job.proofs_only = proofs_only;
        while job.advance(self) == Flow::Paused {}
        job.stop
    }
}
