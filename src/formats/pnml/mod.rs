//! PNML, in the standard's form and in the dialects of the tools that write it.

mod arcs;
mod colour;
mod document;
mod draft;
mod graphics;
mod joining;
mod own;
mod pace;
mod places;
mod transitions;
mod units;
mod unknown;
mod values;
mod write;

pub(super) use document::read;
pub(super) use write::{ABILITIES, write};

/// The `tool` of our own `<toolspecific>` elements.
const TOOL: &str = "placet";
/// The versions of what they hold. The second adds fairness and original ids, and the third what
/// is in `own.rs`. Each is written only for what it adds.
const TOOL_VERSIONS: [&str; 3] = ["1", "2", "3"];
