//! LoLA's low-level format (`.lola`).

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::{ABILITIES, write};

use crate::net::Fairness;

/// The word before `FAIR`.
const FAIRNESS: [(&str, Fairness); 2] = [("WEAK", Fairness::Weak), ("STRONG", Fairness::Strong)];

const KEYWORDS: [&str; 9] = [
    "CONSUME",
    "FAIR",
    "MARKING",
    "PLACE",
    "PRODUCE",
    "SAFE",
    "STRONG",
    "TRANSITION",
    "WEAK",
];

fn in_name(character: char) -> bool {
    !character.is_whitespace() && !matches!(character, ',' | ';' | ':' | '(' | ')' | '{' | '}')
}
