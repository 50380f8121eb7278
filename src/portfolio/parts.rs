//! Properties that come down to many searches for a marking, each of which gets every engine.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Checker;
use super::team::Portfolio;
use crate::base::{Meter, Stop};
use crate::engines::walks::Seeker;
use crate::engines::{Estimate, Flow, Run, Sink};
use crate::logic::{Answer, Formula, Goals, Node, Property, Question, Sum, Technique};
use crate::net::Net;
use crate::{Count, Result};

/// How many parts are asked for together.
const BATCH: usize = 8;
/// How long the first batch gets before others have their turn.
const FIRST_PATIENCE: Duration = Duration::from_millis(100);

pub(super) struct Parts {
    checker: Checker,
    split: Split,
    /// The parts that are being asked for, and the time that they have had.
    batch: Option<(Portfolio, Meter, Duration)>,
    patience: Duration,
    /// How many parts in a row every engine has given up on.
    abandoned: usize,
}

/// What is known of the property.
enum Split {
    /// Random walks meet most goals. `lead` is the time that they are owed.
    Goals {
        goals: Goals,
        walks: Option<Box<Seeker>>,
        lead: Duration,
    },
    Bound {
        sum: Sum,
        /// The largest value that was reached, and the least that is known not to be.
        reached: i128,
        beyond: Option<i128>,
    },
    /// A conjunction or a disjunction, of which some parts ask for reachability.
    Junction {
        /// The value with which one part decides the whole.
        deciding: bool,
        searches: VecDeque<Formula>,
        others: Vec<Formula>,
    },
}

impl Parts {
    pub(super) fn apply_to(net: &Net, property: &Property) -> bool {
        match property.question() {
            Question::Holds(formula) => Split::junction(net, formula, false).is_some(),
            question => matches!(
                question,
                Question::Bound(_) | Question::QuasiLive | Question::StablePlace
            ),
        }
    }

    pub(super) fn new(checker: &Checker, property: &Property) -> Option<Self> {
        let split = Split::of(&checker.net, property)?;
        let witnesses = match split {
            Split::Goals { .. } => false,
            Split::Bound { .. } | Split::Junction { .. } => checker.witnesses,
        };
        Some(Self {
            split,
            checker: Checker {
                threads: 1,
                witnesses,
                is_nested: true,
                ..checker.clone()
            },
            batch: None,
            patience: FIRST_PATIENCE,
            abandoned: 0,
        })
    }

    /// Gives the batch one slice. Once it has had enough, takes in its answers.
    fn ask(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Option<Answer>> {
        let (start, net) = (Instant::now(), &self.checker.net);
        if self.split.catch_up(net, sink) {
            self.batch = None;
        }
        let (portfolio, meter, spent) = self.batch.get_or_insert_with(|| {
            let meter = meter.scoped();
            let portfolio = Portfolio::new(&self.checker, &self.split.next_batch(net), &meter);
            (portfolio, meter, Duration::ZERO)
        });
        let flow = portfolio.take_turn(meter);
        *spent += start.elapsed();
        if let Split::Goals { lead, .. } = &mut self.split {
            *lead += start.elapsed() / 2;
        }
        let news = portfolio.board.take_news();
        let is_settled = news
            .iter()
            .any(|(_, answer)| self.split.decided_by(answer).is_some());
        // A batch makes way only if there is something else to ask.
        let has_successor = match &self.split {
            Split::Bound { .. } => portfolio.board.closed() > 0,
            split => split.left() > BATCH,
        };
        if !is_settled && flow == Flow::Paused && (*spent < self.patience || !has_successor) {
            return Ok(None);
        }
        portfolio.board.close_unshown(true);
        let answers = portfolio.board.answers(None);
        self.batch = None;
        if let Some(answer) = answers
            .iter()
            .find_map(|answer| self.split.decided_by(answer))
        {
            return Ok(Some(answer));
        }
        if let Some(fault) = answers
            .iter()
            .find(|answer| answer.is_final() && !answer.is_decided())
        {
            return Ok(Some(fault.clone()));
        }
        if self.split.learn(net, &answers, sink)? {
            self.abandoned = 0;
        } else if flow == Flow::Paused {
            self.patience += self.patience / 2;
        } else {
            self.abandoned += answers.len();
        }
        let reason = answers.into_iter().find(|answer| !answer.is_decided());
        let is_stuck = self.abandoned >= self.split.left().max(1);
        Ok(is_stuck.then(|| reason.unwrap_or_else(|| Answer::unknown(Stop::States))))
    }
}

impl Run for Parts {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        loop {
            meter.poll()?;
            if self.split.conclude(sink) {
                return Ok(Flow::Finished);
            }
            if meter.slice_is_over() {
                return Ok(Flow::Paused);
            }
            if let Split::Goals { goals, walks, lead } = &mut self.split
                && !lead.is_zero()
            {
                let start = Instant::now();
                let walks = match walks {
                    Some(walks) => walks,
                    none => none.insert(Box::new(Seeker::new(&self.checker.net, &[], 1, meter)?)),
                };
                walks.survey_until(goals, start + *lead, meter)?;
                *lead = lead.saturating_sub(start.elapsed());
                // The goals of a batch must stay where they are until it ends.
                let is_met = |index| walks.has_met(goals, index);
                if self.batch.is_none() || goals.unmet().take(BATCH).all(is_met) {
                    self.batch = None;
                    walks.strike_off(goals);
                }
            } else if let Some(answer) = self.ask(sink, meter)? {
                sink.report(0, answer);
                return Ok(Flow::Finished);
            }
        }
    }
}

impl Split {
    fn of(net: &Net, property: &Property) -> Option<Self> {
        match property.question() {
            Question::Bound(sum) => Some(Self::Bound {
                reached: sum.value(net.initial_marking()),
                sum: sum.clone(),
                beyond: None,
            }),
            Question::Holds(formula) => Self::junction(net, formula, false),
            question => Goals::of(net, question).map(|goals| Self::Goals {
                goals,
                walks: None,
                lead: FIRST_PATIENCE / 4,
            }),
        }
    }

    fn junction(net: &Net, formula: &Formula, negated: bool) -> Option<Self> {
        let (parts, deciding) = match formula.node() {
            Node::Not(inner) => return Self::junction(net, inner, !negated),
            Node::And(parts) => (parts, negated),
            Node::Or(parts) => (parts, !negated),
            _ => return None,
        };
        let parts = parts
            .iter()
            .map(|part| if negated { !part.clone() } else { part.clone() });
        let is_search =
            |part: &Formula| Property::holds(part.clone()).as_reachability(net).is_some();
        let (searches, others): (Vec<_>, _) = parts.partition(is_search);
        (!searches.is_empty()).then(|| Self::Junction {
            deciding,
            searches: searches.into(),
            others,
        })
    }

    /// How many parts there are to ask for.
    fn left(&self) -> usize {
        match self {
            Self::Goals { goals, .. } => goals.unmet().len(),
            Self::Bound {
                reached, beyond, ..
            } => usize::from(*beyond != Some(reached + 1)),
            Self::Junction { searches, .. } => searches.len(),
        }
    }

    /// Reports what follows once no part is left, and gives whether that is so.
    fn conclude(&self, sink: &mut dyn Sink) -> bool {
        if self.left() > 0 {
            return false;
        }
        match self {
            Self::Goals { goals, .. } => {
                sink.report(
                    0,
                    Answer::decided(goals.verdict_if_all_met(), Technique::PARTS),
                );
            }
            // The sink has both estimates.
            Self::Bound { .. } => {}
            Self::Junction {
                deciding, others, ..
            } => {
                let join = if *deciding {
                    Formula::any
                } else {
                    Formula::all
                };
                sink.reword(0, Property::holds(join(others.clone())), Technique::PARTS);
            }
        }
        true
    }

    /// Takes up what other engines know of a bound, and gives whether that is news.
    fn catch_up(&mut self, net: &Net, sink: &dyn Sink) -> bool {
        let Self::Bound {
            sum,
            reached,
            beyond,
        } = self
        else {
            return false;
        };
        let known = |side| Some(sum.value(net.initial_marking()) + sink.estimated(0, side)?);
        let now = (
            known(Estimate::Reached).unwrap_or(*reached),
            known(Estimate::NeverPassed).map(|most| most + 1),
        );
        let is_news = now != (*reached, *beyond);
        (*reached, *beyond) = now;
        is_news
    }

    fn next_batch(&self, net: &Net) -> Vec<Property> {
        match self {
            Self::Goals { goals, .. } => {
                let first = goals.unmet().take(BATCH);
                first
                    .map(|index| Property::reachable(goals.goal(net, index)))
                    .collect()
            }
            Self::Bound {
                sum,
                reached,
                beyond,
                ..
            } => {
                let reaches = |value| Property::reachable(sum.clone().at_least_wide(value));
                values_to_try(*reached, *beyond)
                    .into_iter()
                    .map(reaches)
                    .collect()
            }
            Self::Junction { searches, .. } => searches
                .iter()
                .take(BATCH)
                .cloned()
                .map(Property::holds)
                .collect(),
        }
    }

    /// The answer for the whole, if that of one part gives it.
    fn decided_by(&self, part: &Answer) -> Option<Answer> {
        match (self, part.verdict().to_bool()?) {
            (Self::Goals { goals, .. }, false) => Some(Answer::decided(
                !goals.verdict_if_all_met(),
                Technique::PARTS,
            )),
            (Self::Junction { deciding, .. }, holds) if holds == *deciding => Some(part.clone()),
            _ => None,
        }
    }

    /// Takes in the answers to [`Self::next_batch`], and gives whether they brought anything new.
    fn learn(&mut self, net: &Net, answers: &[Answer], sink: &mut dyn Sink) -> Result<bool> {
        let witnesses = answers.iter().filter_map(Answer::witness);
        match self {
            Self::Goals { goals, walks, .. } => {
                for answer in answers {
                    if answer.is_decided() {
                        goals.pop()
                    } else {
                        goals.postpone(1)
                    }
                }
                witnesses.for_each(|witness| goals.note_run(net, witness.steps()));
                walks.iter().for_each(|walks| walks.strike_off(goals));
            }
            Self::Junction { searches, .. } => {
                for answer in answers {
                    let open = searches.pop_front().filter(|_| !answer.is_decided());
                    searches.extend(open);
                }
            }
            Self::Bound {
                sum,
                reached,
                beyond,
            } => {
                let estimate = |value: i128| {
                    Answer::bound(Some(Count::from(value.unsigned_abs())), Technique::PARTS)
                };
                for (value, answer) in values_to_try(*reached, *beyond).into_iter().zip(answers) {
                    match (answer.verdict().to_bool(), answer.witness()) {
                        (Some(true), Some(run)) => {
                            let value = estimate(sum.value(&net.replay(run.steps())?));
                            sink.estimate(0, Estimate::Reached, value.with_witness(run.clone()));
                        }
                        (Some(true), None) => sink.estimate(0, Estimate::Reached, estimate(value)),
                        (Some(false), _) => {
                            sink.estimate(0, Estimate::NeverPassed, estimate(value - 1));
                        }
                        (None, _) => {}
                    }
                }
                return Ok(self.catch_up(net, sink));
            }
        }
        Ok(answers.iter().any(Answer::is_decided))
    }
}

/// In order: the next value, and some that would narrow the gap faster.
fn values_to_try(reached: i128, beyond: Option<i128>) -> Vec<i128> {
    let mut values = match beyond {
        Some(beyond) => vec![reached + 1, (reached + beyond + 1) / 2, beyond - 1],
        None => vec![reached + 1, 2 * reached + 2, 64 * reached + 64],
    };
    values.dedup();
    values
}
