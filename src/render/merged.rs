//! The drawing of a merged process.

use super::drawing::{Drawing, Node, Shape, Tone};
use super::net::{arc_edge, explain_arcs, place_text, transition_text};
use super::picture::Options;
use super::text::name_lines;
use crate::Result;
use crate::base::Meter;
use crate::engines::unfold::{ConditionId, EventId, MergedProcess};
use crate::net::ArcKind;

pub(crate) fn draw(process: &MergedProcess, options: &Options, meter: &Meter) -> Result<Drawing> {
    let (net, deepest) = (process.net(), options.reach.depth.unwrap_or(usize::MAX));
    let is_shown = |condition| process.depth(condition) <= deepest;
    let conditions = process
        .conditions()
        .filter(|&condition| is_shown(condition));
    let events = process.events();
    let events = events.filter(|&event| arcs(process, event).all(|(_, end)| is_shown(end)));
    let (shown, all) = (events.clone().count(), process.events().len());
    let edges = events.clone().map(|event| arcs(process, event).count());
    let advice = "draw only the first tokens of each place, to a small depth";
    options.check_size(shown + conditions.clone().count(), edges.sum(), advice)?;

    let partial = process.stop().map_or("", |_| " (partial)");
    let part = if shown < all {
        format!("{shown} of ")
    } else {
        String::new()
    };
    let mut drawing = Drawing::new(format!("Merged process{partial}: {part}{all} events"));
    let mut nodes = meter.filled(process.conditions().len(), 0)?;
    for condition in conditions {
        let place = place_text(net, process.place(condition));
        nodes[condition.index()] = drawing.add(Node {
            caption: name_lines(&format!("{place} #{}", process.depth(condition))),
            tokens: process.is_initial(condition).into(),
            root: process.is_initial(condition),
            ..Node::new(Shape::Circle)
        });
    }
    for event in events {
        meter.spend(4)?;
        let node = drawing.add(Node {
            tone: if process.is_cutoff(event) {
                Tone::Faint
            } else {
                Tone::Plain
            },
            text: name_lines(transition_text(net, process.transition(event))),
            ..Node::new(Shape::Box)
        });
        let edge = |(kind, end): (_, ConditionId)| arc_edge(kind, nodes[end.index()], node, 1);
        drawing.edges.extend(arcs(process, event).map(edge));
    }
    drawing.explain(&[(Tone::Faint, "dashed: cut-off event")]);
    explain_arcs(&mut drawing);
    Ok(drawing)
}

fn arcs(process: &MergedProcess, event: EventId) -> impl Iterator<Item = (ArcKind, ConditionId)> {
    let lists = [
        (ArcKind::Input, process.preset(event)),
        (ArcKind::Read, process.context(event)),
        (ArcKind::Output, process.postset(event)),
    ];
    (lists.into_iter()).flat_map(|(kind, ends)| ends.iter().map(move |&end| (kind, end)))
}
