//! A plain net as a system.

use std::cmp::Reverse;

use super::packing::Packing;
use super::stubborn::{Choice, Choices};
use super::system::{Step, System};
use crate::base::{Meter, Table};
use crate::engines::guided::{Stubborn, prospect};
use crate::engines::tracker::Tracker;
use crate::logic::Formula;
use crate::net::{MAX_TOKENS, Net};
use crate::{Result, TransitionId};

/// So many successors are looked up together, so that their cache misses overlap.
const BATCH: usize = 16;

/// The most work for putting a state's successors in order.
const ORDERING: usize = 1 << 12;

pub(super) struct NetSystem {
    net: Net,
    table: Table<u64>,
    packing: Packing,
    /// It is at the state `current`.
    tracker: Tracker,
    current: u32,
    /// While the tracker moves: the places that change, and by place the digits that do.
    changed: Vec<usize>,
    flips: Vec<u64>,
    /// The transitions to fire, and the strings of a batch of successors.
    chosen: Vec<u32>,
    words: Vec<u64>,
    choices: Choices,
    /// Made on first use.
    stubborn: Option<Stubborn>,
}

fn made<'a>(
    stubborn: &'a mut Option<Stubborn>,
    net: &Net,
    meter: &Meter,
) -> Result<&'a mut Stubborn> {
    Ok(match stubborn {
        Some(stubborn) => stubborn,
        none => none.insert(Stubborn::new(net, meter)?),
    })
}

impl NetSystem {
    /// The tracker must be at the initial marking.
    pub(super) fn new(
        net: &Net,
        tracker: Tracker,
        choices: Choices,
        meter: &Meter,
    ) -> Result<Self> {
        let (mut packing, mut words) = (Packing::new(net.place_count(), meter)?, Vec::new());
        for (place, &tokens) in net.initial_marking().iter().enumerate() {
            packing.flip(&mut words, 0, place, tokens);
        }
        let mut table = Table::of_states();
        table.insert(&words, meter)?;
        Ok(Self {
            net: net.clone(),
            table,
            packing,
            tracker,
            current: 0,
            changed: Vec::new(),
            flips: meter.filled(net.place_count(), 0)?,
            chosen: Vec::new(),
            words,
            choices,
            stubborn: None,
        })
    }

    #[inline]
    fn visit(&mut self, state: u32) {
        if state == self.current {
            return;
        }
        let (old, new) = (self.table.get(self.current), self.table.get(state));
        self.packing.differences(old, new, |place, digit| {
            if self.flips[place] == 0 {
                self.changed.push(place);
            }
            self.flips[place] |= digit;
        });
        for place in self.changed.drain(..) {
            let tokens = self.tracker.marking()[place] ^ std::mem::take(&mut self.flips[place]);
            self.tracker.set(place, tokens);
        }
        self.current = state;
    }

    pub(super) fn marking(&mut self, state: u32) -> &[u64] {
        self.visit(state);
        self.tracker.marking()
    }

    /// Appends the steps of a stubborn set for the current state, and gives whether it is wide.
    fn fire_stubborn(&mut self, steps: &mut Vec<Step>, meter: &Meter) -> Result<Option<bool>> {
        let (stubborn, start) = (made(&mut self.stubborn, &self.net, meter)?, steps.len());
        (self.choices).small(&self.net, stubborn, &self.tracker, &mut self.chosen, meter)?;
        self.fire_chosen(steps, meter)?;
        if steps.len() > start && !self.choices.may_return(self.current, &steps[start..]) {
            return Ok(Some(false));
        }
        steps.truncate(start);
        let stubborn = made(&mut self.stubborn, &self.net, meter)?;
        (self.choices).wide(&self.net, stubborn, &self.tracker, &mut self.chosen, meter)?;
        self.fire_chosen(steps, meter)?;
        Ok((steps.len() > start).then_some(true))
    }

    /// Appends the steps of the chosen transitions from the current state.
    fn fire_chosen(&mut self, steps: &mut Vec<Step>, meter: &Meter) -> Result<()> {
        let (mut hashes, mut starts) = ([0; BATCH], [0; BATCH + 1]);
        for batch in self.chosen.chunks(BATCH) {
            self.words.clear();
            for (position, &transition) in batch.iter().enumerate() {
                let start = self.words.len();
                self.words.extend_from_slice(self.table.get(self.current));
                for effect in self.net.effects(TransitionId::new(transition as usize)) {
                    let old = self.tracker.marking()[effect.place.index()];
                    let new = effect.apply(old);
                    if new > MAX_TOKENS {
                        return Err(self.net.too_many_tokens(effect.place));
                    }
                    (self.packing).flip(&mut self.words, start, effect.place.index(), old ^ new);
                }
                Packing::finish(&mut self.words, start);
                hashes[position] = Table::hash(&self.words[start..]);
                starts[position + 1] = self.words.len();
            }
            meter.spend(batch.len() + self.words.len() / 16 + self.tracker.take_work())?;
            self.table.warm(&hashes[..batch.len()]);
            for (position, &transition) in batch.iter().enumerate() {
                let string = &self.words[starts[position]..starts[position + 1]];
                let (target, _) = self.table.insert_hashed(string, hashes[position], meter)?;
                steps.push(Step { transition, target });
            }
        }
        Ok(())
    }
}

impl System for NetSystem {
    fn successors(&mut self, state: u32, steps: &mut Vec<Step>, meter: &Meter) -> Result<()> {
        self.visit(state);
        self.chosen.clear();
        self.chosen.extend_from_slice(self.tracker.enabled());
        self.fire_chosen(steps, meter)
    }

    fn stubborn_successors(
        &mut self,
        state: u32,
        steps: &mut Vec<Step>,
        meter: &Meter,
    ) -> Result<()> {
        match self.choices.of(state) {
            Choice::Unmade => self.visit(state),
            Choice::All => return self.successors(state, steps, meter),
            Choice::Small(list) | Choice::Safe(list) => {
                steps.extend_from_slice(self.choices.steps(list));
                return Ok(());
            }
        }
        if self.choices.is_worthwhile(state, &self.tracker) {
            let (start, enabled) = (steps.len(), self.tracker.enabled().len());
            if let Some(is_wide) = self.fire_stubborn(steps, meter)? {
                self.choices.note_saving(enabled, steps.len() - start);
                return Ok(self
                    .choices
                    .record(state, Some((&steps[start..], is_wide)), meter)?);
            }
            self.choices.note_saving(enabled, enabled);
        }
        self.choices.record(state, None, meter)?;
        self.successors(state, steps, meter)
    }

    fn successors_towards(
        &mut self,
        state: u32,
        goal: &Formula,
        steps: &mut Vec<Step>,
        meter: &Meter,
    ) -> Result<()> {
        self.visit(state);
        let stubborn = made(&mut self.stubborn, &self.net, meter)?;
        let enabled = stubborn.enabled(&self.net, goal, self.tracker.marking(), meter)?;
        self.chosen.clear();
        self.chosen
            .extend(enabled.iter().map(|one| one.index() as u32));
        let work = goal.size() * self.chosen.len();
        if self.chosen.len() > 1 && work <= ORDERING {
            meter.spend(work / 2)?;
            let marking = self.tracker.scratch_marking();
            let distance = |&one: &u32| {
                Reverse(prospect(
                    &self.net,
                    goal,
                    TransitionId::new(one as usize),
                    marking,
                ))
            };
            self.chosen.sort_by_cached_key(distance);
        }
        self.fire_chosen(steps, meter)
    }

    #[inline]
    fn holds(&mut self, atom: usize, state: u32, _: &Meter) -> Result<bool> {
        self.visit(state);
        Ok(self.tracker.holds(atom))
    }
}
