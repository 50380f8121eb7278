//! Runs searches until one ends: widens what overflows, and watches for unboundedness.

use super::encoding::{Layout, Sizing};
use super::search::{Event, Keying, Observer, Search, Settings, Tally};
use super::{Explorer, Scheme};
use crate::base::{Meter, Stop};
use crate::logic::{Outcome, Pump, Summary};
use crate::net::{MAX_TOKENS, Net};
use crate::{Error, PlaceId, Result, TransitionId};

/// From this many words, a key is shorter in a tree by more than its lookups cost.
const TREE_FROM: usize = 4;
/// A search that has found this many states is worth not repeating often.
const COSTLY: u64 = 20_000;
/// States that a search for a witness still gets once the net is known to be unbounded.
const GRACE: u64 = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Count,
    /// The observer must see no state twice.
    Visit,
    Graph,
    Check,
}

impl Explorer {
    /// Explores. An observer that has seen enough gives an outcome of [`Stop::Cancelled`].
    pub(super) fn drive(
        &self,
        goal: Goal,
        observer: &dyn Observer,
        meter: &Meter,
    ) -> Result<Summary> {
        let stopped = |stop| Ok(Summary::new(Outcome::Stopped(stop), Tally::default()));
        let mut sizing = match Sizing::new(&self.net, self.scheme, meter) {
            Ok(sizing) => sizing,
            Err(stop) => return stopped(stop),
        };
        if goal == Goal::Visit {
            sizing.stop_guessing();
        }
        let watch = !self.assume_bounded && !sizing.is_proven_bounded();
        // While every doubtful place has one bit, the lack of an overflow shows boundedness.
        let mut traces =
            matches!(goal, Goal::Visit | Goal::Check) || watch && !sizing.guesses_safe();
        loop {
            let layout = match sizing.layout(meter) {
                Ok(layout) => layout,
                Err(stop) => return stopped(stop),
            };
            let settings = Settings {
                order: self.order,
                threads: self.threads,
                keying: self.keying(&layout),
                traces,
                numbered: goal == Goal::Graph,
                lists_moves: goal != Goal::Count,
            };
            let mut attempt = Attempt {
                net: &self.net,
                watch: watch && traces,
                goal,
                pump: None,
                tally: Tally::default(),
            };
            let event = attempt.run(&layout, settings, observer, &meter.scoped());
            let outcome = match (event, attempt.pump) {
                (Event::Failed(error), _) => return Err(error),
                (Event::Finished, _) => Outcome::Complete,
                (Event::Overflow { place, steps }, pump)
                    if pump.is_none() || goal == Goal::Check =>
                {
                    let own_guess = self.custom.is_none()
                        || steps
                            .as_ref()
                            .is_some_and(|steps| !fits(&self.net, &layout, steps));
                    let widened =
                        own_guess && sizing.widen(&layout, place, attempt.tally.states > COSTLY);
                    if let (false, Some(steps)) = (widened, steps) {
                        return pump.map_or(Err(self.overflow(place, steps)), |pump| {
                            Ok(Summary::new(Outcome::Unbounded(pump), attempt.tally))
                        });
                    }
                    traces |= watch || !widened;
                    observer.restart();
                    continue;
                }
                (_, Some(pump)) => Outcome::Unbounded(pump),
                (Event::Stopped(stop), None) => Outcome::Stopped(stop),
                _ => Outcome::Stopped(Stop::Cancelled),
            };
            return Ok(Summary::new(outcome, attempt.tally));
        }
    }

    fn keying(&self, layout: &Layout) -> Keying {
        match (&self.custom, self.scheme) {
            (Some(encoding), _) => Keying::Custom(encoding.clone()),
            (None, Scheme::Tree) => Keying::Tree,
            (None, Scheme::Auto) if layout.key_words >= TREE_FROM => Keying::Tree,
            _ => Keying::Prefix,
        }
    }

    fn overflow(&self, place: PlaceId, steps: Vec<TransitionId>) -> Error {
        let tokens = self
            .net
            .replay(&steps)
            .map_or(u64::MAX, |marking| marking[place.index()]);
        if tokens > MAX_TOKENS {
            return self.net.too_many_tokens(place).with_trace(steps);
        }
        let name = self.net.place_name(place);
        let message =
            format!("place `{name}` can hold {tokens} tokens, which overflows the chosen encoding");
        Error::overflow(message).with_place(place).with_trace(steps)
    }
}

/// Whether the marking after `steps` fits the layout, so that only a custom encoding can refuse it.
fn fits(net: &Net, layout: &Layout, steps: &[TransitionId]) -> bool {
    net.replay(steps)
        .is_ok_and(|marking| layout.pack(&marking).is_ok())
}

/// One search, with what it found out before it ended.
struct Attempt<'a> {
    net: &'a Net,
    watch: bool,
    goal: Goal,
    pump: Option<Pump>,
    tally: Tally,
}

impl Attempt<'_> {
    fn run(
        &mut self,
        layout: &Layout,
        settings: Settings,
        observer: &dyn Observer,
        meter: &Meter,
    ) -> Event {
        let mut search = match Search::start(self.net, layout, settings, meter) {
            Ok(search) => search,
            Err(event) => return event,
        };
        let mut milestone = if self.watch { 2 } else { u64::MAX };
        loop {
            let event = search.advance(milestone, observer, meter);
            self.tally = search.tally();
            // A batch may overshoot the limit.
            self.tally.states = self.tally.states.min(meter.state_limit());
            let endless = matches!(
                event,
                Event::Milestone
                    | Event::Overflow { .. }
                    | Event::Stopped(Stop::States | Stop::Memory)
            );
            if !self.watch || !endless || self.pump.is_some() {
                return event;
            }
            let overflowing = match &event {
                Event::Overflow { steps, .. } => steps.clone(),
                _ => None,
            };
            match self.look_for_pump(
                overflowing.into_iter().chain(search.promising_paths()),
                meter,
            ) {
                Ok(pump) => self.pump = pump,
                Err(stop) => return stop.into(),
            }
            milestone = match (&event, &self.pump) {
                (Event::Milestone, None) => self.tally.states * 2,
                (Event::Milestone, Some(_)) if self.goal == Goal::Check => {
                    self.tally.states + GRACE
                }
                _ => return event,
            };
        }
    }

    /// Spends a small share of the work done so far. As that grows, a pump is sure to be found:
    /// in an infinite search every long enough path has one.
    fn look_for_pump(
        &self,
        paths: impl Iterator<Item = Vec<TransitionId>>,
        meter: &Meter,
    ) -> Result<Option<Pump>, Stop> {
        let mut left = 20_000 + self.tally.edges as usize / 64;
        for path in paths {
            let mut share = left / 2;
            left -= share;
            let found = Pump::find(self.net, &path, &mut share, meter)?;
            left += share;
            if found.is_some() || left <= path.len() {
                return Ok(found);
            }
        }
        Ok(None)
    }
}

impl Summary {
    pub(super) fn new(outcome: Outcome, tally: Tally) -> Self {
        Self {
            outcome,
            states: tally.states.into(),
            edges: tally.edges.into(),
            deadlocks: tally.deadlocks.into(),
            max_in_place: tally.max_in_place,
            max_per_marking: tally.max_per_marking.into(),
            nodes: None,
        }
    }
}
