//! Refutes a goal by case splits and the state equation, and writes down each step.
//!
//! A SAT solver picks bounds that would make the goal true, and the equation names some that
//! cannot hold together. Those clauses, and the ones that the solver learns, are the steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::equation::{Asked, Equation, Outcome, Refinement};
use super::image::Image;
use crate::Result;
use crate::base::Meter;
use crate::logic::Formula;
use crate::net::Net;
use crate::proof::{
    Clause, Facts, Invariant, Lemma, Literal, Proof, Step, System, Term, Terms, threats, word_goal,
};
use crate::solve::{self, FALSE, Sat, TRUE};

/// Splitting need not end, as the solutions can be unbounded.
const MOST_SPLITS: usize = 200;

pub(super) struct Refuter {
    image: Arc<Image>,
    terms: Terms,
    equation: Equation,
    sat: Sat,
    /// The solver's variables for upper bounds, and what each variable from 1 on means.
    atoms: BTreeMap<Literal, solve::Literal>,
    meanings: Vec<Literal>,
    /// The conjunctions, and denials of them, that the solver has the clauses of.
    encoded: HashSet<Literal>,
    /// The clauses that are taken to be inductive, and then the splits.
    required: Vec<Clause>,
    inductive: usize,
    steps: Vec<Step>,
    /// What is left to refute, the next last.
    goals: Vec<Literal>,
    /// The bounds that the equation was trying to meet when it paused.
    asked: Option<Asked>,
}

impl Refuter {
    /// For a `goal` of `net`, whose system is `whole`.
    pub(super) fn new(
        net: &Net,
        whole: &System,
        image: Arc<Image>,
        goal: &Formula,
        meter: &Meter,
    ) -> Result<Self> {
        let mut terms = Terms::new(image.ranges.len(), &[], meter)?;
        let goal = word_goal(net, whole, image.fusion.as_deref(), goal, &mut terms, meter)?;
        let mut sat = Sat::new();
        sat.log_learnt();
        Ok(Self {
            equation: Equation::new(Arc::clone(&image), meter)?,
            meanings: vec![terms.constant(true)],
            image,
            terms,
            sat,
            atoms: BTreeMap::new(),
            encoded: HashSet::default(),
            required: Vec::new(),
            inductive: 0,
            steps: Vec::new(),
            goals: vec![goal],
            asked: None,
        })
    }

    /// Whether everything is refuted, unless the slice ends first.
    pub(super) fn advance(&mut self, meter: &Meter) -> Result<Option<bool>> {
        while let Some(&goal) = self.goals.last() {
            if meter.slice_is_over() {
                return Ok(None);
            }
            let Some(asked) = self.asked.take() else {
                let assumption = self.encode(goal, meter)?;
                let verdict = self.sat.solve(assumption, &mut { usize::MAX }, meter)?;
                for learnt in self.sat.take_learnt() {
                    let clause = learnt
                        .iter()
                        .map(|&literal| self.meaning(literal))
                        .collect();
                    self.note(clause, Vec::new(), meter)?;
                }
                match verdict {
                    Some(true) => self.asked = Some(self.gather(goal, meter)?),
                    Some(false) => _ = self.goals.pop(),
                    None => return Ok(None),
                }
                continue;
            };
            match self.equation.solve(&asked, &mut self.terms, meter)? {
                Outcome::Paused => self.asked = Some(asked),
                Outcome::Conflict(Step { clause, weights }) => {
                    self.add(&clause, meter)?;
                    self.note(clause, weights, meter)?;
                }
                Outcome::Met => match self.equation.refine(&mut self.terms, meter)? {
                    Refinement::Tightened => self.asked = Some(asked),
                    Refinement::Split(clause)
                        if self.required.len() < self.inductive + MOST_SPLITS =>
                    {
                        self.add(&clause, meter)?;
                        self.note(clause.clone(), Vec::new(), meter)?;
                        self.required.push(clause);
                    }
                    _ => return Ok(Some(false)),
                },
            }
        }
        Ok(Some(true))
    }

    fn note(&mut self, clause: Clause, weights: Vec<(u32, i64)>, meter: &Meter) -> Result<()> {
        meter.charge(size_of_val(&clause[..]) + size_of_val(&weights[..]))?;
        Ok(meter.push(&mut self.steps, Step { clause, weights })?)
    }

    pub(super) fn proof(&mut self) -> Result<Proof> {
        let clauses = self.required[..self.inductive].to_vec();
        let mut lemmas = self.equation.lemmas(&clauses, &self.terms)?;
        lemmas.push(Lemma::Clauses(clauses, std::mem::take(&mut self.steps)));
        Ok(Proof {
            fusion: self.image.fusion.clone(),
            invariant: Invariant::Lemmas(self.terms.defined().to_vec(), lemmas),
        })
    }

    fn meaning(&self, literal: solve::Literal) -> Literal {
        let meaning = self.meanings[literal.unsigned_abs() as usize - 1];
        if literal > 0 { meaning } else { !meaning }
    }

    fn known(&self, literal: Literal) -> Option<solve::Literal> {
        match literal.sign() {
            _ if literal == self.terms.constant(true) => Some(TRUE),
            _ if literal == self.terms.constant(false) => Some(FALSE),
            1 => self.atoms.get(&literal).copied(),
            _ => self.atoms.get(&!literal).map(|atom| -atom),
        }
    }

    fn atom(&mut self, literal: Literal, meter: &Meter) -> Result<solve::Literal> {
        if let Some(known) = self.known(literal) {
            return Ok(known);
        }
        let upper = if literal.sign() > 0 {
            literal
        } else {
            !literal
        };
        let (atom, is_kin) = (self.sat.fresh()?, |other: &(&Literal, _)| {
            other.0.side == upper.side
        });
        if let Some((_, &tighter)) = self.atoms.range(..upper).next_back().filter(is_kin) {
            self.sat.add(&[-tighter, atom], meter)?;
        }
        if let Some((_, &looser)) = self.atoms.range(upper..).next().filter(is_kin) {
            self.sat.add(&[-atom, looser], meter)?;
        }
        meter.charge(128)?;
        self.atoms.insert(upper, atom);
        self.meanings.push(upper);
        Ok(atom * literal.sign() as solve::Literal)
    }

    /// The solver's literal, with the clauses by which it implies its meaning.
    fn encode(&mut self, literal: Literal, meter: &Meter) -> Result<solve::Literal> {
        let mut waiting = vec![literal];
        while let Some(next) = waiting.pop() {
            let parts = match self.terms.get(next.term()) {
                Some(Term::All(parts)) if self.encoded.insert(next) => parts.clone(),
                _ => continue,
            };
            let mut clause = vec![-self.atom(next, meter)?];
            for part in parts {
                let part = if next.sign() < 0 { part } else { !part };
                clause.push(self.atom(part, meter)?);
                waiting.push(part);
                if next.sign() < 0 {
                    self.sat.add(&clause, meter)?;
                    clause.pop();
                }
            }
            if next.sign() > 0 {
                self.sat.add(&clause, meter)?;
            }
        }
        self.atom(literal, meter)
    }

    fn add(&mut self, clause: &[Literal], meter: &Meter) -> Result<()> {
        let literals = clause.iter().map(|&literal| self.atom(literal, meter));
        let literals = literals.collect::<Result<Vec<_>>>()?;
        Ok(self.sat.add(&literals, meter)?)
    }

    /// As few bounds as make the goal and the required clauses true in the solver's model.
    fn gather(&self, goal: Literal, meter: &Meter) -> Result<Asked> {
        let holds = |literal: &Literal| {
            self.known(*literal)
                .is_some_and(|atom| self.sat.holds(atom))
        };
        let choose = |options: &mut dyn Iterator<Item = Literal>, asked: &Asked| {
            let is_new =
                |one: &Literal| asked.get(&one.side).is_none_or(|&bound| bound > one.bound);
            options.filter(holds).min_by_key(is_new)
        };
        let (mut asked, mut waiting) = (Asked::default(), vec![goal]);
        let mut required = self.required.iter();
        loop {
            meter.tick()?;
            let Some(next) = waiting.pop() else {
                let Some(clause) = required.next() else {
                    return Ok(asked);
                };
                waiting.extend(choose(&mut clause.iter().copied(), &asked));
                continue;
            };
            match self.terms.get(next.term()) {
                _ if next == self.terms.constant(true) => {}
                Some(Term::All(parts)) if next.sign() < 0 => waiting.extend(parts.iter().rev()),
                Some(Term::All(parts)) => {
                    meter.spend(parts.len())?;
                    waiting.extend(choose(&mut parts.iter().map(|&part| !part), &asked));
                }
                _ => {
                    let bound = asked.entry(next.side).or_insert(next.bound);
                    *bound = next.bound.min(*bound);
                }
            }
        }
    }

    /// Takes on to show that these clauses about the image are inductive, and may then use them.
    pub(super) fn assume(&mut self, clauses: &[Formula], meter: &Meter) -> Result<()> {
        let image = Arc::clone(&self.image);
        for clause in clauses {
            let terms = &mut self.terms;
            let either = word_goal(&image.net, &image.system, None, clause, terms, meter)?;
            let clause = match terms.get(either.term()) {
                Some(Term::All(parts)) if either.sign() > 0 => {
                    parts.iter().map(|&part| !part).collect()
                }
                _ => vec![either],
            };
            self.add(&clause, meter)?;
            self.required.push(clause);
        }
        self.inductive = self.required.len();
        // Most cases need no step, since the checker's own propagation closes them.
        let (mut facts, own) = (Facts::default(), meter.scoped());
        facts.extend(&self.terms, &own)?;
        (self.required.iter()).try_for_each(|clause| facts.learn(clause, &own))?;
        for clause in &self.required {
            let listed = own.scoped();
            for (transition, case) in
                threats(&image.system, clause, &mut self.terms, meter, &listed)?
            {
                facts.extend(&self.terms, &own)?;
                if image.may_fire[transition as usize]
                    && !facts.refutes(case.clone(), &[], &self.terms, &own)?
                {
                    self.goals.push(self.terms.all(case, meter)?);
                }
            }
        }
        Ok(())
    }
}
