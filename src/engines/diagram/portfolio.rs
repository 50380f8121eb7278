//! Races several orders of the places against each other.
//!
//! The order decides whether a diagram takes a millisecond or a year, and no rule finds the best.
//! So each gets a share of work that doubles in every round, and the first to finish wins.

use super::forest::Halt;
use super::order::{self, Order, Tuner};
use super::space::Space;
use crate::base::{Meter, Stop};
use crate::net::Net;
use crate::{Error, Result};

/// The work for the leading order in the first round: about a millisecond.
const FIRST_SHARE: u64 = 1 << 15;

struct Runner<'a> {
    order: Order,
    space: Option<Space<'a>>,
}

struct Race<'a> {
    net: &'a Net,
    meter: &'a Meter,
    /// The most promising first.
    runners: Vec<Runner<'a>>,
}

/// The space with its reachable markings, under `order` if there is one.
pub(super) fn explore<'a>(
    net: &'a Net,
    order: Option<Order>,
    meter: &'a Meter,
) -> Result<Space<'a>> {
    let mut race = Race {
        net,
        meter,
        runners: Vec::new(),
    };
    let mut share = if order.is_some() {
        u64::MAX
    } else {
        FIRST_SHARE + 64 * net.place_count() as u64
    };
    race.lead_with(order.map_or_else(|| order::quick(net, meter), Ok)?);
    if let Some(space) = race.round(share)? {
        return Ok(space);
    }
    let candidates = order::candidates(net, meter)?;
    let mut tuner = Tuner::new(net, &candidates)?;
    race.runners = candidates
        .into_iter()
        .map(|order| Runner { order, space: None })
        .collect();
    loop {
        share = share.saturating_mul(2);
        if let Some(better) = tuner
            .as_mut()
            .map(|tuner| tuner.improve(share, meter))
            .transpose()?
            .flatten()
        {
            race.lead_with(better);
        }
        if let Some(space) = race.round(share)? {
            return Ok(space);
        }
    }
}

impl<'a> Race<'a> {
    fn lead_with(&mut self, order: Order) {
        self.runners.retain(|runner| runner.order != order);
        self.runners.insert(0, Runner { order, space: None });
    }

    fn round(&mut self, share: u64) -> Result<Option<Space<'a>>> {
        let mut rank = 0;
        while let Some(runner) = self.runners.get_mut(rank) {
            let work = share / (rank as u64 + 1).pow(2).min(2 * rank as u64 + 1);
            if work < FIRST_SHARE / 2 {
                break;
            }
            let mut space = match runner.space.take() {
                Some(space) => space,
                None => Space::new(self.net, runner.order.clone(), self.meter).map_err(stopped)?,
            };
            match space.explore(work) {
                Ok(()) => return Ok(Some(space)),
                Err(Halt::Paused) => runner.space = Some(space),
                Err(Halt::Stopped(stop @ (Stop::Memory | Stop::States))) => {
                    drop(space);
                    self.make_room(rank, stop)?;
                    continue;
                }
                Err(halt) => return Err(space.explain(halt)),
            }
            rank += 1;
            self.shed(rank);
        }
        Ok(None)
    }

    /// Drops the diagrams of the rivals, or, if the runner already ran alone, the runner.
    fn make_room(&mut self, rank: usize, stop: Stop) -> Result<(), Stop> {
        let dropped = self
            .runners
            .iter_mut()
            .filter_map(|runner| runner.space.take())
            .count();
        if dropped == 0 || stop == Stop::States {
            self.runners.remove(rank);
        }
        if self.runners.is_empty() {
            Err(stop)
        } else {
            Ok(())
        }
    }

    /// Only the leaders keep their diagrams between rounds. The others start afresh each time.
    fn shed(&mut self, done: usize) {
        const LEADERS: usize = 4;
        self.runners[..done]
            .iter_mut()
            .skip(LEADERS)
            .for_each(|runner| runner.space = None);
    }
}

fn stopped(halt: Halt) -> Error {
    match halt {
        Halt::Stopped(stop) => stop.into(),
        _ => Error::internal("a diagram failed before it began"),
    }
}
