//! The checker of certificates. It shares the model's types with the searches, and no logic.
//!
//! Call a state *excluded* if it breaks an inequality or lies in a region. A certificate is valid if
//! no initial state is excluded, every target state is, no rule leads out of the inequalities, and
//! every predecessor of a region is excluded. By induction no reachable state is then excluded.

use hashbrown::HashMap;

use super::spec::Shown;
use super::{Bound, Certificate, CounterMachine, Region, Rule, Update, VariableId};
use crate::base::Meter;
use crate::net::{MAX_TOKENS, OMEGA};
use crate::{Error, Result};

pub(super) fn check(
    machine: &CounterMachine,
    certificate: &Certificate,
    meter: &Meter,
) -> Result<()> {
    let mut checker = Checker::new(machine, certificate, meter);
    machine
        .initial
        .iter()
        .try_for_each(|initial| checker.check_initial(initial))?;
    for target in &machine.targets {
        if !checker.excludes(target.clone(), Vec::new())? {
            return Err(Error::invalid(format!(
                "the target `{}` is not excluded",
                Shown(machine, target)
            )));
        }
    }
    let mut writers = vec![Vec::new(); machine.variable_count()];
    for (position, rule) in machine.rules.iter().enumerate() {
        if checker.check_rule(position, rule)? {
            rule.updates
                .iter()
                .for_each(|update| writers[update.variable.index()].push((position, update)));
        }
    }
    let mut regions = certificate
        .regions
        .iter()
        .filter(|region| !region.is_empty());
    regions.try_for_each(|region| checker.check_closed(region, &writers))
}

/// The demand that `update`, with its first `settled` terms worth `offset`, lands within `bound`.
#[derive(Clone, Copy)]
struct Demand<'a> {
    update: &'a Update,
    bound: Bound,
    settled: usize,
    offset: i128,
}

struct Checker<'a> {
    machine: &'a CounterMachine,
    certificate: &'a Certificate,
    meter: &'a Meter,
    /// For each variable, the inequalities that it occurs in, with its weight.
    weights: Vec<Vec<(usize, u64)>>,
    /// Zero between two uses.
    totals: Vec<u128>,
    /// A trie over the variables that a region needs positive, and the regions at each node.
    edges: HashMap<(usize, VariableId), usize>,
    leaves: Vec<Vec<&'a Region>>,
}

impl<'a> Checker<'a> {
    fn new(machine: &'a CounterMachine, certificate: &'a Certificate, meter: &'a Meter) -> Self {
        let mut weights = vec![Vec::new(); machine.variable_count()];
        for (position, inequality) in certificate.inequalities.iter().enumerate() {
            for &(variable, weight) in &inequality.terms {
                weights[variable.index()].push((position, weight));
            }
        }
        let (mut edges, mut leaves) = (HashMap::new(), vec![Vec::new()]);
        for region in &certificate.regions {
            let mut node = 0;
            for bound in region.bounds().iter().filter(|bound| bound.low > 0) {
                node = *edges.entry((node, bound.variable)).or_insert_with(|| {
                    leaves.push(Vec::new());
                    leaves.len() - 1
                });
            }
            leaves[node].push(region);
        }
        let totals = vec![0; certificate.inequalities.len()];
        Self {
            machine,
            certificate,
            meter,
            weights,
            totals,
            edges,
            leaves,
        }
    }

    fn check_initial(&self, initial: &Region) -> Result<()> {
        for inequality in &self.certificate.inequalities {
            self.meter.spend(inequality.terms.len())?;
            let most = |&(variable, weight): &(VariableId, u64)| {
                u128::from(weight) * u128::from(initial.bound(variable).high)
            };
            if inequality.terms.iter().map(most).sum::<u128>() > u128::from(inequality.limit) {
                let (sum, limit) = (Shown(self.machine, &inequality.terms[..]), inequality.limit);
                return Err(Error::invalid(format!(
                    "an initial state breaks `{sum} <= {limit}`"
                )));
            }
        }
        for region in &self.certificate.regions {
            self.meter.spend(region.bounds().len())?;
            let overlaps = |bound: &Bound| !bound.meet(&initial.bound(bound.variable)).is_empty();
            if region.bounds().iter().all(overlaps) {
                let region = Shown(self.machine, region);
                return Err(Error::invalid(format!(
                    "an initial state lies in `{region}`"
                )));
            }
        }
        Ok(())
    }

    /// Confirms that the rule raises no inequality's sum, and tells whether it can fire at all.
    fn check_rule(&mut self, position: usize, rule: &Rule) -> Result<bool> {
        let mut enabled = rule.guard.clone();
        for update in &rule.updates {
            if let ([(source, weight)], ..0) = (&update.terms[..], update.constant) {
                enabled =
                    enabled.at_least(*source, update.constant.unsigned_abs().div_ceil(*weight));
            }
        }
        if enabled.is_empty() || self.breaks_inequality(&enabled)? {
            return Ok(false);
        }
        // The change of each sum, as a coefficient for each variable and a constant under `None`.
        let mut changes: Vec<(usize, Option<VariableId>, i128)> = Vec::new();
        for update in &rule.updates {
            for &(inequality, weight) in &self.weights[update.variable.index()] {
                self.meter.spend(2 + update.terms.len())?;
                let weight = i128::from(weight);
                changes.push((inequality, None, weight * i128::from(update.constant)));
                changes.push((inequality, Some(update.variable), -weight));
                let added =
                    |&(source, times)| (inequality, Some(source), weight * i128::from(times));
                changes.extend(update.terms.iter().map(added));
            }
        }
        changes.sort_unstable();
        for change in changes.chunk_by(|a, b| a.0 == b.0) {
            if self
                .greatest(change, &enabled)
                .is_none_or(|greatest| greatest > 0)
            {
                let sum = Shown(
                    self.machine,
                    &self.certificate.inequalities[change[0].0].terms[..],
                );
                let position = self.machine.written_position(position);
                return Err(Error::invalid(format!("rule {position} can raise `{sum}`")));
            }
        }
        Ok(true)
    }

    /// The greatest value of a `change` within `enabled`, unless there is none or it overflows.
    fn greatest(
        &self,
        change: &[(usize, Option<VariableId>, i128)],
        enabled: &Region,
    ) -> Option<i128> {
        change
            .chunk_by(|a, b| a.1 == b.1)
            .try_fold(0_i128, |total, same| {
                let coefficient: i128 = same.iter().map(|term| term.2).sum();
                let value = match same[0].1 {
                    None => 1,
                    Some(variable) if coefficient <= 0 => enabled.bound(variable).low,
                    Some(variable) if self.is_always_zero(variable) => 0,
                    Some(variable) => enabled.bound(variable).at_most()?,
                };
                total.checked_add(coefficient.checked_mul(value.into())?)
            })
    }

    fn is_always_zero(&self, variable: VariableId) -> bool {
        let weights = &self.weights[variable.index()];
        weights
            .iter()
            .any(|&(at, weight)| weight > self.certificate.inequalities[at].limit)
    }

    /// Confirms that only excluded states lead into `region`.
    fn check_closed(&mut self, region: &Region, writers: &[Vec<(usize, &Update)>]) -> Result<()> {
        // To enter the region, a rule has to move some variable towards its interval.
        let mut entering = Vec::new();
        for bound in region.bounds() {
            let moves_away = |update: &Update| {
                update.terms[..] == [(bound.variable, 1)]
                    && update.constant <= 0
                    && bound.high == OMEGA
            };
            let writers = writers[bound.variable.index()].iter();
            entering.extend(
                writers
                    .filter(|(_, update)| !moves_away(update))
                    .map(|writer| writer.0),
            );
        }
        entering.sort_unstable();
        entering.dedup();
        for position in entering {
            let rule = &self.machine.rules[position];
            let kept = region
                .bounds()
                .iter()
                .filter(|bound| rule.update(bound.variable).is_none());
            let before = kept.chain(rule.guard.bounds()).copied().collect();
            let demands = rule.updates.iter().map(|update| Demand {
                update,
                bound: region.bound(update.variable),
                settled: 0,
                offset: update.constant.into(),
            });
            if !self.excludes(before, demands.collect())? {
                let region = Shown(self.machine, region);
                let position = self.machine.written_position(position);
                return Err(Error::invalid(format!(
                    "rule {position} leads into `{region}` from a state that is not excluded"
                )));
            }
        }
        Ok(())
    }

    /// Whether every state of `region` that meets all `demands` is excluded, by a split into cases.
    fn excludes(&mut self, region: Region, demands: Vec<Demand>) -> Result<bool> {
        let mut cases = vec![(region, demands)];
        'cases: while let Some((mut region, mut demands)) = cases.pop() {
            self.meter.spend(1 + region.bounds().len())?;
            while let Some(demand) = demands.pop() {
                if region.is_empty() || !settle(demand, &mut region, &mut demands, &mut cases)? {
                    continue 'cases;
                }
            }
            if region.is_empty() || self.breaks_inequality(&region)? {
                continue;
            }
            let Some(around) = self.around_corner(&region)? else {
                return Ok(false);
            };
            for bound in around.bounds() {
                if bound.high < region.bound(bound.variable).high {
                    cases.push((
                        region.clone().at_least(bound.variable, bound.high + 1),
                        Vec::new(),
                    ));
                    region = region.at_most(bound.variable, bound.high);
                }
            }
        }
        Ok(true)
    }

    /// Whether the least state of `region`, and so all of it, breaks an inequality.
    fn breaks_inequality(&mut self, region: &Region) -> Result<bool> {
        let mut broken = false;
        for bound in region.bounds() {
            let weights = &self.weights[bound.variable.index()];
            self.meter.spend(weights.len() / 8)?;
            for &(at, weight) in weights {
                self.totals[at] += u128::from(weight) * u128::from(bound.low);
                broken |= self.totals[at] > u128::from(self.certificate.inequalities[at].limit);
            }
        }
        for bound in region.bounds() {
            self.weights[bound.variable.index()]
                .iter()
                .for_each(|&(at, _)| self.totals[at] = 0);
        }
        Ok(broken)
    }

    /// A region of the certificate that holds the least state of `region`, and all of it if any does.
    fn around_corner(&self, region: &Region) -> Result<Option<&'a Region>> {
        let (mut found, mut open) = (None, vec![(0, 0)]);
        while let Some((node, from)) = open.pop() {
            self.meter.spend(1 + self.leaves[node].len())?;
            for &around in &self.leaves[node] {
                let mut pairs = around
                    .bounds()
                    .iter()
                    .map(|bound| (bound, region.bound(bound.variable)));
                if pairs.clone().all(|(outer, inner)| outer.allows(inner.low)) {
                    if pairs.all(|(outer, inner)| inner.high <= outer.high) {
                        return Ok(Some(around));
                    }
                    found = Some(around);
                }
            }
            for (at, bound) in region.bounds().iter().enumerate().skip(from) {
                open.extend(
                    self.edges
                        .get(&(node, bound.variable))
                        .map(|&child| (child, at + 1)),
                );
            }
        }
        Ok(found)
    }
}

/// Works one term of `demand` into `region`, and leaves the alternative to that in `cases`.
/// Gives `false` if no state is left.
fn settle<'a>(
    demand: Demand<'a>,
    region: &mut Region,
    demands: &mut Vec<Demand<'a>>,
    cases: &mut Vec<(Region, Vec<Demand<'a>>)>,
) -> Result<bool> {
    let counter = |value: i128| {
        u64::try_from(value)
            .ok()
            .filter(|&value| value <= MAX_TOKENS)
            .ok_or_else(super::overflow)
    };
    let terms = &demand.update.terms[demand.settled..];
    let least = |&(source, weight): &(VariableId, u64)| {
        i128::from(weight) * i128::from(region.bound(source).low)
    };
    let lowest = demand.offset + terms.iter().map(least).sum::<i128>();
    let missing = i128::from(demand.bound.low) - lowest;
    let room = demand.bound.at_most().map(|high| i128::from(high) - lowest);
    if room.is_some_and(|room| room < 0) {
        return Ok(false);
    }
    if terms.is_empty() || missing <= 0 && room.is_none() {
        return Ok(missing <= 0);
    }
    let (source, weight) = (terms[0].0, i128::from(terms[0].1));
    let low = i128::from(region.bound(source).low);
    if terms.len() == 1 {
        let high = room.map(|room| counter(low + room / weight)).transpose()?;
        let low = counter(low + (missing.max(0) + weight - 1) / weight)?;
        return Ok(region.restrict(Bound::new(source, low, high)));
    }
    let higher = region.clone().at_least(source, counter(low + 1)?);
    cases.push((higher, demands.iter().copied().chain([demand]).collect()));
    // Without an upper limit, the states that need no more than `low` here form a box as they are.
    if room.is_some() {
        region.restrict(Bound::new(source, 0, Some(counter(low)?)));
    }
    demands.push(Demand {
        settled: demand.settled + 1,
        offset: demand.offset + weight * low,
        ..demand
    });
    Ok(true)
}
