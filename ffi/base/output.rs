//! Bytes that are streamed to the caller.

use std::ffi::c_void;
use std::io::{self, BufWriter, Write};

use crate::ffi::base::boundary::{UserData, callback_result, read_table, required};
use crate::{Error, Result};

/// Takes bytes as they are made.
#[repr(C)]
pub struct placet_output_callbacks {
    /// `sizeof(placet_output_callbacks)`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called before the call returns. May be NULL.
    pub destroy: Option<extern "C" fn(user: *mut c_void)>,
    /// Gets the next bytes. Any status but `PLACET_OK` fails the call.
    pub write: Option<extern "C" fn(user: *mut c_void, bytes: *const u8, len: usize) -> i32>,
}

pub(crate) struct Sink {
    user: UserData,
    write: extern "C" fn(*mut c_void, *const u8, usize) -> i32,
    outcome: Result<()>,
}

impl Sink {
    /// # Safety
    /// `table` is null, or valid for the size that it states.
    pub(crate) unsafe fn new(table: *const placet_output_callbacks) -> Result<Self> {
        // SAFETY: by this function's contract, and zeros are null pointers.
        let table = unsafe { read_table(table) }?;
        Ok(Self {
            user: UserData::new(table.user, table.destroy),
            write: required(table.write)?,
            outcome: Ok(()),
        })
    }

    /// Lets `fill` write. If the callback fails, that is the error.
    pub(crate) fn fill<T>(mut self, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        let filled = fill(&mut BufWriter::new(&mut self));
        self.outcome.and(filled)
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.outcome.is_ok() {
            let status = (self.write)(self.user.pointer(), bytes.as_ptr(), bytes.len());
            self.outcome = callback_result(status, "write");
        }
        self.outcome.clone().map_err(io::Error::other::<Error>)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
