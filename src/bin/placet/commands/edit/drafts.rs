//! The page's unsaved work, which outlives the page in memory and the server on disk.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use placet::Result;
use placet::formats::write_file;
use serde_json::{Value, json};

use super::digest;
use crate::input::invalid;

const VERSION: u64 = 1;
/// How many editors may have one file open at a time. Each has a draft of its own.
const SLOTS: usize = 16;

pub(super) struct Drafts {
    /// The file that is edited, or else the working directory.
    subject: PathBuf,
    path: PathBuf,
    /// Locked while this editor has the slot.
    _claim: File,
    work: Value,
    /// Counts the changes, so that a second page cannot overwrite the work of the first unawares.
    revision: u64,
}

fn folder() -> Result<PathBuf> {
    let state = std::env::var_os("PLACET_STATE_DIR").map(PathBuf::from);
    let state = state.or_else(|| {
        Some(
            dirs::state_dir()
                .or_else(dirs::data_local_dir)?
                .join("placet"),
        )
    });
    let folder = state.unwrap_or_default().join("unsaved");
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).map_err(|error| {
        let folder = folder.display();
        invalid(format!(
            "cannot keep unsaved work in {folder}: {error}; set PLACET_STATE_DIR to another folder"
        ))
    })?;
    Ok(folder)
}

/// The work in the draft at `path`, if there is one.
fn read(path: &Path) -> Result<Value> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Value::Null),
        bytes => bytes?,
    };
    let why = match serde_json::from_slice::<Value>(&bytes) {
        Ok(mut draft) if draft["version"] == VERSION => return Ok(draft["work"].take()),
        Ok(_) => "comes from another version of placet".to_owned(),
        Err(error) => format!("is damaged ({error})"),
    };
    Err(invalid(format!(
        "the unsaved work in {} {why}; move that file away to go on",
        path.display()
    )))
}

impl Drafts {
    /// Takes a slot for `subject` that no running editor has: one with work in it, if possible.
    pub(super) fn of(subject: &Path) -> Result<Self> {
        Self::claim(subject, true)
    }

    fn claim(subject: &Path, wants_work: bool) -> Result<Self> {
        let (folder, stem) = (folder()?, digest(subject.as_os_str().as_encoded_bytes()));
        let mut paths =
            Vec::from_iter((0..SLOTS).map(|slot| folder.join(format!("{stem}-{slot}.json"))));
        paths.sort_by_key(|path| path.exists() != wants_work);
        for path in paths {
            let claim = File::create(path.with_extension("lock"))?;
            match claim.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                locked => locked.map_err(io::Error::from)?,
            }
            return Ok(Self {
                subject: subject.to_owned(),
                work: read(&path)?,
                path,
                _claim: claim,
                revision: 0,
            });
        }
        Err(invalid(format!(
            "{SLOTS} editors have this file open already"
        )))
    }

    pub(super) fn work(&self) -> &Value {
        &self.work
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    /// Replaces the work, unless it has changed since `revision`. Only what is unsaved goes to disk.
    pub(super) fn keep(&mut self, revision: u64, work: Value) -> Result<bool> {
        if revision != self.revision {
            return Ok(false);
        }
        if work["unsaved"] == true {
            let subject = self.subject.to_string_lossy();
            let draft = json!({ "version": VERSION, "subject": subject, "work": work });
            write_file(&self.path, |out| Ok(write!(out, "{draft}")?))?;
        } else {
            self.discard()?;
        }
        (self.work, self.revision) = (work, revision + 1);
        Ok(true)
    }

    fn discard(&self) -> io::Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }

    /// Goes on with another file, to which the work has just been saved.
    pub(super) fn move_to(&mut self, subject: &Path) -> Result<()> {
        let next = Self::claim(subject, false)?;
        self.discard()?;
        *self = Self {
            work: Value::Null,
            revision: self.revision,
            ..next
        };
        Ok(())
    }
}
