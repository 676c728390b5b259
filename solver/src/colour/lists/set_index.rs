//! Maps a placement to the index of its column set.

use super::code::{Code, Decoder, MAX_BYTES};
use crate::colour::cells::quarter::Columns;
use crate::colour::cells::side::Side;

/// Finds where a placement's columns are in its side's `sets`.
pub(crate) struct SetIndexer {
    columns: Decoder<Columns, MAX_BYTES>,
    by_columns: Vec<u16>,
}

impl SetIndexer {
    pub(crate) fn new(side: &Side) -> Self {
        let mut by_columns = vec![0; usize::from(side.quarter.columns()) + 1];
        for (index, &set) in side.sets.iter().enumerate() {
            by_columns[usize::from(set)] = index as u16;
        }
        Self { columns: Decoder::new(side.quarter.rows(), |_, column| 1 << column), by_columns }
    }

    /// The index for a code of `WIDTH` words.
    #[inline(always)]
    pub(crate) fn of<const WIDTH: usize>(&self, code: Code) -> u16 {
        self.by_columns[usize::from(self.columns.decode::<WIDTH>(code))]
    }
}
