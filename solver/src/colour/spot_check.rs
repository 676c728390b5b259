//! Recounts a few random cells of each table by plain backtracking, within a fixed share of the time.
//!
//! All kernels run one algorithm, so they could agree on a wrong count. This check does not depend on it.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::cells::quarter::Parity;
use super::cells::table::{Cell, SATURATED, Table};
use super::cells::tile::Tile;
use crate::cancel::check_cancel;
use crate::error::{CountError, Miscount};
use crate::kernel::Kernel;

/// The share of the time of filling tables that checks may take. It is half of the promised 1%, to cover overruns.
const SHARE: f64 = 0.005;

/// Where cells are cheap, this limit leaves credit over for the tables whose cells are costly.
const CELLS_PER_TABLE: usize = 4;

/// How many random cells to look at in search of one that is not 0. A table may have none.
const MAX_DRAWS: usize = 1024;

/// The most seconds that an overrun is charged. A check reads the clock far more often than this, so the rest of a
/// longer overrun is time in which the thread did not run. Charging it would stop the checks of a short count.
const MAX_DEBT: f64 = 100e-6;

/// The checks take turns at these. Most cells of a sparse table are 0, so uniform draws alone would test little.
const TURNS: [(Parity, Among); 4] = [
    (Parity::Even, Among::NonZero),
    (Parity::Odd, Among::NonZero),
    (Parity::Even, Among::All),
    (Parity::Odd, Among::All),
];

/// The cells that one is drawn from.
#[derive(Clone, Copy)]
enum Among {
    All,
    NonZero,
}

/// One counter's spot checks, and the time that it may spend on them.
pub(super) struct SpotChecker {
    kernel: Kernel,
    random: fastrand::Rng,
    turn: usize,
    /// The seconds earned and not yet spent. An overrun makes it negative.
    credit: f64,
    /// The credit to save up before the next check.
    savings_goal: f64,
    /// How many cells have been recounted in full, for each colour.
    #[cfg(test)]
    pub(super) checked: [u64; 2],
}

impl SpotChecker {
    pub(super) fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            random: fastrand::Rng::new(),
            turn: 0,
            credit: 0.0,
            savings_goal: 0.0,
            #[cfg(test)]
            checked: [0; 2],
        }
    }

    /// Adds the credit for `time` spent filling tables.
    pub(super) fn earn(&mut self, time: Duration) {
        self.credit += SHARE * time.as_secs_f64();
    }

    /// Ends the checks, for a test that alters cells.
    #[cfg(test)]
    pub(super) fn stop(&mut self) {
        self.savings_goal = f64::INFINITY;
    }

    /// Recounts cells of both colours' `tables` of `tile`, as far as the credit goes.
    pub(super) fn check(&mut self, tile: Tile, tables: &[Table; 2], cancel: &AtomicBool) -> Result<(), CountError> {
        for _ in 0..tables.len() * CELLS_PER_TABLE {
            if self.credit < self.savings_goal {
                break;
            }
            let (colour, among) = TURNS[self.turn];
            self.turn = (self.turn + 1) % TURNS.len();
            let (start, table) = (Instant::now(), &tables[usize::from(colour != tile.colour)]);
            let cell = self.draw(tile, table, among);
            let (subboard, credit) = (tile.subboard(colour, cell), self.credit);
            let go_on = || check_cancel(cancel).is_ok() && start.elapsed().as_secs_f64() < credit;
            let recount = subboard.count(tile.size.get(), go_on);
            self.credit = (credit - start.elapsed().as_secs_f64()).max(-MAX_DEBT);
            let Some(expected) = recount else {
                check_cancel(cancel).map_err(CountError::cancelled)?;
                // One cell near the bound can cost more than its whole table. Doubling reaches any cost in few tries.
                self.savings_goal = 2.0 * credit;
                break;
            };
            // The goal sinks slowly, so that a few cheap cells do not undo the saving for a costly one.
            self.savings_goal *= 0.9;
            #[cfg(test)]
            (self.checked[colour as usize] += 1);
            let counted = table.get(cell);
            if u64::from(counted) != expected.min(SATURATED.into()) {
                return Err(CountError::Miscounted(Miscount {
                    kernel: self.kernel.name(),
                    size: tile.size,
                    colour: if colour == Parity::Even { "even" } else { "odd" },
                    rows: subboard.rows,
                    columns: subboard.columns,
                    counted,
                    expected,
                }));
            }
        }
        Ok(())
    }

    /// A random cell of the wanted column sets: a join may leave the others short.
    fn draw(&mut self, tile: Tile, table: &Table, among: Among) -> Cell {
        let (sliced, streamed) = (tile.sliced.wanted, tile.streamed.wanted);
        let mut any = || Cell { sliced: self.random.usize(..sliced), streamed: self.random.usize(..streamed) };
        let draws = match among {
            Among::All => 0,
            Among::NonZero => MAX_DRAWS.min(sliced * streamed),
        };
        (0..draws).map(|_| any()).find(|&cell| table.get(cell) != 0).unwrap_or_else(any)
    }
}
