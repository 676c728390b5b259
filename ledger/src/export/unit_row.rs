//! All that a ledger says of one unit, as one row.

use nqueens_common::{Count, RunId, UnitId};
use nqueens_tally::{Record, Tally, Verdict};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::evidence::{Evidence, version, worker_id};
use super::table::Cell;

pub(super) const COLUMNS: [&str; 13] = [
    "plan",
    "unit",
    "range_start",
    "range_end",
    "count",
    "status",
    "worker",
    "worker_id",
    "kernel",
    "version",
    "cpu_seconds",
    "confirmations",
    "other_results",
];

/// `records` are the unit's, oldest first. The oldest that stands fills the columns from `count` to `cpu_seconds`.
pub(super) fn cells<'a>(plan: &'a str, tally: &Tally, records: &'a [Record]) -> [Cell<'a>; COLUMNS.len()] {
    let unit = records[0].report.unit;
    let verdict = tally.verdict(unit);
    let mut results = without_copies(records);
    let stands = |record: &&Record| {
        verdict.count() == Some(record.report.count)
            && tally.sources(unit).any(|source| source == (record.worker, record.report.kernel))
    };
    let standing = results.iter().position(stands).map(|index| results.remove(index));
    let confirms = |record: &&Record| stands(record) && tally.has_independent_results(unit);
    let (confirmations, others): (Vec<_>, Vec<_>) = results.into_iter().partition(confirms);
    let status = match (standing, verdict) {
        (Some(_), _) if confirmations.is_empty() => "counted",
        (Some(_), _) => "confirmed",
        (None, Verdict::Disputed) => "disputed",
        (None, _) => "void",
    };
    let range = tally.layout().range(unit);
    let standing = |cell: fn(&'a Record) -> Cell<'a>| standing.map_or(Cell::Blank, cell);
    let evidence = |records: Vec<&'a Record>| Cell::Evidence(records.into_iter().map(Evidence::of).collect());
    [
        Cell::Text(plan.into()),
        Cell::Integer(unit.0),
        Cell::Integer(range.start),
        Cell::Integer(range.end),
        standing(|record| Cell::Count(record.report.count)),
        Cell::Text(status.into()),
        standing(|record| Cell::Name(record.name.as_str())),
        standing(|record| Cell::Text(worker_id(record).into())),
        standing(|record| Cell::Text(record.report.kernel.as_str().into())),
        standing(|record| Cell::Text(version(record).into())),
        standing(|record| Cell::Seconds(record.report.cpu.as_secs_f64())),
        evidence(confirmations),
        evidence(others),
    ]
}

/// Lets an audit name a row whose count was changed by accident, without counting it again.
pub(crate) fn checksum(run: RunId, unit: UnitId, count: Count) -> String {
    format!("{:#018x}", xxh3_64_with_seed(format!("{unit} {count}").as_bytes(), run.0))
}

/// A copy of a row confirms nothing.
pub(super) fn without_copies(records: &[Record]) -> Vec<&Record> {
    let key = |record: &Record| (record.worker, record.attempt, record.report.kernel, record.report.count);
    let mut originals: Vec<&Record> = Vec::new();
    for record in records {
        if originals.iter().all(|original| key(original) != key(record)) {
            originals.push(record);
        }
    }
    originals
}
