//! The colour method by rings, which shares tables between row sets that are shifts of each other.
//!
//! ```text
//! for each ring:                                                        counter
//!     pick the classes of halves that have weight                       classes
//!     for each tile of whole classes that fits in memory:               tables
//!         for each position of the sliding window:                      window
//!             for each colour whose rows have changed their shape:
//!                 join its quarters, on the halves within the bound     spreads, joins
//!                 on an even board, join 5/8 and copy the rest          fold
//!             add up the weighted products of the tables                panel
//!             redo a few random cells and sums in a plain way           spot_check
//! ```

mod classes;
pub(crate) mod counter;
mod fold;
mod panel;
mod spreads;
mod tables;
mod window;
