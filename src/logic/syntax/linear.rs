//! What LTL adds to the grammar.

const BINARY: [&str; 5] = ["U", "R", "V", "W", "M"];

/// Whether the word is a row of the operators `X`, `F` and `G`.
fn is_unary(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|letter| b"XFG".contains(&letter))
}

pub(super) fn is_keyword(word: &str) -> bool {
    is_unary(word) || BINARY.contains(&word) || ["xor", "fires"].contains(&word)
}
