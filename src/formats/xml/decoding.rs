//! A document's declared encoding, and the line that an offset falls in.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::events::Event;

use crate::base::Meter;
use crate::formats::Source;
use crate::{Error, Result};

/// Bytes that hold any XML declaration, and the rest of any line that an error shows.
const WINDOW: usize = 1024;

/// The document as UTF-8, without a byte order mark.
pub(super) fn open<'a>(source: Source<'a>) -> Result<Box<dyn Read + 'a>> {
    let declared = declared_encoding(&source.head(WINDOW)?)?;
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(declared)
        .bom_override(true)
        .strip_bom(true)
        // With this set, the mark of UTF-8 would not override another declared encoding.
        .utf8_passthru(declared.is_none())
        .build(source.open()?);
    Ok(Box::new(decoder))
}

/// `None` for UTF-8, which the parser checks as it goes.
fn declared_encoding(head: &[u8]) -> Result<Option<&'static Encoding>> {
    let mut reader = quick_xml::Reader::from_reader(head.trim_ascii_start());
    let encoding = match reader.read_event() {
        Ok(Event::Decl(declaration)) => match declaration.encoding() {
            Some(Ok(label)) => Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Error::unsupported(format!("line 1: unknown encoding `{label}`")))?
                // A declaration that reads as ASCII is not in UTF-16, whatever it says.
                .output_encoding(),
            _ => UTF_8,
        },
        _ => quick_xml::encoding::detect_encoding(head).map_or(UTF_8, |found| found.encoding()),
    };
    Ok((encoding != UTF_8).then_some(encoding))
}

/// Turns the offset in `error` into a line, by reading the document again.
pub(super) fn locate(mut error: Error, source: Source<'_>, meter: &Meter) -> Error {
    let Some(span) = error.take_offset() else {
        return error;
    };
    match line_at(source, span, meter) {
        Ok((lines, text, span)) => error.at(&text, span).below(lines),
        Err(_) => error,
    }
}

/// The number of lines before the one that holds `span`, that line, and the span within it.
fn line_at(
    source: Source<'_>,
    span: Range<usize>,
    meter: &Meter,
) -> Result<(usize, String, Range<usize>)> {
    let mut before = BufReader::new(open(source)?).take(span.start as u64);
    let (mut lines, mut line) = (0, Vec::new());
    loop {
        meter.spend(WINDOW)?;
        let chunk = before.fill_buf()?;
        if chunk.is_empty() {
            break;
        }
        let mut pieces = chunk.rsplit(|&byte| byte == b'\n');
        let last = pieces.next().unwrap_or_default();
        if last.len() < chunk.len() {
            lines += pieces.count();
            line.clear();
        }
        meter.reserve(&mut line, last.len())?;
        line.extend(last);
        let length = chunk.len();
        before.consume(length);
    }
    let start = line.len();
    before.set_limit(WINDOW as u64);
    before.read_to_end(&mut line)?;
    let text = String::from_utf8_lossy(&line).into_owned();
    Ok((lines, text, start..start + span.len()))
}
