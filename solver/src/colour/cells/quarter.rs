//! A quarter of a solution: the queens of one colour in the columns of one parity.

use nqueens_common::BoardSize;

use crate::colour::bits::ones;

/// A set of the columns of one parity: bit `j` is column `2j` or `2j + 1`. Within a quarter, "column" means `j`.
pub(crate) type Columns = u16;

/// A set of one colour's diagonals: the rising ones in the low 32 bits, the falling ones in the high 32.
pub(crate) type Diagonals = u64;

/// The most columns of one parity.
pub(crate) const MAX_COLUMNS: usize = 16;

/// The rows that fit one 32-bit word of a code, at four bits each.
pub(crate) const ROWS_PER_WORD: usize = 8;

/// Whether a row, a column or a square is even or odd. A square's parity, that of row + column, is its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Parity {
    Even,
    Odd,
}

pub(crate) const PARITIES: [Parity; 2] = [Parity::Even, Parity::Odd];

impl Parity {
    pub(crate) fn other(self) -> Self {
        PARITIES[1 - self as usize]
    }

    /// All the rows or columns that have this parity: 0b0101... or 0b1010...
    fn lines(self) -> u32 {
        0x5555_5555 << self as u32
    }

    /// How many of a board's columns have this parity.
    pub(crate) fn column_count(self, size: BoardSize) -> usize {
        (size.get() as usize + 1 - self as usize) / 2
    }

    /// All the columns of this parity.
    pub(crate) fn all(self, size: BoardSize) -> Columns {
        ((1u32 << self.column_count(size)) - 1) as Columns
    }

    /// The rows or columns in `members` that have this parity, packed: the odd ones of {0, 3, 4, 7} give 0b1010.
    pub(crate) fn pack(self, members: u32) -> Columns {
        (0..MAX_COLUMNS).fold(0, |packed, j| packed | ((members >> (2 * j + self as usize) & 1) as Columns) << j)
    }

    /// The board's columns that `set` stands for: the inverse of [`Parity::pack`].
    pub(crate) fn unpack(self, set: Columns) -> u32 {
        ones(set).fold(0, |members, j| members | 1 << (2 * j + self as usize))
    }
}

/// One row of a quarter, as the numbers of the two diagonals through its column 0.
///
/// A colour has every second diagonal of the board, so column `j` is on diagonals `rising + j` and `falling + j`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    rising: u8,
    falling: u8,
}

impl Row {
    /// The two diagonals through `column`.
    #[inline(always)]
    pub(crate) fn diagonals_at(self, column: usize) -> [usize; 2] {
        // `% 64` never wraps: it removes the bounds checks where a diagonal indexes an array.
        debug_assert!(usize::from(self.rising) + column < 32 && usize::from(self.falling) + column < 64);
        [(usize::from(self.rising) + column) % 64, (usize::from(self.falling) + column) % 64]
    }

    #[inline(always)]
    pub(crate) fn diagonals(self, column: usize) -> Diagonals {
        let [rising, falling] = self.diagonals_at(column);
        1 << rising | 1 << falling
    }

    /// Its number on the board, plus a constant that is the same for all the rows of a colour.
    pub(crate) fn height(self) -> i32 {
        i32::from(self.rising) - i32::from(self.falling)
    }

    /// The columns whose squares lie on one of `diagonals`. Bits above the quarter's last column mean nothing.
    ///
    /// Each shift brings the diagonal through column `j` down to bit `j`: with `rising` 3, diagonal 5 hits column 2.
    #[inline(always)]
    pub(crate) fn attacked(self, diagonals: Diagonals) -> Columns {
        (diagonals >> self.rising | diagonals >> self.falling) as Columns
    }
}

/// A quarter's rows, shifted to the top of the board. Quarters of one shape have the same placements.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Shape(u32);

impl Shape {
    /// That of the rows of `parity` among `rows`.
    pub(crate) fn new(rows: u32, parity: Parity) -> Self {
        let rows = rows & parity.lines();
        Self(rows.unbounded_shr(rows.trailing_zeros()))
    }
}

/// The rows and columns that a quarter's queens stand on.
pub(crate) struct Quarter {
    /// From the top, so a shifted quarter has the same codes.
    rows: Vec<Row>,
    shape: Shape,
    parity: Parity,
    columns: Columns,
}

impl Quarter {
    /// The quarter of `colour` in the columns of `parity`, where the queens of that colour stand on `rows`.
    pub(crate) fn new(size: BoardSize, rows: u32, colour: Parity, parity: Parity) -> Self {
        let (n, first) = (size.get() as usize, parity as usize);
        // A square has `colour` if its row's parity is `parity ^ colour`.
        let row_parity = PARITIES[first ^ colour as usize];
        let shape = Shape::new(rows, row_parity);
        let row = |row| Row { rising: ((row + first) / 2) as u8, falling: (32 + (first + n - 1 - row) / 2) as u8 };
        Self { rows: ones(rows & row_parity.lines()).map(row).collect(), shape, parity, columns: parity.all(size) }
    }

    pub(crate) fn parity(&self) -> Parity {
        self.parity
    }

    /// All the columns that its queens may use.
    #[inline(always)]
    pub(crate) fn columns(&self) -> Columns {
        self.columns
    }

    #[inline(always)]
    pub(crate) fn column_count(&self) -> usize {
        self.columns.count_ones() as usize
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    /// The words in each of its codes.
    #[inline(always)]
    pub(crate) fn code_width(&self) -> usize {
        1 + usize::from(self.rows.len() > ROWS_PER_WORD)
    }
}
