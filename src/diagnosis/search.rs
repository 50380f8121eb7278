//! The search for explanations, which goes on where it was when more labels arrive.
//!
//! A state is a marking with the number of labels shown for each sensor. A run to a state is kept
//! only if it is the first there to fire some fault, or the first not to. So a state has at most
//! one run more than there are faults, where listing the sets of faults could double with each.

use std::collections::VecDeque;

use bitvec::vec::BitVec;

use super::group::{Case, Step};
use super::plant::Plant;
use crate::base::marking_trees::{EMPTY, MarkingTrees, Root};
use crate::base::{Meter, Stop, Table};
use crate::net::{MAX_TOKENS, Net};
use crate::{PlaceId, Result, TransitionId};

/// The runs in all, and for each label, after which a search that may have no end is given up.
const PATIENCE: [usize; 2] = [1 << 16, 256];

/// The markings of all searches, and one of them spelt out.
pub(super) struct Cursor {
    trees: MarkingTrees,
    current: Root,
    tokens: Vec<u64>,
    /// The runs that this call has kept, which the state limit counts.
    pub(super) kept: u64,
}

impl Cursor {
    pub(super) fn new(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            trees: MarkingTrees::new(net.place_count(), meter)?,
            current: EMPTY,
            tokens: meter.filled(net.place_count(), 0)?,
            kept: 0,
        })
    }

    fn move_to(&mut self, marking: Root) {
        let roots = [std::mem::replace(&mut self.current, marking), marking];
        self.trees
            .compare(roots, &mut |place, _, tokens| self.tokens[place] = tokens);
    }
}

pub(super) enum Ending {
    /// Each question has an explanation, or there is none.
    Decided,
    /// The limit on runs was reached.
    Full,
    /// Silent transitions alone give endlessly many markings, in a monotonic net.
    PilingUp,
    /// They may do so in another net.
    Endless,
}

#[derive(Clone, Copy)]
struct Run {
    state: u32,
    /// The run that it extends, and by what.
    origin: Option<(u32, Step)>,
    /// The firings since the last label.
    silent: u32,
}

/// A stop leaves it fit to go on.
#[derive(Default)]
pub(super) struct Search {
    /// A marking, and then the labels shown by sensor.
    states: Table<u32>,
    /// By state and question, whether a run there answers it, should the observation end there.
    covered: BitVec,
    runs: Vec<Run>,
    /// By run and fault, whether it fires it.
    fires: BitVec,
    /// How many runs have been extended by all that had been seen.
    extended: usize,
    /// By sensor, the extended runs that had shown all its labels then.
    waiting: Vec<Vec<u32>>,
    /// Such runs with their sensor, once it has seen more.
    due: VecDeque<(u32, u32)>,
    /// By question, a run that shows every label.
    explanations: Vec<Option<u32>>,
    piles_up: bool,
    key: Vec<u32>,
    changes: Vec<(usize, u64)>,
}

impl Search {
    pub(super) fn new(case: &Case) -> Self {
        Self {
            waiting: vec![Vec::new(); case.sequences.len()],
            explanations: vec![None; case.question_count()],
            ..Self::default()
        }
    }

    pub(super) fn len(&self) -> usize {
        self.runs.len()
    }

    /// Takes note that a sensor has one more label.
    pub(super) fn expect_more(&mut self, sensor: usize) {
        let waiting = self.waiting[sensor].drain(..);
        self.due.extend(waiting.map(|run| (run, sensor as u32)));
        self.explanations.fill(None);
    }

    pub(super) fn has_run(&self, question: usize) -> bool {
        self.explanations[question].is_some()
    }

    pub(super) fn run(&self, question: usize) -> Option<Vec<Step>> {
        let runs = self.ancestors(self.explanations[question]?);
        let mut steps = Vec::from_iter(runs.filter_map(|run| Some(run.origin?.1)));
        steps.reverse();
        Some(steps)
    }

    /// The run, and then those that it extends.
    fn ancestors(&self, run: u32) -> impl Iterator<Item = &Run> {
        let earlier = |run: &&Run| self.runs.get(run.origin?.0 as usize);
        std::iter::successors(self.runs.get(run as usize), earlier)
    }

    /// Searches breadth first, until it has `limit` runs at most.
    pub(super) fn advance(
        &mut self,
        case: &Case,
        limit: usize,
        plant: &Plant,
        cursor: &mut Cursor,
        meter: &Meter,
    ) -> Result<Ending> {
        if self.runs.is_empty() {
            self.start(case, plant, cursor, meter)?;
        }
        let labels: usize = case.sequences.iter().map(Vec::len).sum();
        let (mut marked, mut silent) = (Vec::new(), Vec::new());
        let mut is_monotonic = None;
        while self.explanations.contains(&None) {
            let due = self.due.front().copied();
            if due.is_none() && self.extended == self.runs.len() {
                break;
            }
            if self.piles_up {
                if *is_monotonic.get_or_insert_with(|| plant.net.is_monotonic()) {
                    return Ok(Ending::PilingUp);
                } else if self.runs.len() > PATIENCE[0] + PATIENCE[1] * labels {
                    return Ok(Ending::Endless);
                }
            }
            if self.runs.len() >= limit {
                return Ok(Ending::Full);
            }
            let run = due.map_or(self.extended as u32, |(run, _)| run);
            let state = self.runs[run as usize].state;
            cursor.move_to(self.states.get(state)[0]);
            let sensors = due.map_or(0..case.sequences.len() as u32, |(_, one)| one..one + 1);
            let next_label = |search: &Self, sensor: u32| {
                let shown = search.states.get(state)[1 + sensor as usize];
                case.sequences[sensor as usize].get(shown as usize)
            };
            for sensor in sensors.clone() {
                let Some(&label) = next_label(self, sensor) else {
                    meter.reserve(&mut self.waiting[sensor as usize], 1)?;
                    continue;
                };
                for &transition in &plant.showing[label as usize] {
                    let step = Step {
                        transition,
                        sensor: Some(sensor),
                    };
                    self.fire(run, step, case, &plant.net, cursor, meter)?;
                }
            }
            if due.is_some() {
                self.due.pop_front();
                continue;
            }
            marked.clear();
            (cursor.trees).compare([EMPTY, cursor.current], &mut |place, _, _| {
                marked.push(place)
            });
            plant
                .triggers
                .candidates(marked.iter().copied(), &mut silent);
            meter.spend(marked.len() + silent.len())?;
            let is_own = |id: TransitionId| case.parts.binary_search(&plant.part(id)).is_ok();
            silent.retain(|&id| plant.label(id).is_none() && is_own(id));
            for &transition in &silent {
                let step = Step {
                    transition,
                    sensor: None,
                };
                self.fire(run, step, case, &plant.net, cursor, meter)?;
            }
            for sensor in sensors {
                if next_label(self, sensor).is_none() {
                    self.waiting[sensor as usize].push(run);
                }
            }
            self.extended += 1;
        }
        Ok(Ending::Decided)
    }

    /// Adds the empty run. Its marking leaves out the places of other parts.
    fn start(
        &mut self,
        case: &Case,
        plant: &Plant,
        cursor: &mut Cursor,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let effects = case.transitions(plant).flat_map(|id| plant.net.effects(id));
        let places = effects.map(|effect| effect.place.index());
        let marked = places.map(|place| (place, plant.net.initial_marking()[place]));
        let mut marked = Vec::from_iter(marked.filter(|&(_, tokens)| tokens > 0));
        marked.sort_unstable();
        self.key = vec![0; 1 + case.sequences.len()];
        self.key[0] = cursor.trees.with(EMPTY, &marked, meter)?;
        self.keep(None, case, cursor, meter).map(drop)
    }

    /// Extends a run, whose marking the cursor is at, by a step if that is enabled.
    fn fire(
        &mut self,
        run: u32,
        step: Step,
        case: &Case,
        net: &Net,
        cursor: &mut Cursor,
        meter: &Meter,
    ) -> Result<()> {
        meter.tick()?;
        let Step { transition, sensor } = step;
        if !net.allows(transition, &cursor.tokens)
            || (net.has_priorities() && !net.is_enabled(transition, &cursor.tokens))
        {
            return Ok(());
        }
        self.changes.clear();
        for effect in net.effects(transition).iter().filter(|it| it.changes()) {
            match effect.apply(cursor.tokens[effect.place.index()]) {
                tokens @ ..=MAX_TOKENS => self.changes.push((effect.place.index(), tokens)),
                _ => return Err(net.too_many_tokens(effect.place)),
            }
        }
        self.key
            .copy_from_slice(self.states.get(self.runs[run as usize].state));
        self.key[0] = cursor.trees.with(cursor.current, &self.changes, meter)?;
        if let Some(sensor) = sensor {
            self.key[1 + sensor as usize] += 1;
        }
        if self.keep(Some((run, step)), case, cursor, meter)? && !self.piles_up {
            self.piles_up = self.has_piled_up(net, cursor);
        }
        Ok(())
    }

    /// Keeps a run to the state in `key` if it has something new, and tells whether it had.
    fn keep(
        &mut self,
        origin: Option<(u32, Step)>,
        case: &Case,
        cursor: &mut Cursor,
        meter: &Meter,
    ) -> Result<bool, Stop> {
        let (faults, questions) = (case.faults.len(), case.question_count());
        meter.spend(1 + faults / 8)?;
        let (state, _) = self.states.insert(&self.key, meter)?;
        self.covered.resize(self.states.len() * questions, false);
        let fires = |all: &BitVec, fault: usize| {
            origin.is_some_and(|(run, step)| {
                step.transition == case.faults[fault] || all[run as usize * faults + fault]
            })
        };
        let covered = &mut self.covered[state as usize * questions..];
        let answered = || case.answered(|fault| fires(&self.fires, fault));
        if answered().all(|question| covered[question]) {
            return Ok(false);
        }
        let number = u32::try_from(self.runs.len()).map_err(|_| Stop::States)?;
        cursor.kept += 1;
        meter.count("states", cursor.kept)?;
        // For the bits, whose vectors double.
        meter.charge(1 + faults)?;
        let silent = origin.filter(|(_, step)| step.sensor.is_none());
        let silent = silent.map_or(0, |(run, _)| self.runs[run as usize].silent + 1);
        meter.push(
            &mut self.runs,
            Run {
                state,
                origin,
                silent,
            },
        )?;
        let lengths = case.sequences.iter().map(|labels| labels.len() as u32);
        let shows_all = lengths.eq(self.key[1..].iter().copied());
        for question in answered() {
            covered.set(question, true);
            if shows_all {
                self.explanations[question].get_or_insert(number);
            }
        }
        for fault in 0..faults {
            self.fires.push(fires(&self.fires, fault));
        }
        Ok(true)
    }

    /// Whether the newest run's marking holds all of an earlier one and more, with only silent
    /// firings between. Looking after 1, 2, 4, … of them is enough to notice every endless run.
    fn has_piled_up(&self, net: &Net, cursor: &Cursor) -> bool {
        let newest = self.runs.len() - 1;
        let Run { state, silent, .. } = self.runs[newest];
        let marking = self.states.get(state)[0];
        let is_covered = |earlier: &Run| {
            let earlier = self.states.get(earlier.state)[0];
            let mut grows = earlier != marking;
            cursor
                .trees
                .compare([earlier, marking], &mut |place, before, now| {
                    grows &= before < now && net.capacity(PlaceId::new(place)).is_none();
                });
            grows
        };
        let mut earlier = self.ancestors(newest as u32).skip(1).take(silent as usize);
        silent.is_power_of_two() && earlier.any(is_covered)
    }
}
