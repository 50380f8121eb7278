//! Making a counterexample smaller: first its threads, then its steps.
//!
//! Three methods take turns, each round with more steps. Trimming leaves out what the run can do
//! without. The searches try the machine with fewer threads, and prove that it is safe if they
//! fail. The search for the [cheapest](super::cheapest) run settles both figures if it ends.

use std::sync::Arc;

use super::cheapest::Cheapest;
use super::searches::Searches;
use crate::Result;
use crate::base::Meter;
use crate::counters::report::Claim;
use crate::counters::{
    CounterMachine, MachineBuilder, Minimality, Region, SumRange, VariableId, Witness, certify,
};

/// The steps of each method in the first round, and their growth from round to round.
const TURNS: (usize, usize) = (1 << 13, 4);
/// The most initial regions of a machine with a limit on its threads.
const MAX_STARTS: usize = 1 << 12;

/// Threads, and then steps.
pub(super) type Cost = (u128, u64);

/// What counts towards the size of a run.
pub(in crate::counters) struct Prices {
    /// Each token at the start, in the variables from this one on, is a thread.
    pub(in crate::counters) first_counted: usize,
    /// By rule, the threads that it starts and the steps that it shows as.
    pub(in crate::counters) rules: Vec<(u32, u32)>,
}

impl Prices {
    fn of(machine: &CounterMachine) -> Self {
        match &machine.origin {
            Some(origin) => origin.prices(),
            None => Self {
                first_counted: 0,
                rules: vec![(0, 1); machine.rules.len()],
            },
        }
    }

    pub(super) fn starts_threads(&self) -> bool {
        self.rules.iter().any(|price| price.0 > 0)
    }

    pub(super) fn after(&self, (threads, steps): Cost, rule: usize) -> Cost {
        let (started, shown) = self.rules[rule];
        (threads + u128::from(started), steps + u64::from(shown))
    }

    pub(super) fn cost(&self, initial: &[u64], rules: &[usize]) -> Cost {
        let threads = initial[self.first_counted..]
            .iter()
            .copied()
            .map(u128::from);
        (rules.iter()).fold((threads.sum(), 0), |cost, &rule| self.after(cost, rule))
    }
}

/// The smallest run so far, and what is known about smaller ones.
pub(super) struct Best {
    pub(super) initial: Vec<u64>,
    pub(super) rules: Vec<usize>,
    pub(super) cost: Cost,
    /// No run has fewer threads.
    pub(super) least_threads: u128,
    pub(super) is_shortest: bool,
}

struct Shrinker<'a> {
    machine: &'a CounterMachine,
    prices: &'a Prices,
    meter: &'a Meter,
    best: Best,
    /// What is left of this turn.
    steps: usize,
}

/// A smaller run, if turns of up to `effort` steps find one. The end of the budget only cuts them short.
pub(super) fn shrink(
    machine: &CounterMachine,
    witness: &Witness,
    effort: usize,
    meter: &Meter,
) -> (Option<Claim>, Minimality) {
    let prices = &Prices::of(machine);
    let least = |region: &Region| {
        let counted =
            (region.bounds().iter()).filter(|it| it.variable.index() >= prices.first_counted);
        counted.map(|bound| u128::from(bound.low)).sum()
    };
    let best = Best {
        cost: prices.cost(&witness.initial, &witness.rules),
        initial: witness.initial.clone(),
        rules: witness.rules.clone(),
        least_threads: machine.initial.iter().map(least).min().unwrap_or(0),
        is_shortest: false,
    };
    let mut shrinker = Shrinker {
        machine,
        prices,
        meter,
        best,
        steps: 0,
    };
    let _ = shrinker.run(effort);
    let Best {
        initial,
        rules,
        cost,
        least_threads,
        is_shortest,
    } = shrinker.best;
    let minimality = match least_threads >= cost.0 {
        _ if is_shortest => Minimality::ThreadsAndSteps,
        true => Minimality::Threads,
        false => Minimality::Unproved,
    };
    let is_new = (&initial, &rules) != (&witness.initial, &witness.rules);
    (
        is_new.then_some(Claim::Unsafe { initial, rules }),
        minimality,
    )
}

impl Shrinker<'_> {
    fn run(&mut self, effort: usize) -> Result<()> {
        let cheapest = Cheapest::new(self.machine, self.prices);
        let (mut turn, mut trimmed) = (TURNS.0.min(effort), None);
        while turn > 0 {
            if trimmed != Some(self.best.cost) {
                self.steps = turn / 2;
                self.trim()?;
                trimmed = (self.steps > 0).then_some(self.best.cost);
            }
            cheapest.search(&mut self.best, turn, &self.meter.scoped())?;
            if self.best.is_shortest {
                break;
            }
            self.steps = turn / 2;
            while self.best.least_threads < self.best.cost.0 && self.try_fewer_threads()? {
                self.trim()?;
            }
            turn = match turn < effort {
                true => turn.saturating_mul(TURNS.1).min(effort),
                false => 0,
            };
        }
        Ok(())
    }

    /// Whether the turn goes on after so many `steps`.
    fn spend(&mut self, steps: usize) -> Result<bool> {
        self.meter.spend(steps)?;
        self.steps = self.steps.saturating_sub(steps);
        Ok(self.steps > 0)
    }

    /// Leaves out stretches of the run, and then tokens of its start, for as long as that helps.
    fn trim(&mut self) -> Result<()> {
        let mut before = None;
        while before.replace(self.best.cost) != Some(self.best.cost) {
            let mut length = self.best.rules.len();
            while length > 0 {
                let mut end = self.best.rules.len();
                while end > 0 && self.spend(self.best.rules.len() / 8)? {
                    let (rules, start) = (&self.best.rules, end.saturating_sub(length));
                    let rest = [&rules[..start], &rules[end..]].concat();
                    self.attempt(self.best.initial.clone(), &rest)?;
                    end = start.min(self.best.rules.len());
                }
                length /= 2;
            }
            let mut regions = self.machine.initial.iter();
            let Some(region) = regions.find(|region| region.contains(&self.best.initial)) else {
                break;
            };
            for variable in self.prices.first_counted..self.best.initial.len() {
                let low = region.bound(VariableId::new(variable)).low;
                let mut cut = self.best.initial[variable] - low;
                while cut > 0 && self.steps > 0 {
                    let mut initial = self.best.initial.clone();
                    initial[variable] -= cut;
                    cut = match self.attempt(initial, &self.best.rules.clone())? {
                        true => cut.min(self.best.initial[variable] - low),
                        false => cut / 2,
                    };
                }
            }
        }
        Ok(())
    }

    /// Fires those of the `rules` that are enabled in turn, and tells whether that gives a better run.
    fn attempt(&mut self, initial: Vec<u64>, rules: &[usize]) -> Result<bool> {
        let (machine, mut state, mut fired) = (self.machine, initial.clone(), Vec::new());
        let mut rules = rules.iter().copied();
        self.spend(1 + state.len() / 4)?;
        while !machine.targets.iter().any(|target| target.contains(&state)) {
            let mut work = machine.targets.len();
            let next = rules.find(|&rule| {
                work += 4;
                let rule = &machine.rules[rule];
                rule.guard.contains(&state) && rule.fire(&mut state).is_ok()
            });
            match (next, self.spend(work)?) {
                (Some(rule), true) => fired.push(rule),
                _ => return Ok(false),
            }
        }
        Ok(self.offer(initial, fired))
    }

    fn offer(&mut self, initial: Vec<u64>, rules: Vec<usize>) -> bool {
        let cost = self.prices.cost(&initial, &rules);
        let is_better = cost < self.best.cost;
        if is_better {
            (self.best.initial, self.best.rules, self.best.cost) = (initial, rules, cost);
        }
        is_better
    }

    /// Decides the machine with one thread less than the best run has, and tells whether that gave
    /// a better run.
    fn try_fewer_threads(&mut self) -> Result<bool> {
        let meter = self.meter.scoped();
        if !self.spend(16 * (self.machine.size() + self.machine.variable_count()))? {
            return Ok(false);
        }
        let Some(limited) = self.limited(self.best.cost.0 - 1, &meter)?.map(Arc::new) else {
            return Ok(false);
        };
        let mut searches = Searches::new(Arc::clone(&limited), &meter)?;
        while self.spend(searches.steps())? {
            match searches.take_turn()? {
                Some(Claim::Safe(certificate)) => {
                    certify::check(&limited, &certificate, &meter)?;
                    self.best.least_threads = self.best.cost.0;
                    break;
                }
                Some(Claim::Unsafe { mut initial, rules }) => {
                    initial.truncate(self.machine.variable_count());
                    let run = self.machine.replay(initial, rules)?;
                    return Ok(self.offer(run.initial, run.rules));
                }
                None => {}
            }
        }
        Ok(false)
    }

    /// The machine whose runs have at most so many `threads`, unless it has too many initial regions.
    fn limited(&mut self, threads: u128, meter: &Meter) -> Result<Option<CounterMachine>> {
        meter.charge(self.machine.bytes())?;
        let mut builder = MachineBuilder {
            machine: self.machine.clone(),
        };
        if self.prices.starts_threads() {
            // The threads that may still be started. No counter of a thread has such a name.
            let spare = builder.variable("");
            for (rule, &(started, _)) in builder.machine.rules.iter_mut().zip(&self.prices.rules) {
                if started > 0 {
                    *rule = std::mem::take(rule).shift(spare, -i64::from(started));
                    rule.guard = std::mem::take(&mut rule.guard).at_least(spare, started.into());
                }
            }
        }
        let mut machine = builder.machine;
        let size = 1 + machine.variable_count();
        let most = MAX_STARTS.min(self.steps / size);
        for region in std::mem::take(&mut machine.initial) {
            let counted = machine.variables().skip(self.prices.first_counted);
            let (fixed, free): (Vec<_>, Vec<_>) = counted
                .map(|it| region.bound(it))
                .partition(|it| it.low == it.high);
            let fixed: i128 = fixed.iter().map(|bound| i128::from(bound.low)).sum();
            let terms = Vec::from_iter(free.iter().map(|bound| (bound.variable, 1)));
            let sum = SumRange {
                terms: &terms,
                low: 0,
                high: Some(threads as i128 - fixed),
            };
            sum.split(region, &mut machine.initial, most, meter)?;
        }
        self.spend(size * machine.initial.len())?;
        Ok((machine.initial.len() < most).then_some(machine))
    }
}
