//! Formulas in negation normal form, shared and simplified as they are built.
//!
//! Each rule is written once for an operator and its dual: `Until` with `Release`, `F` with `G`,
//! "and" with "or".

use foldhash::HashMap;

use super::Literal;
use crate::base::stack;

/// Parts of a longer conjunction or disjunction are not compared with each other.
const MOST_COMPARED: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(pub(super) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Constant(bool),
    Literal(Literal),
    /// A conjunction if `true`, else a disjunction. The parts are sorted.
    Join(bool, Vec<Term>),
    Next(Term),
    /// `U` if `true`, else `R`. With that same constant on the left they are `F` and `G`.
    Binary(bool, Term, Term),
}

struct Entry {
    shape: Shape,
    /// Whether `G` (at 0) and `F` (at 1) of the term mean the same as the term.
    absorbs: [bool; 2],
    has_next: bool,
}

#[derive(Default)]
pub(super) struct Terms {
    entries: Vec<Entry>,
    numbers: HashMap<Shape, Term>,
    negations: HashMap<Term, Term>,
    implications: HashMap<(Term, Term), bool>,
}

impl Terms {
    pub(super) fn shape(&self, term: Term) -> &Shape {
        &self.entries[term.0 as usize].shape
    }

    pub(super) fn has_next(&self, term: Term) -> bool {
        self.entries[term.0 as usize].has_next
    }

    /// A measure of the work done so far, and of the memory that it took.
    pub(super) fn size(&self) -> usize {
        4 * self.entries.len() + self.implications.len()
    }

    fn absorbs(&self, term: Term, until: bool) -> bool {
        self.entries[term.0 as usize].absorbs[usize::from(until)]
    }

    /// Whether it has the same value all along a run, as `G F a` has.
    fn is_timeless(&self, term: Term) -> bool {
        self.absorbs(term, true) && self.absorbs(term, false)
    }

    fn intern(&mut self, shape: Shape) -> Term {
        if let Some(&known) = self.numbers.get(&shape) {
            return known;
        }
        let absorbs = [false, true].map(|until| match shape {
            Shape::Constant(_) => true,
            Shape::Literal(_) => false,
            Shape::Join(_, ref parts) => parts.iter().all(|&part| self.absorbs(part, until)),
            Shape::Next(inner) => self.absorbs(inner, until),
            Shape::Binary(own, left, right) => {
                let is_unary = *self.shape(left) == Shape::Constant(own);
                match own == until {
                    true => is_unary || self.absorbs(right, until),
                    false => self.absorbs(right, until) && self.absorbs(left, until),
                }
            }
        });
        let has_next = match shape {
            Shape::Constant(_) | Shape::Literal(_) => false,
            Shape::Join(_, ref parts) => parts.iter().any(|&part| self.has_next(part)),
            Shape::Next(_) => true,
            Shape::Binary(_, left, right) => self.has_next(left) || self.has_next(right),
        };
        let term = Term(self.entries.len() as u32);
        self.numbers.insert(shape.clone(), term);
        self.entries.push(Entry {
            shape,
            absorbs,
            has_next,
        });
        term
    }

    pub(super) fn constant(&mut self, value: bool) -> Term {
        self.intern(Shape::Constant(value))
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Term {
        self.intern(Shape::Literal(literal))
    }

    pub(super) fn not(&mut self, term: Term) -> Term {
        if let Some(&known) = self.negations.get(&term) {
            return known;
        }
        let dual = stack::deeper(|| match self.shape(term).clone() {
            Shape::Constant(value) => Shape::Constant(!value),
            Shape::Literal(literal) => Shape::Literal(!literal),
            Shape::Join(all, mut parts) => {
                parts.iter_mut().for_each(|part| *part = self.not(*part));
                parts.sort_unstable();
                Shape::Join(!all, parts)
            }
            Shape::Next(inner) => Shape::Next(self.not(inner)),
            Shape::Binary(until, left, right) => {
                Shape::Binary(!until, self.not(left), self.not(right))
            }
        });
        let negation = self.intern(dual);
        self.negations.extend([(term, negation), (negation, term)]);
        negation
    }

    pub(super) fn next(&mut self, inner: Term) -> Term {
        match self.is_timeless(inner) {
            true => inner,
            false => self.intern(Shape::Next(inner)),
        }
    }

    /// `F inner` if `until`, else `G inner`.
    pub(super) fn unary(&mut self, until: bool, inner: Term) -> Term {
        let left = self.constant(until);
        self.binary(until, left, inner)
    }

    /// The operand, if the term is [`Self::unary`].
    fn operand(&self, until: bool, term: Term) -> Option<Term> {
        match *self.shape(term) {
            Shape::Binary(own, left, right) if own == until => {
                (*self.shape(left) == Shape::Constant(until)).then_some(right)
            }
            _ => None,
        }
    }

    pub(super) fn binary(&mut self, until: bool, left: Term, right: Term) -> Term {
        stack::deeper(|| self.simpler_binary(until, left, right))
            .unwrap_or_else(|| self.intern(Shape::Binary(until, left, right)))
    }

    /// The comments give the rules for `U`.
    fn simpler_binary(&mut self, until: bool, left: Term, right: Term) -> Option<Term> {
        if self.absorbs(right, until) || self.entails(until, left, right) {
            return Some(right);
        }
        let is_unary = *self.shape(left) == Shape::Constant(until);
        let not_left = self.not(left);
        // If b holds wherever a does not, a U b = F b.
        if !is_unary && self.entails(until, not_left, right) {
            return Some(self.unary(until, right));
        }
        match (self.shape(left).clone(), self.shape(right).clone()) {
            // X a U X b = X (a U b)
            (Shape::Next(early), Shape::Next(late)) => {
                let inner = self.binary(until, early, late);
                return Some(self.next(inner));
            }
            (_, Shape::Next(late)) if is_unary => {
                let inner = self.unary(until, late);
                return Some(self.next(inner));
            }
            (_, Shape::Binary(own, hold, goal)) if own == until => {
                // If a implies b, then a U (b U c) = b U c, and b U (a U c) = b U c.
                if self.entails(until, left, hold) {
                    return Some(right);
                }
                if self.entails(until, hold, left) {
                    return Some(self.binary(until, left, goal));
                }
            }
            // F (a && G F b) = F a && G F b, and the same with "or".
            (_, Shape::Join(all, parts)) if is_unary => {
                let (mut outside, inside): (Vec<_>, _) =
                    parts.iter().partition(|&&part| self.is_timeless(part));
                if !outside.is_empty() {
                    let inside = self.join(all, inside);
                    outside.push(self.unary(until, inside));
                    return Some(self.join(all, outside));
                }
                // F (a || (b U c)) = F (a || c)
                let goal = |&part: &Term| match *self.shape(part) {
                    Shape::Binary(own, _, goal) if own == until && all != until => goal,
                    _ => part,
                };
                let goals: Vec<Term> = parts.iter().map(goal).collect();
                if goals != parts {
                    let inner = self.join(all, goals);
                    return Some(self.unary(until, inner));
                }
            }
            _ => {}
        }
        let inner = self.operand(!until, right).filter(|_| is_unary)?;
        self.simpler_limit(until, inner)
    }

    /// Simplifies `F G inner` if `until`, else `G F inner`.
    fn simpler_limit(&mut self, until: bool, inner: Term) -> Option<Term> {
        let Shape::Join(all, parts) = self.shape(inner).clone() else {
            return None;
        };
        let limit = |terms: &mut Self, inner: Term| {
            let inner = terms.unary(!until, inner);
            terms.unary(until, inner)
        };
        // F G (a && X b) = F G (a && b)
        let now = |&part: &Term| match *self.shape(part) {
            Shape::Next(later) if all == until => later,
            _ => part,
        };
        let unshifted: Vec<Term> = parts.iter().map(now).collect();
        if unshifted != parts {
            let inner = self.join(all, unshifted);
            return Some(limit(self, inner));
        }
        // F G (a || G b) = F G a || F G b, and F G (a || F b) = F G a || G F b.
        let settles = |part: &Term| self.absorbs(*part, true) || self.absorbs(*part, false);
        let (mut outside, inside): (Vec<_>, Vec<_>) = parts.into_iter().partition(settles);
        if all == until || outside.is_empty() {
            return None;
        }
        outside.push(self.join(all, inside));
        let limits = outside.into_iter().map(|part| limit(self, part)).collect();
        Some(self.join(all, limits))
    }

    /// The conjunction of `given` if `all`, else their disjunction. The comments speak of the first.
    pub(super) fn join(&mut self, all: bool, given: Vec<Term>) -> Term {
        let mut parts = Vec::new();
        for part in given {
            match *self.shape(part) {
                Shape::Constant(value) if value == all => {}
                Shape::Constant(_) => return part,
                Shape::Join(own, ref inner) if own == all => parts.extend(inner),
                _ => parts.push(part),
            }
        }
        parts.sort_unstable();
        parts.dedup();
        let compared = if parts.len() <= MOST_COMPARED {
            parts.len()
        } else {
            0
        };
        for later in 1..compared {
            for earlier in 0..later {
                let (first, second) = (parts[earlier], parts[later]);
                if let Some(both) = stack::deeper(|| self.merged(all, first, second)) {
                    parts[earlier] = both;
                    parts.remove(later);
                    return stack::deeper(|| self.join(all, parts));
                }
            }
        }
        match parts[..] {
            [] => self.constant(all),
            [only] => only,
            _ => self.intern(Shape::Join(all, parts)),
        }
    }

    /// One term for `first && second`, if there is a simpler one.
    fn merged(&mut self, all: bool, first: Term, second: Term) -> Option<Term> {
        let not_second = self.not(second);
        if self.entails(all, first, not_second) {
            return Some(self.constant(!all));
        }
        for (strong, weak) in [(first, second), (second, first)] {
            if self.entails(all, strong, weak) {
                return Some(strong);
            }
        }
        // F G a && F G b = F G (a && b)
        let limit = |term| self.operand(!all, self.operand(all, term)?);
        if let Some((one, other)) = limit(first).zip(limit(second)) {
            let both = self.join(all, vec![one, other]);
            let inner = self.unary(!all, both);
            return Some(self.unary(all, inner));
        }
        match (self.shape(first).clone(), self.shape(second).clone()) {
            (Shape::Next(one), Shape::Next(other)) => {
                let both = self.join(all, vec![one, other]);
                Some(self.next(both))
            }
            // Merging would be undone, since timeless parts are moved out of `F` and `G`.
            _ if self.is_timeless(first) || self.is_timeless(second) => None,
            (Shape::Binary(until, left, right), Shape::Binary(same, other_left, other_right))
                if until == same =>
            {
                // (a U c) && (b U c) = (a && b) U c, and (a R b) && (a R c) = a R (b && c).
                if until == all && right == other_right {
                    let both = self.join(all, vec![left, other_left]);
                    Some(self.binary(until, both, right))
                } else if until != all && left == other_left {
                    let both = self.join(all, vec![right, other_right]);
                    Some(self.binary(until, left, both))
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// [`Self::implies`] if `forwards`, else its converse, which is what the dual rule needs.
    fn entails(&mut self, forwards: bool, first: Term, second: Term) -> bool {
        match forwards {
            true => self.implies(first, second),
            false => self.implies(second, first),
        }
    }

    /// Whether the shapes alone show that `weak` holds wherever `strong` does.
    fn implies(&mut self, strong: Term, weak: Term) -> bool {
        if strong == weak {
            return true;
        }
        if let Some(&known) = self.implications.get(&(strong, weak)) {
            return known;
        }
        let follows = stack::deeper(|| {
            self.follows_by_shape(true, strong, weak) || self.follows_by_shape(false, weak, strong)
        });
        self.implications.insert((strong, weak), follows);
        follows
    }

    /// The rules that take `own` apart, as the premise if `forwards` and else as the conclusion.
    fn follows_by_shape(&mut self, forwards: bool, own: Term, other: Term) -> bool {
        let entails = |terms: &mut Self, part| terms.entails(forwards, part, other);
        match (self.shape(own).clone(), self.shape(other).clone()) {
            (Shape::Constant(value), _) => value != forwards,
            (Shape::Literal(_), _) => false,
            (Shape::Join(_, parts), _) if parts.len() > MOST_COMPARED => false,
            (Shape::Join(all, parts), _) if all == forwards => {
                parts.into_iter().any(|part| entails(self, part))
            }
            (Shape::Join(_, parts), _) => parts.into_iter().all(|part| entails(self, part)),
            (Shape::Next(inner), Shape::Next(later)) => self.entails(forwards, inner, later),
            (Shape::Next(inner), _) => self.absorbs(other, forwards) && entails(self, inner),
            (Shape::Binary(until, left, right), shape) => {
                let needs_left = until == forwards && !self.absorbs(other, forwards);
                entails(self, right) && (!needs_left || entails(self, left))
                    || matches!(shape, Shape::Binary(same, hold, goal) if same == until
                        && self.entails(forwards, left, hold)
                        && self.entails(forwards, right, goal))
            }
        }
    }
}
