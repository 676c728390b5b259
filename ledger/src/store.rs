//! Where a run's results go: to a ledger, to one that is made if the run lasts, or nowhere.

use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nqueens_common::Layout;
use nqueens_tally::{Effect, Entry, Ruling, Tally};
use tracing::info;

use crate::file::error::LedgerError;
use crate::file::owner::Ledger;
use crate::file::provenance::CpuModels;
use crate::file::reader::Reader;

/// A run that ends sooner is not worth a file.
const QUICK: Duration = Duration::from_secs(3);
/// How often a ledger is checked when no commit does it. Thousands of shards may share one file server.
const CHECK_PAUSE: Duration = Duration::from_secs(2);

/// Where to keep results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Nowhere: an interrupted run starts again.
    None,
    /// In this ledger.
    File(PathBuf),
    /// In this ledger if it exists or is a shard's, which a merge will need, or once the run has taken a few seconds.
    FileIfSlow(PathBuf),
}

/// A [`Storage`] that is open.
#[derive(Debug)]
pub struct Store(State);

#[derive(Debug)]
enum State {
    None,
    /// The results wait in memory until the ledger is due.
    Deferred {
        path: PathBuf,
        verify_percent: Option<f64>,
        due: Instant,
        entries: Vec<Entry>,
        cpus: CpuModels,
    },
    Ledger {
        ledger: Ledger,
        checked: Instant,
    },
}

impl Store {
    /// Opens the store, adds `rulings`, and judges what it holds. Without `verify_percent`, a ledger keeps its own.
    pub fn open(
        storage: Storage,
        layout: Layout,
        verify_percent: Option<f64>,
        rulings: Vec<Ruling>,
    ) -> Result<(Self, Tally), LedgerError> {
        let (mut store, mut tally) = Self::resume(storage, layout, verify_percent)?;
        let new = rulings.into_iter().filter(|ruling| tally.rule(ruling) != Effect::Repeat);
        store.append(new.map(Entry::Ruling).collect(), CpuModels::new())?;
        Ok((store, tally))
    }

    fn resume(storage: Storage, layout: Layout, verify_percent: Option<f64>) -> Result<(Self, Tally), LedgerError> {
        let empty = |layout| Tally::new(layout, verify_percent.unwrap_or(0.0));
        let (path, is_unasked) = match storage {
            Storage::None => return Ok((Self(State::None), empty(layout))),
            Storage::FileIfSlow(path) if !path.exists() && layout.plan().shard().is_none() => {
                let (due, entries, cpus) = (Instant::now() + QUICK, Vec::new(), CpuModels::new());
                return Ok((Self(State::Deferred { path, verify_percent, due, entries, cpus }), empty(layout)));
            }
            Storage::FileIfSlow(path) => (path.clone(), !path.exists()),
            Storage::File(path) => (path, false),
        };
        let store = Self::own(&path, &layout, verify_percent)?;
        let tally = Reader::open(&path)?.judge()?;
        if tally.result_count() > 0 {
            info!("resuming from {} results in {}", tally.result_count(), path.display());
        }
        if verify_percent.is_none() && tally.verify_percent() > 0.0 {
            info!("keeping the ledger's --verify {}; give --verify to change it", tally.verify_percent());
        }
        if is_unasked {
            Storage::announce(&path);
        }
        Ok((store, tally))
    }

    /// Returns once the entries are as safe as this store makes them. `models` are those of the results' workers.
    pub fn append(&mut self, mut new: Vec<Entry>, models: CpuModels) -> Result<(), LedgerError> {
        match &mut self.0 {
            State::Ledger { ledger, checked } if !new.is_empty() => {
                ledger.append_from(&new, &models)?;
                *checked = Instant::now();
            }
            State::Deferred { entries, cpus, .. } => {
                entries.append(&mut new);
                cpus.extend(models);
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes a deferred ledger or checks an idle one, if its time has come.
    pub fn tick(&mut self, layout: &Layout, now: Instant) -> Result<(), LedgerError> {
        match &mut self.0 {
            State::Deferred { due, .. } if now >= *due => self.stop_deferring(layout),
            State::Ledger { ledger, checked } if now - *checked >= CHECK_PAUSE => {
                *checked = now;
                ledger.check()
            }
            _ => Ok(()),
        }
    }

    /// Makes sure that the ledger has every result behind the count that is about to be printed.
    pub fn finish(&mut self) -> Result<(), LedgerError> {
        match &mut self.0 {
            State::Ledger { ledger, .. } => ledger.check_every_row(),
            _ => Ok(()),
        }
    }

    /// Keeps what an unfinished run has counted, however short it was.
    pub fn interrupt(&mut self, layout: &Layout) -> Result<(), LedgerError> {
        match &mut self.0 {
            State::Deferred { entries, .. } if entries.iter().any(|entry| entry.record().is_some()) => {
                self.stop_deferring(layout)
            }
            State::Ledger { ledger, .. } => ledger.check(),
            _ => Ok(()),
        }
    }

    fn stop_deferring(&mut self, layout: &Layout) -> Result<(), LedgerError> {
        let State::Deferred { path, verify_percent, entries, cpus, .. } = mem::replace(&mut self.0, State::None) else {
            return Ok(());
        };
        *self = Self::own(&path, layout, verify_percent)?;
        self.append(entries, cpus)?;
        Storage::announce(&path);
        Ok(())
    }

    fn own(path: &Path, layout: &Layout, verify_percent: Option<f64>) -> Result<Self, LedgerError> {
        let mut ledger = Ledger::open(path, layout)?;
        if let Some(percent) = verify_percent {
            ledger.require_verification(percent)?;
        }
        Ok(Self(State::Ledger { ledger, checked: Instant::now() }))
    }
}

impl Storage {
    /// Tells the user of a ledger that they did not name.
    pub fn announce(path: &Path) {
        info!("keeping results in {}; the same command resumes from there", path.display());
    }
}
