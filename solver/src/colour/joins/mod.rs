//! The joins, which count the pairs of placements from two lists that share no diagonal.

mod dense;
mod input;
pub(super) mod joiner;
mod sparse;
mod survivors;
mod walk;
