//! The search for the path of an `EG`: one that closes a cycle, or ends in a dead marking.
//!
//! Any edge back to the path ends the search, so a state that leaves the path has no such path.

use hashbrown::HashMap;

use super::LocalSearch;
use super::paths::{Caution, Step};
use super::terms::TermId;
use crate::base::Stop;
use crate::engines::guided::habit::{Guide, Habit};
use crate::{Result, TransitionId};

/// What a search keeps for each state that it enters, apart from the moves.
const VISIT_BYTES: usize = 112;
/// Memory is asked for in amounts of at least so many bytes.
const LEAST_LOAN: usize = 1 << 14;

struct Descent {
    term: TermId,
    hold: TermId,
    caution: Caution,
    parts: u64,
    habit: Habit,
    /// The first steps are random, so that no two searches are the same.
    random_steps: usize,
    is_stubborn: bool,
    path: Vec<Step>,
    frames: Vec<Frame>,
    /// The states on the path, and with `true` those that were given up with no value.
    entered: HashMap<u32, bool>,
    bytes: usize,
    charged: usize,
}

struct Frame {
    /// The other moves, the next one last. They are not listed until the first has failed.
    untried: Option<Vec<TransitionId>>,
    /// Whether a path from here was given up with no value.
    doubtful: bool,
}

/// Where a step has led.
enum Arrival {
    Fresh(u32),
    /// From here the path can go on for ever, if all of it is good.
    Closed(u32),
    Blocked {
        doubtful: bool,
    },
}

impl LocalSearch {
    pub(super) fn always(
        &mut self,
        term: TermId,
        hold: TermId,
        start: u32,
        limit: u64,
    ) -> Result<Option<bool>> {
        if self.is_dead(start) {
            return self.value(hold, start, limit);
        }
        self.note_visible(term, hold)?;
        let (guide, mut found) = (self.take_guide()?, None);
        for effort in self.stages(limit) {
            let stop = limit.min(self.cursor.work + effort);
            found = (self.value(hold, start, self.share(stop, 6))?).filter(|holds| !holds);
            let attempt = self.any_attempt(stop);
            while found.is_none() && self.has_effort(stop)? {
                let mut descent = self.any_descent(term, hold);
                let end = stop.min(self.cursor.work + attempt);
                found = self.descend(&mut descent, &guide, start, (end, stop))?;
                self.meter.release(descent.charged);
            }
            if found.is_some() {
                break;
            }
        }
        self.guides.push(guide);
        Ok(found)
    }

    fn any_descent(&mut self, term: TermId, hold: TermId) -> Descent {
        let (parts, record) = (2 * self.any_parts(), &mut self.records[term]);
        let has_searched = std::mem::replace(&mut record.has_searched, true);
        let can_prune = record.visible.as_ref().is_some_and(|list| !list.is_empty());
        let random = &mut self.cursor.random;
        Descent {
            term,
            hold,
            caution: Caution::any(random),
            parts,
            habit: match random.u8(..4) {
                _ if !has_searched => Habit::Follow,
                0 => Habit::Follow,
                1 => Habit::Newest,
                _ => Habit::any(random),
            },
            random_steps: (usize::from(has_searched) << random.u32(..10)) / 4,
            is_stubborn: can_prune && random.u8(..3) == 0,
            path: Vec::new(),
            frames: Vec::new(),
            entered: HashMap::new(),
            bytes: 0,
            charged: 0,
        }
    }

    /// Searches until the first limit, and checks what it has taken on trust until the second.
    fn descend(
        &mut self,
        descent: &mut Descent,
        guide: &Guide,
        start: u32,
        (limit, last_limit): (u64, u64),
    ) -> Result<Option<bool>> {
        let (term, mut arrival) = (descent.term, Arrival::Fresh(start));
        self.go_to(start);
        loop {
            let doubtful = match arrival {
                Arrival::Fresh(state) => self.enter(descent, guide, state)?,
                Arrival::Blocked { doubtful } => Some(doubtful),
                Arrival::Closed(end) => {
                    let stop = last_limit.max(self.cursor.work + 16 * descent.path.len() as u64);
                    let Some((position, value)) =
                        self.weak_point(descent.hold, &descent.path, end, stop)?
                    else {
                        self.link(term, &descent.path, end)?;
                        return Ok(Some(true));
                    };
                    if value.is_none() {
                        return Ok(None);
                    }
                    self.learn(term, descent.path[position].0, false)?;
                    for (state, _) in descent.path.drain(position..) {
                        descent.entered.remove(&state);
                    }
                    descent.frames.truncate(position);
                    Some(false)
                }
            };
            if let Some(doubtful) = doubtful
                && let Some(is_given_up) = self.turn_back(descent, doubtful)?
            {
                return Ok((!is_given_up).then_some(false));
            }
            let Some(&(state, transition)) = descent.path.last() else {
                return Ok(None);
            };
            if !self.has_effort(limit)? {
                return Ok(None);
            }
            self.go_to(state);
            self.fire(transition)?;
            arrival = self.arrive(descent, limit)?;
        }
    }

    /// Puts the cursor's state, which is not dead, on the path. If it has no move after all, this
    /// gives whether that is in doubt.
    fn enter(&mut self, descent: &mut Descent, guide: &Guide, state: u32) -> Result<Option<bool>> {
        let habit = match descent.path.len() < descent.random_steps {
            true => Habit::Random,
            false => descent.habit,
        };
        let last = descent.path.last().map(|step| step.1);
        let Some(mut first) = guide.choose(habit, last, &mut self.cursor) else {
            return Ok(Some(true));
        };
        let mut untried = None;
        if descent.is_stubborn {
            untried = self.moves_around(descent.term, first)?;
            first = untried.as_mut().and_then(Vec::pop).unwrap_or(first);
        }
        descent.bytes += VISIT_BYTES + 4 * untried.as_ref().map_or(0, Vec::len);
        if descent.bytes > descent.charged + LEAST_LOAN {
            self.meter.charge(descent.bytes - descent.charged)?;
            descent.charged = descent.bytes;
            let room = 1 + LEAST_LOAN / VISIT_BYTES;
            descent
                .entered
                .try_reserve(room)
                .map_err(|_| Stop::Memory)?;
            let grown = (descent.path.try_reserve(room)).and(descent.frames.try_reserve(room));
            grown.map_err(|_| Stop::Memory)?;
        }
        descent.entered.insert(state, false);
        descent.path.push((state, first));
        let doubtful = false;
        descent.frames.push(Frame { untried, doubtful });
        self.cursor.work += 6;
        Ok(None)
    }

    /// The enabled part of a stubborn set that keeps `key` enabled, with `key` last, unless one of
    /// them is visible. A good path has one of these that can go first, or can begin with `key`.
    fn moves_around(
        &mut self,
        term: TermId,
        key: TransitionId,
    ) -> Result<Option<Vec<TransitionId>>, Stop> {
        let mut stubborn = self.take_stubborn()?;
        let (net, marking) = (&self.cursor.net, self.cursor.marking());
        let visible = self.records[term].visible.as_deref().unwrap_or_default();
        let is_hidden = |transition: TransitionId| !visible[transition.index()];
        stubborn.begin();
        stubborn.add_key(net, key, marking);
        let enabled = stubborn.close(net, marking, is_hidden, &self.meter)?;
        let others = enabled.map(|enabled| enabled.iter().copied().filter(|&one| one != key));
        let moves = others.map(|others| others.chain([key]).collect());
        self.put_stubborn(stubborn);
        Ok(moves)
    }

    fn arrive(&mut self, descent: &mut Descent, limit: u64) -> Result<Arrival> {
        let (term, hold) = (descent.term, descent.hold);
        let blocked = |doubtful| Ok(Arrival::Blocked { doubtful });
        match self.glance(hold, None) {
            Some(false) => return blocked(false),
            None if descent.caution == Caution::Avoids => return blocked(true),
            _ => {}
        }
        let state = self.here()?;
        match (self.known(term, state), descent.entered.get(&state)) {
            (Some(true), _) | (None, Some(false)) => return Ok(Arrival::Closed(state)),
            (Some(false), _) => return blocked(false),
            (None, Some(true)) => return blocked(true),
            (None, None) => {}
        }
        let is_dead = self.is_dead(state);
        let value = match descent.caution {
            _ if is_dead => self.value_here(hold, self.share(limit, 2))?,
            Caution::Checks => self.value_here(hold, self.share(limit, descent.parts))?,
            Caution::Trusts | Caution::Avoids => self.glance(hold, Some(state)).or(Some(true)),
        };
        match value {
            Some(true) if is_dead => {
                self.learn(term, state, true)?;
                Ok(Arrival::Closed(state))
            }
            Some(true) => Ok(Arrival::Fresh(state)),
            value => blocked(value.is_none()),
        }
    }

    /// Takes the next move after one that has failed. If there is none on the whole path, this
    /// gives whether any was given up with no value.
    fn turn_back(&mut self, descent: &mut Descent, mut doubtful: bool) -> Result<Option<bool>> {
        while let (Some(frame), Some(step)) = (descent.frames.last_mut(), descent.path.last_mut()) {
            frame.doubtful |= doubtful;
            let (state, failed) = *step;
            let untried = frame.untried.get_or_insert_with(|| {
                self.go_to(state);
                let mut moves = self.cursor.enabled().to_vec();
                moves.retain(|&other| other != failed);
                match descent.habit {
                    Habit::Newest | Habit::Follow => {}
                    Habit::Ranked(_) => moves.sort_by_key(|&one| !descent.habit.rank(one)),
                    _ => self.cursor.random.shuffle(&mut moves),
                }
                self.cursor.work += 4 + moves.len() as u64;
                descent.bytes += 4 * moves.len();
                moves
            });
            if let Some(transition) = untried.pop() {
                step.1 = transition;
                return Ok(None);
            }
            doubtful = frame.doubtful;
            descent.frames.pop();
            descent.path.pop();
            if doubtful {
                descent.entered.insert(state, true);
            } else {
                descent.entered.remove(&state);
                self.learn(descent.term, state, false)?;
            }
            self.cursor.pay(&self.meter)?;
        }
        Ok(Some(doubtful))
    }
}
