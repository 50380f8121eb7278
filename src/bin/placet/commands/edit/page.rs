//! The files of the page and the examples, which are a part of the binary.

use placet::Result;
use serde_json::{Value, json};

use crate::input::invalid;

macro_rules! embedded {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../../../", $folder, "/", $name)))),+]
    };
}

#[rustfmt::skip]
const FILES: &[(&str, &str)] = embedded!("editor":
    "index.html", "icon.svg", "page.css", "net.css",
    "src/answers.js", "src/ask.js", "src/commands.js", "src/completion.js", "src/dialogs.js",
    "src/dom.js", "src/edits.js", "src/export.js", "src/files.js", "src/geometry.js",
    "src/gestures.js", "src/inspector.js", "src/main.js", "src/marks.js", "src/net.js",
    "src/play.js", "src/scene.js", "src/server.js", "src/store.js", "src/view.js", "src/work.js",
);

#[rustfmt::skip]
const EXAMPLES: &[(&str, &str)] = embedded!("examples/nets":
    "locks.pnml", "claims.pnml", "peterson.pn", "lossy.pnml", "repair.pn", "printers.pnml",
);

/// For each example, its title and what to try on it.
const BLURBS: [(&str, &str); EXAMPLES.len()] = [
    ("Two locks", "Find the deadlock"),
    ("Insurance claims", "Check a workflow's soundness"),
    ("Peterson's algorithm", "Variables, guards and fairness"),
    ("A lossy protocol", "Times and throughput"),
    ("Failing disks", "Rates and mean tokens"),
    ("Shared printers", "Play a coloured net"),
];

/// The media type and the text of one of the page's files.
pub(super) fn file(name: &str) -> Option<(&'static str, &'static str)> {
    let name = if name.is_empty() { FILES[0].0 } else { name };
    let kind = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((kind, FILES.iter().find(|file| file.0 == name)?.1))
}

pub(super) fn examples() -> Value {
    let all = EXAMPLES.iter().zip(BLURBS);
    all.map(|(file, blurb)| json!({ "name": file.0, "title": blurb.0, "hint": blurb.1 }))
        .collect()
}

/// The example's file name and text.
pub(super) fn example(name: &str) -> Result<(&'static str, &'static str)> {
    let found = EXAMPLES.iter().find(|file| file.0 == name).copied();
    found.ok_or_else(|| invalid("there is no such example"))
}
