//! Measures against a swept constant.

use super::axis::{GRID, RULE, SOFT_INK, Scale, TOP, line, page};
use super::{COLOURS, Curve, Plot, WIDTH};
use crate::render::layout::{MARGIN, Point};
use crate::render::svg::{Anchor, Svg};
use crate::render::text::{self, LINE_HEIGHT};

const HEIGHT: f64 = 320.0;
/// The height of each of several panels, and the room between two.
const STACKED_HEIGHT: f64 = 220.0;
const GAP: f64 = 32.0;
/// A curve of more points than this does not mark each.
const MOST_DOTS: usize = 60;

fn extent(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite());
    (
        finite.clone().reduce(f64::min).unwrap_or(0.0),
        finite.reduce(f64::max).unwrap_or(0.0),
    )
}

/// The curves that share a vertical axis.
struct Panel<'a> {
    label: &'a str,
    curves: &'a [Curve],
    y: Scale,
}

fn points(curves: &[Curve]) -> impl Iterator<Item = &(f64, f64)> + Clone {
    curves.iter().flat_map(|(_, points)| points)
}

fn panels<'a>(plot: &'a Plot<'_>, first_label: &'a str) -> Vec<Panel<'a>> {
    let further = plot
        .axes
        .iter()
        .map(|(label, start)| (label.as_str(), *start));
    let ends = plot
        .axes
        .iter()
        .map(|axis| axis.1)
        .chain([plot.curves.len()]);
    let (height, mut top) = (
        if plot.axes.is_empty() {
            HEIGHT
        } else {
            STACKED_HEIGHT
        },
        TOP,
    );
    let panel = |((label, start), end)| {
        let curves: &[Curve] = &plot.curves[start..end];
        let bottom = top + height.max(curves.len() as f64 * (LINE_HEIGHT + 3.0));
        let y = Scale::new(extent(points(curves).map(|point| point.1)), bottom, top).rounded();
        top = bottom + GAP;
        Panel { label, curves, y }
    };
    [(first_label, 0)]
        .into_iter()
        .chain(further)
        .zip(ends)
        .map(panel)
        .collect()
}

pub(super) fn paint(plot: &Plot<'_>, x_label: &str, y_label: &str) -> String {
    let (panels, points) = (panels(plot, y_label), points(&plot.curves));
    let ticks = panels.iter().flat_map(|panel| panel.y.ticks());
    let labels: Vec<String> = ticks.map(|(_, label)| label).collect();
    let left = MARGIN + LINE_HEIGHT + text::extent(&labels).0 + 14.0;
    let x = Scale::new(
        extent(points.clone().map(|point| point.0)),
        left,
        left + WIDTH,
    )
    .rounded();
    let legend = plot
        .curves
        .iter()
        .map(|(name, _)| text::width(name))
        .fold(0.0, f64::max);
    let has_gaps = points.clone().any(|point| !point.1.is_finite());
    let note = if has_gaps {
        "× on the axis: no value"
    } else {
        ""
    };
    let mut svg = page(
        x.end + 48.0 + legend + MARGIN,
        panels.last().map_or(TOP, |panel| panel.y.start),
        [&plot.title, note, x_label],
        &x,
    );
    panels.iter().for_each(|panel| panel.paint(&mut svg, &x));
    svg.finish()
}

impl Panel<'_> {
    fn paint(&self, svg: &mut Svg, x: &Scale) {
        let (left, top, bottom) = (x.start, self.y.end, self.y.start);
        for (position, label) in self.y.ticks() {
            line(
                svg,
                Point::new(left - 4.0, position),
                Point::new(x.end, position),
                GRID,
            );
            svg.text(
                Point::new(left - 8.0, position),
                Anchor::End,
                SOFT_INK,
                &label,
            );
        }
        line(svg, Point::new(left, top), Point::new(left, bottom), RULE);
        line(
            svg,
            Point::new(left, bottom),
            Point::new(x.end, bottom),
            RULE,
        );
        let middle = Point::new(MARGIN + 4.0, f64::midpoint(top, bottom));
        svg.text(
            middle,
            Anchor::Middle,
            &format!(r#"transform="rotate(-90 {middle})""#),
            self.label,
        );
        for (position, (name, points)) in self.curves.iter().enumerate() {
            let colour = COLOURS[position % COLOURS.len()];
            let dashes = ["none", "6 3", "2 3"][position / COLOURS.len() % 3];
            let pen =
                format!(r#"stroke="{colour}" stroke-width="1.8" stroke-dasharray="{dashes}""#);
            paint_curve(svg, points, [x, &self.y], colour, &pen);
            let key = Point::new(
                x.end + 16.0,
                top + 8.0 + position as f64 * (LINE_HEIGHT + 3.0),
            );
            line(svg, key, key + Point::new(22.0, 0.0), &pen);
            svg.text(key + Point::new(28.0, 0.0), Anchor::Start, "", name);
        }
    }
}

fn paint_curve(svg: &mut Svg, points: &[(f64, f64)], [x, y]: [&Scale; 2], colour: &str, pen: &str) {
    let mut sorted: Vec<_> = points.iter().filter(|point| point.0.is_finite()).collect();
    sorted.sort_by(|left, right| left.0.total_cmp(&right.0));
    for stretch in sorted
        .split(|point| !point.1.is_finite())
        .filter(|stretch| !stretch.is_empty())
    {
        let corners = stretch
            .iter()
            .map(|point| Point::new(x.at(point.0), y.at(point.1)));
        let path: Vec<_> = corners.clone().map(|corner| corner.to_string()).collect();
        svg.markup(format_args!(
            r#"<polyline points="{}" fill="none" {pen}/>"#,
            path.join(" ")
        ));
        if points.len() <= MOST_DOTS || stretch.len() == 1 {
            corners.for_each(|corner| svg.circle(corner, 2.6, &format!(r#"fill="{colour}""#)));
        }
    }
    for missing in sorted.iter().filter(|point| !point.1.is_finite()) {
        svg.text(
            Point::new(x.at(missing.0), y.start - 6.0),
            Anchor::Middle,
            SOFT_INK,
            "×",
        );
    }
}
