//! What `timed` and `simulate` print alike.

use std::fmt::{self, Write};
use std::path::Path;

use placet::formats::write_file;
use placet::net::Net;
use placet::{Error, ErrorKind, Fraction, PlaceId, Result, TransitionId};
use serde_json::{Map, Value};

use crate::machines::table;

/// Aligned columns after an empty line. Without rows it prints nothing.
pub(crate) struct Table {
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn new(headings: &[&str]) -> Self {
        Self {
            headings: headings.iter().map(ToString::to_string).collect(),
            rows: Vec::new(),
        }
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        let padded = cells.into_iter().chain(std::iter::repeat(String::new()));
        self.rows.push(padded.take(self.headings.len()).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        let headings: Vec<&str> = self.headings.iter().map(String::as_str).collect();
        write!(f, "\n{}", table(&headings, self.rows.iter().cloned()))
    }
}

/// The three long-run measures, exact or estimated.
pub(crate) struct Measures<'a, T> {
    pub(crate) throughput: &'a dyn Fn(TransitionId) -> Result<T>,
    pub(crate) utilisation: &'a dyn Fn(TransitionId) -> Result<T>,
    pub(crate) mean_tokens: &'a dyn Fn(PlaceId) -> Result<T>,
}

impl<T> Measures<'_, T> {
    /// Adds them to the JSON object and to the text, each with its way of showing a figure.
    pub(crate) fn add(
        &self,
        net: &Net,
        unit: &str,
        (json, value): (&mut Value, impl Fn(&T) -> Value),
        (text, cell): (&mut String, impl Fn(&T) -> String),
    ) -> Result<()> {
        let mut objects: [Map<String, Value>; 3] = Default::default();
        let mut transitions = Table::new(&[
            "transition",
            &format!("throughput (per {unit})"),
            "utilisation",
        ]);
        for id in net.transitions() {
            let (name, throughput, utilisation) = (
                net.transition_name(id),
                (self.throughput)(id)?,
                (self.utilisation)(id)?,
            );
            objects[0].insert(name.to_owned(), value(&throughput));
            objects[1].insert(name.to_owned(), value(&utilisation));
            transitions.row([name.to_owned(), cell(&throughput), cell(&utilisation)]);
        }
        let mut places = Table::new(&["place", "mean tokens"]);
        for id in net.places() {
            let (name, tokens) = (net.place_name(id), (self.mean_tokens)(id)?);
            objects[2].insert(name.to_owned(), value(&tokens));
            places.row([name.to_owned(), cell(&tokens)]);
        }
        for (key, object) in ["throughput", "utilisation", "mean_tokens"]
            .into_iter()
            .zip(objects)
        {
            json[key] = object.into();
        }
        let _ = write!(text, "{transitions}{places}");
        Ok(())
    }
}

/// `value` to six significant digits.
pub(crate) fn significant(value: f64) -> String {
    match format!("{value:.5e}").parse::<f64>() {
        Ok(rounded) if rounded == 0.0 || (1e-7..1e15).contains(&rounded.abs()) => {
            rounded.to_string()
        }
        _ => format!("{value:.5e}"),
    }
}

pub(crate) fn write_text(path: &Path, text: &str) -> Result<()> {
    write_file(path, |out| Ok(out.write_all(text.as_bytes())?))
}

/// Reads an argument such as `250`, `1.5s` or `2min`.
pub(crate) fn time(text: &str) -> Result<Fraction, String> {
    Fraction::parse_time(text).map_err(|error| error.message().to_owned())
}

pub(crate) fn transition_named(net: &Net, name: &str) -> Result<TransitionId> {
    net.find_transition(name).ok_or_else(|| {
        Error::new(
            ErrorKind::Invalid,
            format!("the net has no transition `{name}`"),
        )
    })
}

pub(crate) fn place_named(net: &Net, name: &str) -> Result<PlaceId> {
    net.find_place(name)
        .ok_or_else(|| Error::new(ErrorKind::Invalid, format!("the net has no place `{name}`")))
}
