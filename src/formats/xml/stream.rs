//! Moving through a document tag by tag.

use std::io::{self, BufReader, Read};
use std::ops::Range;

use quick_xml::errors::Error as XmlError;
use quick_xml::escape::{EscapeError, resolve_xml_entity};
use quick_xml::events::{BytesRef, Event};

use super::MAX_DEPTH;
use super::namespaces::{IsOwn, Namespaces};
use super::tree::{Element, Tree};
use crate::base::{Meter, Stop};
use crate::net::room::check_growth;
use crate::{Error, Result};

/// The most bytes in one tag, comment or run of text.
const MAX_PIECE: usize = 64 << 20;
const BUFFER: usize = 1 << 16;

/// A cursor that moves through a document once.
pub(crate) struct Stream<'a> {
    reader: quick_xml::Reader<BufReader<Pieces<'a>>>,
    piece: Vec<u8>,
    meter: &'a Meter,
    depth: usize,
    /// Whether the last tag was of the form `<a/>`, and its end is still to be reported.
    ends_at_once: bool,
    tree: Tree,
    /// The open elements of the tree, each with where its part of `text` starts.
    open: Vec<(usize, usize)>,
    text: String,
    /// Where `text` ends without its trailing white space.
    solid: usize,
    /// Elements with these names are left out of trees.
    ignored: &'static [&'static str],
    has_ignored: bool,
    namespaces: Option<Namespaces>,
}

/// The input, which ends early where one piece of it outgrows the limit or the memory.
struct Pieces<'a> {
    input: Box<dyn Read + 'a>,
    /// The bytes of the piece that is being read, and of the text that it may add to.
    taken: usize,
    is_full: bool,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The parser, the text and the tree each hold a copy.
        self.is_full = check_growth(4 * self.taken, 4 * buffer.len()).is_err();
        if self.is_full || self.taken > MAX_PIECE {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let count = self.input.read(buffer)?;
        self.taken += count;
        Ok(count)
    }
}

/// What to do with the next start tag.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Skip,
    StartTree,
    GrowTree,
}

enum Step {
    Opened,
    Ignored,
    Closed,
    End,
}

impl<'a> Stream<'a> {
    pub(super) fn open(input: Box<dyn Read + 'a>, meter: &'a Meter) -> Result<Self> {
        let input = BufReader::with_capacity(
            BUFFER,
            Pieces {
                input,
                taken: 0,
                is_full: false,
            },
        );
        let mut stream = Self {
            reader: quick_xml::Reader::from_reader(input),
            piece: Vec::new(),
            meter,
            depth: 0,
            ends_at_once: false,
            tree: Tree::default(),
            open: Vec::new(),
            text: String::new(),
            solid: 0,
            ignored: &[],
            has_ignored: false,
            namespaces: None,
        };
        if stream.next_child()? {
            Ok(stream)
        } else {
            Err(Error::syntax("the input holds no XML element"))
        }
    }

    /// Checks that nothing follows the root element.
    pub(super) fn close(mut self) -> Result<()> {
        if self.next_child()? {
            let error = Error::syntax("an element follows the end of the document");
            return Err(self.element().blame(error));
        }
        Ok(())
    }

    /// Leaves the elements with these names out of all later trees.
    pub(crate) fn ignore(&mut self, names: &'static [&'static str]) {
        self.ignored = names;
    }

    /// Whether an element has been left out of a tree.
    pub(crate) fn has_ignored(&self) -> bool {
        self.has_ignored
    }

    /// Marks the later elements of other formats as foreign. Call it with the root just opened.
    pub(crate) fn heed_namespaces(&mut self, is_own: IsOwn) -> Result<()> {
        self.namespaces = Some(Namespaces::new(is_own, self.element(), self.meter)?);
        Ok(())
    }

    /// Opens the next child of the open element, or closes that element and gives `false`.
    pub(crate) fn next_child(&mut self) -> Result<bool> {
        Ok(matches!(self.step(Mode::StartTree)?, Step::Opened))
    }

    /// The element that was just opened, with its attributes but without its content.
    pub(crate) fn element(&self) -> Element<'_> {
        self.tree.root()
    }

    /// Reads the element that was just opened to its end.
    pub(crate) fn finish_element(&mut self) -> Result<Element<'_>> {
        if std::mem::take(&mut self.ends_at_once) {
            self.depth -= 1;
            return Ok(self.tree.root());
        }
        self.open.push((0, 0));
        while let Some(&(node, start)) = self.open.last() {
            match self.step(Mode::GrowTree)? {
                Step::Opened => {}
                Step::Ignored => {
                    self.has_ignored = true;
                    self.skip_element()?;
                }
                Step::Closed | Step::End => {
                    let text = &self.text[start..self.solid.max(start)];
                    self.tree.close(node, text, self.meter)?;
                    self.text.truncate(start);
                    self.solid = self.text.trim_ascii_end().len();
                    self.open.pop();
                }
            }
        }
        Ok(self.tree.root())
    }

    /// Moves past the end of the open element.
    pub(crate) fn skip_element(&mut self) -> Result<()> {
        let depth = self.depth;
        while self.depth >= depth && !matches!(self.step(Mode::Skip)?, Step::End) {}
        Ok(())
    }

    /// Moves past the next tag.
    fn step(&mut self, mode: Mode) -> Result<Step> {
        if std::mem::take(&mut self.ends_at_once) {
            self.depth -= 1;
            return Ok(Step::Closed);
        }
        let keeps_text = mode == Mode::GrowTree;
        let text_start = self.open.last().map_or(0, |&(_, start)| start);
        loop {
            self.meter.spend(1 + self.piece.len() / 32)?;
            self.piece.clear();
            self.reader.get_mut().get_mut().taken = self.text.len();
            self.reader.config_mut().trim_text_start = !keeps_text || self.text.len() == text_start;
            let before = self.reader.buffer_position() as usize;
            let event = match self.reader.read_event_into(&mut self.piece) {
                Ok(event) => event,
                Err(error) => return Err(self.explain(error, before)),
            };
            let end = self.reader.buffer_position() as usize;
            self.ends_at_once = matches!(event, Event::Empty(_));
            match event {
                Event::Start(start) | Event::Empty(start) => {
                    let length = start.len() + "<>".len() + usize::from(self.ends_at_once);
                    let tag = end.saturating_sub(length)..end;
                    self.depth += 1;
                    if self.depth > MAX_DEPTH {
                        let message = format!("elements are nested more than {MAX_DEPTH} deep");
                        return Err(Error::too_large(message).at_offset(tag));
                    }
                    if mode == Mode::StartTree {
                        self.tree.clear();
                    } else if mode == Mode::Skip
                        || is_among(self.ignored, start.name().into_inner())
                    {
                        return Ok(Step::Ignored);
                    }
                    let node = self.tree.open(&start, tag, self.meter)?;
                    if mode == Mode::GrowTree {
                        self.open.push((node, self.text.len()));
                    }
                    if let Some(namespaces) = &mut self.namespaces
                        && let Some(foreign) =
                            namespaces.enter(self.tree.element(node), self.depth, self.meter)?
                    {
                        self.tree.mark_foreign(node, &foreign, self.meter)?;
                    }
                    return Ok(Step::Opened);
                }
                Event::End(_) => {
                    self.depth -= 1;
                    return Ok(Step::Closed);
                }
                Event::Text(text) if keeps_text => {
                    let text = text.xml10_content();
                    let solid = text.trim_ascii_end().len();
                    if solid > 0 {
                        self.solid = self.text.len() + solid;
                    }
                    self.text.push_str(&text);
                }
                Event::CData(text) if keeps_text => {
                    self.text.push_str(&text.xml10_content());
                    self.solid = self.text.len();
                }
                Event::GeneralRef(reference) if keeps_text => {
                    resolve(&reference, &mut self.text)
                        .map_err(|error| malformed(error, before..end))?;
                    self.solid = self.text.len();
                }
                Event::GeneralRef(reference) => {
                    resolve(&reference, &mut String::new())
                        .map_err(|error| malformed(error, before..end))?;
                }
                Event::Text(text) if self.depth == 0 => {
                    let error = Error::syntax("expected XML, but found text outside any element");
                    return Err(error.at_offset(end.saturating_sub(text.len())..end));
                }
                Event::Eof if self.depth > 0 => {
                    let error = Error::syntax("the XML ends before its elements are closed");
                    return Err(error.at_offset(before..before));
                }
                Event::Eof => return Ok(Step::End),
                _ => {}
            }
            if self.is_overlong() {
                return Err(overlong(before));
            }
        }
    }

    fn is_overlong(&self) -> bool {
        self.reader.get_ref().get_ref().taken > MAX_PIECE || self.text.len() > MAX_PIECE
    }

    #[cold]
    fn explain(&self, error: XmlError, before: usize) -> Error {
        if self.reader.get_ref().get_ref().is_full {
            return Stop::Memory.into();
        }
        if self.is_overlong() {
            return overlong(before);
        }
        let at = match error {
            XmlError::Encoding(_) => (self.reader.buffer_position() as usize).saturating_sub(1),
            _ => self.reader.error_position() as usize,
        };
        malformed(error, at.max(before)..at.max(before) + 1)
    }
}

/// Whether the name, with any prefix, is one of `names`.
fn is_among(names: &[&str], qualified: &str) -> bool {
    let prefix = |name: &&str| qualified.strip_suffix(name);
    names
        .iter()
        .filter_map(prefix)
        .any(|prefix| prefix.is_empty() || prefix.ends_with(':'))
}

fn overlong(start: usize) -> Error {
    Error::too_large("a tag or a text is longer than 64 MiB").at_offset(start..start)
}

fn resolve(reference: &BytesRef<'_>, text: &mut String) -> Result<(), XmlError> {
    match (reference.resolve_char_ref()?, resolve_xml_entity(reference)) {
        (Some(character), _) => text.push(character),
        (None, Some(entity)) => text.push_str(entity),
        (None, None) => Err(EscapeError::UnrecognizedEntity(0..0, reference.to_string()))?,
    }
    Ok(())
}

#[cold]
pub(super) fn malformed(error: XmlError, span: Range<usize>) -> Error {
    match error {
        XmlError::Io(error) => return io::Error::new(error.kind(), error).into(),
        XmlError::Escape(EscapeError::UnrecognizedEntity(_, name)) => Error::unsupported(format!(
            "the entity `&{name};` is not one of XML's own, and is not expanded"
        )),
        XmlError::Encoding(_) => Error::syntax(
            "the text is not valid UTF-8; save the file as UTF-8, or declare its encoding",
        ),
        error => {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Error::syntax(format!("malformed XML: {cause}"))
        }
    }
    .at_offset(span)
}
