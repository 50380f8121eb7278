//! Answering properties of a folded net, whose unfolding may be too large to build.
//!
//! The skeleton and random walks on the coloured net go first, since they cost the same however
//! many colours there are. What they leave goes to the unfolding, with colours merged. If that
//! does not fit, they take turns for the rest of the time.

mod path;
mod skeleton;
mod walk;
mod walks;

use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::Checker;
use crate::base::{Budget, Meter};
use crate::engines::Engine;
use crate::logic::{Answer, Formula, Ltl, Property, Question, Reason, Summary, Technique};
use crate::net::colour::with_stack;
use crate::net::{Aspect, ColourUnfolder, ColouredNet, Net, Trace};
use crate::{Count, ErrorKind, Result, TransitionId};

/// An unfolding with no more nodes than this takes milliseconds, and is tried at once.
const SMALL: u64 = 20_000;
/// The engines have no use for more nodes than this for each second that is left.
const NODES_PER_SECOND: f64 = 200_000.0;
/// The first turns are parts of this much time, if the limit is no less.
const HORIZON: Duration = Duration::from_secs(20);
/// With no time limit, the longest turn on a net that cannot be unfolded.
const PATIENCE: Duration = Duration::from_secs(4);

/// A property that is still open.
struct Open {
    position: usize,
    /// With the same verdict as the caller's, but simpler as more is learnt.
    property: Property,
    /// For a bound, what the skeleton reaches.
    at_most: Option<i128>,
}

impl Open {
    fn formula(&self) -> Option<&Formula> {
        match self.property.question() {
            Question::Holds(formula) | Question::Ltl(Ltl(formula)) => Some(formula),
            _ => None,
        }
    }

    fn replace_formula(&mut self, formula: Formula) {
        let property = match self.property.as_ltl() {
            Some(_) => Property::ltl(Ltl(formula)),
            None => Property::holds(formula),
        };
        self.property = property.named(self.property.name());
    }
}

struct Inquiry<'a> {
    checker: &'a Checker,
    coloured: &'a ColouredNet,
    meter: &'a Meter,
    open: Vec<Open>,
    answers: Vec<Option<Answer>>,
    report: &'a mut dyn FnMut(usize, &Answer),
    skeleton: skeleton::Skeleton,
    /// Runs of the skeleton to markings that are sought. The coloured net can often follow them.
    hints: Vec<Vec<TransitionId>>,
    walks: u64,
    /// The properties of which a walk has shown one part. A run for the rest is not their witness.
    split: HashSet<usize>,
}

/// The checker of the whole unfolding, once that has kept its state space.
#[derive(Clone)]
struct Kept(Checker);

impl Checker {
    fn of_unfolding(&self, net: Net) -> Self {
        Self {
            net,
            knowledge: Default::default(),
            ..self.clone()
        }
    }
}

/// A checker of the unfolding in which no colours are merged.
pub(super) fn whole(checker: &Checker, meter: &Meter) -> Result<Checker> {
    // The limit is on the states that are counted.
    let unfolding = meter.part(meter.remaining().state_limit(u64::MAX));
    Ok(checker.of_unfolding(ColourUnfolder::new(&checker.net).unfold_within(&unfolding)?))
}

/// [`Checker::count`] or [`Checker::keep_space`] for a folded net.
pub(super) fn count(checker: &Checker, keeps: bool, budget: &Budget) -> Result<Summary> {
    let meter = Meter::new(budget);
    let whole = whole(checker, &meter)?;
    if !keeps {
        return whole.count(&meter.remaining());
    }
    let summary = whole.keep_space(&meter.remaining())?;
    checker.knowledge.put(Kept(whole));
    Ok(summary)
}

/// [`Checker::check_each`] for a folded net.
pub(super) fn check(
    checker: &Checker,
    coloured: &ColouredNet,
    properties: &[Property],
    meter: &Meter,
    report: &mut dyn FnMut(usize, &Answer),
) -> Vec<Answer> {
    let skeleton = checker.net.without(&[Aspect::Colours]);
    let mut inquiry = Inquiry {
        checker,
        coloured,
        meter,
        open: Vec::new(),
        answers: vec![None; properties.len()],
        report,
        skeleton: skeleton::Skeleton::new(&skeleton),
        hints: Vec::new(),
        walks: 0,
        split: HashSet::default(),
    };
    for (position, property) in properties.iter().enumerate() {
        // The skeleton's initial marking says nothing of colours, but its nodes are the same.
        inquiry.answers[position] = property
            .screen(&skeleton)
            .filter(|answer| !answer.is_decided());
        if inquiry.answers[position].is_none() {
            inquiry.open.push(Open {
                position,
                property: property.clone(),
                at_most: None,
            });
        }
    }
    let ending = with_stack(|| inquiry.pursue());
    let reason = ending.err().map_or_else(
        || Reason::Inconclusive("no engine can tell".to_owned()),
        Reason::from,
    );
    let or_unknown =
        |answer: Option<Answer>| answer.unwrap_or_else(|| Answer::unknown(reason.clone()));
    inquiry.answers.into_iter().map(or_unknown).collect()
}

impl Inquiry<'_> {
    fn pursue(&mut self) -> Result<()> {
        let (checker, net, meter) = (self.checker, &self.checker.net, self.meter);
        if let Some(Kept(whole)) = self.checker.knowledge.get() {
            self.ask_unfolding(&whole);
            return Ok(());
        }
        // Merged colours do not tell whether the very first marking returns, or which binding waits.
        let needs_each = net.has_fairness()
            || self
                .open
                .iter()
                .any(|open| *open.property.question() == Question::Reversible);
        let unfolder = ColourUnfolder::new(net).merge(!needs_each);
        let unfold = |budget: Budget, nodes: u64| {
            let meter = meter.part(budget.state_limit(nodes.min(meter.state_limit())));
            unfolder
                .unfold_within(&meter)
                .map(|net| (checker.of_unfolding(net), meter))
        };
        if self.checker.engines.len() < Engine::all().count() {
            return unfold(meter.remaining(), u64::MAX)
                .map(|(whole, _charged)| self.ask_unfolding(&whole));
        }
        let horizon = meter.time_left().map_or(HORIZON, |left| left.min(HORIZON));
        let mut unfolding = unfold(meter.remaining().time_limit(horizon / 20), SMALL);
        let size = |net: &Net| net.place_count() + net.transition_count();
        if unfolding
            .as_ref()
            .map_or(true, |(unfolded, _)| size(&unfolded.net) > 2 * size(net))
        {
            self.ask_skeleton(horizon / 25);
        }
        if unfolding.is_err() {
            self.walk(horizon / 20)?;
            if self.open.is_empty() {
                return Ok(());
            }
            let nodes = meter.time_left().map_or(u64::MAX, |left| {
                (left.as_secs_f64() * NODES_PER_SECOND) as u64
            });
            let start = Instant::now();
            unfolding = unfold(meter.share(0.4, 0.5), nodes);
            // The slower a net is to build, the slower its engines are.
            self.walk((start.elapsed() * 2).min(horizon / 4))?;
        }
        let obstacle = match unfolding {
            Ok((whole, _charged)) => {
                self.ask_unfolding(&whole);
                return Ok(());
            }
            Err(obstacle) => obstacle,
        };
        let mut turn = horizon / 20;
        while self.open.iter().any(|open| {
            open.formula().is_some() || matches!(open.property.question(), Question::Bound(_))
        }) && (meter.time_left().is_some() || turn <= PATIENCE)
        {
            meter.poll()?;
            self.ask_skeleton(turn / 3);
            if !self.walk(turn)? && self.skeleton.is_spent() {
                break;
            }
            turn = turn.saturating_mul(2).max(Duration::from_millis(1));
        }
        Err(match obstacle.kind() {
            // The limits of time and states were this module's own, and stand for a lack of room.
            ErrorKind::Stopped(_)
                if meter.time_left().is_some() && meter.state_limit() == u64::MAX =>
            {
                crate::base::Stop::Memory.into()
            }
            _ => obstacle,
        })
    }

    fn ask_unfolding(&mut self, checker: &Checker) {
        let net = &checker.net;
        let (origin, open) = (
            net.origin().expect("the net is unfolded"),
            std::mem::take(&mut self.open),
        );
        let properties: Vec<_> = open
            .iter()
            .map(|open| open.property.unfolded(origin))
            .collect();
        let answers = checker.check_each(&properties, &self.meter.remaining(), |index, answer| {
            let witness = answer
                .witness()
                .filter(|_| checker.witnesses)
                .map(|witness| net.fold_trace(witness, &self.meter.scoped()));
            self.settle(
                open[index].position,
                answer.clone().without_witness(),
                witness.transpose().map(Option::flatten),
            );
        });
        for (open, answer) in open.iter().zip(answers) {
            self.answers[open.position].get_or_insert(answer.without_witness());
        }
    }

    /// Records a verdict. It stands without its witness if the budget did not allow for that.
    fn settle(&mut self, position: usize, answer: Answer, witness: Result<Option<Trace>>) {
        self.open.retain(|open| open.position != position);
        let answer = match witness {
            Ok(Some(witness)) if !self.split.contains(&position) => answer.with_witness(witness),
            Err(error) if error.kind() == ErrorKind::Internal => Answer::unknown(error),
            _ => answer,
        };
        if answer.is_decided() {
            (self.report)(position, &answer);
        }
        self.answers[position] = Some(answer);
    }

    /// Records the verdicts of the formulas that have become constants.
    fn settle_constants(&mut self, technique: Technique) {
        let constant = |open: &Open| Some((open.position, open.formula()?.as_constant()?));
        for (position, holds) in Vec::from_iter(self.open.iter().filter_map(constant)) {
            self.settle(position, Answer::decided(holds, technique), Ok(None));
        }
    }
}

fn bound(value: i128, technique: Technique) -> Answer {
    Answer::bound(Some(Count::from(value.unsigned_abs())), technique)
}

/// The largest parts of `formula` that speak of one marking.
fn predicates(formula: &Formula) -> Vec<Formula> {
    let (mut found, mut pending) = (Vec::new(), vec![formula]);
    while let Some(part) = pending.pop() {
        match part.is_temporal() {
            true => pending.extend(part.node().children()),
            false => found.push(part.clone()),
        }
    }
    found
}
