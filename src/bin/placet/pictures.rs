//! Writing a picture in the format that a file's name asks for.

use std::path::Path;

use placet::Result;
use placet::render::Picture;
use placet::run::Budget;

use crate::limits::Run;
use crate::output::extension;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PictureFormat {
    Svg,
    Dot,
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
}

/// Saves a picture beside the command's result: as DOT if the name says so, and otherwise as SVG.
/// It has a time limit of its own, since the analysis may have used up the command's.
pub(crate) fn save(picture: &Picture<'_>, path: &Path, run: &Run) {
    let format = PictureFormat::of(path).unwrap_or(PictureFormat::Svg);
    let text = format.render(picture, &run.restarted());
    run.carry_on(text.and_then(|text| run.write_text(path, &text)));
}

/// Says so if a file is named as a picture, but is to hold `contents`.
pub(crate) fn note_no_picture(path: &Path, contents: &str, run: &Run) {
    if PictureFormat::of(path).is_some() || matches!(extension(path).as_str(), "png" | "pdf") {
        run.print_note(&format!(
            "{} gets {contents}, not a picture; `placet draw` makes pictures",
            path.display()
        ));
    }
}
