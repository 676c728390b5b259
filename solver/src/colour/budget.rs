//! Divides a memory budget between the tables and the lists.

use nqueens_common::BoardSize;

use super::join::Joiner;
use super::quarter::{CODED_ROWS, Parity};
use super::table::BAND;

/// Covers all that does not grow with the budget: column sets, decoders, the survivors of a block.
const OVERHEAD: usize = 6 << 20;
const LEAST: usize = 16 << 20;

/// A cell in each colour's table.
const BYTES_A_CELL: usize = 4;

/// Larger tables or batches gain little, and would keep the flag that cancels a count waiting.
const MOST_CELLS: usize = 48 << 20;
const MOST_PLACEMENTS: usize = 12 << 20;

/// How much is worked on at a time. Any sizes give the same counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    /// The cells in a table: at least one band's width.
    pub(super) cells: usize,
    /// The placements in a batch of one quarter.
    pub(super) placements: usize,
}

impl Budget {
    /// The largest budget that helps.
    fn wanted(size: BoardSize) -> Self {
        let width = Parity::Even.lines(size);
        let arrangements = |queens: usize| (0..queens).map(|placed| (width - placed) as u64).product::<u64>();
        let sets = (0..width / 2).fold(1, |sets, chosen| sets * (width - chosen) / (chosen + 1));
        // About one arrangement of eight queens in twelve has no two on a diagonal.
        let placements = (arrangements(width.min(CODED_ROWS)) / 12).clamp(1 << 12, MOST_PLACEMENTS as u64);
        Self { cells: (sets * sets.next_multiple_of(BAND)).min(MOST_CELLS), placements: placements as usize }
    }

    /// The best use of `memory` bytes, which are at least [`least_memory`].
    pub(super) fn within(size: BoardSize, memory: usize) -> Self {
        let wanted = Self::wanted(size);
        if memory >= wanted.bytes() {
            return wanted;
        }
        let free = memory.max(LEAST) - OVERHEAD;
        let cells = wanted.cells.min(free / 4 / BYTES_A_CELL);
        Self { cells, placements: wanted.placements.min((free - cells * BYTES_A_CELL) / Joiner::BYTES_A_PLACEMENT) }
    }

    fn bytes(self) -> usize {
        OVERHEAD + self.cells * BYTES_A_CELL + self.placements * Joiner::BYTES_A_PLACEMENT
    }

    /// How many of `evens` and of `odds` column sets to put in a tile, for tiles that are few, equal and squarish.
    pub(super) fn tile(self, evens: usize, odds: usize) -> [usize; 2] {
        let equal_share = |total: usize, most: usize| total.div_ceil(total.div_ceil(most));
        let most_bands = (self.cells.isqrt().max(self.cells / evens) / BAND).max(1);
        let odds = equal_share(odds.div_ceil(BAND), most_bands) * BAND;
        [equal_share(evens, self.cells / odds), odds]
    }
}

/// The fewest bytes that a counter works in.
pub(crate) fn least_memory(size: BoardSize) -> usize {
    wanted_memory(size).min(LEAST)
}

/// The bytes beyond which a counter gets no faster.
pub(crate) fn wanted_memory(size: BoardSize) -> usize {
    Budget::wanted(size).bytes()
}
