//! Read arcs as loops, for formats and tools that have no read arcs.

use crate::net::{ArcKind, Delay, Net, Servers};
use crate::{Error, PlaceId, TransitionId};

/// The input and output weights that stand for all that a transition moves or reads in a place.
pub(super) struct Loop {
    pub(super) place: PlaceId,
    pub(super) input: u64,
    pub(super) output: u64,
}

/// The weight of the transition's arc of `kind` at `place`, or 0.
pub(super) fn weight(net: &Net, transition: TransitionId, kind: ArcKind, place: PlaceId) -> u64 {
    let arcs = net.arcs(transition, kind);
    arcs.binary_search_by_key(&place, |arc| arc.place)
        .map_or(0, |at| arcs[at].weight)
}

/// A loop for each read arc of the transition, which leaves the state space as it is.
pub(super) fn loops(net: &Net, transition: TransitionId) -> impl Iterator<Item = Loop> {
    net.arcs(transition, ArcKind::Read).iter().map(move |read| {
        let weight = |kind| weight(net, transition, kind, read.place);
        let borrowed = read.weight.saturating_sub(weight(ArcKind::Input));
        // A reset would have wiped the tokens that were only read.
        let returned = if weight(ArcKind::Reset) > 0 {
            0
        } else {
            borrowed
        };
        Loop {
            place: read.place,
            input: weight(ArcKind::Input) + borrowed,
            output: weight(ArcKind::Output) + returned,
        }
    })
}

/// The same net with loops in place of its read arcs.
pub(super) fn without_read_arcs(net: &Net) -> crate::Result<Net> {
    let counts_tokens = |&transition: &TransitionId| {
        matches!(net.delay(transition), Some(Delay::Exponential { servers, .. }) if *servers != Servers::ONE)
            && !net.arcs(transition, ArcKind::Read).is_empty()
    };
    if let Some(transition) = net.transitions().find(counts_tokens) {
        return Err(Error::unsupported(format!(
            "a loop in place of a read arc would change how many servers of `{}` work; drop the rates first (`--ignore rates`)",
            net.transition_name(transition)
        )));
    }
    let mut builder = net.to_builder();
    builder.remove_arcs(ArcKind::Read);
    for transition in net.transitions() {
        for Loop {
            place,
            input,
            output,
        } in loops(net, transition)
        {
            for (kind, total) in [(ArcKind::Input, input), (ArcKind::Output, output)] {
                builder.arc(
                    kind,
                    place,
                    transition,
                    total - weight(net, transition, kind, place),
                );
            }
        }
    }
    builder.build()
}
