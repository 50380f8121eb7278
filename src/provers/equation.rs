//! The state equation over the terms of a proof. Each contradiction in it becomes a lemma.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::congruence::Congruences;
use super::image::Image;
use crate::base::Meter;
use crate::proof::{Clause, Lemma, Literal, NO_LIMIT, Step, Terms, Weights, plus};
use crate::solve::{Side, Solved, Tableau, Variable};
use crate::structure::bounds::incidence_rows;
use crate::structure::siphons::Closure;
use crate::{Error, PlaceId, Result};

/// The tightest bound that is asked of each side.
pub(super) type Asked = HashMap<u32, i128>;

pub(super) enum Outcome {
    Paused,
    /// Some of the bounds cannot hold together.
    Conflict(Step),
    Met,
}

pub(super) enum Refinement {
    /// The equation itself now rules its solution out.
    Tightened,
    /// A clause that does so, and that follows from the lemmas by propagation.
    Split(Clause),
    None,
}

/// The first variables count firings. The others are what a term has gained since the start.
pub(super) struct Equation {
    image: Arc<Image>,
    tableau: Tableau,
    /// By term: its variable, and its value at first.
    variables: HashMap<u32, (Variable, i128)>,
    /// By variable, past those of the firings.
    terms: Vec<u32>,
    traps: Option<Closure>,
    congruences: Congruences,
    moduli: HashMap<u32, i64>,
    /// The ends of the places' ranges that the conflicts rest on, and the other lemmas.
    ranges: BTreeSet<Literal>,
    lemmas: Vec<Lemma>,
    stated: HashSet<Literal>,
}

fn narrow(number: i128) -> Result<i64> {
    i64::try_from(number).map_err(|_| Error::overflow("a number is too large for a proof"))
}

fn side_of(literal: Literal) -> Side {
    if literal.sign() > 0 {
        Side::Upper
    } else {
        Side::Lower
    }
}

impl Equation {
    pub(super) fn new(image: Arc<Image>, meter: &Meter) -> Result<Self> {
        let (mut tableau, mut variables) = (Tableau::default(), HashMap::default());
        for _ in image.net.transitions() {
            tableau.count(meter)?;
        }
        for (place, row) in incidence_rows(&image.net).into_iter().enumerate() {
            let (tokens, (least, most)) = (image.system.initial[place], image.ranges[place]);
            let gain = tableau.variable(row.unwrap_or_default(), meter)?;
            tableau.set_bound(gain, Side::Lower, Some(least - tokens));
            tableau.set_bound(gain, Side::Upper, (most != NO_LIMIT).then(|| most - tokens));
            variables.insert(place as u32, (gain, tokens.into()));
        }
        Ok(Self {
            terms: (0..image.ranges.len() as u32).collect(),
            image,
            tableau,
            variables,
            traps: None,
            congruences: Congruences::default(),
            moduli: HashMap::default(),
            ranges: BTreeSet::new(),
            lemmas: Vec::new(),
            stated: HashSet::default(),
        })
    }

    fn variable(&mut self, term: u32, terms: &Terms, meter: &Meter) -> Result<(Variable, i128)> {
        if let Some(&known) = self.variables.get(&term) {
            return Ok(known);
        }
        let sum = terms.weights(term)?;
        let gains = sum
            .iter()
            .map(|&(place, weight)| (self.variables[&place].0, weight));
        let variable = self.tableau.variable(gains.collect(), meter)?;
        let known = (variable, self.image.system.at_first(&sum)?);
        self.variables.insert(term, known);
        self.terms.push(term);
        Ok(known)
    }

    /// Solves with the asked bounds in force, and then puts the equation's own back.
    pub(super) fn solve(
        &mut self,
        asked: &Asked,
        terms: &mut Terms,
        meter: &Meter,
    ) -> Result<Outcome> {
        let mut tighter = HashMap::default();
        let mut literals =
            Vec::from_iter(asked.iter().map(|(&side, &bound)| Literal { side, bound }));
        literals.sort_unstable();
        for literal in literals {
            let (variable, start) = self.variable(literal.term(), terms, meter)?;
            let (sign, side) = (i128::from(literal.sign()), side_of(literal));
            let (bound, own) = (
                sign * literal.bound - start,
                self.tableau.bound(variable, side),
            );
            if own.is_none_or(|own| sign * bound < sign * i128::from(own)) {
                tighter.insert((variable, side), (literal, own));
                self.tableau.set_bound(variable, side, Some(narrow(bound)?));
            }
        }
        let solved = self.tableau.solve(&mut { usize::MAX }, meter)?;
        for (&(variable, side), &(_, own)) in &tighter {
            self.tableau.set_bound(variable, side, own);
        }
        let blamed = match solved {
            Solved::Paused => return Ok(Outcome::Paused),
            Solved::Met => return Ok(Outcome::Met),
            Solved::Conflict(blamed) => blamed,
        };
        let (mut clause, mut weights, mut is_constant) = (Vec::new(), Vec::new(), true);
        for bound in blamed {
            let firings = self.image.net.transition_count();
            let Some(position) = (bound.variable as usize).checked_sub(firings) else {
                is_constant = false;
                continue;
            };
            let (term, weight) = (self.terms[position], narrow(bound.weight.into())?);
            weights.push((
                term,
                if bound.side == Side::Upper {
                    weight
                } else {
                    -weight
                },
            ));
            match tighter.get(&(bound.variable, bound.side)) {
                Some(&(literal, _)) => clause.push(!literal),
                None => self.rest_on(term, bound.side),
            }
        }
        weights = self.with_lemma(weights, is_constant, terms, meter)?;
        Ok(Outcome::Conflict(Step { clause, weights }))
    }

    /// States the equation's own bound on a term.
    fn rest_on(&mut self, term: u32, side: Side) {
        match (self.image.ranges.get(term as usize), side) {
            (None, _) => self.state(&[Literal::at_least(term, 1)]),
            (Some((0, _)), Side::Lower) => {}
            (Some(range), Side::Lower) => _ = self.ranges.insert(Literal::at_least(term, range.0)),
            (Some(range), Side::Upper) => _ = self.ranges.insert(Literal::at_most(term, range.1)),
        }
    }

    fn state(&mut self, literals: &[Literal]) {
        let new = literals
            .iter()
            .filter(|&&literal| self.stated.insert(literal));
        let clauses = Vec::from_iter(new.map(|&literal| vec![literal]));
        (self.lemmas).extend((!clauses.is_empty()).then(|| Lemma::Clauses(clauses, Vec::new())));
    }

    /// No firing lowers the sum of the weighted terms. States that, and gives the step's weights.
    fn with_lemma(
        &mut self,
        mut weights: Weights,
        is_constant: bool,
        terms: &mut Terms,
        meter: &Meter,
    ) -> Result<Weights> {
        let mut total = HashMap::<u32, i128>::default();
        for &(term, factor) in &weights {
            for &(place, weight) in terms.weights(term)?.iter() {
                let entry = total.entry(place).or_default();
                *entry = plus(*entry, factor, weight)?;
            }
        }
        let total = total.into_iter().filter(|term| term.1 != 0);
        let total = total.map(|(place, weight)| Ok((place, narrow(weight)?)));
        let total: Weights = total.collect::<Result<_>>()?;
        if !total.is_empty() {
            let start = self.image.system.at_first(&total)?;
            let (side, factor) = terms.side(total, meter)?;
            let bound = start / factor;
            let (at_most, at_least) = (
                Literal { side, bound },
                !Literal {
                    side,
                    bound: bound - 1,
                },
            );
            self.state(&[at_least, at_most][..1 + usize::from(is_constant)]);
            weights.push((at_most.term(), -narrow(factor)? * at_most.sign()));
        }
        // The checker weighs the places by itself.
        weights.retain(|term| term.0 as usize >= self.image.ranges.len());
        Ok(weights)
    }

    /// Rules out the solution, if it empties a marked trap or cannot be whole.
    pub(super) fn refine(&mut self, terms: &mut Terms, meter: &Meter) -> Result<Refinement> {
        let image = Arc::clone(&self.image);
        let (net, firings) = (&image.net, image.net.transition_count());
        let gain = |place: PlaceId| self.tableau.floor((firings + place.index()) as Variable);
        let start = |place: PlaceId| i128::from(net.initial_marking()[place.index()]);
        let gains = Vec::from_iter(net.places().map(gain));
        let is_empty = |place: &PlaceId| gains[place.index()] == (-start(*place), true);
        let traps = self.traps.get_or_insert_with(|| Closure::traps(net));
        let largest = traps.largest(&Vec::from_iter(net.places().filter(is_empty)), meter)?;
        if let Some(&marked) = largest.iter().find(|&&place| start(place) > 0) {
            let trap = traps.around(marked, &largest).into_iter();
            let (side, _) =
                terms.side(trap.map(|place| (place.index() as u32, 1)).collect(), meter)?;
            let (variable, start) = self.variable(side / 2, terms, meter)?;
            (self.tableau).set_bound(variable, Side::Lower, Some(narrow(1 - start)?));
            return Ok(Refinement::Tightened);
        }
        let around = |term, below: i128, gap: i128| {
            Refinement::Split(vec![
                Literal::at_most(term, below),
                Literal::at_least(term, below + gap),
            ])
        };
        if let Some(place) = net.places().rfind(|place| !gains[place.index()].1) {
            return Ok(around(
                place.index() as u32,
                start(place) + gains[place.index()].0,
                1,
            ));
        } else if (0..firings).all(|firing| self.tableau.floor(firing as Variable).1) {
            return Ok(Refinement::None);
        }
        let whole = (0..)
            .zip(&gains)
            .map(|(place, gain)| Ok((place, narrow(gain.0)?)));
        let whole = whole.collect::<Result<_>>()?;
        let Some((sum, modulus)) = self.congruences.broken_by(whole, &image, meter)? else {
            return Ok(Refinement::None);
        };
        let term = terms.side(sum, meter)?.0 / 2;
        let (variable, start) = self.variable(term, terms, meter)?;
        match self.moduli.insert(term, modulus) {
            // The checker keeps one congruence for a term.
            Some(other) if other != modulus => return Ok(Refinement::None),
            Some(_) => {}
            None => self.lemmas.push(Lemma::Congruence {
                term,
                remainder: narrow(start.rem_euclid(modulus.into()))?,
                modulus,
            }),
        }
        let (gain, modulus) = (self.tableau.floor(variable).0, i128::from(modulus));
        Ok(around(
            term,
            start + gain - gain.rem_euclid(modulus),
            modulus,
        ))
    }

    /// The lemmas that the conflicts rest on, after the bounds that they and `clauses` need.
    pub(super) fn lemmas(&self, clauses: &[Clause], terms: &Terms) -> Result<Vec<Lemma>> {
        let literals = (self.ranges.iter().chain(&self.stated)).chain(clauses.iter().flatten());
        let used = literals
            .map(|literal| literal.term())
            .chain(self.moduli.keys().copied());
        let mut places = BTreeSet::new();
        for term in BTreeSet::from_iter(used) {
            places.extend(terms.weights(term)?.iter().map(|part| part.0));
        }
        let blockers = self.image.blockers(places);
        let bounds = Vec::from_iter(blockers.union(&self.ranges).map(|&bound| vec![bound]));
        let bounds = (!bounds.is_empty()).then(|| Lemma::Clauses(bounds, Vec::new()));
        Ok(bounds
            .into_iter()
            .chain(self.lemmas.iter().cloned())
            .collect())
    }
}
