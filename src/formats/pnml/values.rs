//! The many places in which tools put a value.

use super::{TOOL, TOOL_VERSIONS};
use crate::formats::xml::Element;
use crate::{Error, Result};

/// What a label such as `<name>` says: in `<text>`, in `<value>`, in an attribute, or bare.
pub(super) fn content(label: Element<'_>) -> &str {
    match label
        .children()
        .find(|child| matches!(child.name(), "text" | "value"))
    {
        Some(holder) => holder.text(),
        None => label.attribute("value").map_or(label.text(), str::trim),
    }
}

/// [`content`], for a label that must be a count. SNAKES puts colours under the same names.
pub(super) fn count_content(label: Element<'_>) -> Result<&str> {
    let is_plain = |child: &Element<'_>| match child.name() {
        "text" | "value" => child.children().next().is_none(),
        name => name == "toolspecific",
    };
    match label.children().find(|child| !is_plain(child)) {
        Some(child) => Err(coloured(child)),
        None => Ok(content(label)),
    }
}

pub(super) fn coloured(element: Element<'_>) -> Error {
    let name = element.name();
    element.blame(Error::unsupported(format!(
        "<{name}> belongs to a coloured net; unfold it into a place/transition net first"
    )))
}

/// Accepts a high-level label that only repeats `count` as black tokens, as TAPAAL's do.
pub(super) fn check_black_tokens(label: Element<'_>, count: Option<u64>) -> Result<()> {
    let text = content(label).trim_matches(['(', ')']);
    match text.strip_suffix("'dot").map(str::parse) {
        Some(Ok(stated)) if Some(stated) == count => Ok(()),
        _ => Err(coloured(label)),
    }
}

pub(super) fn parse_flag(text: &str) -> Result<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" | "" => Ok(false),
        _ => Err(Error::syntax(format!(
            "expected `true` or `false`, but found `{text:.80}`"
        ))),
    }
}

/// The Boolean attribute `name`.
pub(super) fn flag(element: Element<'_>, name: &str) -> Result<Option<bool>> {
    let parsed = element.attribute(name).map(parse_flag).transpose();
    parsed.map_err(|error| element.blame(error))
}

/// Whether `text` is `expected` with any white space added.
pub(super) fn reads_as(text: &str, expected: &str) -> bool {
    text.chars()
        .filter(|character| !character.is_whitespace())
        .eq(expected.chars())
}

/// The `tool` of a `<toolspecific>` element.
pub(super) fn tool(element: Element<'_>) -> Result<&str> {
    let tool = element.attribute("tool").unwrap_or_default();
    if tool == TOOL && !TOOL_VERSIONS.contains(&element.attribute("version").unwrap_or_default()) {
        return Err(Error::unsupported(
            "this <toolspecific> element comes from a later version of placet",
        ));
    }
    Ok(tool)
}
