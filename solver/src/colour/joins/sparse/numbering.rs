//! How the sparse join writes a placement: as its diagonals, numbered from the most contested one.
//!
//! ```text
//!  63         50 49  48 47                         0
//! [ set's index | side | diagonals that are stored ]
//! ```
//!
//! A large board has more contested diagonals than fit. The tree always splits on the first few, so those are
//! *dropped*. Diagonals that only one quarter crosses come last, and may be cut off.

use std::cmp::Reverse;

use crate::colour::cells::quarter::{Diagonals, Row};
use crate::colour::cells::side::Side;

/// The diagonals that a placement stores.
pub(super) const STORED: usize = 48;

/// The first bit of the index. Below it, each side has a bit of its own, which counts as one more diagonal.
pub(super) const INDEX_SHIFT: u32 = STORED as u32 + 2;

/// The bits of a placement's high word on which two can clash.
pub(super) const HIGH_DIAGONALS: u32 = (1 << (INDEX_SHIFT - 32)) - 1;

/// The low and high word of padding. It has the bits of both sides, so it clashes even with a placement of no queens.
pub(super) const PADDING: [u32; 2] = [u32::MAX, HIGH_DIAGONALS];

pub(super) struct Numbering {
    /// The new number of each diagonal.
    numbers: [u8; 64],
    /// At most 13: of the 63 diagonals of the largest board, two have only a corner.
    pub(super) dropped: u32,
}

impl Numbering {
    pub(super) fn new(sides: &[Side; 2]) -> Self {
        let mut crossings = [[0u32; 2]; 64];
        for (at, Side { quarter, .. }) in sides.iter().enumerate() {
            let squares =
                quarter.rows().iter().flat_map(|row| (0..quarter.column_count()).map(|j| row.diagonals_at(j)));
            squares.flatten().for_each(|diagonal| crossings[diagonal][at] += 1);
        }
        // Of equally contested diagonals, those nearer the middle of the board are used more.
        let n: usize = sides.iter().map(|side| side.quarter.column_count()).sum();
        let mut order: [usize; 64] = std::array::from_fn(|diagonal| diagonal);
        order.sort_by_key(|&diagonal| {
            let [one, other] = crossings[diagonal];
            (Reverse((one * other, one + other)), (diagonal % 32 * 2 + 1).abs_diff(n))
        });
        let mut numbers = [0; 64];
        (0..).zip(order).for_each(|(number, diagonal)| numbers[diagonal] = number);
        let contested = crossings.iter().filter(|[one, other]| one * other > 0).count();
        Self { numbers, dropped: contested.saturating_sub(STORED) as u32 }
    }

    /// The diagonals through a square, by their new numbers.
    pub(super) fn square(&self, row: Row, column: usize) -> Diagonals {
        let [rising, falling] = row.diagonals_at(column);
        1 << self.numbers[rising] | 1 << self.numbers[falling]
    }

    /// Makes the placements of one `side` on the column set at `index`, from their renumbered diagonals.
    #[inline(always)]
    pub(super) fn packer(&self, side: usize, index: usize) -> impl Fn(Diagonals) -> u64 + use<> {
        debug_assert!(index < 1 << (64 - INDEX_SHIFT));
        let (dropped, label) = (self.dropped, (index as u64) << INDEX_SHIFT | 1 << (STORED + side));
        move |diagonals| diagonals >> dropped & ((1 << STORED) - 1) | label
    }
}
