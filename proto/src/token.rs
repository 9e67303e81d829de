//! The secret that workers show to a coordinator.

use std::fmt;
use std::str::FromStr;

use subtle::ConstantTimeEq;
use tonic::metadata::{AsciiMetadataValue, MetadataMap};

const HEADER: &str = "authorization";

/// A shared token. It cannot be printed.
#[derive(Clone)]
pub struct Token(AsciiMetadataValue);

/// A text that cannot be a token.
#[derive(Debug, thiserror::Error)]
#[error("a token is 1 to 1024 printable ASCII characters on one line")]
pub struct TokenError;

impl FromStr for Token {
    type Err = TokenError;

    /// Drops the white space and BOM that an editor leaves round it.
    fn from_str(text: &str) -> Result<Self, TokenError> {
        let secret = text.trim_start_matches('\u{feff}').trim();
        if !(1..=1024).contains(&secret.len()) || !secret.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return Err(TokenError);
        }
        let mut value: AsciiMetadataValue = format!("Bearer {secret}").parse().map_err(|_| TokenError)?;
        value.set_sensitive(true);
        Ok(Self(value))
    }
}

impl Token {
    /// Adds the token to a call.
    pub fn sign(&self, metadata: &mut MetadataMap) {
        metadata.insert(HEADER, self.0.clone());
    }

    /// Whether a call carries the token. It compares hashes in constant time, so that not even the length shows.
    pub fn admits(&self, metadata: &MetadataMap) -> bool {
        let hash = |value: &AsciiMetadataValue| *blake3::hash(value.as_bytes()).as_bytes();
        metadata.get(HEADER).is_some_and(|given| hash(given).ct_eq(&hash(&self.0)).into())
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(hidden)")
    }
}
