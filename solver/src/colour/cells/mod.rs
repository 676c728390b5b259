//! What is counted: the cells that a row set needs, their weights, and the tables that hold them.

pub(super) mod backtrack;
pub(super) mod bound;
pub(super) mod column_sets;
pub(super) mod plain_weights;
pub(super) mod quarter;
pub(super) mod side;
pub(super) mod table;
pub(super) mod tile;
pub(super) mod weights;
