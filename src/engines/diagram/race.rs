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
/// Only this many keep their diagrams between rounds. The others start afresh each time.
const LEADERS: usize = 4;

struct Runner {
    order: Order,
    space: Option<Space>,
}

/// Which orders have joined.
enum Field {
    Empty,
    /// Just the one that is quick to find.
    Quick,
    Full(Option<Tuner>),
}

pub(super) struct Race {
    net: Net,
    field: Field,
    /// The most promising first.
    runners: Vec<Runner>,
    share: u64,
    /// Whose turn it is in this round.
    rank: usize,
}

impl Race {
    /// A race among several orders, or a run under the `given` one.
    pub(super) fn new(net: &Net, given: Option<Order>) -> Self {
        let (field, share) = match given {
            Some(_) => (Field::Full(None), u64::MAX),
            None => (Field::Empty, FIRST_SHARE + 64 * net.place_count() as u64),
        };
        Self {
            net: net.clone(),
            field,
            runners: given.into_iter().map(Runner::new).collect(),
            share,
            rank: 0,
        }
    }

    /// The space with its reachable markings, unless the slice ends first.
    pub(super) fn advance(&mut self, meter: &Meter) -> Result<Option<Space>> {
        while !meter.slice_is_over() {
            let rank = self.rank as u64;
            let work = self.share / (rank + 1).pow(2).min(2 * rank + 1);
            if self.rank >= self.runners.len() || work < FIRST_SHARE / 2 {
                self.begin_round(meter)?;
            } else if let Some(space) = self.take_turn(work, meter)? {
                self.runners.clear();
                return Ok(Some(space));
            }
        }
        Ok(None)
    }

    fn begin_round(&mut self, meter: &Meter) -> Result<()> {
        let net = &self.net;
        if let Field::Empty = self.field {
            if let Some(order) = meter.try_in_slice(|meter| order::quick(net, meter))? {
                (self.field, self.runners) = (Field::Quick, vec![Runner::new(order)]);
            }
            return Ok(());
        }
        // Until there is time to find the others, the quick order runs on.
        if let Field::Quick = self.field
            && let Some(orders) = meter.try_in_slice(|meter| order::candidates(net, meter))?
        {
            self.field = Field::Full(Tuner::new(net, &orders)?);
            self.runners = orders.into_iter().map(Runner::new).collect();
        }
        (self.share, self.rank) = (self.share.saturating_mul(2), 0);
        if let Field::Full(Some(tuner)) = &mut self.field
            && let Some(better) = tuner.improve(self.share, meter)?
        {
            self.runners.retain(|runner| runner.order != better);
            self.runners.insert(0, Runner::new(better));
            self.runners
                .iter_mut()
                .skip(LEADERS)
                .for_each(|runner| runner.space = None);
        }
        Ok(())
    }

    fn take_turn(&mut self, work: u64, meter: &Meter) -> Result<Option<Space>> {
        let runner = &mut self.runners[self.rank];
        let mut space = match runner.space.take() {
            Some(space) => space,
            None => Space::new(&self.net, runner.order.clone(), meter).map_err(stopped)?,
        };
        match space.explore(work) {
            Ok(()) => return Ok(Some(space)),
            Err(Halt::Paused) => {
                runner.space = (self.rank < LEADERS).then_some(space);
                self.rank += 1;
            }
            Err(Halt::Stopped(stop @ (Stop::Memory | Stop::States))) => {
                drop(space);
                self.make_room(stop)?;
            }
            Err(halt) => return Err(space.explain(halt)),
        }
        Ok(None)
    }

    /// Drops the diagrams of the rivals, or, if the runner already ran alone, the runner.
    fn make_room(&mut self, stop: Stop) -> Result<(), Stop> {
        let spaces = self.runners.iter_mut();
        let dropped = spaces.filter_map(|runner| runner.space.take()).count();
        if dropped == 0 || stop == Stop::States {
            self.runners.remove(self.rank);
        }
        if self.runners.is_empty() {
            Err(stop)
        } else {
            Ok(())
        }
    }
}

impl Runner {
    fn new(order: Order) -> Self {
        Self { order, space: None }
    }
}

fn stopped(halt: Halt) -> Error {
    match halt {
        Halt::Stopped(stop) => stop.into(),
        _ => Error::internal("a diagram failed before it began"),
    }
}
