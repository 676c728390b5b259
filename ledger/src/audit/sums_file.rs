//! Someone else's chunk sums, read exactly or not at all.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use nqueens_common::{CHUNKS, Count};
use tracing::warn;

use super::flaw::{Flaw, Sum, SumsError, quote};
use super::numbers::{self, Notation};
use super::sheet::{ChunkSheet, Entry};

#[derive(Debug)]
pub(super) struct SumsFile<'a> {
    path: &'a Path,
    sums: BTreeMap<u32, Sum>,
}

impl<'a> SumsFile<'a> {
    pub(super) fn read(path: &'a Path, text: impl Read) -> Result<Self, SumsError> {
        let read = || {
            let sheet = ChunkSheet::read(text)?;
            if let Some(first) = sheet.unfinished_lines.first() {
                let (path, lines) = (path.display(), sheet.unfinished_lines.len());
                warn!("{path}: line {first} is not `<chunk> <sum> <milliseconds> ok`; such lines left out: {lines}");
            }
            sums(&sheet.entries)
        };
        read().map(|sums| Self { path, sums }).map_err(|flaw| flaw.at(path))
    }

    pub(super) fn chunks(&self) -> usize {
        self.sums.len()
    }

    pub(super) fn count(&self, chunk: u32) -> Option<Count> {
        self.sums.get(&chunk).map(|sum| sum.count)
    }

    /// For a count that is not `exact`: a spreadsheet's doing is no evidence against anybody's result.
    pub(super) fn refuse_if_rounded(&self, chunk: u32, exact: Count) -> Result<(), SumsError> {
        let Sum { count: saved, line } = self.sums[&chunk];
        // One long count with all its digits shows that the file has met no spreadsheet.
        if numbers::is_rounded(saved, exact) && self.sums.values().all(|sum| numbers::fits_a_spreadsheet(sum.count)) {
            return Err(Flaw::FifteenDigits { line, saved, exact }.at(self.path));
        }
        Ok(())
    }
}

fn sums(entries: &[Entry<2>]) -> Result<BTreeMap<u32, Sum>, Flaw> {
    // `1.000` alone has two readings, but not in a file that also has `1.234`.
    let cells = || entries.iter().flat_map(|entry| &entry.cells);
    let notations = match Notation::BOTH.map(|notation| cells().all(|cell| notation.read(cell).is_some())) {
        [true, false] => &Notation::BOTH[..1],
        [false, true] => &Notation::BOTH[1..],
        _ => &Notation::BOTH[..],
    };
    let mut sums = BTreeMap::new();
    let mut ambiguity = None;
    for &Entry { line, cells: [ref chunk, ref count], .. } in entries {
        let mut number = |cell: &str| {
            let mut readings = notations.iter().filter_map(|notation| notation.read(cell));
            let reading = readings.next()?;
            if let Some(other) = readings.find(|&other| other != reading) {
                ambiguity.get_or_insert(Flaw::Ambiguous { line, cell: quote(cell), either: [reading, other] });
            }
            Some(reading)
        };
        if let Some(cell) = [count, chunk].into_iter().find(|cell| numbers::is_scientific(cell)) {
            return Err(Flaw::Scientific { line, cell: quote(cell) });
        }
        let chunk = match number(chunk) {
            Some(chunk) if chunk < CHUNKS.into() => chunk as u32,
            _ => return Err(Flaw::Chunk { line, cell: quote(chunk) }),
        };
        let second = Sum {
            count: number(count).ok_or_else(|| Flaw::Number { line, column: "count", cell: quote(count) })?,
            line,
        };
        let first = *sums.entry(chunk).or_insert(second);
        if first.count != second.count && ambiguity.is_none() {
            return Err(Flaw::Contradiction { chunk, first, second });
        }
    }
    // Last, because a cell that no notation reads leaves both open, and is then the real cause.
    ambiguity.map_or(Ok(sums), Err)
}
