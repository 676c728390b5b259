//! One side of a join: a quarter, and the column sets to count it on.

use super::quarter::{Columns, Quarter};

pub(crate) struct Side {
    pub(crate) quarter: Quarter,
    /// Each has as many columns as the quarter has rows, or is blank: it has none, and its cells stay 0.
    pub(crate) sets: Vec<Columns>,
    /// How many of the first `sets` have weight. A join may leave the cells of the others incomplete.
    pub(crate) wanted: usize,
}

impl Side {
    pub(crate) fn is_blank(&self, set: Columns) -> bool {
        set == 0 && !self.quarter.rows().is_empty()
    }

    /// Blanks the sets that are not `kept`. Removing them would move the cells of the others.
    pub(crate) fn blank_all_but(&mut self, kept: &[bool]) {
        self.sets.iter_mut().zip(kept).filter(|&(_, &kept)| !kept).for_each(|(set, _)| *set = 0);
    }
}
