//! What makes a net a workflow net.

use crate::logic::{Answer, Formula, Sum};
use crate::net::{ArcKind, Lists, Net, NetArc};
use crate::{PlaceId, Result, TransitionId};

/// How many nodes a message names.
const NAMES_SHOWN: usize = 8;

/// A workflow net, started from one token in its source.
pub(super) struct Workflow {
    pub(super) net: Net,
    pub(super) source: PlaceId,
    pub(super) sink: PlaceId,
}

impl Workflow {
    /// The workflow net, or why `net` is none.
    pub(super) fn recognise(net: &Net) -> Result<Result<Self, String>> {
        match ends(net) {
            Ok((source, sink)) => {
                let net = net.with_initial_marking(&one_token(net, source))?;
                Ok(Ok(Self { net, source, sink }))
            }
            Err(fault) => Ok(Err(fault)),
        }
    }

    pub(super) fn is_completed(&self) -> Formula {
        Formula::marking(&one_token(&self.net, self.sink))
    }

    /// The tokens at the end of the answer's witness, apart from one in the sink.
    pub(super) fn tokens_left_by(&self, answer: &Answer) -> Result<Vec<(PlaceId, u64)>> {
        let Some(witness) = answer.witness() else {
            return Ok(Vec::new());
        };
        let mut marking = self.net.replay(witness.steps())?;
        marking[self.sink.index()] = marking[self.sink.index()].saturating_sub(1);
        Ok(self
            .net
            .places()
            .zip(marking)
            .filter(|&(_, tokens)| tokens > 0)
            .collect())
    }

    pub(super) fn is_improper(&self) -> Formula {
        Formula::marked(self.sink) & Sum::of(self.net.places()).at_least(2)
    }
}

fn one_token(net: &Net, marked: PlaceId) -> Vec<u64> {
    net.places()
        .map(|place| u64::from(place == marked))
        .collect()
}

/// The source and the sink.
fn ends(net: &Net) -> Result<(PlaceId, PlaceId), String> {
    let source = only_place_without(net, ArcKind::Output, "source")?;
    let sink = only_place_without(net, ArcKind::Input, "sink")?;
    let [after_source, before_sink] = [
        (source, ArcKind::Input, ArcKind::Output),
        (sink, ArcKind::Output, ArcKind::Input),
    ]
    .map(|(start, into, out_of)| Reached::from(net, start, into, out_of));
    let places = net
        .places()
        .filter(|place| !after_source.places[place.index()] || !before_sink.places[place.index()]);
    let transitions = net.transitions().filter(|step| {
        !after_source.transitions[step.index()] || !before_sink.transitions[step.index()]
    });
    let stray: Vec<_> = places
        .map(|place| net.place_name(place))
        .chain(transitions.map(|step| net.transition_name(step)))
        .collect();
    let (first, last) = (net.place_name(source), net.place_name(sink));
    if !stray.is_empty() {
        return Err(format!(
            "no path from `{first}` to `{last}` passes {}",
            listed(&stray)
        ));
    }
    // Many editors save a workflow net without tokens, and ProM with an empty final marking.
    let initial = net.initial_marking();
    if initial.iter().any(|&tokens| tokens > 0) && initial != one_token(net, source) {
        return Err(format!(
            "the initial marking is not one token in the source `{first}`"
        ));
    }
    if net
        .final_markings()
        .any(|marking| !marking.is_empty() && marking != [(sink, 1)])
    {
        return Err(format!(
            "the final marking is not one token in the sink `{last}`"
        ));
    }
    Ok((source, sink))
}

/// The places at the end of the transition's arcs of a `kind` that moves tokens. A read arc counts
/// as a loop; inhibitor and reset arcs are no part of the flow.
fn flow(net: &Net, transition: TransitionId, kind: ArcKind) -> impl Iterator<Item = PlaceId> {
    let leaves_tokens = move |read: &&NetArc| {
        let inputs = net.inputs(transition);
        let input = inputs.binary_search_by_key(&read.place, |arc| arc.place);
        !input.is_ok_and(|at| inputs[at].weight >= read.weight)
    };
    let loops = net
        .arcs(transition, ArcKind::Read)
        .iter()
        .filter(leaves_tokens);
    net.arcs(transition, kind)
        .iter()
        .chain(loops)
        .map(|arc| arc.place)
}

/// The one place that no arc of `kind` touches.
pub(in crate::workflow) fn only_place_without(
    net: &Net,
    kind: ArcKind,
    role: &str,
) -> Result<PlaceId, String> {
    let mut touched = vec![false; net.place_count()];
    for place in net
        .transitions()
        .flat_map(|transition| flow(net, transition, kind))
    {
        touched[place.index()] = true;
    }
    let found: Vec<_> = net
        .places()
        .filter(|place| !touched[place.index()])
        .collect();
    match found[..] {
        [only] => Ok(only),
        [] => Err(format!("the net has no {role} place")),
        _ => {
            let names: Vec<_> = found.iter().map(|&place| net.place_name(place)).collect();
            Err(format!(
                "the net has several {role} places: {}",
                listed(&names)
            ))
        }
    }
}

fn listed(names: &[&str]) -> String {
    let shown = format!("`{}`", names[..names.len().min(NAMES_SHOWN)].join("`, `"));
    match names.len().saturating_sub(NAMES_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

struct Reached {
    places: Vec<bool>,
    transitions: Vec<bool>,
}

impl Reached {
    /// Follows arcs of one kind `into` transitions, and of the other `out_of` them.
    fn from(net: &Net, start: PlaceId, into: ArcKind, out_of: ArcKind) -> Self {
        let entries = net
            .transitions()
            .flat_map(|step| flow(net, step, into).map(move |place| (place.index(), step)));
        let next = Lists::grouped(net.place_count(), entries);
        let (mut places, mut transitions) = (
            vec![false; net.place_count()],
            vec![false; net.transition_count()],
        );
        let mut waiting = vec![start];
        while let Some(place) = waiting.pop() {
            if std::mem::replace(&mut places[place.index()], true) {
                continue;
            }
            for &transition in &next[place.index()] {
                if !std::mem::replace(&mut transitions[transition.index()], true) {
                    waiting.extend(flow(net, transition, out_of));
                }
            }
        }
        Self {
            places,
            transitions,
        }
    }
}
