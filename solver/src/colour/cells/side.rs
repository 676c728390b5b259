//! One side of a join: a quarter, and the column sets to count it on.

use super::quarter::{Columns, Quarter};

pub(crate) struct Side {
    pub(crate) quarter: Quarter,
    /// Each has as many columns as the quarter has rows.
    pub(crate) sets: Vec<Columns>,
    /// How many of the first `sets` have weight. A join may leave the cells of the others incomplete.
    pub(crate) wanted: usize,
}
