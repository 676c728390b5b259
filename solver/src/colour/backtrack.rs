//! Plain backtracking, for the rare work that the joins leave: rows beyond a code's eight, and saturated cells.

use super::bits::ones;
use super::quarter::{Columns, Diagonals, Row};
use super::side::Side;

/// The queens that stand so far: their columns in each quarter, and their diagonals.
#[derive(Clone, Copy, Default)]
pub(super) struct Partial {
    pub(super) columns: [Columns; 2],
    pub(super) diagonals: Diagonals,
}

impl Partial {
    /// Places a queen on each of the two quarters' `rows` in every way that ends on wanted column sets.
    pub(super) fn complete(self, sides: [&Side; 2], mut rows: [&[Row]; 2], found: &mut impl FnMut([Columns; 2])) {
        let quarter = usize::from(rows[1].len() > rows[0].len());
        let Some(row) = rows[quarter].split_off_first() else { return found(self.columns) };
        let free = sides[quarter].extensions(self.columns[quarter]) & !row.attacked(self.diagonals);
        for column in ones(free.into()) {
            let mut child = self;
            child.columns[quarter] |= 1 << column;
            child.diagonals |= row.diagonals(column);
            child.complete(sides, rows, found);
        }
    }
}
