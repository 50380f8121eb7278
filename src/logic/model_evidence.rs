//! The check of a witness on a host's model, which asks the model again about every step.

use super::evidence::Path;
use super::{Answer, Ending, Formula, Property, Question};
use crate::Result;
use crate::base::Meter;
use crate::net::next_state::{broken, has_step};
use crate::net::{Fairness, Model, ModelPath, Net};

/// Checks the `path` of a decided `answer` against the whole property, which is about the model's
/// stand-in, `names`. The model may be the one at fault, so a failure is no internal error.
pub(crate) fn check(
    (model, names): (&dyn Model, &Net),
    property: &Property,
    answer: &Answer,
    path: &ModelPath,
    meter: &Meter,
) -> Result<()> {
    path.replay(model)?;
    let (states, steps) = (path.states(), path.groups().len());
    let (holds, end) = (answer.verdict().to_bool() == Some(true), &states[steps]);
    let evaluate = |predicate: &Formula, value: bool| -> Result<Vec<bool>> {
        meter.spend(states.len() * predicate.size())?;
        let has_value = |state: &Vec<u64>| Ok(predicate.holds_in_model(model, state)? == value);
        states.iter().map(has_value).collect()
    };
    let is_dead = || Formula::deadlock().holds_in_model(model, end);
    let shows = match (property.as_reachability(names), property.question()) {
        (Some(search), _) => {
            holds == search.verdict_if_found && search.goal.holds_in_model(model, end)?
        }
        (_, Question::Holds(formula)) => {
            let ending = match path.loop_start() {
                Some(start) if start < steps => Ending::Loop(start),
                _ if is_dead()? => Ending::Dead,
                _ => Ending::Open,
            };
            let run = Path {
                steps,
                ending,
                evaluate: &evaluate,
            };
            run.shows(formula, holds)?
        }
        (_, Question::Ltl(formula)) => {
            let ending = match path.loop_start() {
                Some(start) if start < steps => Ending::Loop(start),
                Some(_) => Ending::Dead,
                None => Ending::Open,
            };
            let is_run = match ending {
                Ending::Loop(start) => is_fair(
                    (model, names),
                    &path.groups()[start..],
                    &states[start..],
                    meter,
                )?,
                Ending::Dead => is_dead()?,
                Ending::Open => true,
            };
            let mut evaluate = evaluate;
            !holds
                && is_run
                && formula.is_refuted_by(path.trace().steps(), ending, &mut evaluate, meter)?
        }
        (_, Question::Bound(sum)) => {
            let value = answer
                .value()
                .and_then(|value| value.to_u64()?.try_into().ok());
            value.map_or(Ok(true), |value| {
                sum.clone().equals(value).holds_in_model(model, end)
            })?
        }
        (_, Question::Live) => !holds,
        (_, Question::Reversible) => !holds && *end != states[0],
        _ => false,
    };
    let why = || {
        format!(
            "the model does not confirm the witness for `{}`",
            property.name()
        )
    };
    shows.then_some(()).ok_or_else(|| broken(why()))
}

/// Whether a loop that fires `groups` and visits `states` gives each group its due.
fn is_fair(
    (model, names): (&dyn Model, &Net),
    groups: &[usize],
    states: &[Vec<u64>],
    meter: &Meter,
) -> Result<bool> {
    let fired: foldhash::HashSet<usize> = groups.iter().copied().collect();
    for group in names
        .transitions()
        .filter(|group| !fired.contains(&group.index()))
    {
        let most_enabling = match names.fairness(group) {
            Fairness::Weak => states.len() - 1,
            Fairness::Strong => 0,
            _ => continue,
        };
        meter.spend(states.len())?;
        let enabling = states
            .iter()
            .map(|state| has_step(model, group.index(), state).map(usize::from));
        if enabling.sum::<Result<usize>>()? > most_enabling {
            return Ok(false);
        }
    }
    Ok(true)
}
