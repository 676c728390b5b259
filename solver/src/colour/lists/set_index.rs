//! Maps placements to the indexes of their column sets.

use super::code::{Decoder, MAX_BYTES, code};
use crate::colour::cells::quarter::Columns;
use crate::colour::cells::side::Side;

/// Finds where the columns of each code in `words` are in the `sets` of `side`.
pub(super) fn find_indexes(side: &Side, words: &[u32], indexes: &mut [u16]) {
    match side.quarter.code_width() {
        1 => find::<1>(side, words, indexes),
        _ => find::<2>(side, words, indexes),
    }
}

fn find<const WIDTH: usize>(side: &Side, words: &[u32], indexes: &mut [u16]) {
    let columns = Decoder::<Columns, MAX_BYTES>::new(side.quarter.rows(), |_, column| 1 << column);
    let mut by_columns = vec![0; usize::from(side.quarter.columns()) + 1];
    for (index, &set) in side.sets.iter().enumerate() {
        by_columns[usize::from(set)] = index as u16;
    }
    for (index, words) in indexes.iter_mut().zip(words.as_chunks::<WIDTH>().0) {
        *index = by_columns[usize::from(columns.decode::<WIDTH>(code(words)))];
    }
}
