//! The ids in a ledger's SQLite header, the checksum of its texts, and the values of its rows.

use nqueens_common::RunId;
use rusqlite::Row;
use rusqlite::types::ValueRef;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// "NQns" in ASCII.
pub(super) const APPLICATION_ID: i64 = 0x4e51_6e73;
/// The version of the tables and checksums. A new one needs a migration from every older one.
pub(super) const FORMAT_VERSION: i64 = 3;
/// Readers take the formats from this one on as they are, and an owner migrates them.
pub(super) const FIRST_FORMAT: i64 = 1;

/// Seeded with the run, so that a row copied from another plan's ledger fails.
pub(super) fn checksum(run: RunId, text: &str) -> i64 {
    xxh3_64_with_seed(text.as_bytes(), run.0).cast_signed()
}

/// A row that may be damaged: from a query, or straight from a page.
pub(super) trait Cells {
    fn cell(&self, column: usize) -> Option<ValueRef<'_>>;

    fn number(&self, column: usize) -> Option<i64> {
        self.cell(column)?.as_i64().ok()
    }

    fn text(&self, column: usize) -> Option<&str> {
        let ValueRef::Text(bytes) = self.cell(column)? else { return None };
        str::from_utf8(bytes).ok()
    }
}

impl Cells for Row<'_> {
    fn cell(&self, column: usize) -> Option<ValueRef<'_>> {
        self.get_ref(column).ok()
    }
}
