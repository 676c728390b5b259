//! The files of a report. They are written as drafts, and take their names only once all are whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use nqueens_common::Plan;
use same_file::Handle;

use super::ReportError;
use super::facts::{Facts, State};
use super::seal::{Hashes, Hashing, Sealed, hash, hash_of_file};
use crate::file::sync::sync;

pub(super) const FACTS: &str = "report.json";
pub(super) const PAGE: &str = "README.md";
pub(super) const UNITS: &str = "units.csv";
pub(super) const CHUNKS: &str = "chunks.csv";
pub(super) const HASHES: &str = "SHA256SUMS";
/// In the order of publishing: the first has the hashes of the rest, and the last shows that the report is whole.
const FILES: [&str; 5] = [FACTS, PAGE, UNITS, CHUNKS, HASHES];
const LOCK: &str = "report.nqueens-lock";

/// A folder that no other report is being written to.
pub(super) struct Folder<'a> {
    path: &'a Path,
    plan: String,
    drafts: Hashes,
    _lock: Handle,
}

impl<'a> Folder<'a> {
    /// Makes the folder. The only files that it will replace are those of an unedited report of `plan`.
    pub(super) fn claim(path: &'a Path, plan: &Plan) -> Result<Self, ReportError> {
        let lock = fs::create_dir_all(path).and_then(|()| lock(&path.join(LOCK)));
        let lock = lock.map_err(|error| ReportError::Write(path.to_owned(), error))?;
        let lock = lock.ok_or_else(|| ReportError::InUse(path.to_owned()))?;
        let folder = Self { path, plan: plan.to_string(), drafts: Hashes::new(), _lock: lock };
        folder.earlier_report()?;
        Ok(folder)
    }

    pub(super) fn write<E: From<io::Error>>(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut Hashing<File>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut draft = Hashing::new(File::create(self.draft(name))?);
        write(&mut draft)?;
        sync(&draft.output, File::sync_all)?;
        self.drafts.insert(name.to_owned(), draft.finish());
        Ok(())
    }

    /// Adds the facts and the list of hashes, and puts the drafts in the place of an earlier report.
    pub(super) fn publish(mut self, facts: &Facts) -> Result<(), ReportError> {
        let json = Sealed::write(facts, &self.drafts);
        self.write(FACTS, |file| file.write_all(json.as_bytes())).map_err(|error| self.refused(error))?;
        let list = list(&self.drafts);
        self.write(HASHES, |file| file.write_all(list.as_bytes())).map_err(|error| self.refused(error))?;
        // Checked again, because a large report takes minutes, in which someone may have saved a note.
        if self.earlier_report()? == Some(State::Finished) && facts.state != State::Finished {
            return Err(ReportError::Finished(self.path.to_owned(), facts.headline.clone()));
        }
        self.replace_files().map_err(|error| self.refused(error))
    }

    /// Old and new files are never there together, so the next report can account for whatever a kill leaves.
    fn replace_files(&self) -> io::Result<()> {
        for name in FILES[1..].iter().rev() {
            if let Err(error) = fs::remove_file(self.path.join(name))
                && error.kind() != ErrorKind::NotFound
            {
                return Err(error);
            }
        }
        let mut drafted = FILES.into_iter().filter(|&name| self.drafts.contains_key(name));
        drafted.try_for_each(|name| fs::rename(self.draft(name), self.path.join(name)))
    }

    /// The state of the report in the folder, if there is one. Fails if replacing it would lose anybody's work.
    fn earlier_report(&self) -> Result<Option<State>, ReportError> {
        let mut present = FILES.into_iter().map(|name| (name, self.path.join(name))).filter(|(_, file)| file.exists());
        let json = fs::read_to_string(self.path.join(FACTS)).unwrap_or_default();
        let Some(Sealed { state, mut sha256, .. }) = Sealed::read(&json).filter(|sealed| sealed.plan == self.plan)
        else {
            return present.next().map_or(Ok(None), |(_, file)| Err(ReportError::InTheWay(file)));
        };
        sha256.insert(FACTS.to_owned(), hash(&json));
        sha256.insert(HASHES.to_owned(), hash(&list(&sha256)));
        for (name, file) in present {
            let found = hash_of_file(&file).map_err(|error| ReportError::Write(file.clone(), error))?;
            if sha256.get(name) != Some(&found) {
                return Err(ReportError::Edited(file));
            }
        }
        Ok(Some(state))
    }

    /// Not a random name, so that the next report clears what a kill leaves.
    fn draft(&self, name: &str) -> PathBuf {
        self.path.join(format!("{name}.nqueens-draft"))
    }

    fn refused(&self, error: io::Error) -> ReportError {
        ReportError::Write(self.path.to_owned(), error)
    }
}

/// The text of `SHA256SUMS`.
fn list(hashes: &Hashes) -> String {
    hashes.iter().map(|(name, hash)| format!("{hash}  {name}\n")).collect()
}

/// `None` if another process has the lock.
fn lock(path: &Path) -> io::Result<Option<Handle>> {
    let file = File::options().append(true).create(true).open(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => return Ok(None),
        locked => locked?,
    }
    // The last holder deletes the file, and may have done so since we opened it.
    let file = Handle::from_file(file)?;
    Ok(Handle::from_path(path).is_ok_and(|named| named == file).then_some(file))
}

impl Drop for Folder<'_> {
    fn drop(&mut self) {
        for name in FILES {
            let _ = fs::remove_file(self.draft(name));
        }
        let _ = fs::remove_file(self.path.join(LOCK));
    }
}
