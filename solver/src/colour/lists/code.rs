//! A *code* is a quarter's placement as a number: a nibble (four bits) for each queen's column, with the last row in
//! the lowest. Three queens in columns 2, 0 and 5 are 0x205.
//!
//! Lists hold codes as bare 32-bit words, so that vector registers can load and store them. A code takes one word if
//! the quarter has up to eight rows, and two if it has more.

use std::ops::BitOr;

use crate::colour::cells::quarter::{MAX_COLUMNS, Row};

pub(crate) type Code = u64;

/// The most bytes in a code. They hold twelve rows: no quarter with more passes the bound, on any board.
pub(crate) const MAX_BYTES: usize = 6;

/// The code in `words`, of which there are one or two.
#[inline(always)]
pub(crate) fn code(words: &[u32]) -> Code {
    Code::from(words[0]) | Code::from(words.get(1).copied().unwrap_or(0)) << 32
}

/// Gives the OR of some value over the queens of a code, by one table look-up for each byte, which is two queens.
pub(crate) struct Decoder<T, const BYTES: usize>([[T; 256]; BYTES]);

impl<T: Copy + Default + BitOr<Output = T>, const BYTES: usize> Decoder<T, BYTES> {
    /// For codes of queens on `rows`, where a queen contributes `of_square(row, column)`.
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

    /// The OR over the queens of a code of `WIDTH` words. `% 256` picks out one byte.
    #[inline(always)]
    pub(crate) fn decode<const WIDTH: usize>(&self, code: Code) -> T {
        (0..BYTES.min(4 * WIDTH))
            .fold(T::default(), |union, pair| union | self.0[pair][(code >> (8 * pair)) as usize % 256])
    }
}
