//! Reading systems and error patterns.

mod gtxl;
mod objects;
mod text;

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

pub(super) use text::spelled;

use super::{Hypergraph, System, SystemBuilder};
use crate::base::{Budget, Meter};
use crate::formats::{Content, Source, read_to_end, xml};
use crate::{Error, Result};

/// Bytes in which an XML document has begun.
const TELLING_BYTES: usize = 1 << 12;
/// About what a byte of text costs once it is a graph with its tables of names.
const BYTES_PER_CHARACTER: usize = 48;

/// Reads systems and error patterns, gzipped or not: GTXL and GXL, the text syntax for rules, and
/// object-based graph grammars. The content tells which.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use]
pub struct Reader;

impl Reader {
    /// A reader of every syntax.
    pub fn new() -> Self {
        Self
    }

    /// Reads the system in the file at `path`.
    pub fn read_file(&self, path: impl AsRef<Path>, budget: &Budget) -> Result<System> {
        let meter = Meter::new(budget);
        Source::with_file(path.as_ref(), &meter, |source| system(source, &meter))
    }

    /// Reads a system from the contents of a file.
    pub fn read_bytes(&self, bytes: &[u8], budget: &Budget) -> Result<System> {
        system(Source::Bytes(bytes), &Meter::new(budget))
    }

    /// Reads a system from `input`, such as standard input, to its end.
    pub fn read_from(&self, input: impl Read, budget: &Budget) -> Result<System> {
        let meter = Meter::new(budget);
        system(Source::Bytes(&read_to_end(input, &meter)?), &meter)
    }

    /// Reads the error patterns in the file at `path`.
    pub fn read_patterns_file(
        &self,
        path: impl AsRef<Path>,
        budget: &Budget,
    ) -> Result<Vec<Hypergraph>> {
        let meter = Meter::new(budget);
        Source::with_file(path.as_ref(), &meter, |source| patterns(source, &meter))
    }

    /// Reads error patterns from the contents of a file.
    pub fn read_patterns_bytes(&self, bytes: &[u8], budget: &Budget) -> Result<Vec<Hypergraph>> {
        patterns(Source::Bytes(bytes), &Meter::new(budget))
    }
}

/// The text, unless it is XML, whose own declaration says how to decode it.
fn plain_text(source: Source<'_>, meter: &Meter) -> Result<Option<String>> {
    let head = source.head(TELLING_BYTES)?;
    if encoding_rs::UTF_8
        .decode(&head)
        .0
        .trim_start()
        .starts_with('<')
    {
        return Ok(None);
    }
    let text = source.text(meter)?;
    meter.charge(text.len().saturating_mul(BYTES_PER_CHARACTER))?;
    Ok(Some(text))
}

fn system(source: Source<'_>, meter: &Meter) -> Result<System> {
    source.expecting(&[Content::GraphSystem], || parse_system(source, meter))
}

fn patterns(source: Source<'_>, meter: &Meter) -> Result<Vec<Hypergraph>> {
    let expected = [Content::ErrorPatterns, Content::GraphSystem];
    source.expecting(&expected, || parse_patterns(source, meter))
}

fn parse_system(source: Source<'_>, meter: &Meter) -> Result<System> {
    let mut builder = SystemBuilder::new();
    match plain_text(source, meter)? {
        None => xml::read_document(source, meter, |root| {
            gtxl::system(root, &mut builder, meter)
        })?,
        Some(text) if objects::is_grammar(&text) => objects::system(&text, &mut builder, meter)?,
        Some(text) => text::system(&text, &mut builder, meter)?,
    }
    builder.build()
}

fn parse_patterns(source: Source<'_>, meter: &Meter) -> Result<Vec<Hypergraph>> {
    let patterns = match plain_text(source, meter)? {
        None => xml::read_document(source, meter, |root| gtxl::patterns(root, meter))?,
        Some(text) => text::patterns(&text, meter)?,
    };
    if patterns.is_empty() {
        return Err(Error::syntax("the input holds no error pattern"));
    }
    Ok(patterns)
}

/// Reads any syntax that [`Reader`] does.
impl FromStr for System {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Reader::new().read_bytes(text.as_bytes(), &Budget::new())
    }
}

/// Reads edges such as `Link(x,y) Tail(y)`.
impl FromStr for Hypergraph {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text::graph(text)
    }
}
