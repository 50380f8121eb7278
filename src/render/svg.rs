//! Writing SVG elements. All text is escaped here.

use std::fmt::{self, Write};

use super::layout::Point;
use super::text::{FONT_SIZE, LINE_HEIGHT, printable};
use crate::formats::xml;

pub(crate) const INK: &str = "#111827";

/// Where a line of text lies relative to its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Start => "start",
            Self::Middle => "middle",
            Self::End => "end",
        })
    }
}

/// An SVG document on a white page, still open for more elements.
#[derive(Debug)]
pub(crate) struct Svg(String);

impl Svg {
    pub(crate) fn new(width: f64, height: f64, title: &str) -> Self {
        let (width, height) = (width.ceil(), height.ceil());
        let mut svg = Self(String::new());
        svg.markup(format_args!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}" fill="{INK}">"#
        ));
        svg.markup(format_args!("<title>{}</title>", Self::escaped(title)));
        svg.markup(format_args!(
            r#"<rect width="{width}" height="{height}" fill="white"/>"#
        ));
        svg
    }

    /// `text` as the content of an element or the value of an attribute.
    pub(crate) fn escaped(text: &str) -> String {
        xml::escaped(&printable(text))
    }

    /// Adds a line of markup as it is. Users' text in it must have been [`Self::escaped`].
    pub(crate) fn markup(&mut self, markup: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.0, "{markup}");
    }

    /// One line of text, whose middle is level with `at`. `attributes` is markup.
    pub(crate) fn text(&mut self, at: Point, anchor: Anchor, attributes: &str, text: &str) {
        // Not every viewer knows `dominant-baseline`.
        let (x, y, text) = (at.x, at.y + 0.35 * FONT_SIZE, Self::escaped(text));
        let space = if attributes.is_empty() { "" } else { " " };
        self.markup(format_args!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}"{space}{attributes}>{text}</text>"#
        ));
    }

    /// Lines of text whose middle is level with `at`, each with the attributes for its position.
    pub(crate) fn lines<'a>(
        &mut self,
        at: Point,
        anchor: Anchor,
        lines: &[String],
        attributes: impl Fn(usize) -> &'a str,
    ) {
        let top = at.y - (lines.len() as f64 - 1.0) * LINE_HEIGHT / 2.0;
        for (position, line) in lines.iter().enumerate() {
            let at = Point::new(at.x, top + position as f64 * LINE_HEIGHT);
            self.text(at, anchor, attributes(position), line);
        }
    }

    /// `attributes` is markup.
    pub(crate) fn circle(&mut self, centre: Point, radius: f64, attributes: &str) {
        let Point { x, y } = centre;
        self.markup(format_args!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {attributes}/>"#
        ));
    }

    /// `attributes` is markup.
    pub(crate) fn rectangle(&mut self, centre: Point, width: f64, height: f64, attributes: &str) {
        let (x, y) = (centre.x - width / 2.0, centre.y - height / 2.0);
        self.markup(format_args!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" {attributes}/>"#
        ));
    }

    pub(crate) fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}
