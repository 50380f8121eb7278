//! Results as text and as JSON, exactly as the `placet` command prints them.
//!
//! ```
//! use placet::{check::Checker, formats::Reader, logic::Property, report::Report, run::Budget};
//!
//! let budget = Budget::new();
//! let net = Reader::new().read_bytes(b"pay: owed -> paid\n<owed>", &budget)?;
//! let properties = [Property::deadlock()];
//! let answers = Checker::new(&net).check(&properties, &budget);
//!
//! let report = Report::answers(&net, &properties, &answers);
//! assert_eq!(report.to_string(), "deadlock: true\n  witness: pay");
//! assert!(report.json().contains(r#""verdict":"true","witness":["pay"]"#));
//! # Ok::<(), placet::Error>(())
//! ```
//!
//! The JSON keys stay as they are, and later versions may add more. The text is for people, and
//! may change. A function that takes a model and a result panics if the result is of another model.

mod answers;
mod certificates;
mod contest;
mod diagnosis;
mod figures;
mod machines;
mod measures;
mod nets;
mod quantity;
mod query;
mod rewrite;
mod states;
mod steps;
mod sweep;
mod swept;
mod text;
mod trace;

use std::fmt;

use serde_json::{Map, Value, json};

pub use contest::{Contest, Examination};
pub use nets::Listing;
pub use quantity::Quantity;
pub use steps::{Change, Step, StepTable};
pub use sweep::Sweep;
pub use swept::Swept;
pub use text::marking_text;

use crate::net::{Aspect, Net, Trace};
use crate::{Count, Error, ErrorKind};

/// A result, ready to be shown. It prints as text for people.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    json: Value,
    /// Further members, already written, each after a comma. As values they would be ten times as large.
    long_members: String,
    /// The aligned `key  value` lines with which the text begins.
    fields: Map<String, Value>,
    text: String,
    notes: Vec<String>,
    is_answered: bool,
}

impl Report {
    /// The result as one JSON object, on one line.
    pub fn json(&self) -> String {
        let mut json = self.json.to_string();
        json.reserve_exact(self.long_members.len());
        json.insert_str(json.len() - 1, &self.long_members);
        json
    }

    /// Whether every question has an answer, whatever the verdict, and no limit cut anything short.
    pub fn is_answered(&self) -> bool {
        self.is_answered
    }

    /// Remarks for people, which are no part of the result.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A call that failed, or that was stopped before it had any result.
    pub fn error(error: &Error) -> Self {
        let mut report = Self::new();
        report.add_error(error);
        report
    }

    /// Records that the rest of the work failed, or was stopped.
    pub fn add_error(&mut self, error: &Error) {
        if let ErrorKind::Stopped(_) = error.kind() {
            self.set_stop(Some(error.message()));
        } else {
            self.set("error", error.to_string());
            self.is_answered = false;
        }
    }

    /// Lists under `ignored` the aspects that `net` has [dropped](Net::dropped), and under `skipped`
    /// what its reader [did not know](Net::skipped). A report that was given the net has both.
    pub fn add_ignored(&mut self, net: &Net) {
        let skipped = Vec::from_iter(net.skipped().map(str::to_owned));
        for (key, names, between) in [
            ("ignored", aspect_names(net.dropped()), ","),
            ("skipped", skipped, ", "),
        ] {
            if names.is_empty() {
                continue;
            }
            let shown = names.join(between);
            if self.fields.is_empty() {
                self.text += &format!("{key}: {shown}\n");
                self.json[key] = names.into();
            } else {
                self.set_shown(key, names, shown);
            }
        }
    }

    fn new() -> Self {
        Self {
            json: json!({}),
            long_members: String::new(),
            fields: Map::new(),
            text: String::new(),
            notes: Vec::new(),
            is_answered: true,
        }
    }

    /// A report that begins with an `outcome`, which is `complete` until [`Self::set_stop`].
    fn complete() -> Self {
        let mut report = Self::new();
        report.set("outcome", "complete");
        report
    }

    /// Sets a member that is also a line of the text.
    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.json[key] = value.into();
        self.fields.insert(key.to_owned(), self.json[key].clone());
    }

    /// Sets a member that the text shows in another way.
    fn set_shown(&mut self, key: &str, value: impl Into<Value>, shown: String) {
        self.json[key] = value.into();
        self.fields.insert(key.to_owned(), shown.into());
    }

    /// Adds a list that grows with the model, to a report that has another member.
    fn add_list(&mut self, key: &str, items: impl Iterator<Item = Value>) {
        self.add_long(key, ['[', ']'], items.map(|item| item.to_string()));
    }

    /// [`Self::add_list`] for an object.
    fn add_object<'a>(&mut self, key: &str, members: impl Iterator<Item = (&'a str, Value)>) {
        let written = members.map(|(name, value)| format!("{}:{value}", Value::from(name)));
        self.add_long(key, ['{', '}'], written);
    }

    fn add_long(
        &mut self,
        key: &str,
        [open, close]: [char; 2],
        parts: impl Iterator<Item = String>,
    ) {
        self.long_members += &format!(",\"{key}\":{open}");
        for (position, part) in parts.enumerate() {
            self.long_members += if position > 0 { "," } else { "" };
            self.long_members += &part;
        }
        self.long_members.push(close);
    }

    fn set_stop(&mut self, reason: Option<impl fmt::Display>) {
        if let Some(reason) = reason {
            self.set("outcome", "stopped");
            self.set("reason", reason.to_string());
            self.is_answered = false;
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str((text::fields(&self.fields) + &self.text).trim_end())
    }
}

fn aspect_names(aspects: &[Aspect]) -> Vec<String> {
    aspects.iter().map(ToString::to_string).collect()
}

/// Adds `witness`, and `loop_start` if it applies, to a JSON object.
fn add_witness(object: &mut Value, trace: &Trace, net: &Net) {
    object["witness"] = trace.names(net).collect();
    if let Some(start) = trace.loop_start() {
        object["loop_start"] = start.into();
    }
}

/// A number of tokens: a JSON number, or a decimal string past 2⁶⁴.
fn count_json(count: &Count) -> Value {
    count
        .to_u64()
        .map_or_else(|| count.to_string().into(), Value::from)
}

fn missing(what: &str, name: &str) -> Error {
    Error::invalid(format!("the net has no {what} `{name}`"))
}
