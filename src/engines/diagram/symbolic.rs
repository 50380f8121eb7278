use dashu_int::UBig;

use super::forest::{EMPTY, Halt, Outcome};
use super::portfolio;
use super::space::Space;
use crate::base::{Budget, Meter};
use crate::logic::summary::{self, Summary};
use crate::logic::{Answer, Formula, Property, Question, Sum, Technique};
use crate::net::Net;
use crate::{Count, Error, PlaceId, Result};

const TECHNIQUE: Technique = Technique::DECISION_DIAGRAMS;

/// Counts and checks a bounded net on a decision diagram of its reachable markings.
///
/// It takes every kind of arc, and capacities. On an unbounded net it runs until its budget ends.
/// The budget's state limit counts nodes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Symbolic {
    net: Net,
    order: Option<Vec<PlaceId>>,
    witnesses: bool,
}

impl Symbolic {
    /// An engine that tries several orders of the places, and finds witnesses.
    pub fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            order: None,
            witnesses: true,
        }
    }

    /// Uses only this order, from the root of the diagram down. It must list each place once.
    pub fn order(mut self, places: impl IntoIterator<Item = PlaceId>) -> Self {
        self.order = Some(places.into_iter().collect());
        self
    }

    /// Whether to look for witnesses, which can take longer than the verdicts.
    pub fn witnesses(mut self, wanted: bool) -> Self {
        self.witnesses = wanted;
        self
    }

    /// Counts the state space exactly. There is no partial result, so a stop is an error.
    pub fn count(&self, budget: &Budget) -> Result<Summary> {
        if let Some(aspect) = self.net.aspects().first() {
            return Err(Error::unsupported(format!(
                "decision diagrams do not handle {aspect}, unless asked to ignore that"
            )));
        }
        self.with_space(&Meter::new(budget), |space| {
            counts(space).map_err(|halt| space.explain(halt))
        })
    }

    /// One answer for each property, of any kind.
    ///
    /// Bounds and reachability properties get witnesses once all verdicts are known. If the budget
    /// ends then, the verdicts stand without them.
    pub fn check(&self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let mut answers: Vec<Option<Answer>> = properties
            .iter()
            .map(|property| property.screen(&self.net))
            .collect();
        let mut failure = Error::internal("a property was skipped");
        if answers.iter().any(Option::is_none) {
            let answer_all = |space: &mut Space<'_>| {
                self.answer_all(space, properties, &mut answers);
                Ok(())
            };
            failure = self
                .with_space(&Meter::new(budget), answer_all)
                .err()
                .unwrap_or(failure);
        }
        answers
            .into_iter()
            .map(|answer| answer.unwrap_or_else(|| Answer::unknown(failure.clone())))
            .collect()
    }

    fn with_space<T>(
        &self,
        meter: &Meter,
        job: impl FnOnce(&mut Space<'_>) -> Result<T>,
    ) -> Result<T> {
        let order = self
            .order
            .as_ref()
            .map(|places| places.iter().rev().copied().collect::<Vec<_>>());
        if let Some(mut sorted) = order.clone() {
            sorted.sort_unstable();
            if !sorted.into_iter().eq(self.net.places()) {
                return Err(Error::invalid("an order has to list each place once"));
            }
        }
        // Every recursion goes down one level of the diagram or of a formula at a time.
        let stack = 2048 * (self.net.place_count() + 2 * Formula::MAX_DEPTH as usize);
        stacker::maybe_grow(stack, stack, || {
            job(&mut portfolio::explore(&self.net, order, meter)?)
        })
    }

    /// Gives each open property a little work, then more and more, so that a hard one starves none.
    fn answer_all(
        &self,
        space: &mut Space<'_>,
        properties: &[Property],
        answers: &mut [Option<Answer>],
    ) {
        let mut open: Vec<usize> = (0..properties.len())
            .filter(|&index| answers[index].is_none())
            .collect();
        let asked = open.clone();
        let mut work = 1u64 << 20;
        while !open.is_empty() {
            let allowed = if open.len() == 1 { u64::MAX } else { work };
            open.retain(|&index| {
                space.forest.work_limit = space.forest.work.saturating_add(allowed);
                answers[index] = match space
                    .tidy()
                    .and_then(|()| decide(space, properties[index].question()))
                {
                    Err(Halt::Paused) => None,
                    outcome => {
                        Some(outcome.unwrap_or_else(|halt| Answer::unknown(space.explain(halt))))
                    }
                };
                answers[index].is_none()
            });
            work = work.saturating_mul(3);
        }
        space.forest.work_limit = u64::MAX;
        for index in asked.into_iter().filter(|_| self.witnesses) {
            answers[index] = answers[index]
                .take()
                .map(|answer| witnessed(space, &properties[index], answer));
        }
    }
}

fn counts(space: &mut Space<'_>) -> Outcome<Summary> {
    let dead = space.disabled(space.reachable, space.net.transitions())?;
    let deadlocks = if dead == EMPTY {
        UBig::ZERO
    } else {
        space.layers(dead)?.sizes()?.swap_remove(0)
    };
    let layers = space.layers(space.reachable)?;
    let sizes = layers.sizes()?;
    Ok(Summary {
        outcome: summary::Outcome::Complete,
        states: Count(sizes[0].clone()),
        edges: Count(space.enablings(&layers, &sizes)?.iter().sum()),
        deadlocks: Count(deadlocks),
        max_in_place: layers
            .ranges()
            .map(|(_, most)| most.into())
            .max()
            .unwrap_or(0),
        max_per_marking: layers
            .best(|_, tokens| tokens.into())?
            .0
            .unsigned_abs()
            .into(),
        nodes: Some(layers.node_count()),
    })
}

fn decide(space: &mut Space<'_>, question: &Question) -> Outcome<Answer> {
    let holds = match question {
        Question::Holds(formula) => space.holds(formula)?,
        Question::Bound(sum) => {
            return Ok(Answer::bound(
                Some(space.most(sum)?.0.unsigned_abs().into()),
                TECHNIQUE,
            ));
        }
        Question::Live => space.is_live()?,
        Question::QuasiLive => space.enables_all(space.reachable)?,
        Question::OneSafe => space
            .layers(space.reachable)?
            .ranges()
            .all(|(_, most)| most <= 1),
        Question::StablePlace => space
            .layers(space.reachable)?
            .ranges()
            .any(|(least, most)| least == most),
        Question::Reversible => space.is_home(space.net.initial_marking())?,
        Question::Faulty(_) => unreachable!("faulty properties are screened"),
    };
    Ok(Answer::decided(holds, TECHNIQUE))
}

/// The answer with a replayed witness, if it calls for one and the budget allows.
fn witnessed(space: &mut Space<'_>, property: &Property, answer: Answer) -> Answer {
    let net = space.net;
    let reached = |sum: &Sum| {
        Some(
            !sum.clone()
                .at_most_wide(i128::from(answer.value()?.to_u64()?) - 1),
        )
    };
    let goal = match property.question() {
        Question::Bound(sum) => reached(sum),
        _ => property
            .as_reachability(net)
            .filter(|search| answer.verdict().to_bool() == Some(search.verdict_if_found))
            .map(|search| search.goal),
    };
    let Some(goal) = goal else {
        return answer;
    };
    let markings = space.tidy().and_then(|()| match property.question() {
        Question::Bound(sum) => space
            .most(sum)
            .and_then(|(_, marking)| space.singleton(&marking)),
        _ => space.examples(&goal, true, space.reachable),
    });
    let Ok(steps) = markings.and_then(|markings| space.run_into(markings)) else {
        return answer;
    };
    match net.witness(steps, |marking| goal.holds(net, marking)) {
        Ok(witness) => answer.with_witness(witness),
        Err(fault) => Answer::unknown(fault),
    }
}
