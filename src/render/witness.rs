//! The drawing of a run.

use super::drawing::{Drawing, Edge, Node, Shape, Tone};
use super::net::{place_text, transition_text};
use super::paint::token_text;
use super::picture::Options;
use super::text;
use crate::base::Meter;
use crate::logic::Formula;
use crate::net::{Net, OMEGA, Trace};
use crate::{PlaceId, Result};

const COLUMNS: usize = 60;
/// A marking with more marked places than this is shown by what changed.
const MOST_MARKED: usize = 16;

/// The marked places, as `p` for one token and `p(3)` for more.
pub(crate) fn marking_items<'a>(
    places: impl Iterator<Item = (PlaceId, u64)>,
    name: impl Fn(PlaceId) -> &'a str,
) -> Vec<String> {
    let item = |(place, tokens)| match tokens {
        1 => name(place).to_owned(),
        _ => format!("{}({})", name(place), token_text(tokens)),
    };
    places.filter(|&(_, tokens)| tokens > 0).map(item).collect()
}

/// How `after` differs from `before`, as `−p` and `+q(2)`.
pub(crate) fn change_items(net: &Net, before: &[u64], after: &[u64]) -> Vec<String> {
    let gains = |sign: char, from: &[u64], to: &[u64]| {
        let gain = |(from, to): (&u64, &u64)| match *to {
            OMEGA if from != to => *to,
            _ if *from == OMEGA => 0,
            _ => to.saturating_sub(*from),
        };
        let gains = net.places().zip(from.iter().zip(to).map(gain));
        let items = marking_items(gains, |place| place_text(net, place));
        items.into_iter().map(move |item| format!("{sign}{item}"))
    };
    gains('−', after, before)
        .chain(gains('+', before, after))
        .collect()
}

pub(crate) fn draw(net: &Net, trace: &Trace, options: &Options, meter: &Meter) -> Result<Drawing> {
    let steps = trace.steps();
    let end = net.replay_state(steps)?;
    let is_dead = Formula::deadlock().holds(net, &end);
    let end_tone = if is_dead { Tone::Alert } else { Tone::Accent };
    let loop_start = trace.loop_start().filter(|&start| start < steps.len());
    let closes = match loop_start {
        Some(start) => net.replay_state(&steps[..start])? == end,
        None => false,
    };
    let kept = (options.limit.saturating_sub(2) / 2).max(1);
    let is_shown = |done: usize| {
        steps.len() < options.limit
            || done < kept
            || steps.len() - done < kept
            || Some(done) == loop_start
    };

    let mut drawing = Drawing::new(match steps.len() {
        1 => "A run of 1 step".to_owned(),
        length => format!("A run of {length} steps"),
    });
    let mut marking = net.initial_marking().to_vec();
    let first = drawing.add(Node {
        tone: if steps.is_empty() {
            end_tone
        } else {
            Tone::Start
        },
        root: true,
        ..state_node(net, 0, None, &marking)
    });
    let (mut last, mut last_done, mut before) = (first, 0, marking.clone());
    let mut loop_node = first;
    for (done, &step) in (1..).zip(steps) {
        meter.spend(1 + marking.len() / 8)?;
        net.fire(step, &mut marking)?;
        if !is_shown(done) {
            continue;
        }
        let is_last = done == steps.len();
        let node = match is_last {
            true if closes => loop_node,
            true => drawing.add(Node {
                tone: end_tone,
                ..state_node(net, done, None, &marking)
            }),
            false => drawing.add(state_node(net, done, Some(&before), &marking)),
        };
        let repeats = loop_start.is_some_and(|start| done > start);
        let (tone, label) = match done - last_done {
            1 if repeats => (Tone::Accent, text::name_lines(transition_text(net, step))),
            1 => (Tone::Plain, text::name_lines(transition_text(net, step))),
            skipped => (Tone::Faint, vec![format!("{skipped} steps")]),
        };
        drawing.edges.push(Edge {
            tone,
            label,
            ..Edge::new(last, node)
        });
        if Some(done) == loop_start {
            loop_node = node;
        }
        (last, last_done) = (node, done);
        before.copy_from_slice(&marking);
    }
    if let Some(start) = loop_start {
        drawing
            .notes
            .push(format!("blue: the steps from {start} on repeat forever"));
    } else if is_dead {
        drawing
            .notes
            .push("red: no transition is enabled".to_owned());
    }
    Ok(drawing)
}

fn state_node(net: &Net, done: usize, before: Option<&[u64]>, marking: &[u64]) -> Node {
    let mut items = marking_items(net.places().zip(marking.iter().copied()), |place| {
        place_text(net, place)
    });
    let mut heading = done.to_string();
    if let Some(before) = before.filter(|_| items.len() > MOST_MARKED) {
        items = change_items(net, before, marking);
        heading += " (changes)";
    } else if items.is_empty() {
        items.push("no tokens".to_owned());
    }
    let mut text = vec![heading];
    text.extend(text::list_lines(&items, COLUMNS));
    Node {
        text,
        ..Node::new(Shape::Rounded)
    }
}
