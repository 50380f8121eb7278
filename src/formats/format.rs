//! The formats of net files, and telling which one a file is in.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::recognise::{extension, xml_root};
use super::tina;
use crate::{Error, Result};

/// A bare `<` would not do, since it also starts a marking in the P-NUT language.
const XML_STARTS: [&str; 5] = ["<?", "<!", "<pnml", "<net", "<module"];

/// A file format for nets. It prints as, and parses from, its short name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// PNML in all its dialects, TAPAAL's files among them: `pnml`.
    Pnml,
    /// TINA's textual format: `tina`.
    Tina,
    /// LoLA's low-level format: `lola`.
    Lola,
    /// PEP's low-level format: `pep`.
    Pep,
    /// The P-NUT language: `pn`.
    Pnut,
    /// The projects of GreatSPN's editor, which are only read: `greatspn`.
    GreatSpn,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Self] = &[
        Self::Pnml,
        Self::Tina,
        Self::Lola,
        Self::Pep,
        Self::Pnut,
        Self::GreatSpn,
    ];

    /// The short name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pnml => "pnml",
            Self::Tina => "tina",
            Self::Lola => "lola",
            Self::Pep => "pep",
            Self::Pnut => "pn",
            Self::GreatSpn => "greatspn",
        }
    }

    /// The extensions of its files, the usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Pnml => &["pnml", "xml", "tapn"],
            Self::Tina => &["net"],
            Self::Lola => &["lola"],
            Self::Pep => &["ll_net"],
            Self::Pnut => &["pn"],
            Self::GreatSpn => &["pnpro"],
        }
    }

    /// The format that a file's extension stands for, in any letter case and before any `.gz`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = extension(path.as_ref())?;
        Self::ALL
            .iter()
            .copied()
            .find(|format| format.extensions().contains(&&*extension))
    }

    /// The format of an input without a telling name, from its first word.
    pub(super) fn from_start(text: &str) -> Self {
        match first_word(text) {
            _ if xml_root(text).is_some_and(|root| root == "project") => Self::GreatSpn,
            (word, _)
                if XML_STARTS.iter().any(|start| word.starts_with(start))
                    || word.starts_with('<') && word.contains(":pnml") =>
            {
                Self::Pnml
            }
            ("PEP", _) => Self::Pep,
            ("PLACE" | "PLACE;" | "SORT", _) => Self::Lola,
            (word, _) if word != "net" && tina::KEYWORDS.contains(&word) => Self::Tina,
            // The P-NUT language names a net as TINA does.
            ("net", rest) => {
                let after = first_word(rest.split_once(['\n', '\r']).unwrap_or_default().1).0;
                if after.is_empty() || tina::KEYWORDS.contains(&after) {
                    Self::Tina
                } else {
                    Self::Pnut
                }
            }
            _ => Self::Pnut,
        }
    }
}

/// The first word outside any format's comments, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let mut rest = text.trim_start();
    loop {
        let after_comment = match rest.as_bytes() {
            [b'/', b'*', ..] => rest[2..].split_once("*/"),
            [b'{', ..] => rest.split_once('}'),
            [b'#' | b'%', ..] => rest.split_once(['\n', '\r']),
            _ => return rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len())),
        };
        rest = after_comment.unwrap_or_default().1.trim_start();
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    /// Takes a short name or an extension.
    fn from_str(name: &str) -> Result<Self> {
        let wanted = name.to_lowercase();
        let named =
            |format: &Self| format.name() == wanted || format.extensions().contains(&&*wanted);
        Self::ALL.iter().copied().find(named).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
            Error::invalid(format!(
                "unknown format `{name}`; the formats are {}",
                known.join(", ")
            ))
        })
    }
}
