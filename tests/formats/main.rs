//! Reading and writing nets.

#[path = "../common/mod.rs"]
mod common;

mod bad_input;
#[cfg(feature = "cli")]
mod commands;
mod dialects;
mod greatspn;
mod left_out;
mod misplaced;
mod other_parsers;
mod other_readers;
mod rates;
mod round_trips;
mod small_stack;
mod text_formats;
mod variants;

use placet::formats::{Format, Reader, Renaming, Writer};
use placet::net::{ArcKind, Net};
use placet::run::Budget;
use placet::{Error, ErrorKind, Result};

fn read_with(reader: &Reader, contents: impl AsRef<[u8]>) -> Result<Net> {
    reader.read_bytes(contents.as_ref(), &Budget::new())
}

fn read(format: Format, contents: impl AsRef<[u8]>) -> Result<Net> {
    read_with(&Reader::new().format(format), contents)
}

/// A file of `oddities/`, each of which shows one way in which real files differ.
fn oddity(name: &str) -> Result<Net> {
    Reader::new().read_file(format!("tests/formats/oddities/{name}"), &Budget::new())
}

fn write(writer: &Writer, net: &Net) -> Result<(Vec<u8>, Vec<Renaming>)> {
    let mut bytes = Vec::new();
    let renamings = writer.write_to(net, &mut bytes, &Budget::new())?;
    Ok((bytes, renamings))
}

/// All that decides firing, in the notation of [`common::net`].
fn outline(net: &Net) -> String {
    let mut lines = Vec::new();
    for (place, tokens) in net.places().zip(net.initial_marking()) {
        let name = net.place_name(place);
        lines.push(format!("{name}={tokens}"));
        lines.extend(net.capacity(place).map(|most| format!("{name}<={most}")));
    }
    for transition in net.transitions() {
        let mut words = vec![format!("{}:", net.transition_name(transition))];
        for (kind, sign) in [
            (ArcKind::Input, ""),
            (ArcKind::Read, "?"),
            (ArcKind::Inhibitor, "!"),
            (ArcKind::Reset, "~"),
            (ArcKind::Output, ""),
        ] {
            words.extend((kind == ArcKind::Output).then(|| "->".to_owned()));
            words.extend(net.arcs(transition, kind).iter().map(|arc| {
                match (net.place_name(arc.place), arc.weight) {
                    (name, 1) => format!("{sign}{name}"),
                    (name, weight) => format!("{sign}{name}*{weight}"),
                }
            }));
        }
        lines.push(words.join(" "));
    }
    lines.join("; ")
}

/// Requires an error of `kind` that points at `line` and holds `words`.
#[track_caller]
fn assert_refused(outcome: Result<Net>, kind: ErrorKind, line: usize, words: &str) -> Error {
    let error = outcome.expect_err(words);
    assert_eq!(error.kind(), kind, "{error}");
    assert_eq!(error.location().map(|at| at.line()), Some(line), "{error}");
    assert!(error.message().contains(words), "{error}");
    error
}

/// A PNML document whose `body` starts on line 2.
fn pnml(body: &str) -> String {
    format!("<pnml><net id='n' type='ptnet'>\n{body}</net></pnml>")
}
