//! Ledgers that no honest run would leave, or none in a test's time, written through the library.
#![allow(dead_code, reason = "each test file uses a part")]

use std::time::Duration;

use nqueens_common::{BoardSize, Count, KernelName, Layout, Method, Plan, PlanOptions, Report, UnitId, WorkerId};
use nqueens_coordinator::Record;
use nqueens_coordinator::ledger::{Ledger, Reader};

use crate::support::Folder;

/// Q(29), which is above 2^64.
pub const HUGE: Count = 28_898_919_943_828_158_328;

pub fn whole(n: u32, method: Method) -> Plan {
    Plan::whole(BoardSize::new(n).unwrap(), method)
}

/// A result of the worker that `name` stands for.
pub fn record(name: &str, unit: UnitId, count: Count) -> Record {
    let id = name.bytes().fold(0, |id: u64, byte| id.wrapping_mul(257).wrapping_add(byte.into()));
    Record {
        report: Report::new(unit, count, KernelName::Portable, Duration::from_millis(1500)),
        worker: WorkerId(id),
        name: name.parse().unwrap(),
        version: "0.1.0".to_owned(),
        attempt: 0,
    }
}

/// The same result, from another kernel.
pub fn on(kernel: KernelName, record: Record) -> Record {
    let Report { unit, count, cpu, .. } = record.report;
    Record { report: Report::new(unit, count, kernel, cpu), ..record }
}

pub fn write(folder: &Folder, name: &str, plan: &Plan, records: &[Record]) {
    Ledger::open(&folder.path(name), &Layout::new(plan.clone())).unwrap().append(records).unwrap();
}

pub fn read(folder: &Folder, name: &str) -> Vec<Record> {
    let mut reader = Reader::open(&folder.path(name)).unwrap();
    std::iter::from_fn(|| reader.next_batch().unwrap()).flatten().collect()
}

/// The plan of a small board, and the right count of each of its units, in order.
pub fn truth(n: u32, method: Method) -> (Plan, Vec<(UnitId, Count)>) {
    let (folder, plan) = (Folder::new(), whole(n, method));
    folder.run(&format!("count {plan} --state truth.db")).success();
    let mut counts: Vec<_> = read(&folder, "truth.db").iter().map(|row| (row.report.unit, row.report.count)).collect();
    counts.sort_unstable();
    counts.dedup();
    (plan, counts)
}

/// `counts`, as the results of one worker.
pub fn by(name: &str, counts: &[(UnitId, Count)]) -> Vec<Record> {
    counts.iter().map(|&(unit, count)| record(name, unit, count)).collect()
}

/// Chunk 5 of N = 29, with made-up results that add up to [`HUGE`]. The first is above 2^64 by itself.
pub fn huge() -> (Plan, Vec<Record>) {
    let row_sets = Plan::chunk_row_sets(BoardSize::new(29).unwrap(), 5).ok();
    let plan = Plan::try_from(PlanOptions { n: 29, row_sets, ..PlanOptions::default() }).unwrap();
    let mut records: Vec<_> = Layout::new(plan.clone()).units().map(|unit| record("w", unit, 1_000_003)).collect();
    records[0] = record("w", records[0].report.unit, HUGE - 1_000_003 * (records.len() as Count - 1));
    (plan, records)
}

/// Edits a ledger behind the program's back.
pub fn edit(folder: &Folder, name: &str, sql: &str) {
    assert!(rusqlite::Connection::open(folder.path(name)).unwrap().execute(sql, ()).unwrap() > 0);
}

/// Row sets of N = 20, where a unit is a chunk, with made-up results: 1000 for chunk 0, 2000 for chunk 1 and so on.
pub fn made_up(row_sets: Option<std::ops::Range<u64>>) -> (Plan, Vec<Record>) {
    let layout = Layout::new(Plan::try_from(PlanOptions { n: 20, row_sets, ..PlanOptions::default() }).unwrap());
    let result = |unit| record("w", unit, Count::from(layout.range(unit).start >> 8) * 1000 + 1000);
    (layout.plan().clone(), layout.units().map(result).collect())
}
