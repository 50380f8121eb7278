//! Chooses between merging a prefix and the direct construction.

use super::direct::Direct;
use super::{MergedProcess, Nodes};
use crate::Result;
use crate::base::{Meter, Stop};
use crate::engines::unfold::Unfolder;
use crate::engines::unfold::build::{Construction, Halt};
use crate::engines::unfold::prefix::Occurrences;
use crate::engines::unfold::unfolder::{Unfolding, second_token};

/// The histories that a prefix gets before the direct construction begins, from its image.
const HEAD_START: u64 = 1 << 17;
/// A large net gets this many for each transition instead.
const HEAD_START_PER_TRANSITION: u64 = 16;
/// The solver's work that takes about as long as one history.
const WORK_PER_HISTORY: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engines::unfold) enum Method {
    Direct,
    /// A prefix is given up after its head start.
    SmallPrefix,
    /// Both go on, in turns that double. Work is counted and not timed, so the result is repeatable.
    InTurns,
}

/// A merged process under construction.
pub(in crate::engines::unfold) struct Merging {
    method: Method,
    meter: Meter,
    prefix: Option<Construction>,
    /// The histories at which the prefix's turn ends.
    histories: u64,
    nodes: Nodes,
    direct: Direct,
    /// What is left of the direct construction's turn.
    work: usize,
}

impl Merging {
    pub(crate) fn new(unfolder: &Unfolder, method: Method, meter: Meter) -> Result<Self> {
        let Unfolding {
            construction,
            original,
            encoded,
            rules,
        } = unfolder.start(meter.part(meter.share(1.0, 0.5)))?;
        Ok(Self {
            method,
            prefix: (method != Method::Direct).then_some(construction),
            histories: HEAD_START.max(HEAD_START_PER_TRANSITION * rules.len() as u64),
            nodes: Nodes::new(&original, &encoded, &rules, &meter)?,
            direct: Direct::default(),
            work: 0,
            meter,
        })
    }

    pub(crate) fn finish(mut self) -> Result<MergedProcess> {
        loop {
            if let Some(process) = self.advance()? {
                return Ok(process);
            }
        }
    }

    /// The process, once it is complete or its budget has ended. `None` if the slice ends first.
    pub(crate) fn advance(&mut self) -> Result<Option<MergedProcess>> {
        match self.take_turns() {
            Ok(process) => Ok(process),
            Err(Halt::SecondToken(steps)) => Err(second_token(&self.nodes.original, &steps)),
            Err(Halt::Stopped(stop)) => Ok(Some(self.direct_process(Some(stop)))),
        }
    }

    fn direct_process(&self, stop: Option<Stop>) -> MergedProcess {
        MergedProcess::direct(self.nodes.clone(), stop)
    }

    fn take_turns(&mut self) -> Result<Option<MergedProcess>, Halt> {
        loop {
            if self.prefix.is_none() {
                self.work = usize::MAX;
            }
            if self.work == 0 {
                if let Some(process) = self.unfold()? {
                    return Ok(Some(process));
                }
            } else if (self.direct).advance(&mut self.nodes, &mut self.work, &self.meter)? {
                return Ok(Some(self.direct_process(None)));
            }
            if self.meter.slice_is_over() {
                return Ok(None);
            }
        }
    }

    /// Goes on with the prefix's turn.
    fn unfold(&mut self) -> Result<Option<MergedProcess>, Halt> {
        let Some(mut prefix) = self.prefix.take() else {
            return Ok(None);
        };
        prefix.pause_at(self.histories);
        let outcome = prefix.advance();
        let goes_on = match outcome {
            Ok(true) => match self.image(&prefix.take_occurrences(), prefix) {
                // The direct construction may need less.
                Err(Stop::Memory) => return Ok(None),
                image => return Ok(Some(image?)),
            },
            Ok(false) if prefix.histories_found() < self.histories => {
                self.prefix = Some(prefix);
                return Ok(None);
            }
            Ok(false) => self.method == Method::InTurns,
            Err(Halt::Stopped(Stop::Memory | Stop::States)) => false,
            Err(halt) => return Err(halt),
        };
        if self.nodes.events().len() == 0 {
            match self.nodes.fuse(prefix.occurrences(), &self.meter) {
                Ok(_) | Err(Stop::Memory) => {}
                Err(stop) => return Err(stop.into()),
            }
        }
        self.work = WORK_PER_HISTORY.saturating_mul(self.histories as usize);
        self.histories *= 2;
        self.prefix = goes_on.then_some(prefix);
        Ok(None)
    }

    /// The merged process of a complete prefix, for which the `construction` makes room.
    fn image(
        &self,
        prefix: &Occurrences,
        construction: Construction,
    ) -> Result<MergedProcess, Stop> {
        drop(construction);
        let (meter, known) = (self.meter.scoped(), &self.nodes);
        meter.adopt(prefix.bytes() as u64)?;
        let initial = Nodes::new(&known.original, &known.net, &known.rules, &meter)?;
        let image = MergedProcess::image(initial, prefix, None, &meter);
        image.stop().map_or(Ok(image), Err)
    }
}
