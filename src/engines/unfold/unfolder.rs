//! The unfolder's options, and a prefix under construction.

use std::sync::Arc;

use super::build::{Construction, Halt};
use super::merged::{Merging, Method};
use super::rules::Rules;
use super::run::UnfoldingRun;
use super::{Arcs, MergedProcess, Prefix, ROW};
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Property};
use crate::net::Net;
use crate::structure::room_for;
use crate::{Error, Result, TransitionId};

/// Which of two histories that reach one marking is the smaller. The other is a cut-off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// The one with fewer events. Ties cut nothing off, so the prefix can be far larger.
    Size,
    /// By size, then by the sorted word of transitions, then by that word for each Foata level.
    Erv,
    /// As [`Self::Erv`], but a Foata level with fewer events is smaller whatever its word.
    #[default]
    Mole,
}

/// Builds the prefix of a net's unfolding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Unfolder {
    net: Net,
    order: Order,
    arcs: Arcs,
    loops_as_reads: bool,
}

impl Unfolder {
    /// An unfolder that keeps read arcs and uses [`Order::Mole`].
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            order: Order::default(),
            arcs: Arcs::default(),
            loops_as_reads: false,
        }
    }

    /// Chooses the order that decides cut-offs.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// Chooses what becomes of read arcs.
    pub fn arcs(mut self, arcs: Arcs) -> Self {
        self.arcs = arcs;
        self
    }

    /// Applies [`Net::loops_to_reads`] first, for nets from a format that has no read arcs.
    pub fn loops_as_reads(mut self, convert: bool) -> Self {
        self.loops_as_reads = convert;
        self
    }

    /// The complete prefix, or as much of it as the budget allows. Its state limit counts histories.
    ///
    /// A net that is not 1-safe is refused with the place and a trace that puts a second token in
    /// it. So are inhibitor arcs, reset arcs and capacities, by name.
    pub fn unfold(&self, budget: &Budget) -> Result<Prefix> {
        let mut unfolding = self.start(Meter::new(budget))?;
        loop {
            if let Some(prefix) = unfolding.advance()? {
                return Ok(prefix);
            }
        }
    }

    /// The complete merged process, or as much of it as the budget allows.
    ///
    /// It is the merged prefix if that has up to 2¹⁷ histories, or 16 for each transition. Beyond
    /// them, unfolding takes turns with a direct construction. Nets are refused as by
    /// [`Self::unfold`].
    pub fn merge(&self, budget: &Budget) -> Result<MergedProcess> {
        Merging::new(self, Method::InTurns, Meter::new(budget))?.finish()
    }

    /// [`Self::merge`] with no prefix at all: a SAT solver finds each event.
    pub fn merge_directly(&self, budget: &Budget) -> Result<MergedProcess> {
        Merging::new(self, Method::Direct, Meter::new(budget))?.finish()
    }

    /// Begins a prefix, all of whose work and tables `meter` accounts for.
    pub(super) fn start(&self, meter: Meter) -> Result<Unfolding> {
        room_for(&self.net, 192, &meter)?;
        let encoded = if self.loops_as_reads {
            self.arcs.encode(&self.net.loops_to_reads()?)?
        } else {
            self.arcs.encode(&self.net)?
        };
        if self.net.initial_marking().iter().any(|&tokens| tokens > 1) {
            return Err(second_token(&self.net, &[]));
        }
        let rules = Arc::new(Rules::new(&encoded));
        Ok(Unfolding {
            construction: Construction::new(Arc::clone(&rules), self.order, meter),
            original: self.net.clone(),
            encoded,
            rules,
        })
    }

    /// Unfolds once and answers each property. See [`Solver::check`](super::Solver::check).
    ///
    /// Part of the budget is kept for the solver, which can find a witness in an unfinished prefix.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        ROW.check_alone(&self.net, properties, budget, |task| {
            Box::new(UnfoldingRun::new(task, self.clone()))
        })
    }
}

/// A prefix under construction.
pub(super) struct Unfolding {
    pub(super) construction: Construction,
    pub(super) original: Net,
    pub(super) encoded: Net,
    pub(super) rules: Arc<Rules>,
}

impl Unfolding {
    /// The prefix, once it is complete or its budget has ended. `None` if the slice ends first.
    pub(super) fn advance(&mut self) -> Result<Option<Prefix>> {
        let stop = match self.construction.advance() {
            Ok(false) => return Ok(None),
            Ok(true) => None,
            Err(Halt::Stopped(stop)) => Some(stop),
            Err(Halt::SecondToken(steps)) => return Err(second_token(&self.original, &steps)),
        };
        let (original, encoded) = (self.original.clone(), self.encoded.clone());
        let occurrences = self.construction.take_occurrences();
        Ok(Some(Prefix::new(
            original,
            encoded,
            Arc::clone(&self.rules),
            occurrences,
            stop,
        )))
    }
}

/// The refusal for a net in which a part of `steps` leaves two tokens in a place.
pub(super) fn second_token(net: &Net, steps: &[TransitionId]) -> Error {
    let mut marking = net.initial_marking().to_vec();
    let mut crowded = net.places().find(|place| marking[place.index()] > 1);
    let mut fired = 0;
    while crowded.is_none()
        && steps
            .get(fired)
            .is_some_and(|&step| net.fire(step, &mut marking).is_ok())
    {
        let mut outputs = net.outputs(steps[fired]).iter().map(|arc| arc.place);
        crowded = outputs.find(|place| marking[place.index()] > 1);
        fired += 1;
    }
    let Some(place) = crowded else {
        return Error::internal("the trace to a second token did not replay");
    };
    let names: Vec<&str> = steps[..fired]
        .iter()
        .map(|&step| net.transition_name(step))
        .collect();
    let when = match fired {
        0 => "at the start".to_owned(),
        _ => format!("after {}", names.join(", ")),
    };
    let (name, tokens) = (net.place_name(place), marking[place.index()]);
    Error::unsupported(format!(
        "unfolding needs a 1-safe net, but place `{name}` holds {tokens} tokens {when}"
    ))
    .with_place(place)
    .with_trace(steps[..fired].to_vec())
}
