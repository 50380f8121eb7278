//! Aligned columns, rounded numbers and markings.

use serde_json::{Map, Value};
use unicode_width::UnicodeWidthStr;

use super::trace::quoted;
use crate::PlaceId;
use crate::net::{Net, OMEGA};

/// One aligned `key  value` line for each member.
pub(super) fn fields(members: &Map<String, Value>) -> String {
    let plain = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Array(names) => {
            Vec::from_iter(names.iter().filter_map(Value::as_str).map(quoted)).join(" ")
        }
        other => other.to_string(),
    };
    let row = |(key, value): (&String, _)| vec![key.replace('_', " "), plain(value)];
    columns(&Vec::from_iter(members.iter().map(row)))
}

/// Aligned columns under a header.
pub(super) fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(ToString::to_string).collect();
    columns(&Vec::from_iter([header].into_iter().chain(rows)))
}

/// A [`table`] after an empty line, or nothing if it has no rows.
pub(super) fn section(header: &[&str], rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    format!("\n{}", table(header, rows))
}

/// Rows may differ in length. The last cell of each is not padded, as it can be very long.
pub(super) fn columns(rows: &[Vec<String>]) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = cell.width().max(widths[column]);
    }
    let line = |row: &Vec<String>| {
        let (mut line, mut padding) = (String::new(), 0);
        for (cell, width) in row.iter().zip(&widths) {
            line += &" ".repeat(padding);
            line += cell;
            padding = width + 2 - cell.width();
        }
        line.trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// `value` to six significant digits.
pub(super) fn significant(value: f64) -> String {
    rounded(value, 6)
}

/// `value` to at most so many significant digits.
pub(super) fn rounded(value: f64, digits: u32) -> String {
    let scientific = format!("{value:.*e}", digits as usize - 1);
    match scientific.parse::<f64>() {
        Ok(rounded) if rounded == 0.0 || (1e-7..1e15).contains(&rounded.abs()) => {
            rounded.to_string()
        }
        _ => scientific,
    }
}

/// Marked places and their tokens, as a `.pn` file lists them: `<idle, ticket(3), queue(ω)>`.
pub fn marking_text(net: &Net, marked: impl IntoIterator<Item = (PlaceId, u64)>) -> String {
    let marked = named(net, marked).map(|(name, tokens)| match tokens.as_str() {
        "1" => name.to_owned(),
        _ => format!("{name}({tokens})"),
    });
    format!("<{}>", Vec::from_iter(marked).join(", "))
}

/// The marked places with their tokens, which are strings as they can be ω.
pub(super) fn marking_json(net: &Net, marked: impl IntoIterator<Item = (PlaceId, u64)>) -> Value {
    named(net, marked).collect()
}

fn named(
    net: &Net,
    marked: impl IntoIterator<Item = (PlaceId, u64)>,
) -> impl Iterator<Item = (&str, String)> {
    let marked = marked.into_iter().filter(|&(_, tokens)| tokens > 0);
    marked.map(|(place, tokens)| match tokens {
        OMEGA => (net.place_name(place), "ω".to_owned()),
        _ => (net.place_name(place), tokens.to_string()),
    })
}
