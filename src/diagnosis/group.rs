//! Parts of the net that are diagnosed together, and the choice of a method for them.

use std::borrow::Cow;

use super::plant::Plant;
use super::product::Product;
use super::search::{Cursor, Ending, Search};
use crate::base::{Meter, Stop};
use crate::engines::unfold::Unfolder;
use crate::logic::Reason;
use crate::portfolio::Checker;
use crate::{ErrorKind, Result, TransitionId};

/// The runs for each label that the search keeps before unfolding is tried. Several sensors get
/// fewer at first, since the orders among them can be very many.
const RUNS_PER_LABEL: usize = 256;
const RUNS_PER_UNORDERED_LABEL: usize = 4;

/// A firing in an explanation.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) transition: TransitionId,
    /// The position among the group's sensors of the one that saw it.
    pub(super) sensor: Option<u32>,
}

/// Some parts of the net, and what was seen of them.
#[derive(Default)]
pub(super) struct Case {
    /// Both are sorted.
    pub(super) parts: Vec<u32>,
    pub(super) faults: Vec<TransitionId>,
    /// By sensor, the labels of these parts.
    pub(super) sequences: Vec<Vec<u32>>,
}

/// The question for any explanation at all.
pub(super) const ANY: usize = 0;

impl Case {
    pub(super) fn transitions<'a>(
        &'a self,
        plant: &'a Plant,
    ) -> impl Iterator<Item = TransitionId> {
        (self.parts.iter()).flat_map(|&part| plant.parts[part as usize].iter().copied())
    }

    pub(super) fn question_count(&self) -> usize {
        1 + 2 * self.faults.len()
    }

    /// The question for an explanation that fires the fault at this position, or that does not.
    pub(super) fn question(fault: usize, fires: bool) -> usize {
        1 + 2 * fault + usize::from(fires)
    }

    /// The questions that an explanation answers, given which faults it fires.
    pub(super) fn answered(&self, fires: impl Fn(usize) -> bool) -> impl Iterator<Item = usize> {
        let of_fault = move |fault| Self::question(fault, fires(fault));
        (0..self.faults.len()).map(of_fault).chain([ANY])
    }
}

pub(super) struct Group {
    pub(super) case: Case,
    /// The monitor's number for each of the case's sensors, sorted.
    pub(super) sensors: Vec<u32>,
    search: Search,
    /// By question, an explanation from the product with the observation.
    found: Vec<Option<Vec<Step>>>,
    /// Why a question without an explanation may have one yet.
    pub(super) doubt: Option<Reason>,
    is_current: bool,
    runs_per_label: usize,
    may_unfold: bool,
}

impl Group {
    pub(super) fn new(case: Case, sensors: Vec<u32>, plant: &Plant) -> Self {
        Self {
            search: Search::new(&case),
            found: vec![None; case.question_count()],
            case,
            sensors,
            doubt: None,
            is_current: false,
            runs_per_label: RUNS_PER_LABEL,
            may_unfold: !plant.net.has_priorities(),
        }
    }

    pub(super) fn observe(&mut self, sensor: u32, label: u32) {
        let position = self.sensors.partition_point(|&other| other < sensor);
        self.case.sequences[position].push(label);
        self.search.expect_more(position);
        self.found.fill(None);
        self.is_current = false;
    }

    pub(super) fn has_run(&self, question: usize) -> bool {
        self.search.has_run(question) || self.found[question].is_some()
    }

    pub(super) fn run(&self, question: usize) -> Option<Cow<'_, [Step]>> {
        let found = || self.found[question].as_deref().map(Cow::Borrowed);
        self.search.run(question).map(Cow::Owned).or_else(found)
    }

    /// Answers the questions for the labels so far, or notes why not.
    pub(super) fn update(
        &mut self,
        plant: &Plant,
        cursor: &mut Cursor,
        meter: &Meter,
    ) -> Result<()> {
        if !self.is_current {
            self.doubt = match self.solve(plant, cursor, meter) {
                Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => Some(error.into()),
                doubt => doubt?,
            };
            self.is_current = !matches!(self.doubt, Some(Reason::Stopped(_)));
        }
        Ok(())
    }

    /// The search and the unfolder take turns that grow, so the cost is near that of the better.
    fn solve(
        &mut self,
        plant: &Plant,
        cursor: &mut Cursor,
        meter: &Meter,
    ) -> Result<Option<Reason>> {
        let labels = 64 + self.case.sequences.iter().map(Vec::len).sum::<usize>();
        let mut limit = self.runs_per_label.saturating_mul(labels);
        if self.sensors.len() > 1 {
            limit = limit.min(self.search.len() + RUNS_PER_UNORDERED_LABEL * labels);
        }
        loop {
            match self
                .search
                .advance(&self.case, limit, plant, cursor, meter)?
            {
                Ending::Decided => return Ok(None),
                Ending::Full => {}
                // Each question is one of coverability, which some engine decides.
                Ending::PilingUp => {
                    let meter = meter.scoped();
                    let product = Product::new(&self.case, plant, &meter)?;
                    let checker = Checker::new(&product.net);
                    let ask = |asked: &[_]| checker.check(asked, &meter.remaining());
                    return Ok(product.answer(&self.case, &mut self.found, ask));
                }
                Ending::Endless => {
                    let why = "silent transitions pile up tokens, so there may be no end to the runs to try";
                    return Ok(Some(Reason::Inconclusive(why.to_owned())));
                }
            }
            limit = limit.saturating_mul(4);
            if self.may_unfold
                && let Some(doubt) = self.unfold(limit, plant, &meter.scoped())?
            {
                return Ok(doubt);
            }
            self.runs_per_label = self.runs_per_label.max(limit / labels);
        }
    }

    /// `None` unless the product has a complete prefix of so many `histories`.
    fn unfold(
        &mut self,
        histories: usize,
        plant: &Plant,
        meter: &Meter,
    ) -> Result<Option<Option<Reason>>> {
        let product = Product::new(&self.case, plant, meter)?;
        let budget = meter.remaining();
        let budget = budget.state_limit(meter.state_limit().min(histories as u64));
        let prefix = match Unfolder::new(&product.net)
            .loops_as_reads(true)
            .unfold(&budget)
        {
            Err(refusal) if refusal.kind() == ErrorKind::Unsupported => {
                self.may_unfold = false;
                return Ok(None);
            }
            prefix => prefix?,
        };
        match prefix.stop() {
            Some(Stop::States | Stop::Memory) => Ok(None),
            Some(stop) => Err(stop.into()),
            None => {
                let mut solver = prefix.solver();
                let ask = |asked: &[_]| solver.check(asked, &meter.remaining());
                Ok(Some(product.answer(&self.case, &mut self.found, ask)))
            }
        }
    }
}
