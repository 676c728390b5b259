//! The marks in a ledger's SQLite header.

/// "NQns" in ASCII.
pub(super) const APPLICATION_ID: i64 = 0x4e51_6e73;
/// The version of the tables and checksums. A new one needs a migration from every older one.
pub(super) const FORMAT_VERSION: i64 = 2;
/// The format that has no rulings. Readers take it as it is, and an owner migrates it.
pub(super) const FIRST_FORMAT: i64 = 1;
