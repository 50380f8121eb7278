//! Runs searches until one ends: widens what overflows, and watches for unboundedness.

use super::encoding::{Layout, Sizing};
use super::search::{Event, Keying, Observer, Settings, Tally, Traversal};
use super::{Explorer, Scheme};
use crate::base::{Meter, Stop};
use crate::engines::{Counting, Headway};
use crate::logic::{Outcome, Pump, Summary};
use crate::net::{MAX_TOKENS, Net};
use crate::{Error, PlaceId, Result, TransitionId};

/// From this many words, a key is shorter in a tree by more than its lookups cost.
const TREE_FROM: usize = 4;
/// A search that has found this many states is worth not repeating often.
pub(super) const COSTLY: u64 = 20_000;
/// States that a search for a witness still gets once the net is known to be unbounded.
pub(crate) const GRACE: u64 = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Count,
    /// The observer must see no state twice.
    Visit,
    Graph,
    Check,
}

/// A search, and any that must follow it under a wider layout.
pub(super) struct Exploration {
    explorer: Explorer,
    goal: Goal,
    setup: Option<Setup>,
    attempt: Option<Attempt>,
}

struct Setup {
    sizing: Sizing,
    /// Whether the net may be unbounded.
    watch: bool,
    traces: bool,
}

impl Exploration {
    pub(super) fn new(explorer: &Explorer, goal: Goal) -> Self {
        Self {
            explorer: explorer.clone(),
            goal,
            setup: None,
            attempt: None,
        }
    }

    /// Explores until the slice ends, or else gives the summary. An observer that has seen enough
    /// gives an outcome of [`Stop::Cancelled`].
    pub(super) fn advance(
        &mut self,
        observer: &dyn Observer,
        meter: &Meter,
    ) -> Result<Option<Summary>> {
        let (explorer, goal) = (&self.explorer, self.goal);
        let stopped = |stop| Ok(Some(Summary::new(Outcome::Stopped(stop), Tally::default())));
        let setup = match &mut self.setup {
            Some(setup) => setup,
            none => match Setup::new(explorer, goal, meter) {
                Ok(setup) => none.insert(setup),
                Err(stop) => return stopped(stop),
            },
        };
        loop {
            let mut attempt = match self
                .attempt
                .take()
                .map_or_else(|| setup.attempt(explorer, goal, meter), Ok)
            {
                Ok(attempt) => attempt,
                Err(stop) => return stopped(stop),
            };
            let event = attempt.run(&explorer.net, observer);
            if matches!(event, Event::Paused) {
                self.attempt = Some(attempt);
                return Ok(None);
            }
            let outcome = match (event, attempt.pump) {
                (Event::Failed(error), _) => return Err(error),
                (Event::Finished, _) => Outcome::Complete,
                (Event::Overflow { place, steps }, pump)
                    if pump.is_none() || goal == Goal::Check =>
                {
                    let layout = &attempt.layout;
                    let own_guess = explorer.custom.is_none()
                        || steps
                            .as_ref()
                            .is_some_and(|steps| !fits(&explorer.net, layout, steps));
                    let widened = own_guess
                        && setup
                            .sizing
                            .widen(layout, place, attempt.tally.states > COSTLY);
                    match (widened, steps, pump) {
                        (false, Some(_), Some(pump)) => Outcome::Unbounded(pump),
                        (false, Some(steps), None) => return Err(explorer.overflow(place, steps)),
                        _ => {
                            setup.traces |= setup.watch || !widened;
                            observer.restart();
                            continue;
                        }
                    }
                }
                (_, Some(pump)) => Outcome::Unbounded(pump),
                (Event::Stopped(stop), None) => Outcome::Stopped(stop),
                _ => Outcome::Stopped(Stop::Cancelled),
            };
            return Ok(Some(Summary::new(outcome, attempt.tally)));
        }
    }
}

impl Counting for Exploration {
    fn advance(&mut self, meter: &Meter) -> Result<Option<Summary>> {
        self.advance(&(), meter)
    }

    fn headway(&self) -> Headway {
        let listed = |attempt: &Attempt| Headway::Listed(attempt.tally.states as f64);
        self.attempt.as_ref().map_or(Headway::Unknown, listed)
    }
}

impl Setup {
    fn new(explorer: &Explorer, goal: Goal, meter: &Meter) -> Result<Self, Stop> {
        let mut sizing = Sizing::new(&explorer.net, explorer.scheme, meter)?;
        if goal == Goal::Visit {
            sizing.stop_guessing();
        }
        let watch = !explorer.assume_bounded && !sizing.is_proven_bounded();
        // While every doubtful place has one bit, the lack of an overflow shows boundedness.
        let traces = matches!(goal, Goal::Visit | Goal::Check) || watch && !sizing.guesses_safe();
        Ok(Self {
            sizing,
            watch,
            traces,
        })
    }

    fn attempt(&mut self, explorer: &Explorer, goal: Goal, meter: &Meter) -> Result<Attempt, Stop> {
        let layout = self.sizing.layout(meter)?;
        let watch = self.watch && self.traces;
        Ok(Attempt {
            settings: Settings {
                order: explorer.order,
                threads: explorer.threads,
                keying: explorer.keying(&layout),
                traces: self.traces,
                numbered: goal == Goal::Graph,
                lists_moves: goal != Goal::Count,
            },
            layout,
            meter: meter.scoped(),
            search: None,
            milestone: if watch { 2 } else { u64::MAX },
            watch,
            goal,
            pump: None,
            tally: Tally::default(),
        })
    }
}

impl Explorer {
    /// Explores to the end, for a caller that gives no slices.
    pub(super) fn drive(
        &self,
        goal: Goal,
        observer: &dyn Observer,
        meter: &Meter,
    ) -> Result<Summary> {
        let mut exploration = Exploration::new(self, goal);
        loop {
            if let Some(summary) = exploration.advance(observer, meter)? {
                return Ok(summary);
            }
        }
    }

    pub(super) fn keying(&self, layout: &Layout) -> Keying {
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
            .replay_arcs(&steps)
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
    net.replay_arcs(steps)
        .is_ok_and(|marking| layout.pack(&marking).is_ok())
}

/// One search, with what it found out before it ended.
struct Attempt {
    layout: Layout,
    settings: Settings,
    /// Refunds the search's tables when it ends.
    meter: Meter,
    search: Option<Traversal>,
    /// The number of states at which to look for a pump next.
    milestone: u64,
    watch: bool,
    goal: Goal,
    pump: Option<Pump>,
    tally: Tally,
}

impl Attempt {
    fn run(&mut self, net: &Net, observer: &dyn Observer) -> Event {
        let meter = &self.meter;
        let search = match &mut self.search {
            Some(search) => search,
            none => match Traversal::start(net, &self.layout, self.settings.clone(), meter) {
                Ok(search) => none.insert(search),
                Err(event) => return event,
            },
        };
        loop {
            let event = search.advance(self.milestone, observer, meter);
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
            let paths = overflowing.into_iter().chain(search.promising_paths());
            match look_for_pump(net, paths, self.tally.edges, meter) {
                Ok(pump) => self.pump = pump,
                Err(stop) => return stop.into(),
            }
            self.milestone = match (&event, &self.pump) {
                (Event::Milestone, None) => self.tally.states * 2,
                (Event::Milestone, Some(_)) if self.goal == Goal::Check => {
                    self.tally.states + GRACE
                }
                _ => return event,
            };
        }
    }
}

/// Spends a small share of the work done so far. As that grows, a pump is sure to be found:
/// in an infinite search every long enough path has one.
pub(crate) fn look_for_pump(
    net: &Net,
    paths: impl Iterator<Item = Vec<TransitionId>>,
    edges: u64,
    meter: &Meter,
) -> Result<Option<Pump>, Stop> {
    let mut left = 20_000 + edges as usize / 64;
    for path in paths {
        let mut share = left / 2;
        left -= share;
        let found = Pump::find(net, &path, &mut share, meter)?;
        left += share;
        if found.is_some() || left <= path.len() {
            return Ok(found);
        }
    }
    Ok(None)
}

impl Summary {
    pub(crate) fn new(outcome: Outcome, tally: Tally) -> Self {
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
