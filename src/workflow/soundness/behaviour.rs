//! The conditions on runs, decided on a graph of markings.

use super::{Behaviour, Workflow};
use crate::Result;
use crate::base::{Budget, Meter};
use crate::engines::coverability::Coverability;
use crate::engines::explicit::Explorer;
use crate::graph::Graph;
use crate::logic::{Answer, Formula, Property, Technique, Verdict};
use crate::logic::{Outcome, Pump};
use crate::net::{ArcKind, Trace};

/// The states that an unbounded net gets, since a complete picture of it can be endless or vast.
const UNBOUNDED_STATES: u64 = 200_000;

pub(super) fn explore(workflow: &Workflow, meter: &Meter) -> Result<Behaviour> {
    let net = &workflow.net;
    let (graph, summary) = Explorer::new(net).graph(&for_building(meter))?;
    let Outcome::Unbounded(pump) = summary.outcome else {
        return Ok(judge(workflow, &graph, meter));
    };
    drop(graph);
    let budget = for_building(meter).state_limit(meter.state_limit().min(UNBOUNDED_STATES));
    if !net.is_monotonic() {
        // Resets can remove any number of tokens, so such a net may still be sound.
        let (graph, _) = Explorer::new(net).assume_bounded(true).graph(&budget)?;
        return Ok(judge(workflow, &graph, meter));
    }
    let mut behaviour = judge(workflow, &Coverability::new(net).graph(&budget)?, meter);
    if behaviour.option_to_complete.witness().is_none() {
        behaviour.option_to_complete = cannot_complete(&pump, &behaviour.proper_completion);
    }
    Ok(behaviour)
}

/// Leaves time to judge a graph that the time limit cuts short.
fn for_building(meter: &Meter) -> Budget {
    let share = meter.time_left().map(|left| left.mul_f64(0.75));
    share
        .into_iter()
        .fold(meter.remaining(), Budget::time_limit)
}

fn judge(workflow: &Workflow, graph: &Graph, meter: &Meter) -> Behaviour {
    let ask = |property| graph.check(&[property], &meter.remaining()).remove(0);
    let completed = workflow.is_completed();
    let proper_completion = ask(Property::invariant(!workflow.is_improper()));
    // A run that gets stuck explains more than one that has only lost its chance.
    let never_stuck = ask(Property::invariant(
        !Formula::deadlock() | completed.clone(),
    ));
    // Every transition has an output, so only a reset can remove a token that is left over.
    let stays_improper = workflow.net.arc_count(ArcKind::Reset) == 0;
    let option_to_complete = match (never_stuck.verdict(), proper_completion.verdict()) {
        (Verdict::False, _) => never_stuck,
        (_, Verdict::False) if stays_improper => proper_completion.clone(),
        _ => ask(Property::holds(completed.ef().ag())),
    };
    Behaviour {
        option_to_complete,
        proper_completion,
        no_dead_transitions: ask(Property::quasi_live()),
        dead_transitions: graph.dead_transitions().unwrap_or_default(),
    }
}

/// If the pump's stem could complete, the same firings after one more round would leave tokens
/// beside the sink's. Either way some run cannot complete.
fn cannot_complete(pump: &Pump, proper_completion: &Answer) -> Answer {
    let trace = pump.trace();
    let witness = match (proper_completion.verdict(), trace.loop_start()) {
        (Verdict::True, Some(stem)) => Trace::new(trace.steps()[..stem].to_vec()),
        _ => trace.clone(),
    };
    Answer::decided(false, Technique::UNBOUNDEDNESS).with_witness(witness)
}
