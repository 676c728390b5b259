//! The side of a board.

use std::fmt;
use std::str::FromStr;

/// The side of a board: 0 to 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoardSize(u8);

/// A board size that is not a whole number from 0 to 32.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the board size must be a whole number from 0 to 32, not {0:?}")]
pub struct SizeError(String);

impl BoardSize {
    /// The largest side: a row has to fit a `u32`.
    pub const MAX: u32 = 32;

    /// Checks that `n` is at most 32.
    pub fn new(n: u32) -> Result<Self, SizeError> {
        if n <= Self::MAX { Ok(Self(n as u8)) } else { Err(SizeError(n.to_string())) }
    }

    /// The number of rows, and of columns.
    #[inline]
    pub fn get(self) -> u32 {
        self.0.into()
    }

    /// One bit for each row or column.
    #[inline]
    pub fn mask(self) -> u32 {
        ((1u64 << self.0) - 1) as u32
    }

    /// The mirror image of a set of rows or columns: at N = 5, 0b00011 becomes 0b11000.
    #[inline]
    pub fn mirror(self, lines: u32) -> u32 {
        lines.reverse_bits().unbounded_shr(32 - self.get())
    }
}

impl FromStr for BoardSize {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        Self::new(text.parse().map_err(|_| SizeError(text.to_owned()))?)
    }
}

impl fmt::Display for BoardSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
