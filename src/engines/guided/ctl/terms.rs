//! A CTL formula in terms of the three operators that one path can show to hold.

use foldhash::HashMap;

use crate::logic::{Formula, Limit, Node, Paths};
use crate::net::Net;

/// A position among the [`Terms`]. A term comes after its operands.
pub(super) type TermId = usize;

pub(super) enum Term {
    /// With its position among the predicates.
    Predicate(usize),
    Not(TermId),
    /// Those that need no search come first.
    All(Vec<TermId>),
    Next(TermId),
    Until(Until),
    Always(TermId),
}

pub(super) struct Until {
    /// `None` for `EF`, which lets any path through.
    pub(super) hold: Option<TermId>,
    pub(super) goal: TermId,
    /// A predicate that holds wherever the goal does.
    pub(super) around_goal: Formula,
}

pub(super) struct Terms {
    net: Net,
    pub(super) formula: Formula,
    pub(super) root: TermId,
    pub(super) predicates: Vec<Formula>,
    terms: Vec<Term>,
    /// Each term without its temporal operators, for a search to steer by.
    gists: Vec<Formula>,
    /// The term for each part of the formula, by that part's address.
    parts: HashMap<usize, TermId>,
}

fn address(part: &Formula) -> usize {
    std::ptr::from_ref(part.node()).addr()
}

impl Terms {
    pub(super) fn new(net: &Net, formula: &Formula) -> Self {
        let mut terms = Self {
            net: net.clone(),
            formula: formula.clone(),
            root: 0,
            predicates: Vec::new(),
            terms: Vec::new(),
            gists: Vec::new(),
            parts: HashMap::default(),
        };
        terms.root = terms.add(formula);
        terms
    }

    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }

    #[inline]
    pub(super) fn term(&self, id: TermId) -> &Term {
        &self.terms[id]
    }

    pub(super) fn gist(&self, id: TermId) -> &Formula {
        &self.gists[id]
    }

    pub(super) fn find(&self, part: &Formula) -> Option<TermId> {
        self.parts.get(&address(part)).copied()
    }

    fn add(&mut self, formula: &Formula) -> TermId {
        self.find(formula).unwrap_or_else(|| {
            let id = formula.descend(|| self.add_operator(formula));
            self.parts.insert(address(formula), id);
            id
        })
    }

    fn add_operator(&mut self, formula: &Formula) -> TermId {
        match formula.node() {
            _ if !formula.is_temporal() => {
                self.predicates.push(formula.clone());
                self.push(Term::Predicate(self.predicates.len() - 1), formula.clone())
            }
            Node::Not(inner) => self.add_negated(inner),
            Node::And(parts) => {
                let parts = parts.iter().map(|part| self.add(part)).collect();
                self.all(parts)
            }
            Node::Or(parts) => {
                let parts = parts.iter().map(|part| self.add_negated(part)).collect();
                let none = self.all(parts);
                self.not(none)
            }
            Node::Next(Paths::Some, inner) => self.add_over(inner, Term::Next),
            Node::Globally(Paths::Some, inner) => self.add_over(inner, Term::Always),
            Node::Finally(Paths::Some, goal) => self.add_until(None, goal),
            Node::Until(Paths::Some, hold, goal) => self.add_until(Some(hold), goal),
            Node::Next(Paths::All, inner) => self.add_dual(inner, Term::Next),
            Node::Finally(Paths::All, inner) => self.add_dual(inner, Term::Always),
            Node::Globally(Paths::All, inner) => {
                let goal = self.add_negated(inner);
                let fails = self.until(None, goal, self.around_negation(inner));
                self.not(fails)
            }
            Node::Until(Paths::All, hold, goal) => {
                let around = self.around_negation(hold) & self.around_negation(goal);
                let (broken, waiting) = (self.add_negated(hold), self.add_negated(goal));
                let goal = self.all(vec![broken, waiting]);
                let fails = self.until(Some(waiting), goal, around);
                let never = self.over(waiting, Term::Always);
                let parts = vec![self.not(fails), self.not(never)];
                self.all(parts)
            }
            _ => unreachable!("only valid formulas are checked"),
        }
    }

    fn around_negation(&self, formula: &Formula) -> Formula {
        !formula.predicate_at(Limit::Below, &self.net)
    }

    fn add_negated(&mut self, formula: &Formula) -> TermId {
        let inner = self.add(formula);
        self.not(inner)
    }

    fn add_over(&mut self, inner: &Formula, make: impl FnOnce(TermId) -> Term) -> TermId {
        let inner = self.add(inner);
        self.over(inner, make)
    }

    fn add_dual(&mut self, inner: &Formula, make: impl FnOnce(TermId) -> Term) -> TermId {
        let inner = self.add_negated(inner);
        let some = self.over(inner, make);
        self.not(some)
    }

    fn add_until(&mut self, hold: Option<&Formula>, goal: &Formula) -> TermId {
        let around = goal.predicate_at(Limit::Above, &self.net);
        let (hold, goal) = (hold.map(|hold| self.add(hold)), self.add(goal));
        self.until(hold, goal, around)
    }

    fn until(&mut self, hold: Option<TermId>, goal: TermId, around_goal: Formula) -> TermId {
        let until = Until {
            hold,
            goal,
            around_goal: affordable(around_goal, usize::MAX),
        };
        self.push(Term::Until(until), self.gists[goal].clone())
    }

    fn over(&mut self, inner: TermId, make: impl FnOnce(TermId) -> Term) -> TermId {
        self.push(make(inner), self.gists[inner].clone())
    }

    fn not(&mut self, inner: TermId) -> TermId {
        match self.terms[inner] {
            Term::Not(positive) => positive,
            _ => self.push(Term::Not(inner), !self.gists[inner].clone()),
        }
    }

    fn all(&mut self, mut parts: Vec<TermId>) -> TermId {
        parts.sort_by_key(|&part| !self.is_predicate(part));
        let gist = Formula::all(parts.iter().map(|&part| self.gists[part].clone()));
        self.push(Term::All(parts), gist)
    }

    /// Whether the term is one of the predicates, or the negation of one.
    pub(super) fn is_predicate(&self, id: TermId) -> bool {
        match self.terms[id] {
            Term::Not(inner) => self.is_predicate(inner),
            ref term => matches!(term, Term::Predicate(_)),
        }
    }

    /// The term as a predicate, if it is one that changes only with the tokens of its own places.
    pub(super) fn as_local_predicate(&self, id: TermId) -> Option<Formula> {
        match self.terms[id] {
            Term::Not(inner) if self.is_predicate(inner) => {
                self.as_local_predicate(inner).map(|inner| !inner)
            }
            Term::Predicate(at) => Some(self.predicates[at].clone()),
            Term::All(ref parts) if parts.iter().all(|&part| self.is_predicate(part)) => {
                let parts = parts.iter().map(|&part| self.as_local_predicate(part));
                Some(Formula::all(parts.collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
        .filter(|predicate| *predicate.node() != Node::TooLarge && !predicate.asks_for_deadlock())
    }

    fn push(&mut self, term: Term, gist: Formula) -> TermId {
        // A gist only steers, so one that costs too much to look at is as good as none.
        self.gists.push(affordable(gist, 1000));
        self.terms.push(term);
        self.terms.len() - 1
    }
}

fn affordable(predicate: Formula, size: usize) -> Formula {
    match *predicate.node() != Node::TooLarge && predicate.size() <= size {
        true => predicate,
        false => Formula::constant(true),
    }
}
