//! CTL on the fly: each operator looks only for the one path that would show it to hold.
//!
//! A search that runs out of effort gives no value, and the operator around it tries elsewhere, so
//! one hard subformula does not hide an easy proof. Rounds of growing effort and varied order keep
//! what earlier ones proved. On a finite net the effort grows until everything has a value.

mod endless;
mod fate;
mod labels;
mod paths;
mod store;
mod sweep;
mod terms;
mod walk;
mod witness;

use std::ops::Range;
use std::sync::Arc;

use super::Pursuit;
use super::cursor::Cursor;
use super::habit::Guide;
use super::roles::Roles;
use super::stubborn::Stubborn;
use crate::base::{Meter, Stop};
use crate::engines::Task;
use crate::logic::{Answer, Formula, Technique};
use crate::{Result, TransitionId};
use fate::Fate;
use labels::Labels;
use store::Store;
use sweep::{Order, Sweep};
use terms::{Term, TermId, Terms};

/// The effort of the first round, and the least that a part of a search gets.
const FIRST_EFFORT: u64 = 4096;
const LEAST_EFFORT: u64 = 64;

/// One round in this many gives all its effort to the first path that it tries. Halving it at each
/// operator would never get to the bottom of a deep formula.
const UNDIVIDED_ROUNDS: u8 = 8;

/// The terms that one [`LocalSearch::glance`] looks at.
const GLANCE: u32 = 96;

/// How many searches have begun on a net.
#[derive(Clone, Copy)]
struct Searches(u64);

/// What the searches for one term have left for the next.
#[derive(Default)]
struct Record {
    has_searched: bool,
    /// Whether it was a walk that last found the term's value, and then its steps.
    lucky_walk: Option<Range<usize>>,
    /// A sweep of each order that ran out of effort.
    sweeps: [Option<Box<Sweep>>; Order::COUNT],
    /// The last state whose fate left the value open.
    open_fate: Option<u32>,
    /// By transition, whether it changes a place of the operand that must hold along the path.
    visible: Option<Vec<bool>>,
}

pub(super) struct LocalSearch {
    terms: Arc<Terms>,
    labels: Labels,
    records: Vec<Record>,
    cursor: Cursor,
    store: Store,
    roles: Roles,
    meter: Meter,
    /// These are made on first use. Each walk that is under way has a guide.
    guides: Vec<Guide>,
    stubborn: Option<Stubborn>,
    fate: Option<Fate>,
    effort: u64,
    divides_effort: bool,
    /// The weight of the formula, as far as the other engines know it.
    offered: usize,
    longest_witness: usize,
}

impl Pursuit for LocalSearch {
    fn advance(&mut self) -> Result<Option<Answer>> {
        while !self.meter.slice_is_over() {
            self.divides_effort = self.cursor.random.u8(..UNDIVIDED_ROUNDS) > 0;
            let limit = self.cursor.work + self.effort;
            if let Some(holds) = self.value(self.terms.root, 0, limit)? {
                let answer = Answer::decided(holds, Technique::LOCAL_SEARCH);
                let witness = self.witness(holds);
                return Ok(Some(witness.into_iter().fold(answer, Answer::with_witness)));
            }
            // A round that ends early must not let the effort outgrow the time spent.
            let most = FIRST_EFFORT + self.cursor.work / 4;
            self.effort = most.min(self.effort + self.effort / 6);
            self.meter.poll()?;
        }
        Ok(None)
    }

    fn take_residue(&mut self) -> Option<Formula> {
        let known = |part: &Formula| self.known(self.terms.find(part)?, 0);
        let residue = self.terms.formula.at_start(&self.cursor.net, &known);
        let is_simpler = residue.weight() < self.offered;
        self.offered = self.offered.min(residue.weight());
        is_simpler.then_some(residue)
    }
}

impl LocalSearch {
    pub(super) fn new(
        task: &Task,
        formula: &Formula,
        roles: Roles,
        meter: Meter,
    ) -> Result<Self, Stop> {
        let terms = Terms::new(&task.net, formula);
        meter.charge(terms.len() * (size_of::<Record>() + 256))?;
        let mut cursor = Cursor::new(&task.net, &terms.predicates, &meter)?;
        // Searches for one formula, on two views or in two wordings, must not take the same steps.
        let Searches(earlier) = task.knowledge.get().unwrap_or(Searches(0));
        task.knowledge.put(Searches(earlier + 1));
        cursor.random.seed(earlier);
        Ok(Self {
            labels: Labels::new(terms.len()),
            records: (0..terms.len()).map(|_| Record::default()).collect(),
            terms: Arc::new(terms),
            store: Store::new(&mut cursor, &meter)?,
            cursor,
            roles,
            meter,
            guides: Vec::new(),
            stubborn: None,
            fate: None,
            effort: FIRST_EFFORT,
            divides_effort: true,
            offered: formula.weight(),
            longest_witness: if task.witnesses { 1 << 22 } else { 1 << 14 },
        })
    }

    fn known(&self, term: TermId, state: u32) -> Option<bool> {
        match *self.terms.term(term) {
            Term::Not(inner) => self.labels.get(inner, state).map(|holds| !holds),
            _ => self.labels.get(term, state),
        }
    }

    fn learn(&mut self, term: TermId, state: u32, holds: bool) -> Result<(), Stop> {
        self.labels.set(term, state, holds, &self.meter)
    }

    fn go_to(&mut self, state: u32) {
        self.store.go_to(state, &mut self.cursor);
    }

    /// The number of the state that the cursor is at.
    fn here(&mut self) -> Result<u32, Stop> {
        self.store.number(&mut self.cursor, &self.meter)
    }

    fn fire(&mut self, transition: TransitionId) -> Result<()> {
        let fired = self.cursor.fire(transition, 1);
        fired.map_err(|place| self.cursor.net.too_many_tokens(place))
    }

    fn is_dead(&mut self, state: u32) -> bool {
        self.go_to(state);
        self.cursor.newest_enabled().is_none()
    }

    /// Whether the work is still short of `limit`.
    #[inline]
    fn has_effort(&mut self, limit: u64) -> Result<bool, Stop> {
        self.cursor.work += 1;
        self.cursor.pay(&self.meter)?;
        Ok(self.cursor.work < limit)
    }

    fn left(&self, limit: u64) -> u64 {
        limit.saturating_sub(self.cursor.work)
    }

    /// The limit on work that leaves to a part one of `parts` of what is left.
    fn share(&self, limit: u64, parts: u64) -> u64 {
        let left = self.left(limit);
        let parts = if self.divides_effort { parts } else { 1 };
        self.cursor.work + (left / parts).max(left.min(LEAST_EFFORT))
    }

    /// Into how many shares a search cuts its effort, for the operands in each state.
    fn any_parts(&mut self) -> u64 {
        2 << self.cursor.random.u32(..7)
    }

    /// The value of `term` at the cursor, if that needs no search. With the number of the `state`,
    /// what earlier searches found there counts too.
    #[inline]
    fn glance(&mut self, term: TermId, state: Option<u32>) -> Option<bool> {
        let mut look = Glance {
            terms: &self.terms,
            labels: &self.labels,
            cursor: &mut self.cursor,
            state,
            left: GLANCE,
        };
        look.at(term)
    }

    /// The value of `term` in `state`, unless finding it takes the work past `limit`.
    fn value(&mut self, term: TermId, state: u32, limit: u64) -> Result<Option<bool>> {
        if let Term::Not(inner) = *self.terms.term(term) {
            return Ok(self.value(inner, state, limit)?.map(|holds| !holds));
        }
        if let Some(holds) = self.known(term, state) {
            return Ok(Some(holds));
        }
        self.go_to(state);
        let mut found = self.glance(term, Some(state));
        if found.is_none() && self.has_effort(limit)? {
            found = crate::base::stack::try_deeper(|| self.search(term, state, limit))?;
        }
        if let Some(holds) = found {
            self.learn(term, state, holds)?;
        }
        Ok(found)
    }

    /// [`Self::value`] at the cursor, which stays where it is and can still undo its last step.
    fn value_here(&mut self, term: TermId, limit: u64) -> Result<Option<bool>> {
        let (state, mut undo) = (self.here()?, Vec::new());
        self.cursor.swap_undo(&mut undo);
        let found = self.value(term, state, limit)?;
        self.go_to(state);
        self.cursor.swap_undo(&mut undo);
        Ok(found)
    }

    fn search(&mut self, term: TermId, state: u32, limit: u64) -> Result<Option<bool>> {
        let terms = Arc::clone(&self.terms);
        match *terms.term(term) {
            Term::All(ref parts) => self.all(parts, state, limit),
            Term::Next(inner) => self.next(term, inner, state, limit),
            Term::Until(ref until) => self.until(term, until, state, limit),
            Term::Always(hold) => self.always(term, hold, state, limit),
            Term::Predicate(_) | Term::Not(_) => self.value(term, state, limit),
        }
    }

    /// Every part gets a little effort before any gets much, since one that fails is enough.
    fn all(&mut self, parts: &[TermId], state: u32, limit: u64) -> Result<Option<bool>> {
        let mut open = parts.to_vec();
        for stop in [self.cursor.work, self.share(limit, 16), limit] {
            for position in (0..open.len()).rev() {
                match self.value(open[position], state, self.share(stop, position as u64 + 1))? {
                    Some(false) => return Ok(Some(false)),
                    Some(true) => drop(open.swap_remove(position)),
                    None => {}
                }
            }
            self.cursor.random.shuffle(&mut open);
        }
        Ok(open.is_empty().then_some(true))
    }
}

struct Glance<'a> {
    terms: &'a Terms,
    labels: &'a Labels,
    cursor: &'a mut Cursor,
    state: Option<u32>,
    left: u32,
}

impl Glance<'_> {
    fn at(&mut self, term: TermId) -> Option<bool> {
        self.left = self.left.checked_sub(1)?;
        if let Some(holds) = self.state.and_then(|state| self.labels.get(term, state)) {
            return Some(holds);
        }
        match self.terms.term(term) {
            &Term::Predicate(position) => Some(self.cursor.holds(position)),
            &Term::Not(inner) => self.at(inner).map(|holds| !holds),
            Term::All(parts) => {
                self.cursor.work += 1;
                let mut all = Some(true);
                for &part in parts.iter().take(GLANCE as usize) {
                    match self.at(part) {
                        Some(false) => return Some(false),
                        value => all = all.and(value),
                    }
                }
                all.filter(|_| parts.len() <= GLANCE as usize)
            }
            Term::Next(_) => None,
            Term::Until(until) => match self.at(until.goal)? {
                true => Some(true),
                false => self.at(until.hold?).filter(|holds| !holds),
            },
            &Term::Always(hold) => self.at(hold).filter(|holds| !holds),
        }
    }
}
