//! Measuring and breaking text without a font at hand.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(crate) const FONT_SIZE: f64 = 12.0;
pub(crate) const LINE_HEIGHT: f64 = 15.0;
/// Columns after which a name goes on in the next line.
const NAME_COLUMNS: usize = 28;
/// Lines of one label, past which the rest is only counted.
const MOST_LINES: usize = 12;

/// The width of `text` in the widest of the common sans-serif fonts.
pub(crate) fn width(text: &str) -> f64 {
    let ems = |letter: char| match letter {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' => 0.31,
        'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '/' => 0.41,
        'm' | 'w' | 'M' | 'W' | 'ω' | '@' | '%' => 0.96,
        'a'..='z' | '_' => 0.6,
        '0'..='9' => 0.64,
        _ => [0.0, 0.74, 1.05][letter.width().unwrap_or(1).min(2)],
    };
    text.chars().map(ems).sum::<f64>() * FONT_SIZE
}

/// The width and height of `lines`.
pub(crate) fn extent(lines: &[String]) -> (f64, f64) {
    let widest = lines.iter().map(|line| width(line)).fold(0.0, f64::max);
    (widest, lines.len() as f64 * LINE_HEIGHT)
}

/// `text` on one line, without the characters that XML forbids or a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    let shown = |letter: char| match letter {
        '\t' | '\n' | '\r' => ' ',
        '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    };
    text.chars().map(shown).collect()
}

/// Puts `words` on lines of at most `columns`. A longer word has a line of its own.
pub(crate) fn fill<S: AsRef<str>>(
    words: impl IntoIterator<Item = S>,
    columns: usize,
) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let mut used = 0;
    for word in words {
        let word = word.as_ref();
        match lines.last_mut() {
            Some(line) if used + word.trim_end().width() <= columns => line.push_str(word),
            _ => {
                lines.push(word.to_owned());
                used = 0;
            }
        }
        used += word.width();
    }
    for line in &mut lines {
        line.truncate(line.trim_end().len());
    }
    lines
}

/// A name as a label: broken at spaces and underscores if it is long.
pub(crate) fn name_lines(name: &str) -> Vec<String> {
    let mut lines = fill(name.split_inclusive([' ', '_']), NAME_COLUMNS);
    if lines.len() > MOST_LINES {
        lines.truncate(MOST_LINES);
        lines.push("…".to_owned());
    }
    lines
}

/// `items` with commas between them, as a label of about `columns`.
pub(crate) fn list_lines(items: &[String], columns: usize) -> Vec<String> {
    let words = items.iter().enumerate().map(|(position, item)| {
        let comma = if position + 1 < items.len() { ", " } else { "" };
        format!("{item}{comma}")
    });
    let mut lines = fill(words, columns);
    if lines.len() > MOST_LINES + 1 {
        let hidden = lines.drain(MOST_LINES..).count();
        lines.push(format!("… {hidden} more lines"));
    }
    lines
}
