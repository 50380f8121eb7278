//! Where a statement that is typed at a prompt ends.

use super::Session;
use crate::logic::Cursor;

impl<G> Session<G> {
    /// Whether `text` stops in the middle of a statement, so that a prompt should ask for another line:
    /// a bracket or a comment is open, or the last line ends in `\` or in an operator.
    pub fn is_unfinished(&self, text: &str) -> bool {
        const LINKING_WORDS: [&str; 8] =
            ["and", "or", "not", "implies", "in", "if", "then", "else"];
        let (mut cursor, mut open, mut dangling) = (Cursor::new(text), 0i64, false);
        while let Some(next) = cursor.rest().chars().next() {
            match cursor.quoted() {
                Ok(Some(_)) => dangling = false,
                Ok(None) if cursor.sees("/*") => return true,
                Ok(None) => {
                    let token = cursor.take(cursor.word().len().max(next.len_utf8()));
                    open += i64::from("([{".contains(next)) - i64::from(")]}".contains(next));
                    dangling = "\\=+-*/|&".contains(next) || LINKING_WORDS.contains(&token);
                }
                Err(_) => return false,
            }
        }
        open > 0 || dangling
    }
}
