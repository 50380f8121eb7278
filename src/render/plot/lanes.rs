//! Counts over time, one lane for each place or transition.

use std::fmt::Write;

use super::axis::{GRID, SOFT_INK, Scale, TOP, line, page};
use super::{COLOURS, Plot, WIDTH};
use crate::base::Meter;
use crate::render::layout::{MARGIN, Point};
use crate::render::net::{place_text, transition_text};
use crate::render::svg::{Anchor, Svg};
use crate::render::text;
use crate::timed::{Event, EventKind, Recording};
use crate::{Error, Result};

const DEFAULT_LANES: usize = 40;
const LANE_HEIGHT: f64 = 34.0;
/// Changes that are closer than one of this many steps across the plot are drawn as one.
const COLUMNS: f64 = 2.0 * WIDTH;

/// What a count does within one column.
#[derive(Clone, Copy)]
struct Column {
    position: u32,
    least: u64,
    most: u64,
    last: u64,
    has_start: bool,
}

struct Lane<'a> {
    name: &'a str,
    /// The count at the left edge.
    first: u64,
    columns: Vec<Column>,
}

struct Lanes<'a> {
    window: Scale,
    lanes: Vec<Lane<'a>>,
    /// By place or transition, its lane.
    positions: Vec<Option<usize>>,
}

impl<'a> Lanes<'a> {
    fn new(
        plot: &Plot<'_>,
        recording: &Recording,
        chosen: Option<Vec<usize>>,
        all: Vec<(&'a str, u64)>,
    ) -> Result<Self> {
        let (from, to) = plot.window.unwrap_or((0.0, recording.end()));
        if !(0.0 <= from && from <= to && from <= recording.end()) {
            return Err(Error::invalid(format!(
                "the window must begin within the run, 0 to {}, and end no earlier",
                recording.end()
            )));
        }
        let window = Scale::new((from, to.min(recording.end())), 0.0, COLUMNS);
        let (mut lanes, mut positions) = (Vec::new(), vec![None; all.len()]);
        for index in chosen.unwrap_or_else(|| (0..all.len().min(DEFAULT_LANES)).collect()) {
            let &(name, first) = all
                .get(index)
                .ok_or_else(|| Error::invalid("a lane is not of this net"))?;
            positions[index].get_or_insert_with(|| {
                lanes.push(Lane {
                    name,
                    first,
                    columns: Vec::new(),
                });
                lanes.len() - 1
            });
        }
        Ok(Self {
            window,
            lanes,
            positions,
        })
    }

    fn note(&mut self, index: usize, event: &Event, count: u64, is_start: bool) {
        let Some(lane) = self.positions[index].map(|lane| &mut self.lanes[lane]) else {
            return;
        };
        if event.time < self.window.low {
            lane.first = count;
        } else if event.time <= self.window.high {
            let position = self.window.at(event.time).round() as u32;
            match lane
                .columns
                .last_mut()
                .filter(|column| column.position == position)
            {
                Some(column) => {
                    (column.least, column.most, column.last) =
                        (column.least.min(count), column.most.max(count), count);
                    column.has_start |= is_start;
                }
                None => lane.columns.push(Column {
                    position,
                    least: count,
                    most: count,
                    last: count,
                    has_start: is_start,
                }),
            }
        }
    }

    fn paint(&self, title: &str, legend: &str, recording: &Recording) -> String {
        let names = self.lanes.iter().map(|lane| text::width(lane.name));
        let left = MARGIN + names.fold(0.0, f64::max) + 10.0;
        let x = Scale {
            start: left,
            end: left + WIDTH,
            ..self.window
        };
        let (shown, all) = (self.lanes.len(), self.positions.len());
        let note = if shown < all {
            format!("{legend}; {shown} of {all} lanes")
        } else {
            legend.to_owned()
        };
        let label = if recording.is_by_steps() {
            "step"
        } else {
            "time (ms)"
        };
        let peaks: Vec<String> = self
            .lanes
            .iter()
            .map(|lane| lane.peak().to_string())
            .collect();
        let width = x.end + text::extent(&peaks).0 + 3.0 * MARGIN;
        let mut svg = page(
            width,
            TOP + shown as f64 * LANE_HEIGHT,
            [title, &note, label],
            &x,
        );
        for (position, lane) in self.lanes.iter().enumerate() {
            lane.paint(
                &mut svg,
                left,
                TOP + (position + 1) as f64 * LANE_HEIGHT,
                COLOURS[position % COLOURS.len()],
            );
        }
        svg.finish()
    }
}

impl Lane<'_> {
    fn peak(&self) -> u64 {
        self.columns
            .iter()
            .map(|column| column.most)
            .fold(self.first, u64::max)
    }

    fn paint(&self, svg: &mut Svg, left: f64, base: f64, colour: &str) {
        let (peak, tall) = (self.peak(), LANE_HEIGHT - 10.0);
        let level = |count: u64| base - count as f64 / peak.max(1) as f64 * tall;
        let (mut outline, mut starts) = (
            format!("M{left:.1},{:.1}", level(self.first)),
            String::new(),
        );
        for column in &self.columns {
            let x = left + f64::from(column.position) * WIDTH / COLUMNS;
            let _ = write!(outline, "H{x:.1}");
            let extremes = [column.most, column.least]
                .into_iter()
                .filter(|&count| count != column.last);
            for count in extremes.chain([column.last]) {
                let _ = write!(outline, "V{:.1}", level(count));
            }
            if column.has_start {
                let _ = write!(
                    starts,
                    "M{x:.1},{base:.1}v-{}",
                    if peak == 0 { tall } else { 7.0 }
                );
            }
        }
        let right = left + WIDTH;
        line(svg, Point::new(left, base), Point::new(right, base), GRID);
        svg.markup(format_args!(r#"<path d="{outline}H{right:.1}V{base:.1}H{left:.1}Z" fill="{colour}" fill-opacity="0.3"/>"#));
        svg.markup(format_args!(
            r#"<path d="{outline}H{right:.1}" fill="none" stroke="{colour}"/>"#
        ));
        if !starts.is_empty() {
            svg.markup(format_args!(r##"<path d="{starts}" stroke="#111827"/>"##));
        }
        svg.text(
            Point::new(left - 10.0, base - tall / 2.0),
            Anchor::End,
            "",
            self.name,
        );
        if peak > 0 {
            svg.text(
                Point::new(right + 6.0, base - tall + 4.0),
                Anchor::Start,
                SOFT_INK,
                &peak.to_string(),
            );
        }
    }
}

pub(super) fn tokens(plot: &Plot<'_>, recording: &Recording, meter: &Meter) -> Result<String> {
    let net = recording.net();
    let mut marking = net.initial_marking().to_vec();
    let all = net
        .places()
        .map(|place| (place_text(net, place), marking[place.index()]))
        .collect();
    let chosen = plot
        .places
        .as_ref()
        .map(|places| places.iter().map(|place| place.index()).collect());
    let mut lanes = Lanes::new(plot, recording, chosen, all)?;
    for event in recording.events() {
        meter.tick()?;
        recording.apply(event, &mut marking, |place, tokens| {
            lanes.note(place, event, tokens, false)
        });
    }
    Ok(lanes.paint(
        &plot.title,
        "each lane runs from 0 to the number on its right",
        recording,
    ))
}

pub(super) fn timeline(plot: &Plot<'_>, recording: &Recording, meter: &Meter) -> Result<String> {
    let net = recording.net();
    let all = net
        .transitions()
        .map(|id| (transition_text(net, id), 0))
        .collect();
    let chosen = plot
        .transitions
        .as_ref()
        .map(|ids| ids.iter().map(|id| id.index()).collect());
    let mut lanes = Lanes::new(plot, recording, chosen, all)?;
    let mut in_progress = vec![0u64; net.transition_count()];
    for event in recording.events() {
        meter.tick()?;
        let count = &mut in_progress[event.transition.index()];
        *count = *count + u64::from(event.kind == EventKind::Start)
            - u64::from(event.kind == EventKind::End);
        lanes.note(
            event.transition.index(),
            event,
            *count,
            event.kind != EventKind::End,
        );
    }
    let legend = match recording.is_by_steps() {
        true => "a mark for each firing",
        false => {
            "a mark for each start; the height is the firings in progress, up to the number on the right"
        }
    };
    Ok(lanes.paint(&plot.title, legend, recording))
}
