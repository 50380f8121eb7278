//! LTL under fairness: the states as a system for the search for fair cycles.
//!
//! That search goes depth first, and so would wait for memory at every state. So each state that it
//! asks for is expanded in a batch with the oldest ones that wait, and all steps are kept.

use std::ops::Range;

use super::space::{BATCH, Space};
use super::subject::{Failure, Finding, Findings, Method, Subject};
use crate::base::{Meter, Stop};
use crate::engines::Flow;
use crate::engines::ltl::{CycleSearch, Dues, Outcome, Step, System};
use crate::logic::{Answer, Atom, Automaton, Formula, Property, Technique};
use crate::{ErrorKind, Result, TransitionId};

/// The search has this many states to itself, which is enough for most counterexamples.
const HEAD_START: u32 = 1 << 12;
const UNEXPANDED: Range<u32> = Range { start: 1, end: 0 };

struct Listed<'a> {
    space: Space<'a>,
    /// The predicates, each after its number among the atoms.
    predicates: Vec<(usize, Formula)>,
    /// By state, where its row is. A row has the atoms' values, 32 to a word, and then each step's
    /// group and target.
    spans: Vec<Range<u32>>,
    rows: Vec<u32>,
    atom_words: usize,
    /// All states before this one are expanded.
    oldest: u32,
    batch: Vec<u32>,
    /// The way to the state in which the model failed.
    failure: Option<Failure>,
}

impl Listed<'_> {
    #[inline]
    fn row(&mut self, state: u32, meter: &Meter) -> Result<&[u32]> {
        if self.spans[state as usize] == UNEXPANDED {
            self.expand(state, meter)
                .map_err(|failure| self.failure.insert(failure).error.clone())?;
        }
        let Range { start, end } = self.spans[state as usize];
        Ok(&self.rows[start as usize..end as usize])
    }

    #[inline(never)]
    fn expand(&mut self, state: u32, meter: &Meter) -> Result<(), Failure> {
        self.batch.clear();
        self.batch.push(state);
        let wanted = if self.space.len() < HEAD_START {
            1
        } else {
            BATCH as usize
        };
        while self
            .spans
            .get(self.oldest as usize)
            .is_some_and(|span| *span != UNEXPANDED)
        {
            self.oldest += 1;
        }
        let waiting = (self.oldest..self.space.len()).take(4 * wanted);
        let waiting =
            waiting.filter(|&other| other != state && self.spans[other as usize] == UNEXPANDED);
        self.batch.extend(waiting.take(wanted - 1));
        let done = self.space.generate(&self.batch, meter)?;
        self.space.store(&self.batch[..done], meter)?;
        let (found, space) = (self.space.len() as usize - self.spans.len(), &self.space);
        meter.reserve(&mut self.spans, found)?;
        self.spans.resize(space.len() as usize, UNEXPANDED);
        meter.reserve(
            &mut self.rows,
            done * self.atom_words + 2 * space.targets.len(),
        )?;
        for (position, &state) in self.batch[..done].iter().enumerate() {
            let (start, steps) = (self.rows.len(), space.steps.of(position));
            let mut view = space.view(state, steps.clone());
            self.rows.resize(start + self.atom_words, 0);
            for (atom, predicate) in &self.predicates {
                meter.spend(predicate.size() / 8)?;
                self.rows[start + atom / 32] |=
                    u32::from(predicate.holds_in(&mut view)) << (atom % 32);
            }
            if let Some(error) = view.failure {
                return Err(self.space.failure(error, state, meter));
            }
            for step in steps {
                self.rows
                    .extend([space.steps.groups[step].index() as u32, space.targets[step]]);
            }
            let end = u32::try_from(self.rows.len()).map_err(|_| Stop::States)?;
            self.spans[state as usize] = start as u32..end;
        }
        Ok(())
    }
}

impl System for Listed<'_> {
    #[inline]
    fn successors(&mut self, state: u32, steps: &mut Vec<Step>, meter: &Meter) -> Result<()> {
        let atom_words = self.atom_words;
        let (pairs, _) = self.row(state, meter)?[atom_words..].as_chunks();
        steps.extend(
            pairs
                .iter()
                .rev()
                .map(|&[transition, target]| Step { transition, target }),
        );
        Ok(())
    }

    #[inline]
    fn holds(&mut self, atom: usize, state: u32, meter: &Meter) -> Result<bool> {
        Ok(self.row(state, meter)?[atom / 32] >> (atom % 32) & 1 == 1)
    }
}

/// Checks one formula after another.
pub(super) struct Cycles<'a> {
    subject: Subject<'a>,
    properties: Vec<Property>,
    done: usize,
    witnesses: bool,
    /// With the meter that its tables are charged to.
    search: Option<(CycleSearch<Listed<'a>>, Meter)>,
}

impl<'a> Cycles<'a> {
    pub(super) fn new(subject: &Subject<'a>, properties: &[Property], witnesses: bool) -> Self {
        Self {
            subject: subject.clone(),
            properties: properties.to_vec(),
            done: 0,
            witnesses,
            search: None,
        }
    }

    fn begin(
        &self,
        automaton: Automaton,
        meter: Meter,
    ) -> Result<(CycleSearch<Listed<'a>>, Meter)> {
        let predicate = |(number, atom): (usize, &Atom)| match atom {
            Atom::Holds(predicate) => Some((number, predicate.clone())),
            Atom::Fires(_) => None,
        };
        let system = Listed {
            space: Space::new(&self.subject, &meter)?,
            predicates: automaton
                .atoms
                .iter()
                .enumerate()
                .filter_map(predicate)
                .collect(),
            spans: meter.filled(1, UNEXPANDED)?,
            rows: Vec::new(),
            atom_words: automaton.atoms.len().div_ceil(32),
            oldest: 0,
            batch: Vec::new(),
            failure: None,
        };
        let dues = Dues::of(&self.subject.net);
        Ok((
            CycleSearch::new(system, automaton, dues, self.witnesses),
            meter,
        ))
    }

    /// Works on the next formula, until it is decided or the slice is over.
    fn decide(&mut self, meter: &Meter) -> Result<Option<Finding>, Failure> {
        if self.search.is_none() {
            let formula = self.properties[self.done]
                .as_ltl()
                .expect("no other question is accepted");
            match Automaton::of_counterexamples(formula, &Meter::new(&meter.within_slice())) {
                Ok(automaton) if automaton.is_empty() => {
                    return Ok(Some(Finding::new(
                        Answer::decided(true, Technique::TAUTOLOGY),
                        None,
                    )));
                }
                Ok(automaton) => self.search = Some(self.begin(automaton, meter.scoped())?),
                // A later slice is longer.
                Err(error) if error.kind() == ErrorKind::Stopped(Stop::Time) => meter.poll()?,
                Err(error) => return Err(error.into()),
            }
        }
        let Some((search, own)) = &mut self.search else {
            return Ok(None);
        };
        let path = match search.advance_by(usize::MAX, own) {
            Err(error) => return Err(search.system_mut().failure.take().unwrap_or(error.into())),
            Ok(Outcome::Paused) => return Ok(None),
            Ok(Outcome::Empty) => None,
            Ok(Outcome::Found(lasso)) => {
                let step = |step: &Step| (TransitionId::new(step.transition as usize), step.target);
                let steps: Vec<_> = lasso.steps.iter().map(step).collect();
                Some(
                    search
                        .system_mut()
                        .space
                        .path(&steps, lasso.trace().loop_start(), own)?,
                )
            }
        };
        Ok(Some(Finding::new(
            Answer::decided(path.is_none(), Technique::CYCLE_SEARCH),
            path,
        )))
    }
}

impl Method for Cycles<'_> {
    fn advance(&mut self, findings: &mut dyn Findings, meter: &Meter) -> Result<Flow, Failure> {
        while self.done < self.properties.len() {
            if findings.is_open(self.done) {
                match self.decide(meter)? {
                    Some(finding) => findings.report(self.done, finding),
                    None => return Ok(Flow::Paused),
                }
            }
            (self.done, self.search) = (self.done + 1, None);
        }
        Ok(Flow::Finished)
    }
}
