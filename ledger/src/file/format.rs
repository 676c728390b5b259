//! The marks in a ledger's SQLite header.

/// "NQns" in ASCII.
pub(super) const APPLICATION_ID: i64 = 0x4e51_6e73;
/// The version of the tables and checksums. A new one needs a migration from every older one.
pub(super) const FORMAT_VERSION: i64 = 1;
