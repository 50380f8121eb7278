//! TINA's textual format (`.net`).

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::{ABILITIES, write};

pub(super) const KEYWORDS: [&str; 6] = ["net", "tr", "pl", "lb", "pr", "nt"];
/// The characters that take a backslash between braces.
const ESCAPED: [char; 3] = ['{', '}', '\\'];

/// Whether a name can hold `character` without braces.
fn in_bare_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '\'')
}
