//! Where input comes from, and how its bytes become text.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::base::{Meter, Stop, stack};
use crate::net::room::check_room;
use crate::{Error, Result};

/// The most bytes of an input that is held in memory whole.
const MAX_BYTES: usize = 1 << 30;
const CHUNK: usize = 1 << 16;
/// Gzip's coders are built on the stack, before they move to the heap.
pub(super) const GZIP_STACK: usize = 512 << 10;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// An input that can be read more than once, and that may be gzipped.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    File(&'a Path),
    Bytes(&'a [u8]),
}

impl<'a> Source<'a> {
    /// Calls `read` on the file at `path`, and names the file in any error.
    pub(crate) fn with_file<T>(
        path: &Path,
        meter: &Meter,
        read: impl FnOnce(Source<'_>) -> Result<T>,
    ) -> Result<T> {
        let attempt = || {
            if fs::metadata(path)?.is_file() {
                read(Source::File(path))
            } else {
                // A pipe gives its bytes only once.
                read(Source::Bytes(&read_to_end(
                    super::stream::open(path, meter)?,
                    meter,
                )?))
            }
        };
        attempt().map_err(|error| error.in_file(path.display()))
    }

    /// The bytes from the start, decompressed.
    pub(crate) fn open(self) -> io::Result<Box<dyn Read + 'a>> {
        let raw = || -> io::Result<Box<dyn Read + 'a>> {
            Ok(match self {
                Self::File(path) => Box::new(File::open(path)?),
                Self::Bytes(bytes) => Box::new(bytes),
            })
        };
        if first_bytes(raw()?, GZIP_MAGIC.len())? == GZIP_MAGIC {
            let unzipped = || Ok(Box::new(MultiGzDecoder::new(raw()?)) as Box<dyn Read>);
            stack::with_room(GZIP_STACK, || Ok::<_, Stop>(unzipped())).map_err(io::Error::other)?
        } else {
            raw()
        }
    }

    /// At most `count` bytes from the start, decompressed.
    pub(crate) fn head(self, count: usize) -> io::Result<Vec<u8>> {
        first_bytes(self.open()?, count)
    }

    /// The text with which a regular file begins, if it can be read. A pipe is left alone.
    pub(crate) fn heading_of(path: &Path) -> Option<String> {
        let head = path
            .is_file()
            .then(|| Source::File(path).head(4096).ok())??;
        Some(encoding_rs::UTF_8.decode(&head).0.into_owned())
    }

    /// The whole text, which is UTF-8 unless a byte order mark says UTF-16.
    pub(crate) fn text(self, meter: &Meter) -> Result<String> {
        let bytes = self.undecoded(meter)?;
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let name = encoding.name();
            let message = format!("the text is not valid {name}; save the file as UTF-8");
            return Err(Error::syntax(message).at(&text, at..at + 1));
        }
        Ok(text.into_owned())
    }

    /// [`Self::text`] with U+FFFD for malformed bytes, for a reader that allows it in comments only.
    pub(crate) fn text_with_any_comments(self, meter: &Meter) -> Result<String> {
        Ok(encoding_rs::UTF_8
            .decode(&self.undecoded(meter)?)
            .0
            .into_owned())
    }

    /// All the bytes, if there is room to decode them. A malformed one grows to three.
    fn undecoded(self, meter: &Meter) -> Result<Vec<u8>> {
        let bytes = read_to_end(self.open()?, meter)?;
        check_room(bytes.len().saturating_mul(3))?;
        Ok(bytes)
    }
}

fn first_bytes(input: impl Read, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count);
    input.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// All that `input` gives, within the budget and the limit of size.
pub(crate) fn read_to_end(mut input: impl Read, meter: &Meter) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        meter.poll()?;
        meter.reserve(&mut bytes, CHUNK)?;
        if input.by_ref().take(CHUNK as u64).read_to_end(&mut bytes)? < CHUNK {
            return Ok(bytes);
        }
        if bytes.len() > MAX_BYTES {
            return Err(Error::too_large("the input is larger than 1 GiB"));
        }
    }
}
