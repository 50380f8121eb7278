//! The translation of a formula to an automaton, after Couvreur, "On-the-fly verification of linear
//! temporal logic" (FM 1999).
//!
//! A state is a set of terms that the rest of the run owes. It is expanded into choices, each with
//! literals for now, terms for the next step, and the `U` terms whose goal it puts off.

use std::rc::Rc;

use foldhash::HashMap;

use super::terms::{Shape, Term, Terms};
use super::{Atom, Literal, Modality};
use crate::base::{Meter, Table, stack};
use crate::logic::{Formula, Node};
use crate::{Error, Result};

const MOST_EDGES: usize = 1 << 20;
/// Among more choices than this, none is dropped for asking more than another.
const MOST_COMPARED: usize = 1 << 10;
/// A larger predicate stays one atom, even if it shares parts with another.
const LARGEST_SPLIT: usize = 24;

/// A demand is a literal's code, or a term's number above one of these.
const NEXT: u32 = 1 << 30;
const PUT_OFF: u32 = 2 << 30;

/// Sorted demands.
type Choice = Vec<u32>;
type Choices = Rc<[Choice]>;

pub(super) struct RawEdge {
    pub(super) guard: Vec<Literal>,
    pub(super) target: u32,
    /// Sorted. A run is accepted if it puts off no term at every step from some point on.
    pub(super) put_off: Vec<u32>,
}

pub(super) struct RawState {
    pub(super) edges: Vec<RawEdge>,
    pub(super) has_next: bool,
}

pub(super) struct Tableau<'a> {
    terms: Terms,
    pub(super) atoms: Vec<Atom>,
    atom_numbers: HashMap<Atom, u32>,
    /// How often each simplest predicate occurs, or `None` if all predicates are to be split.
    occurrences: Option<HashMap<Formula, u32>>,
    expansions: HashMap<Term, Choices>,
    charged: usize,
    meter: &'a Meter,
}

fn too_large() -> Error {
    Error::too_large(format!(
        "the formula's automaton would have more than {MOST_EDGES} edges"
    ))
}

pub(super) fn is_subset<T: Ord>(few: &[T], many: &[T]) -> bool {
    let mut rest = many.iter();
    few.len() <= many.len()
        && few
            .iter()
            .all(|item| rest.find(|other| *other >= item) == Some(item))
}

/// A predicate without its negation, so that `p <= 2` and `p >= 3` are one atom.
fn positive(predicate: &Formula) -> (Formula, bool) {
    match predicate.node() {
        Node::Not(inner) => {
            let (inner, value) = positive(inner);
            (inner, !value)
        }
        Node::AtMost(sum, bound) if sum.terms().first().is_some_and(|term| term.1 > 0) => {
            let complement = sum.clone().negated().at_most_wide(-1 - bound);
            (complement, false)
        }
        _ => (predicate.clone(), true),
    }
}

fn for_each_leaf(formula: &Formula, visit: &mut dyn FnMut(Formula)) {
    match formula.node().children().next() {
        None => visit(positive(formula).0),
        Some(_) => formula.descend(|| {
            (formula.node().children()).for_each(|child| for_each_leaf(child, visit));
        }),
    }
}

impl<'a> Tableau<'a> {
    /// Unless `split`, a predicate is taken apart only if a part of it occurs twice.
    pub(super) fn new(formula: &Formula, split: bool, meter: &'a Meter) -> Self {
        let count = || {
            let mut occurrences = HashMap::default();
            for_each_leaf(formula, &mut |leaf| {
                *occurrences.entry(leaf).or_default() += 1
            });
            occurrences
        };
        Self {
            terms: Terms::default(),
            atoms: Vec::new(),
            atom_numbers: HashMap::default(),
            occurrences: (!split).then(count),
            expansions: HashMap::default(),
            charged: 0,
            meter,
        }
    }

    /// The states, of which the first accepts the runs that satisfy `formula`.
    pub(super) fn states(&mut self, formula: &Formula) -> Result<Vec<RawState>> {
        let (mut owed, mut states, mut edge_count) = (Table::default(), Vec::new(), 0);
        let root = self.term(formula)?;
        owed.insert(&self.owed([root].into_iter()), self.meter)?;
        while states.len() < owed.len() {
            let terms = owed.get(states.len() as u32).to_vec();
            let mut edges = Vec::new();
            for choice in self.expand_all(&terms)?.iter() {
                let (now, rest) = choice.split_at(choice.partition_point(|&code| code < NEXT));
                let (next, put_off) = rest.split_at(rest.partition_point(|&code| code < PUT_OFF));
                let next = self.owed(next.iter().map(|code| Term(code - NEXT)));
                self.meter.spend(choice.len())?;
                self.meter.charge(size_of_val(choice.as_slice()) + 64)?;
                let edge = RawEdge {
                    guard: now.iter().copied().map(Literal).collect(),
                    target: owed.insert(&next, self.meter)?.0,
                    put_off: put_off.to_vec(),
                };
                self.meter.push(&mut edges, edge)?;
            }
            edge_count += edges.len();
            if edge_count > MOST_EDGES {
                return Err(too_large());
            }
            let has_next = terms.iter().any(|&term| self.terms.has_next(term));
            self.meter.push(&mut states, RawState { edges, has_next })?;
            self.meter.count("states", states.len() as u64)?;
        }
        Ok(states)
    }

    /// The formula as the rules of [`Terms`] leave it.
    pub(super) fn simplified(&mut self, formula: &Formula) -> Result<Formula> {
        let term = self.term(formula)?;
        self.formula(term)
    }

    fn formula(&self, term: Term) -> Result<Formula> {
        self.meter.tick()?;
        stack::try_deeper(|| {
            Ok(match *self.terms.shape(term) {
                Shape::Constant(value) => Formula::constant(value),
                Shape::Literal(literal) => self.atoms[literal.atom()].formula(literal.value()),
                Shape::Join(all, ref parts) => {
                    let parts = parts.iter().map(|&part| self.formula(part));
                    let join = if all { Formula::all } else { Formula::any };
                    join(parts.collect::<Result<Vec<_>>>()?)
                }
                Shape::Next(inner) => Modality::Next.of([self.formula(inner)?]),
                Shape::Binary(until, left, right) => {
                    let modality = if until {
                        Modality::Until
                    } else {
                        Modality::Release
                    };
                    modality.folded(vec![self.formula(left)?, self.formula(right)?])
                }
            })
        })
    }

    fn atom(&mut self, atom: Atom, value: bool) -> Term {
        let number = *self.atom_numbers.entry(atom).or_insert_with_key(|atom| {
            self.atoms.push(atom.clone());
            self.atoms.len() as u32 - 1
        });
        self.terms.literal(Literal::new(number, value))
    }

    fn should_split(&self, predicate: &Formula) -> bool {
        let Some(occurrences) = &self.occurrences else {
            return true;
        };
        let mut shares = false;
        if predicate.size() <= LARGEST_SPLIT {
            for_each_leaf(predicate, &mut |leaf| shares |= occurrences[&leaf] > 1);
        }
        shares
    }

    fn term(&mut self, formula: &Formula) -> Result<Term> {
        let grown = self.terms.size() - std::mem::replace(&mut self.charged, self.terms.size());
        self.meter.spend(1 + grown)?;
        self.meter.charge(32 * grown)?;
        stack::try_deeper(|| {
            Ok(match formula.node() {
                Node::Constant(value) => self.terms.constant(*value),
                Node::Fires(transitions) => self.atom(Atom::Fires(transitions.clone()), true),
                Node::Not(inner) => {
                    let inner = self.term(inner)?;
                    self.terms.not(inner)
                }
                Node::And(parts) | Node::Or(parts)
                    if formula.is_temporal() || self.should_split(formula) =>
                {
                    self.joined(matches!(formula.node(), Node::And(_)), parts)?
                }
                Node::Linear(modality, operands) => {
                    let (first, second) = (self.term(&operands[0])?, operands.get(1));
                    let second = second.map_or(Ok(first), |second| self.term(second))?;
                    self.modal(*modality, first, second)
                }
                _ => {
                    let (predicate, value) = positive(formula);
                    self.atom(Atom::Holds(predicate), value)
                }
            })
        })
    }

    /// Many predicates side by side become one atom, so that they are not multiplied out.
    fn joined(&mut self, all: bool, parts: &[Formula]) -> Result<Term> {
        let (mut apart, predicates): (Vec<_>, Vec<_>) =
            parts.iter().cloned().partition(Formula::is_temporal);
        match (apart.is_empty(), all) {
            (true, _) => apart = predicates,
            (false, true) => apart.push(Formula::all(predicates)),
            (false, false) => apart.push(Formula::any(predicates)),
        }
        let mut terms = Vec::new();
        for part in &apart {
            terms.push(self.term(part)?);
        }
        Ok(self.terms.join(all, terms))
    }

    fn modal(&mut self, modality: Modality, first: Term, second: Term) -> Term {
        let terms = &mut self.terms;
        match modality {
            Modality::Next => terms.next(first),
            Modality::Finally => terms.unary(true, first),
            Modality::Globally => terms.unary(false, first),
            Modality::Until => terms.binary(true, first, second),
            Modality::Release => terms.binary(false, first, second),
            Modality::WeakUntil => {
                let either = terms.join(false, vec![first, second]);
                terms.binary(false, second, either)
            }
        }
    }

    /// The state that owes `terms`. One that the expansion of another contains is left out. Leaving
    /// out one that is merely implied could lose the record that its goal is being put off.
    fn owed(&self, terms: impl Iterator<Item = Term>) -> Vec<Term> {
        let (mut kept, mut contained) = (Vec::new(), Vec::new());
        let mut waiting: Vec<(Term, bool)> = terms.map(|term| (term, true)).collect();
        while let Some((term, is_outer)) = waiting.pop() {
            match self.terms.shape(term) {
                Shape::Constant(true) => continue,
                Shape::Join(true, parts) => {
                    waiting.extend(parts.iter().map(|&part| (part, is_outer)));
                    continue;
                }
                Shape::Binary(false, _, always) => waiting.push((*always, false)),
                _ => {}
            }
            (if is_outer { &mut kept } else { &mut contained }).push(term);
        }
        contained.sort_unstable();
        kept.retain(|term| contained.binary_search(term).is_err());
        kept.sort_unstable();
        kept.dedup();
        kept
    }

    fn expand_all(&mut self, terms: &[Term]) -> Result<Vec<Choice>> {
        let mut choices = vec![Choice::new()];
        for &term in terms {
            let more = self.expand(term)?;
            choices = self.product(&choices, &more)?;
        }
        Ok(choices)
    }

    fn expand(&mut self, term: Term) -> Result<Choices> {
        if let Some(known) = self.expansions.get(&term) {
            return Ok(Rc::clone(known));
        }
        let choices: Choices = stack::try_deeper(|| self.choices(term))?.into();
        let bytes = choices.iter().map(|choice| 4 * choice.len() + 40);
        self.meter.charge(bytes.sum())?;
        self.expansions.insert(term, Rc::clone(&choices));
        Ok(choices)
    }

    fn choices(&mut self, term: Term) -> Result<Vec<Choice>> {
        match self.terms.shape(term).clone() {
            Shape::Constant(value) => Ok(Vec::from_iter(value.then(Choice::new))),
            Shape::Literal(literal) => Ok(vec![vec![literal.0]]),
            Shape::Next(inner) => Ok(vec![vec![NEXT + inner.0]]),
            Shape::Join(true, parts) => self.expand_all(&parts),
            Shape::Join(false, parts) => {
                let mut choices = Vec::new();
                for part in parts {
                    choices.extend_from_slice(&self.expand(part)?);
                    if choices.len() > MOST_EDGES {
                        return Err(too_large());
                    }
                }
                self.least(choices)
            }
            Shape::Binary(true, hold, goal) => {
                let hold = self.expand(hold)?;
                let mut choices = self.product(&hold, &[vec![NEXT + term.0, PUT_OFF + term.0]])?;
                choices.extend_from_slice(&self.expand(goal)?);
                self.least(choices)
            }
            Shape::Binary(false, releases, always) => {
                let mut ends = self.expand(releases)?.to_vec();
                ends.push(vec![NEXT + term.0]);
                let always = self.expand(always)?;
                self.product(&always, &ends)
            }
        }
    }

    fn product(&self, left: &[Choice], right: &[Choice]) -> Result<Vec<Choice>> {
        if left.len().saturating_mul(right.len()) > MOST_EDGES {
            return Err(too_large());
        }
        let (mut choices, mut bytes) = (Vec::new(), 0);
        for (first, second) in left
            .iter()
            .flat_map(|one| right.iter().map(move |two| (one, two)))
        {
            let mut both = [&first[..], second].concat();
            self.meter.spend(1 + both.len() / 2)?;
            both.sort();
            both.dedup();
            let clash = |pair: &[u32]| pair[1] < NEXT && pair[0] ^ pair[1] == 1;
            if !both.windows(2).any(clash) {
                bytes += 4 * both.capacity() + 40;
                self.meter.charge(4 * both.capacity() + 40)?;
                choices.push(both);
            }
        }
        self.meter.release(bytes);
        self.least(choices)
    }

    /// Drops each choice that demands all that another does.
    fn least(&self, mut choices: Vec<Choice>) -> Result<Vec<Choice>> {
        self.meter.spend(choices.len())?;
        choices.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        choices.dedup();
        if choices.len() > MOST_COMPARED {
            return Ok(choices);
        }
        let mut kept: Vec<Choice> = Vec::new();
        for choice in choices {
            self.meter.spend(kept.len() / 4)?;
            if !kept.iter().any(|lesser| is_subset(lesser, &choice)) {
                kept.push(choice);
            }
        }
        Ok(kept)
    }
}
