//! Where a run's results go: to a ledger, to one that is made if the run lasts, or nowhere.

use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tracing::info;

use crate::ledger::{Ledger, LedgerError, Reader};
use crate::{Record, Tally};

/// A run that ends sooner is not worth a file.
const QUICK: Duration = Duration::from_secs(3);

/// Where to keep results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Nowhere: an interrupted run starts again.
    None,
    /// In this ledger.
    File(PathBuf),
    /// In this ledger if it exists, or once the run has taken a few seconds.
    FileIfSlow(PathBuf),
}

#[derive(Debug)]
pub(crate) enum Store {
    None,
    Deferred { path: PathBuf, due: Instant, records: Vec<Record> },
    Ledger(Ledger),
}

impl Store {
    /// Opens the store, and adds what it holds to `tally`.
    pub(crate) fn open(storage: Storage, tally: &mut Tally) -> Result<Self, LedgerError> {
        let path = match storage {
            Storage::None => return Ok(Self::None),
            Storage::FileIfSlow(path) if !path.exists() => {
                return Ok(Self::Deferred { path, due: Instant::now() + QUICK, records: Vec::new() });
            }
            Storage::File(path) | Storage::FileIfSlow(path) => path,
        };
        let ledger = own(&path, tally)?;
        Reader::open(&path)?.read_into(tally)?;
        if tally.results() > 0 {
            info!("resuming from {} results in {}", tally.results(), path.display());
        }
        Ok(Self::Ledger(ledger))
    }

    pub(crate) fn append(&mut self, mut new: Vec<Record>) -> Result<(), LedgerError> {
        match self {
            Self::Ledger(ledger) if !new.is_empty() => ledger.append(&new)?,
            Self::Deferred { records, .. } => records.append(&mut new),
            _ => {}
        }
        Ok(())
    }

    /// Makes a deferred ledger, if its time has come.
    pub(crate) fn tick(&mut self, tally: &Tally, now: Instant) -> Result<(), LedgerError> {
        match self {
            Self::Deferred { due, .. } if now >= *due => self.stop_deferring(tally),
            _ => Ok(()),
        }
    }

    /// Keeps what an unfinished run has counted, however short it was.
    pub(crate) fn interrupt(&mut self, tally: &Tally) -> Result<(), LedgerError> {
        match self {
            Self::Deferred { records, .. } if !records.is_empty() => self.stop_deferring(tally),
            _ => Ok(()),
        }
    }

    fn stop_deferring(&mut self, tally: &Tally) -> Result<(), LedgerError> {
        let Self::Deferred { path, records, .. } = mem::replace(self, Self::None) else { return Ok(()) };
        *self = Self::Ledger(own(&path, tally)?);
        self.append(records)?;
        Storage::announce(&path);
        Ok(())
    }
}

fn own(path: &Path, tally: &Tally) -> Result<Ledger, LedgerError> {
    let mut ledger = Ledger::open(path, tally.layout())?;
    ledger.require_verification(tally.verify_percent())?;
    Ok(ledger)
}

impl Storage {
    /// Tells the user of a ledger that they did not name.
    pub fn announce(path: &Path) {
        info!("keeping results in {}; the same command resumes from there", path.display());
    }
}
