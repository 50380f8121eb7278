//! One marking that moves about, at a cost that depends on what changes and not on the net's size.
//!
//! A disabled transition waits at one place that holds it back, and is looked at again only when
//! that place changes. So transitions gather at places that seldom do. The others are candidates,
//! which are tested when they are asked for.

use crate::base::{Lists, Meter, Stop};
use crate::logic::{Formula, Node, Valuation};
use crate::net::{Effect, MAX_TOKENS, Net};
use crate::{PlaceId, TransitionId};

/// Ends a list of waiting transitions.
const NOBODY: u32 = u32::MAX;

/// The places and transitions that a predicate may name, and still be watched.
const MOST_NAMED: usize = 256;

/// Changes are noted for blocks of so many places.
pub(super) const BLOCK: usize = 32;

/// A set of small numbers, as a list.
pub(super) struct Noted {
    list: Vec<u32>,
    is_listed: Vec<bool>,
}

impl Noted {
    pub(super) fn new(below: usize, meter: &Meter) -> Result<Self, Stop> {
        meter.charge(4 * below)?;
        Ok(Self {
            list: Vec::new(),
            is_listed: meter.filled(below, false)?,
        })
    }

    /// Whether the number is new.
    #[inline]
    pub(super) fn insert(&mut self, number: usize) -> bool {
        let is_new = !std::mem::replace(&mut self.is_listed[number], true);
        if is_new {
            self.list.push(number as u32);
        }
        is_new
    }

    #[inline]
    pub(super) fn contains(&self, number: usize) -> bool {
        self.is_listed[number]
    }

    #[inline]
    pub(super) fn last(&self) -> Option<usize> {
        self.list.last().map(|&number| number as usize)
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<usize> {
        let number = self.list.pop()? as usize;
        self.is_listed[number] = false;
        Some(number)
    }

    pub(super) fn clear(&mut self) {
        while self.pop().is_some() {}
    }
}

/// A predicate whose value is kept until one of its places changes.
struct Watched {
    predicate: Formula,
    asks_for_deadlock: bool,
    /// Whether so many places bear on it that its value is not kept.
    is_wide: bool,
}

pub(super) struct Cursor {
    pub(super) net: Net,
    pub(super) random: fastrand::Rng,
    /// The effort so far, in units of some ten nanoseconds.
    pub(super) work: u64,
    paid: u64,
    pub(super) changed_blocks: Noted,
    marking: Vec<u64>,
    /// What the last firing has overwritten.
    overwritten: Vec<(PlaceId, u64)>,
    candidates: Vec<TransitionId>,
    /// By place the first transition that waits there, and by transition the next.
    first_waiting: Vec<u32>,
    next_waiting: Vec<u32>,
    /// The places whose waiting transitions are due for another look.
    stirred: Noted,
    is_monotonic: bool,
    watched: Vec<Watched>,
    values: Vec<Option<bool>>,
    /// By place, the watched predicates that depend on it.
    watchers: Lists<u32>,
}

impl Cursor {
    /// A cursor at the initial marking, which knows `predicates` by their positions.
    pub(super) fn new(net: &Net, predicates: &[Formula], meter: &Meter) -> Result<Self, Stop> {
        let (mut watched, mut watchers) = (Vec::new(), Vec::new());
        for (number, predicate) in (0..).zip(predicates) {
            let (mut named, asks_for_deadlock) = (0, predicate.asks_for_deadlock());
            predicate.for_each_node(&mut |node| match node {
                Node::AtMost(sum, _) => named += sum.terms().len(),
                Node::Enabled(transitions) => named += transitions.len(),
                _ => {}
            });
            meter.spend(predicate.size())?;
            let is_wide = asks_for_deadlock || named > MOST_NAMED;
            if !is_wide {
                for place in predicate.support(net) {
                    meter.push(&mut watchers, (place.index(), number))?;
                }
            }
            let entry = Watched {
                predicate: predicate.clone(),
                asks_for_deadlock,
                is_wide,
            };
            meter.push(&mut watched, entry)?;
        }
        let places = net.place_count();
        meter.charge(8 * places + 4 * net.transition_count())?;
        let cursor = Self {
            net: net.clone(),
            random: fastrand::Rng::with_seed(1984),
            work: 0,
            paid: 0,
            changed_blocks: Noted::new(places.div_ceil(BLOCK).max(1), meter)?,
            marking: net.initial_marking().to_vec(),
            overwritten: Vec::new(),
            candidates: net.transitions().collect(),
            first_waiting: meter.filled(places, NOBODY)?,
            next_waiting: meter.filled(net.transition_count(), NOBODY)?,
            stirred: Noted::new(places, meter)?,
            is_monotonic: net.is_monotonic(),
            values: meter.filled(watched.len(), None)?,
            watched,
            watchers: Lists::counted(places, watchers.iter().copied(), meter)?,
        };
        meter.free(watchers);
        Ok(cursor)
    }

    #[inline]
    pub(super) fn marking(&self) -> &[u64] {
        &self.marking
    }

    #[inline]
    pub(super) fn set(&mut self, place: usize, tokens: u64) {
        let before = std::mem::replace(&mut self.marking[place], tokens);
        if before == tokens {
            return;
        }
        if self.first_waiting[place] != NOBODY && (tokens > before || !self.is_monotonic) {
            self.stirred.insert(place);
        }
        self.changed_blocks.insert(place / BLOCK);
        for &watcher in &self.watchers[place] {
            self.values[watcher as usize] = None;
        }
    }

    /// Goes back to the initial marking, for a caller that leaves the changed blocks alone.
    pub(super) fn restart(&mut self) {
        while let Some(block) = self.changed_blocks.last() {
            let first = block * BLOCK;
            for place in first..self.marking.len().min(first + BLOCK) {
                self.set(place, self.net.initial_marking()[place]);
            }
            self.changed_blocks.pop();
            self.work += 4;
        }
    }

    /// How often, up to `most`, an enabled transition can fire in a row.
    pub(super) fn most_firings(&self, transition: TransitionId, most: u64) -> u64 {
        let allowed = |effect: &Effect| {
            let (tokens, change) = (self.marking[effect.place.index()], effect.delta());
            match change {
                _ if effect.reset => 1,
                0 => most,
                ..0 => (tokens - effect.at_least) / change.unsigned_abs() + 1,
                _ => ((effect.at_most - tokens) / change.unsigned_abs()).saturating_add(1),
            }
        };
        let effects = self.net.effects(transition).iter();
        effects.map(allowed).fold(most, u64::min)
    }

    /// Fires a transition as many `times` as it can in a row, or fewer. If a place would overflow,
    /// that is the error, and nothing changes.
    #[inline]
    pub(super) fn fire(&mut self, transition: TransitionId, times: u64) -> Result<(), PlaceId> {
        let mut changes = std::mem::take(&mut self.overwritten);
        changes.clear();
        let effects = self.net.effects(transition);
        for effect in effects.iter().filter(|effect| effect.changes()) {
            let before = i128::from(self.marking[effect.place.index()]);
            let tokens = match effect.reset {
                true => effect.produce.into(),
                false => before + i128::from(effect.delta()) * i128::from(times),
            };
            if tokens > i128::from(MAX_TOKENS) {
                return Err(effect.place);
            }
            changes.push((effect.place, tokens as u64));
        }
        self.overwritten = changes;
        self.undo();
        Ok(())
    }

    /// Takes back the last firing, if nothing has moved the cursor since.
    #[inline]
    pub(super) fn undo(&mut self) {
        self.work += 1 + self.overwritten.len() as u64;
        for position in 0..self.overwritten.len() {
            let (place, tokens) = self.overwritten[position];
            self.overwritten[position].1 = self.marking[place.index()];
            self.set(place.index(), tokens);
        }
    }

    /// Exchanges what [`Self::undo`] needs, so that it can be kept while the cursor is elsewhere.
    pub(super) fn swap_undo(&mut self, kept: &mut Vec<(PlaceId, u64)>) {
        std::mem::swap(&mut self.overwritten, kept);
    }

    /// Spends from the meter what has been done since the last call.
    #[inline]
    pub(super) fn pay(&mut self, meter: &Meter) -> Result<(), Stop> {
        let due = self.work - std::mem::replace(&mut self.paid, self.work);
        meter.spend(due.div_ceil(2) as usize)
    }

    #[inline]
    pub(super) fn allows(&mut self, transition: TransitionId) -> bool {
        self.work += 1;
        self.net.allows(transition, &self.marking)
    }

    /// Makes the transition wait, unless it is enabled.
    #[inline]
    fn parks(&mut self, transition: TransitionId) -> bool {
        self.work += 1;
        let blocks = |effect: &&Effect| !effect.allows(self.marking[effect.place.index()]);
        let Some(obstacle) = self.net.effects(transition).iter().find(blocks) else {
            return false;
        };
        let first = &mut self.first_waiting[obstacle.place.index()];
        self.next_waiting[transition.index()] = std::mem::replace(first, transition.index() as u32);
        true
    }

    /// Transitions among which are all the enabled ones. Those enabled lately are near the end.
    #[inline]
    pub(super) fn candidates(&mut self) -> &[TransitionId] {
        while let Some(place) = self.stirred.pop() {
            if self.is_monotonic && self.marking[place] == 0 {
                continue;
            }
            let mut waiting = std::mem::replace(&mut self.first_waiting[place], NOBODY);
            while waiting != NOBODY {
                let transition = TransitionId::new(waiting as usize);
                waiting = self.next_waiting[transition.index()];
                if !self.parks(transition) {
                    self.candidates.push(transition);
                }
            }
        }
        &self.candidates
    }

    /// The first enabled transition among those that `choose` takes from the candidates.
    #[inline]
    pub(super) fn pick(
        &mut self,
        mut choose: impl FnMut(&[TransitionId], &mut fastrand::Rng) -> usize,
    ) -> Option<TransitionId> {
        while !self.candidates().is_empty() {
            let position = choose(&self.candidates, &mut self.random);
            if !self.parks(self.candidates[position]) {
                return Some(self.candidates[position]);
            }
            self.candidates.swap_remove(position);
        }
        None
    }

    pub(super) fn any_enabled(&mut self) -> Option<TransitionId> {
        self.pick(|candidates, random| random.usize(..candidates.len()))
    }

    pub(super) fn newest_enabled(&mut self) -> Option<TransitionId> {
        self.pick(|candidates, _| candidates.len() - 1)
    }

    /// All the enabled transitions.
    pub(super) fn enabled(&mut self) -> &[TransitionId] {
        self.candidates();
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.retain(|&transition| !self.parks(transition));
        self.candidates = candidates;
        &self.candidates
    }

    /// The value of the watched predicate at this position.
    #[inline]
    pub(super) fn holds(&mut self, position: usize) -> bool {
        if let Some(value) = self.values[position] {
            return value;
        }
        let is_dead = self.watched[position].asks_for_deadlock && self.newest_enabled().is_none();
        let watched = &self.watched[position];
        let (value, work) = self.evaluate(&watched.predicate, is_dead);
        self.values[position] = (!watched.is_wide).then_some(value);
        self.work += work;
        value
    }

    /// The value of any predicate.
    pub(super) fn satisfies(&mut self, predicate: &Formula) -> bool {
        let is_dead = self.newest_enabled().is_none();
        let (value, work) = self.evaluate(predicate, is_dead);
        self.work += work;
        value
    }

    #[inline]
    fn evaluate(&self, predicate: &Formula, is_dead: bool) -> (bool, u64) {
        let mut here = Here {
            cursor: self,
            is_dead,
            looks: 0,
        };
        (predicate.holds_in(&mut here), 1 + here.looks / 4)
    }
}

struct Here<'a> {
    cursor: &'a Cursor,
    is_dead: bool,
    /// The effort so far, with a place as the unit.
    looks: u64,
}

impl Valuation for Here<'_> {
    #[inline]
    fn tokens(&mut self, place: PlaceId) -> i128 {
        self.looks += 1;
        self.cursor.marking[place.index()].into()
    }

    fn value(&mut self, _: usize) -> i64 {
        unreachable!("a net with variables has engines of its own")
    }

    fn enables(&mut self, transitions: &[TransitionId]) -> bool {
        let Cursor { net, marking, .. } = self.cursor;
        let found = transitions.iter().position(|&one| net.allows(one, marking));
        self.looks += 4 + 2 * found.unwrap_or(transitions.len()) as u64;
        found.is_some()
    }

    fn is_dead(&mut self) -> bool {
        self.is_dead
    }
}
