//! Lists the states that the path of an `E U` can pass. A sweep that runs out of effort is kept,
//! and goes on when the same question comes again.

use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

use hashbrown::HashSet;

use super::LocalSearch;
use super::terms::{TermId, Until};
use crate::base::Stop;
use crate::engines::guided::distance::distance;
use crate::engines::guided::roles::Role;
use crate::engines::guided::stubborn::Stubborn;
use crate::{Result, TransitionId};

/// What a sweep keeps for each state, and for how many states it asks for that at a time.
const VISIT_BYTES: usize = 80;
const BATCH: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    /// Shortest paths first, with a search of the operands in each state. The others put such
    /// searches off, and fire only stubborn sets.
    Broad,
    Deep,
    /// The states that look nearest to the goal first.
    Near,
}

impl Order {
    pub(super) const COUNT: usize = 3;
}

struct Visit {
    state: u32,
    /// The position of the visit that led here, and the step.
    origin: Option<(u32, TransitionId)>,
}

pub(super) struct Sweep {
    order: Order,
    visits: Vec<Visit>,
    seen: HashSet<u32>,
    /// Positions of visits, with their urgency.
    frontier: BinaryHeap<(u64, u32)>,
    /// The visit that is being expanded, and its moves that are left.
    parent: u32,
    moves: Vec<TransitionId>,
    /// The visits in which the goal has no value yet.
    doubtful: VecDeque<u32>,
    /// How many visits are paid for.
    charged: usize,
}

enum Outcome {
    Found(u32),
    Nowhere,
    Paused,
}

impl Sweep {
    fn new(start: u32, order: Order) -> Self {
        let first = Visit {
            state: start,
            origin: None,
        };
        Self {
            order,
            visits: vec![first],
            seen: HashSet::from([start]),
            frontier: BinaryHeap::from([(0, 0)]),
            parent: 0,
            moves: Vec::new(),
            doubtful: VecDeque::new(),
            charged: 0,
        }
    }
}

impl LocalSearch {
    pub(super) fn sweep(
        &mut self,
        term: TermId,
        until: &Until,
        start: u32,
        limit: u64,
    ) -> Result<Option<bool>> {
        let record = &mut self.records[term];
        let order = match self.cursor.random.u8(..4) {
            _ if !std::mem::replace(&mut record.has_searched, true) => Order::Broad,
            0 => Order::Broad,
            1 => Order::Near,
            _ => Order::Deep,
        };
        let kept = record.sweeps[order as usize].take_if(|kept| kept.visits[0].state == start);
        let mut sweep = kept.unwrap_or_else(|| Box::new(Sweep::new(start, order)));
        let found = match self.go_on(&mut sweep, term, until, limit)? {
            Outcome::Found(position) => {
                let origin = |position: u32| sweep.visits[position as usize].origin;
                let state = |position: u32| sweep.visits[position as usize].state;
                let back = std::iter::successors(origin(position), |&(parent, _)| origin(parent));
                let mut path: Vec<_> = back.map(|(parent, step)| (state(parent), step)).collect();
                path.reverse();
                let limit = limit.max(self.cursor.work + 16 * sweep.visits.len() as u64);
                let is_good = self.confirm(term, until.hold, (&path, state(position)), limit)?;
                is_good.then_some(true)
            }
            Outcome::Nowhere => {
                for visit in &sweep.visits {
                    self.learn(term, visit.state, false)?;
                }
                Some(false)
            }
            Outcome::Paused => {
                match &mut self.records[term].sweeps[order as usize] {
                    Some(kept) if kept.visits.len() > sweep.visits.len() => {}
                    Some(kept) => std::mem::swap(kept, &mut sweep),
                    none => {
                        *none = Some(sweep);
                        return Ok(None);
                    }
                }
                None
            }
        };
        self.meter.release(sweep.charged * VISIT_BYTES);
        Ok(found)
    }

    fn go_on(
        &mut self,
        sweep: &mut Sweep,
        term: TermId,
        until: &Until,
        limit: u64,
    ) -> Result<Outcome> {
        let parts = self.any_parts();
        while self.has_effort(limit)? {
            if !sweep.moves.is_empty() {
                match self.expand(sweep, until, limit)? {
                    Some(position) => return Ok(Outcome::Found(position)),
                    None => continue,
                }
            }
            let Some((_, position)) = sweep.frontier.pop() else {
                return self.settle_doubts(sweep, until.goal, limit);
            };
            let state = sweep.visits[position as usize].state;
            let value = |search: &mut Self, operand| match sweep.order {
                Order::Broad => search.value(operand, state, search.share(limit, 2 * parts)),
                Order::Deep | Order::Near => {
                    search.go_to(state);
                    Ok(search.glance(operand, Some(state)))
                }
            };
            let known = self.known(term, state);
            let reached = known.map_or_else(|| value(self, until.goal), |known| Ok(Some(known)))?;
            if reached == Some(true) {
                return Ok(Outcome::Found(position));
            }
            let is_barred = match until.hold {
                Some(hold) if known.is_none() => value(self, hold)? == Some(false),
                _ => known.is_some(),
            };
            sweep.doubtful.extend(reached.is_none().then_some(position));
            if is_barred {
                continue;
            }
            self.go_to(state);
            sweep.parent = position;
            if sweep.order == Order::Broad || !self.stubborn_moves(term, until, &mut sweep.moves)? {
                sweep.moves.extend_from_slice(self.cursor.enabled());
            }
        }
        Ok(Outcome::Paused)
    }

    /// Adds the successors of the visit that is being expanded, up to one that is plainly a goal.
    fn expand(&mut self, sweep: &mut Sweep, until: &Until, limit: u64) -> Result<Option<u32>> {
        let visits = sweep.visits.len() + sweep.moves.len();
        if visits > sweep.charged + BATCH {
            self.meter.charge((visits - sweep.charged) * VISIT_BYTES)?;
            sweep.charged = visits;
            let room = sweep.moves.len() + BATCH;
            sweep.seen.try_reserve(room).map_err(|_| Stop::Memory)?;
            let grown = (sweep.visits.try_reserve(room)).and(sweep.frontier.try_reserve(room));
            grown.map_err(|_| Stop::Memory)?;
        }
        let terms = Arc::clone(&self.terms);
        self.go_to(sweep.visits[sweep.parent as usize].state);
        while self.has_effort(limit)?
            && let Some(transition) = sweep.moves.pop()
        {
            self.fire(transition)?;
            let reached = self.glance(until.goal, None);
            let is_over = reached == Some(false)
                && (until.hold).is_some_and(|hold| self.glance(hold, None) == Some(false));
            let state = if is_over { None } else { Some(self.here()?) };
            if let Some(state) = state.filter(|&state| sweep.seen.insert(state)) {
                let position = sweep.visits.len() as u32;
                let origin = Some((sweep.parent, transition));
                sweep.visits.push(Visit { state, origin });
                if reached == Some(true) {
                    return Ok(Some(position));
                }
                let urgency = match sweep.order {
                    Order::Broad => !u64::from(position),
                    Order::Deep => 0,
                    Order::Near => {
                        let aim = terms.gist(until.goal);
                        self.cursor.work += aim.size() as u64;
                        !distance(&self.cursor.net, aim, true, self.cursor.marking())
                    }
                };
                sweep.frontier.push((urgency, position));
                self.cursor.work += 6;
            }
            self.cursor.undo();
        }
        Ok(None)
    }

    /// The deepest states go first, as what is found there serves those before them.
    fn settle_doubts(&mut self, sweep: &mut Sweep, goal: TermId, limit: u64) -> Result<Outcome> {
        let parts = self.any_parts() / 2;
        for left in (1..=sweep.doubtful.len() as u64).rev() {
            if !self.has_effort(limit)? {
                break;
            }
            let Some(position) = sweep.doubtful.pop_back() else {
                break;
            };
            let state = sweep.visits[position as usize].state;
            match self.value(goal, state, self.share(limit, parts.min(left)))? {
                Some(true) => return Ok(Outcome::Found(position)),
                Some(false) => {}
                None => sweep.doubtful.push_front(position),
            }
        }
        Ok(match sweep.doubtful.is_empty() {
            true => Outcome::Nowhere,
            false => Outcome::Paused,
        })
    }

    pub(super) fn take_stubborn(&mut self) -> Result<Stubborn, Stop> {
        let made = || Stubborn::with_roles(&self.cursor.net, self.roles.clone(), &self.meter);
        self.stubborn.take().map_or_else(made, Ok)
    }

    pub(super) fn put_stubborn(&mut self, mut stubborn: Stubborn) {
        self.cursor.work += 4 + 3 * std::mem::take(&mut stubborn.looks);
        self.stubborn = Some(stubborn);
    }

    /// Makes the term's list of visible transitions. It is empty if `hold` does not allow one.
    pub(super) fn note_visible(&mut self, term: TermId, hold: TermId) -> Result<(), Stop> {
        if self.records[term].visible.is_some() {
            return Ok(());
        }
        let (net, mut visible) = (&self.cursor.net, Vec::new());
        if let Some(predicate) = self.terms.as_local_predicate(hold) {
            visible = self.meter.filled(net.transition_count(), false)?;
            for place in predicate.support(net) {
                let changers =
                    [Role::Raises, Role::Lowers].map(|role| &self.roles[role.list(place)]);
                self.meter.spend(changers[0].len())?;
                (changers.into_iter().flatten())
                    .for_each(|changer| visible[changer.index()] = true);
            }
        }
        self.records[term].visible = Some(visible);
        Ok(())
    }

    /// Whether stubborn sets apply at the cursor. If so, `moves` gets the enabled part of one.
    ///
    /// Moving a step to the front of a path must keep what holds on the way. So either no enabled
    /// step of the set is visible to the left operand, or the set has all that either operand sees.
    fn stubborn_moves(
        &mut self,
        term: TermId,
        until: &Until,
        moves: &mut Vec<TransitionId>,
    ) -> Result<bool, Stop> {
        if let Some(hold) = until.hold {
            self.note_visible(term, hold)?;
        }
        let is_opaque = self.records[term]
            .visible
            .as_ref()
            .is_some_and(Vec::is_empty);
        if is_opaque || self.cursor.satisfies(&until.around_goal) {
            return Ok(false);
        }
        let mut stubborn = self.take_stubborn()?;
        let (net, marking) = (&self.cursor.net, self.cursor.marking());
        let visible = self.records[term].visible.as_deref().unwrap_or_default();
        let is_hidden = |transition: TransitionId| visible.get(transition.index()) != Some(&true);
        stubborn.begin();
        stubborn.add_needed(net, &until.around_goal, true, marking);
        let mut applies = (stubborn.close(net, marking, is_hidden, &self.meter)?)
            .map(|enabled| moves.extend_from_slice(enabled))
            .is_some();
        let predicate = |operand| self.terms.as_local_predicate(operand);
        if !applies
            && let Some((hold, goal)) = until.hold.and_then(predicate).zip(predicate(until.goal))
        {
            stubborn.begin();
            for place in [hold, goal].iter().flat_map(|operand| operand.support(net)) {
                stubborn.add(Role::Raises.list(place));
                stubborn.add(Role::Lowers.list(place));
            }
            moves.extend(
                stubborn
                    .close(net, marking, |_| true, &self.meter)?
                    .unwrap_or_default(),
            );
            stubborn.looks += 16;
            applies = true;
        }
        self.put_stubborn(stubborn);
        Ok(applies)
    }
}
