//! The shared secret.

use std::fmt;
use std::str::FromStr;

use subtle::ConstantTimeEq;
use tonic::metadata::AsciiMetadataValue;

/// The secret that a coordinator shares with its workers. It never shows in a log.
#[derive(Clone)]
pub struct Token(String);

/// Text that cannot be a token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TokenError {
    /// It would let anyone in.
    #[error("the token is empty")]
    Empty,
    /// It would not fit an HTTP header.
    #[error("the token must be one line of printable ASCII, of at most {} characters", Token::MAX_BYTES)]
    Unprintable,
}

impl Token {
    const MAX_BYTES: usize = 1024;

    /// Compares in constant time.
    pub fn matches(&self, offered: &[u8]) -> bool {
        self.0.as_bytes().ct_eq(offered).into()
    }

    /// Whether the value of an `authorization` header carries this token.
    pub fn matches_bearer(&self, header: &[u8]) -> bool {
        header
            .split_at_checked("Bearer ".len())
            .is_some_and(|(scheme, offered)| scheme.eq_ignore_ascii_case(b"Bearer ") && self.matches(offered))
    }

    /// The value of an `authorization` header.
    pub fn bearer(&self) -> AsciiMetadataValue {
        let mut value: AsciiMetadataValue = format!("Bearer {}", self.0).parse().expect("a token is printable ASCII");
        value.set_sensitive(true);
        value
    }
}

impl FromStr for Token {
    type Err = TokenError;

    /// Drops the white space around it, which editors add.
    fn from_str(text: &str) -> Result<Self, TokenError> {
        match text.trim() {
            "" => Err(TokenError::Empty),
            text if text.len() > Self::MAX_BYTES || !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) => {
                Err(TokenError::Unprintable)
            }
            text => Ok(Self(text.to_owned())),
        }
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
