//! Scales with round ticks, and what all plots have around their data.

use crate::render::layout::{MARGIN, Point};
use crate::render::svg::{Anchor, Svg};

pub(super) const SOFT_INK: &str = r##"fill="#4b5563""##;
pub(super) const GRID: &str = r##"stroke="#e5e7eb""##;
pub(super) const RULE: &str = r##"stroke="#6b7280""##;
/// The room above the data for the title and a note, and below it for the axis.
pub(super) const TOP: f64 = 58.0;
pub(super) const BOTTOM: f64 = 52.0;

/// Maps `low..=high` to `start..=end` on the page.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) start: f64,
    pub(super) end: f64,
}

impl Scale {
    /// An empty range is given some room.
    pub(super) fn new((low, high): (f64, f64), start: f64, end: f64) -> Self {
        let room = if low == 0.0 { 1.0 } else { low.abs() / 10.0 };
        let is_empty = high - low <= low.abs() * 1e-12;
        Self {
            low,
            high: if is_empty { low + room } else { high },
            start,
            end,
        }
    }

    pub(super) fn at(&self, value: f64) -> f64 {
        self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)
    }

    /// 1, 2 or 5 times a power of ten.
    fn step(&self) -> f64 {
        let least = (self.high - self.low) / 8.0;
        let power = 10f64.powf(least.log10().floor());
        [1.0, 2.0, 5.0]
            .into_iter()
            .find(|factor| factor * power >= least)
            .unwrap_or(10.0)
            * power
    }

    /// The same scale, widened to end at ticks.
    pub(super) fn rounded(self) -> Self {
        let step = self.step();
        Self {
            low: (self.low / step).floor() * step,
            high: (self.high / step).ceil() * step,
            ..self
        }
    }

    /// Positions on the page with their labels.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let step = self.step();
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let first = (self.low / step - 1e-9).ceil();
        let values = (0..12).map(|count| (first + f64::from(count)) * step + 0.0);
        let label = |value: f64| match decimals > 7 || value.abs() >= 1e10 {
            true => format!("{:e}", value as f32),
            false => format!("{value:.decimals$}"),
        };
        values
            .take_while(|&value| value <= self.high + step * 1e-9)
            .map(|value| (self.at(value), label(value)))
            .collect()
    }
}

pub(super) fn line(svg: &mut Svg, from: Point, to: Point, attributes: &str) {
    svg.markup(format_args!(
        r#"<path d="M{from} L{to}" fill="none" {attributes}/>"#
    ));
}

/// A page with its title and note, and the horizontal axis with its grid from [`TOP`] to `bottom`.
pub(super) fn page(width: f64, bottom: f64, [title, note, label]: [&str; 3], x: &Scale) -> Svg {
    let widest = 1.1 * crate::render::text::width(title).max(crate::render::text::width(note));
    let mut svg = Svg::new(width.max(widest + 2.0 * MARGIN), bottom + BOTTOM, title);
    svg.text(
        Point::new(MARGIN, 20.0),
        Anchor::Start,
        r#"font-weight="bold""#,
        title,
    );
    svg.text(Point::new(MARGIN, 36.0), Anchor::Start, SOFT_INK, note);
    for (position, text) in x.ticks() {
        line(
            &mut svg,
            Point::new(position, TOP),
            Point::new(position, bottom + 4.0),
            GRID,
        );
        svg.text(
            Point::new(position, bottom + 14.0),
            Anchor::Middle,
            SOFT_INK,
            &text,
        );
    }
    line(
        &mut svg,
        Point::new(x.start, bottom),
        Point::new(x.end, bottom),
        RULE,
    );
    svg.text(
        Point::new(f64::midpoint(x.start, x.end), bottom + 34.0),
        Anchor::Middle,
        "",
        label,
    );
    svg
}
