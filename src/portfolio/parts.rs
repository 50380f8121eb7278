//! Properties that come down to many searches for a marking, each of which gets every engine.

use std::collections::VecDeque;

use super::Checker;
use crate::base::{Meter, Stop};
use crate::engines::guided::Walker;
use crate::logic::{Answer, Formula, Property, Question, Sum, Technique};
use crate::net::{Net, Trace};
use crate::{Count, PlaceId, Result};

const TECHNIQUE: Technique = Technique::PARTS;
/// Goals that are asked for together, and the fraction of the time left that they get.
const BATCH: usize = 8;
const SHARE: f64 = 0.5;

/// What is known of one such property, from turn to turn.
pub(super) enum Parts {
    Goals {
        unmet: VecDeque<Formula>,
        verdict_if_all_met: bool,
    },
    Bound {
        sum: Sum,
        /// The largest value that was reached, by `trace`, and the least that is known not to be.
        reached: i128,
        trace: Trace,
        beyond: Option<i128>,
    },
}

impl Parts {
    pub(super) fn apply_to(property: &Property) -> bool {
        matches!(
            property.question(),
            Question::QuasiLive | Question::StablePlace | Question::Bound(_)
        )
    }

    /// The parts of a property that they apply to, less those that some random walks meet.
    pub(super) fn new(net: &Net, property: &Property, meter: &Meter) -> Self {
        if let Question::Bound(sum) = property.question() {
            return Self::Bound {
                reached: sum.value(net.initial_marking()),
                sum: sum.clone(),
                trace: Trace::default(),
                beyond: None,
            };
        }
        let (transitions, places) = Walker::new(net).unmoved(property, &meter.share(0.3, 1.0));
        let changes =
            |place: PlaceId| !Sum::of([place]).equals(net.initial_marking()[place.index()] as i64);
        let verdict_if_all_met = *property.question() == Question::QuasiLive;
        let unmet = match verdict_if_all_met {
            true => transitions
                .into_iter()
                .map(|it| Formula::enabled([it]))
                .collect(),
            false => places.into_iter().map(changes).collect(),
        };
        Self::Goals {
            unmet,
            verdict_if_all_met,
        }
    }

    /// Works until the property is decided, or a batch of goals brings nothing new.
    pub(super) fn advance(&mut self, checker: &Checker, meter: &Meter) -> Result<Answer> {
        loop {
            if let Some(answer) = self.answer() {
                return Ok(answer);
            }
            meter.poll()?;
            let goals = self.next_goals();
            let properties: Vec<_> = goals.iter().cloned().map(Property::reachable).collect();
            let answers = checker.check(&properties, &meter.share(SHARE, 1.0));
            if let Some(refuted) = self.learn(&checker.net, &answers, meter)? {
                return Ok(refuted);
            }
            if !answers.iter().any(Answer::is_decided) {
                let late = |it: &&Answer| *it == &Answer::unknown(Stop::Time);
                return Ok(answers.iter().find(late).unwrap_or(&answers[0]).clone());
            }
        }
    }

    fn answer(&self) -> Option<Answer> {
        match self {
            Self::Goals {
                unmet,
                verdict_if_all_met,
            } => unmet
                .is_empty()
                .then(|| Answer::decided(*verdict_if_all_met, TECHNIQUE)),
            Self::Bound {
                reached,
                trace,
                beyond,
                ..
            } => (*beyond == Some(reached + 1)).then(|| {
                let bound = Count::from(reached.unsigned_abs());
                Answer::bound(Some(bound), TECHNIQUE).with_witness(trace.clone())
            }),
        }
    }

    fn next_goals(&self) -> Vec<Formula> {
        match self {
            Self::Goals { unmet, .. } => unmet.iter().take(BATCH).cloned().collect(),
            Self::Bound {
                sum,
                reached,
                beyond,
                ..
            } => {
                let at_least = |value: i128| sum.clone().negated().at_most_wide(-value);
                values_to_try(*reached, *beyond)
                    .into_iter()
                    .map(at_least)
                    .collect()
            }
        }
    }

    /// Takes in the answers to [`Self::next_goals`]. One goal out of reach can decide the property.
    fn learn(&mut self, net: &Net, answers: &[Answer], meter: &Meter) -> Result<Option<Answer>> {
        let verdicts = answers.iter().map(|answer| answer.verdict().to_bool());
        match self {
            Self::Goals {
                unmet,
                verdict_if_all_met,
            } => {
                if verdicts.clone().any(|met| met == Some(false)) {
                    return Ok(Some(Answer::decided(!*verdict_if_all_met, TECHNIQUE)));
                }
                for met in verdicts {
                    let goal = unmet.pop_front().filter(|_| met.is_none());
                    unmet.extend(goal);
                }
                for witness in answers.iter().filter_map(Answer::witness) {
                    let mut marking = net.initial_marking().to_vec();
                    for &step in witness.steps() {
                        meter.spend(unmet.len())?;
                        net.fire(step, &mut marking)?;
                        unmet.retain(|goal| !goal.holds(net, &marking));
                    }
                }
            }
            Self::Bound {
                sum,
                reached,
                trace,
                beyond,
            } => {
                let mut tried = values_to_try(*reached, *beyond).into_iter().zip(verdicts);
                *beyond = tried
                    .find(|&(_, met)| met == Some(false))
                    .map(|it| it.0)
                    .or(*beyond);
                let before = *reached;
                for witness in answers.iter().filter_map(Answer::witness) {
                    let value = sum.value(&net.replay(witness.steps())?);
                    if value > *reached {
                        (*reached, *trace) = (value, witness.clone());
                    }
                }
                // A witness that was too long to keep must not be looked for again and again.
                if *reached == before && answers[0].verdict().to_bool() == Some(true) {
                    return Ok(Some(Answer::unknown(Stop::States)));
                }
            }
        }
        Ok(None)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Budget;
    use crate::engines::explicit::Explorer;
    use crate::formats::{Format, Reader};

    /// The front door leaves few small nets to this stage, so it is tested alone.
    #[test]
    fn parts_give_the_explorers_answers() {
        let budget = Budget::new();
        for text in [
            "t: a -> b(3)\nu: b(2) -> c\n<a(37)>",
            "t: a -> b\nu: b -> a\nv: a, b -> c\n<a>",
            "t: a, k -> b, k\nu: b(5) -> c\n<a(5), k>",
        ] {
            let net = Reader::new()
                .format(Format::Pnut)
                .read_bytes(text.as_bytes(), &budget)
                .unwrap();
            let bounds = net.places().map(|place| Property::bound([place]));
            for property in bounds.chain([Property::quasi_live(), Property::stable_place()]) {
                let no_walks = Meter::new(&Budget::new().state_limit(0));
                let mut parts = Parts::new(&net, &property, &no_walks);
                let found = parts
                    .advance(&Checker::new(&net), &Meter::new(&budget))
                    .unwrap();
                let expected = &Explorer::new(&net).check(&[property], &budget)[0];
                assert_eq!(
                    (found.verdict(), found.value()),
                    (expected.verdict(), expected.value())
                );
            }
        }
    }
}
