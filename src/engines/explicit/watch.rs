//! Answers many properties in one search that keeps no graph.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::predicate::BatchValues;
use super::search::{Batch, Observer};
use crate::base::{Meter, Stop};
use crate::logic::{
    Answer, Outcome, Property, Pump, Question, Reachability, Reason, Sum, Summary, Technique,
};
use crate::net::{ArcKind, Net};
use crate::{Result, TransitionId};

const TECHNIQUE: Technique = Technique::EXPLICIT_SEARCH;

/// What the search watches for on behalf of one property.
enum Watch {
    Marking(Reachability),
    OneSafe(Reachability),
    /// The largest value so far.
    Bound(Sum, Mutex<u128>),
    QuasiLive,
    StablePlace,
}

impl Watch {
    fn of(property: &Property, net: &Net) -> Option<Self> {
        match property.question() {
            Question::OneSafe => property.as_reachability(net).map(Self::OneSafe),
            Question::Bound(sum) => Some(Self::Bound(sum.clone(), Mutex::new(0))),
            Question::QuasiLive => Some(Self::QuasiLive),
            // Whether a reset changes a place depends on more than whether it fires.
            Question::StablePlace if net.arc_count(ArcKind::Reset) == 0 => Some(Self::StablePlace),
            _ => property.as_reachability(net).map(Self::Marking),
        }
    }
}

/// Things that are each seen at most once.
struct Sightings {
    seen: Vec<AtomicBool>,
    missing: AtomicUsize,
}

impl Sightings {
    fn new(things: usize) -> Self {
        Self {
            seen: (0..things).map(|_| AtomicBool::new(false)).collect(),
            missing: things.into(),
        }
    }

    /// Whether this is the first sighting.
    fn see(&self, thing: usize) -> bool {
        let first = !self.seen[thing].load(Relaxed) && !self.seen[thing].swap(true, Relaxed);
        if first {
            self.missing.fetch_sub(1, Relaxed);
        }
        first
    }

    fn all_seen(&self) -> bool {
        self.missing.load(Relaxed) == 0
    }
}

pub(super) struct Watcher {
    net: Net,
    /// Each watch, with its property's position and its answer once the search has given one.
    watches: Vec<(usize, Watch, OnceLock<Answer>)>,
    fired: Sightings,
    changed: Sightings,
}

impl Watcher {
    /// Watches for those of `properties` that need no graph.
    pub(super) fn new(net: &Net, properties: &[Property]) -> Self {
        let watch =
            |(position, property)| Some((position, Watch::of(property, net)?, OnceLock::new()));
        Self {
            net: net.clone(),
            watches: properties.iter().enumerate().filter_map(watch).collect(),
            fired: Sightings::new(net.transition_count()),
            changed: Sightings::new(net.place_count()),
        }
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = usize> {
        self.watches.iter().map(|watch| watch.0)
    }

    /// Hands over the answers so far, and all the others too if the search has its `ending`.
    /// Nothing is watched any longer for a property that is not `wanted`.
    pub(super) fn collect(
        &mut self,
        ending: Option<&Result<Summary>>,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Answer)> {
        let mut answers = Vec::new();
        for (position, watch, answer) in std::mem::take(&mut self.watches) {
            match (answer.into_inner(), ending) {
                _ if !wanted(position) => {}
                (Some(answer), _) => answers.push((position, answer)),
                (None, Some(ending)) => {
                    answers.push((position, conclude(watch, &self.net, ending)))
                }
                (None, None) => self.watches.push((position, watch, OnceLock::new())),
            }
        }
        answers
    }

    fn note_firings(&self, batch: &Batch) {
        for step in batch
            .moves
            .iter()
            .filter(|step| self.fired.see(step.transition as usize))
        {
            for effect in self
                .net
                .effects(TransitionId::new(step.transition as usize))
            {
                if effect.changes() {
                    self.changed.see(effect.place.index());
                }
            }
        }
    }

    fn look(&self, watch: &Watch, batch: &Batch, values: &BatchValues) -> Option<Answer> {
        match watch {
            Watch::OneSafe(_) if batch.max_in_place <= 1 => None,
            Watch::Marking(search) | Watch::OneSafe(search) => {
                let steps = batch.path(batch.states().nth(values.position(&search.goal)?)?);
                Some(
                    search
                        .found(&self.net, steps, TECHNIQUE)
                        .unwrap_or_else(Answer::unknown),
                )
            }
            Watch::Bound(sum, most) => {
                let here = batch
                    .states()
                    .map(|state| values.value(sum, state) as u128)
                    .max()?;
                let mut most = most.lock().unwrap_or_else(PoisonError::into_inner);
                *most = here.max(*most);
                None
            }
            Watch::QuasiLive => {
                self.note_firings(batch);
                self.fired
                    .all_seen()
                    .then(|| Answer::decided(true, TECHNIQUE))
            }
            Watch::StablePlace => {
                self.note_firings(batch);
                self.changed
                    .all_seen()
                    .then(|| Answer::decided(false, TECHNIQUE))
            }
        }
    }
}

impl Observer for Watcher {
    fn observe(&self, batch: &Batch, meter: &Meter) -> Result<ControlFlow<()>, Stop> {
        let values = BatchValues::new(batch, self.net.transition_count());
        let mut flow = ControlFlow::Break(());
        for (_, watch, answer) in self
            .watches
            .iter()
            .filter(|(.., answer)| answer.get().is_none())
        {
            meter.spend(1024)?;
            match self.look(watch, batch, &values) {
                Some(found) => drop(answer.set(found)),
                None => flow = ControlFlow::Continue(()),
            }
        }
        Ok(flow)
    }
}

/// The answer for a watch that never saw what it waited for.
fn conclude(watch: Watch, net: &Net, ending: &Result<Summary>) -> Answer {
    match (ending.as_ref().map(|summary| &summary.outcome), watch) {
        (Err(error), _) => Answer::unknown(error.clone()),
        (Ok(Outcome::Stopped(stop)), _) => Answer::unknown(*stop),
        (Ok(Outcome::Unbounded(pump)), Watch::Bound(sum, _))
            if sum
                .terms()
                .iter()
                .any(|(place, _)| pump.places().contains(place)) =>
        {
            Answer::bound(None, TECHNIQUE).with_witness(pump.trace().clone())
        }
        (Ok(Outcome::Unbounded(pump)), Watch::OneSafe(search)) => {
            let (steps, start) = (pump.trace().steps(), pump.trace().loop_start().unwrap_or(0));
            search
                .found(net, [steps, &steps[start..]].concat(), TECHNIQUE)
                .unwrap_or_else(Answer::unknown)
        }
        (Ok(Outcome::Unbounded(pump)), _) => endless(pump, net),
        (Ok(Outcome::Complete), Watch::Marking(search) | Watch::OneSafe(search)) => {
            search.absent(TECHNIQUE)
        }
        (Ok(Outcome::Complete), Watch::Bound(_, most)) => Answer::bound(
            Some(
                most.into_inner()
                    .unwrap_or_else(PoisonError::into_inner)
                    .into(),
            ),
            TECHNIQUE,
        ),
        (Ok(Outcome::Complete), Watch::QuasiLive) => Answer::decided(false, TECHNIQUE),
        (Ok(Outcome::Complete), Watch::StablePlace) => Answer::decided(true, TECHNIQUE),
    }
}

/// The answer for a property whose goal, if it has one, was not found in an unbounded net.
#[cfg(feature = "cluster")]
pub(crate) fn after_pump(
    property: &Property,
    net: &Net,
    ending: &Result<Summary>,
) -> Option<Answer> {
    Some(conclude(Watch::of(property, net)?, net, ending))
}

pub(super) fn endless(pump: &Pump, net: &Net) -> Answer {
    let place = net.place_name(pump.places()[0]);
    Answer::unknown(Reason::Inconclusive(format!(
        "place `{place}` is unbounded, so the states cannot all be listed"
    )))
}
