//! The firings of the given net that each transition of the smaller one stands for.

use crate::base::Meter;
use crate::net::Trace;
use crate::structure::schedule::push_step;
use crate::{Result, TransitionId};

/// A sequence of firings. Those below the number of given transitions are these transitions alone.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sequence(pub(super) usize);

#[derive(Clone, Debug)]
pub(super) struct Steps {
    given: usize,
    /// A sequence, and another that follows it so many times.
    joined: Vec<(Sequence, Sequence, u64)>,
    /// What fires, and how often, before the smaller net starts.
    pub(super) prelude: Vec<(Sequence, u64)>,
    /// By transition of the smaller net.
    pub(super) meanings: Vec<Sequence>,
}

impl Steps {
    pub(super) fn new(given: usize) -> Self {
        Self {
            given,
            joined: Vec::new(),
            prelude: Vec::new(),
            meanings: Vec::new(),
        }
    }

    pub(super) fn join(&mut self, first: Sequence, then: Sequence, times: u64) -> Sequence {
        if times == 0 {
            return first;
        }
        self.joined.push((first, then, times));
        Sequence(self.given + self.joined.len() - 1)
    }

    /// `first` so many times, and `then` once.
    pub(super) fn prefix(&mut self, first: Sequence, times: u64, then: Sequence) -> Sequence {
        let Some(more) = times.checked_sub(1) else {
            return then;
        };
        let repeated = self.join(first, first, more);
        self.join(repeated, then, 1)
    }

    pub(super) fn expand(&self, trace: &Trace, meter: &Meter) -> Result<Trace> {
        let meaning = |step: &TransitionId| (self.meanings[step.index()], 1);
        let (stem, cycle) = trace
            .steps()
            .split_at(trace.loop_start().unwrap_or(trace.steps().len()));
        let stem = self.spell(
            self.prelude.iter().copied().chain(stem.iter().map(meaning)),
            meter,
        )?;
        Ok(match trace.loop_start() {
            Some(_) => Trace::lasso(stem, &self.spell(cycle.iter().map(meaning), meter)?),
            None => Trace::new(stem),
        })
    }

    fn spell(
        &self,
        sequences: impl DoubleEndedIterator<Item = (Sequence, u64)>,
        meter: &Meter,
    ) -> Result<Vec<TransitionId>> {
        let (mut steps, mut pending) = (Vec::new(), Vec::from_iter(sequences.rev()));
        while let Some((sequence, times)) = pending.pop() {
            pending.extend((times > 1).then_some((sequence, times - 1)));
            match sequence
                .0
                .checked_sub(self.given)
                .map(|join| self.joined[join])
            {
                Some((first, then, times)) => pending.extend([(then, times), (first, 1)]),
                None => push_step(&mut steps, TransitionId::new(sequence.0), meter)?,
            }
        }
        Ok(steps)
    }
}
