//! The token of a user who gives none: a file in their home that only they can read.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use nqueens_proto::Token;
use tempfile::NamedTempFile;

/// It depends only on the home folder, so that a job, a cron entry and a terminal all find the same one.
pub fn path() -> Option<PathBuf> {
    Some(std::env::home_dir().filter(|home| home.is_absolute())?.join(".config").join("nqueens").join("token"))
}

/// Makes the file if there is none, and returns its path.
pub fn provide() -> anyhow::Result<PathBuf> {
    let path = path().context("this user has no home folder")?;
    #[cfg(unix)]
    ensure_private(&path)?;
    if !path.exists() {
        make(&path).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(path)
}

/// Under `sudo`, the home may be another user's. Root must neither take their token nor leave them one of its own.
#[cfg(unix)]
fn ensure_private(path: &Path) -> anyhow::Result<()> {
    use std::os::unix::fs::MetadataExt;
    let user = rustix::process::geteuid();
    let nearest = path.ancestors().find_map(|nearest| Some((nearest, nearest.metadata().ok()?)));
    let Some((nearest, found)) = nearest.filter(|(nearest, _)| *nearest == path || user.is_root()) else {
        return Ok(());
    };
    anyhow::ensure!(found.uid() == user.as_raw(), "{} belongs to another user", nearest.display());
    let is_exposed = nearest == path && found.is_file() && found.mode() & 0o077 != 0;
    anyhow::ensure!(!is_exposed, "other users can read or write {}; delete it, and a new one is made", path.display());
    Ok(())
}

/// The temporary file is private from the start. If two coordinators start at once, both use the first one's token.
fn make(path: &Path) -> io::Result<()> {
    let folder = path.parent().expect("it is in a folder");
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    writeln!(draft, "{}", Token::random()?.reveal())?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
        _ => Ok(()),
    }
}
