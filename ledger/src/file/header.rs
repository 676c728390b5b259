//! What makes a SQLite file a ledger: its application id, its tables and its plan.

use std::fs;
use std::io::ErrorKind;
use std::path::{self, Path};
use std::time::Duration;

use nqueens_common::{Layout, Plan, UnitsVersion};
use nqueens_tally::Record;
use rusqlite::{Connection, OpenFlags};
use xxhash_rust::xxh3::xxh3_64;

use super::error::{MAX_PATH_BYTES, Problem};
use super::format::{APPLICATION_ID, Cells, FIRST_FORMAT, FORMAT_VERSION};
use super::{doubts, old_formats, provenance, rows};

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

/// What the third format has added. `spare` is on another page than `run`, so that no one page has the only plan.
const ADDITIONS: &str = "
    ALTER TABLE results ADD COLUMN machine TEXT;
    ALTER TABLE run ADD COLUMN seal INTEGER;
    CREATE TABLE spare AS SELECT * FROM run;
    CREATE TRIGGER keep_spare AFTER UPDATE ON run BEGIN DELETE FROM spare; INSERT INTO spare SELECT * FROM run; END;";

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
pub(super) fn migrate(connection: &Connection, plan: &Plan) -> Result<(), Problem> {
    if is_current(connection)? {
        return Ok(());
    }
    let run = plan.run_id();
    let old = old_formats::translate(connection, run, plan.size().get())?;
    for tables in [provenance::TABLES, doubts::TABLE, ADDITIONS, "DROP TABLE IF EXISTS rulings"] {
        connection.execute_batch(tables)?;
    }
    connection.execute("UPDATE run SET seal = ?", [doubts::seal(run, [].into_iter())])?;
    old.doubts.iter().try_for_each(|doubt| doubts::insert(connection, run, doubt))?;
    if !old.renamed.is_empty() {
        rows::each(connection, run, |row, record| match old.renamed.get(&record.author.id) {
            Some(author) => rows::store(connection, run, Some(row), &Record { author: author.clone(), ..record }),
            None => Ok(()),
        })?;
    }
    Ok(connection.pragma_update(None, "user_version", FORMAT_VERSION)?)
}

pub(super) fn format(connection: &Connection) -> Result<i64, Problem> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

/// A ledger that has doubts is read with them, even if a flipped bit has lowered its format.
pub(super) fn is_current(connection: &Connection) -> Result<bool, Problem> {
    Ok(format(connection)? == FORMAT_VERSION || connection.table_exists(None, "doubts")?)
}

/// Has SQLite check the structure of a table, or with `1` for its name, of the whole file.
pub(super) fn check_pages(connection: &Connection, table: &str) -> Result<(), Problem> {
    let health: String = connection.query_row(&format!("PRAGMA quick_check({table})"), (), |row| row.get(0))?;
    if health == "ok" { Ok(()) } else { Err(Problem::damaged(health.lines().last().unwrap_or_default())) }
}

/// The units of the ledger at `path`.
pub(super) fn read(connection: &Connection, path: &Path) -> Result<Layout, Problem> {
    if connection.pragma_query_value(None, "application_id", |row| row.get::<_, i64>(0))? != APPLICATION_ID {
        return Err(if fs::metadata(path)?.len() == 0 { Problem::Empty } else { Problem::NotALedger });
    }
    let format = format(connection)?;
    if !(FIRST_FORMAT..=FORMAT_VERSION).contains(&format) {
        return Err(Problem::Format(format));
    }
    connection.query_one("SELECT plan, units_version, block_bits, checksum FROM run", (), |row| Ok(decode(row)))?
}

/// The units that a row of the table `run` stands for.
pub(super) fn decode(row: &impl Cells) -> Result<Layout, Problem> {
    let intact = || {
        let (plan, units_version, block_bits) = (row.text(0)?, row.number(1)?, row.number(2)?);
        (row.number(3)? == checksum(plan, units_version, block_bits)).then_some((plan, units_version, block_bits))
    };
    let (plan, units_version, block_bits) = intact().ok_or_else(|| Problem::damaged("its plan fails its checksum"))?;
    if !UnitsVersion::ALL.iter().any(|known| units_version == i64::from(known.number())) {
        return Err(Problem::Units(units_version));
    }
    let layout = Layout::new(serde_json::from_str::<Plan>(plan).map_err(Problem::damaged)?);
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
