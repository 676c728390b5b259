//! One side of a join: a quarter, and the column sets that are wanted of it.

use super::quarter::{Columns, Quarter};

pub(crate) struct Side {
    pub(crate) quarter: Quarter,
    /// Each has as many columns as the quarter has rows.
    pub(crate) sets: Vec<Columns>,
    /// How many of the first `sets` have weight. A join may leave the counts of the others short.
    pub(crate) wanted: usize,
}
