//! The one error type of the library.

use std::fmt;
use std::ops::Range;

use crate::base::Stop;
use crate::{PlaceId, TransitionId};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A text does not follow its format.
    Syntax,
    /// A model or an argument makes no sense, such as an arc to a missing place.
    Invalid,
    /// The input is sound, but outside what this reader, writer or engine handles.
    Unsupported,
    /// The input is past a documented limit of size or nesting.
    TooLarge,
    /// A count outgrew what holds it.
    Overflow,
    /// A transition was fired where it is not enabled.
    NotEnabled,
    /// The budget ended in a call that has no partial result.
    Stopped(Stop),
    /// Code that the caller plugged in failed or broke its contract.
    Callback,
    /// One of the library's checks on its own work failed.
    Internal,
}

/// An error, with where in a text and where in a net it arose if those are known.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<String>,
    location: Option<Location>,
    /// Bytes of a text that is not at hand, until its reader turns them into a location.
    pending: Option<Range<usize>>,
    place: Option<PlaceId>,
    trace: Option<Vec<TransitionId>>,
}

impl Error {
    /// An error of `kind`, for code that is plugged into the library.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            file: None,
            location: None,
            pending: None,
            place: None,
            trace: None,
        }))
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The explanation alone, without file and line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file that was being read or written.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The part of a text that is at fault.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The place that is at fault, such as the one that overflowed.
    pub fn place(&self) -> Option<PlaceId> {
        self.0.place
    }

    /// The firings that lead from the initial marking to the fault.
    pub fn trace(&self) -> Option<&[TransitionId]> {
        self.0.trace.as_deref()
    }

    pub(crate) fn syntax(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Syntax, message)
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, message)
    }

    pub(crate) fn overflow(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Overflow, message)
    }

    pub(crate) fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    /// Points at the bytes `span` of `text`, unless the error already points somewhere.
    pub(crate) fn at(mut self, text: &str, span: Range<usize>) -> Self {
        if self.0.location.is_none() && !matches!(self.0.kind, ErrorKind::Stopped(_)) {
            self.0.location = Some(Location::find(text, span));
        }
        self
    }

    /// Blames the bytes `span` of a text that is streamed, unless others are already blamed.
    pub(crate) fn at_offset(mut self, span: Range<usize>) -> Self {
        self.0.pending.get_or_insert(span);
        self
    }

    pub(crate) fn take_offset(&mut self) -> Option<Range<usize>> {
        self.0.pending.take()
    }

    /// Accounts for `lines` that came before the text given to [`Self::at`].
    pub(crate) fn below(mut self, lines: usize) -> Self {
        if let Some(location) = &mut self.0.location {
            location.line += lines;
        }
        self
    }

    /// Names the file, unless the error already names one.
    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub(crate) fn with_advice(mut self, advice: &str) -> Self {
        self.0.message.extend(["; ", advice]);
        self
    }

    /// Says which part of a model is at fault, unless the budget is.
    pub(crate) fn within(mut self, part: &str) -> Self {
        if !matches!(self.0.kind, ErrorKind::Stopped(_)) {
            self.0.message = format!("{part}: {}", self.0.message);
        }
        self
    }

    pub(crate) fn with_place(mut self, place: PlaceId) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(crate) fn with_trace(mut self, steps: Vec<TransitionId>) -> Self {
        self.0.trace = Some(steps);
        self
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.location) {
            (Some(file), Some(at)) => write!(f, "{file}:{}:{}: ", at.line, at.column)?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(at)) => write!(f, "line {}, column {}: ", at.line, at.column)?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self::new(ErrorKind::Stopped(stop), stop.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        // A read that waited too long carries the reason.
        let stop = error.downcast::<Stop>();
        stop.map_or_else(
            |error| Self::new(ErrorKind::Io, error.to_string()),
            Self::from,
        )
    }
}

/// A stretch of one line of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    line: usize,
    column: usize,
    excerpt: String,
    span: Range<usize>,
}

impl Location {
    /// Bytes kept on each side of the fault, since a whole file can be one line.
    const CONTEXT: usize = 120;

    fn find(text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let before = &text[..start];
        let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line_end = start
            + text[start..]
                .find(['\n', '\r'])
                .unwrap_or(text.len() - start);
        let from = text.ceil_char_boundary(line_start.max(start.saturating_sub(Self::CONTEXT)));
        let to = text.floor_char_boundary(line_end.min(start + Self::CONTEXT));
        let end = text.ceil_char_boundary(span.end.clamp(start, to));
        Self {
            line: 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count(),
            column: 1 + before[line_start..].chars().count(),
            excerpt: text[from..to].to_owned(),
            span: start - from..end - from,
        }
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The text of the line, cut short around the fault if it is long.
    pub fn excerpt(&self) -> &str {
        &self.excerpt
    }

    /// The bytes of [`Self::excerpt`] that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}
