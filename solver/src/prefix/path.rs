//! Identifies each solution of a search by a 32-bit number, which fits a vector lane.

use nqueens_common::{BoardSize, Prefix};

/// The most rows whose paths fit 32 bits: 12! does, and 13! does not.
pub(crate) const PATH_ROWS: usize = 12;

const FACTORIALS: [u32; PATH_ROWS] = [1, 1, 2, 6, 24, 120, 720, 5040, 40_320, 362_880, 3_628_800, 39_916_800];

/// The choices that complete a prefix, as a number in the factorial base. Paths sort as their boards do.
///
/// A row with `k` empty rows below it has at most `k + 1` free squares, so its choice is a digit worth `k!`. Taking
/// free squares number 2, 1 and 0 in the last three rows is 2 * 2! + 1 * 1! + 0 = 5.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Path(pub(super) u32);

impl Path {
    /// What a path gains by taking free square number `choice` in a row that has `rows` empty rows below it.
    pub(super) fn step(choice: u32, rows: usize) -> u32 {
        choice * FACTORIALS[rows]
    }

    /// Decodes the path below `prefix` into `columns`, one for each empty row.
    pub(crate) fn follow(self, size: BoardSize, prefix: Prefix, columns: &mut [u8]) {
        let (mut open, mut left, mut right) = (size.mask() & !prefix.columns, prefix.left, prefix.right);
        let mut rest = self.0;
        // The compiler unrolls a loop of fixed length, so these divisions are by constants, which is fast.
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

/// The set bit of `set` that has `n` set bits below it: for 0b1_0110 and 1, that is 0b100.
#[inline(always)]
fn nth_bit(mut set: u32, n: u32) -> u32 {
    // `set & (set - 1)` clears the lowest set bit, and `set & (set - 0)` changes nothing. So the first steps need no
    // branch on `n`, which is nearly always small but never predictable.
    const USUAL: u32 = 3;
    for step in 0..USUAL {
        set &= set - u32::from(step < n);
    }
    for _ in USUAL..n {
        set &= set - 1;
    }
    // Keeps only the lowest set bit: 0b1_0100 & ...0_1100 = 0b100.
    set & set.wrapping_neg()
}
