//! Making a net smaller without changing the answers to some properties.

mod agglomerate;
mod draft;
mod questions;
mod rules;
mod steps;

use draft::Draft;
use questions::Needs;
use steps::Steps;

use crate::base::{Budget, Meter};
use crate::logic::{Answer, Node, Property, Question, Reason};
use crate::net::{Net, Trace};
use crate::{Count, Error, ErrorKind, Result, TransitionId};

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
pub struct Reduction {
    original: Net,
    asked: Vec<Property>,
    net: Net,
    properties: Vec<Property>,
    /// For each property that is a bound, the tokens in the places that are gone.
    offsets: Vec<i128>,
    steps: Steps,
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
        let needs = Needs::of(net, properties);
        let mut draft = Draft::new(net, &needs, &meter)?;
        for _ in 0..MAX_ROUNDS {
            let before = draft.changes;
            draft.apply_rules(&meter)?;
            if draft.changes == before {
                break;
            }
        }
        let outcome = draft.finish()?;
        let (reduced, offsets) = properties
            .iter()
            .map(|it| outcome.translate(net, it, &needs))
            .unzip();
        Ok(Self {
            original: net.clone(),
            asked: properties.to_vec(),
            properties: reduced,
            offsets,
            net: outcome.net,
            steps: outcome.steps,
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
    /// net, with its witness replayed there. A witness of over 2²² steps is left out.
    pub fn lift(&self, index: usize, answer: &Answer) -> Answer {
        let mut steps = answer.witness().map_or(&[][..], Trace::steps).iter();
        let fits = steps.all(|step| step.index() < self.net.transition_count());
        let (Some(property), net) = (self.asked.get(index).filter(|_| fits), &self.original) else {
            let fault = "the answer is not to one of the reduction's properties";
            return Answer::unknown(Reason::Faulty(fault.to_owned()));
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
        match self.witness(index, holds, answer.witness()) {
            Ok(witness) => witness.into_iter().fold(lifted, Answer::with_witness),
            Err(error) if error.kind() == ErrorKind::TooLarge => lifted,
            Err(error) => Answer::unknown(Reason::from(error)),
        }
    }

    fn witness(&self, index: usize, holds: bool, found: Option<&Trace>) -> Result<Option<Trace>> {
        let net = &self.original;
        let search = self.asked[index]
            .as_reachability(net)
            .filter(|it| it.verdict_if_found == holds);
        // A goal that has become true everywhere is met at once, without any engine's witness.
        let trivial =
            matches!(self.properties[index].question(), Question::Holds(it) if !it.is_temporal());
        let at_once = Trace::default();
        let Some(found) = found.or((trivial && search.is_some()).then_some(&at_once)) else {
            return Ok(None);
        };
        let trace = self.steps.expand(found)?;
        let mut steps = trace.steps().to_vec();
        let Some(search) = search else {
            steps.extend_from_within(trace.loop_start().unwrap_or(steps.len())..);
            return net.witness(steps, |_| true).map(|_| Some(trace));
        };
        if *search.goal.node() == Node::Deadlock {
            fire_postponed(net, &mut steps)?;
        }
        net.witness(steps, |marking| search.goal.holds(net, marking))
            .map(Some)
    }
}

/// Where the smaller net is dead, the given one may still have firings that lead nowhere.
fn fire_postponed(net: &Net, steps: &mut Vec<TransitionId>) -> Result<()> {
    let mut marking = net.replay(steps)?;
    let mut candidates: Vec<TransitionId> = net.transitions().collect();
    while let Some(transition) = candidates.pop() {
        if net.is_enabled(transition, &marking) {
            net.fire(transition, &mut marking)?;
            steps::push_step(steps, transition)?;
            let gained = net.effects(transition).iter().filter(|it| it.delta() > 0);
            candidates.push(transition);
            candidates.extend(
                gained
                    .flat_map(|it| net.neighbours(it.place))
                    .filter(|&&it| net.is_enabled(it, &marking)),
            );
        }
    }
    Ok(())
}
