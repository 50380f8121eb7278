//! The properties of one call, and what is known of each. Every verdict is recorded here, once
//! its evidence is checked.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::estimates::Estimates;
use crate::base::{Meter, Stop};
use crate::engines::Estimate;
use crate::logic::{Answer, Property, Question, Reason, Verdict, evidence};
use crate::net::{Aspect, Net};

/// How long a verdict waits at least for another engine to find its witness.
const LEAST_GRACE: Duration = Duration::from_secs(2);

pub(super) struct Board {
    net: Net,
    /// The caller's properties, then any that only help to decide those.
    properties: Vec<Property>,
    asked: usize,
    wants_witnesses: bool,
    start: Instant,
    is_open: Vec<AtomicBool>,
    /// How many of the caller's are open.
    wanted: AtomicUsize,
    /// How many properties have been closed, so that others can tell when to look again.
    closed: AtomicUsize,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    /// For an open property, the most that any engine has said of it.
    answers: Vec<Option<Answer>>,
    /// The caller's properties that were decided since the caller last heard.
    news: Vec<usize>,
    /// Open properties that have a verdict, and until when another engine may find its witness.
    unshown: Vec<(usize, Instant)>,
    /// Simpler wordings that the views have yet to take up.
    rewordings: Vec<(usize, Property)>,
    estimates: HashMap<usize, Estimates>,
}

impl Board {
    pub(super) fn new(net: &Net, asked: &[Property], wants_witnesses: bool) -> Self {
        let mut properties = asked.to_vec();
        // A deadlock or a dead transition refutes liveness, and is much easier to find.
        if net.transition_count() > 0 && asked.iter().any(is_liveness) {
            properties.extend([Property::deadlock(), Property::quasi_live()]);
        }
        let board = Self {
            net: net.clone(),
            asked: asked.len(),
            wants_witnesses,
            start: Instant::now(),
            is_open: properties.iter().map(|_| true.into()).collect(),
            wanted: asked.len().into(),
            closed: 0.into(),
            notes: Mutex::new(Notes {
                answers: vec![None; properties.len()],
                ..Notes::default()
            }),
            properties,
        };
        for (index, property) in board.properties.iter().enumerate() {
            if let Some(answer) = property.screen_heeding(net, Aspect::HOSTED) {
                board.close(index, answer);
            }
        }
        board
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn property(&self, index: usize) -> &Property {
        &self.properties[index]
    }

    pub(super) fn is_open(&self, index: usize) -> bool {
        self.is_open[index].load(SeqCst)
    }

    pub(super) fn open(&self) -> impl Iterator<Item = (usize, &Property)> {
        let all = self.properties.iter().enumerate();
        all.filter(|&(index, _)| self.is_open(index))
    }

    pub(super) fn is_done(&self) -> bool {
        self.wanted.load(SeqCst) == 0
    }

    pub(super) fn closed(&self) -> usize {
        self.closed.load(SeqCst)
    }

    /// Takes an answer about the caller's net.
    pub(super) fn record(&self, index: usize, answer: Answer, meter: &Meter) {
        if !self.is_open(index) {
            return;
        }
        let checked = evidence::check(&self.net, &self.properties[index], &answer, meter);
        let answer = checked.map_or_else(Answer::unknown, |()| answer);
        let lacks_witness = self.lacks_witness(index, &answer);
        if answer.is_final() && !lacks_witness {
            return self.close(index, answer);
        }
        let mut notes = self.notes();
        let grace = || Instant::now() + self.start.elapsed().max(LEAST_GRACE);
        notes
            .unshown
            .extend(lacks_witness.then(|| (index, grace())));
        let earlier = &mut notes.answers[index];
        if self.is_open(index) && weight(Some(&answer)) >= weight(earlier.as_ref()) {
            *earlier = Some(answer);
        }
    }

    /// Whether the answer says that a marking is reachable, but not how.
    fn lacks_witness(&self, index: usize, answer: &Answer) -> bool {
        let found = || {
            Some(
                self.properties[index]
                    .as_reachability(&self.net)?
                    .verdict_if_found,
            )
        };
        let claims_a_run = |holds| Some(holds) == found();
        self.wants_witnesses
            && answer.witness().is_none()
            && answer.verdict().to_bool().is_some_and(claims_a_run)
    }

    /// Lets verdicts stand without their witnesses: those that are overdue, or `all`.
    pub(super) fn close_unshown(&self, all: bool) {
        let mut notes = self.notes();
        let Notes {
            unshown, answers, ..
        } = &mut *notes;
        let due = unshown.extract_if(.., |(_, end)| all || Instant::now() >= *end);
        let due: Vec<_> = due
            .filter_map(|(index, _)| Some((index, answers[index].clone()?)))
            .collect();
        drop(notes);
        due.into_iter()
            .for_each(|(index, answer)| self.close(index, answer));
    }

    fn close(&self, index: usize, answer: Answer) {
        let mut notes = self.notes();
        if !self.is_open[index].swap(false, SeqCst) {
            return;
        }
        notes.answers[index] = Some(answer.clone());
        self.closed.fetch_add(1, SeqCst);
        if index < self.asked {
            notes.news.extend(answer.is_decided().then_some(index));
            self.wanted.fetch_sub(1, SeqCst);
            return;
        }
        drop(notes);
        // The first helper refutes liveness by holding, and the second by failing.
        let refutes = answer.verdict().to_bool() != Some(index != self.asked);
        if refutes && answer.is_final() {
            let refuted = answer.with_verdict(false);
            for (live, _) in self.open().filter(|(_, property)| is_liveness(property)) {
                self.close(live, refuted.clone());
            }
        }
    }

    /// Takes an estimate of a bound on the caller's net, and gives the answer if that settles it.
    pub(super) fn estimate(&self, index: usize, side: Estimate, value: Answer) -> Option<Answer> {
        let Question::Bound(sum) = self.properties[index].question() else {
            return None;
        };
        let mut notes = self.notes();
        let start = || Estimates::new(sum.value(self.net.initial_marking()));
        let estimates = notes.estimates.entry(index).or_insert_with(start);
        estimates.take(side, value)
    }

    pub(super) fn estimated(&self, index: usize, side: Estimate) -> Option<i128> {
        self.notes().estimates.get(&index)?.gain(side)
    }

    pub(super) fn reword(&self, index: usize, simpler: Property) {
        self.notes().rewordings.push((index, simpler));
    }

    pub(super) fn take_rewordings(&self) -> Vec<(usize, Property)> {
        std::mem::take(&mut self.notes().rewordings)
    }

    /// The caller's properties that were decided since the last call, with their answers.
    pub(super) fn take_news(&self) -> Vec<(usize, Answer)> {
        let Notes { answers, news, .. } = &mut *self.notes();
        let with_answer = |index: usize| Some((index, answers[index].clone()?));
        news.drain(..).filter_map(with_answer).collect()
    }

    /// The answers. If the whole budget ended, `stop` is the reason for those still open.
    pub(super) fn answers(&self, stop: Option<Stop>) -> Vec<Answer> {
        let gave_up =
            "no engine that applies could tell; with a time limit they keep trying until it ends";
        let notes = self.notes();
        let answer = |(index, noted): (usize, &Option<Answer>)| match (noted, stop) {
            (Some(answer), _) if !self.is_open(index) => answer.clone(),
            (_, Some(stop)) => Answer::unknown(stop),
            (Some(answer), None) => answer.clone(),
            (None, None) => Answer::unknown(Reason::Inconclusive(gave_up.to_owned())),
        };
        notes.answers[..self.asked]
            .iter()
            .enumerate()
            .map(answer)
            .collect()
    }
}

fn is_liveness(property: &Property) -> bool {
    *property.question() == Question::Live
}

/// How much an answer tells the caller. Among reasons a limit says most, as it can be raised.
fn weight(answer: Option<&Answer>) -> u8 {
    match answer.map(Answer::verdict) {
        None => 0,
        Some(Verdict::Unknown(Reason::Unsupported(_))) => 1,
        Some(Verdict::Unknown(Reason::Stopped(Stop::Memory))) => 3,
        Some(Verdict::Unknown(_)) => 2,
        Some(Verdict::True | Verdict::False) => 4,
    }
}
