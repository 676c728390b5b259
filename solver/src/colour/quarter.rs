//! A quarter of a solution: the queens of one colour in the columns of one parity.

use std::ops::BitOr;

use nqueens_common::BoardSize;

use super::bits::ones;

/// A set of the columns of one parity: bit `j` is column `2j` or `2j + 1`.
pub(super) type Columns = u16;

/// A set of one colour's diagonals: the rising ones in the low half, the falling ones in the high half.
pub(super) type Diagonals = u64;

/// A placement of a quarter's coded rows: a nibble for each queen's column, with the last row in the lowest.
///
/// It is a bare word because vector registers load and store whole lists of them.
pub(super) type Code = u32;

/// The most rows that fit a [`Code`].
pub(super) const CODED_ROWS: usize = 8;

/// The most columns of one parity.
pub(super) const MAX_COLUMNS: usize = 16;

/// Whether a row, a column or a square is even or odd. That of a square is its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Parity {
    Even,
    Odd,
}

impl Parity {
    /// How many of a board's columns have this parity.
    pub(super) fn lines(self, size: BoardSize) -> usize {
        (size.get() as usize + 1 - self as usize) / 2
    }

    /// All the columns of this parity.
    pub(super) fn all(self, size: BoardSize) -> Columns {
        ((1u32 << self.lines(size)) - 1) as Columns
    }

    /// The members of `lines` that have this parity, packed.
    pub(super) fn pack(self, lines: u32) -> Columns {
        (0..MAX_COLUMNS).fold(0, |packed, j| packed | ((lines >> (2 * j + self as usize) & 1) as Columns) << j)
    }
}

/// The squares of one row in a quarter. From one column to the next, both diagonals go up by one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    rising: u8,
    falling: u8,
}

impl Row {
    /// The two diagonals through `column`.
    #[inline(always)]
    pub(super) fn diagonals_at(self, column: usize) -> [usize; 2] {
        [(usize::from(self.rising) + column) % 64, (usize::from(self.falling) + column) % 64]
    }

    #[inline(always)]
    pub(super) fn diagonals(self, column: usize) -> Diagonals {
        let [rising, falling] = self.diagonals_at(column);
        1 << rising | 1 << falling
    }

    /// The columns whose squares lie on one of `diagonals`, with stray bits above the quarter's last column.
    #[inline(always)]
    pub(super) fn attacked(self, diagonals: Diagonals) -> Columns {
        (diagonals >> self.rising | diagonals >> self.falling) as Columns
    }
}

/// The rows and columns that a quarter's queens stand on.
pub(super) struct Quarter {
    /// Nearest the middle first: those rows have the longest diagonals, so they prune best.
    rows: Vec<Row>,
    columns: Columns,
}

impl Quarter {
    /// The quarter of `colour` in the columns of `parity`, where the queens of that colour stand on `rows`.
    pub(super) fn new(size: BoardSize, rows: u32, colour: Parity, parity: Parity) -> Self {
        let (n, first) = (size.get() as usize, parity as usize);
        let mut rows: Vec<_> = ones(rows).filter(|row| (row + first) % 2 == colour as usize).collect();
        rows.sort_by_key(|&row| (2 * row + 1).abs_diff(n));
        let row = |row| Row { rising: ((row + first) / 2) as u8, falling: (32 + (first + n - 1 - row) / 2) as u8 };
        Self { rows: rows.into_iter().map(row).collect(), columns: parity.all(size) }
    }

    /// All the columns that its queens may use.
    #[inline(always)]
    pub(super) fn columns(&self) -> Columns {
        self.columns
    }

    pub(super) fn width(&self) -> usize {
        self.columns.count_ones() as usize
    }

    pub(super) fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The rows that a [`Code`] places.
    #[inline(always)]
    pub(super) fn coded_rows(&self) -> &[Row] {
        &self.rows[..self.rows.len().min(CODED_ROWS)]
    }

    /// The rows that do not fit a [`Code`].
    pub(super) fn spare_rows(&self) -> &[Row] {
        &self.rows[self.coded_rows().len()..]
    }

    pub(super) fn column_decoder(&self) -> Decoder<Columns> {
        Decoder::new(self.coded_rows(), |_, column| 1 << column)
    }

    pub(super) fn diagonal_decoder(&self) -> Decoder<Diagonals> {
        Decoder::new(self.coded_rows(), Row::diagonals)
    }
}

/// Gives the union of something over the queens of a [`Code`], by one look-up for each two of them.
pub(super) struct Decoder<T>([[T; 256]; CODED_ROWS / 2]);

impl<T: Copy + Default + BitOr<Output = T>> Decoder<T> {
    /// For codes that place `rows`, where a queen contributes `of_square(row, column)`.
    #[inline(always)]
    pub(super) fn new(rows: &[Row], of_square: impl Fn(Row, usize) -> T) -> Self {
        let mut nibbles = [[T::default(); MAX_COLUMNS]; CODED_ROWS];
        for (nibble, &row) in nibbles.iter_mut().zip(rows.iter().rev()) {
            *nibble = std::array::from_fn(|column| of_square(row, column));
        }
        let mut bytes = [[T::default(); 256]; CODED_ROWS / 2];
        for (byte, [low, high]) in bytes.iter_mut().zip(nibbles.as_chunks().0).take(rows.len().div_ceil(2)) {
            for (entries, &high) in byte.as_chunks_mut().0.iter_mut().zip(high) {
                *entries = low.map(|low| low | high);
            }
        }
        Self(bytes)
    }

    #[inline(always)]
    pub(super) fn decode(&self, code: Code) -> T {
        let [a, b, c, d] = code.to_le_bytes().map(usize::from);
        self.0[0][a] | self.0[1][b] | self.0[2][c] | self.0[3][d]
    }
}
