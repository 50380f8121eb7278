//! The one check that an answer's witness shows its verdict, by the plain firing rule.

use super::{Answer, Ending, Formula, Node, Paths, Property, Pump, Question, Sum};
use crate::base::Meter;
use crate::net::{Net, Trace};
use crate::{Count, Error, ErrorKind, Result};

/// Checks the witness of a decided `answer`, if it has one, against the whole property. Evidence
/// that fails is an internal error.
pub(crate) fn check(net: &Net, property: &Property, answer: &Answer, meter: &Meter) -> Result<()> {
    let (Some(holds), Some(witness)) = (answer.verdict().to_bool(), answer.witness()) else {
        return Ok(());
    };
    let fault = match shows(net, property, holds, answer.value(), witness, meter) {
        Ok(true) => return Ok(()),
        Ok(false) => "does not show the verdict".to_owned(),
        Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => return Err(error),
        Err(error) => format!("does not replay: {}", error.message()),
    };
    let message = format!("the witness for `{}` {fault}", property.name());
    Err(Error::internal(message).with_trace(witness.steps().to_vec()))
}

fn shows(
    net: &Net,
    property: &Property,
    holds: bool,
    value: Option<&Count>,
    witness: &Trace,
    meter: &Meter,
) -> Result<bool> {
    let end = net.replay_state(witness.steps())?;
    if let Some(search) = property.as_reachability(net) {
        return Ok(holds == search.verdict_if_found && search.goal.holds(net, &end));
    }
    Ok(match property.question() {
        Question::Holds(formula) => {
            let ending = match witness.loop_start() {
                Some(start) if start < witness.steps().len() => {
                    if net.replay_state(&witness.steps()[..start])? != end {
                        return Ok(false);
                    }
                    Ending::Loop(start)
                }
                _ if Formula::deadlock().holds(net, &end) => Ending::Dead,
                _ => Ending::Open,
            };
            let path = Path {
                steps: witness.steps().len(),
                ending,
                evaluate: &|predicate, value| evaluate(net, witness, predicate, value, meter),
            };
            path.shows(formula, holds)?
        }
        Question::Ltl(formula) => !holds && formula.has_counterexample(net, witness, meter)?,
        Question::Bound(sum) if holds => value == Some(&sum.value(&end).unsigned_abs().into()),
        Question::Bound(sum) => pumps(net, witness, sum),
        // The run leads to where the net is trapped. No run can show that it never gets out.
        Question::Live => !holds,
        Question::Reversible => !holds && end != net.initial_state(),
        Question::QuasiLive | Question::StablePlace | Question::OneSafe | Question::Faulty(_) => {
            false
        }
    })
}

fn pumps(net: &Net, witness: &Trace, sum: &Sum) -> bool {
    let Some(start) = witness.loop_start() else {
        return false;
    };
    let (stem, cycle) = witness.steps().split_at(start);
    Pump::confirm(net, stem, cycle).is_some_and(|pump| {
        let mut places = sum.terms().iter().map(|(place, _)| place);
        places.any(|place| pump.places().binary_search(place).is_ok())
    })
}

/// A run, as evidence for a CTL formula.
///
/// It must meet the outermost operator that asks for a path. One run cannot show all that the
/// operands say of other paths, so these need only be *possible*: not refuted by this one.
pub(super) struct Path<'a> {
    pub(super) steps: usize,
    pub(super) ending: Ending,
    /// Where a predicate has a value.
    pub(super) evaluate: &'a dyn Fn(&Formula, bool) -> Result<Along>,
}

/// A value for each marking of the run, the first and the last included.
type Along = Vec<bool>;

impl Path<'_> {
    pub(super) fn shows(&self, formula: &Formula, value: bool) -> Result<bool> {
        formula.descend(|| match formula.node() {
            Node::Not(inner) => self.shows(inner, !value),
            Node::And(parts) | Node::Or(parts) if formula.is_temporal() => {
                let needs_all = matches!(formula.node(), Node::And(_)) == value;
                for part in parts.iter().filter(|part| part.is_temporal() || !needs_all) {
                    if self.shows(part, value)? {
                        return Ok(self.possible(formula, value)?[0]);
                    }
                }
                Ok(false)
            }
            _ if !formula.is_temporal() => Ok(self.possible(formula, value)?[0]),
            _ => Ok(self.follows(formula, value, false)?[0]),
        })
    }

    /// Where the run does not refute that `formula` has `value`.
    fn possible(&self, formula: &Formula, value: bool) -> Result<Along> {
        formula.descend(|| match formula.node() {
            _ if !formula.is_temporal() => (self.evaluate)(formula, value),
            Node::Not(inner) => self.possible(inner, !value),
            Node::And(parts) | Node::Or(parts) => {
                let needs_all = matches!(formula.node(), Node::And(_)) == value;
                let mut joined = self.everywhere(needs_all);
                for part in parts {
                    for (so_far, here) in joined.iter_mut().zip(self.possible(part, value)?) {
                        *so_far = if needs_all {
                            *so_far && here
                        } else {
                            *so_far || here
                        };
                    }
                }
                Ok(joined)
            }
            Node::Next(paths, _)
            | Node::Finally(paths, _)
            | Node::Globally(paths, _)
            | Node::Until(paths, ..)
                if (*paths == Paths::All) == value =>
            {
                self.follows(formula, value, true)
            }
            _ => Ok(self.everywhere(true)),
        })
    }

    /// Where the rest of the run is a path on which the operator has `value`. If the run ends too
    /// soon to tell, `if_open` is taken.
    fn follows(&self, formula: &Formula, value: bool, if_open: bool) -> Result<Along> {
        let (hold, goal, must_arrive) = match formula.node() {
            Node::Next(paths, inner) => {
                let mut along = self.possible(inner, value)?;
                let after_last = match self.ending {
                    Ending::Loop(start) => along[start + 1],
                    Ending::Dead => (*paths == Paths::All) == value,
                    Ending::Open => if_open,
                };
                along.remove(0);
                along.push(after_last);
                return Ok(along);
            }
            Node::Finally(_, inner) | Node::Globally(_, inner) => {
                let inner = self.possible(inner, value)?;
                match matches!(formula.node(), Node::Finally(..)) == value {
                    true => (self.everywhere(true), inner, true),
                    false => (inner, self.everywhere(false), false),
                }
            }
            Node::Until(_, hold, goal) if value => {
                (self.possible(hold, true)?, self.possible(goal, true)?, true)
            }
            Node::Until(_, hold, goal) => {
                let (mut broken, waiting) =
                    (self.possible(hold, false)?, self.possible(goal, false)?);
                broken
                    .iter_mut()
                    .zip(&waiting)
                    .for_each(|(both, &waits)| *both &= waits);
                (waiting, broken, false)
            }
            _ => return Err(Error::internal("a formula is malformed")),
        };
        let sweep = |mut onwards: bool| -> Along {
            let backwards = hold.iter().zip(&goal).rev().map(|(&holds, &arrives)| {
                onwards = arrives || holds && onwards;
                onwards
            });
            let mut along: Along = backwards.collect();
            along.reverse();
            along
        };
        Ok(match self.ending {
            Ending::Loop(start) => sweep(sweep(!must_arrive)[start]),
            Ending::Dead => sweep(!must_arrive),
            Ending::Open => sweep(if_open),
        })
    }

    fn everywhere(&self, value: bool) -> Along {
        vec![value; self.steps + 1]
    }
}

fn evaluate(
    net: &Net,
    witness: &Trace,
    predicate: &Formula,
    value: bool,
    meter: &Meter,
) -> Result<Along> {
    let mut state = net.initial_state();
    let mut along = vec![predicate.holds(net, &state) == value];
    for &step in witness.steps() {
        meter.spend(predicate.size())?;
        net.step(step, &mut state)?;
        along.push(predicate.holds(net, &state) == value);
    }
    Ok(along)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Budget;
    use crate::logic::Technique;
    use crate::net::NetBuilder;

    /// `a` and `b` take turns by `go` and `back`, until `quit` moves the token from `b` to `c`.
    fn net() -> Net {
        let mut builder = NetBuilder::new();
        let [a, b, c] =
            [("a", 1), ("b", 0), ("c", 0)].map(|(name, tokens)| builder.place(name, tokens));
        for (name, from, to) in [("go", a, b), ("back", b, a), ("quit", b, c)] {
            let transition = builder.transition(name);
            builder.input(from, transition, 1).output(transition, to, 1);
        }
        builder.build().unwrap()
    }

    /// The steps after `|` repeat.
    fn passes(property: &Property, answer: Answer, run: &str) -> bool {
        let net = net();
        let steps = |names: &str| -> Vec<_> {
            let names = names.split_whitespace();
            names
                .map(|name| net.find_transition(name).unwrap())
                .collect()
        };
        let witness = match run.split_once('|') {
            Some((stem, cycle)) => Trace::lasso(steps(stem), &steps(cycle)),
            None => Trace::new(steps(run)),
        };
        let meter = Meter::new(&Budget::new());
        let checked = check(&net, property, &answer.with_witness(witness), &meter);
        checked
            .map_err(|error| assert_eq!(error.kind(), ErrorKind::Internal))
            .is_ok()
    }

    #[test]
    fn a_run_must_show_the_formula_and_not_only_fire() {
        for (formula, holds, good, bad) in [
            ("EF c", true, "go quit", "go"),
            ("AG !c", false, "go quit", "quit"),
            ("EG !c", true, "| go back", "go back"),
            ("AF c", false, "go | back go", "go | back"),
            ("EG (a || b || c)", true, "go quit", "go"),
            ("E [!c U (b && EX c)]", true, "go quit", ""),
            ("EF (b && AG !c) || EX EX c", true, "go quit", ""),
            ("A [a U c]", false, "go", ""),
            ("EF AG !b", true, "go quit", "| go back"),
            ("AX AX a", false, "go quit", ""),
        ] {
            let property = Property::holds(Formula::parse(formula, &net()).unwrap());
            let answer = |holds| Answer::decided(holds, Technique::STRUCTURE);
            assert!(passes(&property, answer(holds), good), "{formula}");
            assert!(!passes(&property, answer(holds), bad), "{formula}");
        }
    }

    #[test]
    fn a_run_must_reach_the_bound() {
        let property = Property::bound([net().find_place("c").unwrap()]);
        let bound =
            |value: Option<u64>| Answer::bound(value.map(Count::from), Technique::STRUCTURE);
        assert!(passes(&property, bound(Some(1)), "go quit"));
        assert!(!passes(&property, bound(Some(1)), "go"));
        assert!(!passes(&property, bound(None), "| go back"));
    }
}
