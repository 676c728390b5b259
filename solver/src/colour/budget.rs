//! Divides a memory budget between the tables and the lists.

use nqueens_common::{BoardSize, UnitsVersion};

use super::cells::column_sets::Reuse;
use super::cells::quarter::Parity;
use super::cells::table::BAND;

/// The bytes for all that does not grow with the budget: column sets, heads and tails, look-up tables and byte cells.
const OVERHEAD: usize = 8 << 20;
/// The smallest budget. It leaves 8 MiB for tiles and batches, which is enough for any N.
const MIN_MEMORY: usize = 16 << 20;

/// Up to this N, lists stay cached for the whole run. On larger boards they do not all fit, and only neighbouring row
/// sets are likely to share one, so the cache is cleared for each unit, or for each step along a ring.
pub(super) const LARGEST_BOARD_CACHED_WHOLE: u32 = 20;

/// Larger tables gain little, and clearing them would delay the response to the cancel flag.
const MAX_CELLS: usize = 48 << 20;
/// Folded tables take more memory. So many cells hold N = 30 in one tile, and keep N = 32 within 1 GiB.
const MAX_FOLDED_CELLS: usize = 40 << 20;

/// With the most cells, this keeps a thread within 1 GiB.
const MAX_LIST_BYTES: usize = 540 << 20;
/// Lists have nodes, marks, schedules and pages to go with them, which take a byte for so many of their own.
const LIST_BYTES_PER_EXTRA: usize = 16;

/// Two bytes in each colour's table. Folding adds four to say where a copied count comes from, and up to three for the
/// counts to copy.
fn bytes_per_cell(size: BoardSize, units: UnitsVersion) -> usize {
    if units.folds(size) { 11 } else { 4 }
}

fn with_extras(list_bytes: usize) -> usize {
    list_bytes + list_bytes / LIST_BYTES_PER_EXTRA
}

/// How much is worked on at a time. Any sizes give the same counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    /// The most cells in a table: at least [`BAND`].
    pub(super) cells: usize,
    /// The memory for the lists of a join: at least 256. Longer lists come in batches.
    pub(super) list_bytes: usize,
    /// The memory for lists that are kept from one row set to another.
    pub(super) cache_bytes: usize,
}

impl Budget {
    /// The largest budget that helps.
    fn wanted(size: BoardSize, units: UnitsVersion) -> Self {
        let width = Parity::Even.column_count(size);
        // The most sets on a side of a table: `width` choose `width / 2`.
        let sets = (0..width / 2).fold(1, |sets, chosen| sets * (width - chosen) / (chosen + 1));
        // Lists grow about fourfold with each column.
        let list_bytes = (4u64 << (2 * width).max(14)).min(MAX_LIST_BYTES as u64) as usize;
        // Enough for a whole run's lists up to N = 20, and above that for a unit's, or for those of a ring's window. On
        // larger boards listing is too small a share of the time for a cache to help, and an odd board's rings are too
        // short.
        let cache_bytes = match (size.get(), units) {
            (n @ 0..=LARGEST_BOARD_CACHED_WHOLE, _) => 384 << n,
            (21..=25, UnitsVersion::Plain) => 256 << 20,
            (22 | 24, _) => 32 << 20,
            (26, UnitsVersion::Rings) => 64 << 20,
            _ => 0,
        };
        let max_cells = if units.folds(size) { MAX_FOLDED_CELLS } else { MAX_CELLS };
        Self { cells: (sets * sets.next_multiple_of(BAND)).min(max_cells), list_bytes, cache_bytes }
    }

    /// The best use of `memory` bytes, or of [`least_memory`] if that is more.
    pub(super) fn within(size: BoardSize, units: UnitsVersion, memory: usize) -> Self {
        let (wanted, bytes_per_cell) = (Self::wanted(size, units), bytes_per_cell(size, units));
        let memory = memory.max(least_memory(size));
        if memory >= wanted_memory(size, units) {
            return wanted;
        }
        // The tables get up to a quarter. Lists come next and the cache last, since a count can do without it.
        let mut free = memory - OVERHEAD;
        let cells = wanted.cells.min(free / 4 / bytes_per_cell);
        free -= cells * bytes_per_cell;
        let list_bytes = wanted.list_bytes.min(free / (LIST_BYTES_PER_EXTRA + 1) * LIST_BYTES_PER_EXTRA);
        Self { cells, list_bytes, cache_bytes: wanted.cache_bytes.min(free - with_extras(list_bytes)) }
    }

    /// How likely a list is to be found in the cache again.
    pub(super) fn reuse(self, size: BoardSize) -> Reuse {
        match (self.cache_bytes, size.get()) {
            (0, _) => Reuse::Unlikely,
            (_, ..=LARGEST_BOARD_CACHED_WHOLE) => Reuse::Certain,
            _ => Reuse::Likely,
        }
    }

    /// How many of the `sliced` and `streamed` sets to put in a tile. Tiles are few, equal and nearly square, because
    /// each tile lists the placements of both its sides again.
    pub(super) fn tile(self, sliced: usize, streamed: usize) -> [usize; 2] {
        let equal_share = |total: usize, most: usize| total.div_ceil(total.div_ceil(most));
        let max_bands = (self.cells.isqrt().max(self.cells / sliced) / BAND).max(1);
        let streamed = equal_share(streamed.div_ceil(BAND), max_bands) * BAND;
        [equal_share(sliced, self.cells / streamed), streamed]
    }
}

/// The fewest bytes that a counter works in, for either version of the units.
pub(crate) fn least_memory(size: BoardSize) -> usize {
    wanted_memory(size, UnitsVersion::Plain).min(MIN_MEMORY)
}

/// The bytes beyond which a counter gets no faster.
pub(crate) fn wanted_memory(size: BoardSize, units: UnitsVersion) -> usize {
    let Budget { cells, list_bytes, cache_bytes } = Budget::wanted(size, units);
    OVERHEAD + cells * bytes_per_cell(size, units) + with_extras(list_bytes) + cache_bytes
}
