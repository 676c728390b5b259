//! The joins, which count the pairs of placements from two lists that share no diagonal.

pub(super) mod choice;
mod dense;
mod job;
pub(super) mod joiner;
mod sizes;
mod sparse;
