//! Reading from a pipe or a terminal, which may never give anything, within a budget.

use std::borrow::Borrow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Result;
use crate::base::{Budget, Meter};

/// The process's standard input, unbuffered. On Unix, a read that waits past the time limit or a
/// cancel fails with an I/O error that converts to [`ErrorKind::Stopped`](crate::ErrorKind::Stopped).
///
/// For the command, and no part of the API.
#[doc(hidden)]
pub fn standard_input(budget: &Budget) -> Result<impl Read + use<>> {
    #[cfg(unix)]
    let input = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?;
    #[cfg(windows)]
    let input = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?;
    Ok(Stream {
        file: input.into(),
        meter: Meter::new(budget),
    })
}

/// Opens a file that is not a regular one. A named pipe need not have a writer yet.
pub(super) fn open<'a>(path: &Path, meter: &'a Meter) -> io::Result<impl Read + use<'a>> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    Ok(Stream {
        file: options.read(true).open(path)?,
        meter,
    })
}

struct Stream<M> {
    file: File,
    meter: M,
}

impl<M: Borrow<Meter>> Read for Stream<M> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.meter.borrow().poll().map_err(io::Error::other)?;
            if is_ready_soon(&self.file)? {
                match self.file.read(buffer) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    outcome => return outcome,
                }
            }
        }
    }
}

#[cfg(unix)]
fn is_ready_soon(file: &File) -> io::Result<bool> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    const WAIT: Timespec = Timespec {
        tv_sec: 0,
        tv_nsec: 20_000_000,
    };
    match poll(&mut [PollFd::new(file, PollFlags::IN)], Some(&WAIT)) {
        Err(rustix::io::Errno::INTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

#[cfg(not(unix))]
fn is_ready_soon(_: &File) -> io::Result<bool> {
    Ok(true)
}
