use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::{Error, Result};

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
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Self] = &[Self::Pnml, Self::Tina, Self::Lola, Self::Pep, Self::Pnut];

    /// The short name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pnml => "pnml",
            Self::Tina => "tina",
            Self::Lola => "lola",
            Self::Pep => "pep",
            Self::Pnut => "pn",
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
        }
    }

    /// The format that a file's extension stands for, in any letter case and before any `.gz`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
        Self::ALL
            .iter()
            .copied()
            .find(|format| format.extensions().contains(&extension))
    }

    /// The format of an input without a telling name, from its first word.
    pub(super) fn from_start(text: &str) -> Self {
        let mut rest = text.trim_start();
        let comments = [("/*", "*/"), ("{", "}"), ("#", "\n"), ("%", "\n")];
        while let Some((open, close)) = comments.iter().find(|(open, _)| rest.starts_with(open)) {
            let after = rest[open.len()..].split_once(close);
            rest = after.map_or("", |(_, after)| after.trim_start());
        }
        let mut words = rest.split_whitespace();
        match words.next().unwrap_or_default() {
            word if word.starts_with('<') => Self::Pnml,
            "PEP" => Self::Pep,
            "PLACE" | "PLACE;" | "SORT" => Self::Lola,
            "net" | "tr" | "pl" | "lb" | "pr" | "nt" => Self::Tina,
            _ => Self::Pnut,
        }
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
