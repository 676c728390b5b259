//! The real binary under each kind of fault, with mock workers where one has to misbehave.
#![cfg(unix)]

mod access;
mod blocking;
mod convictions;
mod crashes;
mod disk;
mod leases;
mod limits;
mod mock;
mod privacy;
mod wrong_results;

use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::support::{self, Folder};

/// A plan of many quick units, and its count.
const PLAN: &str = "13 --prefix-rows 6";
const TOTAL: u128 = 73_712;
/// A plan that no test sees the end of, in units that end soon.
const ENDLESS: &str = "20 --method prefix";

fn ledger(folder: &Folder) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(folder.path("run.db"), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(Duration::from_secs(60))?;
    Ok(connection)
}

/// A number from the folder's ledger, or 0 while there is none.
fn query(folder: &Folder, sql: &str) -> i64 {
    ledger(folder).and_then(|ledger| ledger.query_one(sql, (), |row| row.get(0))).unwrap_or(0)
}

fn rows(folder: &Folder) -> i64 {
    query(folder, "SELECT count(*) FROM results")
}

#[track_caller]
fn wait_for_rows(folder: &Folder, at_least: i64) {
    support::eventually("results in the ledger", || (rows(folder) >= at_least).then_some(()));
}
