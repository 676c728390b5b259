//! The versions of the units' definition: their sizes, their order, their values and which are empty.
//!
//! Stored results depend on all four, so a change to any of them needs a new version beside these.

use crate::{BoardSize, Ring, RowSet};

/// The number of [`UnitsVersion::Plain`].
pub const UNITS_VERSION: u32 = 1;

/// What a plan's units are made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum UnitsVersion {
    /// Version 1: row sets, or prefixes.
    #[default]
    Plain,
    /// Version 2: a range of row sets stands for the [`Ring`]s whose leaders are in it.
    Rings,
}

impl UnitsVersion {
    /// The highest version that this program knows.
    pub const NEWEST: Self = Self::Rings;

    /// What ledgers and messages call it.
    pub fn number(self) -> u32 {
        match self {
            Self::Plain => UNITS_VERSION,
            Self::Rings => 2,
        }
    }

    /// The version with this number, if this program knows it.
    pub fn numbered(number: u32) -> Option<Self> {
        [Self::Plain, Self::Rings].into_iter().find(|version| version.number() == number)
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
