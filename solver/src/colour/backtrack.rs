//! Counts one cell by plain backtracking, for when it outgrows its table.

use super::bits::ones;
use super::quarter::{Columns, Diagonals, Row};

/// The ways to place a queen on each of two quarters' `rows`, in their `columns`, off the diagonals in `taken`.
pub(super) fn count(mut rows: [&[Row]; 2], columns: [Columns; 2], taken: Diagonals) -> u64 {
    let quarter = usize::from(rows[1].len() > rows[0].len());
    let Some(row) = rows[quarter].split_off_first() else { return 1 };
    let with_queen = |column: usize| {
        let mut columns = columns;
        columns[quarter] ^= 1 << column;
        count(rows, columns, taken | row.diagonals(column))
    };
    ones((columns[quarter] & !row.attacked(taken)).into()).map(with_queen).sum()
}
