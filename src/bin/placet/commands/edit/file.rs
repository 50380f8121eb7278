//! The one file that the editor reads and writes.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use placet::Result;
use placet::formats::{Format, Reader, Writer};
use placet::run::Budget;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::error_json;
use super::digest;
use super::document::Document;
use super::http::SIZE_LIMIT;
use super::model::Models;
use super::opening::Source;
use crate::input::{NetInput, invalid};

#[derive(Clone)]
pub(super) struct NetFile {
    pub(super) path: PathBuf,
    pub(super) reader: Reader,
    format: Option<Format>,
    /// The digest of what this editor last wrote.
    written: Option<String>,
}

/// What the user knows, and has agreed to.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Saving {
    /// The digest of the contents that may be replaced.
    base: Option<String>,
    /// The losses that were shown.
    accepted: Vec<String>,
}

impl Saving {
    pub(super) fn of_new_file(&self) -> Self {
        Self {
            base: None,
            accepted: self.accepted.clone(),
        }
    }
}

impl NetFile {
    pub(super) fn named(input: &NetInput) -> Result<Self> {
        let given = std::path::absolute(&input.path)?;
        let fault = |why: &str| invalid(format!("cannot edit {}: {why}", input.path.display()));
        if fs::metadata(&given).is_ok_and(|it| !it.is_file()) {
            return Err(fault("it is not a regular file"));
        }
        // Every spelling of a path must find the same draft.
        let (folder, name) =
            (given.parent().zip(given.file_name())).ok_or_else(|| fault("it is a folder"))?;
        let folder = fs::canonicalize(folder).map_err(|error| fault(&error.to_string()))?;
        let format = input.format.or(Format::from_path(name));
        Ok(Self {
            path: folder.join(name),
            reader: input.reader(),
            format,
            written: None,
        })
    }

    /// A PNML file that does not exist yet, in the folder of `other` or else the current one.
    pub(super) fn beside(other: Option<&Self>, name: &str) -> Result<Self> {
        let is_odd = |letter: char| letter.is_control() || matches!(letter, '/' | '\\' | ':');
        if name.contains(is_odd) || name.starts_with('.') || !name.ends_with(".pnml") {
            return Err(invalid("give a name that ends in .pnml, without a folder"));
        }
        let path = match other {
            Some(other) => other.path.with_file_name(name),
            None => std::env::current_dir()?.join(name),
        };
        if fs::symlink_metadata(&path).is_ok() {
            return Err(invalid(format!("`{name}` exists already")));
        }
        Ok(Self {
            path,
            reader: Reader::new(),
            format: Some(Format::Pnml),
            written: None,
        })
    }

    pub(super) fn names(&self) -> Value {
        let name = self.path.file_name().map(Path::new).unwrap_or(&self.path);
        json!({ "name": name.to_string_lossy(), "path": self.path.to_string_lossy() })
    }

    /// Changes when the file may have, and costs no reading.
    pub(super) fn stamp(&self) -> Option<String> {
        let metadata = fs::metadata(&self.path).ok()?;
        Some(format!(
            "{:?} {}",
            metadata.modified().ok()?,
            metadata.len()
        ))
    }

    /// `None` if the file is missing or empty.
    fn contents(&self) -> Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file?.take(SIZE_LIMIT + 1).read_to_end(&mut bytes)?,
        };
        if bytes.len() as u64 > SIZE_LIMIT {
            return Err(invalid("the editor opens files of at most 32 MiB"));
        }
        Ok(Some(bytes).filter(|bytes| !bytes.is_empty()))
    }

    /// The net in the file, or why there is none, with the state of the file that was read.
    pub(super) fn open(&self, models: &Models, budget: &Budget) -> Value {
        let mut reply = json!({ "stamp": self.stamp(), "digest": null });
        let opened = self.contents().and_then(|bytes| {
            reply["digest"] = json!(bytes.as_deref().map(digest));
            let read = |bytes: Vec<u8>| Source::read(&bytes, &self.reader, self.format, budget);
            bytes.map(|bytes| read(bytes)?.open(models)).transpose()
        });
        match opened {
            Ok(opened) => reply["opened"] = json!(opened),
            Err(error) => reply["fault"] = error_json(&error),
        }
        reply
    }

    /// Writes the file, or replies with what the user must agree to first.
    pub(super) fn save(&mut self, document: &Document, saving: &Saving) -> Result<Value> {
        let (net, old) = (document.to_net()?, self.contents()?);
        let on_disk = old.as_deref().map(digest);
        if on_disk.is_some() && on_disk != saving.base {
            return Ok(json!({ "conflict": on_disk }));
        }
        let format = self.format.unwrap_or(Format::Pnml);
        let (writer, budget) = (Writer::new(format), Budget::new());
        let renamings = writer.write_to(&net, std::io::sink(), &budget)?;
        let mut losses = document.losses();
        losses.extend(renamings.iter().map(ToString::to_string));
        match format {
            Format::Pnml => {}
            Format::Pep => losses.push("the bends of arcs, and where names are".to_owned()),
            _ => losses.push(format!("the drawing, for which `{format}` has no place")),
        }
        if let Some(old) = old.filter(|_| on_disk != self.written) {
            losses.extend(self.lost_by_rewriting(&old, &writer)?.map(str::to_owned));
        }
        if !losses.iter().all(|loss| saving.accepted.contains(loss)) {
            return Ok(json!({ "losses": losses }));
        }
        writer.write_file(&net, &self.path, &budget)?;
        let stamp = self.stamp();
        self.written = self.contents()?.as_deref().map(digest);
        Ok(json!({ "saved": self.names(), "digest": self.written, "stamp": stamp }))
    }

    /// What `old` holds beside its net. That is nothing only if we would write the same bytes.
    fn lost_by_rewriting(&self, old: &[u8], writer: &Writer) -> Result<Option<&'static str>> {
        let (budget, mut rewritten) = (Budget::new(), Vec::new());
        let Ok(source) = Source::read(old, &self.reader, self.format, &budget) else {
            return Ok(Some(
                "all that is in the file now, which placet cannot read in full",
            ));
        };
        if let Some(why) = source.read_only {
            return Err(invalid(format!("the file is not overwritten, as {why}")));
        }
        let is_own = writer
            .write_to(&source.net, &mut rewritten, &budget)
            .is_ok()
            && rewritten == old;
        Ok((!is_own).then_some(
            "whatever the file holds beside this net, such as comments, constants, notes, \
             queries, pages, styles and other nets",
        ))
    }
}
