//! Shows whether a report's files are as they were written.
//!
//! `SHA256SUMS` cannot, as whoever adds a note may write it anew. So `report.json` lists the hashes of the other files,
//! and ends in a seal: the hash of all its text before that.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

use super::facts::{Facts, State};

const SEAL: &str = ",\n  \"seal\": ";

/// The SHA-256 of each file, by name.
pub(super) type Hashes = BTreeMap<String, String>;

/// What a sealed `report.json` says of its report.
#[derive(Deserialize)]
pub(super) struct Sealed {
    pub(super) plan: String,
    pub(super) state: State,
    pub(super) sha256: Hashes,
}

impl Sealed {
    pub(super) fn write(facts: &Facts, sha256: &Hashes) -> String {
        #[derive(Serialize)]
        struct Json<'a> {
            #[serde(flatten)]
            facts: &'a Facts,
            sha256: &'a Hashes,
        }
        let json = serde_json::to_string_pretty(&Json { facts, sha256 }).expect("the facts are plain data");
        with_seal(json.strip_suffix("\n}").expect("it is an object"))
    }

    /// `None` unless [`Sealed::write`] gave exactly this text.
    pub(super) fn read(json: &str) -> Option<Self> {
        let (fields, _) = json.rsplit_once(SEAL)?;
        serde_json::from_str(json).ok().filter(|_| with_seal(fields) == json)
    }
}

fn with_seal(fields: &str) -> String {
    format!("{fields}{SEAL}\"{}\"\n}}\n", hash(fields))
}

pub(super) fn hash(text: &str) -> String {
    let mut hashing = Hashing::new(io::sink());
    hashing.hash.update(text.as_bytes());
    hashing.finish()
}

pub(super) fn hash_of_file(path: &Path) -> io::Result<String> {
    let mut hashing = Hashing::new(io::sink());
    io::copy(&mut File::open(path)?, &mut hashing)?;
    Ok(hashing.finish())
}

/// Hashes what it passes on.
pub(super) struct Hashing<W> {
    pub(super) output: W,
    hash: Context,
}

impl<W> Hashing<W> {
    pub(super) fn new(output: W) -> Self {
        Self { output, hash: Context::new(&SHA256) }
    }

    pub(super) fn finish(self) -> String {
        self.hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.output.write(bytes)?;
        self.hash.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
