//! Tells the solutions of a search apart, in one more lane of 32 bits.

use nqueens_common::{BoardSize, Prefix};

/// The most rows whose paths fit 32 bits.
pub(crate) const PATH_ROWS: usize = 12;

const FACTORIALS: [u32; PATH_ROWS] = [1, 1, 2, 6, 24, 120, 720, 5040, 40_320, 362_880, 3_628_800, 39_916_800];

/// The choices that complete a prefix, as a number in the factorial base. Paths sort as their boards do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Path(pub(super) u32);

impl Path {
    /// What it adds to a path to take free square number `choice`, and leave `rows` rows empty.
    pub(super) fn step(choice: u32, rows: usize) -> u32 {
        choice * FACTORIALS[rows]
    }

    /// Writes the columns of the queens that this adds to `prefix`, one for each empty row.
    pub(crate) fn follow(self, size: BoardSize, prefix: Prefix, columns: &mut [u8]) {
        let (mut open, mut left, mut right) = (size.mask() & !prefix.columns, prefix.left, prefix.right);
        let mut rest = self.0;
        // A loop of fixed length unrolls, and then divides by constants.
        for rows_below in (0..PATH_ROWS).rev() {
            if let Some(row) = columns.len().checked_sub(rows_below + 1) {
                let queen = nth_bit(open & !(left | right), rest / FACTORIALS[rows_below]);
                rest %= FACTORIALS[rows_below];
                (open, left, right) = (open ^ queen, (left | queen) << 1, (right | queen) >> 1);
                columns[row] = queen.trailing_zeros() as u8;
            }
        }
    }
}

/// The bit of `set` that has `n` bits below it.
#[inline(always)]
fn nth_bit(mut set: u32, n: u32) -> u32 {
    // `n` is nearly always small, and never predictable: its first steps take no branch.
    const USUAL: u32 = 3;
    for step in 0..USUAL {
        set &= set - u32::from(step < n);
    }
    for _ in USUAL..n {
        set &= set - 1;
    }
    set & set.wrapping_neg()
}
