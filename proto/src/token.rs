//! The shared secret, and the keys that stand in for it on a network.

use std::str::FromStr;
use std::{fmt, io};

use anyhow::ensure;
use ring::hkdf::{HKDF_SHA256, Salt};
use subtle::ConstantTimeEq;
use tonic::metadata::AsciiMetadataValue;

/// The secret that a coordinator shares with its workers. It never shows in a log.
#[derive(Clone)]
pub struct Token(String);

/// What a key is good for. Neither the token nor another key can be worked out from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To call a coordinator that has shown that it has the token.
    Call,
    /// To call one that has only shown a certificate.
    CallCertified,
    /// To call one in clear text, where anyone may have seen the key.
    CallInClear,
    /// To look at the dashboard and the metrics.
    Look,
}

impl Token {
    const MAX_BYTES: usize = 1024;
    /// Anyone who can connect can test guesses offline, so a token needs about 100 random bits.
    pub const SAFE_LENGTH: usize = 20;

    /// A new token of 128 random bits.
    pub fn random() -> io::Result<Self> {
        let draw = || getrandom::u64().map_err(io::Error::other);
        Ok(Self(format!("{:016x}{:016x}", draw()?, draw()?)))
    }

    /// Whether it has fewer than [`Token::SAFE_LENGTH`] characters.
    pub fn is_short(&self) -> bool {
        self.0.len() < Self::SAFE_LENGTH
    }

    /// The key for `purpose`, as 32 hexadecimal digits.
    pub fn key(&self, purpose: Purpose) -> Self {
        let bytes = self.derive(match purpose {
            Purpose::Call => "call",
            Purpose::CallCertified => "call certified",
            Purpose::CallInClear => "call in clear",
            Purpose::Look => "look",
        });
        Self(bytes[..16].iter().map(|byte| format!("{byte:02x}")).collect())
    }

    pub(crate) fn derive(&self, label: &str) -> [u8; 32] {
        let (secret, mut bytes) = (Salt::new(HKDF_SHA256, b"nqueens").extract(self.0.as_bytes()), [0; 32]);
        secret.expand(&[label.as_bytes()], HKDF_SHA256).and_then(|key| key.fill(&mut bytes)).expect("it is one block");
        bytes
    }

    /// The secret itself.
    pub fn reveal(&self) -> &str {
        &self.0
    }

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

    /// The value of an `authorization` header that carries the key for `purpose`.
    pub fn bearer(&self, purpose: Purpose) -> AsciiMetadataValue {
        let mut value: AsciiMetadataValue = format!("Bearer {}", self.key(purpose).0).parse().expect("a key is ASCII");
        value.set_sensitive(true);
        value
    }
}

impl FromStr for Token {
    type Err = anyhow::Error;

    /// Drops the white space around it, which editors add.
    fn from_str(text: &str) -> anyhow::Result<Self> {
        let (text, most) = (text.trim(), Self::MAX_BYTES);
        ensure!(!text.is_empty(), "the token is empty");
        let fits_header = text.len() <= most && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        ensure!(fits_header, "the token must be one line of printable ASCII, of at most {most} characters");
        Ok(Self(text.to_owned()))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `openssl kdf -keylen 16 -kdfopt digest:SHA256 -kdfopt salt:nqueens -kdfopt key:sesame -kdfopt info:look HKDF`.
    #[test]
    fn the_key_that_users_have_given_to_prometheus_never_changes() {
        assert_eq!("sesame".parse::<Token>().unwrap().key(Purpose::Look).reveal(), "7d90247f958cdf2d4b40bfdf0d144f16");
    }
}
