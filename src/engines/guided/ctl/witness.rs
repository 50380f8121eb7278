//! Reads a run off the paths that the searches have found.

use std::sync::Arc;

use hashbrown::HashMap;

use super::LocalSearch;
use super::terms::Term;
use crate::net::Trace;

impl LocalSearch {
    /// The run that shows as much of the verdict as one can, unless that rests on all paths, or the
    /// run is too long.
    pub(super) fn witness(&mut self, mut holds: bool) -> Option<Trace> {
        let terms = Arc::clone(&self.terms);
        let (mut term, mut state, mut begun) = (terms.root, 0, false);
        let (mut run, mut positions) = (Vec::new(), HashMap::new());
        loop {
            match (terms.term(term), self.labels.path(term, state)) {
                (&Term::Not(inner), _) => (term, holds) = (inner, !holds),
                (Term::All(parts), _) => {
                    self.go_to(state);
                    let tells = |&part: &usize| {
                        self.glance(part, Some(state)) == Some(holds)
                            && !(holds && terms.is_predicate(part))
                    };
                    let Some(part) = parts.iter().copied().find(tells) else {
                        break;
                    };
                    term = part;
                }
                (Term::Predicate(_), _) => break,
                _ if !holds => break,
                (Term::Until(until), None) => (term, begun) = (until.goal, true),
                (_, None) => return Some(Trace::new(run)),
                (shown, Some((leaps, next))) => {
                    if let Some(start) = positions.insert((term, state), run.len()) {
                        let cycle = run.split_off(start);
                        return Some(Trace::lasso(run, &cycle));
                    }
                    for &(transition, times) in &self.labels.leaps[leaps] {
                        if run.len() + times as usize > self.longest_witness {
                            return None;
                        }
                        run.extend(std::iter::repeat_n(transition, times as usize));
                    }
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
