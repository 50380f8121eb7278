//! Nets as counter machines, and their predicates as unions of regions.

use std::time::Duration;

use crate::base::{Budget, Meter, Stop};
use crate::counters::{
    Bound, CounterMachine, MachineBuilder, Region, Rule, Safety, SumRange, VariableId, Verifier,
    gather,
};
use crate::logic::{Answer, Formula, Node, Property, Question, Reason, Sum, Technique, Verdict};
use crate::net::Net;
use crate::{Error, PlaceId, Result, TransitionId};

const TECHNIQUE: Technique = Technique::BACKWARD_REACHABILITY;
/// The most regions that a predicate may come to.
const MAX_REGIONS: usize = 1 << 18;
/// What each of several properties gets at first, so that a hard one does not starve the others.
const FIRST_SHARE: Duration = Duration::from_millis(50);

/// Answers reachability questions about a net, which may be unbounded.
///
/// It always ends on questions of coverability about a net without inhibitor arcs and capacities.
///
/// ```
/// use placet::backward::Backward;
/// use placet::logic::{Property, Sum, Verdict};
///
/// let mut builder = placet::net::NetBuilder::new();
/// let (queue, arrive) = (builder.place("queue", 0), builder.transition("arrive"));
/// builder.output(arrive, queue, 1);
/// let crowded = Property::reachable(Sum::of([queue]).at_least(1000));
/// let answers = Backward::new(&builder.build()?).check(&[crowded], &placet::run::Budget::new());
/// assert_eq!(answers[0].verdict(), &Verdict::True);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Backward {
    net: Net,
}

impl Backward {
    /// The engine for `net`.
    pub fn new(net: &Net) -> Self {
        Self { net: net.clone() }
    }

    /// One answer for each property: reachability, invariants, one-safeness and quasi-liveness.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let meter = Meter::new(budget);
        let mut answers = vec![Answer::unknown(Stop::Time); properties.len()];
        let mut open: Vec<usize> = (0..properties.len()).collect();
        let mut share = FIRST_SHARE;
        while !open.is_empty() {
            let limit = if open.len() == 1 {
                Duration::MAX
            } else {
                share
            };
            open.retain(|&at| {
                let slice = Meter::new(&meter.remaining().time_limit(limit));
                answers[at] = self
                    .answer(&properties[at], &slice)
                    .unwrap_or_else(Answer::unknown);
                answers[at].verdict() == &Verdict::Unknown(Stop::Time.into())
            });
            if let Err(stop) = meter.poll() {
                open.drain(..)
                    .for_each(|at| answers[at] = Answer::unknown(stop));
            }
            share = share.saturating_mul(4);
        }
        answers
    }

    fn answer(&self, property: &Property, meter: &Meter) -> Result<Answer, Reason> {
        if let Some(answer) = property.screen(&self.net) {
            return Ok(answer);
        }
        if property.question() == &Question::QuasiLive {
            return Ok(Answer::decided(self.is_quasi_live(meter)?, TECHNIQUE));
        }
        let unsupported = || {
            Reason::Unsupported("the backward engine answers questions of reachability only".into())
        };
        let question = property
            .as_reachability(&self.net)
            .ok_or_else(unsupported)?;
        Ok(match self.reach(&question.goal, meter)? {
            Some(steps) => question.found(&self.net, steps, TECHNIQUE)?,
            None => question.absent(TECHNIQUE),
        })
    }

    fn is_quasi_live(&self, meter: &Meter) -> Result<bool, Reason> {
        let mut fired = vec![false; self.net.transition_count()];
        for transition in self.net.transitions().rev() {
            if !fired[transition.index()] {
                let Some(steps) = self.reach(&Formula::enabled([transition]), meter)? else {
                    return Ok(false);
                };
                let trace = self
                    .net
                    .witness(steps, |marking| self.net.is_enabled(transition, marking))?;
                trace
                    .steps()
                    .iter()
                    .for_each(|step| fired[step.index()] = true);
            }
        }
        Ok(true)
    }

    fn reach(&self, goal: &Formula, meter: &Meter) -> Result<Option<Vec<TransitionId>>, Reason> {
        meter.poll()?;
        let machine = CounterMachine::from_net(&self.net, goal, &[], &meter.remaining())?;
        let outcome = Verifier::new(&machine).check(&meter.remaining());
        if let Safety::Unknown(reason) = outcome.verdict() {
            return Err(reason.clone());
        }
        Ok(outcome
            .witness()
            .map(|run| run.rules().iter().copied().map(TransitionId::new).collect()))
    }
}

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
        let mut builder = MachineBuilder::new();
        let mut initial: Vec<Bound> = Vec::new();
        for (place, &tokens) in net.places().zip(net.initial_marking()) {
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
        builder.machine.rules = net
            .transitions()
            .map(|transition| rule(net, transition))
            .collect();
        let splitter = Splitter {
            rules: &builder.machine.rules,
            meter: Meter::new(budget),
        };
        builder.machine.targets = splitter.restrict(vec![Region::new()], target, true)?;
        builder.build()
    }
}

fn variable(place: PlaceId) -> VariableId {
    VariableId::new(place.index())
}

fn rule(net: &Net, transition: TransitionId) -> Rule {
    let effects = net.effects(transition).iter();
    let guard = effects.clone().map(|it| Bound {
        variable: variable(it.place),
        low: it.at_least,
        high: it.at_most,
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
    meter: Meter,
}

impl Splitter<'_> {
    /// The part of `regions` in which `formula` has the value `holds`.
    fn restrict(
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
            .map(|it| (variable(it.0), it.1.unsigned_abs()))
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
            range.split(region, &mut kept, MAX_REGIONS + 1, &self.meter)?;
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
            return gather(parts, region, &self.meter);
        }
        for &bound in guard.bounds() {
            let own = region.bound(bound.variable);
            if own.low < bound.low {
                gather(
                    parts,
                    region.clone().at_most(bound.variable, bound.low - 1),
                    &self.meter,
                )?;
            }
            if own.high > bound.high {
                gather(
                    parts,
                    region.clone().at_least(bound.variable, bound.high + 1),
                    &self.meter,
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
