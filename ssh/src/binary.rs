//! The program that a host is sent if it lacks one.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, ensure};
use xxhash_rust::xxh3::xxh3_64;

/// A file, in memory.
pub struct Binary {
    pub(crate) bytes: Vec<u8>,
    /// Tells builds apart, and shows damage.
    pub hash: u64,
}

impl Binary {
    /// Reads `path`, or else this program. It is kept in memory, because a run may outlast the file.
    pub fn read(path: Option<PathBuf>) -> anyhow::Result<Self> {
        let path = path.map_or_else(env::current_exe, Ok).context("cannot find this program, to copy it to hosts")?;
        let read = || {
            ensure!(path.metadata()?.is_file(), "it is not a file");
            Ok(fs::read(&path)?)
        };
        let bytes = read().with_context(|| format!("cannot read the binary {}", path.display()))?;
        Ok(Self { hash: xxh3_64(&bytes), bytes })
    }
}
