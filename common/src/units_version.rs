//! The versions of the units' definition: their sizes, their order, their values and which are empty.
//!
//! Stored results depend on all four, so a change to any of them needs a new version beside these.

use std::ops::Range;

use crate::{BoardSize, Ring, RowSet, Task};

/// What a plan's units are made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UnitsVersion {
    /// Version 1: row sets, or prefixes.
    #[default]
    Plain,
    /// Version 2: a range of row sets stands for the [`Ring`]s whose leaders are in it.
    Rings,
}

impl UnitsVersion {
    /// Every version, oldest first.
    pub const ALL: [Self; 2] = [Self::Plain, Self::Rings];

    /// The one in which the colour method counts a whole board faster, as `docs/performance.md` has measured.
    pub fn faster(size: BoardSize) -> Self {
        let first_for_rings = if size.get().is_multiple_of(2) { 18 } else { 25 };
        if size.get() >= first_for_rings { Self::Rings } else { Self::Plain }
    }

    /// What ledgers call it.
    pub fn number(self) -> u32 {
        match self {
            Self::Plain => 1,
            Self::Rings => 2,
        }
    }

    /// Whether these are the rings of an even board, which are long, and whose tables are folded.
    pub fn folds(self, size: BoardSize) -> bool {
        match self {
            Self::Plain => false,
            Self::Rings => size.get().is_multiple_of(2) && size.get() > 0,
        }
    }

    /// The task that sums `row_sets`, or the rings that they lead.
    pub fn task(self, size: BoardSize, row_sets: Range<u64>) -> Task {
        match self {
            Self::Plain => Task::RowSets(size, row_sets),
            Self::Rings => Task::Rings(size, row_sets),
        }
    }

    /// Whether there is anything to count for `rows`: it has weight, or it leads a ring.
    #[inline]
    pub fn has_work(self, size: BoardSize, rows: u32) -> bool {
        match self {
            Self::Plain => RowSet::new(size, rows).weight() > 0,
            Self::Rings => Ring::led_by(size, rows).is_some(),
        }
    }
}
