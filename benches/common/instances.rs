//! The instances of the Model Checking Contest, which the corpus keeps as archives.

use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use super::{corpus, selected};

/// An unpacked instance. Its folder goes when it is dropped.
pub struct Instance {
    pub name: String,
    pub folder: PathBuf,
    _scratch: TempDir,
}

/// The selected instances whose names have `kind` in them, each unpacked when its turn comes.
///
/// `PLACET_EVERY=3` takes every third of them in alphabetical order, from the first.
pub fn instances(kind: &str) -> Option<impl Iterator<Item = Instance>> {
    let corpus = corpus("contest")?;
    let files = std::fs::read_dir(&corpus).expect("the corpus is readable");
    let files = files
        .flatten()
        .flat_map(|file| file.file_name().into_string());
    let mut names =
        Vec::from_iter(files.filter_map(|file| Some(file.strip_suffix(".tar.xz")?.to_owned())));
    names.retain(|name| name.contains(kind) && selected(name));
    names.sort();
    let every = std::env::var("PLACET_EVERY").map_or(1, |text| text.parse().expect("a number"));
    Some(names.into_iter().step_by(every).map(move |name| {
        let scratch = tempfile::tempdir().expect("a scratch folder");
        let mut tar = Command::new("tar");
        tar.arg("xf").arg(corpus.join(format!("{name}.tar.xz")));
        let unpacked = tar.arg("-C").arg(scratch.path()).status();
        assert!(
            unpacked.is_ok_and(|status| status.success()),
            "{name} unpacks"
        );
        Instance {
            folder: scratch.path().join(&name),
            name,
            _scratch: scratch,
        }
    }))
}
