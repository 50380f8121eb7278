//! The drawing of a prefix of an unfolding.

use super::drawing::{Drawing, Node, Shape, Tone};
use super::net::{arc_edge, explain_arcs, place_text, transition_text};
use super::picture::Options;
use super::text::name_lines;
use crate::Result;
use crate::base::Meter;
use crate::engines::unfold::{ConditionId, EventId, Prefix};
use crate::net::ArcKind;

pub(crate) fn draw(prefix: &Prefix, options: &Options, meter: &Meter) -> Result<Drawing> {
    let events = shown_events(prefix, options, meter)?;
    let (shown, all) = (events.len(), prefix.events().len());
    let partial = if prefix.stop().is_some() {
        " (partial)"
    } else {
        ""
    };
    let size = if shown == all {
        all.to_string()
    } else {
        format!("{shown} of {all}")
    };
    let mut drawing = Drawing::new(format!("Prefix{partial}: {size} events"));
    let mut nodes = meter.filled(prefix.conditions().len(), 0)?;
    let condition_node = |condition: ConditionId, tokens| Node {
        caption: name_lines(place_text(prefix.net(), prefix.place(condition))),
        tokens,
        ..Node::new(Shape::Circle)
    };
    for condition in initial(prefix) {
        nodes[condition.index()] = drawing.add(condition_node(condition, 1));
    }
    for event in events {
        let node = drawing.add(Node {
            tone: if prefix.is_cutoff(event) {
                Tone::Faint
            } else {
                Tone::Plain
            },
            text: name_lines(transition_text(prefix.net(), prefix.transition(event))),
            ..Node::new(Shape::Box)
        });
        for condition in prefix.postset(event) {
            nodes[condition.index()] = drawing.add(condition_node(condition, 0));
        }
        let edges = arcs(prefix, event)
            .map(|(kind, condition)| arc_edge(kind, nodes[condition.index()], node, 1));
        drawing.edges.extend(edges);
    }
    drawing.explain(&[(Tone::Faint, "dashed: cut-off event")]);
    explain_arcs(&mut drawing);
    Ok(drawing)
}

fn initial(prefix: &Prefix) -> impl Iterator<Item = ConditionId> {
    prefix
        .conditions()
        .take_while(|&condition| prefix.producer(condition).is_none())
}

fn arcs(prefix: &Prefix, event: EventId) -> impl Iterator<Item = (ArcKind, ConditionId)> {
    let inputs = prefix
        .preset(event)
        .iter()
        .map(|&condition| (ArcKind::Input, condition));
    let reads = prefix
        .context(event)
        .iter()
        .map(|&condition| (ArcKind::Read, condition));
    inputs.chain(reads).chain(
        prefix
            .postset(event)
            .map(|condition| (ArcKind::Output, condition)),
    )
}

/// The events whose longest chain of causes is within the depth, if they are few enough to draw.
fn shown_events(prefix: &Prefix, options: &Options, meter: &Meter) -> Result<Vec<EventId>> {
    let mut depths = meter.filled(prefix.events().len(), 0usize)?;
    let (mut nodes, mut edges, mut shown) = (initial(prefix).count(), 0, Vec::new());
    for event in prefix.events() {
        meter.spend(4)?;
        let needs = prefix.preset(event).iter().chain(prefix.context(event));
        let causes = needs.filter_map(|&condition| prefix.producer(condition));
        depths[event.index()] = 1 + causes.map(|cause| depths[cause.index()]).max().unwrap_or(0);
        if options
            .reach
            .depth
            .is_none_or(|most| depths[event.index()] <= most)
        {
            nodes += 1 + prefix.postset(event).len();
            edges += arcs(prefix, event).count();
            meter.push(&mut shown, event)?;
        }
    }
    options.check_size(nodes, edges, "draw only the first events, to a small depth")?;
    Ok(shown)
}
