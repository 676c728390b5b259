//! A worker's name: untrusted text, made safe to print.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A short name with no control characters, so it cannot forge a log line or drive a terminal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct WorkerName(String);

/// A name that is empty or too long.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a worker's name takes 1 to {max} bytes, not {0}", max = WorkerName::MAX_BYTES)]
pub struct NameError(usize);

impl WorkerName {
    /// The longest name.
    pub const MAX_BYTES: usize = 128;

    /// The name as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for WorkerName {
    type Err = NameError;

    /// Spells out unprintable characters, as in `\u{1b}`.
    fn from_str(text: &str) -> Result<Self, NameError> {
        if !(1..=Self::MAX_BYTES).contains(&text.len()) {
            return Err(NameError(text.len()));
        }
        let mut name = String::with_capacity(text.len());
        for character in text.chars() {
            match character {
                // Backslashes and quotes too, so that parsing a name again does not change it.
                ' '..='~' => name.push(character),
                _ => name.extend(character.escape_debug()),
            }
        }
        match name.len() {
            ..=Self::MAX_BYTES => Ok(Self(name)),
            length => Err(NameError(length)),
        }
    }
}

impl TryFrom<String> for WorkerName {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}

impl fmt::Display for WorkerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
