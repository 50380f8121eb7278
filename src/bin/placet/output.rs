//! Results on standard output, errors on standard error, and the exit status.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use clap::CommandFactory;
use placet::net::{Net, Trace};
use placet::{Count, Error, ErrorKind, Result};
use serde_json::{Value, json};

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
}

impl Run {
    /// Prints a command's result: `json` under `--json`, otherwise `text`.
    pub(crate) fn print(&self, json: &Value, text: &str) -> Result<()> {
        self.clear_progress();
        if self.json {
            self.print_line(&json.to_string())
        } else {
            self.print_line(text.trim_end())
        }
    }

    /// Prints a line at once. A reader that has gone away, as `head` does, is no error.
    pub(crate) fn print_line(&self, line: &str) -> Result<()> {
        match self.without_progress(|| writeln!(io::stdout(), "{line}")) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub(crate) fn print_note(&self, note: &str) {
        let _ = self.without_progress(|| writeln!(io::stderr(), "note: {note}"));
    }

    pub(crate) fn print_warning(&self, warning: &Error) {
        let _ = self.without_progress(|| writeln!(io::stderr(), "warning: {warning}"));
    }

    /// Explains an error on standard error. Under `--json`, standard output gets it too.
    pub(crate) fn print_error(&self, error: &Error) {
        self.clear_progress();
        let _ = writeln!(io::stderr(), "{}", render_error(error));
        if self.json {
            let json = match error.kind() {
                ErrorKind::Stopped(stop) => {
                    json!({ "outcome": "stopped", "reason": stop.to_string() })
                }
                _ => json!({ "error": error.to_string() }),
            };
            let _ = self.print_line(&json.to_string());
        }
    }
}

/// Standard output for long streams. A reader that goes away, as `head` does, ends the process.
pub(crate) struct Pipe;

impl Pipe {
    fn unless_closed<T>(result: io::Result<T>) -> io::Result<T> {
        match result {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            result => result,
        }
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Self::unless_closed(io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Self::unless_closed(io::stdout().flush())
    }
}

/// Ends the process as for any other mistake in the arguments.
pub(crate) fn usage_error(message: &str) -> ! {
    crate::Cli::command()
        .error(clap::error::ErrorKind::ArgumentConflict, message)
        .exit()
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

/// Adds to an error's message the names of the firings that lead to it.
pub(crate) fn with_named_trace(error: Error, net: &Net) -> Error {
    match error.trace() {
        Some(steps) => {
            let trace = trace_text(&Trace::new(steps.to_vec()), net);
            Error::new(error.kind(), format!("{error}\n  trace: {trace}"))
        }
        None => error,
    }
}

/// `a b c`, or `a (b c)*` if the end repeats.
pub(crate) fn trace_text(trace: &Trace, net: &Net) -> String {
    steps_text(trace, &trace.names(net).collect::<Vec<_>>())
}

/// [`trace_text`] with each label beside its name, since process models have opaque names.
pub(crate) fn labelled_trace_text(trace: &Trace, net: &Net) -> String {
    let describe = |&step| match (net.transition_name(step), net.transition_label(step)) {
        (name, Some(label)) if label != name => format!("{name}[{label}]"),
        (name, _) => name.to_owned(),
    };
    let steps: Vec<String> = trace.steps().iter().map(describe).collect();
    steps_text(trace, &steps.iter().map(String::as_str).collect::<Vec<_>>())
}

fn steps_text(trace: &Trace, names: &[&str]) -> String {
    match trace.loop_start().map(|start| names.split_at(start)) {
        Some((stem, cycle)) => format!("{} ({})*", stem.join(" "), cycle.join(" "))
            .trim_start()
            .to_owned(),
        None if names.is_empty() => "(no firing)".to_owned(),
        None => names.join(" "),
    }
}

/// Adds `witness`, and `loop_start` if it applies, to a JSON object.
pub(crate) fn add_witness(object: &mut Value, trace: &Trace, net: &Net) {
    object["witness"] = trace.names(net).collect();
    if let Some(start) = trace.loop_start() {
        object["loop_start"] = start.into();
    }
}

/// A number of tokens: a JSON number, or a decimal string past 2⁶⁴.
pub(crate) fn count_json(count: &Count) -> Value {
    count
        .to_u64()
        .map_or_else(|| count.to_string().into(), Value::from)
}

/// One aligned `key  value` line for each member of a flat JSON object.
pub(crate) fn fields_text(object: &Value) -> String {
    fn plain(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
            other => other.to_string(),
        }
    }
    let members = || object.as_object().into_iter().flatten();
    let width = members().map(|(key, _)| key.len()).max().unwrap_or(0);
    members().fold(String::new(), |mut text, (key, value)| {
        let _ = writeln!(text, "{:width$}  {}", key.replace('_', " "), plain(value));
        text
    })
}
