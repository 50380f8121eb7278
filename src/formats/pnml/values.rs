//! The many places in which tools put a value.

use super::unknown::is_harmless;
use super::{TOOL, TOOL_VERSIONS};
use crate::formats::xml::Element;
use crate::{Error, Result};

const COLOURED: &str =
    "belongs to a coloured net, and only those in the <structure> of symmetric nets are read";

pub(super) fn is_holder(part: Element<'_>) -> bool {
    matches!(part.name(), "text" | "value")
}

/// What a label such as `<name>` says: in `<text>`, in `<value>`, in an attribute, or bare.
pub(super) fn content(label: Element<'_>) -> &str {
    match label.children().find(|&part| is_holder(part)) {
        Some(holder) => holder.text(),
        None => label.attribute("value").map_or(label.text(), str::trim),
    }
}

/// [`content`], for a label that must be a count. SNAKES puts colours under the same names.
pub(super) fn count_content(label: Element<'_>) -> Result<&str> {
    let value = content(label);
    let mut others = [label.text(), label.attribute("value").map_or("", str::trim)].into_iter();
    let mut disagrees = others.any(|other| !other.is_empty() && other != value);
    for part in label.children() {
        match part.name() {
            "text" | "value" if part.children().next().is_none() => {
                disagrees |= part.text() != value
            }
            name if name == "toolspecific" || part.is_foreign() || is_harmless(name) => {}
            _ => return Err(coloured(part)),
        }
    }
    if disagrees {
        let message = format!("<{}> holds two different values", label.name());
        return Err(label.blame(Error::invalid(message)));
    }
    Ok(value)
}

/// Stores a count that a file may repeat, but not contradict.
pub(super) fn set_once(slot: &mut Option<u64>, count: Option<u64>, name: &str) -> Result<()> {
    match (*slot, count) {
        (Some(old), Some(new)) if old != new => Err(Error::invalid(format!(
            "`{name}` is given twice, as {old} and as {new}"
        ))),
        _ => {
            *slot = slot.or(count);
            Ok(())
        }
    }
}

/// Refuses a second label called `name`, which some tools add to the first and others take instead.
pub(super) fn check_single(owner: Element<'_>, name: &str) -> Result<()> {
    match owner.children_named(name).nth(1) {
        Some(second) => Err(second.blame(Error::invalid(format!(
            "<{}> has a second <{name}>",
            owner.name()
        )))),
        None => Ok(()),
    }
}

pub(super) fn coloured(element: Element<'_>) -> Error {
    element.blame(Error::unsupported(format!(
        "<{}> {COLOURED}",
        element.name()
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
