//! Writing a picture in the format that a file's name asks for.

use std::path::Path;

use placet::Result;
use placet::formats::write_file;
use placet::render::Picture;
use placet::run::Budget;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PictureFormat {
    Svg,
    Dot,
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

impl PictureFormat {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "svg" => Some(Self::Svg),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Dot => "dot",
        }
    }

    pub(crate) fn render(self, picture: &Picture<'_>, budget: &Budget) -> Result<String> {
        match self {
            Self::Svg => picture.svg(budget),
            Self::Dot => picture.dot(budget),
        }
    }

    pub(crate) fn save(self, picture: &Picture<'_>, path: &Path, budget: &Budget) -> Result<()> {
        let text = self.render(picture, budget)?;
        write_file(path, |out| Ok(out.write_all(text.as_bytes())?))
    }
}
