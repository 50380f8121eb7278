//! Gathering evidence for verdicts while the engines are still at work on others.
//!
//! Each verdict becomes a `case`. Its runs come from the engines, and its invariants from the
//! provers, which get up to half of the time until the engines are done, and all of it after that.

mod case;
mod walk;

use std::cell::RefCell;
use std::time::{Duration, Instant};

use case::Case;

use super::Checker;
use super::team::Portfolio;
use crate::Result;
use crate::base::{Budget, Meter, Stop};
use crate::certificate::{Certificate, Certified, unfolded};
use crate::logic::{Answer, Property, Question, Reason, Verdict};
use crate::proof::{Claim, Evidence, Proof};
use crate::provers::Provers;

/// With no time limit, evidence gets this many times as long as the verdicts took, and at least
/// `LEAST_PATIENCE`.
const PATIENCE: u32 = 10;
const LEAST_PATIENCE: Duration = Duration::from_secs(10);
/// How many questions about parts the engines get at once, and the time for the first of them.
const MOST_QUESTIONS: usize = 256;
const FIRST_PATIENCE: Duration = Duration::from_millis(100);

impl Checker {
    /// [`Self::check`], which also gathers evidence for each verdict and has the checker of
    /// [certificates](crate::certificate) confirm it, all within the budget.
    ///
    /// A verdict for which that fails stands, but is not certified. With no time limit, evidence
    /// gets ten times as long as the verdicts took, and at least ten seconds. A coloured net is
    /// unfolded first, and only that can fail.
    pub fn certify(&self, properties: &[Property], budget: &Budget) -> Result<Certified> {
        self.certify_each(properties, budget, |_, _| {})
    }

    /// [`Self::certify`], which also reports each property's position and answer once it is
    /// certified, on the caller's thread.
    pub fn certify_each(
        &self,
        properties: &[Property],
        budget: &Budget,
        mut report: impl FnMut(usize, &Answer),
    ) -> Result<Certified> {
        let (start, meter) = (Instant::now(), Meter::new(budget).for_many_runs());
        let mut checker = Self {
            witnesses: true,
            // Only a caller who wants witnesses cares how short they are.
            is_nested: !self.witnesses,
            ..self.clone()
        };
        let mut properties = properties.to_vec();
        if self.net.coloured().is_some() {
            (checker.net, checker.knowledge) = (unfolded(&self.net, &meter)?, Default::default());
            for property in &mut properties {
                *property = match (property.fault(&self.net), checker.net.origin()) {
                    (None, Some(origin)) => property.unfolded(origin),
                    (fault, _) => faulty(property, fault.as_ref()),
                };
            }
        }
        let gathering = RefCell::new(Gathering {
            checker: &checker,
            properties: &properties,
            answers: vec![None; properties.len()],
            claims: vec![None; properties.len()],
            cases: Vec::new(),
            provers: Provers::new(&checker.net, &meter),
            proving: Duration::ZERO,
            asking: Duration::ZERO,
            patience: FIRST_PATIENCE,
            report: &mut report,
            meter: &meter,
        });
        let worded = Property::worded_for(&properties, &checker.net);
        let answers = Portfolio::new(&checker, &worded, &meter).play_beside(
            &meter,
            &mut |position, answer| gathering.borrow_mut().open(position, answer),
            &mut || {
                let own = &mut *gathering.borrow_mut();
                while 2 * (own.proving + own.asking) < start.elapsed() && own.advance() {}
            },
        );
        let mut gathering = gathering.into_inner();
        let patience = (start.elapsed() * PATIENCE).max(LEAST_PATIENCE);
        let end = meter
            .time_left()
            .is_none()
            .then(|| Instant::now() + patience);
        while end.is_none_or(|end| Instant::now() < end) && gathering.advance() {}
        Ok(gathering.finish(answers))
    }
}

/// A property that gets the same refusal on any net.
fn faulty(property: &Property, refusal: Option<&Answer>) -> Property {
    let why = match refusal.map(Answer::verdict) {
        Some(Verdict::Unknown(reason)) => reason.to_string(),
        _ => "the property is not about this net".to_owned(),
    };
    Property::new(property.name(), Question::Faulty(why))
}

struct Gathering<'a> {
    checker: &'a Checker,
    properties: &'a [Property],
    /// By property, once it is decided.
    answers: Vec<Option<Answer>>,
    /// By property, once its case is closed.
    claims: Vec<Option<Result<Claim, Reason>>>,
    cases: Vec<Case>,
    provers: Provers<'a>,
    /// The time that has gone to the provers, and to questions about parts.
    proving: Duration,
    asking: Duration,
    /// What the next questions get.
    patience: Duration,
    report: &'a mut dyn FnMut(usize, &Answer),
    meter: &'a Meter,
}

impl Gathering<'_> {
    fn open(&mut self, position: usize, answer: &Answer) {
        self.answers[position] = Some(answer.clone());
        let property = &self.properties[position];
        match Case::new(&self.checker.net, position, property, answer, self.meter) {
            Ok(case) => self.review(case),
            Err(error) => self.claims[position] = Some(Err(error.into())),
        }
    }

    /// Closes the case, or puts it last.
    fn review(&mut self, mut case: Case) {
        let Some(outcome) = case.review(&self.checker.net, &mut self.provers, self.meter) else {
            return self.cases.push(case);
        };
        if let (Ok(_), Some(answer)) = (&outcome, &self.answers[case.position]) {
            (self.report)(case.position, answer);
        }
        self.claims[case.position] = Some(outcome);
    }

    /// Works for a slice, unless there is no work or no time.
    fn advance(&mut self) -> bool {
        let is_late = self.meter.poll().is_err_and(|stop| stop != Stop::Memory);
        if self.cases.is_empty() || is_late {
            return false;
        }
        let start = Instant::now();
        let may_ask = !self.provers.is_busy() || self.asking <= self.proving;
        if may_ask && self.ask() {
            self.asking += start.elapsed();
        } else if self.provers.is_busy() {
            let has_news = self.provers.advance();
            self.proving += start.elapsed();
            if !has_news {
                return true;
            }
        } else {
            return false;
        }
        for case in std::mem::take(&mut self.cases) {
            self.review(case);
        }
        true
    }

    /// Puts open parts of all the cases to the engines, if there are any.
    fn ask(&mut self) -> bool {
        let (net, meter) = (&self.checker.net, self.meter);
        if self.cases.iter_mut().any(|case| case.wander(net, meter)) {
            return true;
        }
        let (mut parts, mut properties) = (Vec::new(), Vec::new());
        for (number, case) in self.cases.iter().enumerate() {
            for (part, property) in case.questions(MOST_QUESTIONS.div_ceil(self.cases.len())) {
                parts.push((number, part));
                properties.push(property);
            }
        }
        if parts.is_empty() {
            return false;
        }
        let checker = Checker {
            is_nested: true,
            ..self.checker.clone()
        };
        let end = Instant::now() + self.patience;
        let answers = checker.check(&properties, &meter.remaining().time_limit(self.patience));
        let (was_cut_short, mut news) = (Instant::now() >= end, 0);
        for (&(number, part), answer) in parts.iter().zip(&answers) {
            news += usize::from(self.cases[number].note_answer(
                net,
                part,
                answer,
                was_cut_short,
                meter,
            ));
        }
        if 4 * news < parts.len() {
            self.patience *= 2;
        }
        true
    }

    fn finish(self, mut answers: Vec<Answer>) -> Certified {
        let late = self.meter.poll().err().map_or_else(
            || {
                Reason::Inconclusive(
                    "no evidence was found; with a time limit the search goes on until it ends"
                        .to_owned(),
                )
            },
            Reason::from,
        );
        let mut certificate = Certificate {
            net: self.checker.net.clone(),
            proofs: Vec::new(),
            claims: Vec::new(),
        };
        // Each proof moves to the certificate with the first claim that uses it.
        let mut proofs: Vec<(Option<Proof>, usize)> = (self
            .provers
            .proofs
            .into_iter()
            .map(|proof| (Some(proof), 0)))
        .collect();
        let mut claims = Vec::new();
        for (outcome, answer) in self.claims.into_iter().zip(&mut answers) {
            claims.push(match (outcome, answer.verdict().clone()) {
                (_, Verdict::Unknown(reason)) => Err(reason),
                (None, _) => Err(late.clone()),
                (Some(Err(reason @ Reason::Internal(_))), _) => {
                    *answer = Answer::unknown(reason.clone());
                    Err(reason)
                }
                (Some(Err(reason)), _) => Err(reason),
                (Some(Ok(mut claim)), _) => {
                    for evidence in &mut claim.evidence {
                        if let Evidence::Never { proof, .. } = evidence {
                            let (found, number) = &mut proofs[*proof];
                            if let Some(found) = found.take() {
                                *number = certificate.proofs.len();
                                certificate.proofs.push(found);
                            }
                            *proof = *number;
                        }
                    }
                    certificate.claims.push(claim);
                    Ok(certificate.claims.len() - 1)
                }
            });
        }
        Certified {
            answers,
            claims,
            certificate,
        }
    }
}
