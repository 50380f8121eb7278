//! The three obligations of an invariant: it holds at first, every transition keeps it, and no
//! marking in it satisfies the goal.

use std::collections::BTreeMap;

use super::diagram::Sets;
use super::{
    Clause, Facts, Invariant, Lemma, Literal, Proof, Step, System, Terms, Touch, Words, plus,
    word_goal,
};
use crate::base::Meter;
use crate::logic::Formula;
use crate::net::Net;
use crate::{Error, Result, TransitionId};

/// An invariant that is known to hold in every reachable marking.
pub(crate) struct Confirmed<'a> {
    words: Words<'a>,
    system: &'a System,
    terms: Terms,
    facts: Facts,
    /// For a diagram, which has no use for `facts`.
    sets: Option<Sets<'a>>,
    meter: &'a Meter,
}

impl<'a> Confirmed<'a> {
    /// Checks the first two obligations. `system` is that of `net`.
    pub(crate) fn new(
        net: &'a Net,
        system: &'a System,
        proof: &'a Proof,
        meter: &'a Meter,
    ) -> Result<Self> {
        let fusion = proof.fusion.as_deref();
        let image = fusion.map(|sums| system.fused(sums, meter)).transpose()?;
        let (image, words) = (image.as_ref().unwrap_or(system), Words { net, fusion });
        let (defined, lemmas, sets) = match &proof.invariant {
            Invariant::Lemmas(defined, lemmas) => (&defined[..], &lemmas[..], None),
            Invariant::Diagram(levels) => {
                let sets = Sets::confirm(levels, image, net, meter)?;
                (&[][..], &[][..], Some(sets))
            }
        };
        let mut confirmed = Self {
            words,
            system,
            terms: Terms::new(image.initial.len(), defined, meter)?,
            facts: Facts::default(),
            sets,
            meter,
        };
        for (number, lemma) in (1..).zip(lemmas) {
            confirmed.facts.extend(&confirmed.terms, meter)?;
            let checked = match lemma {
                Lemma::Clauses(clauses, steps) => confirmed.add_clauses(image, clauses, steps),
                &Lemma::Congruence {
                    term,
                    remainder,
                    modulus,
                } => confirmed.add_congruence(image, term, remainder.into(), modulus.into()),
            };
            checked.map_err(|error| error.within(&format!("lemma {number}")))?;
        }
        Ok(confirmed)
    }

    /// Checks the third.
    pub(crate) fn excludes(&mut self, goal: &Formula) -> Result<bool> {
        let Words { net, fusion } = self.words;
        let goal = word_goal(net, self.system, fusion, goal, &mut self.terms, self.meter)?;
        match &mut self.sets {
            Some(sets) => sets.excludes(goal, &self.terms),
            None => self.refutes(vec![goal]),
        }
    }

    fn refutes(&mut self, assumed: Vec<Literal>) -> Result<bool> {
        self.facts.extend(&self.terms, self.meter)?;
        self.facts.refutes(assumed, &[], &self.terms, self.meter)
    }

    fn add_clauses(&mut self, image: &System, clauses: &[Clause], steps: &[Step]) -> Result<()> {
        for clause in clauses {
            let mut holds = false;
            for literal in clause {
                let sum = self.terms.weights(literal.term())?;
                self.meter.spend(sum.len())?;
                holds |= i128::from(literal.sign()) * image.at_first(&sum)? <= literal.bound;
            }
            if !holds {
                let clause = self.words.clause(clause, &self.terms);
                return Err(Error::invalid(format!("`{clause}` is false at first")));
            }
            // The hypothesis of the induction: the clauses hold before the firing.
            self.facts.learn(clause, self.meter)?;
        }
        for (number, step) in (1..).zip(steps) {
            if !self.facts.derive(step, &self.terms, self.meter)? {
                return Err(Error::invalid(format!("step {number} does not follow")));
            }
        }
        for clause in clauses {
            let own = self.meter.scoped();
            for (transition, case) in threats(image, clause, &mut self.terms, self.meter, &own)? {
                if !self.refutes(case)? {
                    let clause = self.words.clause(clause, &self.terms);
                    return Err(broken(self.words.net, transition, &format!("`{clause}`")));
                }
            }
        }
        Ok(())
    }

    fn add_congruence(
        &mut self,
        image: &System,
        term: u32,
        rest: i128,
        modulus: i128,
    ) -> Result<()> {
        let sum = self.terms.weights(term)?.into_owned();
        let text = format!("`{}`", self.words.congruence(&sum, rest, modulus));
        if modulus < 1 || (image.at_first(&sum)? - rest) % modulus != 0 {
            return Err(Error::invalid(format!("{text} is false at first")));
        }
        for (transition, (change, resets)) in changes(image, &sum, self.meter)? {
            let tests = image.rules[transition as usize]
                .iter()
                .flat_map(Touch::tests);
            if (resets || change % modulus != 0) && !self.refutes(tests.collect())? {
                return Err(broken(self.words.net, transition, &text));
            }
        }
        (self.facts).learn_congruence(term, (rest, modulus), self.meter)
    }
}

pub(super) fn broken(net: &Net, transition: u32, what: &str) -> Error {
    let name = net.transition_name(TransitionId::new(transition as usize));
    Error::invalid(format!("`{name}` is not shown to keep {what}"))
}

/// By transition, what it adds to `sum`, and whether it resets one of its places first.
fn changes(
    system: &System,
    sum: &[(u32, i64)],
    meter: &Meter,
) -> Result<BTreeMap<u32, (i128, bool)>> {
    let mut changes = Vec::new();
    for &(place, weight) in sum {
        let changers = &system.changers[place as usize];
        meter.spend(1 + changers.len())?;
        changes.extend(
            changers
                .iter()
                .map(|(transition, touch)| (*transition, weight, touch)),
        );
    }
    changes.sort_unstable_by_key(|change| change.0);
    let total = |same: &[(u32, i64, &Touch)]| {
        let change = (same.iter()).try_fold(0, |total, one| plus(total, one.1, one.2.change))?;
        Ok((same[0].0, (change, same.iter().any(|one| one.2.resets))))
    };
    let totals = changes.chunk_by(|one, other| one.0 == other.0).map(total);
    totals
        .filter(|total| !matches!(total, Ok((_, (0, false)))))
        .collect()
}

/// Each transition that could make a literal of the clause false, with what holds before a firing
/// that leaves them all false. Any other keeps the clause. The list is charged to `own`.
pub(crate) fn threats(
    system: &System,
    clause: &[Literal],
    terms: &mut Terms,
    meter: &Meter,
    own: &Meter,
) -> Result<Vec<(u32, Vec<Literal>)>> {
    let (mut sides, mut threatening) = (Vec::new(), Vec::new());
    for literal in clause {
        let mut side = terms.weights(literal.term())?.into_owned();
        side.iter_mut().for_each(|part| part.1 *= literal.sign());
        let changes = changes(system, &side, meter)?;
        own.charge(64 * (changes.len() + side.len()))?;
        let rising = changes
            .iter()
            .filter(|(_, change)| change.0 > 0 || change.1);
        threatening.extend(rising.map(|(&transition, _)| transition));
        sides.push((side, changes));
    }
    threatening.sort_unstable();
    threatening.dedup();
    let mut threats = Vec::new();
    for transition in threatening {
        let touches = &system.rules[transition as usize];
        let mut case: Vec<Literal> = touches.iter().flat_map(Touch::tests).collect();
        for (literal, (side, changes)) in clause.iter().zip(&sides) {
            let (change, resets) = changes.get(&transition).copied().unwrap_or_default();
            let bound = plus(literal.bound, -1, change)?;
            let is_kept = |part: &(u32, i64)| {
                let found = touches.binary_search_by_key(&part.0, |touch| touch.place);
                !found.is_ok_and(|at| touches[at].resets)
            };
            case.push(!match resets {
                true => {
                    terms.at_most(side.iter().copied().filter(is_kept).collect(), bound, meter)?
                }
                false => Literal { bound, ..*literal },
            });
        }
        meter.spend(case.len())?;
        own.charge(64 + size_of_val(&case[..]))?;
        threats.push((transition, case));
    }
    Ok(threats)
}
