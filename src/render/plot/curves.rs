//! Measures against a swept constant.

use super::axis::{GRID, RULE, SOFT_INK, Scale, TOP, line, page};
use super::{COLOURS, Plot, WIDTH};
use crate::render::layout::{MARGIN, Point};
use crate::render::svg::{Anchor, Svg};
use crate::render::text::{self, LINE_HEIGHT};

const HEIGHT: f64 = 320.0;
/// A curve of more points than this does not mark each.
const MOST_DOTS: usize = 60;

fn extent(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite());
    (
        finite.clone().reduce(f64::min).unwrap_or(0.0),
        finite.reduce(f64::max).unwrap_or(0.0),
    )
}

pub(super) fn paint(plot: &Plot<'_>, x_label: &str, y_label: &str) -> String {
    let points = plot.curves.iter().flat_map(|(_, points)| points);
    let bottom = TOP + HEIGHT.max(plot.curves.len() as f64 * (LINE_HEIGHT + 3.0));
    let y = Scale::new(extent(points.clone().map(|point| point.1)), bottom, TOP).rounded();
    let labels: Vec<String> = y.ticks().into_iter().map(|(_, label)| label).collect();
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
        bottom,
        [&plot.title, note, x_label],
        &x,
    );
    for (position, label) in y.ticks() {
        line(
            &mut svg,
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
    line(
        &mut svg,
        Point::new(left, TOP),
        Point::new(left, bottom),
        RULE,
    );
    line(
        &mut svg,
        Point::new(left, bottom),
        Point::new(x.end, bottom),
        RULE,
    );
    let middle = Point::new(MARGIN + 4.0, f64::midpoint(TOP, bottom));
    svg.text(
        middle,
        Anchor::Middle,
        &format!(r#"transform="rotate(-90 {middle})""#),
        y_label,
    );
    for (position, (name, points)) in plot.curves.iter().enumerate() {
        let colour = COLOURS[position % COLOURS.len()];
        let dashes = ["none", "6 3", "2 3"][position / COLOURS.len() % 3];
        let pen = format!(r#"stroke="{colour}" stroke-width="1.8" stroke-dasharray="{dashes}""#);
        paint_curve(&mut svg, points, [&x, &y], colour, &pen);
        let key = Point::new(
            x.end + 16.0,
            TOP + 8.0 + position as f64 * (LINE_HEIGHT + 3.0),
        );
        line(&mut svg, key, key + Point::new(22.0, 0.0), &pen);
        svg.text(key + Point::new(28.0, 0.0), Anchor::Start, "", name);
    }
    svg.finish()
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
