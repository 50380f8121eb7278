//! The searches for `EX`, `E U` and `EG`.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::LocalSearch;
use super::terms::TermId;
use crate::{Result, TransitionId};

/// What a search keeps for each state that it enters, apart from the moves.
const VISIT_BYTES: usize = 96;

/// A state on the stack of a search for an endless path.
struct Frame {
    state: u32,
    /// The moves that are left. The last is being tried.
    moves: Vec<TransitionId>,
    /// Whether a path from here was given up with no value.
    doubtful: bool,
}

impl LocalSearch {
    /// Charges `bytes` for as long as the current search runs.
    fn borrow_memory(&mut self, bytes: usize) -> Result<()> {
        self.space.meter.charge(bytes)?;
        self.loaned += bytes;
        Ok(())
    }

    /// Into how many shares a search cuts its effort, for the operands in each state.
    fn any_parts(&mut self) -> u64 {
        2 << self.space.random.u32(..7)
    }

    pub(super) fn next(
        &mut self,
        term: TermId,
        inner: TermId,
        state: u32,
        limit: u64,
    ) -> Result<Option<bool>> {
        let (preference, parts) = (self.space.any_preference(), self.any_parts());
        let mut moves = self
            .space
            .moves(state, preference, self.terms.gist(inner))?;
        let mut none = Some(false);
        while let Some(transition) = moves.pop() {
            if self.space.work > limit {
                return Ok(None);
            }
            let next = self.space.fire(state, transition)?;
            match self.value(
                inner,
                next,
                self.share(limit, parts.min(moves.len() as u64 + 1)),
            )? {
                Some(true) => {
                    return Ok(self
                        .learn_step(term, state, (transition, next))
                        .map(|()| Some(true))?);
                }
                Some(false) => {}
                None => none = None,
            }
        }
        Ok(none)
    }

    pub(super) fn until(
        &mut self,
        term: TermId,
        (hold, goal): (TermId, TermId),
        start: u32,
        limit: u64,
    ) -> Result<Option<bool>> {
        let (preference, parts) = (self.space.any_preference(), self.any_parts());
        let broad = self.space.random.u8(..5) == 0;
        let mut origins: HashMap<u32, Option<(u32, TransitionId)>> = HashMap::from([(start, None)]);
        let (mut pending, mut state, mut none) = (VecDeque::new(), start, Some(false));
        loop {
            let known = self.known(term, state);
            let reached = match known {
                None => self.value(goal, state, self.share(limit, parts))?,
                known => known,
            };
            if reached == Some(true) {
                self.learn(term, state, true)?;
                while let Some((parent, transition)) = origins[&state] {
                    self.learn_step(term, parent, (transition, state))?;
                    state = parent;
                }
                return Ok(reached);
            }
            let passable = match known {
                None => self.value(hold, state, self.share(limit, parts))?,
                known => known,
            };
            none = none.filter(|_| reached.is_some() && passable.is_some());
            if passable == Some(true) {
                let moves = self.space.moves(state, preference, self.terms.gist(goal))?;
                self.borrow_memory(VISIT_BYTES + 16 * moves.len())?;
                pending.extend(moves.into_iter().map(|transition| (state, transition)));
            }
            state = loop {
                let step = if broad {
                    pending.pop_front()
                } else {
                    pending.pop_back()
                };
                let Some((parent, transition)) = step else {
                    for &state in origins.keys().filter(|_| none.is_some()) {
                        self.learn(term, state, false)?;
                    }
                    return Ok(none);
                };
                if self.space.work > limit {
                    return Ok(None);
                }
                let next = self.space.fire(parent, transition)?;
                if origins.try_insert(next, Some((parent, transition))).is_ok() {
                    break next;
                }
            };
        }
    }

    /// Any edge back to the stack ends the search, so what leaves the stack has no endless path.
    pub(super) fn always(
        &mut self,
        term: TermId,
        hold: TermId,
        start: u32,
        limit: u64,
    ) -> Result<Option<bool>> {
        let (preference, parts) = (self.space.any_preference(), self.any_parts());
        let (mut stack, mut state) = (Vec::<Frame>::new(), start);
        let (mut entered, mut given_up) = (HashSet::new(), HashSet::new());
        loop {
            let mut outcome = self.known(term, state);
            if outcome.is_none() && !given_up.contains(&state) {
                outcome = match entered.insert(state) {
                    true => self.value(hold, state, self.share(limit, parts))?,
                    false => return self.learn_path(term, &stack, state),
                };
                if outcome == Some(true) {
                    let moves = self.space.moves(state, preference, self.terms.gist(hold))?;
                    self.borrow_memory(VISIT_BYTES + 8 * moves.len())?;
                    if let Some(&first) = moves.last() {
                        if self.space.work > limit {
                            return Ok(None);
                        }
                        stack.push(Frame {
                            state,
                            moves,
                            doubtful: false,
                        });
                        state = self.space.fire(state, first)?;
                        continue;
                    }
                }
            }
            if outcome == Some(true) {
                return self.learn_path(term, &stack, state);
            }
            state = loop {
                match outcome {
                    Some(_) => self.learn(term, state, false)?,
                    None => drop(given_up.insert(state)),
                }
                let Some(frame) = stack.last_mut() else {
                    return Ok(outcome);
                };
                frame.doubtful |= outcome.is_none();
                frame.moves.pop();
                match frame.moves.last() {
                    Some(_) if self.space.work > limit => return Ok(None),
                    Some(&transition) => break self.space.fire(frame.state, transition)?,
                    None => (state, outcome) = (frame.state, (!frame.doubtful).then_some(false)),
                }
                stack.pop();
            };
        }
    }

    /// Notes that the term holds along the stack, which leads to `end`.
    fn learn_path(&mut self, term: TermId, stack: &[Frame], mut end: u32) -> Result<Option<bool>> {
        self.learn(term, end, true)?;
        for frame in stack.iter().rev() {
            self.learn_step(term, frame.state, (frame.moves[frame.moves.len() - 1], end))?;
            end = frame.state;
        }
        Ok(Some(true))
    }
}
