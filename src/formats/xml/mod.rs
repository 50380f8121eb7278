//! XML for every reader: any declared encoding, bounded nesting, no entities, and errors that
//! point at their line.
//!
//! [`read_document`] gives a whole document as a tree. [`read_stream`] walks a large one, and
//! makes trees of its small parts.

mod decoding;
mod namespaces;
mod stream;
mod tree;

pub(crate) use stream::Stream;
pub(crate) use tree::{Element, KeptElement};

use super::Source;
use crate::Result;
use crate::base::Meter;

/// The deepest nesting of elements.
pub(crate) const MAX_DEPTH: usize = 1000;

/// Calls `read` on the root element.
pub(crate) fn read_document<T>(
    source: Source<'_>,
    meter: &Meter,
    read: impl FnOnce(Element<'_>) -> Result<T>,
) -> Result<T> {
    read_stream(source, meter, |stream| read(stream.finish_element()?))
}

/// Calls `read` on a stream that has just opened the root element, which `read` must finish.
pub(crate) fn read_stream<T>(
    source: Source<'_>,
    meter: &Meter,
    read: impl FnOnce(&mut Stream<'_>) -> Result<T>,
) -> Result<T> {
    let attempt = || {
        let mut stream = Stream::open(decoding::open(source)?, meter)?;
        let value = read(&mut stream)?;
        stream.close()?;
        Ok(value)
    };
    attempt().map_err(|error| decoding::locate(error, source, meter))
}

/// `text` as content or as an attribute's value, with U+FFFD for what XML cannot hold.
pub(crate) fn escaped(text: &str) -> String {
    let is_forbidden = |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_forbidden, "\u{fffd}")).into_owned()
}
