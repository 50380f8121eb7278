//! The token game as an SVG document that plays by itself, with SMIL and no script.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Direction;
use super::drawing::{Head, Tone};
use super::layout::{Layout, MARGIN, Point};
use super::net::{self, NetDrawing, transition_text};
use super::paint::{paint, paint_tokens};
use super::picture::{Options, SVG_LIMIT};
use super::svg::{Anchor, Svg};
use super::text::{self, LINE_HEIGHT};
use crate::base::{Budget, Meter};
use crate::timed::{Event, EventKind, Recording};
use crate::{Error, Result};

/// The part of an event's turn in which tokens travel. For the rest they stand still.
const TRAVEL: f64 = 0.6;
const OPENING: &str = "the initial marking";

/// The events of a run, played on the picture of its net in a loop, one after another at a steady
/// pace. A viewer that does not animate shows the initial marking.
///
/// ```
/// use placet::{formats::Reader, render::Animation, run::Budget, timed::Simulator};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/protocol.pn", &budget)?;
/// let recording = Simulator::new(&net).until_firings(10).record(&budget)?;
/// assert!(Animation::new(&recording).svg(&budget)?.contains("<animate"));
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Animation<'a> {
    recording: &'a Recording,
    events: usize,
    seconds: f64,
    direction: Direction,
}

impl<'a> Animation<'a> {
    /// The first 200 events of `recording`, at one a second.
    pub fn new(recording: &'a Recording) -> Self {
        Self {
            recording,
            events: 200,
            seconds: 1.0,
            direction: Direction::default(),
        }
    }

    /// Plays this many events at most.
    pub fn events(mut self, count: usize) -> Self {
        self.events = count;
        self
    }

    /// Gives each event this many seconds.
    pub fn pace(mut self, seconds: f64) -> Self {
        self.seconds = seconds;
        self
    }

    /// Sets the way in which the net reads.
    pub fn direction(mut self, direction: Direction) -> Self {
        self.direction = direction;
        self
    }

    /// The animation as an SVG document. The net may have 500 places and transitions.
    pub fn svg(&self, budget: &Budget) -> Result<String> {
        if !(self.seconds > 0.0 && self.seconds.is_finite()) {
            return Err(Error::invalid(
                "the pace of an animation is a positive number of seconds",
            ));
        }
        let (meter, all) = (Meter::new(budget), self.recording.events());
        let events = &all[..all.len().min(self.events)];
        let mut parts = net::draw(
            self.recording.net(),
            &Options {
                limit: SVG_LIMIT,
                ..Options::default()
            },
        )?;
        let histories = self.histories(events);
        parts.drawing.direction = self.direction;
        let numbered = events.iter().enumerate();
        let captions: Vec<_> = numbered
            .map(|(position, event)| self.caption(event, position, all.len()))
            .collect();
        // A blank note makes the layout leave room for the captions.
        let room = text::extent(&captions).0.max(text::width(OPENING)) / text::width(" ");
        parts.drawing.notes.push(" ".repeat(room.ceil() as usize));
        // Places are laid out for the most tokens that they will hold, and painted empty.
        for (node, history) in parts.places.iter().flatten().zip(&histories) {
            parts.drawing.nodes[*node].tokens =
                history.iter().map(|change| change.1).max().unwrap_or(0);
        }
        let layout = Layout::new(&parts.drawing, &meter)?;
        parts
            .drawing
            .nodes
            .iter_mut()
            .for_each(|node| node.tokens = 0);
        let svg = paint(&parts.drawing, &layout);
        let turns = events.len() as f64 + 2.0;
        let mut film = Film {
            svg,
            parts: &parts,
            layout: &layout,
            turns,
            seconds: turns * self.seconds,
        };
        film.light_transitions(events);
        for (node, history) in parts.places.iter().flatten().zip(&histories) {
            film.show_tokens(layout.frames[*node].centre, history);
        }
        film.caption(0.0..1.0, OPENING);
        for (position, event) in events.iter().enumerate() {
            meter.spend(parts.drawing.edges.len())?;
            let turn = position as f64 + 1.0;
            let until = if position + 1 == events.len() {
                turns
            } else {
                turn + 1.0
            };
            film.caption(turn..until, &captions[position]);
            film.move_tokens(event, turn);
        }
        Ok(film.svg.finish())
    }

    /// By place, the turns at which its count changes. Tokens leave at once, and arrive later.
    fn histories(&self, events: &[Event]) -> Vec<Vec<(f64, u64)>> {
        let mut marking = self.recording.net().initial_marking().to_vec();
        let mut histories: Vec<_> = marking.iter().map(|&tokens| vec![(0.0, tokens)]).collect();
        for (turn, event) in (1u32..).zip(events) {
            for (kind, delay) in [(EventKind::Start, 0.0), (EventKind::End, TRAVEL)] {
                if event.kind == kind || event.kind == EventKind::Fire {
                    let note = |place: usize, tokens| {
                        histories[place].push((f64::from(turn) + delay, tokens))
                    };
                    self.recording
                        .apply(&Event { kind, ..*event }, &mut marking, note);
                }
            }
        }
        histories
    }

    fn caption(&self, event: &Event, position: usize, events: usize) -> String {
        let name = transition_text(self.recording.net(), event.transition);
        let (time, number) = (event.time, position + 1);
        match event.kind {
            EventKind::Start => format!("{time} ms: {name} starts (event {number} of {events})"),
            EventKind::End => format!("{time} ms: {name} ends (event {number} of {events})"),
            EventKind::Fire => format!("step {number} of {events}: {name} fires"),
        }
    }
}

/// Times in a film are counted in turns: one for the initial marking, and one for each event.
struct Film<'a> {
    svg: Svg,
    parts: &'a NetDrawing,
    layout: &'a Layout,
    turns: f64,
    seconds: f64,
}

impl Film<'_> {
    fn key_times(&self, turns: impl IntoIterator<Item = f64>) -> String {
        let shares: Vec<_> = turns
            .into_iter()
            .map(|turn| format!("{:.7}", turn / self.turns))
            .collect();
        format!(
            r#"keyTimes="{}" dur="{}s" repeatCount="indefinite""#,
            shares.join(";"),
            self.seconds
        )
    }

    /// Paints something that shows only during `spans`, which are in order.
    fn during(&mut self, spans: &[Range<f64>], paint: impl FnOnce(&mut Svg)) {
        let at_first = spans.first().is_some_and(|span| span.start == 0.0);
        let edges = spans
            .iter()
            .flat_map(|span| [(span.start, "1"), (span.end, "0")]);
        let keys = (!at_first)
            .then_some((0.0, "0"))
            .into_iter()
            .chain(edges.filter(|key| key.0 < self.turns));
        let (turns, values): (Vec<_>, Vec<_>) = keys.unzip();
        let (times, values) = (self.key_times(turns), values.join(";"));
        let opacity = u8::from(at_first);
        self.svg.markup(format_args!(
            r#"<g opacity="{opacity}"><animate attributeName="opacity" calcMode="discrete" values="{values}" {times}/>"#
        ));
        paint(&mut self.svg);
        self.svg.markup(format_args!("</g>"));
    }

    fn caption(&mut self, span: Range<f64>, text: &str) {
        let drawing = &self.parts.drawing;
        let lines = usize::from(!drawing.title.is_empty()) + drawing.notes.len();
        let at = Point::new(MARGIN, MARGIN + (lines as f64 - 0.5) * LINE_HEIGHT);
        self.during(&[span], |svg| svg.text(at, Anchor::Start, "", text));
    }

    fn show_tokens(&mut self, centre: Point, history: &[(f64, u64)]) {
        let ends = history[1..]
            .iter()
            .map(|change| change.0)
            .chain([self.turns]);
        let mut spans = BTreeMap::<u64, Vec<_>>::new();
        for (&(from, tokens), to) in history
            .iter()
            .zip(ends)
            .filter(|(change, to)| change.1 > 0 && change.0 < *to)
        {
            spans.entry(tokens).or_default().push(from..to);
        }
        for (tokens, spans) in spans {
            self.during(&spans, |svg| paint_tokens(svg, centre, tokens));
        }
    }

    /// A transition is lit while it has a firing in progress.
    fn light_transitions(&mut self, events: &[Event]) {
        for id in BTreeSet::from_iter(events.iter().map(|event| event.transition)) {
            let (mut spans, mut in_progress) = (Vec::new(), 0);
            for (turn, event) in (1u32..)
                .zip(events)
                .filter(|(_, event)| event.transition == id)
            {
                if in_progress == 0 {
                    spans.push(f64::from(turn)..self.turns);
                }
                in_progress += i64::from(event.kind == EventKind::Start)
                    - i64::from(event.kind == EventKind::End);
                if let Some(span) = spans.last_mut().filter(|_| in_progress == 0) {
                    span.end = f64::from(turn) + TRAVEL;
                }
            }
            let Some(frame) =
                self.parts.transitions[id.index()].map(|node| self.layout.frames[node])
            else {
                continue;
            };
            let style = format!(
                r#"fill="{0}" fill-opacity="0.2" stroke="{0}" stroke-width="2""#,
                Tone::Accent.stroke()
            );
            self.during(&spans, |svg| {
                svg.rectangle(frame.centre, frame.width, frame.height, &style)
            });
        }
    }

    fn move_tokens(&mut self, event: &Event, turn: f64) {
        let node = self.parts.transitions[event.transition.index()];
        let (halfway, arrival) = (turn + TRAVEL / 2.0, turn + TRAVEL);
        let arcs = self.parts.drawing.edges.iter().zip(&self.layout.routes);
        for (edge, route) in arcs.filter(|(edge, _)| edge.head == Head::Arrow) {
            let span = match (event.kind, Some(edge.to) == node, Some(edge.from) == node) {
                (EventKind::Start, true, _) | (EventKind::End, _, true) => turn..arrival,
                (EventKind::Fire, true, _) => turn..halfway,
                (EventKind::Fire, _, true) => halfway..arrival,
                _ => continue,
            };
            let (path, colour) = (route.path(), Tone::Accent.stroke());
            let times = self.key_times([0.0, span.start, span.end, self.turns]);
            self.during(&[span], |svg| {
                svg.markup(format_args!(
                    r#"<circle r="4" fill="{colour}"><animateMotion path="{path}" calcMode="linear" keyPoints="0;0;1;1" {times}/></circle>"#
                ));
            });
        }
    }
}
