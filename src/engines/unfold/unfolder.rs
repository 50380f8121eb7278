use super::build::{self, Halt};
use super::rules::Rules;
use super::sat::TECHNIQUE;
use super::{Arcs, Prefix};
use crate::base::{Budget, Meter};
use crate::logic::{Answer, Property, Question};
use crate::net::{Net, Trace};
use crate::{Error, Result, TransitionId};

/// Which of two histories that reach one marking is the smaller. The other is a cut-off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// The one with fewer events. Ties cut nothing off, so the prefix can be far larger.
    Size,
    /// By size, then by the sorted word of transitions, then by that word for each Foata level.
    Erv,
    /// As [`Self::Erv`], but a Foata level with fewer events is smaller whatever its word.
    #[default]
    Mole,
}

/// Builds the prefix of a net's unfolding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Unfolder {
    net: Net,
    order: Order,
    arcs: Arcs,
    loops_as_reads: bool,
}

impl Unfolder {
    /// An unfolder that keeps read arcs and uses [`Order::Mole`].
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            order: Order::default(),
            arcs: Arcs::default(),
            loops_as_reads: false,
        }
    }

    /// Chooses the order that decides cut-offs.
    pub fn order(mut self, order: Order) -> Self {
        self.order = order;
        self
    }

    /// Chooses what becomes of read arcs.
    pub fn arcs(mut self, arcs: Arcs) -> Self {
        self.arcs = arcs;
        self
    }

    /// Applies [`Net::loops_to_reads`] first, for nets from a format that has no read arcs.
    pub fn loops_as_reads(mut self, convert: bool) -> Self {
        self.loops_as_reads = convert;
        self
    }

    /// The complete prefix, or as much of it as the budget allows. Its state limit counts histories.
    ///
    /// A net that is not 1-safe is refused with the place and a trace that puts a second token in
    /// it. So are inhibitor arcs, reset arcs and capacities, by name.
    pub fn unfold(&self, budget: &Budget) -> Result<Prefix> {
        let encoded = if self.loops_as_reads {
            self.arcs.encode(&self.net.loops_to_reads()?)?
        } else {
            self.arcs.encode(&self.net)?
        };
        if self.net.initial_marking().iter().any(|&tokens| tokens > 1) {
            return Err(self.second_token(&[]));
        }
        let rules = Rules::new(&encoded);
        let (occurrences, halt) = build::run(&rules, self.order, &Meter::new(budget));
        let stop = match halt {
            Ok(()) => None,
            Err(Halt::Stopped(stop)) => Some(stop),
            Err(Halt::SecondToken(steps)) => return Err(self.second_token(&steps)),
        };
        Ok(Prefix::new(
            self.net.clone(),
            encoded,
            rules,
            occurrences,
            stop,
        ))
    }

    /// Unfolds once and answers each property. See [`Solver::check`](super::Solver::check).
    ///
    /// Part of the budget is kept for the solver, which can find a witness in an unfinished prefix.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let meter = Meter::new(budget);
        let mut solver = None;
        let answer = |property: &Property| {
            if let Some(answer) = property.screen(&self.net) {
                return answer;
            }
            if let Some(refusal) = super::sat::refusal(property, &self.net) {
                return refusal;
            }
            let unfold = || Ok::<_, Error>(self.unfold(&unfolding_share(&meter))?.solver());
            match solver.get_or_insert_with(unfold) {
                Ok(solver) => solver.answer(property, &meter),
                Err(error) => match (property.question(), error.trace()) {
                    (Question::OneSafe, Some(steps)) if error.place().is_some() => {
                        Answer::decided(false, TECHNIQUE).with_witness(Trace::new(steps.to_vec()))
                    }
                    _ => Answer::unknown(error.clone()),
                },
            }
        };
        properties.iter().map(answer).collect()
    }

    /// The refusal for a net in which a part of `steps` leaves two tokens in a place.
    fn second_token(&self, steps: &[TransitionId]) -> Error {
        let net = &self.net;
        let mut marking = net.initial_marking().to_vec();
        let mut crowded = net.places().find(|place| marking[place.index()] > 1);
        let mut fired = 0;
        while crowded.is_none()
            && steps
                .get(fired)
                .is_some_and(|&step| net.fire(step, &mut marking).is_ok())
        {
            let mut outputs = net.outputs(steps[fired]).iter().map(|arc| arc.place);
            crowded = outputs.find(|place| marking[place.index()] > 1);
            fired += 1;
        }
        let Some(place) = crowded else {
            return Error::internal("the trace to a second token did not replay");
        };
        let names: Vec<&str> = steps[..fired]
            .iter()
            .map(|&step| net.transition_name(step))
            .collect();
        let when = match fired {
            0 => "at the start".to_owned(),
            _ => format!("after {}", names.join(", ")),
        };
        let (name, tokens) = (net.place_name(place), marking[place.index()]);
        Error::unsupported(format!(
            "unfolding needs a 1-safe net, but place `{name}` holds {tokens} tokens {when}"
        ))
        .with_place(place)
        .with_trace(steps[..fired].to_vec())
    }
}

/// Two thirds of the time and half of the memory.
fn unfolding_share(meter: &Meter) -> Budget {
    let budget = meter.remaining().memory_limit(meter.memory_left() / 2);
    match meter.time_left() {
        Some(time) => budget.time_limit(time / 3 * 2),
        None => budget,
    }
}
