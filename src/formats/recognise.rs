//! What a file is, once a reader has failed on it: the input of another command, or a format that
//! placet does not read. A file that reads well is never looked at here.

use std::path::Path;

use quick_xml::events::Event;

use super::{Format, Source};
use crate::{Error, ErrorKind, Result};

/// Bytes that tell what a file is.
pub(super) const TELLING_BYTES: usize = 1 << 16;

/// What a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Net,
    CounterMachine,
    ThreadProgram,
    GraphSystem,
    ErrorPatterns,
    SavedGraph,
    Certificate,
    Trace,
    Properties,
    /// What it is, and how to make a net of it.
    Foreign(&'static str, &'static str),
}
use Content::*;

const EXPORT: &str = "export the net as PNML from the tool that made it";
const TRANSLATE: &str = "translate it into a Petri net first, and save that as PNML";
const UNPACK: &str = "unpack it first, since only gzip is undone";
const NO_MODEL: &str = "it holds no model that placet can use";

const NDR: Content = Foreign(
    "a drawing of TINA's editor (.ndr)",
    "TINA's `ndrio` converts it to .net or PNML",
);
const BPMN: Content = Foreign("a BPMN model", TRANSLATE);
const ARCHIVE: Content = Foreign("an archive or a compressed file", UNPACK);
const PICTURE: Content = Foreign("a picture or a document", NO_MODEL);
const GREATSPN: Content = Foreign(
    "a net in GreatSPN's old format",
    "import it in GreatSPN's editor, and save that as a project (.PNPRO)",
);

/// By the name of the root element.
const XML_ROOTS: &[(&[&str], Content)] = &[
    (&["pnml", "module", "net", "project"], Net),
    (&["property-set"], Properties),
    (&["GTS", "gts", "gtxl"], GraphSystem),
    (&["gxl"], ErrorPatterns),
    (&["definitions"], BPMN),
    (
        &["workspaceElements"],
        Foreign("a net of CPN Tools", TRANSLATE),
    ),
    (&["Snoopy"], Foreign("a net of Snoopy", EXPORT)),
    (&["TPN"], Foreign("a net of Romeo", EXPORT)),
    (&["tpn-editor"], Foreign("a net of ORIS", EXPORT)),
    (
        &["specificationSet"],
        Foreign("a YAWL specification", TRANSLATE),
    ),
    (
        &["epml"],
        Foreign("an event-driven process chain (EPML)", TRANSLATE),
    ),
    (&["ptml"], Foreign("a process tree (PTML)", TRANSLATE)),
    (&["sbml"], Foreign("an SBML model", TRANSLATE)),
    (&["nta"], Foreign("a model of UPPAAL", TRANSLATE)),
    (
        &["log", "WorkflowLog"],
        Foreign(
            "an event log",
            "discover a net from it first, with a process miner",
        ),
    ),
    (
        &["html"],
        Foreign(
            "a web page",
            "download the raw file, not the page that shows it",
        ),
    ),
    (&["svg", "mxfile", "graphml"], PICTURE),
];

/// By the first bytes.
const SIGNATURES: &[(&[&[u8]], Content)] = &[
    (&[b"placet graph\n"], SavedGraph),
    (
        &[
            b"PK\x03\x04",
            b"\xfd7zXZ",
            b"\x28\xb5\x2f\xfd",
            b"BZh9",
            b"7z\xbc\xaf",
        ],
        ARCHIVE,
    ),
    (&[b"%PDF-", b"\x89PNG", b"\xff\xd8\xff"], PICTURE),
    (&[b"|0|"], GREATSPN),
    (
        &[b"version https://git-lfs"],
        Foreign(
            "a pointer of Git LFS",
            "fetch the file itself with `git lfs pull`",
        ),
    ),
];

/// By the extension, where the text does not tell.
const EXTENSIONS: &[(&[&str], Content)] = &[
    (
        &["pn", "net", "lola", "ll_net", "pnml", "tapn", "pnpro"],
        Net,
    ),
    (&["spec"], CounterMachine),
    (&["cbp", "gm"], ThreadProgram),
    (&["gts", "obgg", "gtxl"], GraphSystem),
    (&["ndr"], NDR),
    (&["bpmn"], BPMN),
    (
        &["tpn"],
        Foreign("a net of Woflan or a script of TINA (.tpn)", EXPORT),
    ),
    (&["rnw"], Foreign("a drawing of Renew", EXPORT)),
    (&["pnt"], Foreign("a net of INA", EXPORT)),
    (&["pml"], Foreign("a Promela model", TRANSLATE)),
];

impl Content {
    /// What it is, and what to do with it.
    fn description(self) -> (&'static str, &'static str) {
        match self {
            Net => (
                "a Petri net",
                "give it to `placet check` or `placet states`",
            ),
            CounterMachine => ("a counter machine", "give it to `placet cover`"),
            ThreadProgram => (
                "a thread program",
                "give it to `placet cover`, under a name that ends in .cbp or .gm",
            ),
            GraphSystem => (
                "a graph transformation system",
                "give it to `placet approximate`",
            ),
            ErrorPatterns => (
                "a list of error patterns",
                "give it to `placet approximate SYSTEM --errors`",
            ),
            SavedGraph => (
                "a saved state graph",
                "give it to `placet query` or `placet check`",
            ),
            Certificate => (
                "a certificate",
                "give it to `placet certify`, after its model",
            ),
            Trace => (
                "a simulation trace",
                "give it to `placet simulate NET --load`",
            ),
            Properties => (
                "a list of properties",
                "give it to `placet check NET --properties`",
            ),
            Foreign(what, advice) => (what, advice),
        }
    }

    fn of(source: Source<'_>, head: &[u8], text: &str) -> Option<Self> {
        let signed =
            |(starts, _): &&(&[&[u8]], _)| starts.iter().any(|start| head.starts_with(start));
        let is_tar = head.get(257..262) == Some(b"ustar");
        let by_name = || match source {
            Source::File(path) => listed(EXTENSIONS, &extension(path)?),
            Source::Bytes(_) => None,
        };
        (SIGNATURES.iter().find(signed).map(|&(_, content)| content))
            .or(is_tar.then_some(ARCHIVE))
            .or_else(|| listed(XML_ROOTS, &xml_root(text)?))
            .or_else(|| Self::of_words(text))
            .or_else(by_name)
    }

    fn of_words(text: &str) -> Option<Self> {
        if text
            .lines()
            .take(3)
            .any(|line| line.contains("placet-trace "))
        {
            return Some(Trace);
        }
        let [first, second, third] = first_words(text);
        // Two names in a row start no transition of the P-NUT language.
        let names_next = second != "as"
            && second.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let is_number = |word: &str| word.parse::<f64>().is_ok_and(f64::is_finite);
        let has_line = |test: fn(&str) -> bool| text.lines().map(str::trim).any(test);
        Some(match (first, second) {
            ("placet", "certificate" | "rewriting") => Certificate,
            ("vars", _) if names_next => CounterMachine,
            ("bool" | "void" | "lock" | "thread" | "channel" | "machine", _) if names_next => {
                ThreadProgram
            }
            ("version", _) if is_number(second) => GraphSystem,
            ("initial" | "class" | "message" | "rule", _) if names_next || second == "{" => {
                GraphSystem
            }
            ("p" | "t", _) if is_number(second) && is_number(third) => NDR,
            (".model" | ".inputs" | ".outputs" | ".dummy", _) => {
                Foreign("a signal transition graph (.g)", EXPORT)
            }
            (".type" | ".name", _) => Foreign("a net of APT", EXPORT),
            ("!creator" | "!unit_safe", _) | ("places", "#") => {
                Foreign("a nested-unit net (.nupn)", EXPORT)
            }
            ("pn" | "spn" | "gspn" | "colpn", _)
                if has_line(|line| line.starts_with("places:")) =>
            {
                Foreign("a net in ANDL", EXPORT)
            }
            ("digraph", _) | ("strict", "digraph") => Foreign("a Graphviz drawing", NO_MODEL),
            ("des", _) if second.starts_with('(') && !text.contains("->") => {
                Foreign("a transition system (.aut)", NO_MODEL)
            }
            ("{", _) if second.starts_with('"') => Foreign("JSON", EXPORT),
            _ if first.starts_with("{\"") => Foreign("JSON", EXPORT),
            _ if Format::from_start(text) != Format::Pnut && xml_root(text).is_none() => Net,
            _ if has_line(|line| line.contains("->"))
                && has_line(|line| line.starts_with('<') && line.ends_with('>'))
                && xml_root(text).is_none() =>
            {
                Net
            }
            _ => return None,
        })
    }
}

fn listed(table: &[(&[&str], Content)], name: &str) -> Option<Content> {
    let row = table.iter().find(|(names, _)| names.contains(&name));
    row.map(|&(_, content)| content)
}

/// In lower case, and before any `.gz`.
pub(super) fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
    Some(extension.to_owned())
}

/// The root's name, if the text starts as XML does and not as a marking such as `<log>`.
pub(super) fn xml_root(text: &str) -> Option<String> {
    let text = text.trim_start();
    if !text.starts_with('<')
        || !["<?", "</", "/>", "<!"]
            .iter()
            .any(|sign| text.contains(sign))
    {
        return None;
    }
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => {
                return Some(tag.local_name().into_inner().to_owned());
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// The first three words, after the comments that a text starts with.
fn first_words(text: &str) -> [&str; 3] {
    let mut rest = text.trim_start();
    loop {
        let after_comment = match rest.as_bytes() {
            [b'/', b'*', ..] => rest[2..].split_once("*/"),
            [b'/', b'/', ..] | [b'#' | b'%', ..] => rest.split_once(['\n', '\r']),
            _ => break,
        };
        rest = after_comment.unwrap_or_default().1.trim_start();
    }
    let mut words = rest.split_whitespace();
    [(); 3].map(|()| words.next().unwrap_or_default())
}

impl Source<'_> {
    /// Calls `read`, which takes any of the `expected` contents. If it fails on a file that holds
    /// something else, the error says what that is and where it belongs.
    pub(crate) fn expecting<T>(
        self,
        expected: &[Content],
        read: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        read().map_err(|error| self.misplaced(expected, &error).unwrap_or(error))
    }

    fn misplaced(self, expected: &[Content], error: &Error) -> Option<Error> {
        if !matches!(
            error.kind(),
            ErrorKind::Syntax | ErrorKind::Invalid | ErrorKind::Unsupported
        ) {
            return None;
        }
        let head = self.head(TELLING_BYTES).ok()?;
        let text = encoding_rs::UTF_8.decode(&head).0;
        let found = Content::of(self, &head, &text).filter(|found| !expected.contains(found))?;
        let ((what, advice), (wanted, _)) = (found.description(), expected[0].description());
        let message = match found {
            Foreign(..) => format!("this is {what}, which placet does not read; {advice}"),
            _ => format!("this is {what}, not {wanted}; {advice}"),
        };
        let start = text.len() - text.trim_start().len();
        Some(Error::new(error.kind(), message).at(&text, start..start))
    }
}
