//! One side of a join: a quarter, and the column sets that are wanted of it.

use super::bits::ones;
use super::quarter::{Code, Columns, Decoder, Quarter};

const UNWANTED: u16 = u16::MAX;

pub(super) struct Side {
    pub(super) quarter: Quarter,
    pub(super) sets: Vec<Columns>,
    /// For every set of columns, its place in `sets`.
    places: Vec<u16>,
    /// For every set of columns, those that it can gain on the way to one of `sets`.
    extensions: Vec<Columns>,
    columns: Decoder<Columns>,
}

impl Side {
    /// Each of `sets` has as many columns as `quarter` has rows.
    pub(super) fn new(quarter: Quarter, sets: Vec<Columns>) -> Self {
        let mut places = vec![UNWANTED; 1 << quarter.width()];
        for (place, &set) in sets.iter().enumerate() {
            places[usize::from(set)] = place as u16;
        }
        let extensions = extensions(&sets, quarter.width());
        Self { columns: quarter.column_decoder(), quarter, sets, places, extensions }
    }

    #[inline(always)]
    pub(super) fn columns(&self, code: Code) -> Columns {
        self.columns.decode(code)
    }

    /// Where `set` is in `sets`, if it is wanted.
    #[inline(always)]
    pub(super) fn place(&self, set: Columns) -> usize {
        self.places[usize::from(set)].into()
    }

    /// The columns that lead from `set` towards a wanted set.
    #[inline(always)]
    pub(super) fn extensions(&self, set: Columns) -> Columns {
        self.extensions[usize::from(set)]
    }
}

/// Walks down from `sets` through all their subsets, a column at a time.
fn extensions(sets: &[Columns], width: usize) -> Vec<Columns> {
    let mut extensions = vec![0; 1 << width];
    let mut queue = vec![0; (1 << width) + 1];
    queue[..sets.len()].copy_from_slice(sets);
    let (mut next, mut end) = (0, sets.len());
    while next < end {
        let set = queue[next];
        next += 1;
        for column in ones(set.into()) {
            let subset = set ^ 1 << column;
            let known = &mut extensions[usize::from(subset)];
            queue[end] = subset;
            end += usize::from(*known == 0);
            *known |= 1 << column;
        }
    }
    extensions
}
