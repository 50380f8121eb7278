//! What a sweep can measure.

use std::fmt;
use std::str::FromStr;

use super::missing;
use crate::base::Budget;
use crate::logic::Formula;
use crate::net::Net;
use crate::timed::{MarkovAnalyser, MarkovMeasures, Measure, Performance};
use crate::{Error, PlaceId, Result, TransitionId};

/// What a [`Sweep`](super::Sweep) measures. It parses from `throughput:T`, `utilisation:T` or
/// `tokens:P`, with the name of a transition or a place. A net with rates also has `waiting:P`, and
/// `probability:F`, `reach:F` and `mean_time:F` with a predicate.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub(super) text: String,
    pub(super) kind: Kind,
    pub(super) name: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Throughput,
    Utilisation,
    Tokens,
    Waiting,
    Probability,
    Reach,
    MeanTime,
}

impl FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (kind, name) = match text.split_once(':') {
            Some(("throughput", name)) => (Kind::Throughput, name),
            Some(("utilisation" | "utilization", name)) => (Kind::Utilisation, name),
            Some(("tokens" | "mean_tokens", name)) => (Kind::Tokens, name),
            Some(("waiting" | "waiting_time", name)) => (Kind::Waiting, name),
            Some(("probability", name)) => (Kind::Probability, name),
            Some(("reach", name)) => (Kind::Reach, name),
            Some(("mean_time", name)) => (Kind::MeanTime, name),
            _ => {
                return Err(Error::syntax(
                    "expected throughput:TRANSITION, utilisation:TRANSITION or tokens:PLACE, or with rates waiting:PLACE, \
                     probability:PREDICATE, reach:PREDICATE or mean_time:PREDICATE",
                ));
            }
        };
        Ok(Self {
            text: text.to_owned(),
            kind,
            name: name.to_owned(),
        })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Quantity {
    /// The label of its axis, which quantities of one unit share.
    pub(super) fn unit(&self, has_rates: bool) -> &'static str {
        match self.kind {
            Kind::Throughput if has_rates => "throughput",
            Kind::Throughput => "throughput per ms",
            Kind::Utilisation => "utilisation",
            Kind::Tokens => "mean tokens",
            Kind::Waiting | Kind::MeanTime => "mean time",
            Kind::Probability | Kind::Reach => "probability",
        }
    }

    fn transition(&self, net: &Net) -> Result<TransitionId> {
        net.find_transition(&self.name)
            .ok_or_else(|| missing("transition", &self.name))
    }

    fn place(&self, net: &Net) -> Result<PlaceId> {
        net.find_place(&self.name)
            .ok_or_else(|| missing("place", &self.name))
    }

    /// The predicate at which the chain ends, if the quantity is about getting there.
    fn goal(&self) -> Option<&str> {
        matches!(self.kind, Kind::Reach | Kind::MeanTime).then_some(&self.name)
    }

    pub(super) fn of(&self, net: &Net, performance: &Performance) -> Result<Measure> {
        match self.kind {
            Kind::Throughput => performance.throughput(self.transition(net)?),
            Kind::Utilisation => performance.utilisation(self.transition(net)?),
            Kind::Tokens => performance.mean_tokens(self.place(net)?),
            _ => Err(Error::unsupported(format!(
                "`{self}` needs a net with rates"
            ))),
        }
        .cloned()
    }

    /// `predicate` is its position among the probabilities that were asked for, if it is one.
    fn of_chain(&self, measures: &MarkovMeasures, predicate: usize) -> Result<Measure> {
        let net = &measures.asked().net;
        let found = match self.kind {
            Kind::Throughput => Some(measures.throughput(self.transition(net)?)?),
            Kind::Utilisation => Some(measures.utilisation(self.transition(net)?)?),
            Kind::Tokens => Some(measures.mean_tokens(self.place(net)?)?),
            Kind::Waiting => measures.waiting_time(self.place(net)?)?,
            Kind::Probability => Some(measures.probability(predicate)?),
            Kind::Reach => Some(measures.reach_probability()?),
            Kind::MeanTime => measures.mean_time()?,
        };
        Ok(found.cloned().unwrap_or(Measure::NONE))
    }
}

/// Solves the chain once for each goal among `quantities`, and once for all that have none.
pub(super) fn markov_measures(
    quantities: &[Quantity],
    analyser: &MarkovAnalyser,
    budget: &Budget,
) -> Result<Vec<Measure>> {
    let (mut solved, mut measures, mut predicates) =
        (Vec::<(_, MarkovMeasures)>::new(), Vec::new(), 0);
    let parse = |text: &str| Formula::parse(text, &analyser.net);
    for quantity in quantities {
        let position = solved
            .iter()
            .position(|(goal, _)| *goal == quantity.goal())
            .unwrap_or(solved.len());
        if position == solved.len() {
            let mut asked = quantities
                .iter()
                .filter(|other| other.kind == Kind::Probability);
            let analyser = match quantity.goal() {
                Some(goal) => analyser.clone().until(parse(goal)?),
                None => asked.try_fold(analyser.clone(), |all, next| {
                    parse(&next.name).map(|next| all.probability(next))
                })?,
            };
            solved.push((quantity.goal(), analyser.solve(budget)?));
        }
        measures.push(quantity.of_chain(&solved[position].1, predicates)?);
        predicates += usize::from(quantity.kind == Kind::Probability);
    }
    Ok(measures)
}
