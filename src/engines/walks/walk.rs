//! One run from the initial marking, which can be extended and taken back.

use std::sync::Arc;

use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::engines::tracker::{Thresholds, Tracker};
use crate::logic::{Atom, Formula};
use crate::net::{Effect, MAX_TOKENS, Net};
use crate::structure::schedule::MOST_STEPS;

/// Leaves room for the steps that a reduced net's run gains when it is lifted.
const MOST_FIRINGS: u64 = MOST_STEPS as u64 / 2;

/// Some firings of one transition in a row.
#[derive(Clone, Copy)]
struct Move {
    transition: u32,
    times: u32,
    /// Where its entries in the log begin.
    logged: u32,
}

/// The transitions that any walk has enabled, or the places that any has changed.
pub(super) struct Seen {
    pub(super) each: Vec<bool>,
    pub(super) missing: usize,
}

impl Seen {
    fn new(count: usize, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            each: meter.filled(count, false)?,
            missing: count,
        })
    }

    #[inline]
    fn note(&mut self, index: usize) {
        self.missing -= usize::from(!std::mem::replace(&mut self.each[index], true));
    }
}

/// The most slack that an atom has had, and the run to there.
pub(super) struct Peak {
    pub(super) atom: usize,
    pub(super) slack: i128,
    pub(super) firings: u64,
    /// The run is `saved`, or else this many moves of the present one.
    depth: usize,
    saved: Option<Vec<Move>>,
}

pub(super) struct Walk {
    pub(super) net: Net,
    pub(super) tracker: Tracker,
    moves: Vec<Move>,
    firings: u64,
    /// Each place that a move changed, with the tokens that it had before.
    log: Vec<(u32, u64)>,
    /// Scratch for taking moves back.
    earlier: Vec<u64>,
    /// By transition: its firings in this run, and its moves in all runs.
    pub(super) fired: Vec<u32>,
    pub(super) visits: Vec<u32>,
    pub(super) enabled: Seen,
    pub(super) changed: Seen,
    pub(super) peaks: Vec<Peak>,
}

impl Walk {
    /// It keeps track of the `watched` predicates, which are numbered in order.
    pub(super) fn new(net: &Net, watched: &[Formula], meter: &Meter) -> Result<Self, Stop> {
        let atoms = Vec::from_iter(watched.iter().cloned().map(Atom::Holds));
        let thresholds = Arc::new(Thresholds::new(net, meter)?);
        let mut tracker = Tracker::new(net, thresholds, &atoms, meter)?;
        tracker.woken = Some(tracker.enabled().to_vec());
        let mut walk = Self {
            net: net.clone(),
            tracker,
            moves: Vec::new(),
            firings: 0,
            log: Vec::new(),
            earlier: meter.filled(net.place_count(), 0)?,
            fired: meter.filled(net.transition_count(), 0)?,
            visits: meter.filled(net.transition_count(), 0)?,
            enabled: Seen::new(net.transition_count(), meter)?,
            changed: Seen::new(net.place_count(), meter)?,
            peaks: Vec::new(),
        };
        walk.note_enabled();
        Ok(walk)
    }

    /// From now on, remembers where the atom has had most slack.
    pub(super) fn watch_peak(&mut self, atom: usize) {
        self.peaks.push(Peak {
            atom,
            slack: self.tracker.slack(atom),
            firings: self.firings,
            depth: self.depth(),
            saved: None,
        });
    }

    /// The number of moves.
    #[inline]
    pub(super) fn depth(&self) -> usize {
        self.moves.len()
    }

    pub(super) fn last_transition(&self) -> Option<usize> {
        self.moves.last().map(|last| last.transition as usize)
    }

    #[inline]
    pub(super) fn effects(&self, transition: u32) -> &[Effect] {
        self.net.effects(TransitionId::new(transition as usize))
    }

    pub(super) fn steps(&self) -> Vec<TransitionId> {
        spelt_out(&self.moves)
    }

    pub(super) fn steps_to(&self, peak: &Peak) -> Vec<TransitionId> {
        spelt_out((peak.saved.as_deref()).unwrap_or_else(|| &self.moves[..peak.depth]))
    }

    /// How many times in a row an enabled transition can fire, within the limits of a run.
    #[inline]
    pub(super) fn most_times(&self, transition: u32) -> u64 {
        let times = |effect: &Effect| {
            let tokens = self.tracker.marking()[effect.place.index()];
            let step = effect.delta().unsigned_abs();
            match effect.delta() {
                _ if effect.reset => 1,
                0 => u64::MAX,
                ..0 => (tokens - effect.at_least) / step + 1,
                1.. => ((effect.at_most - tokens) / step)
                    .saturating_add(1)
                    .min((MAX_TOKENS - tokens) / step),
            }
        };
        let room = MOST_FIRINGS - self.firings;
        self.effects(transition)
            .iter()
            .map(times)
            .fold(room, u64::min)
    }

    /// Fires an enabled transition up to `times` times. It gives false if the run is at its limits.
    #[inline]
    pub(super) fn fire(
        &mut self,
        transition: u32,
        times: u64,
        meter: &Meter,
    ) -> Result<bool, Stop> {
        let effects = self.net.effects(TransitionId::new(transition as usize));
        let marking = self.tracker.marking();
        let fits = |effect: &Effect| effect.apply(marking[effect.place.index()]) <= MAX_TOKENS;
        // Divisions are slow, and most moves are of one firing.
        let times = match times {
            1 if self.firings < MOST_FIRINGS && effects.iter().all(fits) => 1,
            _ => times.min(self.most_times(transition)),
        };
        let (true, Ok(logged)) = (times > 0, u32::try_from(self.log.len())) else {
            return Ok(false);
        };
        meter.reserve(&mut self.log, effects.len())?;
        meter.reserve(&mut self.moves, 1)?;
        self.moves.push(Move {
            transition,
            times: times as u32,
            logged,
        });
        for effect in effects {
            let place = effect.place.index();
            let old = self.tracker.marking()[place];
            let new = match effect.reset {
                true => effect.produce,
                false => old.wrapping_add_signed(effect.delta() * times as i64),
            };
            if new != old {
                self.log.push((place as u32, old));
                self.tracker.set(place, new);
                self.changed.note(place);
            }
        }
        self.firings += times;
        self.fired[transition as usize] += times as u32;
        let visits = &mut self.visits[transition as usize];
        *visits = visits.saturating_add(1);
        self.note_enabled();
        for peak in &mut self.peaks {
            let slack = self.tracker.slack(peak.atom);
            if slack > peak.slack {
                (peak.slack, peak.depth, peak.saved) = (slack, self.moves.len(), None);
                peak.firings = self.firings;
            }
        }
        Ok(true)
    }

    /// A transition can be woken by one place of a firing, and held back by the next.
    #[inline]
    fn note_enabled(&mut self) {
        let Some(mut woken) = self.tracker.woken.take() else {
            return;
        };
        for transition in woken.drain(..) {
            if self.tracker.is_enabled(transition) {
                self.enabled.note(transition as usize);
            }
        }
        self.tracker.woken = (self.enabled.missing > 0).then_some(woken);
    }

    /// Takes back all moves but the first `depth`, and gives the work that this was.
    pub(super) fn rewind(&mut self, depth: usize) -> usize {
        let Some(first) = self.moves.get(depth).map(|first| first.logged as usize) else {
            return 0;
        };
        let mut work = (self.log.len() - first) / 8;
        for peak in &mut self.peaks {
            if peak.saved.is_none() && peak.depth > depth {
                peak.saved = Some(self.moves[..peak.depth].to_vec());
                work += peak.depth / 16;
            }
        }
        for Move {
            transition, times, ..
        } in self.moves.drain(depth..)
        {
            self.fired[transition as usize] -= times;
            self.firings -= u64::from(times);
        }
        for &(place, tokens) in self.log[first..].iter().rev() {
            self.earlier[place as usize] = tokens;
        }
        for (place, _) in self.log.drain(first..) {
            let (place, tokens) = (place as usize, self.earlier[place as usize]);
            if self.tracker.marking()[place] != tokens {
                self.tracker.set(place, tokens);
            }
        }
        self.tracker.woken.iter_mut().for_each(Vec::clear);
        work
    }
}

fn spelt_out(moves: &[Move]) -> Vec<TransitionId> {
    let repeated = |one: &Move| {
        std::iter::repeat_n(
            TransitionId::new(one.transition as usize),
            one.times as usize,
        )
    };
    moves.iter().flat_map(repeated).collect()
}
