//! Statuses and error objects.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{offer, placet_str};
use crate::ffi::net::trace::placet_trace;
use crate::net::Trace;
use crate::{Error, ErrorKind};

/// How a call ended. Later versions may add values.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum placet_status {
    /// The call succeeded.
    PLACET_OK = 0,
    /// A file could not be read or written.
    PLACET_ERROR_IO = 1,
    /// A text does not follow its format.
    PLACET_ERROR_SYNTAX = 2,
    /// A model or an argument makes no sense; null pointers and bad indexes are among these.
    PLACET_ERROR_INVALID = 3,
    /// The input is outside what this reader, writer or engine handles.
    PLACET_ERROR_UNSUPPORTED = 4,
    /// The input is past a documented limit.
    PLACET_ERROR_TOO_LARGE = 5,
    /// A count outgrew what holds it.
    PLACET_ERROR_OVERFLOW = 6,
    /// A transition was fired where it is not enabled.
    PLACET_ERROR_NOT_ENABLED = 7,
    /// The budget ended, or a callback asks to stop.
    PLACET_STOPPED = 8,
    /// A callback failed or broke its contract.
    PLACET_ERROR_CALLBACK = 9,
    /// One of the library's checks on its own work failed.
    PLACET_ERROR_INTERNAL = 10,
}

/// Why a call failed.
pub struct placet_error {
    error: Error,
    message: String,
    trace: Option<placet_trace>,
}

impl placet_error {
    pub(crate) fn new(error: Error) -> Self {
        let trace = error
            .trace()
            .map(|steps| placet_trace::new(&Trace::new(steps.to_vec())));
        Self {
            message: error.to_string(),
            trace,
            error,
        }
    }

    pub(crate) fn status(&self) -> placet_status {
        match self.error.kind() {
            ErrorKind::Io => placet_status::PLACET_ERROR_IO,
            ErrorKind::Syntax => placet_status::PLACET_ERROR_SYNTAX,
            ErrorKind::Invalid => placet_status::PLACET_ERROR_INVALID,
            ErrorKind::Unsupported => placet_status::PLACET_ERROR_UNSUPPORTED,
            ErrorKind::TooLarge => placet_status::PLACET_ERROR_TOO_LARGE,
            ErrorKind::Overflow => placet_status::PLACET_ERROR_OVERFLOW,
            ErrorKind::NotEnabled => placet_status::PLACET_ERROR_NOT_ENABLED,
            ErrorKind::Stopped(_) => placet_status::PLACET_STOPPED,
            ErrorKind::Callback => placet_status::PLACET_ERROR_CALLBACK,
            ErrorKind::Internal => placet_status::PLACET_ERROR_INTERNAL,
        }
    }
}

/// The status that the failed call returned.
#[unsafe(no_mangle)]
pub extern "C" fn placet_error_status(error: Option<&placet_error>) -> placet_status {
    error.map_or(placet_status::PLACET_OK, placet_error::status)
}

/// The explanation, led by the file, line and column where those are known.
#[unsafe(no_mangle)]
pub extern "C" fn placet_error_message(error: Option<&placet_error>) -> placet_str {
    placet_str::or_empty(error.map(|error| error.message.as_str()))
}

/// The line at fault, counted from 1, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn placet_error_line(error: Option<&placet_error>) -> usize {
    error
        .and_then(|error| error.error.location())
        .map_or(0, |at| at.line())
}

/// The column at fault, counted from 1, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn placet_error_column(error: Option<&placet_error>) -> usize {
    error
        .and_then(|error| error.error.location())
        .map_or(0, |at| at.column())
}

/// Whether one place is at fault. If so it is stored in `place`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_error_place(
    error: Option<&placet_error>,
    place: Option<&mut MaybeUninit<usize>>,
) -> bool {
    offer(
        error
            .and_then(|error| error.error.place())
            .map(|at| at.index()),
        place,
    )
}

/// Lends the firings that lead to the fault, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_error_trace(error: Option<&placet_error>) -> Option<&placet_trace> {
    error?.trace.as_ref()
}

/// Frees the error.
#[unsafe(no_mangle)]
pub extern "C" fn placet_error_free(error: Option<Box<placet_error>>) {
    drop(error);
}
