//! What makes a SQLite file a ledger: its application id, its tables and its plan.

use std::fs;
use std::io::ErrorKind;
use std::path::{self, Path};
use std::time::Duration;

use nqueens_common::{Layout, Plan, UnitsVersion};
use rusqlite::{Connection, OpenFlags};
use xxhash_rust::xxh3::xxh3_64;

use super::error::{MAX_PATH_BYTES, Problem};
use super::format::{APPLICATION_ID, FIRST_FORMAT, FORMAT_VERSION};
use super::{provenance, rulings};

/// Counts are text, because SQLite turns integers above 2^63 into floats. Never sum them in SQL.
const TABLES: &str = "
    CREATE TABLE run (
        plan TEXT NOT NULL,
        units_version INTEGER NOT NULL,
        block_bits INTEGER NOT NULL,
        checksum INTEGER NOT NULL,
        owner INTEGER NOT NULL,
        verify_percent REAL NOT NULL
    );
    CREATE TABLE results (
        id INTEGER PRIMARY KEY,
        unit INTEGER NOT NULL,
        count TEXT NOT NULL,
        worker TEXT NOT NULL,
        worker_id INTEGER NOT NULL,
        attempt INTEGER NOT NULL,
        kernel TEXT NOT NULL,
        version TEXT NOT NULL,
        cpu_micros INTEGER NOT NULL,
        checksum INTEGER NOT NULL
    );
    CREATE TABLE merged (
        note TEXT NOT NULL,
        checksum INTEGER NOT NULL
    );";

/// Opens an existing file.
pub(super) fn connect(path: &Path, flags: OpenFlags, patience: Duration) -> Result<Connection, Problem> {
    match fs::metadata(path) {
        Ok(file) if file.is_dir() => return Err(Problem::Folder),
        Ok(file) if !file.is_file() => return Err(Problem::NotALedger),
        Ok(_) => {}
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(long_path(path).unwrap_or(Problem::Missing)),
        Err(error) => return Err(error.into()),
    }
    // An absolute path is never one of SQLite's special names, such as `:memory:`.
    let connection = Connection::open_with_flags(path::absolute(path)?, flags)
        .map_err(|error| long_path(path).unwrap_or(error.into()))?;
    connection.busy_timeout(patience)?;
    Ok(connection)
}

/// SQLite goes by the path with its links resolved, and gives no cause when that is too long.
fn long_path(path: &Path) -> Option<Problem> {
    let path = path::absolute(path).ok()?;
    let in_its_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let bytes = path.canonicalize().ok().or_else(in_its_folder)?.as_os_str().len();
    (cfg!(unix) && bytes > MAX_PATH_BYTES).then_some(Problem::LongPath(bytes))
}

fn checksum(plan: &str, units_version: i64, block_bits: i64) -> i64 {
    xxh3_64(format!("{units_version} {block_bits} {plan}").as_bytes()).cast_signed()
}

/// Makes an empty file the ledger of `layout`, in the first format. [`migrate`] has to follow.
pub(super) fn write(connection: &Connection, layout: &Layout) -> Result<(), Problem> {
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.pragma_update(None, "user_version", FIRST_FORMAT)?;
    connection.execute_batch(TABLES)?;
    let plan = serde_json::to_string(layout.plan()).expect("a plan is plain data");
    let units_version = layout.plan().units_version().number();
    let checksum = checksum(&plan, units_version.into(), layout.block_bits().into());
    connection
        .execute("INSERT INTO run VALUES (?, ?, ?, ?, 0, 0)", (plan, units_version, layout.block_bits(), checksum))?;
    Ok(())
}

/// Brings a ledger to the current format. Call it in a transaction, so that a kill leaves one format or the other.
pub(super) fn migrate(connection: &Connection) -> Result<(), Problem> {
    connection.execute_batch(provenance::TABLES)?;
    if !has_rulings(connection)? {
        connection.execute_batch(rulings::TABLE)?;
    }
    Ok(connection.pragma_update(None, "user_version", FORMAT_VERSION)?)
}

/// A ledger that has the table is read with it, even if a flipped bit has lowered its format.
pub(super) fn has_rulings(connection: &Connection) -> Result<bool, Problem> {
    let format: i64 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok(format != FIRST_FORMAT || connection.table_exists(None, "rulings")?)
}

/// The units of the ledger at `path`.
pub(super) fn read(connection: &Connection, path: &Path) -> Result<Layout, Problem> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    if pragma("application_id")? != APPLICATION_ID {
        return Err(if fs::metadata(path)?.len() == 0 { Problem::Empty } else { Problem::NotALedger });
    }
    let format = pragma("user_version")?;
    if !(FIRST_FORMAT..=FORMAT_VERSION).contains(&format) {
        return Err(Problem::Format(format));
    }
    let (plan, units_version, block_bits, stored_checksum): (String, i64, i64, i64) =
        connection.query_one("SELECT plan, units_version, block_bits, checksum FROM run", (), |row| row.try_into())?;
    if stored_checksum != checksum(&plan, units_version, block_bits) {
        return Err(Problem::damaged("its plan fails its checksum"));
    }
    if !UnitsVersion::ALL.iter().any(|known| units_version == i64::from(known.number())) {
        return Err(Problem::Units(units_version));
    }
    let layout = Layout::new(serde_json::from_str::<Plan>(&plan).map_err(Problem::damaged)?);
    if block_bits != i64::from(layout.block_bits()) {
        return Err(Problem::damaged(format_args!("its units span 2^{block_bits}, not 2^{}", layout.block_bits())));
    }
    Ok(layout)
}

/// The share of the units that have to be confirmed.
pub(super) fn verify_percent(connection: &Connection) -> Result<f64, Problem> {
    match connection.query_one("SELECT verify_percent FROM run", (), |row| row.get(0))? {
        percent @ 0.0..=100.0 => Ok(percent),
        percent => Err(Problem::damaged(format_args!("its --verify is {percent}"))),
    }
}
