//! The joins, which count the pairs of placements from two lists that share no diagonal.

mod byte_cells;
mod counts;
mod dense;
mod hits;
mod input;
pub(super) mod joiner;
mod sparse;
mod survivors;
mod walk;
