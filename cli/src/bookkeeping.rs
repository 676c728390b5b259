//! Makes room for the memory that a run's results take.

use anyhow::Context;
use bytesize::ByteSize;
use nqueens_common::Plan;
use nqueens_coordinator::Bookkeeping;
use nqueens_ledger::Storage;
use nqueens_tally::Tally;
use nqueens_worker::Resources;
use tracing::warn;

/// What a result takes in a ledger, with a worker's name of average length.
pub const STORED_BYTES_PER_RESULT: u64 = 100;
/// Up to this much is covered by the fixed overhead of a process.
const NEGLIGIBLE: u64 = 1 << 20;

/// Refuses a count whose ledger would not fit in memory beside one thread, before that ledger is read.
pub fn ensure_room(resources: Resources, plan: &Plan, storage: &Storage) -> anyhow::Result<()> {
    resources.check_room(plan, 0)?;
    if let Storage::File(path) | Storage::FileIfSlow(path) = storage
        && let Ok(file) = path.metadata()
    {
        let bytes = file.len() / STORED_BYTES_PER_RESULT * Tally::BYTES_PER_RESULT;
        resources
            .check_room(plan, bytes)
            .with_context(|| format!("the results in {} take about {} of memory", path.display(), ByteSize(bytes)))?;
    }
    Ok(())
}

/// The bytes to hold back from the threads: all that the results will take, if that is at most half of `spare`.
pub fn reserve(bookkeeping: Bookkeeping, spare: u64) -> u64 {
    if bookkeeping.at_end <= NEGLIGIBLE {
        return 0;
    }
    if warn_if_above(bookkeeping, spare / 2) { bookkeeping.at_start } else { bookkeeping.at_end }
}

/// Warns if the results will outgrow `room`, and says whether they will.
pub fn warn_if_above(bookkeeping: Bookkeeping, room: u64) -> bool {
    let is_short = bookkeeping.at_end > room.max(NEGLIGIBLE);
    if is_short {
        warn!(
            "by the end of this run its results will take about {} of memory, and this process has {} for them; \
             allow it more, or split the run with --shard",
            ByteSize(bookkeeping.at_end),
            ByteSize(room)
        );
    }
    is_short
}
