//! Verdicts and witnesses from the diagram of the reachable markings.

use super::forest::Outcome;
use super::space::Space;
use crate::logic::{Answer, Automaton, Property, Question, Sum, Technique};
use crate::net::Trace;

const TECHNIQUE: Technique = Technique::DECISION_DIAGRAMS;

pub(super) fn decide(space: &mut Space, question: &Question) -> Outcome<Answer> {
    let holds = match question {
        Question::Holds(formula) => space.holds_at_first(formula)?,
        Question::Ltl(formula) => match Automaton::of_counterexamples(formula, &space.forest.meter)
        {
            Ok(automaton) => {
                let accepting = space.accepting(&automaton)?;
                !space.contains(accepting[0], space.net.initial_marking())
            }
            Err(error) => return Ok(Answer::unknown(error)),
        },
        Question::Bound(sum) => {
            return Ok(Answer::bound(
                Some(space.most(sum)?.0.unsigned_abs().into()),
                TECHNIQUE,
            ));
        }
        Question::Live => space.is_live()?,
        Question::QuasiLive => space.enables_all(space.reachable)?,
        Question::OneSafe => space.ranges()?.iter().all(|&(_, most)| most <= 1),
        Question::StablePlace => space.ranges()?.iter().any(|(least, most)| least == most),
        Question::Reversible => space.is_home(space.net.clone().initial_marking())?,
        Question::Faulty(_) => unreachable!("faulty properties are screened"),
    };
    Ok(Answer::decided(holds, TECHNIQUE))
}

/// The answer with a witness, if it calls for one and the budget allows.
pub(super) fn witnessed(space: &mut Space, property: &Property, answer: Answer) -> Answer {
    if let (Some(formula), Some(false)) = (property.as_ltl(), answer.verdict().to_bool()) {
        return space
            .counterexample(formula)
            .into_iter()
            .fold(answer, Answer::with_witness);
    }
    let net = &space.net.clone();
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
    match markings.and_then(|markings| space.run_into(markings)) {
        Ok(steps) => answer.with_witness(Trace::new(steps)),
        Err(_) => answer,
    }
}
