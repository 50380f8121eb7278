//! Making a net smaller without changing the answers to some properties.

mod agglomerate;
mod draft;
mod facts;
mod implicit;
mod pairs;
mod pools;
mod questions;
mod rules;
mod steps;
mod units;

use draft::Draft;
pub(crate) use facts::Facts;
pub(crate) use pairs::Pairs;
use questions::Needs;
use rules::{ALL_RULES, Rules};
use steps::Steps;

use super::schedule::{Policy, fire_all};
use super::size_of_net;
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Formula, Property, Question, Reachability, Reason, evidence};
use crate::net::{Net, Trace};
use crate::{Count, Error, ErrorKind, Result};

/// The work for each node and arc that [`Reduction::new`] puts into facts about the whole net.
const WORK_FOR_FACTS: usize = 512;

/// A smaller net, and properties of it that have the same answers as some given ones.
///
/// The fewer places the properties name, the more can go, so reducing for one property at a time
/// gives the smallest nets. Any engine can check them; [`Self::lift`] brings its answers back.
///
/// ```
/// use placet::{explore::Explorer, formats::Reader, logic::Property};
/// use placet::{run::Budget, structure::Reduction};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/claims.pnml", &budget)?;
/// let reduction = Reduction::new(&net, &[Property::deadlock()], &budget)?;
/// assert!(reduction.net().place_count() < net.place_count());
///
/// let answers = Explorer::new(reduction.net()).check(reduction.properties(), &budget);
/// let deadlock = reduction.lift(0, &answers[0]);
/// assert!(net.is_dead(&net.replay(deadlock.witness().unwrap().steps())?));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reduction {
    original: Net,
    asked: Vec<Property>,
    net: Net,
    properties: Vec<Property>,
    /// For each property that is a bound, the tokens in the places that are gone.
    offsets: Vec<i128>,
    steps: Steps,
    keeps_deadlocks: bool,
}

fn not_ours() -> Answer {
    let fault = "the answer is not to one of the reduction's properties";
    Answer::unknown(Reason::Faulty(fault.to_owned()))
}

impl Reduction {
    /// Reduces `net` as far as all of `properties` allow.
    pub fn new(net: &Net, properties: &[Property], budget: &Budget) -> Result<Self> {
        let meter = Meter::new(budget);
        Self::admit(net, properties)?;
        let facts = Facts::of(net, WORK_FOR_FACTS * size_of_net(net), &meter)?;
        let (draft, folded) = Self::draft(net, properties, Some(&facts), ALL_RULES, &meter)?;
        Self::finish(draft, properties, &folded, &meter)
    }

    /// The reduction by no rule, and then those by each rule alone.
    #[cfg(feature = "self-test")]
    #[doc(hidden)]
    pub fn by_each_rule(net: &Net, properties: &[Property]) -> Result<Vec<Self>> {
        let meter = Meter::unlimited();
        let by = |shift: u32| {
            let (draft, folded) = Self::draft(net, properties, None, 1 << shift >> 1, &meter)?;
            Self::finish(draft, properties, &folded, &meter)
        };
        (0..=ALL_RULES.count_ones()).map(by).collect()
    }

    /// [`Self::new`] with such facts as are known, unless over `most_nodes` would be left.
    pub(crate) fn down_to(
        most_nodes: usize,
        net: &Net,
        properties: &[Property],
        facts: Option<&Facts>,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let meter = Meter::new(budget);
        Self::admit(net, properties)?;
        let (draft, folded) = Self::draft(net, properties, facts, ALL_RULES, &meter)?;
        let is_small = draft.size() <= most_nodes;
        is_small
            .then(|| Self::finish(draft, properties, &folded, &meter))
            .transpose()
    }

    fn admit(net: &Net, properties: &[Property]) -> Result<()> {
        if !net.aspects().is_empty() {
            return Err(Error::unsupported(
                "a net with times or guards cannot be reduced",
            ));
        }
        let mut linear = properties.iter().filter_map(Property::as_ltl);
        if linear.any(|formula| formula.tells_transitions_apart(net)) {
            return Err(Error::unsupported(
                "a net cannot be reduced for LTL under fairness or with `fires`, as transitions merge",
            ));
        }
        Ok(())
    }

    /// The net after the rules, and the properties that they have kept.
    fn draft<'a>(
        net: &'a Net,
        properties: &[Property],
        facts: Option<&Facts>,
        rules: Rules,
        meter: &Meter,
    ) -> Result<(Draft<'a>, Vec<Property>)> {
        let fold = |property: &Property| {
            meter.poll()?;
            Ok(match facts {
                _ if property.screen(net).is_some() => {
                    Property::holds(Formula::constant(true)).named(property.name())
                }
                Some(facts) => facts.applied_to(net, property),
                None => property.clone(),
            })
        };
        let folded = properties.iter().map(fold).collect::<Result<Vec<_>>>()?;
        let mut draft = Draft::new(net, Needs::of(net, &folded), facts, meter)?;
        draft.apply_rules(rules, meter)?;
        Ok((draft, folded))
    }

    fn finish(
        draft: Draft,
        properties: &[Property],
        folded: &[Property],
        meter: &Meter,
    ) -> Result<Self> {
        let net = draft.given;
        let outcome = draft.finish(meter)?;
        let (reduced, offsets) = folded
            .iter()
            .map(|property| meter.poll().map(|()| outcome.translate(net, property)))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            original: net.clone(),
            asked: properties.to_vec(),
            properties: reduced,
            offsets,
            net: outcome.net,
            steps: outcome.steps,
            keeps_deadlocks: outcome.needs.deadlocks,
        })
    }

    /// The smaller net.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// What to ask of the smaller net, in the order of the given properties.
    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    /// Turns an answer to the property at `index` of [`Self::properties`] into one for the given
    /// net, with its witness checked there against the whole property. A witness that fails makes the
    /// answer unknown, for [`Reason::Internal`]. One of over 2²² steps is left out.
    pub fn lift(&self, index: usize, answer: &Answer) -> Answer {
        // A host can pass any answer. One that is not about the smaller net is the host's fault.
        let meter = Meter::unlimited();
        let shows = |property: &Property| {
            let known = property.screen(&self.net);
            let known = known.and_then(|known| known.verdict().to_bool());
            let verdicts = known.zip(answer.verdict().to_bool());
            verdicts.is_none_or(|(known, given)| known == given)
                && evidence::check(&self.net, property, answer, &meter).is_ok()
        };
        match self.properties.get(index).is_some_and(shows) {
            true => self.lift_within(index, answer, &meter),
            false => not_ours(),
        }
    }

    pub(crate) fn lift_within(&self, index: usize, answer: &Answer, meter: &Meter) -> Answer {
        let mut steps = answer.witness().map_or(&[][..], Trace::steps).iter();
        let fits = steps.all(|step| step.index() < self.net.transition_count());
        let (Some(property), net) = (self.asked.get(index).filter(|_| fits), &self.original) else {
            return not_ours();
        };
        if let Some(screened) = property.screen(net) {
            return screened;
        }
        let (Some(holds), Some(technique)) = (answer.verdict().to_bool(), answer.decided_by())
        else {
            return answer.clone();
        };
        let lifted = match answer.value() {
            Some(value) => {
                let total = dashu_int::IBig::from(value.0.clone()) + self.offsets[index];
                Answer::bound(total.try_into().ok().map(Count), technique)
            }
            None => Answer::decided(holds, technique),
        };
        let meter = meter.scoped();
        let checked = |witness: Option<Trace>| {
            let whole = witness
                .into_iter()
                .fold(lifted.clone(), Answer::with_witness);
            evidence::check(net, property, &whole, &meter).map(|()| whole)
        };
        match self
            .witness(index, holds, answer.witness(), &meter)
            .and_then(checked)
        {
            Err(error) if error.kind() == ErrorKind::TooLarge => lifted,
            checked => checked.unwrap_or_else(Answer::unknown),
        }
    }

    /// The run of the given net that `found` stands for.
    fn witness(
        &self,
        index: usize,
        holds: bool,
        found: Option<&Trace>,
        meter: &Meter,
    ) -> Result<Option<Trace>> {
        let net = &self.original;
        let search = self.asked[index]
            .as_reachability(net)
            .filter(|search| search.verdict_if_found == holds);
        // A goal that has become true everywhere is met at once, without any engine's witness.
        let trivial = matches!(self.properties[index].question(), Question::Holds(formula) if !formula.is_temporal());
        let at_once = Trace::default();
        let Some(found) = found.or((trivial && search.is_some()).then_some(&at_once)) else {
            return Ok(None);
        };
        let trace = self.steps.expand(found, meter)?;
        let mut steps = trace.steps().to_vec();
        let mut marking = net.replay(&steps).map_err(|error| match error.kind() {
            // The count of a place that is gone can pass the limit, and nothing is wrong.
            ErrorKind::Overflow => Error::too_large(error.message()),
            _ => Error::internal(format!("a reduced net's witness does not replay: {error}")),
        })?;
        let stops = found.loop_start() == Some(found.steps().len());
        // A place that is gone may grow in each turn of a cycle, which then shows nothing of CTL.
        if let Some(start) = trace.loop_start()
            && matches!(self.asked[index].question(), Question::Holds(_))
            && net.replay(&steps[..start])? != marking
        {
            return Ok(None);
        }
        let seeks_deadlock = |search: &Reachability| search.goal.asks_for_deadlock();
        let is_dead = |end: Vec<u64>| self.net.is_dead(&end);
        let ends_dead = self.keeps_deadlocks
            && search.as_ref().is_none_or(seeks_deadlock)
            && (stops || found.loop_start().is_none())
            && self.net.replay(found.steps()).is_ok_and(is_dead);
        if !ends_dead {
            return Ok(Some(trace));
        }
        // Where the smaller net is dead, the given one may still have firings that lead nowhere.
        let all = net.transitions().map(|transition| (transition, u64::MAX));
        fire_all(
            net,
            &mut marking,
            all,
            &mut Policy::new(),
            &mut steps,
            meter,
        )?;
        Ok(Some(if stops {
            Trace::lasso(steps, &[])
        } else {
            Trace::new(steps)
        }))
    }
}
