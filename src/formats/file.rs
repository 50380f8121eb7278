use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// Creates or replaces the file at `path` with what `fill` writes.
///
/// If anything fails, an old file stays whole.
pub fn write_file(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    replace(path, fill).map_err(|error| error.in_file(path.display()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let write = |file: &fs::File| -> Result<()> {
        let mut out = BufWriter::new(file);
        fill(&mut out)?;
        Ok(out.flush()?)
    };
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device cannot be replaced, only written to.
        return write(&fs::File::create(path)?);
    }
    // Following a link replaces the file that it names, and keeps the link.
    let target = if old.is_some() {
        fs::canonicalize(path)?
    } else {
        std::path::absolute(path)?
    };
    let folder = target.parent().unwrap_or(&target);
    let draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    write(draft.as_file())?;
    draft
        .persist(&target)
        .map_err(|failure| Error::from(failure.error))?;
    Ok(())
}
