//! The search for a run that shows some labels.
//!
//! It always goes on from the most labels matched, so a run that fits is found without trying every
//! order of the silent firings.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::base::marking_trees::{EMPTY, MarkingTrees, Root};
use crate::base::{Meter, Stop, Table};
use crate::logic::{Reason, Verdict};
use crate::net::{Lists, MAX_TOKENS, Net};
use crate::{PlaceId, Result, TransitionId};

/// How many markings that silent firings have piled up are looked at before the search gives up.
const PILED_UP_LIMIT: usize = 20_000;

/// The silent transitions.
#[derive(Clone, Debug)]
pub(super) struct Silent {
    /// By the first place that each needs a token in. The last list has those that need none.
    by_place: Lists<TransitionId>,
}

impl Silent {
    pub(super) fn of(net: &Net) -> Self {
        let keyed = |transition| {
            let needed = net
                .effects(transition)
                .iter()
                .find(|effect| effect.at_least > 0);
            (
                needed.map_or(net.place_count(), |effect| effect.place.index()),
                transition,
            )
        };
        let silent = net
            .transitions()
            .filter(|&transition| net.is_silent(transition));
        Self {
            by_place: Lists::grouped(net.place_count() + 1, silent.map(keyed)),
        }
    }
}

/// A marking, reached after some of the labels.
#[derive(Clone, Copy)]
struct State {
    marking: Root,
    matched: usize,
    /// The state before, and the firing since.
    origin: Option<(usize, TransitionId)>,
    tokens: u128,
    /// The fewest tokens since the last label.
    fewest_tokens: u128,
}

pub(super) struct RunSearch<'a> {
    net: &'a Net,
    meter: &'a Meter,
    markings: MarkingTrees,
    states: Vec<State>,
    seen: Table<u64>,
    waiting: BinaryHeap<(usize, Reverse<usize>)>,
    /// States that may have no end of silent successors, and so wait for all others.
    piled_up: VecDeque<usize>,
    best: usize,
    /// The marking of the state that is being expanded, and its tokens by place.
    current: Root,
    tokens: Vec<u64>,
}

impl<'a> RunSearch<'a> {
    pub(super) fn new(net: &'a Net, meter: &'a Meter) -> Result<Self, Stop> {
        Ok(Self {
            net,
            meter,
            markings: MarkingTrees::new(net.place_count(), meter)?,
            states: Vec::new(),
            seen: Table::of_states(),
            waiting: BinaryHeap::new(),
            piled_up: VecDeque::new(),
            best: 0,
            current: EMPTY,
            tokens: meter.filled(net.place_count(), 0)?,
        })
    }

    /// Whether a run takes one of each of `choices`, and ends in one of `endings` if they are given.
    pub(super) fn run(
        &mut self,
        choices: &[&[TransitionId]],
        silent: &Silent,
        endings: Option<&[Vec<(PlaceId, u64)>]>,
    ) -> Result<Verdict> {
        let mut final_roots = Vec::new();
        for ending in endings.into_iter().flatten() {
            let marked: Vec<_> = ending
                .iter()
                .map(|&(place, tokens)| (place.index(), tokens))
                .collect();
            final_roots.push(self.markings.with(EMPTY, &marked, self.meter)?);
        }
        let initial = self.net.initial_marking().iter().copied();
        let marked: Vec<_> = initial
            .clone()
            .enumerate()
            .filter(|&(_, tokens)| tokens > 0)
            .collect();
        let (marking, tokens) = (
            self.markings.with(EMPTY, &marked, self.meter)?,
            initial.map(u128::from).sum(),
        );
        self.add(State {
            marking,
            matched: 0,
            origin: None,
            tokens,
            fewest_tokens: tokens,
        })?;
        let (mut patience, mut steps, mut changes) = (PILED_UP_LIMIT, Vec::new(), Vec::new());
        loop {
            let number = match (self.waiting.pop(), self.piled_up.is_empty()) {
                (Some((_, Reverse(number))), _) => number,
                (None, true) => return Ok(Verdict::False),
                (None, false) if patience == 0 => {
                    let why = "silent transitions pile up tokens, so there may be no end to the runs to try";
                    return Ok(Verdict::Unknown(Reason::Inconclusive(why.to_owned())));
                }
                (None, false) => {
                    patience -= 1;
                    self.piled_up.pop_front().unwrap_or_default()
                }
            };
            let state = self.states[number];
            if state.matched == choices.len()
                && (endings.is_none() || final_roots.contains(&state.marking))
            {
                self.best = number;
                return Ok(Verdict::True);
            }
            let roots = [
                std::mem::replace(&mut self.current, state.marking),
                state.marking,
            ];
            self.markings
                .compare(roots, &mut |place, _, tokens| self.tokens[place] = tokens);
            self.list_silent_steps(&state, silent, &mut steps);
            let visible = choices.get(state.matched).copied().unwrap_or_default();
            for &transition in visible.iter().chain(&steps) {
                self.meter.tick()?;
                if self.net.allows(transition, &self.tokens)
                    && (!self.net.has_priorities() || self.net.is_enabled(transition, &self.tokens))
                {
                    self.fire(number, transition, &mut changes)?;
                }
            }
        }
    }

    /// The silent transitions that may be enabled, in order.
    fn list_silent_steps(&self, state: &State, silent: &Silent, steps: &mut Vec<TransitionId>) {
        let all = silent.by_place.items();
        steps.clear();
        if state.tokens < all.len() as u128 / 4 {
            steps.extend(&silent.by_place[self.net.place_count()]);
            self.markings
                .compare([EMPTY, state.marking], &mut |place, _, _| {
                    steps.extend(&silent.by_place[place])
                });
        } else {
            steps.extend(all);
        }
        steps.sort_unstable();
    }

    fn fire(
        &mut self,
        from: usize,
        transition: TransitionId,
        changes: &mut Vec<(usize, u64)>,
    ) -> Result<()> {
        let mut state = self.states[from];
        changes.clear();
        for effect in self
            .net
            .effects(transition)
            .iter()
            .filter(|effect| effect.changes())
        {
            let before = self.tokens[effect.place.index()];
            let after = effect.apply(before);
            if after > MAX_TOKENS {
                return Err(self.net.too_many_tokens(effect.place));
            }
            state.tokens = state.tokens + u128::from(after) - u128::from(before);
            changes.push((effect.place.index(), after));
        }
        state.marking = self.markings.with(state.marking, changes, self.meter)?;
        state.origin = Some((from, transition));
        state.fewest_tokens = state.fewest_tokens.min(state.tokens);
        if !self.net.is_silent(transition) {
            (state.matched, state.fewest_tokens) = (state.matched + 1, state.tokens);
        }
        self.add(state)
    }

    fn add(&mut self, state: State) -> Result<()> {
        let (number, key) = (
            self.states.len(),
            [state.marking.into(), state.matched as u64],
        );
        if !self.seen.insert(&key, self.meter)?.1 {
            return Ok(());
        }
        self.meter.charge(size_of::<(usize, usize)>())?;
        self.waiting
            .try_reserve(1)
            .and(self.piled_up.try_reserve(1))
            .map_err(|_| Stop::Memory)?;
        self.meter.push(&mut self.states, state)?;
        if state.matched > self.states[self.best].matched {
            self.best = number;
        }
        if self.has_piled_up(number)? {
            self.piled_up.push_back(number);
        } else {
            self.waiting.push((state.matched, Reverse(number)));
        }
        Ok(())
    }

    /// Whether the marking holds all of an earlier one and more, with only silent firings between.
    fn has_piled_up(&self, number: usize) -> Result<bool> {
        let state = &self.states[number];
        let may_be_covered = |earlier: &&State| {
            earlier.matched == state.matched && earlier.fewest_tokens < state.tokens
        };
        for earlier in self.ancestors(number).take_while(may_be_covered) {
            let (mut is_covered, mut work) = (earlier.tokens < state.tokens, 1);
            if is_covered {
                self.markings
                    .compare([earlier.marking, state.marking], &mut |_, before, now| {
                        is_covered &= before <= now;
                        work += 1;
                    });
            }
            self.meter.spend(work)?;
            if is_covered {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The state, and then those on the way to it.
    fn ancestors(&self, number: usize) -> impl Iterator<Item = &State> {
        std::iter::successors(self.states.get(number), |state| {
            self.states.get(state.origin?.0)
        })
    }

    pub(super) fn steps_to_best(&self) -> Vec<TransitionId> {
        let mut steps: Vec<_> = self
            .ancestors(self.best)
            .filter_map(|state| Some(state.origin?.1))
            .collect();
        steps.reverse();
        steps
    }
}
