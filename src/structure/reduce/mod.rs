//! Making a net smaller without changing the answers to some properties.

mod agglomerate;
mod draft;
mod questions;
mod rules;
mod steps;

use draft::Draft;
use questions::Needs;
use steps::Steps;

use super::schedule::{Policy, fire_all};
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Node, Property, Question, Reason, evidence};
use crate::net::{Net, Trace};
use crate::{Count, Error, ErrorKind, Result};

/// Each round is linear, and later ones find little.
const MAX_ROUNDS: usize = 40;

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
        let needs = Needs::of(net, properties);
        let mut draft = Draft::new(net, &needs, &meter)?;
        for _ in 0..MAX_ROUNDS {
            let before = draft.changes;
            draft.apply_rules(&meter)?;
            if draft.changes == before {
                break;
            }
        }
        let outcome = draft.finish(&meter)?;
        let (reduced, offsets) = properties
            .iter()
            .map(|property| {
                meter
                    .poll()
                    .map(|()| outcome.translate(net, property, &needs))
            })
            .collect::<Result<_, _>>()?;
        Ok(Self {
            original: net.clone(),
            asked: properties.to_vec(),
            properties: reduced,
            offsets,
            net: outcome.net,
            steps: outcome.steps,
            keeps_deadlocks: needs.deadlocks,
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
        let shows = |property| evidence::check(&self.net, property, answer, &meter).is_ok();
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
        let ends_dead = match &search {
            Some(search) => *search.goal.node() == Node::Deadlock,
            None => {
                self.keeps_deadlocks
                    && (stops || found.loop_start().is_none())
                    && self
                        .net
                        .replay(found.steps())
                        .is_ok_and(|end| self.net.is_dead(&end))
            }
        };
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
