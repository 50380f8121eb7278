//! A connection as timely sees it: one that never fails.
//!
//! timely panics when a connection breaks, and a library must not. So a link hands over whole
//! messages only, and turns a break into an alarm and the message with which timely ends a stream.
//! After that message each side says why it ends, so that all name the process that failed first.

use std::io::{self, ErrorKind::*, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use socket2::{SockRef, TcpKeepalive};
use timely::communication::allocator::zero_copy::stream::Stream;
use timely::communication::networking::MessageHeader;

use super::alarm::Alarm;
use crate::base::Stop;
use crate::{Error, ErrorKind};

/// How often a thread that waits on a socket looks up.
pub(super) const GLANCE: Duration = Duration::from_millis(100);
/// A machine that answers nothing for this long counts as dead. The system asks, so a process that
/// is only slow or suspended does not.
const SILENCE: Duration = Duration::from_secs(6);
const READ_BYTES: usize = 1 << 17;

const END_OF_STREAM: MessageHeader = MessageHeader {
    channel: 0,
    source: 0,
    target_lower: 0,
    target_upper: 0,
    length: 0,
    seqno: 0,
};

#[derive(Serialize, Deserialize)]
enum LastWords {
    Done,
    OutOfMemory(String),
    Failed(String),
}

pub(super) fn configure(stream: &TcpStream) -> io::Result<()> {
    let (socket, second) = (SockRef::from(stream), Duration::from_secs(1));
    let probes = TcpKeepalive::new().with_time(second).with_interval(second);
    socket.set_tcp_keepalive(&probes.with_retries(SILENCE.as_secs() as u32 - 1))?;
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(SILENCE))?;
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(GLANCE))?;
    stream.set_write_timeout(Some(GLANCE))
}

/// Repeats a read or a write that had to wait, until it is time to `give_up`.
pub(super) fn persist(
    mut transfer: impl FnMut() -> io::Result<usize>,
    give_up: impl Fn() -> bool,
) -> io::Result<usize> {
    loop {
        match transfer() {
            Err(error)
                if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) && !give_up() => {}
            outcome => return outcome,
        }
    }
}

pub(super) struct Link {
    stream: Arc<TcpStream>,
    /// What messages call the other end.
    name: String,
    alarm: Arc<Alarm>,
    /// Bytes up to `given` are timely's, up to `whole` make whole messages, and up to `filled` have come.
    buffer: Vec<u8>,
    given: usize,
    whole: usize,
    filled: usize,
    /// For a link that reads, nothing more comes. For one that writes, nothing more may go.
    has_ended: bool,
}

impl Link {
    pub(super) fn new(stream: Arc<TcpStream>, name: String, alarm: &Arc<Alarm>) -> Self {
        Self {
            stream,
            name,
            alarm: Arc::clone(alarm),
            buffer: Vec::new(),
            given: 0,
            whole: 0,
            filled: 0,
            has_ended: false,
        }
    }

    /// Tells whether more bytes came.
    fn receive(&mut self) -> bool {
        let len = self.buffer.len().max(self.filled + READ_BYTES);
        self.buffer.resize(len, 0);
        let read = || (&*self.stream).read(&mut self.buffer[self.filled..]);
        let count = persist(read, || self.alarm.is_farewell_over()).unwrap_or(0);
        self.filled += count;
        count > 0
    }

    /// Waits for at least one whole message.
    fn refill(&mut self) {
        self.buffer.copy_within(self.given..self.filled, 0);
        (self.filled, self.whole, self.given) = (self.filled - self.given, 0, 0);
        loop {
            match MessageHeader::try_read(&self.buffer[self.whole..self.filled]) {
                Some(header) if header.length > 0 => self.whole += header.required_bytes(),
                Some(header) => {
                    while self.receive() {}
                    let rest = &self.buffer[self.whole + header.required_bytes()..self.filled];
                    return self.end(serde_json::from_slice(rest).ok());
                }
                None if self.whole > 0 => return,
                None if self.receive() => {}
                None => return self.end(None),
            }
        }
    }

    fn end(&mut self, last_words: Option<LastWords>) {
        let failure = match last_words {
            Some(LastWords::Done) => None,
            Some(LastWords::OutOfMemory(message)) => {
                Some((ErrorKind::Stopped(Stop::Memory), message))
            }
            Some(LastWords::Failed(message)) => Some((ErrorKind::Io, message)),
            None => Some((
                ErrorKind::Io,
                format!("{} has died, or cannot be reached", self.name),
            )),
        };
        if let Some((kind, message)) = failure {
            self.alarm.raise(Error::new(kind, message));
        }
        self.buffer.truncate(self.whole);
        // Writing to a vector cannot fail.
        let _ = END_OF_STREAM.write_to(&mut self.buffer);
        (self.whole, self.has_ended) = (self.buffer.len(), true);
    }

    /// Tells whether all went. A failure is no alarm, since the reading thread learns the cause.
    fn send(&self, mut bytes: &[u8]) -> bool {
        let give_up = || self.alarm.is_farewell_over();
        while !bytes.is_empty()
            && !self.has_ended
            && let Ok(count @ 1..) = persist(|| (&*self.stream).write(bytes), give_up)
        {
            bytes = &bytes[count..];
        }
        bytes.is_empty()
    }
}

impl Read for Link {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.given == self.whole && !self.has_ended {
            self.refill();
        }
        let count = (&self.buffer[self.given..self.whole]).read(out)?;
        self.given += count;
        Ok(count)
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.has_ended |= !self.send(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Link {
    fn try_clone(&self) -> io::Result<Self> {
        Ok(Self::new(
            Arc::clone(&self.stream),
            self.name.clone(),
            &self.alarm,
        ))
    }

    /// A link blocks from the start, which is all that timely asks for.
    fn set_nonblocking(&self, _: bool) -> io::Result<()> {
        Ok(())
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let last_words = match self.alarm.check() {
            Ok(()) => LastWords::Done,
            Err(error) if error.kind() == ErrorKind::Stopped(Stop::Memory) => {
                LastWords::OutOfMemory(error.to_string())
            }
            Err(error) => LastWords::Failed(error.to_string()),
        };
        self.send(&serde_json::to_vec(&last_words)?);
        // The other side may be gone already.
        let _ = self.stream.shutdown(how);
        Ok(())
    }
}
