//! Nets as counter machines, and their predicates as unions of regions.

use crate::base::{Budget, Meter};
use crate::counters::{
    Bound, CounterMachine, MachineBuilder, Region, Rule, SumRange, VariableId, gather,
};
use crate::logic::{Formula, Node, Sum};
use crate::net::Net;
use crate::{Error, PlaceId, Result, TransitionId};

/// The most regions that a predicate may come to.
const MAX_REGIONS: usize = 1 << 18;

impl CounterMachine {
    /// The machine with a variable for each place and a rule for each transition, in their order.
    ///
    /// The places in `replicated` start with their initial tokens or any greater number. `target`
    /// is a predicate in which no comparison has places on both sides.
    pub fn from_net(
        net: &Net,
        target: &Formula,
        replicated: &[PlaceId],
        budget: &Budget,
    ) -> Result<Self> {
        target.validate(net)?;
        Sum::of(replicated.iter().copied()).validate(net)?;
        if let Some(aspect) = net.aspects().first() {
            return Err(Error::unsupported(format!(
                "a counter machine has no {aspect}"
            )));
        }
        let meter = Meter::new(budget);
        let mut builder = MachineBuilder::new();
        let mut initial: Vec<Bound> = Vec::new();
        for (place, &tokens) in net.places().zip(net.initial_marking()) {
            builder.reserve_variable(net.place_name(place), &meter)?;
            initial.push(Bound::new(
                builder.variable(net.place_name(place)),
                tokens,
                Some(tokens),
            ));
        }
        for &place in replicated {
            initial[place.index()] = Bound::new(
                variable(place),
                net.initial_marking()[place.index()],
                net.capacity(place),
            );
        }
        builder.initial(initial.into_iter().collect());
        for transition in net.transitions() {
            meter.spend(1 + 4 * net.effects(transition).len())?;
            meter.push(&mut builder.machine.rules, rule(net, transition))?;
        }
        builder.machine.has_target = true;
        let splitter = Splitter {
            rules: &builder.machine.rules,
            meter: &meter,
        };
        builder.machine.targets = splitter.restrict(vec![Region::new()], target, true)?;
        builder.build()?.with_room(&meter)
    }
}

fn variable(place: PlaceId) -> VariableId {
    VariableId::new(place.index())
}

fn rule(net: &Net, transition: TransitionId) -> Rule {
    let effects = net.effects(transition).iter();
    let guard = effects.clone().map(|effect| Bound {
        variable: variable(effect.place),
        low: effect.at_least,
        high: effect.at_most,
    });
    effects
        .filter(|effect| effect.changes())
        .fold(Rule::new(guard.collect()), |rule, effect| {
            if effect.reset {
                rule.set(variable(effect.place), effect.produce as i64)
            } else {
                rule.shift(variable(effect.place), effect.delta())
            }
        })
}

struct Splitter<'a> {
    rules: &'a [Rule],
    meter: &'a Meter,
}

impl Splitter<'_> {
    /// The part of `regions` in which `formula` has the value `holds`.
    fn restrict(
        &self,
        regions: Vec<Region>,
        formula: &Formula,
        holds: bool,
    ) -> Result<Vec<Region>> {
        self.meter.spend(regions.len())?;
        formula.descend(|| self.restrict_by_node(regions, formula, holds))
    }

    fn restrict_by_node(
        &self,
        regions: Vec<Region>,
        formula: &Formula,
        holds: bool,
    ) -> Result<Vec<Region>> {
        let mut kept = Vec::new();
        match (formula.node(), holds) {
            (&Node::Constant(value), _) if value == holds => kept = regions,
            (Node::Constant(_), _) => {}
            (Node::Not(inner), _) => kept = self.restrict(regions, inner, !holds)?,
            (Node::And(parts), true) | (Node::Or(parts), false) => {
                kept = parts
                    .iter()
                    .try_fold(regions, |rest, part| self.restrict(rest, part, holds))?;
            }
            (Node::And(parts) | Node::Or(parts), _) => {
                for part in parts {
                    kept.extend(self.restrict(regions.clone(), part, holds)?);
                    check_count(&kept)?;
                }
            }
            (Node::AtMost(sum, limit), _) => kept = self.compare(regions, sum, *limit, holds)?,
            (Node::Enabled(transitions), _) => {
                let rules = transitions
                    .iter()
                    .map(|transition| &self.rules[transition.index()]);
                kept = self.enable(regions, rules, holds)?;
            }
            (Node::Deadlock, _) => kept = self.enable(regions, self.rules.iter(), !holds)?,
            _ => {
                return Err(Error::unsupported(
                    "a target cannot have a temporal operator",
                ));
            }
        }
        check_count(&kept).map(|()| kept)
    }

    fn compare(
        &self,
        regions: Vec<Region>,
        sum: &Sum,
        limit: i128,
        holds: bool,
    ) -> Result<Vec<Region>> {
        let terms: Vec<_> = sum
            .terms()
            .iter()
            .map(|&(place, weight)| (variable(place), weight.unsigned_abs()))
            .collect();
        let positive = sum.terms().iter().filter(|term| term.1 > 0).count();
        let (low, high) = match (positive, holds) {
            (0, true) => (-limit, None),
            (0, false) => (0, Some(-limit - 1)),
            _ if positive < terms.len() => {
                return Err(Error::unsupported(
                    "the backward engine cannot compare places with places",
                ));
            }
            (_, true) => (0, Some(limit)),
            (_, false) => (limit + 1, None),
        };
        let (range, mut kept) = (
            SumRange {
                terms: &terms,
                low,
                high,
            },
            Vec::new(),
        );
        for region in regions {
            range.split(region, &mut kept, MAX_REGIONS + 1, self.meter)?;
        }
        Ok(kept)
    }

    /// The part of `regions` in which some of `rules` is enabled, or else in which none is.
    fn enable<'r>(
        &self,
        mut regions: Vec<Region>,
        rules: impl Iterator<Item = &'r Rule>,
        some: bool,
    ) -> Result<Vec<Region>> {
        let mut kept = Vec::new();
        for guard in rules.map(Rule::guard).filter(|guard| !guard.is_empty()) {
            self.meter.spend(regions.len())?;
            if some {
                kept.extend(
                    regions
                        .iter()
                        .filter_map(|region| region.intersection(guard)),
                );
                check_count(&kept)?;
            } else {
                for region in std::mem::take(&mut regions) {
                    self.subtract(region, guard, &mut regions)?;
                    check_count(&regions)?;
                }
            }
        }
        Ok(if some { kept } else { regions })
    }

    fn subtract(&self, mut region: Region, guard: &Region, parts: &mut Vec<Region>) -> Result<()> {
        if !region.meets(guard) {
            return gather(parts, region, self.meter);
        }
        for &bound in guard.bounds() {
            let own = region.bound(bound.variable);
            if own.low < bound.low {
                gather(
                    parts,
                    region.clone().at_most(bound.variable, bound.low - 1),
                    self.meter,
                )?;
            }
            if own.high > bound.high {
                gather(
                    parts,
                    region.clone().at_least(bound.variable, bound.high + 1),
                    self.meter,
                )?;
            }
            region.restrict(bound);
        }
        Ok(())
    }
}

fn check_count(regions: &[Region]) -> Result<()> {
    if regions.len() > MAX_REGIONS {
        return Err(Error::unsupported(format!(
            "the target is a union of over {MAX_REGIONS} boxes"
        )));
    }
    Ok(())
}
