//! Writing a file so that a failure never harms what was there.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// Creates or replaces the file at `path` with what `fill` writes.
///
/// If anything fails, an old file stays whole. A new one takes over its permissions, and a symbolic
/// link stays a link. A read-only file is refused. A pipe, a device, or an open descriptor such as
/// `/dev/stdout` cannot be replaced, and is written to where it stands.
pub fn write_file(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let write = |file: &File| -> Result<()> {
        let mut out = BufWriter::new(file);
        fill(&mut out)?;
        Ok(out.flush()?)
    };
    let path = path.as_ref();
    let attempt = || match Target::find(path)? {
        Target::Stream(path) => write(&open_stream(&path)?),
        Target::File(path, old) => {
            let draft = draft_for(&path, old.as_ref())?;
            write(draft.as_file())?;
            Ok(draft.persist(path).map(drop).map_err(io::Error::from)?)
        }
    };
    attempt().map_err(|error| error.in_file(path.display()))
}

/// Fails if [`write_file`] would refuse `path`, and changes nothing. Call it before long work.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let attempt = || match Target::find(path)? {
        // Opening and closing a pipe would end its reader's input.
        Target::Stream(_) => Ok(()),
        Target::File(path, old) => draft_for(&path, old.as_ref()).map(drop),
    };
    attempt().map_err(|error| Error::from(error).in_file(path.display()))
}

enum Target {
    /// A regular file, which may not exist yet. The path is absolute, and is no link.
    File(PathBuf, Option<Metadata>),
    Stream(PathBuf),
}

impl Target {
    /// Follows links one by one, since `/dev/stdout` leads through a descriptor to the file behind it.
    fn find(path: &Path) -> io::Result<Self> {
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (folder, name) = path
                .parent()
                .zip(path.file_name())
                .ok_or(io::ErrorKind::IsADirectory)?;
            let folder = fs::canonicalize(folder)?;
            path = folder.join(name);
            if holds_descriptors(&folder) {
                return fs::metadata(&path).map(|_| Self::Stream(path));
            }
            match fs::symlink_metadata(&path) {
                Ok(old) if old.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(old) if old.is_file() => return Ok(Self::File(path, Some(old))),
                Ok(_) => return Ok(Self::Stream(path)),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {
                    return Ok(Self::File(path, None));
                }
                Err(error) => return Err(error),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

fn holds_descriptors(folder: &Path) -> bool {
    folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
}

fn open_stream(path: &Path) -> io::Result<File> {
    // A duplicate shares the shell's position in the file, which opening it anew would not.
    #[cfg(unix)]
    if let Ok(own) = fs::canonicalize("/dev/fd") {
        use std::os::fd::AsFd;
        if path == own.join("1") {
            return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
        } else if path == own.join("2") {
            return Ok(io::stderr().as_fd().try_clone_to_owned()?.into());
        }
    }
    File::options().append(true).open(path)
}

/// An empty file beside `path`, fit to take its place.
fn draft_for(path: &Path, old: Option<&Metadata>) -> io::Result<NamedTempFile> {
    if let Some(old) = old {
        // Renaming asks only for the right to change the folder.
        if old.permissions().readonly() {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "the file is read-only",
            ));
        }
        File::options().write(true).open(path)?;
    }
    let folder = path.parent().unwrap_or(path);
    let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only a member may give it to a group.
            let _ = fchown(draft.as_file(), None, Some(old.gid()));
            let _ = fchown(draft.as_file(), Some(old.uid()), None);
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(draft)
}
