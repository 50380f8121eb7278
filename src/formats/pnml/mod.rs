//! PNML, in the standard's form and in the dialects of the tools that write it.

mod arcs;
mod document;
mod draft;
mod joining;
mod nodes;
mod units;
mod values;
mod write;

pub(super) use document::read;
pub(super) use write::{ABILITIES, write};

/// The `tool` of our own `<toolspecific>` elements, and the version of what they hold.
const TOOL: &str = "placet";
const TOOL_VERSION: &str = "1";
