//! A CTL formula in terms of the three operators that one path can show to hold.

use crate::logic::{Formula, Node, Paths};

/// A position among the [`Terms`].
pub(super) type TermId = usize;

pub(super) enum Term {
    Predicate,
    Not(TermId),
    /// Those that need no search come first.
    All(Vec<TermId>),
    Next(TermId),
    Until {
        hold: TermId,
        goal: TermId,
    },
    Always(TermId),
}

#[derive(Default)]
pub(super) struct Terms {
    terms: Vec<Term>,
    /// Each term without its temporal operators, for a search to steer by.
    gists: Vec<Formula>,
}

impl Terms {
    pub(super) fn len(&self) -> usize {
        self.terms.len()
    }

    pub(super) fn term(&self, id: TermId) -> &Term {
        &self.terms[id]
    }

    pub(super) fn gist(&self, id: TermId) -> &Formula {
        &self.gists[id]
    }

    pub(super) fn add(&mut self, formula: &Formula) -> TermId {
        formula.descend(|| self.add_operator(formula))
    }

    fn add_operator(&mut self, formula: &Formula) -> TermId {
        let anything = Formula::constant(true);
        match formula.node() {
            _ if !formula.is_temporal() => self.push(Term::Predicate, formula.clone()),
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
            Node::Finally(Paths::Some, goal) => self.add_until(&anything, goal),
            Node::Until(Paths::Some, hold, goal) => self.add_until(hold, goal),
            Node::Next(Paths::All, inner) => self.add_dual(inner, Term::Next),
            Node::Finally(Paths::All, inner) => self.add_dual(inner, Term::Always),
            Node::Globally(Paths::All, inner) => {
                let hold = self.add(&anything);
                self.add_dual(inner, |goal| Term::Until { hold, goal })
            }
            Node::Until(Paths::All, hold, goal) => {
                let (broken, waiting) = (self.add_negated(hold), self.add_negated(goal));
                let goal = self.all(vec![broken, waiting]);
                let fails = self.over(goal, |goal| Term::Until {
                    hold: waiting,
                    goal,
                });
                let never = self.over(waiting, Term::Always);
                let parts = vec![self.not(fails), self.not(never)];
                self.all(parts)
            }
            _ => unreachable!("only valid formulas are checked"),
        }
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

    fn add_until(&mut self, hold: &Formula, goal: &Formula) -> TermId {
        let hold = self.add(hold);
        self.add_over(goal, |goal| Term::Until { hold, goal })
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

    pub(super) fn is_predicate(&self, id: TermId) -> bool {
        match self.terms[id] {
            Term::Not(inner) => self.is_predicate(inner),
            ref term => matches!(term, Term::Predicate),
        }
    }

    fn push(&mut self, term: Term, gist: Formula) -> TermId {
        // A gist only steers, so one that costs too much to look at is as good as none.
        let affordable = matches!(term, Term::Predicate) || gist.size() < 1000;
        self.gists.push(if affordable {
            gist
        } else {
            Formula::constant(true)
        });
        self.terms.push(term);
        self.terms.len() - 1
    }
}
