//! Where results, files and errors go, and the exit status.

use std::cell::{Cell, RefCell};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use placet::formats::write_file;
use placet::net::Net;
use placet::report::Report;
use placet::{Error, ErrorKind, Result};
use serde_json::Value;

use crate::limits::Run;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    Answered = 0,
    BadInput = 1,
    Unknown = 3,
}

impl Status {
    pub(crate) fn answered_if(answered: bool) -> Self {
        if answered {
            Self::Answered
        } else {
            Self::Unknown
        }
    }

    pub(crate) fn after(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Stopped(_) => Self::Unknown,
            _ => Self::BadInput,
        }
    }
}

/// The files of `-o`, and what has happened to the output so far.
#[derive(Default)]
pub(crate) struct Output {
    /// For what the command makes, such as a graph or a picture.
    pub(crate) products: Vec<PathBuf>,
    /// For what it would otherwise print.
    pub(crate) results: Vec<PathBuf>,
    /// The lines for `results`, which are replaced only at the end.
    held: RefCell<String>,
    /// The first file that could not be written.
    failure: RefCell<Option<Error>>,
    is_stdout_taken: Cell<bool>,
}

/// Whether the path is `-`, which stands for standard input or output.
pub(crate) fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Finds a file that cannot be written before the long work, not after it.
pub(crate) fn check_writable<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let mut files = paths.into_iter().filter(|path| !is_dash(path));
    files.try_for_each(placet::formats::check_writable)
}

impl Run {
    /// The file of `-o`, for a command that makes only one.
    pub(crate) fn product(&self) -> Option<&Path> {
        match &self.output.products[..] {
            [_, _, ..] => usage_error("this command writes one file, so give `-o` once"),
            one => one.first().map(PathBuf::as_path),
        }
    }

    /// Prints a command's result.
    pub(crate) fn report(&self, report: Report) -> Result<Status> {
        self.clear_progress();
        report.notes().iter().for_each(|note| self.print_note(note));
        let text = match (self.json, &*self.output.failure.borrow()) {
            (false, _) => report.to_string(),
            (true, None) => report.json(),
            (true, Some(failure)) => {
                let mut json = report.json();
                let member = format!(r#","error":{}"#, Value::from(failure.to_string()));
                json.insert_str(json.len() - 1, &member);
                json
            }
        };
        self.print_line(&text)?;
        Ok(Status::answered_if(report.is_answered()))
    }

    /// Prints a document that is the whole result, or writes it to `path`. `json` describes it, and
    /// is what `--json` prints, with the document as its `text` unless that went to a file.
    pub(crate) fn deliver(&self, path: &Path, text: &str, mut json: Value) -> Result<Status> {
        if is_dash(path) && self.json {
            json["text"] = text.into();
        } else {
            self.write_text(path, text)?;
        }
        if self.json {
            self.print_json(&json)?;
        }
        Ok(Status::Answered)
    }

    pub(crate) fn print_json(&self, json: &Value) -> Result<()> {
        self.clear_progress();
        self.print_line(&json.to_string())
    }

    /// Prints a line of the result at once.
    pub(crate) fn print_line(&self, line: &str) -> Result<()> {
        if !self.output.results.is_empty() {
            self.output.held.borrow_mut().extend([line, "\n"]);
        } else if self.output.is_stdout_taken.get() {
            self.print_aside(line);
        } else {
            self.without_progress(|| to_stdout(|out| Ok(writeln!(out, "{line}")?)))?;
        }
        Ok(())
    }

    /// Prints a result that is too long to hold.
    pub(crate) fn print_stream(&self, fill: impl Fn(&mut dyn Write) -> Result<()>) -> Result<()> {
        match &self.output.results[..] {
            [] => self.write(Path::new("-"), fill),
            files => files.iter().try_for_each(|path| write_file(path, &fill)),
        }
    }

    /// Writes a file, or for `-` standard output, which leaves standard error to the result.
    pub(crate) fn write(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if !is_dash(path) {
            return write_file(path, fill);
        }
        self.clear_progress();
        self.output.is_stdout_taken.set(true);
        to_stdout(fill)
    }

    pub(crate) fn write_text(&self, path: &Path, text: &str) -> Result<()> {
        self.write(path, |out| Ok(out.write_all(text.as_bytes())?))
    }

    /// Reports a file that could not be written, and goes on, so that the result is not lost too.
    pub(crate) fn carry_on(&self, written: Result<()>) {
        if let Err(error) = written {
            self.print_aside(&render_error(&error));
            self.output.failure.borrow_mut().get_or_insert(error);
        }
    }

    /// Says what `net` leaves out, for output that is no report: in `json`, or else as notes.
    pub(crate) fn note_ignored(&self, net: &Net, json: &mut Value) {
        let ignored = Vec::from_iter(net.dropped().iter().map(|aspect| aspect.name()));
        for (key, names) in [("ignored", ignored), ("skipped", net.skipped().collect())] {
            match (names.is_empty(), self.json) {
                (true, _) => {}
                (false, true) => json[key] = names.into(),
                (false, false) => self.print_note(&format!("{key}: {}", names.join(", "))),
            }
        }
    }

    pub(crate) fn note_unwritten(&self, path: &Path, why: &str) {
        self.print_note(&format!(
            "nothing is written to {}, since {why}",
            path.display()
        ));
    }

    pub(crate) fn print_note(&self, note: &str) {
        self.print_aside(&format!("note: {note}"));
    }

    /// Prints a line on standard error.
    pub(crate) fn print_aside(&self, line: &str) {
        let _ = self.without_progress(|| writeln!(io::stderr(), "{line}"));
    }

    /// Saves the result of a command that has one, or explains why it has none.
    pub(crate) fn finish(&self, outcome: Result<Status>) -> Status {
        self.clear_progress();
        let status = outcome.unwrap_or_else(|error| {
            self.print_aside(&render_error(&error));
            self.output.held.take();
            if self.json {
                let _ = to_stdout(|out| Ok(writeln!(out, "{}", Report::error(&error).json())?));
            }
            Status::after(&error)
        });
        let held = self.output.held.take();
        for path in self.output.results.iter().filter(|_| !held.is_empty()) {
            let written = self.write_text(path, &held);
            if written.is_err() {
                let _ = self.write_text(Path::new("-"), &held);
            }
            self.carry_on(written);
        }
        self.output
            .failure
            .take()
            .as_ref()
            .map_or(status, Status::after)
    }
}

/// A reader that goes away, as `head` does, ends the writing. That is no error.
fn to_stdout(fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(Pipe::default());
    let outcome = fill(&mut out).and_then(|()| Ok(out.flush()?));
    if out.get_ref().is_closed {
        Ok(())
    } else {
        outcome
    }
}

#[derive(Default)]
struct Pipe {
    is_closed: bool,
}

impl Pipe {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| self.is_closed |= error.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.watch(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.watch(io::stdout().flush())
    }
}

/// Ends the process as for any other mistake in the arguments.
pub(crate) fn usage_error(message: &str) -> ! {
    let text = format!("{message}\n\nFor more information, try '--help'.\n");
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, text).exit()
}

/// The error with the line that it points at.
pub(crate) fn render_error(error: &Error) -> String {
    let Some(at) = error.location() else {
        return format!("error: {error}");
    };
    let origin = format!(
        "{}:{}:{}",
        error.file().unwrap_or("input"),
        at.line(),
        at.column()
    );
    let snippet = Snippet::source(at.excerpt())
        .line_start(at.line())
        .annotation(AnnotationKind::Primary.span(at.span()));
    let report = Level::ERROR
        .primary_title(format!("{origin}: {}", error.message()))
        .element(snippet);
    let renderer = if io::stderr().is_terminal() {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    renderer.render(&[report])
}
