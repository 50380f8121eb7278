//! The front door: one call that shares a budget among the engines.

mod board;
mod counting;
mod parts;
mod stage;

use std::time::{Duration, Instant};

use crate::Result;
use crate::base::{Budget, Meter};
use crate::engines::explicit::Explorer;
use crate::logic::Summary;
use crate::logic::{Answer, Property};
use crate::net::Net;
use board::Board;
use stage::Stage;

/// A net with no more states than this is simply listed, which gives shortest witnesses.
const SMALL: u64 = 50_000;
const FIRST_ROUND: Duration = Duration::from_millis(300);
/// Each round is this much longer than the last, so that starting again wastes little.
const GROWTH: u32 = 4;
/// With no time limit, the longest round that an unbounded net gets.
const PATIENCE: Duration = Duration::from_secs(5);

/// Answers properties and counts states with whichever engine gets there first.
///
/// ```
/// use placet::{check::Checker, formats::Reader, logic::Property, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().define("n", 30).read_file("examples/nets/philosophers.pn", &budget)?;
/// let answers = Checker::new(&net).check(&[Property::deadlock()], &budget);
/// assert_eq!(answers[0].verdict().to_bool(), Some(true));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Checker {
    net: Net,
    threads: usize,
    witnesses: bool,
}

impl Checker {
    /// A checker that works on the caller's thread, and finds witnesses.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            threads: 1,
            witnesses: true,
        }
    }

    /// Lets explicit searches use up to this many threads.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Whether witnesses are worth extra time, where an engine can decide without them.
    pub fn witnesses(mut self, wanted: bool) -> Self {
        self.witnesses = wanted;
        self
    }

    /// Counts the state space. Like the explorer, it follows arcs and capacities only.
    pub fn count(&self, budget: &Budget) -> Result<Summary> {
        counting::count(
            &self.net.without(&self.net.aspects()),
            self.threads,
            &Meter::new(budget),
        )
    }

    /// One answer for each property, in order.
    ///
    /// Engines get their turns by the clock, so on a large net the technique and the witness can
    /// differ between runs.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        self.check_each(properties, budget, |_, _| {})
    }

    /// [`Self::check`], which also reports each property's position and answer once it is decided.
    pub fn check_each(
        &self,
        properties: &[Property],
        budget: &Budget,
        mut report: impl FnMut(usize, &Answer),
    ) -> Vec<Answer> {
        let meter = Meter::new(budget);
        let mut board = Board::new(&self.net, properties, &mut report);
        if !board.is_done() {
            let glance = meter
                .share(0.05, 1.0)
                .state_limit(SMALL.min(meter.state_limit()));
            board.ask(|net, open| Explorer::new(net).check(open, &glance));
        }
        let (mut stages, mut length) = (Stage::ALL.to_vec(), FIRST_ROUND);
        while !board.is_done() && meter.poll().is_ok() {
            // The round after this would be too short to get further, so this one takes all.
            let last = meter.time_left().filter(|&left| left < length * GROWTH);
            let before = board.open().len();
            self.play_round(
                &mut stages,
                Instant::now() + last.unwrap_or(length),
                &mut board,
                &meter,
            );
            if board.open().len() < before {
                // Fewer properties allow a smaller net, on which a spent engine may do better.
                stages = Stage::ALL.to_vec();
            }
            length = length.saturating_mul(GROWTH);
            let hopeless = || {
                meter.time_left().is_none()
                    && length > PATIENCE
                    && counting::is_unbounded(&self.net, &meter)
            };
            if stages.iter().all(|&stage| stage == Stage::Walks) || !board.is_done() && hopeless() {
                break;
            }
        }
        board.finish(meter.poll().err())
    }

    /// Gives each stage its share of the time until `end`, and drops those that more cannot help.
    fn play_round(&self, stages: &mut Vec<Stage>, end: Instant, board: &mut Board, meter: &Meter) {
        let planned = std::mem::take(stages);
        for (position, &stage) in planned.iter().enumerate() {
            let weight = stage.weight(board);
            if weight == 0 || meter.poll().is_err() {
                continue;
            }
            let remaining: u32 = planned[position..]
                .iter()
                .map(|later| later.weight(board))
                .sum();
            let slice = end.saturating_duration_since(Instant::now()) * weight / remaining;
            if stage.run(
                self,
                board,
                &Meter::new(&meter.remaining().time_limit(slice)),
            ) {
                stages.push(stage);
            }
        }
    }
}
