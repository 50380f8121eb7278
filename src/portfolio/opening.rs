//! What is tried on the caller's net before the engines take turns. It is often all that is needed.

use std::time::{Duration, Instant};

use super::job::{Job, Work};
use super::team::Portfolio;
use crate::base::{Budget, Meter, Stop};
use crate::engines::{Engine, Flow, Plan, Row, Scope};

/// A net with no more states than this is simply listed, which gives shortest witnesses.
const SMALL: u64 = 50_000;
/// The memory for a glance, which long markings fill before there are that many.
const GLANCE_BYTES: u64 = 48 << 20;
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

/// The budget for a look at so many `states`, in this `share` of the time.
pub(super) fn glance(meter: &Meter, share: f64, states: u64) -> Budget {
    let budget = meter.share(share, 1.0).memory_limit(GLANCE_BYTES);
    budget.state_limit(states.min(meter.state_limit()))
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
            let stop = self.run_all(Scope::Glance, &glance(meter, 0.05, SMALL), false);
            history.is_large = history.calls >= MANY_CALLS
                && matches!(stop, Some(Stop::States | Stop::Memory))
                && meter.state_limit() >= SMALL;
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
        (job.proofs_only, job.limits.are_own) = (proofs_only, true);
        while job.advance(self) == Flow::Paused {}
        job.limits.met
    }
}
