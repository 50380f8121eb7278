//! The errors for a chain that has no end, and for one in which time stands still.

use super::explore::Explored;
use crate::base::{Meter, Stop};
use crate::net::{Effect, Net, Trace};
use crate::solve::chain::Components;
use crate::timed::performance::listed;
use crate::{Error, PlaceId, Result, TransitionId};

/// The longest run that is tried for repetition, and the most token counts that are kept for it.
const MOST_STEPS: usize = 200;
const MOST_COUNTS: usize = 1 << 20;

/// Looks among the `ancestors` of `last`, the nearest first, for a run that adds tokens and can be
/// repeated for ever. It gives the error that says so.
pub(super) fn prove(
    net: &Net,
    last: &[u64],
    ancestors: impl Iterator<Item = (Vec<u64>, TransitionId)>,
    meter: &Meter,
) -> Result<Option<Error>, Stop> {
    let (mut run, places) = (Vec::new(), net.place_count());
    for step in ancestors.take(MOST_STEPS.min(2 + MOST_COUNTS / last.len().max(1))) {
        meter.spend(last.len() / 8)?;
        run.insert(0, step);
        let first = &run[0].0;
        let is_covered = first[..places]
            .iter()
            .zip(last)
            .all(|(before, after)| before <= after);
        let grows = |place: PlaceId| first[place.index()] < last[place.index()];
        let Some(place) = net.places().find(|&place| is_covered && grows(place)) else {
            continue;
        };
        meter.spend(
            run.len()
                * if net.has_priorities() {
                    net.transition_count()
                } else {
                    1
                },
        )?;
        let repeats = |(state, transition): &(Vec<u64>, _)| {
            survives(net, *transition, &state[..places], grows)
        };
        if first[places..] == last[places..] && run.iter().all(repeats) {
            let steps = Trace::new(run.iter().map(|step| step.1).collect());
            let error = Error::unsupported(format!(
                "the chain is endless: `{}` can repeat for ever, and each time adds tokens to place `{}`; limit the place, or use `simulate`",
                Vec::from_iter(steps.names(net)).join(" "),
                net.place_name(place),
            ));
            return Ok(Some(error.with_place(place)));
        }
    }
    Ok(None)
}

/// Whether a firing in `marking` surely stays possible, and does the same, when places grow.
fn survives(
    net: &Net,
    transition: TransitionId,
    marking: &[u64],
    grows: impl Fn(PlaceId) -> bool,
) -> bool {
    let minds =
        |effect: &Effect| grows(effect.place) && (effect.reset || effect.at_most < u64::MAX);
    let may_allow = |effect: &Effect| match marking[effect.place.index()] {
        tokens if grows(effect.place) => tokens <= effect.at_most,
        tokens => effect.allows(tokens),
    };
    let may_intervene = |high| net.effects(high).iter().all(may_allow).then_some(());
    let read = net.delay(transition).map(|delay| delay.number().0.places());
    !net.effects(transition).iter().any(minds)
        && !read.into_iter().flatten().any(&grows)
        && net
            .rate(transition, marking)
            .is_ok_and(|rate| !rate.0.is_zero())
        && net.find_above(transition, may_intervene).is_none()
}

/// Refuses a chain that can come to immediate transitions which never let time pass again.
pub(super) fn refuse_traps(net: &Net, explored: &Explored, components: &Components) -> Result<()> {
    let chain = &explored.chain;
    let closed = components
        .members
        .iter()
        .zip(&components.is_closed)
        .filter(|(_, is_closed)| **is_closed);
    let traps = closed
        .map(|(nodes, _)| nodes)
        .filter(|nodes| nodes.iter().all(|&node| chain.is_instant[node as usize]));
    let Some(nodes) = traps.min_by_key(|nodes| nodes[0]) else {
        return Ok(());
    };
    let edges = nodes.iter().flat_map(|&node| &chain.edges[node as usize]);
    let names = listed(
        net,
        edges.map(|edge| explored.classes[edge.class as usize].transition),
    );
    let message = format!(
        "a trap of immediate transitions: once it is entered, no time passes in the cycle of {names}"
    );
    Err(Error::invalid(message).with_trace(explored.trace_to(nodes[0])))
}
