//! Counts one cell by plain backtracking: for spot checks, and for cells that outgrow their 16 bits.
//!
//! It works in board coordinates and shares no code with the joins, so that it cannot share their mistakes.

use crate::allowance::STEPS_PER_POLL;

/// What a cell counts: the ways to put peaceful queens on squares of one colour, one in each of some rows and columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Subboard {
    /// The squares where `row + column` has this remainder modulo 2.
    pub(crate) colour: u32,
    /// Bit `i` is row `i`.
    pub(crate) rows: u32,
    /// Bit `i` is column `i`. There are as many columns as rows.
    pub(crate) columns: u32,
}

impl Subboard {
    /// The number of placements on a board of `n` rows, or `None` as soon as `go_on` returns false.
    pub(crate) fn count(self, n: u32, go_on: impl FnMut() -> bool) -> Option<u64> {
        debug_assert_eq!(self.rows.count_ones(), self.columns.count_ones());
        let mut rows: Vec<_> = (0..n).filter(|row| self.rows >> row & 1 == 1).collect();
        // Queens near the middle have the longest diagonals, so they prune best.
        rows.sort_by_key(|row| (2 * row + 1).abs_diff(n));
        Search { colour: self.colour, steps: 0, go_on }.place(&rows, self.columns, 0, 0)
    }
}

struct Search<F> {
    colour: u32,
    steps: u32,
    go_on: F,
}

impl<F: FnMut() -> bool> Search<F> {
    /// The ways to fill `rows` from `columns`. A queen takes bit `column + row` of `rising`, and bit
    /// `column + 31 - row` of `falling`, so shifting them back by a row's offsets gives its attacked columns.
    fn place(&mut self, rows: &[u32], columns: u32, rising: u64, falling: u64) -> Option<u64> {
        let Some((&row, rest)) = rows.split_first() else { return Some(1) };
        let of_colour = if row % 2 == self.colour { 0x5555_5555 } else { 0xaaaa_aaaa };
        let mut free = columns & of_colour & !((rising >> row | falling >> (31 - row)) as u32);
        let mut count = 0;
        while free != 0 {
            self.steps = (self.steps + 1) % STEPS_PER_POLL;
            if self.steps == 0 && !(self.go_on)() {
                return None;
            }
            let queen = 1 << free.trailing_zeros();
            free ^= queen;
            let (up, down) = (u64::from(queen) << row, u64::from(queen) << (31 - row));
            count += self.place(rest, columns ^ queen, rising | up, falling | down)?;
        }
        Some(count)
    }
}
