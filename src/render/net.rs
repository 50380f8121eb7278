//! The drawing of a net.

use super::drawing::{Drawing, Edge, Head, Node, Shape, Tone};
use super::layout::{PLACE_DIAMETER, Point};
use super::picture::Options;
use super::text;
use crate::net::{ArcKind, Net, Placement, Position, Spot, Trace};
use crate::{Error, Fraction, PlaceId, Result, TransitionId};

const DEPTH_AROUND: usize = 2;
/// Firings of one transition that are listed by number.
const MOST_STEPS: usize = 6;

/// A drawing of a net, and which of its nodes stand for what.
pub(crate) struct NetDrawing {
    pub(crate) drawing: Drawing,
    /// By place, its node unless it is left out.
    pub(crate) places: Vec<Option<usize>>,
    /// By transition, its node unless it is left out.
    pub(crate) transitions: Vec<Option<usize>>,
}

pub(crate) fn draw(net: &Net, options: &Options) -> Result<NetDrawing> {
    if let Some(coloured) = net.coloured() {
        return super::coloured::draw(net, coloured, options);
    }
    let steps = options.highlight.as_ref().map_or(&[][..], Trace::steps);
    let marking = net.replay(steps)?;
    let part = Part::of(net, options)?;
    let shown_arcs = |transition: TransitionId| {
        let shown = part.transitions[transition.index()];
        arcs(net, transition)
            .filter(move |_| shown)
            .filter(|arc| part.places[arc.1.index()])
    };
    let nodes = part
        .places
        .iter()
        .chain(&part.transitions)
        .filter(|&&shown| shown)
        .count();
    let edges = net.transitions().flat_map(shown_arcs).count();
    options.check_size(
        nodes,
        edges,
        "draw the part around one place, to a small depth",
    )?;

    let mut drawing = Drawing::new(net.name());
    let places: Vec<Option<usize>> = (net.places().zip(marking))
        .map(|(place, tokens)| {
            part.places[place.index()].then(|| drawing.add(place_node(net, place, tokens, &part)))
        })
        .collect();
    let mut firings = vec![Vec::new(); net.transition_count()];
    for (position, step) in steps.iter().enumerate() {
        firings[step.index()].push(position + 1);
    }
    let mut transitions = vec![None; net.transition_count()];
    for transition in net.transitions().filter(|id| part.transitions[id.index()]) {
        let firings = &firings[transition.index()];
        let node = drawing.add(transition_node(net, transition, firings, &part));
        transitions[transition.index()] = Some(node);
        for (kind, place, weight) in arcs(net, transition) {
            let bends = Vec::from_iter(net.placement().into_iter().flat_map(|drawn| {
                let bends = drawn.bends(kind, place, transition).iter();
                bends.map(move |&bend| to_scale(drawn, bend))
            }));
            let edge = places[place.index()].map(|place| Edge {
                tone: if firings.is_empty() {
                    Tone::Plain
                } else {
                    Tone::Accent
                },
                bends,
                ..arc_edge(kind, place, node, weight)
            });
            drawing.edges.extend(edge);
        }
    }
    explain(&mut drawing, net, options);
    Ok(NetDrawing {
        drawing,
        places,
        transitions,
    })
}

pub(super) fn arcs(
    net: &Net,
    transition: TransitionId,
) -> impl Iterator<Item = (ArcKind, PlaceId, u64)> {
    ArcKind::ALL.into_iter().flat_map(move |kind| {
        (net.arcs(transition, kind).iter()).map(move |arc| (kind, arc.place, arc.weight))
    })
}

/// The edge for an arc between two nodes.
pub(crate) fn arc_edge(kind: ArcKind, place: usize, transition: usize, weight: u64) -> Edge {
    let (from, to, head) = match kind {
        ArcKind::Input => (place, transition, Head::Arrow),
        ArcKind::Output => (transition, place, Head::Arrow),
        ArcKind::Read => (place, transition, Head::Bare),
        ArcKind::Inhibitor => (place, transition, Head::Ring),
        ArcKind::Reset => (place, transition, Head::DoubleArrow),
    };
    Edge {
        head,
        tag: (weight != 1).then(|| weight.to_string()),
        ..Edge::new(from, to)
    }
}

/// What people call a place.
pub(crate) fn place_text(net: &Net, place: PlaceId) -> &str {
    let label = net
        .place_label(place)
        .filter(|label| !label.trim().is_empty());
    label.unwrap_or(net.place_name(place))
}

/// What people call a transition.
pub(crate) fn transition_text(net: &Net, transition: TransitionId) -> &str {
    let label = net
        .transition_label(transition)
        .filter(|label| !label.trim().is_empty());
    label.unwrap_or(net.transition_name(transition))
}

/// A point of a net's own drawing, in the units of pictures.
fn to_scale(drawn: &Placement, at: Position) -> Point {
    Point::new(at.x, at.y) * (PLACE_DIAMETER / drawn.node_size())
}

fn pin(drawn: &Placement, spot: Option<Spot>) -> Option<[Point; 2]> {
    spot.map(|spot| [spot.centre, spot.label].map(|at| to_scale(drawn, at)))
}

fn place_node(net: &Net, place: PlaceId, tokens: u64, part: &Part) -> Node {
    let mut caption = text::name_lines(place_text(net, place));
    caption.extend(net.capacity(place).map(|capacity| format!("≤ {capacity}")));
    let is_whole = net
        .neighbours(place)
        .iter()
        .all(|other| part.transitions[other.index()]);
    Node {
        tone: if is_whole { Tone::Plain } else { Tone::Faint },
        caption,
        tokens,
        pin: net
            .placement()
            .and_then(|drawn| pin(drawn, drawn.place(place))),
        root: net.initial_marking()[place.index()] > 0,
        ..Node::new(Shape::Circle)
    }
}

fn transition_node(net: &Net, transition: TransitionId, firings: &[usize], part: &Part) -> Node {
    let mut text = text::name_lines(transition_text(net, transition));
    let mut tone = match arcs(net, transition).all(|arc| part.places[arc.1.index()]) {
        false => Tone::Faint,
        true if net.is_silent(transition) => Tone::Solid,
        true => Tone::Plain,
    };
    if !firings.is_empty() {
        let listed: Vec<String> = firings
            .iter()
            .take(MOST_STEPS)
            .map(usize::to_string)
            .collect();
        let rest = if firings.len() > MOST_STEPS {
            ", …"
        } else {
            ""
        };
        text.push(format!("step {}{rest}", listed.join(", ")));
        tone = Tone::Accent;
    }
    Node {
        tone,
        text,
        caption: inscriptions(net, transition),
        pin: (net.placement()).and_then(|drawn| pin(drawn, drawn.transition(transition))),
        ..Node::new(Shape::Box)
    }
}

/// Adds the notes for those kinds of arc that an ordinary net lacks.
pub(crate) fn explain_arcs(drawing: &mut Drawing) {
    for (head, meaning) in [
        (Head::Bare, "plain line: read arc"),
        (Head::Ring, "ring: inhibitor arc"),
        (Head::DoubleArrow, "double arrow: reset arc"),
    ] {
        if drawing.edges.iter().any(|edge| edge.head == head) {
            drawing.notes.push(meaning.to_owned());
        }
    }
}

fn explain(drawing: &mut Drawing, net: &Net, options: &Options) {
    explain_arcs(drawing);
    let (shown, all) = (
        drawing.nodes.len(),
        net.place_count() + net.transition_count(),
    );
    if shown < all {
        drawing.notes.push(format!(
            "{shown} of {all} nodes; dashed ones have more arcs"
        ));
    }
    if let Some(trace) = &options.highlight {
        drawing
            .notes
            .push(format!("tokens after step {}", trace.steps().len()));
    }
}

/// The transition's times, rate, priority, guard and action, where they are not the defaults.
pub(super) fn inscriptions(net: &Net, transition: TransitionId) -> Vec<String> {
    let number = |word: &str, value: &Fraction, default: i64, unit: &str| {
        (*value != default.into()).then(|| format!("{word} {}{unit}", value.to_decimal()))
    };
    let inscriptions = [
        number("after", net.enabling_time(transition), 0, " ms"),
        number("takes", net.firing_time(transition), 0, " ms"),
        number("frequency", net.frequency(transition), 1, ""),
        net.delay_text(transition),
        Some(Vec::from_iter(
            net.transitions_over(transition)
                .map(|high| net.transition_name(high)),
        ))
        .filter(|highs| !highs.is_empty())
        .map(|highs| format!("below {}", highs.join(", "))),
        net.guard(transition).map(|guard| format!("when {guard}")),
        net.action(transition).map(|action| format!("do {action}")),
    ];
    inscriptions
        .iter()
        .flatten()
        .flat_map(|line| text::name_lines(line))
        .collect()
}

/// Which places and transitions are shown.
struct Part {
    places: Vec<bool>,
    transitions: Vec<bool>,
}

impl Part {
    fn of(net: &Net, options: &Options) -> Result<Self> {
        let depth = options
            .reach
            .depth
            .or(options.around.and(Some(DEPTH_AROUND)));
        let mut part = Self {
            places: vec![depth.is_none(); net.place_count()],
            transitions: vec![depth.is_none(); net.transition_count()],
        };
        let mut frontier: Vec<PlaceId> = match options.around {
            Some(place) if place.index() >= net.place_count() => {
                return Err(Error::invalid(format!(
                    "the net has no place {}",
                    place.index()
                )));
            }
            Some(place) => vec![place],
            None => net
                .places()
                .filter(|place| net.initial_marking()[place.index()] > 0)
                .collect(),
        };
        let mut arcs_left = depth.unwrap_or(0);
        while !frontier.is_empty() {
            frontier.retain(|place| !std::mem::replace(&mut part.places[place.index()], true));
            if arcs_left == 0 {
                break;
            }
            let mut next = Vec::new();
            for &transition in frontier.iter().flat_map(|&place| net.neighbours(place)) {
                let is_new = !std::mem::replace(&mut part.transitions[transition.index()], true);
                if is_new && arcs_left > 1 {
                    next.extend(arcs(net, transition).map(|arc| arc.1));
                }
            }
            (frontier, arcs_left) = (next, arcs_left.saturating_sub(2));
        }
        Ok(part)
    }
}
