//! CTL on the fly: each operator looks only for the one path that would show it to hold.
//!
//! A search that runs out of effort gives no value, and the operator around it tries elsewhere, so
//! one hard subformula does not hide an easy proof. Rounds of varied effort and order keep what
//! earlier ones proved. On a finite net the effort grows until everything has a value.

mod paths;
mod space;
mod terms;

use std::sync::Arc;

use hashbrown::HashMap;

use super::Pursuit;
use crate::base::{Meter, Stop};
use crate::logic::{Answer, Formula, Technique};
use crate::net::{Net, Trace};
use crate::{Result, TransitionId};
use space::Space;
use terms::{Term, TermId, Terms};

const TECHNIQUE: Technique = Technique::LOCAL_SEARCH;
const LEAST_EFFORT: u64 = 128;

/// One round in this many gives all its effort to the first path that it tries. Halving it at each
/// operator would never get to the bottom of a deep formula.
const UNDIVIDED_ROUNDS: u8 = 8;

pub(super) struct LocalSearch {
    terms: Arc<Terms>,
    root: TermId,
    round: u64,
    divides_effort: bool,
    /// The bytes that are charged for the searches under way.
    loaned: usize,
    space: Space,
    /// By term and state, as far as any is known.
    values: Vec<Vec<Option<bool>>>,
    /// Where a term about paths holds: the first step of a path that shows it, unless it has none.
    steps: HashMap<(TermId, u32), (TransitionId, u32)>,
}

impl Pursuit for LocalSearch {
    fn advance(&mut self) -> Result<Option<Answer>> {
        while !self.space.meter.slice_is_over() {
            self.round += 1;
            self.divides_effort = self.space.random.u8(..UNDIVIDED_ROUNDS) > 0;
            // Each amount of effort gets about the same share of the time.
            let limit = self.space.work + (LEAST_EFFORT << self.round.trailing_zeros());
            if let Some(holds) = self.value(self.root, 0, limit)? {
                let (answer, witness) = (
                    Answer::decided(holds, TECHNIQUE),
                    self.witness(self.root, holds),
                );
                return Ok(Some(witness.into_iter().fold(answer, Answer::with_witness)));
            }
        }
        Ok(None)
    }
}

impl LocalSearch {
    pub(super) fn new(net: &Net, formula: &Formula, meter: Meter) -> Result<Self, Stop> {
        let mut terms = Terms::default();
        Ok(Self {
            root: terms.add(formula),
            round: 0,
            divides_effort: true,
            loaned: 0,
            values: meter.filled(terms.len(), Vec::new())?,
            terms: Arc::new(terms),
            space: Space::new(net, meter)?,
            steps: HashMap::new(),
        })
    }

    fn known(&self, term: TermId, state: u32) -> Option<bool> {
        match *self.terms.term(term) {
            Term::Not(inner) => self.known(inner, state).map(|holds| !holds),
            _ => *self.values[term].get(state as usize)?,
        }
    }

    fn learn(&mut self, term: TermId, state: u32, holds: bool) -> Result<(), Stop> {
        let (values, state) = (&mut self.values[term], state as usize);
        if values.len() <= state {
            self.space.meter.reserve(values, state + 1 - values.len())?;
            values.resize(state + 1, None);
        }
        values[state] = Some(holds);
        Ok(())
    }

    fn learn_step(
        &mut self,
        term: TermId,
        state: u32,
        step: (TransitionId, u32),
    ) -> Result<(), Stop> {
        const STEP_BYTES: usize = 64;
        self.space.meter.charge(STEP_BYTES)?;
        self.steps.try_reserve(1).map_err(|_| Stop::Memory)?;
        self.steps.insert((term, state), step);
        self.learn(term, state, true)
    }

    /// The limit on work that leaves to a part one of `parts` of what is left.
    fn share(&self, limit: u64, parts: u64) -> u64 {
        let left = limit.saturating_sub(self.space.work);
        let parts = if self.divides_effort { parts } else { 1 };
        self.space.work + (left / parts).max(left.min(8))
    }

    /// The value of `term` in `state`, unless finding it takes the work past `limit`.
    fn value(&mut self, term: TermId, state: u32, limit: u64) -> Result<Option<bool>> {
        if let Some(holds) = self.known(term, state) {
            return Ok(Some(holds));
        }
        let found = match *self.terms.term(term) {
            Term::Not(inner) => return Ok(self.value(inner, state, limit)?.map(|holds| !holds)),
            Term::Predicate => Some(self.space.holds(self.terms.gist(term), state)?),
            _ if self.space.work >= limit => None,
            _ => crate::base::stack::try_deeper(|| self.search(term, state, limit))?,
        };
        if let Some(holds) = found {
            self.learn(term, state, holds)?;
        }
        Ok(found)
    }

    fn search(&mut self, term: TermId, state: u32, limit: u64) -> Result<Option<bool>> {
        let (terms, loaned) = (Arc::clone(&self.terms), self.loaned);
        let found = match *terms.term(term) {
            Term::All(ref parts) => {
                let mut all = Some(true);
                for (position, &part) in parts.iter().enumerate() {
                    match self.value(
                        part,
                        state,
                        self.share(limit, (parts.len() - position) as u64),
                    )? {
                        Some(false) => return Ok(Some(false)),
                        Some(true) => {}
                        None => all = None,
                    }
                }
                Ok(all)
            }
            Term::Next(inner) => self.next(term, inner, state, limit),
            Term::Until { hold, goal } => self.until(term, (hold, goal), state, limit),
            Term::Always(hold) => self.always(term, hold, state, limit),
            Term::Predicate | Term::Not(_) => self.value(term, state, limit),
        };
        self.space
            .meter
            .release(std::mem::replace(&mut self.loaned, loaned) - loaned);
        found
    }

    /// The run that shows as much of the verdict as one can, unless that rests on all paths.
    fn witness(&self, mut term: TermId, mut holds: bool) -> Option<Trace> {
        let (mut run, mut state, mut begun) = (Vec::new(), 0, false);
        let mut positions = HashMap::new();
        loop {
            let step = self.steps.get(&(term, state));
            match (self.terms.term(term), step) {
                (&Term::Not(inner), _) => (term, holds) = (inner, !holds),
                (Term::All(parts), _) => {
                    let tells = |&&part: &&TermId| {
                        self.known(part, state) == Some(holds)
                            && !(holds && self.terms.is_predicate(part))
                    };
                    let Some(&part) = parts.iter().find(tells) else {
                        break;
                    };
                    term = part;
                }
                (Term::Predicate, _) => break,
                _ if !holds => break,
                (&Term::Until { goal, .. }, None) => (term, begun) = (goal, true),
                (_, None) => return Some(Trace::new(run)),
                (shown, Some(&(transition, next))) => {
                    if let Some(start) = positions.insert((term, state), run.len()) {
                        let cycle = run.split_off(start);
                        return Some(Trace::lasso(run, &cycle));
                    }
                    run.push(transition);
                    (state, begun) = (next, true);
                    if let Term::Next(inner) = *shown {
                        term = inner;
                    }
                }
            }
        }
        begun.then(|| Trace::new(run))
    }
}
