//! Equal stretches of a plan's units.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The I-th of K parts of about equal cost, counted from 0 and written `I/K`. `I-J/K` is those from I to J together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    last: u32,
    count: u32,
}

const SYNTAX: &str = "a shard is I/K, with I from 0 to K - 1; several are I-J/K, with J from I to K - 1";

impl Shard {
    /// Checks that `index` is below `count`.
    pub fn new(index: u32, count: u32) -> Result<Self, &'static str> {
        Self::several(index, index, count)
    }

    fn several(index: u32, last: u32, count: u32) -> Result<Self, &'static str> {
        (index <= last && last < count).then_some(Self { index, last, count }).ok_or(SYNTAX)
    }

    /// Which part this is, or begins with, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many parts there are.
    pub fn count(self) -> u32 {
        self.count
    }

    pub(crate) fn stretch(self, length: u64) -> Range<u64> {
        let boundary = |index| (u128::from(length) * u128::from(index) / u128::from(self.count)) as u64;
        boundary(self.index)..boundary(self.last + 1)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let (parts, count) = text.split_once('/').ok_or(SYNTAX)?;
        let (index, last) = parts.split_once('-').unwrap_or((parts, parts));
        let number = |text: &str| text.trim().parse().map_err(|_| SYNTAX);
        Self::several(number(index)?, number(last)?, number(count)?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, last, count } = self;
        if index == last { write!(f, "{index}/{count}") } else { write!(f, "{index}-{last}/{count}") }
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn several_shards_are_one_stretch_and_a_single_one_has_one_name() {
        let shard = |text: &str| text.parse().map(|shard: Shard| (shard.to_string(), shard.stretch(10)));
        assert_eq!(shard("0-2/4"), Ok(("0-2/4".to_owned(), 0..7)));
        assert_eq!(shard("3-3/4"), Ok(("3/4".to_owned(), 7..10)));
        for text in ["2-1/4", "0-4/4", "-1/4", "1-/4", "0-1-2/4", "0,1/4", "0-2"] {
            assert_eq!(shard(text), Err(SYNTAX), "{text}");
        }
    }
}
