//! Decision diagrams behind the engine interface.

use std::collections::VecDeque;

use super::answers::{decide, witnessed};
use super::census::Census;
use super::forest::Halt;
use super::layout::Layout;
use super::race::Race;
use super::space::Space;
use crate::Result;
use crate::base::{Meter, stack};
use crate::engines::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::logic::{Answer, Formula};

pub(crate) const ROW: Row = Row {
    name: "symbolic",
    summary: "Build a decision diagram of all markings",
    accepts: |_, _| Ok(()),
    start: |task| Box::new(DiagramRun::new(task, None)),
    count: Some(|task| Box::new(Census::new(task, None))),
    plans: &[
        Plan::new(Scope::Reduced, 6),
        Plan::new(Scope::EachReduced, 2),
    ],
};

/// The work that a property gets at its first try: some tens of milliseconds.
const FIRST_WORK: u64 = 1 << 20;
/// The least work for a witness, when other runs are waiting.
const WITNESS_WORK: u64 = 1 << 24;

pub(super) struct DiagramRun {
    task: Task,
    pub(super) race: Race,
    space: Option<Space>,
    /// Each open property with the work for its next try, so that a hard one starves none.
    waiting: VecDeque<(usize, u64)>,
}

impl DiagramRun {
    pub(super) fn new(task: Task, layout: Option<Layout>) -> Self {
        Self {
            race: Race::new(&task.net, layout),
            space: None,
            waiting: (0..task.properties.len())
                .map(|position| (position, FIRST_WORK))
                .collect(),
            task,
        }
    }

    /// Runs `job` on the reachable markings, unless the slice ends before they are known.
    pub(super) fn with_space<T>(
        &mut self,
        meter: &Meter,
        job: impl FnOnce(&mut Self, &mut Space) -> Result<T>,
    ) -> Result<Option<T>> {
        // Every recursion goes down one level of the diagram or of a formula at a time.
        let depth = self.task.net.place_count() + 2 * Formula::MAX_DEPTH as usize;
        stack::with_room(2048 * depth, || {
            let known = self.space.take().or_else(|| self.task.knowledge.take());
            let Some(mut space) =
                known.map_or_else(|| self.race.advance(meter), |space| Ok(Some(space)))?
            else {
                return Ok(None);
            };
            let handed = space.forest.hand_to(meter);
            let outcome = handed
                .map_err(Into::into)
                .and_then(|()| job(self, &mut space));
            self.space = Some(space);
            outcome.map(Some)
        })
    }

    fn answer(&mut self, space: &mut Space, sink: &mut dyn Sink, meter: &Meter) {
        let mut answers = Vec::new();
        while !meter.slice_is_over()
            && let Some((position, work)) = self.waiting.pop_front()
        {
            if !sink.is_open(position) {
                continue;
            }
            let has_no_rival = self.waiting.is_empty() && !meter.has_slices();
            let property = &self.task.properties[position];
            if work > FIRST_WORK && property.is_branching(&space.net) {
                // A home only speeds things up, so a failure to find one decides nothing.
                space.forest.allow(work / 4);
                _ = space.tidy().and_then(|()| space.seek_home());
            }
            space
                .forest
                .allow(if has_no_rival { u64::MAX } else { work });
            let question = property.question();
            match space.tidy().and_then(|()| decide(space, question)) {
                Ok(answer) => answers.push((position, answer)),
                Err(Halt::Paused) => self.waiting.push_back((position, work.saturating_mul(3))),
                Err(halt) => {
                    space.forget_formulas();
                    sink.report(position, Answer::unknown(space.explain(halt)));
                }
            }
        }
        for (position, mut answer) in answers {
            if self.task.witnesses {
                let modest = space.forest.work.max(WITNESS_WORK);
                space
                    .forest
                    .allow(if meter.has_slices() { modest } else { u64::MAX });
                answer = witnessed(space, &self.task.properties[position], answer);
            }
            sink.report(position, answer);
        }
        if self.waiting.is_empty() {
            space.forget_formulas();
        }
    }
}

impl Run for DiagramRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        self.with_space(meter, |run, space| {
            run.answer(space, sink, meter);
            Ok(())
        })?;
        Ok(if self.waiting.is_empty() {
            Flow::Finished
        } else {
            Flow::Paused
        })
    }
}

impl Drop for DiagramRun {
    fn drop(&mut self) {
        if let Some(mut space) = self.space.take().filter(|_| self.task.keeps_space)
            && space.forest.hand_to(&Meter::unlimited()).is_ok()
        {
            self.task.knowledge.put(space);
        }
    }
}
