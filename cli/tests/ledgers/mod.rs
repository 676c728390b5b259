//! Ledgers that no honest run would leave, or none in a test's time, and what is read from ledgers.

use std::ops::{Deref, Range};
use std::thread::sleep;
use std::time::Duration;

use nqueens_common::{Author, BoardSize, Count, KernelName, Layout, Plan, PlanOptions, Report, UnitId, WorkerId};
use nqueens_ledger::{Ledger, Reader};
use nqueens_tally::Record;

use crate::support::{Finished, Folder, eventually};

/// Q(29), which is above 2^64.
pub const HUGE: Count = 28_898_919_943_828_158_328;
/// Stores results once more, without their dates, as release 0.1.0 would.
pub const COPY_ROWS: &str = "INSERT INTO results \
    SELECT NULL, unit, count, worker, worker_id, attempt, kernel, version, cpu_micros, checksum, machine FROM results";

pub type Counts = Vec<(UnitId, Count)>;

/// A folder in which a test writes ledgers of one plan, through the library.
pub struct Forge {
    folder: Folder,
    pub plan: Plan,
}

impl Forge {
    /// With `counts` in `full.db`, as the results of the worker `w`.
    pub fn filled(plan: Plan, counts: Counts) -> (Self, Counts) {
        let forge = Self { folder: Folder::new(), plan };
        forge.store("full.db", &[by("w", &counts)]);
        (forge, counts)
    }

    /// For a small board, with the right count of each of its units, in order. `full.db` has them all.
    pub fn truth(plan: &str) -> (Self, Counts) {
        let run = Folder::with_run(plan);
        let mut counts: Counts = read(&run, "run.db").iter().map(|row| (row.report.unit, row.report.count)).collect();
        counts.sort_unstable();
        counts.dedup();
        Self::filled(Reader::open(&run.path("run.db")).unwrap().layout().plan().clone(), counts)
    }

    /// For row sets of N = 20, where a unit is a chunk. The made-up counts are 1000 for chunk 0, 2000 for chunk 1, and
    /// so on. `full.db` has them all.
    pub fn made_up(row_sets: Option<Range<u64>>) -> (Self, Counts) {
        let layout = Layout::new(Plan::try_from(PlanOptions { n: 20, row_sets, ..PlanOptions::default() }).unwrap());
        let count = |unit| (unit, Count::from(layout.range(unit).start >> 8) * 1000 + 1000);
        Self::filled(layout.plan().clone(), layout.units().map(count).collect())
    }

    /// For chunk 5 of N = 29. `full.db` has made-up counts that add up to [`HUGE`], the first above 2^64 by itself.
    pub fn huge() -> (Self, Counts) {
        let row_sets = Plan::chunk_row_sets(BoardSize::new(29).unwrap(), 5).ok();
        let plan = Plan::try_from(PlanOptions { n: 29, row_sets, ..PlanOptions::default() }).unwrap();
        let mut counts: Counts = Layout::new(plan.clone()).units().map(|unit| (unit, 1_000_003)).collect();
        counts[0].1 = HUGE - 1_000_003 * (counts.len() as Count - 1);
        Self::filled(plan, counts)
    }

    /// The same folder, for one shard of the plan.
    pub fn shard(&self, shard: &str) -> Self {
        Self { folder: self.folder.clone(), plan: self.plan.with_shard(shard.parse().ok()) }
    }

    pub fn own(&self, name: &str) -> Ledger {
        Ledger::open(&self.path(name), &Layout::new(self.plan.clone())).unwrap()
    }

    /// Makes the ledger `name` or adds to it, in one commit.
    pub fn store(&self, name: &str, records: &[Vec<Record>]) {
        self.own(name).append(&records.concat()).unwrap();
    }
}

impl Deref for Forge {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

/// `counts`, as results of the worker that `name` stands for.
pub fn by(name: &str, counts: &[(UnitId, Count)]) -> Vec<Record> {
    on(KernelName::Portable, name, counts)
}

/// The same, from `kernel`.
pub fn on(kernel: KernelName, name: &str, counts: &[(UnitId, Count)]) -> Vec<Record> {
    let record = |&(unit, count)| Record {
        report: Report::new(unit, count, kernel, Duration::from_millis(1500)),
        author: Author {
            id: WorkerId(name.bytes().fold(0, |id: u64, byte| id.wrapping_mul(257).wrapping_add(byte.into()))),
            name: name.parse().unwrap(),
            machine: None,
        },
        version: "0.1.0".to_owned(),
        attempt: 0,
    };
    counts.iter().map(record).collect()
}

/// `counts`, each 8 too high.
pub fn wrong(counts: &[(UnitId, Count)]) -> Counts {
    counts.iter().map(|&(unit, count)| (unit, count + 8)).collect()
}

pub fn read(folder: &Folder, name: &str) -> Vec<Record> {
    let mut reader = Reader::open(&folder.path(name)).unwrap();
    std::iter::from_fn(|| reader.next_batch().unwrap()).flatten().collect()
}

/// Edits a ledger behind the program's back.
#[track_caller]
pub fn edit(folder: &Folder, name: &str, sql: &str) {
    assert!(folder.sqlite(name).execute(sql, ()).unwrap() > 0);
}

/// Changes a stored count, so that its row fails its checksum.
pub fn damage(folder: &Folder, name: &str, row: u32) {
    edit(folder, name, &format!("UPDATE results SET count = '7' WHERE id = {row}"));
}

/// The sum of the counts that `export --format jsonl` has printed.
pub fn exported_sum(export: &Finished) -> Count {
    export.json_lines().iter().map(|row| row["count"].as_str().unwrap().parse::<Count>().unwrap()).sum()
}

/// How many pages `run.db` had before the commit that it is in the middle of.
pub fn pages_before_commit(folder: &Folder) -> Option<u32> {
    let journal = std::fs::read(folder.path("run.db-journal")).ok()?;
    Some(u32::from_be_bytes(journal.get(16..20)?.try_into().unwrap()))
}

/// Kills a count in a `new` folder, up to `delay` after its files first show it to be `in_window`. If they no longer
/// do after the kill, it tries again with a shorter delay.
pub fn kill_within(
    plan: &str,
    new: impl Fn() -> Folder,
    in_window: impl Fn(&Folder) -> bool,
    mut delay: Duration,
) -> (Folder, Finished) {
    eventually("a kill within its window", || {
        let folder = new();
        let count = folder.spawn(&format!("count {plan} --state run.db"));
        while !in_window(&folder) && count.is_running() {
            std::thread::yield_now();
        }
        sleep(delay);
        delay = delay * 3 / 4;
        let killed = count.kill();
        assert!(!killed.stderr.contains("error"), "{killed:#?}");
        (killed.status != Some(0) && in_window(&folder)).then_some((folder, killed))
    })
}
