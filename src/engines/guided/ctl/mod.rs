//! CTL on the fly: each operator looks only for the one path that would show it to hold.
//!
//! A search that runs out of effort gives no value, and the operator around it tries elsewhere, so
//! one hard subformula does not hide an easy proof. Rounds of varied effort and order keep what
//! earlier ones proved. On a finite net the effort grows until everything has a value.

mod paths;
mod space;
mod terms;

use hashbrown::HashMap;

use crate::base::{Meter, Stop};
use crate::logic::{Answer, Formula, Technique};
use crate::net::{Net, Trace};
use crate::{Result, TransitionId};
use space::Space;
use terms::{Term, TermId, Terms};

const TECHNIQUE: Technique = Technique::LOCAL_SEARCH;
const LEAST_EFFORT: u64 = 128;

pub(super) fn check(net: &Net, formula: &Formula, meter: &Meter) -> Result<Answer> {
    let mut terms = Terms::default();
    let root = terms.add(formula);
    let mut search = Search {
        values: meter.filled(terms.len(), Vec::new())?,
        terms: &terms,
        space: Space::new(net, meter)?,
        steps: HashMap::new(),
    };
    let mut round = 0u64;
    let holds = loop {
        round += 1;
        // Each amount of effort gets about the same share of the time.
        let limit = search.space.work + (LEAST_EFFORT << round.trailing_zeros());
        if let Some(holds) = search.value(root, 0, limit)? {
            break holds;
        }
    };
    let answer = Answer::decided(holds, TECHNIQUE);
    let Some(trace) = search.witness(root, holds) else {
        return Ok(answer);
    };
    let stem = net.replay(&trace.steps()[..trace.loop_start().unwrap_or(0)])?;
    net.witness(trace.steps().to_vec(), |end| {
        trace.loop_start().is_none() || end == stem
    })?;
    Ok(answer.with_witness(trace))
}

struct Search<'a> {
    terms: &'a Terms,
    space: Space<'a>,
    /// By term and state, as far as any is known.
    values: Vec<Vec<Option<bool>>>,
    /// Where a term about paths holds: the first step of a path that shows it, unless it has none.
    steps: HashMap<(TermId, u32), (TransitionId, u32)>,
}

impl Search<'_> {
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
        self.space.work + (left / parts).max(left.min(8))
    }

    /// The value of `term` in `state`, unless finding it takes the work past `limit`.
    fn value(&mut self, term: TermId, state: u32, limit: u64) -> Result<Option<bool>> {
        if let Some(holds) = self.known(term, state) {
            return Ok(Some(holds));
        }
        let terms = self.terms;
        let found = match *terms.term(term) {
            Term::Not(inner) => return Ok(self.value(inner, state, limit)?.map(|holds| !holds)),
            Term::Predicate => Some(self.space.holds(terms.gist(term), state)?),
            _ if self.space.work >= limit => None,
            _ => stacker::maybe_grow(64 << 10, 1 << 20, || self.search(term, state, limit))?,
        };
        if let Some(holds) = found {
            self.learn(term, state, holds)?;
        }
        Ok(found)
    }

    fn search(&mut self, term: TermId, state: u32, limit: u64) -> Result<Option<bool>> {
        match *self.terms.term(term) {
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
        }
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
