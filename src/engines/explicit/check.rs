//! Answers many properties in one search, and keeps a graph only for those that need one.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::Explorer;
use super::driver::Goal;
use super::predicate::BatchValues;
use super::search::{Batch, Observer};
use crate::base::{Budget, Meter, Stop};
use crate::engines::coverability::Coverability;
use crate::graph::{Graph, Judge};
use crate::logic::{Answer, Property, Question, Reachability, Reason, Sum, Technique, Verdict};
use crate::logic::{Outcome, Pump, Summary};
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

struct Watcher<'a> {
    net: &'a Net,
    /// Each watch, with its property's position and its answer once the search has given one.
    watches: Vec<(usize, Watch, OnceLock<Answer>)>,
    fired: Sightings,
    changed: Sightings,
}

impl Watcher<'_> {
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
                let steps = batch.path(values.find(&search.goal)?);
                Some(
                    search
                        .found(self.net, steps, TECHNIQUE)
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

impl Observer for Watcher<'_> {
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

fn endless(pump: &Pump, net: &Net) -> Answer {
    let place = net.place_name(pump.places()[0]);
    Answer::unknown(Reason::Inconclusive(format!(
        "place `{place}` is unbounded, so the states cannot all be listed"
    )))
}

impl Explorer {
    /// Answers each property, in order.
    ///
    /// Reachability, invariance, bounds and the like share one search, which ends as soon as all are
    /// decided. The rest are checked on the [graph](Self::graph). On a net that proves unbounded the
    /// search goes on for two million states, in case a witness is near, and what is still open
    /// is then tried on the [coverability graph](Coverability).
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let (net, meter) = (&self.net, Meter::new(budget));
        let mut answers: Vec<Option<Answer>> = properties.iter().map(|it| it.screen(net)).collect();
        let open = |answers: &[Option<Answer>]| -> Vec<usize> {
            (0..answers.len())
                .filter(|&it| answers[it].is_none())
                .collect()
        };
        let watch =
            |index: usize| Some((index, Watch::of(&properties[index], net)?, OnceLock::new()));
        let watches: Vec<_> = open(&answers).into_iter().filter_map(watch).collect();
        if !watches.is_empty() {
            let (fired, changed) = (
                Sightings::new(net.transition_count()),
                Sightings::new(net.place_count()),
            );
            let watcher = Watcher {
                net,
                watches,
                fired,
                changed,
            };
            let ending = self.drive(Goal::Check, &watcher, &meter);
            for (index, watch, answer) in watcher.watches {
                answers[index] = Some(
                    answer
                        .into_inner()
                        .unwrap_or_else(|| conclude(watch, net, &ending)),
                );
            }
        }
        let rest = open(&answers);
        if !rest.is_empty() {
            let asked: Vec<Property> = rest
                .iter()
                .map(|&index| properties[index].clone())
                .collect();
            for (index, answer) in rest.into_iter().zip(self.check_on_graph(&asked, &meter)) {
                answers[index] = Some(answer);
            }
        }
        let mut answers: Vec<Answer> = answers.into_iter().flatten().collect();
        self.check_on_coverability_graph(properties, &mut answers, &meter);
        answers
    }

    /// Settles what an unbounded net left open, as far as a modest coverability graph can.
    fn check_on_coverability_graph(
        &self,
        properties: &[Property],
        answers: &mut [Answer],
        meter: &Meter,
    ) {
        const MOST_STATES: u64 = 100_000;
        let is_open =
            |it: &Answer| matches!(it.verdict(), Verdict::Unknown(Reason::Inconclusive(_)));
        if !answers.iter().any(is_open) {
            return;
        }
        let meter = meter.scoped();
        let budget = meter
            .share(0.7, 0.6)
            .state_limit(meter.state_limit().min(MOST_STATES));
        let Some(graph) = Coverability::new(&self.net)
            .graph(&budget)
            .ok()
            .filter(Graph::has_omega)
        else {
            return;
        };
        let mut judge = Judge::new(&graph, &meter);
        for (property, answer) in properties.iter().zip(answers).filter(|it| is_open(it.1)) {
            let found = judge.answer(property);
            if found.is_decided() {
                *answer = found;
            }
        }
    }

    fn check_on_graph(&self, properties: &[Property], meter: &Meter) -> Vec<Answer> {
        // A partial graph can still decide much, if some of the budget is left to check it.
        let (graph, summary) = match self.graph(&meter.share(0.7, 0.6)) {
            Ok(built) => built,
            Err(error) => return vec![Answer::unknown(error); properties.len()],
        };
        let explain = |answer: Answer| match &summary.outcome {
            Outcome::Unbounded(pump) if !answer.is_decided() => endless(pump, &self.net),
            _ => answer,
        };
        graph
            .check(properties, &meter.share(1.0, 1.0))
            .into_iter()
            .map(explain)
            .collect()
    }
}
