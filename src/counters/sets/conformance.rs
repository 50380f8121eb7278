//! A test of a provider against the contract of [`Sets`], state by state on small random sets.

use fastrand::Rng;

use super::{Allowance, Sets};
use crate::base::Budget;
use crate::counters::{Bound, Region, Rule, VariableId};
use crate::{Error, ErrorKind, Result};

const VARIABLES: usize = 3;
/// Bounds stay below 4, so the values below this one tell all of their sets apart.
const VALUES: u64 = 6;
const ROUNDS: u64 = 100;

/// Tests every service of `sets` on a fixed series of small sets and rules.
///
/// A breach of the contract is an error of kind [`ErrorKind::Callback`] that names the service.
///
/// ```
/// use placet::backward::{Antichains, check_sets};
///
/// check_sets(&mut Antichains::new(), &placet::run::Budget::new())?;
/// # Ok::<(), placet::Error>(())
/// ```
pub fn check_sets<S: Sets>(sets: &mut S, budget: &Budget) -> Result<()> {
    sets.begin(VARIABLES)?;
    let mut trial = Trial {
        sets,
        allowance: &Allowance::new(budget),
        round: 0,
    };
    let empty = trial.sets.empty(trial.allowance)?;
    trial.expect("empty", &empty, |_| false)?;
    for round in 0..ROUNDS {
        trial.round = round;
        let mut random = Rng::with_seed(round);
        trial.algebra(&mut random)?;
        trial.predecessors(&mut random)?;
    }
    Ok(())
}

struct Trial<'a, S> {
    sets: &'a mut S,
    allowance: &'a Allowance,
    round: u64,
}

impl<S: Sets> Trial<'_, S> {
    fn algebra(&mut self, random: &mut Rng) -> Result<()> {
        let (left, mut right) = (regions(random), regions(random));
        if random.bool() {
            // Halves, which cover the left operand only together.
            let (variable, middle) = (VariableId::new(random.usize(..VARIABLES)), random.u64(..3));
            right.extend(
                left.iter()
                    .map(|region| region.clone().at_most(variable, middle)),
            );
            right.extend(
                left.iter()
                    .map(|region| region.clone().at_least(variable, middle + 1)),
            );
            right.retain(|region| !region.is_empty());
        }
        let first = self.sets.represent(&left, self.allowance)?;
        let second = self.sets.represent(&right, self.allowance)?;
        self.expect("represent", &first, |state| holds(&left, state))?;
        let common = self.sets.intersect(&first, &second, self.allowance)?;
        self.expect("intersect", &common, |state| {
            holds(&left, state) && holds(&right, state)
        })?;

        let only_left = |state: &[u64]| holds(&left, state) && !holds(&right, state);
        let some_left = states().any(|state| only_left(&state));
        let rest = self.sets.difference(&first, &second, self.allowance)?;
        self.expect_between("difference", &rest, only_left, |state| {
            some_left && holds(&left, state)
        })?;

        let either = self.sets.union(first, &second, self.allowance)?;
        self.expect("union", &either, |state| {
            holds(&left, state) || holds(&right, state)
        })?;
        self.expect("union, in its right operand,", &second, |state| {
            holds(&right, state)
        })
    }

    fn predecessors(&mut self, random: &mut Rng) -> Result<()> {
        let (goal, rules) = (regions(random), [rule(random), rule(random)]);
        let leads = |rule: &Rule, state: &[u64]| {
            let mut next = state.to_vec();
            rule.fire(&mut next).is_ok() && holds(&goal, &next)
        };
        let set = self.sets.represent(&goal, self.allowance)?;
        let before = self.sets.pre(&rules[0], &set, self.allowance)?;
        self.expect("pre", &before, |state| leads(&rules[0], state))?;
        let before = self.sets.pre_all(&rules, &set, self.allowance)?;
        self.expect("pre_all", &before, |state| {
            rules.iter().any(|rule| leads(rule, state))
        })
    }

    fn expect(
        &mut self,
        service: &str,
        set: &S::Set,
        member: impl Fn(&[u64]) -> bool,
    ) -> Result<()> {
        self.expect_between(service, set, &member, &member)
    }

    fn expect_between(
        &mut self,
        service: &str,
        set: &S::Set,
        must: impl Fn(&[u64]) -> bool,
        may: impl Fn(&[u64]) -> bool,
    ) -> Result<()> {
        self.allowance.meter.poll()?;
        let listed = self.sets.regions(set, usize::MAX, self.allowance)?;
        let wrong = |state: &[u64; VARIABLES]| {
            if holds(&listed, state) {
                !may(state)
            } else {
                must(state)
            }
        };
        let fault = if listed.iter().any(Region::is_empty) {
            "regions lists an empty region".to_owned()
        } else if let Some(state) = states().find(wrong) {
            format!("{service} is wrong about the state {state:?}")
        } else if self.sets.is_empty(set, self.allowance)? != listed.is_empty() {
            format!("is_empty is wrong about a result of {service}")
        } else {
            return Ok(());
        };
        Err(Error::new(
            ErrorKind::Callback,
            format!("{fault}, in round {} of the check", self.round),
        ))
    }
}

fn holds(regions: &[Region], state: &[u64]) -> bool {
    regions.iter().any(|region| region.contains(state))
}

fn states() -> impl Iterator<Item = [u64; VARIABLES]> {
    (0..VALUES.pow(VARIABLES as u32))
        .map(|code| std::array::from_fn(|at| code / VALUES.pow(at as u32) % VALUES))
}

fn region(random: &mut Rng) -> Region {
    let bound = |index| {
        let low = random.u64(..5).saturating_sub(2);
        Bound::new(
            VariableId::new(index),
            low,
            (random.u8(..4) == 0).then(|| low + random.u64(..2)),
        )
    };
    (0..VARIABLES).map(bound).collect()
}

fn regions(random: &mut Rng) -> Vec<Region> {
    (0..random.usize(..4)).map(|_| region(random)).collect()
}

fn rule(random: &mut Rng) -> Rule {
    (0..VARIABLES)
        .map(VariableId::new)
        .fold(Rule::new(region(random)), |rule, variable| {
            let constant = random.i64(-1..=2);
            match random.u8(..3) {
                0 => rule,
                1 => rule.shift(variable, constant),
                _ => {
                    let terms = (0..random.usize(..4))
                        .map(|_| (VariableId::new(random.usize(..VARIABLES)), 1));
                    rule.assign(variable, terms, constant)
                }
            }
        })
}
