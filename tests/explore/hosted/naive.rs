//! A checker that follows the definitions, on a graph that is listed with no packing or reduction.

use std::collections::{BTreeSet, HashMap};

use placet::logic::{Formula, FormulaView};
use placet::net::Fairness;

pub(super) type States = Vec<bool>;

pub(super) struct Naive {
    pub(super) states: Vec<Vec<u64>>,
    /// By state, each step's group and target.
    pub(super) steps: Vec<Vec<(usize, usize)>>,
    /// Whether some step has no result.
    pub(super) fails: bool,
}

/// The value of a comparison in a state.
pub(super) type Compare<'a> = &'a dyn Fn(&Formula, &[u64]) -> bool;

impl Naive {
    /// `successors` gives a group's steps, or `None` if it fails.
    pub(super) fn explore(
        initial: Vec<u64>,
        groups: usize,
        successors: impl Fn(usize, &[u64]) -> Option<Vec<Vec<u64>>>,
    ) -> Self {
        let mut numbers = HashMap::from([(initial.clone(), 0)]);
        let (mut states, mut steps, mut fails) = (vec![initial], Vec::new(), false);
        while let Some(state) = states.get(steps.len()).cloned() {
            let mut own = Vec::new();
            for group in 0..groups {
                let found = successors(group, &state);
                fails |= found.is_none();
                for next in found.unwrap_or_default() {
                    let target = *numbers.entry(next.clone()).or_insert(states.len());
                    states.extend((target == states.len()).then_some(next));
                    own.push((group, target));
                }
            }
            steps.push(own);
        }
        Self {
            states,
            steps,
            fails,
        }
    }

    fn each(&self, test: impl Fn(usize) -> bool) -> States {
        (0..self.states.len()).map(test).collect()
    }

    pub(super) fn enables(&self, state: usize, group: usize) -> bool {
        self.steps[state].iter().any(|step| step.0 == group)
    }

    fn fixed_point(&self, start: bool, rule: impl Fn(usize, &States) -> bool) -> States {
        let mut set = self.each(|_| start);
        loop {
            let next = self.each(|state| rule(state, &set));
            if std::mem::replace(&mut set, next) == set {
                return set;
            }
        }
    }

    fn some(&self, state: usize, set: &States) -> bool {
        self.steps[state].iter().any(|step| set[step.1])
    }

    fn all(&self, state: usize, set: &States) -> bool {
        self.steps[state].iter().all(|step| set[step.1])
    }

    pub(super) fn reaching(&self, goal: &States) -> States {
        self.fixed_point(false, |state, set| goal[state] || self.some(state, set))
    }

    pub(super) fn satisfying(&self, formula: &Formula, compare: Compare) -> States {
        let of = |part| self.satisfying(part, compare);
        let is_dead = |state: usize| self.steps[state].is_empty();
        let until = |before: States, goal: States, for_all: bool| {
            self.fixed_point(false, |state, set| {
                let onwards = if for_all {
                    !is_dead(state) && self.all(state, set)
                } else {
                    self.some(state, set)
                };
                goal[state] || before[state] && onwards
            })
        };
        let test = |set: States, rule: &dyn Fn(usize, &States) -> bool| {
            self.each(|state| rule(state, &set))
        };
        let always = |kept: States, rule: &dyn Fn(usize, &States) -> bool| {
            self.fixed_point(true, |state, set| kept[state] && rule(state, set))
        };
        match formula.view() {
            FormulaView::Constant(value) => self.each(|_| value),
            FormulaView::AtMost(..) => self.each(|state| compare(formula, &self.states[state])),
            FormulaView::Enabled(named) => {
                self.each(|state| named.iter().any(|id| self.enables(state, id.index())))
            }
            FormulaView::Deadlock => self.each(is_dead),
            FormulaView::Not(inner) => test(of(inner), &|state, set| !set[state]),
            FormulaView::And(parts) | FormulaView::Or(parts) => {
                let settling = matches!(formula.view(), FormulaView::Or(_));
                let sets: Vec<States> = parts.iter().map(of).collect();
                self.each(|state| sets.iter().any(|set| set[state] == settling) == settling)
            }
            FormulaView::Ex(inner) => test(of(inner), &|state, set| self.some(state, set)),
            FormulaView::Ax(inner) => test(of(inner), &|state, set| self.all(state, set)),
            FormulaView::Ef(goal) => until(self.each(|_| true), of(goal), false),
            FormulaView::Af(goal) => until(self.each(|_| true), of(goal), true),
            FormulaView::Eg(kept) => always(of(kept), &|state, set| {
                is_dead(state) || self.some(state, set)
            }),
            FormulaView::Ag(kept) => always(of(kept), &|state, set| self.all(state, set)),
            FormulaView::Eu(before, goal) => until(of(before), of(goal), false),
            FormulaView::Au(before, goal) => until(of(before), of(goal), true),
            other => panic!("{other:?}"),
        }
    }

    /// The states that `source` reaches by at least one step `within`.
    fn beyond(&self, source: usize, within: &States) -> BTreeSet<usize> {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![source]);
        while let Some(state) = waiting.pop() {
            let targets = self.steps[state].iter().map(|step| step.1);
            waiting.extend(targets.filter(|&target| within[target] && seen.insert(target)));
        }
        seen
    }

    /// Whether a fair run can stay `within` from `state` on, and come back to it again and again.
    fn recurs(&self, state: usize, within: &States, fairness: &[Fairness]) -> bool {
        if !within[state] || self.steps[state].is_empty() {
            return within[state];
        }
        let is_state = self.each(|other| other == state);
        let returning = self.fixed_point(false, |other, set| {
            within[other] && (is_state[other] || self.some(other, set))
        });
        let mut cycle = self.beyond(state, within);
        cycle.retain(|&other| returning[other]);
        let fires = |group| {
            cycle
                .iter()
                .flat_map(|&other| &self.steps[other])
                .any(|step| step.0 == group && cycle.contains(&step.1))
        };
        for (group, &owed) in fairness
            .iter()
            .enumerate()
            .filter(|&(group, _)| !fires(group))
        {
            let enabling = cycle
                .iter()
                .filter(|&&other| self.enables(other, group))
                .count();
            if owed == Fairness::Weak && enabling == cycle.len() {
                return false;
            }
            if owed == Fairness::Strong && enabling > 0 {
                return self.recurs(
                    state,
                    &self.each(|other| within[other] && !self.enables(other, group)),
                    fairness,
                );
            }
        }
        !cycle.is_empty()
    }

    /// Whether a fair run reaches a state of `from`, stays `within` from there on, and is `often`
    /// in that set.
    pub(super) fn has_fair_run(
        &self,
        [from, within, often]: [&States; 3],
        fairness: &[Fairness],
    ) -> bool {
        let recurring = self.each(|state| often[state] && self.recurs(state, within, fairness));
        let leading = self.fixed_point(false, |state, set| {
            within[state] && (recurring[state] || self.some(state, set))
        });
        (0..self.states.len()).any(|state| from[state] && leading[state])
    }
}
