//! One run on one view, and the sink that brings its answers to the board.

use std::sync::Arc;

use super::Checker;
use super::decline::Decline;
use super::lemmas::Lemmas;
use super::parts::Parts;
use super::team::Portfolio;
use super::view::View;
use crate::Result;
use crate::base::{Meter, Stop};
use crate::engines::{Estimate, Flow, Row, Run, Sink, Task};
use crate::logic::{Answer, Property, Question, Reason, Technique, Verdict, shorten::shorten};

/// What a job does.
#[derive(Clone, Copy)]
pub(super) enum Work {
    /// Reduces the net for all open properties.
    Reduce,
    /// Splits a property into questions of reachability.
    Parts,
    /// Proves parts of temporal formulas to be constant.
    Lemmas,
    /// Asks whether a transition is dead after a walk.
    Decline,
    Engine(&'static Row),
}

pub(super) struct Job {
    work: Work,
    /// The properties, by their index on the board.
    indexes: Vec<usize>,
    /// If there is none yet, the job begins by reducing the net for its one property.
    view: Option<Arc<View>>,
    /// The net on which the same engine has all properties. Only a much smaller one is worth a job.
    pub(super) rival: Option<Arc<View>>,
    pub(super) threads: usize,
    run: Option<Box<dyn Run>>,
    pub(super) meter: Meter,
    /// Whether answers that come with a witness are left to other engines.
    pub(super) proofs_only: bool,
    pub(super) limits: Limits,
    /// Whether it has decided a property since the schedule last looked.
    pub(super) has_succeeded: bool,
}

impl Job {
    pub(super) fn new(
        work: Work,
        indexes: Vec<usize>,
        view: Option<Arc<View>>,
        meter: Meter,
    ) -> Self {
        Self {
            work,
            indexes,
            view,
            rival: None,
            threads: 1,
            run: None,
            meter,
            proofs_only: false,
            limits: Limits::default(),
            has_succeeded: false,
        }
    }

    /// Takes the slice that its meter has been given.
    pub(super) fn advance(&mut self, portfolio: &Portfolio) -> Flow {
        self.try_advance(portfolio).unwrap_or_else(|error| {
            let answer = Answer::unknown(error);
            for &index in &self.indexes {
                record(portfolio, index, answer.clone(), &mut self.limits);
            }
            Flow::Finished
        })
    }

    fn try_advance(&mut self, portfolio: &Portfolio) -> Result<Flow> {
        let Portfolio { board, views, .. } = portfolio;
        if let Work::Reduce = self.work {
            let updated = views.update_shared(board, &self.meter)?;
            return Ok(if updated {
                Flow::Finished
            } else {
                Flow::Paused
            });
        }
        if self.view.is_none() {
            self.view = views.single(self.indexes[0], board, &self.meter)?;
        }
        let Some(view) = self.view.clone() else {
            return Ok(Flow::Paused);
        };
        if self
            .rival
            .as_ref()
            .is_some_and(|rival| !view.is_much_smaller_than(rival))
        {
            return Ok(Flow::Finished);
        }
        if self.run.is_none() {
            self.run = self.start(&view, portfolio)?;
        }
        let Some(run) = &mut self.run else {
            return Ok(Flow::Finished);
        };
        let mut sink = Lifter {
            portfolio,
            view: &view,
            indexes: &self.indexes,
            proofs_only: self.proofs_only,
            limits: &mut self.limits,
            has_succeeded: &mut self.has_succeeded,
            meter: &self.meter,
        };
        run.advance(&mut sink, &self.meter)
    }

    /// `None` if nothing is left for it to do.
    fn start(&mut self, view: &View, portfolio: &Portfolio) -> Result<Option<Box<dyn Run>>> {
        self.indexes.retain(|&index| {
            let accepts = |row: &Row| (row.accepts)(&view.net, view.property(index)).is_ok();
            portfolio.board.is_open(index)
                && !matches!(self.work, Work::Engine(row) if !accepts(row))
        });
        let properties = self.indexes.iter().map(|&index| view.property(index));
        let (checker, Some(first)) = (&portfolio.checker, properties.clone().next()) else {
            return Ok(None);
        };
        Ok(match self.work {
            Work::Engine(row) => Some((row.start)(Task {
                witnesses: checker.witnesses,
                threads: self.threads,
                knowledge: Arc::clone(&view.knowledge),
                keeps_space: view.is_original() && portfolio.has_kept_space(),
                ..Task::new(&view.net, properties.cloned().collect())
            })),
            Work::Lemmas => Some(Box::new(Lemmas::new(checker, self.indexes.len()))),
            Work::Parts => Parts::new(checker, first).map(|parts| Box::new(parts) as _),
            Work::Decline if *first.question() == Question::Live => {
                let net = view.net.clone();
                let checker = Checker {
                    net,
                    ..checker.clone()
                };
                Some(Box::new(Decline::new(&checker, &self.meter)?))
            }
            Work::Decline | Work::Reduce => None,
        })
    }
}

/// Lifts a run's answers from its view to the caller's net.
struct Lifter<'a> {
    portfolio: &'a Portfolio,
    view: &'a View,
    indexes: &'a [usize],
    proofs_only: bool,
    limits: &'a mut Limits,
    has_succeeded: &'a mut bool,
    meter: &'a Meter,
}

impl Lifter<'_> {
    /// Records an answer about the caller's net.
    fn conclude(&mut self, index: usize, mut answer: Answer, is_shortest: bool) {
        let Portfolio { checker, board, .. } = self.portfolio;
        if checker.witnesses && !checker.is_nested && !is_shortest {
            answer = shorten(&checker.net, board.property(index), answer, self.meter);
        }
        record(self.portfolio, index, answer, self.limits);
        *self.has_succeeded |= !board.is_open(index);
    }
}

impl Sink for Lifter<'_> {
    fn is_open(&self, position: usize) -> bool {
        self.portfolio.board.is_open(self.indexes[position])
    }

    fn report(&mut self, position: usize, answer: Answer) {
        let index = self.indexes[position];
        if self.is_open(position) && !(self.proofs_only && answer.witness().is_some()) {
            let is_shortest =
                self.view.is_original() && answer.decided_by() == Some(Technique::EXPLICIT_SEARCH);
            self.conclude(
                index,
                self.view.lift(index, answer, self.meter),
                is_shortest,
            );
        }
    }

    fn reword(&mut self, position: usize, simpler: Property, technique: Technique) {
        match simpler
            .screen(&self.view.net)
            .and_then(|answer| answer.verdict().to_bool())
        {
            Some(holds) => self.report(position, Answer::decided(holds, technique)),
            None if self.view.is_original() => {
                self.portfolio.board.reword(self.indexes[position], simpler)
            }
            None => {}
        }
    }

    fn wording(&self, position: usize) -> Option<Property> {
        let latest = || self.portfolio.views.original();
        (self.view.is_original()).then(|| latest().property(self.indexes[position]).clone())
    }

    fn has_other_engines(&self) -> bool {
        true
    }

    fn estimate(&mut self, position: usize, side: Estimate, value: Answer) {
        let (index, board) = (self.indexes[position], &self.portfolio.board);
        let lifted = self.view.lift(index, value, self.meter);
        if let Some(answer) = board.estimate(index, side, lifted) {
            self.conclude(index, answer, false);
        }
    }

    fn estimated(&self, position: usize, side: Estimate) -> Option<i128> {
        self.portfolio.board.estimated(self.indexes[position], side)
    }
}

/// What made a job give up on some property.
#[derive(Default)]
pub(super) struct Limits {
    /// Whether the limits are tighter than the call's, and so nothing that the caller can raise.
    pub(super) are_own: bool,
    pub(super) met: Option<Stop>,
}

fn record(portfolio: &Portfolio, index: usize, answer: Answer, limits: &mut Limits) {
    if let Verdict::Unknown(Reason::Stopped(stop)) = *answer.verdict() {
        limits.met = Some(stop);
        // If it is the whole call that is late or cancelled, the call will say so.
        if limits.are_own || matches!(stop, Stop::Time | Stop::Cancelled) {
            return;
        }
    }
    // The job's own time may be over, but an answer that was found is worth checking.
    portfolio
        .board
        .record(index, answer, &Meter::new(&portfolio.budget).worker());
}
