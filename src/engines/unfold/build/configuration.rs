//! The cut of one history after another, and of unions of it with concurrent histories.
//!
//! Every change to a cut is an exclusive or, so events can enter and leave in any order.

use super::concurrency::Concurrency;
use super::histories::{Histories, NO_TOKEN, ROOT, narrow};
use super::rows::members;
use crate::base::{Meter, Stop};
use crate::engines::unfold::rules::Rules;

/// Places that are searched for changes together.
const GROUP: usize = 16;
/// Stands for the place in a change that tells of a reader's history.
const READER: u32 = u32::MAX;

/// The step from a history's base to the history, as a range of `Configuration::changes`.
#[derive(Clone, Copy)]
struct Step {
    base: u32,
    start: u32,
    end: u32,
}

pub(super) struct Configuration {
    /// The history that it equals, apart from `included`.
    anchor: u32,
    included: Vec<u32>,
    is_included: Vec<bool>,
    cut: Vec<u32>,
    /// The places that are marked here or initially, but not both.
    marking: Vec<u64>,
    steps: Vec<Step>,
    /// A place, and the exclusive or of its tokens before and after a step.
    changes: Vec<(u32, u32)>,
    /// The cut that `marking` and the concurrency relation know of, and where it may be stale.
    known_cut: Vec<u32>,
    stale_groups: Vec<bool>,
    scratch: Vec<(u32, u32)>,
}

impl Configuration {
    pub(super) fn new(places: usize) -> Self {
        let groups = places.div_ceil(GROUP);
        Self {
            anchor: ROOT,
            included: Vec::new(),
            is_included: Vec::new(),
            cut: vec![NO_TOKEN; groups * GROUP],
            marking: vec![0; places.div_ceil(64)],
            steps: Vec::new(),
            changes: Vec::new(),
            known_cut: vec![NO_TOKEN; groups * GROUP],
            stale_groups: vec![false; groups],
            scratch: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn token_in(&self, place: u32) -> u32 {
        self.cut[place as usize]
    }

    pub(super) fn marking(&self) -> &[u64] {
        &self.marking
    }

    pub(super) fn included(&self) -> &[u32] {
        &self.included
    }

    /// The histories of its events, in firing order.
    pub(super) fn members(&self, histories: &Histories) -> Vec<u32> {
        let (mut members, mut history) = (self.included.clone(), self.anchor);
        while history != ROOT {
            members.push(history);
            members.extend(histories.extras(histories.node(history)));
            history = histories.node(history).base;
        }
        members.sort_unstable();
        members
    }

    /// Becomes the newest history, and adds that to the concurrency relation.
    pub(super) fn advance(
        &mut self,
        history: u32,
        histories: &Histories,
        concurrency: &mut Concurrency,
        rules: &Rules,
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.note_step(history, histories, rules, meter)?;
        let (mut one, mut other) = (self.anchor, history);
        let mut work = self.stale_groups.len() / 64;
        while one != other {
            let step = self.steps[one.max(other) as usize];
            self.take(step, concurrency);
            work += 1;
            (one, other) = (one.min(other), step.base);
        }
        self.anchor = history;
        meter.spend(work)?;
        // A history is not related to itself, so its own outputs come after it is added.
        let outputs = || rules.outputs(histories.node(history).rule).iter().copied();
        if history != ROOT {
            outputs()
                .zip(histories.node(history).first_output..)
                .for_each(|(place, token)| self.change(place, token));
        }
        self.catch_up(concurrency);
        concurrency.add(history, histories, rules, meter)?;
        for (place, token) in outputs().zip(histories.node(history).first_output..) {
            self.cut[place as usize] ^= token;
            self.known_cut[place as usize] ^= token;
            self.marking[place as usize / 64] ^= u64::from(history != ROOT) << (place % 64);
            concurrency.flip_token(token);
        }
        if rules.delays_consumers(histories.node(history).rule) {
            concurrency.flip_reader(history);
            meter.push(&mut self.changes, (READER, history))?;
            self.steps[history as usize].end += 1;
        }
        Ok(())
    }

    fn note_step(
        &mut self,
        history: u32,
        histories: &Histories,
        rules: &Rules,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let node = histories.node(history);
        self.scratch.clear();
        for &member in histories.extras(node).iter().chain([&history]) {
            histories.for_each_moved(member, rules, |place, token| {
                self.scratch.push((place, token))
            });
        }
        self.scratch.sort_unstable_by_key(|&(place, _)| place);
        let start = self.changes.len() as u32;
        meter.reserve(
            &mut self.changes,
            self.scratch.len() + histories.extras(node).len(),
        )?;
        let in_place = self.scratch.chunk_by(|a, b| a.0 == b.0);
        let merged = in_place.map(|moved| {
            (
                moved[0].0,
                moved.iter().fold(0, |all, &(_, token)| all ^ token),
            )
        });
        self.changes
            .extend(merged.filter(|&(_, change)| change != 0));
        let readers = histories
            .extras(node)
            .iter()
            .filter(|&&extra| rules.delays_consumers(histories.node(extra).rule));
        self.changes.extend(readers.map(|&reader| (READER, reader)));
        meter.push(&mut self.is_included, false)?;
        meter.push(
            &mut self.steps,
            Step {
                base: node.base,
                start,
                end: narrow(self.changes.len())?,
            },
        )
    }

    /// Takes a step in either direction.
    #[inline]
    fn take(&mut self, step: Step, concurrency: &mut Concurrency) {
        for &(place, change) in &self.changes[step.start as usize..step.end as usize] {
            match self.cut.get_mut(place as usize) {
                Some(token) => {
                    *token ^= change;
                    self.stale_groups[place as usize / GROUP] = true;
                }
                None => concurrency.flip_reader(change),
            }
        }
    }

    fn change(&mut self, place: u32, change: u32) {
        self.cut[place as usize] ^= change;
        self.stale_groups[place as usize / GROUP] = true;
    }

    /// Brings the marking and the concurrency relation up to date with the cut.
    fn catch_up(&mut self, concurrency: &mut Concurrency) {
        const BLOCK: usize = 64;
        for first in (0..self.stale_groups.len()).step_by(BLOCK) {
            let block = first..self.stale_groups.len().min(first + BLOCK);
            if self.stale_groups[block.clone()]
                .iter()
                .fold(false, |any, &stale| any | stale)
            {
                self.catch_up_in(block, concurrency);
            }
        }
    }

    fn catch_up_in(&mut self, groups: std::ops::Range<usize>, concurrency: &mut Concurrency) {
        let now = &self.cut.as_chunks::<GROUP>().0[groups.clone()];
        let known = &mut self.known_cut.as_chunks_mut::<GROUP>().0[groups.clone()];
        for (group, (now, known)) in groups.zip(now.iter().zip(known)) {
            if !std::mem::take(&mut self.stale_groups[group]) {
                continue;
            }
            let differing = (0..GROUP).fold(0, |bits, index| {
                bits | u32::from(now[index] != known[index]) << index
            });
            for index in members(0, differing.into()) {
                let place = group * GROUP + index as usize;
                for token in [now[index as usize], known[index as usize]] {
                    if token != NO_TOKEN {
                        self.marking[place / 64] ^= 1 << (place % 64);
                        concurrency.flip_token(token);
                    }
                }
            }
            *known = *now;
        }
    }

    /// Changes the marking alone, as the rule does. A second call undoes the first.
    #[inline]
    pub(super) fn flip_marking(&mut self, rule: u32, rules: &Rules) {
        for places in [rules.inputs(rule), rules.outputs(rule)] {
            places
                .iter()
                .for_each(|&place| self.marking[place as usize / 64] ^= 1 << (place % 64));
        }
    }

    /// Whether firing the rule would put a token in a place that keeps one.
    #[inline]
    pub(super) fn would_double(&self, rule: u32, rules: &Rules) -> bool {
        let keeps = |place: &u32| {
            self.token_in(*place) != NO_TOKEN && rules.inputs(rule).binary_search(place).is_err()
        };
        rules.outputs(rule).iter().any(keeps)
    }

    #[inline]
    fn flip(&mut self, history: u32, histories: &Histories, rules: &Rules) {
        self.is_included[history as usize] ^= true;
        histories.for_each_moved(history, rules, |place, token| {
            self.cut[place as usize] ^= token;
            self.marking[place as usize / 64] ^= 1 << (place % 64);
        });
    }

    /// Adds the events of a compatible history. Each is in the anchor or concurrent with it.
    pub(super) fn include(
        &mut self,
        mut history: u32,
        histories: &Histories,
        concurrency: &Concurrency,
        rules: &Rules,
    ) {
        let is_missing = |this: &Self, member: u32| {
            concurrency.is_concurrent(member) && !this.is_included[member as usize]
        };
        while is_missing(self, history) {
            let node = histories.node(history);
            for &member in std::iter::once(&history).chain(histories.extras(node)) {
                if is_missing(self, member) {
                    self.flip(member, histories, rules);
                    self.included.push(member);
                }
            }
            history = node.base;
        }
    }

    /// Removes all but the first `kept` of the included events.
    pub(super) fn retract(&mut self, kept: usize, histories: &Histories, rules: &Rules) {
        while self.included.len() > kept
            && let Some(member) = self.included.pop()
        {
            self.flip(member, histories, rules);
        }
    }
}
