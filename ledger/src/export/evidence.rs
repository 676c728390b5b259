//! A result that is exported beside the one that stands.

use std::fmt;

use nqueens_tally::{Record, split_version};

/// With `0x`, no spreadsheet takes it for a number.
pub(super) fn worker_id(record: &Record) -> String {
    format!("0x{}", record.worker)
}

/// As `--version` prints it, with no commit, which no spreadsheet takes for a date or a formula.
pub(super) fn version(record: &Record) -> String {
    format!("nqueens {}", split_version(&record.version).0)
}

/// A result beside the one that stands.
#[derive(Debug, serde::Serialize)]
pub(super) struct Evidence<'a> {
    count: String,
    worker: &'a str,
    worker_id: String,
    kernel: &'static str,
    version: String,
    cpu_seconds: f64,
}

impl<'a> Evidence<'a> {
    pub(super) fn of(record: &'a Record) -> Self {
        Self {
            count: record.report.count.to_string(),
            worker: record.name.as_str(),
            worker_id: worker_id(record),
            kernel: record.report.kernel.as_str(),
            version: version(record),
            cpu_seconds: record.report.cpu.as_secs_f64(),
        }
    }
}

impl fmt::Display for Evidence<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, worker, worker_id, kernel, version, cpu_seconds } = self;
        write!(f, "{count} by {worker} ({worker_id}, {kernel}, {version}, {cpu_seconds:.6} s)")
    }
}
