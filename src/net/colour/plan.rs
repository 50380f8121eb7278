//! The order in which a transition's variables get their values.
//!
//! Input arcs are matched against the colours that their places hold, as a database joins tables.
//! A variable that no arc settles takes the values that the guard leaves it.

use super::guard::Unknown;
use super::relation::Relation;
use super::{Transition, Turn, Value};
use crate::base::{Meter, Stop};
use crate::net::ArcKind;

/// Planning takes time cubic in the patterns. The rest of the inputs are tested afterwards.
const MOST_PATTERNS: usize = 24;

/// A colour that an input arc needs, whose columns are constants and turned variables.
pub(super) struct Pattern<'a> {
    pub(super) place: usize,
    pub(super) columns: &'a [Value],
}

/// The patterns of `transition`, and whether it needs no other colours.
pub(super) fn patterns(transition: &Transition) -> (Vec<Pattern<'_>>, bool) {
    let is_plain =
        |value: &Value| matches!(value, Value::Constant(_)) || value.as_turned_variable().is_some();
    let (mut patterns, mut is_all) = (Vec::new(), true);
    for arc in transition.arcs_of(ArcKind::Input) {
        for summand in arc.bag.summands() {
            match summand.as_tokens() {
                Some((_, columns)) if columns.iter().all(is_plain) => patterns.push(Pattern {
                    place: arc.place,
                    columns,
                }),
                _ => is_all = false,
            }
        }
    }
    patterns.sort_by_key(|pattern| {
        !pattern
            .columns
            .iter()
            .any(|value| value.has_variable(&mut |_| true))
    });
    is_all &= patterns.len() <= MOST_PATTERNS;
    patterns.truncate(MOST_PATTERNS);
    (patterns, is_all)
}

pub(super) enum Action<'a> {
    /// Goes through the colours of a place that agree with what is bound.
    Match {
        pattern: usize,
        place: usize,
        /// `None` if every column is in the key.
        index: Option<usize>,
        key: Vec<&'a Value>,
        /// A column, and the variable that it gives after a turn.
        binds: Vec<(usize, usize, Turn)>,
        /// Columns that repeat a variable which this very step binds.
        repeats: Vec<(usize, &'a Value)>,
    },
    /// Goes through the values of a variable that `conditions` leave.
    Choose {
        slot: usize,
        size: i64,
        bound: Vec<bool>,
        conditions: Vec<&'a Value>,
    },
}

pub(super) struct Step<'a> {
    pub(super) action: Action<'a>,
    /// The parts of the guard that can be tested after the action, and not before.
    pub(super) tests: Vec<&'a Value>,
}

pub(super) struct Plan<'a> {
    pub(super) steps: Vec<Step<'a>>,
    /// The parts of the guard that are tested on a whole binding.
    pub(super) last_tests: Vec<&'a Value>,
    pub(super) variables: usize,
}

impl<'a> Plan<'a> {
    /// A plan that begins with the pattern `first`, if there is one.
    pub(super) fn new(
        transition: &'a Transition,
        patterns: &[Pattern<'a>],
        first: usize,
        solves_guard: bool,
        relations: &mut [Relation],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let mut bound = vec![false; transition.domains.len()];
        let mut unmatched: Vec<usize> = (0..patterns.len()).collect();
        let mut untested: Vec<&Value> = transition.guard.iter().filter(|_| solves_guard).collect();
        let mut last_tests: Vec<&Value> = transition.guard.iter().collect();
        last_tests
            .retain(|part| !solves_guard || part.can_fail() || !part.has_variable(&mut |_| true));
        let mut steps = Vec::new();
        loop {
            meter.spend(transition.guard.len() * bound.len())?;
            let is_open = |value: &Value| value.has_variable(&mut |slot| !bound[slot]);
            let unknown = |slot: usize| Unknown {
                slot,
                size: transition.domains[slot].size,
                bound: &bound,
            };
            let rank = |&pattern: &usize| {
                let columns = patterns[pattern].columns;
                let open = columns.iter().filter(|value| is_open(value)).count();
                (pattern != first, open > 0, open == columns.len(), open)
            };
            let best = unmatched.iter().copied().min_by_key(rank);
            let mut free = (0..bound.len()).filter(|&slot| !bound[slot]);
            let fixed = || {
                free.clone()
                    .find(|&slot| untested.iter().any(|part| unknown(slot).is_fixed_by(part)))
            };
            let chosen = match best.as_ref().map(rank) {
                Some((false, ..) | (_, false, ..)) => None,
                Some(_) => fixed(),
                None => fixed().or_else(|| free.next()),
            };
            let action = if let Some(slot) = chosen {
                let mut conditions = untested.clone();
                conditions.retain(|part| part.has_variable(&mut |used| used == slot));
                untested.retain(|part| !unknown(slot).is_solved_in(part));
                let action = Action::Choose {
                    slot,
                    size: transition.domains[slot].size,
                    bound: bound.clone(),
                    conditions,
                };
                bound[slot] = true;
                action
            } else if let Some(pattern) = best {
                unmatched.retain(|&other| other != pattern);
                Action::matching(pattern, &patterns[pattern], &mut bound, relations, meter)?
            } else {
                return Ok(Self {
                    steps,
                    last_tests,
                    variables: bound.len(),
                });
            };
            let tests = untested
                .extract_if(.., |part| !part.has_variable(&mut |slot| !bound[slot]))
                .collect();
            steps.push(Step { action, tests });
        }
    }
}

impl<'a> Action<'a> {
    fn matching(
        number: usize,
        pattern: &Pattern<'a>,
        bound: &mut [bool],
        relations: &mut [Relation],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let (mut keyed, mut binds, mut repeats) = (Vec::new(), Vec::new(), Vec::new());
        for (column, value) in pattern.columns.iter().enumerate() {
            match value.as_turned_variable() {
                Some((slot, _)) if binds.iter().any(|&(_, earlier, _)| earlier == slot) => {
                    repeats.push((column, value))
                }
                Some((slot, turn)) if !bound[slot] => binds.push((column, slot, turn.inverse())),
                _ => keyed.push(column),
            }
        }
        binds.iter().for_each(|&(_, slot, _)| bound[slot] = true);
        let index = (!binds.is_empty()).then(|| relations[pattern.place].index_on(&keyed, meter));
        Ok(Self::Match {
            pattern: number,
            place: pattern.place,
            index: index.transpose()?,
            key: keyed
                .iter()
                .map(|&column| &pattern.columns[column])
                .collect(),
            binds,
            repeats,
        })
    }
}
