//! The ids in a ledger's SQLite header, and the checksum of its texts.

use nqueens_common::RunId;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// "NQns" in ASCII.
pub(super) const APPLICATION_ID: i64 = 0x4e51_6e73;
/// The version of the tables and checksums. A new one needs a migration from every older one.
pub(super) const FORMAT_VERSION: i64 = 2;
/// The format that has no rulings. Readers take it as it is, and an owner migrates it.
pub(super) const FIRST_FORMAT: i64 = 1;

/// Seeded with the run, so that a row copied from another plan's ledger fails.
pub(super) fn checksum(run: RunId, text: &str) -> i64 {
    xxh3_64_with_seed(text.as_bytes(), run.0).cast_signed()
}
