//! Reads a table of units into a tally, and checks each row against all that follows from the plan.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use nqueens_common::{Count, KernelName, Layout, Report, RunId, UnitId};
use nqueens_tally::{Record, Tally};
use tracing::info;

use super::finding::Findings;
use super::flaw::{Flaw, quote};
use super::numbers::{self, Notation};
use super::plan_text;
use super::sheet::{Entry, UnitSheet};
use super::workers::{self, FurtherWorkers};
use crate::export::unit_row::checksum;

const COLUMNS: [&str; 12] = [
    "unit",
    "count",
    "plan",
    "range_start",
    "range_end",
    "status",
    "confirmations",
    "checksum",
    "kernel",
    "cpu_seconds",
    "worker_id",
    "other_results",
];
/// Beside a count, these are blank only in a row that has been cut short or edited.
const NEVER_BLANK: [&str; 2] = ["status", "checksum"];
const ROWS_PER_LOG_LINE: u64 = 2_000_000;
/// If so many long counts all end in zeros, and no long count does otherwise, it is no accident.
const SUSPICIOUS_ZEROS: u64 = 8;

/// A table that has been read to its end.
pub(super) struct UnitsFile<'a> {
    path: &'a Path,
    /// Has one result for each unit: the first that the table gives. Its word on who confirmed what proves nothing.
    pub(super) tally: Tally,
    pub(super) further_workers: FurtherWorkers,
    pub(super) findings: Findings,
    /// Whether every row says which kernel counted it.
    pub(super) names_kernels: bool,
    run: RunId,
    /// The first row's line and its plan, as it is written.
    first: (usize, String),
    /// The units whose row is void or has neither count nor status, each with its line.
    countless: Vec<(usize, UnitId)>,
    /// Those, and the others whose row gives no count of this plan.
    not_tallied: HashSet<UnitId>,
    /// The notation that a number has shown.
    notation: Option<Notation>,
    /// How many counts of over 15 digits have lost none to a spreadsheet, and how many may have.
    long_counts: [u64; 2],
    /// Filled in anew for each row.
    record: Record,
}

impl<'a> UnitsFile<'a> {
    pub(super) fn read(path: &'a Path, sheet: UnitSheet) -> Result<Self, Flaw> {
        let (mut file, mut rows) = (None, 0);
        sheet.read(COLUMNS, |entry| {
            rows += 1;
            if rows % ROWS_PER_LOG_LINE == 0 {
                info!("read {} million rows of {}", rows / 1_000_000, path.display());
            }
            match &mut file {
                Some(file) => file,
                None => file.insert(Self::begin(path, &entry)?),
            }
            .add(entry)
        })?;
        match file.ok_or(Flaw::NoRows)? {
            Self { long_counts: [0, rounded], .. } if rounded >= SUSPICIOUS_ZEROS => Err(Flaw::AllRounded),
            file => Ok(file),
        }
    }

    /// Names the units that have no count.
    pub(super) fn find_gaps(&mut self) {
        let (path, layout) = (self.path.display(), self.tally.layout());
        for (line, unit) in &self.countless {
            self.findings.add(|| format!("{path}, line {line}: unit {unit} has no count"));
        }
        let mut missing =
            layout.units().filter(|unit| !self.tally.has_result(*unit) && !self.not_tallied.contains(unit));
        // A table that has only begun may lack billions.
        for unit in missing.by_ref().take(Findings::NAMED) {
            self.findings.add(|| format!("{path}: unit {unit} has no row"));
        }
        if missing.next().is_some() {
            let (rows, about) = (self.tally.result_count(), if layout.is_census_exact() { "" } else { "about " });
            let units = layout.expected_units();
            self.findings.sum_up(format!("{path}: more units have no row; it counts {rows} of {about}{units}"));
        }
    }

    fn begin(path: &'a Path, &Entry { line, ref cells, .. }: &Entry<{ COLUMNS.len() }>) -> Result<Self, Flaw> {
        let [_, _, text, ..] = cells;
        let plan = plan_text::parse(text).ok_or_else(|| Flaw::Plan { line, cell: quote(text) })?;
        let report = Report::new(UnitId(0), 0, KernelName::Portable, Duration::ZERO);
        let name = "table".parse().expect("it is a name");
        Ok(Self {
            path,
            run: plan.run_id(),
            tally: Tally::new(Layout::new(plan), 0.0),
            further_workers: FurtherWorkers::default(),
            findings: Findings::default(),
            names_kernels: true,
            first: (line, text.clone()),
            countless: Vec::new(),
            not_tallied: HashSet::new(),
            notation: None,
            long_counts: [0; 2],
            record: Record { report, worker: workers::UNKNOWN, name, version: String::new(), attempt: 0 },
        })
    }

    fn add(&mut self, entry: Entry<{ COLUMNS.len() }>) -> Result<(), Flaw> {
        let Entry { line, cells, has_column, ends_in_count } = entry;
        let is_blank = |column: usize| has_column[column] && cells[column].is_empty();
        let blank = (0..COLUMNS.len()).find(|&column| NEVER_BLANK.contains(&COLUMNS[column]) && is_blank(column));
        let [unit, count, plan, start, end, status, confirmations, stored_checksum, kernel, seconds, worker, others] =
            cells;
        self.notation = self
            .notation
            .or_else(|| [&unit, &count, &start, &end].into_iter().find_map(|cell| Notation::shown_by(cell)));
        let number = |column, cell: &str| numbers::read(cell, self.notation, line, column);
        let optional = |column, cell: &str| (!cell.is_empty()).then(|| number(column, cell)).transpose();
        let (given, count) = (number("unit", &unit)?, optional("count", &count)?);
        let (start, end) = (optional("range_start", &start)?, optional("range_end", &end)?);

        let (path, layout) = (self.path.display(), self.tally.layout());
        let unit = UnitId(given.try_into().unwrap_or(u64::MAX));
        let mut name =
            |fault: &dyn Fn() -> String| self.findings.add(|| format!("{path}, line {line}: unit {given} {}", fault()));
        if plan != self.first.1 && plan_text::parse(&plan).as_ref() != Some(layout.plan()) {
            name(&|| format!("is of the plan {:?}, but line {} has `{}`", quote(&plan), self.first.0, layout.plan()));
            self.not_tallied.insert(unit);
            return Ok(());
        }
        if !layout.positions().contains(&unit.0) || !layout.is_unit(unit) {
            name(&|| format!("is no unit of `{}`", layout.plan()));
            return Ok(());
        }
        let range = layout.range(unit);
        let (start, end) = (start.unwrap_or(range.start.into()), end.unwrap_or(range.end.into()));
        if (start, end) != (range.start.into(), range.end.into()) {
            name(&|| format!("is altered: its range is {}..{}, not {start}..{end}", range.start, range.end));
        }
        let earlier = self.tally.verdict(unit).count();
        if earlier.is_some() || self.not_tallied.contains(&unit) {
            name(&|| format!("is repeated{}", if earlier == count { "" } else { ", with another count" }));
            return Ok(());
        }
        let Some(count) = count else {
            match status.to_lowercase().as_str() {
                "" | "void" => self.countless.push((line, unit)),
                "disputed" => name(&|| "has no count: it is in dispute".to_owned()),
                _ => name(&|| format!("has no count, but its status is {:?}", quote(&status))),
            }
            self.not_tallied.insert(unit);
            return Ok(());
        };

        let confirmed = first_count(&confirmations);
        if count > Report::MAX_COUNT {
            name(&|| format!("is altered: no unit has a count as large as {count}"));
            self.not_tallied.insert(unit);
            return Ok(());
        } else if let Some(confirmed) = confirmed.filter(|&confirmed| confirmed != count) {
            name(&|| format!("is altered: its count is {count}, but its confirmation has {confirmed}"));
        } else if !stored_checksum.is_empty() && !stored_checksum.eq_ignore_ascii_case(&checksum(self.run, unit, count))
        {
            name(&|| format!("is altered: its count {count} does not match its checksum"));
        } else if ["disputed", "void"].iter().any(|unsettled| status.eq_ignore_ascii_case(unsettled)) {
            name(&|| format!("is altered: it has a count, but its status is {status}"));
        } else if let Some(column) = blank {
            name(&|| format!("is cut short or altered: it has a count, but no {}", COLUMNS[column]));
        } else if ends_in_count && stored_checksum.is_empty() && confirmed.is_none() {
            name(&|| format!("may be cut short: no line end follows its count; if {count} is all of it, add one"));
        }
        if numbers::is_long(count) {
            self.long_counts[usize::from(numbers::fits_a_spreadsheet(count))] += 1;
        }
        let kernel = kernel.parse().ok();
        self.names_kernels &= kernel.is_some();
        // Only the forecast of a recount's cost rests on it.
        let cpu = seconds.replace(',', ".").parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let (kernel, cpu) = (kernel.unwrap_or(KernelName::Avx2), cpu.unwrap_or_default().min(Report::MAX_CPU));
        self.record.report = Report::new(unit, count, kernel, cpu);
        self.record.worker = workers::ids(&worker).next().unwrap_or(workers::UNKNOWN);
        self.further_workers.add(unit, &confirmations);
        self.further_workers.add(unit, &others);
        self.tally.admit(&self.record);
        Ok(())
    }
}

/// The count of the first of a row's other results. Where the next one begins is unclear, as a name may hold anything.
fn first_count(results: &str) -> Option<Count> {
    if results.starts_with('[') {
        return serde_json::from_str::<serde_json::Value>(results).ok()?[0]["count"].as_str()?.parse().ok();
    }
    results.split_once(" by ")?.0.parse().ok()
}
