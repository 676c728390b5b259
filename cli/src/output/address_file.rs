//! The file that tells workers where their coordinator is.

use std::fs::File;
use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::NamedTempFile;

/// Written under a temporary name, so that no worker reads half of it, and a failed start leaves the old one.
pub struct AddressFile {
    draft: NamedTempFile,
    path: PathBuf,
}

impl AddressFile {
    pub fn draft(path: &Path, address: &str) -> anyhow::Result<Self> {
        let write = || {
            let path = path::absolute(path)?;
            let Some(folder) = path.parent().filter(|_| !path.is_dir()) else { bail!("it is a folder") };
            let mut draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
            writeln!(draft, "{address}")?;
            Ok(Self { draft, path })
        };
        write().with_context(|| format!("cannot write the address file {}", path.display()))
    }

    pub fn publish(self) -> anyhow::Result<File> {
        self.draft.persist(&self.path).with_context(|| format!("cannot write the address file {}", self.path.display()))
    }
}
