//! How a quarter's placements are written down: a nibble for each queen's column, with the last row in the lowest.
//!
//! A list is a run of bare 32-bit words, because vector registers load and store it. A code takes one word if the
//! quarter has up to eight rows, and two if it has more.

use std::ops::BitOr;

use crate::colour::cells::quarter::{MAX_COLUMNS, Row};

pub(crate) type Code = u64;

/// Twelve rows: no quarter with more passes the bound, on any board.
pub(crate) const MAX_BYTES: usize = 6;

/// The code in `words`, of which there are one or two.
#[inline(always)]
pub(crate) fn code(words: &[u32]) -> Code {
    Code::from(words[0]) | Code::from(words.get(1).copied().unwrap_or(0)) << 32
}

/// Gives the union of something over the queens of a code, by one look-up for each two of them.
pub(crate) struct Decoder<T, const BYTES: usize>([[T; 256]; BYTES]);

impl<T: Copy + Default + BitOr<Output = T>, const BYTES: usize> Decoder<T, BYTES> {
    /// For codes that place `rows`, where a queen contributes `of_square(row, column)`.
    pub(crate) fn new(rows: &[Row], of_square: impl Fn(Row, usize) -> T) -> Self {
        assert!(rows.len() <= 2 * BYTES, "the bound rules out longer quarters");
        let mut bytes = [[T::default(); 256]; BYTES];
        for (entries, pair) in bytes.iter_mut().zip(rows.rchunks(2)) {
            let low: [T; MAX_COLUMNS] = std::array::from_fn(|column| of_square(pair[pair.len() - 1], column));
            for (column, entries) in entries.as_chunks_mut().0.iter_mut().enumerate() {
                let high = if pair.len() == 2 { of_square(pair[0], column) } else { T::default() };
                *entries = low.map(|low| low | high);
            }
        }
        Self(bytes)
    }

    /// For a code of `WIDTH` words.
    #[inline(always)]
    pub(crate) fn decode<const WIDTH: usize>(&self, code: Code) -> T {
        (0..BYTES.min(4 * WIDTH))
            .fold(T::default(), |union, pair| union | self.0[pair][(code >> (8 * pair)) as usize % 256])
    }
}
