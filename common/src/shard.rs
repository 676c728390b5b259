//! Equal stretches of a plan's units.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The I-th of K parts of about equal cost, counted from 0. Written `I/K`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

const SYNTAX: &str = "a shard is I/K, with I from 0 to K - 1";

impl Shard {
    /// Checks that `index` is below `count`.
    pub fn new(index: u32, count: u32) -> Result<Self, &'static str> {
        (index < count).then_some(Self { index, count }).ok_or(SYNTAX)
    }

    /// Which part this is, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many parts there are.
    pub fn count(self) -> u32 {
        self.count
    }

    pub(crate) fn stretch(self, length: u64) -> Range<u64> {
        let boundary = |index| (u128::from(length) * u128::from(index) / u128::from(self.count)) as u64;
        boundary(self.index)..boundary(self.index + 1)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let (index, count) = text.split_once('/').ok_or(SYNTAX)?;
        let number = |text: &str| text.trim().parse().map_err(|_| SYNTAX);
        Self::new(number(index)?, number(count)?)
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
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
