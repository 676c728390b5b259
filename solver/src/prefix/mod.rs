//! The prefix method: backtracking below given first rows, on many boards at once. `docs/prefix.md` explains it.
//!
//! Boards wait in one [`stack`] for each number of empty rows. A [`pass`] puts one more queen on each board of a
//! batch, a vector of boards at a time, and the [`search`] decides which batch is next. A [`spot_check`] then
//! recounts a few branches by plain backtracking.

mod finder;
mod pass;
pub(crate) mod path;
pub(crate) mod search;
pub(crate) mod spot_check;
mod stack;
#[cfg(test)]
mod tests;
