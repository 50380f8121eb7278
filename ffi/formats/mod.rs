//! Reading and writing nets.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{bad_argument, create, guard, placet_str, placet_text, required};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::{aspects_of, placet_net};
use crate::formats::{Format, Reader, Renaming, Subject, Writer};

/// The format that a file's extension stands for. In reading, failing that, its first word decides.
pub const PLACET_FORMAT_AUTO: u32 = 0;
/// PNML in all its dialects, TAPAAL's files among them.
pub const PLACET_FORMAT_PNML: u32 = 1;
/// TINA's `.net`.
pub const PLACET_FORMAT_TINA: u32 = 2;
/// LoLA's `.lola`.
pub const PLACET_FORMAT_LOLA: u32 = 3;
/// PEP's `.ll_net`.
pub const PLACET_FORMAT_PEP: u32 = 4;
/// P-NUT's `.pn`.
pub const PLACET_FORMAT_PNUT: u32 = 5;
/// GreatSPN's `.PNPRO`, which is only read.
pub const PLACET_FORMAT_GREATSPN: u32 = 6;

fn format_of(format: u32) -> Result<Option<Format>> {
    Ok(Some(match format {
        PLACET_FORMAT_AUTO => return Ok(None),
        PLACET_FORMAT_PNML => Format::Pnml,
        PLACET_FORMAT_TINA => Format::Tina,
        PLACET_FORMAT_LOLA => Format::Lola,
        PLACET_FORMAT_PEP => Format::Pep,
        PLACET_FORMAT_PNUT => Format::Pnut,
        PLACET_FORMAT_GREATSPN => Format::GreatSpn,
        _ => return Err(bad_argument(format!("there is no format {format}"))),
    }))
}

/// Options for reading nets. Where a reader is asked for, NULL means the defaults.
#[derive(Clone, Default)]
pub struct placet_reader {
    reader: Reader,
    format: Option<Format>,
}

impl placet_reader {
    pub(crate) fn or_default(own: Option<&Self>) -> Reader {
        let Self { reader, format } = own.cloned().unwrap_or_default();
        format.into_iter().fold(reader, Reader::format)
    }

    fn change(own: Option<&mut Self>, edit: impl FnOnce(Reader) -> Reader) -> Result<()> {
        let own = required(own)?;
        own.reader = edit(std::mem::take(&mut own.reader));
        Ok(())
    }
}

/// A reader with no option set.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_new() -> Box<placet_reader> {
    Box::default()
}

/// Reads one of the `PLACET_FORMAT_*`, whatever the extension says.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_set_format(
    reader: Option<&mut placet_reader>,
    format: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(reader)?.format = format_of(format)?;
        Ok(())
    })
}

/// Leaves a coloured net folded, with one node for each coloured node and `PLACET_ASPECT_COLOURS`.
/// Otherwise it is read as its unfolding. A checker takes a folded net, and need not unfold it all.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_keep_folded(
    reader: Option<&mut placet_reader>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || placet_reader::change(reader, Reader::folded))
}

/// Also reads the drawing of a PNML, GreatSPN or PEP file: see `placet_net_place_spot`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_keep_placement(
    reader: Option<&mut placet_reader>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || placet_reader::change(reader, Reader::placed))
}

/// Overrides a constant of a `.pn` or TAPAAL file.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_define(
    reader: Option<&mut placet_reader>,
    name: placet_str,
    value: i64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let name = name.text()?;
        placet_reader::change(reader, |reader| reader.define(name, value))
    })
}

/// Overrides a constant with a fraction or a time, such as "226.9" or "1.5 sec".
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_define_time(
    reader: Option<&mut placet_reader>,
    name: placet_str,
    time: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let (name, time) = (name.text()?, crate::Fraction::parse_time(time.text()?)?);
        placet_reader::change(reader, |reader| reader.define(name, time))
    })
}

/// Leaves a set of `PLACET_ASPECT_*` out of the net, although that can change verdicts.
/// `placet_net_dropped` then tells which of them the file had.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_ignore(
    reader: Option<&mut placet_reader>,
    aspects: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        placet_reader::change(reader, |reader| {
            aspects_of(aspects).into_iter().fold(reader, Reader::ignore)
        })
    })
}

/// Picks one of several nets in a PNML file, by its id or by its position counted from 1.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_choose_net(
    reader: Option<&mut placet_reader>,
    id: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let id = id.text()?;
        placet_reader::change(reader, |reader| reader.choose_net(id))
    })
}

/// Frees the reader.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reader_free(reader: Option<Box<placet_reader>>) {
    drop(reader);
}

/// Reads the net in the file at `path`, which may be gzipped.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_read_file(
    path: placet_str,
    reader: Option<&placet_reader>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let budget = placet_budget::or_unlimited(budget);
        placet_reader::or_default(reader)
            .read_file(path.text()?, &budget)
            .map(placet_net)
    })
}

/// Reads the net in the `contents` of a file, which need not be UTF-8.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_read_bytes(
    contents: placet_str,
    reader: Option<&placet_reader>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let budget = placet_budget::or_unlimited(budget);
        placet_reader::or_default(reader)
            .read_bytes(contents.bytes()?, &budget)
            .map(placet_net)
    })
}

/// Options for writing nets, and the names that the last write had to change.
#[derive(Default)]
pub struct placet_writer {
    format: Option<Format>,
    read_arcs_as_loops: bool,
    renamings: Vec<Renaming>,
}

impl placet_writer {
    /// Calls `write` with a writer of the chosen format, or else of the `implied` one.
    fn write(
        &mut self,
        implied: Option<Format>,
        write: impl FnOnce(Writer) -> Result<Vec<Renaming>>,
    ) -> Result<()> {
        self.renamings.clear();
        let format = self
            .format
            .or(implied)
            .ok_or_else(|| bad_argument("the extension names no format; set one"))?;
        self.renamings = write(Writer::new(format).read_arcs_as_loops(self.read_arcs_as_loops))?;
        Ok(())
    }
}

/// A writer that takes the format from a file's extension, and writes PNML to a text.
#[unsafe(no_mangle)]
pub extern "C" fn placet_writer_new() -> Box<placet_writer> {
    Box::default()
}

/// Writes one of the `PLACET_FORMAT_*`, whatever the extension says.
#[unsafe(no_mangle)]
pub extern "C" fn placet_writer_set_format(
    writer: Option<&mut placet_writer>,
    format: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(writer)?.format = format_of(format)?;
        Ok(())
    })
}

/// Writes each read arc as an input and an output arc, which keeps the state space.
#[unsafe(no_mangle)]
pub extern "C" fn placet_writer_set_read_arcs_as_loops(
    writer: Option<&mut placet_writer>,
    as_loops: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(writer)?.read_arcs_as_loops = as_loops;
        Ok(())
    })
}

/// Creates or replaces the file at `path`, gzipped if its name ends in `.gz`. A net whose meaning
/// the format cannot hold is refused. If anything fails, an old file stays whole.
#[unsafe(no_mangle)]
pub extern "C" fn placet_writer_write_file(
    writer: Option<&mut placet_writer>,
    net: Option<&placet_net>,
    path: placet_str,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let (net, path, budget) = (
            &required(net)?.0,
            path.text()?,
            placet_budget::or_unlimited(budget),
        );
        required(writer)?.write(Format::from_path(path), |writer| {
            writer.write_file(net, path, &budget)
        })
    })
}

/// Writes the net to a new text.
#[unsafe(no_mangle)]
pub extern "C" fn placet_writer_write_text(
    writer: Option<&mut placet_writer>,
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (net, budget, mut text) = (
            &required(net)?.0,
            placet_budget::or_unlimited(budget),
            Vec::new(),
        );
        required(writer)?.write(Some(Format::Pnml), |writer| {
            writer.write_to(net, &mut text, &budget)
        })?;
        Ok(placet_text(String::from_utf8_lossy(&text).into_owned()))
    })
}

/// A renaming of the net.
pub const PLACET_RENAMED_NET: u32 = 0;
/// A renaming of a place.
pub const PLACET_RENAMED_PLACE: u32 = 1;
/// A renaming of a transition.
pub const PLACET_RENAMED_TRANSITION: u32 = 2;
/// A change to a place's label.
pub const PLACET_RENAMED_PLACE_LABEL: u32 = 3;
/// A change to a transition's label.
pub const PLACET_RENAMED_TRANSITION_LABEL: u32 = 4;

/// A text that a format could not hold. Its strings are lent until the writer's next write.
#[repr(C)]
pub struct placet_renaming {
    /// One of the `PLACET_RENAMED_*`.
    pub subject: u32,
    /// The place or transition, or 0 for the net.
    pub node: usize,
    /// The text in the net.
    pub old_text: placet_str,
    /// The text that was written.
    pub new_text: placet_str,
}

/// The number of texts that the last write had to change.
#[unsafe(no_mangle)]
pub extern "C" fn placet_writer_renaming_count(writer: Option<&placet_writer>) -> usize {
    writer.map_or(0, |writer| writer.renamings.len())
}

/// Whether the last write made a change number `index`. If so it is stored in `renaming`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_writer_renaming(
    writer: Option<&placet_writer>,
    index: usize,
    renaming: Option<&mut MaybeUninit<placet_renaming>>,
) -> bool {
    let found = writer
        .and_then(|writer| writer.renamings.get(index))
        .map(|found| {
            let (subject, node) = match found.subject {
                Subject::Net => (PLACET_RENAMED_NET, 0),
                Subject::Place(place) => (PLACET_RENAMED_PLACE, place.index()),
                Subject::Transition(transition) => (PLACET_RENAMED_TRANSITION, transition.index()),
                Subject::PlaceLabel(place) => (PLACET_RENAMED_PLACE_LABEL, place.index()),
                Subject::TransitionLabel(transition) => {
                    (PLACET_RENAMED_TRANSITION_LABEL, transition.index())
                }
            };
            placet_renaming {
                subject,
                node,
                old_text: placet_str::new(&found.old),
                new_text: placet_str::new(&found.new),
            }
        });
    crate::ffi::base::boundary::offer(found, renaming)
}

/// Frees the writer.
#[unsafe(no_mangle)]
pub extern "C" fn placet_writer_free(writer: Option<Box<placet_writer>>) {
    drop(writer);
}
